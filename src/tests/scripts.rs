//! Stand-ins for programs and for the clock, so that a command can be tested without a process.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use crate::exec::{Builder, Built, Exec, Exit, Function, Limits, Program};
use crate::problem::{Rejection, Verdict};
use crate::system::clock::Clock;

/// A script takes this long unless it says otherwise.
const USUAL_TIME: Duration = Duration::from_millis(10);

/// Moves on only when it is told to, as the run of a script tells it.
#[derive(Debug, Default)]
pub(crate) struct ScriptedClock {
    microseconds: AtomicU64,
}

impl ScriptedClock {
    pub fn start() -> &'static Self {
        Box::leak(Box::default())
    }

    pub fn advance(&self, time: Duration) {
        self.microseconds.fetch_add(time.as_micros() as u64, Relaxed);
    }
}

impl Clock for ScriptedClock {
    fn now(&self) -> Duration {
        Duration::from_micros(self.microseconds.load(Relaxed))
    }
}

/// One run of a script.
pub(super) struct Call<'a> {
    pub input: &'a str,
    pub arguments: &'a [OsString],
    /// This is the number in the script's source file, which a mutant may have changed.
    pub constant: i64,
    /// The script has had this input before.
    pub is_repeat: bool,
}

pub(super) type Script = fn(&Call) -> Exit;

pub(super) fn prints(answer: impl std::fmt::Display) -> Exit {
    Exit { output: format!("{answer}\n").into_bytes(), cpu: USUAL_TIME, ..Exit::default() }
}

pub(super) fn exits(status: i32, stderr: &str) -> Exit {
    Exit { status, stderr: stderr.into(), cpu: USUAL_TIME, ..Exit::default() }
}

/// Writes a source file that holds only a `constant`, and gives the program that runs `script`.
pub(super) fn scripted(
    path: &Path,
    constant: i64,
    script: Script,
    clock: &'static ScriptedClock,
) -> Exec {
    fs::write(path, format!("constant = {constant};\n")).unwrap();
    let builder = ScriptBuilder { script, clock, inputs: Arc::default() };
    Exec { builder: Some(Arc::new(builder)), ..Exec::new(path) }
}

#[derive(Debug)]
struct ScriptBuilder {
    script: Script,
    clock: &'static ScriptedClock,
    inputs: Arc<Mutex<HashSet<Vec<u8>>>>,
}

impl Builder for ScriptBuilder {
    fn build(&self, exec: &Exec, limits: Limits) -> Result<Built> {
        let source = fs::read_to_string(&exec.files()[0])?;
        let number = source.strip_prefix("constant = ").and_then(|rest| rest.strip_suffix(";\n"));
        let Some(constant) = number.and_then(|number| number.parse().ok()) else {
            return Ok(Built::CompileError(Rejection::new(Verdict::CompileError, source)));
        };
        let (script, clock, inputs) = (self.script, self.clock, Arc::clone(&self.inputs));
        let function: Function = Arc::new(move |job, limit| {
            job.stop.check()?;
            let is_repeat = !inputs.lock().unwrap().insert(job.input.to_vec());
            let input = &String::from_utf8_lossy(job.input);
            let exit = script(&Call { input, arguments: job.arguments, constant, is_repeat });
            // A process is killed soon after its limit.
            let cpu = exit.cpu.min(limit + USUAL_TIME);
            clock.advance(cpu);
            Ok(Exit { cpu, ..exit })
        });
        Ok(Built::Ready(Box::new(Program::from_function(exec, function, limits))))
    }
}
