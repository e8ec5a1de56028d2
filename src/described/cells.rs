//! The symbols of a grid in reading order, kept as bit planes.

use super::symbols::{Symbol, SymbolSet};
use crate::grid::BitGrid;
use crate::grid::geometry::Size;
use crate::grid::planes::{BitPlanes, Mask};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Cells(BitPlanes);

impl Cells {
    /// Puts one symbol on the open cells of `plan`, and another on its closed ones.
    pub fn of_plan(plan: &BitGrid, open: Symbol, closed: Symbol) -> Self {
        Self(BitPlanes::of_two(&plan.to_mask(), plan.size().area(), open.code(), closed.code()))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Symbol {
        Symbol::of_code(self.0.get(index))
    }

    #[inline]
    pub fn set(&mut self, index: usize, symbol: Symbol) {
        self.0.set(index, symbol.code());
    }

    pub fn swap(&mut self, one: usize, other: usize) {
        let (first, second) = (self.get(one), self.get(other));
        self.set(one, second);
        self.set(other, first);
    }

    pub fn iter(&self) -> impl Iterator<Item = Symbol> {
        self.0.iter().map(Symbol::of_code)
    }

    pub fn to_vec(&self) -> Vec<Symbol> {
        let mut symbols = Vec::with_capacity(self.len());
        self.iter().for_each(|symbol| symbols.push(symbol));
        symbols
    }

    pub fn mapped(&self, change: impl FnMut(Symbol) -> Symbol) -> Self {
        self.iter().map(change).collect()
    }

    pub fn extend_from_ascii(&mut self, text: &[u8]) {
        self.0.extend_from_bytes(text);
    }

    /// Gives the characters 64 at a time, with zeros after the last, if all are ASCII.
    pub fn as_ascii(&self) -> Option<impl Iterator<Item = [u8; 64]>> {
        let is_ascii = || self.0.within([0x80..=0xFF].into_iter()).iter().all(|&word| word == 0);
        self.0.as_bytes().filter(|_| is_ascii())
    }

    fn mask(&self, set: &SymbolSet) -> Mask {
        self.0.within(set.codes())
    }

    pub fn count(&self, set: &SymbolSet) -> usize {
        self.mask(set).iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn contains(&self, symbol: Symbol) -> bool {
        self.count(&SymbolSet::of(symbol)) > 0
    }

    /// Gives the cells that hold a symbol of `set`, in a grid of `size`.
    pub fn plane(&self, size: Size, set: &SymbolSet) -> BitGrid {
        BitGrid::from_mask(size, &self.mask(set))
    }
}

impl Extend<Symbol> for Cells {
    fn extend<I: IntoIterator<Item = Symbol>>(&mut self, symbols: I) {
        self.0.extend(symbols.into_iter().map(Symbol::code));
    }
}

impl FromIterator<Symbol> for Cells {
    fn from_iter<I: IntoIterator<Item = Symbol>>(symbols: I) -> Self {
        let mut cells = Self::default();
        cells.extend(symbols);
        cells
    }
}
