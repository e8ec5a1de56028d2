//! `report`: loads saved reports, and puts any report into words and pictures.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::config::outputs::Output;
use crate::config::registry::Registry;
use crate::described::Description;
use crate::findings::illustration;
use crate::report::render::document::{Block, Illustrate};
use crate::report::render::{csv, describe, html, junit, markdown, section};
use crate::report::{BenchRow, Body, Evidence, Judge, JudgedProgram, ProblemRecord, Report, merge};
use crate::system::files::{self, Existing};
use crate::testset::Entry;
use crate::text::{Name, decoded};

/// In characters, which may take four bytes each.
const MAX_PAGE_NAME: usize = 60;

pub(crate) fn load(path: &Path) -> Result<Report> {
    // PowerShell's `>` saves a report as UTF-16.
    let json = decoded(&Entry::named(path).load()?);
    Report::from_json(&json).with_context(|| format!("cannot read {} as a report", path.shown()))
}

pub(crate) fn in_words(report: &Report, registry: &Registry) -> Vec<Block> {
    illustrated(report, registry, describe)
}

fn illustrated<T>(report: &Report, registry: &Registry, render: fn(&Report, Illustrate) -> T) -> T {
    // A description is only parsed here, so none of the programs that it names is run.
    let described = LazyCell::new(|| {
        let record = report.problem.as_ref()?;
        let description = Description::parse(record.description.as_ref()?, Path::new("")).ok()?;
        let settings = description.settings.clone();
        Some(description.problem(&record.name, &settings))
    });
    let illustrate = |puzzle: &str, evidence: &Evidence| {
        illustration::of_evidence(described.as_ref().or_else(|| registry.named(puzzle))?, evidence)
    };
    render(report, &illustrate)
}

pub(crate) fn load_and_merge(paths: &[PathBuf]) -> Result<Vec<Report>> {
    let mut named = Vec::new();
    for path in paths {
        named.push((path.shown(), load(path)?));
    }
    merge(named)
}

/// The files that reports are to be written to.
#[derive(Default)]
pub(crate) struct ReportFiles<'a> {
    pub html: Option<&'a Path>,
    pub junit: Option<&'a Path>,
    pub csv: Option<&'a Path>,
    pub markdown: Option<&'a Path>,
    /// A folder that gets a page for each judged program.
    pub pages: Option<&'a Path>,
    /// Without this, those pages give nothing away of the tests that are not samples.
    pub shows_secret: bool,
}

