//! `init`: draft a description from samples.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::commands::init::init;
use crate::system::observer::Observer;
use crate::text::Name;

#[derive(Args)]
pub(super) struct Options {
    /// Sample inputs, or folders of tests
    #[arg(value_name = "SAMPLE")]
    samples: Vec<PathBuf>,
    /// Write the draft to this new file [default: stdout]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let mut flags = context.choices.flags.clone();
    flags.samples.extend_from_slice(&options.samples);
    ensure!(
        !flags.samples.is_empty() || flags.statement.is_some(),
        "give a sample input, or a --statement"
    );
    let draft = init(&flags, options.out.as_deref(), &context.registry, context.console)?;
    match &options.out {
        Some(path) => context
            .console
            .note(&format!("wrote {}; check its guesses against the statement", path.shown())),
        None => console::print(&draft)?,
    }
    Ok(Status::FINE)
}
