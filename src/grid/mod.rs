//! The toolkit that all grid problems share: geometry, bit grids, sampling, floor plans and edits.

mod bit_grid;
pub(crate) mod edits;
pub(crate) mod flood;
pub(crate) mod geometry;
pub(crate) mod layers;
pub(crate) mod layouts;
pub(crate) mod links;
pub(crate) mod planes;
pub(crate) mod plans;
pub(crate) mod rng;
pub(crate) mod strokes;
pub(crate) mod successors;
pub(crate) mod tiles;
mod words;

pub(crate) use bit_grid::{BitGrid, Terrain};
pub(crate) use words::{SPREAD_BITS, low_bits, ones, transpose};