impl ReportFiles<'_> {
    /// An error if one of them must not be replaced by a command that `reads` those paths.
    pub fn ensure_may_write(&self, reads: &[&Path], registry: &Registry) -> Result<()> {
        let given = [
            ("--html", self.html, Output::Markup),
            ("--junit", self.junit, Output::Markup),
            ("--csv", self.csv, Output::Table),
            ("--markdown", self.markdown, Output::Markdown),
        ];
        let mut earlier: Vec<(&str, &Path)> = Vec::new();
        for (option, path, output) in given {
            let Some(path) = path else { continue };
            output.ensure_may_replace(path, reads, registry)?;
            for (other, taken) in &earlier {
                let is_clash = !files::is_stream(path) && files::is_same(taken, path);
                ensure!(!is_clash, "{other} and {option} both name {}", path.shown());
            }
            earlier.push((option, path));
        }
        if let Some(folder) = self.pages {
            ensure!(
                folder.is_dir() || !folder.exists(),
                "--pages needs a folder, and {} is none",
                folder.shown()
            );
        }
        Ok(())
    }

    /// One file that cannot be written does not cost the others.
    pub fn write(&self, reports: &[Report], registry: &Registry) -> Result<()> {
        let save = |path: &Path, bytes: &[u8]| files::write(path, Existing::Replace, bytes);
        let save_table = |path: &Path, bytes: &[u8]| {
            let is_partial = reports.iter().any(|report| report.interrupted);
            let holds_a_table = path.is_file() && path.metadata()?.len() > 0;
            ensure!(
                !is_partial || !holds_a_table,
                "the run was interrupted, so {} is left as it was",
                path.shown()
            );
            save(path, bytes)
        };
        let outcomes = [
            self.html.map(|path| save(path, page(reports, registry).as_bytes())),
            self.junit.map(|path| save(path, junit::document(reports)?.as_bytes())),
            self.csv.map(|path| {
                let is_judged = judge_reports(reports).is_ok();
                match bench_rows(reports).filter(|_| !is_judged) {
                    Some(rows) => save_table(path, &csv::of_bench(&rows)?),
                    None => save_table(path, &csv::of_programs(&judged_programs(reports)?)?),
                }
            }),
            self.markdown.map(|path| {
                let rows = bench_rows(reports).context("--markdown needs a report of `bench`")?;
                save_table(path, markdown::of_bench(&rows).as_bytes())
            }),
            self.pages.map(|folder| self.write_pages(folder, reports, registry)),
        ];
        outcomes.into_iter().flatten().collect()
    }

    fn write_pages(&self, folder: &Path, reports: &[Report], registry: &Registry) -> Result<()> {
        let mut taken = HashSet::new();
        for (report, judge) in judge_reports(reports)? {
            for program in judge.each_program().iter() {
                let mut files = program.files.clone();
                if !self.shows_secret {
                    (1..).zip(&mut files).for_each(|(number, file)| file.hide_if_secret(number));
                }
                let own = Judge {
                    exec: Some(program.name.clone()),
                    files,
                    score: program.score,
                    groups: program.groups.clone(),
                    ..Judge::default()
                };
                let is_cut_short = report.interrupted && judge.programs.is_none();
                // A draft's guesses tell of the tests that it was made from.
                let problem = report.problem.clone().map(|problem| match self.shows_secret {
                    true => problem,
                    false => ProblemRecord { guesses: Vec::new(), ..problem },
                });
                let own = Report { problem, ..Report::new(Body::Judge(own), is_cut_short) };
                let path = self.page_path(folder, &program.name, &mut taken);
                files::write(&path, Existing::Replace, page(&[own], registry).as_bytes())?;
            }
        }
        Ok(())
    }

    /// `taken` has the names so far in lower case, since some file systems ignore case.
    fn page_path(&self, folder: &Path, program: &str, taken: &mut HashSet<String>) -> PathBuf {
        let stem = program.split('.').map(files::safe_name).collect::<Vec<_>>().join(".");
        let stem = stem.trim_start_matches(['.', '-']);
        let stem: String = stem.chars().take(MAX_PAGE_NAME).collect();
        let mut name = format!("{stem}.html");
        for number in 2.. {
            let is_class_page =
                self.html.is_some_and(|html| files::is_same(html, &folder.join(&name)));
            if taken.insert(name.to_lowercase()) && !is_class_page {
                break;
            }
            name = format!("{stem}-{number}.html");
        }
        folder.join(name)
    }
}

fn page(reports: &[Report], registry: &Registry) -> String {
    let sections: Vec<_> =
        reports.iter().map(|report| illustrated(report, registry, section)).collect();
    html::page(&sections)
}

/// None if no report is of `bench`.
fn bench_rows(reports: &[Report]) -> Option<Vec<&BenchRow>> {
    let benches = reports.iter().filter_map(|report| match &report.body {
        Body::Bench(bench) => Some(bench.rows.iter().collect::<Vec<_>>()),
        _ => None,
    });
    benches.reduce(|rows, more| [rows, more].concat())
}

fn judge_reports(reports: &[Report]) -> Result<Vec<(&Report, &Judge)>> {
    let judged = reports.iter().filter_map(|report| match &report.body {
        Body::Judge(judge) => Some((report, judge)),
        _ => None,
    });
    let judged: Vec<_> = judged.collect();
    ensure!(
        !judged.is_empty(),
        "--csv and --pages need a report of `judge`, though --csv takes one of `bench` too"
    );
    Ok(judged)
}

fn judged_programs(reports: &[Report]) -> Result<Vec<JudgedProgram>> {
    let judged = judge_reports(reports)?;
    Ok(judged.into_iter().flat_map(|(_, judge)| judge.each_program().into_owned()).collect())
}
