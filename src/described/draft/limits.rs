//! Writes `limits`: what the statement gives, and for the rest what every sample shows.

use super::fields::{Fields, Role};
use super::input::sides;
use super::layout::{Observed, Side};
use super::stated::Stated;
use super::{Draft, quote};
use crate::described::guesses::GROWN_SIDE;
use crate::described::spec::Cases;
use crate::statement::{Bound, Fact, Term};

pub(super) struct Limits<'a> {
    fields: &'a Fields<'a>,
    stated: &'a Stated<'a>,
    /// The statement's bounds that name only fields, and that every sample meets.
    usable: Vec<&'a Bound>,
    /// Each line of the list, under its guess if it is one.
    lines: Vec<(Option<String>, Vec<String>)>,
}

/// Gives the power that a number such as 105 or 2*105 would have been before it was copied.
fn as_lost_power(word: &str) -> Option<String> {
    let number: u32 = word.parse().ok()?;
    let factor = (1..10).find(|&factor| {
        number.is_multiple_of(factor) && (103..=109).contains(&(number / factor))
    })?;
    let times = if factor > 1 { format!("{factor}*") } else { String::new() };
    Some(format!("{times}10^{}", number / factor - 100))
}

impl<'a> Limits<'a> {
    pub fn new(fields: &'a Fields<'a>, stated: &'a Stated<'a>) -> Self {
        let mut limits = Self { fields, stated, usable: Vec::new(), lines: Vec::new() };
        for bound in stated.bounds() {
            if limits.is_usable(bound) && !limits.usable.contains(&bound) {
                limits.usable.push(bound);
                stated.note_used(Fact::Bound(bound.clone()));
            }
        }
        limits.add_stated();
        limits.add_ranges();
        limits.add_orders();
        limits
    }

    fn is_usable(&self, bound: &Bound) -> bool {
        let Self { fields, stated, .. } = *self;
        let field_of = |name: &str| {
            stated.field_named(name).filter(|&field| fields.roles[field] != Role::Word)
        };
        let involved: Option<Vec<usize>> = bound.names().into_iter().map(field_of).collect();
        let holds = |case: &Observed, line: usize| {
            let value = |term: &Term| term.value(&|name| fields.value(case, field_of(name)?, line));
            value(&bound.left)
                .zip(value(&bound.right))
                .is_some_and(|(left, right)| left + i128::from(bound.is_strict) <= right)
        };
        // `|x|` is the size of a number, and only the length of a string.
        let is_well_formed = |term: &Term| match term {
            Term::Length(name) => {
                field_of(name).is_some_and(|field| fields.roles[field] == Role::Text)
            }
            Term::Number(number) => i64::try_from(*number).is_ok(),
            Term::Sum(_) => {
                matches!(bound.right, Term::Number(_))
                    && term.spelled(&str::to_owned).matches("sum(").count() == 1
            }
            other => !other.spelled(&str::to_owned).contains("sum("),
        };
        is_well_formed(&bound.left)
            && is_well_formed(&bound.right)
            && involved.is_some_and(|involved| fields.always(&involved, holds))
    }

    /// The terms that the statement puts below `field`, and above it.
    fn stated_around(&self, field: usize) -> [Vec<&'a Bound>; 2] {
        let is_alone = |term: &Term| matches!(term, Term::Name(name) | Term::Length(name) if self.stated.field_named(name) == Some(field));
        let with = |side: fn(&Bound) -> &Term| {
            self.usable.iter().copied().filter(|bound| is_alone(side(bound))).collect()
        };
        [with(|bound| &bound.right), with(|bound| &bound.left)]
    }

    fn add_stated(&mut self) {
        let Self { fields, stated, .. } = *self;
        let spell =
            |name: &str| stated.field_named(name).map_or(String::new(), |field| fields.term(field));
        let mut rest = self.usable.clone();
        let mut chains = Vec::new();
        for field in 0..fields.roles.len() {
            let [below, above] = self.stated_around(field);
            let is_left = |bound: &&Bound| rest.contains(bound);
            if let (Some(low), Some(high)) =
                (below.into_iter().find(is_left), above.into_iter().find(is_left))
            {
                let sign = if high.is_strict { "<" } else { "<=" };
                chains.push(format!(
                    "{} {sign} {}",
                    low.spelled(&spell),
                    high.right.spelled(&spell)
                ));
                rest.retain(|bound| ![low, high].contains(bound));
            }
        }
        chains.extend(rest.iter().map(|bound| bound.spelled(&spell)));
        for field in 0..fields.roles.len() {
            if let Role::Length(text) = fields.roles[field] {
                chains.push(format!("{} == {}", fields.term(text), fields.term(field)));
            }
        }
        for chain in chains {
            let lost = chain
                .split(' ')
                .find_map(as_lost_power)
                .filter(|_| stated.statement.may_have_lost_powers);
            let guess = lost.map(|power| {
                format!(
                    "this bound is as the copy has it, and not {power} with its raised digits lost."
                )
            });
            self.lines.push((guess, vec![chain]));
        }
    }

