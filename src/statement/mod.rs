//! Reads what can be read of a judge's statement: its samples, limits, names and bounds. No other
//! sentence is understood.

mod bounds;
mod limits;
mod page;
mod prose;
mod sections;

use std::time::Duration;

use anyhow::{Result, ensure};

pub(crate) use self::bounds::{Bound, Term};
pub(crate) use self::page::Markup;
pub(crate) use self::sections::Example;
use self::sections::Sections;

const MAX_BYTES: usize = 4 << 20;

#[derive(Debug, Default)]
pub(crate) struct Statement {
    pub examples: Vec<Example>,
    /// The copy has a sample, and does not show where its input ends.
    pub has_undivided_example: bool,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// In the order in which the section on the input first has each. One with an index ends in
    /// `_i`, and one with two in `_ij`.
    pub names: Vec<String>,
    pub bounds: Vec<Bound>,
    pub tolerance: Option<f64>,
    pub allows_several_answers: bool,
}

impl Statement {
    /// `text` has LF after every line.
    pub fn read(text: &str, markup: Markup) -> Result<Self> {
        ensure!(text.len() <= MAX_BYTES, "a statement may be at most {} MiB", MAX_BYTES >> 20);
        let sections = Sections::of(&page::plain_text(text, markup)?);
        let prose = prose::normalised(&sections.prose);
        let bounds = bounds::find(&prose);
        Ok(Self {
            examples: sections.examples,
            has_undivided_example: sections.has_undivided_example,
            time_limit: limits::time(&prose),
            memory_limit: limits::memory(&prose),
            names: bounds::names(&prose::normalised(&sections.on_input), &bounds),
            bounds,
            tolerance: limits::tolerance(&prose),
            allows_several_answers: limits::allows_several_answers(&prose),
        })
    }
}

#[cfg(test)]
mod tests;
