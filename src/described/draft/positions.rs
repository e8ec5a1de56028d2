//! Guesses which numbers are a row and a column.

use anyhow::{Result, ensure};

use super::fields::{Fields, Role};
use super::layout::{Observed, Part, Scale, Side, fields_by_part};
use super::stated::Stated;
use super::symbols::Symbols;
use crate::grid::geometry::{Cell, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub row: usize,
    pub col: usize,
    pub from: i64,
    /// The samples fit counting from 0 as well as from 1.
    pub has_unclear_origin: bool,
}

impl Position {
    /// Its cell on each of its lines. None if one of them is outside `size`.
    pub fn cells(self, case: &Observed, size: Size) -> Option<Vec<Cell>> {
        let coordinate =
            |word: &str| usize::try_from(word.parse::<i64>().ok()?.checked_sub(self.from)?).ok();
        let cell = |(row, col): (&&str, &&str)| {
            Some(Cell::new(coordinate(row)?, coordinate(col)?)).filter(|&cell| size.contains(cell))
        };
        case.fields[self.row].iter().zip(&case.fields[self.col]).map(cell).collect()
    }
}

/// The size of the first grid, or else of the `board`.
pub(super) fn size_of(case: &Observed, board: Option<[usize; 2]>) -> Size {
    let of_board = || board.map(|sides| sides.map(|side| case.number(side).unwrap_or(0)));
    let size = case
        .grids
        .first()
        .map(|grid| grid.size)
        .or(of_board().map(|[rows, cols]| Size::new(rows, cols)));
    size.unwrap_or_default()
}

struct Finder<'a> {
    fields: &'a Fields<'a>,
    symbols: Option<&'a Symbols<'a>>,
    stated: &'a Stated<'a>,
    board: Option<[usize; 2]>,
    /// The fields that give the rows and the columns, where there are such.
    sides: [Option<usize>; 2],
}

/// Also gives the sides of a board, if there is no grid and the first numbers hold all positions.
pub(super) fn find(
    fields: &Fields,
    symbols: Option<&Symbols>,
    stated: &Stated,
) -> Result<(Option<[usize; 2]>, Vec<Position>)> {
    let layout = fields.layout;
    let field_of = |side: Side| if let Side::Field(field) = side { Some(field) } else { None };
    let (board, sides) = match (layout.grid_parts().next(), &layout.parts[0]) {
        (Some(grid), _)
            if grid.layers.is_none()
                && grid.scale == Scale::PLAIN
                && grid.rows != Side::Fixed(1) =>
        {
            (None, [grid.rows, grid.cols].map(field_of))
        }
        (None, Part::Fields { width: 2.. }) if fields.roles[..2] == [Role::Number; 2] => {
            (Some([0, 1]), [Some(0), Some(1)])
        }
        _ => return Ok((None, Vec::new())),
    };
    let finder = Finder { fields, symbols, stated, board, sides };
    let has_columns_first = matches!(sides, [Some(rows), Some(cols)] if cols < rows);
    let readings = [
        (has_columns_first, 1),
        (has_columns_first, 0),
        (!has_columns_first, 1),
        (!has_columns_first, 0),
    ];
    let readings = readings.map(|(is_swapped, from)| finder.read_lines(is_swapped, from));
    let (best, is_ambiguous) = readings
        .iter()
        .rev()
        .max_by_key(|(positions, _)| finder.merit(positions))
        .expect("there are four");
    ensure!(
        !is_ambiguous,
        "on a line with an odd count of numbers, it is not clear which of them are rows and columns"
    );
    let has_unclear_origin =
        best.iter().all(|&position| finder.fits(Position { from: 1 - position.from, ..position }));
    let positions: Vec<Position> =
        best.iter().map(|&position| Position { has_unclear_origin, ..position }).collect();
    Ok((board.filter(|_| !positions.is_empty()), positions))
}

impl Finder<'_> {
    fn fits(&self, position: Position) -> bool {
        let own_sides = [position.row, position.col]
            .into_iter()
            .zip(self.sides)
            .zip(self.sides.into_iter().rev());
        let mut own_sides = own_sides.map(|((field, side), other)| {
            self.stated.allows_coordinate(field, position.from, side, other)
        });
        own_sides.all(|is_allowed| is_allowed)
            && self.fields.layout.words(position.row).next().is_some()
            && self
                .fields
                .layout
                .cases()
                .all(|case| position.cells(case, size_of(case, self.board)).is_some())
    }

    /// More positions are better, and then more that are never on a wall.
    fn merit(&self, positions: &[Position]) -> (usize, usize) {
        let avoids_walls = |position: &&Position| {
            self.symbols.is_some_and(|symbols| {
                symbols.beneath(**position).iter().all(|symbol| !symbols.walls.contains(symbol))
            })
        };
        (positions.len(), positions.iter().filter(avoids_walls).count())
    }

    /// Spare numbers side by side that always lie in the grid. On the line of the grid's size they
    /// are as likely to be parameters, so there it takes four, or a pair in several cases. Also says whether a line has two
    /// such readings.
    fn read_lines(&self, is_swapped: bool, from: i64) -> (Vec<Position>, bool) {
        let mut positions = Vec::new();
        let mut is_ambiguous = false;
        for own in fields_by_part(&self.fields.layout.parts) {
            let is_side = |field: &usize| self.sides.contains(&Some(*field));
            let spare: Vec<usize> = own
                .clone()
                .filter(|field| self.fields.roles[*field] == Role::Number && !is_side(field))
                .collect();
            let may_be_parameters = spare.len() < 4 && own.clone().any(|field| is_side(&field));
            let is_borne_out = spare.len() == 2 && self.fields.layout.cases().count() > 1;
            if spare.len() < 2 || may_be_parameters && !is_borne_out {
                continue;
            }
            let pairs = |numbers: &[usize]| -> Vec<Position> {
                let position = |&[first, second]: &[usize; 2]| {
                    let (row, col) = if is_swapped { (second, first) } else { (first, second) };
                    Position { row, col, from, has_unclear_origin: false }
                };
                numbers
                    .as_chunks()
                    .0
                    .iter()
                    .map(position)
                    .filter(|&position| self.fits(position))
                    .collect()
            };
            let (leading, trailing) = (pairs(&spare), pairs(&spare[spare.len() % 2..]));
            is_ambiguous |=
                leading != trailing && leading.len() > 1 && leading.len() == trailing.len();
            positions.extend(if self.merit(&trailing) > self.merit(&leading) {
                trailing
            } else {
                leading
            });
        }
        (positions, is_ambiguous)
    }
}
