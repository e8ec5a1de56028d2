//! Scores the tests of a built-in puzzle by its catalogue of faults.

use rayon::prelude::*;

use super::{TestFile, audited};
use crate::commands::audit::catalogue::Catalogue;
use crate::config::Setup;
use crate::problem::Case;
use crate::report::{AuditedFault, AuditedPuzzle};
use crate::system::interrupt;
use crate::system::observer::Stage;

pub(super) fn score(setup: &Setup, catalogue: &Catalogue, files: &[&TestFile]) -> AuditedPuzzle {
    let name = catalogue.jury.problem.name();
    let known = catalogue.mutants.faults();
    let stage = Stage::of_steps(setup.observer, name, known.len());
    let solved = files
        .par_iter()
        .with_max_len(1)
        .map(|file| catalogue.solve(&file.cases))
        .collect::<Vec<_>>();
    let faults = (0..known.len())
        .into_par_iter()
        .with_max_len(1)
        .map(|index| {
            let fault = &known[index];
            let exposing = solved.iter().position(|file| {
                interrupt::requested() || catalogue.expose(fault.deviation, file).is_some()
            });
            stage.step();
            (!interrupt::requested()).then(|| AuditedFault {
                name: fault.name.to_owned(),
                description: fault.description.to_owned(),
                caught_by: exposing.map(|index| files[index].test.input.name.clone()),
            })
        })
        .collect::<Vec<_>>();
    let faults: Vec<AuditedFault> = faults.into_iter().flatten().collect();
    let cases: Vec<Case> = files.iter().flat_map(|file| &file.cases).cloned().collect();
    let limits = audited(catalogue.highest_boundaries(&cases));
    let has_gaps = faults.iter().any(|fault| fault.caught_by.is_none())
        || limits.iter().any(|limit| limit.reached < limit.limit);
    AuditedPuzzle {
        puzzle: name.to_owned(),
        files: files.len(),
        cases: cases.len(),
        solvable: solved.iter().map(|file| file.answers.solvable).sum(),
        solvable_unknown: false,
        faults,
        limits,
        remedy: has_gaps.then(|| format!("mazebench suite --puzzle {name} --out {name}-suite")),
    }
}
