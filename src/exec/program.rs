//! A program that is ready to run, and the timing of its runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};

use super::command::{self, Command, Exec, Finish, Prepared, Variation};
use super::platform::HABITS;
use super::protocol::sanitizer_options;
use super::runner::{GRACE, Runner, Timeouts};
use super::warm::WarmStart;
use super::{Function, Limits, Origin, Start, Stderr};
use crate::problem::{Rejection, Verdict};
use crate::system::interrupt::StopToken;
use crate::system::temporary::Temporary;
use crate::text::Name;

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
    /// They are put in its folder, which must be one of its own: see [`super::FileIo`].
    pub files: &'a [(PathBuf, Vec<u8>)],
    /// This folder is emptied before each start, since a run may be repeated.
    pub feedback_folder: Option<&'a Path>,
    pub timing: Timing,
    /// A failing exit status is an answer that accuses nobody, so a warm start may give it.
    pub may_refuse: bool,
    pub stop: StopToken<'a>,
}

impl<'a> Job<'a> {
    pub fn new(input: &'a [u8], timing: Timing, stop: StopToken<'a>) -> Self {
        Self {
            input,
            arguments: &[],
            files: &[],
            feedback_folder: None,
            timing,
            may_refuse: false,
            stop,
        }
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
    /// It came from a warm start, and not from a new process.
    pub is_warm: bool,
    pub(super) has_left_input: bool,
}

impl Run {
    /// Gives None if it ended well.
    pub fn verdict(&self) -> Option<Verdict> {
        self.rejection.as_ref().map(|rejection| rejection.verdict)
    }

    pub fn timed_out(&self) -> bool {
        self.verdict() == Some(Verdict::TimeLimit)
    }
}

pub(crate) enum Built {
    Ready(Box<Program>),
    /// The reason is what the compiler said, made printable.
    CompileError(Rejection),
}

pub(crate) struct Program {
    /// As the user gave it.
    pub name: String,
    pub limits: Limits,
    pub(super) exec: Exec,
    /// Before the runner, whose build folder it uses.
    warm: Option<WarmStart>,
    runner: Runner,
    /// Once it has run out of time alone, a run far over the limit needs no second try.
    known_slow: AtomicBool,
    /// Held for a second try, since its outcome may make the next one needless.
    second_try: Mutex<()>,
    /// This is the CPU time of the quickest run so far that ended well, in microseconds.
    quickest: AtomicU64,
}

impl Program {
    /// An error is no fault of the program's: a missing file or compiler, say.
    pub fn build(exec: &Exec, limits: Limits) -> Result<Built> {
        tracing::info!(program = exec.name(), sanitize = limits.sanitize, "build");
        if let Some(builder) = &exec.builder {
            return builder.build(exec, limits);
        }
        Ok(match command::prepare(exec, &limits)? {
            Prepared::Command(command) => Built::Ready(Box::new(Self::new(exec, *command, limits))),
            Prepared::CompileError(said) => {
                Built::CompileError(Rejection::new(Verdict::CompileError, said))
            }
        })
    }

    pub fn from_words(name: &str, words: Vec<OsString>, limits: Limits) -> Self {
        Self::new(&Exec::new(name), Command { words, ..Command::default() }, limits)
    }

    pub fn from_function(exec: &Exec, function: Function, limits: Limits) -> Self {
        Self::new(exec, Command { function: Some(function), ..Command::default() }, limits)
    }

    fn new(exec: &Exec, command: Command, limits: Limits) -> Self {
        let may_be_warm = limits.start != Start::Fresh && HABITS.has_warm_starts;
        Self {
            name: exec.name(),
            limits: if command.is_sanitized { limits.for_sanitizers() } else { limits },
            exec: exec.clone(),
            warm: command.server.clone().filter(|_| may_be_warm).map(WarmStart::new),
            runner: Runner::new(command),
            known_slow: AtomicBool::new(false),
            second_try: Mutex::default(),
            quickest: AtomicU64::new(u64::MAX),
        }
    }

    /// Something about its build that the user should know.
    pub fn note(&self) -> Option<String> {
        let how = self.runner.command.fallback.as_ref()?;
        Some(format!("{} builds only {how}", self.name.shown()))
    }

    /// Gives about what it costs to start, which is zero until a run has ended well.
    pub fn start_time(&self) -> Duration {
        match self.quickest.load(Ordering::Relaxed) {
            u64::MAX => Duration::ZERO,
            microseconds => Duration::from_micros(microseconds),
        }
    }

    /// What it was built from.
    pub fn exec(&self) -> &Exec {
        &self.exec
    }

    /// How to build an edited copy of it.
    pub fn variation(&self, finish: Finish) -> Variation {
        Variation { fallback: self.runner.command.fallback.clone(), finish }
    }

    /// The same build with one more environment variable, and with processes of its own.
    pub fn with_variable(&self, name: &str, value: &str) -> Self {
        let mut command = self.runner.command.clone();
        command.environment.push((name.into(), Some(value.into())));
        self.with_command(command)
    }

    /// Gives the same build with processes of its own.
    pub fn duplicate(&self) -> Self {
        self.with_command(self.runner.command.clone())
    }

