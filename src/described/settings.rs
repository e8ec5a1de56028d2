//! The programs and limits that go with a problem, as flags or a description give them.

use std::path::PathBuf;
use std::time::Duration;

use crate::exec::Exec;
use crate::problem::words::{Spacing, Tolerance, WordRules};

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub reference: Option<Exec>,
    pub reference_time_limit: Option<Duration>,
    pub generator: Option<Exec>,
    pub validator: Option<Exec>,
    pub checker: Option<Exec>,
    pub kattis_checker: Option<Exec>,
    pub tolerance: Option<f64>,
    pub ignore_case: bool,
    /// Only a package sets it.
    pub spacing: Option<Spacing>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub stack_limit: Option<u64>,
    pub samples: Vec<PathBuf>,
    /// A case is not valid if the reference's answer to it ends with these words.
    pub discard: Option<String>,
}

impl Settings {
    /// These settings, and the `keys` of a description for those that are not set.
    pub fn overriding(self, keys: Self) -> Self {
        let has_checker = self.checker.is_some() || self.kattis_checker.is_some();
        Self {
            reference: self.reference.or(keys.reference),
            reference_time_limit: self.reference_time_limit.or(keys.reference_time_limit),
            generator: self.generator.or(keys.generator),
            validator: self.validator.or(keys.validator),
            checker: if has_checker { self.checker } else { keys.checker },
            kattis_checker: if has_checker { self.kattis_checker } else { keys.kattis_checker },
            tolerance: self.tolerance.or(keys.tolerance),
            ignore_case: self.ignore_case || keys.ignore_case,
            spacing: self.spacing.or(keys.spacing),
            time_limit: self.time_limit.or(keys.time_limit),
            memory_limit: self.memory_limit.or(keys.memory_limit),
            stack_limit: self.stack_limit.or(keys.stack_limit),
            samples: if self.samples.is_empty() { keys.samples } else { self.samples },
            discard: self.discard.or(keys.discard),
        }
    }

    pub fn word_rules(&self) -> WordRules {
        WordRules {
            tolerance: self.tolerance.map(Tolerance::either),
            ignore_case: self.ignore_case,
            spacing: self.spacing.unwrap_or_default(),
        }
    }
}
