//! What more runs can tell about a failure: whether it recurs, whether state leaks between cases,
//! and what the sanitizers say.

use std::cell::LazyCell;

use anyhow::Result;

use super::reducer::{Reduced, Reducer};
use crate::exec::SanitizedBuild;
use crate::jury::{Check, Effort, Finding, Jury, Subject, Test, timeouts};
use crate::problem::{Verdict, file};
use crate::report::Failure;
use crate::runner::shares;
use crate::system::files::{self, Existing};
use crate::system::interrupt::StopToken;
use crate::system::observer::{Observer, Stage};

const MAX_REPEATS: usize = 8;

/// Whether the subject fails once more, in any way, on the input of a finding.
pub(crate) fn fails_again(jury: &Jury, subject: &Subject, found: &Finding) -> Result<bool> {
    let effort = Effort::ScreenAfresh(subject.time_limit());
    let again = jury.evaluate(subject, found.test(), effort, StopToken::INTERRUPT)?;
    Ok(again.ending.is_some() || again.finding().is_some())
}

/// Whether the subject is right on case number `wanted` of a file, when that case comes alone.
pub(crate) fn passes_alone(
    jury: &Jury,
    subject: &Subject,
    input: &[u8],
    wanted: usize,
) -> Result<bool> {
    let cases = file::read_in_order(&*jury.problem, input)?;
    let Some(case) = cases.get(wanted..=wanted) else { return Ok(false) };
    let input = file::write(&*jury.problem, case);
    let test =
        Test::given(&input, case, Check::Reference(Some(timeouts::REFERENCE_AS_EXPLANATION)));
    let effort = Effort::Screen(subject.time_limit());
    Ok(jury.evaluate(subject, test, effort, StopToken::INTERRUPT)?.is_pass())
}

impl Reducer<'_> {
    /// Whether the subject passes on the very input that it failed on.
    pub(super) fn is_flaky(&self, reduced: &Reduced) -> Result<bool> {
        if reduced.finding.verdict() == Verdict::TimeLimit && reduced.is_confirmed {
            return Ok(false);
        }
        let budget = self.budget.another(shares::diagnosis::REPEATS);
        for _ in 0..MAX_REPEATS {
            if reduced.has_wavered || !fails_again(self.jury, self.subject, &reduced.finding)? {
                return Ok(true);
            }
            if budget.is_spent() {
                break;
            }
        }
        Ok(false)
    }

    /// Whether the failing case passes when it comes alone.
    pub(super) fn leaks_state(&self, found: &Finding) -> Result<bool> {
        let verdict = found.verdict();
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
        let is_slow = verdict == Verdict::TimeLimit;
        // Cases that are slow alone too just add up.
        let budget = self.budget.another(if is_slow {
            found.took / 2
        } else {
            shares::diagnosis::CASES_ALONE
        });
        let effort = Effort::Screen(self.screening_time(found));
        for (place, case) in suspects.iter().enumerate() {
            if !is_slow && suspects[..place].contains(case) {
                continue;
            }
            let alone = &suspects[place..=place];
            if budget.is_spent()
                || self
                    .evaluate_like(found, alone, self.subject, effort, StopToken::INTERRUPT)?
                    .is_none_or(|evaluation| evaluation.finding().is_some())
            {
                return Ok(false);
            }
        }
        Ok(!is_slow || !budget.is_spent())
    }
}

/// Adds what the sanitizers say to each failure whose likely cause is a bad index, undefined
/// behaviour or endless recursion.
pub(crate) fn ask_sanitizers(
    jury: &Jury,
    build: SanitizedBuild,
    failures: &mut [&mut Failure],
    observer: &dyn Observer,
) {
    let sanitized = LazyCell::new(|| {
        let _stage = Stage::open(observer, "building with sanitizers");
        build.finish().map(Subject::from)
    });
    for failure in failures {
        let is_likely = matches!(
            failure.verdict,
            Verdict::WrongAnswer
                | Verdict::RuntimeError
                | Verdict::OutputLimit
                | Verdict::MemoryLimit
        );
        let test = Test::given(&failure.whole_input, &[], Check::EndingAlone);
        if is_likely
            && let Some(sanitized) = &*sanitized
            && let Ok(run) = jury.evaluate(
                sanitized,
                test,
                Effort::Screen(timeouts::SANITIZED_RUN),
                StopToken::INTERRUPT,
            )
            && let Some(Finding { stderr, .. }) = run.finding()
            && stderr.has_sanitizer_report()
        {
            failure.sanitizer = Some(stderr.telling_lines());
            if let Some(folder) = &failure.saved_in
                && let Err(error) =
                    files::write(&folder.join("sanitizer.txt"), Existing::Replace, &stderr.text)
            {
                observer.warn(&format!("{error:#}"));
            }
        }
    }
}
