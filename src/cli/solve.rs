//! `solve`: answers for stdin, files, directories and zips.

use std::collections::{HashMap, HashSet};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use rayon::prelude::*;
use tempfile::SpooledTempFile;

use super::context::{Context, find_tests, located};
use super::{Status, console, is_closed_pipe};
use crate::harness::solve::{SolveError, solve};
use crate::problems::registry::with_puzzle;
use crate::system::files::{self, Existing, folder_of};
use crate::testset::{Entry, Naming, Test};

/// Answers that wait for their turn on stdout go to disk beyond this size.
const SPOOL_BYTES: usize = 256 << 10;
const FILES_PER_THREAD: usize = 32;

#[derive(Args)]
pub(super) struct Options {
    /// Files, directories or zips [default: stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write a/b.in's answers to DIR/a/b.out
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let set = find_tests(&options.paths, Naming::FullPath)?;
    set.notes.iter().for_each(|note| console::warn(note));
    let mut status = if set.errors.is_empty() { Status::FINE } else { Status::UNUSABLE };
    let targets = options.out.as_deref().map(|folder| Targets::new(folder, &set.tests));
    // One file has every core to itself; many get one each.
    let is_alone = set.tests.len() == 1;
    let workers = if is_alone { context.jobs } else { 1 };
    let bar = if is_alone {
        indicatif::ProgressBar::hidden()
    } else {
        console::bar("solve", set.tests.len())
    };

    let solve_one = |test: &Test| {
        let mut waiting = SpooledTempFile::new(SPOOL_BYTES);
        let outcome = match &targets {
            Some(targets) => targets.of(&test.input).and_then(|(path, existing)| {
                files::write_with(&path, existing, |file| {
                    solve_entry(context, &test.input, workers, file)
                })
            }),
            None if is_alone => solve_entry(context, &test.input, workers, &mut io::stdout()),
            None => solve_entry(context, &test.input, workers, &mut waiting),
        };
        bar.inc(1);
        (waiting, outcome)
    };
    for group in set.tests.chunks(FILES_PER_THREAD * context.jobs) {
        let solved: Vec<_> = if is_alone {
            vec![solve_one(&group[0])]
        } else {
            group.par_iter().map(solve_one).collect()
        };
        bar.suspend(|| -> Result<()> {
            let mut out = io::BufWriter::new(io::stdout().lock());
            for (mut waiting, outcome) in solved {
                waiting.rewind()?;
                io::copy(&mut waiting, &mut out)?;
                if !outcome.as_ref().is_ok_and(Vec::is_empty) {
                    out.flush()?;
                }
                match outcome {
                    Ok(warnings) => warnings.iter().for_each(|warning| console::warn(warning)),
                    Err(error) if is_closed_pipe(&error) => return Err(error),
                    Err(error) => {
                        console::error(&error);
                        status = Status::UNUSABLE;
                    }
                }
            }
            Ok(out.flush()?)
        })?;
    }
    Ok(status)
}

/// Gives the warnings.
fn solve_entry(
    context: &Context,
    entry: &Entry,
    workers: usize,
    out: &mut (dyn Write + Send),
) -> Result<Vec<String>> {
    context.open(entry, |source| match with_puzzle!(source.kind(), P => solve(source.input, &context.solver::<P>()?, workers, out)) {
        Ok(warnings) => Ok(warnings.iter().map(|warning| located(&entry.name, warning)).collect()),
        Err(SolveError::Parse(error)) => Err(anyhow!(located(&entry.name, &source.recognised.explain(error)))),
        Err(SolveError::Panic(message)) => Err(anyhow!("{}: the solver {message}", entry.name)),
        Err(SolveError::Write(error)) => Err(error.into()),
    })
}

/// Where `--out` may write.
struct Targets<'a> {
    folder: &'a Path,
    /// The real folders of the inputs and their answer files. Nothing in them is replaced.
    protected: HashSet<PathBuf>,
    /// The first input that wants each target.
    claims: HashMap<PathBuf, &'a Entry>,
}

impl<'a> Targets<'a> {
    fn new(folder: &'a Path, tests: &'a [Test]) -> Self {
        let entries =
            tests.iter().flat_map(|test| [Some(&test.input), test.answer.as_ref()]).flatten();
        // A linked file is protected both where the link is and where it leads.
        let homes = |path: &PathBuf| {
            [
                folder_of(path).canonicalize(),
                path.canonicalize().map(|real| folder_of(&real).to_owned()),
            ]
        };
        let protected =
            entries.filter_map(|entry| entry.source.path()).flat_map(homes).flatten().collect();
        let claims =
            tests.iter().rev().map(|test| (Self::relative(&test.input), &test.input)).collect();
        Self { folder, protected, claims }
    }

    fn relative(input: &Entry) -> PathBuf {
        input.relative.with_extension("out")
    }

    fn of(&self, input: &Entry) -> Result<(PathBuf, Existing)> {
        let (path, first) =
            (self.folder.join(Self::relative(input)), self.claims[&Self::relative(input)]);
        if !std::ptr::eq(first, input) {
            bail!("{} and {} would both be answered in {}", first.name, input.name, path.display());
        }
        if !folder_of(&path).canonicalize().is_ok_and(|real| self.protected.contains(&real)) {
            return Ok((path, Existing::Replace));
        }
        if path.symlink_metadata().is_ok() {
            bail!(
                "will not overwrite {}, which is among the tests; give --out another folder",
                path.display()
            );
        }
        Ok((path, Existing::Keep))
    }
}
