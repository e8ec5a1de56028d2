//! Makes a suite reject the user's wrong programs, by searching as `stress` does.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::draft::{Aim, Draft, SuiteFile, answer};
use crate::commands::judge::first_rejection;
use crate::commands::stress::hunt::Hunt;
use crate::config::submissions::Submission;
use crate::exec::{Built, Limits, Program};
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::ProgramSubject;
use crate::problem::Verdict;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::text::Name;

/// A program that is too slow should stay so on a machine that is this much faster.
const SAFETY_MARGIN: u32 = 2;
/// A program that is already rejected is searched for this much less time.
const SMALL_SEARCH_SHARE: u32 = 10;

pub(super) struct Rejecter<'a> {
    pub hunt: Hunt<'a>,
    pub seed: u64,
    /// For each program.
    pub time: Duration,
}

impl Rejecter<'_> {
    pub fn reject_all(&self, draft: &mut Draft, wrong: &[Submission]) -> Result<()> {
        let setup = self.hunt.setup;
        let built = wrong
            .par_iter()
            .with_max_len(1)
            .map(|wrong| wrong.build(&setup.limits))
            .collect::<Vec<_>>();
        for (index, built) in built.into_iter().enumerate() {
            let submission = &wrong[index];
            let deadline = Instant::now() + self.time;
            let Some((mut test, verdict)) = self.reject(draft, submission, built?, deadline)?
            else {
                continue;
            };
            if verdict.is_limit()
                && let Some(small) = self.find_small_failure(draft, submission)?
            {
                test = small;
            } else if verdict == Verdict::TimeLimit {
                let patient =
                    Limits { time: setup.limits.time * SAFETY_MARGIN, ..setup.limits.clone() };
                match self.reject(draft, submission, submission.build(&patient)?, deadline)? {
                    Some((firmer, _)) => test = firmer,
                    None => setup.observer.warn(&format!(
                        "{} takes less than twice the time limit, so it may pass on a faster machine",
                        submission.name.shown()
                    )),
                }
            }
            draft.tests[test].file.meets.push(Aim::Rejects(index));
        }
        Ok(())
    }

    /// The place of a test that rejects the program, which is added if there is none yet.
    fn reject(
        &self,
        draft: &mut Draft,
        submission: &Submission,
        built: Built,
        deadline: Instant,
    ) -> Result<Option<(usize, Verdict)>> {
        let Hunt { setup, jury, .. } = self.hunt;
        let Built::Ready(program) = built else { return Ok(None) };
        let tests: Vec<_> = draft.tests.iter().map(|test| &test.ready).collect();
        if let Some((place, row)) = first_rejection(&program, &tests)? {
            return Ok(Some((place, row.verdict)));
        }
        let note = format!("searching for a test that rejects {}", submission.name.shown());
        setup.observer.note(&note);
        let subject = Arc::new(ProgramSubject::new(*program, Arc::clone(jury)));
        let mut seed = self.seed;
        while let Some(time) = deadline.checked_duration_since(Instant::now())
            && let Some(found) = self.hunt.first_failure(&subject, seed, time)?
        {
            if let Some(added) = self.add_if_repeated(draft, submission, &subject.program, found)? {
                return Ok(Some(added));
            }
            seed = seed.wrapping_add(1);
        }
        Ok(None)
    }

    /// A program that is too slow may be wrong as well, and a faster one with its bug must not pass.
    fn find_small_failure(
        &self,
        draft: &mut Draft,
        submission: &Submission,
    ) -> Result<Option<usize>> {
        let Hunt { setup, jury, size_limits, .. } = self.hunt;
        let built = jury.problem.extremes().map(|_| submission.build(&setup.limits)).transpose()?;
        let Some(Built::Ready(program)) = built else { return Ok(None) };
        let subject = Arc::new(ProgramSubject::new(*program, Arc::clone(jury)));
        let size_limits =
            SizeLimits { most_cells: size_limits.most_cells.min(SMALL_CELLS), ..size_limits };
        let found = Hunt { size_limits, ..self.hunt }.first_failure(
            &subject,
            self.seed,
            self.time / SMALL_SEARCH_SHARE,
        )?;
        let Some(found) = found.filter(|found| !found.rejection.verdict.is_limit()) else {
            return Ok(None);
        };
        Ok(self
            .add_if_repeated(draft, submission, &subject.program, found)?
            .map(|(place, _)| place))
    }

    /// The reference may be too slow for what was found, and a failure may not come again.
    fn add_if_repeated(
        &self,
        draft: &mut Draft,
        submission: &Submission,
        program: &Program,
        found: Counterexample,
    ) -> Result<Option<(usize, Verdict)>> {
        ensure!(found.rejection.verdict != Verdict::JudgeError, "{}", found.rejection);
        let file =
            SuiteFile::new("extra", format!("rejects {}", submission.name.shown()), found.cases);
        let Some(test) = answer(self.hunt.setup, self.hunt.jury, file)?.test() else {
            return Ok(None);
        };
        let rejection = first_rejection(program, &[&test.ready])?;
        Ok(rejection.map(|(_, row)| (draft.add(test), row.verdict)))
    }
}
