//! The values that a variable can still take, given those already chosen.
//!
//! A limit may tie variables together in any way, so its ends are found by bisection: the lowest
//! value is the first up to which some value may meet every limit.

use super::expr::{Expr, Interval, Variable};
use super::spec::{Constraint, Spec};
use crate::grid::geometry::Size;

#[derive(Clone)]
pub(super) struct Ranges<'a> {
    spec: &'a Spec,
    pub variables: Vec<Interval>,
}

/// The first value in `range` for which `holds`, which is true at its top and from there on.
pub(super) fn first_where(range: Interval, mut holds: impl FnMut(i128) -> bool) -> i128 {
    let Interval { mut low, mut high } = range;
    if holds(low) {
        return low;
    }
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        if holds(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    high
}

/// The part of a variable's range in which `constraint` can hold.
pub(super) fn narrowed(
    constraint: &Constraint,
    variable: Variable,
    variables: &mut [Interval],
) -> Option<Interval> {
    if !constraint.can_hold(variables) {
        return None;
    }
    let whole = variables[variable.0];
    let mut can_hold_in = |part: Interval| {
        variables[variable.0] = part;
        constraint.can_hold(variables)
    };
    let low = first_where(whole, |value| can_hold_in(Interval::new(whole.low, value)));
    let downward = Interval::new(-whole.high, -low);
    let high = -first_where(downward, |negated| can_hold_in(Interval::new(-negated, whole.high)));
    variables[variable.0] = whole;
    Some(Interval::new(low, high))
}

impl<'a> Ranges<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, variables: spec.bounds.clone() }
    }

    /// With the grid's sides set, if the limits allow them.
    pub fn with_size(spec: &'a Spec, size: Size) -> Option<Self> {
        let mut ranges = Self::new(spec);
        let Some(grid) = &spec.grid else { return Some(ranges) };
        for (side, length) in [(&grid.rows, size.rows), (&grid.cols, size.cols)] {
            let length = length as i128;
            if ranges.settle(side, length, None)? != length {
                return None;
            }
        }
        Some(ranges)
    }

    fn limits_on(&self, variable: Variable) -> impl Iterator<Item = &'a Constraint> + use<'a> {
        let list = self.spec.fields.get(variable.0).and_then(|field| field.list);
        // A list may be empty, so the limits on its lines say nothing about other fields.
        let applies = move |constraint: &&Constraint| {
            constraint.list == list && constraint.variables.contains(&variable)
        };
        self.spec.constraints.iter().filter(applies)
    }

    /// Whether the value that `variable` has been set to is one that it may take.
    pub fn is_allowed(&self, variable: Variable) -> bool {
        self.variables[variable.0].intersection(self.spec.bounds[variable.0]).is_some()
            && self.limits_on(variable).all(|constraint| constraint.can_hold(&self.variables))
    }

    /// The values that `variable` may take. None if there are none.
    pub fn of(&mut self, variable: Variable) -> Option<Interval> {
        let whole = self.variables[variable.0];
        let mut range = Some(whole);
        for constraint in self.limits_on(variable) {
            range = narrowed(constraint, variable, &mut self.variables);
            match range {
                Some(range) => self.variables[variable.0] = range,
                None => break,
            }
        }
        self.variables[variable.0] = whole;
        range
    }

    pub fn side(&mut self, side: &Expr) -> Option<Interval> {
        match side {
            Expr::Variable(field) => self.of(*field),
            other => Some(other.range(&self.variables)),
        }
    }

    /// Sets the fields of `side` so that it is as long as it can be without passing `wanted`, or
    /// else as short as it can be, and gives that length. Where several values would do, those
    /// nearest to the `preferred` ones are taken.
    pub fn settle(
        &mut self,
        side: &Expr,
        wanted: i128,
        preferred: Option<&[Vec<i64>]>,
    ) -> Option<i128> {
        const MAX_VALUES_TRIED: usize = 128;
        if let Expr::Variable(field) = side {
            let length = self.of(*field)?.clamp(wanted);
            self.set(*field, length);
            return Some(length);
        }
        let mut open = side.variables();
        open.retain(|field| self.variables[field.0].low < self.variables[field.0].high);
        let Some(&field) = open.first() else { return Some(side.value(&self.variables)) };
        let wanted = side.range(&self.variables).clamp(wanted);
        let tries = match open.iter().filter(|&&other| other != field).count() {
            0 => 1,
            1 => MAX_VALUES_TRIED,
            2 => MAX_VALUES_TRIED.isqrt(),
            _ => 1,
        };
        let mut values: Vec<i128> = self.longest_first(side, field, wanted)?.take(tries).collect();
        if let Some(preferred) = preferred {
            values.sort_by_key(|value| value.abs_diff(preferred[field.0][0].into()));
        }
        let distance = |length: i128| (length > wanted, length.abs_diff(wanted));
        let mut best: Option<(i128, Self)> = None;
        for value in values {
            let mut tried = self.clone();
            tried.set(field, value);
            let Some(length) = tried.settle(side, wanted, preferred) else { continue };
            if best.as_ref().is_none_or(|(best, _)| distance(length) < distance(*best)) {
                best = Some((length, tried));
            }
            if length == wanted {
                break;
            }
        }
        let length;
        (length, *self) = best?;
        Some(length)
    }

    /// The values of `field` with which `side` need not pass `wanted`, or else the nearest one.
    fn longest_first(
        &mut self,
        side: &Expr,
        field: Variable,
        wanted: i128,
    ) -> Option<impl Iterator<Item = i128> + use<>> {
        let range = self.of(field)?;
        let mut variables = self.variables.clone();
        let mut shortest_at = |value: i128| {
            variables[field.0] = Interval::exactly(value);
            side.range(&variables).low
        };
        let rises = shortest_at(range.low) <= shortest_at(range.high);
        let after = move |steps: i128| if rises { range.low + steps } else { range.high - steps };
        let last = range.high - range.low;
        let is_too_long = |steps: i128| steps > last || shortest_at(after(steps)) > wanted;
        let fitting = first_where(Interval::new(0, last + 1), is_too_long);
        Some((0..fitting.max(1)).rev().map(after))
    }

    pub fn set(&mut self, variable: Variable, value: i128) {
        self.variables[variable.0] = Interval::exactly(value);
    }

    pub fn unset(&mut self, variable: Variable) {
        self.variables[variable.0] = self.spec.bounds[variable.0];
    }
}
