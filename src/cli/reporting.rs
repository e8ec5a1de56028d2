//! The forms in which a command gives its report.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::commands::postmortem::{Postmortem, Tested};
use crate::commands::report::{ReportFiles, in_words};
use crate::config::Setup;
use crate::config::registry::Registry;
use crate::findings::saved::replays;
use crate::report::render::document::Detail;
use crate::report::render::{afterword, terminal};
use crate::report::{Body, Report};
use crate::system::interrupt::{self, Cancelled};

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct ReportOptions {
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Also write the report as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

/// The forms that only the results of `judge` have.
#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct JudgeReportOptions {
    /// Also write a spreadsheet, with a row for each program and a column for each test
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Also write a page for each program, with no one else's results
    #[arg(long, value_name = "DIR")]
    pages: Option<PathBuf>,
    /// On those pages, show names, inputs, outputs and reasons for the secret tests too
    #[arg(long, requires = "pages", overrides_with = "hide_secret")]
    show_secret: bool,
    /// Show those for the samples only, which is the default. Of the two options, the last counts
    #[arg(long, requires = "pages", overrides_with = "show_secret")]
    hide_secret: bool,
}

impl JudgeReportOptions {
    pub fn files(&self) -> ReportFiles<'_> {
        let (csv, pages) = (self.csv.as_deref(), self.pages.as_deref());
        ReportFiles { csv, pages, shows_secret: self.show_secret, ..ReportFiles::default() }
    }
}

/// Where a command's report goes.
pub(super) struct Destinations<'a> {
    pub json: bool,
    pub detail: Detail,
    pub files: ReportFiles<'a>,
}

impl ReportOptions {
    /// Refuses a file that must not be replaced, before any time is spent.
    pub fn checked<'a>(
        &self,
        reads: impl IntoIterator<Item = &'a PathBuf>,
        context: &Context,
    ) -> Result<Destinations<'_>> {
        self.checked_with(ReportFiles::default(), reads, context)
    }

    /// The same for a command that writes `more` kinds of file.
    pub fn checked_with<'a, 'b>(
        &'a self,
        more: ReportFiles<'a>,
        reads: impl IntoIterator<Item = &'b PathBuf>,
        context: &Context,
    ) -> Result<Destinations<'a>> {
        let files =
            ReportFiles { html: self.html.as_deref(), junit: self.junit.as_deref(), ..more };
        let reads: Vec<&Path> = reads.into_iter().map(PathBuf::as_path).collect();
        files.ensure_may_write(&reads, &context.registry)?;
        Ok(Destinations { json: self.json, detail: context.console.detail, files })
    }
}

impl Destinations<'_> {
    pub fn print(&self, report: &Report, registry: &Registry) -> Result<()> {
        console::print(&match self.json {
            true => serde_json::to_string_pretty(report)? + "\n",
            false => terminal::render(&in_words(report, registry), self.detail),
        })
    }

    /// Gives what a command has just found. It is printed even if a file cannot be written.
    pub fn conclude(&self, setup: &Setup, body: Body) -> Result<Status> {
        self.conclude_with_postmortem(setup, body, None)
    }

    /// The same, with more work on a program's failures. A reader sees those at once.
    pub fn conclude_with_postmortem(
        &self,
        setup: &Setup,
        body: Body,
        sequel: Option<(Postmortem, Tested)>,
    ) -> Result<Status> {
        let mut report =
            Report { problem: setup.record(), ..Report::new(body, interrupt::requested()) };
        // Once a program has been saved again, what was found of the old one is of no use.
        let is_current = || if interrupt::is_superseded() { Err(Cancelled) } else { Ok(()) };
        is_current()?;
        let with_scripts = replays::save_as_scripts(&report);
        if !self.json {
            let shown = if self.detail == Detail::Whole { &report } else { &with_scripts };
            self.print(shown, &setup.registry)?;
        }
        let mut failures = report.body.failures_mut();
        if let Some((postmortem, tested)) = sequel {
            postmortem.finish(setup, &tested, &mut failures);
            is_current()?;
            let afterword: Vec<_> = failures.iter().flat_map(|each| afterword(each)).collect();
            if !self.json {
                console::print(&terminal::render_sequel(&afterword, self.detail))?;
            }
        }
        if self.json {
            self.print(&report, &setup.registry)?;
        }
        let status = Status::of(&report);
        self.files.write(&[report], &setup.registry)?;
        Ok(status)
    }
}
