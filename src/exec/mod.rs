//! Outside programs: building one, running it under limits, and saying how a run went wrong.
//!
//! This stops accidents. It is no security sandbox: a program runs with all of its user's rights.

mod build;
#[cfg(unix)]
mod launcher;
mod protocol;
#[cfg(unix)]
mod system;
#[cfg(unix)]
mod tree;
#[cfg_attr(not(unix), path = "unsupported.rs")]
mod workspace;

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, RwLock};
use std::time::Duration;

use anyhow::Result;

pub(crate) use self::build::CompileError;
#[cfg(unix)]
pub(crate) use self::launcher::serve;
pub(crate) use self::protocol::LAUNCHER_ARGUMENT;
use self::protocol::{Allowance, Ending, Usage};
use self::workspace::Workspace;
use crate::report::Verdict;
use crate::text::printable;

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    /// CPU time.
    pub time: Duration,
    pub memory: u64,
    pub output: u64,
    /// The stem of the files that the program opens in place of stdin and stdout.
    pub file_io: Option<String>,
}

impl Limits {
    /// How long a program that uses little CPU time may take.
    pub fn wall_time(&self) -> Duration {
        self.time.mul_f64(1.5) + Duration::from_millis(500)
    }
}

/// How a run is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    /// Beside other runs, and again alone if it ends up near the limit.
    Fair,
    /// Alone from the start.
    Alone,
    /// Once, with this much time. Running out of it accuses nobody.
    Trial(Duration),
}

/// A run that came to an end by itself or at a limit.
#[derive(Debug)]
pub(crate) struct Run {
    pub output: Vec<u8>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    /// Whatever rules it out before its output is read.
    pub mishap: Option<Mishap>,
}

#[derive(Clone, Debug)]
pub(crate) struct Mishap {
    pub verdict: Verdict,
    pub reason: String,
    pub signal: Option<i32>,
}

pub(crate) struct Program {
    pub limits: Limits,
    command: build::Command,
    idle: Mutex<Vec<Workspace>>,
    /// Shared by ordinary runs, and held alone by a run that must be alone.
    machine: RwLock<()>,
    /// Once it has run out of time alone, a run far over the limit needs no second try.
    known_slow: AtomicBool,
}

const UNPOISONED: &str = "nothing panics under these locks";
/// A run beside others gets this much more than the limit before it is killed.
const GRACE: f64 = 1.2;

impl Program {
    /// From what `--exec` takes. The inner error is the program's fault, and the outer one not.
    pub fn prepare(exec: &str, limits: Limits) -> Result<Result<Self, CompileError>> {
        Ok(build::prepare(exec, &limits)?.map(|command| Self::new(command, limits)))
    }

    pub fn from_words(words: Vec<OsString>, limits: Limits) -> Self {
        Self::new(build::Command { words, build_folder: None }, limits)
    }

    fn new(command: build::Command, limits: Limits) -> Self {
        Self {
            limits,
            command,
            idle: Mutex::default(),
            machine: RwLock::default(),
            known_slow: AtomicBool::new(false),
        }
    }

