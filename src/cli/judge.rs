//! `judge`: a verdict for each test of a directory or zip.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::context::Context;
use super::options::LimitOptions;
use super::reporting::ReportOptions;
use crate::exec::Exec;
use crate::harness::judge::judge;
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// Directories, zips or input files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A source file (C, C++, Go, Java, JavaScript, Kotlin, Pascal, Python, Rust) or a command line [default: judge the answer files]
    #[arg(long, value_name = "CMD")]
    exec: Option<OsString>,
    /// Accept the right words in another layout
    #[arg(long)]
    lenient: bool,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    options.report.check(&options.paths, &context.registry)?;
    options.limits.apply(&mut context.choices);
    context.choices.lenient = options.lenient;
    let mut setup = context.into_setup()?;
    let judged = judge(&mut setup, &options.paths, options.exec.as_ref().map(Exec::new).as_ref())?;
    let status = options.report.conclude(&setup, Body::Judge(judged.report))?;
    Ok(status.unusable_if(judged.has_unreadable))
}
