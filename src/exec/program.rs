//! A program that is ready to run, and the timing of its runs.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, RwLock};
use std::time::Duration;

use anyhow::Result;

use super::command::{self, Command, Exec, Prepared};
use super::protocol::{Allowance, Ending};
use super::verdict::{self, Hearing};
use super::workspace::Workspace;
use super::{Limits, Stderr};
use crate::puzzle::{Rejection, Verdict};
use crate::system::interrupt::{Cancelled, IsCancelled};

const UNPOISONED: &str = "nothing panics under these locks";
/// A run beside others gets this much more than the limit before it is killed.
const GRACE: f64 = 1.2;

/// Shared by ordinary runs of every program, and held alone by a run that must be alone.
static MACHINE: RwLock<()> = RwLock::new(());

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

/// What to run a program on.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub input: &'a [u8],
    pub arguments: &'a [OsString],
    pub timing: Timing,
    pub is_cancelled: IsCancelled<'a>,
}

impl<'a> Job<'a> {
    pub fn new(input: &'a [u8], timing: Timing, is_cancelled: IsCancelled<'a>) -> Self {
        Self { input, arguments: &[], timing, is_cancelled }
    }
}

/// A run that came to an end by itself or at a limit.
#[derive(Debug)]
pub(crate) struct Run {
    pub output: Vec<u8>,
    pub stderr: Stderr,
    /// None unless it exited by itself within its limits.
    pub status: Option<i32>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    /// Whatever rules it out before its output is read.
    pub rejection: Option<Rejection>,
}

impl Run {
    pub fn timed_out(&self) -> bool {
        self.rejection.as_ref().is_some_and(|rejection| rejection.verdict == Verdict::TimeLimit)
    }
}

pub(crate) enum Built {
    Ready(Box<Program>),
    /// What the compiler said, made printable.
    CompileError(String),
}

pub(crate) struct Program {
    /// As the user gave it.
    pub name: String,
    pub limits: Limits,
    exec: Exec,
    // Before the command, so that nothing runs any more when its build folder is removed.
    idle: Mutex<Vec<Workspace>>,
    command: Command,
    /// Once it has run out of time alone, a run far over the limit needs no second try.
    known_slow: AtomicBool,
}

/// The times that apply to one try.
#[derive(Clone, Copy)]
struct Clock {
    /// More CPU time than this is a TLE.
    limit: Duration,
    kill_at: Duration,
    wall: Duration,
}

impl Program {
    /// An error is no fault of the program's: a missing file or compiler, say.
    pub fn build(exec: &Exec, limits: Limits) -> Result<Built> {
        Ok(match command::prepare(exec, &limits)? {
            Prepared::Command(command) => Built::Ready(Box::new(Self::new(exec, *command, limits))),
            Prepared::CompileError(said) => Built::CompileError(said),
        })
    }

    pub fn from_words(name: &str, words: Vec<OsString>, limits: Limits) -> Self {
        Self::new(&Exec::new(name), Command { words, ..Command::default() }, limits)
    }

    fn new(exec: &Exec, command: Command, limits: Limits) -> Self {
        Self {
            name: exec.name(),
            limits: if command.is_sanitized { limits.for_sanitizers() } else { limits },
            exec: exec.clone(),
            command,
            idle: Mutex::default(),
            known_slow: AtomicBool::new(false),
        }
    }

    /// Something about its build that the user should know.
    pub fn note(&self) -> Option<&str> {
        self.command.note.as_deref()
    }

    pub fn is_sanitized(&self) -> bool {
        self.command.is_sanitized
    }

    /// Whether it is C or C++ source that was built without sanitizers.
    pub fn could_be_sanitized(&self) -> bool {
        self.command.has_sanitizers && !self.is_sanitized()
    }

    /// The same program built with sanitizers, if it can be and is not already.
    pub fn with_sanitizers(&self) -> Option<Self> {
        let limits = Limits { sanitize: true, ..self.limits.clone() };
        match self.could_be_sanitized().then(|| Self::build(&self.exec, limits))? {
            Ok(Built::Ready(program)) => Some(*program),
            _ => None,
        }
    }

    pub fn run(&self, job: Job) -> Result<Run> {
        let limit = self.limits.time;
        let exact = Clock { limit, kill_at: limit, wall: self.limits.wall_time() };
        match job.timing {
            Timing::Trial(time) => {
                let clock = Clock { limit: time, kill_at: time, wall: time.mul_f64(GRACE) };
                self.run_beside_others(job, clock)
            }
            Timing::Alone => self.run_alone(job, exact),
            Timing::Fair => {
                let run =
                    self.run_beside_others(job, Clock { kill_at: limit.mul_f64(GRACE), ..exact })?;
                if self.deserves_second_try(&run) { self.run_alone(job, exact) } else { Ok(run) }
            }
        }
    }

    fn run_beside_others(&self, job: Job, clock: Clock) -> Result<Run> {
        let _shared = MACHINE.read().expect(UNPOISONED);
        self.run_once(job, clock)
    }

    fn run_alone(&self, job: Job, clock: Clock) -> Result<Run> {
        let _alone = MACHINE.write().expect(UNPOISONED);
        let run = self.run_once(job, clock)?;
        self.known_slow.fetch_or(run.timed_out(), Ordering::Relaxed);
        Ok(run)
    }

    fn deserves_second_try(&self, run: &Run) -> bool {
        // A sleeper uses no CPU time to speak of; one starved by other runs does.
        let slept = run.cpu < self.limits.time && run.cpu * 50 < run.wall;
        let is_far_over = run.cpu >= self.limits.time.mul_f64(GRACE);
        let is_hopeless = is_far_over && self.known_slow.load(Ordering::Relaxed);
        run.timed_out() && !slept && !is_hopeless
    }

    fn run_once(&self, job: Job, clock: Clock) -> Result<Run> {
        if (job.is_cancelled)() {
            return Err(Cancelled.into());
        }
        let idle = self.idle.lock().expect(UNPOISONED).pop();
        let mut workspace = match idle {
            Some(workspace) => workspace,
            None => Workspace::new(&self.command, &self.limits.files)?,
        };
        let allowance = Allowance {
            cpu: clock.kill_at,
            wall: clock.wall,
            memory: self.limits.memory.saturating_add(self.command.runtime_memory),
            stack: self.limits.stack(),
            output: self.limits.output,
        };
        // Dropping the workspace of a cancelled run ends its processes.
        let finished = workspace.run(job, allowance)?;
        self.idle.lock().expect(UNPOISONED).push(workspace);
        let stderr = Stderr { text: finished.stderr, source: self.command.source.clone() };
        let rejection = verdict::rule(&Hearing {
            usage: &finished.usage,
            stderr: &stderr,
            has_output: finished.output.is_some(),
            limits: &self.limits,
            time_limit: clock.limit,
            memory_limit: allowance.memory,
        });
        let passed_a_limit = rejection.as_ref().is_some_and(|each| each.verdict.is_limit());
        let usage = finished.usage;
        let status = match usage.ending {
            Ending::Status(status) if !passed_a_limit => Some(status),
            _ => None,
        };
        Ok(Run {
            output: finished.output.unwrap_or_default(),
            stderr,
            status,
            cpu: usage.cpu,
            wall: usage.wall,
            memory: usage.memory,
            rejection,
        })
    }
}
