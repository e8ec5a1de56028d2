//! A program on the jury's side: a reference, generator, validator or checker.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use super::{Built, Exec, Limits, Program};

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
                Ok(Built::CompileError(said)) => Err(said),
                Err(error) => Err(format!("{error:#}")),
            });
        built.as_ref().map_err(|why| anyhow!("JE: {} cannot be run: {why}", self.title()))
    }
}
