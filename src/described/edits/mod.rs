//! Simpler variants of a case. Each is mended, and the shrinker drops any that still breaks a rule.

mod board;
mod later_grids;
mod strings;

use std::ops::Range;
use std::sync::Arc;

use super::expr::Variable;
use super::instance::Instance;
use super::ranges::Ranges;
use super::repair;
use super::spec::{Count, Spec};
use super::symbols::{Symbol, SymbolSet};
use crate::grid::edits::{Band, Edit, blocks, stretches};
use crate::grid::geometry::{Axis, Cell, Heading, Size};
use crate::grid::rng::Rng;

/// A list is cut no finer than this, and gets finer cuts as it gets shorter.
const MAX_CUTS: usize = 256;
/// So many symbols, positions or numbers are edited one by one.
const MAX_SINGLES: usize = 24;
/// In a grid of up to this many cells, a symbol is tried on every earlier cell.
const PACKING_CELLS: usize = 64;

struct Editor<'a> {
    spec: &'a Spec,
    case: &'a Instance,
    edits: Vec<Edit<'a, Instance>>,
}

pub(super) fn all<'a>(spec: &'a Spec, case: &'a Instance) -> Vec<Edit<'a, Instance>> {
    let mut editor = Editor { spec, case, edits: Vec::new() };
    editor.remove_list_lines();
    if spec.grid.is_some() {
        editor.remove_bands();
        editor.remove_symbols();
        editor.clear_blocks();
    }
    editor.shorten_strings();
    editor.edit_later_grids();
    editor.squeeze_board();
    editor.lower_numbers();
    if spec.grid.is_some() {
        editor.move_symbols();
        editor.move_positions();
        editor.lower_symbols();
    }
    editor.lower_letters();
    editor.edits
}

fn set_of(spec: &Spec, symbol: Symbol) -> Option<&SymbolSet> {
    let mut sets =
        [&spec.floor, &spec.wall].into_iter().chain(spec.groups.iter().map(|group| &group.set));
    sets.find(|set| set.contains(symbol))
}

/// Exact for small values, and still rising, by ever larger steps, for huge ones.
fn compressed(value: u64) -> usize {
    const EXACT_BITS: u32 = 24;
    let excess = (u64::BITS - value.leading_zeros()).saturating_sub(EXACT_BITS);
    ((u64::from(excess) << EXACT_BITS) + (value >> excess)) as usize
}

/// Every edit that keeps the size lowers one of these terms.
pub(super) fn complexity(spec: &Spec, case: &Instance) -> usize {
    let span = case.size.rows + case.size.cols;
    let mut total = 0;
    let blank = spec.floor.first();
    for (index, symbol) in
        case.cells.iter().enumerate().filter(|&(_, symbol)| Some(symbol) != blank)
    {
        total += span
            + compressed(set_of(spec, symbol).and_then(|set| set.rank(symbol)).unwrap_or(0) as u64);
        if !spec.is_plain(symbol) || spec.has_several_grids() {
            let cell = case.size.cell(index);
            total += span + cell.row + cell.col;
        }
    }
    for field in spec.field_variables() {
        let origin = spec.bounds[field.0].origin() as i64;
        total += case.values[field.0]
            .iter()
            .map(|value| compressed(value.abs_diff(origin)))
            .sum::<usize>();
    }
    for (&string, texts) in &case.texts {
        let rank = |&letter: &Symbol| spec.field(string).letters.rank(letter).unwrap_or(0);
        total += texts.iter().flatten().map(rank).sum::<usize>();
    }
    let of_later = |(place, own): (usize, &Spec)| complexity(own, &case.with_only_later(place));
    total + spec.later.iter().enumerate().map(of_later).sum::<usize>()
}

impl<'a> Editor<'a> {
    fn add(&mut self, change: impl Fn(&mut Instance) + Send + Sync + 'a) {
        let case = self.case;
        self.add_made(move || {
            let mut changed = case.clone();
            change(&mut changed);
            changed
        });
    }

    fn add_made(&mut self, make: impl Fn() -> Instance + Send + Sync + 'a) {
        let spec = self.spec;
        self.edits.push(Box::new(move || {
            let mut changed = make();
            repair::mend(spec, &mut changed, &mut Rng::new(0, "edit", 0));
            Some(changed)
        }));
    }

    fn remove_list_lines(&mut self) {
        let Self { spec, case, .. } = *self;
        for (index, list) in
            spec.lists.iter().enumerate().filter(|(_, list)| !spec.is_side(list.count))
        {
            for lines in stretches(case.list_length(spec, index)).take(MAX_CUTS) {
                self.add(move |case| case.remove_lines(spec, list.count, lines.clone()));
            }
        }
    }

    /// A square grid may have to stay so, and then loses rows and columns together.
    fn remove_bands(&mut self) {
        const ALL_PAIRS_SIDE: usize = 8;
        let Self { spec, case, .. } = *self;
        let size = case.layer_size(spec);
        let layers = case.size.rows / size.rows;
        for range in stretches(layers).skip(1).take(MAX_CUTS) {
            self.add_made(move || case.without_layers(spec, range.clone()));
        }
        let bands = Band::all_in_strides(size, Axis::BOTH.map(|axis| spec.stride(axis)));
        for band in &bands {
            let alone = band.clone();
            self.add_made(move || case.without(spec, &alone));
            let pairs_with = |columns: &&Band| {
                let is_at_edge = columns.lines.start == 0 || columns.lines.end == size.cols;
                let is_worth_a_try =
                    size.cols <= ALL_PAIRS_SIDE || is_at_edge || columns.lines == band.lines;
                columns.axis == Axis::Column
                    && columns.lines.len() == band.lines.len()
                    && is_worth_a_try
            };
            if band.axis == Axis::Row && size.rows == size.cols && spec.keeps_square(case.size) {
                for columns in bands.iter().filter(pairs_with) {
                    let (rows, columns) = (band.clone(), columns.clone());
                    self.add_made(move || case.without(spec, &rows).without(spec, &columns));
                }
            }
        }
    }

