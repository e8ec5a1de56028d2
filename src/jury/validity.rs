//! The guarantees of a statement that only a program can check.

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_128;

use super::checker::one_line;
use super::{Expected, Jury};
use crate::exec::{Job, Tool};
use crate::problem::size_limits::Checking;
use crate::problem::{Case, JudgeError, Verdict, file};
use crate::system::interrupt::StopToken;
use crate::text::Tokens;

/// The memory of earlier results is emptied when it has this many.
const MAX_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub(crate) struct Validity {
    validators: Vec<Validator>,
    /// The words that the reference's answer to a valid case does not end with.
    pub discard: Option<String>,
    /// By the hash of a case as a file: why it is not valid, if it is not. The shrinker and the
    /// generators use the same cases many times.
    remembered: Mutex<HashMap<u128, Option<String>>>,
}

#[derive(Clone)]
pub(crate) struct Validator {
    pub tool: Arc<Tool>,
    pub flags: Vec<String>,
    /// The exit status that says that an input is valid. None for both 0 and 42.
    pub valid_status: Option<i32>,
}

impl Validator {
    /// Why it refuses `file`, if it does.
    pub fn ask(&self, file: &[u8], stop: StopToken) -> Result<Option<String>> {
        self.objection(self.tool.job(file, stop))
    }

    fn objection(&self, job: Job) -> Result<Option<String>> {
        let arguments: Vec<OsString> = self.flags.iter().map(OsString::from).collect();
        let run = self.tool.program()?.run(Job { arguments: &arguments, ..job })?;
        if run.status.is_some_and(|status| {
            self.valid_status.map_or(matches!(status, 0 | 42), |valid| status == valid)
        }) {
            return Ok(None);
        }
        let title = self.tool.title();
        let why = match (run.rejection, run.output.trim_ascii()) {
            (Some(rejection), _)
                if rejection.verdict.is_limit() || rejection.verdict == Verdict::JudgeError =>
            {
                bail!(JudgeError::new(format!("{title} failed: {}", rejection.reason)))
            }
            (_, said @ [_, ..]) if run.stderr.text.trim_ascii().is_empty() => one_line(said),
            (Some(rejection), _) => rejection.reason,
            (None, _) => "it exited with status 0, and not with 42".to_owned(),
        };
        Ok(Some(format!("{title} refuses it: {why}")))
    }
}

impl Validity {
    pub fn new(validators: Vec<Validator>, discard: Option<String>) -> Self {
        Self { validators, discard, remembered: Mutex::default() }
    }

    /// Whether checking a case takes a run of a program.
    pub fn is_costly(&self) -> bool {
        self.has_validator() || self.discard.is_some()
    }

    fn remembered(&self) -> MutexGuard<'_, HashMap<u128, Option<String>>> {
        self.remembered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says why `discard` rules out a case that has this right `answer`, if it does.
    pub(super) fn objection_to(&self, answer: &[u8]) -> Option<String> {
        let discard = self.discard.as_ref()?;
        let words: Vec<&[u8]> = Tokens::exact(answer).collect();
        let ending: Vec<&[u8]> = Tokens::exact(discard.as_bytes()).collect();
        words.ends_with(&ending).then(|| format!("the reference's answer ends with `{discard}`"))
    }

    pub fn has_validator(&self) -> bool {
        !self.validators.is_empty()
    }
}

impl Jury {
    /// Why a validator refuses `file`, if one does.
    pub fn ask_validator(&self, file: &[u8], stop: StopToken) -> Result<Option<String>> {
        let objection = |each: &Validator| {
            each.objection(Job { may_refuse: self.only_screens, ..each.tool.job(file, stop) })
        };
        self.validity.validators.iter().find_map(|each| objection(each).transpose()).transpose()
    }

    /// Why a case that meets its problem's own rules is still not valid, if it is not.
    pub fn objection_to_case(&self, case: &Case, stop: StopToken) -> Result<Option<String>> {
        if !self.validity.is_costly() {
            return Ok(None);
        }
        let text = file::write_one(&*self.problem, case);
        if self.is_unvetted(std::slice::from_ref(case)) {
            return self.ask_validator(&text, stop);
        }
        let key = xxh3_128(&text);
        if let Some(known) = self.validity.remembered().get(&key) {
            return Ok(known.clone());
        }
        let objection = match self.ask_validator(&text, stop)? {
            None => self.objection_to_answer(&text, stop)?,
            refusal => refusal,
        };
        let mut remembered = self.validity.remembered();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(key, objection.clone());
        Ok(objection)
    }

    /// Whether `cases` are taken without asking the reference whether `discard` rules them out.
    pub(super) fn is_unvetted(&self, cases: &[Case]) -> bool {
        self.tries_unvetted
            && self.validity.discard.is_some()
            && self.checking(cases) == Checking::Never
    }

    /// A case on which the reference crashes passes here, to be counted as such when it is used.
    fn objection_to_answer(&self, file: &[u8], stop: StopToken) -> Result<Option<String>> {
        if self.validity.discard.is_none() {
            return Ok(None);
        }
        ensure!(self.oracle.is_some(), "`discard` needs a reference");
        Ok(match self.ask(file, None, stop)? {
            Expected::Known(answers) => self.validity.objection_to(&answers.text),
            Expected::TooLarge(_) => {
                Some("it is too large for the reference to say whether it has an answer".to_owned())
            }
            Expected::Unasked | Expected::Failed(_) => None,
        })
    }

    /// The same for each case alone, and then for the whole file.
    pub fn objection_to_file(&self, cases: &[Case], stop: StopToken) -> Result<Option<String>> {
        if !self.validity.is_costly() {
            return Ok(None);
        }
        for (index, case) in cases.iter().enumerate() {
            match self.objection_to_case(case, stop)? {
                Some(why) if cases.len() > 1 => {
                    return Ok(Some(format!("case {} alone: {why}", index + 1)));
                }
                Some(why) => return Ok(Some(why)),
                None => {}
            }
        }
        if cases.len() == 1 {
            return Ok(None);
        }
        self.ask_validator(&file::write(&*self.problem, cases), stop)
    }

    /// Whether a file that the user gave meets every rule but those that are only guessed.
    pub fn may_be_legal(&self, cases: &[Case], stop: StopToken) -> Result<bool> {
        Ok(self.keeps_known_rules(cases) && self.objection_to_file(cases, stop)?.is_none())
    }

    pub(super) fn keeps_known_rules(&self, cases: &[Case]) -> bool {
        self.problem.is_valid(cases)
            || self.guesses.rules().is_some_and(|rules| cases.iter().all(&rules.keeps_known_rules))
    }

    /// Whether `cases` make a file that meets every rule.
    pub fn is_valid(&self, cases: &[Case], stop: StopToken) -> Result<bool> {
        Ok(self.problem.is_valid(cases) && self.objection_to_file(cases, stop)?.is_none())
    }
}
