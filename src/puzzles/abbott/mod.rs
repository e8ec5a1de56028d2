//! Abbott's Revenge (UVa 816): the shortest route through a maze whose signs allow different
//! turns for each direction of travel.

mod check;
mod clean;
mod columns;
mod draw;
mod faults;
mod generate;
mod mutate;
mod packed;
mod parse;
mod reference;
mod scalar;
mod shrink;
mod signs;
mod validate;
mod write;

use std::ops::RangeInclusive;

use self::packed::Packed;
use self::reference::Reference;
use self::scalar::Scalar;
use self::signs::{Listing, Signs};
use crate::grid::edits::Edit;
use crate::grid::geometry::{Cell, Heading, Route, Size};
use crate::problem::built_in::{self, BuiltIn, Solvers, corpus};
use crate::problem::{Checker, Family, Framing, Lines, Puzzle, Solver};
use crate::simd::Backend;
use crate::text::{Line, ParseError};

/// Every maze lies within this grid.
const GRID: Size = Size::square(9);
const MAX_JUDGE_NAME: usize = 20;
const MAX_PRODUCT_NAME: usize = 1024;
const POINTS_PER_LINE: usize = 10;
const NO_SOLUTION: &[u8] = b"No Solution Possible";

/// The puzzle. An answer is a shortest route, its forced first step included.
#[derive(Clone, Copy, Debug)]
pub struct Abbott;

/// One maze on the 9x9 grid.
#[derive(Clone, Debug)]
pub struct Case {
    name: Vec<u8>,
    start: Cell,
    heading: Heading,
    goal: Cell,
    signs: Signs,
    listing: Listing,
}

impl Case {
    /// The maze's name, as the file has it.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// Where the route begins.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// The heading of the first step, whatever the start's sign says.
    pub fn heading(&self) -> Heading {
        self.heading
    }

    /// Where the route ends, after at least one step.
    pub fn goal(&self) -> Cell {
        self.goal
    }

    /// Whether someone who reaches `cell` travelling `arriving` may go on travelling `leaving`.
    /// An arrow may point off the grid, where nothing is allowed.
    pub fn allows(&self, cell: Cell, arriving: Heading, leaving: Heading) -> bool {
        signs::Turn::between(arriving, leaving)
            .is_some_and(|turn| self.signs.at(cell).allows(arriving, turn))
    }

    /// The signs of `row`, a word for each column. Bit `4 * arriving + turn` is an arrow, where the
    /// headings count clockwise from north, and the turns are forward, left and right.
    ///
    /// # Panics
    ///
    /// If the maze has no such row.
    pub fn sign_row(&self, row: usize) -> &[u16] {
        assert!(row < GRID.rows, "there is no row {row}");
        &self.signs.by_slot()[signs::slot(Cell::new(row, 0))..][..GRID.cols]
    }
}

/// The order in which a file lists the signs is no part of the maze.
impl PartialEq for Case {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.start, self.heading, self.goal, &self.signs)
            == (&other.name, other.start, other.heading, other.goal, &other.signs)
    }
}

impl Puzzle for Abbott {
    const NAME: &'static str = "abbott";
    const FRAMING: Framing<'static> = built_in::format::ABBOTT_FRAMING;
    const JUDGE_SIDES: RangeInclusive<usize> = 1..=GRID.rows;
    const FAMILIES: &'static [Family<Case>] = generate::FAMILIES;
    const SAMPLE: &'static [u8] = corpus!("abbott": "sample")[0];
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

    /// As far as the maze's coordinates go.
    fn size(case: &Case) -> Size {
        let ends = [case.start, case.goal].map(|cell| Size::new(cell.row + 1, cell.col + 1));
        ends.into_iter()
            .fold(case.signs.extent(), |a, b| Size::new(a.rows.max(b.rows), a.cols.max(b.cols)))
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

impl BuiltIn for Abbott {
    const PRODUCT_SIDES: RangeInclusive<usize> = Self::JUDGE_SIDES;
    const CORPUS: &'static [&'static [u8]] = corpus!("abbott": "start-is-goal", "ten-and-eleven-points", "intersection-listed-twice", "first-step-off-grid");
    const SOLVERS: Solvers<Self> = Solvers {
        scalar: |_| Box::new(Scalar::new()),
        packed: |backend| Box::new(Packed::new(backend)),
        kernels: packed::KERNELS,
    };

    fn is_answer_phrase(line: Line) -> bool {
        check::is_answer_phrase(line)
    }
}
