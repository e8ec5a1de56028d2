//! `bench`: solvers and programs side by side, and against a saved run.

mod allotment;
mod baseline;
mod growth;
mod plan;
mod programs;
mod ranking;
mod rounds;
mod session;
mod solvers;
mod statistics;
mod summary;
mod timed_files;
mod timings;
pub(crate) mod workload;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::allotment::RunTime;
pub(crate) use self::baseline::load_baseline;
use self::session::{Session, TaskResult};
use crate::config::Setup;
use crate::exec::Exec;
use crate::grid::geometry::Size;
use crate::report::{Bench, NO_SOLVER};
use crate::simd::Backend;
use crate::system::interrupt::{self, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::shell::command_line::Arguments;
use crate::text::Name;

#[derive(Default)]
pub(crate) struct Request {
    pub execs: Vec<Exec>,
    pub files: Vec<PathBuf>,
    pub families: Vec<String>,
    pub sizes: Vec<Size>,
    /// Whether our own solvers and `solve` are timed.
    pub has_built_ins: bool,
    pub seed: u64,
    pub time: Option<Duration>,
    pub baseline: Option<Bench>,
    /// By what share of its time a row may slow down.
    pub threshold: Option<f64>,
}

pub(crate) fn bench(setup: &mut Setup, request: &Request) -> Result<Bench> {
    let started = setup.budget(None);
    let mut report = blank_report(setup, request);
    let tasks = plan::tasks(setup, request)?;
    let setup = &*setup;
    let (programs, unbuilt) = programs::build(setup, request)?;
    for failed in unbuilt.disqualified {
        report.failures.push(format!("{}: {}", failed.solver, failed.rejection));
    }
    let has_solvers =
        request.has_built_ins && tasks.iter().any(|task| task.jury.problem.own_solver().is_some());
    if !has_solvers && programs.is_empty() {
        ensure!(!report.failures.is_empty(), "there is no solver to time; give --exec");
        return Ok(report);
    }

    let budget = match request.time {
        Some(time) => RunTime::strict(started, time),
        None => RunTime::usual(started, tasks.len(), !programs.is_empty()),
    };
    interrupt::allow_summing_up();
    let stage = Stage::of_steps(setup.observer, "bench", tasks.len());
    let mut session = Session::new(setup, request, programs);
    let mut measurements = Vec::new();
    for (done, task) in tasks.iter().enumerate() {
        stage.show(done as u64, &task.title.to_string());
        match unless_cancelled(session.measure(task, budget.allot(tasks.len() - done)))? {
            Some(TaskResult::Measured(measurement)) => measurements.push(measurement),
            Some(TaskResult::Skipped(why)) => report.skipped.push(format!("{}: {why}", task.title)),
            None if interrupt::requested() => break,
            None => report.skipped.push(format!("{}: --time ran out", task.title)),
        }
    }
    summary::summarise(&measurements, request, &mut report);
    if interrupt::requested() {
        return Ok(report);
    }
    ensure!(!measurements.is_empty(), "nothing was measured. {}", report.skipped[0]);
    request.account_for_old_rows(setup, &mut report);
    let old_rows = request.baseline.as_ref().map_or(0, |baseline| baseline.rows.len());
    ensure!(
        request.baseline.is_none() || report.left_out < old_rows,
        "the baseline has none of these workloads and solvers"
    );
    Ok(report)
}

/// With all that a later run needs in order to repeat this one.
fn blank_report(setup: &Setup, request: &Request) -> Bench {
    let mut options = Arguments::default();
    let puzzle = setup.chosen.as_ref().and_then(|problem| setup.replay(&**problem, None).puzzle);
    options.named("--puzzle", puzzle);
    options.option("--solver", (!request.has_built_ins).then_some(NO_SOLVER));
    options.extend(setup.choices.flags.arguments());
    Bench {
        seed: request.seed,
        simd: Backend::default().name().to_owned(),
        execs: request.execs.iter().map(Exec::name).collect(),
        files: request.files.iter().map(Name::spelled).collect(),
        options: options.spelled(),
        names_solvers: !setup.settings.solvers.is_empty(),
        threshold: request.threshold,
        ..Bench::default()
    }
}
