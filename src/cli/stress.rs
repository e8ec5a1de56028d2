//! `stress`: generate, cross-check, time, shrink.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;

use super::context::Context;
use super::options::{self, LimitOptions, ShrinkOptions, TimeBudget, command_line};
use super::shrink::save;
use super::{Status, console, signals};
use crate::exec::{CompileError, Program};
use crate::harness::campaign::{self, Campaign};
use crate::harness::stress::{Outside, Plan, Solvers, Subject, stress};
use crate::problems::registry::with_puzzle;
use crate::puzzle::reader::write_file;
use crate::puzzle::{Limits, Rules};
use crate::report::{Body, Failure, Shard, Stress, StressedPuzzle};
use crate::system::interrupt;

#[derive(Args)]
pub(super) struct Options {
    /// A command line, or one .cpp, .c, .rs, .py or .java file [default: the built-in solvers]
    #[arg(long, value_name = "CMD")]
    exec: Option<String>,
    /// Stop after this many cases of each puzzle
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop the whole search after this long [default: 10s, unless --cases is given]
    #[arg(long, value_name = "D", value_parser = options::positive_duration)]
    time: Option<Duration>,
    /// The same seed gives the same cases [default: picked and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Use one family of `gen --list` only
    #[arg(long, value_name = "F")]
    family: Option<String>,
    /// The longest side [default: the judge's limit]
    #[arg(long, value_name = "N")]
    max_size: Option<usize>,
    /// Also use forms that we accept but a judge would not send
    #[arg(long)]
    loose: bool,
    /// Accept the right words in another layout
    #[arg(long)]
    lenient: bool,
    /// Run part I of N of the campaign, for `report` to merge
    #[arg(long, value_name = "I/N", requires_all = ["cases", "seed"], value_parser = options::shard)]
    shard: Option<Shard>,
    /// Print a report in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    shrinking: ShrinkOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    if options.exec.is_some() {
        let judge_side =
            with_puzzle!(context.required_puzzle("--exec")?, P => *P::JUDGE_SIDES.end());
        if !options.loose && options.max_size.is_some_and(|side| side > judge_side) {
            console::warn(&format!(
                "sides stay within the judge's limit of {judge_side}; add --loose to go beyond it"
            ));
        }
    }
    let kinds = context.puzzles_with(options.family.as_slice())?;
    ensure!(options.max_size.is_none_or(|side| side >= 2), "--max-size must be at least 2");
    let program = options.exec.as_deref().map(|exec| options.limits.prepare(exec)).transpose()?;
    let solver = context.solvers.iter().flat_map(|name| ["--solver".to_owned(), name.clone()]);
    let mut report = Stress {
        seed: options::seed(options.seed),
        family: options.family.clone(),
        max_size: options.max_size,
        loose: options.loose,
        exec: options.exec.clone(),
        options: options
            .limits
            .words()
            .into_iter()
            .chain(options.lenient.then(|| "--lenient".to_owned()))
            .chain(solver)
            .collect(),
        planned_cases: options.cases,
        shard: options.shard,
        puzzles: Vec::new(),
    };
    let program = program.map(|built| built.map(Arc::new));
    signals::sum_up_on_interrupt();
    let mut budget = TimeBudget::start(options.time, options.cases);
    for (index, &kind) in kinds.iter().enumerate().take_while(|_| !interrupt::requested()) {
        let (totals, stuck) = match program.clone().transpose() {
            Ok(program) => {
                let time = budget.share(kinds.len() - index);
                let started = Instant::now();
                let found = with_puzzle!(kind, P => run_puzzle::<P>(context, options, &report, program, time))?;
                budget.extend(
                    started.elapsed().saturating_sub(Duration::from_secs_f64(found.0.seconds)),
                );
                found
            }
            Err(CompileError(said)) => {
                let failure =
                    Some(Failure::of_compiling(options.exec.as_deref().unwrap_or_default(), said));
                (
                    StressedPuzzle {
                        puzzle: kind.name().to_owned(),
                        failure,
                        ..StressedPuzzle::default()
                    },
                    false,
                )
            }
        };
        report.puzzles.push(totals);
        // The threads that a solver hangs in are lost.
        if stuck {
            break;
        }
    }
    console::conclude(Body::Stress(report), options.json)
}

/// Also says whether a solver is still stuck in its case.
fn run_puzzle<P: Rules>(
    context: &Context,
    options: &Options,
    report: &Stress,
    program: Option<Arc<Program>>,
    time: Option<Duration>,
) -> Result<(StressedPuzzle, bool)> {
    let ceiling =
        if program.is_some() && !options.loose { *P::JUDGE_SIDES.end() } else { usize::MAX };
    let (family, max_side) =
        (options.family.clone(), options.max_size.map(|side| side.min(ceiling)));
    let campaign = Campaign::<P>::new(&campaign::Options {
        seed: report.seed,
        family,
        size: None,
        max_side,
        loose: options.loose,
    })?;
    let subject: Arc<dyn Subject<P>> = match program.zip(options.exec.clone()) {
        Some((program, name)) => Arc::new(Outside::new(name, program, options.lenient)),
        None => Arc::new(Solvers(context.lineup::<P>())),
    };
    let deadline = time.map(|time| Instant::now() + time);
    let plan = Plan {
        cases: options.cases,
        deadline,
        shard: options.shard,
        patience: options.limits.limits().wall_time(),
        workers: context.jobs,
    };
    let own_cases =
        options.cases.map(|cases| cases.div_ceil(options.shard.map_or(1, |shard| shard.count)));
    let (mut totals, caught) = stress(
        campaign,
        Arc::clone(&subject),
        plan,
        &console::search_bar(P::NAME, "cases", own_cases, time),
    )?;
    let Some(caught) = caught else { return Ok((totals, false)) };

    let (stuck, original) = (caught.hung, write_file::<P>(&caught.witness.cases));
    let given = |flag: &str, value: Option<String>| {
        value.map(|value| [flag.to_owned(), value]).into_iter().flatten()
    };
    let replay = ["stress".to_owned()]
        .into_iter()
        .chain(given("--puzzle", Some(P::NAME.to_owned())))
        .chain(given("--exec", options.exec.clone()))
        .chain(given("--seed", Some(report.seed.to_string())))
        .chain(given("--cases", Some(caught.replay_cases.to_string())))
        .chain(given("--family", options.family.clone()))
        .chain(given("--max-size", options.max_size.map(|side| side.to_string())))
        .chain(options.loose.then(|| "--loose".to_owned()))
        .chain(report.options.iter().cloned());
    let name = format!("{}-{}-{}", P::NAME, report.seed, caught.index);
    totals.failure = Some(Failure {
        replay: command_line(replay),
        ..save(caught, &original, &*subject, &options.shrinking, &name)?
    });
    Ok((totals, stuck))
}
