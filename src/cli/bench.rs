//! `bench`: solver variants and outside programs, side by side.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::context::Context;
use super::options::{self, LimitOptions};
use super::{Status, console, report, signals};
use crate::exec::{CompileError, Limits, Program};
use crate::grid::geometry::Size;
use crate::harness::bench::{Workload, compare, measure};
use crate::harness::campaign::{check_size, judge_size};
use crate::problems::registry::{Kind, with_puzzle};
use crate::puzzle::{Rules, Scale};
use crate::report::{Bench, BenchRow, Body};
use crate::simd::Backend;
use crate::system::interrupt;

/// A workload that seems to have regressed is measured up to this often before it is believed.
const ATTEMPTS: usize = 3;

#[derive(Args)]
pub(super) struct Options {
    /// A program to time as a whole process, beside `mazebench solve`; may be repeated
    #[arg(long, value_name = "CMD")]
    exec: Vec<String>,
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
    /// Print a report in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitOptions,
}

struct Task {
    kind: Kind,
    family: &'static str,
    size: Size,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let baseline = match options
        .baseline
        .as_deref()
        .map(report::load)
        .transpose()?
        .map(|report| report.body)
    {
        Some(Body::Bench(bench)) => Some(bench),
        Some(_) => bail!("the baseline is not a report of `bench`"),
        None => None,
    };
    let mut tasks = Vec::new();
    for kind in context.puzzles_with(&options.family)? {
        tasks
            .extend(with_puzzle!(kind, P => plan::<P>(kind, context, options, baseline.as_ref()))?);
    }
    ensure!(
        !tasks.is_empty(),
        "{}",
        if baseline.is_some() {
            "the baseline has none of these workloads"
        } else {
            "no puzzle has that size"
        }
    );
    let seed = options::seed(options.seed.or(baseline.as_ref().map(|baseline| baseline.seed)));
    let mut report = Bench { seed, simd: Backend::default().name().to_owned(), ..Bench::default() };
    let programs = programs(context, options, &mut report.failures)?;

    signals::sum_up_on_interrupt();
    let bar = console::bar("bench", tasks.len());
    let old_rows = baseline.map(|baseline| baseline.rows).unwrap_or_default();
    for task in tasks.iter().take_while(|_| !interrupt::requested()) {
        bar.set_message(format!("{} {} {}", task.kind.name(), task.family, task.size));
        let (rows, failures) =
            with_puzzle!(task.kind, P => run_task::<P>(context, task, seed, &programs, &old_rows))?;
        report.rows.extend(rows);
        report.failures.extend(failures);
        bar.inc(1);
    }
    drop(bar);
    let compared = old_rows.is_empty()
        || interrupt::requested()
        || report.rows.iter().any(|row| row.baseline_ns.is_some());
    ensure!(compared, "the baseline has none of these workloads and solvers");
    console::conclude(Body::Bench(report), options.json)
}

fn plan<P: Rules>(
    kind: Kind,
    context: &Context,
    options: &Options,
    baseline: Option<&Bench>,
) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for family in P::FAMILIES.iter().filter(|family| {
        options.family.is_empty() || options.family.iter().any(|name| name == family.name)
    }) {
        let is_own = |row: &&BenchRow| row.puzzle == P::NAME && row.family == family.name;
        let mut sizes: Vec<Size> = match baseline {
            Some(baseline) => {
                let size = |row: &BenchRow| {
                    if row.rows == 0 {
                        Size::square(row.size)
                    } else {
                        Size::new(row.rows, row.columns)
                    }
                };
                baseline
                    .rows
                    .iter()
                    .filter(is_own)
                    .map(size)
                    .filter(|size| options.size.is_empty() || options.size.contains(size))
                    .collect()
            }
            None if family.scale == Scale::Exhaustive && options.family.is_empty() => Vec::new(),
            None if options.size.is_empty() => vec![judge_size::<P>()],
            None => options.size.clone(),
        };
        sizes.dedup();
        for size in sizes {
            match check_size::<P>(size) {
                Ok(()) => tasks.push(Task { kind, family: family.name, size }),
                Err(error) if context.puzzle.is_some() => return Err(error),
                Err(_) => {}
            }
        }
    }
    Ok(tasks)
}

/// The user's programs, then this one on the same terms.
fn programs(
    context: &Context,
    options: &Options,
    failures: &mut Vec<String>,
) -> Result<Vec<(String, Program)>> {
    let mut programs = Vec::new();
    for exec in &options.exec {
        context.required_puzzle("--exec")?;
        match options.limits.prepare(exec)? {
            Ok(program) => programs.push((exec.clone(), program)),
            Err(CompileError(said)) => failures.push(format!("{exec}: CE: {said}")),
        }
    }
    if !programs.is_empty() {
        let words = vec![std::env::current_exe()?.into(), "solve".into(), "--jobs=1".into()];
        let limits = Limits { file_io: None, memory: 1 << 30, ..options.limits.limits() };
        programs.push(("mazebench solve".to_owned(), Program::from_words(words, limits)));
    }
    Ok(programs)
}

fn run_task<P: Rules>(
    context: &Context,
    task: &Task,
    seed: u64,
    programs: &[(String, Program)],
    baseline: &[BenchRow],
) -> Result<(Vec<BenchRow>, Vec<String>)> {
    let mut lineup = context.lineup::<P>();
    // Unlike `stress`, this needs no reference, which takes very long on large open grids.
    lineup.retain(|entrant| context.wants(entrant));
    let workload = Workload::<P>::new(seed, task.family, task.size)?;
    let mut attempt = 1;
    loop {
        let (mut rows, failures) = measure(&workload, &lineup, programs)?;
        compare(&mut rows, baseline);
        if attempt == ATTEMPTS || !rows.iter().any(|row| row.regressed) {
            return Ok((rows, failures));
        }
        attempt += 1;
    }
}
