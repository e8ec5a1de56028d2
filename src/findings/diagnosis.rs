//! What more runs can tell about a failure: whether it recurs, whether state leaks between cases,
//! and what the sanitizers say.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::exec::{Job, SanitizedBuild, Timing};
use crate::jury::Care;
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::Subject;
use crate::problem::Verdict;
use crate::report::Failure;
use crate::system::files::{self, Existing};
use crate::system::interrupt::StopToken;
use crate::system::observer::{Observer, Stage};

const MAX_REPEATS: usize = 8;
/// No further repeat starts after this long.
const REPEAT_TIME: Duration = Duration::from_millis(300);
/// A crash does not say which case it was on, so each is tried alone, for up to this long.
const TIME_FOR_CASES_ALONE: Duration = Duration::from_secs(5);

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
    let verdict = found.rejection.verdict;
    // A layout or a size may depend on the number of cases with no leak at all.
    let may_be_leak =
        matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::TimeLimit);
    if !may_be_leak || found.cases.len() < 2 || found.rejection.case == Some(0) {
        return Ok(false);
    }
    let suspects = match found.rejection.case {
        Some(_) => &found.cases[found.suspect()..=found.suspect()],
        None => &found.cases[..],
    };
    let started = Instant::now();
    // Cases that are slow alone too just add up.
    let patience =
        if verdict == Verdict::TimeLimit { found.took / 2 } else { TIME_FOR_CASES_ALONE };
    for (place, case) in suspects.iter().enumerate() {
        if verdict != Verdict::TimeLimit && suspects[..place].contains(case) {
            continue;
        }
        let is_late = started.elapsed() > patience;
        if is_late
            || subject
                .retry(&suspects[place..=place], found, Care::Quick, StopToken::INTERRUPT)?
                .is_some()
        {
            return Ok(false);
        }
    }
    Ok(verdict != Verdict::TimeLimit || started.elapsed() <= patience)
}

/// Adds what the sanitizers say to each failure whose likely cause is a bad index, undefined
/// behaviour or endless recursion.
pub(crate) fn ask_sanitizers(
    build: SanitizedBuild,
    failures: &mut [&mut Failure],
    observer: &dyn Observer,
) {
    const TIME: Duration = Duration::from_secs(5);
    let sanitized = LazyCell::new(|| {
        let _stage = Stage::of_search(observer, "building with sanitizers", None, None);
        build.finish()
    });
    for failure in failures {
        let is_likely = matches!(
            failure.verdict,
            Verdict::WrongAnswer
                | Verdict::RuntimeError
                | Verdict::OutputLimit
                | Verdict::MemoryLimit
        );
        if is_likely
            && let Some(sanitized) = &*sanitized
            && let Ok(run) = sanitized.run(Job::new(
                &failure.whole_input,
                Timing::Trial(TIME),
                StopToken::INTERRUPT,
            ))
            && run.rejection.is_some()
            && (run.stderr.has("Sanitizer") || run.stderr.has("runtime error: "))
        {
            failure.sanitizer = Some(run.stderr.telling_lines());
            if let Some(folder) = &failure.saved_in
                && let Err(error) =
                    files::write(&folder.join("sanitizer.txt"), Existing::Keep, &run.stderr.text)
            {
                observer.warn(&format!("{error:#}"));
            }
        }
    }
}
