//! Works a time limit out from the jury's programs, with the margins of the package format.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Result;

use super::{Prepared, TestBank};
use crate::config::Setup;
use crate::config::submissions::Submission;
use crate::exec::{Built, Origin};
use crate::jury::timeouts;
use crate::problem::Verdict;
use crate::report::{Expectation, JudgedFile, JudgedProgram, SlowestTest, TimeLimitAdvice};
use crate::settings::Settings;
use crate::system::interrupt::{self, Cancelled};
use crate::system::observer::Stage;
use crate::system::ordered;
use crate::system::spool::Spool;
use crate::testset::{TestFiles, TestSet};

/// Where the usual step leaves no room, the limit is a multiple of the first of these that does.
const FINER_STEPS_MS: [f64; 3] = [500.0, 100.0, 10.0];

/// For a package that states no time limit, works one out from the programs that must end in time.
pub(super) fn infer(setup: &mut Setup, set: &TestSet) -> Result<()> {
    let Some(package) = set.sole_package().filter(|_| setup.settings.time_limit.is_none()) else {
        return Ok(());
    };
    let timed = package.submissions.iter().filter(|each| !each.timing().must_end.is_empty());
    let timed: Vec<_> = timed.collect();
    if timed.is_empty() {
        return Ok(());
    }
    setup.limits.confinement.check(&Origin::AmongOthers, setup.observer)?;
    let slowest = {
        let bank = TestBank::new(setup, &set.tests, HashMap::new(), Spool::new()?);
        let stage = Stage::of_steps(setup.observer, "timing the package's programs", timed.len());
        let times = ordered::map(timed, |entrant| {
            let time = slowest_run(&bank, &setup.submission(entrant, Some(package)));
            time.inspect(|_| stage.step())
        })?;
        times.into_iter().flatten().max()
    };
    let Some(slowest) = slowest else { return Ok(()) };
    let margins = package.margins;
    let steps = slowest.mul_f64(margins.above_accepted).div_duration_f64(margins.resolution);
    let limit = margins.resolution.mul_f64(steps.ceil().max(1.0));
    setup.observer.note(&format!("the package's programs give a time limit of {limit:?}"));
    setup.add(Settings { time_limit: Some(limit), ..Settings::default() });
    Ok(())
}

/// None if it cannot be run here, or hangs. Its own row says so, where it is judged.
fn slowest_run(bank: &TestBank, submission: &Submission) -> Result<Option<Duration>> {
    let Ok(Built::Ready(program)) = submission.build(&bank.setup.limits) else { return Ok(None) };
    let (subject, mut slowest) = ((*program).into(), Duration::ZERO);
    let tests = bank.tests.iter().zip(&bank.originals);
    let timed = tests.filter(|(test, _)| submission.timing.must_end_on(test));
    for index in timed.map(|(_, &original)| original).collect::<BTreeSet<usize>>() {
        let Prepared::Ready(test) = bank.get(index)? else { continue };
        match test.test.time(&subject, timeouts::PACKAGE_PROGRAM) {
            Ok(run) if !run.timed_out() => slowest = slowest.max(run.cpu),
            Err(error) if error.is::<Cancelled>() => return Err(error),
            _ => return Ok(None),
        }
    }
    Ok(Some(slowest))
}

