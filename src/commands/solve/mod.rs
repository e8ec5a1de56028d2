//! `solve`: answers for stdin, files, directories and zips.

mod targets;

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;
use tempfile::SpooledTempFile;

use self::targets::Targets;
use crate::config::Setup;
use crate::config::inputs::located;
use crate::runner::stream::{self, SolveError};
use crate::system::files::{self, is_closed_pipe};
use crate::system::observer::Stage;
use crate::testset::{Entry, Naming, TestFiles};
use crate::text::{Name, counted};

/// Answers that wait for their turn go to disk beyond this size.
const SPOOL_BYTES: usize = 256 << 10;
const FILES_PER_THREAD: usize = 32;

type Output<'a> = &'a mut (dyn Write + Send);

/// Writes the answers to `out` in order, or to files in `folder`. Says whether all were solved.
pub(crate) fn solve(
    setup: &mut Setup,
    paths: &[PathBuf],
    folder: Option<&Path>,
    out: Output,
) -> Result<bool> {
    // Answer files matter only in that none may be overwritten.
    let set = match folder {
        Some(_) => setup.find_tests(paths, Naming::FullPath)?,
        None => setup.find_inputs(paths)?,
    };
    setup.fall_back_to_own_jury(&set.tests)?;
    for note in &set.notes {
        setup.observer.warn(note);
    }
    let setup = &*setup;
    let targets = folder.map(|folder| Targets::new(folder, &set.tests));
    let solve_test = |test: &TestFiles, workers: usize, out: Output| match &targets {
        None => solve_entry(setup, &test.input, workers, out),
        Some(targets) => {
            let (path, existing) = targets.of(&test.input)?;
            files::write_with(&path, existing, |file| {
                solve_entry(setup, &test.input, workers, file)
            })
        }
    };
    let solved = solve_in_order(setup, &set.tests, &solve_test, out)?;
    if let Some(folder) = folder.filter(|_| solved > 0) {
        setup.observer.note(&format!(
            "wrote {} to {}",
            counted(solved, "answer file"),
            folder.shown()
        ));
    }
    Ok(set.errors.is_empty() && solved == set.tests.len())
}

/// Solves one test on so many threads, and gives its warnings.
type SolveTest<'a> = &'a (dyn Fn(&TestFiles, usize, Output) -> Result<Vec<String>> + Sync);

/// Gives how many were solved.
fn solve_in_order(
    setup: &Setup,
    tests: &[TestFiles],
    solve_test: SolveTest,
    out: Output,
) -> Result<usize> {
    // One file has every core to itself; many get one each.
    if let [test] = tests {
        let outcome = solve_test(test, setup.choices.jobs, out);
        out.flush()?;
        return Ok(usize::from(report(setup, outcome)?));
    }
    let stage = Stage::of_steps(setup.observer, "solve", tests.len());
    let mut count = 0;
    let mut out = io::BufWriter::new(out);
    for group in tests.chunks(FILES_PER_THREAD * setup.choices.jobs) {
        let solved = group
            .par_iter()
            .with_max_len(1)
            .map(|target| {
                let mut waiting = SpooledTempFile::new(SPOOL_BYTES);
                let outcome = solve_test(target, 1, &mut waiting);
                stage.step();
                (waiting, outcome)
            })
            .collect::<Vec<_>>();
        for (mut waiting, outcome) in solved {
            waiting.rewind()?;
            io::copy(&mut waiting, &mut out)?;
            // A message comes right after the answers that it is about.
            if !outcome.as_ref().is_ok_and(Vec::is_empty) {
                out.flush()?;
            }
            count += usize::from(report(setup, outcome)?);
        }
        out.flush()?;
    }
    Ok(count)
}

/// Passes on one file's warnings or its error, and says whether it was solved.
fn report(setup: &Setup, outcome: Result<Vec<String>>) -> Result<bool> {
    match outcome {
        Ok(warnings) => {
            for warning in &warnings {
                setup.observer.warn(warning);
            }
            Ok(true)
        }
        Err(error) if is_closed_pipe(&error) => Err(error),
        Err(error) => {
            setup.observer.error(&error);
            Ok(false)
        }
    }
}

/// Gives the warnings.
fn solve_entry(setup: &Setup, entry: &Entry, workers: usize, out: Output) -> Result<Vec<String>> {
    if !setup.solves_in_process() {
        let loaded = setup.load_input(entry)?;
        let jury = setup.jury(&loaded.problem)?;
        let answers = jury.solve(&loaded.into_clean_text()?).context(entry.name.clone())?;
        out.write_all(&answers.text)?;
        return Ok(Vec::new());
    }
    let mut opened = entry.source.open().with_context(|| format!("cannot read {}", entry.name))?;
    let mut input = opened.input();
    let recognised =
        setup.recognise(&mut input).map_err(|error| anyhow!(located(&entry.name, &error)))?;
    let solver = setup.solver(&*recognised.problem)?;
    match stream::solve(recognised.problem.format(), input, &solver, workers, out) {
        Ok(warnings) => Ok(warnings.iter().map(|warning| located(&entry.name, warning)).collect()),
        Err(SolveError::Parse(error)) => {
            Err(anyhow!(located(&entry.name, &recognised.explain(error))))
        }
        Err(SolveError::Panic(message)) => Err(anyhow!("{}: the solver {message}", entry.name)),
        Err(SolveError::Write(error)) => Err(error.into()),
    }
}
