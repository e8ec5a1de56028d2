//! Families: the named ways to generate a case.

use crate::grid::geometry::Size;
use crate::grid::rng::Rng;

/// One way to generate cases of a puzzle.
pub struct Family<Case> {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) scale: Scale,
    pub(crate) build: fn(&mut Rng, Request) -> Case,
}

impl<Case> Family<Case> {
    /// `build` makes a valid case of the size that it is asked for, and draws only from the given
    /// [`Rng`], so that a seed always gives the same case.
    pub const fn new(
        name: &'static str,
        description: &'static str,
        build: fn(&mut Rng, Request) -> Case,
    ) -> Self {
        Self { name, description, scale: Scale::Any, build }
    }
}

/// What a family is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// The size to build, of at least two cells.
    pub size: Size,
    /// Which case of an enumeration. An enumeration takes `size` as the most that it may use.
    pub(crate) ordinal: u64,
    /// Whether forms that we accept, but a judge would not send, are welcome.
    pub(crate) loose: bool,
}

/// What a family is for, which decides when it is used and at what sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scale {
    /// It assumes nothing about the puzzle, so it is never left out of the mix.
    Plain,
    /// It enumerates the smallest cases.
    Exhaustive,
    Any,
    /// It drives something to an extreme, which takes room.
    Large,
    /// It stands for a shape of grid, so it has no row in a benchmark of one size.
    OwnSize,
}
