//! Changes to a case that both the shrinker and the mutator make. Positions move with their cells.

use std::ops::Range;

use super::expr::Variable;
use super::instance::{Instance, Sheet};
use super::spec::{Count, Spec};
use super::symbols::{Symbol, SymbolSet};
use crate::grid::edits::Band;
use crate::grid::geometry::{Axis, Cell, Size};
use crate::grid::rng::Rng;

impl Instance {
    /// A grid of `size` whose cells come from `source`, and whose positions go to `target`.
    pub fn remapped(
        &self,
        spec: &Spec,
        size: Size,
        source: impl Fn(Cell) -> Cell,
        target: impl Fn(Cell) -> Cell,
    ) -> Self {
        let mut moved = Self { later: self.later.clone(), ..self.without_grids() };
        let symbols = self.cells.to_vec();
        let cells = size.cells().map(|cell| symbols[self.size.index(source(cell))]);
        moved.set_grid(spec, size, cells.collect());
        for spot in self.spots(spec) {
            moved.move_spot(spot, target(self.cell_of(spot)));
        }
        moved
    }

    /// Rows are taken out of every layer. Later grids that share the side lose the band too.
    pub fn without(&self, spec: &Spec, band: &Band) -> Self {
        let height = self.layer_height(spec);
        let mut rest = if band.axis == Axis::Row && spec.layers().is_some() {
            let mut rest = self.clone();
            for top in (0..self.size.rows).step_by(height).rev() {
                let lines = top + band.lines.start..top + band.lines.end;
                rest = rest.without_lines(spec, &Band { axis: Axis::Row, lines });
            }
            rest.set_layer_height(spec, height - band.lines.len());
            rest
        } else {
            self.without_lines(spec, band)
        };
        let side = |spec: &Spec| spec.grid.as_ref().map(|grid| grid.side(band.axis).clone());
        for (place, own) in spec.later.iter().enumerate().filter(|(_, own)| side(own) == side(spec))
        {
            let alone = self.with_only_later(place);
            if alone.size.lines(band.axis) == self.size.lines(band.axis) {
                let Self { size, cells, .. } = alone.without(own, band);
                rest.later[place] = Sheet { size, cells };
            }
        }
        rest
    }

    pub fn without_layers(&self, spec: &Spec, layers: Range<usize>) -> Self {
        let height = self.layer_height(spec);
        let lines = layers.start * height..layers.end * height;
        let mut rest = self.without_lines(spec, &Band { axis: Axis::Row, lines });
        rest.set_layer_height(spec, height);
        rest
    }

    /// The size that [`Self::without`] takes its bands from.
    pub fn layer_size(&self, spec: &Spec) -> Size {
        Size::new(self.layer_height(spec), self.size.cols)
    }

    /// Without as few lines as the grid can lose along `axis`, at a random place.
    pub fn cut_at_random(&self, spec: &Spec, axis: Axis, rng: &mut Rng) -> Option<Self> {
        let width = spec.stride(axis);
        let spare =
            self.layer_size(spec).lines(axis).checked_sub(width).filter(|&spare| spare > 0)?;
        let start = rng.below(spare + 1);
        Some(self.without(spec, &Band { axis, lines: start..start + width }))
    }

    /// With every row and column moved so far towards the first, and the first ones to the end.
    pub fn rolled(&self, spec: &Spec, by: Cell) -> Self {
        let Size { rows, cols } = self.size;
        let moved = |cell: Cell, down: usize, right: usize| {
            Cell::new(cell.row.wrapping_add(down) % rows, cell.col.wrapping_add(right) % cols)
        };
        let target = |cell: Cell| moved(cell, rows - by.row % rows, cols - by.col % cols);
        self.remapped(spec, self.size, |cell| moved(cell, by.row, by.col), target)
    }

    /// A symbol in the band that the case cannot do without moves to the nearest free cell, and
    /// one of a pair takes the other with it.
    fn without_lines(&self, spec: &Spec, band: &Band) -> Self {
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
        let mut counts: Vec<usize> =
            spec.groups.iter().map(|group| rest.cells.count(&group.set)).collect();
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

    /// With a copy of the lines of `band` after them, in which only floor and walls are kept.
    pub fn with_band_doubled(&self, spec: &Spec, band: &Band) -> Self {
        let Band { axis, ref lines } = *band;
        let width = lines.len();
        let corner = axis.cell(self.size.lines(axis) + width, self.size.lines(axis.crossing()));
        let shifted = |cell: Cell, by: isize| match axis.locate(cell) {
            (own, along) if own >= lines.end => axis.cell(own.wrapping_add_signed(by), along),
            _ => cell,
        };
        let mut wider = self.remapped(
            spec,
            Size::new(corner.row, corner.col),
            |cell| shifted(cell, -(width as isize)),
            |cell| shifted(cell, width as isize),
        );
        for line in lines.end..lines.end + width {
            for cell in (0..self.size.lines(axis.crossing())).map(|along| axis.cell(line, along)) {
                if !spec.is_plain(wider.at(cell)) {
                    wider.clear(spec, cell);
                }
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
        for cell in self.cells_of(&SymbolSet::of(symbol)) {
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
    pub fn replace_symbol(&mut self, spec: &Spec, cell: Cell, symbol: Symbol) {
        let old = self.at(cell);
        match spec.group_of(old).map(|group| group.count) {
            Some(Count::Pairs) => self
                .cells_of(&SymbolSet::of(old))
                .into_iter()
                .for_each(|cell| self.put(cell, symbol)),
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
                if let Some(texts) = self.texts.get_mut(field) {
                    texts.drain(lines.clone());
                }
            }
        }
        self.values[count.0][0] -= lines.len() as i64;
    }
}
