//! `audit`: scores a test set by the catalogue's faults that it exposes and the limits that it
//! reaches.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::catalogue::Catalogue;
use super::observer::Stage;
use super::setup::Setup;
use crate::problems::mutants::Gauge;
use crate::problems::{Case, Problem, file};
use crate::report::{Audit, AuditedFault, AuditedLimit, AuditedPuzzle};
use crate::system::{interrupt, parallel};
use crate::testset::{Entry, Naming};
use crate::text::Input;

pub(crate) struct Audited {
    pub report: Audit,
    pub has_unreadable: bool,
}

struct TestFile {
    name: String,
    problem: Arc<dyn Problem>,
    cases: Vec<Case>,
}

pub(crate) fn audit(setup: &Setup, paths: &[PathBuf]) -> Result<Audited> {
    if let Some(problem) = &setup.chosen {
        Catalogue::of(problem)?;
    }
    let set = setup.find_tests(paths, Naming::Short)?;
    for note in &set.notes {
        setup.observer.warn(note);
    }
    let mut has_unreadable = !set.errors.is_empty();
    let mut files = Vec::new();
    for test in &set.tests {
        match load(setup, &test.input) {
            Ok(file) => files.extend(file),
            Err(error) => {
                setup.observer.error(&error);
                has_unreadable = true;
            }
        }
    }
    ensure!(!files.is_empty(), "found no test that can be scored");

    interrupt::allow_summing_up();
    let mut report = Audit::default();
    for problem in setup.problems() {
        let own: Vec<&TestFile> =
            files.iter().filter(|file| file.problem.name() == problem.name()).collect();
        if !own.is_empty() {
            report.puzzles.push(score(setup, &Catalogue::of(&problem)?, &own));
        }
    }
    for each in &report.puzzles {
        let prefix =
            if report.puzzles.len() > 1 { format!("{}/", each.puzzle) } else { String::new() };
        for fault in &each.faults {
            let list =
                if fault.caught_by.is_some() { &mut report.caught } else { &mut report.survived };
            list.push(format!("{prefix}{}", fault.name));
        }
    }
    Ok(Audited { report, has_unreadable })
}

/// None if the file is larger than the judge's limits.
fn load(setup: &Setup, entry: &Entry) -> Result<Option<TestFile>> {
    let loaded = setup.load_input(entry)?;
    let cases = file::read(&*loaded.problem, Input::from_text(&loaded.text))?;
    let judge_side = loaded.problem.largest().map_or(0, |size| size.longer_side());
    if cases.iter().any(|case| case.size().longer_side() > judge_side) {
        setup.observer.warn(&format!(
            "{}: not scored, since it is larger than the judge's limits",
            entry.name
        ));
        return Ok(None);
    }
    Ok(Some(TestFile { name: entry.name.clone(), problem: loaded.problem, cases }))
}

fn score(setup: &Setup, catalogue: &Catalogue, files: &[&TestFile]) -> AuditedPuzzle {
    let name = catalogue.jury.problem.name();
    let known = catalogue.mutants.faults();
    let stage = Stage::of_steps(setup.observer, name, known.len());
    let solved = parallel::map(files.len(), &|index| catalogue.solve(&files[index].cases));
    let faults = parallel::map(known.len(), &|index| {
        let fault = &known[index];
        let exposing = solved.iter().position(|file| {
            interrupt::requested() || catalogue.expose(fault.mutant, file).is_some()
        });
        stage.step();
        (!interrupt::requested()).then(|| AuditedFault {
            name: fault.name.to_owned(),
            description: fault.description.to_owned(),
            caught_by: exposing.map(|index| files[index].name.clone()),
        })
    });
    let faults: Vec<AuditedFault> = faults.into_iter().flatten().collect();
    let cases: Vec<Case> = files.iter().flat_map(|file| &file.cases).cloned().collect();
    let limit = |gauge: Gauge| AuditedLimit {
        name: gauge.name.to_owned(),
        reached: gauge.value,
        limit: gauge.limit,
    };
    let limits: Vec<AuditedLimit> =
        catalogue.highest_gauges(&cases).into_iter().map(limit).collect();
    let has_gaps = faults.iter().any(|fault| fault.caught_by.is_none())
        || limits.iter().any(|limit| limit.reached < limit.limit);
    AuditedPuzzle {
        puzzle: name.to_owned(),
        files: files.len(),
        cases: cases.len(),
        solvable: solved.iter().map(|file| file.answers.solvable).sum(),
        faults,
        limits,
        remedy: has_gaps.then(|| format!("mazebench suite --puzzle {name} --out {name}-suite")),
    }
}
