//! Grids whose routes spell a word over and over.
//!
//! In a maze of letters, a random grid has no route at all. The word that makes one is not known,
//! but a case with an interesting answer is likely to spell it from its first corner on.

use crate::described::cells::Cells;
use crate::described::instance::Instance;
use crate::described::spec::Spec;
use crate::described::symbols::Symbol;
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Heading};
use crate::grid::layers::Stack;
use crate::grid::rng::Rng;

const MAX_LENGTH: usize = 12;

/// A few floor symbols that repeat.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motif {
    symbols: [Symbol; MAX_LENGTH],
    length: usize,
}

impl Motif {
    /// What a walk south and east through `parent` spells, until its first symbol comes again.
    pub fn read_from(spec: &Spec, rng: &mut Rng, parent: &Instance) -> Option<Self> {
        let size = parent.size;
        let mut cell = if rng.percent(80) { Cell::default() } else { rng.cell(size) };
        let mut word = vec![parent.at(cell)];
        loop {
            let onward = [Heading::South, Heading::East].map(|heading| cell.step(heading));
            let onward: Vec<Cell> =
                onward.into_iter().filter(|&next| size.contains(next)).collect();
            if onward.is_empty() {
                // A small case may hold the rest of the word off its route.
                let mut others = parent.cells.to_vec();
                rng.shuffle(&mut others);
                for symbol in others.into_iter().take(rng.pick(&[0, usize::MAX, usize::MAX])) {
                    if !word.contains(&symbol) {
                        word.push(symbol);
                    }
                }
                break;
            }
            cell = rng.pick(&onward);
            if parent.at(cell) == word[0] {
                break;
            }
            word.push(parent.at(cell));
        }
        word.retain(|&symbol| spec.floor.contains(symbol));
        let length = word.len().min(MAX_LENGTH);
        (length > 1)
            .then(|| Self { symbols: std::array::from_fn(|place| word[place % length]), length })
    }

    /// Spells it along the shortest routes through `open` from the first open cell, and one step
    /// into the closed cells beside them.
    pub fn spell(&self, open: &BitGrid, cells: &mut Cells) {
        let (size, start) = (open.size(), Vec::from_iter(open.open_cells().take(1)));
        // The nearest cells come last, and so have the last word.
        for (steps, cell) in Stack::flat(size).by_distance(open, &start).into_iter().rev() {
            cells.set(size.index(cell), self.symbols[steps % self.length]);
            for next in Heading::ALL.map(|heading| cell.step(heading)) {
                if size.contains(next) && !open.is_open(next) {
                    cells.set(size.index(next), self.symbols[(steps + 1) % self.length]);
                }
            }
        }
    }
}
