//! The shapes of lines, by which data is told from the titles and stray text around it.

use super::Line;

/// The most lines of prose that are passed over above a file's data.
pub(crate) const MAX_TITLES: usize = 3;

pub(crate) fn starts_with_number(line: Line) -> bool {
    line.words().next().is_some_and(|word| word.integer().is_some())
}

pub(crate) fn starts_with_two_numbers(line: Line) -> bool {
    line.words().take(2).filter(|word| word.number().is_some()).count() == 2
}

/// The two numbers of a line that has nothing else.
pub(crate) fn two_numbers(line: Line) -> Option<[usize; 2]> {
    let [first, second] = line.exactly()?;
    Some([first.number()?, second.number()?])
}

/// Whether every character, in upper case, is one of `cells`.
pub(crate) fn is_row_of(line: Line, cells: &[u8]) -> bool {
    line.words().flat_map(|word| word.text).all(|byte| cells.contains(&byte.to_ascii_uppercase()))
}

/// Two numbers, then a row of `cells` that is not another line of numbers.
pub(crate) fn opens_grid(lines: &[Line], cells: &[u8]) -> bool {
    let [header, row, ..] = *lines else { return false };
    two_numbers(header).is_some_and(|numbers| numbers != [0, 0])
        && is_row_of(row, cells)
        && !starts_with_two_numbers(row)
}

/// Two numbers, then one word that is as long as either says and is not all letters.
pub(crate) fn opens_any_grid(lines: &[Line]) -> bool {
    let [header, row, ..] = *lines else { return false };
    let (Some(numbers), Some([word])) = (two_numbers(header), row.exactly()) else { return false };
    numbers.contains(&word.text.len()) && !word.text.iter().all(u8::is_ascii_alphabetic)
}
