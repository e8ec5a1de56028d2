//! The programs of a run, and what each takes just to start.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Request;
use super::timings::Measured;
use crate::config::Setup;
use crate::exec::{Built, FileIo, Job, Limits, Program, Timing};
use crate::problem::{Problem, Rejection, Verdict};
use crate::report::YARDSTICK;
use crate::system::interrupt::StopToken;

const START_UP_RUNS: usize = 7;

pub(super) struct Entrant {
    /// A program that is given twice has a number after its name.
    pub name: String,
    pub program: Arc<Program>,
    /// None until it is measured, and if it cannot be.
    pub start_up: Option<Duration>,
}

impl Entrant {
    fn new(name: &str, program: Program) -> Self {
        Self { name: name.to_owned(), program: Arc::new(program), start_up: None }
    }

    /// Our own `solve`, on the same terms as the user's programs.
    pub fn yardstick(setup: &Setup, problem: &dyn Problem) -> Result<Self> {
        let mut words = vec![std::env::current_exe()?.into_os_string()];
        words.extend(["solve", "--jobs=1", "--puzzle", problem.name()].map(Into::into));
        let limits = Limits { files: FileIo::default(), memory: 1 << 30, ..setup.limits.clone() };
        Ok(Self::new(YARDSTICK, Program::from_words(YARDSTICK, words, limits)))
    }

    /// None if it fails on the `smallest` input.
    pub fn time_start_up(&self, smallest: &[u8], stop: StopToken) -> Result<Option<Duration>> {
        let timing = Timing::Trial(self.program.limits.time);
        let run = self.program.run(Job::new(smallest, timing, stop))?;
        Ok(run.rejection.is_none().then_some(run.wall))
    }

    /// A copy that knows its time to start, from runs that take about `time` in all.
    pub fn with_start_up(
        &self,
        smallest: Option<&[u8]>,
        time: Duration,
        stop: StopToken,
    ) -> Result<Self> {
        let started = Instant::now();
        let mut times = Vec::new();
        while let Some(smallest) = smallest
            && times.len() < START_UP_RUNS
            && (times.is_empty() || started.elapsed() < time)
            && let Some(took) = self.time_start_up(smallest, stop)?
        {
            times.push(took);
        }
        times.sort();
        let start_up = times.get(times.len().saturating_sub(1) / 2).copied();
        Ok(Self { name: self.name.clone(), program: Arc::clone(&self.program), start_up })
    }
}

/// Builds the user's programs, or the reference if there is nothing else to time. Also gives those
/// that do not build.
pub(super) fn build(setup: &Setup, request: &Request) -> Result<(Vec<Entrant>, Measured)> {
    let mut built = Vec::new();
    for (index, exec) in request.execs.iter().enumerate() {
        let namesakes = request.execs[..index].iter().filter(|other| other.line == exec.line);
        let name = match namesakes.count() {
            0 => exec.name(),
            count => format!("{} ({})", exec.name(), count + 1),
        };
        built.push((name, setup.build(exec)?));
    }
    if request.execs.is_empty()
        && let Some(reference) = &setup.settings.reference
        && setup.chosen.as_ref().is_some_and(|problem| problem.solvers().is_empty())
    {
        let limits = Limits { time: setup.settings.reference_time(), ..setup.limits.clone() };
        built.push((reference.name(), Program::build(reference, limits)?));
    }
    let mut entrants = Vec::new();
    let mut unbuilt = Measured::default();
    for (name, built) in built {
        match built {
            Built::Ready(program) => entrants.push(Entrant::new(&name, *program)),
            Built::CompileError(said) => {
                unbuilt.disqualify(&name, Rejection::new(Verdict::CompileError, said));
            }
        }
    }
    Ok((entrants, unbuilt))
}
