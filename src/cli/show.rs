//! `show`: draw a puzzle with our answer, or with someone's output.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use super::{Status, console};
use crate::findings::illustration::{Request, show};
use crate::report::render::picture;

#[derive(Args)]
pub(super) struct Options {
    /// An input, or - for stdin
    file: PathBuf,
    /// Which case of the file to draw, counted from 1 [default: the first, or the first that --output gets wrong]
    #[arg(long, value_name = "K")]
    case: Option<NonZeroUsize>,
    /// Draw this output for the file, and mark its first wrong step
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the picture as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

pub(super) fn run(context: Context, options: &Options) -> Result<Status> {
    let request = Request {
        input: &options.file,
        index: options.case.map(|number| number.get() - 1),
        output: options.output.as_deref(),
        svg: options.svg.as_deref(),
    };
    let illustration = show(&context.setup()?, &request)?;
    console::print(&picture::render(&illustration.with_verdict()))?;
    Ok(if illustration.is_wrong { Status::FOUND } else { Status::FINE })
}
