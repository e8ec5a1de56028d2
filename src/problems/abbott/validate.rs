//! The judge's exact format and limits for a maze.

use super::signs::Turn;
use super::{Abbott, Case, GRID, MAX_JUDGE_NAME};
use crate::grid::geometry::{Cell, Heading};
use crate::problems::built_in::Validate;
use crate::text::strict::Violations;
use crate::text::{Line, Word};

impl Validate for Abbott {
    fn validate(case: &Case, lines: &[Line], violations: &mut Violations) {
        let [name_line, header, signs @ ..] = lines else { return };
        let name = name_line.trimmed();
        if let Some(at) = name.text.iter().position(|byte| !byte.is_ascii_alphanumeric()) {
            violations
                .add(name_line.unknown_character(name.offset + at, "a name of letters and digits"));
        }
        if name.text.len() > MAX_JUDGE_NAME {
            violations.add(
                name_line.expected(name, &format!("a name of at most {MAX_JUDGE_NAME} characters")),
            );
        }
        for line in &lines[1..] {
            violations.check_upper_case(*line);
            for number in line.words().filter(|word| word.number().is_some()) {
                violations.check_number(*line, number, 0..=GRID.rows, "a number");
            }
        }
        if !GRID.contains(case.start.step(case.heading)) {
            let heading = header.words().nth(2).unwrap_or_default();
            violations.add(header.expected(heading, "a first step that stays on the 9x9 grid"));
        }
        let mut listed = [None; GRID.area()];
        for &line in signs {
            let words: Vec<Word> = line.words().collect();
            let [row, col, ref groups @ .., star] = words[..] else { continue };
            let (Some(row_number), Some(col_number)) = (row.number(), col.number()) else {
                continue;
            };
            let cell = Cell::new(row_number - 1, col_number - 1);
            if let Some(earlier) = listed[GRID.index(cell)].replace(line.number) {
                violations.add(line.error(
                    row.offset,
                    format!("expected {cell} once, but line {earlier} has it too"),
                ));
            }
            if groups.is_empty() {
                violations.add(line.expected(star, "a heading and its arrows"));
            }
            check_groups(line, cell, groups, violations);
        }
    }
}

fn check_groups(line: Line, cell: Cell, groups: &[Word], violations: &mut Violations) {
    let mut listed = [false; 4];
    // Past five of either there is a repeat already, and a hostile line could have a million.
    for &group in groups.iter().take(5) {
        let Some(heading) = Heading::from_letter(group.text[0]) else { continue };
        if std::mem::replace(&mut listed[heading as usize], true) {
            violations.add(line.unknown_character(group.offset, "each heading once in a sign"));
        }
        if group.text.len() == 1 {
            violations.add(line.expected(group, "1 to 3 arrows after a heading"));
        }
        let mut drawn = [false; 3];
        for (offset, &letter) in (group.offset..).zip(group.text).skip(1).take(5) {
            let Some(turn) = Turn::from_letter(letter) else { continue };
            if std::mem::replace(&mut drawn[turn as usize], true) {
                violations.add(line.unknown_character(offset, "each arrow once in a group"));
            } else if !GRID.contains(cell.step(turn.apply(heading))) {
                violations
                    .add(line.unknown_character(offset, "an arrow that stays on the 9x9 grid"));
            }
        }
    }
}
