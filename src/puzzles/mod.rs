//! The built-in puzzles. Each has a plain reference solver beside a scalar and a bit-packed one.
//!
//! A reference reads a case through its public accessors. It shares no sight lines, bit tricks or
//! search code with the other solvers, and a checker replays a route itself, so that they
//! cannot all have the same bug.
//!
//! To add a solver, put a file under the puzzle's `packed` and list it in its `SOLVERS`. It must
//! give exactly the reference's answer. To add a puzzle:
//!
//! 1. Copy the file names of another puzzle's folder, for the traits of `problem/built_in`.
//! 2. Name it here, in `config/registry.rs`, and among the exports of `lib.rs`.
//! 3. Put its sample and other cases, with answers, in `corpus/NAME`.
//! 4. Fill `strongest_tests.txt` with small files from `suite`, those that `audit` credits with the
//!    most faults first. A test says which faults are left.
//! 5. Give it a cargo-fuzz target and a criterion benchmark.

pub mod abbott;
pub mod guard;
pub mod robot;
