//! The grids after the first. Two grids that are drawn apart nearly always give the same answer, so
//! most are a turned, shifted, cut or slightly changed copy of the first.

use super::build::Builder;
use crate::described::instance::Instance;
use crate::described::ranges::Ranges;
use crate::described::repair::plentiful_symbols;
use crate::described::spec::{MAX_CELLS, Spec};
use crate::described::symbols::{Symbol, SymbolSet};
use crate::grid::geometry::{Axis, Cell, Size, Symmetry};
use crate::grid::rng::Rng;

/// The plain symbol that a shape is drawn on.
fn background(spec: &Spec, case: &Instance) -> Symbol {
    let share = |symbol: &Symbol| case.cells.count(&SymbolSet::of(*symbol));
    [spec.wall.first(), spec.floor.first()]
        .into_iter()
        .flatten()
        .max_by_key(share)
        .expect("a grid has floor")
}

/// Where to put the first corner of `source` in a grid of `size`: so that its shape is all
/// inside if that can be, and otherwise so that the grid shows a part of it.
fn offset(rng: &mut Rng, source: &Instance, blank: Symbol, size: Size) -> [isize; 2] {
    let shape = source.cells_other_than(&SymbolSet::of(blank));
    Axis::BOTH.map(|axis| {
        let lines = || shape.iter().map(|&cell| axis.locate(cell).0 as isize);
        let to_start = -lines().min().unwrap_or(0);
        let to_end = size.lines(axis) as isize - 1 - lines().max().unwrap_or(0);
        let between = to_start.min(to_end) + rng.below(to_start.abs_diff(to_end) + 1) as isize;
        rng.pick(&[to_start, to_end, between, between, between])
    })
}

impl Builder<'_> {
    pub fn add_later_grids(&mut self) {
        let spec = self.spec;
        if !spec.later.is_empty() && spec.positions.is_empty() && self.rng.percent(40) {
            self.leave_a_margin();
        }
        let mut ranges = Ranges::new(spec);
        for side in spec.grid.iter().flat_map(|grid| [&grid.rows, &grid.cols]) {
            side.variables()
                .into_iter()
                .for_each(|field| ranges.set(field, self.case.value(field).into()));
        }
        for (place, own) in spec.later.iter().enumerate() {
            let size = self.later_size(&mut ranges, own).unwrap_or(Size::square(1));
            let mut alone = self.case.without_grids();
            for &field in &spec.sides {
                alone.values[field.0][0] = ranges.variables[field.0].low as i64;
            }
            if self.rng.percent(25) {
                let mut apart = Builder::new(own, self.rng, self.recipe, size, 0);
                apart.case = alone;
                apart.build_grid(size);
                alone = apart.case;
            } else {
                alone.cells = self.copy(size).into_iter().collect();
                alone.size = size;
            }
            self.case.set_later(spec, place, alone);
        }
    }

    /// Clears the first grid around a window, so that its shape has room to be shifted.
    fn leave_a_margin(&mut self) {
        let Self { spec, rng, case, .. } = self;
        let blank = background(spec, case);
        let [one, other] = [rng.cell(case.size), rng.cell(case.size)];
        let is_between =
            |at: usize, one: usize, other: usize| (one.min(other)..=one.max(other)).contains(&at);
        let palette = plentiful_symbols(spec);
        let mut cleared = case.cells.to_vec();
        for (cell, symbol) in case.size.cells().zip(&mut cleared) {
            let is_inside = is_between(cell.row, one.row, other.row)
                && is_between(cell.col, one.col, other.col);
            if !is_inside && palette.contains(*symbol) {
                *symbol = blank;
            }
        }
        if cleared.iter().any(|&symbol| symbol != blank) {
            case.cells = cleared.into_iter().collect();
        }
    }

    /// Sides of its own are as long as the first grid's, or shorter, or now and then longer.
    fn later_size(&mut self, ranges: &mut Ranges, own: &Spec) -> Option<Size> {
        let grid = own.grid.as_ref()?;
        let [rows, cols] = Axis::BOTH.map(|axis| {
            let first = self.case.size.lines(axis);
            let (shorter, short) = (self.rng.within(1..=first), self.rng.within(1..=3));
            let wanted = self.rng.pick(&[first, first, shorter, shorter, short, first + short]);
            usize::try_from(ranges.settle(grid.side(axis), wanted as i128, None)?).ok()
        });
        Some(Size::new(rows?, cols?))
            .filter(|size| (1..=MAX_CELLS).contains(&size.rows.saturating_mul(size.cols)))
    }

    fn copy(&mut self, size: Size) -> Vec<Symbol> {
        let Self { spec, rng, case, .. } = self;
        let mut turns: Vec<Symmetry> = Symmetry::all().collect();
        turns.retain(|turn| !turn.transpose || case.size != size || size.rows == size.cols);
        let turn = if rng.percent(45) { Symmetry::default() } else { rng.pick(&turns) };
        let source = case.with_grid_turned(spec, turn);
        let blank = background(spec, &source);
        let [down, right] = if source.size == size && rng.percent(30) {
            [0, 0]
        } else {
            offset(rng, &source, blank, size)
        };
        let at = |cell: Cell| {
            let from = Cell::new(
                cell.row.wrapping_add_signed(-down),
                cell.col.wrapping_add_signed(-right),
            );
            if source.size.contains(from) { source.at(from) } else { blank }
        };
        let mut cells: Vec<Symbol> = size.cells().map(at).collect();
        if size == source.size && rng.percent(15) {
            cells = source.rolled(spec, rng.cell(size)).cells.to_vec();
        }
        let palette = plentiful_symbols(spec);
        for _ in 0..rng.pick(&[0, 0, 0, 1, 1, 2, 3]) {
            let [one, other] = [rng.below(cells.len()), rng.below(cells.len())];
            if palette.contains(cells[one]) && rng.percent(70) {
                cells[one] = palette.nth(rng.below(palette.len()));
            } else {
                cells.swap(one, other);
            }
        }
        cells
    }
}
