//! Which cells of a grid are open, one bit each.

use std::ops::{BitAnd, BitOr, Not, Range};

use super::planes::Mask;
use super::words::transpose_four;
use super::{SPREAD_BITS, low_bits, ones};
use crate::grid::geometry::{Axis, Cell, Size, Symmetry};
use crate::simd::{Portable, Simd, Vector};

/// Zero words after the last row, so that a small grid loads as one fixed-size block.
const SLACK_WORDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Terrain {
    /// A search's frontier is wide, so a word operation advances many cells.
    Roomy,
    /// Straight passages one cell wide.
    Corridors,
    /// Narrow, with a turn or a junction at nearly every cell.
    Cramped,
}

/// Row-major bits. Each row starts a word, and bits beyond the last column are zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct BitGrid {
    size: Size,
    stride: usize,
    words: Vec<u64>,
}

impl BitGrid {
    pub fn closed(size: Size) -> Self {
        let mut grid = Self::default();
        grid.reset(size);
        grid
    }

    pub fn open(size: Size) -> Self {
        Self::from_words(size, |_, _| !0)
    }

    /// A grid whose words come from `word(row, first column)`.
    pub fn from_words(size: Size, mut word: impl FnMut(usize, usize) -> u64) -> Self {
        let mut grid = Self::closed(size);
        for row in 0..size.rows {
            for (index, slot) in grid.row_mut(row).iter_mut().enumerate() {
                *slot = word(row, index * 64) & low_bits(size.cols - index * 64);
            }
        }
        grid
    }

    /// Makes a grid of the bits of `mask`, in reading order.
    pub fn from_mask(size: Size, mask: &[u64]) -> Self {
        Self::from_words(size, |row, col| {
            let index = row * size.cols + col;
            let next = mask.get(index / 64 + 1).copied().unwrap_or(0);
            ((u128::from(next) << 64 | u128::from(mask[index / 64])) >> (index % 64)) as u64
        })
    }

    pub fn to_mask(&self) -> Mask {
        let mut mask = vec![0; self.size.area().div_ceil(64) + 1];
        for row in 0..self.size.rows {
            for (index, &word) in (row * self.size.cols..).step_by(64).zip(self.row(row)) {
                let shifted = u128::from(word) << (index % 64);
                mask[index / 64] |= shifted as u64;
                mask[index / 64 + 1] |= (shifted >> 64) as u64;
            }
        }
        mask.pop();
        mask
    }

    /// Opens just these cells.
    pub fn of_cells(size: Size, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut grid = Self::closed(size);
        cells.into_iter().for_each(|cell| grid.set(cell, true));
        grid
    }

    /// The first and last rows and columns are open.
    pub fn edge(size: Size) -> Self {
        Self::from_words(size, |row, col| match row == 0 || row + 1 == size.rows {
            true => !0,
            false => u64::from(col == 0) | !low_bits(size.cols - 1 - col),
        })
    }

    /// Opens every other cell of every other row, from `first` on.
    pub fn every_other(size: Size, first: Cell) -> Self {
        let cells = 0x5555_5555_5555_5555 << first.col;
        Self::from_words(size, |row, _| if row % 2 == first.row { cells } else { 0 })
    }

    /// Gives the word at `col` of `row` if the grid is moved one column east, and one west.
    #[inline(always)]
    fn shifted_words(&self, row: usize, col: usize) -> [u64; 2] {
        let word = |index: usize| self.row(row).get(index).copied().unwrap_or(0);
        let index = col / 64;
        [
            word(index) << 1 | word(index.wrapping_sub(1)) >> 63,
            word(index) >> 1 | word(index + 1) << 63,
        ]
    }

    /// Puts a closed line on each side.
    pub fn walled_in(&self) -> Self {
        let Size { rows, cols } = self.size;
        Self::from_words(Size::new(rows + 2, cols + 2), |row, col| {
            if (1..=rows).contains(&row) { self.shifted_words(row - 1, col)[0] } else { 0 }
        })
    }

    /// Gives the open cells that have at most one open neighbour.
    pub fn dead_ends(&self) -> Self {
        Self::from_words(self.size, |row, col| {
            let word = |row: usize| if row < self.size.rows { self.row(row)[col / 64] } else { 0 };
            let ([west, east], north, south) =
                (self.shifted_words(row, col), word(row.wrapping_sub(1)), word(row + 1));
            word(row) & !(north & south | east & west | (north | south) & (east | west))
        })
    }

