//! Programs that are named without an option, and a command line without a command.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{Args, Command};

use super::context::Context;
use crate::exec::{Exec, is_source};
use crate::text::Name;

/// The program under test and its reference, as `stress` and `fuzz` take them.
#[derive(Args)]
#[group(skip)]
pub(super) struct Programs {
    /// The program to test: a source file in C, C++, Go, Java, JavaScript, Kotlin, Pascal, Python or Rust, or a command line [default: mazebench's own code]
    #[arg(group = "tested")]
    program: Option<OsString>,
    /// A program that is right, however slow
    #[arg(id = "named_reference", value_name = "REFERENCE")]
    reference: Option<OsString>,
    /// The same as PROGRAM
    #[arg(long, value_name = "CMD", group = "tested")]
    exec: Option<OsString>,
}

impl Programs {
    /// Gives the program, and tells `context` of its reference and its problem.
    pub fn choose(&self, context: &mut Context) -> Result<Option<Exec>> {
        set_reference(context, self.reference.as_deref())?;
        let exec = self.program.as_ref().or(self.exec.as_ref()).map(Exec::new);
        context.require_problem_for(exec.as_slice())?;
        Ok(exec)
    }
}

pub(super) fn set_reference(context: &mut Context, line: Option<&OsStr>) -> Result<()> {
    let (Some(line), reference) = (line, &mut context.choices.flags.reference) else {
        return Ok(());
    };
    ensure!(
        reference.is_none(),
        "give the reference as {} or as --reference, and not both",
        line.shown()
    );
    *reference = Some(Exec::new(line));
    Ok(())
}

/// Gives the programs, which are the source files among `paths` and then the `execs`, and the other paths.
pub(super) fn programs_and_inputs(
    paths: &[PathBuf],
    execs: &[OsString],
) -> (Vec<Exec>, Vec<PathBuf>) {
    let (sources, inputs): (Vec<PathBuf>, _) =
        paths.iter().cloned().partition(|path| is_source(path) && !path.is_dir());
    (sources.into_iter().map(Exec::new).chain(execs.iter().map(Exec::new)).collect(), inputs)
}

fn is_web_address(word: &OsStr) -> bool {
    let text = word.shown();
    let value = text.strip_prefix("--").and_then(|option| option.split_once('='));
    let value = value.map_or(&*text, |(_, value)| value);
    ["http://", "https://", "www."].iter().any(|start| value.starts_with(start))
        && !Path::new(value).exists()
}

pub(super) fn refuse_web_addresses(arguments: &[OsString]) -> Result<()> {
    if arguments.iter().any(|word| is_web_address(word)) {
        bail!(
            "mazebench does not go online.\n\
            Save that page as statement.html beside your program, and leave the address out.\n\
            The samples that `oj download` or Competitive Companion fetch will do too."
        );
    }
    Ok(())
}

/// Puts `stress` before arguments that name a program and no command.
pub(super) fn with_command(arguments: &[OsString], program: Command) -> Option<Vec<OsString>> {
    let (name, rest) = arguments.split_first()?;
    let is_program = |word: &OsString| {
        word == "--exec"
            || is_source(word.as_ref())
            || !Exec::new(word).files().is_empty()
            || is_web_address(word)
    };
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    let has_command =
        rest.iter().any(|word| word == "help" || program.find_subcommand(word).is_some());
    // Any other first word is a mistyped command.
    let starts_well = rest.first().is_some_and(|first| is_program(first) || is_option(first));
    (!has_command && starts_well && rest.iter().any(is_program))
        .then(|| [&[name.clone(), "stress".into()], rest].concat())
}
