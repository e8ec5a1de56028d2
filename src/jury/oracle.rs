//! The source of right answers: a solver in this process, or a reference program.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::exec::{Job, Run, Timing, Tool};
use crate::problem::reader::Reader;
use crate::problem::solver::{Author, SolverEntry};
use crate::problem::{Problem, Verdict};
use crate::system::interrupt::StopToken;
use crate::system::panics;
use crate::system::watchdog::{Heartbeat, Watched, watch};
use crate::text::Input;

/// Lengths are kept for this many cases of a file, which is more than any generated one has.
const MAX_LENGTHS: usize = 1 << 16;

pub(crate) enum Reply {
    Answered(Answers),
    /// The file is too large for it, which says nothing about the file or the program.
    TooSlow,
    /// It crashed, with this reason.
    Failed(String),
}

#[derive(Default)]
pub(crate) struct Answers {
    pub text: Vec<u8>,
    /// The length of each case's answer, None where there is no solution. A program gives none.
    pub lengths: Vec<Option<usize>>,
    /// How many cases have a solution, the ones whose lengths were not kept included.
    pub solvable: usize,
    pub cpu: Duration,
    /// They are from a warm start, and accuse nobody until [`Oracle::confirm`] has had them.
    pub is_warm: bool,
}

pub(crate) trait Oracle: Send + Sync {
    fn name(&self) -> &str;

    /// Whether it is a user's program, which may be slow, or wrong in ways that ours are not.
    fn is_program(&self) -> bool;

    /// Answers a file that parses. `patience` shortens a program's time limit.
    fn answer(&self, input: &[u8], patience: Option<Duration>, stop: StopToken) -> Result<Reply>;

    /// Answers the file again in a new process, if `answers` are not from one.
    fn confirm(&self, _input: &[u8], answers: Answers, _: StopToken) -> Result<Reply> {
        Ok(Reply::Answered(answers))
    }
}

#[derive(Clone)]
pub(crate) struct SolverOracle {
    pub problem: Arc<dyn Problem>,
    pub solver: SolverEntry,
    /// How long a user's solver may stay on one case.
    pub time_per_case: Duration,
}

impl SolverOracle {
    fn solve(&self, input: &[u8], heartbeat: &Heartbeat) -> Reply {
        let mut solver = self.solver.start();
        let mut reader = Reader::new(self.problem.format(), Input::from_text(input));
        let mut answers = Answers::default();
        heartbeat.begin(0);
        for index in 0.. {
            match reader.next(&mut |input| solver.read(input)) {
                Ok(true) => heartbeat.reach(index),
                Ok(false) => break,
                Err(error) => return Reply::Failed(format!("it cannot read the input: {error}")),
            }
            let length = solver.answer_last(&mut answers.text);
            answers.solvable += usize::from(length.is_some());
            if index < MAX_LENGTHS {
                answers.lengths.push(length);
            }
        }
        Reply::Answered(answers)
    }
}

impl Oracle for SolverOracle {
    fn name(&self) -> &str {
        self.solver.label.as_str()
    }

    fn is_program(&self) -> bool {
        false
    }

    fn answer(&self, input: &[u8], _: Option<Duration>, stop: StopToken) -> Result<Reply> {
        let solve = |oracle: &Self, input: &[u8], heartbeat: &Heartbeat| {
            panics::catch(|| oracle.solve(input, heartbeat))
                .unwrap_or_else(|panic| Reply::Failed(format!("it {panic}")))
        };
        if self.solver.author == Author::Mazebench {
            return Ok(solve(self, input, &Heartbeat::default()));
        }
        let oracle = self.clone();
        let input = input.to_vec();
        let work = move |heartbeat: &Heartbeat| solve(&oracle, &input, heartbeat);
        Ok(match watch(self.time_per_case, stop, work)? {
            Watched::Done(reply) => reply,
            Watched::Hung(_) => {
                Reply::Failed(format!("it gave no answer in {:.1?}", self.time_per_case))
            }
        })
    }
}

pub(crate) struct ProgramOracle(pub Arc<Tool>);

impl Oracle for ProgramOracle {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn is_program(&self) -> bool {
        true
    }

    fn answer(&self, input: &[u8], patience: Option<Duration>, stop: StopToken) -> Result<Reply> {
        let program = self.0.program()?;
        let limit = program.limits.time;
        let timing = Timing::Trial(patience.map_or(limit, |patience| patience.min(limit)));
        Ok(reply_of(program.run(Job::new(input, timing, stop))?))
    }

    fn confirm(&self, input: &[u8], answers: Answers, stop: StopToken) -> Result<Reply> {
        if !answers.is_warm {
            return Ok(Reply::Answered(answers));
        }
        let program = self.0.program()?;
        let job = Job::new(input, Timing::Trial(program.limits.time), stop);
        Ok(reply_of(program.repeat_afresh(job, &answers.text)?))
    }
}

fn reply_of(run: Run) -> Reply {
    let Run { output: text, cpu, is_warm, .. } = run;
    match run.rejection {
        None => Reply::Answered(Answers { text, cpu, is_warm, ..Answers::default() }),
        Some(rejection) => match rejection.verdict {
            Verdict::TimeLimit | Verdict::MemoryLimit => Reply::TooSlow,
            _ => Reply::Failed(rejection.reason),
        },
    }
}
