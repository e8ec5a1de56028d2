//! Ranks the layouts that fit some samples.
//!
//! Samples are full of small numbers, so many layouts fit by chance: any 1 can be the length of a
//! list. A layout therefore pays for each line and field that it needs, and gains for a number
//! that explains the lines right after it.

use super::layout::{Layout, Part, Rows, Side, fields_by_part};
use crate::described::spec::Cases;

pub(super) fn likelihood(layout: &Layout) -> i32 {
    let framing = match layout.framing {
        Cases::Single => 0,
        // Any lines of one width fit this.
        Cases::UntilEof if layout.parts.len() == 1 => -4,
        Cases::UntilEof => -1,
        Cases::Counted | Cases::Until(_) => 1,
    };
    let first = &layout.samples[0][0];
    let is_word =
        |field: &&Vec<&str>| field.first().is_some_and(|word| word.parse::<i64>().is_err());
    let words = first.fields.iter().filter(is_word).count() as i32;
    let parts: i32 = (0..layout.parts.len()).map(|place| of_part(layout, place)).sum();
    framing + parts - 2 * words
}

fn of_part(layout: &Layout, place: usize) -> i32 {
    match layout.parts[place] {
        Part::Fields { width } => -2 - width as i32,
        Part::List { count, width } => -2 - width as i32 + of_count(layout, place, count),
        Part::Grid { rows, cols, kind } => of_grid(layout, rows, cols, kind),
    }
}

fn is_always_one(layout: &Layout, field: usize) -> bool {
    layout.cases().all(|case| case.number(field) <= Some(1))
}

fn of_count(layout: &Layout, place: usize, count: usize) -> i32 {
    let line_above = &fields_by_part(&layout.parts)[place - 1];
    let has_other_use = layout.parts.iter().enumerate().any(|(other, part)| match *part {
        Part::Grid { rows, cols, .. } => [rows, cols].contains(&Side::Field(count)),
        Part::List { count: theirs, .. } => other != place && theirs == count,
        Part::Fields { .. } => false,
    });
    if has_other_use {
        -5
    } else if *line_above == (count..count + 1) {
        2
    } else if is_always_one(layout, count) {
        -3
    } else {
        i32::from(line_above.contains(&count))
    }
}

fn of_grid(layout: &Layout, rows: Side, cols: Side, kind: Rows) -> i32 {
    let sides = match (rows, cols) {
        (Side::Field(rows), Side::Field(cols)) if rows + 1 == cols => 14,
        (Side::Field(rows), Side::Field(cols)) if rows == cols + 1 => 13,
        (Side::Field(rows), Side::Field(cols)) if rows == cols => 11,
        (Side::Field(_), Side::Field(_)) => 8,
        (Side::Field(_), Side::Unprinted) | (Side::Unprinted, Side::Field(_)) => 5,
        (Side::One, _) => 4,
        _ => 1,
    };
    let is_thin = [rows, cols]
        .iter()
        .any(|side| matches!(*side, Side::Field(field) if is_always_one(layout, field)));
    let is_sized = matches!((rows, cols), (Side::Field(_) | Side::One, Side::Field(_)));
    let has_many_cells = layout.cases().any(|case| case.grid.iter().flatten().count() > 4);
    // Lines of numbers may as well be a list.
    let form = match kind {
        Rows::Packed => 0,
        Rows::WithSpaces => -2,
        Rows::Spaced if is_sized && has_many_cells => -8,
        Rows::Spaced if is_sized => -13,
        Rows::Spaced => -14,
    };
    // A lone number is no grid, but a row of other symbols is nothing else.
    let is_digits = layout
        .cases()
        .all(|case| case.grid.iter().flatten().all(|cell| cell.parse::<i64>().is_ok()));
    let thinness = match (is_thin, is_digits) {
        (false, _) => 0,
        (true, false) => -8,
        (true, true) => -16,
    };
    sides + form + thinness
}
