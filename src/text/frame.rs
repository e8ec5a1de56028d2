//! What may surround the puzzles of a file: titles above and stray text below. The tests here go
//! by the shape of a line alone, so that no puzzle of any kind is ever taken for either.

use super::{Input, Line, ParseError};
use crate::grid::geometry::Heading;

pub(crate) const MAX_TITLES: usize = 3;

pub(crate) fn starts_with_two_numbers(line: Line) -> bool {
    line.words().take(2).filter(|word| word.number().is_some()).count() == 2
}

/// The two numbers of a line that has nothing else.
pub(crate) fn two_numbers(line: Line) -> Option<[usize; 2]> {
    let [first, second] = line.exactly()?;
    Some([first.number()?, second.number()?])
}

/// Whether every character could be a cell of some grid.
pub(crate) fn looks_like_row(line: Line) -> bool {
    line.words()
        .flat_map(|word| word.text)
        .all(|byte| byte.is_ascii_digit() || b".*XCNESW".contains(&byte.to_ascii_uppercase()))
}

/// Two numbers, a heading and two more numbers.
pub(crate) fn looks_like_maze_header(line: Line) -> bool {
    line.exactly().is_some_and(|[row, col, heading, goal_row, goal_col]| {
        heading.single().and_then(Heading::from_letter).is_some()
            && [row, col, goal_row, goal_col].iter().all(|word| word.number().is_some())
    })
}

/// Two numbers, then a grid row that is not another line of numbers.
pub(crate) fn opens_grid(lines: &[Line]) -> bool {
    let [header, row, ..] = *lines else { return false };
    two_numbers(header).is_some_and(|numbers| numbers != [0, 0])
        && looks_like_row(row)
        && !starts_with_two_numbers(row)
}

pub(crate) fn may_be_title(line: Line) -> bool {
    !starts_with_two_numbers(line) && !looks_like_row(line) && line.trimmed().text != b"END"
}

/// Reads to the end of the file. Gives a warning if there is any text, and fails on a puzzle.
pub(crate) fn read_trailer(
    input: &mut Input,
    after: &str,
) -> Result<Option<ParseError>, ParseError> {
    let mut warning = None;
    loop {
        let lines = input.peek(2);
        if let Some(&line) = lines.first() {
            // A joined file may bring a byte-order mark, a Ctrl-Z or UTF-16's zeros along.
            let plain = |line: &Line| {
                line.text
                    .iter()
                    .filter(|&&byte| byte != 0)
                    .map(|&byte| if byte.is_ascii_graphic() { byte } else { b' ' })
                    .collect()
            };
            let texts: Vec<Vec<u8>> = lines.iter().map(plain).collect();
            let shapes: Vec<Line> = texts.iter().map(|text| Line { text, ..line }).collect();
            if opens_grid(&shapes) || looks_like_maze_header(shapes[0]) {
                let message = format!(
                    "expected nothing after {after}, found another puzzle; were two files joined?"
                );
                return Err(line.error(line.trimmed().offset, message));
            }
            warning.get_or_insert_with(|| {
                line.error(line.trimmed().offset, format!("ignored the text after {after}"))
            });
        }
        if input.next_line()?.is_none() {
            return Ok(warning);
        }
    }
}
