//! Takes from a Kattis or Polygon package what the user has left open.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Setup;
use super::choose::{DescriptionSource, drafted};
use super::submissions::Submission;
use crate::exec::{Origin, keep_secret};
use crate::problem::JudgeError;
use crate::problem::words::Spacing;
use crate::report::Expectation;
use crate::settings::{FileNames, PackageValidator, Settings};
use crate::system::interrupt::{Cancelled, StopToken};
use crate::testset::{
    Entry, InputValidator, Judging, Naming, Package, ProgramFiles, Source, Terms, TestFiles,
    TestSet, package_around, text_of,
};
use crate::text::{Name, rank_among, units};

impl Setup<'_> {
    /// For a command that runs programs on the tests of `set`, which are under `paths`.
    pub fn adopt_package(&mut self, set: &TestSet, paths: &[PathBuf]) -> Result<()> {
        hide_from_programs(set, paths);
        let is_only_files = self.description.is_none()
            && self.checker.is_none()
            && self.chosen.as_ref().is_some_and(|problem| problem.own_solver().is_none());
        match &set.packages[..] {
            [package] => {
                self.adopt_limits(package, &set.tests)?;
                if is_only_files {
                    self.adopt_judging(package)?;
                } else if self.chosen.is_none()
                    && self.checker.is_none()
                    && has_own_checker(package)
                {
                    // Its tests may only look like a built-in puzzle's.
                    self.chosen = Some(self.bare_problem());
                    self.adopt_judging(package)?;
                }
            }
            [] if is_only_files => {
                if let Some(root) = paths.iter().find_map(|path| package_around(path)) {
                    self.observer.warn(&format!(
                        "these tests are part of a package; name {} to judge by its limits and its checker",
                        root.shown()
                    ));
                }
            }
            [_, _, ..] if is_only_files => {
                bail!("the tests are in several packages, each with its own rules; name one")
            }
            _ => {}
        }
        Ok(())
    }

    /// For `--puzzle PACKAGE`: its limits and programs, and a description drafted from its
    /// statement and its small tests.
    pub(super) fn adopt_as_problem(&mut self, path: &Path) -> Result<()> {
        let paths = [path.to_owned()];
        let mut set = self.find_tests(&paths, Naming::FullPath)?;
        let package = set.packages.pop().filter(|_| set.packages.is_empty());
        let package = package
            .with_context(|| format!("{} is not one Kattis or Polygon package", path.shown()))?;
        hide_from_programs(&set, &paths);
        self.adopt_limits(&package, &set.tests)?;
        if !self.settings.has_checker() {
            self.adopt_judging(&package)?;
        }
        // The group of the largest test has the fewest rules of its own.
        let largest = set
            .tests
            .iter()
            .max_by_key(|test| test.input.source.length())
            .expect("there are tests");
        let Terms { arguments, files, output_validator_flags, .. } = &largest.terms;
        ensure!(
            arguments.is_empty() && files.is_empty(),
            "the tests of {} have arguments or files of their own, which cannot be generated",
            path.shown()
        );
        self.adopt_input_validators(&package, &largest.terms)?;
        self.start_building_validators_and_checker();
        if self.settings.reference.is_none() {
            self.adopt_reference(&package)?;
        }
        let small = small_tests(&set.tests);
        let has_samples = small.iter().any(|test| test.is_sample);
        let samples = small.iter().filter(|test| test.is_sample || !has_samples);
        self.add(Settings {
            samples: self.paths_of(samples.collect())?,
            has_exact_samples: self.settings.samples.is_empty(),
            statement: package
                .statement
                .as_ref()
                .map(|file| self.unpack_as_text(file))
                .transpose()?,
            checker_flags: output_validator_flags.clone(),
            ..Settings::default()
        });
        let chosen = drafted(&self.settings, &small, self.observer)?;
        self.chosen = chosen.problem;
        self.add(chosen.settings);
        self.description =
            chosen.source.map(|source| DescriptionSource { path: Some(path.to_owned()), ..source });
        Ok(())
    }

    /// Takes the best of the programs that must pass every test and can be built here.
    fn adopt_reference(&mut self, package: &Package) -> Result<()> {
        let mut accepted = Vec::from_iter(package.submissions.iter().filter(|it| it.must_pass()));
        accepted.sort_by_key(|each| {
            let is_in_other_folder = each.expected != Some(Expectation::Accepted);
            (!each.is_main, is_in_other_folder, rank_as_reference(&each.program))
        });
        for listed in accepted {
            let Submission { exec, unfit: None, .. } = self.submission(listed, Some(package))
            else {
                continue;
            };
            let tool = self.as_reference(&exec);
            if let Err(error) = tool.program() {
                StopToken::INTERRUPT.check()?;
                self.observer.warn(&format!("{error:#}"));
                continue;
            }
            self.observer.note(&format!("the reference is {}", exec.name().shown()));
            self.reference = Some(tool);
            self.add(Settings { reference: Some(exec), ..Settings::default() });
            break;
        }
        Ok(())
    }

    /// An old statement may be in Latin-1, whose accented letters tell us nothing.
    fn unpack_as_text(&self, file: &Entry) -> Result<PathBuf> {
        let source = Source::Held(text_of(file)?.into_bytes().into());
        Ok(self.unpack([&Entry { source, ..file.clone() }])?.join(&file.relative))
    }

    /// Those in a zip are unpacked.
    fn paths_of(&self, samples: Vec<&TestFiles>) -> Result<Vec<PathBuf>> {
        if let Some(paths) = samples.iter().map(|test| test.input.source.path().cloned()).collect()
        {
            return Ok(paths);
        }
        let mut files = Vec::new();
        for (number, test) in (1..).zip(samples) {
            let named = |file: &Entry, end: &str| Entry {
                relative: format!("sample{number}.{end}").into(),
                ..file.clone()
            };
            files.push(named(&test.input, "in"));
            files.extend(test.answer.iter().map(|answer| named(answer, "ans")));
        }
        Ok(vec![self.unpack(&files)?])
    }

    /// They get the flags that `terms` give, unless the user has named a validator.
    pub fn adopt_input_validators(&mut self, package: &Package, terms: &Terms) -> Result<()> {
        if self.settings.validator.is_some() || package.input_validators.is_empty() {
            return Ok(());
        }
        self.limits.confinement.check(&Origin::AmongOthers, self.observer)?;
        let mut package_validators = Vec::new();
        for &InputValidator { ref program, valid_status } in &package.input_validators {
            match self.exec_of(program, &program.name) {
                Ok(exec) => {
                    let flags = terms.flags_of(&program.name);
                    package_validators.push(PackageValidator { exec, flags, valid_status });
                }
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(error) => self.pass_over_validator(&program.name, &format!("{error:#}")),
            }
        }
        self.add(Settings { package_validators, ..Settings::default() });
        Ok(())
    }

    fn adopt_limits(&mut self, package: &Package, tests: &[TestFiles]) -> Result<()> {
        if let Some(why) = &package.unsupported {
            bail!("cannot judge programs on this package: {why}");
        }
        package.unused.warning().inspect(|warning| self.observer.warn(warning));
        // A value that the flag of the same name would refuse is passed over.
        let time = package
            .time_limit
            .and_then(|time| units::positive_duration(&format!("{}ms", time.as_millis())).ok());
        let memory = package.memory_limit.and_then(|bytes| units::memory(&bytes.to_string()).ok());
        let time_limit = time.filter(|_| self.settings.time_limit.is_none());
        let memory_limit = memory.filter(|_| self.settings.memory_limit.is_none());
        let mut adopted = Vec::new();
        adopted.extend(time_limit.map(|time| format!("a time limit of {time:?}")));
        adopted.extend(memory_limit.map(|bytes| format!("a memory limit of {} MiB", bytes >> 20)));
        if !self.limits.files.is_used() {
            let names = package.input_file.iter().chain(&package.output_file);
            adopted.extend(names.map(|name| format!("the file {}", name.shown())));
        }
        let (input, output) = (package.input_file.clone(), package.output_file.clone());
        self.add(Settings {
            time_limit,
            memory_limit,
            output_limit: package.output_limit.filter(|&bytes| bytes > 0),
            validation_time: package.validation_time,
            validation_memory: package.validation_memory,
            files: FileNames { input, output, ..FileNames::default() },
            has_test_files: tests.iter().any(|test| !test.terms.files.is_empty()),
            ..Settings::default()
        });
        if !adopted.is_empty() {
            self.observer.note(&format!("the package sets {}", adopted.join(", and ")));
        }
        Ok(())
    }

    fn adopt_judging(&mut self, package: &Package) -> Result<()> {
        let unpacked = |program: &ProgramFiles| {
            self.limits.confinement.check(&Origin::AmongOthers, self.observer)?;
            let name = &program.name;
            self.observer
                .note(&format!("outputs are judged by the package's own {}", name.shown()));
            self.exec_of(program, name).map(Some).with_context(|| {
                JudgeError::new(format!("cannot run the checker {}", name.shown()))
            })
        };
        let none = Settings::default();
        let judging = match &package.judging {
            Judging::Unstated => none,
            Judging::KattisDefault => {
                Settings { ignore_case: true, spacing: Some(Spacing::Nowhere), ..none }
            }
            Judging::KattisValidator(program) => {
                Settings { kattis_checker: unpacked(program)?, ..none }
            }
            Judging::TestlibChecker { program, takes_group } => {
                Settings { checker: unpacked(program)?, checker_takes_group: *takes_group, ..none }
            }
        };
        self.add(judging);
        Ok(())
    }
}

