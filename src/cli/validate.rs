//! `validate`: is each input exactly within the judge's format and limits?

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::conventions::PolygonOptions;
use super::{Status, console};
use crate::commands::validate::validate;
use crate::system::files::{self, Existing};
use crate::text::{Name, counted};

#[derive(Args)]
pub(super) struct Options {
    /// Input files, or folders or zips of them [default: stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit with 42 if the input is valid and 43 if not, as a Kattis input validator does
    #[arg(long)]
    kattis: bool,
    #[command(flatten)]
    polygon: PolygonOptions,
    /// For testlib's log of the bounds that a test reaches, which is left empty
    #[arg(long = "testOverviewLogFileName", value_name = "FILE", hide = true)]
    overview: Option<PathBuf>,
    /// Testlib's options for marking and extracting cases, which are ignored
    #[arg(long = "testMarkupFileName", aliases = ["testCase", "testCaseFileName"], hide = true)]
    _markup: Vec<OsString>,
}

/// Kattis gives the input on stdin, and a package's `input_validator_flags` as arguments.
fn are_flags(words: &[PathBuf]) -> bool {
    let is_path = |word: &PathBuf| {
        let is_setting = word.shown().contains('=') || word.shown().parse::<f64>().is_ok();
        let looks_like_one = word.extension().is_some() || word.components().count() > 1;
        word.as_os_str() == "-" || word.exists() || looks_like_one && !is_setting
    };
    words.first().is_some_and(|first| !is_path(first))
}

pub(super) fn run(context: Context, options: &Options) -> Result<Status> {
    let mut setup = context.setup()?;
    let mut paths = &options.paths[..];
    if options.kattis && are_flags(paths) {
        let flags: Vec<String> = paths.iter().map(Name::shown).collect();
        setup
            .observer
            .warn(&format!("reading stdin, and ignoring the flags `{}`", flags.join(" ")));
        paths = &[];
    }
    if let Some(overview) = options.overview.as_ref().filter(|path| !path.exists()) {
        files::write(overview, Existing::Keep, &[])?;
    }
    let validated = validate(&mut setup, paths)?;
    for violation in validated.files.iter().flatten() {
        console::print(&format!("{violation}\n"))?;
    }
    // Polygon shows a validator's stderr alone.
    if let Some(first) =
        validated.files.iter().flatten().next().filter(|_| options.polygon.is_given())
    {
        console::tell(first);
    }
    if validated.has_unreadable {
        return Ok(Status::UNUSABLE);
    }
    let total = validated.files.len();
    let valid = validated.files.iter().filter(|violations| violations.is_empty()).count();
    console::print(&format!(
        "{}: {valid} valid, {} invalid\n",
        counted(total, "file"),
        total - valid
    ))?;
    Ok(match (options.kattis, valid == total) {
        (false, true) => Status::FINE,
        (false, false) => Status::FOUND,
        (true, true) => Status::KATTIS_YES,
        (true, false) => Status::KATTIS_NO,
    })
}
