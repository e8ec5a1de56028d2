//! The one record of the options that decide a verdict.
//!
//! The flags, a saved run, a description and a package each give one, in that order of rank.
//! [`Settings::overriding`] lays one over another, and [`Settings::arguments`] spells one for a
//! replay. Both name every field, so that the compiler asks about a new one.

mod arguments;

use std::path::PathBuf;
use std::time::Duration;

use crate::exec::{Confinement, Exec, FileIo, Limits, Start};
use crate::problem::words::{Spacing, Tolerance, WordRules};

const REFERENCE_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub solvers: Vec<String>,
    pub reference: Option<Exec>,
    pub reference_time_limit: Option<Duration>,
    pub generator: Option<Exec>,
    pub validator: Option<Exec>,
    /// They serve where there is no `validator`.
    pub package_validators: Vec<PackageValidator>,
    pub samples: Vec<PathBuf>,
    pub statement: Option<PathBuf>,
    /// A case is not valid if the reference's answer to it ends with these words.
    pub discard: Option<String>,

    pub checker: Option<Exec>,
    pub kattis_checker: Option<Exec>,
    /// The samples are a package's own files, and were not pasted from a page.
    pub has_exact_samples: bool,
    /// A package's checker is told each test's group.
    pub checker_takes_group: bool,
    /// What a package's output validator gets for a test that is not one of the package's.
    pub checker_flags: Vec<String>,
    pub validation_time: Option<Duration>,
    pub validation_memory: Option<u64>,
    pub tolerance: Option<f64>,
    pub ignore_case: bool,
    pub spacing: Option<Spacing>,
    /// Right words in another layout are accepted.
    pub lenient: bool,

    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub stack_limit: Option<u64>,
    pub output_limit: Option<u64>,
    pub files: FileNames,
    pub has_test_files: bool,
    /// Programs get each test as it was saved.
    pub raw: bool,
    pub sanitize: bool,
    /// No program is given a warm start.
    pub fresh: bool,
    pub confinement: Option<Confinement>,
}

#[derive(Clone, Debug)]
pub(crate) struct PackageValidator {
    pub exec: Exec,
    /// For a test that is not one of the package's.
    pub flags: Vec<String>,
    pub valid_status: i32,
}

/// The files that a program opens in place of stdin and stdout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileNames {
    /// For `STEM.in` and `STEM.out`.
    pub stem: Option<String>,
    pub input: Option<String>,
    pub output: Option<String>,
    /// Only a statement names them, so a program may use stdin and stdout all the same.
    pub is_optional: bool,
}

fn or<T>(higher: Vec<T>, lower: Vec<T>) -> Vec<T> {
    if higher.is_empty() { lower } else { higher }
}

impl Settings {
    /// These settings, and the `lower` ones for what these leave open.
    pub fn overriding(self, lower: Self) -> Self {
        let has_checker = self.has_checker();
        Self {
            solvers: or(self.solvers, lower.solvers),
            reference: self.reference.or(lower.reference),
            reference_time_limit: self.reference_time_limit.or(lower.reference_time_limit),
            generator: self.generator.or(lower.generator),
            validator: self.validator.or(lower.validator),
            samples: or(self.samples, lower.samples),
            statement: self.statement.or(lower.statement),
            has_exact_samples: self.has_exact_samples || lower.has_exact_samples,
            package_validators: or(self.package_validators, lower.package_validators),
            checker_takes_group: if has_checker {
                self.checker_takes_group
            } else {
                lower.checker_takes_group
            },
            checker_flags: or(self.checker_flags, lower.checker_flags),
            validation_time: self.validation_time.or(lower.validation_time),
            validation_memory: self.validation_memory.or(lower.validation_memory),
            has_test_files: self.has_test_files || lower.has_test_files,
            discard: self.discard.or(lower.discard),
            checker: if has_checker { self.checker } else { lower.checker },
            kattis_checker: if has_checker { self.kattis_checker } else { lower.kattis_checker },
            tolerance: self.tolerance.or(lower.tolerance),
            ignore_case: self.ignore_case || lower.ignore_case,
            spacing: self.spacing.or(lower.spacing),
            lenient: self.lenient || lower.lenient,
            time_limit: self.time_limit.or(lower.time_limit),
            memory_limit: self.memory_limit.or(lower.memory_limit),
            stack_limit: self.stack_limit.or(lower.stack_limit),
            output_limit: self.output_limit.or(lower.output_limit),
            files: if self.files == FileNames::default() { lower.files } else { self.files },
            raw: self.raw || lower.raw,
            sanitize: self.sanitize || lower.sanitize,
            fresh: self.fresh || lower.fresh,
            confinement: self.confinement.or(lower.confinement),
        }
    }

    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut Exec> {
        let Self { reference, generator, validator, checker, kattis_checker, .. } = self;
        [reference, generator, validator, checker, kattis_checker].into_iter().flatten()
    }

    pub fn has_checker(&self) -> bool {
        self.checker.is_some() || self.kattis_checker.is_some()
    }

    pub fn word_rules(&self) -> WordRules {
        WordRules {
            tolerance: self.tolerance.map(Tolerance::either),
            ignore_case: self.ignore_case,
            spacing: self.spacing.unwrap_or_default(),
        }
    }

    /// For the program under test.
    pub fn limits(&self) -> Limits {
        let usual = Limits::default();
        let FileNames { stem, input, output, is_optional } = &self.files;
        let named = |extension: &str| stem.as_ref().map(|stem| format!("{stem}.{extension}"));
        Limits {
            time: self.time_limit.unwrap_or(usual.time),
            memory: self.memory_limit.unwrap_or(usual.memory),
            output: self.output_limit.unwrap_or(usual.output),
            stack: self.stack_limit,
            files: FileIo {
                input: input.clone().or_else(|| named("in")),
                output: output.clone().or_else(|| named("out")),
                stdin_serves: *is_optional,
                stdout_serves: *is_optional || output.is_none(),
                has_test_files: self.has_test_files,
            },
            sanitize: self.sanitize,
            start: if self.fresh { Start::Fresh } else { Start::Reused },
            confinement: self.confinement.unwrap_or_default(),
        }
    }

    /// A reference may use the program's files, or stdin and stdout.
    pub fn reference_limits(&self) -> Limits {
        let limits = self.limits();
        let files = FileIo { stdin_serves: true, stdout_serves: true, ..limits.files.clone() };
        Limits { time: self.reference_time(), files, ..limits.for_tools() }
    }

    pub fn reference_time(&self) -> Duration {
        self.reference_time_limit.unwrap_or(REFERENCE_TIME)
    }
}
