//! Runs a program on one batch of cases.
//!
//! If the statement sets no limit on a file, a batch that passes a limit proves nothing: the
//! judge's files may be smaller. So such a batch is halved until it fits, or one case is to blame.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{File, ProgramSubject};
use crate::exec::{Run, Timing};
use crate::jury::subject::{BatchResult, Outcome, Slowest, Subject, Watch};
use crate::jury::{Care, Expected, Ruling};
use crate::problem::file::{LimitSource, Written};
use crate::problem::size_limits::Checking;
use crate::problem::steering::{Signature, is_worth_keeping};
use crate::problem::{Case, Verdict, total_cells};

/// No right answer takes this many bytes for each cell of the input.
const FLOOD_PER_CELL: u64 = 1000;
/// Of the files that a slow reference gets only for a new answer, it gets one in this many anyway.
const SPOT_CHECK_EVERY: u64 = 32;

/// One batch being examined.
struct Examination<'a> {
    subject: &'a ProgramSubject,
    cases: &'a [Case],
    written: &'a Written,
    watch: &'a Watch<'a>,
    result: BatchResult,
}

/// What to do after a part of a batch.
enum Next {
    GoOn,
    Halve,
    Stop,
}

pub(super) fn examine(
    subject: &ProgramSubject,
    cases: &[Case],
    written: &Written,
    watch: &Watch,
) -> Result<BatchResult> {
    Examination { subject, cases, written, watch, result: BatchResult::default() }.examine()
}

impl Examination<'_> {
    fn file(&self, part: &Range<usize>) -> File<'_> {
        let text =
            self.subject.jury.problem.framing().frame(part.len(), self.written.text(part.clone()));
        File { cases: &self.cases[part.clone()], text }
    }

    fn run(&self, part: &Range<usize>, timing: Timing) -> Result<Run> {
        self.subject.run(&self.file(part), timing, self.watch.stop)
    }

    fn examine(mut self) -> Result<BatchResult> {
        let mut length = self.cases.len();
        let mut start = 0;
        while start < self.cases.len() {
            let part = start..self.cases.len().min(start + length);
            match self.try_part(&part)? {
                Next::GoOn => start = part.end,
                Next::Halve => length = part.len().div_ceil(2),
                Next::Stop => break,
            }
            if self.watch.is_late() {
                break;
            }
        }
        Ok(self.result)
    }

    fn try_part(&mut self, part: &Range<usize>) -> Result<Next> {
        let limits = &self.subject.program.limits;
        if part.len() == 1 || self.subject.batch_limits().origin == LimitSource::Statement {
            let run = self.run(part, Timing::Fair)?;
            return self.conclude(part, run);
        }
        let run = self.run(part, Timing::Trial(limits.time))?;
        let cells = total_cells(&self.cases[part.clone()]) as u64;
        match run.rejection.as_ref().map(|rejection| rejection.verdict) {
            Some(Verdict::TimeLimit) => self.corner_hang(part),
            Some(Verdict::OutputLimit) if limits.output <= FLOOD_PER_CELL * cells => {
                Ok(Next::Halve)
            }
            Some(Verdict::MemoryLimit) => Ok(Next::Halve),
            _ => self.conclude(part, run),
        }
    }

    /// Looks with short runs for what makes `part` slow: one case, or one that derails another.
    fn corner_hang(&mut self, part: &Range<usize>) -> Result<Next> {
        let short = self.subject.short_time();
        let mut slow = part.clone();
        'narrow: while slow.len() > 1 {
            let middle = slow.start + slow.len() / 2;
            let mut total = Duration::ZERO;
            for half in [slow.start..middle, middle..slow.end] {
                let run = self.run(&half, Timing::Trial(short))?;
                if run.timed_out() {
                    slow = half;
                    continue 'narrow;
                }
                total += run.cpu.max(run.wall / 2);
            }
            if total * 4 >= short {
                return Ok(Next::Halve);
            }
            break;
        }
        let run = self.run(&slow, Timing::Fair)?;
        if !run.timed_out() {
            return Ok(Next::Halve);
        }
        let mut apart = Examination { result: BatchResult::default(), ..*self };
        apart.conclude(&slow, run)?;
        self.result.failure = apart.result.failure;
        Ok(if self.result.failure.is_some() { Next::Stop } else { Next::Halve })
    }

    fn is_worth_checking(&self, file: &File, run: &Run) -> bool {
        match (self.subject.checking(file.cases), self.watch.corpus) {
            _ if self.subject.jury.oracle.is_none() || self.watch.skips_reference => false,
            (Checking::Never, _) => false,
            (Checking::IfNovel, Some(corpus)) => {
                let signatures = Signature::of_each(&run.output, file.cases.len());
                run.rejection.is_some()
                    || signatures.iter().any(|signature| !corpus.has(signature))
                    || xxh3_64(&file.text).is_multiple_of(SPOT_CHECK_EVERY)
            }
            _ => true,
        }
    }

    fn conclude(&mut self, part: &Range<usize>, mut run: Run) -> Result<Next> {
        let Watch { stop, .. } = *self.watch;
        let file = self.file(part);
        let cpu = run.cpu;
        let has_suspicion = run.rejection.is_some();
        let gives_up = || !has_suspicion && self.watch.is_late();
        let is_checked = self.is_worth_checking(&file, &run);
        let mut truth = match is_checked {
            true => self.subject.jury.ask(&file.text, None, stop.or_when(&gives_up))?,
            false => Expected::unasked(),
        };
        if part.len() > 1 && is_checked && matches!(truth, Expected::Missing(_)) {
            return Ok(Next::Halve);
        }
        // If the run passes, its output is as good as the reference's.
        let signatures = match self.watch.corpus {
            Some(_) if file.cases.iter().any(is_worth_keeping) => {
                Signature::of_each(&run.output, part.len())
            }
            _ => Vec::new(),
        };
        let ruling = self.subject.rule(&file, &mut run, &mut truth, Care::Full, stop)?;
        let lengths = match &mut truth {
            Expected::Known(answers) => std::mem::take(&mut answers.lengths),
            _ => Vec::new(),
        };
        let checked =
            |index: usize| Outcome::Checked { length: lengths.get(index).copied().flatten() };
        let result = &mut self.result;
        match ruling {
            Ruling::Passed => result.outcomes.extend((0..part.len()).map(checked)),
            Ruling::Unchecked => result.outcomes.resize(part.end, Outcome::Unchecked),
            Ruling::Unjudged(_) if part.len() > 1 => return Ok(Next::Halve),
            Ruling::Unjudged(why) => {
                result.discards.add_broken(why, Some(&self.cases[part.start]));
                result.outcomes.push(Outcome::Discarded);
                return Ok(Next::GoOn);
            }
            Ruling::Failed(rejection) if self.subject.pardons(&rejection) => {
                result.outcomes.resize(part.end, Outcome::Unchecked);
                return Ok(Next::GoOn);
            }
            Ruling::Failed(rejection) => {
                let cases = &self.cases[part.clone()];
                let counterexample = self.subject.counterexample(cases, rejection, run, truth);
                result.outcomes.extend((0..counterexample.suspect()).map(checked));
                result.failure = Some((part.start, counterexample));
                return Ok(Next::Stop);
            }
        }
        let answered = signatures.into_iter().zip(self.cases[part.clone()].iter().cloned());
        result.kept.extend(answered.filter(|(_, case)| is_worth_keeping(case)));
        if result.slowest.as_ref().is_none_or(|slowest| cpu > slowest.cpu) {
            result.slowest = Some(Slowest { cpu, cases: part.clone() });
        }
        Ok(Next::GoOn)
    }
}
