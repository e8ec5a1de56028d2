//! Floor plans that the grid puzzles' generators build on.

use std::collections::VecDeque;

use crate::grid::BitGrid;
use crate::grid::geometry::{Axis, Cell, Heading, Size, Symmetry};
use crate::grid::rng::Rng;

/// A floor plan with two different open cells to travel between.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    pub floor: BitGrid,
    pub start: Cell,
    pub goal: Cell,
}

impl Layout {
    /// Opens both ends, and moves the goal if it is the start.
    pub fn new(mut floor: BitGrid, start: Cell, mut goal: Cell) -> Self {
        let size = floor.size();
        if goal == start {
            goal = size.cell((size.index(start) + 1) % size.area());
        }
        floor.set(start, true);
        floor.set(goal, true);
        Self { floor, start, goal }
    }

    pub fn with_random_ends(floor: BitGrid, rng: &mut Rng) -> Self {
        let start = open_cell(&floor, rng, |_| true);
        let goal = open_cell(&floor, rng, |cell| cell != start);
        Self::new(floor, start, goal)
    }

    /// From `start` to the open cell that is the longest walk away.
    pub fn with_far_goal(mut floor: BitGrid, start: Cell) -> Self {
        floor.set(start, true);
        let goal = farthest(&floor, start);
        Self::new(floor, start, goal)
    }

    /// Between the two ends of the floor's longest passage, or anywhere.
    pub fn with_varied_ends(floor: BitGrid, rng: &mut Rng) -> Self {
        if rng.percent(50) {
            return Self::with_random_ends(floor, rng);
        }
        let start = farthest(&floor, open_cell(&floor, rng, |_| true));
        Self::with_far_goal(floor, start)
    }

    pub fn is_end(&self, cell: Cell) -> bool {
        cell == self.start || cell == self.goal
    }

    /// Walls `cell` unless it is an end.
    pub fn close(&mut self, cell: Cell) {
        self.floor.set(cell, self.is_end(cell));
    }

    /// Walls in the goal, so that a search must try everything else.
    pub fn seal_goal(&mut self) {
        for heading in Heading::ALL {
            self.close(self.goal.step(heading));
        }
    }

    /// Flips up to `most` cells.
    pub fn disturb(&mut self, rng: &mut Rng, most: usize) {
        for _ in 0..rng.within(0..=most) {
            let cell = rng.cell(self.floor.size());
            self.floor.set(cell, self.is_end(cell) || !self.floor.is_open(cell));
        }
    }

    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        let moved = |cell: Cell| symmetry.cell(self.floor.size(), cell);
        Self {
            floor: self.floor.transformed(symmetry),
            start: moved(self.start),
            goal: moved(self.goal),
        }
    }

    /// Runs `build` at `size` or on its side, and turns and mirrors the result to have `size`.
    pub fn in_any_orientation(
        rng: &mut Rng,
        size: Size,
        build: impl FnOnce(&mut Rng, Size) -> Self,
    ) -> Self {
        let symmetry = Symmetry { transpose: rng.percent(50), ..rng.symmetry(size) };
        build(rng, if symmetry.transpose { size.transposed() } else { size }).transformed(symmetry)
    }

    /// Layout `number` of the `cells * (cells - 1) * 2^(cells - 2)` that a tiny grid has.
    pub fn enumerated(size: Size, number: usize) -> Self {
        let cells = size.area();
        let start = number % cells;
        let goal = (start + 1 + number / cells % (cells - 1)) % cells;
        let mut layout = Self::new(BitGrid::open(size), size.cell(start), size.cell(goal));
        let others = (0..cells).filter(|&index| index != start && index != goal);
        for (place, index) in others.enumerate() {
            layout.floor.set(size.cell(index), (number / cells / (cells - 1)) >> place & 1 == 0);
        }
        layout
    }

    pub fn count_enumerated(size: Size) -> usize {
        (size.area() * (size.area() - 1)) << (size.area() - 2)
    }
}

/// Walks through classes of the given sizes, and again when they run out. Gives a class and a
/// member; members come in a scattered order, so that any stretch of the walk is varied.
pub(crate) fn enumerate<C: Copy>(classes: &[(C, usize)], ordinal: u64) -> (C, usize) {
    /// A prime that divides no class size, so multiplying by it permutes a class.
    const SCATTER: u64 = 1_000_003;
    let mut rest = ordinal % classes.iter().map(|&(_, count)| count as u64).sum::<u64>();
    for &(class, count) in classes {
        match rest.checked_sub(count as u64) {
            Some(beyond) => rest = beyond,
            None => return (class, (rest * SCATTER % count as u64) as usize),
        }
    }
    unreachable!("the ordinal was reduced below the total")
}

/// An open cell that `fits`, or any cell if such are rare.
pub(crate) fn open_cell(floor: &BitGrid, rng: &mut Rng, fits: impl Fn(Cell) -> bool) -> Cell {
    let found =
        (0..32).map(|_| rng.cell(floor.size())).find(|&cell| floor.is_open(cell) && fits(cell));
    found.unwrap_or_else(|| rng.cell(floor.size()))
}

