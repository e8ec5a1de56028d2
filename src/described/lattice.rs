//! Walls between cells, drawn in a grid with odd sides.
//!
//! ```text
//! +-+-+   post, across, post, across, post
//! |   |   down, room, a gap, room, down
//! +-+ +
//! ```

use super::symbols::{Symbol, SymbolSet};
use crate::grid::geometry::Cell;

#[derive(Clone, Debug)]
pub(super) struct Lattice {
    pub post: Symbol,
    pub across: Symbol,
    pub down: Symbol,
    /// What a cell may hold, by the parity of its row and then of its column.
    allowed: [[SymbolSet; 2]; 2],
}

impl Lattice {
    /// `gap` stands where there is no wall, and `rooms` are the symbols of the other cells.
    pub fn new([post, across, down]: [Symbol; 3], gap: Symbol, rooms: SymbolSet) -> Self {
        let or_gap = |wall: Symbol| SymbolSet::of(wall).union(&SymbolSet::of(gap));
        let allowed = [[SymbolSet::of(post), or_gap(across)], [or_gap(down), rooms]];
        Self { post, across, down, allowed }
    }

    #[inline]
    pub fn at(&self, cell: Cell) -> &SymbolSet {
        &self.allowed[cell.row % 2][cell.col % 2]
    }
}
