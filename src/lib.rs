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

// `docs/architecture.md` has the order in which these may import one another.
mod cli;
mod commands;
mod config;
mod described;
mod exec;
mod findings;
mod fuzzing;
mod grid;
mod jury;
mod mutants;
mod problem;
mod puzzles;
mod report;
mod runner;
mod settings;
mod simd;
mod statement;
mod system;
mod testset;
mod text;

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
