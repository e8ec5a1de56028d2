//! Ways to make a grid smaller or emptier, which the puzzles' shrinkers share.

use std::cmp::Reverse;
use std::ops::Range;

use crate::grid::geometry::{Axis, Cell, Heading, Size};
use crate::grid::layouts::Layout;

/// Builds one simpler variant of a case, if that variant is a case at all. Most are never tried,
/// so none is built until it is needed.
pub type Edit<'a, Case> = Box<dyn Fn() -> Option<Case> + Send + Sync + 'a>;

/// No grid is cut finer than this many parts a side; it gets finer cuts as it gets smaller.
const MAX_PARTS: usize = 128;

/// Stretches of `0..length`: the whole, then halves, and so on down to single items.
pub(crate) fn stretches(length: usize) -> impl Iterator<Item = Range<usize>> {
    widths(length).flat_map(move |width| parts(length, width))
}

/// A whole length, and its halves down to 1.
pub(crate) fn widths(length: usize) -> impl Iterator<Item = usize> {
    std::iter::successors((length > 0).then_some(length), |&width| {
        (width > 1).then(|| width.div_ceil(2))
    })
}

fn parts(length: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(width).map(move |start| start..length.min(start + width))
}

/// A rectangle of cells.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    rows: Range<usize>,
    cols: Range<usize>,
}

impl Block {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.rows.clone().flat_map(|row| self.cols.clone().map(move |col| Cell::new(row, col)))
    }
}

/// The whole grid, then its quarters, and so on down to single cells.
pub(crate) fn blocks(size: Size) -> impl Iterator<Item = Block> {
    let longer = size.longer_side();
    let sides = widths(longer).take_while(move |side| side * MAX_PARTS >= longer);
    sides.flat_map(move |side| {
        parts(size.rows, side).flat_map(move |rows| {
            parts(size.cols, side).map(move |cols| Block { rows: rows.clone(), cols })
        })
    })
}

/// Some neighbouring rows, or columns, to take out.
#[derive(Clone, Debug)]
pub(crate) struct Band {
    pub axis: Axis,
    pub lines: Range<usize>,
}

impl Band {
    /// Bands that leave something of a grid, widest first.
    pub fn all(size: Size) -> Vec<Self> {
        let mut bands = Vec::new();
        for axis in Axis::BOTH {
            let count = size.lines(axis);
            for width in widths(count).skip(1) {
                let step = width.max(count / MAX_PARTS);
                let starts = (0..count - width).step_by(step).chain([count - width]);
                bands.extend(starts.map(|start| Self { axis, lines: start..start + width }));
            }
            // Two lines at once keep the parity that many routes depend on.
            if count <= MAX_PARTS {
                bands.extend(
                    (1..count.saturating_sub(2))
                        .map(|start| Self { axis, lines: start..start + 2 }),
                );
            }
        }
        bands.sort_by_key(|band| Reverse(band.lines.len()));
        bands
    }

    /// The same where the rows and the columns can only go so many at a time.
    pub fn all_in_strides(size: Size, [down, across]: [usize; 2]) -> Vec<Self> {
        let mut bands = Vec::new();
        for Self { axis, lines } in Self::all(Size::new(size.rows / down, size.cols / across)) {
            let stride = if axis == Axis::Row { down } else { across };
            for offset in 0..=size.lines(axis) % stride {
                let lines = lines.start * stride + offset..lines.end * stride + offset;
                bands.push(Self { axis, lines });
            }
        }
        bands
    }

    pub fn holds(&self, cell: Cell) -> bool {
        self.lines.contains(&self.axis.locate(cell).0)
    }

    /// Where `cell` is once the band is gone; from inside it, the line just before.
    pub fn shift(&self, cell: Cell) -> Cell {
        let (line, along) = self.axis.locate(cell);
        let line = match line {
            _ if line < self.lines.start => line,
            _ if line < self.lines.end => self.lines.start.saturating_sub(1),
            _ => line - self.lines.len(),
        };
        self.axis.cell(line, along)
    }
}

impl Layout {
    pub fn without(&self, band: &Band) -> Option<Self> {
        let (start, goal) = (band.shift(self.start), band.shift(self.goal));
        (start != goal).then(|| Self::new(self.floor.without(band.axis, &band.lines), start, goal))
    }

    /// Edits that keep the size: clear a block of walls, or move an end by one step.
    pub fn tidyings(&self) -> Vec<Edit<'_, Self>> {
        let size = self.floor.size();
        let mut edits: Vec<Edit<Self>> = Vec::new();
        for block in
            blocks(size).filter(|block| block.cells().any(|cell| !self.floor.is_open(cell)))
        {
            edits.push(Box::new(move || {
                let mut cleared = self.clone();
                block.cells().for_each(|cell| cleared.floor.set(cell, true));
                Some(cleared)
            }));
        }
        for heading in Heading::ALL {
            for (start, goal) in
                [(self.start.step(heading), self.goal), (self.start, self.goal.step(heading))]
            {
                if start != goal && size.contains(start) && size.contains(goal) {
                    edits.push(Box::new(move || Some(Self::new(self.floor.clone(), start, goal))));
                }
            }
        }
        edits
    }

    /// Walls count most, then how far apart the ends are.
    pub fn clutter(&self) -> usize {
        let size = self.floor.size();
        let apart = self.start.row.abs_diff(self.goal.row) + self.start.col.abs_diff(self.goal.col);
        (size.area() - self.floor.count_open()) * (size.rows + size.cols) + apart
    }
}
