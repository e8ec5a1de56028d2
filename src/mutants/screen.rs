//! Puts stored tests to a mutant, each under a short time limit.

use anyhow::Result;

use crate::jury::{Effort, Outcome, StoredTest, Subject};
use crate::system::interrupt::StopToken;

/// Most mutants fail within so many tests, and would not repay a warm start.
const COLD_TESTS: usize = 3;
/// On an input of up to this size, a rough build is about as quick as any.
const SMALL_BYTES: usize = 8 << 10;

pub(crate) fn is_small(test: &StoredTest) -> bool {
    test.bytes <= SMALL_BYTES
}

/// Gives the place of the first test that a mutant seems to fail.
pub(crate) fn first_failed<'a>(
    mutant: &Subject,
    tests: impl IntoIterator<Item = &'a StoredTest>,
    stop: StopToken,
) -> Result<Option<usize>> {
    for (place, test) in tests.into_iter().enumerate() {
        let effort = if place < COLD_TESTS { Effort::ScreenAfresh } else { Effort::Screen };
        let evaluation = test.put_to(mutant, effort(mutant.short_time(test.usual_time)), stop)?;
        if matches!(evaluation.outcome, Outcome::Fail(_)) {
            return Ok(Some(place));
        }
    }
    Ok(None)
}
