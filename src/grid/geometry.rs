//! Headings, cells, sizes and routes. Rows grow southward and columns eastward.

use std::fmt;

use smallvec::SmallVec;

/// A compass direction. `heading as usize` counts clockwise from north.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Heading {
    /// Toward the first row.
    #[default]
    North,
    /// Toward the last column.
    East,
    /// Toward the last row.
    South,
    /// Toward the first column.
    West,
}

impl Heading {
    /// Every heading, clockwise from north.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// The heading after a quarter turn anticlockwise.
    #[must_use]
    pub const fn left(self) -> Self {
        Self::clockwise(self as usize + 3)
    }

    /// The heading after a quarter turn clockwise.
    #[must_use]
    pub const fn right(self) -> Self {
        Self::clockwise(self as usize + 1)
    }

    pub(crate) const fn back(self) -> Self {
        Self::clockwise(self as usize + 2)
    }

    /// North, turned clockwise by any number of quarters.
    #[inline(always)]
    pub(crate) const fn clockwise(quarters: usize) -> Self {
        match quarters % 4 {
            0 => Self::North,
            1 => Self::East,
            2 => Self::South,
            _ => Self::West,
        }
    }

    pub(crate) const fn axis(self) -> Axis {
        match self {
            Self::East | Self::West => Axis::Row,
            Self::North | Self::South => Axis::Column,
        }
    }

    pub(crate) const fn letter(self) -> u8 {
        b"NESW"[self as usize]
    }

    /// Reads `N`, `E`, `S` or `W` in either case.
    #[inline]
    pub(crate) fn from_letter(letter: u8) -> Option<Self> {
        // A table, since a branch on each letter would be guessed wrongly in every case.
        static HEADINGS: [Option<Heading>; 256] = {
            let mut headings = [None; 256];
            let mut index = 0;
            while index < Heading::ALL.len() {
                let heading = Heading::ALL[index];
                headings[heading.letter() as usize] = Some(heading);
                headings[heading.letter().to_ascii_lowercase() as usize] = Some(heading);
                index += 1;
            }
            headings
        };
        HEADINGS[usize::from(letter)]
    }

    pub(crate) const fn name(self) -> &'static str {
        ["north", "east", "south", "west"][self as usize]
    }

    /// The change of row and of column in one step.
    pub(crate) const fn delta(self) -> (isize, isize) {
        [(-1, 0), (0, 1), (1, 0), (0, -1)][self as usize]
    }

    /// The change of index in one step through a row-major array.
    pub(crate) const fn offset(self, width: usize) -> isize {
        let (down, across) = self.delta();
        down * width as isize + across
    }
}

/// What a straight line runs along.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Axis {
    Row,
    Column,
}

impl Axis {
    pub(crate) const BOTH: [Self; 2] = [Self::Row, Self::Column];

    pub(crate) const fn crossing(self) -> Self {
        match self {
            Self::Row => Self::Column,
            Self::Column => Self::Row,
        }
    }

    /// Which row or column a cell is in, and how far along it.
    pub(crate) const fn locate(self, cell: Cell) -> (usize, usize) {
        match self {
            Self::Row => (cell.row, cell.col),
            Self::Column => (cell.col, cell.row),
        }
    }

    /// The inverse of [`Self::locate`].
    pub(crate) const fn cell(self, line: usize, along: usize) -> Cell {
        match self {
            Self::Row => Cell::new(line, along),
            Self::Column => Cell::new(along, line),
        }
    }
}

/// A place in a grid, counted from 0. It displays as the judges write it, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// Rows south of the first.
    pub row: usize,
    /// Columns east of the first.
    pub col: usize,
}

impl Cell {
    /// The cell at `row` and `col`.
    pub const fn new(row: usize, col: usize) -> Self {
        Self { row, col }
    }

    /// The next cell along `heading`. A step off the north or west edge wraps to a huge
    /// coordinate, so [`Size::contains`] rejects every step off the grid.
    #[must_use]
    pub const fn step(self, heading: Heading) -> Self {
        let (down, across) = heading.delta();
        Self::new(self.row.wrapping_add_signed(down), self.col.wrapping_add_signed(across))
    }

    /// The endless line of cells ahead, without this one.
    pub(crate) fn ray(self, heading: Heading) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.step(heading)), move |cell| Some(cell.step(heading)))
    }

    pub(crate) fn heading_to(self, neighbour: Self) -> Option<Heading> {
        Heading::ALL.into_iter().find(|&heading| self.step(heading) == neighbour)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.row.wrapping_add(1), self.col.wrapping_add(1))
    }
}

/// The extent of a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
}

impl Size {
    pub(crate) const fn new(rows: usize, cols: usize) -> Self {
        Self { rows, cols }
    }

    pub(crate) const fn square(side: usize) -> Self {
        Self::new(side, side)
    }

    /// Whether `cell` lies inside the grid.
    pub const fn contains(self, cell: Cell) -> bool {
        cell.row < self.rows && cell.col < self.cols
    }

