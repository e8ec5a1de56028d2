//! Gives the fields their values: positions, parameters and lists.

use super::build::Builder;
use super::numbers::uniform;
use super::recipe::Amount;
use super::sequence::Sequence;
use crate::described::expr::{Interval, Variable};
use crate::described::instance::Spot;
use crate::described::ranges::Ranges;
use crate::described::spec::{MAX_LIST_LINES, Position};
use crate::described::symbols::Symbol;
use crate::grid::BitGrid;
use crate::grid::geometry::Cell;

/// A list in a small case has at most about this many lines.
const SMALL_LIST: usize = 24;
const MAX_FACTS: usize = 24;

/// A position, with the cells where it may still be.
type Placing<'a> = (&'a Position, BitGrid);

impl Builder<'_> {
    pub fn place_lone_positions(&mut self) {
        let spec = self.spec;
        let lone = spec.positions.iter().filter(|position| spec.field(position.row).list.is_none());
        self.place_positions(&mut self.with_places(lone), 0);
    }

    /// Pairs each position that is on a printed grid with the cells where it may be.
    fn with_places<'a>(&self, positions: impl Iterator<Item = &'a Position>) -> Vec<Placing<'a>> {
        let Self { spec, case, .. } = self;
        let places = |position: &Position| {
            let repaintable = |cell: Cell| Some(self.takers(self.symbol_under(position, cell)?));
            let mut places = match &position.on {
                Some(on) => case.plane(on) | &spec.by_region(case.size, repaintable),
                None => BitGrid::open(case.size),
            };
            for &(row, col) in self.distinct.iter().filter(|_| position.is_distinct) {
                places.set(Cell::new(row as usize, col as usize), false);
            }
            places
        };
        let on_grid = positions.filter(|_| spec.grid.is_some());
        on_grid.map(|position| (position, places(position))).collect()
    }

    /// Gives the floor or wall symbol that `cell` would get, to suit a position.
    fn symbol_under(&self, position: &Position, cell: Cell) -> Option<Symbol> {
        let paintable = position.on.as_ref()?.intersection(&self.spec.plain());
        self.spec.first_allowed(&paintable, self.case.size, cell)
    }

    /// Where a position needs another symbol than is there, a floor or wall cell gets that one.
    fn place_positions(&mut self, placings: &mut [Placing], line: usize) {
        let suits = |position: &Position, symbol: Symbol| {
            position.on.as_ref().is_none_or(|on| on.contains(symbol))
        };
        for turn in 0..placings.len() {
            let (position, ref places) = placings[turn];
            let Some(cell) = self.placer.pick(self.rng, places) else { continue };
            if !suits(position, self.case.at(cell))
                && let Some(symbol) = self.symbol_under(position, cell)
            {
                self.case.put(cell, symbol);
            }
            self.locked.set(cell, true);
            self.distinct
                .extend(position.is_distinct.then_some((cell.row as i64, cell.col as i64)));
            self.case.move_spot(Spot { position, line }, cell);
            for (other, places) in &mut *placings {
                let is_taken = other.is_distinct && position.is_distinct;
                if is_taken || !suits(other, self.case.at(cell)) {
                    places.set(cell, false);
                }
            }
        }
    }

    pub fn note_facts(&mut self) {
        let size = self.case.size;
        if size.area() == 0 || self.spec.parameters().is_empty() {
            return;
        }
        let mut facts = vec![size.rows, size.cols, size.area() - self.placer.open.count_open()];
        if let [first, ref others @ ..] = self.placer.anchors[..] {
            let (stack, floor) = (self.case.stack(self.spec), self.case.floor(self.spec));
            for other in others.iter().take(2) {
                let walked = stack.steps_between(&floor, first, *other);
                facts.extend(walked.into_iter().flat_map(|steps| [steps; 3]));
                facts.push(first.row.abs_diff(other.row) + first.col.abs_diff(other.col));
            }
        }
        self.chooser.facts = facts.into_iter().map(|fact| fact as i128).collect();
    }

    pub fn choose_fields(&mut self) {
        let spec = self.spec;
        let is_open = |field: &Variable| {
            spec.field(*field).list.is_none()
                && (spec.is_parameter(*field)
                    || spec.is_list_count(*field) && !spec.is_side(*field))
        };
        let open: Vec<Variable> = spec.field_variables().filter(is_open).collect();
        let mut ranges = Ranges::new(spec);
        ranges.variables = self.case.variables(spec);
        open.iter().for_each(|&field| ranges.unset(field));
        for &field in &open {
            match self.board_position(field) {
                Some(position) if field == position.row.min(position.col) => {
                    self.place_on_board(&mut ranges, position, 0);
                }
                Some(_) => {}
                None => {
                    self.case.values[field.0][0] =
                        self.choose(&mut ranges, field, self.recipe.numbers)
                }
            }
        }
        for list in 0..spec.lists.len() {
            self.fill_list(&mut ranges, list);
        }
    }

    fn choose(&mut self, ranges: &mut Ranges, field: Variable, amount: Amount) -> i64 {
        let bounds = self.spec.bounds[field.0];
        let range = ranges.of(field).unwrap_or(bounds);
        let value = if !self.spec.field(field).words.is_empty() {
            self.rng.within(0..=bounds.high as usize) as i128
        } else if self.spec.is_length(field) && !self.spec.is_list_count(field) {
            self.choose_length(field, range)
        } else if let Some(side) = self.small_board_side(field, amount) {
            range.clamp(side)
        } else if self.spec.is_list_count(field) {
            let range = Interval::new(range.low, range.clamp(self.most_lines(field) as i128));
            self.chooser.lines(
                self.rng,
                range,
                bounds,
                self.recipe.lines,
                SMALL_LIST.max(self.case.size.longer_side()),
            )
        } else {
            let value = self.chooser.number(self.rng, range, bounds, amount);
            if self.chooser.facts.len() < MAX_FACTS {
                self.chooser.facts.push(value);
            }
            value
        };
        ranges.set(field, value);
        value as i64
    }

    /// Distinct positions need a cell each.
    fn most_lines(&self, count: Variable) -> usize {
        let is_counted = |position: &&Position| {
            let list = self.spec.field(position.row).list;
            position.is_distinct && list.is_some_and(|list| self.spec.lists[list].count == count)
        };
        let per_line = self.spec.positions.iter().filter(is_counted).count();
        let area = self.board_area().unwrap_or(self.case.size.area());
        match area.saturating_sub(self.distinct.len()).checked_div(per_line) {
            Some(lines) if area > 0 => lines.min(MAX_LIST_LINES),
            _ => MAX_LIST_LINES,
        }
    }

    /// Now and then a field of a list follows a sequence, within the range that is given with it.
    fn sequence_for(
        &mut self,
        ranges: &mut Ranges,
        field: Variable,
        lines: usize,
    ) -> Option<(Sequence, Interval)> {
        if self.spec.is_length(field) || lines < 3 || !self.rng.percent(25) {
            return None;
        }
        let range = self.chooser.affordable(ranges.of(field)?, self.spec.bounds[field.0]);
        Some((Sequence::pick(self.rng, range, lines), range))
    }

    fn fill_list(&mut self, ranges: &mut Ranges, index: usize) {
        let spec = self.spec;
        let list = &spec.lists[index];
        let lines = (self.case.value(list.count).max(0) as usize).min(MAX_LIST_LINES);
        for field in &list.fields {
            self.case.values[field.0] = vec![0; lines];
        }
        let positions: Vec<&Position> =
            spec.positions.iter().filter(|position| list.fields.contains(&position.row)).collect();
        let is_other =
            |field: &Variable| spec.is_parameter(*field) && self.board_position(*field).is_none();
        let others: Vec<Variable> = list.fields.iter().copied().filter(is_other).collect();
        // Every line at its bound tests sums, and lines that differ test all else.
        let amount = if self.rng.percent(30) { self.recipe.numbers } else { Amount::Varied };
        let sequences: Vec<_> =
            others.iter().map(|&field| self.sequence_for(ranges, field, lines)).collect();
        let mut placings = self.with_places(positions.iter().copied());
        for line in 0..lines {
            list.fields.iter().for_each(|&field| ranges.unset(field));
            self.place_positions(&mut placings, line);
            for (position, _) in &placings {
                for field in [position.row, position.col] {
                    ranges.set(field, self.case.values[field.0][line].into());
                }
            }
            for &position in positions.iter().filter(|_| spec.board.is_some()) {
                self.place_on_board(ranges, position, line);
            }
            for (&field, &sequence) in others.iter().zip(&sequences) {
                let value =
                    sequence.map(|(sequence, range)| sequence.value(self.rng, range, line, lines));
                value.into_iter().for_each(|value| ranges.set(field, value));
                self.case.values[field.0][line] = match value.filter(|_| ranges.is_allowed(field)) {
                    Some(value) => value as i64,
                    None => {
                        ranges.unset(field);
                        self.choose(ranges, field, amount)
                    }
                };
            }
            let are_numbers = spec.grid.is_none() && spec.board.is_none();
            for &position in positions.iter().filter(|position| are_numbers && position.is_distinct)
            {
                self.make_distinct(ranges, position, line);
            }
        }
    }

    /// With no grid a position is two numbers. One that is taken moves on to the next that is free.
    pub fn make_distinct(&mut self, ranges: &mut Ranges, position: &Position, line: usize) {
        const RANDOM_TRIES: usize = 30;
        const STEPS: usize = 2000;
        let fields = [position.row, position.col];
        fields.iter().for_each(|&field| ranges.unset(field));
        let [rows, cols] =
            fields.map(|field| ranges.of(field).unwrap_or(self.spec.bounds[field.0]));
        let [mut row, mut col] = fields.map(|field| i128::from(self.case.values[field.0][line]));
        for attempt in 0..STEPS {
            let from = position.from;
            if self
                .distinct
                .insert(((row as i64).wrapping_sub(from), (col as i64).wrapping_sub(from)))
            {
                break;
            }
            if attempt < RANDOM_TRIES {
                (row, col) = (uniform(self.rng, rows), uniform(self.rng, cols));
            } else if col < cols.high {
                col += 1;
            } else {
                (row, col) = (if row < rows.high { row + 1 } else { rows.low }, cols.low);
            }
        }
        self.case.values[position.row.0][line] = row as i64;
        self.case.values[position.col.0][line] = col as i64;
    }
}
