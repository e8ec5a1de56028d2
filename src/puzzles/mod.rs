//! The built-in puzzles. Each has a plain reference solver beside a scalar and a bit-packed one.

pub mod abbott;
pub mod guard;
pub mod robot;
