//! Checks that no file crashes a subject, and that white space does not change its answer.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;

use crate::exec::{CrashKind, CrashSite, Run};
use crate::jury::evaluate::Attempt;
use crate::jury::{Evaluation, Finding, Form, Outcome, Probe, Test, Unchecked};
use crate::problem::answering::TestText;
use crate::problem::{Rejection, Verdict};
use crate::system::panics;
use crate::text::{Tokens, kind_of_message};

/// A program that chooses among right answers by chance seldom repeats itself so often.
const REPEATS: usize = 6;
/// A short run that has taken one part in so many of the memory limit is taken to grow for ever.
const GROWING: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symptom {
    Crash(CrashKind),
    /// A valid file got an exit status other than 0.
    Refusal,
    /// A variant got another answer than its clean file.
    OtherAnswer,
    /// A property of our own code does not hold.
    BrokenProperty,
}

/// Failures in one bucket are taken to have one cause.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bucket {
    pub symptom: Symptom,
    pub site: CrashSite,
}

impl Bucket {
    fn of(symptom: Symptom) -> Self {
        Self { symptom, site: CrashSite::Nowhere }
    }

    /// Crashes at one line are one bug, whatever their kinds.
    pub fn is_like(&self, other: &Self) -> bool {
        self.site == other.site && (self.line().is_some() || self.symptom == other.symptom)
    }

    pub fn line(&self) -> Option<&str> {
        if let CrashSite::Line(line) = &self.site { Some(line) } else { None }
    }

    pub fn is_crash(&self) -> bool {
        matches!(self.symptom, Symptom::Crash(_)) && !self.is_at_limit()
    }

    pub fn is_at_limit(&self) -> bool {
        matches!(self.symptom, Symptom::Crash(_)) && self.site == CrashSite::Nowhere
    }
}

pub(super) fn check(attempt: &Attempt, run: &Run, clean_output: Option<&[u8]>) -> Result<Outcome> {
    let Test { input, form, .. } = attempt.test;
    let ending = bad_ending(attempt, run, form);
    let Form::Variant(_) = form else { return Ok(ending.map_or(Outcome::Pass, Outcome::from)) };
    let own_run;
    let clean_output = match clean_output {
        Some(output) => output,
        None => {
            own_run = attempt.run(input, attempt.timing(), run.is_warm)?;
            // A failure on the clean file is not the variant's.
            if bad_ending(attempt, &own_run, Form::Clean).is_some() {
                return Ok(Outcome::Unchecked(Unchecked::NoAnswer));
            }
            &own_run.output
        }
    };
    if ending.is_some() || !is_other_answer(attempt, clean_output, &run.output)? {
        return Ok(ending.map_or(Outcome::Pass, Outcome::from));
    }
    let reason = "it gave another answer than for the same file as a judge spells it";
    let mut finding = attempt.finding(run, Rejection::new(Verdict::WrongAnswer, reason), None);
    finding.expected = Some(clean_output.to_vec());
    finding.bucket = Some(Bucket::of(Symptom::OtherAnswer));
    Ok(finding.into())
}

fn bad_ending(attempt: &Attempt, run: &Run, form: Form) -> Option<Finding> {
    // A short run ends before a program that only grows has reached the limit.
    let is_growing = !attempt.effort.confirms()
        && run.timed_out()
        && run.memory > attempt.program.limits.memory / GROWING;
    let (bucket, reason) = match (run.crash(), &run.rejection) {
        (Some(crash), _) => {
            let kind = if is_growing { CrashKind::Memory } else { crash.kind };
            (Bucket { symptom: Symptom::Crash(kind), site: crash.site }, crash.reason)
        }
        (None, Some(rejection)) if form != Form::Damaged => {
            (Bucket::of(Symptom::Refusal), rejection.reason.clone())
        }
        (None, _) => return None,
    };
    let rejection = Rejection::new(run.verdict().unwrap_or(Verdict::RuntimeError), reason);
    let mut finding = attempt.finding(run, rejection, None);
    finding.bucket = Some(bucket);
    Some(finding)
}

fn has_same_words(one: &[u8], other: &[u8]) -> bool {
    Tokens::exact(one).eq(Tokens::exact(other))
}

fn is_other_answer(attempt: &Attempt, clean: &[u8], output: &[u8]) -> Result<bool> {
    if has_same_words(clean, output) {
        return Ok(false);
    }
    let is_erratic = attempt.history.is_erratic.load(Relaxed);
    if !attempt.effort.confirms() && !is_erratic {
        return Ok(true);
    }
    match may_be_right(attempt, [clean, output])? {
        Some([_, true]) => Ok(false),
        Some([true, false]) => Ok(true),
        _ => Ok(!is_erratic && always_differs(attempt, clean)?),
    }
}

/// Gives None if the jury cannot say.
fn may_be_right(attempt: &Attempt, outputs: [&[u8]; 2]) -> Result<Option<[bool; 2]>> {
    let Attempt { jury, test, watch, .. } = attempt;
    let Some(answers) = jury.ask_afresh(test.input, watch.stop)?.known() else { return Ok(None) };
    let text = TestText { input: test.input, expected: &answers.text };
    let [one, other] = outputs.map(|output| -> Result<bool> {
        Ok(jury.compare(text, output, watch.stop)?.is_none() || jury.excuse(text, output).is_some())
    });
    Ok(Some([one?, other?]))
}

fn always_differs(attempt: &Attempt, clean: &[u8]) -> Result<bool> {
    let gives_clean_words = |bytes: &[u8]| -> Result<bool> {
        Ok(has_same_words(clean, &attempt.run(bytes, attempt.timing(), false)?.output))
    };
    for _ in 0..REPEATS {
        if !gives_clean_words(attempt.test.input)? || gives_clean_words(attempt.test.bytes)? {
            attempt.history.is_erratic.store(true, Relaxed);
            return Ok(false);
        }
    }
    Ok(true)
}

/// If the parser refuses the input, the evaluation's output is the kind of its error.
pub(in crate::jury) fn of_parser(probe: &Probe, test: Test) -> Evaluation {
    match panics::catch(|| probe(test.bytes)).and_then(|probed| probed) {
        Ok(None) => Evaluation::of(Outcome::Pass),
        Ok(Some(error)) => Evaluation {
            ending: Some(Verdict::RuntimeError),
            output: kind_of_message(error.message()).into_bytes(),
            ..Evaluation::of(Outcome::Pass)
        },
        Err(property) => {
            let site = CrashSite::Trace(kind_of_message(&property));
            let rejection = Rejection::new(Verdict::RuntimeError, property);
            let mut finding = Finding::new(test, "mazebench", rejection);
            finding.bucket = Some(Bucket { symptom: Symptom::BrokenProperty, site });
            Evaluation::of(finding.into())
        }
    }
}
