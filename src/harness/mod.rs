//! The work behind each command, generic over the puzzle. Nothing here prints or names a puzzle.

pub(crate) mod audit;
pub(crate) mod bench;
pub(crate) mod campaign;
pub(crate) mod fuzz;
pub(crate) mod illustration;
pub(crate) mod judge;
pub(crate) mod lineup;
pub(crate) mod ruling;
pub(crate) mod shrink;
pub(crate) mod solve;
pub(crate) mod stress;
pub(crate) mod suite;
