//! Reads grids.

use super::{Case, Robot};
use crate::grid::geometry::{Cell, Heading, Size};
use crate::grid::layouts::Layout;
use crate::problem::built_in::format::ROBOT_CELLS;
use crate::problem::built_in::{BuiltIn, Parse};
use crate::problem::reader::Found;
use crate::text::grid::{Marks, Rejected, glimpse, place_once, read_rows};
use crate::text::shapes::{opens_grid, two_numbers};
use crate::text::{Input, Line, ParseError, Word};

/// Every character that a row may hold.

#[derive(Default)]
struct Places {
    robot: Option<Cell>,
    heading: Heading,
    destination: Option<Cell>,
}

impl Marks for Places {
    const WALL: u8 = b'*';
    const ALPHABET: &'static str = "`.`, `*`, `X`, `N`, `E`, `S` or `W`";

    fn place(&mut self, mark: u8, cell: Cell) -> Result<(), Rejected> {
        if mark == b'X' {
            return place_once(&mut self.destination, cell, "destination");
        }
        self.heading = Heading::from_letter(mark).ok_or(Rejected::Unknown)?;
        place_once(&mut self.robot, cell, "robot")
    }
}

impl Parse for Robot {
    fn blank() -> Case {
        Case { layout: Layout::default(), heading: Heading::North }
    }

    fn resemblance(lines: &[Line]) -> usize {
        let Some((numbers, rows)) = glimpse(lines) else { return 0 };
        let has = |marks: &[u8]| {
            rows.iter()
                .filter(|row| !row[0].is_ascii_digit())
                .any(|row| marks.iter().any(|&mark| memchr::memchr(mark, row).is_some()))
        };
        let fits = rows.first().is_some_and(|row| row.len() == numbers[1]);
        // A header that no other puzzle has is enough, even with nothing below it.
        let is_closed = lines.iter().any(|&line| two_numbers(line) == Some([0, 0]));
        let own_header = numbers.len() == 3 || numbers.len() == 2 && numbers[1] > 10;
        2 * usize::from(fits)
            + usize::from(own_header)
            + 2 * usize::from(is_closed)
            + 2 * usize::from(has(b"*"))
            + 3 * usize::from(has(b"NSW"))
    }

    fn opens_case(lines: &[Line]) -> bool {
        opens_grid(lines, ROBOT_CELLS)
    }

    fn read_into(input: &mut Input, case: &mut Case) -> Result<Found, ParseError> {
        let Some(line) = input.next_line()? else { return Ok(Found::End) };
        let header_number = line.number;
        let Some(size) = read_header(line)? else { return Ok(Found::End) };
        let mut places = Places::default();
        case.layout.floor.reset(size);
        read_rows(input, &mut case.layout.floor, &mut places)?;
        let missing = |what: &str| {
            let header = format!("{} {}", size.rows, size.cols);
            ParseError::new(
                header_number,
                header.as_bytes(),
                0,
                format!("expected {what} in the grid below, found none"),
            )
        };
        case.layout.start =
            places.robot.ok_or_else(|| missing("a robot (`N`, `E`, `S` or `W`)"))?;
        case.layout.goal = places.destination.ok_or_else(|| missing("a destination `X`"))?;
        case.heading = places.heading;
        Ok(Found::Case)
    }
}

/// None for the terminator.
fn read_header(line: Line) -> Result<Option<Size>, ParseError> {
    let [rows, cols] =
        line.fields("the numbers of rows and columns, or `0 0`").map_err(|error| {
            match line.exactly::<3>().map(|words| words.map(Word::number)) {
            Some([Some(_), Some(_), Some(_)]) => error.with_hint(
                "three numbers head HDU 4166, another problem of the same title; this is HDU 4230",
            ),
            _ => error,
        }
        })?;
    if (rows.number(), cols.number()) == (Some(0), Some(0)) {
        return Ok(None);
    }
    let rows = line.number_in(rows, Robot::PRODUCT_SIDES, "a number of rows")?;
    Ok(Some(Size::new(rows, line.number_in(cols, Robot::PRODUCT_SIDES, "a number of columns")?)))
}
