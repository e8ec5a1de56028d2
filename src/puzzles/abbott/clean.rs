//! The parser's fast path: lines as a judge writes them, with any spaces after them. It refuses anything else without
//! saying why, and the general path then has its turn.

use std::cell::RefCell;

use super::columns::{self, Scratch};
use super::signs::{Sign, Signs, Turn};
use super::{Case, GRID, MAX_PRODUCT_NAME};
use crate::grid::geometry::{Cell, Heading};
use crate::simd::{Backend, Simd, with_simd};
use crate::text::clean_line_end;

#[inline(always)]
fn clean_cell(row: u8, col: u8) -> Option<Cell> {
    let cell = Cell::new(usize::from(row.wrapping_sub(b'1')), usize::from(col.wrapping_sub(b'1')));
    GRID.contains(cell).then_some(cell)
}

/// Takes the name and the header, and gives their length.
pub(super) fn read_clean_top(window: &[u8], case: &mut Case) -> Option<usize> {
    let name = &window
        [..window.iter().take(MAX_PRODUCT_NAME).position(|byte| !byte.is_ascii_graphic())?];
    let header = name.len() + clean_line_end(&window[name.len()..])?;
    let [row, b' ', col, b' ', heading, b' ', goal_row, b' ', goal_col, ref rest @ ..] =
        window[header..]
    else {
        return None;
    };
    if name.is_empty() || name == b"END" {
        return None;
    }
    (case.start, case.goal) = (clean_cell(row, col)?, clean_cell(goal_row, goal_col)?);
    case.heading = Heading::from_letter(heading)?;
    name.clone_into(&mut case.name);
    Some(window.len() - rest.len() + clean_line_end(rest)?)
}

/// The most that a clean line's reader looks at.
const LOOKAHEAD: usize = 40;

/// Replaces `signs` by those of a maze's first lines, while they are clean. Gives the bytes and
/// lines taken, which may be none.
pub(super) fn read_first_signs(
    backend: Backend,
    window: &[u8],
    signs: &mut Signs,
) -> (usize, usize) {
    thread_local!(static SCRATCH: RefCell<Scratch> = const { RefCell::new(Scratch::EMPTY) });
    let length = SCRATCH.with_borrow_mut(
        |scratch| with_simd!(backend, simd => in_columns(simd, window, scratch, signs)),
    );
    if length.is_none() {
        *signs = Signs::NONE;
    }
    (length.unwrap_or(0), signs.count())
}

/// Where bytes cannot be shuffled, lines are quicker one by one.
#[inline(always)]
fn in_columns<S: Simd>(
    simd: S,
    window: &[u8],
    scratch: &mut Scratch,
    signs: &mut Signs,
) -> Option<usize> {
    if S::SHUFFLES_BYTES { columns::read_signs(simd, window, scratch, signs) } else { None }
}

/// Adds sign lines one by one while they are clean. Gives the bytes and lines taken.
pub(super) fn read_more_signs(window: &[u8], signs: &mut Signs) -> (usize, usize) {
    let (mut taken, mut lines) = (0, 0);
    while let Some(&[row, b' ', col, b' ', ref groups @ ..]) =
        window[taken..].first_chunk::<LOOKAHEAD>()
        && let Some(cell) = clean_cell(row, col)
        && let Some((sign, star)) = read_groups(groups)
        && let Some(line_end) = clean_line_end(&groups[star + 1..])
    {
        signs.add(cell, sign);
        taken += 4 + star + 1 + line_end;
        lines += 1;
    }
    (taken, lines)
}

/// Reads `WLF NR ER *`: the sign, and where its `*` is.
#[inline(always)]
fn read_groups(text: &[u8; LOOKAHEAD - 4]) -> Option<(Sign, usize)> {
    /// A heading's first bit in a sign, and a turn's bit in a group; 0 for any other byte.
    static BITS: [(u16, u16); 256] = {
        let mut table = [(0, 0); 256];
        let mut index = 0;
        while index < 4 {
            table[Heading::ALL[index].letter() as usize].0 = 1 << (4 * index);
            table[Turn::ALL[index % 3].letter() as usize].1 = 1 << (index % 3);
            index += 1;
        }
        table
    };
    let (mut sign, mut at) = (0, 0);
    loop {
        let group: &[u8; 5] = text[at..].first_chunk()?;
        let [(heading, _), (_, first), (_, second), (_, third), _] =
            group.map(|byte| BITS[usize::from(byte)]);
        let third = if second == 0 { 0 } else { third };
        let length = 2 + usize::from(second != 0) + usize::from(third != 0);
        if heading == 0 || first == 0 || group[length] != b' ' {
            return (group[0] == b'*').then_some((Sign(sign), at));
        }
        sign |= heading * (first | second | third);
        at += length + 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Signs of every length, at the first `count` intersections.
    fn sign_lines(count: usize, line_end: &str) -> Vec<u8> {
        let groups = ["NFLR ELRF SRFL WFRL", "WL", "SF NRL", "EFR WLF NL", "NR EL SFLR WF"];
        let line = |(cell, groups): (Cell, &&str)| {
            format!("{} {} {groups} *{line_end}", cell.row + 1, cell.col + 1).into_bytes()
        };
        GRID.cells().take(count).zip(groups.iter().cycle()).flat_map(line).collect()
    }

    /// Gives the lines that were read in columns, and checks them against those read one by one.
    fn lines_in_columns(backend: Backend, lines: &[u8]) -> usize {
        let text = [lines, b"0\n", &[b'\n'; LOOKAHEAD]].concat();
        let (mut signs, mut expected) = (Signs::NONE, Signs::NONE);
        let taken = read_first_signs(backend, &text, &mut signs);
        if taken != (0, 0) {
            assert_eq!(taken, read_more_signs(&text, &mut expected), "{}", text.escape_ascii());
        }
        assert_eq!(signs, expected, "{}", text.escape_ascii());
        taken.1
    }

    #[test]
    fn columns_take_every_clean_maze_and_misread_no_damaged_one() {
        let is_portable = |backend: &Backend| matches!(backend, Backend::Portable);
        for backend in Backend::available().into_iter().filter(|backend| !is_portable(backend)) {
            for line_end in ["\n", "\r\n", " \n", " \r\n"] {
                for count in 3..=GRID.area() {
                    assert_eq!(lines_in_columns(backend, &sign_lines(count, line_end)), count);
                }
                let clean = sign_lines(6, line_end);
                for place in 0..clean.len() {
                    for byte in 0..=u8::MAX {
                        let damaged = [&clean[..place], &[byte], &clean[place + 1..]].concat();
                        lines_in_columns(backend, &damaged);
                    }
                }
            }
        }
    }
}
