//! The built-in fuzzer, and its canary.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::{Puzzle, for_each_puzzle, named};
use crate::commands::fuzz::search::{Inputs, minimise, search, try_input};
use crate::fuzzing::properties::check_input;
use crate::grid::rng::Rng;
use crate::internals::{
    check_answers, check_described, check_description, check_recipe, check_statement,
};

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
    let (minimal, reason) =
        minimise(&canary, original.clone(), broken.unwrap(), std::time::Duration::from_secs(10));
    assert!(reason.contains("the canary") && minimal.len() <= 16, "{}", minimal.escape_ascii());
    assert!(try_input(&canary, &minimal).is_err() && try_input(&canary, &original).is_err());
}

fn seeded_bytes(index: u64, length: usize) -> Vec<u8> {
    let mut rng = Rng::new(1, "targets", index);
    (0..length).map(|_| rng.bits() as u8).collect()
}

#[test]
fn every_recipe_gives_cases_that_the_solvers_agree_on() {
    for index in 0..200 {
        assert_eq!(check_recipe(&seeded_bytes(index, 12 + 4 * index as usize % 80)), 2);
    }
}

#[test]
fn damaged_answers_are_rejected_for_many_reasons() {
    let insertions = ["", "1", "9", "N", "S\n", "E\nW\n", " (2,2)", "-", " ", "\n", "x"];
    let mut kinds = HashSet::new();
    for index in 0..3000 {
        let mut splice = seeded_bytes(index, 3);
        splice[2] %= 8;
        splice.extend(insertions[index as usize % insertions.len()].bytes());
        let reason = check_answers(&splice).unwrap_or_default();
        // Its own words, without those that it quotes.
        let words =
            reason.split(' ').filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
        kinds.insert(words.take(6).collect::<Vec<_>>().join(" "));
    }
    assert!(kinds.len() >= 25 && kinds.iter().any(|kind| kind.starts_with("step")), "{kinds:?}");
}

#[test]
fn the_corpus_of_descriptions_and_their_inputs_holds() {
    let files = |folder: &str| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(folder);
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
    };
    for path in files("descriptions") {
        let cases = check_description(&fs::read(&path).unwrap());
        let is_finding = path.extension().is_some_and(|extension| extension == "fuzz");
        assert!(cases > 0 || is_finding, "{path:?}");
    }
    for path in files("statements") {
        assert!(check_statement(&fs::read(&path).unwrap()) > 0, "{path:?}");
    }
    for path in files("described") {
        check_described(&fs::read(path).unwrap());
    }
}

#[test]
fn a_mistake_that_quotes_much_of_a_description_stays_short_and_printable() {
    for limit in ["2\t-n".to_owned(), "é".repeat(5000)] {
        let text = format!("input = 'n'\nlimits = ['{limit}']");
        assert_eq!(check_description(text.as_bytes()), 0);
    }
}
