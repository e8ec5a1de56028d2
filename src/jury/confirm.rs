//! The jury can be wrong too. These checks come before any WA or PE.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::oracle::{Oracle, SolverOracle};
use super::{AnswerSource, Comparison, Expected, Jury};
use crate::problem::JudgeError;
use crate::problem::answering::TestText;
use crate::problem::words::WordRules;
use crate::problem::{Rejection, file};
use crate::system::interrupt::StopToken;
use crate::text::{Input, Tokens};

/// A file with more cases than this is not taken apart, since each needs a run of its own.
const MAX_CASES_ALONE: usize = 2000;

/// A case of a file, by hashes of the file and of its expected answer.
type CaseKey = (u64, u64, Option<usize>);

/// For each case that a program got wrong, the JE if the jury's answer does not hold. A class's
/// programs fail on the same cases.
#[derive(Default)]
pub(super) struct Confirmations(Mutex<HashMap<CaseKey, Option<Rejection>>>);

impl Confirmations {
    fn locked(&self) -> MutexGuard<'_, HashMap<CaseKey, Option<Rejection>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Jury {
    /// Gives the `rejection` of an `output` back if the expected answer holds, and a JE if not.
    pub(super) fn confirm(
        &self,
        test: TestText,
        source: AnswerSource,
        output: &[u8],
        mut rejection: Rejection,
        stop: StopToken,
    ) -> Result<Rejection> {
        let has_answer_file = source.has_answer_file();
        // An answer file vouches for the reference.
        if rejection.verdict.is_about_output() && !has_answer_file {
            rejection = self.confirm_case_by_case(test, output, rejection, stop)?;
        }
        if has_answer_file && self.takes_any_answer_file() {
            return Ok(rejection);
        }
        self.confirm_expected(test, rejection, stop)
    }

    /// The same, on the word of the checker and of the other solvers alone.
    pub(super) fn confirm_expected(
        &self,
        test: TestText,
        rejection: Rejection,
        stop: StopToken,
    ) -> Result<Rejection> {
        if !rejection.verdict.is_about_output() {
            return Ok(rejection);
        }
        let case = rejection.case;
        let key = (xxh3_64(test.input), xxh3_64(test.expected), case);
        let known = self.learnt.confirmations.locked().get(&key).cloned();
        let objection = known.map_or_else(|| self.objection(test, case, stop), Ok)?;
        self.learnt.confirmations.locked().insert(key, objection.clone());
        Ok(objection.map_or(rejection, |objection| Rejection { case, ..objection }))
    }

    fn objection(
        &self,
        test: TestText,
        case: Option<usize>,
        stop: StopToken,
    ) -> Result<Option<Rejection>> {
        if let Comparison::Program(checker) = &self.comparison
            && let Some(own) = checker.check(test, test.expected, stop)?
        {
            let title = checker.tool.title();
            let reason = format!("{title} rejects the expected answer too: {}", own.reason);
            return Ok(Some(Rejection::from(JudgeError::new(reason))));
        }
        let excerpt =
            self.problem.checker().zip(case).and_then(|(own, case)| own.excerpt(test, case));
        let disputed = excerpt.as_ref().map_or(test, |excerpt| TestText {
            input: &excerpt.input,
            expected: &excerpt.expected,
        });
        self.ask_second_opinions(disputed, stop)
    }

    /// Whether anything but the oracle can vouch for an answer.
    pub fn has_second_opinion(&self) -> bool {
        let first = self.oracle.as_ref().map_or("", |oracle| oracle.name());
        !self.problem.second_opinions(first, Default::default()).is_empty()
    }

