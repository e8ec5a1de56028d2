//! The generators: valid, stable, extreme, and hard on the fault catalogue.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{for_each_puzzle, mixed, of_family};
use crate::grid::geometry::Size;
use crate::harness::audit::{expose, highest_gauges};
use crate::harness::campaign::total_cells;
use crate::harness::ruling::Solved;
use crate::harness::shrink::Shrinker;
use crate::harness::suite::first_exposure;
use crate::puzzle::reader::{is_judge_format, write_file};
use crate::puzzle::{Faults, Rules};
use crate::{abbott::Abbott, guard::Guard, robot::Robot};

for_each_puzzle!(
    stay_within_the_judges_limits,
    reach_every_limit_and_both_outcomes,
    expose_every_fault_on_twenty_seeds,
    honour_small_sizes
);

fn stay_within_the_judges_limits<P: Rules>() {
    let campaign = mixed::<P>(3);
    for index in 0..4000 {
        let text = write_file::<P>([&campaign.case(index)]);
        assert!(is_judge_format::<P>(&text), "{}", String::from_utf8_lossy(&text));
    }
}

fn honour_small_sizes<P: Rules>() {
    for (family, size) in P::FAMILIES.iter().flat_map(|family| {
        Size::square(8).cells().map(move |cell| (family, Size::new(cell.row + 1, cell.col + 1)))
    }) {
        let Some(campaign) = of_family::<P>(family.name, size, false) else { continue };
        for case in (0..20).map(|index| campaign.case(index)) {
            assert!(
                size.contains(P::size(&case).last_cell()),
                "{} {} {size}",
                P::NAME,
                family.name
            );
            assert_eq!(P::parse(&write_file::<P>([&case])), Ok(vec![case]));
        }
    }
}

fn reach_every_limit_and_both_outcomes<P: Rules>() {
    let campaign = mixed::<P>(4);
    let cases: Vec<_> = (0..3000).map(|index| campaign.case(index)).collect();
    for gauge in highest_gauges::<P>(&cases) {
        assert!(gauge.value >= gauge.limit, "{}: {gauge:?}", P::NAME);
    }
    let solvable = Solved::<P>::new(&cases).answers.iter().filter_map(P::length).count();
    assert!((1200..2600).contains(&solvable), "{}: {solvable}", P::NAME);
}

/// The bounds are a few seconds' worth of cases for a compiled program.
fn expose_every_fault_on_twenty_seeds<P: Rules>() {
    assert!(P::FAULTS.len() >= 12);
    let bound = if P::TERMINATOR.is_some() { 50_000 } else { 1500 };
    let hardest = P::FAULTS.par_iter().map(|fault| {
        let needed = (0..20)
            .map(|seed| {
                first_exposure(&mixed::<P>(seed), fault.slip).map_or(u64::MAX, |(_, cases)| cases)
            })
            .max();
        (needed, fault.name)
    });
    let (needed, fault) = hardest.max().unwrap();
    assert!(needed <= Some(bound), "{} {fault} needed {needed:?} cases", P::NAME);
}

/// A change here changes what every saved seed means.
#[test]
fn seeds_name_the_same_cases_as_ever() {
    fn hash<P: Rules>() -> u64 {
        let campaign = mixed::<P>(1);
        xxhash_rust::xxh3::xxh3_64(&write_file::<P>(
            &(0..1000).map(|index| campaign.case(index)).collect::<Vec<_>>(),
        ))
    }
    assert_eq!(
        [hash::<Abbott>(), hash::<Guard>(), hash::<Robot>()],
        [422325104255694319, 1045180859460240059, 16827710880753928433]
    );
}

#[test]
fn tiny_enumerates_without_repeats() {
    fn distinct<P: Rules>(count: u64) -> u64 {
        let campaign = of_family::<P>("tiny", Size::square(2), false).unwrap();
        (0..2 * count)
            .map(|index| write_file::<P>([&campaign.case(index)]))
            .collect::<HashSet<_>>()
            .len() as u64
    }
    // Ends: 4 * 3. The two other cells: 2^2, and 4 headings for the robot.
    assert_eq!(distinct::<Robot>(192), 192);
    // No guard: 12 * 4. One: 12 * 2 places * 4 headings * 2. Two: 12 * 2 orders * 16.
    assert_eq!(distinct::<Guard>(48 + 192 + 384), 48 + 192 + 384);
}

/// Shrinks the first failure at the given size, and gives its cases and cells.
fn shrunk<P: Rules>(fault: &str, side: usize) -> (usize, usize) {
    let slip = P::FAULTS.iter().find(|each| each.name == fault).unwrap().slip;
    let (witness, _) =
        first_exposure(&of_family::<P>("random", Size::square(side), false).unwrap(), slip)
            .unwrap();
    let (fails, suspect) =
        (|cases: &[P::Case]| expose(slip, &Solved::<P>::new(cases)), witness.symptom.case);
    let cases = Shrinker { fails: &fails, is_spent: &|_| false }.shrink(witness, suspect).cases;
    assert!(fails(&cases).is_some() && is_judge_format::<P>(&write_file::<P>(&cases)));
    (cases.len(), total_cells::<P>(&cases))
}

#[test]
fn failures_shrink_to_a_few_cells() {
    assert!(shrunk::<Robot>("about-turn-once", 40) <= (1, 6));
    assert!(shrunk::<Guard>("sight-stops-at-sight", 13) <= (1, 9));
    assert!(shrunk::<Abbott>("start-is-goal", 9) <= (1, 4));
    assert!(shrunk::<Abbott>("visited-by-cell", 9) <= (1, 9));
}

#[test]
fn a_leak_shrinks_to_the_two_cases_that_it_needs() {
    assert_eq!(shrunk::<Abbott>("stale-signs", 4).0, 2);
}

#[test]
fn the_models_behind_the_faults_are_right_without_a_slip() {
    // Each of these bounds is beyond what a 5x5 puzzle can reach.
    fn passes<P: Rules + Faults>(fault: &str) {
        let slip = P::FAULTS.iter().find(|each| each.name == fault).unwrap().slip;
        let campaign = of_family::<P>("random", Size::square(5), false).unwrap();
        assert!(
            (0..2000)
                .all(|index| expose(slip, &Solved::<P>::new(&[campaign.case(index)])).is_none())
        );
    }
    passes::<Abbott>("queue-256");
    passes::<Guard>("queue-150");
    passes::<Robot>("queue-32768");
}
