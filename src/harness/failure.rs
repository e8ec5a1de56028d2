//! From a counterexample as it was found to a small one in a folder of its own.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::counterexample::Counterexample;
use super::illustration;
use super::jury::Jury;
use super::observer::{Observer, Stage};
use super::shrinker::{FreshFiles, Shrinker};
use super::subject::{Care, Subject};
use crate::problems::oracle::Reply;
use crate::problems::{Case, file, total_cells};
use crate::puzzle::Verdict;
use crate::report::render::svg;
use crate::report::{Evidence, Failure};
use crate::system::files::FailureFolder;
use crate::system::interrupt::{self, IsCancelled, unless_cancelled};

#[derive(Clone, Debug, Default)]
pub(crate) struct ShrinkPlan {
    /// Where each failure gets a new folder.
    pub failures: PathBuf,
    pub time: Duration,
}

pub(crate) struct Reducer<'a> {
    pub jury: &'a Jury,
    pub subject: &'a dyn Subject,
    pub plan: &'a ShrinkPlan,
    pub observer: &'a dyn Observer,
}

impl Reducer<'_> {
    /// Saves `original` at once, in a folder called `name`, and the rest when shrinking is over.
    /// The index and the replay are left for the caller.
    pub fn shrink_and_save(
        &self,
        found: Counterexample,
        original: &[u8],
        name: &str,
        fresh: Option<FreshFiles>,
    ) -> Result<Failure> {
        let folder = FailureFolder::create(&self.plan.failures, name)?;
        folder.save("original.in", original)?;
        let original_cells = total_cells(&found.cases);
        let minimal = if found.is_hung { found } else { self.shrink(found, fresh)? };

        let problem = &*self.jury.problem;
        let input = file::write(problem, &minimal.cases);
        let expected = self.expected(&minimal, &input);
        let mut evidence =
            Evidence::new(&input, expected.as_deref().unwrap_or_default(), &minimal.output);
        evidence.case = minimal.rejection.case;
        folder.save("minimal.in", &input)?;
        if let Some(expected) = &expected {
            folder.save("minimal.ans", expected)?;
            folder.save("expected.out", expected)?;
        }
        folder.save("actual.out", &minimal.output)?;
        folder.save("stderr.txt", &minimal.stderr)?;
        if let Some(scene) = illustration::of_evidence(&self.jury.problem, &evidence) {
            folder.save("minimal.svg", svg::document(&scene).as_bytes())?;
        }
        Ok(Failure {
            original_cells,
            minimal_cells: total_cells(&minimal.cases),
            evidence,
            folder: folder.path().display().to_string(),
            unconfirmed: minimal.rejection.verdict == Verdict::WrongAnswer
                && !self.jury.has_second_opinion(),
            ..Failure::new(&minimal.solver, minimal.rejection)
        })
    }

    fn expected(&self, found: &Counterexample, input: &[u8]) -> Option<Vec<u8>> {
        if found.expected.is_some() {
            return found.expected.clone();
        }
        let oracle = self.jury.oracle.as_ref().filter(|oracle| !oracle.is_program())?;
        match oracle.answer(input, None, &interrupt::requested) {
            Ok(Reply::Answered(answers)) => Some(answers.text),
            _ => None,
        }
    }

    fn shrink(
        &self,
        original: Counterexample,
        fresh: Option<FreshFiles>,
    ) -> Result<Counterexample> {
        let stage = Stage::of_search(self.observer, "shrinking", None, Some(self.plan.time));
        let started = Instant::now();
        // A short time-out must be confirmed in full, and that has to fit the budget too.
        let is_time_out = original.rejection.verdict == Verdict::TimeLimit;
        let budget =
            if is_time_out { self.plan.time.saturating_sub(original.took) } else { self.plan.time };
        let is_over = || interrupt::requested() || started.elapsed() >= budget;
        let fails = |cases: &[Case], is_cancelled: IsCancelled| {
            let is_cancelled = || is_cancelled() || is_over();
            let found = self.subject.retry(cases, &original, Care::Quick, &is_cancelled);
            found.ok().flatten().filter(|found| found.fails_like(&original))
        };
        let is_spent = |cells: usize| {
            stage.show(0, &format!("{cells} cells tried"));
            is_over()
        };
        let shrunk = Shrinker { jury: self.jury, fails: &fails, is_spent: &is_spent, fresh }
            .shrink(original.clone());
        if shrunk.cases == original.cases {
            return Ok(original);
        }
        let confirmed =
            self.subject.retry(&shrunk.cases, &original, Care::Full, &interrupt::requested);
        Ok(match unless_cancelled(confirmed)? {
            Some(Some(confirmed)) if confirmed.fails_like(&original) => confirmed,
            // The jury has been shown wrong, so its word on the original is worth little.
            Some(Some(other)) if other.rejection.verdict == Verdict::JudgeError => other,
            None if !is_time_out => shrunk,
            _ => original,
        })
    }
}
