//! The judge's exact format and limits for a school.

use super::{Case, Guard, MAX_JUDGE_GUARDS};
use crate::problem::Puzzle;
use crate::problem::built_in::Validate;
use crate::text::Line;
use crate::text::strict::Violations;

impl Validate for Guard {
    fn validate(case: &Case, lines: &[Line], violations: &mut Violations) {
        let Some((&header, rest)) = lines.split_first() else { return };
        if let Some([side, count]) = header.exactly() {
            violations.check_number(header, side, Self::JUDGE_SIDES, "a side");
            violations.check_number(header, count, 0..=MAX_JUDGE_GUARDS, "a number of guards");
        }
        for (index, &line) in rest.iter().enumerate() {
            if index < case.size().rows {
                violations.check_grid_row(line);
            } else if let Some([number, _]) = line.exactly() {
                violations.check_number(line, number, 1..=case.guards.len(), "a guard's number");
                violations.check_upper_case(line);
            }
        }
    }
}
