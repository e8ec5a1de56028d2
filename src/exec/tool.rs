//! A program on the jury's side: a reference, generator, validator or checker.

use std::ffi::OsString;
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::{BackgroundBuild, Built, Exec, Job, Limits, Program, Run, Timing};
use crate::problem::JudgeError;
use crate::system::interrupt::StopToken;

/// It is built when it is first needed, since most commands need only some of a problem's tools.
pub(crate) struct Tool {
    /// Such as "reference".
    role: &'static str,
    name: String,
    exec: Exec,
    limits: Limits,
    program: OnceLock<Result<Program, Unbuilt>>,
}

/// Why a tool cannot be run.
enum Unbuilt {
    CompileError(String),
    /// This machine lacks a compiler or a library, say.
    NotHere(String),
}

impl Tool {
    pub fn new(role: &'static str, exec: Exec, limits: Limits) -> Self {
        let exec = Exec { is_abandoned: Arc::default(), ..exec };
        Self { role, name: exec.name(), exec, limits, program: OnceLock::new() }
    }

    /// Whether one may stand for the other.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.role, &self.limits) == (other.role, &other.limits)
            && self.exec.is_same_as(&other.exec)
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

    fn built(&self) -> &Result<Program, Unbuilt> {
        let not_here = |error: anyhow::Error| Unbuilt::NotHere(format!("{error:#}"));
        self.program.get_or_init(|| {
            match Program::build(&self.exec, self.limits.clone()).map_err(not_here)? {
                Built::Ready(program) => program.with_exchange().map_err(not_here),
                Built::CompileError(rejection) => Err(Unbuilt::CompileError(rejection.reason)),
            }
        })
    }

    pub fn start_building(self: &Arc<Self>, jobs: usize) -> Option<BackgroundBuild<()>> {
        let tool = Arc::clone(self);
        BackgroundBuild::start(&self.exec, jobs, move || _ = tool.built())
    }

    /// Says why it cannot be built on this machine, if that is no fault of its own.
    pub fn why_not_here(&self) -> Option<&str> {
        match self.built() {
            Err(Unbuilt::NotHere(why)) => Some(why),
            Ok(_) | Err(Unbuilt::CompileError(_)) => None,
        }
    }

    pub fn program(&self) -> Result<&Program> {
        let unusable = |(Unbuilt::CompileError(why) | Unbuilt::NotHere(why)): &Unbuilt| {
            JudgeError::new(format!("{} cannot be run: {why}", self.title()))
        };
        Ok(self.built().as_ref().map_err(unusable)?)
    }

    /// A run with its whole time limit.
    pub fn job<'a>(&self, input: &'a [u8], stop: StopToken<'a>) -> Job<'a> {
        Job::new(input, Timing::Trial(self.limits.time), stop)
    }

    pub fn run(&self, input: &[u8], arguments: &[OsString], stop: StopToken) -> Result<Run> {
        self.program()?.run(Job { arguments, ..self.job(input, stop) })
    }
}
