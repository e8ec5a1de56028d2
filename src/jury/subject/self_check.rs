//! Checks a program against itself, on cases that no reference has answered.

use std::sync::Arc;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{BatchResult, Outcome, ProgramSubject, Subject, Watch};
use crate::exec::Program;
use crate::grid::geometry::Symmetry;
use crate::jury::counterexample::{Counterexample, Twin};
use crate::jury::{Care, Jury};
use crate::problem::file::{self, FileLimits, Written};
use crate::problem::{Case, Rejection, Verdict};
use crate::system::interrupt::StopToken;
use crate::text::{Tokens, quoted};

/// Of the turns, a case of the campaign gets this many.
const TURNS_PER_CASE: usize = 2;

/// Something that holds of every right program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Turn(Symmetry),
    /// The last case of a file has the answer that it has alone.
    Alone,
    /// No number in an answer is less.
    AtLeast(i128),
}

pub(crate) struct SelfCheck {
    pub subject: Arc<ProgramSubject>,
    pub jury: Arc<Jury>,
    pub relations: Vec<Relation>,
}

pub(crate) fn least_number(output: &[u8]) -> Option<i128> {
    Tokens::exact(output).filter_map(|word| str::from_utf8(word).ok()?.parse().ok()).min()
}

impl Jury {
    /// Each case that can be, turned. None if that changes nothing, or gives no valid file.
    pub fn turned(
        &self,
        cases: &[Case],
        symmetry: Symmetry,
        stop: StopToken,
    ) -> Result<Option<Vec<Case>>> {
        let Some(symmetries) = self.problem.symmetries() else { return Ok(None) };
        let turned: Vec<Case> = cases
            .iter()
            .map(|case| symmetries.turned(case, symmetry).unwrap_or_else(|| case.clone()))
            .collect();
        Ok((turned != cases && self.is_valid(&turned, stop)?).then_some(turned))
    }

    /// Whether the outputs for a file and for that file turned agree.
    pub fn agree_when_turned(&self, one: &[u8], other: &[u8]) -> bool {
        let Some(symmetries) = self.problem.symmetries() else { return true };
        let [one, other] = [one, other].map(|output| symmetries.invariant(output));
        self.word_rules().compare(&one, Tokens::exact(&other)).is_ok()
    }

    /// Whether `whole`, the output for `count` cases, ends as the last one's does `alone`. What
    /// both start with may be a title, and a case's number may stand in its label.
    fn ends_as_alone(&self, whole: &[u8], alone: &[u8], count: usize) -> bool {
        let [whole, alone] = [whole, alone].map(|text| Tokens::exact(text).collect::<Vec<_>>());
        let shared = whole.iter().zip(&alone).take_while(|(one, other)| one == other).count();
        let is_label = |own: &[u8], other: &[u8]| {
            let number = |word: &[u8]| {
                String::from_utf8_lossy(word)
                    .matches(|each: char| each.is_ascii_digit())
                    .collect::<String>()
                    .parse()
                    .ok()
            };
            (alone.len() > 1) && number(own) == Some(1) && number(other) == Some(count)
        };
        let is_same = |(own, other): (&&[u8], &&[u8])| {
            self.word_rules().compare(own, Tokens::exact(other)).is_ok() || is_label(own, other)
        };
        alone[shared..].iter().rev().zip(whole.iter().rev()).all(is_same)
    }
}

impl SelfCheck {
    /// The first of `relations` that the program breaks on these cases.
    pub fn check(
        &self,
        cases: &[Case],
        relations: &[Relation],
        care: Care,
        stop: StopToken,
    ) -> Result<Option<Counterexample>> {
        let Some(run) = self.subject.clean_run(cases, care, stop)? else { return Ok(None) };
        for &relation in relations {
            let twin = match relation {
                Relation::Turn(symmetry) => self.jury.turned(cases, symmetry, stop)?,
                Relation::Alone => {
                    cases.last().filter(|_| cases.len() > 1).map(|last| vec![last.clone()])
                }
                Relation::AtLeast(_) => None,
            };
            let twin_run = twin
                .as_ref()
                .map(|twin| self.subject.clean_run(twin, care, stop))
                .transpose()?
                .flatten();
            let other = twin_run.map(|run| run.output);
            let reason = match (relation, &other) {
                (Relation::Turn(symmetry), Some(other))
                    if !self.jury.agree_when_turned(&run.output, other) =>
                {
                    format!("it gives another answer to the same input {}", symmetry.name())
                }
                (Relation::Alone, Some(other))
                    if !self.jury.ends_as_alone(&run.output, other, cases.len()) =>
                {
                    format!(
                        "it answers the last case with {} alone, and not so after others",
                        quoted(other.trim_ascii())
                    )
                }
                (Relation::AtLeast(least), _)
                    if least_number(&run.output).is_some_and(|number| number < least) =>
                {
                    format!("it prints a number below {least}, which the reference never did")
                }
                _ => continue,
            };
            if care == Care::Quick && run.is_warm {
                // Only new processes accuse.
                return self.check(cases, &[relation], Care::Full, stop);
            }
            let input = twin
                .as_ref()
                .map(|twin| file::write(&*self.jury.problem, twin))
                .unwrap_or_default();
            let twin = Twin {
                relation,
                cases: twin.unwrap_or_default(),
                input,
                output: other.unwrap_or_default(),
            };
            let found = Counterexample::new(
                cases,
                self.name(0),
                Rejection::new(Verdict::WrongAnswer, reason),
            );
            return Ok(Some(Counterexample {
                output: run.output,
                stderr: run.stderr,
                took: run.wall,
                twin: Some(twin),
                ..found
            }));
        }
        Ok(None)
    }
}

impl Subject for SelfCheck {
    fn name(&self, solver: usize) -> &str {
        self.subject.name(solver)
    }

    fn batch_limits(&self) -> FileLimits {
        self.subject.batch_limits()
    }

    fn examine(&self, cases: &[Case], written: &Written, watch: &Watch) -> Result<BatchResult> {
        let mut result = self.subject.examine(cases, written, watch)?;
        if result.failure.is_some()
            || watch.is_late()
            || result.outcomes != vec![Outcome::Unchecked; cases.len()]
        {
            return Ok(result);
        }
        let (mut relations, others): (Vec<Relation>, Vec<Relation>) =
            self.relations.iter().partition(|relation| matches!(relation, Relation::Turn(_)));
        // A saved input must meet its failure again, so it gets every turn.
        if watch.corpus.is_some() && relations.len() > TURNS_PER_CASE {
            let first = xxh3_64(written.text(0..cases.len())) as usize % relations.len();
            relations.rotate_left(first);
            relations.truncate(TURNS_PER_CASE);
        }
        relations.extend(others);
        if let Some(found) = self.check(cases, &relations, Care::Quick, watch.stop)? {
            result.outcomes.clear();
            result.failure = Some((0, found));
        }
        Ok(result)
    }

    fn retry(
        &self,
        cases: &[Case],
        original: &Counterexample,
        care: Care,
        stop: StopToken,
    ) -> Result<Option<Counterexample>> {
        match &original.twin {
            Some(twin) => self.check(cases, &[twin.relation], care, stop),
            None => self.subject.retry(cases, original, care, stop),
        }
    }

    fn fails_again(&self, found: &Counterexample) -> Result<bool> {
        match &found.twin {
            Some(_) => {
                Ok(self.retry(&found.cases, found, Care::Full, StopToken::INTERRUPT)?.is_some())
            }
            None => self.subject.fails_again(found),
        }
    }

    fn program(&self) -> Option<&Program> {
        self.subject.program()
    }
}
