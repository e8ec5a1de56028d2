//! `report`: merge saved reports and render them.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::reporting::{JudgeReportOptions, ReportOptions};
use super::{Status, console};
use crate::commands::report::{ReportFiles, load_and_merge};
use crate::report::Report;

#[derive(Args)]
pub(super) struct Options {
    /// Reports saved with --json
    #[arg(value_name = "JSON", required = true)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    tables: JudgeReportOptions,
    /// Also write the times of `bench` as a Markdown table
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    markdown: Option<PathBuf>,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let destinations = options.report.checked_with(
        ReportFiles { markdown: options.markdown.as_deref(), ..options.tables.files() },
        &options.reports,
        context,
    )?;
    let reports = load_and_merge(&options.reports)?;
    destinations.files.write(&reports, &context.registry)?;
    for (index, report) in reports.iter().enumerate() {
        if index > 0 {
            console::print("\n")?;
        }
        destinations.print(report, &context.registry)?;
    }
    Ok(reports.iter().map(Report::conclusion).max().map_or(Status::FINE, Status::of_conclusion))
}
