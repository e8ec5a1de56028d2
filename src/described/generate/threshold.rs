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

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::collections::BTreeSet;
    use std::path::Path;

    use super::*;
    use crate::described::Description;
    use crate::problem::Case;
    use crate::problem::steering::Corpus;

    /// Every value that `k` is moved to, and the most answers that one search asked for.
    fn thresholds(limit: &str, answer: fn(i64) -> Option<i64>) -> (Vec<i64>, usize) {
        let text = format!("input = \"k\\ngrid 5 5\"\nfloor = '.'\nlimits = ['{limit}']");
        let (spec, case) = Description::parse(&text, Path::new("")).unwrap().input.unwrap();
        let k = |case: &Instance| case.value(Variable(0));
        let asked = Cell::new(0);
        let ask = |case: &Case| {
            assert!(rules::check(&spec, case.content()).is_ok());
            asked.set(asked.get() + 1);
            answer(k(case.content())).map(|answer| answer.to_string().into_bytes())
        };
        let guide = Guide { corpus: &Corpus::default(), ask: &ask };
        let (mut values, mut most_asked) = (BTreeSet::new(), 0);
        for seed in 0..40 {
            let found = at_threshold(&spec, &mut Rng::new(seed, "test", 0), &case, &guide);
            values.extend(found.as_ref().map(k));
            most_asked = most_asked.max(asked.take());
        }
        (values.into_iter().collect(), most_asked)
    }

    #[test]
    fn both_sides_of_a_step_are_found_by_bisection() {
        let (values, asked) = thresholds("0 <= k <= 1e18", |k| Some((k >= 137).into()));
        assert_eq!(values, [136, 137]);
        assert!(asked <= 12, "{asked}");
        assert_eq!(thresholds("-1e9 <= k <= 1e9", |k| Some((k >= -90).into())).0, [-91, -90]);
    }

    #[test]
    fn the_first_and_the_last_of_many_steps_are_found() {
        assert_eq!(thresholds("0 <= k <= 99", |k| Some(k.clamp(10, 50))).0, [10, 11, 49, 50]);
    }

    #[test]
    fn a_step_at_either_end_stays_within_the_limits() {
        assert_eq!(thresholds("3 <= k <= count(.)", |k| Some((k > 3).into())).0, [3, 4]);
        assert_eq!(thresholds("3 <= k <= count(.)", |k| Some((k == 25).into())).0, [24, 25]);
    }

    #[test]
    fn the_start_of_answers_is_a_step() {
        assert_eq!(thresholds("0 <= k <= 99", |k| (k >= 20).then_some(1)).0, [19, 20]);
    }

    #[test]
    fn an_answer_that_does_not_change_within_reach_costs_two_runs() {
        assert_eq!(thresholds("0 <= k <= 99", |_| Some(1)), (vec![], 2));
        assert_eq!(thresholds("0 <= k <= 1e9", |k| Some((k > 1000).into())), (vec![], 2));
    }
}