    /// Whether `cell` is in the first or last row or column.
    pub(crate) const fn is_on_edge(self, cell: Cell) -> bool {
        self.contains(cell)
            && (cell.row == 0
                || cell.col == 0
                || cell.row + 1 == self.rows
                || cell.col + 1 == self.cols)
    }

    pub(crate) const fn area(self) -> usize {
        self.rows * self.cols
    }

    pub(crate) fn longer_side(self) -> usize {
        self.rows.max(self.cols)
    }

    pub(crate) const fn transposed(self) -> Self {
        Self::new(self.cols, self.rows)
    }

    /// How many rows, or how many columns.
    pub(crate) const fn lines(self, axis: Axis) -> usize {
        axis.locate(Cell::new(self.rows, self.cols)).0
    }

    /// A cell's place in reading order.
    pub(crate) const fn index(self, cell: Cell) -> usize {
        cell.row * self.cols + cell.col
    }

    /// The inverse of [`Self::index`].
    pub(crate) const fn cell(self, index: usize) -> Cell {
        Cell::new(index / self.cols, index % self.cols)
    }

    pub(crate) const fn last_cell(self) -> Cell {
        Cell::new(self.rows - 1, self.cols - 1)
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.rows).flat_map(move |row| (0..self.cols).map(move |col| Cell::new(row, col)))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.cols)
    }
}

/// One of the eight ways to mirror and rotate a grid: the flips come first, then the transpose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symmetry {
    pub flip_rows: bool,
    pub flip_cols: bool,
    pub transpose: bool,
}

impl Symmetry {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|n| Self { flip_rows: n & 1 != 0, flip_cols: n & 2 != 0, transpose: n & 4 != 0 })
    }

    pub(crate) fn is_undone_by(self, other: Self) -> bool {
        Heading::ALL.into_iter().all(|heading| other.heading(self.heading(heading)) == heading)
    }

    /// As in "the same case mirrored".
    pub(crate) fn name(self) -> String {
        let steps = [
            (self.flip_rows, "flipped top to bottom"),
            (self.flip_cols, "mirrored"),
            (self.transpose, "transposed"),
        ];
        steps.iter().filter(|step| step.0).map(|step| step.1).collect::<Vec<_>>().join(" and ")
    }

    pub(crate) fn size(self, size: Size) -> Size {
        if self.transpose { size.transposed() } else { size }
    }

    /// Where `cell` of a grid of `size` ends up.
    pub(crate) fn cell(self, size: Size, cell: Cell) -> Cell {
        let row = if self.flip_rows { size.rows - 1 - cell.row } else { cell.row };
        let col = if self.flip_cols { size.cols - 1 - cell.col } else { cell.col };
        if self.transpose { Cell::new(col, row) } else { Cell::new(row, col) }
    }

    pub(crate) fn heading(self, heading: Heading) -> Heading {
        let flipped = if heading.axis() == Axis::Row { self.flip_cols } else { self.flip_rows };
        let heading = if flipped { heading.back() } else { heading };
        if self.transpose { Heading::clockwise(3 - heading as usize) } else { heading }
    }
}

/// Routes up to this long, which is most at the judges' sizes, need no allocation.
const INLINE_STEPS: usize = 48;

/// The steps of a walk from a puzzle's start. Collect one from an iterator of headings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route(SmallVec<[Heading; INLINE_STEPS]>);

impl Route {
    /// The heading of each step, in order.
    pub fn steps(&self) -> &[Heading] {
        &self.0
    }

    /// A route of a known length, whose steps `fill` writes in place.
    #[inline(always)]
    pub(crate) fn filled(length: usize, fill: impl FnOnce(&mut [Heading])) -> Self {
        let mut steps = if length <= INLINE_STEPS {
            SmallVec::from_buf_and_len([Heading::North; INLINE_STEPS], length)
        } else {
            SmallVec::from_vec(vec![Heading::North; length])
        };
        fill(&mut steps);
        Self(steps)
    }

    /// The same, for a `fill` that takes four steps at a time and may run past the route's end.
    /// The processor guesses the number of fours better than the number of steps.
    #[inline(always)]
    pub(crate) fn filled_in_fours(length: usize, mut fill: impl FnMut(&mut [Heading; 4])) -> Self {
        let mut route = Self::filled(
            length.next_multiple_of(4),
            #[inline(always)]
            |steps| {
                for four in steps.as_chunks_mut().0 {
                    fill(four);
                }
            },
        );
        route.0.truncate(length);
        route
    }

    /// Every cell of the walk, `start` included.
    pub(crate) fn cells(&self, start: Cell) -> impl Iterator<Item = Cell> {
        let later = self.0.iter().scan(start, |cell, &heading| {
            *cell = cell.step(heading);
            Some(*cell)
        });
        std::iter::once(start).chain(later)
    }
}

impl FromIterator<Heading> for Route {
    fn from_iter<I: IntoIterator<Item = Heading>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}
