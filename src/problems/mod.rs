//! The puzzles, a folder each. None imports another.

pub mod abbott;
pub mod guard;
pub(crate) mod registry;
pub mod robot;
