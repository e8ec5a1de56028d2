//! The generators: valid, stable, extreme, and hard on the fault catalogue.

use std::collections::HashSet;

use super::{Puzzle, first_cases, for_each_puzzle, mixed, named, of_family, parse};
use crate::commands::suite::candidates::first_exposure;
use crate::findings::Reducer;
use crate::grid::geometry::Size;
use crate::jury::{Check, Effort, Jury, Subject, Test};
use crate::problem::generation::Options;
use crate::problem::{Case, file, total_cells};
use crate::system::budget::Budget;
use crate::system::interrupt::StopToken;
use crate::system::observer::Silent;

for_each_puzzle!(
    stay_within_the_judges_limits,
    reach_every_limit_and_both_outcomes,
    expose_every_fault_on_twenty_seeds,
    open_with_few_tests_that_expose_every_fault,
    honour_small_sizes
);

fn stay_within_the_judges_limits(puzzle: &Puzzle) {
    for case in first_cases(&*mixed(puzzle, 3), 4000) {
        assert!(puzzle.is_valid(std::slice::from_ref(&case)), "{case:?}");
    }
}

fn honour_small_sizes(puzzle: &Puzzle) {
    for family in puzzle.families() {
        for size in Size::square(8).cells().map(|cell| Size::new(cell.row + 1, cell.col + 1)) {
            let generator = of_family(puzzle, family.name, size, false);
            let is_a_size = size.area() > 1 && (size.rows == size.cols || puzzle.name() != "guard");
            assert_eq!(generator.is_some(), is_a_size, "{} {size}", puzzle.name());
            let Some(generator) = generator else { continue };
            for case in first_cases(&*generator, 20) {
                assert!(
                    size.contains(case.size().last_cell()),
                    "{} {} {size}",
                    puzzle.name(),
                    family.name
                );
                assert_eq!(parse(puzzle, &file::write_one(&**puzzle, &case)), [case]);
            }
        }
    }
}

fn reach_every_limit_and_both_outcomes(puzzle: &Puzzle) {
    let (coverage, jury) = (puzzle.coverage().unwrap(), Jury::plain(puzzle));
    let cases = first_cases(&*mixed(puzzle, 4), 3000);
    for boundary in coverage.boundaries(&cases) {
        assert!(boundary.is_reached(), "{}: {boundary:?}", puzzle.name());
    }
    let solvable = |case: &Case| jury.solve(&file::write_one(&**puzzle, case)).unwrap().solvable;
    let solvable: usize = cases.iter().map(solvable).sum();
    assert!((1200..2600).contains(&solvable), "{}: {solvable}", puzzle.name());
}

/// The bounds are a few seconds' worth of cases for a compiled program.
fn expose_every_fault_on_twenty_seeds(puzzle: &Puzzle) {
    let (faults, jury) = (puzzle.coverage().unwrap().faults(), Jury::plain(puzzle));
    assert!(faults.len() >= 12);
    let bound = if puzzle.framing().holds_many() { 50_000 } else { 1500 };
    for fault in faults {
        let faulty = Subject::with_fault(puzzle, fault.deviation);
        for seed in 0..20 {
            let options = Options { seed, ..Options::default() };
            let exposure = first_exposure(&jury, &faulty, &options, 1).unwrap();
            let needed = exposure.map_or(u64::MAX, |(_, cases)| cases);
            assert!(needed <= bound, "{} {} needed {needed} cases", puzzle.name(), fault.name);
        }
    }
}

fn exposes(puzzle: &Puzzle, faulty: &Subject, cases: &[Case]) -> bool {
    let input = file::write(&**puzzle, cases);
    let test = Test::generated(&input, cases, Check::Reference(None));
    let effort = Effort::Screen(faulty.time_limit());
    !Jury::plain(puzzle).evaluate(faulty, test, effort, StopToken::INTERRUPT).unwrap().is_pass()
}

fn open_with_few_tests_that_expose_every_fault(puzzle: &Puzzle) {
    let coverage = puzzle.coverage().unwrap();
    let texts = [&puzzle.corpus()[..1], &coverage.strongest_tests()].concat();
    let files: Vec<_> = texts.iter().map(|text| parse(puzzle, text)).collect();
    assert!(files.len() <= 40 && files.iter().all(|cases| puzzle.is_valid(cases)));
    for fault in coverage.faults() {
        let faulty = Subject::with_fault(puzzle, fault.deviation);
        let is_exposed = files.iter().any(|cases| exposes(puzzle, &faulty, cases));
        assert!(is_exposed, "{} {}", puzzle.name(), fault.name);
    }
}

