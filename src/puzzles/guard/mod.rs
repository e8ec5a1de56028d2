//! The hall monitors: walk from the entrance to the classroom through cells that no guard sees.

mod check;
mod draw;
mod faults;
mod generate;
mod mutate;
mod packed;
mod parse;
mod reference;
mod scalar;
mod shrink;
mod validate;
mod write;

use std::ops::RangeInclusive;

use self::packed::Packed;
use self::reference::Reference;
use self::scalar::Scalar;
use crate::grid::edits::Edit;
use crate::grid::geometry::{Cell, Heading, Route, Size};
use crate::grid::layouts::Layout;
use crate::problem::built_in::{self, BuiltIn, Solvers, corpus};
use crate::problem::{Checker, Family, Framing, Lines, Puzzle, Solver};
use crate::simd::Backend;
use crate::text::ParseError;

const MAX_JUDGE_GUARDS: usize = 9;
const NO_ROUTE: &[u8] = b"-1";
/// Among shortest routes, ours takes the earliest of these where they differ.
const PREFERENCE: [Heading; 4] = [Heading::North, Heading::West, Heading::South, Heading::East];

/// The puzzle. An answer is any legal walk that ends on the classroom.
#[derive(Clone, Copy, Debug)]
pub struct Guard;

/// One guard. Its own cell is forbidden, and so is every cell ahead of it up to a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Monitor {
    /// The digit that marks it.
    pub number: u8,
    /// Where it stands.
    pub cell: Cell,
    /// Where it looks.
    pub heading: Heading,
}

/// One school.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// Every cell but a wall is open, a guard's too.
    layout: Layout,
    guards: Vec<Monitor>,
}

impl Case {
    /// The school's extent, which is square.
    pub fn size(&self) -> Size {
        self.layout.floor.size()
    }

    /// Whether `cell` is a wall. Every cell off the grid is.
    pub fn is_wall(&self, cell: Cell) -> bool {
        !self.layout.floor.is_open(cell)
    }

    /// The cells of `row` that are no wall, a guard's included. Column `c` is bit `c % 64` of word
    /// `c / 64`, and the bits beyond the last column are zero.
    ///
    /// # Panics
    ///
    /// If the school has no such row.
    pub fn floor_row(&self, row: usize) -> &[u64] {
        assert!(row < self.size().rows, "there is no row {row}");
        self.layout.floor.row(row)
    }

    /// Where the walk begins.
    pub fn entrance(&self) -> Cell {
        self.layout.start
    }

    /// Where the walk must end.
    pub fn classroom(&self) -> Cell {
        self.layout.goal
    }

    /// The guards, in the order of their heading lines.
    pub fn guards(&self) -> &[Monitor] {
        &self.guards
    }

    /// The cells that `guard` forbids, its own first. No solver uses this.
    fn sight(&self, guard: &Monitor) -> impl Iterator<Item = Cell> {
        std::iter::once(guard.cell)
            .chain(guard.cell.ray(guard.heading))
            .take_while(|&cell| !self.is_wall(cell))
    }
}

impl Puzzle for Guard {
    const NAME: &'static str = "guard";
    const FRAMING: Framing<'static> = Framing::Single;
    const JUDGE_SIDES: RangeInclusive<usize> = 2..=13;
    const FAMILIES: &'static [Family<Case>] = generate::FAMILIES;
    const ALWAYS_SQUARE: bool = true;
    const SAMPLE: &'static [u8] = corpus!("guard": "sample")[0];
    const CHECKER: Option<Checker<Self>> = Some(Checker::new(check::read_answer, check::check));

    type Case = Case;
    type Answer = Option<Route>;

    fn parse(file: &[u8]) -> Result<Vec<Case>, ParseError> {
        built_in::parse::<Self>(file)
    }

    fn read_case(lines: &mut Lines) -> Result<Case, ParseError> {
        built_in::read_case::<Self>(lines)
    }

    fn reference() -> Option<Box<dyn Solver<Self>>> {
        Some(Box::new(Reference))
    }

    fn solver() -> Box<dyn Solver<Self>> {
        Box::new(Packed::new(Backend::default()))
    }

    fn write_case(case: &Case, out: &mut Vec<u8>) {
        write::write_case(case, out);
    }

    fn write_answer(case: &Case, answer: &Self::Answer, out: &mut Vec<u8>) {
        write::write_answer(case, answer, out);
    }

    fn size(case: &Case) -> Size {
        case.size()
    }

    fn length(answer: &Option<Route>) -> Option<usize> {
        answer.as_ref().map(|route| route.steps().len())
    }

    fn edits(case: &Case) -> Vec<Edit<'_, Case>> {
        shrink::edits(case)
    }

    fn clutter(case: &Case) -> usize {
        shrink::clutter(case)
    }
}

impl BuiltIn for Guard {
    const PRODUCT_SIDES: RangeInclusive<usize> = 2..=4096;
    const CORPUS: &'static [&'static [u8]] =
        corpus!("guard": "sight-lines-cross", "sight-passes-a-guard", "wall-stops-sight");
    const SOLVERS: Solvers<Self> = Solvers {
        scalar: |_| Box::new(Scalar::default()),
        packed: |backend| Box::new(Packed::new(backend)),
        kernels: packed::KERNELS,
    };
}
