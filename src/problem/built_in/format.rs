//! What may surround the cases of a built-in puzzle. A line that could belong to any of the three
//! is never taken for a title or for stray text, so that no case of any kind is skipped.

use super::Parse;
use crate::problem::Framing;
use crate::problem::reader::Format;
use crate::puzzles::abbott::Abbott;
use crate::puzzles::guard::Guard;
use crate::puzzles::robot::Robot;
use crate::text::Line;
use crate::text::shapes::{opens_any_grid, starts_with_two_numbers};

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
        let is_data = Abbott::is_data(line) || Guard::is_data(line) || Robot::is_data(line);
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
        Abbott::is_header(lines)
            || Guard::is_header(lines)
            || Robot::is_header(lines)
            || opens_any_grid(lines)
    }
}
