//! The public traits, [`Puzzle`] and [`Solver`].

use std::fmt::Debug;
use std::ops::RangeInclusive;

use super::{Checker, Family, Framing, Lines};
use crate::grid::edits::Edit;
use crate::grid::geometry::Size;
use crate::text::ParseError;

/// A judge problem with its solvers: [`Abbott`](crate::abbott::Abbott),
/// [`Guard`](crate::guard::Guard), [`Robot`](crate::robot::Robot), or one of your own for
/// [`App::puzzle`](crate::App::puzzle), as in `examples/custom_puzzle.rs`.
pub trait Puzzle: Sized + 'static {
    /// The name that `--puzzle` takes.
    const NAME: &'static str;
    /// How a file holds its cases.
    const FRAMING: Framing<'static>;
    /// The numbers of rows and of columns that a contestant's program may assume.
    const JUDGE_SIDES: RangeInclusive<usize>;
    /// The ways to generate a case. At least one is needed.
    const FAMILIES: &'static [Family<Self::Case>];
    /// Whether a grid always has as many rows as columns.
    const ALWAYS_SQUARE: bool = false;
    /// The statement's sample input, which a program gets first and the fuzzer starts from.
    const SAMPLE: &'static [u8] = b"";
    /// For a puzzle with many right answers. Without one, an output must have the very words of
    /// the right answer.
    const CHECKER: Option<Checker<Self>> = None;

    /// One valid case.
    type Case: Clone + Debug + PartialEq + Send + Sync;
    /// What solving a case gives.
    type Answer: Clone + Debug + PartialEq + Send + Sync;

    /// Reads every case of a judge file, in any form that `mazebench solve` accepts.
    ///
    /// # Errors
    ///
    /// The first thing wrong with the file, with its position.
    fn parse(file: &[u8]) -> Result<Vec<Self::Case>, ParseError> {
        super::parse::<Self>(file)
    }

    /// Reads one case. The count before the cases, or the line after them, is not its concern.
    ///
    /// # Errors
    ///
    /// The first thing wrong with the case. It must refuse any that a solver cannot take.
    fn read_case(lines: &mut Lines) -> Result<Self::Case, ParseError>;

    /// The fastest solver, which `--solver` calls `packed`. Keep it for many cases: it reuses its memory.
    fn solver() -> Box<dyn Solver<Self>>;

    /// A plain solver that shares no code with the fastest. The others are checked against it, and
    /// it confirms the expected answer before a program is accused.
    fn reference() -> Option<Box<dyn Solver<Self>>> {
        None
    }

    /// Appends `case` as a judge writes it, with a newline after every line.
    fn write_case(case: &Self::Case, out: &mut Vec<u8>);

    /// Appends `answer` as a right program prints it.
    fn write_answer(case: &Self::Case, answer: &Self::Answer, out: &mut Vec<u8>);

    /// The extent of a case's grid.
    fn size(case: &Self::Case) -> Size;

    /// The number of steps in an answer, or `None` if it says that there is no solution. It is
    /// used for statistics, and to give `bench` cases that can be solved.
    fn length(_answer: &Self::Answer) -> Option<usize> {
        Some(0)
    }

    /// Simpler variants of a case for the shrinker to try, the boldest first. A variant is taken
    /// only if it has fewer cells, or as many cells and less [`clutter`](Self::clutter).
    fn edits(_case: &Self::Case) -> Vec<Edit<'_, Self::Case>> {
        Vec::new()
    }

    /// Orders cases of one area from plain to busy, as a count of walls does.
    fn clutter(_case: &Self::Case) -> usize {
        0
    }
}

/// A way to solve a puzzle. Scratch space lives in the solver, and each thread has its own.
pub trait Solver<P: Puzzle> {
    /// Any right answer to `case`.
    fn solve(&mut self, case: &P::Case) -> P::Answer;
}