    fn with_command(&self, command: Command) -> Self {
        Self { limits: self.limits.clone(), ..Self::new(&self.exec, command, self.limits.clone()) }
    }

    pub fn is_sanitized(&self) -> bool {
        self.runner.command.is_sanitized
    }

    /// Whether it is C or C++ source that was built without sanitizers.
    pub fn could_be_sanitized(&self) -> bool {
        self.runner.command.has_sanitizers && !self.is_sanitized()
    }

    /// The same program built with sanitizers, if it can be and is not already.
    pub fn with_sanitizers(&self) -> Option<Self> {
        let limits = Limits { sanitize: true, ..self.limits.clone() };
        match self.could_be_sanitized().then(|| Self::build(&self.exec, limits))? {
            Ok(Built::Ready(program)) => Some(*program),
            _ => None,
        }
    }

    /// Makes its sanitizers give addresses in place of lines, which takes a twentieth of the time.
    pub fn without_symbols(&self) -> Self {
        let mut command = self.runner.command.clone();
        for options in sanitizer_options(&mut command.environment) {
            options.push(":symbolize=0");
        }
        self.with_command(command)
    }

    /// Gives it, if it is confined, a place for [`Self::new_shared_folder`].
    pub(super) fn with_exchange(&self) -> Result<Self> {
        let mut command = self.runner.command.clone();
        if let Some(access) = &mut command.access {
            let exchange = Temporary::folder()?;
            access.allow_writing(exchange.path());
            command.exchange = Some(Arc::new(exchange));
        }
        Ok(self.with_command(command))
    }

    /// An empty folder for the files of one run, which a tool may read and write.
    pub fn new_shared_folder(&self) -> Result<Temporary> {
        match &self.runner.command.exchange {
            Some(exchange) => Temporary::folder_in(exchange.path()),
            None => Temporary::folder(),
        }
    }

    /// Whether it once did one thing in a warm start and another in a new process.
    pub fn has_disagreed_with_itself(&self) -> bool {
        self.warm.as_ref().is_some_and(WarmStart::has_disagreed)
    }

    /// Tells it of an input that it has failed on, before others like it are tried.
    pub fn suspect(&self, input: &[u8]) {
        if let Some(warm) = &self.warm {
            warm.suspect(input);
        }
    }

    /// Tells it which inputs this thread will run next, which may make those runs quicker.
    pub fn prefetch(&self, inputs: &[Vec<u8>], stop: StopToken) {
        if let Some(warm) = &self.warm {
            warm.prefetch(inputs, &self.limits, stop);
        }
    }

    /// A run that `is_warm` accuses nobody until it has been through [`Self::repeat_afresh`].
    pub fn run(&self, job: Job) -> Result<Run> {
        let run = match &self.warm {
            Some(warm) => {
                warm.run(job, &self.runner.command, &self.limits, &|job| self.run_afresh(job))
            }
            None => self.run_afresh(job),
        }?;
        Ok(self.noting_time(run))
    }

    fn noting_time(&self, run: Run) -> Run {
        if run.rejection.is_none() {
            self.quickest.fetch_min(run.cpu.as_micros() as u64, Ordering::Relaxed);
        }
        run
    }

    /// Repeats in a new process a warm run that gave `output`.
    pub fn repeat_afresh(&self, job: Job, output: &[u8]) -> Result<Run> {
        tracing::debug!(program = self.name, "a warm run is repeated in a new process");
        let run = self.run_afresh(job)?;
        if let Some(warm) = self.warm.as_ref().filter(|_| run.output != output) {
            warm.disagree();
        }
        Ok(run)
    }

    pub fn run_afresh(&self, job: Job) -> Result<Run> {
        let run = self.run_as_timed(job)?;
        match run.rejection {
            // The machine lacks a library. Among other people's programs that costs only one row.
            Some(Rejection { verdict: Verdict::JudgeError, reason, .. })
                if self.exec.origin == Origin::Named =>
            {
                bail!("cannot run {}: {reason}", self.name.shown())
            }
            _ => Ok(self.noting_time(run)),
        }
    }

    fn run_as_timed(&self, job: Job) -> Result<Run> {
        let limit = self.limits.time;
        let exact = Timeouts { limit, kill_at: limit, wall: self.limits.wall_time() };
        match job.timing {
            Timing::Trial(time) => {
                self.runner.run_beside_others(job, Timeouts::of_trial(time), &self.limits)
            }
            Timing::Alone => self.run_alone(job, exact),
            Timing::Fair => {
                let timeouts = Timeouts { kill_at: limit.mul_f64(GRACE), ..exact };
                let run = self.runner.run_beside_others(job, timeouts, &self.limits)?;
                if !self.deserves_second_try(&run) {
                    return Ok(run);
                }
                let _turn = self.second_try.lock().unwrap_or_else(PoisonError::into_inner);
                if self.deserves_second_try(&run) { self.run_alone(job, exact) } else { Ok(run) }
            }
        }
    }

    fn run_alone(&self, job: Job, timeouts: Timeouts) -> Result<Run> {
        tracing::debug!(program = self.name, "a run has the machine to itself");
        let run = self.runner.run_alone(job, timeouts, &self.limits)?;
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
}
