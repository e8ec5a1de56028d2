//! Random changes to a whole region of a grid.
//!
//! One cell among thousands changes a program's time by less than the noise. So most strokes repeat
//! something: a part of the grid, a small motif, or one cell of such a motif.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::geometry::{Cell, Size};
use super::layouts::Layout;
use super::rng::Rng;

const MAX_PERIOD: usize = 8;

/// A random number, which each problem turns into something that a cell may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Colour(pub u64);

/// What a stroke puts in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ink {
    /// What another cell held before the stroke.
    CopyOf(Cell),
    New(Colour),
}

/// A tile that is laid like bricks: each course is `skew` columns on from the one above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    tile: Size,
    skew: usize,
}

impl Period {
    const EVERY_CELL: Self = Self { tile: Size::square(1), skew: 0 };

    fn random(rng: &mut Rng, size: Size) -> Self {
        // Short periods are the likeliest to matter.
        let mut length = |side: usize| {
            let most = rng.within(2..=MAX_PERIOD);
            rng.within(1..=most.min(side))
        };
        let tile = Size::new(length(size.rows), length(size.cols));
        let skew = if rng.percent(40) { rng.below(tile.cols) } else { 0 };
        Self { tile, skew }
    }

    /// The place of `cell` in its tile.
    fn place(self, cell: Cell) -> Cell {
        let course = cell.row / self.tile.rows;
        Cell::new(cell.row % self.tile.rows, (cell.col + self.skew * course) % self.tile.cols)
    }
}

#[derive(Clone, Copy, Debug)]
enum Pattern {
    /// Repeats the tile that has its corner at a cell.
    Repeat(Period, Cell),
    /// Repeats a random tile.
    Motif(Period, Colour),
    /// Colours one place in every tile.
    Lattice(Period, Cell, Colour),
    /// Colours one cell in so many.
    Sprinkle(u64, Colour),
    /// Copies the region that has its corner at a cell.
    Move(Cell),
}

#[derive(Clone, Debug)]
pub(crate) struct Stroke {
    rows: Range<usize>,
    cols: Range<usize>,
    pattern: Pattern,
}

/// From 1 to `most`, with each doubling about as likely.
fn any_scale(rng: &mut Rng, most: usize) -> usize {
    let scale = 2 << rng.within(0..=most.ilog2() as usize);
    rng.within(1..=most.min(scale))
}

impl Stroke {
    /// For a grid of `size`, which must have a cell. `period` is the one that it repeats in, if any.
    pub fn random(rng: &mut Rng, size: Size, period: Option<Period>) -> Self {
        let colour = Colour(rng.bits());
        let new_period = Period::random(rng, size);
        let known_period = period.filter(|_| rng.percent(75)).unwrap_or(new_period);
        let corner = |rng: &mut Rng, part: Size| {
            rng.cell(Size::new(size.rows - part.rows + 1, size.cols - part.cols + 1))
        };
        let patch = Size::new(any_scale(rng, size.rows), any_scale(rng, size.cols));
        let mostly_all = if rng.percent(80) { size } else { patch };
        let (region, pattern) = match rng.below(20) {
            0..4 => (mostly_all, Pattern::Repeat(new_period, corner(rng, new_period.tile))),
            4..7 => (mostly_all, Pattern::Motif(new_period, colour)),
            7..12 => {
                (mostly_all, Pattern::Lattice(known_period, rng.cell(known_period.tile), colour))
            }
            12..14 => (mostly_all, Pattern::Sprinkle(1 + any_scale(rng, 64) as u64, colour)),
            14..16 => (patch, Pattern::Move(corner(rng, patch))),
            16..18 => (patch, Pattern::Lattice(Period::EVERY_CELL, Cell::default(), colour)),
            _ => (Size::square(1), Pattern::Lattice(Period::EVERY_CELL, Cell::default(), colour)),
        };
        let first = corner(rng, region);
        let rows = first.row..first.row + region.rows;
        Self { rows, cols: first.col..first.col + region.cols, pattern }
    }

    /// The period that it lays down, if it does.
    pub fn period(&self) -> Option<Period> {
        match self.pattern {
            Pattern::Repeat(period, _) | Pattern::Motif(period, _) => Some(period),
            _ => None,
        }
    }

    fn ink(&self, cell: Cell) -> Option<Ink> {
        let hash = |cell: Cell, seed: Colour| {
            let both = (cell.row as u64) << 32 | cell.col as u64;
            xxh3_64_with_seed(&both.to_le_bytes(), seed.0)
        };
        let from = |corner: Cell, place: Cell| {
            Ink::CopyOf(Cell::new(corner.row + place.row, corner.col + place.col))
        };
        match self.pattern {
            Pattern::Repeat(period, corner) => Some(from(corner, period.place(cell))),
            Pattern::Motif(period, seed) => Some(Ink::New(Colour(hash(period.place(cell), seed)))),
            Pattern::Lattice(period, place, colour) => {
                (period.place(cell) == place).then_some(Ink::New(colour))
            }
            Pattern::Sprinkle(one_in, colour) => {
                hash(cell, colour).is_multiple_of(one_in).then_some(Ink::New(colour))
            }
            Pattern::Move(corner) => {
                let place = Cell::new(cell.row - self.rows.start, cell.col - self.cols.start);
                Some(from(corner, place))
            }
        }
    }

    /// The cells that it changes, each with what goes there.
    pub fn inks(&self) -> impl Iterator<Item = (Cell, Ink)> {
        let row_of = |row: usize| self.cols.clone().map(move |col| Cell::new(row, col));
        self.rows.clone().flat_map(row_of).filter_map(|cell| Some((cell, self.ink(cell)?)))
    }
}

impl Layout {
    /// Its two ends stay open.
    pub fn repainted(&self, stroke: &Stroke) -> Self {
        let mut floor = self.floor.clone();
        for (cell, ink) in stroke.inks() {
            let is_open = match ink {
                Ink::CopyOf(other) => self.floor.is_open(other),
                Ink::New(colour) => colour.0.is_multiple_of(2),
            };
            floor.set(cell, is_open);
        }
        Self::new(floor, self.start, self.goal)
    }

    /// With one end in a corner or anywhere else. None if that is where the other is.
    pub fn with_an_end_moved(&self, rng: &mut Rng) -> Option<Self> {
        let size = self.floor.size();
        let cell = if rng.percent(40) { rng.corner(size) } else { rng.cell(size) };
        let (start, goal) = if rng.percent(50) { (cell, self.goal) } else { (self.start, cell) };
        (start != goal).then(|| Self::new(self.floor.clone(), start, goal))
    }
}
