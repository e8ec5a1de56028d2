//! Floor plans beyond those of the built-in puzzles, for problems whose rules are not known.

use super::geometry::{Axis, Cell, Heading, Size};
use super::rng::Rng;
use super::{BitGrid, low_bits};

const EVERY_OTHER: u64 = 0x5555_5555_5555_5555;

/// A corridor along the first row, with a dead end hanging from every other column.
pub(crate) fn comb(size: Size) -> BitGrid {
    BitGrid::from_words(size, |row, _| if row == 0 { !0 } else { EVERY_OTHER })
}

/// No two open cells touch.
pub(crate) fn chessboard(size: Size) -> BitGrid {
    BitGrid::from_words(size, |row, _| EVERY_OTHER << (row % 2))
}

/// A wall on every other cell of every other row, which leaves many routes of one length.
pub(crate) fn pillars(size: Size) -> BitGrid {
    BitGrid::from_words(size, |row, _| if row % 2 == 0 { !0 } else { EVERY_OTHER })
}

/// Walls right across the grid, one to three cells thick, some with a gap.
pub(crate) fn barriers(rng: &mut Rng, size: Size) -> BitGrid {
    let mut floor = BitGrid::open(size);
    let gap_percent = rng.pick(&[0, 50, 100]);
    let widest_space = rng.pick(&[1, 2, 4, size.rows / 2]).max(1);
    let mut row = rng.within(1..=widest_space);
    while row < size.rows {
        let anywhere = rng.below(size.cols);
        let gap = rng.percent(gap_percent).then(|| rng.pick(&[0, size.cols - 1, anywhere]));
        for _ in 0..rng.pick(&[1, 1, 1, 2, 3]).min(size.rows - row) {
            floor.row_mut(row).fill(0);
            if let Some(col) = gap {
                floor.set(Cell::new(row, col), true);
            }
            row += 1;
        }
        row += rng.within(1..=widest_space);
    }
    floor
}

/// Rooms of one size, with a door in most of their walls.
pub(crate) fn rooms(rng: &mut Rng, size: Size) -> BitGrid {
    let mut floor = BitGrid::open(size);
    let pitch = rng.within(3..=(size.longer_side() / 3).clamp(3, 40));
    let door_percent = rng.pick(&[40, 70, 100]);
    for axis in Axis::BOTH {
        let length = size.lines(axis.crossing());
        for line in (pitch - 1..size.lines(axis)).step_by(pitch) {
            for along in 0..length {
                floor.set(axis.cell(line, along), false);
            }
            for room in (0..length).step_by(pitch) {
                let door = room + rng.below((pitch - 1).min(length - room));
                floor.set(axis.cell(line, door), rng.percent(door_percent));
            }
        }
    }
    floor
}

/// A narrow band from corner to corner, with a few walls in it, along which routes multiply.
pub(crate) fn diagonal_band(rng: &mut Rng, size: Size) -> BitGrid {
    let reach = rng.within(1..=4);
    let percent = rng.pick(&[0, 2, 10]);
    BitGrid::from_words(size, |row, col| {
        let first = (row * size.cols / size.rows).saturating_sub(reach);
        let end = (row + 1) * size.cols / size.rows + reach;
        low_bits(end.saturating_sub(col))
            & !low_bits(first.saturating_sub(col))
            & !rng.biased_bits(percent)
    })
}

/// A plain `ground` with two opposite corners changed, and now and then a few other cells.
pub(crate) fn specks(rng: &mut Rng, mut ground: BitGrid) -> BitGrid {
    let size = ground.size();
    let last = size.last_cell();
    let corners =
        rng.pick(&[[Cell::new(0, 0), last], [Cell::new(0, last.col), Cell::new(last.row, 0)]]);
    let is_open = !ground.is_open(last);
    for corner in corners {
        ground.set(corner, is_open);
    }
    for _ in 0..rng.pick(&[0, 0, 0, 0, 0, 1, 2, 5]) {
        ground.set(rng.cell(size), is_open);
    }
    ground
}

/// Corridors that fork evenly again and again from the middle, so that a search meets all their
/// ends at once.
pub(crate) fn even_tree(size: Size) -> BitGrid {
    fn fork(floor: &mut BitGrid, from: Cell, reach: [usize; 2]) {
        let axis = usize::from(reach[1] >= reach[0]);
        if reach[axis] < 2 {
            return;
        }
        let mut shorter = reach;
        shorter[axis] /= 2;
        for heading in [[Heading::North, Heading::South], [Heading::West, Heading::East]][axis] {
            let mut end = from;
            for cell in from.ray(heading).take(reach[axis]) {
                floor.set(cell, true);
                end = cell;
            }
            fork(floor, end, shorter);
        }
    }
    // Each arm is half of the one before, so all together are under twice the first.
    let reach = [size.rows, size.cols].map(|side| side.div_ceil(4));
    let middle = Cell::new((size.rows - 1) / 2, (size.cols - 1) / 2);
    let mut floor = BitGrid::closed(size);
    floor.set(middle, true);
    fork(&mut floor, middle, reach);
    floor
}

/// A wall right across the grid on every other row, with no gap.
pub(crate) fn stripes(size: Size) -> BitGrid {
    BitGrid::from_words(size, |row, _| if row % 2 == 0 { !0 } else { 0 })
}
