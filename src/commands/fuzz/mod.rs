//! `fuzz`: mutation fuzzing of the parsers and checkers, or of a user's program.

pub(crate) mod parsers;
mod program;
mod report;
mod seeds;
mod skip;
mod triage;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

pub(crate) use self::skip::Skip;
use crate::config::Setup;
use crate::exec::Exec;
use crate::findings::ShrinkPlan;
use crate::fuzzing::properties::check_input;
use crate::report::Fuzz;
use crate::runner::shares;
use crate::system::interrupt;

#[derive(Default)]
pub(crate) struct Request {
    pub exec: Option<Exec>,
    pub skipped: Vec<Skip>,
    pub seed: u64,
    pub runs: Option<u64>,
    pub time: Option<Duration>,
    pub shrinking: ShrinkPlan,
    /// This is one saved input to check, in place of a search.
    pub replay: Option<PathBuf>,
}

pub(crate) fn fuzz(setup: &Setup, request: &Request) -> Result<Fuzz> {
    let problems = setup.problems();
    let mut report = Fuzz {
        seed: request.seed,
        exec: request.exec.as_ref().map(Exec::name),
        skipped: request.skipped.iter().map(|skip| skip.name().to_owned()).collect(),
        ..Fuzz::default()
    };
    let time = shares::search_time(request.time, request.runs, problems.len());
    for problem in problems.iter().take_while(|_| !interrupt::requested()) {
        let totals = match &request.exec {
            Some(exec) => program::fuzz(setup, request, exec, problem, time)?,
            None => {
                let probed = Arc::clone(problem);
                parsers::fuzz(
                    setup,
                    request,
                    problem,
                    Arc::new(move |bytes| check_input(&probed, bytes)),
                    time,
                )?
            }
        };
        report.inputs += totals.inputs;
        report.rejected += totals.rejected;
        report.findings += totals.findings.len() as u64;
        report.puzzles.push(totals);
    }
    Ok(report)
}
