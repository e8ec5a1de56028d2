//! `report`: merge saved reports and render them.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::Args;

use super::show::illustrate;
use super::{Status, console};
use crate::report::render::{describe, html, junit};
use crate::report::{Report, merge};
use crate::system::files::{self, Existing};
use crate::testset::Entry;
use crate::text::decoded;

#[derive(Args)]
pub(super) struct Options {
    /// Reports saved with --json
    #[arg(value_name = "JSON", required = true)]
    reports: Vec<PathBuf>,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print the merged report in place of the table
    #[arg(long)]
    json: bool,
}

pub(super) fn load(path: &Path) -> Result<Report> {
    // PowerShell's `>` saves a report as UTF-16.
    let json = decoded(&Entry::named(path).load()?);
    Report::from_json(&json).with_context(|| format!("cannot read {} as a report", path.display()))
}

pub(super) fn run(options: &Options) -> Result<Status> {
    let reports = merge(
        options
            .reports
            .iter()
            .map(|path| Ok((path.display().to_string(), load(path)?)))
            .collect::<Result<_>>()?,
    )?;
    for path in options.html.iter().chain(&options.junit) {
        ensure!(
            !options.reports.iter().any(|report| files::is_same(report, path)),
            "will not overwrite the report {}",
            path.display()
        );
    }
    if let Some(path) = &options.html {
        let sections: Vec<_> = reports.iter().map(|report| describe(report, &illustrate)).collect();
        files::write(path, Existing::Replace, html::page(&sections).as_bytes())?;
    }
    if let Some(path) = &options.junit {
        files::write(path, Existing::Replace, junit::document(&reports).as_bytes())?;
    }
    let mut status = Status::FINE;
    for (index, report) in reports.iter().enumerate() {
        console::print(if index > 0 { "\n" } else { "" })?;
        status = status.max(console::print_report(report, options.json)?);
    }
    Ok(status)
}
