//! `suite`: a small, strong test set in Kattis's layout.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::{Status, console, options};
use crate::harness::suite::write_suite;

#[derive(Args)]
pub(super) struct Options {
    /// Gets data/sample, data/secret and manifest.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The same seed gives the same tests [default: picked and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    context.choices.required_by = Some("suite");
    let suite = write_suite(&context.into_setup()?, &options.out, options::seed(options.seed))?;
    for (name, purpose) in &suite.tests {
        console::print(&format!("{name:42} {purpose}\n"))?;
    }
    let count = suite.tests.len();
    console::print(&format!(
        "{count} tests, which expose all {} catalogue faults.\n",
        suite.faults
    ))?;
    Ok(Status::FINE)
}
