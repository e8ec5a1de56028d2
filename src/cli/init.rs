//! `init`: draft a description from samples.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::commands::init::init;
use crate::settings::Settings;
use crate::system::observer::Observer;
use crate::text::Name;

#[derive(Args)]
pub(super) struct Options {
    /// Sample inputs, or folders of tests [default: the statement and samples in the working folder]
    #[arg(value_name = "SAMPLE")]
    samples: Vec<PathBuf>,
    /// Write the draft to this new file [default: stdout]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    context.choices.flags.samples.extend_from_slice(&options.samples);
    let Settings { samples, statement, .. } = &context.choices.flags;
    ensure!(
        !samples.is_empty()
            || statement.is_some()
            || context.choices.package(&context.registry).is_some()
            || context.choices.look_for_samples(&[], context.console)?,
        "found no sample or statement here; give a sample input, or a --statement"
    );
    let draft = init(&context.choices, options.out.as_deref(), &context.registry, context.console)?;
    match &options.out {
        Some(path) => context
            .console
            .note(&format!("wrote {}; check its guesses against the statement", path.shown())),
        None => console::print(&draft)?,
    }
    Ok(Status::FINE)
}
