//! Brings a case back within its rules after it has been built, mutated or cut, changing little.

use std::collections::VecDeque;

use super::expr::Variable;
use super::instance::Instance;
use super::ranges::Ranges;
use super::rules::cells_to_join;
use super::spec::{Count, Joined, MAX_CELLS, MAX_LETTERS, Spec};
use super::symbols::{Symbol, SymbolSet};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Size};
use crate::grid::layers::Stack;
use crate::grid::rng::Rng;

/// It may fail, which only a check of the rules will show.
pub(super) fn mend(spec: &Spec, case: &mut Instance, rng: &mut Rng) {
    if spec.grid.is_some() {
        mend_grid(spec, case, rng);
    }
    clamp_fields(spec, case);
    fit_texts(spec, case);
    for (place, own) in spec.later.iter().enumerate() {
        let mut alone = case.with_only_later(place);
        fit_to_sides(own, &mut alone);
        mend_grid(own, &mut alone, rng);
        case.set_later(spec, place, alone);
    }
}

fn mend_grid(spec: &Spec, case: &mut Instance, rng: &mut Rng) {
    conform_edges(spec, case);
    let mut protected = BitGrid::closed(case.size);
    for cell in fill_fixed_cells(spec, case, rng) {
        protected.set(cell, true);
    }
    for spot in case.spots(spec).into_iter().filter(|spot| spot.position.on.is_some()) {
        if case.size.contains(case.cell_of(spot)) {
            protected.set(case.cell_of(spot), true);
        }
    }
    meet_counts(spec, case, &protected, rng);
    join(spec, case, &protected);
}

/// Crops or pads a later grid whose sides have changed with the first grid's.
fn fit_to_sides(spec: &Spec, case: &mut Instance) {
    let (Some(grid), Some(blank)) = (&spec.grid, spec.floor.first()) else { return };
    let [rows, cols] =
        [&grid.rows, &grid.cols].map(|side| case.side(side).clamp(1, MAX_CELLS as i128) as usize);
    let size = Size::new(rows, cols);
    if size != case.size && rows.saturating_mul(cols) <= MAX_CELLS {
        let kept = |cell: Cell| if case.size.contains(cell) { case.at(cell) } else { blank };
        case.cells = size.cells().map(kept).collect();
        case.size = size;
    }
}

/// Cuts each string to the length that is its field's value, or repeats it up to that.
fn fit_texts(spec: &Spec, case: &mut Instance) {
    for (&string, texts) in &mut case.texts {
        let lengths = &case.values[string.0];
        if lengths.iter().map(|&length| i128::from(length)).sum::<i128>() > MAX_LETTERS as i128 {
            continue;
        }
        let last = texts.last().cloned().unwrap_or_default();
        texts.resize(lengths.len(), last);
        for (text, &length) in texts.iter_mut().zip(lengths) {
            if text.is_empty() {
                text.extend(spec.field(string).letters.first());
            }
            if text.len() as i64 != length {
                *text = text.iter().copied().cycle().take(length.max(0) as usize).collect();
            }
        }
    }
}

/// Replaces each symbol that `border`, `on_edge` or `lattice` forbids where it is.
pub(super) fn conform_edges(spec: &Spec, case: &mut Instance) {
    let (size, misplaced) = (case.size, case.misplaced_cells(spec));
    if misplaced.is_empty() {
        return;
    }
    let plentiful = plentiful_symbols(spec);
    for cell in misplaced {
        let is_lattice_wall = spec.lattice.is_some() && spec.wall.contains(case.at(cell));
        let usual = if size.is_on_edge(cell) || is_lattice_wall { &spec.wall } else { &spec.floor };
        let allowed = |set: &SymbolSet| spec.first_allowed(set, size, cell);
        if let Some(symbol) = allowed(usual).or_else(|| allowed(&plentiful)) {
            case.put(cell, symbol);
        }
    }
}

/// Those of which one more is always allowed.
pub(super) fn plentiful_symbols(spec: &Spec) -> SymbolSet {
    let unbounded = spec
        .groups
        .iter()
        .filter(|group| matches!(group.count, Count::Between { most: usize::MAX, .. }));
    unbounded.fold(spec.plain(), |all, group| all.union(&group.set))
}

/// Gives each fixed cell a symbol of its set, and gives those cells.
pub(super) fn fill_fixed_cells(spec: &Spec, case: &mut Instance, rng: &mut Rng) -> Vec<Cell> {
    if spec.fixed.is_empty() {
        return Vec::new();
    }
    let mut variables = case.variables(spec);
    let mut filled = Vec::new();
    for fixed in &spec.fixed {
        for cell in case.cells_named(spec, &fixed.cell, &mut variables) {
            if !case.size.contains(cell) {
                continue;
            }
            if !fixed.set.contains(case.at(cell)) {
                let symbol = fixed.set.nth(rng.below(fixed.set.len()));
                remove_only_one(spec, case, symbol);
                case.put(cell, symbol);
            }
            filled.push(cell);
        }
    }
    filled
}

/// Clears the cell that holds a symbol which may occur once, since that is about to be put elsewhere.
fn remove_only_one(spec: &Spec, case: &mut Instance, symbol: Symbol) {
    let Some(group) =
        spec.group_of(symbol).filter(|group| matches!(group.count, Count::Between { most: 1, .. }))
    else {
        return;
    };
    for cell in case.cells_of(&group.set) {
        if let Some(blank) = spec.blank(case.size, cell) {
            case.put(cell, blank);
        }
    }
}

