//! The puzzles, a folder each. None imports another.

pub mod abbott;
pub mod guard;
pub mod robot;
