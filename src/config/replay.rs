//! The command lines that repeat a run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Setup;
use super::choose::DESCRIPTION_FILE;
use crate::exec::Exec;
use crate::problem::Problem;
use crate::system::files::{self, Existing};
use crate::system::shell::command_line::Arguments;
use crate::testset::Entry;

/// What a replay says about the problem and the jury.
pub(crate) struct Replay {
    /// What `--puzzle` takes. A draft is chosen by its samples.
    pub puzzle: Option<OsString>,
    pub options: Arguments,
}

impl Setup<'_> {
    /// A pipe cannot be read again, so what came through one is copied into `folder`.
    pub fn replay(&self, problem: &dyn Problem, folder: Option<&Path>) -> Replay {
        let copy = |path: &Path, name: &str| -> Option<PathBuf> {
            let entry = Some(Entry::named(path)).filter(|entry| entry.source.is_pipe())?;
            let copy = folder?.join(name);
            let saved = || files::write(&copy, Existing::Keep, &entry.load().ok()?).ok();
            (copy.is_file() || saved().is_some()).then_some(copy)
        };
        let mut settings = self.choices.flags.clone();
        let puzzle = match self.description.as_ref().map(|source| &source.path) {
            None => Some(problem.name().into()),
            Some(None) => None,
            Some(Some(path)) => {
                let copy = copy(path, DESCRIPTION_FILE);
                // The files that the description names are not beside its copy.
                if copy.is_some() {
                    settings = self.settings.clone();
                }
                Some(copy.unwrap_or_else(|| path.clone()).into())
            }
        };
        for (number, sample) in (1..).zip(&mut settings.samples) {
            if let Some(copy) = copy(sample, &format!("piped-{number}.copy")) {
                *sample = copy;
            }
        }
        let statement = settings.statement.take();
        settings.statement =
            statement.map(|path| copy(&path, "piped-statement.copy").unwrap_or(path));
        Replay { puzzle, options: settings.arguments() }
    }

    /// The `command` that runs a program on one saved file, on the terms of this run.
    pub fn replay_on_file(
        &self,
        command: &str,
        problem: &dyn Problem,
        input: &Path,
        exec: &Exec,
    ) -> String {
        let Replay { puzzle, options } = self.replay(problem, input.parent());
        let looks_like_an_option = input.as_os_str().as_encoded_bytes().starts_with(b"-");
        let mut line = Arguments::default();
        line.word(command);
        line.word(Path::new(if looks_like_an_option { "." } else { "" }).join(input));
        line.named("--puzzle", self.chosen.as_ref().and(puzzle));
        line.named("--exec", Some(&exec.line));
        line.extend(options);
        line.command_line()
    }
}
