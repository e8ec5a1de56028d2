//! The judge's exact format and limits for a grid.

use super::{Case, Robot};
use crate::problems::built_in::Validate;
use crate::puzzle::Puzzle;
use crate::text::Line;
use crate::text::strict::Violations;

impl Validate for Robot {
    fn validate(_: &Case, lines: &[Line], violations: &mut Violations) {
        let Some((&header, rows)) = lines.split_first() else { return };
        for side in header.words() {
            violations.check_number(header, side, Self::JUDGE_SIDES, "a side");
        }
        rows.iter().for_each(|&row| violations.check_grid_row(row));
    }
}
