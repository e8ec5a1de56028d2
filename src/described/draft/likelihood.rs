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

/// A layout that is this likely needs no search for a longer one.
pub(super) const CONVINCING: i32 = 0;

/// What each feature adds to the likelihood of a layout. Only the differences matter, and the
/// tests of layouts hold them.
mod weight {
    /// A count of cases or a terminator is one more line that the layout explains.
    pub const EXPLAINED_FRAMING: i32 = 1;
    pub const UNTIL_EOF: i32 = -1;
    /// Any lines of one width fit cases of one line each.
    pub const UNTIL_EOF_OF_ONE_LINE: i32 = -4;
    pub const LINE: i32 = -2;
    pub const FIELD: i32 = -1;
    pub const WORD_FIELD: i32 = -2;
    pub const BOARD: i32 = 6;
    pub const BLANK_LINE_INSIDE: i32 = -8;

    /// The count of a list stands alone on the line above it.
    pub const COUNT_ALONE_ABOVE: i32 = 2;
    /// It stands on the line above, follows the counts of earlier lists, or ends the header.
    pub const COUNT_IN_ITS_PLACE: i32 = 1;
    /// Its line is as likely to be the list's own first.
    pub const COUNT_IN_A_LIKE_LINE: i32 = -3;
    /// It has another use, or it is 1 in every sample.
    pub const COUNT_BY_CHANCE: i32 = -5;

    pub const ROWS_THEN_COLUMNS: i32 = 14;
    pub const COLUMNS_THEN_ROWS: i32 = 13;
    pub const SQUARE: i32 = 11;
    pub const SIDES_APART: i32 = 8;
    /// Among many numbers, some two are likely to fit the lines that follow.
    pub const SIDES_APART_OF_NUMBERS: i32 = 1;
    pub const ONE_SIDE: i32 = 5;
    pub const ONE_ROW: i32 = 4;
    pub const ONE_ROW_AMONG_GRIDS: i32 = 2;
    pub const UNPRINTED_SQUARE: i32 = 2;
    pub const NO_SIDES: i32 = 1;
    /// An earlier field, which nothing explains, has been passed over.
    pub const LATE_SIDES: i32 = -2;
    pub const SCALED_SIDES: i32 = -6;

    pub const SPACES_AS_CELLS: i32 = -2;
    /// Lines of numbers may as well be a list, the more so the fewer they are.
    pub const NUMBERS_ALONE: i32 = -6;
    pub const MANY_NUMBERS: i32 = -8;
    pub const FEW_NUMBERS: i32 = -13;
    pub const NUMBERS_WITHOUT_SIDES: i32 = -14;
    pub const THIN: i32 = -8;
    /// A lone number is no grid, but a row of other symbols is nothing else.
    pub const THIN_OF_DIGITS: i32 = -16;
    pub const LATER_GRID: i32 = -6;

    pub const LAYERS: i32 = 1;
    pub const CUBE: i32 = -6;
    /// Two grids that share one start and one goal between them are one maze.
    pub const TWO_FLOORS: i32 = 3;
}

/// Gives None if it fits only by an accident.
pub(super) fn likelihood(layout: &Layout) -> Option<i32> {
    let framing = match layout.framing {
        Cases::Single => 0,
        Cases::UntilEof if layout.samples.iter().all(|cases| cases.len() == 1) => return None,
        Cases::UntilEof if layout.parts.len() == 1 => weight::UNTIL_EOF_OF_ONE_LINE,
        Cases::UntilEof => weight::UNTIL_EOF,
        Cases::Counted | Cases::Until(_) => weight::EXPLAINED_FRAMING,
    };
    let fields = 0..layout.samples[0][0].fields.len();
    let words = fields.filter(|&field| !layout.words(field).all(is_number)).count() as i32;
    let parts: Option<i32> = (0..layout.parts.len()).map(|place| of_part(layout, place)).sum();
    Some(
        framing
            + parts?
            + weight::WORD_FIELD * words
            + if has_board(layout) { weight::BOARD } else { 0 },
    )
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
    let of_line = |width: usize| weight::LINE + weight::FIELD * width as i32;
    let (score, height) = match layout.parts[place] {
        Part::Fields { width } => (of_line(width), None),
        Part::List { count, width } => (of_line(width) + of_count(layout, place, count), None),
        Part::Grid(grid) => (of_grid(layout, place, grid)?, grid.layers.map(|_| 0)),
    };
    let has_blank_inside = |case: &Observed| {
        let height = height.map_or(usize::MAX, |grid: usize| case.grids[grid].layer_height);
        case.lines[place]
            .iter()
            .enumerate()
            .any(|(row, line)| line.follows_blank && row % height > 0)
    };
    Some(if layout.cases().any(has_blank_inside) {
        score + weight::BLANK_LINE_INSIDE
    } else {
        score
    })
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
        weight::COUNT_BY_CHANCE
    } else if *line_above == (count..count + 1) {
        weight::COUNT_ALONE_ABOVE
    } else if place > 1 && line_above.contains(&count) && line_above.len() == fields[place].len() {
        weight::COUNT_IN_A_LIKE_LINE
    } else if is_always_one(layout, count) {
        if ends_header && place + 1 == layout.parts.len() {
            weight::COUNT_IN_ITS_PLACE
        } else {
            weight::COUNT_BY_CHANCE
        }
    } else {
        let is_later =
            |part: &Part| matches!(part, Part::List { count: other, .. } if *other > count);
        let is_in_order = !layout.parts[..place].iter().any(is_later);
        weight::COUNT_IN_ITS_PLACE
            * (i32::from(is_in_order) + i32::from(line_above.contains(&count)))
    }
}

