//! Sorts what the runs show into findings, each of which is confirmed and reported once.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::skip::{Skip, is_allowed};
use crate::exec::CrashSite;
use crate::jury::{Bucket, Effort, Evaluation, Finding, Form, Jury, Outcome, Subject};
use crate::system::budget::Budget;
use crate::system::interrupt::{self, StopToken};

/// Once so many runs at a limit have turned out to be known findings, no more are confirmed.
const MAX_ECHOES: u32 = 3;

/// A confirmed finding, with the other inputs that showed it.
pub(super) struct Bug {
    pub finding: Finding,
    /// So many inputs were tried before it.
    pub index: u64,
    /// So many inputs showed it.
    pub times: u64,
    /// These are its own site, and those that short runs gave for it.
    pub sites: Vec<CrashSite>,
    /// This is a shorter input that showed it in a short run.
    pub shortest: Option<Finding>,
    /// This is the file that it came from, if it was not made in this run.
    pub saved_as: Option<PathBuf>,
}

/// Suspicions are taken for one if they have the same form and bucket, and both or neither break a guess.
type Key = (Form, Option<Bucket>, bool);

/// Says what came of confirming suspicions with one key.
#[derive(Clone, Copy)]
enum Followed {
    /// They are the bug with this number.
    To(usize),
    /// So many times one turned out to be a known bug of another kind.
    Open { echoes: u32 },
}

pub(super) struct Triage<'a> {
    pub jury: &'a Jury,
    pub subject: &'a Subject,
    pub skipped: &'a [Skip],
    pub most_inputs: u64,
    pub most_bugs: usize,
    pub bugs: Vec<Bug>,
    pub inputs: u64,
    pub refused: u64,
    followed: HashMap<Key, Followed>,
}

impl Bug {
    fn count(&mut self, other: Finding) {
        self.times += 1;
        if other.bytes().len() < self.shortest.as_ref().unwrap_or(&self.finding).bytes().len() {
            self.shortest = Some(other);
        }
    }
}

impl<'a> Triage<'a> {
    pub fn new(
        jury: &'a Jury,
        subject: &'a Subject,
        skipped: &'a [Skip],
        most_inputs: Option<u64>,
        most_bugs: usize,
    ) -> Self {
        let (bugs, inputs, refused, followed) = Default::default();
        let most_inputs = most_inputs.unwrap_or(u64::MAX);
        Self { jury, subject, skipped, most_inputs, most_bugs, bugs, inputs, refused, followed }
    }

    pub fn is_done(&self) -> bool {
        self.inputs >= self.most_inputs
            || self.bugs.len() >= self.most_bugs
            || interrupt::requested()
    }

    /// Takes in a short run. Once the `budget` is spent, a suspicion that was not borne out before
    /// is not tried again.
    pub fn take(&mut self, screened: Evaluation, budget: Budget) -> Result<()> {
        if self.is_done() || matches!(screened.outcome, Outcome::Discard(_)) {
            return Ok(());
        }
        self.refused += u64::from(screened.is_pass() && screened.ending.is_some());
        if let Some(suspicion) = screened.finding().filter(|found| !is_allowed(found, self.skipped))
        {
            self.follow(suspicion, budget)?;
        }
        self.inputs += 1;
        Ok(())
    }

    fn follow(&mut self, suspicion: Finding, budget: Budget) -> Result<()> {
        let key = (suspicion.form, suspicion.bucket.clone(), suspicion.guess.is_some());
        let mut echoes =
            match self.known(&suspicion).map(Followed::To).or(self.followed.get(&key).copied()) {
                Some(Followed::To(number)) => {
                    self.bugs[number].count(suspicion);
                    return Ok(());
                }
                Some(Followed::Open { echoes }) if echoes >= MAX_ECHOES || budget.is_spent() => {
                    return Ok(());
                }
                Some(Followed::Open { echoes }) => echoes,
                None => 0,
            };
        let is_crash = suspicion.bucket.as_ref().is_some_and(Bucket::is_crash);
        let subject =
            if is_crash { self.subject.clone() } else { self.subject.without_sanitizers() };
        let confirmed = self.jury.evaluate(
            &subject,
            suspicion.test(),
            Effort::Confirm,
            StopToken::INTERRUPT,
        )?;
        if let Some(number) = confirmed.finding().and_then(|found| self.add(found, None)) {
            // A crash is at the same place each time, but a run may be slow for many reasons.
            if let Some(bucket) = suspicion.bucket.filter(|bucket| !bucket.is_at_limit()) {
                self.bugs[number].sites.push(bucket.site);
                self.followed.insert(key, Followed::To(number));
                return Ok(());
            }
            echoes += u32::from(self.bugs[number].times > 1);
        }
        self.followed.insert(key, Followed::Open { echoes });
        Ok(())
    }

    fn known(&self, finding: &Finding) -> Option<usize> {
        let is_same = |known: &Finding| {
            known.fails_like(finding) && known.guess.is_some() == finding.guess.is_some()
        };
        self.bugs.iter().position(|bug| is_same(&bug.finding))
    }

    /// Adds a confirmed finding. It gives the number of its bug, unless the user allows it.
    pub fn add(&mut self, finding: Finding, saved_as: Option<PathBuf>) -> Option<usize> {
        if is_allowed(&finding, self.skipped) {
            return None;
        }
        if let Some(number) = self.known(&finding) {
            self.bugs[number].count(finding);
            return Some(number);
        }
        let sites = Vec::from_iter(finding.bucket.as_ref().map(|bucket| bucket.site.clone()));
        self.bugs.push(Bug {
            finding,
            index: self.inputs,
            times: 1,
            sites,
            shortest: None,
            saved_as,
        });
        Some(self.bugs.len() - 1)
    }

    /// Gives the bugs on valid files first, without those that another one explains.
    pub fn into_bugs(self) -> Vec<Bug> {
        let on_clean_files = self.bugs.iter().map(|bug| &bug.finding);
        let on_clean_files: Vec<Finding> =
            on_clean_files.filter(|found| found.form == Form::Clean).cloned().collect();
        let mut bugs = self.bugs;
        bugs.retain(|bug| !on_clean_files.iter().any(|clean| explains(clean, &bug.finding)));
        bugs.sort_by_key(|bug| bug.finding.form == Form::Damaged);
        bugs
    }
}

/// Whether `other` adds nothing to a finding on a `clean` file.
fn explains(clean: &Finding, other: &Finding) -> bool {
    let Some((own, theirs)) = clean.bucket.as_ref().zip(other.bucket.as_ref()) else {
        return false;
    };
    own.is_like(theirs)
        && match (&clean.guess, other.form) {
            (None, form) => form == Form::Damaged || other.guess.is_some(),
            // More white space makes a row longer, so it overruns an array of the guessed size too.
            (Some(_), form) => matches!(form, Form::Variant(_)) && own.is_crash(),
        }
}
