//! What carries out one run: a process, a warm server, or a function in this process.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use super::command::Command;
use super::protocol::{Allowance, Captured, Ending, Finished, Usage};
use super::workspace::Workspace;
use super::{FileIo, Job};

const UNPOISONED: &str = "nothing panics under this lock";

/// An executor only reports what happened. Its caller chooses the limits and reads the result.
pub(super) trait Executor: Send + Sync {
    fn execute(&self, job: Job, files: &FileIo, allowance: Allowance) -> Result<Finished>;
}

/// Starts a command, or asks it as a warm server, in as many workspaces as there are runs at once.
pub(super) struct Processes {
    // This comes before the command, so that nothing runs any more when its build folder is removed.
    idle: Mutex<Vec<Workspace>>,
    command: Command,
}

impl Processes {
    pub fn new(command: Command) -> Self {
        Self { idle: Mutex::default(), command }
    }
}

impl Executor for Processes {
    fn execute(&self, job: Job, files: &FileIo, allowance: Allowance) -> Result<Finished> {
        let idle = self.idle.lock().expect(UNPOISONED).pop();
        let mut workspace = match idle {
            Some(workspace) => workspace,
            None => Workspace::new(&self.command, files)?,
        };
        // Dropping the workspace of a cancelled run ends its processes.
        let finished = workspace.run(job, allowance)?;
        self.idle.lock().expect(UNPOISONED).push(workspace);
        Ok(finished)
    }
}

/// Stands in for a program, as a seeded fault or a test's script does. It is told its CPU limit.
pub(crate) type Function = Arc<dyn Fn(Job, Duration) -> Result<Exit> + Send + Sync>;

/// How a [`Function`] says that its run ended.
#[derive(Default)]
pub(crate) struct Exit {
    pub status: i32,
    pub output: Vec<u8>,
    pub stderr: Vec<u8>,
    pub cpu: Duration,
}

impl Executor for Function {
    fn execute(&self, job: Job, _: &FileIo, allowance: Allowance) -> Result<Finished> {
        let Exit { status, output, stderr, cpu } = self(job, allowance.cpu)?;
        let usage = Usage {
            ending: Ending::Status(status),
            cpu,
            wall: cpu,
            memory: 0,
            output: output.len() as u64,
            stdout_length: output.len() as u64,
            has_left_input: false,
            stderr: Captured::default(),
        };
        Ok(Finished { usage, output: Some(output), stderr })
    }
}