    fn seen(&self, field: usize) -> [i128; 2] {
        let fields = self.fields;
        let values = || {
            fields.layout.cases().flat_map(|case| {
                (0..case.fields[field].len())
                    .filter_map(move |line| fields.value(case, field, line))
            })
        };
        [values().min().unwrap_or(1), values().max().unwrap_or(1)]
    }

    /// The number that the statement puts above a product such as `H*W`, and so above its factors.
    fn bound_on_product(&self, field: usize) -> Option<i128> {
        let name = self.stated.name_of(field)?;
        self.usable.iter().find_map(|bound| match (&bound.left, &bound.right) {
            (left @ Term::Operation(_, "*", _), Term::Number(most))
                if left.names().contains(&name) =>
            {
                Some(*most)
            }
            _ => None,
        })
    }

    fn add_ranges(&mut self) {
        let fields = self.fields;
        let (mut of_sides, mut of_numbers) = (self.unprinted_sides(), Vec::new());
        for (field, role) in fields.roles.iter().enumerate() {
            let length = fields.with_role(Role::Length(field)).next();
            if matches!(role, Role::Word | Role::Position) || length.is_some() {
                continue;
            }
            let [below, above] = self.stated_around(field);
            let by_product = self.bound_on_product(field).filter(|_| above.is_empty());
            let term = fields.term(field);
            self.lines.extend(by_product.map(|most| (None, vec![format!("{term} <= {most}")])));
            let [least, most] = self.seen(field);
            let most = if *role == Role::Side { most.max(GROWN_SIDE) } else { most };
            // A bound by a later field leaves this one open until that is bounded.
            let has_number = |bounds: &[&Bound]| {
                bounds.iter().any(|bound| {
                    bound
                        .names()
                        .into_iter()
                        .all(|name| self.stated.field_named(name) <= Some(field))
                })
            };
            let chain = match (has_number(&below), !above.is_empty() || by_product.is_some()) {
                (true, true) => continue,
                (true, false) => format!("{term} <= {most}"),
                (false, true) => format!("{least} <= {term}"),
                (false, false) => format!("{least} <= {term} <= {most}"),
            };
            if *role == Role::Side { of_sides.push(chain) } else { of_numbers.push(chain) }
        }
        self.guess("the sides stay near those of the samples. A sample cannot show the real limits, so put the statement's here.", of_sides);
        self.guess("the other numbers and lengths stay between those in the samples.", of_numbers);
        let Some(grid) = fields.layout.grid_parts().next() else { return };
        let [rows, cols] = sides(fields, 0, grid);
        let has_two_sides = matches!((grid.rows, grid.cols), (Side::Field(rows), Side::Field(cols)) if rows != cols);
        let is_square = |case: &Observed| case.grids[0].layer_height == case.grids[0].size.cols;
        if let (Side::Field(one), Side::Field(other)) = (grid.rows, grid.cols)
            && has_two_sides
            && self.stated.rows_among([one, other]).is_none()
            && fields.layout.cases().all(is_square)
        {
            let equation = format!("{} == {}", fields.names[one], fields.names[other]);
            self.guess("grids are square, since square samples do not show whether rows or columns come first.", vec![equation]);
        }
        let largest = |side: Side| {
            if let Side::Field(field) = side {
                self.stated.range_of(self.stated.name_of(field)?)[1]
            } else {
                None
            }
        };
        let has_sum = self.usable.iter().any(|bound| matches!(bound.left, Term::Sum(_)));
        if let Some(area) = largest(grid.rows)
            .zip(largest(grid.cols))
            .and_then(|(rows, cols)| rows.checked_mul(cols))
            && fields.layout.framing != Cases::Single
            && grid.scale == super::layout::Scale::PLAIN
            && area >= 40_000
            && !has_sum
        {
            self.guess(
                "the grids of a file are no larger together than one may be.",
                vec![format!("sum({rows}*{cols}) <= {area}")],
            );
        }
    }

