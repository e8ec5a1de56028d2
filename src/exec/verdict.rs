//! The verdict on a run, as far as it can be given without reading the output.

use std::time::Duration;

use super::protocol::{Ending, Usage};
use super::{Limits, Stderr, missing};
use crate::problem::{JudgeError, Rejection, Verdict};

/// What a runtime says when the heap that it was given is full.
const HEAP_IS_FULL: [&str; 2] = ["java.lang.OutOfMemoryError", "JavaScript heap out of memory"];

/// A run, with the terms that it was on.
pub(super) struct RunContext<'a> {
    pub usage: &'a Usage,
    pub stderr: &'a Stderr,
    pub has_output: bool,
    pub limits: &'a Limits,
    pub time_limit: Duration,
    /// With what the runtime takes for itself.
    pub memory_limit: u64,
}

pub(super) fn rule(run: &RunContext) -> Option<Rejection> {
    passed_limit(run).or_else(|| bad_ending(run))
}

fn mebibytes(bytes: u64) -> f64 {
    (bytes as f64 / f64::from(1 << 20) * 1000.0).round() / 1000.0
}

fn passed_limit(run: &RunContext) -> Option<Rejection> {
    let RunContext { usage, limits, time_limit, .. } = *run;
    // A Java thread with a large stack may die without changing the exit status.
    let has_failed = usage.ending != Ending::Status(0) || usage.output == 0;
    let heap_is_full = has_failed && HEAP_IS_FULL.iter().any(|words| run.stderr.has(words));
    if usage.memory > run.memory_limit || heap_is_full {
        let reason = format!("it needed more than {} MiB of memory", mebibytes(limits.memory));
        return Some(Rejection::new(Verdict::MemoryLimit, reason));
    }
    if usage.output > limits.output {
        let reason = format!("it wrote more than {} MiB", mebibytes(limits.output));
        return Some(Rejection::new(Verdict::OutputLimit, reason));
    }
    if usage.cpu > time_limit {
        let reason = format!("it used more than {time_limit:?} of CPU time");
        return Some(Rejection::new(Verdict::TimeLimit, reason));
    }
    None
}

fn bad_ending(run: &RunContext) -> Option<Rejection> {
    let Usage { ending, wall, cpu, .. } = run.usage;
    let last_words = || run.stderr.summary().map(|words| format!(": {words}")).unwrap_or_default();
    match ending {
        Ending::Stopped => {
            let reason =
                format!("it had not ended after {wall:.1?}, with {cpu:.1?} of CPU time used");
            Some(Rejection::new(Verdict::TimeLimit, reason))
        }
        Ending::Signal(number, name) => {
            let reason = format!("it was killed by {name} (signal {number}){}", last_words());
            Some(Rejection {
                signal: Some(*number),
                ..Rejection::new(Verdict::RuntimeError, reason)
            })
        }
        Ending::Exception(code, name) => {
            let reason = format!("it crashed with {name} ({code:#010X}){}", last_words());
            Some(Rejection {
                signal: Some(*code as i32),
                ..Rejection::new(Verdict::RuntimeError, reason)
            })
        }
        Ending::Status(0) => {
            let name = run.limits.files.output.as_ref().filter(|_| !run.has_output)?;
            Some(Rejection::new(Verdict::WrongAnswer, format!("it wrote no file {name}")))
        }
        Ending::Status(status) => {
            if let Some(missing) =
                run.stderr.crash_site().and_then(|(error, _)| missing::library(&error))
            {
                return Some(JudgeError::new(missing).into());
            }
            let reason = format!("it exited with status {status}{}", last_words());
            Some(Rejection::new(Verdict::RuntimeError, reason))
        }
    }
}
