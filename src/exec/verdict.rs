//! The verdict on a run, as far as it can be given without reading the output.

use std::time::Duration;

use super::Limits;
use super::protocol::{Ending, Finished, Usage};
use crate::puzzle::{Rejection, Verdict};
use crate::text::printable;

pub(super) fn rule(run: &Finished, limits: &Limits, time_limit: Duration) -> Option<Rejection> {
    passed_limit(&run.usage, limits, time_limit).or_else(|| bad_ending(run, limits))
}

fn mebibytes(bytes: u64) -> f64 {
    (bytes as f64 / f64::from(1 << 20) * 1000.0).round() / 1000.0
}

fn passed_limit(usage: &Usage, limits: &Limits, time_limit: Duration) -> Option<Rejection> {
    let java_ran_out = usage.ending != Ending::Status(0)
        && memchr::memmem::find(&usage.stderr, b"java.lang.OutOfMemoryError").is_some();
    if usage.memory > limits.memory || java_ran_out {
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

fn bad_ending(run: &Finished, limits: &Limits) -> Option<Rejection> {
    let Usage { ending, wall, cpu, stderr, .. } = &run.usage;
    match ending {
        Ending::Stopped => {
            let reason =
                format!("it had not ended after {wall:.1?}, with {cpu:.1?} of CPU time used");
            Some(Rejection::new(Verdict::TimeLimit, reason))
        }
        Ending::Signal(number, name) => {
            let reason = format!("it was killed by {name} (signal {number}){}", last_words(stderr));
            Some(Rejection {
                signal: Some(*number),
                ..Rejection::new(Verdict::RuntimeError, reason)
            })
        }
        Ending::Status(0) => {
            let name = limits.files.output.as_ref().filter(|_| run.output.is_none())?;
            Some(Rejection::new(Verdict::WrongAnswer, format!("it wrote no file {name}")))
        }
        Ending::Status(status) => {
            let reason = format!("it exited with status {status}{}", last_words(stderr));
            Some(Rejection::new(Verdict::RuntimeError, reason))
        }
    }
}

fn last_words(stderr: &[u8]) -> String {
    let line = stderr.trim_ascii().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    if line.is_empty() {
        return String::new();
    }
    format!(": {}", printable(&line[..line.len().min(200)]))
}
