//! `report`: loads saved reports, and puts any report into words and pictures.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::illustration;
use super::outputs::Output;
use crate::problems::described::Description;
use crate::problems::registry::Registry;
use crate::report::render::document::Block;
use crate::report::render::{describe, html, junit};
use crate::report::{Evidence, Report, merge};
use crate::system::files::{self, Existing};
use crate::testset::Entry;
use crate::text::{Name, decoded};

pub(crate) fn load(path: &Path) -> Result<Report> {
    // PowerShell's `>` saves a report as UTF-16.
    let json = decoded(&Entry::named(path).load()?);
    Report::from_json(&json).with_context(|| format!("cannot read {} as a report", path.shown()))
}

pub(crate) fn illustrated(report: &Report, registry: &Registry) -> Vec<Block> {
    // A description is only parsed here, so none of the programs that it names is run.
    let described = LazyCell::new(|| {
        let record = report.problem.as_ref()?;
        let description = Description::parse(record.description.as_ref()?, Path::new("")).ok()?;
        let settings = description.settings.clone();
        Some(description.into_problem(&record.name, &settings))
    });
    let illustrate = |puzzle: &str, evidence: &Evidence| {
        illustration::of_evidence(described.as_ref().or_else(|| registry.named(puzzle))?, evidence)
    };
    describe(report, &illustrate)
}

pub(crate) fn load_and_merge(paths: &[PathBuf]) -> Result<Vec<Report>> {
    let mut named = Vec::new();
    for path in paths {
        named.push((path.shown(), load(path)?));
    }
    merge(named)
}

/// The files that reports are to be written to.
pub(crate) struct ReportFiles<'a> {
    pub html: Option<&'a Path>,
    pub junit: Option<&'a Path>,
}

impl ReportFiles<'_> {
    /// An error if one of them must not be replaced by a command that `reads` those paths.
    pub fn ensure_may_write(&self, reads: &[&Path], registry: &Registry) -> Result<()> {
        for output in self.html.into_iter().chain(self.junit) {
            Output::Markup.ensure_may_replace(output, reads, registry)?;
        }
        if let (Some(page), Some(xml)) = (self.html, self.junit) {
            ensure!(
                files::is_stream(page) || !files::is_same(page, xml),
                "--html and --junit both name {}",
                page.shown()
            );
        }
        Ok(())
    }

    pub fn write(&self, reports: &[Report], registry: &Registry) -> Result<()> {
        if let Some(path) = self.html {
            let sections: Vec<_> =
                reports.iter().map(|report| illustrated(report, registry)).collect();
            files::write(path, Existing::Replace, html::page(&sections).as_bytes())?;
        }
        if let Some(path) = self.junit {
            files::write(path, Existing::Replace, junit::document(reports).as_bytes())?;
        }
        Ok(())
    }
}
