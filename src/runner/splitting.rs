//! Has the jury evaluate one file of cases, and its parts where the whole proves nothing.
//!
//! If the statement sets no limit on a file, passing a limit on one of ours is no fault: the judge's
//! files may be smaller. So such a file is halved until it fits, or one case is to blame. The same
//! goes for a file that is too large for the reference, or on which that fails.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{Discards, InputFile, SeedKind};
use crate::jury::{
    Check, Effort, Evaluation, Expected, Finding, Jury, Legality, Outcome, Relation, Subject, Test,
    Unchecked, Watch, timeouts,
};
use crate::problem::Case;
use crate::problem::file::{LimitSource, Written};
use crate::problem::size_limits::Checking;
use crate::problem::steering::{Corpus, Signature, is_worth_keeping};
use crate::report::SolverTime;

/// Of the stated symmetries, a generated file is checked by this many.
const SYMMETRIES_PER_FILE: usize = 2;

/// Says what came of one case that did not fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum CaseResult {
    /// This has the length of the answer, if the case has a solution and the oracle can tell.
    Checked(Option<usize>),
    Unchecked,
    Discarded,
}

/// What came of one file.
#[derive(Default)]
pub(crate) struct FileResult {
    /// These run from the first case on, up to a failure or until time ran out.
    pub(super) cases: Vec<CaseResult>,
    pub(super) discards: Discards,
    pub(super) solver_times: Vec<SolverTime>,
    /// This has the CPU time of the longest run, and the places of that run's cases.
    pub slowest: Option<(Duration, Range<usize>)>,
    pub(super) to_steer_by: Vec<(Signature, Case)>,
    /// This is the first output that may be another right one, which does not end a search.
    pub(super) question: Option<Finding>,
    /// This comes with the place of its first case in the file.
    pub failure: Option<(usize, Finding)>,
}

pub(crate) struct FileTrial<'a> {
    pub jury: &'a Jury,
    pub subject: &'a Subject,
    pub file: &'a InputFile,
    pub written: &'a Written,
    pub watch: Watch<'a>,
    /// This takes the place of the check that each part would get by its size and origin.
    pub check: Option<Check<'a>>,
    /// This is present if the search is steered.
    pub corpus: Option<&'a Corpus>,
    /// Where there is no reference, the subject is checked by these.
    pub relations: &'a [Relation],
    /// So many more runs may pass the time or memory limit without that being a failure.
    pub tolerated_limits: &'a AtomicU64,
}

/// Says what to do after a part of a file.
enum Next {
    GoOn,
    Halve,
    Stop,
}