    /// None if `cancelled` came true first.
    pub fn run(
        &self,
        input: &[u8],
        timing: Timing,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Option<Run>> {
        let (limit, wall) = (self.limits.time, self.limits.wall_time());
        if timing != Timing::Alone {
            let shared = self.machine.read().expect(UNPOISONED);
            let (limit, kill_at, wall) = match timing {
                Timing::Trial(time) => (time, time, time.mul_f64(GRACE)),
                _ => (limit, limit.mul_f64(GRACE), wall),
            };
            let Some(run) = self.run_once(input, limit, kill_at, wall, cancelled)? else {
                return Ok(None);
            };
            drop(shared);
            if timing != Timing::Fair || !self.deserves_second_try(&run) {
                return Ok(Some(run));
            }
        }
        let _alone = self.machine.write().expect(UNPOISONED);
        let run = self.run_once(input, limit, limit, wall, cancelled)?;
        self.known_slow.fetch_or(run.as_ref().is_some_and(Run::timed_out), Ordering::Relaxed);
        Ok(run)
    }

    fn deserves_second_try(&self, run: &Run) -> bool {
        // A sleeper uses no CPU time to speak of; one starved by other runs does.
        let slept = run.cpu < self.limits.time && run.cpu * 50 < run.wall;
        let far_over = run.cpu >= self.limits.time.mul_f64(GRACE);
        run.timed_out() && !slept && !(far_over && self.known_slow.load(Ordering::Relaxed))
    }

    fn run_once(
        &self,
        input: &[u8],
        limit: Duration,
        kill_at: Duration,
        wall: Duration,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Option<Run>> {
        if cancelled() {
            return Ok(None);
        }
        let idle = self.idle.lock().expect(UNPOISONED).pop();
        let mut workspace = idle.map_or_else(|| Workspace::new(&self.command, &self.limits), Ok)?;
        let allowance = Allowance {
            cpu: kill_at,
            wall,
            memory: self.limits.memory,
            output: self.limits.output,
        };
        // Dropping the workspace of a cancelled run ends its processes.
        let Some((usage, output)) = workspace.run(input, allowance, cancelled)? else {
            return Ok(None);
        };
        self.idle.lock().expect(UNPOISONED).push(workspace);
        let mishap = self.mishap(&usage, output.as_deref(), limit);
        Ok(Some(Run {
            output: output.unwrap_or_default(),
            cpu: usage.cpu,
            wall: usage.wall,
            memory: usage.memory,
            mishap,
        }))
    }

    fn mishap(&self, usage: &Usage, output: Option<&[u8]>, limit: Duration) -> Option<Mishap> {
        let mebibytes = |bytes: u64| (bytes as f64 / f64::from(1 << 20) * 1000.0).round() / 1000.0;
        let last_words =
            usage.stderr.trim_ascii().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let said = if last_words.is_empty() {
            String::new()
        } else {
            format!(": {}", printable(&last_words[..last_words.len().min(200)]))
        };
        let java_ran_out = usage.ending != Ending::Status(0)
            && memchr::memmem::find(&usage.stderr, b"java.lang.OutOfMemoryError").is_some();
        let mut signal = None;
        let (verdict, reason) = match (&usage.ending, &self.limits.file_io) {
            _ if usage.memory > self.limits.memory || java_ran_out => (
                Verdict::MemoryLimit,
                format!("it needed more than {} MiB of memory", mebibytes(self.limits.memory)),
            ),
            _ if usage.output > self.limits.output => (
                Verdict::OutputLimit,
                format!("it wrote more than {} MiB", mebibytes(self.limits.output)),
            ),
            _ if usage.cpu > limit => {
                (Verdict::TimeLimit, format!("it used more than {limit:?} of CPU time"))
            }
            (Ending::Stopped, _) => (
                Verdict::TimeLimit,
                format!(
                    "it had not ended after {:.1?}, with {:.1?} of CPU time used",
                    usage.wall, usage.cpu
                ),
            ),
            (Ending::Signal(number, name), _) => {
                signal = Some(*number);
                (Verdict::RuntimeError, format!("it was killed by {name} (signal {number}){said}"))
            }
            (Ending::Status(0), Some(stem)) if output.is_none() => {
                (Verdict::WrongAnswer, format!("it wrote no file {stem}.out"))
            }
            (Ending::Status(0), _) => return None,
            (Ending::Status(status), _) => {
                (Verdict::RuntimeError, format!("it exited with status {status}{said}"))
            }
        };
        Some(Mishap { verdict, reason, signal })
    }
}

impl Run {
    pub fn timed_out(&self) -> bool {
        self.mishap.as_ref().is_some_and(|mishap| mishap.verdict == Verdict::TimeLimit)
    }
}
