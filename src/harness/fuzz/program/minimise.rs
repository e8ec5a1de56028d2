//! Makes a finding's input small. A valid file is shrunk on its structure and stays valid, and a
//! damaged one is cut down.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::examiner::{Build, Examiner, Trial};
use super::fault::{Fault, Site, Symptom};
use super::inputs::{Input, keeps_its_meaning};
use super::kinds::{Form, Harm};
use super::search::Finding;
use crate::harness::counterexample::Counterexample;
use crate::harness::fuzz::cut::cut_down;
use crate::harness::shrinker::{FreshFiles, Shrinker};
use crate::problems::{Case, file};
use crate::puzzle::{Rejection, Verdict};
use crate::system::interrupt::{self, IsCancelled};

/// Whether an input fails as the original did.
type Fails<'a> = &'a (dyn Fn(&Input, IsCancelled) -> bool + Sync);

struct Minimiser<'a> {
    examiner: &'a Examiner<'a>,
    finding: &'a Finding,
    short_time: Duration,
    deadline: Instant,
}

/// A smaller input that is confirmed to fail in the same place, if one is found in `time`.
pub(super) fn minimise(
    examiner: &Examiner,
    finding: &Finding,
    quickest: Duration,
    time: Duration,
) -> Result<Option<(Input, Fault)>> {
    let limit = examiner.plain.limits.time;
    let is_hang = finding.fault.symptom == Symptom::Harm(Harm::Hang);
    let is_growth = finding.fault.is_at_limit() && !is_hang;
    let short_time = if is_growth { limit } else { examiner.short_time(quickest) };
    let mut minimiser =
        Minimiser { examiner, finding, short_time, deadline: Instant::now() + time };
    let mut start = finding.shortest.as_ref().unwrap_or(&finding.input);
    while !minimiser.is_over() {
        let minimal = minimiser.minimal(start)?;
        if minimal.bytes == finding.input.bytes {
            break;
        }
        let confirmed = examiner.confirm(&minimal, &finding.fault)?;
        if let Some(fault) = confirmed.filter(|fault| fault.site == finding.fault.site) {
            return Ok(Some((minimal, fault)));
        }
        if is_hang && minimiser.short_time < limit {
            // A short run takes slow for endless, so longer ones may do better.
            minimiser.short_time = (minimiser.short_time * 4).min(limit);
        } else if start.bytes == finding.input.bytes {
            break;
        }
        start = &finding.input;
    }
    Ok(None)
}

impl Minimiser<'_> {
    fn is_over(&self) -> bool {
        interrupt::requested() || Instant::now() >= self.deadline
    }

    /// Where a quick run fails. That may be an address where a full one gives a line.
    fn site(&self, input: &Input, is_cancelled: IsCancelled) -> Option<Site> {
        let trial = Trial {
            build: Build::that_shows(&self.finding.fault),
            short_time: Some(self.short_time),
            is_cancelled: &|| is_cancelled() || self.is_over(),
        };
        Some(self.examiner.examine(input, None, trial).ok()?.fault()?.site)
    }

    fn minimal(&self, start: &Input) -> Result<Input> {
        let Some(site) = self.site(start, &|| false) else { return Ok(start.clone()) };
        let fails = |input: &Input, is_cancelled: IsCancelled| {
            self.site(input, is_cancelled).as_ref() == Some(&site)
        };
        if start.form != Form::Damaged {
            return self.shrunk(start, &fails);
        }
        let fails = |bytes: &[u8], is_cancelled: IsCancelled| {
            fails(&Input::damaged(bytes.to_vec()), is_cancelled)
        };
        Ok(Input::damaged(cut_down(start.bytes.clone(), self.deadline, &fails)))
    }

    fn shrunk(&self, start: &Input, fails: Fails) -> Result<Input> {
        let jury = self.examiner.jury;
        let problem = &*jury.problem;
        let spelled = |cases: &[Case]| {
            let input = Input::spelled(&file::write(problem, cases), start.form);
            input.filter(|input| keeps_its_meaning(jury, input))
        };
        // The shrinker looks only at a counterexample's cases.
        let holding = |cases: &[Case]| {
            Counterexample::new(cases, "", Rejection::new(Verdict::RuntimeError, String::new()))
        };
        let fails = |cases: &[Case], is_cancelled: IsCancelled| {
            fails(&spelled(cases)?, is_cancelled).then(|| holding(cases))
        };
        let is_spent = |_: usize| self.is_over();
        let original = file::read_in_order(problem, &start.clean)?;
        let shrinker =
            Shrinker { jury, fails: &fails, is_spent: &is_spent, fresh: FreshFiles::tiny(jury) };
        let shrunk = shrinker.shrink(holding(&original));
        Ok(spelled(&shrunk.cases).unwrap_or_else(|| start.clone()))
    }
}
