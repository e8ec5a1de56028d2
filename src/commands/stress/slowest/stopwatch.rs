//! Times the program on one input, and judges the run as `stress` always does.

use std::time::Duration;

use anyhow::Result;

use crate::jury::Jury;
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{ProgramSubject, Subject, Watch};
use crate::problem::Case;
use crate::problem::file::{self, LimitSource, Written};
use crate::system::interrupt::StopToken;
use crate::system::watchdog::Heartbeat;

/// A run is to take this many times as long as starting, and at least `LEAST_RUN`.
const RUN_OVER_START_UP: u32 = 4;
const LEAST_RUN: Duration = Duration::from_millis(4);
/// The number of copies changes by this factor.
const STEP: usize = 4;

pub(super) enum Reading {
    Took(Duration),
    Failed(Box<Counterexample>),
}

#[derive(Clone, Copy)]
pub(super) struct Stopwatch<'a> {
    subject: &'a ProgramSubject,
    jury: &'a Jury,
    /// Where a file may hold many cases, a quick one is timed on this many copies of itself.
    copies: usize,
}

impl<'a> Stopwatch<'a> {
    pub fn new(subject: &'a ProgramSubject, jury: &'a Jury) -> Self {
        Self { subject, jury, copies: 1 }
    }

    /// Where the statement limits a file, the file is as full of copies of a case as it may be.
    /// Elsewhere, nobody can say that a judge would send more than the one case.
    pub fn judge_file(&self, cases: &[Case]) -> Result<Vec<Case>> {
        let is_filled = self.jury.problem.file_limits().origin == LimitSource::Statement;
        self.repeated(cases, if is_filled { usize::MAX } else { 1 })
    }

    fn repeated(&self, cases: &[Case], most: usize) -> Result<Vec<Case>> {
        let problem = &*self.jury.problem;
        let ([case], 2..) = (cases, most) else { return Ok(cases.to_vec()) };
        let limits = problem.file_limits();
        let mut copies = std::iter::repeat_n(case.clone(), most);
        let file = file::in_files(problem, &mut copies, &limits).next().unwrap_or_default();
        let is_refused = self.jury.objection_to_file(&file, StopToken::INTERRUPT)?.is_some();
        Ok(if is_refused { cases.to_vec() } else { file })
    }

    /// Chooses the number of copies by the time of the `slowest` input, and says whether it changed.
    pub fn adjust(&mut self, slowest: Duration) -> bool {
        let limits = self.jury.problem.file_limits();
        let wanted = LEAST_RUN.max(self.subject.start_time() * RUN_OVER_START_UP);
        let old = self.copies;
        if slowest < wanted && limits.origin != LimitSource::Statement && old * STEP <= limits.cases
        {
            self.copies *= STEP;
        } else if slowest > wanted * 2 * STEP as u32 && old > 1 {
            self.copies /= STEP;
        }
        self.copies != old
    }

    /// A reference program would take time from the search, so only our own solver checks these.
    pub fn time(&self, cases: &[Case]) -> Result<Reading> {
        let file = match self.copies {
            1 => self.judge_file(cases)?,
            copies => self.repeated(cases, copies)?,
        };
        let has_own_solver = self.jury.oracle.as_ref().is_some_and(|oracle| !oracle.is_program());
        self.examine(&file, has_own_solver)
    }

    pub fn examine(&self, file: &[Case], is_checked: bool) -> Result<Reading> {
        let watch = Watch {
            stop: StopToken::INTERRUPT,
            deadline: None,
            heartbeat: &Heartbeat::default(),
            corpus: None,
            skips_reference: !is_checked,
        };
        let result =
            self.subject.examine(file, &Written::new(&*self.jury.problem, file), &watch)?;
        if let Some((_, counterexample)) = result.failure {
            return Ok(Reading::Failed(Box::new(counterexample)));
        }
        // A file that passed a limit was run in parts.
        let slowest = result.slowest.unwrap_or_default();
        let parts = file.len() as f64 / slowest.cases.len().max(1) as f64;
        Ok(Reading::Took(slowest.cpu.mul_f64(parts)))
    }
}
