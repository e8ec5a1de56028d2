//! `bench`: programs and solvers, side by side.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::{Args, Parser};

use super::context::{Context, Shared};
use super::options::{self, LimitOptions};
use super::reporting::ReportOptions;
use super::{Status, shorthand};
use crate::commands::bench::{Request, bench, load_baseline};
use crate::commands::report::ReportFiles;
use crate::exec::Exec;
use crate::grid::geometry::Size;
use crate::report::{Bench, Body, NO_SOLVER};
use crate::system::observer::Observer;
use crate::text::units;

#[derive(Args)]
pub(super) struct Options {
    /// The source files of programs, and your own inputs as files, folders or zips [default: generated cases]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A program to time, as a source file or a command line. It may have flags of its own, as in "CXXFLAGS=-O3 a.cpp". May be repeated
    #[arg(long, value_name = "CMD")]
    exec: Vec<OsString>,
    /// The kinds of case to time; `mazebench gen --list` names them. May be repeated [default: all but tiny]
    #[arg(long, value_name = "FAMILY", value_delimiter = ',')]
    family: Vec<String>,
    /// The sizes of grid, with commas between them. Three or more show how time grows [default: the largest]
    #[arg(long, value_name = "N|RxC", value_delimiter = ',', value_parser = options::size)]
    size: Vec<Size>,
    /// Keep the whole run within this long [default: about 30s with --exec]
    #[arg(long, value_name = "TIME", value_parser = units::positive_duration)]
    time: Option<Duration>,
    /// The same seed gives the same workloads [default: the baseline's, or picked and printed]
    #[arg(long, value_name = "SEED")]
    seed: Option<u64>,
    /// Repeat a run that --json saved, with its programs, and exit with 1 if any has become slower
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much slower than the baseline a program may become [default: 25]
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = share)]
    threshold: Option<f64>,
    /// Accept right words with wrong spacing or line breaks, which matter in a drawing, a built-in puzzle or a package
    #[arg(long)]
    lenient: bool,
    #[command(flatten)]
    report: ReportOptions,
    /// Also write the times as a spreadsheet
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    csv: Option<PathBuf>,
    /// Also write the times as a Markdown table
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    markdown: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitOptions,
}

/// The options that a baseline keeps.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct Remembered {
    #[arg(long)]
    lenient: bool,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    limits: LimitOptions,
}

fn share(percent: &str) -> Result<f64, &'static str> {
    let number = percent.trim_end_matches('%').trim().parse::<f64>().ok();
    let number = number.filter(|number| number.is_finite() && *number >= 0.0);
    Ok(number.ok_or("expected a percentage such as 10")? / 100.0)
}

/// Fills in from `baseline` what the user has not given again.
fn recall(baseline: &Bench, context: &mut Context, request: &mut Request) -> Result<()> {
    let remembered = Remembered::try_parse_from(&baseline.options)
        .context("the baseline's options cannot be read")?;
    let earlier = remembered.shared.into_choices()?;
    context.choices.puzzle = context.choices.puzzle.take().or(earlier.puzzle);
    context.choices.add(earlier.flags);
    context.choices.add(remembered.limits.settings(remembered.lenient));

    let given: Vec<String> = request.execs.iter().map(Exec::name).collect();
    for exec in baseline.execs.iter().filter(|exec| !given.contains(exec)) {
        context.console.note(&format!("running the baseline's program {exec}"));
        request.execs.push(Exec::new(exec));
    }
    if request.files.is_empty() {
        request.files = baseline.files.iter().map(PathBuf::from).collect();
    }
    Ok(())
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    let tables = ReportFiles {
        csv: options.csv.as_deref(),
        markdown: options.markdown.as_deref(),
        ..ReportFiles::default()
    };
    let destinations = options.report.checked_with(
        tables,
        options.files.iter().chain(&options.baseline),
        &context,
    )?;
    context.choices.add(options.limits.settings(options.lenient));
    let (execs, files) = shorthand::programs_and_inputs(&options.files, &options.exec);
    let mut request = Request {
        execs,
        files,
        families: options.family.clone(),
        sizes: options.size.clone(),
        time: options.time,
        threshold: options.threshold,
        ..Request::default()
    };
    let baseline = options.baseline.as_deref().map(load_baseline).transpose()?;
    if let Some(baseline) = &baseline {
        recall(baseline, &mut context, &mut request)?;
    }
    let solvers = &mut context.choices.flags.solvers;
    request.has_built_ins = !solvers.iter().any(|name| name == NO_SOLVER);
    if !request.has_built_ins {
        ensure!(solvers.len() == 1, "--solver {NO_SOLVER} goes with no other solver");
        solvers.clear();
    }
    let needs_cases = request.files.is_empty() || !request.families.is_empty();
    if needs_cases {
        context.require_problem_for(&request.execs)?;
    }
    let mut setup = context.setup()?;
    request.seed = context.seed(options.seed.or(baseline.as_ref().map(|baseline| baseline.seed)));
    request.baseline = baseline;

    let report = bench(&mut setup, &request)?;
    let is_only_incomplete = !report.not_repeated.is_empty()
        && report.failures.is_empty()
        && report.rows.iter().all(|row| !row.regressed);
    let status = destinations.conclude(&setup, Body::Bench(report))?;
    Ok(status.unusable_if(is_only_incomplete))
}
