//! Turns a suite into a package in Kattis's legacy format, which every such judge reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Request;
use crate::config::Setup;
use crate::described::{Description, bare};
use crate::exec::{Bundle, Exec};
use crate::report::{AuditedProgram, Expectation, Verdict};
use crate::system::files::{self, Existing};
use crate::text::Name;

const BUILD_SCRIPT: &str =
    "command -v mazebench > /dev/null || { echo 'mazebench is not on the PATH' >&2; exit 1; }";
const INTO_OWN_FOLDER: &str = r#"cd "$(dirname "$0")" || exit 1"#;
/// The judge's paths must still lead to its files after that.
const ABSOLUTE_PATHS: &str = r#"absolute() { case $1 in /*) printf %s "$1" ;; *) printf %s "$PWD/$1" ;; esac; }
input=$(absolute "$1")
answer=$(absolute "$2")
feedback=$(absolute "$3")"#;
/// What Kattis allows unless the package says otherwise.
const USUAL_OUTPUT_MIB: usize = 8;

#[derive(Default)]
struct Package {
    /// By their paths in it. A file that starts with `#!` is executable.
    files: BTreeMap<PathBuf, Vec<u8>>,
    advice: Vec<String>,
}

/// Gives sentences on what the package needs. `audited` has the verdict of each wrong program.
pub(super) fn write_package(
    setup: &Setup,
    request: &Request,
    audited: &[AuditedProgram],
    largest_answer: usize,
) -> Result<Vec<String>> {
    let mut package = Package::default();
    package.add_input_validator(setup)?;
    let validation = package.add_output_validator(setup)?;
    package.add_config(setup, &validation, largest_answer);
    package.add_reference(setup, request.folder)?;
    for (submission, program) in request.wrong.iter().zip(audited) {
        let name = program.name.shown();
        if program.verdict == Verdict::OutputLimit {
            package.advice.push(format!(
                "{name} is left out, since judges differ on a program that prints too much."
            ));
        } else if name.ends_with(".mjs") || name.ends_with(".cjs") {
            package
                .advice
                .push(format!("{name} is left out, since Kattis takes no .mjs or .cjs file."));
        } else if let Some(expected) =
            Expectation::of_verdict(program.verdict).filter(|_| program.caught_by.is_some())
        {
            package.add_submission(&submission.exec, expected, request.folder)?;
            if expected != Expectation::WrongAnswer && program.name.ends_with(".py") {
                package.advice.push(format!(
                    "Kattis runs Python with PyPy, which is faster and recurses deeper, so {} may pass there.",
                    program.name.shown()
                ));
            }
        }
    }
    for (path, bytes) in &package.files {
        let path = request.folder.join(path);
        if !path.exists() {
            files::write(&path, Existing::Keep, bytes)?;
            if bytes.starts_with(b"#!") || bytes.contains(&0) {
                files::make_executable(&path)?;
            }
        } else if std::fs::read(&path).is_ok_and(|old| old != *bytes) {
            let wanted = if path.ends_with("problem.yaml") {
                format!(" It needs `{}`.", validation.trim())
            } else {
                String::new()
            };
            package.advice.push(format!(
                "{} was there already, and is kept as it was.{wanted}",
                path.shown()
            ));
        }
    }
    package.advice.push("Before you upload it, add a statement in problem_statement, and the license and the author to problem.yaml.".to_owned());
    if cfg!(windows) {
        package.advice.push("Windows marks no file as executable, so on the judge run `chmod +x` on each `build` and `run`.".to_owned());
    }
    if !is_short_name(&files::resolved(request.folder)) {
        package.advice.push(
            "Kattis wants the folder's name to have only the letters a to z and digits.".to_owned(),
        );
    }
    Ok(package.advice)
}

