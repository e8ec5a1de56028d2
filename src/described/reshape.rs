//! Changes to a case that both the shrinker and the mutator make. Positions move with their cells.

use std::ops::Range;

use super::expr::Variable;
use super::instance::Instance;
use super::spec::{Count, Spec};
use super::symbols::Symbol;
use crate::grid::edits::Band;
use crate::grid::geometry::{Axis, Cell, Size};

impl Instance {
    /// A grid of `size` whose cells come from `source`, and whose positions go to `target`.
    pub fn remapped(
        &self,
        spec: &Spec,
        size: Size,
        source: impl Fn(Cell) -> Cell,
        target: impl Fn(Cell) -> Cell,
    ) -> Self {
        let mut moved = Self { values: self.values.clone(), ..Self::default() };
        moved.set_grid(spec, size, size.cells().map(|cell| self.at(source(cell))).collect());
        for spot in self.spots(spec) {
            moved.move_spot(spot, target(self.cell_of(spot)));
        }
        moved
    }

    /// A symbol in the band that the case cannot do without moves to the nearest free cell, and
    /// one of a pair takes the other with it.
    pub fn without(&self, spec: &Spec, band: &Band) -> Self {
        let Band { axis, lines } = band;
        let corner =
            axis.cell(self.size.lines(*axis) - lines.len(), self.size.lines(axis.crossing()));
        let source = |cell: Cell| match axis.locate(cell) {
            (line, along) if line >= lines.start => axis.cell(line + lines.len(), along),
            _ => cell,
        };
        let mut rest =
            self.remapped(spec, Size::new(corner.row, corner.col), source, |cell| band.shift(cell));
        let lost = self.marked_cells(spec).into_iter().filter(|&cell| band.holds(cell));
        let mut counts: Vec<usize> = spec
            .groups
            .iter()
            .map(|group| rest.cells.iter().filter(|&&symbol| group.set.contains(symbol)).count())
            .collect();
        for cell in lost {
            let symbol = self.at(cell);
            let Some(group) = spec.groups.iter().position(|group| group.set.contains(symbol))
            else {
                continue;
            };
            match spec.groups[group].count {
                Count::Pairs => rest.clear_all(spec, symbol),
                Count::Between { least, .. } if counts[group] < least => {
                    counts[group] += 1;
                    rest.put_near(spec, band.shift(cell), symbol);
                }
                Count::Between { .. } => {}
            }
        }
        for spot in self.spots(spec) {
            let (before, after) = (self.cell_of(spot), rest.cell_of(spot));
            let is_lost = spot.position.on.as_ref().is_some_and(|on| !on.contains(rest.at(after)));
            if is_lost && spec.is_plain(self.at(before)) && spec.is_plain(rest.at(after)) {
                rest.put(after, self.at(before));
            }
        }
        rest
    }

    /// With a copy of row or column `line` beside it, in which only floor and walls are kept.
    pub fn with_line_doubled(&self, spec: &Spec, axis: Axis, line: usize) -> Self {
        let corner = axis.cell(self.size.lines(axis) + 1, self.size.lines(axis.crossing()));
        let shifted = |cell: Cell, by: isize| match axis.locate(cell) {
            (own, along) if own > line => axis.cell(own.wrapping_add_signed(by), along),
            _ => cell,
        };
        let mut wider = self.remapped(
            spec,
            Size::new(corner.row, corner.col),
            |cell| shifted(cell, -1),
            |cell| shifted(cell, 1),
        );
        for cell in (0..self.size.lines(axis.crossing())).map(|along| axis.cell(line + 1, along)) {
            if !spec.is_plain(wider.at(cell)) {
                wider.clear(spec, cell);
            }
        }
        wider
    }

    /// Puts `symbol` on the nearest floor or wall cell that may hold it.
    pub fn put_near(&mut self, spec: &Spec, near: Cell, symbol: Symbol) {
        let is_free =
            |&cell: &Cell| spec.is_plain(self.at(cell)) && spec.may_hold(self.size, cell, symbol);
        let distance = |cell: &Cell| cell.row.abs_diff(near.row) + cell.col.abs_diff(near.col);
        let nearest = Some(near)
            .filter(is_free)
            .or_else(|| self.size.cells().filter(is_free).min_by_key(distance));
        if let Some(cell) = nearest {
            self.put(cell, symbol);
        }
    }

    pub fn clear(&mut self, spec: &Spec, cell: Cell) {
        if let Some(blank) = spec.blank(self.size, cell) {
            self.put(cell, blank);
        }
    }

    fn clear_all(&mut self, spec: &Spec, symbol: Symbol) {
        for cell in self.cells_where(|other| other == symbol) {
            self.clear(spec, cell);
        }
    }

    /// Clears a cell, and its partner if it is one of a pair.
    pub fn remove_symbol(&mut self, spec: &Spec, cell: Cell) {
        let symbol = self.at(cell);
        match spec.group_of(symbol).map(|group| group.count) {
            Some(Count::Pairs) => self.clear_all(spec, symbol),
            _ => self.clear(spec, cell),
        }
    }

    /// Changes a cell's symbol, and its partner's if it is one of a pair.
    pub fn respell(&mut self, spec: &Spec, cell: Cell, symbol: Symbol) {
        let old = self.at(cell);
        match spec.group_of(old).map(|group| group.count) {
            Some(Count::Pairs) => self
                .cells
                .iter_mut()
                .filter(|other| **other == old)
                .for_each(|other| *other = symbol),
            _ => self.put(cell, symbol),
        }
    }

    /// Swaps the symbols of two cells. Positions on the first go with it.
    pub fn move_symbol(&mut self, spec: &Spec, from: Cell, to: Cell) {
        self.cells.swap(self.size.index(from), self.size.index(to));
        for spot in self.spots(spec) {
            if self.cell_of(spot) == from {
                self.move_spot(spot, to);
            }
        }
    }

    /// Takes the same lines out of every list that `count` counts.
    pub fn remove_lines(&mut self, spec: &Spec, count: Variable, lines: Range<usize>) {
        for list in spec.lists.iter().filter(|list| list.count == count) {
            for field in &list.fields {
                self.values[field.0].drain(lines.clone());
            }
        }
        self.values[count.0][0] -= lines.len() as i64;
    }
}
