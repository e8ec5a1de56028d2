//! Ranks the layouts that fit some samples.
//!
//! Samples are full of small numbers, so many layouts fit by chance: any 1 can be the length of a
//! list. A layout therefore pays for each line and field that it needs, and gains for a number
//! that explains the lines right after it.

use super::layout::{
    DataLine, GridPart, Layout, Observed, Part, Scale, Side, Spacing, fields_by_part, is_number,
    lone_fields,
};
use crate::described::spec::Cases;

/// None if it fits only by an accident.
pub(super) fn likelihood(layout: &Layout) -> Option<i32> {
    let framing = match layout.framing {
        Cases::Single => 0,
        Cases::UntilEof if layout.samples.iter().all(|cases| cases.len() == 1) => return None,
        // Any lines of one width fit this.
        Cases::UntilEof if layout.parts.len() == 1 => -4,
        Cases::UntilEof => -1,
        Cases::Counted | Cases::Until(_) => 1,
    };
    let fields = 0..layout.samples[0][0].fields.len();
    let words = fields.filter(|&field| !layout.words(field).all(is_number)).count() as i32;
    let parts: Option<i32> = (0..layout.parts.len()).map(|place| of_part(layout, place)).sum();
    Some(framing + parts? - 2 * words + if has_board(layout) { 6 } else { 0 })
}

/// Whether the first two numbers, which nothing else explains, hold the cells of every list.
fn has_board(layout: &Layout) -> bool {
    let parts = layout.parts.iter().zip(fields_by_part(&layout.parts));
    let mut lists =
        parts.filter(|(part, _)| matches!(part, Part::List { .. })).map(|(_, own)| own).peekable();
    let is_inside = |case: &Observed, field: usize, side: usize| {
        case.fields[field]
            .iter()
            .all(|word| word.parse().is_ok_and(|at: usize| Some(at) <= case.number(side)))
    };
    matches!(layout.parts[0], Part::Fields { width: 2.. })
        && layout.grid_parts().next().is_none()
        && (0..2).all(|side| !is_used_beside(layout, 0, side))
        && lists.peek().is_some()
        && lists.all(|own| {
            own.len() >= 2
                && layout
                    .cases()
                    .all(|case| (0..2).all(|side| is_inside(case, own.start + side, side)))
        })
}

fn of_part(layout: &Layout, place: usize) -> Option<i32> {
    let (score, height) = match layout.parts[place] {
        Part::Fields { width } => (-2 - width as i32, None),
        Part::List { count, width } => (-2 - width as i32 + of_count(layout, place, count), None),
        Part::Grid(grid) => (of_grid(layout, place, grid)?, grid.layers.map(|_| 0)),
    };
    let has_blank_inside = |case: &Observed| {
        let height = height.map_or(usize::MAX, |grid: usize| case.grids[grid].layer_height);
        case.lines[place]
            .iter()
            .enumerate()
            .any(|(row, line)| line.follows_blank && row % height > 0)
    };
    Some(if layout.cases().any(has_blank_inside) { score - 8 } else { score })
}

fn is_always_one(layout: &Layout, field: usize) -> bool {
    layout.cases().all(|case| case.number(field) <= Some(1))
}

fn is_used_beside(layout: &Layout, place: usize, field: usize) -> bool {
    layout.parts.iter().enumerate().any(|(other, part)| match *part {
        Part::Grid(grid) => grid.fields().any(|side| side == field),
        Part::List { count, .. } => other != place && count == field,
        Part::Fields { .. } => false,
    })
}

fn of_count(layout: &Layout, place: usize, count: usize) -> i32 {
    let fields = fields_by_part(&layout.parts);
    let line_above = &fields[place - 1];
    let ends_header = fields[0].len() >= 3 && count + 1 == fields[0].end;
    if is_used_beside(layout, place, count) {
        -5
    } else if *line_above == (count..count + 1) {
        2
    } else if place > 1 && line_above.contains(&count) && line_above.len() == fields[place].len() {
        // That line is as likely to be the list's own first.
        -3
    } else if is_always_one(layout, count) {
        if ends_header && place + 1 == layout.parts.len() { 1 } else { -5 }
    } else {
        let is_later =
            |part: &Part| matches!(part, Part::List { count: other, .. } if *other > count);
        let is_in_order = !layout.parts[..place].iter().any(is_later);
        i32::from(is_in_order) + i32::from(line_above.contains(&count))
    }
}

