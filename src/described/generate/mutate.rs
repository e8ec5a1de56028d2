//! Small random changes to a case that gave an interesting answer.

use super::numbers::Chooser;
use super::recipe::Amount;
use super::strings;
use crate::described::instance::Instance;
use crate::described::ranges::Ranges;
use crate::described::spec::{Count, Spec};
use crate::described::{repair, rules};
use crate::grid::edits::Band;
use crate::grid::geometry::{Axis, Cell, Size};
use crate::grid::rng::Rng;

#[derive(Clone, Copy)]
enum Change {
    Repaint,
    DrawWall,
    SwapCells,
    MoveSymbol,
    AddSymbol,
    RemoveSymbol,
    Respell,
    MovePosition,
    Grow,
    Cut,
    Turn,
    Number,
    AddLine,
    RemoveLine,
    Letters,
    LaterGrid,
    SwapLines,
    Stamp,
    AddToAll,
}

#[rustfmt::skip]
const GRID_CHANGES: &[Change] = &[
    Change::Repaint, Change::Repaint, Change::Repaint, Change::Repaint, Change::Repaint,
    Change::DrawWall, Change::SwapCells, Change::MoveSymbol, Change::MoveSymbol, Change::AddSymbol,
    Change::RemoveSymbol, Change::Respell, Change::MovePosition, Change::MovePosition, Change::Grow,
    Change::Grow, Change::Cut, Change::Turn, Change::Number, Change::Number, Change::AddLine,
    Change::RemoveLine, Change::Letters, Change::Letters, Change::Letters, Change::LaterGrid,
    Change::LaterGrid, Change::LaterGrid, Change::SwapLines, Change::Stamp, Change::AddToAll,
    Change::AddToAll,
];
const FIELD_CHANGES: &[Change] =
    &[Change::Number, Change::Number, Change::AddLine, Change::RemoveLine, Change::Letters];

pub(in crate::described) struct Mutator<'a> {
    pub spec: &'a Spec,
    pub rng: &'a mut Rng,
    pub magnitude: u64,
}

