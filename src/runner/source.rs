//! What gives input files to a driver.

use std::ops::Range;
use std::sync::Arc;

use super::Discards;
use crate::grid::geometry::Size;
use crate::jury::Answers;
use crate::problem::generation::Lane;
use crate::problem::steering::Corpus;
use crate::problem::{Case, largest_size};
use crate::system::interrupt::StopToken;
use crate::system::ordered::Flow;

/// A numbered stream of input files. A block's files depend only on its number and on the corpus.
pub(crate) trait Source: Send + Sync {
    /// Gives None after the last block.
    fn block(&self, number: u64) -> Option<Block>;

    /// Hands the files of a block to `each`, one at a time, since a block of huge cases would not
    /// fit in memory.
    fn draw(
        &self,
        block: &Block,
        context: &mut DrawContext,
        each: &mut dyn FnMut(InputFile) -> Flow,
    ) -> Flow;

    /// Whether it makes any use of a corpus.
    fn is_steered(&self) -> bool {
        false
    }

    /// So many cases at its start are small ones, which do not depend on what larger ones may be.
    fn opening(&self) -> u64 {
        0
    }

    fn has_large_lane(&self) -> bool {
        false
    }

    /// Gives the size of the largest case that it may make, if it knows that.
    fn largest(&self) -> Size {
        Size::default()
    }
}

/// The unit of work of a thread and of a shard.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub number: u64,
    /// These are the places of its cases in the stream.
    pub indices: Range<u64>,
}

impl Block {
    /// Makes block `number` of a stream in which every block has `length` places.
    pub fn of_length(number: u64, length: u64) -> Option<Self> {
        let start = number.checked_mul(length)?;
        Some(Self { number, indices: start..start.checked_add(length)? })
    }
}

/// The cases of one file.
#[derive(Default)]
pub(crate) struct InputFile {
    /// This has each case's place in its source.
    pub indices: Vec<u64>,
    pub cases: Vec<Case>,
    /// A generator program made it.
    pub is_from_program: bool,
    /// This is present if it was not generated.
    pub seed: Option<Arc<Seed>>,
}

impl InputFile {
    pub fn at(index: u64, cases: Vec<Case>) -> Self {
        Self { indices: vec![index; cases.len()], cases, ..Self::default() }
    }
}

/// What drawing cases needs besides their place, and what it leaves out.
pub(crate) struct DrawContext<'a> {
    pub stop: StopToken<'a>,
    pub corpus: Option<&'a Corpus>,
    /// If this is given, the places of the other lane are left out, and counted in `passed_over`.
    pub lane: Option<Lane>,
    pub passed_over: u64,
    pub discards: Discards,
}

impl<'a> DrawContext<'a> {
    pub fn new(stop: StopToken<'a>) -> Self {
        Self { stop, corpus: None, lane: None, passed_over: 0, discards: Discards::default() }
    }
}

/// A file of the seed corpus, which is tried before any generated case.
#[derive(Clone)]
pub(crate) struct Seed {
    pub cases: Vec<Case>,
    /// This is a phrase such as "the sample 1.in".
    pub title: String,
    pub kind: SeedKind,
}

#[derive(Clone)]
pub(crate) enum SeedKind {
    /// The user gave it. It has its answers unless nothing could give them.
    Sample(Option<Answers>),
    /// An earlier run saved it, with an answer unless it was too large for the reference then.
    Saved { has_answer: bool },
    /// It is one of the tiny cases that come before a campaign.
    Tiny,
    /// It is one of the problem's own, or was chosen for this run.
    Fixed,
}

impl Seed {
    pub fn fixed(cases: Vec<Case>, title: &str) -> Self {
        Self { cases, title: title.to_owned(), kind: SeedKind::Fixed }
    }
}

impl Source for Vec<Seed> {
    fn block(&self, number: u64) -> Option<Block> {
        Block::of_length(number, 1).filter(|_| number < self.len() as u64)
    }

    fn draw(
        &self,
        block: &Block,
        _: &mut DrawContext,
        each: &mut dyn FnMut(InputFile) -> Flow,
    ) -> Flow {
        let seed = self[block.number as usize].clone();
        let file = InputFile::at(block.number, seed.cases.clone());
        each(InputFile { seed: Some(Arc::new(seed)), ..file })
    }

    fn largest(&self) -> Size {
        let sizes = self.iter().map(|seed| largest_size(&seed.cases));
        sizes.max_by_key(|size| size.area()).unwrap_or_default()
    }
}
