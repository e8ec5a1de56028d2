//! Tries sets of inputs on every core, and gathers what they show in order, so that the number of
//! threads does not change the findings.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::examiner::{Build, Examiner, Outcome, Trial};
use super::fault::{Fault, Site};
use super::inputs::{Input, Inputs};
use super::kinds::Form;
use crate::system::interrupt::{self, StopToken};
use crate::system::ordered;

pub(super) const MAX_FINDINGS: usize = 10;
/// With no valid file in so many draws, there will be none.
const MAX_EMPTY_SETS: u64 = 200;
/// Once so many runs at a limit have turned out to be known crashes, no more are followed up.
const MAX_ECHOES: u32 = 3;

/// Faults are one finding if this is the same.
pub(super) type Key = (Form, Site);

pub(super) struct Finding {
    pub index: u64,
    pub input: Input,
    pub fault: Fault,
    /// How many inputs showed it.
    pub times: u64,
    /// Its own site, and those that quick runs gave for it.
    pub sites: Vec<Site>,
    /// A shorter input that showed it in a quick run.
    pub shortest: Option<Input>,
    /// The file that it came from, if it was not made in this run.
    pub saved_as: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub(super) struct Until {
    pub inputs: Option<u64>,
    pub deadline: Option<Instant>,
}

pub(super) struct Search<'a> {
    examiner: &'a Examiner<'a>,
    pub findings: Vec<Finding>,
    pub inputs: u64,
    pub refused: u64,
    /// About the least that a run takes.
    pub quickest: Option<Duration>,
    /// What came of the suspicions that were tried in full.
    leads: HashMap<Key, Lead>,
}

#[derive(Clone, Copy)]
enum Lead {
    /// It is the finding with this number.
    Confirmed(usize),
    /// So many times it turned out to be a finding of another kind.
    Open { echoes: u32 },
}

/// The inputs of one set that were run.
#[derive(Default)]
struct TriedSet {
    outcomes: Vec<(Input, Outcome)>,
    valid_took: Option<Duration>,
}

impl Finding {
    /// Takes note of another input that shows it.
    fn count(&mut self, input: Input) {
        self.times += 1;
        if input.bytes.len() < self.shortest.as_ref().unwrap_or(&self.input).bytes.len() {
            self.shortest = Some(input);
        }
    }
}

