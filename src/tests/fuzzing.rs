//! The built-in fuzzer, and its canary.

use super::for_each_puzzle;
use crate::harness::fuzz::properties::{Broken, check_input};
use crate::harness::fuzz::{fuzz, try_input};
use crate::puzzle::Rules;
use crate::robot::Robot;
use crate::text::ParseError;

for_each_puzzle!(finds_nothing_and_reaches_many_errors);

fn finds_nothing_and_reaches_many_errors<P: Rules>() {
    let (totals, finding) = fuzz::<P>(1, Some(3000), None, check_input::<P>, &|_| {}).unwrap();
    assert_eq!(
        finding.map(|finding| format!("{}: {}", finding.reason, finding.minimal.escape_ascii())),
        None
    );
    assert!(totals.error_kinds.len() >= 10 && (600..2400).contains(&totals.rejected), "{totals:?}");
}

#[test]
fn a_planted_panic_is_found_and_minimised() {
    /// Stands for a parser that panics on one of its rarer paths.
    fn canary(bytes: &[u8]) -> Result<Option<ParseError>, Broken> {
        let outcome = check_input::<Robot>(bytes)?;
        assert!(
            !outcome.as_ref().is_some_and(|error| error.message().contains("one destination")),
            "the canary"
        );
        Ok(outcome)
    }
    let finding = fuzz::<Robot>(1, Some(3000), None, canary, &|_| {}).unwrap().1.unwrap();
    assert!(
        finding.reason.contains("the canary") && finding.minimal.len() <= 16,
        "{}",
        finding.minimal.escape_ascii()
    );
    assert!(
        try_input(canary, &finding.minimal).is_err()
            && try_input(canary, &finding.original).is_err()
    );
}

#[test]
fn the_cargo_fuzz_targets_hold_on_seeded_bytes() {
    for index in 0..200 {
        let mut rng = crate::grid::rng::Rng::new(1, "targets", index);
        let bytes: Vec<u8> = (0..9).map(|_| rng.bits() as u8).collect();
        crate::internals::check_recipe(&bytes);
        crate::internals::check_answers(&bytes);
    }
}