/// A quick reference answers more cases and larger ones, and these languages are seldom missing.
fn rank_as_reference(program: &ProgramFiles) -> usize {
    rank_among("C++ C Java Python", program.language().unwrap_or_default())
}

/// Gives the samples and a spread of the small tests, or else the smallest. Drafting takes about
/// three seconds for a megabyte, and a large test shows little more than a small one.
fn small_tests(tests: &[TestFiles]) -> Vec<TestFiles> {
    const MAX_TESTS: usize = 24;
    const MAX_BYTES: u64 = 12 << 10;
    let (samples, mut others): (Vec<_>, Vec<_>) = tests.iter().partition(|test| test.is_sample);
    others.sort_by_cached_key(|test| test.input.source.length());
    let small = others.partition_point(|test| test.input.source.length() <= MAX_BYTES);
    others.truncate(small.max(usize::from(samples.is_empty())));
    let step = others.len().div_ceil(MAX_TESTS).max(1);
    samples.into_iter().chain(others.into_iter().rev().step_by(step)).cloned().collect()
}

fn hide_from_programs(set: &TestSet, paths: &[PathBuf]) {
    let files = set.tests.iter().flat_map(|test| test.answer.iter().chain([&test.input]));
    keep_secret(files.filter_map(|file| file.source.path()));
    keep_secret(paths);
}

/// The one that `suite --kattis` writes only calls mazebench.
fn has_own_checker(package: &Package) -> bool {
    match &package.judging {
        Judging::KattisValidator(program) => program.name != "mazebench",
        Judging::TestlibChecker { .. } => true,
        Judging::Unstated | Judging::KattisDefault => false,
    }
}
