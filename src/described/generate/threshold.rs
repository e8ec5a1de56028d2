//! Finds the value of a parameter at which the reference's answer changes. A program that writes
//! `<` for `<=` is wrong there and nowhere else.

use crate::described::expr::{Interval, Variable};
use crate::described::instance::Instance;
use crate::described::ranges::{Ranges, first_where};
use crate::described::rules;
use crate::described::spec::Spec;
use crate::grid::rng::Rng;
use crate::problem::steering::Guide;

/// Thresholds are looked for up to this many times the number of cells.
const REACH_PER_CELL: i128 = 8;
const LEAST_REACH: i128 = 64;

/// The case with one parameter at a threshold, or one below it.
pub(super) fn at_threshold(
    spec: &Spec,
    rng: &mut Rng,
    case: &Instance,
    guide: &Guide,
) -> Option<Instance> {
    let is_number =
        |field: &Variable| spec.field(*field).list.is_none() && spec.field(*field).words.is_empty();
    let numbers: Vec<Variable> = spec.parameters().into_iter().filter(is_number).collect();
    let field = *numbers.get(rng.below(numbers.len()))?;
    let mut ranges = Ranges::new(spec);
    ranges.variables = case.variables(spec);
    ranges.unset(field);
    let whole = ranges.of(field)?;
    let reach = (REACH_PER_CELL * case.size.area() as i128).max(LEAST_REACH);
    let range =
        Interval::new(whole.clamp(whole.origin() - reach), whole.clamp(whole.origin() + reach));

    let with = |value: i128| {
        let mut changed = case.clone();
        changed.values[field.0][0] = value as i64;
        rules::check(spec, &changed).ok().map(|()| changed)
    };
    let answer = |value: i128| (guide.ask)(&with(value)?.into_case(spec));
    let (lowest, highest) = (answer(range.low), answer(range.high));
    if lowest == highest {
        return None;
    }
    let threshold = if rng.percent(50) {
        first_where(range, |value| value > range.low && answer(value) != lowest)
    } else {
        first_where(range, |value| value > range.low && answer(value) == highest)
    };
    with(threshold - i128::from(rng.percent(50)))
}
