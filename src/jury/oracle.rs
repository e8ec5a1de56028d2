//! The source of right answers: a solver in this process, or a reference program.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::expected::{AnswerSource, Answers, Expected};
use crate::exec::{Job, Run, Start, Timing, Tool};
use crate::problem::reader::Reader;
use crate::problem::solver::{Author, SolverEntry};
use crate::problem::{Problem, Verdict};
use crate::system::interrupt::StopToken;
use crate::system::panics;
use crate::system::watchdog::{Heartbeat, Watched, watch};
use crate::text::Input;

/// Lengths are kept for this many cases of a file, which is more than any generated one has.
const MAX_LENGTHS: usize = 1 << 16;

pub(crate) trait Oracle: Send + Sync {
    fn name(&self) -> &str;

    /// Gives None for a solver in this process.
    fn tool(&self) -> Option<&Tool> {
        None
    }

    /// Answers a file that parses. `patience` shortens a program's time limit.
    fn answer(&self, input: &[u8], patience: Option<Duration>, stop: StopToken)
    -> Result<Expected>;

    /// Answers the file again in a new process, if `answers` are not from one.
    fn confirm(&self, _input: &[u8], answers: Answers, _: StopToken) -> Result<Expected> {
        Ok(Expected::Known(answers))
    }
}

fn failure(oracle: &dyn Oracle, why: &str) -> Expected {
    Expected::failed(format!("the reference {} failed: {why}", oracle.name()))
}

#[derive(Clone)]
pub(crate) struct SolverOracle {
    pub problem: Arc<dyn Problem>,
    pub solver: SolverEntry,
    /// How long a user's solver may stay on one case.
    pub time_per_case: Duration,
}

impl SolverOracle {
    fn solve(&self, input: &[u8], heartbeat: &Heartbeat) -> Expected {
        let mut solver = self.solver.start();
        let mut reader = Reader::new(self.problem.format(), Input::from_text(input));
        let mut answers = Answers::default();
        heartbeat.begin(0);
        for index in 0.. {
            match reader.next(&mut |input| solver.read(input)) {
                Ok(true) => heartbeat.reach(index),
                Ok(false) => break,
                Err(error) => return failure(self, &format!("it cannot read the input: {error}")),
            }
            let length = solver.answer_last(&mut answers.text);
            answers.solvable += usize::from(length.is_some());
            if index < MAX_LENGTHS {
                answers.lengths.push(length);
            }
        }
        Expected::Known(answers)
    }
}

impl Oracle for SolverOracle {
    fn name(&self) -> &str {
        self.solver.label.as_str()
    }

    fn answer(&self, input: &[u8], _: Option<Duration>, stop: StopToken) -> Result<Expected> {
        let solve = |oracle: &Self, input: &[u8], heartbeat: &Heartbeat| {
            panics::catch(|| oracle.solve(input, heartbeat))
                .unwrap_or_else(|panic| failure(oracle, &format!("it {panic}")))
        };
        if self.solver.author == Author::Mazebench {
            return Ok(solve(self, input, &Heartbeat::default()));
        }
        let oracle = self.clone();
        let input = input.to_vec();
        let work = move |heartbeat: &Heartbeat| solve(&oracle, &input, heartbeat);
        Ok(match watch(self.time_per_case, stop, work)? {
            Watched::Done(expected) => expected,
            Watched::Hung(_) => {
                failure(self, &format!("it gave no answer in {:.1?}", self.time_per_case))
            }
        })
    }
}

pub(crate) struct ProgramOracle(pub Arc<Tool>);

impl Oracle for ProgramOracle {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn tool(&self) -> Option<&Tool> {
        Some(&self.0)
    }

    fn answer(
        &self,
        input: &[u8],
        patience: Option<Duration>,
        stop: StopToken,
    ) -> Result<Expected> {
        let program = self.0.program()?;
        let limit = program.limits.time;
        let timing = Timing::Trial(patience.map_or(limit, |patience| patience.min(limit)));
        self.expected_of(program.run(Job::new(input, timing, stop))?)
    }

    fn confirm(&self, input: &[u8], answers: Answers, stop: StopToken) -> Result<Expected> {
        if answers.source != AnswerSource::WarmStart {
            return Ok(Expected::Known(answers));
        }
        let program = self.0.program()?;
        let job = Job::new(input, Timing::Trial(program.limits.time), stop);
        self.expected_of(program.repeat_afresh(job, &answers.text)?)
    }
}

impl ProgramOracle {
    /// Too large is not illegal: running out of time, stack or memory says nothing of the input.
    fn expected_of(&self, run: Run) -> Result<Expected> {
        let is_blank = run.output.trim_ascii().is_empty();
        let lack = match run.verdict() {
            None if !is_blank => None,
            Some(Verdict::TimeLimit) => Some("time (see --reference-time-limit)"),
            Some(Verdict::MemoryLimit) => Some("memory"),
            _ if run.has_overflowed_stack(&self.0.program()?.limits) => Some("stack"),
            _ => run.was_refused_memory().then_some("memory"),
        };
        if let Some(lack) = lack {
            return Ok(Expected::TooLarge(format!(
                "it is too large for the reference {}, which ran out of {lack}",
                self.name()
            )));
        }
        let is_reused = run.is_warm && self.0.program()?.limits.start == Start::Reused;
        let source = if is_reused { AnswerSource::WarmStart } else { AnswerSource::Oracle };
        Ok(match run.rejection {
            Some(rejection) => failure(self, &rejection.reason),
            None => Expected::Known(Answers { cpu: run.cpu, ..Answers::new(run.output, source) }),
        })
    }
}