fn of_grid(layout: &Layout, place: usize, grid: GridPart) -> Option<i32> {
    let GridPart { rows, cols, spacing, scale, .. } = grid;
    let rank = layout.parts[..place].iter().filter(|part| matches!(part, Part::Grid(_))).count();
    let grids = || layout.cases().map(|case| &case.grids[rank]);
    let is_all_there_is = layout.parts.len() == 1 && layout.framing == Cases::Single;
    let sides = match (rows, cols) {
        (Side::Field(rows), Side::Field(cols)) if rows + 1 == cols => 14,
        (Side::Field(rows), Side::Field(cols)) if rows == cols + 1 => 13,
        (Side::Field(rows), Side::Field(cols)) if rows == cols => 11,
        (Side::Field(_), Side::Field(_)) if spacing == Spacing::Spaced => 1,
        (Side::Field(_), Side::Field(_)) => 8,
        (Side::Unprinted, _) if hides_its_height(layout, place, rank) => return None,
        (Side::Field(_), _) | (Side::Unprinted, Side::Field(_)) => 5,
        (Side::Fixed(_), _) if layout.grid_parts().count() > 1 => 2,
        (Side::Fixed(_), _) => 4,
        (Side::AsWide, _) if grids().any(|grid| grid.size.cols < 3) => return None,
        (Side::AsWide, _) => 2,
        _ => 1,
    };
    // The first fields that fit a grid are its sides.
    let last_side = grid.fields().max().unwrap_or(0);
    let is_passed_over = |field: &usize| {
        *field < last_side
            && grid.fields().all(|side| side != *field)
            && !is_used_beside(layout, place, *field)
    };
    let lateness =
        lone_fields(&layout.parts).into_iter().filter(is_passed_over).count().min(1) as i32;
    let is_a_line = grids().all(|grid| grid.size.rows.min(grid.size.cols) == 1);
    let is_thin = (scale == Scale::PLAIN || is_a_line)
        && [rows, cols]
            .iter()
            .any(|side| matches!(*side, Side::Field(field) if is_always_one(layout, field)));
    let is_sized = matches!((rows, cols), (Side::Field(_) | Side::Fixed(_), Side::Field(_)));
    let has_many_cells = grids().any(|grid| grid.cells.len() > 4);
    let is_numbers = |line: &DataLine| {
        line.text.trim().contains(' ') && line.text.split_whitespace().all(is_number)
    };
    // Lines of numbers may as well be a list.
    let form = match spacing {
        Spacing::Packed => 0,
        Spacing::WithSpaces if grids().all(|grid| !grid.cells.contains(&" ")) => return None,
        Spacing::WithSpaces
            if layout.cases().flat_map(|case| case.lines[place]).any(is_numbers) =>
        {
            return None;
        }
        Spacing::WithSpaces => -2,
        Spacing::Spaced if grids().all(|grid| grid.size.cols == 1 && !is_number(grid.cells[0])) => {
            return None;
        }
        Spacing::Spaced if is_sized && has_many_cells => -8,
        Spacing::Spaced if is_sized => -13,
        Spacing::Spaced
            if is_all_there_is && grids().all(|grid| grid.size.rows.min(grid.size.cols) >= 3) =>
        {
            -6
        }
        Spacing::Spaced => -14,
    };
    // A lone number is no grid, but a row of other symbols is nothing else.
    let is_digits = grids().all(|grid| grid.cells.iter().all(|cell| is_number(cell)));
    let thinness = match (is_thin, is_digits) {
        (false, _) => 0,
        (true, false) => -8,
        (true, true) => -16,
    };
    let shares_a_symbol = |case: &Observed| {
        case.grids[rank].cells.iter().take(64).any(|cell| case.grids[0].cells.contains(cell))
    };
    if rank > 0 && spacing != Spacing::Spaced && !layout.cases().any(shares_a_symbol) {
        return None;
    }
    let is_amount = |line: &DataLine| {
        is_number(line.text.trim())
            && (line.text.trim().len() < 3 || line.text.contains(['5', '6', '7', '8', '9']))
    };
    if cols == Side::Unprinted
        && rows != Side::AsWide
        && layout.cases().all(|case| case.lines[place].iter().all(is_amount))
    {
        return None;
    }
    // A later grid explains no more than the next case, or the next layer, would.
    if rank > 0 {
        let is_like_first = layout.grid_parts().next() == Some(grid);
        return Some(if is_like_first { 0 } else { thinness - 6 });
    }
    let scaling = if scale == Scale::PLAIN { 0 } else { -6 };
    Some(sides + form + thinness + scaling + of_layers(layout, grid)? - 2 * lateness)
}

/// A spare number that divides the height is likely to give it in a way that was not tried.
fn hides_its_height(layout: &Layout, place: usize, rank: usize) -> bool {
    let divides = |field: usize, case: &Observed| {
        case.number(field)
            .is_some_and(|number| number > 1 && case.grids[rank].size.rows.is_multiple_of(number))
    };
    let mut spare = lone_fields(&layout.parts)
        .into_iter()
        .filter(|&field| !is_used_beside(layout, place, field));
    spare.any(|field| layout.cases().all(|case| divides(field, case)))
}

fn of_layers(layout: &Layout, grid: GridPart) -> Option<i32> {
    match grid.layers {
        None => Some(0),
        Some(Side::Field(count)) if is_always_one(layout, count) => None,
        Some(count @ Side::Field(_)) => Some(if count == grid.rows { -6 } else { 1 }),
        // Two grids that share one start and one goal between them are one maze.
        Some(_) => {
            let count = |case: &Observed, symbol: &str| {
                case.grids[0].cells.iter().filter(|&&cell| cell == symbol).count()
            };
            let is_lone = |symbol: &&str| {
                !is_number(symbol) && layout.cases().all(|case| count(case, symbol) == 1)
            };
            let symbols: std::collections::BTreeSet<&str> =
                layout.samples[0][0].grids[0].cells.iter().copied().collect();
            (symbols.len() > 2 && symbols.iter().take(64).any(is_lone)).then_some(3)
        }
    }
}
