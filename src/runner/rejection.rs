//! Finds the first of some stored tests that rejects a program.

use std::sync::OnceLock;

use anyhow::{Result, bail};

use crate::jury::{Effort, Finding, Outcome, StoredTest, Subject};
use crate::system::interrupt::StopToken;
use crate::system::ordered;
use crate::text::Name;

/// Gives the first failure with its test's place, or else a question if there is any. A fault of the
/// jury's is an error.
pub(crate) fn first_rejection(
    subject: &Subject,
    tests: &[&StoredTest],
) -> Result<Option<(usize, Finding)>> {
    let questions: Vec<OnceLock<Finding>> = tests.iter().map(|_| OnceLock::new()).collect();
    let judge = |(place, test): (usize, &&StoredTest), stop: StopToken| {
        Ok(match test.put_to(subject, Effort::Judge, stop)?.outcome {
            Outcome::Question(found) => {
                questions[place].get_or_init(|| *found);
                None
            }
            outcome => outcome.into_finding().map(|found| (place, found)),
        })
    };
    let rejection = ordered::find_first(tests.iter().enumerate(), StopToken::INTERRUPT, judge)?;
    // A program that was not run to the end has not passed.
    StopToken::INTERRUPT.check()?;
    if let Some((place, found)) = &rejection
        && let Some(error) = found.judge_error()
    {
        bail!(error.on(tests[*place].name.shown()));
    }
    let mut questions = questions.into_iter().enumerate();
    Ok(rejection
        .or_else(|| questions.find_map(|(place, found)| Some((place, found.into_inner()?)))))
}
