//! What may surround the cases of a built-in puzzle. A line that could belong to any of the three
//! is never taken for a title or for stray text, so that no case of any kind is skipped.

use super::Parse;
use crate::grid::geometry::Heading;
use crate::problem::Framing;
use crate::problem::reader::Format;
use crate::text::Line;
use crate::text::shapes::{is_row_of, opens_any_grid, opens_grid, starts_with_two_numbers};

pub(crate) const ABBOTT_FRAMING: Framing<'static> = Framing::Until("END");
pub(crate) const GUARD_CELLS: &[u8] = b".XEC0123456789";
pub(crate) const ROBOT_CELLS: &[u8] = b".*XNESW";
const GRID_CELLS: [&[u8]; 2] = [GUARD_CELLS, ROBOT_CELLS];

/// Two numbers, a heading and two more numbers, as in the second line of an `abbott` maze.
pub(crate) fn looks_like_maze_header(line: Line) -> bool {
    line.exactly().is_some_and(|[row, col, heading, goal_row, goal_col]| {
        heading.single().and_then(Heading::from_letter).is_some()
            && [row, col, goal_row, goal_col].iter().all(|word| word.number().is_some())
    })
}

pub(super) struct BuiltInFormat {
    framing: Framing<'static>,
    lines_above_header: usize,
    opens_case: fn(&[Line]) -> bool,
}

impl BuiltInFormat {
    pub fn of<P: Parse>() -> Self {
        Self {
            framing: P::FRAMING,
            lines_above_header: P::LINES_ABOVE_HEADER,
            opens_case: P::opens_case,
        }
    }
}

impl Format for BuiltInFormat {
    fn framing(&self) -> Framing<'_> {
        self.framing
    }

    fn may_be_title(&self, line: Line) -> bool {
        let is_data = ABBOTT_FRAMING.is_terminator(line)
            || GRID_CELLS.iter().any(|cells| is_row_of(line, cells));
        !is_data && !starts_with_two_numbers(line)
    }

    fn opens_case(&self, lines: &[Line]) -> bool {
        (self.opens_case)(lines)
    }

    fn opens_data(&self, lines: &[Line]) -> bool {
        lines.get(self.lines_above_header).copied().is_some_and(starts_with_two_numbers)
    }

    /// Each parser refuses more of its own case, and an answer pasted below is only a warning.
    fn continues_data(&self, _line: Line) -> bool {
        false
    }

    fn is_stray_case(&self, lines: &[Line]) -> bool {
        lines.first().copied().is_some_and(looks_like_maze_header)
            || GRID_CELLS.iter().any(|cells| opens_grid(lines, cells))
            || opens_any_grid(lines)
    }
}
