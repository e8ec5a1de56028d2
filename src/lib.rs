//! Stress-test, judge, benchmark and fuzz solutions to maze problems from programming judges.
//!
//! Most people want the `mazebench` command. The library is for calling the fast solvers of the
//! built-in puzzles, and for putting a solver or a [`Puzzle`] of your own behind the whole command
//! line with [`App`].
//!
//! ```
//! use mazebench::Puzzle;
//! use mazebench::robot::{Programs, Robot};
//!
//! let cases = Robot::parse(b"2 2\nWX\n..\n0 0\n")?;
//! let answer = Robot::solver().solve(&cases[0]);
//! assert_eq!(answer, Some(Programs { length: 3, count: 2 }));
//! # Ok::<(), mazebench::ParseError>(())
//! ```

// Each group imports only from those above it.
mod grid;
mod settings;
mod simd;
mod system;
mod text;

mod problem;

mod exec;
mod puzzles;
mod testset;

mod described;
mod report;

mod jury;

mod config;

mod runner;

mod findings;
mod fuzzing;

mod commands;

mod cli;
#[doc(hidden)]
pub mod internals;

#[cfg(test)]
mod tests;

pub use cli::App;
pub use grid::edits::Edit;
pub use grid::geometry::{Cell, Heading, Route, Size};
pub use grid::rng::Rng;
pub use problem::{Checker, Family, Flaw, Framing, Lines, Puzzle, Request, Solver};
pub use puzzles::{abbott, guard, robot};
pub use text::{ParseError, Tokens};
