//! `gen`: valid puzzles, on stdout or as pairs of files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use rayon::prelude::*;

use super::context::Context;
use super::{Status, console, options};
use crate::grid::geometry::Size;
use crate::harness::campaign::{self, Campaign};
use crate::problems::registry::with_puzzle;
use crate::puzzle::reader::{write_file, write_terminator};
use crate::puzzle::{Generate, Rules};
use crate::system::files::{self, Existing};

/// About how many cells are generated between two writes.
const ROUND_CELLS: usize = 4 << 20;

#[derive(Args)]
pub(super) struct Options {
    /// One family [default: all, mixed as stress mixes them]
    #[arg(long, value_name = "F")]
    family: Option<String>,
    /// The size of every puzzle [default: mixed, within the judge's limits]
    #[arg(long, value_name = "N|RxC", value_parser = options::size)]
    size: Option<Size>,
    /// How many puzzles
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The same seed gives the same puzzles [default: picked and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Also use forms that we accept but a judge would not send
    #[arg(long)]
    loose: bool,
    /// Write a numbered .in and .ans for each puzzle there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Describe the families
    #[arg(long)]
    list: bool,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    if options.list {
        for kind in context.puzzles() {
            let lines: String = with_puzzle!(kind, P => P::FAMILIES.iter().map(|family| format!("  {:12} {}\n", family.name, family.description)).collect());
            console::print(&format!("{}\n{lines}", kind.name()))?;
        }
    } else {
        with_puzzle!(context.required_puzzle("gen")?, P => generate::<P>(context, options))?;
    }
    Ok(Status::FINE)
}

fn generate<P: Rules>(context: &Context, options: &Options) -> Result<()> {
    let fits = P::TERMINATOR.is_some() || options.count == 1 || options.out.is_some();
    ensure!(
        fits,
        "a {} file holds one puzzle, so --count {} needs --out DIR",
        P::NAME,
        options.count
    );
    let (family, size, loose) = (options.family.clone(), options.size, options.loose);
    let campaign = Campaign::<P>::new(&campaign::Options {
        seed: options::seed(options.seed),
        family,
        size,
        max_side: None,
        loose,
    })?;
    if let Some(folder) = &options.out {
        return write_pairs(context, &campaign, options.count, folder);
    }
    let (mut out, round) = (
        io::stdout().lock(),
        (ROUND_CELLS / campaign.largest().area()).clamp(context.jobs, 1 << 13),
    );
    for first in (0..options.count).step_by(round) {
        let write = |mut text: Vec<u8>, index: u64| {
            P::write_case(&campaign.case(index), &mut text);
            text
        };
        let texts: Vec<Vec<u8>> = (first..options.count.min(first + round as u64))
            .into_par_iter()
            .fold(Vec::new, write)
            .collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    let mut terminator = Vec::new();
    write_terminator::<P>(&mut terminator);
    out.write_all(&terminator)?;
    Ok(out.flush()?)
}

fn write_pairs<P: Rules>(
    context: &Context,
    campaign: &Campaign<P>,
    count: u64,
    folder: &Path,
) -> Result<()> {
    let digits = count.to_string().len().max(3);
    let stem = |index: u64| folder.join(format!("{}-{:0digits$}", P::NAME, index + 1));
    refuse_to_overwrite((0..count).map(stem))?;
    let bar = console::bar("gen", count as usize);
    (0..count).into_par_iter().try_for_each(|index| {
        write_pair::<P>(context, &stem(index), &[campaign.case(index)]).map(|()| bar.inc(1))
    })
}

/// Checks before anything is written, so that a refusal leaves no mix of old and new.
fn refuse_to_overwrite(stems: impl Iterator<Item = PathBuf>) -> Result<()> {
    for path in stems.flat_map(|stem| ["in", "ans"].map(|extension| stem.with_extension(extension)))
    {
        ensure!(!path.exists(), "will not overwrite {}; give --out another folder", path.display());
    }
    Ok(())
}

/// The answer goes first, so that an interruption leaves no input without one.
pub(super) fn write_pair<P: Rules>(
    context: &Context,
    stem: &Path,
    cases: &[P::Case],
) -> Result<()> {
    files::write(
        &stem.with_extension("ans"),
        Existing::Keep,
        &context.solve::<P>(cases)?.expected(),
    )?;
    files::write(&stem.with_extension("in"), Existing::Keep, &write_file::<P>(cases))
}
