//! Answers that are drawings: rows of the input grid's symbols, in which a space is a cell.
//!
//! Word by word, `X X  X` and `X  X X` are the same. In a drawing they are not.

use std::collections::HashSet;

use super::answering::TestText;
use super::{Rejection, Verdict};
use crate::text::{Tokens, contrasted};

/// Where a word stands.
#[derive(Clone, Copy)]
struct Place {
    line: usize,
    column: usize,
}

/// For an `output` whose words are right. Spaces at the end of a line never matter.
pub(super) fn check(test: TestText, output: &[u8]) -> Result<(), Rejection> {
    let (wanted, found) = (lines(test.expected), lines(output));
    let is_same = |(one, other): (&&[u8], &&[u8])| one.trim_ascii_end() == other.trim_ascii_end();
    if wanted.iter().zip(&found).all(is_same) {
        return Ok(());
    }
    let drawings = drawing_of_each_line(test.input, &wanted);
    let mut previous: Option<(Place, Place)> = None;
    for (proper, actual) in places(&wanted).zip(places(&found)) {
        let drawing = drawings[proper.line];
        let in_same_drawing = previous.filter(|(before, _)| drawings[before.line] == drawing);
        let is_on_its_row = in_same_drawing.is_none_or(|(proper_before, actual_before)| {
            proper.line - proper_before.line == actual.line - actual_before.line
        });
        if drawing.is_some() && (proper.column != actual.column || !is_on_its_row) {
            let (is, should_be) = contrasted(
                found[actual.line].trim_ascii_end(),
                wanted[proper.line].trim_ascii_end(),
            );
            let reason = format!(
                "a space is a cell of this drawing, and line {} is {is}, where line {} should be \
                 {should_be} (if spacing does not matter, add --lenient)",
                actual.line + 1,
                proper.line + 1
            );
            return Err(Rejection::new(Verdict::Presentation, reason));
        }
        previous = Some((proper, actual));
    }
    Ok(())
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect()
}

fn places<'a>(lines: &'a [&[u8]]) -> impl Iterator<Item = Place> + 'a {
    lines.iter().enumerate().flat_map(|(line, text)| {
        let place =
            move |word: &[u8]| Place { line, column: word.as_ptr().addr() - text.as_ptr().addr() };
        Tokens::exact(text).map(place)
    })
}

/// For each line that is part of a drawing, that drawing's first line.
fn drawing_of_each_line(input: &[u8], answer: &[&[u8]]) -> Vec<Option<usize>> {
    let grid = Grid::of(input);
    let mut drawings = Vec::with_capacity(answer.len());
    // A row may have lost the spaces at its end, or be all marks that the input does not have.
    let go_together = |upper: &&[u8], lower: &&[u8]| {
        upper.len() == lower.len() || grid.could_have(upper) && grid.could_have(lower)
    };
    for rows in answer.chunk_by(go_together) {
        let drawing = grid.is_drawn_in(rows).then_some(drawings.len());
        drawings.extend(rows.iter().map(|_| drawing));
    }
    drawings
}

/// What can be told of the input's grid without knowing its format.
struct Grid {
    symbols: HashSet<u8>,
    widths: HashSet<usize>,
}

impl Grid {
    fn of(input: &[u8]) -> Self {
        let is_symbol = |byte: &u8| byte.is_ascii_graphic() && !byte.is_ascii_digit();
        let rows = lines(input).into_iter().filter(|line| line.iter().any(is_symbol));
        Self {
            symbols: input.iter().copied().filter(is_symbol).collect(),
            widths: rows.map(<[u8]>::len).collect(),
        }
    }

    fn symbols_in(&self, row: &[u8]) -> usize {
        row.iter().filter(|byte| self.symbols.contains(byte)).count()
    }

    fn could_have(&self, row: &[u8]) -> bool {
        let marks = row.iter().filter(|&&byte| byte != b' ').count();
        marks > 0 && 2 * self.symbols_in(row) >= marks
    }

    fn is_drawn_in(&self, rows: &[&[u8]]) -> bool {
        let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
        let cells: usize = rows.iter().map(|row| row.len()).sum();
        let symbols: usize = rows.iter().map(|row| self.symbols_in(row)).sum();
        let letters = rows.iter().copied().flatten().filter(|byte| byte.is_ascii_alphabetic());
        // Letters may as well be words, such as lists of moves.
        let may_be_words = 2 * letters.count() > symbols && !self.widths.contains(&width);
        rows.iter().filter(|row| row.len() == width).count() >= 2
            && 3 * symbols >= cells
            && !may_be_words
            && has_space_as_cell(rows, width)
    }
}

/// In a table, spaces only keep the entries apart: each row has as many, and they are numbers or
/// one space from each other.
fn has_space_as_cell(rows: &[&[u8]], width: usize) -> bool {
    let entries = |row: &[u8]| Tokens::exact(row).count();
    let is_number = |word: &[u8]| word.last().is_some_and(u8::is_ascii_digit);
    let has_numbers = rows.iter().flat_map(|row| Tokens::exact(row)).any(is_number);
    let has_wide_gap = |row: &&[u8]| row.trim_ascii_end().windows(2).any(|pair| pair == b"  ");
    let is_table = entries(rows[0]) > 1
        && rows.iter().all(|row| entries(row) == entries(rows[0]))
        && (has_numbers || !rows.iter().any(has_wide_gap));
    let is_mixed = |column: usize| {
        let cells = || rows.iter().filter_map(|row| row.get(column));
        cells().any(|&cell| cell == b' ') && cells().any(|&cell| cell != b' ')
    };
    !is_table && (0..width).any(is_mixed)
}
