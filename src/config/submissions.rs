//! The programs that are judged: those that the user names, and those in folders and packages.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::Setup;
use crate::exec::{Built, Exec, Limits, Origin, Program, is_source, keep_secret};
use crate::problem::JudgeError;
use crate::problem::{Rejection, Verdict};
use crate::report::Expectation;
use crate::testset::{
    Class, Entry, Layout, ListedProgram, Package, ProgramFiles, Requirement, Timing, Unclear,
    is_zip,
};
use crate::text::Name;

/// Kattis's codes for our languages.
const LANGUAGE_CODES: [(&str, &[&str]); 9] = [
    ("C", &["c", "cgmp"]),
    ("C++", &["cpp", "cppgmp"]),
    ("Go", &["go"]),
    ("Java", &["java", "javaalgs4"]),
    ("JavaScript", &["javascript"]),
    ("Kotlin", &["kotlin"]),
    ("Pascal", &["pascal"]),
    ("Python", &["python3", "python3numpy"]),
    ("Rust", &["rust"]),
];

#[derive(Clone, Default)]
pub(crate) struct Submission {
    pub exec: Exec,
    /// A student's, or its path under the folder that was given.
    pub name: String,
    /// What it gets without being built.
    pub unfit: Option<Rejection>,
    pub expected: Option<Expectation>,
    pub requirements: Option<Vec<Requirement>>,
    pub timing: Timing,
}

impl Submission {
    pub fn is_named(&self) -> bool {
        self.exec.origin == Origin::Named
    }

    pub fn build(&self, limits: &Limits) -> Result<Built> {
        match &self.unfit {
            None => Program::build(&self.exec, limits.clone()),
            Some(unfit) if unfit.verdict == Verdict::CompileError => {
                Ok(Built::CompileError(unfit.clone()))
            }
            Some(unfit) => bail!("{}", unfit.reason),
        }
    }
}

