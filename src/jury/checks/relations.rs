//! Checks a program against itself by metamorphic relations, on cases that no reference answers.

use anyhow::Result;

use crate::exec::{Run, Timing};
use crate::grid::geometry::Symmetry;
use crate::jury::evaluate::Attempt;
use crate::jury::finding::FollowUp;
use crate::jury::{Jury, Outcome, Unchecked};
use crate::problem::{Case, Rejection, Verdict, file};
use crate::system::interrupt::StopToken;
use crate::text::{Tokens, quoted};

/// Something that holds of every right program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// The input has the same answer when it is turned or mirrored so.
    Symmetric(Symmetry),
    /// The last case of a file has the answer that it has alone.
    Alone,
    /// No number in an answer is less than this.
    AtLeast(i128),
}

/// Finds the first of `relations` that the program breaks. Keeping them all shows no answer right.
pub(super) fn check(attempt: &Attempt, run: &Run, relations: &[Relation]) -> Result<Outcome> {
    for &relation in relations {
        let Some(follow_up) = follow_up(attempt, run, relation)? else { continue };
        if let Some(reason) = breach(attempt, run, &follow_up) {
            let mut finding =
                attempt.finding(run, Rejection::new(Verdict::WrongAnswer, reason), None);
            finding.follow_up = Some(follow_up);
            return Ok(finding.into());
        }
    }
    Ok(Outcome::Unchecked(Unchecked::NoAnswer))
}

/// Runs the program on the related input. It gives None if there is none, or the run ends badly.
fn follow_up(attempt: &Attempt, run: &Run, relation: Relation) -> Result<Option<FollowUp>> {
    let Attempt { jury, program, test, watch, .. } = attempt;
    let cases = match (relation, test.cases) {
        (Relation::Symmetric(symmetry), cases) => jury.turned(cases, symmetry, watch.stop)?,
        (Relation::Alone, [_, .., last]) => Some(vec![last.clone()]),
        (Relation::Alone, _) => None,
        (Relation::AtLeast(_), _) => {
            let (cases, input, output) = Default::default();
            return Ok(Some(FollowUp { relation, cases, input, output }));
        }
    };
    let Some(cases) = cases else { return Ok(None) };
    let input = file::write(&*jury.problem, &cases);
    // A suspicion from warm starts is repeated with the first run in a new process, and so this one.
    let other = attempt.run(&input, Timing::Trial(program.limits.time), run.is_warm)?;
    Ok(other.rejection.is_none().then_some(FollowUp {
        relation,
        cases,
        input,
        output: other.output,
    }))
}

/// Says how the two outputs break their relation, if they do.
fn breach(attempt: &Attempt, run: &Run, follow_up: &FollowUp) -> Option<String> {
    let (jury, other) = (attempt.jury, &follow_up.output);
    match follow_up.relation {
        Relation::Symmetric(symmetry) => (!jury.agree_under_symmetry(&run.output, other))
            .then(|| format!("it gives another answer to the same input {}", symmetry.name())),
        Relation::Alone => (!jury.ends_as_alone(&run.output, other, attempt.test.cases.len()))
            .then(|| {
                let alone = quoted(other.trim_ascii());
                format!("it answers the last case with {alone} alone, and not so after others")
            }),
        Relation::AtLeast(least) => least_number(&run.output)
            .is_some_and(|number| number < least)
            .then(|| format!("it prints a number below {least}, which the reference never did")),
    }
}

pub(crate) fn least_number(output: &[u8]) -> Option<i128> {
    Tokens::exact(output).filter_map(|word| str::from_utf8(word).ok()?.parse().ok()).min()
}

impl Jury {
    /// Turns each case that can be turned. It gives None if that changes nothing, or gives no valid file.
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
    pub fn agree_under_symmetry(&self, one: &[u8], other: &[u8]) -> bool {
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
