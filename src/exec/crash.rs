//! Sorts the runs that crashed or passed a limit, by what happened and where.

use super::{Job, Program, Run, Stderr, Timing};
use crate::problem::Verdict;
use crate::system::interrupt::StopToken;
use anyhow::Result;
use std::time::Duration;

/// A sanitizer also reports what would have been a signal without it.
const CAUGHT_SIGNALS: [&str; 6] = ["SEGV", "BUS", "FPE", "ILL", "ABRT", "stack-overflow"];

/// No file may do one of these to a program, however damaged it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CrashKind {
    Signal,
    Hang,
    Memory,
    Sanitizer,
    /// This is a panic or an uncaught exception.
    Exception,
}

/// Tells one crash from another of its kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CrashSite {
    /// This is a place such as `sol.cpp:12`.
    Line(String),
    /// The line is not known. This has the kind of error and its addresses, or else the signal.
    Trace(String),
    /// The run did not end in a crash, so there is nothing to go by.
    Nowhere,
}

pub(crate) struct Crash {
    pub kind: CrashKind,
    pub site: CrashSite,
    pub reason: String,
}

impl CrashKind {
    pub const ALL: [Self; 5] =
        [Self::Signal, Self::Hang, Self::Memory, Self::Sanitizer, Self::Exception];

    pub fn name(self) -> &'static str {
        match self {
            Self::Signal => "signal",
            Self::Hang => "hang",
            Self::Memory => "memory",
            Self::Sanitizer => "sanitizer",
            Self::Exception => "exception",
        }
    }
}

impl Stderr {
    /// Whether a sanitizer has begun a report, which it may not have had the time to end.
    pub fn has_sanitizer_report(&self) -> bool {
        self.has("Sanitizer") || self.has("runtime error: ")
    }
}

impl Program {
    /// Whether its sanitizers can start. If not, it ends as a program that refuses every file would.
    pub fn can_start_sanitizers(&self) -> Result<bool> {
        const COMPLAINTS: [&str; 4] =
            ["shadow memory", "Shadow memory", "ReserveShadowMemoryRange", "ASan runtime"];
        let brief = Timing::Trial(Duration::from_millis(100));
        let stderr = self.run_afresh(Job::new(&[], brief, StopToken::INTERRUPT))?.stderr;
        let has_complained = COMPLAINTS.iter().any(|words| stderr.has(words));
        let is_report = !stderr.crash_addresses().is_empty();
        Ok(!stderr.has("error while loading shared libraries") && (is_report || !has_complained))
    }
}

impl Run {
    /// Gives None if the run ended of its own will, with any status.
    pub fn crash(&self) -> Option<Crash> {
        let ending = self.rejection.as_ref().map(|rejection| rejection.reason.clone());
        if let Some(verdict) = self.verdict().filter(|verdict| verdict.is_limit()) {
            let kind =
                if verdict == Verdict::MemoryLimit { CrashKind::Memory } else { CrashKind::Hang };
            return Some(Crash { kind, site: CrashSite::Nowhere, reason: ending? });
        }
        let signal = self.rejection.as_ref().and_then(|rejection| rejection.signal);
        let reported = self.reported_crash();
        let kind = reported.or(signal.map(|_| CrashKind::Signal))?;
        let site = match self.stderr.crash_site() {
            Some((_, Some(line))) => CrashSite::Line(line),
            Some((error, None)) => {
                let addresses = self.stderr.crash_addresses().join(" ");
                CrashSite::Trace(format!("{} {addresses}", kind_of_error(&error)))
            }
            None => CrashSite::Trace(format!("{signal:?}")),
        };
        Some(Crash {
            kind: if self.was_refused_memory() { CrashKind::Memory } else { kind },
            site,
            reason: reported.and_then(|_| self.stderr.summary()).or(ending).unwrap_or_default(),
        })
    }

    /// Gives what a runtime or a sanitizer says has happened.
    fn reported_crash(&self) -> Option<CrashKind> {
        let stderr = &self.stderr;
        if self.has_thrown() {
            return Some(CrashKind::Exception);
        }
        let has_place = || stderr.crash_site().is_some_and(|(_, line)| line.is_some());
        let is_undefined = stderr.has(": runtime error: ") && has_place();
        let is_library_check = stderr.has("/c++/") && stderr.has("Assertion '");
        if is_undefined || is_library_check {
            return Some(CrashKind::Sanitizer);
        }
        if CAUGHT_SIGNALS.iter().any(|name| stderr.has(&format!("Sanitizer: {name} "))) {
            return Some(CrashKind::Signal);
        }
        (stderr.has("Sanitizer: ") && stderr.has("==")).then_some(CrashKind::Sanitizer)
    }
}

/// Gives an error without its numbers and its message, which may quote the input.
fn kind_of_error(error: &str) -> String {
    let error = error.trim_start_matches("AddressSanitizer: ");
    let kind = error.split(": ").next().unwrap_or(error);
    kind.replace(|character: char| character.is_ascii_digit(), "")
}
