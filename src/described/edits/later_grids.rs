//! Edits of a case with several grids, one of which is often a copy of another.

use std::ops::Range;
use std::sync::Arc;

use super::{Editor, MAX_CUTS};
use crate::described::instance::Instance;
use crate::described::spec::Spec;
use crate::described::symbols::SymbolSet;
use crate::grid::edits::{Edit, stretches, widths};
use crate::grid::geometry::{Axis, Cell};

/// In grids with up to this many cells that are not blank, every two of those are tried together.
const ALL_PAIRS_CELLS: usize = 16;

/// The edits of one grid by itself.
fn of_grid<'a>(spec: &'a Spec, case: &'a Instance) -> Vec<Edit<'a, Instance>> {
    let mut editor = Editor { spec, case, edits: Vec::new() };
    editor.roll();
    editor.remove_bands();
    editor.remove_symbols();
    editor.clear_blocks();
    editor.move_symbols();
    editor.lower_symbols();
    editor.edits
}

fn busy_cells(spec: &Spec, case: &Instance) -> Vec<Cell> {
    case.cells_other_than(&SymbolSet::of(spec.floor.nth(0)))
}

fn clear(spec: &Spec, case: &mut Instance, ranks: Range<usize>) {
    for cell in busy_cells(spec, case).into_iter().take(ranks.end).skip(ranks.start) {
        case.clear(spec, cell);
    }
}

impl Editor<'_> {
    pub(super) fn edit_later_grids(&mut self) {
        let Self { spec, case, .. } = *self;
        if !spec.later.is_empty() {
            self.roll();
        }
        for (place, own) in spec.later.iter().enumerate() {
            let alone = Arc::new(case.with_only_later(place));
            self.clear_in_both(place, busy_cells(own, &alone).len());
            for index in 0..of_grid(own, &alone).len() {
                let alone = Arc::clone(&alone);
                // An edit borrows its case, so the list cannot be kept beside `alone`.
                self.add(move |case| {
                    if let Some(edited) = of_grid(own, &alone)[index]() {
                        case.set_later(spec, place, edited);
                    }
                });
            }
        }
    }

    /// Moves all that the grid holds towards its first corner, which frees the last lines.
    fn roll(&mut self) {
        let Self { spec, case, .. } = *self;
        for axis in Axis::BOTH {
            let first = busy_cells(spec, case).iter().map(|&cell| axis.locate(cell).0).min();
            for lines in widths(first.unwrap_or(0)) {
                self.add_made(move || case.rolled(spec, axis.cell(lines, 0)));
            }
        }
    }

    /// Takes a part out of the first grid, and what may be its copy out of a later one.
    fn clear_in_both(&mut self, place: usize, later_cells: usize) {
        let Self { spec, case, .. } = *self;
        let cells = busy_cells(spec, case).len();
        let mut pairs: Vec<[Range<usize>; 2]> = Vec::new();
        for part in stretches(cells.min(later_cells)).skip(1).take(MAX_CUTS) {
            let from_the_end = later_cells - part.end..later_cells - part.start;
            pairs.extend([[part.clone(), part.clone()], [part, from_the_end]]);
        }
        if cells.max(later_cells) <= ALL_PAIRS_CELLS {
            for one in 0..cells {
                pairs.extend((0..later_cells).map(|other| [one..one + 1, other..other + 1]));
            }
        }
        for [first, later] in pairs {
            self.add(move |case| {
                let mut alone = case.with_only_later(place);
                clear(&spec.later[place], &mut alone, later.clone());
                case.set_later(spec, place, alone);
                clear(spec, case, first.clone());
            });
        }
    }
}