impl FileTrial<'_> {
    pub fn run(&self) -> Result<FileResult> {
        let mut result = FileResult::default();
        let count = self.file.cases.len();
        let (mut start, mut length) = (0, count);
        while start < count {
            let part = start..count.min(start + length);
            let evaluation = self.evaluate(&part, self.legality(&part))?;
            match self.take_in(&part, evaluation, &mut result)? {
                Next::GoOn => start = part.end,
                Next::Halve => length = part.len().div_ceil(2),
                Next::Stop => break,
            }
            if self.watch.budget.is_spent() {
                break;
            }
        }
        Ok(result)
    }

    fn seed_kind(&self) -> Option<&SeedKind> {
        self.file.seed.as_ref().map(|seed| &seed.kind)
    }

    fn legality(&self, part: &Range<usize>) -> Legality {
        let may_be_overfull = || {
            self.subject.program().is_some()
                && self.jury.problem.file_limits().source != LimitSource::Statement
        };
        match self.seed_kind() {
            Some(SeedKind::Sample(_)) => Legality::Given,
            _ if part.len() > 1 && may_be_overfull() => Legality::Overfull,
            _ => Legality::Generated,
        }
    }

    fn input(&self, part: &Range<usize>) -> Vec<u8> {
        self.jury.problem.framing().frame(part.len(), self.written.text(part.clone()))
    }

    fn evaluate(&self, part: &Range<usize>, legality: Legality) -> Result<Evaluation> {
        let (input, cases) = (self.input(part), &self.file.cases[part.clone()]);
        let relations = self.relations_for(&input);
        let check = self.check.unwrap_or_else(|| self.check_for(cases, &relations));
        let written = Some(self.written).filter(|_| part.len() == self.file.cases.len());
        let test = Test { legality, written, ..Test::generated(&input, cases, check) };
        self.jury.evaluate(self.subject, test, Effort::Search, self.watch)
    }

    fn check_for<'b>(&'b self, cases: &[Case], relations: &'b [Relation]) -> Check<'b> {
        match (self.seed_kind(), self.jury.checking(cases), self.corpus) {
            (Some(SeedKind::Sample(Some(answers))), ..) => {
                Check::Answer(&answers.text, answers.source)
            }
            _ if self.jury.oracle.is_none() => Check::Relations(relations),
            (Some(SeedKind::Sample(None)), ..) => Check::EndingAlone,
            (Some(SeedKind::Saved { has_answer: false }), ..) => {
                Check::Reference(Some(timeouts::REFERENCE_AS_EXPLANATION))
            }
            (_, Checking::Never, _) => Check::Ending,
            (_, Checking::IfNovel, Some(corpus)) => Check::ReferenceIfNovel(corpus),
            _ => Check::Reference(None),
        }
    }

    /// A saved input must meet its failure again, so it gets every relation.
    fn relations_for(&self, input: &[u8]) -> Vec<Relation> {
        let (mut chosen, others): (Vec<Relation>, Vec<Relation>) =
            self.relations.iter().partition(|relation| matches!(relation, Relation::Symmetric(_)));
        if self.corpus.is_some() && chosen.len() > SYMMETRIES_PER_FILE {
            let first = xxh3_64(input) as usize % chosen.len();
            chosen.rotate_left(first);
            chosen.truncate(SYMMETRIES_PER_FILE);
        }
        chosen.extend(others);
        chosen
    }

    fn take_in(
        &self,
        part: &Range<usize>,
        evaluation: Evaluation,
        result: &mut FileResult,
    ) -> Result<Next> {
        let timed_out = evaluation.timed_out();
        let Evaluation { outcome, output, cpu, expected, solver_times, .. } = evaluation;
        let lengths =
            if let Expected::Known(answers) = expected { answers.lengths } else { Vec::new() };
        let checked = |place: usize| CaseResult::Checked(lengths.get(place).copied().flatten());
        match outcome {
            Outcome::Pass => result.cases.extend((0..part.len()).map(checked)),
            Outcome::Unchecked(Unchecked::Overfull) if timed_out => {
                return self.corner_hang(part, result);
            }
            Outcome::Unchecked(Unchecked::Overfull | Unchecked::TooLargeForReference)
            | Outcome::Discard(_)
                if part.len() > 1 =>
            {
                return Ok(Next::Halve);
            }
            Outcome::Unchecked(_) => result.cases.resize(part.end, CaseResult::Unchecked),
            Outcome::Discard(error) => {
                // The reference may well fail on most inputs that break a promise we have not read.
                match self.jury.guesses.unread[..] {
                    [] => {
                        result.discards.add_broken(error.reason, Some(&self.file.cases[part.start]))
                    }
                    _ => result.discards.add_invalid(error.reason),
                }
                result.cases.push(CaseResult::Discarded);
                return Ok(Next::GoOn);
            }
            Outcome::Question(found) if found.may_be_right() => {
                result.question.get_or_insert(*found);
                result.cases.resize(part.end, CaseResult::Unchecked);
            }
            Outcome::Question(found) | Outcome::Fail(found) if self.tolerates(&found) => {
                result.cases.resize(part.end, CaseResult::Unchecked);
                return Ok(Next::GoOn);
            }
            Outcome::Question(found) | Outcome::Fail(found) | Outcome::JudgeError(found) => {
                let passed = if found.rejection.case.is_some() { found.suspect() } else { 0 };
                result.cases.extend((0..passed).map(checked));
                result.failure = Some((part.start, *found));
                return Ok(Next::Stop);
            }
        }
        let cases = &self.file.cases[part.clone()];
        // Nothing has shown the output wrong, so it is as good to steer by as the reference's.
        if self.corpus.is_some() && cases.iter().any(is_worth_keeping) {
            let answered =
                Signature::of_each(&output, cases.len()).into_iter().zip(cases.iter().cloned());
            result.to_steer_by.extend(answered.filter(|(_, case)| is_worth_keeping(case)));
        }
        if self.subject.program().is_some()
            && result.slowest.as_ref().is_none_or(|(most, _)| cpu > *most)
        {
            result.slowest = Some((cpu, part.clone()));
        }
        result.solver_times.extend(solver_times);
        Ok(Next::GoOn)
    }

    fn tolerates(&self, finding: &Finding) -> bool {
        finding.verdict().is_about_resources()
            && self
                .tolerated_limits
                .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
                .is_ok()
    }

    /// Looks with short runs for what makes `part` slow: one case, or one that derails another.
    fn corner_hang(&self, part: &Range<usize>, result: &mut FileResult) -> Result<Next> {
        let short = self.subject.short_time(Duration::ZERO);
        let mut slow = part.clone();
        'narrow: while slow.len() > 1 {
            let middle = slow.start + slow.len() / 2;
            let mut total = Duration::ZERO;
            for half in [slow.start..middle, middle..slow.end] {
                let input = self.input(&half);
                let test =
                    Test::generated(&input, &self.file.cases[half.clone()], Check::EndingAlone);
                let run =
                    self.jury.evaluate(self.subject, test, Effort::Screen(short), self.watch)?;
                if run.timed_out() {
                    slow = half;
                    continue 'narrow;
                }
                total += run.cpu.max(run.wall / 2);
            }
            // Halves that take a good part of the time may just add up.
            if total * 4 >= short {
                return Ok(Next::Halve);
            }
            break;
        }
        let finding = self.evaluate(&slow, Legality::Generated)?.finding();
        result.failure = finding
            .filter(|found| !found.may_be_right() && !self.tolerates(found))
            .map(|found| (slow.start, found));
        Ok(if result.failure.is_some() { Next::Stop } else { Next::Halve })
    }
}
