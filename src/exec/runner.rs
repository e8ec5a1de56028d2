//! Has an executor run one command under its limits, and reads how each run ended.

use std::time::Duration;

use anyhow::Result;

use super::command::Command;
use super::confinement::{REFUSAL_HINT, denied_facility, tells_of_refusal};
use super::executor::{Executor, Processes};
use super::protocol::{Allowance, Ending, Finished};
use super::verdict::{self, RunContext};
use super::{Job, Limits, Run, Stderr, machine};

/// A run beside others gets this much more than the limit before it is killed.
pub(super) const GRACE: f64 = 1.2;

/// The times that apply to one try.
#[derive(Clone, Copy)]
pub(super) struct Timeouts {
    /// More CPU time than this is a TLE.
    pub limit: Duration,
    pub kill_at: Duration,
    pub wall: Duration,
}

impl Timeouts {
    pub fn of_trial(time: Duration) -> Self {
        Self { limit: time, kill_at: time, wall: time.mul_f64(GRACE) }
    }
}

pub(super) struct Runner {
    executor: Box<dyn Executor>,
    pub command: Command,
}

impl Runner {
    pub fn new(command: Command) -> Self {
        let executor: Box<dyn Executor> = match &command.function {
            Some(function) => Box::new(function.clone()),
            None => Box::new(Processes::new(command.clone())),
        };
        Self { executor, command }
    }

    pub fn run_beside_others(&self, job: Job, timeouts: Timeouts, limits: &Limits) -> Result<Run> {
        let launch = || self.launch(job, timeouts, limits);
        Ok(self.judged(
            machine::beside_others(launch, Finished::tells_of_shortage)?,
            timeouts,
            limits,
        ))
    }

    pub fn run_alone(&self, job: Job, timeouts: Timeouts, limits: &Limits) -> Result<Run> {
        Ok(self.judged(machine::alone(|| self.launch(job, timeouts, limits))?, timeouts, limits))
    }

    /// The memory limit, with what the runtime takes for itself.
    fn memory_limit(&self, limits: &Limits) -> u64 {
        limits.memory.saturating_add(self.command.runtime_memory)
    }

    fn launch(&self, job: Job, timeouts: Timeouts, limits: &Limits) -> Result<Finished> {
        job.stop.check()?;
        let allowance = Allowance {
            cpu: timeouts.kill_at,
            wall: timeouts.wall,
            memory: self.memory_limit(limits),
            stack: limits.stack(),
            output: limits.output,
        };
        self.executor.execute(job, &limits.files, allowance)
    }

    /// Names the part that confinement may have had in a failure with this `stderr`.
    fn confinement_hint(&self, stderr: &Stderr) -> Option<&'static str> {
        self.command.access.as_ref()?;
        let source = self.command.source.as_ref().map_or(&[][..], |source| &source.text);
        let facility = denied_facility(source);
        facility.or_else(|| tells_of_refusal(&stderr.text).then_some(REFUSAL_HINT))
    }

    fn judged(&self, finished: Finished, timeouts: Timeouts, limits: &Limits) -> Run {
        let stderr = Stderr { text: finished.stderr, source: self.command.source.clone() };
        let mut rejection = verdict::rule(&RunContext {
            usage: &finished.usage,
            stderr: &stderr,
            has_output: finished.output.is_some(),
            limits,
            time_limit: timeouts.limit,
            memory_limit: self.memory_limit(limits),
        });
        if let Some(rejection) = &mut rejection
            && let Some(hint) = self.confinement_hint(&stderr)
        {
            rejection.reason += &format!(" ({hint})");
        }
        let passed_a_limit = rejection.as_ref().is_some_and(|each| each.verdict.is_limit());
        let usage = finished.usage;
        let status = match usage.ending {
            Ending::Status(status) if !passed_a_limit => Some(status),
            _ => None,
        };
        Run {
            output: finished.output.unwrap_or_default(),
            stderr,
            status,
            cpu: usage.cpu,
            wall: usage.wall,
            memory: usage.memory,
            rejection,
            is_warm: self.command.is_server,
            has_left_input: usage.has_left_input,
        }
    }
}
