//! The built-in fuzzer, and its canary.

use super::{Puzzle, for_each_puzzle, named};
use crate::harness::fuzz::properties::check_input;
use crate::harness::fuzz::search::{Inputs, minimise, search, try_input};

for_each_puzzle!(finds_nothing_and_reaches_many_errors);

fn finds_nothing_and_reaches_many_errors(puzzle: &Puzzle) {
    let inputs = Inputs::new(puzzle, 1).unwrap();
    let (totals, broken) =
        search(&inputs, Some(3000), None, &|bytes| check_input(puzzle, bytes), &|_| {});
    assert_eq!(broken, None, "{}", inputs.get(totals.inputs - 1).escape_ascii());
    assert!(totals.error_kinds.len() >= 10 && (600..2400).contains(&totals.rejected), "{totals:?}");
}

#[test]
fn a_planted_panic_is_found_and_minimised() {
    let robot = named("robot");
    // Stands for a parser that panics on one of its rarer paths.
    let canary = |bytes: &[u8]| {
        let outcome = check_input(&robot, bytes)?;
        let is_rare =
            outcome.as_ref().is_some_and(|error| error.message().contains("one destination"));
        assert!(!is_rare, "the canary");
        Ok(outcome)
    };
    let inputs = Inputs::new(&robot, 1).unwrap();
    let (totals, broken) = search(&inputs, Some(3000), None, &canary, &|_| {});
    let original = inputs.get(totals.inputs - 1);
    let (minimal, reason) = minimise(&canary, original.clone(), broken.unwrap());
    assert!(reason.contains("the canary") && minimal.len() <= 16, "{}", minimal.escape_ascii());
    assert!(try_input(&canary, &minimal).is_err() && try_input(&canary, &original).is_err());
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