impl Setup<'_> {
    /// A source file gets the files that the `package` includes.
    pub fn named_submission(&self, exec: &Exec, package: Option<&Package>) -> Submission {
        let path = Path::new(&exec.line);
        let own = Submission { name: exec.name(), exec: exec.clone(), ..Submission::default() };
        let Some(package) = package.filter(|_| is_source(path) && path.is_file()) else {
            return own;
        };
        let program =
            ProgramFiles { name: exec.name(), files: vec![Entry::named(path)], entry_point: None };
        let unfit = breach_of_rules(&program, package);
        if unfit.is_some() || included(&program, package).is_empty() {
            return Submission { unfit, ..own };
        }
        let listed = ListedProgram { program, place: exec.name(), ..ListedProgram::default() };
        let mut submission = self.submission(&listed, Some(package));
        submission.exec.origin = Origin::Named;
        submission
    }

    /// The programs in a folder, a zip or a package, and the files that are passed over.
    pub fn submissions_at(
        &self,
        path: &Path,
        unclear: Unclear,
        package: Option<&Package>,
    ) -> Result<(Vec<Submission>, Vec<String>)> {
        ensure!(path.exists(), "cannot find the programs in {}", path.shown());
        if path.is_file() && !is_zip(path) {
            return Ok((vec![self.named_submission(&Exec::new(path), package)], Vec::new()));
        }
        keep_secret([path]);
        let class =
            Class::at(path, unclear).with_context(|| format!("cannot read {}", path.shown()))?;
        ensure!(!class.programs.is_empty(), "found no program in {}", path.shown());
        self.limits.confinement.check(&Origin::AmongOthers, self.observer)?;
        let submissions = class.programs.iter().map(|listed| self.submission(listed, package));
        Ok((submissions.collect(), class.passed_over))
    }

    pub fn submission(&self, listed: &ListedProgram, package: Option<&Package>) -> Submission {
        let ListedProgram { program, place, .. } = listed;
        let in_place = Exec { origin: Origin::AmongOthers, ..Exec::new(place) };
        let extra = package.map(|package| included(program, package)).unwrap_or_default();
        let on_disk = program.files.first().and_then(|file| file.source.path());
        let is_plain = listed.is_loose
            && extra.is_empty()
            && matches!(program.layout(), Layout::Source { .. });
        let damage = listed.damage.clone().map(|why| Rejection::from(JudgeError::new(why)));
        let unfit = damage.or_else(|| breach_of_rules(program, package?));
        let exec = match (unfit, on_disk.filter(|_| is_plain)) {
            (Some(unfit), _) => Err(unfit),
            (None, Some(path)) => Ok(Exec { line: path.into(), ..in_place.clone() }),
            (None, None) => self
                .exec_of(&program.with_included(extra), place)
                .map_err(|error| Rejection::from(JudgeError::new(format!("{error:#}")))),
        };
        Submission {
            unfit: exec.as_ref().err().cloned(),
            exec: exec.unwrap_or(in_place),
            name: program.name.clone(),
            expected: listed.expected,
            requirements: listed.requirements.clone(),
            timing: listed.timing(),
        }
    }

    /// What `--wrong` names. Each is called by its file's name, unless another has that name too.
    pub fn wrong_programs(
        &self,
        given: &[Exec],
        package: Option<&Package>,
    ) -> Result<Vec<Submission>> {
        let mut programs = Vec::new();
        for exec in given {
            let path = Path::new(&exec.line);
            if !path.is_dir() && !is_zip(path) {
                let is_one_word = !exec.name().contains(' ');
                ensure!(
                    !is_one_word || exec.is_one_file() || exec.is_installed(),
                    "cannot find the program or folder {}",
                    path.shown()
                );
                programs.push(self.named_submission(exec, package));
                continue;
            }
            let before = programs.len();
            let (found, passed_over) = self.submissions_at(path, Unclear::RowForEach, package)?;
            passed_over
                .iter()
                .for_each(|name| self.observer.note(&format!("{name} is no program")));
            for found in
                found.into_iter().filter(|found| found.expected != Some(Expectation::Accepted))
            {
                match &found.unfit {
                    Some(unfit) => self.observer.warn(&format!(
                        "left out {}: {}",
                        found.exec.name().shown(),
                        unfit.reason
                    )),
                    None => programs.push(found),
                }
            }
            ensure!(programs.len() > before, "found no wrong program in {}", path.shown());
        }
        let mut seen = std::collections::HashSet::new();
        programs.retain(|program| seen.insert(program.exec.name()));
        let file_name = |program: &Submission| match Path::new(&program.exec.name()).file_name() {
            Some(name) if program.exec.is_one_file() || !program.is_named() => name.spelled(),
            _ => program.exec.name(),
        };
        let names: Vec<String> = programs.iter().map(file_name).collect();
        for (program, name) in programs.iter_mut().zip(&names) {
            let is_unique = names.iter().filter(|&other| other == name).count() == 1;
            program.name = if is_unique { name.clone() } else { program.exec.name() };
        }
        Ok(programs)
    }
}

fn language_codes(program: &ProgramFiles) -> &'static [&'static str] {
    let language = program.language();
    LANGUAGE_CODES.iter().find(|(name, _)| Some(*name) == language).map_or(&[], |(_, codes)| codes)
}

fn included(program: &ProgramFiles, package: &Package) -> Vec<Entry> {
    let under = |folder: &&str| {
        let moved = |file: &Entry| {
            Some(Entry {
                relative: file.relative.strip_prefix(folder).ok()?.to_owned(),
                ..file.clone()
            })
        };
        Some(package.included.iter().filter_map(moved).collect::<Vec<_>>())
            .filter(|files| !files.is_empty())
    };
    language_codes(program).iter().chain(&["default"]).find_map(under).unwrap_or_default()
}

fn breach_of_rules(program: &ProgramFiles, package: &Package) -> Option<Rejection> {
    let size: u64 = program.files.iter().map(|file| file.source.length()).sum();
    let codes = language_codes(program);
    let is_allowed = |code: &&str| package.languages.iter().any(|allowed| allowed == code);
    let reason = match package.code_limit {
        Some(limit) if size > limit => {
            format!("its code is larger than the package's limit of {} KiB", limit >> 10)
        }
        _ if package.languages.is_empty() || codes.is_empty() || codes.iter().any(is_allowed) => {
            return None;
        }
        _ => format!(
            "the package allows only these languages: {}",
            package.languages.join(", ").shown()
        ),
    };
    Some(Rejection::new(Verdict::CompileError, reason))
}
