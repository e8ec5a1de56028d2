//! Makes a suite reject the user's wrong programs, by searching as `stress` does.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::draft::{Aim, Draft, SuiteFile, answer};
use crate::exec::{Built, Limits};
use crate::harness::judge::first_rejection;
use crate::harness::stress::hunt::Hunt;
use crate::harness::subject::ProgramSubject;
use crate::harness::submissions::Submission;
use crate::puzzle::Verdict;
use crate::system::parallel;
use crate::text::Name;

/// A program that is too slow should stay so on a machine that is this much faster.
const SAFETY_MARGIN: u32 = 2;

pub(super) struct Rejecter<'a> {
    pub hunt: Hunt<'a>,
    pub seed: u64,
    /// For each program.
    pub time: Duration,
}

impl Rejecter<'_> {
    pub fn reject_all(&self, draft: &mut Draft, wrong: &[Submission]) -> Result<()> {
        let setup = self.hunt.setup;
        let built = parallel::map(wrong.len(), &|index| wrong[index].build(&setup.limits));
        for (index, built) in built.into_iter().enumerate() {
            let submission = &wrong[index];
            let deadline = Instant::now() + self.time;
            let Some((mut test, verdict)) = self.reject(draft, submission, built?, deadline)?
            else {
                continue;
            };
            if verdict == Verdict::TimeLimit {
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
        let name = submission.name.shown();
        setup.observer.note(&format!("searching for a test that rejects {name}"));
        let subject = Arc::new(ProgramSubject::new(*program, Arc::clone(jury)));
        let mut seed = self.seed;
        while let Some(time) = deadline.checked_duration_since(Instant::now())
            && let Some(found) = self.hunt.first_failure(&subject, seed, time)?
        {
            ensure!(found.rejection.verdict != Verdict::JudgeError, "{}", found.rejection);
            let file = SuiteFile::new("extra", format!("rejects {name}"), found.cases);
            // The reference may be too slow for it, and a failure may not come again.
            if let Some(test) = answer(setup, jury, file)?.test()
                && let Some((_, row)) = first_rejection(&subject.program, &[&test.ready])?
            {
                let cases = test.file.cases.clone();
                draft.add(test);
                let place = draft.tests.iter().position(|test| test.file.cases == cases);
                return Ok(place.map(|place| (place, row.verdict)));
            }
            seed = seed.wrapping_add(1);
        }
        Ok(None)
    }
}