    fn remove_symbols(&mut self) {
        let Self { spec, case, .. } = *self;
        for group in &spec.groups {
            let cells: Arc<[Cell]> = case.cells_of(&group.set).into();
            let spare = match group.count {
                Count::Between { least, .. } => cells.len().saturating_sub(least),
                Count::Pairs => cells.len(),
            };
            for range in stretches(cells.len()).filter(|range| range.len() <= spare).take(MAX_CUTS)
            {
                let (removed, walled) = (cells.clone(), cells.clone());
                let same = range.clone();
                self.add(move |case| {
                    removed[same.clone()].iter().for_each(|&cell| case.remove_symbol(spec, cell))
                });
                if let Some(wall) = spec.wall.first() {
                    self.add(move |case| {
                        walled[range.clone()].iter().for_each(|&cell| case.put(cell, wall))
                    });
                }
            }
        }
    }

    fn clear_blocks(&mut self) {
        let Self { spec, case, .. } = *self;
        let Some(blank) = spec.floor.first() else { return };
        let is_cleared = move |cell: Cell| {
            case.at(cell) != blank
                && spec.is_plain(case.at(cell))
                && spec.may_hold(case.size, cell, blank)
        };
        for block in blocks(case.size).filter(|block| block.cells().any(is_cleared)) {
            self.add(move |changed| {
                block
                    .cells()
                    .filter(|&cell| is_cleared(cell))
                    .for_each(|cell| changed.put(cell, blank))
            });
        }
    }

    fn lower_numbers(&mut self) {
        let Self { spec, case, .. } = *self;
        for field in spec.parameters() {
            let origin = spec.bounds[field.0].origin() as i64;
            let values = &case.values[field.0];
            for lines in stretches(values.len()).take(MAX_CUTS) {
                self.set_values(field, lines, origin);
            }
            for (line, &value) in values.iter().enumerate().take(MAX_SINGLES) {
                // Steps of a half, a quarter and so on find a threshold by bisection.
                let mut step = (i128::from(value) - i128::from(origin)) / 2;
                while step != 0 {
                    self.set_values(field, line..line + 1, (i128::from(value) - step) as i64);
                    step /= 2;
                }
            }
        }
    }

    fn set_values(&mut self, field: Variable, lines: Range<usize>, value: i64) {
        self.add(move |case| case.values[field.0][lines.clone()].fill(value));
    }

    /// Cells nearer to the first corner, where packing things frees the last rows and columns.
    fn earlier_cells(&self, cell: Cell) -> Vec<Cell> {
        if self.case.size.area() <= PACKING_CELLS {
            return self
                .case
                .size
                .cells()
                .filter(|other| other.row + other.col < cell.row + cell.col)
                .collect();
        }
        let halfway = [Cell::new(cell.row / 2, cell.col), Cell::new(cell.row, cell.col / 2)];
        let steps = [cell.step(Heading::North), cell.step(Heading::West)];
        halfway
            .into_iter()
            .chain(steps)
            .filter(|&other| other != cell && self.case.size.contains(other))
            .collect()
    }

    fn move_symbols(&mut self) {
        let Self { spec, case, .. } = *self;
        for from in case.marked_cells(spec).into_iter().rev().take(MAX_SINGLES) {
            let can_move = |&to: &Cell| {
                spec.is_plain(case.at(to)) && spec.may_hold(case.size, to, case.at(from))
            };
            for to in self.earlier_cells(from).into_iter().filter(can_move) {
                self.add(move |case| case.move_symbol(spec, from, to));
            }
        }
    }

    fn move_positions(&mut self) {
        let Self { spec, case, .. } = *self;
        for spot in case.spots(spec).into_iter().take(MAX_SINGLES) {
            let from = case.cell_of(spot);
            for to in self.earlier_cells(from) {
                self.add(move |case| case.move_spot(spot, to));
                if case.size.contains(from) && case.at(from) != case.at(to) {
                    self.add(move |case| case.move_symbol(spec, from, to));
                }
            }
        }
    }

    fn lower_symbols(&mut self) {
        let Self { spec, case, .. } = *self;
        let is_late = |&cell: &Cell| {
            set_of(spec, case.at(cell)).is_some_and(|set| set.first() != Some(case.at(cell)))
        };
        for cell in case.size.cells().filter(is_late).take(PACKING_CELLS) {
            let Some(set) = set_of(spec, case.at(cell)) else { continue };
            let rank = set.rank(case.at(cell)).unwrap_or(0);
            let mut lower = vec![0, 1, rank / 2, rank - 1];
            lower.dedup();
            for symbol in
                lower.into_iter().filter(|&other| other < rank).map(|other| set.nth(other))
            {
                self.add(move |case| case.replace_symbol(spec, cell, symbol));
            }
        }
    }
}

impl Spec {
    /// Whether the limits forbid taking one row out of a square grid of `size`, or one column.
    fn keeps_square(&self, size: Size) -> bool {
        let Size { rows, cols } = size;
        let narrower = Size::new(rows, cols.saturating_sub(self.stride(Axis::Column)));
        [narrower, Size::new(rows.saturating_sub(self.stride(Axis::Row)), cols)]
            .iter()
            .any(|&size| Ranges::with_size(self, size).is_none())
    }
}
