//! `shrink`: minimise a failing input that the user already has.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::options::{LimitOptions, ShrinkOptions};
use super::{Status, console};
use crate::harness::shrink::shrink;
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// An input on which the program fails
    file: PathBuf,
    /// A command line, or one .cpp, .c, .rs, .py or .java file
    #[arg(long, value_name = "CMD")]
    exec: String,
    /// Accept the right words in another layout
    #[arg(long)]
    lenient: bool,
    /// Print a report in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    shrinking: ShrinkOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    options.limits.apply(&mut context.choices);
    context.choices.lenient = options.lenient;
    let mut setup = context.into_setup()?;
    let report = shrink(&mut setup, &options.file, &options.exec, &options.shrinking.plan())?;
    console::conclude(&setup, Body::Shrink(report), options.json)
}
