//! From a counterexample as it was found to a small one in a folder of its own.

pub(crate) mod diagnosis;
pub(crate) mod illustration;
pub(crate) mod saved;
pub(crate) mod shrinker;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use self::saved::{FailureFolder, Record};
use self::shrinker::{FreshFiles, Shrinker};
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::Subject;
use crate::jury::{Care, Jury};
use crate::problem::{Case, Verdict, total_cells};
use crate::report::render::svg;
use crate::report::{Evidence, Failure};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::{Observer, Stage};
use crate::text::Name;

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

/// A counterexample as it was found.
pub(crate) struct Found<'a> {
    pub counterexample: Counterexample,
    /// The file, as it is to be saved.
    pub original: &'a [u8],
    /// For its folder.
    pub name: String,
    pub record: Record,
    pub fresh: Option<FreshFiles<'a>>,
}

/// The smallest counterexample that could be found.
struct Minimal {
    counterexample: Counterexample,
    /// It has failed a second time with all the time that it is allowed.
    is_confirmed: bool,
    /// A smaller one failed once and then passed.
    has_wavered: bool,
}

impl Reducer<'_> {
    /// Saves the original at once, and the rest when shrinking is over. The replay is left for the
    /// caller.
    pub fn shrink_and_save(&self, found: Found) -> Failure {
        let Found { counterexample: original, original: text, name, record, fresh } = found;
        let mut folder = FailureFolder::create(&self.plan.failures, &name);
        folder.save("original.in", text);
        folder.save_record(&record);
        // A jury that has been shown wrong gives no answer to keep.
        let is_jurys_fault =
            |found: &Counterexample| found.rejection.verdict == Verdict::JudgeError;
        if let Some(expected) = original.expected.as_ref().filter(|_| !is_jurys_fault(&original)) {
            folder.save("original.ans", expected);
        }
        let original_cells = total_cells(&original.cases);
        let shrunk = self.shrink(original, fresh);
        let minimal = &shrunk.counterexample;

        let input = minimal.input(&*self.jury.problem);
        let expected = self.expected(minimal, &input);
        let mut evidence =
            Evidence::new(&input, expected.as_deref().unwrap_or_default(), &minimal.output);
        evidence.case = minimal.rejection.case;
        folder.save("minimal.in", &input);
        if let Some(expected) = &expected {
            if !is_jurys_fault(minimal) {
                folder.save("minimal.ans", expected);
            }
            folder.save("expected.out", expected);
        }
        if let Some(twin) = &minimal.twin {
            folder.save("twin.txt", &twin.input);
        }
        folder.save("actual.out", &minimal.output);
        folder.save("stderr.txt", &minimal.stderr.text);
        if let Some(scene) = illustration::of_evidence(&self.jury.problem, &evidence) {
            folder.save("minimal.svg", svg::document(&scene).as_bytes());
        }
        let folder = folder.finish(self.observer);
        let can_be_repeated = !minimal.is_hung && !is_jurys_fault(minimal);
        let flaky = can_be_repeated && self.is_flaky(&shrunk);
        Failure {
            index: record.index,
            original_cells,
            minimal_cells: total_cells(&minimal.cases),
            evidence,
            folder: folder.as_ref().map(Name::spelled).unwrap_or_default(),
            twin: minimal
                .twin
                .as_ref()
                .map(|twin| Box::new(Evidence::new(&twin.input, &[], &twin.output))),
            unconfirmed: minimal.rejection.verdict == Verdict::WrongAnswer
                && self.jury.oracle.is_some()
                && !self.jury.has_second_opinion(),
            stderr: minimal.stderr.telling_lines(),
            whole_input: input,
            saved_in: folder.clone(),
            flaky,
            leaks_state: can_be_repeated
                && !flaky
                && self.or_warn(diagnosis::leaks_state(self.subject, minimal)).unwrap_or(false),
            ..Failure::new(&minimal.solver, minimal.rejection.clone())
        }
    }

    /// Shrinks, and saves nothing.
    pub fn minimal(&self, original: Counterexample, fresh: Option<FreshFiles>) -> Counterexample {
        self.shrink(original, fresh).counterexample
    }

    /// Once something is found, no later trouble may lose it.
    fn or_warn<T>(&self, outcome: Result<T>) -> Option<T> {
        let warn = |error: &anyhow::Error| self.observer.warn(&format!("{error:#}"));
        unless_cancelled(outcome).inspect_err(warn).ok()?
    }

    fn is_flaky(&self, shrunk: &Minimal) -> bool {
        let is_time_out = shrunk.counterexample.rejection.verdict == Verdict::TimeLimit;
        if is_time_out && shrunk.is_confirmed {
            return false;
        }
        shrunk.has_wavered
            || self
                .or_warn(diagnosis::is_flaky(self.subject, &shrunk.counterexample))
                .unwrap_or(false)
    }

    fn expected(&self, found: &Counterexample, input: &[u8]) -> Option<Vec<u8>> {
        if found.expected.is_some() {
            return found.expected.clone();
        }
        // A reference program has already been asked, if it is quick enough.
        self.jury.oracle.as_ref().filter(|oracle| !oracle.is_program())?;
        Some(self.jury.solve(input).ok()?.text)
    }

    fn shrink(&self, original: Counterexample, fresh: Option<FreshFiles>) -> Minimal {
        let unconfirmed = |counterexample: Counterexample| Minimal {
            counterexample,
            is_confirmed: false,
            has_wavered: false,
        };
        if original.is_hung || original.raw_input.is_some() {
            return unconfirmed(original);
        }
        let stage = Stage::of_search(self.observer, "shrinking", None, Some(self.plan.time));
        // A short time-out must be confirmed in full, and that has to fit the budget too.
        let is_time_out = original.rejection.verdict == Verdict::TimeLimit;
        let budget =
            if is_time_out { self.plan.time.saturating_sub(original.took) } else { self.plan.time };
        let fails = |cases: &[Case], stop: StopToken| {
            stage.show(0, &format!("at {} cells", total_cells(cases)));
            let found = self.subject.retry(cases, &original, Care::Quick, stop);
            found.ok().flatten().filter(|found| found.fails_like(&original))
        };
        let stop = StopToken::INTERRUPT.or_after(budget);
        let shrunk =
            Shrinker { material: self.jury, fails: &fails, stop, effort: usize::MAX, fresh }
                .shrink(&original.cases, original.suspect());
        let Some(shrunk) = shrunk.evidence else { return unconfirmed(original) };
        let confirmed =
            self.subject.retry(&shrunk.cases, &original, Care::Full, StopToken::INTERRUPT);
        match self.or_warn(confirmed) {
            Some(Some(confirmed)) if confirmed.fails_like(&original) => {
                Minimal { is_confirmed: true, ..unconfirmed(confirmed) }
            }
            // The jury has been shown wrong, so its word on the original is worth little.
            Some(Some(other)) if other.rejection.verdict == Verdict::JudgeError => {
                unconfirmed(other)
            }
            Some(None) if !is_time_out => Minimal { has_wavered: true, ..unconfirmed(original) },
            None if !is_time_out => unconfirmed(shrunk),
            _ => unconfirmed(original),
        }
    }
}
