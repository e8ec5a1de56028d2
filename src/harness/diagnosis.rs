//! What more runs can tell about a failure: whether it recurs, whether state leaks between cases,
//! and what the sanitizers say.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::counterexample::Counterexample;
use super::subject::{Care, Subject};
use crate::exec::{Job, Program, Stderr, Timing};
use crate::puzzle::Verdict;
use crate::system::interrupt;

const MAX_REPEATS: usize = 8;
/// No further repeat starts after this long.
const REPEAT_TIME: Duration = Duration::from_millis(300);
/// A crash does not say which case it was on, so each is tried alone, up to this many.
const MAX_CASES_ALONE: usize = 300;

/// Whether the subject passes on the very input that it failed on.
pub(super) fn is_flaky(subject: &dyn Subject, found: &Counterexample) -> Result<bool> {
    let started = Instant::now();
    for _ in 0..MAX_REPEATS {
        if !subject.fails_again(found)? {
            return Ok(true);
        }
        if started.elapsed() > REPEAT_TIME {
            break;
        }
    }
    Ok(false)
}

/// Whether the failing case passes when it comes alone.
pub(super) fn leaks_state(subject: &dyn Subject, found: &Counterexample) -> Result<bool> {
    // A limit or a layout may depend on the number of cases with no leak at all.
    let may_be_leak =
        matches!(found.rejection.verdict, Verdict::WrongAnswer | Verdict::RuntimeError);
    let suspects = match found.rejection.case {
        Some(case) => found.cases.get(case..=case).filter(|_| case > 0).unwrap_or_default(),
        None => &found.cases[..],
    };
    if !may_be_leak || found.cases.len() < 2 || !(1..=MAX_CASES_ALONE).contains(&suspects.len()) {
        return Ok(false);
    }
    for case in suspects.chunks(1) {
        if subject.retry(case, found, Care::Quick, &interrupt::requested)?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a bad index or undefined behaviour is a likely cause that can be found quickly.
pub(super) fn is_worth_sanitizing(found: &Counterexample) -> bool {
    matches!(
        found.rejection.verdict,
        Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::OutputLimit
    )
}

/// The stderr of a program built with sanitizers, if they find something on `input`.
pub(super) fn sanitizer_report(sanitized: &Program, input: &[u8]) -> Option<Stderr> {
    const TIME: Duration = Duration::from_secs(5);
    let run = sanitized.run(Job::new(input, Timing::Trial(TIME), &interrupt::requested)).ok()?;
    let has_report = run.stderr.has("Sanitizer") || run.stderr.has("runtime error: ");
    (has_report && run.rejection.is_some()).then_some(run.stderr)
}
