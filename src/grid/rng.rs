//! Seeded sampling. The draws are spelled out here, on a portable generator, so that a seed names
//! the same cases on every platform and after every upgrade of `rand`.

use std::ops::RangeInclusive;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng as _, SeedableRng};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::grid::geometry::{Cell, Heading, Size, Symmetry};

/// A seeded source of random numbers.
pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// The stream for item `index` of whatever `purpose` names, independent of every other.
    pub(crate) fn new(seed: u64, purpose: &str, index: u64) -> Self {
        let stream = xxh3_64_with_seed(purpose.as_bytes(), seed);
        Self(Xoshiro256PlusPlus::seed_from_u64(xxh3_64_with_seed(&index.to_le_bytes(), stream)))
    }

    #[inline]
    pub(crate) fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// 64 bits, each set with a chance of `percent` (to the nearest 1/128).
    #[inline]
    pub(crate) fn biased_bits(&mut self, percent: usize) -> u64 {
        let chance = (percent * 128 + 50) / 100;
        if chance >= 128 {
            return !0;
        }
        // Each binary digit of the chance halves the distance to 0 or to 1.
        (chance.trailing_zeros()..7).fold(0, |word, digit| {
            if chance >> digit & 1 == 1 { word | self.bits() } else { word & self.bits() }
        })
    }

    /// A number in `0..bound`, or 0 if that is empty.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// A number in `range`, or its start if that is empty.
    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below((range.end() + 1).saturating_sub(*range.start()))
    }

    /// True so many times in a hundred.
    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    pub(crate) fn heading(&mut self) -> Heading {
        Heading::clockwise(self.below(4))
    }

    pub(crate) fn cell(&mut self, size: Size) -> Cell {
        Cell::new(self.below(size.rows), self.below(size.cols))
    }

    /// Any cell but `taken`, in a grid of two cells or more.
    pub(crate) fn other_cell(&mut self, size: Size, taken: Cell) -> Cell {
        size.cell((size.index(taken) + 1 + self.below(size.area() - 1)) % size.area())
    }

    pub(crate) fn corner(&mut self, size: Size) -> Cell {
        Cell::new(self.pick(&[0, size.rows - 1]), self.pick(&[0, size.cols - 1]))
    }

    /// A symmetry that keeps the shape of a grid of `size`.
    pub(crate) fn symmetry(&mut self, size: Size) -> Symmetry {
        let transpose = size.rows == size.cols && self.percent(50);
        Symmetry { flip_rows: self.percent(50), flip_cols: self.percent(50), transpose }
    }
}