    /// A program that is told no size may rely on the one that it has been promised.
    fn unprinted_sides(&self) -> Vec<String> {
        let layout = self.fields.layout;
        let mut chains = Vec::new();
        for (rank, grid) in layout.grid_parts().enumerate() {
            let names = sides(self.fields, rank, grid);
            for (axis, side) in [grid.rows, grid.cols].into_iter().enumerate() {
                let seen = || {
                    layout
                        .cases()
                        .map(|case| [case.grids[rank].size.rows, case.grids[rank].size.cols][axis])
                };
                let chain = format!(
                    "{} <= {} <= {}",
                    seen().min().unwrap_or(1),
                    names[axis],
                    seen().max().unwrap_or(1)
                );
                if side == Side::Unprinted && !chains.contains(&chain) {
                    chains.push(chain);
                }
            }
        }
        chains
    }

    /// None unless `low` is at most `high` in every sample. Then it says whether it is always less.
    fn order(&self, low: usize, high: usize) -> Option<bool> {
        let fields = self.fields;
        let is_apart_by = |gap: i128| {
            fields.always(&[low, high], |case, line| {
                fields
                    .value(case, low, line)
                    .zip(fields.value(case, high, line))
                    .is_some_and(|(low, high)| low + gap <= high)
            })
        };
        is_apart_by(0).then(|| is_apart_by(1))
    }

    fn add_orders(&mut self) {
        let fields = self.fields;
        let name = |field: usize| &fields.names[field];
        let mut chains = Vec::new();
        let is_free = |&field: &usize| {
            self.stated_around(field)[1].is_empty()
                && fields.board.is_none_or(|board| !board.contains(&field))
        };
        for low in fields.with_role(Role::Number).filter(is_free) {
            for high in (0..fields.roles.len()).filter(|&high| high != low) {
                let is_size = matches!(fields.roles[high], Role::Side | Role::Count | Role::Number);
                let [least_high, _] = self.seen(high);
                let is_implied =
                    self.seen(low)[1] < least_high && self.stated_around(high)[0].is_empty();
                let is_about_a_line =
                    fields.list_of(low).is_some() || fields.list_of(high).is_none();
                if let Some(is_strict) =
                    self.order(low, high).filter(|_| is_size && is_about_a_line && !is_implied)
                {
                    chains.push(format!(
                        "{} {} {}",
                        name(low),
                        if is_strict { "<" } else { "<=" },
                        name(high)
                    ));
                }
            }
        }
        self.guess("numbers stay in the order that they have in the samples.", chains);
        let mut corners = Vec::new();
        for [first, last] in fields.positions.as_chunks().0 {
            let is_stated =
                self.stated.is_thorough() && !self.stated_around(first.row)[1].is_empty();
            if !is_stated
                && self.order(first.row, last.row).and(self.order(first.col, last.col)).is_some()
            {
                corners.extend(
                    [(first.row, last.row), (first.col, last.col)]
                        .map(|(low, high)| format!("{} <= {}", name(low), name(high))),
                );
            }
        }
        self.guess("the second position is never above or left of the first.", corners);
        let outer_sides = match (fields.layout.grid_parts().next(), fields.board) {
            (Some(grid), _) => sides(fields, 0, grid),
            (None, board) => {
                board.map(|board| board.map(|side| name(side).clone())).unwrap_or_default()
            }
        };
        let unclear = fields.positions.iter().filter(|position| position.has_unclear_origin);
        let inside =
            unclear.flat_map(|position| [position.row, position.col].into_iter().zip(&outer_sides));
        let inside = inside.map(|(field, side)| format!("1 <= {} < {side}", name(field))).collect();
        self.guess(
            "positions stay where they are right whether they count from 0 or from 1.",
            inside,
        );
    }

    pub fn state(&mut self, chain: String) {
        self.lines.push((None, vec![chain]));
    }

    pub fn guess(&mut self, guess: &str, chains: Vec<String>) {
        if !chains.is_empty() {
            self.lines.push((Some(guess.to_owned()), chains));
        }
    }

    pub fn write(&self, draft: &mut Draft) {
        if self.lines.is_empty() {
            return;
        }
        draft.line("limits = [");
        for (guess, chains) in &self.lines {
            let line = chains.iter().map(|chain| quote(chain) + ",").collect::<Vec<_>>().join(" ");
            match guess {
                Some(guess) => draft.guess_inside(guess, &line),
                None => draft.line(&format!("    {line}")),
            }
        }
        draft.line("]");
    }
}