/// None unless some program must end in time, and has run.
pub(super) fn advise(
    bank: &TestBank,
    submissions: &[Submission],
    programs: &[JudgedProgram],
) -> Result<Option<TimeLimitAdvice>> {
    if interrupt::requested() {
        return Ok(None);
    }
    let limit_ms = bank.setup.limits.time.as_secs_f64() * 1e3;
    let margins = bank.package.map(|package| package.margins).unwrap_or_default();
    // The time of an accepted program that crashes or is wrong says nothing about a right one's.
    let is_telling = |(submission, program): &(&Submission, &JudgedProgram)| {
        let may_be_right =
            |file: &JudgedFile| matches!(file.verdict, Verdict::Accepted | Verdict::TimeLimit);
        submission.expected != Some(Expectation::Accepted) || program.files.iter().all(may_be_right)
    };
    let accepted =
        submissions.iter().zip(programs).filter(is_telling).filter_map(|(own, program)| {
            slowest_test(
                program,
                &rows_where(bank, program, |test| own.timing.must_end_on(test)),
                limit_ms,
            )
        });
    let Some(slowest_accepted) = accepted.max_by(by_time) else { return Ok(None) };
    let least_ms = (slowest_accepted.cpu_ms * margins.above_accepted).max(1.0);
    let steps = [margins.resolution.as_secs_f64() * 1e3].into_iter().chain(FINER_STEPS_MS);
    let rounded: Vec<f64> = steps.map(|step| (least_ms / step).ceil() * step).collect();

    let mut too_slow = Vec::new();
    for (submission, program) in submissions.iter().zip(programs) {
        for scope in &submission.timing.must_time_out {
            let rows = rows_where(bank, program, |test| scope.has(test));
            let Some(mut slowest) = slowest_test(program, &rows, limit_ms) else { continue };
            let needed_ms = rounded[0] * margins.below_too_slow;
            if slowest.stopped && slowest.cpu_ms < needed_ms && !slowest_accepted.stopped {
                slowest = run_for_longer(bank, submission, &rows, needed_ms)?.unwrap_or(slowest);
            }
            too_slow.push(slowest);
        }
    }
    let fastest_too_slow = too_slow.into_iter().min_by(by_time);
    let most_ms =
        fastest_too_slow.as_ref().map_or(f64::MAX, |test| test.cpu_ms / margins.below_too_slow);
    let suggested_ms =
        rounded.into_iter().find(|&limit| limit <= most_ms && !slowest_accepted.stopped);
    Ok(Some(TimeLimitAdvice { slowest_accepted, fastest_too_slow, suggested_ms }))
}

fn by_time(a: &SlowestTest, b: &SlowestTest) -> std::cmp::Ordering {
    a.cpu_ms.total_cmp(&b.cpu_ms)
}

/// A row with the place of its test.
type Row<'a> = (usize, &'a JudgedFile);

fn rows_where<'a>(
    bank: &TestBank,
    program: &'a JudgedProgram,
    is_wanted: impl Fn(&TestFiles) -> bool,
) -> Vec<Row<'a>> {
    program.files.iter().enumerate().filter(|&(index, _)| is_wanted(&bank.tests[index])).collect()
}

fn slowest_test(program: &JudgedProgram, rows: &[Row], limit_ms: f64) -> Option<SlowestTest> {
    let stopped = rows.iter().any(|(_, row)| row.verdict == Verdict::TimeLimit);
    let slowest_ms = rows.iter().filter_map(|(_, row)| row.cpu_ms).reduce(f64::max);
    let cpu_ms = if stopped { limit_ms } else { slowest_ms? };
    Some(SlowestTest { program: program.name.clone(), cpu_ms, stopped })
}

/// Runs a program again on the tests on which it was stopped, until one takes `allowed_ms`.
fn run_for_longer(
    bank: &TestBank,
    submission: &Submission,
    rows: &[Row],
    allowed_ms: f64,
) -> Result<Option<SlowestTest>> {
    let Built::Ready(program) = submission.build(&bank.setup.limits)? else { return Ok(None) };
    let (subject, time) = ((*program).into(), Duration::from_secs_f64(allowed_ms / 1e3));
    let mut slowest = SlowestTest { program: submission.name.clone(), cpu_ms: 0.0, stopped: false };
    for &(index, file) in rows {
        let (Verdict::TimeLimit, Prepared::Ready(test)) = (file.verdict, bank.get(index)?) else {
            continue;
        };
        let run = test.test.time(&subject, time)?;
        if run.timed_out() {
            return Ok(Some(SlowestTest { cpu_ms: allowed_ms, stopped: true, ..slowest }));
        }
        slowest.cpu_ms = slowest.cpu_ms.max(run.cpu.as_secs_f64() * 1e3);
    }
    Ok(Some(slowest))
}
