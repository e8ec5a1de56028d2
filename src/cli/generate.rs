//! `gen`: valid puzzles, on stdout or as pairs of files.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::{Status, console, options};
use crate::commands::generate::{write_file, write_pairs};
use crate::config::{Setup, has_description_here};
use crate::exec::Start;
use crate::grid::geometry::Size;
use crate::problem::generation;
use crate::text::printable;

#[derive(Args)]
pub(super) struct Options {
    /// Make only this kind of case, such as maze; --list names the families [default: all]
    #[arg(long, value_name = "FAMILY")]
    family: Option<String>,
    /// The size of every case [default: mixed, within the judge's limits]
    #[arg(long, value_name = "N|RxC", value_parser = options::size)]
    size: Option<Size>,
    /// How many cases to make
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The same seed gives the same cases [default: picked and printed]
    #[arg(long, value_name = "SEED")]
    seed: Option<u64>,
    /// For a built-in puzzle, also make inputs that mazebench accepts and the judge would never send
    #[arg(long)]
    loose: bool,
    /// Write a numbered .in and .ans for each case into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List the families, which are the kinds of case
    #[arg(long)]
    list: bool,
}

pub(super) fn run(mut context: Context, options: &Options) -> Result<Status> {
    context.choices.required_by = (!options.list || has_description_here()).then_some("gen");
    context.choices.start = Start::Copied;
    let setup = context.setup()?;
    if options.list {
        return list(&setup);
    }
    let wanted = generation::Options {
        seed: context.seed(options.seed),
        family: options.family.clone(),
        size: options.size,
        loose: options.loose,
        ..generation::Options::default()
    };
    match &options.out {
        Some(folder) => write_pairs(&setup, &wanted, options.count, folder)?,
        None => write_file(&setup, &wanted, options.count, &mut std::io::stdout())?,
    }
    Ok(Status::FINE)
}

fn list(setup: &Setup) -> Result<Status> {
    for problem in setup.problems() {
        console::print(&format!("{}\n", printable(problem.name().as_bytes())))?;
        for family in problem.families() {
            console::print(&format!("  {:12} {}\n", family.name, family.description))?;
        }
        if setup.generator.is_some() {
            console::print(&format!("  {:12} the generator program\n", "generator"))?;
        }
    }
    Ok(Status::FINE)
}
