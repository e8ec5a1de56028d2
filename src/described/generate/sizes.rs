//! Grid sizes that the limits allow.

use crate::described::expr::Interval;
use crate::described::ranges::{Ranges, first_where};
use crate::described::spec::{MAX_CELLS, Spec};
use crate::grid::geometry::{Axis, Size};
use crate::grid::rng::Rng;

/// What a grid looks like at the most that it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// As near to square as the limits allow.
    Full,
    /// As few rows as they allow.
    Row,
    Column,
    /// This many rows more than the fewest.
    Band(usize),
    /// This many columns more than the fewest.
    Pillar(usize),
}

/// Bounds on a grid beyond the description's own. They give way to its lower limits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    pub cells: usize,
    pub side: usize,
}

impl Room {
    pub const ALL: Self = Self { cells: MAX_CELLS, side: MAX_CELLS };

    pub fn with_cells(self, cells: usize) -> Self {
        Self { cells: self.cells.min(cells), ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sizes<'a> {
    pub spec: &'a Spec,
    pub room: Room,
}

impl Sizes<'_> {
    /// The allowed size nearest to `wanted`. The number of lines along `first` is settled first.
    fn nearest(self, wanted: Size, first: Axis) -> Option<Size> {
        let Some(grid) = &self.spec.grid else { return Some(Size::default()) };
        let side = |axis: Axis| grid.side(axis);
        let second = first.crossing();
        let mut ranges = Ranges::new(self.spec);
        let shortest_second = ranges.side(side(second))?.low.clamp(1, MAX_CELLS as i128) as usize;
        let most_first = match grid.rows == grid.cols {
            true => self.room.cells.isqrt(),
            false => self.room.cells / shortest_second,
        };
        let mut settle = |axis: Axis, most: usize| {
            let length = wanted.lines(axis).min(self.room.side).min(most) as i128;
            let length = if self.spec.lattice.is_some() { (length - 1) | 1 } else { length };
            ranges.settle(side(axis), length, None).filter(|&length| length > 0)
        };
        let length = settle(first, most_first)?;
        let other = settle(second, self.room.cells / length.min(MAX_CELLS as i128) as usize)?;
        let corner = first.cell(length as usize, other as usize);
        (length.saturating_mul(other) <= MAX_CELLS as i128)
            .then_some(Size::new(corner.row, corner.col))
    }

    pub fn near(self, wanted: Size) -> Option<Size> {
        self.nearest(wanted, Axis::Row)
    }

    pub fn least(self) -> Size {
        let side = |axis: Axis| self.nearest(Size::square(1), axis).unwrap_or_default().lines(axis);
        Size::new(side(Axis::Row), side(Axis::Column))
    }

    pub fn largest(self, shape: Shape) -> Option<Size> {
        let least = self.least();
        match shape {
            Shape::Row => self.largest(Shape::Band(0)),
            Shape::Column => self.largest(Shape::Pillar(0)),
            Shape::Band(extra) => self.nearest(Size::new(least.rows + extra, MAX_CELLS), Axis::Row),
            Shape::Pillar(extra) => {
                self.nearest(Size::new(MAX_CELLS, least.cols + extra), Axis::Column)
            }
            Shape::Full => {
                let with_rows = |rows: i128| self.near(Size::new(rows as usize, MAX_CELLS));
                let most_cols = with_rows(1)?.cols;
                // Rows are added until they outnumber the columns and would cost some of those.
                let is_too_tall = |rows: i128| {
                    let is_narrowed = |size: Size| size.cols < size.rows && size.cols < most_cols;
                    rows > MAX_CELLS as i128 || with_rows(rows).is_none_or(is_narrowed)
                };
                let rows = first_where(Interval::new(1, MAX_CELLS as i128 + 1), is_too_tall);
                let widest = with_rows((rows - 1).max(1))?;
                self.near(Size::new(widest.rows, MAX_CELLS))
            }
        }
    }

    /// The least size and those next to it, by `rank`. None past the last of them.
    pub fn among_least(self, rank: u64) -> Option<Size> {
        const EXTRA: [(usize, usize); 6] = [(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0)];
        let (rows, cols) = EXTRA.get(usize::try_from(rank).ok()?)?;
        let least = self.least();
        let [down, across] = Axis::BOTH.map(|axis| self.spec.stride(axis));
        self.near(Size::new(least.rows + rows * down, least.cols + cols * across))
    }

    /// Mostly a few cells more than the least, and sometimes long and thin.
    pub fn small(self, rng: &mut Rng) -> Option<Size> {
        let least = self.least();
        let reach = rng.pick(&[2, 3, 3, 4, 4, 4, 5, 5, 6, 7, 9, 12, 20]);
        let mut side = |axis: Axis| {
            let extra = rng.below(reach + 1).max(rng.below(reach + 1) * rng.below(2));
            least.lines(axis) + extra * self.spec.stride(axis)
        };
        let mut wanted = Size::new(side(Axis::Row), side(Axis::Column));
        if self.spec.layers().is_some() {
            wanted.rows *= rng.pick(&[1, 2, 2, 3, 3, 4]);
        }
        let axis = rng.pick(&Axis::BOTH);
        if rng.percent(12) {
            let short = least.lines(axis) + rng.pick(&[0, 0, 1, 2, 2, 3, 4]);
            let any = rng.below(self.room.cells / short.max(1) + 1);
            let corner = axis.cell(short, rng.pick(&[MAX_CELLS, any, any / 4]));
            wanted = Size::new(corner.row, corner.col);
        }
        self.nearest(wanted, axis)
    }

    /// Anything in the upper part of the room, of any shape.
    pub fn roomy(self, rng: &mut Rng) -> Option<Size> {
        let extra = rng.within(0..=6);
        let shape = match rng.below(10) {
            0 => Shape::Band(extra),
            1 => Shape::Pillar(extra),
            _ => Shape::Full,
        };
        let most = self.largest(shape)?;
        let mut side = |most: usize| match rng.below(4) {
            0 => most,
            1 => most.saturating_sub(rng.within(0..=2)),
            _ => rng.within(most / 2..=most),
        };
        self.near(Size::new(side(most.rows), side(most.cols)))
    }
}
