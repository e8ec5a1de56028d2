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

/// Merges the reports at `paths`, and writes the forms that are asked for.
pub(crate) fn merge_and_render(
    paths: &[PathBuf],
    page: Option<&Path>,
    xml: Option<&Path>,
    registry: &Registry,
) -> Result<Vec<Report>> {
    let reads: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
    for output in page.into_iter().chain(xml) {
        Output::Markup.ensure_may_replace(output, &reads, registry)?;
    }
    if let (Some(page), Some(xml)) = (page, xml) {
        ensure!(
            files::is_stream(page) || !files::is_same(page, xml),
            "--html and --junit both name {}",
            page.shown()
        );
    }
    let mut named = Vec::new();
    for path in paths {
        named.push((path.shown(), load(path)?));
    }
    let reports = merge(named)?;
    if let Some(path) = page {
        let sections: Vec<_> = reports.iter().map(|report| illustrated(report, registry)).collect();
        files::write(path, Existing::Replace, html::page(&sections).as_bytes())?;
    }
    if let Some(path) = xml {
        files::write(path, Existing::Replace, junit::document(&reports).as_bytes())?;
    }
    Ok(reports)
}
