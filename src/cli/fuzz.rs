//! `fuzz`: mutation fuzzing of every parser, on stable Rust.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::options::{self, TimeBudget, command_line};
use super::{Status, console, signals};
use crate::harness::fuzz::properties::check_input;
use crate::harness::fuzz::{Finding, fuzz, try_input};
use crate::problems::registry::with_puzzle;
use crate::puzzle::Rules;
use crate::report::{Body, Fuzz, FuzzFinding, FuzzedPuzzle};
use crate::system::files::FailureFolder;
use crate::system::interrupt;
use crate::testset::Entry;

const MAX_QUOTED: usize = 2000;

#[derive(Args)]
pub(super) struct Options {
    /// Stop after this long [default: 10s, unless --runs is given]
    #[arg(long, value_name = "D", value_parser = options::positive_duration)]
    time: Option<Duration>,
    /// Stop after this many inputs for each puzzle
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// The same seed gives the same inputs [default: picked and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Where each finding gets a new folder
    #[arg(long, value_name = "DIR", default_value = "mazebench-failures")]
    failures: PathBuf,
    /// Check one saved input, from this fuzzer or from cargo-fuzz
    #[arg(long, value_name = "FILE", conflicts_with_all = ["time", "runs", "seed"])]
    replay: Option<PathBuf>,
    /// Print a report in place of the table
    #[arg(long)]
    json: bool,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let seed = if options.replay.is_some() { 0 } else { options::seed(options.seed) };
    let (kinds, mut report) = (context.puzzles(), Fuzz { seed, ..Fuzz::default() });
    signals::sum_up_on_interrupt();
    let budget = TimeBudget::start(options.time, options.runs);
    for (index, &kind) in kinds.iter().enumerate().take_while(|_| !interrupt::requested()) {
        let totals = with_puzzle!(kind, P => match &options.replay {
            Some(path) => replay::<P>(path),
            None => search::<P>(options, seed, budget.share(kinds.len() - index)),
        })?;
        report.inputs += totals.inputs;
        report.rejected += totals.rejected;
        report.findings += u64::from(totals.finding.is_some());
        report.puzzles.push(totals);
    }
    console::conclude(Body::Fuzz(report), options.json)
}

fn described<P: Rules>(index: u64, reason: String, bytes: &[u8], path: &Path) -> FuzzFinding {
    let replay = command_line(
        ["fuzz", "--puzzle", P::NAME, "--replay", &path.to_string_lossy()].map(str::to_owned),
    );
    let input = bytes[..bytes.len().min(MAX_QUOTED)].escape_ascii().to_string();
    FuzzFinding {
        index,
        reason,
        input,
        folder: path.parent().unwrap_or(path).display().to_string(),
        replay,
    }
}

fn search<P: Rules>(options: &Options, seed: u64, time: Option<Duration>) -> Result<FuzzedPuzzle> {
    let bar = console::search_bar(P::NAME, "inputs", options.runs, time);
    let (mut totals, finding) = fuzz::<P>(
        seed,
        options.runs,
        time.map(|time| Instant::now() + time),
        check_input::<P>,
        &bar,
    )?;
    if let Some(Finding { index, reason, original, minimal }) = finding {
        let folder =
            FailureFolder::create(&options.failures, &format!("fuzz-{}-{seed}-{index}", P::NAME))?;
        folder.save("original.in", &original)?;
        folder.save("minimal.in", &minimal)?;
        totals.finding =
            Some(described::<P>(index, reason, &minimal, &folder.path().join("minimal.in")));
    }
    Ok(totals)
}

fn replay<P: Rules>(path: &Path) -> Result<FuzzedPuzzle> {
    let bytes = Entry::named(path).load()?;
    let outcome = try_input(check_input::<P>, &bytes);
    let rejected = u64::from(matches!(outcome, Ok(Some(_))));
    let finding = outcome.err().map(|reason| described::<P>(0, reason, &bytes, path));
    Ok(FuzzedPuzzle {
        puzzle: P::NAME.to_owned(),
        inputs: 1,
        rejected,
        finding,
        ..FuzzedPuzzle::default()
    })
}
