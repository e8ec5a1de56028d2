//! The judge's exact format and limits for a grid.

use super::{Case, Robot};
use crate::grid::geometry::Size;
use crate::problem::Puzzle;
use crate::problem::built_in::{Parse, Validate};
use crate::problem::reader::Found;
use crate::simd::Backend;
use crate::text::strict::Violations;
use crate::text::{Input, Line};

impl Validate for Robot {
    fn validate(_: &Case, lines: &[Line], violations: &mut Violations) {
        let Some((&header, rows)) = lines.split_first() else { return };
        for side in header.words() {
            violations.check_number(header, side, Self::JUDGE_SIDES, "a side");
        }
        rows.iter().for_each(|&row| violations.check_grid_row(row));
    }

    /// A grid has one spelling, so a valid one is written back as it was.
    fn valid_case(
        text: &[u8],
        backend: Backend,
        case: &mut Case,
        written: &mut Vec<u8>,
    ) -> Option<(usize, usize)> {
        let mut input = Input::from_text(text);
        input.backend = backend;
        Self::read_into(&mut input, case).ok().filter(|&found| found == Found::Case)?;
        let Size { rows, cols } = case.size();
        if !Self::JUDGE_SIDES.contains(&rows) || !Self::JUDGE_SIDES.contains(&cols) {
            return None;
        }
        written.clear();
        Self::write_case(case, written);
        text.starts_with(written).then_some((written.len(), 1 + rows))
    }
}
