//! What each [`Check`] asks of a run. A failure from here is only a suspicion, which the jury then
//! repeats in a new process and weighs.

pub(super) mod relations;
pub(super) mod robustness;

use anyhow::Result;

use super::evaluate::{Attempt, RightAnswer};
use super::{AnswerSource, Check, Outcome, Unchecked};
use crate::exec::Run;
use crate::problem::JudgeError;
use crate::problem::answering::TestText;

pub(super) fn check(attempt: &Attempt, run: &Run, answer: Option<RightAnswer>) -> Result<Outcome> {
    match (attempt.test.check, &run.rejection, answer) {
        (Check::Robustness(clean_output), ..) => robustness::check(attempt, run, clean_output),
        (_, Some(rejection), _) => Ok(attempt.finding(run, rejection.clone(), answer).into()),
        (Check::Relations(relations), ..) => relations::check(attempt, run, relations),
        (Check::Rival(name, output), ..) => against_rival(attempt, run, name, output),
        (.., Some(answer)) => against_answer(attempt, run, answer),
        (.., None) => Ok(Outcome::Unchecked(Unchecked::NoAnswer)),
    }
}

fn against_answer(attempt: &Attempt, run: &Run, answer: RightAnswer) -> Result<Outcome> {
    let Attempt { jury, test, watch, .. } = attempt;
    if test.accepted == Some(&run.output) {
        return Ok(Outcome::Pass);
    }
    let Some(rejection) = jury.compare(answer.text, &run.output, watch.stop)? else {
        return Ok(Outcome::Pass);
    };
    let mut finding = attempt.finding(run, rejection, Some(answer));
    finding.guess = jury.excuse(answer.text, &run.output).cloned();
    Ok(finding.into())
}

/// Where two programs differ, one of them is wrong, and neither can be accused.
fn against_rival(attempt: &Attempt, run: &Run, rival: &str, output: &[u8]) -> Result<Outcome> {
    let text = TestText { input: attempt.test.input, expected: output };
    Ok(match against_answer(attempt, run, RightAnswer { text, source: AnswerSource::Oracle })? {
        Outcome::Pass => Outcome::Unchecked(Unchecked::NoAnswer),
        Outcome::Fail(found) => {
            let reason = format!(
                "it disagrees with {rival}, and no reference could say which is right: {}",
                found.rejection.reason
            );
            attempt.finding(run, JudgeError::new(reason).into(), None).into()
        }
        other => other,
    })
}