fn farthest(floor: &BitGrid, from: Cell) -> Cell {
    let mut unseen = floor.clone();
    unseen.set(from, false);
    let (mut queue, mut last) = (VecDeque::from([from]), from);
    while let Some(cell) = queue.pop_front() {
        last = cell;
        for next in Heading::ALL.map(|heading| cell.step(heading)) {
            if unseen.is_open(next) {
                unseen.set(next, false);
                queue.push_back(next);
            }
        }
    }
    last
}

/// Each cell is a wall with a chance of `percent`.
pub(crate) fn scattered(rng: &mut Rng, size: Size, percent: usize) -> BitGrid {
    BitGrid::from_words(size, |_, _| !rng.biased_bits(percent))
}

/// Passages one cell wide, with exactly one way between any two cells.
pub(crate) fn perfect_maze(rng: &mut Rng, size: Size) -> BitGrid {
    /// For each set of headings, as bits, this lists them in the order of [`Heading::ALL`].
    const CHOICES: [[u8; 4]; 16] = {
        let (mut table, mut at) = ([[0; 4]; 16], 0_usize);
        while at < 64 {
            let (set, heading) = (at / 4, at % 4);
            table[set][(set & ((1 << heading) - 1)).count_ones() as usize] = heading as u8;
            at += 1;
        }
        table
    };
    // The rooms are every other cell of every other row. Each has a byte, inside a border.
    let (rows, width) = (size.rows.div_ceil(2), size.cols.div_ceil(2) + 1);
    let mut is_unseen = vec![0_u8; (rows + 2) * width];
    is_unseen.chunks_mut(width).skip(1).take(rows).for_each(|row| row[..width - 1].fill(1));
    let mut floor = BitGrid::every_other(size, Cell::default());
    let (row, col) = (rng.below(size.rows) / 2, rng.below(size.cols) / 2);
    // A room goes with the place of its bit in the floor.
    let row_bits = 64 * floor.stride();
    let (mut room, mut bit) = ((row + 1) * width + col, 2 * (row * row_bits + col));
    let steps = Heading::ALL.map(|heading| (heading.offset(width), heading.offset(row_bits)));
    let words = floor.rows_mut(0);
    let mut forks: Vec<(usize, usize)> = Vec::new();
    loop {
        is_unseen[room] = 0;
        let beyond = steps.map(|(step, _)| is_unseen[room.wrapping_add_signed(step)]);
        let count = usize::from(beyond[0] + beyond[1] + beyond[2] + beyond[3]);
        if count == 0 {
            let Some(fork) = forks.pop() else { return floor };
            (room, bit) = fork;
            continue;
        }
        forks.push((room, bit));
        forks.truncate(forks.len() - usize::from(count == 1));
        let set = usize::from(beyond[0] | beyond[1] << 1 | beyond[2] << 2 | beyond[3] << 3);
        let (to_room, to_door) = steps[usize::from(CHOICES[set][rng.below(count)]) % 4];
        let door = bit.wrapping_add_signed(to_door);
        words[door / 64] |= 1 << (door % 64);
        (room, bit) = (room.wrapping_add_signed(to_room), door.wrapping_add_signed(to_door));
    }
}

/// A perfect maze with some walls knocked out, so that it has loops and ties.
pub(crate) fn braided_maze(rng: &mut Rng, size: Size) -> BitGrid {
    let (maze, percent) = (perfect_maze(rng, size), rng.pick(&[3, 10, 25]));
    BitGrid::from_words(size, |row, col| maze.row(row)[col / 64] | rng.biased_bits(percent))
}

/// One corridor from the north-west corner, to and fro along every other row.
pub(crate) fn serpentine(size: Size) -> BitGrid {
    let mut floor = BitGrid::from_words(size, |row, _| if row % 2 == 0 { !0 } else { 0 });
    for row in (1..size.rows).step_by(2) {
        floor.set(Cell::new(row, if row % 4 == 1 { size.cols - 1 } else { 0 }), true);
    }
    floor
}

/// One corridor from the north-west corner, winding inward.
pub(crate) fn spiral(size: Size) -> BitGrid {
    let mut floor = BitGrid::closed(size);
    let (mut cell, mut heading) = (Cell::default(), Heading::East);
    loop {
        floor.set(cell, true);
        let fits = |heading: &Heading| {
            let next = cell.step(*heading);
            size.contains(next)
                && [*heading, heading.right()].iter().all(|&side| !floor.is_open(next.step(side)))
        };
        let Some(onward) = [heading, heading.right()].into_iter().find(fits) else { return floor };
        (cell, heading) = (cell.step(onward), onward);
    }
}

/// Diagonal staircases joined end to end: two cells in three are open, and every step turns.
pub(crate) fn staircases(size: Size) -> BitGrid {
    const EVERY_THIRD: u64 = 0x9249_2492_4924_9249;
    let mut floor =
        BitGrid::from_words(size, |row, col| !(EVERY_THIRD << ((2 + 2 * (row + col)) % 3)));
    for (wall, sum) in (2..size.rows + size.cols - 2).step_by(3).enumerate() {
        let axis = Axis::BOTH[wall % 2];
        let along = sum.min(size.lines(axis.crossing()) - 1);
        floor.set(axis.cell(sum - along, along), true);
    }
    floor
}
