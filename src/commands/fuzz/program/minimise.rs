//! Makes a finding's input small. A valid file is shrunk on its structure and stays valid, and a
//! damaged one is cut down.

use std::time::Duration;

use anyhow::Result;

use super::examiner::{Build, Examiner, Trial};
use super::fault::{Fault, Site, Symptom};
use super::inputs::{Input, keeps_its_meaning};
use super::kinds::{Form, Harm};
use super::search::Finding;
use crate::findings::shrinker::{Shrinker, shrink_bytes};
use crate::problem::{Case, file};
use crate::system::interrupt::StopToken;

/// How often an input must fail again in the same words.
const REPEATS: usize = 2;

/// Whether an input fails as the original did.
type Fails<'a> = &'a (dyn Fn(&Input, StopToken) -> bool + Sync);

/// One way to go about it, which may end in an input that a full run does not confirm.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    start: &'a Input,
    build: Build,
    short_time: Duration,
}

struct Minimiser<'a> {
    examiner: &'a Examiner<'a>,
    finding: &'a Finding,
    all_findings: &'a [Finding],
    stop: StopToken<'a>,
}

/// A smaller input that is confirmed to fail in the same place, if one is found in `time`.
pub(super) fn minimise(
    examiner: &Examiner,
    finding: &Finding,
    all_findings: &[Finding],
    quickest: Duration,
    time: Duration,
) -> Result<Option<(Input, Fault)>> {
    let minimiser =
        Minimiser { examiner, finding, all_findings, stop: StopToken::INTERRUPT.or_after(time) };
    for attempt in attempts(examiner, finding, quickest) {
        if minimiser.stop.is_due() {
            break;
        }
        let Some(minimal) = minimiser.minimal(attempt)? else { continue };
        if minimal.bytes == finding.input.bytes {
            break;
        }
        let confirmed = examiner.examine_in_full(&minimal, attempt.build)?.fault();
        if let Some(fault) = confirmed.filter(|fault| minimiser.is_alike(fault, &finding.fault)) {
            return Ok(Some((minimal, fault)));
        }
    }
    Ok(None)
}

/// The quickest come first.
fn attempts<'a>(examiner: &Examiner, finding: &'a Finding, quickest: Duration) -> Vec<Attempt<'a>> {
    let limit = examiner.plain.limits.time;
    let is_hang = finding.fault.symptom == Symptom::Harm(Harm::Hang);
    let is_growth = finding.fault.is_at_limit() && !is_hang;
    let mut short_time = if is_growth { limit } else { examiner.short_time(quickest) };
    let usual =
        Attempt { start: &finding.input, build: Build::that_shows(&finding.fault), short_time };
    let from_shortest = finding.shortest.as_ref().map(|start| Attempt { start, ..usual });
    let mut attempts: Vec<Attempt> = from_shortest.into_iter().chain([usual]).collect();
    // A short run takes slow for endless, so longer ones may do better.
    while is_hang && short_time < limit {
        short_time = (short_time * 4).min(limit);
        attempts.push(Attempt { short_time, ..usual });
    }
    // An unset variable holds something else in each build.
    if usual.build == Build::Sanitized {
        attempts.extend([Build::Traced, Build::Plain].map(|build| Attempt { build, ..usual }));
    }
    attempts
}

impl Minimiser<'_> {
    /// A crash at no known line may turn into any crash that is not another finding. It may also
    /// turn into any overrun, since a long one wrecks the stack and a short one gives the line.
    fn is_alike(&self, fault: &Fault, original: &Fault) -> bool {
        let is_new = |site: &Site| !self.all_findings.iter().any(|each| each.sites.contains(site));
        let is_own_or_new = self.finding.sites.contains(&fault.site) || is_new(&fault.site);
        let may_change = self.finding.fault.is_crash_at_unknown_line() && fault.is_crash();
        fault.site == original.site || may_change && (is_own_or_new || fault.is_overrun())
    }

    /// What a quick run shows. Its site may be an address where a full one gives a line.
    fn fault(&self, input: &Input, attempt: Attempt, stop: StopToken) -> Option<Fault> {
        let trial = Trial { build: attempt.build, short_time: Some(attempt.short_time), stop };
        self.examiner.examine(input, None, trial).ok()?.fault()
    }

    /// None if the attempt's own start does not fail.
    fn minimal(&self, attempt: Attempt) -> Result<Option<Input>> {
        let start = attempt.start;
        let Some(original) = self.fault(start, attempt, self.stop) else {
            return Ok(None);
        };
        let is_steady = |input: &Input, first: &Fault, stop: StopToken| {
            let again = || self.fault(input, attempt, stop);
            (0..REPEATS).all(|_| again().is_some_and(|fault| fault.reason == first.reason))
        };
        // Cutting a file short leaves variables unset, and a crash that is luck would not replay.
        let must_be_steady = !original.is_at_limit() && is_steady(start, &original, self.stop);
        let fails = |input: &Input, stop: StopToken| {
            self.fault(input, attempt, stop).is_some_and(|fault| {
                self.is_alike(&fault, &original)
                    && (!must_be_steady || is_steady(input, &fault, stop))
            })
        };
        if start.form != Form::Damaged {
            return self.shrunk(start, &fails).map(Some);
        }
        let fails = |bytes: &[u8], stop: StopToken| fails(&Input::damaged(bytes.to_vec()), stop);
        Ok(Some(Input::damaged(shrink_bytes(start.bytes.clone(), self.stop, &fails))))
    }

    fn shrunk(&self, start: &Input, fails: Fails) -> Result<Input> {
        let jury = self.examiner.jury;
        let problem = &*jury.problem;
        let spelled = |cases: &[Case]| {
            let input = Input::spelled(&file::write(problem, cases), start.form);
            input.filter(|input| keeps_its_meaning(jury, input))
        };
        let fails =
            |cases: &[Case], stop: StopToken| spelled(cases).filter(|input| fails(input, stop));
        let original = file::read_in_order(problem, &start.clean)?;
        let shrinker = Shrinker { stop: self.stop, ..Shrinker::of_cases(jury, &fails) };
        let shrunk = shrinker.shrink(&original, original.len().saturating_sub(1));
        Ok(shrunk.evidence.unwrap_or_else(|| start.clone()))
    }
}
