//! The programs of a run, and what each takes just to start.

use std::time::Duration;

use anyhow::Result;

use super::Request;
use super::timings::Measured;
use crate::config::Setup;
use crate::exec::{Built, FileIo, Limits, Program};
use crate::jury::{Check, Effort, Jury, Subject, Test};
use crate::problem::Problem;
use crate::report::YARDSTICK;
use crate::system::budget::Budget;
use crate::system::interrupt::StopToken;

const START_UP_RUNS: usize = 7;

#[derive(Clone)]
pub(super) struct TimedProgram {
    /// A program that is given twice has a number after its name.
    pub name: String,
    pub subject: Subject,
    /// This is None until it is measured, and if it cannot be.
    pub start_up: Option<Duration>,
}

impl TimedProgram {
    fn new(name: &str, program: Program) -> Self {
        Self { name: name.to_owned(), subject: program.into(), start_up: None }
    }

    /// Makes our own `solve`, on the same terms as the user's programs.
    pub fn yardstick(setup: &Setup, problem: &dyn Problem) -> Result<Self> {
        let mut words = vec![std::env::current_exe()?.into_os_string()];
        words.extend(["solve", "--jobs=1", "--puzzle", problem.name()].map(Into::into));
        let limits = Limits { files: FileIo::default(), memory: 1 << 30, ..setup.limits.clone() };
        Ok(Self::new(YARDSTICK, Program::from_words(YARDSTICK, words, limits)))
    }

    /// Gives None if it fails on the `smallest` input.
    pub fn time_start_up(
        &self,
        jury: &Jury,
        smallest: &[u8],
        stop: StopToken,
    ) -> Result<Option<Duration>> {
        let effort = Effort::ScreenAfresh(self.subject.time_limit());
        let run = jury.evaluate(
            &self.subject,
            Test::given(smallest, &[], Check::EndingAlone),
            effort,
            stop,
        )?;
        Ok(run.ending.is_none().then_some(run.wall))
    }

    /// Gives a copy that knows its time to start, from runs that take about the `budget` in all.
    pub fn with_start_up(
        &self,
        jury: &Jury,
        smallest: Option<&[u8]>,
        budget: Budget,
        stop: StopToken,
    ) -> Result<Self> {
        let mut times = Vec::new();
        while let Some(smallest) = smallest
            && times.len() < START_UP_RUNS
            && (times.is_empty() || !budget.is_spent())
            && let Some(took) = self.time_start_up(jury, smallest, stop)?
        {
            times.push(took);
        }
        times.sort();
        Ok(Self { start_up: times.get(times.len().saturating_sub(1) / 2).copied(), ..self.clone() })
    }
}

/// Builds the user's programs, or the reference if there is nothing else to time. Also gives those
/// that do not build.
pub(super) fn build(setup: &Setup, request: &Request) -> Result<(Vec<TimedProgram>, Measured)> {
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
        && setup.chosen.as_ref().is_some_and(|problem| problem.own_solver().is_none())
    {
        let limits = Limits { time: setup.settings.reference_time(), ..setup.limits.clone() };
        built.push((reference.name(), Program::build(reference, limits)?));
    }
    let mut programs = Vec::new();
    let mut unbuilt = Measured::default();
    for (name, built) in built {
        match built {
            Built::Ready(program) => programs.push(TimedProgram::new(&name, *program)),
            Built::CompileError(rejection) => unbuilt.disqualify(&name, rejection),
        }
    }
    Ok((programs, unbuilt))
}
