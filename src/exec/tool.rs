//! A program on the jury's side: a reference, generator, validator or checker.

use std::ffi::OsString;
use std::sync::OnceLock;

use anyhow::Result;

use super::{Built, Exec, Job, Limits, Program, Run, Timing};
use crate::problem::JudgeError;
use crate::system::interrupt::StopToken;

/// It is built when it is first needed, since most commands need only some of a problem's tools.
pub(crate) struct Tool {
    /// Such as "reference".
    role: &'static str,
    name: String,
    exec: Exec,
    limits: Limits,
    program: OnceLock<Result<Program, String>>,
}

impl Tool {
    pub fn new(role: &'static str, exec: Exec, limits: Limits) -> Self {
        Self { role, name: exec.name(), exec, limits, program: OnceLock::new() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Such as "the reference brute.cpp".
    pub fn title(&self) -> String {
        format!("the {} {}", self.role, self.name())
    }

    pub fn exec(&self) -> &Exec {
        &self.exec
    }

    pub fn program(&self) -> Result<&Program> {
        let built =
            self.program.get_or_init(|| match Program::build(&self.exec, self.limits.clone()) {
                Ok(Built::Ready(program)) => {
                    program.with_exchange().map_err(|error| format!("{error:#}"))
                }
                Ok(Built::CompileError(rejection)) => Err(rejection.reason),
                Err(error) => Err(format!("{error:#}")),
            });
        let unusable = |why| JudgeError::new(format!("{} cannot be run: {why}", self.title()));
        Ok(built.as_ref().map_err(unusable)?)
    }

    /// Runs it once, with its whole time limit.
    pub fn run(&self, input: &[u8], arguments: &[OsString], stop: StopToken) -> Result<Run> {
        let program = self.program()?;
        program.run(Job { arguments, ..Job::new(input, Timing::Trial(program.limits.time), stop) })
    }
}
