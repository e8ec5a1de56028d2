//! Simpler variants of a school.

use super::{Case, Monitor};
use crate::grid::BitGrid;
use crate::grid::edits::{Band, Edit, stretches};
use crate::grid::geometry::{Axis, Cell, Heading, Size};
use crate::grid::layouts::Layout;
use crate::grid::rng::Rng;

/// Up to this side every row is tried with every column.
const ALL_PAIRS_SIDE: usize = 16;
const MANY_GUARDS: usize = 3;
const REHOUSING_ATTEMPTS: u64 = 30;

impl Case {
    /// Numbers the guards from 1 again, in the order of their old numbers.
    pub(super) fn renumbered(mut self) -> Self {
        let old: Vec<u8> = self.guards.iter().map(|guard| guard.number).collect();
        for guard in &mut self.guards {
            guard.number =
                (1 + old.iter().filter(|&&number| number < guard.number).count() as u8) % 10;
        }
        self
    }

    fn without(&self, band: &Band) -> Option<Self> {
        let layout = self.layout.without(band)?;
        let kept = self.guards.iter().filter(|guard| !band.holds(guard.cell));
        let guards = kept.map(|&guard| Monitor { cell: band.shift(guard.cell), ..guard }).collect();
        Self { layout, guards }.if_valid()
    }

    /// Without its last row and column, whose guards move to the first free cells and face `heading`.
    fn packed(&self, heading: Option<Heading>) -> Option<Self> {
        let side = self.size().rows;
        let [rows, columns] = Axis::BOTH.map(|axis| Band { axis, lines: side - 1..side });
        let layout = self.layout.without(&rows)?.without(&columns)?;
        let size = layout.floor.size();
        let is_free = |cell: &Cell| {
            !layout.is_end(*cell) && self.guards.iter().all(|guard| guard.cell != *cell)
        };
        let mut free = layout.floor.open_cells().filter(is_free);
        let mut guards = self.guards.clone();
        for guard in guards
            .iter_mut()
            .filter(|guard| !size.contains(guard.cell) || layout.is_end(guard.cell))
        {
            guard.cell = free.next()?;
            guard.heading = heading.unwrap_or(guard.heading);
        }
        drop(free);
        Self { layout, guards }.if_valid()
    }

    /// The same guards in a new, open school. The one at `key` looks anywhere, and the others stand
    /// along the edge and look out, so that only their number matters.
    fn rehoused(&self, side: usize, key: usize, attempt: u64) -> Option<Self> {
        let mut rng = Rng::new(key as u64, "rehoused", attempt);
        let size = Size::square(side);
        let mut cells: Vec<Cell> = size.cells().collect();
        rng.shuffle(&mut cells);
        let mut guards = self.guards.clone();
        guards[key] = Monitor { cell: cells.pop()?, heading: rng.heading(), ..guards[key] };
        for (_, guard) in guards.iter_mut().enumerate().filter(|(index, _)| *index != key) {
            let cell = cells.remove(cells.iter().position(|&cell| size.is_on_edge(cell))?);
            let heading =
                Heading::ALL.into_iter().find(|&heading| !size.contains(cell.step(heading)))?;
            *guard = Monitor { cell, heading, ..*guard };
        }
        let layout = Layout { floor: BitGrid::open(size), start: cells.pop()?, goal: cells.pop()? };
        Some(Self { layout, guards })
    }

    /// None if a guard shares a cell with anything.
    fn if_valid(self) -> Option<Self> {
        let alone = |guard: &Monitor| {
            self.guards.iter().filter(|other| other.cell == guard.cell).count() == 1
        };
        let fits = |guard: &Monitor| {
            alone(guard) && !self.layout.is_end(guard.cell) && !self.is_wall(guard.cell)
        };
        self.guards.iter().all(fits).then_some(self)
    }

    fn changed(&self, change: impl FnOnce(&mut Self)) -> Option<Self> {
        let mut changed = self.clone();
        change(&mut changed);
        changed.renumbered().if_valid()
    }
}

pub(super) fn edits(case: &Case) -> Vec<Edit<'_, Case>> {
    let mut edits: Vec<Edit<Case>> = Vec::new();
    let side = case.size().rows;
    let (rows, columns): (Vec<Band>, Vec<Band>) =
        Band::all(case.size()).into_iter().partition(|band| band.axis == Axis::Row);
    for rows in rows.into_iter().filter(|rows| side - rows.lines.len() >= 2) {
        let pairs_with = |columns: &&Band| {
            let at_edge = columns.lines.start == 0 || columns.lines.end == side;
            columns.lines.len() == rows.lines.len()
                && (side <= ALL_PAIRS_SIDE || at_edge || columns.lines == rows.lines)
        };
        for columns in columns.iter().filter(pairs_with) {
            let (rows, columns) = (rows.clone(), columns.clone());
            edits
                .push(Box::new(move || Some(case.without(&rows)?.without(&columns)?.renumbered())));
        }
    }
    if side > 2 {
        for heading in [None].into_iter().chain(Heading::ALL.map(Some)) {
            edits.push(Box::new(move || case.packed(heading)));
        }
    }
    for range in stretches(case.guards.len()) {
        edits.push(Box::new(move || case.changed(|case| drop(case.guards.drain(range.clone())))));
    }
    for tidy in case.layout.tidyings() {
        edits.push(Box::new(move || {
            Case { layout: tidy()?, guards: case.guards.clone() }.if_valid()
        }));
    }
    for (index, guard) in case.guards.iter().enumerate() {
        edits.push(Box::new(move || {
            case.changed(|case| case.layout.close(case.guards.remove(index).cell))
        }));
        for heading in [Heading::North, Heading::West] {
            edits.push(Box::new(move || {
                case.changed(|case| case.guards[index].cell = guard.cell.step(heading))
            }));
        }
        // A guard that matters only by being there can look at the nearest edge from anywhere.
        let nearer = |cell: &Cell| {
            side <= ALL_PAIRS_SIDE && cell.row + cell.col < guard.cell.row + guard.cell.col
        };
        for cell in case.layout.floor.open_cells().filter(nearer) {
            let heading = if cell.row <= cell.col { Heading::North } else { Heading::West };
            edits.push(Box::new(move || {
                case.changed(|case| case.guards[index] = Monitor { cell, heading, ..*guard })
            }));
        }
    }
    // With many guards, moving one at a time soon gets stuck.
    let least_side = (case.guards.len() + 1).isqrt() + 1;
    if case.guards.len() >= MANY_GUARDS && least_side < side {
        for attempt in 0..REHOUSING_ATTEMPTS {
            for key in 0..case.guards.len() {
                edits.push(Box::new(move || case.rehoused(least_side, key, attempt)));
            }
        }
    }
    edits
}

pub(super) fn clutter(case: &Case) -> usize {
    let span = 2 * case.size().rows;
    let guards = case.guards.iter().map(|guard| 2 * span + guard.cell.row + guard.cell.col);
    case.layout.clutter() + guards.sum::<usize>()
}
