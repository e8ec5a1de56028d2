//! Runs one command, in as many workspaces as there are runs at once.

use std::sync::{Mutex, RwLock};
use std::time::Duration;

use anyhow::Result;

use super::command::Command;
use super::confinement::{REFUSAL_HINT, tells_of_refusal};
use super::protocol::{Allowance, Ending};
use super::verdict::{self, Hearing};
use super::workspace::Workspace;
use super::{Job, Limits, Run, Stderr};
use crate::system::interrupt::Cancelled;

const UNPOISONED: &str = "nothing panics under these locks";
/// A run beside others gets this much more than the limit before it is killed.
pub(super) const GRACE: f64 = 1.2;

/// Shared by ordinary runs of every program, and held alone by a run that must be alone.
static MACHINE: RwLock<()> = RwLock::new(());

/// The times that apply to one try.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// More CPU time than this is a TLE.
    pub limit: Duration,
    pub kill_at: Duration,
    pub wall: Duration,
}

impl Clock {
    pub fn of_trial(time: Duration) -> Self {
        Self { limit: time, kill_at: time, wall: time.mul_f64(GRACE) }
    }
}

pub(super) struct Runner {
    // Before the command, so that nothing runs any more when its build folder is removed.
    idle: Mutex<Vec<Workspace>>,
    pub command: Command,
}

impl Runner {
    pub fn new(command: Command) -> Self {
        Self { idle: Mutex::default(), command }
    }

    pub fn run_beside_others(&self, job: Job, clock: Clock, limits: &Limits) -> Result<Run> {
        let _shared = MACHINE.read().expect(UNPOISONED);
        self.run_once(job, clock, limits)
    }

    pub fn run_alone(&self, job: Job, clock: Clock, limits: &Limits) -> Result<Run> {
        let _alone = MACHINE.write().expect(UNPOISONED);
        self.run_once(job, clock, limits)
    }

    fn run_once(&self, job: Job, clock: Clock, limits: &Limits) -> Result<Run> {
        if job.stop.is_due() {
            return Err(Cancelled.into());
        }
        let idle = self.idle.lock().expect(UNPOISONED).pop();
        let mut workspace = match idle {
            Some(workspace) => workspace,
            None => Workspace::new(&self.command, &limits.files)?,
        };
        let allowance = Allowance {
            cpu: clock.kill_at,
            wall: clock.wall,
            memory: limits.memory.saturating_add(self.command.runtime_memory),
            stack: limits.stack(),
            output: limits.output,
        };
        // Dropping the workspace of a cancelled run ends its processes.
        let finished = workspace.run(job, allowance)?;
        self.idle.lock().expect(UNPOISONED).push(workspace);
        let stderr = Stderr { text: finished.stderr, source: self.command.source.clone() };
        let mut rejection = verdict::rule(&Hearing {
            usage: &finished.usage,
            stderr: &stderr,
            has_output: finished.output.is_some(),
            limits,
            time_limit: clock.limit,
            memory_limit: allowance.memory,
        });
        let is_refused = self.command.access.is_some() && tells_of_refusal(&stderr.text);
        if let Some(rejection) = rejection.as_mut().filter(|_| is_refused) {
            rejection.reason += &format!(" ({REFUSAL_HINT})");
        }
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
            is_warm: self.command.is_server,
            has_left_input: usage.has_left_input,
        })
    }
}
