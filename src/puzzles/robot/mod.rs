//! Robot Navigation (HDU 4230): the fewest commands that take a robot to its destination, and how
//! many programs are that short.

mod check;
mod draw;
mod faults;
mod first_move;
mod generate;
mod ladders;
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
use crate::grid::geometry::{Cell, Heading, Size};
use crate::grid::layouts::Layout;
use crate::problem::built_in::{self, BuiltIn, Solvers, corpus};
use crate::problem::{Checker, Family, Framing, Lines, Puzzle, Solver};
use crate::simd::Backend;
use crate::text::ParseError;

/// Programs are counted modulo this.
pub const MODULUS: u32 = 1_000_000;

/// The puzzle. An answer is the length and the number of the shortest programs.
#[derive(Clone, Copy, Debug)]
pub struct Robot;

/// The shortest programs of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Programs {
    /// Commands in each.
    pub length: u32,
    /// How many there are, modulo [`MODULUS`].
    pub count: u32,
}

/// One grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    layout: Layout,
    heading: Heading,
}

impl Case {
    /// The grid's extent.
    pub fn size(&self) -> Size {
        self.layout.floor.size()
    }

    /// Whether the robot may be on `cell`: it is inside the grid and no crater.
    pub fn is_free(&self, cell: Cell) -> bool {
        self.layout.floor.is_open(cell)
    }

    /// The free cells of `row`. Column `c` is bit `c % 64` of word `c / 64`, and the bits beyond the
    /// last column are zero.
    ///
    /// # Panics
    ///
    /// If the grid has no such row.
    pub fn floor_row(&self, row: usize) -> &[u64] {
        assert!(row < self.size().rows, "there is no row {row}");
        self.layout.floor.row(row)
    }

    /// Where the robot stands.
    pub fn start(&self) -> Cell {
        self.layout.start
    }

    /// Where the robot faces.
    pub fn heading(&self) -> Heading {
        self.heading
    }

    /// Where the robot must stop.
    pub fn destination(&self) -> Cell {
        self.layout.goal
    }
}

impl Puzzle for Robot {
    const NAME: &'static str = "robot";
    const FRAMING: Framing<'static> = Framing::Until("0 0");
    const JUDGE_SIDES: RangeInclusive<usize> = 2..=100;
    const FAMILIES: &'static [Family<Case>] = generate::FAMILIES;
    const SAMPLE: &'static [u8] = corpus!("robot": "sample")[0];
    const CHECKER: Option<Checker<Self>> = Some(Checker::new(check::read_answer, check::check));

    type Case = Case;
    type Answer = Option<Programs>;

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

    fn length(answer: &Option<Programs>) -> Option<usize> {
        answer.map(|programs| programs.length as usize)
    }

    fn edits(case: &Case) -> Vec<Edit<'_, Case>> {
        shrink::edits(case)
    }

    fn clutter(case: &Case) -> usize {
        shrink::clutter(case)
    }
}

impl BuiltIn for Robot {
    const PRODUCT_SIDES: RangeInclusive<usize> = 1..=4096;
    const CORPUS: &'static [&'static [u8]] =
        corpus!("robot": "about-turn-open", "count-multiple-of-million", "two-arrival-headings");
    const SOLVERS: Solvers<Self> = Solvers {
        scalar: |_| Box::new(Scalar::default()),
        packed: |backend| Box::new(Packed::new(backend)),
        kernels: packed::KERNELS,
    };
}