    /// A JE if another solver contradicts the expected answer.
    fn ask_second_opinions(&self, test: TestText, stop: StopToken) -> Result<Option<Rejection>> {
        if !self.has_second_opinion() {
            return Ok(None);
        }
        let mut largest = Default::default();
        self.problem.read(Input::from_text(test.input), &mut |case| {
            largest = std::cmp::max_by_key(largest, case.size(), |size| size.longer_side());
        })?;
        let first = self.oracle.as_ref().map_or("", |oracle| oracle.name());
        for solver in self.problem.second_opinions(first, largest) {
            let second = SolverOracle {
                problem: Arc::clone(&self.problem),
                solver: solver.clone(),
                time_per_case: self.time_per_case,
            };
            let objection = match second.answer(test.input, None, stop)? {
                Expected::Known(answers) => {
                    let theirs = TestText { expected: &answers.text, ..test };
                    let words = Tokens::exact(test.expected);
                    Self::plain(&self.problem)
                        .check_words(theirs, words)
                        .err()
                        .map(|found| found.reason)
                }
                Expected::Failed(error) => Some(error.reason),
                Expected::Unasked | Expected::TooLarge(_) => None,
            };
            if let Some(why) = objection {
                let reason = format!("the solvers {first} and {} disagree: {why}", solver.label);
                return Ok(Some(Rejection::from(JudgeError::new(reason))));
            }
        }
        Ok(None)
    }

    /// For a WA on a file of many cases: a reference may carry state from one case into the next,
    /// so it must give the same answers to each case alone. That also shows which case is wrong.
    fn confirm_case_by_case(
        &self,
        test: TestText,
        output: &[u8],
        rejection: Rejection,
        stop: StopToken,
    ) -> Result<Rejection> {
        let is_needed = rejection.case.is_none()
            && self.problem.framing().holds_many()
            && (2..=MAX_CASES_ALONE).contains(&file::count(&*self.problem, test.input)?.0);
        let Some(oracle) = self.oracle.as_deref().filter(|_| is_needed) else {
            return Ok(rejection);
        };
        let cases = file::read_in_order(&*self.problem, test.input)?;
        let mut alone = Vec::with_capacity(cases.len());
        for (index, case) in cases.iter().enumerate() {
            if let Some(same) = cases[..index].iter().position(|earlier| earlier == case) {
                alone.push(Vec::clone(&alone[same]));
                continue;
            }
            match oracle.answer(&file::write_one(&*self.problem, case), None, stop)? {
                Expected::Known(answers) => alone.push(answers.text),
                _ => return Ok(inconsistent(oracle, index)),
            }
        }
        let rules = self.word_rules();
        let ends = match align(rules, &alone, test.expected) {
            Ok(ends) => ends,
            // With a checker, other words may still be a right answer.
            Err(_) if self.compare(test, &alone.concat(), stop)?.is_none() => {
                return Ok(rejection);
            }
            Err(index) => return Ok(inconsistent(oracle, index)),
        };
        let difference = rules.difference(Tokens::exact(test.expected), Tokens::exact(output));
        let (Comparison::Words(_), Some(difference)) = (&self.comparison, difference) else {
            return Ok(rejection);
        };
        let case = ends.partition_point(|&end| end <= difference.words_before).min(cases.len() - 1);
        let reason = format!("case {}, {}", case + 1, rejection.reason);
        Ok(Rejection { reason, ..rejection }.at_case(case))
    }
}

fn inconsistent(oracle: &dyn Oracle, index: usize) -> Rejection {
    let reason = format!(
        "the reference {} answers case {} differently when it comes alone, so it keeps state between cases",
        oracle.name(),
        index + 1
    );
    Rejection::from(JudgeError::new(reason)).at_case(index)
}

/// Finds the words of each answer given `alone` in the output for the `whole` file, and gives
/// the number of words up to the end of each. The error is the first case that is not found.
///
/// A format may have a few words once at the top or bottom of a file, or between its cases.
fn align(rules: WordRules, alone: &[Vec<u8>], whole: &[u8]) -> Result<Vec<usize>, usize> {
    let alone: Vec<Vec<&[u8]>> = alone.iter().map(|text| Tokens::exact(text).collect()).collect();
    let whole: Vec<&[u8]> = Tokens::exact(whole).collect();
    let total: usize = alone.iter().map(Vec::len).sum();
    let gaps = alone.len() - 1;
    let shared = total.saturating_sub(whole.len()) / gaps;
    let between = whole.len().saturating_sub(total) / gaps;
    let mut farthest = 0;
    for header in 0..=shared {
        let frame = Frame { header, footer: shared - header, between };
        match frame.align(rules, &alone, &whole) {
            Ok(ends) => return Ok(ends),
            Err(index) => farthest = farthest.max(index),
        }
    }
    Err(farthest)
}

