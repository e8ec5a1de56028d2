//! `init`: drafts a description from samples, a statement or a package.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::config::draft::draft_from;
use crate::config::registry::Registry;
use crate::config::samples::{built_in_puzzle, find_samples};
use crate::config::{Choices, Setup};
use crate::described::draft::quote;
use crate::system::files::{self, Existing, folder_of, seen_from};
use crate::system::observer::Observer;
use crate::text::Name;

/// Gives the draft, and writes it to `out` if that is given.
pub(crate) fn init(
    choices: &Choices,
    out: Option<&Path>,
    registry: &Registry,
    observer: &dyn Observer,
) -> Result<String> {
    let flags = &choices.flags;
    if let Some(out) = out.filter(|out| out.symlink_metadata().is_ok()) {
        bail!("will not overwrite {}; give --out another name", out.shown());
    }
    if let Some(name) = built_in_puzzle(flags, registry)?.map(|puzzle| puzzle.name()) {
        bail!(
            "the statement's samples are of the built-in puzzle {name}, which needs no description; give --puzzle {name}"
        );
    }
    let mut text = if choices.package(registry).is_some() {
        let setup = Setup::new(choices.clone(), registry.clone(), observer)?;
        setup.description.context("the package gives no description")?.text
    } else {
        draft_from(&find_samples(flags)?, flags, observer)?.0
    };
    let folder = out.map_or(Path::new("."), folder_of);
    match &flags.reference {
        Some(exec) if Path::new(&exec.line).is_file() => {
            text += &format!("reference = {}\n", quote(&seen_from(folder, Path::new(&exec.line))))
        }
        Some(exec) => text += &format!("reference = {}\n", quote(&exec.name())),
        None => {
            text += "# Name a right program, or only crashes and limits can be found:\n# reference = \"brute.cpp\"\n"
        }
    }
    // TOML can name neither a pipe nor a file whose name is not UTF-8.
    let named = |path: &PathBuf| {
        ((path.is_file() || path.is_dir()) && path.to_str().is_some())
            .then(|| quote(&seen_from(folder, path)))
    };
    let samples: Vec<String> = flags.samples.iter().filter_map(named).collect();
    if !samples.is_empty() {
        text += &format!("samples = [{}]\n", samples.join(", "));
    }
    if let Some(statement) = flags.statement.as_ref().and_then(named) {
        text += &format!("statement = {statement}\n");
    }
    if let Some(out) = out {
        files::write(out, Existing::Keep, text.as_bytes())?;
    }
    Ok(text)
}
