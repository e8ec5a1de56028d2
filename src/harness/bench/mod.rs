//! `bench`: solvers and programs side by side, and against a saved run.

mod solvers;
pub(crate) mod workload;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use self::solvers::{Contest, Measured};
use self::workload::Workload;
use super::jury::Jury;
use super::observer::Stage;
use super::reports;
use super::setup::Setup;
use crate::exec::Exec;
use crate::exec::{Built, FileIo, Limits, Program};
use crate::grid::geometry::Size;
use crate::problems::Problem;
use crate::problems::generator::FamilyInfo;
use crate::puzzle::{Rejection, Scale, Verdict};
use crate::report::{Bench, BenchRow, Body};
use crate::simd::Backend;
use crate::system::interrupt::{self, unless_cancelled};
use crate::system::watchdog::{Watched, watch};

/// A workload that seems to have regressed is measured up to this often before it is believed.
const ATTEMPTS: usize = 3;
/// Two runs of the same code on a busy machine differ by up to this much.
const NOISE: f64 = 0.25;

pub(crate) struct Request {
    pub execs: Vec<Exec>,
    pub families: Vec<String>,
    pub sizes: Vec<Size>,
    pub seed: u64,
    pub baseline: Option<Bench>,
}

struct Task {
    jury: Arc<Jury>,
    family: FamilyInfo,
    size: Size,
}

pub(crate) fn load_baseline(path: &Path) -> Result<Bench> {
    match reports::load(path)?.body {
        Body::Bench(bench) => Ok(bench),
        _ => bail!("the baseline is not a report of `bench`"),
    }
}

pub(crate) fn bench(setup: &Setup, request: &Request) -> Result<Bench> {
    let mut tasks = Vec::new();
    for problem in setup.problems_with(&request.families)? {
        tasks.extend(plan(setup, request, &problem)?);
    }
    if tasks.is_empty() && request.baseline.is_some() {
        bail!("the baseline has none of these workloads");
    }
    ensure!(!tasks.is_empty(), "no puzzle has that size");
    let simd = Backend::default().name().to_owned();
    let mut report = Bench { seed: request.seed, simd, ..Bench::default() };
    let programs = Arc::new(programs(setup, request, &mut report.failures)?);

    interrupt::allow_summing_up();
    let stage = Stage::of_steps(setup.observer, "bench", tasks.len());
    let old_rows = request.baseline.as_ref().map_or(&[][..], |baseline| &baseline.rows);
    let mut run = Run { setup, seed: request.seed, programs, old_rows, hung: Vec::new() };
    for (done, task) in tasks.iter().enumerate() {
        stage.show(
            done as u64,
            &format!("{} {} {}", task.jury.problem.name(), task.family.name, task.size),
        );
        let Some(measured) = unless_cancelled(run.measure_task(task))? else { return Ok(report) };
        report.rows.extend(measured.rows);
        report.failures.extend(measured.failures);
    }
    let is_compared =
        old_rows.is_empty() || report.rows.iter().any(|row| row.baseline_ns.is_some());
    ensure!(is_compared, "the baseline has none of these workloads and solvers");
    Ok(report)
}

fn plan(setup: &Setup, request: &Request, problem: &Arc<dyn Problem>) -> Result<Vec<Task>> {
    let Some(largest) = problem.largest() else {
        bail!("bench needs families and sizes, which {} does not have", problem.name());
    };
    ensure!(
        !problem.solvers().is_empty()
            || !request.execs.is_empty()
            || setup.settings.reference.is_some(),
        "{} has no solver of its own to time; give --exec",
        problem.name()
    );
    let jury = Arc::new(setup.jury_of_solvers(problem));
    let mut tasks = Vec::new();
    for family in problem.families() {
        let is_named = request.families.iter().any(|name| name == family.name);
        let mut sizes: Vec<Size> = match &request.baseline {
            _ if !is_named && !request.families.is_empty() => continue,
            Some(baseline) => {
                let is_own =
                    |row: &&BenchRow| row.puzzle == problem.name() && row.family == family.name;
                let is_wanted =
                    |size: &Size| request.sizes.is_empty() || request.sizes.contains(size);
                baseline
                    .rows
                    .iter()
                    .filter(is_own)
                    .map(BenchRow::grid_size)
                    .filter(is_wanted)
                    .collect()
            }
            None if matches!(family.scale, Scale::Exhaustive | Scale::OwnSize) && !is_named => {
                continue;
            }
            None if request.sizes.is_empty() => vec![largest],
            None => request.sizes.clone(),
        };
        sizes.dedup();
        for size in sizes {
            match problem.check_size(size) {
                Ok(()) => tasks.push(Task { jury: Arc::clone(&jury), family, size }),
                Err(error) if setup.chosen.is_some() => return Err(error),
                Err(_) => {}
            }
        }
    }
    Ok(tasks)
}