fn is_short_name(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    name.iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

/// A command of mazebench's that runs in a folder of the package.
struct Script {
    folder: PathBuf,
    words: Vec<String>,
    /// What it needs installed besides mazebench.
    needs: BTreeSet<String>,
}

impl Script {
    fn new(folder: &str, command: &[&str]) -> Self {
        let words = ["mazebench"].iter().chain(command).map(|&word| word.to_owned()).collect();
        Self { folder: Path::new(folder).join("mazebench"), words, needs: BTreeSet::new() }
    }

    fn requirements(&self) -> String {
        let others: String = self.needs.iter().map(|need| format!(", and {need}")).collect();
        format!("mazebench on the PATH{others}")
    }
}

impl Package {
    fn add(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), bytes.into());
    }

    fn add_bundle(&mut self, folder: &Path, bundle: Bundle) {
        for (name, bytes) in bundle.files {
            self.add(folder.join(name), bytes);
        }
    }

    /// `last` is for the shell to expand.
    fn add_script(&mut self, script: &Script, lines: &[&str], last: &str) -> Result<()> {
        let command = shlex::try_join(script.words.iter().map(String::as_str))?;
        let lines = [&["#!/bin/sh"], lines, &[INTO_OWN_FOLDER]].concat().join("\n");
        self.add(script.folder.join("run"), format!("{lines}\nexec {command}{last}\n"));
        self.add(script.folder.join("build"), format!("#!/bin/sh\n{BUILD_SCRIPT}\n"));
        Ok(())
    }

    fn give_problem(&mut self, script: &mut Script, setup: &Setup) {
        let problem = setup.problem();
        let puzzle = match &setup.description {
            Some(source) if problem.format().has_rules() => {
                self.add(
                    script.folder.join("problem.toml"),
                    Description::without_files(&source.text),
                );
                "problem.toml"
            }
            Some(_) => bare::NAME,
            None => problem.name(),
        };
        script.words.extend(["--puzzle".to_owned(), puzzle.to_owned()]);
    }

    fn give_program(
        &mut self,
        script: &mut Script,
        option: &str,
        exec: Option<&Exec>,
    ) -> Result<()> {
        let Some(exec) = exec else { return Ok(()) };
        let bundle = Bundle::of(exec)
            .with_context(|| format!("cannot copy {} into the package", exec.name()))?;
        script.words.extend([option.to_owned(), bundle.command.clone()]);
        script.needs.insert(bundle.needs.clone());
        self.add_bundle(&script.folder, bundle);
        Ok(())
    }

    fn add_input_validator(&mut self, setup: &Setup) -> Result<()> {
        let settings = &setup.settings;
        if !setup.problem().format().has_rules() && settings.validator.is_none() {
            self.advice.push(
                "The package has no input validator, which Kattis requires; give a --validator."
                    .to_owned(),
            );
            return Ok(());
        }
        let mut script = Script::new("input_validators", &["validate", "--kattis"]);
        self.give_problem(&mut script, setup);
        self.give_program(&mut script, "--validator", settings.validator.as_ref())?;
        let reference = settings.reference.as_ref().filter(|_| settings.discard.is_some());
        self.give_program(&mut script, "--reference", reference)?;
        self.advice
            .push(format!("A machine that validates the inputs needs {}.", script.requirements()));
        self.add_script(&script, &[], "")
    }

    /// Gives the lines of `problem.yaml` that say how outputs are judged.
    fn add_output_validator(&mut self, setup: &Setup) -> Result<String> {
        const CUSTOM: &str = "validation: custom\n";
        let settings = &setup.settings;
        let has_checker = settings.checker.is_some() || settings.kattis_checker.is_some();
        if !has_checker && setup.problem().checker().is_none() {
            self.advice.push("A machine that judges submissions needs nothing more, since Kattis's default output validator serves.".to_owned());
            let mut flags = Vec::new();
            flags.extend((!settings.ignore_case).then(|| "case_sensitive".to_owned()));
            flags.extend(
                settings.tolerance.map(|tolerance| format!("float_tolerance {tolerance:e}")),
            );
            return Ok(format!("validator_flags: '{}'\n", flags.join(" ")));
        }
        if let Some(bundle) = settings.kattis_checker.as_ref().map(Bundle::of).transpose()?
            && bundle.is_source
        {
            self.advice.push(format!("A machine that judges submissions needs {}.", bundle.needs));
            self.add_bundle(Path::new("output_validators/checker"), bundle);
            return Ok(CUSTOM.to_owned());
        }
        let mut script = Script::new("output_validators", &["check", "--kattis"]);
        self.give_problem(&mut script, setup);
        self.give_program(&mut script, "--checker", settings.checker.as_ref())?;
        self.give_program(&mut script, "--kattis-checker", settings.kattis_checker.as_ref())?;
        script.words.extend(settings.ignore_case.then(|| "--ignore-case".to_owned()));
        script
            .words
            .extend(settings.tolerance.map(|tolerance| format!("--tolerance={tolerance:e}")));
        self.advice.push(format!(
            "Every machine that judges submissions needs {}.",
            script.requirements()
        ));
        self.add_script(&script, &[ABSOLUTE_PATHS], r#" "$input" "$answer" "$feedback""#)?;
        Ok(CUSTOM.to_owned())
    }

    fn add_config(&mut self, setup: &Setup, validation: &str, largest_answer: usize) {
        // A JSON string is a YAML string too.
        let name = serde_json::Value::from(setup.problem().name());
        let memory = setup.limits.memory.div_ceil(1 << 20);
        // problemtools warns of an answer that takes more than half of the limit.
        let output = (2 * largest_answer).div_ceil(1 << 20).max(USUAL_OUTPUT_MIB);
        let limits = format!("limits:\n  memory: {memory}\n  output: {output}\n");
        self.add(
            "problem.yaml",
            format!("name: {name}\nuuid: {}\n{validation}{limits}", uuid::Uuid::new_v4()),
        );
        self.add(".timelimit", format!("{}\n", setup.limits.time.as_secs_f64()));
    }

    fn add_reference(&mut self, setup: &Setup, root: &Path) -> Result<()> {
        match &setup.settings.reference {
            Some(reference) => self.add_submission(reference, Expectation::Accepted, root),
            None => {
                let mut script = Script::new("submissions/accepted", &["solve", "--jobs=1"]);
                self.give_problem(&mut script, setup);
                self.add_script(&script, &[], "")
            }
        }
    }

    fn add_submission(&mut self, exec: &Exec, expected: Expectation, root: &Path) -> Result<()> {
        let submissions = files::resolved(&root.join("submissions"));
        if exec
            .files()
            .iter()
            .chain([&exec.name().into()])
            .any(|file| files::resolved(file).starts_with(&submissions))
        {
            return Ok(());
        }
        let bundle = Bundle::of(exec)?.with_judges_name();
        let folder = Path::new("submissions").join(expected.to_string());
        let is_free = |path: &PathBuf| !self.files.keys().any(|taken| taken.starts_with(path));
        let alone = folder.join(&bundle.command);
        if bundle.is_source
            && bundle.files.len() == 1
            && bundle.command.starts_with(&bundle.stem)
            && is_free(&alone)
        {
            self.add_bundle(&folder, bundle);
            return Ok(());
        }
        let numbered = (2..).map(|number| format!("{}-{number}", bundle.stem));
        let mut names =
            [bundle.stem.clone()].into_iter().chain(numbered).map(|name| folder.join(name));
        let own = names.find(is_free).expect("there are endless names");
        if !bundle.is_source {
            self.add(own.join("build"), "#!/bin/sh\n");
            self.add(
                own.join("run"),
                format!("#!/bin/sh\n{INTO_OWN_FOLDER}\nexec {}\n", bundle.command),
            );
        }
        self.add_bundle(&own, bundle);
        Ok(())
    }
}