/// A change here changes what every saved seed means.
#[test]
fn seeds_name_the_same_cases_as_ever() {
    let hash = |name: &str| {
        let puzzle = named(name);
        xxhash_rust::xxh3::xxh3_64(&file::write(&*puzzle, &first_cases(&*mixed(&puzzle, 1), 1000)))
    };
    assert_eq!(
        ["abbott", "guard", "robot"].map(hash),
        [422325104255694319, 1045180859460240059, 16827710880753928433]
    );
}

#[test]
fn blocks_follow_one_another_however_far_they_go() {
    let generator = mixed(&named("robot"), 1);
    assert_eq!([generator.block(0), generator.block(8), generator.block(9)], [0..1, 8..10, 10..12]);
    for number in (0..100).chain([1 << 40]) {
        assert_eq!(generator.block(number).end, generator.block(number + 1).start);
    }
}

#[test]
fn tiny_enumerates_without_repeats() {
    let distinct = |name: &str, count: u64| {
        let puzzle = named(name);
        let cases =
            first_cases(&*of_family(&puzzle, "tiny", Size::square(2), false).unwrap(), 2 * count);
        cases.iter().map(|case| file::write_one(&*puzzle, case)).collect::<HashSet<_>>().len()
    };
    // Ends: 4 * 3. The two other cells: 2^2, and 4 headings for the robot.
    assert_eq!(distinct("robot", 192), 192);
    // No guard: 12 * 4. One: 12 * 2 places * 4 headings * 2. Two: 12 * 2 orders * 16.
    assert_eq!(distinct("guard", 48 + 192 + 384), 48 + 192 + 384);
}

fn with_fault(puzzle: &Puzzle, name: &str) -> Subject {
    let faults = puzzle.coverage().unwrap().faults();
    Subject::with_fault(puzzle, faults.iter().find(|each| each.name == name).unwrap().deviation)
}

/// Shrinks the first failure at the given size, and gives its cases and cells.
fn shrunk(name: &str, fault: &str, side: usize) -> (usize, usize) {
    let puzzle = named(name);
    let (jury, faulty) = (Jury::plain(&puzzle), with_fault(&puzzle, fault));
    let (family, size) = (Some("random".to_owned()), Some(Size::square(side)));
    let options = Options { seed: 7, family, size, ..Options::default() };
    let (found, _) = first_exposure(&jury, &faulty, &options, 1).unwrap().unwrap();
    let reducer = Reducer::new(&jury, &faulty, Budget::UNLIMITED, &Silent);
    let cases = reducer.reduce(&found).finding.cases;
    assert!(exposes(&puzzle, &faulty, &cases) && puzzle.is_valid(&cases));
    (cases.len(), total_cells(&cases))
}

#[test]
fn failures_shrink_to_a_few_cells() {
    assert!(shrunk("robot", "about-turn-once", 40) <= (1, 6));
    assert!(shrunk("guard", "sight-stops-at-sight", 13) <= (1, 9));
    assert!(shrunk("abbott", "start-is-goal", 9) <= (1, 4));
    let nine_guards = shrunk("guard", "eight-guards", 13);
    assert!(nine_guards <= (1, 16), "{nine_guards:?}");
    assert!(shrunk("abbott", "visited-by-cell", 9) <= (1, 9));
}

#[test]
fn a_leak_shrinks_to_the_two_cases_that_it_needs() {
    assert_eq!(shrunk("abbott", "stale-signs", 4).0, 2);
}

#[test]
fn the_models_behind_the_faults_are_right_but_for_their_fault() {
    // Each of these bounds is beyond what a 5x5 puzzle can reach.
    for (name, fault) in [("abbott", "queue-256"), ("guard", "queue-150"), ("robot", "queue-32768")]
    {
        let puzzle = named(name);
        let faulty = with_fault(&puzzle, fault);
        let cases =
            first_cases(&*of_family(&puzzle, "random", Size::square(5), false).unwrap(), 2000);
        assert!(cases.chunks(1).all(|case| !exposes(&puzzle, &faulty, case)));
    }
}
