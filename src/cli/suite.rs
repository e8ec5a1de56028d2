//! `suite`: a small, strong test set in Kattis's layout.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::options::{LimitOptions, WrongOptions};
use super::reporting::ReportOptions;
use super::{Status, console};
use crate::commands::audit::MutantSearch;
use crate::commands::suite::{Request, WrittenSuite, write_suite};
use crate::exec::Start;
use crate::report::Body;
use crate::report::render::document::{Block, Detail, Table};
use crate::report::render::terminal;
use crate::text::{Name, counted, units};

#[derive(Args)]
pub(super) struct Options {
    /// The folder to write, which gets data/sample, data/secret and manifest.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The same seed gives the same tests [default: picked and printed]
    #[arg(long, value_name = "SEED")]
    seed: Option<u64>,
    #[command(flatten)]
    wrong: WrongOptions,
    /// How long to search for a test that rejects each wrong program
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = units::positive_duration)]
    time: Duration,
    /// Do not add tests against small edits of the reference
    #[arg(long)]
    no_mutants: bool,
    /// How long to search for such tests [default: a fixed effort, and at most 40s]
    #[arg(long, value_name = "TIME", conflicts_with = "no_mutants", value_parser = units::positive_duration)]
    mutant_time: Option<Duration>,
    /// Also write problem.yaml, the validators and the submissions of a Kattis package
    #[arg(long)]
    kattis: bool,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    let destinations = options.report.checked([], &context)?;
    context.choices.add(options.limits.settings(options.wrong.lenient));
    context.choices.start = Start::Reused;
    context.choices.required_by = Some("suite");
    let setup = context.setup()?;
    let seed = context.seed(options.seed);
    let request = Request {
        folder: &options.out,
        wrong: &setup.wrong_programs(&options.wrong.programs(), None)?,
        seed,
        mutants: (!options.no_mutants).then_some(MutantSearch { seed, time: options.mutant_time }),
        time: options.time,
        is_kattis_package: options.kattis,
    };
    let suite = write_suite(&setup, &request)?;
    let contents = contents(&suite, &options.out);
    let status = destinations.conclude(&setup, Body::Audit(suite.audited.report))?;
    if !destinations.json && destinations.detail > Detail::Result {
        console::print(&format!("\n{}", terminal::render(&contents, destinations.detail)))?;
    }
    if destinations.json {
        suite.advice.iter().for_each(|advice| context.console.remark(advice));
    }
    Ok(status.unusable_if(suite.audited.has_unreadable))
}

fn contents(suite: &WrittenSuite, folder: &Path) -> Vec<Block> {
    let row = |(name, purpose): &(String, String)| vec![name.into(), purpose.into()];
    let tests = Table::new(&["test", "what it is for"], suite.tests.iter().map(row).collect());
    let faults = || suite.audited.report.puzzles.iter().flat_map(|each| &each.faults);
    let exposed = match faults().count() {
        count @ 1.. if faults().all(|fault| fault.caught_by.is_some()) => {
            format!(", which expose all {count} catalogue faults")
        }
        _ => String::new(),
    };
    let count = counted(suite.tests.len(), "test");
    let total = format!("{} has {count}{exposed}.", folder.shown());
    let lines = [&total].into_iter().chain(&suite.advice).map(|text| Block::Line(text.into()));
    [Block::Table(tests)].into_iter().chain(lines).collect()
}
