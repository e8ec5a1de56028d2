//! Makes a suite reject the mutants of its reference.

use std::time::Duration;

use anyhow::Result;

use super::draft::{Aim, Draft, SuiteFile, answer};
use crate::commands::audit::holes::{Fate, HoleFinder};
use crate::commands::judge::ReadyTest;
use crate::commands::stress::hunt::Hunt;
use crate::problem::file;
use crate::report::MutantResults;

fn ready(draft: &Draft) -> Vec<&ReadyTest> {
    draft.tests.iter().map(|test| &test.ready).collect()
}

/// Adds a test for each hole, and trims the draft. None if the reference is no source file that
/// can be edited.
pub(super) fn close_holes(
    draft: &mut Draft,
    hunt: Hunt,
    seed: u64,
    time: Option<Duration>,
) -> Result<Option<MutantResults>> {
    let Hunt { setup, jury, .. } = hunt;
    let Ok(finder) = HoleFinder::new(hunt) else { return Ok(None) };
    let mut fates = finder.fates(&ready(draft), seed, time)?;
    for (number, (_, fate)) in fates.iter_mut().enumerate() {
        if let Fate::Hole(found) = fate {
            let file =
                SuiteFile::new("extra", "rejects a mutant of the reference", found.cases.clone());
            if let Some(test) = answer(setup, jury, file)?.test() {
                *fate = Fate::Killed(draft.add(test));
            }
        }
        if let Fate::Killed(place) = fate {
            draft.tests[*place].file.meets.push(Aim::Kills(number));
        }
    }
    let before: Vec<_> = draft.tests.iter().map(|test| test.file.cases.clone()).collect();
    draft.trim();
    // Where there was no room for a mutant's test, another may still reject it.
    for (number, (edit, fate)) in fates.iter_mut().enumerate() {
        if let Fate::Killed(place) = fate
            && !draft.meets(Aim::Kills(number))
        {
            *fate = finder.confirm(
                edit,
                &file::write(&*jury.problem, &before[*place]),
                &ready(draft),
            )?;
        }
    }
    Ok(Some(finder.report(&fates)))
}
