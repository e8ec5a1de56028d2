//! Works a time limit out from the jury's programs, with the margins of the package format.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use super::{Prepared, TestBank};
use crate::config::Setup;
use crate::config::submissions::Submission;
use crate::exec::{Built, Origin};
use crate::jury::timeouts;
use crate::problem::Verdict;
use crate::report::{Expectation, JudgedProgram, SlowestTest, TimeLimitAdvice};
use crate::settings::Settings;
use crate::system::interrupt;
use crate::system::observer::Stage;
use crate::system::ordered;
use crate::system::spool::Spool;
use crate::testset::TestSet;

/// Where the usual step leaves no room, the limit is a multiple of the first of these that does.
const FINER_STEPS_MS: [f64; 3] = [500.0, 100.0, 10.0];

/// For a package that states no time limit, takes the one that its accepted programs give.
pub(super) fn infer(setup: &mut Setup, set: &TestSet) -> Result<()> {
    let Some(package) = set.sole_package().filter(|_| setup.settings.time_limit.is_none()) else {
        return Ok(());
    };
    let accepted =
        package.submissions.iter().filter(|each| each.expected == Some(Expectation::Accepted));
    let accepted: Vec<_> = accepted.filter(|each| !each.is_left_out_of_time_limit).collect();
    if accepted.is_empty() {
        return Ok(());
    }
    setup.limits.confinement.check(&Origin::AmongOthers, setup.observer)?;
    let slowest = {
        let bank = TestBank::new(setup, &set.tests, HashMap::new(), Spool::new()?);
        let stage = Stage::of_steps(setup.observer, "timing the accepted programs", accepted.len());
        let times = ordered::map(accepted, |entrant| {
            let time = slowest_run(&bank, &setup.submission(entrant, Some(package)));
            time.inspect(|_| stage.step())
        })?;
        times.into_iter().flatten().max()
    };
    let Some(slowest) = slowest else { return Ok(()) };
    let margins = package.margins;
    let steps = slowest.mul_f64(margins.above_accepted).div_duration_f64(margins.resolution);
    let limit = margins.resolution.mul_f64(steps.ceil().max(1.0));
    setup.observer.note(&format!("the package's accepted programs give a time limit of {limit:?}"));
    setup.add(Settings { time_limit: Some(limit), ..Settings::default() });
    Ok(())
}

/// None unless it builds, and ends well on every test.
fn slowest_run(bank: &TestBank, submission: &Submission) -> Result<Option<Duration>> {
    let Ok(Built::Ready(program)) = submission.build(&bank.setup.limits) else { return Ok(None) };
    let (subject, mut slowest) = ((*program).into(), Duration::ZERO);
    for index in (0..bank.tests.len()).filter(|&index| bank.originals[index] == index) {
        let Prepared::Ready(test) = bank.get(index)? else { continue };
        let run = test.test.time(&subject, timeouts::ACCEPTED_PROGRAM)?;
        if run.ending.is_some() {
            return Ok(None);
        }
        slowest = slowest.max(run.cpu);
    }
    Ok(Some(slowest))
}

/// None unless some program is expected to be accepted, and has run.
pub(super) fn advise(
    bank: &TestBank,
    submissions: &[Submission],
    programs: &[JudgedProgram],
) -> Result<Option<TimeLimitAdvice>> {
    if interrupt::requested() {
        return Ok(None);
    }
    let expecting = |expected: Expectation| {
        submissions.iter().zip(programs).filter(move |(own, _)| {
            own.expected == Some(expected) && !own.is_left_out_of_time_limit
        })
    };
    let limit_ms = bank.setup.limits.time.as_secs_f64() * 1e3;
    let margins = bank.package.map(|package| package.margins).unwrap_or_default();
    // The time of a program that crashes or is wrong says nothing about a right one's.
    let may_be_right = |(_, program): &(_, &JudgedProgram)| {
        program
            .files
            .iter()
            .all(|file| matches!(file.verdict, Verdict::Accepted | Verdict::TimeLimit))
    };
    let accepted = expecting(Expectation::Accepted)
        .filter(may_be_right)
        .filter_map(|(_, program)| slowest_test(program, limit_ms));
    let Some(slowest_accepted) = accepted.max_by(by_time) else { return Ok(None) };
    let least_ms = (slowest_accepted.cpu_ms * margins.above_accepted).max(1.0);
    let steps = [margins.resolution.as_secs_f64() * 1e3].into_iter().chain(FINER_STEPS_MS);
    let rounded: Vec<f64> = steps.map(|step| (least_ms / step).ceil() * step).collect();

    let mut too_slow = Vec::new();
    for (submission, program) in expecting(Expectation::TimeLimitExceeded) {
        let Some(mut slowest) = slowest_test(program, limit_ms) else { continue };
        let needed_ms = rounded[0] * margins.below_too_slow;
        if slowest.stopped && slowest.cpu_ms < needed_ms && !slowest_accepted.stopped {
            slowest = run_for_longer(bank, submission, program, needed_ms)?.unwrap_or(slowest);
        }
        too_slow.push(slowest);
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

fn slowest_test(program: &JudgedProgram, limit_ms: f64) -> Option<SlowestTest> {
    let stopped = program.files.iter().any(|file| file.verdict == Verdict::TimeLimit);
    let cpu_ms = if stopped { limit_ms } else { program.slowest_ms()? };
    Some(SlowestTest { program: program.name.clone(), cpu_ms, stopped })
}

/// Runs a program again on the tests on which it was stopped, until one takes `allowed_ms`.
fn run_for_longer(
    bank: &TestBank,
    submission: &Submission,
    judged: &JudgedProgram,
    allowed_ms: f64,
) -> Result<Option<SlowestTest>> {
    let Built::Ready(program) = submission.build(&bank.setup.limits)? else { return Ok(None) };
    let (subject, time) = ((*program).into(), Duration::from_secs_f64(allowed_ms / 1e3));
    let mut slowest = SlowestTest { program: judged.name.clone(), cpu_ms: 0.0, stopped: false };
    for (index, file) in judged.files.iter().enumerate() {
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
