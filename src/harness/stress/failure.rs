//! From a failure as caught to a small one in a folder of its own.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::subject::{Subject, Symptom};
use crate::harness::campaign::total_cells;
use crate::harness::lineup::second_opinion;
use crate::harness::ruling::Solved;
use crate::harness::shrink::{Shrinker, Witness};
use crate::puzzle::Rules;
use crate::puzzle::reader::write_file;
use crate::report::{Evidence, Failure, Verdict};
use crate::system::files::FailureFolder;
use crate::system::interrupt;

pub(crate) struct Caught<P: Rules> {
    pub index: u64,
    /// A run of this many cases meets the failure again.
    pub replay_cases: u64,
    /// A solver is still at it, so trying it again would only hang another thread.
    pub hung: bool,
    pub witness: Witness<P, Symptom>,
}

/// Saves `original` at once, and the rest when shrinking is over. The replay is left empty.
pub(crate) fn shrink_and_save<P: Rules>(
    caught: Caught<P>,
    original: &[u8],
    subject: &dyn Subject<P>,
    budget: Duration,
    folder: &FailureFolder,
    progress: &dyn Fn(usize),
) -> Result<Failure> {
    folder.save("original.in", original)?;
    let original_cells = total_cells::<P>(&caught.witness.cases);
    let Witness { cases, symptom } = if caught.hung {
        caught.witness
    } else {
        shrink(caught.witness, subject, budget, progress)
    };
    let answers: Vec<P::Answer> = cases.iter().map(second_opinion::<P>).collect();
    let (input, expected) =
        (write_file::<P>(&cases), Solved::<P>::with_answers(&cases, &answers).expected());
    folder.save("minimal.in", &input)?;
    folder.save("expected.out", &expected)?;
    folder.save("actual.out", &symptom.output)?;
    Ok(Failure {
        index: caught.index,
        solver: symptom.solver,
        verdict: symptom.verdict,
        reason: symptom.reason,
        original_cells,
        minimal_cells: total_cells::<P>(&cases),
        evidence: Evidence::new(&input, &expected, &symptom.output),
        folder: folder.path().display().to_string(),
        replay: String::new(),
    })
}

fn shrink<P: Rules>(
    original: Witness<P, Symptom>,
    subject: &dyn Subject<P>,
    budget: Duration,
    progress: &dyn Fn(usize),
) -> Witness<P, Symptom> {
    let (started, first) = (Instant::now(), original.symptom.clone());
    // A time-out found in haste must be confirmed in full, and that has to fit the budget too.
    let needs_confirming = first.verdict == Verdict::TimeLimit;
    let budget = if needs_confirming { budget.saturating_sub(first.took) } else { budget };
    let is_over = || interrupt::requested() || started.elapsed() >= budget;
    let is_spent = |cells_tried: usize| {
        progress(cells_tried);
        is_over()
    };
    let shrinker = Shrinker::<P, Symptom> {
        fails: &|cases| subject.retry(cases, &first, true, &is_over),
        is_spent: &is_spent,
    };
    let shrunk = shrinker
        .shrink(Witness { cases: original.cases.clone(), symptom: first.clone() }, first.suspect);
    if !needs_confirming {
        return shrunk;
    }
    let confirmed = (shrunk.cases != original.cases)
        .then(|| subject.retry(&shrunk.cases, &first, false, &interrupt::requested));
    confirmed.flatten().map_or(original, |symptom| Witness { cases: shrunk.cases, symptom })
}
