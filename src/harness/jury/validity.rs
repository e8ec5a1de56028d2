//! The guarantees of a statement that only a program can check.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};
use xxhash_rust::xxh3::xxh3_128;

use super::Jury;
use super::checker::one_line;
use crate::exec::{Job, Timing, Tool};
use crate::problems::{Case, file};
use crate::system::interrupt::IsCancelled;

/// The memory of earlier results is emptied when it has this many.
const MAX_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub(crate) struct Validity {
    pub validator: Option<Arc<Tool>>,
    /// By the hash of a case as a file: why it is not valid, if it is not. The shrinker and the
    /// generators use the same cases many times.
    remembered: Mutex<HashMap<u128, Option<String>>>,
}

impl Validity {
    pub fn new(validator: Option<Arc<Tool>>) -> Self {
        Self { validator, remembered: Mutex::default() }
    }

    /// Whether checking a case takes a run of a program.
    pub fn is_costly(&self) -> bool {
        self.validator.is_some()
    }

    fn remembered(&self) -> MutexGuard<'_, HashMap<u128, Option<String>>> {
        self.remembered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Why the validator refuses `file`, if it does.
    pub fn ask_validator(&self, file: &[u8], is_cancelled: IsCancelled) -> Result<Option<String>> {
        let Some(tool) = &self.validator else { return Ok(None) };
        let program = tool.program()?;
        let run = program.run(Job::new(file, Timing::Trial(program.limits.time), is_cancelled))?;
        let Some(rejection) = run.rejection.filter(|_| run.status != Some(42)) else {
            return Ok(None);
        };
        if rejection.verdict.is_limit() {
            bail!("JE: {} failed: {}", tool.title(), rejection.reason);
        }
        let why = match run.output.trim_ascii() {
            said @ [_, ..] if run.stderr.trim_ascii().is_empty() => one_line(said),
            _ => rejection.reason,
        };
        Ok(Some(format!("{} refuses it: {why}", tool.title())))
    }
}

impl Jury {
    /// Why a case that meets its problem's own rules is still not valid, if it is not.
    pub fn objection_to_case(
        &self,
        case: &Case,
        is_cancelled: IsCancelled,
    ) -> Result<Option<String>> {
        if !self.validity.is_costly() {
            return Ok(None);
        }
        let text = file::write_one(&*self.problem, case);
        let key = xxh3_128(&text);
        if let Some(known) = self.validity.remembered().get(&key) {
            return Ok(known.clone());
        }
        let objection = self.validity.ask_validator(&text, is_cancelled)?;
        let mut remembered = self.validity.remembered();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(key, objection.clone());
        Ok(objection)
    }

    /// The same for each case alone, and then for the whole file.
    pub fn objection_to_file(
        &self,
        cases: &[Case],
        is_cancelled: IsCancelled,
    ) -> Result<Option<String>> {
        if !self.validity.is_costly() {
            return Ok(None);
        }
        for (index, case) in cases.iter().enumerate() {
            match self.objection_to_case(case, is_cancelled)? {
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
        self.validity.ask_validator(&file::write(&*self.problem, cases), is_cancelled)
    }

    /// Whether `cases` make a file that meets every rule.
    pub fn is_valid(&self, cases: &[Case], is_cancelled: IsCancelled) -> Result<bool> {
        Ok(self.problem.is_valid(cases) && self.objection_to_file(cases, is_cancelled)?.is_none())
    }
}