impl Mutator<'_> {
    /// None if the result breaks a rule, or is no different.
    pub fn mutate(&mut self, parent: &Instance) -> Option<Instance> {
        const MAX_TRIES: usize = 20;
        let changes = if self.spec.grid.is_some() { GRID_CHANGES } else { FIELD_CHANGES };
        let mut case = parent.clone();
        let mut left = self.rng.pick(&[1, 1, 1, 2, 2, 3, 5]);
        for _ in 0..MAX_TRIES {
            let change = self.rng.pick(changes);
            left -= usize::from(self.apply(change, &mut case).is_some());
            if left == 0 {
                break;
            }
        }
        repair::mend(self.spec, &mut case, self.rng);
        (case != *parent && rules::check(self.spec, &case).is_ok()).then_some(case)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.rng.pick(items))
    }

    fn near_or_anywhere(&mut self, case: &Instance, cell: Cell) -> Option<Cell> {
        let target = if self.rng.percent(50) {
            cell.step(self.rng.heading())
        } else {
            self.rng.cell(case.size)
        };
        case.size.contains(target).then_some(target)
    }

    /// None if the case has nothing that this kind of change applies to.
    fn apply(&mut self, change: Change, case: &mut Instance) -> Option<()> {
        let spec = self.spec;
        match change {
            Change::Repaint => self.repaint(case, 1)?,
            Change::DrawWall => self.repaint(case, 5)?,
            Change::SwapCells => {
                let from = self.rng.cell(case.size);
                let to = self.near_or_anywhere(case, from)?;
                case.cells.swap(case.size.index(from), case.size.index(to));
            }
            Change::MoveSymbol => {
                let from = self.pick(&case.marked_cells(spec))?;
                let to = self.near_or_anywhere(case, from)?;
                case.move_symbol(spec, from, to);
            }
            Change::AddSymbol => self.add_symbol(case)?,
            Change::RemoveSymbol => {
                let cell = self.pick(&case.marked_cells(spec))?;
                let count = spec.group_of(case.at(cell))?.count;
                if matches!(count, Count::Between { least, most } if least == most) {
                    return None;
                }
                case.remove_symbol(spec, cell);
            }
            Change::Respell => {
                let cell = self.pick(&case.marked_cells(spec))?;
                let set = spec
                    .group_of(case.at(cell))
                    .map(|group| &group.set)
                    .filter(|set| set.len() > 1)?;
                case.replace_symbol(spec, cell, set.nth(self.rng.below(set.len())));
            }
            Change::MovePosition => {
                let spot = self.pick(&case.spots(spec))?;
                let to = self.near_or_anywhere(case, case.cell_of(spot))?;
                case.move_spot(spot, to);
            }
            Change::Grow | Change::Cut => self.resize(change, case)?,
            Change::Turn => {
                let symmetry = self.rng.symmetry(case.layer_size(spec));
                *case = case.with_grid_turned(spec, symmetry);
            }
            Change::SwapLines => {
                let axis = self.rng.pick(&Axis::BOTH);
                let (one, step) =
                    (self.rng.below(case.size.lines(axis)), self.rng.pick(&[1, 1, 2, 3]));
                let other = Some(one + step * spec.stride(axis))
                    .filter(|&other| other < case.size.lines(axis))?;
                let swapped = |cell: Cell| match axis.locate(cell) {
                    (line, along) if line == one || line == other => {
                        axis.cell(one + other - line, along)
                    }
                    _ => cell,
                };
                *case = case.remapped(spec, case.size, swapped, swapped);
            }
            Change::Stamp => self.stamp(case),
            Change::AddToAll => self.add_to_all(case)?,
            Change::Letters => self.change_letters(case)?,
            Change::LaterGrid => {
                let place = self.rng.below(spec.later.len());
                let mut own = Mutator { spec: spec.later.get(place)?, rng: self.rng, magnitude: 0 };
                let mut alone = case.with_only_later(place);
                let change = own.rng.pick(&[
                    Change::Repaint,
                    Change::SwapCells,
                    Change::AddSymbol,
                    Change::RemoveSymbol,
                    Change::Turn,
                ]);
                own.apply(change, &mut alone)?;
                case.set_later(spec, place, alone);
            }
            Change::Number => self.change_number(case)?,
            Change::AddLine | Change::RemoveLine => self.change_list(change, case)?,
        }
        Some(())
    }

    /// Gives up to `length` cells in a line one floor or wall symbol.
    fn repaint(&mut self, case: &mut Instance, length: usize) -> Option<()> {
        let spec = self.spec;
        let start = self.rng.cell(case.size);
        let was_wall = spec.wall.contains(case.at(start));
        let stays_floor = spec.wall.is_empty() || spec.floor.len() > 1 && self.rng.percent(50);
        let set = if was_wall || stays_floor { &spec.floor } else { &spec.wall };
        // Of a large set, a symbol that the case has already is the likeliest to matter.
        let elsewhere = case.at(self.rng.cell(case.size));
        let is_reused =
            set.contains(elsewhere) && elsewhere != case.at(start) && self.rng.percent(50);
        let symbol = if is_reused { elsewhere } else { set.nth(self.rng.below(set.len())) };
        let size = case.size;
        let line = std::iter::once(start).chain(start.ray(self.rng.heading()));
        let mut changed = None;
        for cell in line.take(self.rng.within(1..=length)).take_while(|&cell| size.contains(cell)) {
            if spec.is_plain(case.at(cell))
                && case.at(cell) != symbol
                && spec.may_hold(size, cell, symbol)
            {
                case.put(cell, symbol);
                changed = Some(());
            }
        }
        changed
    }

    /// Copies the floor and walls of a block to another place.
    fn stamp(&mut self, case: &mut Instance) {
        let size = case.size;
        let block = Size::new(
            self.rng.within(1..=size.rows.div_ceil(2)),
            self.rng.within(1..=size.cols.div_ceil(2)),
        );
        let corners = Size::new(size.rows - block.rows + 1, size.cols - block.cols + 1);
        let [from, to] = [self.rng.cell(corners), self.rng.cell(corners)];
        let within =
            |corner: Cell, cell: Cell| Cell::new(corner.row + cell.row, corner.col + cell.col);
        let palette = repair::plentiful_symbols(self.spec);
        let symbols: Vec<_> =
            block.cells().map(|cell| (within(to, cell), case.at(within(from, cell)))).collect();
        for (cell, symbol) in symbols {
            if palette.contains(symbol) && palette.contains(case.at(cell)) {
                case.put(cell, symbol);
            }
        }
    }

    /// Moves every floor symbol the same way along their order, round and round, or renames two.
    fn add_to_all(&mut self, case: &mut Instance) -> Option<()> {
        let floor = Some(&self.spec.floor).filter(|floor| floor.len() > 2)?;
        let ranks = || case.cells.iter().filter_map(|symbol| floor.rank(symbol));
        let (least, most) = ranks().min().zip(ranks().max())?;
        let (few, any) = (self.rng.within(1..=7), self.rng.below(floor.len()));
        let step = self.rng.pick(&[
            few,
            floor.len() - few % floor.len(),
            floor.len() - 1 - most,
            floor.len() - least,
            any,
        ]);
        let pair = self.rng.percent(25).then(|| [0; 2].map(|_| self.rng.within(least..=most)));
        case.cells = case.cells.mapped(|symbol| match (floor.rank(symbol), pair) {
            (Some(rank), Some([one, other])) if rank == one || rank == other => {
                floor.nth(one + other - rank)
            }
            (Some(rank), None) => floor.nth(rank + step),
            _ => symbol,
        });
        Some(())
    }

    fn add_symbol(&mut self, case: &mut Instance) -> Option<()> {
        let group = self.spec.groups.get(self.rng.below(self.spec.groups.len()))?;
        let symbol = group.set.nth(self.rng.below(group.set.len()));
        let copies = match group.count {
            Count::Pairs if !case.cells.contains(symbol) => 2,
            Count::Between { least, most } if least < most => 1,
            _ => return None,
        };
        for _ in 0..copies {
            case.put_near(self.spec, self.rng.cell(case.size), symbol);
        }
        Some(())
    }

    fn resize(&mut self, change: Change, case: &mut Instance) -> Option<()> {
        let grid = self.spec.grid.as_ref()?;
        let either = [self.rng.pick(&Axis::BOTH)];
        let axes = if grid.rows == grid.cols { &Axis::BOTH[..] } else { &either };
        let mut resized = case.clone();
        for &axis in axes {
            let width = self.spec.stride(axis);
            resized = match change {
                Change::Grow => {
                    // Layers grow by a whole one.
                    let is_layered = axis == Axis::Row && self.spec.layers().is_some();
                    let height = resized.layer_height(self.spec);
                    let (width, step) = if is_layered { (height, height) } else { (width, 1) };
                    let start = step
                        * self.rng.below(resized.size.lines(axis).checked_sub(width)? / step + 1);
                    let mut grown = resized
                        .with_band_doubled(self.spec, &Band { axis, lines: start..start + width });
                    grown.set_layer_height(self.spec, height);
                    grown
                }
                _ => resized.cut_at_random(self.spec, axis, self.rng)?,
            };
        }
        Ranges::with_size(self.spec, resized.size)?;
        *case = resized;
        Some(())
    }

    fn change_number(&mut self, case: &mut Instance) -> Option<()> {
        let field = self.pick(&self.spec.parameters())?;
        let line = self.rng.below(case.values[field.0].len());
        let old = i128::from(*case.values[field.0].get(line)?);
        let bounds = self.spec.bounds[field.0];
        let chooser = Chooser {
            facts: vec![old],
            magnitude: self.magnitude,
            span: case.size.rows + case.size.cols,
        };
        let value = match self.rng.below(3) {
            0 => bounds.clamp(old + self.rng.pick(&[-2, -1, 1, 2])),
            _ => chooser.number(self.rng, bounds, bounds, Amount::Varied),
        };
        case.values[field.0][line] = value as i64;
        Some(())
    }

    /// Replaces a few letters of a string by a few others.
    fn change_letters(&mut self, case: &mut Instance) -> Option<()> {
        let string = self.pick(&self.spec.strings().collect::<Vec<_>>())?;
        let line = self.rng.below(case.texts[&string].len().min(case.values[string.0].len()));
        let mut text = case.texts[&string].get(line)?.clone();
        let start = self.rng.below(text.len() + 1);
        let end = text.len().min(start + self.rng.below(3));
        let length = self.rng.pick(&[0, 1, 1, 2, 4]);
        text.splice(start..end, strings::text(self.rng, &self.spec.field(string).letters, length));
        case.set_text(self.spec, string, line, text);
        Some(())
    }

    /// An added line is a copy of the last, for a later change to move.
    fn change_list(&mut self, change: Change, case: &mut Instance) -> Option<()> {
        let index = self.rng.below(self.spec.lists.len());
        let list = self.spec.lists.get(index).filter(|list| !self.spec.is_side(list.count))?;
        let length = case.list_length(self.spec, index);
        if length == 0 || case.value(list.count) != length as i64 {
            return None;
        }
        let line = self.rng.below(length);
        match change {
            Change::RemoveLine => case.remove_lines(self.spec, list.count, line..line + 1),
            _ => case.values[list.count.0][0] += 1,
        }
        Some(())
    }
}
