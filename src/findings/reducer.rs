//! The one reducer. It shrinks a finding with short runs, and has the jury confirm the result.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::shrinker::{Bytes, FreshFiles, Material, Shrinker};
use crate::exec::{CrashKind, CrashSite};
use crate::jury::{
    Check, Effort, Evaluation, Finding, Form, Jury, Legality, Subject, Symptom, Test, timeouts,
};
use crate::problem::{Case, Verdict, file, total_cells};
use crate::system::budget::Budget;
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::observer::{Observer, Stage};

/// Files of up to so many cells are remembered, so that none is run twice.
const TINY_CELLS: usize = 16;
/// A crash must come again this often in the same words.
const REPEATS: usize = 2;

pub(crate) struct Reducer<'a> {
    pub jury: &'a Jury,
    pub subject: &'a Subject,
    pub budget: Budget,
    pub observer: &'a dyn Observer,
    /// This bounds the cells that are tried in all, which unlike time always gives the same result.
    pub most_cells: usize,
    pub fresh: Option<FreshFiles<'a>>,
    /// This is a smaller input that seems to show the same failure, and is tried first.
    pub shorter: Option<&'a Finding>,
    /// Other findings crash at these sites, so this one must not wander there.
    pub other_sites: &'a [CrashSite],
}

/// The smallest finding that could be made of another.
pub(crate) struct Reduced {
    pub finding: Finding,
    /// It has failed a second time with all the time that it is allowed.
    pub(super) is_confirmed: bool,
    /// A smaller one failed once and then passed.
    pub(super) has_wavered: bool,
}

/// One way to go about it, which may end in an input that a full run does not confirm.
struct Descent<'a> {
    start: &'a Finding,
    /// This build screens the candidates, with this much time for each.
    subject: Subject,
    time: Duration,
}

impl Reduced {
    fn unconfirmed(finding: &Finding) -> Self {
        Self { finding: finding.clone(), is_confirmed: false, has_wavered: false }
    }
}

fn is_hang(finding: &Finding) -> bool {
    match &finding.bucket {
        Some(bucket) => bucket.symptom == Symptom::Crash(CrashKind::Hang),
        None => finding.verdict() == Verdict::TimeLimit,
    }
}

fn is_crash(finding: &Finding) -> bool {
    finding.bucket.as_ref().is_some_and(|bucket| bucket.is_crash())
}

impl<'a> Reducer<'a> {
    pub fn new(
        jury: &'a Jury,
        subject: &'a Subject,
        budget: Budget,
        observer: &'a dyn Observer,
    ) -> Self {
        let fresh = FreshFiles::tiny(jury);
        Self {
            jury,
            subject,
            budget,
            observer,
            most_cells: usize::MAX,
            fresh,
            shorter: None,
            other_sites: &[],
        }
    }

    /// A question may shrink to a verdict, but a verdict never to a question.
    pub fn reduce(&self, original: &Finding) -> Reduced {
        let is_jurys_fault = original.judge_error().is_some() && self.subject.program().is_some();
        // Any smaller input would be one that the statement may forbid.
        let must_stay = original.guess.is_none()
            && original.form != Form::Damaged
            && !self.jury.guesses.unread.is_empty();
        if original.is_hung || original.form == Form::AsSaved || is_jurys_fault || must_stay {
            return Reduced::unconfirmed(original);
        }
        let stage = Stage::of_search(self.observer, "shrinking", None, self.budget.left());
        // A short time-out must be confirmed in full, and that has to fit the budget too.
        let confirming =
            if original.verdict() == Verdict::TimeLimit { original.took } else { Duration::ZERO };
        let budget =
            self.budget.another(self.budget.left().map(|left| left.saturating_sub(confirming)));
        for descent in self.descents(original) {
            let Some(small) = self.descend(&descent, &stage, budget.stop()) else { continue };
            if small.bytes() == original.bytes() {
                break;
            }
            match self.or_warn(self.confirm(&small, original, &descent.subject)) {
                Some(Some(found)) if self.is_like(&found, original) => {
                    return Reduced { finding: found, is_confirmed: true, has_wavered: false };
                }
                // The jury has been shown wrong, so its word on the original is worth little.
                Some(Some(found)) if found.judge_error().is_some() => {
                    return Reduced::unconfirmed(&found);
                }
                _ if is_hang(original) || original.bucket.is_some() => {}
                Some(None) => {
                    return Reduced { has_wavered: true, ..Reduced::unconfirmed(original) };
                }
                None => return Reduced::unconfirmed(&small),
                Some(Some(_)) => {}
            }
        }
        Reduced::unconfirmed(original)
    }

