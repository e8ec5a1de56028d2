//! Reads mazes. Lines exactly as a judge writes them take a fast path, and any other line goes to
//! the general one, which alone reports errors.

use super::clean::{read_clean_top, read_first_signs, read_more_signs};
use super::signs::{Listing, Sign, SignLine, Signs, Turn};
use super::{Abbott, Case, GRID, MAX_PRODUCT_NAME};
use crate::grid::geometry::{Cell, Heading};
use crate::problem::built_in::Parse;
use crate::problem::built_in::format::looks_like_maze_header;
use crate::problem::reader::Found;
use crate::text::shapes::{MAX_TITLES, starts_with_two_numbers};
use crate::text::{Input, Line, ParseError, Word, clean_line_end, quoted};

const HEADER: &str = "a start row, column and heading, then a goal row and column";

impl Parse for Abbott {
    const LINES_ABOVE_HEADER: usize = 1;

    fn blank() -> Case {
        let (start, goal) = Default::default();
        Case {
            name: Vec::new(),
            start,
            heading: Heading::North,
            goal,
            signs: Signs::NONE,
            listing: Listing::Sorted,
        }
    }

    fn resemblance(lines: &[Line]) -> usize {
        let top = || lines.iter().take(MAX_TITLES + 2);
        let is_sign = |line: &Line| {
            starts_with_two_numbers(*line)
                && line
                    .words()
                    .skip(2)
                    .any(|word| word.text.len() > 1 || word.text[0].is_ascii_alphabetic())
        };
        if top().any(|&line| looks_like_maze_header(line)) {
            return usize::MAX;
        }
        let is_end = |line: &Line| line.trimmed().text.eq_ignore_ascii_case(b"END");
        let has_long_header =
            top().skip(1).any(|line| starts_with_two_numbers(*line) && line.words().count() > 3);
        usize::from(top().any(is_sign))
            + usize::from(has_long_header)
            + usize::from(lines.iter().any(is_end))
    }

    fn opens_case(lines: &[Line]) -> bool {
        // A name may look like a header, but then the header follows it.
        matches!(*lines, [_, header, sign, ..] if looks_like_maze_header(header) && !looks_like_maze_header(sign))
    }

    fn read_into(input: &mut Input, case: &mut Case) -> Result<Found, ParseError> {
        if let Some(bytes) = read_clean_top(input.window(), case) {
            input.advance(bytes, 2);
        } else if read_any_top(input, case)? == Found::End {
            return Ok(Found::End);
        }
        let (bytes, lines) = read_first_signs(input.backend, input.window(), &mut case.signs);
        input.advance(bytes, lines);
        case.listing =
            if input.is_recording() { Listing::Lines(Vec::new()) } else { Listing::Sorted };
        loop {
            let (bytes, lines) = read_more_signs(input.window(), &mut case.signs);
            input.advance(bytes, lines);
            if let [b'0', rest @ ..] = input.window()
                && let Some(line_end) = clean_line_end(rest)
            {
                input.advance(1 + line_end, 1);
                return Ok(Found::Case);
            }
            let line = input.expect_line(|| {
                format!("a sign or the `0` that ends maze {}", quoted(&case.name))
            })?;
            if line.exactly().is_some_and(|[word]| word.number() == Some(0)) {
                return Ok(Found::Case);
            }
            read_any_sign(line, case)?;
        }
    }
}

fn read_any_top(input: &mut Input, case: &mut Case) -> Result<Found, ParseError> {
    let Some(line) = input.next_line()? else { return Ok(Found::End) };
    let name = line.trimmed();
    if name.text.len() > MAX_PRODUCT_NAME {
        return Err(line.expected(name, &format!("a name of at most {MAX_PRODUCT_NAME} bytes")));
    }
    name.text.clone_into(&mut case.name);
    if case.name.eq_ignore_ascii_case(b"END")
        && (case.name == b"END"
            || !input
                .peek(1)
                .first()
                .is_some_and(|&below| starts_with_two_numbers(below) && below.words().count() > 2))
    {
        return Ok(Found::End);
    }
    let line = input.expect_line(|| format!("{HEADER} for maze {}", quoted(&case.name)))?;
    let [row, col, heading, goal_row, goal_col] = line.fields(HEADER)?;
    case.start = read_cell(line, row, col)?;
    case.heading = heading
        .single()
        .and_then(Heading::from_letter)
        .ok_or_else(|| line.expected(heading, "N, E, S or W"))?;
    case.goal = read_cell(line, goal_row, goal_col)?;
    Ok(Found::Case)
}

fn read_cell(line: Line, row: Word, col: Word) -> Result<Cell, ParseError> {
    Ok(Cell::new(
        line.number_in(row, 1..=GRID.rows, "a row")? - 1,
        line.number_in(col, 1..=GRID.cols, "a column")? - 1,
    ))
}

fn read_any_sign(line: Line, case: &mut Case) -> Result<(), ParseError> {
    let mut words = line.words();
    let (Some(row), Some(col), true) = (words.next(), words.next(), starts_with_two_numbers(line))
    else {
        let what =
            format!("a sign's row and column, or the `0` that ends maze {}", quoted(&case.name));
        return Err(line.expected(line.trimmed(), &what));
    };
    let cell = read_cell(line, row, col)?;
    let mut groups = Vec::new();
    let keeps_groups = matches!(case.listing, Listing::Lines(_));
    while let Some(word) = words.next() {
        if word.text == b"*" {
            if let Listing::Lines(lines) = &mut case.listing {
                lines.push(SignLine { cell, groups });
            }
            return words
                .next()
                .map_or(Ok(()), |extra| Err(line.expected(extra, "nothing after the `*`")));
        }
        let heading = Heading::from_letter(word.text[0])
            .ok_or_else(|| line.unknown_character(word.offset, "N, E, S, W or `*`"))?;
        let mut turns = Vec::new();
        for (offset, &letter) in (word.offset..).zip(word.text).skip(1) {
            let turn = Turn::from_letter(letter)
                .ok_or_else(|| line.unknown_character(offset, "L, F, R or a space"))?;
            case.signs.add(cell, Sign::arrow(heading, turn));
            turns.extend(keeps_groups.then_some(turn));
        }
        groups.extend(keeps_groups.then_some((heading, turns)));
    }
    Err(line.error(line.text.len(), "expected the `*` that ends a sign, found the end of the line"))
}