/// How many words of an output belong to no case.
struct Frame {
    header: usize,
    footer: usize,
    between: usize,
}

impl Frame {
    fn align(
        &self,
        rules: WordRules,
        alone: &[Vec<&[u8]>],
        whole: &[&[u8]],
    ) -> Result<Vec<usize>, usize> {
        let mut ends = Vec::new();
        let mut start = self.header;
        for (index, words) in alone.iter().enumerate() {
            let own =
                words.get(self.header..words.len().saturating_sub(self.footer)).ok_or(index)?;
            let in_file = whole.get(start..start + own.len()).ok_or(index)?;
            let agrees = |(place, (alone, in_file)): (usize, (&&[u8], &&[u8]))| {
                // A label comes before the answer, so it is never the last word.
                let may_be_label = place + 1 < own.len();
                rules.are_same(alone, in_file)
                    || may_be_label && is_label(alone, in_file, index + 1)
            };
            if !own.iter().zip(in_file).enumerate().all(agrees) {
                return Err(index);
            }
            ends.push(start + own.len());
            start += own.len() + self.between;
        }
        let is_all_used = start - self.between + self.footer == whole.len();
        if is_all_used { Ok(ends) } else { Err(alone.len() - 1) }
    }
}

/// Whether a word such as `#1:` has become `#7:` in case `number`.
fn is_label(alone: &[u8], in_file: &[u8], number: usize) -> bool {
    let split = |word: &[u8]| -> (Vec<u8>, Option<usize>) {
        let (digits, rest): (Vec<u8>, Vec<u8>) =
            word.iter().partition(|byte| byte.is_ascii_digit());
        (rest, String::from_utf8_lossy(&digits).parse().ok())
    };
    let (alone_text, first) = split(alone);
    let (in_file_text, later) = split(in_file);
    // Cases are numbered from 1 or from 0.
    let is_renumbered =
        matches!((first, later), (Some(first @ 0..=1), Some(later)) if later == first + number - 1);
    alone_text == in_file_text && is_renumbered
}

#[cfg(test)]
mod tests {
    use super::*;

    fn aligned(alone: &[&str], whole: &str) -> Result<Vec<usize>, usize> {
        let alone: Vec<Vec<u8>> = alone.iter().map(|text| text.as_bytes().to_vec()).collect();
        align(WordRules::default(), &alone, whole.as_bytes())
    }

    #[test]
    fn answers_are_found_past_labels_headers_and_separators() {
        assert_eq!(aligned(&["5", "no way", "7"], "5\nno way\n7"), Ok(vec![1, 3, 4]));
        assert_eq!(aligned(&["Case #1: 5", "Case #1: 1"], "Case #1: 5 Case #2: 1"), Ok(vec![3, 6]));
        assert_eq!(aligned(&["1 5", "1 1"], "1 5 2 1"), Ok(vec![2, 4]));
        assert_eq!(aligned(&["GO 5 END", "GO 6 END"], "GO 5 6 END"), Ok(vec![2, 3]));
        assert_eq!(aligned(&["5", "6"], "5 --- 6"), Ok(vec![1, 3]));
    }

    #[test]
    fn an_answer_that_changes_is_not_taken_for_a_label() {
        assert_eq!(aligned(&["5", "6", "7"], "5 6 8"), Err(2));
        assert_eq!(aligned(&["1", "1"], "1 2"), Err(1));
        assert_eq!(aligned(&["Case 1: 1", "Case 1: 1"], "Case 1: 1 Case 2: 2"), Err(1));
    }
}
