//! What went wrong in one run, and where.

use super::kinds::Harm;
use crate::exec::{Run, Stderr};
use crate::problem::Verdict;

/// A sanitizer also reports what would have been a signal without it.
const CAUGHT_SIGNALS: [&str; 6] = ["SEGV", "BUS", "FPE", "ILL", "ABRT", "stack-overflow"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symptom {
    Harm(Harm),
    /// Of a valid file.
    Refusal,
    /// Not the one for the same file as a judge spells it.
    OtherAnswer,
}

/// What tells one fault from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Site {
    /// Such as `sol.cpp:12`.
    Line(String),
    /// With the kind of error and its addresses, or the signal, if there is one.
    Unknown(Symptom, String),
}

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub symptom: Symptom,
    pub site: Site,
    pub reason: String,
    pub stderr: Stderr,
    pub output: Vec<u8>,
    /// The output for the clean file, if the fault is that this one differs.
    pub expected: Option<Vec<u8>>,
}

impl Symptom {
    pub fn name(self) -> &'static str {
        match self {
            Self::Harm(harm) => harm.name(),
            Self::Refusal => "refusal",
            Self::OtherAnswer => "answer",
        }
    }
}

impl Fault {
    pub fn new(symptom: Symptom, reason: String, run: &Run) -> Self {
        Self {
            symptom,
            site: Site::Unknown(symptom, String::new()),
            reason,
            stderr: run.stderr.clone(),
            output: run.output.clone(),
            expected: None,
        }
    }

    /// None if the run ended of its own will, with any status.
    pub fn of_harm(run: &Run) -> Option<Self> {
        let harm = harm_of(run)?;
        let symptom = Symptom::Harm(harm);
        let ending = run.rejection.as_ref().map(|rejection| rejection.reason.clone());
        let is_at_limit = run.rejection.as_ref().is_some_and(|each| each.verdict.is_limit());
        if is_at_limit {
            return Some(Self::new(symptom, ending?, run));
        }
        let site = match (run.stderr.crash_site(), signal(run)) {
            (Some((_, Some(line))), _) => Site::Line(line),
            (Some((error, None)), _) => {
                let addresses = run.stderr.crash_addresses().join(" ");
                Site::Unknown(symptom, format!("{} {addresses}", kind_of_error(&error)))
            }
            (None, signal) => Site::Unknown(symptom, format!("{signal:?}")),
        };
        let reason = match reported_harm(run) {
            Some(_) => run.stderr.summary().or(ending),
            None => ending,
        };
        Some(Self { site, ..Self::new(symptom, reason.unwrap_or_default(), run) })
    }

    pub fn is_crash(&self) -> bool {
        matches!(self.symptom, Symptom::Harm(_)) && !self.is_at_limit()
    }

    /// A long overrun wrecks the stack that would have told where it happened.
    pub fn is_crash_at_unknown_line(&self) -> bool {
        self.is_crash() && matches!(self.site, Site::Unknown(..))
    }

    pub fn is_overrun(&self) -> bool {
        self.stderr.has("-buffer-overflow")
    }

    pub fn is_at_limit(&self) -> bool {
        let is_limit = matches!(self.symptom, Symptom::Harm(Harm::Hang | Harm::Memory));
        is_limit && self.site == Site::Unknown(self.symptom, String::new())
    }
}

fn signal(run: &Run) -> Option<i32> {
    run.rejection.as_ref()?.signal
}

fn harm_of(run: &Run) -> Option<Harm> {
    match run.rejection.as_ref().map(|rejection| rejection.verdict) {
        Some(Verdict::MemoryLimit) => return Some(Harm::Memory),
        Some(Verdict::TimeLimit | Verdict::OutputLimit) => return Some(Harm::Hang),
        _ => {}
    }
    let harm = reported_harm(run).or(signal(run).map(|_| Harm::Signal))?;
    Some(if run.was_refused_memory() { Harm::Memory } else { harm })
}

/// What a runtime or a sanitizer says has happened.
fn reported_harm(run: &Run) -> Option<Harm> {
    let stderr = &run.stderr;
    if run.has_thrown() {
        return Some(Harm::Exception);
    }
    let has_place = || stderr.crash_site().is_some_and(|(_, line)| line.is_some());
    let is_undefined = stderr.has(": runtime error: ") && has_place();
    let is_library_check = stderr.has("/c++/") && stderr.has("Assertion '");
    if is_undefined || is_library_check {
        return Some(Harm::Sanitizer);
    }
    if CAUGHT_SIGNALS.iter().any(|name| stderr.has(&format!("Sanitizer: {name} "))) {
        return Some(Harm::Signal);
    }
    (stderr.has("Sanitizer: ") && stderr.has("==")).then_some(Harm::Sanitizer)
}

/// An error without its numbers and its message, which may quote the input.
fn kind_of_error(error: &str) -> String {
    let error = error.trim_start_matches("AddressSanitizer: ");
    let kind = error.split(": ").next().unwrap_or(error);
    kind.replace(|character: char| character.is_ascii_digit(), "")
}
