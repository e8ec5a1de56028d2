//! `bench`: solver variants and outside programs, side by side.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::context::Context;
use super::options::{self, LimitOptions};
use super::reporting::ReportOptions;
use crate::exec::Exec;
use crate::grid::geometry::Size;
use crate::harness::bench::{Request, bench, load_baseline};
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// A program to time as a whole process, beside `mazebench solve`; may be repeated
    #[arg(long, value_name = "CMD")]
    exec: Vec<OsString>,
    /// Families of `gen --list`; may be repeated [default: all but tiny]
    #[arg(long, value_name = "F", value_delimiter = ',')]
    family: Vec<String>,
    /// Sizes; may be repeated [default: the judge's largest]
    #[arg(long, value_name = "N|RxC", value_delimiter = ',', value_parser = options::size)]
    size: Vec<Size>,
    /// The same seed gives the same workloads [default: the baseline's, or picked and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// A run saved with --json: repeat it, and exit 1 on a regression beyond the noise
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    options.report.check(&options.baseline, &context.registry)?;
    options.limits.apply(&mut context.choices);
    context.choices.required_by = options.exec.first().map(|_| "--exec");
    let setup = context.into_setup()?;
    let baseline = options.baseline.as_deref().map(load_baseline).transpose()?;
    let request = Request {
        execs: options.exec.iter().map(Exec::new).collect(),
        families: options.family.clone(),
        sizes: options.size.clone(),
        seed: options::seed(options.seed.or(baseline.as_ref().map(|baseline| baseline.seed))),
        baseline,
    };
    options.report.conclude(&setup, Body::Bench(bench(&setup, &request)?))
}