    /// Makes this a closed grid of `size`, keeping the allocation.
    pub fn reset(&mut self, size: Size) {
        self.size = size;
        self.stride = size.cols.div_ceil(64);
        self.words.clear();
        self.words.resize(size.rows * self.stride + SLACK_WORDS, 0);
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Words per row.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Every row, then at least 16 zero words.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.stride..][..self.stride]
    }

    /// The words of the rows from `first` on.
    #[inline(always)]
    pub fn rows_mut(&mut self, first: usize) -> &mut [u64] {
        &mut self.words[first * self.stride..self.size.rows * self.stride]
    }

    /// False for a cell off the grid.
    #[inline(always)]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.size.contains(cell)
            && self.words[cell.row * self.stride + cell.col / 64] >> (cell.col % 64) & 1 == 1
    }

    /// Does nothing to a cell off the grid.
    #[inline]
    pub fn set(&mut self, cell: Cell, open: bool) {
        if self.size.contains(cell) {
            let word = &mut self.words[cell.row * self.stride + cell.col / 64];
            *word = *word & !(1 << (cell.col % 64)) | u64::from(open) << (cell.col % 64);
        }
    }

    pub fn count_open(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn open_cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.size.rows).flat_map(move |row| {
            let words = self.row(row).iter().enumerate();
            words.flat_map(move |(index, &word)| {
                ones(word).map(move |bit| Cell::new(row, index * 64 + bit))
            })
        })
    }

    /// Gives the first cell from `start` on, round and round, that is open here and in `other`.
    /// It adds the words that it has read to `work`.
    pub fn next_common(&self, other: &Self, start: Cell, work: &mut usize) -> Option<Cell> {
        let first = start.row * self.stride + start.col / 64;
        let mut passed = low_bits(start.col % 64);
        (first..self.size.rows * self.stride).chain(0..=first).find_map(|index| {
            *work += 1;
            let common = self.words[index] & other.words[index] & !std::mem::take(&mut passed);
            let bit = ones(common).next()?;
            Some(Cell::new(index / self.stride, index % self.stride * 64 + bit))
        })
    }

    /// Writes a row as one byte per cell, and up to seven `closed` bytes beyond it.
    #[inline(always)]
    pub fn spread_row(&self, row: usize, out: &mut [u8], open: u8, closed: u8) {
        let background = u64::from_le_bytes([closed; 8]);
        let eights = out[..self.size.cols.next_multiple_of(8)].as_chunks_mut::<8>().0;
        for (eights, &word) in eights.chunks_mut(8).zip(self.row(row)) {
            let mut rest = word;
            for eight in eights {
                let spread = SPREAD_BITS[usize::from(rest as u8)] * u64::from(open ^ closed);
                *eight = (spread ^ background).to_le_bytes();
                rest >>= 8;
            }
        }
    }

    /// Writes the grid as one byte per cell inside a border of `closed` bytes, and gives the
    /// width of a bordered row.
    #[inline(always)]
    pub fn spread_bordered(&self, out: &mut Vec<u8>, open: u8, closed: u8) -> usize {
        // One column serves as the east border of a row and the west border of the next.
        let width = self.size.cols + 1;
        out.clear();
        out.resize((self.size.rows + 2) * width + 8, closed);
        for row in 0..self.size.rows {
            self.spread_row(row, &mut out[(row + 1) * width + 1..], open, closed);
        }
        width
    }

    /// What the open ground is like, judged from a sample of rows. Only speed depends on it.
    #[inline(always)]
    pub fn terrain(&self) -> Terrain {
        // An odd step meets both kinds of row in a maze.
        let step = (self.size.rows / if self.size.rows < 32 { 4 } else { 8 }) | 1;
        // Open cells, and those that are part of a 2x2 block or the middle of three in a line.
        let (mut open, mut in_blocks, mut in_rows, mut in_columns) = (0, 0, 0, 0);
        for row in (1..self.size.rows).step_by(step) {
            let below = self.words[(row + 1) * self.stride..].iter();
            for ((above, here), below) in self.row(row - 1).iter().zip(self.row(row)).zip(below) {
                open += here.count_ones();
                in_blocks += (above & here & (above & here) >> 1).count_ones();
                in_rows += (here << 1 & here & here >> 1).count_ones();
                in_columns += (above & here & below).count_ones();
            }
        }
        match (in_blocks * 10 > open, in_rows * 6 > open, in_columns * 6 > open) {
            _ if open < 20 => Terrain::Cramped,
            (true, true, true) => Terrain::Roomy,
            (true, ..) | (false, false, false) => Terrain::Cramped,
            (false, ..) => Terrain::Corridors,
        }
    }

    /// About how many ways round a wall there are: the steps between open cells, less the cells.
    #[inline(always)]
    pub fn loops(&self) -> usize {
        let (mut steps, mut cells) = (0, 0);
        for (here, below) in self.words.iter().zip(&self.words[self.stride..]) {
            steps += (here & here >> 1).count_ones() + (here & below).count_ones();
            cells += here.count_ones();
        }
        steps.saturating_sub(cells) as usize
    }

    /// Calls `put(column, first row, bits)` with 64 rows of each column at a time.
    #[inline(always)]
    pub fn for_each_column_word<S: Simd>(&self, simd: S, mut put: impl FnMut(usize, usize, u64)) {
        // A vector has a row from each of the four blocks of a 128x128 square.
        for top in (0..self.size.rows).step_by(128) {
            for index in (0..self.stride).step_by(2) {
                let pair = |row: usize| match row < self.size.rows {
                    true => *self.words[row * self.stride + index..]
                        .first_chunk()
                        .expect("there is slack"),
                    false => [0, 0],
                };
                let mut blocks = [simd.splat(0); 64];
                for (row, vector) in (top..).zip(&mut blocks) {
                    let ([upper_left, upper_right], [lower_left, lower_right]) =
                        (pair(row), pair(row + 64));
                    *vector = simd.words([upper_left, lower_left, upper_right, lower_right]);
                }
                transpose_four(simd, &mut blocks);
                for side in 0..2 {
                    for (col, vector) in ((index + side) * 64..self.size.cols).zip(&blocks) {
                        let words = vector.to_words();
                        put(col, top, words[2 * side]);
                        if top + 64 < self.size.rows {
                            put(col, top + 64, words[2 * side + 1]);
                        }
                    }
                }
            }
        }
    }

    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        let Size { rows, cols } = self.size;
        let spare = self.stride * 64 - cols;
        let flipped = Self::from_words(self.size, |row, first| {
            let words = self.row(if symmetry.flip_rows { rows - 1 - row } else { row });
            if !symmetry.flip_cols {
                return words[first / 64];
            }
            let mirrored =
                |index: usize| words.iter().rev().nth(index).map_or(0, |word| word.reverse_bits());
            mirrored(first / 64) >> spare
                | mirrored(first / 64 + 1).unbounded_shl(64 - spare as u32)
        });
        if !symmetry.transpose {
            return flipped;
        }
        let mut transposed = Self::closed(self.size.transposed());
        flipped.for_each_column_word(Portable, |col, top, word| {
            transposed.row_mut(col)[top / 64] = word
        });
        transposed
    }

    /// The grid with a band of rows or columns taken out.
    pub fn without(&self, axis: Axis, band: &Range<usize>) -> Self {
        let corner =
            axis.cell(self.size.lines(axis) - band.len(), self.size.lines(axis.crossing()));
        let mut rest = Self::closed(Size::new(corner.row, corner.col));
        for cell in self.open_cells() {
            let (line, along) = axis.locate(cell);
            if !band.contains(&line) {
                rest.set(
                    axis.cell(if line < band.start { line } else { line - band.len() }, along),
                    true,
                );
            }
        }
        rest
    }
}

