//! Scores a test set by the catalogue's faults that it exposes and the limits that it reaches.

use rayon::prelude::*;

use super::ruling::{Objection, Solved};
use crate::puzzle::{Gauge, Rules};
use crate::report::{AuditedFault, AuditedLimit, AuditedPuzzle};
use crate::system::interrupt;

/// How a program with `slip` fails on a file, if it does.
pub(crate) fn expose<P: Rules>(slip: P::Slip, solved: &Solved<P>) -> Option<Objection> {
    solved.judge_output(&P::faulty_output(slip, solved.cases), false).err()
}

/// Each gauge at its highest over all `cases`.
pub(crate) fn highest_gauges<P: Rules>(cases: &[P::Case]) -> Vec<Gauge> {
    let higher = |a: Vec<Gauge>, b: Vec<Gauge>| {
        a.into_iter().zip(b).map(|(a, b)| Gauge { value: a.value.max(b.value), ..a }).collect()
    };
    cases.par_iter().map(P::gauges).reduce_with(higher).unwrap_or_default()
}

/// `files` are names with their cases. `tick` is called once for each fault.
pub(crate) fn audit<P: Rules>(
    files: &[(String, Vec<P::Case>)],
    tick: &(dyn Fn() + Sync),
) -> AuditedPuzzle {
    let solved: Vec<Solved<P>> = files.par_iter().map(|(_, cases)| Solved::new(cases)).collect();
    let faults = P::FAULTS.par_iter().filter_map(|fault| {
        let exposing = solved
            .iter()
            .position(|file| interrupt::requested() || expose(fault.slip, file).is_some());
        tick();
        let caught_by = exposing.map(|index| files[index].0.clone());
        (!interrupt::requested()).then(|| AuditedFault {
            name: fault.name.to_owned(),
            description: fault.description.to_owned(),
            caught_by,
        })
    });
    let faults: Vec<AuditedFault> = faults.collect();
    let cases: Vec<P::Case> = files.iter().flat_map(|(_, cases)| cases).cloned().collect();
    let limit = |gauge: Gauge| AuditedLimit {
        name: gauge.name.to_owned(),
        reached: gauge.value,
        limit: gauge.limit,
    };
    let limits: Vec<AuditedLimit> = highest_gauges::<P>(&cases).into_iter().map(limit).collect();
    let has_gaps = faults.iter().any(|fault| fault.caught_by.is_none())
        || limits.iter().any(|limit| limit.reached < limit.limit);
    AuditedPuzzle {
        puzzle: P::NAME.to_owned(),
        files: files.len(),
        cases: cases.len(),
        solvable: solved.iter().flat_map(|file| file.answers.iter()).filter_map(P::length).count(),
        faults,
        limits,
        remedy: has_gaps.then(|| format!("mazebench suite --puzzle {0} --out {0}-suite", P::NAME)),
    }
}
