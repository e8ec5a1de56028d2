//! `judge`: a verdict for each test of a directory or zip.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use clap::Args;

use super::context::{Context, find_tests};
use super::options::LimitOptions;
use super::{Status, console, signals};
use crate::exec::CompileError;
use crate::harness::judge::judge;
use crate::problems::registry::with_puzzle;
use crate::report::{Body, Judge, JudgedFile, Verdict};
use crate::system::interrupt;
use crate::testset::{Naming, Test};

#[derive(Args)]
pub(super) struct Options {
    /// Directories, zips or input files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A command line, or one .cpp, .c, .rs, .py or .java file [default: judge the answer files]
    #[arg(long, value_name = "CMD")]
    exec: Option<String>,
    /// Accept the right words in another layout
    #[arg(long)]
    lenient: bool,
    /// Print a report in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let set = find_tests(&options.paths, Naming::Short)?;
    let conclude = |files: Vec<JudgedFile>| {
        console::conclude(
            Body::Judge(Judge { exec: options.exec.clone(), files, unpaired: set.notes.clone() }),
            options.json,
        )
    };
    let program = match options
        .exec
        .as_deref()
        .map(|exec| options.limits.prepare(exec))
        .transpose()?
        .transpose()
    {
        Ok(program) => program,
        Err(CompileError(said)) => {
            let mut once = Some(said);
            return conclude(
                set.tests
                    .iter()
                    .map(|test| JudgedFile::new(test, Verdict::CompileError, once.take()))
                    .collect(),
            );
        }
    };
    signals::sum_up_on_interrupt();
    let bar = console::bar("judge", set.tests.len());
    let unreadable = AtomicBool::new(!set.errors.is_empty());
    let warn = |message: String| bar.suspend(|| console::warn(&message));
    let judge_one = |test: &Test| {
        // The outer error is the input's, which is a verdict; the inner one ends the run.
        let judged = context.open(&test.input, |source| {
            with_puzzle!(source.kind(), P => {
                let cases = source.cases::<P>()?;
                Ok(context.solve::<P>(&cases).and_then(|solved| judge(test, &solved, program.as_ref(), options.lenient, &warn)))
            })
        });
        judged.unwrap_or_else(|error| {
            unreadable.store(true, Relaxed);
            bar.suspend(|| console::error(&error));
            let reason =
                format!("bad input: {}", error.to_string().lines().next().unwrap_or_default());
            Ok(Some(JudgedFile::new(test, Verdict::JudgeError, Some(reason))))
        })
    };
    // Each thread takes the next test, so that they start in order.
    let next = AtomicUsize::new(0);
    let shares = rayon::broadcast(|_| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&index| index < set.tests.len() && !interrupt::requested());
        indices
            .map(|index| Ok((index, judge_one(&set.tests[index])?)))
            .inspect(|_| bar.inc(1))
            .collect::<Result<Vec<_>>>()
    });
    bar.finish_and_clear();
    let mut files: Vec<_> =
        shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    files.sort_by_key(|&(index, _)| index);
    let status = conclude(files.into_iter().filter_map(|(_, file)| file).collect())?;
    Ok(if unreadable.into_inner() { Status::UNUSABLE } else { status })
}
