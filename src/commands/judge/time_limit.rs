//! Suggests a time limit, with the margins of the Kattis package format.

use std::time::Duration;

use anyhow::Result;

use super::{Prepared, TestBank};
use crate::config::submissions::Submission;
use crate::exec::{Built, Timing};
use crate::problem::Verdict;
use crate::report::{Expectation, JudgedProgram, SlowestTest, TimeLimitAdvice};
use crate::system::interrupt;
use crate::system::interrupt::StopToken;

/// The limit is at least this many times the slowest accepted run.
const ABOVE_ACCEPTED: f64 = 2.0;
/// A program that is too slow needs at least this many times the limit.
const BELOW_TOO_SLOW: f64 = 1.5;
/// The limit is a multiple of the first of these that gives one.
const STEPS_MS: [f64; 4] = [1000.0, 500.0, 100.0, 10.0];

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
        submissions
            .iter()
            .zip(programs)
            .filter(move |(_, program)| program.expected == Some(expected))
    };
    let limit_ms = bank.setup.limits.time.as_secs_f64() * 1e3;
    let accepted =
        expecting(Expectation::Accepted).filter_map(|(_, program)| slowest_test(program, limit_ms));
    let Some(slowest_accepted) = accepted.max_by(by_time) else { return Ok(None) };
    let least_ms = (slowest_accepted.cpu_ms * ABOVE_ACCEPTED).max(1.0);
    let rounded = STEPS_MS.map(|step| (least_ms / step).ceil() * step);

    let mut too_slow = Vec::new();
    for (submission, program) in expecting(Expectation::TimeLimitExceeded) {
        let Some(mut slowest) = slowest_test(program, limit_ms) else { continue };
        let needed_ms = rounded[0] * BELOW_TOO_SLOW;
        if slowest.stopped && slowest.cpu_ms < needed_ms && !slowest_accepted.stopped {
            slowest = run_for_longer(bank, submission, program, needed_ms)?.unwrap_or(slowest);
        }
        too_slow.push(slowest);
    }
    let fastest_too_slow = too_slow.into_iter().min_by(by_time);
    let most_ms = fastest_too_slow.as_ref().map_or(f64::MAX, |test| test.cpu_ms / BELOW_TOO_SLOW);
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
    let timing = Timing::Trial(Duration::from_secs_f64(allowed_ms / 1e3));
    let mut slowest = SlowestTest { program: judged.name.clone(), cpu_ms: 0.0, stopped: false };
    for (index, file) in judged.files.iter().enumerate() {
        let (Verdict::TimeLimit, Prepared::Ready(test)) = (file.verdict, bank.get(index)?) else {
            continue;
        };
        let run = test.run(&program, timing, StopToken::INTERRUPT)?;
        if run.timed_out() {
            return Ok(Some(SlowestTest { cpu_ms: allowed_ms, stopped: true, ..slowest }));
        }
        slowest.cpu_ms = slowest.cpu_ms.max(run.cpu.as_secs_f64() * 1e3);
    }
    Ok(Some(slowest))
}
