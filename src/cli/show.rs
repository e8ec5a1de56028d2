//! `show`: draw a puzzle with our answer, or with someone's output.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::harness::illustration::{Illustration, draw};
use crate::harness::ruling::Solved;
use crate::problems::registry::{Kind, with_puzzle};
use crate::puzzle::Rules;
use crate::puzzle::reader::parse_file;
use crate::puzzle::scene::Scene;
use crate::report::Evidence;
use crate::report::render::{picture, svg};
use crate::system::files::{self, Existing};
use crate::testset::Entry;

#[derive(Args)]
pub(super) struct Options {
    /// An input, or - for stdin
    file: PathBuf,
    /// Which puzzle of the file, from 1 [default: the first, or the first that --output gets wrong]
    #[arg(long, value_name = "K")]
    case: Option<NonZeroUsize>,
    /// Draw this output for the file, and mark its first wrong step
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the picture as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let output = options.output.as_deref().map(|path| Entry::named(path).load()).transpose()?;
    let case = options.case.map(|number| number.get() - 1);
    let Illustration { scene, is_wrong } = context.open(&Entry::named(&options.file), |source| {
        with_puzzle!(source.kind(), P => draw(&context.solve::<P>(&source.cases::<P>()?)?, case, output.as_deref()))
    })?;
    if let Some(path) = &options.svg {
        ensure!(
            ![Some(&options.file), options.output.as_ref()]
                .into_iter()
                .flatten()
                .any(|read| files::is_same(read, path)),
            "will not overwrite {}",
            path.display()
        );
        files::write(path, Existing::Replace, svg::document(&scene).as_bytes())?;
    }
    console::print(&picture::render(&scene))?;
    Ok(if is_wrong { Status::FOUND } else { Status::FINE })
}

/// The picture of a failure that a report holds, if the report holds all of its input.
pub(super) fn illustrate(puzzle: &str, evidence: &Evidence) -> Option<Scene> {
    fn of<P: Rules>(evidence: &Evidence) -> Option<Scene> {
        let cases = parse_file::<P>(evidence.input.as_bytes())
            .ok()
            .filter(|_| !evidence.input.ends_with('…'))?;
        // An output that is missing or cut short says nothing about where it went wrong.
        let output = Some(evidence.actual.as_bytes())
            .filter(|_| !evidence.actual.is_empty() && !evidence.actual.ends_with('…'));
        Some(
            draw(
                &Solved::<P>::new(&cases),
                output.is_none().then(|| cases.len().saturating_sub(1)),
                output,
            )
            .ok()?
            .scene,
        )
    }
    with_puzzle!(Kind::named(puzzle)?, P => of::<P>(evidence))
}