/// Repaints floor and wall cells until each `count(...)` is one that the limits can allow.
fn meet_counts(spec: &Spec, case: &mut Instance, protected: &BitGrid, rng: &mut Rng) {
    if spec.counted.is_empty() {
        return;
    }
    let Some(mut ranges) = Ranges::with_size(spec, case.size) else { return };
    let plentiful = plentiful_symbols(spec);
    for (place, counted) in spec.counted.iter().enumerate() {
        let set = &counted.set;
        let variable = spec.count_variable(place);
        let Some(range) = ranges.of(variable) else { return };
        let count = case.count(counted) as i128;
        let wanted = range.clamp(count);
        ranges.set(variable, wanted);
        if wanted == count {
            continue;
        }
        let (inside, outside) = (plentiful.intersection(set), plentiful.without(set));
        let (from, to) = if wanted > count { (outside, inside) } else { (inside, outside) };
        let mut cells = case.cells_of(&from);
        cells.retain(|&cell| !protected.is_open(cell) && counted.covers(case.size, cell));
        rng.shuffle(&mut cells);
        // Plain cells go first, so that a symbol which must occur is not painted over.
        let plain = case.plane(&spec.plain());
        cells.sort_by_key(|&cell| !plain.is_open(cell));
        let size = case.size;
        let repainted =
            cells.into_iter().filter_map(|cell| Some((cell, spec.first_allowed(&to, size, cell)?)));
        for (cell, symbol) in repainted.take(wanted.abs_diff(count) as usize) {
            case.put(cell, symbol);
        }
    }
}

/// Opens as few walls as it can on the way from the first of the cells to be joined to each other.
fn join(spec: &Spec, case: &mut Instance, protected: &BitGrid) {
    let Some((joined, _)) = &spec.joined else { return };
    let size = case.size;
    let Some(targets) = cells_to_join(spec, joined, case, &mut case.variables(spec)) else {
        return;
    };
    let Some(first) = targets.open_cells().next() else { return };
    let floor = case.floor(spec);
    let stack = case.stack(spec);
    let mut linked = stack.reachable(&floor, first);
    let apart = !&linked & &targets;
    if apart.count_open() == 0 {
        return;
    }
    // The openings in the edge may have been counted.
    let counts_edge = spec.counted.iter().any(|counted| counted.is_of_edge);
    let opening = |cell: Cell| {
        let must_stay = protected.is_open(cell) || counts_edge && size.is_on_edge(cell);
        spec.first_allowed(&spec.floor, size, cell).filter(|_| !must_stay)
    };
    let way_back = cheapest_ways(stack, &floor, first, &apart, |cell| opening(cell).is_some());
    for target in apart.open_cells() {
        if target != first && way_back[size.index(target)].is_none() {
            if matches!(joined, Joined::All)
                && spec.is_plain(case.at(target))
                && let Some(wall) = spec.first_allowed(&spec.wall, size, target)
            {
                case.put(target, wall);
            }
            continue;
        }
        let mut cell = target;
        while !linked.is_open(cell) {
            linked.set(cell, true);
            if let Some(symbol) = opening(cell).filter(|_| !floor.is_open(cell)) {
                case.put(cell, symbol);
            }
            cell = way_back[size.index(cell)].map_or(cell, |before| size.cell(before as usize));
        }
    }
}

/// Gives for each cell the index of the next on a way to `start` through the fewest walls. It stops
/// once all the `targets` have one.
fn cheapest_ways(
    stack: Stack,
    floor: &BitGrid,
    start: Cell,
    targets: &BitGrid,
    can_open: impl Fn(Cell) -> bool,
) -> Vec<Option<u32>> {
    let size = floor.size();
    let mut way_back = vec![None; size.area()];
    let mut queue = VecDeque::from([start]);
    let mut targets_left = targets.count_open();
    while targets_left > 0
        && let Some(cell) = queue.pop_front()
    {
        for next in stack.neighbours(cell) {
            if next == start || way_back[size.index(next)].is_some() {
                continue;
            }
            if floor.is_open(next) {
                queue.push_front(next);
            } else if can_open(next) {
                queue.push_back(next);
            } else {
                continue;
            }
            targets_left -= usize::from(targets.is_open(next));
            way_back[size.index(next)] = Some(size.index(cell) as u32);
        }
    }
    way_back
}

/// Moves each field to the nearest value that the fields before it and the grid allow, and gives
/// each list as many lines as its count says.
pub(super) fn clamp_fields(spec: &Spec, case: &mut Instance) {
    let mut ranges = Ranges::new(spec);
    ranges.variables = case.variables(spec);
    let is_loose = |field: &Variable| spec.field(*field).list.is_none() && !spec.is_side(*field);
    let loose: Vec<Variable> = spec.field_variables().filter(is_loose).collect();
    clamp_line(&mut ranges, case, &loose, 0);
    for (index, list) in spec.lists.iter().enumerate() {
        let lines = case.value(list.count).max(0) as usize;
        let length = case.list_length(spec, index);
        // A count that was raised a long way is left for the check of the rules to refuse.
        let lines = lines.min(2 * length + 8);
        for field in &list.fields {
            let last = case.values[field.0].last().copied().unwrap_or(0);
            case.values[field.0].resize(lines, last);
        }
        for line in 0..lines {
            clamp_line(&mut ranges, case, &list.fields, line);
        }
    }
}

fn clamp_line(ranges: &mut Ranges, case: &mut Instance, fields: &[Variable], line: usize) {
    for field in fields {
        ranges.set(*field, case.values[field.0][line].into());
    }
    if fields.iter().all(|&field| ranges.is_allowed(field)) {
        return;
    }
    fields.iter().for_each(|&field| ranges.unset(field));
    for &field in fields {
        let value = &mut case.values[field.0][line];
        if let Some(range) = ranges.of(field) {
            *value = range.clamp((*value).into()) as i64;
        }
        ranges.set(field, (*value).into());
    }
}
