//! `judge`: a verdict for each test of a directory or zip.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::context::Context;
use super::options::LimitOptions;
use super::reporting::{JudgeReportOptions, ReportOptions};
use super::{Status, shorthand};
use crate::commands::judge::{Programs, judge};
use crate::report::Body;

#[derive(Args)]
pub(super) struct Options {
    /// The tests, as folders, zips, packages or input files, and the source files of programs
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The program to test: a source file in C, C++, Go, Java, JavaScript, Kotlin, Pascal, Python or Rust, or a command line. May be repeated [default: judge the answer files]
    #[arg(long, value_name = "CMD")]
    exec: Vec<OsString>,
    /// A folder or zip of programs, a course site's download, or a package. Programs in accepted, wrong_answer and so on must get that verdict
    #[arg(long, value_name = "PATH")]
    submissions: Vec<PathBuf>,
    /// Accept right words with wrong spacing or line breaks, which matter in a drawing, a built-in puzzle or a package
    #[arg(long)]
    lenient: bool,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    tables: JudgeReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    let (execs, tests) = shorthand::programs_and_inputs(&options.paths, &options.exec);
    ensure!(!tests.is_empty(), "give the tests too: a folder, a zip, a package or an input file");
    let destinations =
        options.report.checked_with(options.tables.files(), &options.paths, &context)?;
    context.choices.add(options.limits.settings(options.lenient));
    context.choices.has_class = !options.submissions.is_empty();
    let mut setup = context.setup()?;
    let programs = Programs { execs, classes: options.submissions.clone() };
    let judged = judge(&mut setup, &tests, &programs)?;
    let status = destinations.conclude(&setup, Body::Judge(judged.report))?;
    Ok(status.unusable_if(judged.has_unreadable))
}
