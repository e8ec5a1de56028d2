//! `validate`: is each input exactly within the judge's format and limits?

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::harness::validate::validate;
use crate::text::counted;

#[derive(Args)]
pub(super) struct Options {
    /// Files, directories or zips [default: stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit 42 if valid and 43 if not, as a Kattis input validator
    #[arg(long)]
    kattis: bool,
}

pub(super) fn run(context: Context, options: &Options) -> Result<Status> {
    let validated = validate(&mut context.into_setup()?, &options.paths)?;
    for violation in validated.files.iter().flatten() {
        console::print(&format!("{violation}\n"))?;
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