    /// Once something is found, no later trouble may lose it.
    pub(super) fn or_warn<T>(&self, outcome: Result<T>) -> Option<T> {
        let warn = |error: &anyhow::Error| self.observer.warn(&format!("{error:#}"));
        unless_cancelled(outcome).inspect_err(warn).ok()?
    }

    /// The quickest come first.
    fn descents<'b>(&'b self, original: &'b Finding) -> Vec<Descent<'b>> {
        let builds = if is_crash(original) {
            self.subject.each_build()
        } else {
            vec![self.subject.without_sanitizers()]
        };
        let time = self.screening_time(original);
        let descent = |start: &'b Finding, build: &Subject, time: Duration| Descent {
            start,
            subject: build.clone(),
            time,
        };
        let mut descents =
            Vec::from_iter(self.shorter.map(|start| descent(start, &builds[0], time)));
        descents.extend(builds.iter().map(|build| descent(original, build, time)));
        // A short run takes slow for endless, so longer ones may do better.
        if let Some(program) = self.subject.program().filter(|_| is_hang(original)) {
            let longer = std::iter::successors(Some(time), |&time| timeouts::longer(program, time));
            descents.extend(longer.skip(1).map(|time| descent(original, &builds[0], time)));
        }
        descents
    }

    pub(super) fn screening_time(&self, original: &Finding) -> Duration {
        match &original.bucket {
            _ if is_hang(original) => self.subject.short_time(Duration::ZERO),
            Some(bucket) if bucket.is_at_limit() => self.subject.time_limit(),
            // A sanitizer's report takes far longer than the run that it is about.
            Some(_) => self.subject.short_time(Duration::ZERO),
            None => self.subject.short_time(original.took),
        }
    }

    /// Gives None if the descent's own start does not fail, or there is no time.
    fn descend(&self, descent: &Descent, stage: &Stage, stop: StopToken) -> Option<Finding> {
        stop.check().ok()?;
        let Descent { start, subject, time } = descent;
        let screen = |cases: &[Case], stop: StopToken| {
            let evaluation = self.evaluate_like(start, cases, subject, Effort::Screen(*time), stop);
            evaluation.ok().flatten()?.finding()
        };
        let cases = match start.form {
            Form::Damaged => vec![Case::of_bytes(start.bytes().to_vec())],
            _ => start.cases.clone(),
        };
        // A short run's site may be an address where a full one gives a line.
        let model =
            if start.bucket.is_some() { screen(&cases, stop)? } else { Finding::clone(start) };
        let is_steady = |cases: &[Case], first: &Finding, stop: StopToken| {
            (0..REPEATS).all(|_| {
                screen(cases, stop)
                    .is_some_and(|again| again.rejection.reason == first.rejection.reason)
            })
        };
        // Cutting a file short leaves variables unset, and a crash that is luck would not replay.
        let must_be_steady = model.bucket.as_ref().is_some_and(|bucket| !bucket.is_at_limit())
            && is_steady(&cases, &model, stop);
        // There are few tiny files, so new ones often repeat those that have been tried.
        let tried_in_vain = Mutex::new(HashSet::new());
        let tried_in_vain = || tried_in_vain.lock().unwrap_or_else(PoisonError::into_inner);
        let fails = |cases: &[Case], stop: StopToken| {
            stage.show(0, &format!("at {} cells", total_cells(cases)));
            let is_tiny = start.form != Form::Damaged && total_cells(cases) <= TINY_CELLS;
            let text = is_tiny.then(|| file::write(&*self.jury.problem, cases));
            if text.as_ref().is_some_and(|text| tried_in_vain().contains(text)) {
                return None;
            }
            let found = screen(cases, stop).filter(|found| {
                self.is_like(found, &model) && (!must_be_steady || is_steady(cases, found, stop))
            });
            tried_in_vain().extend(text.filter(|_| found.is_none() && !stop.is_due()));
            found
        };
        let (material, fresh): (&dyn Material, _) = match start.form {
            Form::Damaged => (&Bytes, None),
            _ => (self.jury, self.fresh.as_ref()),
        };
        let shrinker =
            Shrinker { material, fails: &fails, stop, most_cells: self.most_cells, fresh };
        Some(shrinker.shrink(&cases, start.suspect()).evidence.unwrap_or(model))
    }

    fn confirm(
        &self,
        small: &Finding,
        original: &Finding,
        screened_by: &Subject,
    ) -> Result<Option<Finding>> {
        let cases = match small.form {
            Form::Damaged => vec![Case::of_bytes(small.bytes().to_vec())],
            _ => small.cases.clone(),
        };
        let evaluation = self.evaluate_like(
            original,
            &cases,
            screened_by,
            Effort::Confirm,
            StopToken::INTERRUPT,
        )?;
        Ok(evaluation.and_then(Evaluation::finding))
    }

    /// Gives `cases` the form and the check of `model`. It gives None if they cannot take that form.
    pub(super) fn evaluate_like(
        &self,
        model: &Finding,
        cases: &[Case],
        subject: &Subject,
        effort: Effort,
        stop: StopToken,
    ) -> Result<Option<Evaluation>> {
        let jury = self.jury;
        if model.form == Form::Damaged {
            return jury.evaluate(subject, Test::damaged(cases[0].bytes()), effort, stop).map(Some);
        }
        let check = match (model.check(), &model.expected, effort) {
            // The reference is likely to be too slow for this file too.
            (Check::Ending, None, Effort::Screen(_)) if jury.size_limits().is_none() => {
                Check::EndingAlone
            }
            (Check::Ending, Some(_), Effort::Confirm) => Check::Reference(None),
            (check, ..) => check,
        };
        let input = file::write(&*jury.problem, cases);
        let mut test = Test::generated(&input, cases, check);
        // A verdict on an input that breaks a guess means that the user has vouched for its kind.
        if model.guess.is_none() && jury.guesses.broken_by(&model.cases).is_some() {
            test.legality = Legality::Given;
        }
        let Form::Variant(variant) = model.form else {
            return jury.evaluate(subject, test, effort, stop).map(Some);
        };
        let bytes = file::variant_of(&*jury.problem, &input, variant);
        bytes
            .map(|bytes| jury.evaluate(subject, test.in_form(model.form, &bytes), effort, stop))
            .transpose()
    }

    fn is_like(&self, found: &Finding, model: &Finding) -> bool {
        (found.guess.is_none() || model.guess.is_some())
            && (found.fails_like(model) || self.may_stand_for(found, model))
    }

    /// A crash at no known line may turn into any crash that is not another finding. It may also
    /// turn into any overrun, since a long one wrecks the stack and a short one gives the line.
    fn may_stand_for(&self, found: &Finding, model: &Finding) -> bool {
        let Some((own, models)) = found.bucket.as_ref().zip(model.bucket.as_ref()) else {
            return false;
        };
        let is_free = !self.other_sites.contains(&own.site) || found.stderr.has("-buffer-overflow");
        models.is_crash() && models.line().is_none() && own.is_crash() && is_free
    }
}