impl Until {
    pub fn is_late(&self) -> bool {
        interrupt::requested() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl<'a> Search<'a> {
    pub fn new(examiner: &'a Examiner<'a>) -> Self {
        let (findings, leads) = Default::default();
        Self { examiner, findings, inputs: 0, refused: 0, quickest: None, leads }
    }

    /// Tries a file in full, and gives what came of it if that is no fault.
    pub fn try_saved(&mut self, path: PathBuf) -> Result<Option<Outcome>> {
        let mut input = Input::load(&path, self.examiner.jury)?;
        let mut outcome = self.examiner.examine_in_full(&input, Build::Sanitized)?;
        if let (Outcome::Excused, Form::Respelled(_)) = (&outcome, input.form) {
            input = Input { form: Form::Valid, bytes: input.clean.clone(), ..input };
            let clean = self.examiner.examine_in_full(&input, Build::Sanitized)?;
            outcome = clean.fault().map_or(outcome, |fault| Outcome::Failed(Box::new(fault)));
        }
        let Outcome::Failed(fault) = outcome else { return Ok(Some(outcome)) };
        self.add(input, *fault, Some(path));
        Ok(None)
    }

    /// `progress` gets the number of inputs tried.
    pub fn run(
        &mut self,
        inputs: &Inputs,
        until: Until,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<()> {
        let examiner = self.examiner;
        // The first set is finished whatever the time, so that no pass rests on nothing.
        let has_tried = AtomicBool::new(false);
        let work = |number: u64, _: StopToken| {
            let deadline = until.deadline.filter(|_| number > 0 && has_tried.load(Relaxed));
            Ok((number, try_set(examiner, inputs, number, Until { deadline, ..until })?))
        };
        ordered::for_each(0.., StopToken::INTERRUPT, work, |(number, set)| {
            self.absorb(set, until)?;
            has_tried.store(self.inputs > 0, Relaxed);
            ensure!(
                self.inputs > 0 || number < MAX_EMPTY_SETS,
                "no valid file of {} could be made; `mazebench gen` says why",
                examiner.jury.problem.name()
            );
            progress(self.inputs);
            ordered::break_if(self.is_done(until) || self.inputs > 0 && until.is_late())
        })
    }

    fn is_done(&self, until: Until) -> bool {
        let has_enough = until.inputs.is_some_and(|most| self.inputs >= most);
        has_enough || self.findings.len() >= MAX_FINDINGS || interrupt::requested()
    }

    fn absorb(&mut self, set: TriedSet, until: Until) -> Result<()> {
        self.quickest = self.quickest.into_iter().chain(set.valid_took).min();
        for (input, outcome) in set.outcomes {
            if self.is_done(until) {
                break;
            }
            match outcome {
                Outcome::Passed | Outcome::Excused => {}
                Outcome::Refused => self.refused += 1,
                Outcome::Failed(suspicion) => self.follow_up(input, &suspicion, until)?,
            }
            self.inputs += 1;
        }
        Ok(())
    }

    fn follow_up(&mut self, input: Input, suspicion: &Fault, until: Until) -> Result<()> {
        let key = (input.form, suspicion.site.clone());
        let lead = self.known(&key).map(Lead::Confirmed).or(self.leads.get(&key).copied());
        let mut echoes = match lead {
            Some(Lead::Confirmed(number)) => {
                self.findings[number].count(input);
                return Ok(());
            }
            Some(Lead::Open { echoes }) if echoes >= MAX_ECHOES || until.is_late() => return Ok(()),
            Some(Lead::Open { echoes }) => echoes,
            None => 0,
        };
        if let Some(fault) = self.examiner.confirm(&input, suspicion)? {
            let number = self.add(input, fault, None);
            // A crash is at the same place each time, but a run may be slow for many reasons.
            if !suspicion.is_at_limit() {
                self.findings[number].sites.push(suspicion.site.clone());
                self.leads.insert(key, Lead::Confirmed(number));
                return Ok(());
            }
            echoes += u32::from(self.findings[number].times > 1);
        }
        self.leads.insert(key, Lead::Open { echoes });
        Ok(())
    }

    fn known(&self, (form, site): &Key) -> Option<usize> {
        self.findings
            .iter()
            .position(|known| known.input.form == *form && known.fault.site == *site)
    }

    /// Gives the number of its finding, which may be an old one.
    fn add(&mut self, input: Input, fault: Fault, saved_as: Option<PathBuf>) -> usize {
        if let Some(number) = self.known(&(input.form, fault.site.clone())) {
            self.findings[number].count(input);
            return number;
        }
        let index = self.inputs;
        let sites = vec![fault.site.clone()];
        let finding = Finding { index, input, fault, times: 1, sites, shortest: None, saved_as };
        self.findings.push(finding);
        self.findings.len() - 1
    }

    /// Those on valid files come first. Where one of them crashes, a damaged file adds nothing.
    pub fn into_findings(self) -> Vec<Finding> {
        let is_damaged = |finding: &Finding| finding.input.form == Form::Damaged;
        let (mut damaged, mut findings): (Vec<_>, Vec<_>) =
            self.findings.into_iter().partition(is_damaged);
        damaged.retain(|finding| {
            let is_alike = |other: &Finding| {
                other.input.form == Form::Valid && other.fault.site == finding.fault.site
            };
            !findings.iter().any(is_alike)
        });
        findings.append(&mut damaged);
        findings
    }
}

fn try_set(examiner: &Examiner, inputs: &Inputs, number: u64, until: Until) -> Result<TriedSet> {
    if until.is_late() {
        return Ok(TriedSet::default());
    }
    let mut inputs = inputs.set(number)?.into_iter();
    let Some(valid) = inputs.next() else { return Ok(TriedSet::default()) };
    let within =
        |time: Duration| Trial { short_time: Some(time), ..Trial::in_full(Build::Sanitized) };
    let trial = within(examiner.plain.limits.time);
    let clean = examiner.run(&valid.bytes, trial)?;
    let mut outcomes = vec![(valid, examiner.rule_on_ending(Form::Valid, &clean, trial))];
    if clean.timed_out() {
        return Ok(TriedSet { outcomes, valid_took: None });
    }
    let trial = within(examiner.short_time(clean.wall));
    for input in inputs.take_while(|_| !until.is_late()) {
        let outcome = examiner.examine(&input, Some(&clean), trial)?;
        outcomes.push((input, outcome));
    }
    Ok(TriedSet { outcomes, valid_took: Some(clean.wall) })
}
