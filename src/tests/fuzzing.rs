//! The built-in fuzzer, and its canary.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{Puzzle, for_each_puzzle, named};
use crate::commands::fuzz::{Request, parsers};
use crate::config::registry::Registry;
use crate::config::{Choices, Setup};
use crate::findings::ShrinkPlan;
use crate::fuzzing::properties::check_input;
use crate::grid::rng::Rng;
use crate::internals::{
    check_answers, check_described, check_description, check_recipe, check_statement,
};
use crate::jury::Probe;
use crate::report::FuzzedPuzzle;
use crate::system::observer::Silent;

for_each_puzzle!(finds_nothing_and_reaches_many_errors);

fn fuzzed(puzzle: &Puzzle, probe: Probe, failures: &Path) -> FuzzedPuzzle {
    let choices = Choices { jobs: 2, ..Choices::default() };
    let setup = Setup::new(choices, Registry::default(), &Silent).unwrap();
    let shrinking = ShrinkPlan { failures: failures.to_owned(), time: Duration::from_secs(60) };
    let request = Request { seed: 1, runs: Some(3000), shrinking, ..Request::default() };
    parsers::fuzz(&setup, &request, puzzle, probe, None).unwrap()
}

fn finds_nothing_and_reaches_many_errors(puzzle: &Puzzle) {
    let (failures, probed) = (tempfile::tempdir().unwrap(), Arc::clone(puzzle));
    let totals =
        fuzzed(puzzle, Arc::new(move |bytes| check_input(&probed, bytes)), failures.path());
    assert!(totals.findings.is_empty() && totals.inputs == 3000, "{totals:?}");
    assert!(totals.error_kinds.len() >= 10 && (600..2400).contains(&totals.rejected), "{totals:?}");
}

#[test]
fn a_planted_panic_is_found_and_minimised() {
    let (failures, robot) = (tempfile::tempdir().unwrap(), named("robot"));
    let is_rare = |bytes: &[u8]| {
        let error = check_input(&named("robot"), bytes).unwrap();
        error.is_some_and(|error| error.message().contains("one destination"))
    };
    // It stands for a parser that panics on one of its rarer paths.
    let canary: Probe =
        Arc::new(move |bytes| if is_rare(bytes) { panic!("the canary") } else { Ok(None) });
    let finding = fuzzed(&robot, canary, failures.path()).findings.remove(0);
    let saved = |name: &str| fs::read(Path::new(&finding.folder).join(name)).unwrap();
    let minimal = saved("minimal.in");
    assert!(finding.reason.contains("the canary") && minimal.len() <= 16, "{finding:?}");
    assert!(is_rare(&minimal) && is_rare(&saved("original.in")));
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