fn of_grid(layout: &Layout, place: usize, grid: GridPart) -> Option<i32> {
    let GridPart { rows, cols, spacing, scale, .. } = grid;
    let rank = layout.parts[..place].iter().filter(|part| matches!(part, Part::Grid(_))).count();
    let grids = || layout.cases().map(|case| &case.grids[rank]);
    let is_all_there_is = layout.parts.len() == 1 && layout.framing == Cases::Single;
    let sides = match (rows, cols) {
        (Side::Field(rows), Side::Field(cols)) if rows + 1 == cols => weight::ROWS_THEN_COLUMNS,
        (Side::Field(rows), Side::Field(cols)) if rows == cols + 1 => weight::COLUMNS_THEN_ROWS,
        (Side::Field(rows), Side::Field(cols)) if rows == cols => weight::SQUARE,
        (Side::Field(_), Side::Field(_)) if spacing == Spacing::Spaced => {
            weight::SIDES_APART_OF_NUMBERS
        }
        (Side::Field(_), Side::Field(_)) => weight::SIDES_APART,
        (Side::Unprinted, _) if hides_its_height(layout, place, rank) => return None,
        (Side::Field(_), _) | (Side::Unprinted, Side::Field(_)) => weight::ONE_SIDE,
        (Side::Fixed(_), _) if layout.grid_parts().count() > 1 => weight::ONE_ROW_AMONG_GRIDS,
        (Side::Fixed(_), _) => weight::ONE_ROW,
        (Side::AsWide, _) if grids().any(|grid| grid.size.cols < 3) => return None,
        (Side::AsWide, _) => weight::UNPRINTED_SQUARE,
        _ => weight::NO_SIDES,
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
    let has_many_cells = grids().any(|grid| grid.size.area() > 4);
    let is_numbers =
        |line: &DataLine| line.words > 1 && line.text.split_whitespace().all(is_number);
    let form = match spacing {
        Spacing::Packed => 0,
        Spacing::WithSpaces if grids().all(|grid| !grid.has_space()) => return None,
        Spacing::WithSpaces
            if layout.cases().flat_map(|case| case.lines[place]).any(is_numbers) =>
        {
            return None;
        }
        Spacing::WithSpaces => weight::SPACES_AS_CELLS,
        Spacing::Spaced if grids().all(|grid| grid.size.cols == 1 && !grid.is_of_numbers()) => {
            return None;
        }
        Spacing::Spaced if is_sized && has_many_cells => weight::MANY_NUMBERS,
        Spacing::Spaced if is_sized => weight::FEW_NUMBERS,
        Spacing::Spaced
            if is_all_there_is && grids().all(|grid| grid.size.rows.min(grid.size.cols) >= 3) =>
        {
            weight::NUMBERS_ALONE
        }
        Spacing::Spaced => weight::NUMBERS_WITHOUT_SIDES,
    };
    let thinness = match is_thin {
        false => 0,
        true if grids().all(|grid| grid.is_of_numbers()) => weight::THIN_OF_DIGITS,
        true => weight::THIN,
    };
    let shares_a_symbol = |case: &Observed| {
        case.grids[rank].cells().take(64).any(|cell| case.grids[0].count(&[cell]) > 0)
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
        return Some(if is_like_first { 0 } else { thinness + weight::LATER_GRID });
    }
    let scaling = if scale == Scale::PLAIN { 0 } else { weight::SCALED_SIDES };
    Some(
        sides
            + form
            + thinness
            + scaling
            + of_layers(layout, grid)?
            + weight::LATE_SIDES * lateness,
    )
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
        Some(count @ Side::Field(_)) => {
            Some(if count == grid.rows { weight::CUBE } else { weight::LAYERS })
        }
        Some(_) => {
            let is_lone = |symbol: &str| {
                !is_number(symbol) && layout.cases().all(|case| case.grids[0].count(&[symbol]) == 1)
            };
            let grid = &layout.samples[0][0].grids[0];
            (grid.symbols().count() > 2 && grid.symbols().take(64).any(is_lone))
                .then_some(weight::TWO_FLOORS)
        }
    }
}
