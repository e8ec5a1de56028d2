//! Reads a school: its header, its grid and its guards' headings.

use super::{Case, Guard, Monitor};
use crate::grid::geometry::{Cell, Heading, Size};
use crate::grid::layouts::Layout;
use crate::problem::built_in::format::GUARD_CELLS;
use crate::problem::built_in::{BuiltIn, Parse};
use crate::problem::reader::Found;
use crate::text::grid::{Marks, Rejected, glimpse, place_once, read_rows};
use crate::text::shapes::{is_row_of, opens_grid, two_numbers};
use crate::text::{Input, Line, ParseError, counted};

const DIGITS: usize = 10;
const HEADER: &str = "the side of the grid and the number of guards";

/// Every character that a row may hold.

#[derive(Default)]
struct Places {
    entrance: Option<Cell>,
    classroom: Option<Cell>,
    guards: [Option<Cell>; DIGITS],
}

impl Marks for Places {
    const WALL: u8 = b'X';
    const ALPHABET: &'static str = "`.`, `X`, `E`, `C` or a digit";

    fn place(&mut self, mark: u8, cell: Cell) -> Result<(), Rejected> {
        match mark {
            b'E' => place_once(&mut self.entrance, cell, "entrance"),
            b'C' => place_once(&mut self.classroom, cell, "classroom"),
            b'0'..=b'9' => place_once(
                &mut self.guards[usize::from(mark - b'0')],
                cell,
                "guard with this number",
            ),
            _ => Err(Rejected::Unknown),
        }
    }
}

fn is_heading_line(line: Line) -> bool {
    line.exactly().is_some_and(|[number, heading]| {
        number.number().is_some() && heading.single().and_then(Heading::from_letter).is_some()
    })
}

impl Parse for Guard {
    fn blank() -> Case {
        Case { layout: Layout::default(), guards: Vec::new() }
    }

    fn resemblance(lines: &[Line]) -> usize {
        let Some((numbers, rows)) = glimpse(lines) else { return 0 };
        let [side @ (1..), guards] = numbers[..] else { return 0 };
        let count =
            |mark: u8| rows.iter().map(|row| memchr::memchr_iter(mark, row).count()).sum::<usize>();
        let fits = rows.first().is_some_and(|row| row.len() == side);
        let shape = 2 * usize::from(fits && guards <= DIGITS) + 2 * usize::from(guards == 0);
        shape
            + 3 * count(b'C').min(1)
            + usize::from(count(b'X') > 1)
            + 2 * usize::from(lines.iter().copied().any(is_heading_line))
    }

    fn opens_case(lines: &[Line]) -> bool {
        opens_grid(lines, GUARD_CELLS)
    }

    fn read_into(input: &mut Input, case: &mut Case) -> Result<Found, ParseError> {
        let line = input.expect_line(|| HEADER.to_owned())?;
        let [side, count] = line.fields(HEADER)?;
        let side = line.number_in(side, Self::PRODUCT_SIDES, "a side")?;
        let count = line.number_in(count, 0..=DIGITS, "a number of guards")?;
        let header = Line { number: line.number, text: &format!("{side} {count}").into_bytes() };

        let mut places = Places::default();
        case.layout.floor.reset(Size::square(side));
        read_rows(input, &mut case.layout.floor, &mut places)?;
        let missing =
            |what: &str| header.error(0, format!("expected {what} in the grid below, found none"));
        case.layout.start = places.entrance.ok_or_else(|| missing("an entrance `E`"))?;
        case.layout.goal = places.classroom.ok_or_else(|| missing("a classroom `C`"))?;

        case.guards.clear();
        for index in 0..count {
            let line = input.expect_line(|| format!("heading line {} of {count}", index + 1))?;
            let guard = read_heading(line, &places, &case.guards)?;
            case.guards.push(guard);
        }
        // Text after the puzzle is only a warning, so more of the puzzle must not pass for it.
        if let Some(&line) = input.peek(1).first() {
            let cells: usize = line.words().map(|word| word.text.len()).sum();
            let is_row = is_row_of(line, GUARD_CELLS)
                && cells == side
                && two_numbers(line).is_none()
                && count == 0;
            if is_heading_line(line) || is_row {
                let what = format!(
                    "the end after {} and {}",
                    counted(side, "row"),
                    counted(count, "heading line")
                );
                return Err(line.expected(line.trimmed(), &what));
            }
        }
        for (number, cell) in (0..).zip(places.guards) {
            if let Some(cell) =
                cell.filter(|_| case.guards.iter().all(|guard| guard.number != number))
            {
                return Err(header.error(
                    0,
                    format!("expected a heading line for guard {number} at {cell}, found none"),
                ));
            }
        }
        Ok(Found::Case)
    }
}

fn read_heading(line: Line, places: &Places, earlier: &[Monitor]) -> Result<Monitor, ParseError> {
    let [word, heading] = line.fields("a guard's number and heading")?;
    let number = line.number_in(word, 0..=DIGITS - 1, "a guard's number")?;
    let cell = places.guards[number]
        .ok_or_else(|| line.expected(word, "the number of a guard in the grid"))?;
    if earlier.iter().any(|guard| guard.cell == cell) {
        return Err(line.error(
            word.offset,
            format!("expected one heading for guard {number}, found a second"),
        ));
    }
    let heading = heading
        .single()
        .and_then(Heading::from_letter)
        .ok_or_else(|| line.expected(heading, "N, E, S or W"))?;
    Ok(Monitor { number: number as u8, cell, heading })
}
