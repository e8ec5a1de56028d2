//! The objective of `--slowest`: the program's CPU time on an input, in seconds.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use anyhow::Result;

use crate::jury::{Check, Jury, Subject};
use crate::problem::Case;
use crate::problem::file::{self, LimitSource, Written};
use crate::runner::{FileTrial, InputFile, Objective, Score};
use crate::system::interrupt::StopToken;

const LEAST_ROUND: usize = 8;
/// A run is to take this many times as long as starting, and at least `LEAST_RUN`.
const RUN_OVER_START_UP: u32 = 4;
const LEAST_RUN: Duration = Duration::from_millis(4);
/// The number of copies changes by this factor.
const STEP: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Stopwatch<'a> {
    subject: &'a Subject,
    jury: &'a Jury,
    /// Where a file may hold many cases, a quick one is timed on this many copies of itself.
    copies: usize,
}

impl<'a> Stopwatch<'a> {
    pub fn new(subject: &'a Subject, jury: &'a Jury) -> Self {
        Self { subject, jury, copies: 1 }
    }

    /// Where the statement limits a file, the file is as full of copies of a case as it may be.
    /// Elsewhere, nobody can say that a judge would send more than the one case.
    pub fn judge_file(&self, cases: &[Case]) -> Result<Vec<Case>> {
        let is_filled = self.jury.problem.file_limits().source == LimitSource::Statement;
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
}

impl Objective for Stopwatch<'_> {
    const SCORES_TO_BELIEVE: usize = 3;

    fn round(&self) -> usize {
        LEAST_ROUND.max(2 * rayon::current_num_threads())
    }

    fn score(&self, cases: &[Case]) -> Result<Score> {
        let cases = match self.copies {
            1 => self.judge_file(cases)?,
            copies => self.repeated(cases, copies)?,
        };
        let written = Written::new(&*self.jury.problem, &cases);
        let file = InputFile::at(0, cases);
        let trial = FileTrial {
            jury: self.jury,
            subject: self.subject,
            file: &file,
            written: &written,
            watch: StopToken::INTERRUPT.into(),
            // A reference program would take time from the search.
            check: Some(if self.jury.is_built_in() {
                Check::Reference(None)
            } else {
                Check::Ending
            }),
            corpus: None,
            relations: &[],
            tolerated_limits: &AtomicU64::new(0),
        };
        let result = trial.run()?;
        Ok(match (result.failure, result.slowest) {
            (Some((_, finding)), _) => Score::Failure(Box::new(finding)),
            // A file that passed a limit was run in parts.
            (None, Some((cpu, part))) => {
                Score::Of(cpu.as_secs_f64() * file.cases.len() as f64 / part.len() as f64)
            }
            (None, None) => Score::Nothing,
        })
    }

    /// Chooses the number of copies by the time of the slowest input.
    fn rescale(&mut self, slowest: f64) -> bool {
        let limits = self.jury.problem.file_limits();
        let wanted = LEAST_RUN.max(self.subject.start_time() * RUN_OVER_START_UP).as_secs_f64();
        let old = self.copies;
        if slowest < wanted && limits.source != LimitSource::Statement && old * STEP <= limits.cases
        {
            self.copies *= STEP;
        } else if slowest > wanted * 2.0 * STEP as f64 && old > 1 {
            self.copies /= STEP;
        }
        self.copies != old
    }
}