impl BitAnd<&Self> for BitGrid {
    type Output = Self;

    fn bitand(mut self, other: &Self) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
        self
    }
}

impl BitOr<&Self> for BitGrid {
    type Output = Self;

    fn bitor(mut self, other: &Self) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
        self
    }
}

impl Not for &BitGrid {
    type Output = BitGrid;

    fn not(self) -> BitGrid {
        BitGrid::from_words(self.size, |row, col| !self.row(row)[col / 64])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::geometry::Heading;
    use crate::grid::rng::Rng;

    #[test]
    fn operations_on_words_do_what_is_said_of_each_cell() {
        let mut rng = Rng::new(1, "words", 0);
        for (rows, cols) in [(1, 1), (9, 1), (3, 62), (4, 63), (5, 64), (3, 65), (6, 130)] {
            let size = Size::new(rows, cols);
            let [grid, other] = [0; 2].map(|_| BitGrid::from_words(size, |_, _| rng.bits()));
            let assert_is = |made: BitGrid, is_open: &dyn Fn(Cell) -> bool| {
                assert!(made.open_cells().eq(made.size.cells().filter(|&cell| is_open(cell))));
            };
            let exits = |cell: Cell| Heading::ALL.map(|heading| grid.is_open(cell.step(heading)));
            let is_end = |cell: Cell| exits(cell).iter().filter(|&&is_open| is_open).count() <= 1;
            let north_west = |cell: Cell| cell.step(Heading::North).step(Heading::West);
            assert_is(BitGrid::edge(size), &|cell| size.is_on_edge(cell));
            assert_is(grid.dead_ends(), &|cell| grid.is_open(cell) && is_end(cell));
            assert_is(grid.walled_in(), &|cell| grid.is_open(north_west(cell)));
            assert_is(!&grid & &other, &|cell| !grid.is_open(cell) && other.is_open(cell));
            let mask = grid.to_mask();
            let in_mask = |cell: Cell| mask[size.index(cell) / 64] >> (size.index(cell) % 64) & 1;
            assert_is(BitGrid::from_mask(size, &mask), &|cell| grid.is_open(cell));
            assert_is(grid.clone(), &|cell| in_mask(cell) == 1);
            for start in size.cells() {
                let mut round = size.cells().chain(size.cells()).skip(size.index(start));
                let next = round.find(|&cell| grid.is_open(cell) && other.is_open(cell));
                assert_eq!(grid.next_common(&other, start, &mut 0), next);
            }
        }
    }

    #[test]
    fn symmetries_move_every_cell_as_geometry_says() {
        let mut rng = Rng::new(1, "grid", 0);
        for size in [Size::new(1, 7), Size::new(64, 65), Size::new(129, 63), Size::new(3, 128)] {
            let grid = BitGrid::from_words(size, |_, _| rng.bits());
            for symmetry in Symmetry::all() {
                let moved = grid.transformed(symmetry);
                assert_eq!(moved.count_open(), grid.count_open());
                assert!(grid.open_cells().all(|cell| moved.is_open(symmetry.cell(size, cell))));
            }
        }
    }
}
