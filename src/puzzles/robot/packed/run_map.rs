//! A grid as one long string of bits: every row, then every column. A run of either kind is then a
//! stretch of ones, whose ends are two bit scans. Two more strings say where a move may usefully stop:
//!
//! ```text
//! . . * * * * * .      free        0 1 1 1 1 1 1 0      the middle row
//! * . . . . . . *      junctions   0 1 0 1 0 0 0 0      a run crosses here
//! * * * . . . * *      twins       0 0 0 0 1 1 0 0      and here, just like the one before
//! * * * * * * * *
//! ```
//!
//! Twins are the rungs of a road two lanes wide. They all lead to the same lane, so the first
//! stands for the rest.

use crate::grid::BitGrid;
use crate::grid::geometry::{Axis, Cell};
use crate::simd::Simd;

/// Bits that one unaligned load is sure to bring.
pub(super) const WINDOW: usize = 56;
/// Empty lines before, between and after the rows and the columns.
const MARGIN: usize = 2;

#[derive(Default)]
struct BitString(Vec<[u8; 8]>);

impl BitString {
    fn reset(&mut self, bits: usize) {
        self.0.clear();
        self.0.resize(bits / 64 + 1, [0; 8]);
    }

    /// The first `bits` of it. Strings of one length need one check of bounds between them.
    #[inline(always)]
    fn first(&self, bits: usize) -> Bits<'_> {
        Bits(&self.0.as_flattened()[..bits / 8 + 8])
    }

    /// Says whether the bit was set.
    #[inline(always)]
    fn clear(&mut self, bit: usize) -> bool {
        let (byte, mask) = (&mut self.0.as_flattened_mut()[bit / 8], 1 << (bit % 8));
        let was_set = *byte & mask != 0;
        *byte &= !mask;
        was_set
    }

    #[inline(always)]
    fn set(&mut self, bit: usize) {
        self.0.as_flattened_mut()[bit / 8] |= 1 << (bit % 8);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bits<'a>(&'a [u8]);

impl Bits<'_> {
    /// The bits from `first` on; at least [`WINDOW`] of them are real.
    #[inline(always)]
    pub fn window(self, first: usize) -> u64 {
        let bytes = &self.0[first / 8..first / 8 + 8];
        u64::from_le_bytes(bytes.try_into().unwrap_or_default()) >> (first % 8)
    }

    /// The stretch of ones around `bit`: its first, and the one after its last.
    #[inline(always)]
    pub fn stretch(self, bit: usize) -> (usize, usize) {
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

#[derive(Default)]
pub(super) struct RunMap {
    free: BitString,
    /// Without the twins.
    junctions: BitString,
    /// No more than 31 follow one another.
    twins: BitString,
    /// The bits from one line to the next.
    pub pitch: usize,
    /// By axis, where the first line starts.
    pub origin: [usize; 2],
    pub bits: usize,
}

impl RunMap {
    /// The free cells, the junctions and the twins.
    #[inline(always)]
    pub fn strings(&self) -> [Bits<'_>; 3] {
        [self.free.first(self.bits), self.junctions.first(self.bits), self.twins.first(self.bits)]
    }

    /// A cell's bit in its row, and in its column.
    #[inline(always)]
    pub fn bits_of(&self, cell: Cell) -> [usize; 2] {
        let bit =
            |axis: usize, line: usize, along: usize| self.origin[axis] + line * self.pitch + along;
        [bit(0, cell.row, cell.col), bit(1, cell.col, cell.row)]
    }

    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, simd: S, floor: &BitGrid) {
        let size = floor.size();
        // Every line ends in a zero.
        self.pitch = (size.longer_side() + 1).next_multiple_of(64);
        self.origin = [MARGIN * self.pitch, (2 * MARGIN + size.rows) * self.pitch];
        self.bits = self.origin[1] + (size.cols + MARGIN) * self.pitch;
        for string in [&mut self.free, &mut self.junctions, &mut self.twins] {
            string.reset(self.bits);
        }
        let line_words = self.pitch / 64;
        let (rows, columns) = self.free.0.split_at_mut(self.origin[1] / 64);
        let rows = &mut rows[self.origin[0] / 64..][..size.rows * line_words];
        // Rows without padding are copied as one.
        let (to, from) = match line_words == floor.stride() {
            true => (rows.len(), rows.len()),
            false => (line_words, floor.stride()),
        };
        for (line, words) in rows.chunks_mut(to).zip(floor.words().chunks(from)) {
            for (slot, word) in line.iter_mut().zip(words) {
                *slot = word.to_le_bytes();
            }
        }
        floor.for_each_column_word(
            simd,
            #[inline(always)]
            |col, top, word| {
                columns[col * line_words + top / 64] = word.to_le_bytes();
            },
        );
        for axis in Axis::BOTH {
            self.find_junctions(axis, size.lines(axis));
        }
    }

    #[inline(always)]
    fn find_junctions(&mut self, axis: Axis, lines: usize) {
        const SHORTENS_GROUPS: u64 = !(1 << 32);
        let (first, pitch) = (self.origin[axis as usize] / 64, self.pitch / 64);
        let count = lines * pitch;
        let free =
            |lines_on: usize| &self.free.0[first - MARGIN * pitch + lines_on * pitch..][..count];
        let neighbourhood = [free(0), free(1), free(2), free(3), free(4)];
        let junctions = &mut self.junctions.0[first..][..count];
        let twins = &mut self.twins.0[first..][..count];
        for index in 0..count {
            let word = |line: usize| u64::from_le_bytes(neighbourhood[line][index]);
            let (far_before, before, here, after, far_after) =
                (word(0), word(1), word(2), word(3), word(4));
            let rungs_before = here & before & !far_before & !after;
            let rungs_after = here & after & !far_after & !before;
            let repeats = (rungs_before & rungs_before << 1 | rungs_after & rungs_after << 1)
                & SHORTENS_GROUPS;
            twins[index] = repeats.to_le_bytes();
            junctions[index] = (here & (before | after) & !repeats).to_le_bytes();
        }
    }

    /// Has the runs that cross at `cell`, or beside it, stand for no others.
    #[inline(always)]
    pub fn single_out(&mut self, cell: Cell) {
        for bit in self.bits_of(cell) {
            for line in [bit - self.pitch, bit, bit + self.pitch] {
                for junction in [line, line + 1] {
                    if self.twins.clear(junction) {
                        self.junctions.set(junction);
                    }
                }
            }
        }
    }

    /// Parts the two runs through `cell` into four. It becomes the only junction that is not free.
    #[inline(always)]
    pub fn take_out(&mut self, cell: Cell) {
        self.single_out(cell);
        for bit in self.bits_of(cell) {
            self.free.clear(bit);
            self.junctions.set(bit);
        }
    }
}