/// The user's programs, then this one on the same terms.
fn programs(setup: &Setup, request: &Request, failures: &mut Vec<String>) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for exec in &request.execs {
        match setup.build(exec)? {
            Built::Ready(program) => programs.push(*program),
            Built::CompileError(said) => failures.push(format!("{}: CE: {said}", exec.name())),
        }
    }
    if request.execs.is_empty()
        && let Some(reference) = &setup.settings.reference
        && setup.chosen.as_ref().is_some_and(|problem| problem.solvers().is_empty())
    {
        match Program::build(
            reference,
            Limits { time: setup.reference_time_limit(), ..setup.limits.clone() },
        )? {
            Built::Ready(program) => programs.push(*program),
            Built::CompileError(said) => failures.push(format!("{}: CE: {said}", reference.name())),
        }
    }
    if !programs.is_empty() && !setup.problem().solvers().is_empty() {
        let mut words = vec![std::env::current_exe()?.into_os_string()];
        words.extend(["solve", "--jobs=1", "--puzzle", setup.problem().name()].map(Into::into));
        let limits = Limits { files: FileIo::default(), memory: 1 << 30, ..setup.limits.clone() };
        programs.push(Program::from_words("mazebench solve", words, limits));
    }
    Ok(programs)
}

struct Run<'a> {
    setup: &'a Setup<'a>,
    seed: u64,
    programs: Arc<Vec<Program>>,
    old_rows: &'a [BenchRow],
    /// Solvers that are still stuck in a case, and so get no other.
    hung: Vec<String>,
}

impl Run<'_> {
    fn measure_task(&mut self, task: &Task) -> Result<Measured> {
        let problem = &*task.jury.problem;
        let mut solvers = self.setup.chosen_solvers(problem)?;
        solvers.retain(|solver| solver.supports(task.size) && !self.hung.contains(&solver.label));
        let workload = Arc::new(Workload::new(&task.jury, self.seed, task.family, task.size)?);
        let jury = Arc::clone(&task.jury);
        let mut contest = Contest { jury, workload, solvers, programs: Arc::clone(&self.programs) };
        let patience = task.jury.time_per_case.saturating_mul(problem.slowdown_at(task.size));
        let mut failures = Vec::new();
        let mut attempt = 1;
        loop {
            let copy = contest.clone();
            match watch(patience, &interrupt::requested, move |heartbeat| copy.measure(heartbeat))?
            {
                Watched::Done(measured) => {
                    let mut measured = measured?;
                    compare(&mut measured.rows, self.old_rows);
                    if attempt == ATTEMPTS || !measured.rows.iter().any(|row| row.regressed) {
                        measured.failures.extend(failures);
                        return Ok(measured);
                    }
                    attempt += 1;
                }
                Watched::Hung(place) => {
                    let reason = format!("it gave no answer in {patience:.1?}");
                    ensure!(
                        place.solver < contest.solvers.len(),
                        "JE: a solver that checks the others hung: {reason}"
                    );
                    let label = contest.solvers.remove(place.solver).label;
                    failures
                        .push(contest.failure(&label, &Rejection::new(Verdict::TimeLimit, reason)));
                    self.hung.push(label);
                }
            }
        }
    }
}

/// A row has regressed if even its fastest round is slower than the baseline by more than noise.
fn compare(rows: &mut [BenchRow], baseline: &[BenchRow]) {
    for row in rows {
        let is_same = |old: &&BenchRow| old.solver == row.solver && old.shares_workload(row);
        if let Some(old) = baseline.iter().find(is_same) {
            row.baseline_ns = Some(old.median_ns);
            row.regressed = row.fastest_ns > old.median_ns * (1.0 + NOISE + old.spread.min(NOISE));
        }
    }
}
