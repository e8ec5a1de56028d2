//! The judge's exact format and limits for a maze.

use std::sync::LazyLock;

use super::clean::{read_clean_top, read_first_signs, read_more_signs};
use super::signs::{SLOTS, Sign, Turn, slot};
use super::{Abbott, Case, GRID, MAX_JUDGE_NAME};
use crate::grid::geometry::{Cell, Heading};
use crate::problem::built_in::Validate;
use crate::simd::{Backend, with_simd};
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

    /// Clean lines can break the format only by a CR, an empty sign or a repeat, and each of those
    /// makes the text longer than the maze needs.
    fn valid_case(
        text: &[u8],
        backend: Backend,
        case: &mut Case,
        _: &mut Vec<u8>,
    ) -> Option<(usize, usize)> {
        const HEADER: &[u8] = b"\n1 1 N 1 1\n";
        let top = read_clean_top(text, case)?;
        let has_valid_top = top == case.name.len() + HEADER.len()
            && case.name.len() <= MAX_JUDGE_NAME
            && case.name.iter().all(u8::is_ascii_alphanumeric)
            && !text[case.name.len()..top].iter().any(u8::is_ascii_lowercase)
            && GRID.contains(case.start.step(case.heading));
        let (first_bytes, first_lines) = read_first_signs(backend, &text[top..], &mut case.signs);
        let (more_bytes, more_lines) = read_more_signs(&text[top + first_bytes..], &mut case.signs);
        let (bytes, lines) = (first_bytes + more_bytes, first_lines + more_lines);
        let needed = with_simd!(backend, _simd => bytes_needed(case.signs.by_slot()));
        let is_valid =
            has_valid_top && needed == Some(bytes) && text[top + bytes..].starts_with(b"0\n");
        is_valid.then_some((top + bytes + 2, lines + 3))
    }
}

/// The length of the lines that list `signs`. None if an arrow points off the grid.
#[inline(always)]
fn bytes_needed(signs: &[u16; SLOTS]) -> Option<usize> {
    static OFF_THE_GRID: LazyLock<[u16; SLOTS]> = LazyLock::new(|| {
        let mut arrows = [0; SLOTS];
        for cell in GRID.cells() {
            for (heading, turn) in Sign(!0).arrows() {
                if !GRID.contains(cell.step(turn.apply(heading))) {
                    arrows[slot(cell)] |= Sign::arrow(heading, turn).0;
                }
            }
        }
        arrows
    });
    let (mut bytes, mut strays) = (0, 0);
    for (&sign, &forbidden) in signs.iter().zip(&*OFF_THE_GRID) {
        let groups = (sign | sign >> 1 | sign >> 2) & 0x1111;
        let line = u16::from(sign != 0) * b"1 1 *\n".len() as u16;
        bytes += line + 2 * groups.count_ones() as u16 + sign.count_ones() as u16;
        strays |= sign & forbidden;
    }
    (strays == 0).then_some(bytes.into())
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
