//! The forms in which a command gives its report.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::{Status, console};
use crate::harness::reports::ReportFiles;
use crate::harness::setup::Setup;
use crate::problems::registry::Registry;
use crate::report::{Body, Report};
use crate::system::interrupt;

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct ReportOptions {
    /// Print a report in place of the table
    #[arg(long)]
    pub json: bool,
    /// Also write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl ReportOptions {
    pub fn files(&self) -> ReportFiles<'_> {
        ReportFiles { html: self.html.as_deref(), junit: self.junit.as_deref() }
    }

    /// Refuses a file that must not be replaced, before any time is spent.
    pub fn check<'a>(
        &self,
        reads: impl IntoIterator<Item = &'a PathBuf>,
        registry: &Registry,
    ) -> Result<()> {
        let reads: Vec<&Path> = reads.into_iter().map(PathBuf::as_path).collect();
        self.files().ensure_may_write(&reads, registry)
    }

    /// Gives what a command has just found. It is printed even if a file cannot be written.
    pub fn conclude(&self, setup: &Setup, body: Body) -> Result<Status> {
        let report =
            Report { problem: setup.record(), ..Report::new(body, interrupt::requested()) };
        let status = console::print_report(&report, self.json, &setup.registry)?;
        self.files().write(&[report], &setup.registry)?;
        Ok(status)
    }
}
