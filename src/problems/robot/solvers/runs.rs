//! Breadth-first search over runs for grids of corridors, never looking at a cell between junctions.
//!
//! The grid is one long string of bits: every row, then every column. A run of either kind is then
//! a stretch of ones, whose ends are two bit scans, and a second string marks its junctions.
//!
//! ```text
//! free        0 1 1 1 1 1 1 1 0      one run
//! junctions   0 1 0 0 0 1 0 0 0      two runs cross it
//! ```

use std::collections::VecDeque;

use super::first_move::Shortest;
use crate::grid::geometry::{Axis, Cell, Heading};
use crate::grid::{BitGrid, low_bits, ones};
use crate::problems::robot::{Case, MODULUS, Programs};

/// Bits that one unaligned load is sure to bring.
const WINDOW: usize = 56;

#[derive(Default)]
struct BitString(Vec<u8>);

impl BitString {
    fn reset(&mut self, bits: usize) {
        self.0.clear();
        self.0.resize(bits / 8 + 8, 0);
    }

    /// The bits from `first` on; at least [`WINDOW`] of them are real.
    #[inline(always)]
    fn window(&self, first: usize) -> u64 {
        u64::from_le_bytes(self.0[first / 8..first / 8 + 8].try_into().unwrap_or_default())
            >> (first % 8)
    }

    #[inline(always)]
    fn set_word(&mut self, first: usize, word: u64) {
        self.0[first / 8..first / 8 + 8].copy_from_slice(&word.to_le_bytes());
    }

    /// Sets a bit, and says whether it was clear.
    #[inline(always)]
    fn insert(&mut self, bit: usize) -> bool {
        let (byte, mask) = (&mut self.0[bit / 8], 1 << (bit % 8));
        (*byte & mask == 0, *byte |= mask).0
    }

    /// The stretch of ones around `bit`: its first, and the one after its last.
    #[inline(always)]
    fn stretch(&self, bit: usize) -> (usize, usize) {
        let (mut first, mut end) = (bit, bit);
        loop {
            let ones = (self.window(first - WINDOW) << (64 - WINDOW)).leading_ones() as usize;
            first -= ones;
            if ones < WINDOW {
                break;
            }
        }
        loop {
            let ones = self.window(end).trailing_ones() as usize;
            end += ones;
            if ones < WINDOW {
                return (first, end);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Run {
    first: u32,
    end: u32,
    /// The junction that it was found from, which need not be tried again.
    entry: u32,
    /// Where in the string the run that crosses it at its first cell is.
    first_crossing: u32,
    later_moves: u32,
    ways: u32,
}

#[derive(Default)]
pub(super) struct Runs {
    free: BitString,
    junctions: BitString,
    /// The first bit of every run found.
    found: BitString,
    /// By half its first bit, how many runs were queued before each one found.
    tickets: Vec<u32>,
    queue: VecDeque<Run>,
    served: u32,
    /// Bits from one row to the next, and from one column to the next.
    pitch: [usize; 2],
    /// Where the first row starts, and the first column.
    origin: [usize; 2],
}

impl Runs {
    #[inline(always)]
    fn bit(&self, axis: Axis, cell: Cell) -> usize {
        let (line, along) = axis.locate(cell);
        self.origin[axis as usize] + line * self.pitch[axis as usize] + along
    }

    #[inline(always)]
    fn pack(&mut self, floor: &BitGrid) {
        let size = floor.size();
        // Lines end in a zero, and an empty line lies before, between and after the two blocks.
        self.pitch = [size.cols, size.rows].map(|length| (length + 1).next_multiple_of(64));
        let margin = self.pitch[0].max(self.pitch[1]);
        self.origin = [margin, 2 * margin + size.rows * self.pitch[0]];
        let bits = self.origin[1] + size.cols * self.pitch[1] + margin;
        for string in [&mut self.free, &mut self.junctions, &mut self.found] {
            string.reset(bits);
        }
        if self.tickets.len() < bits / 2 {
            self.tickets = vec![0; bits / 2];
        }
        for row in 0..size.rows {
            for (index, &word) in floor.row(row).iter().enumerate() {
                self.free.set_word(self.origin[0] + row * self.pitch[0] + index * 64, word);
            }
        }
        floor.for_each_column_word(|col, top, word| {
            self.free.set_word(self.origin[1] + col * self.pitch[1] + top, word)
        });
        for axis in Axis::BOTH {
            let (first, pitch) = (self.origin[axis as usize] / 8, self.pitch[axis as usize] / 8);
            let lines = |from: usize| &self.free.0[from..][..size.lines(axis) * pitch];
            let sides = lines(first - pitch).iter().zip(lines(first + pitch));
            for ((junction, free), (before, after)) in
                self.junctions.0[first..].iter_mut().zip(lines(first)).zip(sides)
            {
                *junction = free & (before | after);
            }
        }
    }

    /// Brings `ways` programs to the run through `entry`; `crossing` is the same cell's other bit.
    #[inline(always)]
    fn enter(&mut self, entry: usize, crossing: usize, later_moves: u32, ways: u32) {
        let (first, end) = self.free.stretch(entry);
        if self.found.insert(first) {
            let crossing_pitch = self.pitch[usize::from(entry < self.origin[1])];
            let first_crossing = (crossing - (entry - first) * crossing_pitch) as u32;
            self.tickets[first / 2] = self.served + self.queue.len() as u32;
            self.queue.push_back(Run {
                first: first as u32,
                end: end as u32,
                entry: entry as u32,
                first_crossing,
                later_moves,
                ways,
            });
        } else if let Some(run) =
            self.queue.get_mut(self.tickets[first / 2].wrapping_sub(self.served) as usize)
            && run.later_moves == later_moves
        {
            run.ways = (run.ways + ways) % MODULUS;
        }
    }

    #[inline(always)]
    pub fn solve(&mut self, case: &Case) -> Option<Programs> {
        self.pack(&case.layout.floor);
        // Taking the start out parts its two runs into the four first moves.
        let start = [self.bit(Axis::Row, case.start()), self.bit(Axis::Column, case.start())];
        for bit in start {
            self.free.0[bit / 8] &= !(1 << (bit % 8));
        }
        self.queue.clear();
        self.served = 0;
        let (in_row, in_column) =
            (self.bit(Axis::Row, case.destination()), self.bit(Axis::Column, case.destination()));
        self.enter(in_row, in_column, 0, 1);
        self.enter(in_column, in_row, 0, 1);

        let mut shortest = Shortest::new(case.heading);
        while let Some(run) =
            self.queue.pop_front().filter(|run| !shortest.excludes(run.later_moves))
        {
            self.served += 1;
            let (first, end) = (run.first as usize, run.end as usize);
            let vertical = first >= self.origin[1];
            let start = start[usize::from(vertical)];
            if (first == start + 1) | (end == start) {
                let onward = if vertical { Heading::South } else { Heading::East };
                shortest.offer(
                    if end == start { onward.back() } else { onward },
                    run.later_moves,
                    run.ways,
                );
            }
            let crossing_pitch = self.pitch[usize::from(!vertical)];
            let mut from = first;
            while from < end {
                let entry = 1_u64.unbounded_shl(run.entry.wrapping_sub(from as u32));
                for offset in
                    ones(self.junctions.window(from) & low_bits(WINDOW.min(end - from)) & !entry)
                {
                    let crossing =
                        run.first_crossing as usize + (from + offset - first) * crossing_pitch;
                    self.enter(crossing, from + offset, run.later_moves + 1, run.ways);
                }
                from += WINDOW;
            }
        }
        shortest.programs()
    }
}
