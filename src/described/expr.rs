//! The expressions of a description, evaluated over ranges of values.

/// A field, the length of a string, or the count of a set of symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variable(pub usize);

/// The values from `low` to `high`. A known value is a range of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn clamp(self, value: i128) -> i128 {
        value.max(self.low).min(self.high)
    }

    /// The value nearest to 0, which is the plainest.
    pub fn origin(self) -> i128 {
        self.clamp(0)
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        (both.low <= both.high).then_some(both)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Least,
    Greatest,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Expr {
    Number(i128),
    Variable(Variable),
    Operation(Box<Expr>, Operator, Box<Expr>),
}

impl Expr {
    pub fn combined(self, operator: Operator, other: Self) -> Self {
        Self::Operation(Box::new(self), operator, Box::new(other))
    }

    /// A range that holds every value that it can take, given a range for each variable.
    pub fn range(&self, variables: &[Interval]) -> Interval {
        match self {
            Self::Number(value) => Interval::exactly(*value),
            Self::Variable(variable) => variables[variable.0],
            Self::Operation(left, operator, right) => {
                let (a, b) = (left.range(variables), right.range(variables));
                match operator {
                    Operator::Add => {
                        Interval::new(a.low.saturating_add(b.low), a.high.saturating_add(b.high))
                    }
                    Operator::Subtract => {
                        Interval::new(a.low.saturating_sub(b.high), a.high.saturating_sub(b.low))
                    }
                    Operator::Least => Interval::new(a.low.min(b.low), a.high.min(b.high)),
                    Operator::Greatest => Interval::new(a.low.max(b.low), a.high.max(b.high)),
                    Operator::Multiply => {
                        let corners =
                            [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
                        let products = corners.map(|(a, b)| a.saturating_mul(b));
                        Interval::new(
                            products.into_iter().fold(i128::MAX, i128::min),
                            products.into_iter().fold(i128::MIN, i128::max),
                        )
                    }
                }
            }
        }
    }

    /// Its value, when each of its variables is known.
    pub fn value(&self, variables: &[Interval]) -> i128 {
        self.range(variables).low
    }

    pub fn variables(&self) -> Vec<Variable> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Variable(variable) => vec![*variable],
            Self::Operation(left, _, right) => [left.variables(), right.variables()].concat(),
        }
    }
}
