//! The files that a program gets before the seeded campaign. They are in none of its counts.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};

use crate::harness::campaign::{Batch, Campaign, Drawing};
use crate::harness::counterexample::Counterexample;
use crate::harness::init::find_samples;
use crate::harness::inputs::located;
use crate::harness::judge::{Truth, find_truth};
use crate::harness::jury::Jury;
use crate::harness::setup::Setup;
use crate::harness::subject::{Subject, Watch};
use crate::problems::Case;
use crate::problems::file::{self, Written};
use crate::problems::generator::Options;
use crate::problems::pace::Pace;
use crate::system::interrupt::{self, unless_cancelled};
use crate::system::parallel;
use crate::system::watchdog::Heartbeat;
use crate::text::Input;

/// Any reference can manage so many cells, and numbers of this size.
const TINY_CELLS: usize = 12;
const TINY_MAGNITUDE: u64 = 12;
const TINY_CASES: u64 = 24;

/// The cases of each sample. A sample that breaks a rule, or a reference that gets one wrong, is
/// an error: nothing that the jury says could then be trusted.
pub(super) fn samples(setup: &Setup, jury: &Jury) -> Result<Vec<Vec<Case>>> {
    let problem = &*jury.problem;
    let tests = find_samples(&setup.settings.samples)?;
    let load = |index: usize| {
        let test = &tests[index];
        let name = &test.input.name;
        let text = setup.load_input(&test.input)?.into_clean_text()?;
        if let Some(violation) = problem.violations(Input::from_text(&text)).first() {
            bail!("a sample is not valid: {}", located(name, violation));
        }
        let cases = file::read_in_order(problem, &text)?;
        if let Some(why) = jury.objection_to_file(&cases, &interrupt::requested)? {
            bail!("the sample {name} is not valid: {why}");
        }
        if test.answer.is_some()
            && let Truth::Unknown(why) = find_truth(setup, jury, &text, test.answer.as_ref())?
        {
            bail!("JE: on the sample {name}, {why}");
        }
        Ok(cases)
    };
    parallel::map(tests.len(), &load).into_iter().collect()
}

/// A plain bug shows on these, before any time goes into measuring a slow reference.
pub(super) fn tiny_files(jury: &Arc<Jury>, seed: u64) -> Result<Vec<Vec<Case>>> {
    let pace = Pace {
        routine_magnitude: TINY_MAGNITUDE,
        reach_magnitude: TINY_MAGNITUDE,
        ..Pace::default()
    };
    let options = Options {
        seed: !seed,
        max_cells: Some(TINY_CELLS),
        pace,
        is_costly: true,
        ..Options::default()
    };
    let campaign = Campaign::new(Arc::clone(jury), &options, None)?;
    let limits = jury.problem.file_limits();
    let blocks: Vec<_> = (0..)
        .map(|number| campaign.block(number))
        .take_while(|block| block.indices.end <= TINY_CASES)
        .collect();
    let drawn = parallel::map(blocks.len(), &|index| {
        let mut files = Vec::new();
        let mut keep = |batch: Batch| {
            files.push(batch.cases);
            Ok(ControlFlow::Continue(()))
        };
        let _ = campaign.for_each_batch(
            &blocks[index],
            &limits,
            &mut Drawing::new(&interrupt::requested),
            &mut keep,
        )?;
        anyhow::Ok(files)
    });
    Ok(drawn.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// The first of `files` on which the subject fails, with its place. Those that have not started
/// by the `deadline` are left out.
pub(super) fn first_failure(
    jury: &Jury,
    subject: &dyn Subject,
    files: &[Vec<Case>],
    deadline: Option<Instant>,
) -> Result<Option<(usize, Counterexample)>> {
    let found = parallel::find_first(files.len(), &|index, is_beaten| {
        let is_cancelled = || is_beaten() || interrupt::requested();
        let watch = Watch {
            is_cancelled: &is_cancelled,
            deadline,
            heartbeat: &Heartbeat::default(),
            corpus: None,
        };
        if watch.is_late() {
            return None;
        }
        let cases = &files[index];
        let result =
            unless_cancelled(subject.examine(cases, &Written::new(&*jury.problem, cases), &watch));
        result.map(|result| Some(result?.failure?.1)).transpose()
    });
    found.map(|(index, failure)| Ok((index, failure?))).transpose()
}
