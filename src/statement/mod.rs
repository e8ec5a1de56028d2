//! Reads a judge's statement, and knows what it has not read.
//!
//! | Stage | File | Gives |
//! |---|---|---|
//! | Markup | `page.rs`, `tex.rs` | Lines of text, and blocks of code |
//! | Sections | `sections.rs`, `examples.rs` | The prose under each kind of heading, and the samples |
//! | Sentences | `prose.rs` | Sentences in one spelling of formulas and symbols |
//! | Facts | `facts.rs`, with `bounds.rs` and `ranges.rs` | What each says, and whether it says more |
//! | Account | `account.rs` | The sentences that count, without the bounds that others overrule |
//!
//! The phrases of every language are in `phrases.rs`. `described/draft` joins the facts with the samples.
//! `stored.rs` reads the files of contest tools, which have only samples and limits.

mod account;
mod bounds;
mod examples;
mod facts;
mod limits;
mod names;
mod page;
mod phrases;
mod prose;
mod ranges;
mod sections;
mod stored;
mod tex;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::account::Sentence;
pub(crate) use self::bounds::{Bound, Term};
pub(crate) use self::examples::Example;
pub(crate) use self::facts::{Fact, Subject};
pub(crate) use self::page::Markup;
use self::sections::{Sections, Topic};

const MAX_BYTES: usize = 4 << 20;
/// No statement has more text than this, apart from its markup and its samples.
const MAX_PROSE_BYTES: usize = 128 << 10;

#[derive(Debug, Default)]
pub(crate) struct Statement {
    pub examples: Vec<Example>,
    /// The copy has a sample, and does not show where its input ends.
    pub has_undivided_example: bool,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// Programs use these in place of stdin and stdout.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// An editor has stored the problem for this source file.
    pub program: Option<PathBuf>,
    pub tolerance: Option<f64>,
    pub allows_several_answers: bool,
    /// It has a section on the input, so a rule that it does not give is unlikely to hold.
    pub describes_input: bool,
    /// These are in the order of the input. One with an index ends in `_i`, and one with two in `_ij`.
    pub names: Vec<String>,
    /// It has so many lines or rows of something, by name.
    pub row_counts: Vec<String>,
    /// It calls these symbols the start or the goal.
    pub ends: Vec<String>,
    pub mentions_corners: bool,
    pub mentions_edge: bool,
    /// It has no powers, so a number such as 105 may have been one before it was copied.
    pub may_have_lost_powers: bool,
    /// These are the sentences that give a fact, or that may restrict the input.
    pub sentences: Vec<Sentence>,
}

impl Statement {
    /// `text` has LF after every line.
    pub fn read(text: &str, markup: Markup) -> Result<Self> {
        ensure!(text.len() <= MAX_BYTES, "a statement may be at most {} MiB", MAX_BYTES >> 20);
        let sections = Sections::of(&page::blocks(text, markup));
        ensure!(
            sections.prose.iter().map(|(_, text)| text.len()).sum::<usize>() <= MAX_PROSE_BYTES,
            "a statement may have at most {} KiB of text besides its samples",
            MAX_PROSE_BYTES >> 10
        );
        let passages: Vec<(Topic, String)> =
            sections.prose.iter().map(|(topic, text)| (*topic, prose::normalised(text))).collect();
        let passages = names::with_pairs_apart(passages);
        let about = |wanted: &dyn Fn(Topic) -> bool| -> String {
            let own = passages.iter().filter(|(topic, _)| wanted(*topic));
            own.flat_map(|(_, text)| [text, "\n"]).collect()
        };
        let (all, on_input) = (about(&|_| true), about(&|topic| topic == Topic::Input));
        let before_samples =
            about(&|topic| matches!(topic, Topic::Story | Topic::Input | Topic::Constraints));
        let sentences = account::of_passages(&passages);
        let bounds = sentences.iter().flat_map(|sentence| &sentence.facts).filter_map(Fact::bound);
        let file_stem = limits::file_stem(&all);
        Ok(Self {
            examples: sections.examples,
            has_undivided_example: sections.has_undivided_example,
            time_limit: limits::time(&all),
            memory_limit: limits::memory(&all),
            input_file: file_stem.as_ref().map(|stem| format!("{stem}.in")),
            output_file: file_stem.as_ref().map(|stem| format!("{stem}.out")),
            program: None,
            tolerance: limits::tolerance(&all),
            allows_several_answers: phrases::SEVERAL_ANSWERS.is_in(&all),
            describes_input: passages.iter().any(|(topic, _)| *topic == Topic::Input),
            names: names::in_order(&on_input, &Vec::from_iter(bounds.flat_map(Bound::names))),
            row_counts: names::of_row_counts(&(on_input + &before_samples)),
            ends: facts::ends(&before_samples),
            mentions_corners: phrases::FIRST_CORNER.is_in(&before_samples),
            mentions_edge: phrases::EDGE.is_in(&before_samples),
            may_have_lost_powers: markup == Markup::Plain && !all.contains('^'),
            sentences,
        })
    }
}

#[cfg(test)]
mod tests;
