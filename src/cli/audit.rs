//! `audit`: what a test set lets through.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::context::{Context, find_tests};
use super::{Status, console, signals};
use crate::harness::audit::audit;
use crate::harness::lineup::fits_judge;
use crate::problems::registry::{Kind, with_puzzle};
use crate::puzzle::Rules;
use crate::report::{Audit, AuditedPuzzle, Body};
use crate::testset::{Naming, Test};

#[derive(Args)]
pub(super) struct Options {
    /// Directories, zips or input files
    #[arg(value_name = "DIR", required = true)]
    paths: Vec<PathBuf>,
    /// Print a report in place of the table
    #[arg(long)]
    json: bool,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let set = find_tests(&options.paths, Naming::Short)?;
    set.notes.iter().for_each(|note| console::warn(note));
    let mut unreadable = !set.errors.is_empty();
    let mut skip = |error: anyhow::Error| {
        console::error(&error);
        unreadable = true;
    };
    let mut kind_of =
        |test: &Test| context.open(&test.input, |source| Ok(source.kind())).map_err(&mut skip).ok();
    let tests: Vec<(Kind, &Test)> =
        set.tests.iter().filter_map(|test| Some((kind_of(test)?, test))).collect();
    signals::sum_up_on_interrupt();
    let mut report = Audit::default();
    for &kind in Kind::ALL {
        let own = tests.iter().filter(|&&(other, _)| other == kind).map(|&(_, test)| test);
        report.puzzles.extend(with_puzzle!(kind, P => audit_puzzle::<P>(context, own, &mut skip)));
    }
    ensure!(!report.puzzles.is_empty(), "found no test that can be scored");
    for each in &report.puzzles {
        for fault in &each.faults {
            let name = if report.puzzles.len() > 1 {
                format!("{}/{}", each.puzzle, fault.name)
            } else {
                fault.name.clone()
            };
            if fault.caught_by.is_some() { &mut report.caught } else { &mut report.survived }
                .push(name);
        }
    }
    let status = console::conclude(Body::Audit(report), options.json)?;
    Ok(if unreadable { Status::UNUSABLE } else { status })
}

fn audit_puzzle<'a, P: Rules>(
    context: &Context,
    tests: impl Iterator<Item = &'a Test>,
    skip: &mut dyn FnMut(anyhow::Error),
) -> Option<AuditedPuzzle> {
    let mut files = Vec::new();
    for test in tests {
        match context.open(&test.input, |source| source.cases::<P>()) {
            Ok(cases) if cases.iter().all(fits_judge::<P>) => {
                files.push((test.input.name.clone(), cases))
            }
            Ok(_) => console::warn(&format!(
                "{}: not scored, since it is larger than the judge's limits",
                test.input.name
            )),
            Err(error) => skip(error),
        }
    }
    (!files.is_empty()).then(|| {
        let bar = console::bar(P::NAME, P::FAULTS.len());
        audit::<P>(&files, &|| bar.inc(1))
    })
}
