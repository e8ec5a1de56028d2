//! The parser's fast path: lines exactly as a judge writes them. It refuses anything else without
//! saying why, and the general path then has its turn.

use super::signs::{SLOTS, Sign, Turn, slot};
use super::{Case, GRID, MAX_PRODUCT_NAME};
use crate::grid::geometry::{Cell, Heading};
use crate::simd::{Simd, Vector};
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

/// Takes sign lines while they are clean. Gives the bytes and lines taken.
#[inline(always)]
pub(super) fn read_clean_signs<S: Simd>(
    simd: S,
    window: &[u8],
    signs: &mut [u16; SLOTS],
) -> (usize, usize) {
    let (mut rest, mut lines) = (window, 0);
    while let Some(&[row, after_row, col, after_col, ref groups @ ..]) =
        rest.first_chunk::<LOOKAHEAD>()
        && let Some(slot) = clean_slot([row, after_row, col, after_col])
        && let Some((sign, star)) =
            (if S::SHUFFLES_BYTES { groups_at_once(simd, groups) } else { groups_in_turn(groups) })
        && let Some(line_end) = clean_line_end(&groups[star + 1..])
    {
        signs[slot % SLOTS] |= sign.0;
        rest = &rest[4 + star + 1 + line_end..];
        lines += 1;
    }
    (window.len() - rest.len(), lines)
}

/// The slot that `r c ` names, with one comparison and one lookup.
#[inline(always)]
fn clean_slot(text: [u8; 4]) -> Option<usize> {
    /// By the low four bits of each digit; 0 is no slot of the grid.
    static BY_DIGITS: [u8; 256] = {
        let mut table = [0; 256];
        let mut index = 0;
        while index < GRID.area() {
            let cell = GRID.cell(index);
            table[(cell.col + 1) * 16 + cell.row + 1] = slot(cell) as u8;
            index += 1;
        }
        table
    };
    let digits = u32::from_le_bytes(text) ^ u32::from_le_bytes(*b"0 0 ");
    let slot = BY_DIGITS[usize::from((digits | digits >> 12) as u8)];
    (digits & !0x000F_000F == 0 && slot != 0).then_some(slot.into())
}

/// A table for [`Vector::look_up`]. The seven letters all differ in their low four bits.
const fn by_low_bits(entries: &[(u8, u8)], otherwise: u8) -> [u8; 16] {
    let mut table = [otherwise; 16];
    let mut index = 0;
    while index < entries.len() {
        table[entries[index].0 as usize % 16] = entries[index].1;
        index += 1;
    }
    table
}

/// Reads `WLF NR ER *` with no loop: the sign, and where its `*` is.
///
/// Masks of the headings, arrows and spaces check the grammar. Then each heading gathers the
/// arrows in the three bytes after it, which cannot reach the next group's, into its own nibble.
#[inline(always)]
fn groups_at_once<S: Simd>(simd: S, text: &[u8; LOOKAHEAD - 4]) -> Option<(Sign, usize)> {
    const HEADINGS: [u8; 16] =
        by_low_bits(&[(b'N', b'N'), (b'E', b'E'), (b'S', b'S'), (b'W', b'W')], 0xFF);
    const ARROWS: [u8; 16] = by_low_bits(&[(b'F', b'F'), (b'L', b'L'), (b'R', b'R')], 0xFF);
    const TURN_BITS: [u8; 16] = by_low_bits(&[(b'F', 0x11), (b'L', 0x22), (b'R', 0x44)], 0);
    const LOW_BYTE: [u8; 16] = by_low_bits(&[(b'N', 0x0F), (b'E', 0xF0)], 0);
    const HIGH_BYTE: [u8; 16] = by_low_bits(&[(b'S', 0x0F), (b'W', 0xF0)], 0);
    static FIRST_BYTES: [[u8; 32]; 2] = [[0xFF; 32], [0; 32]];

    let bytes = simd.bytes(text.first_chunk()?);
    let stars = bytes.equal_bytes(simd.splat_byte(b'*')).byte_bits::<7>();
    let star = stars.trailing_zeros() as usize;
    let (before_star, through_star) =
        (!stars & stars.wrapping_sub(1), stars ^ stars.wrapping_sub(1));
    let headings = bytes.equal_bytes(bytes.look_up(&HEADINGS)).byte_bits::<7>() & before_star;
    let arrows = bytes.equal_bytes(bytes.look_up(&ARROWS)).byte_bits::<7>() & before_star;
    let spaces = bytes.equal_bytes(simd.splat_byte(b' ')).byte_bits::<7>() & before_star;
    let strangers = before_star ^ (headings | arrows | spaces);
    let misplaced = (spaces << 1 | 1) ^ (headings | (stars & through_star));
    let bare_headings = headings << 1 & !arrows;
    let pairs = arrows & arrows << 1;
    if strangers | misplaced | bare_headings | (pairs & pairs << 2) != 0 || stars == 0 {
        return None;
    }

    let turns = simd.bytes(text[1..].first_chunk()?).look_up(&TURN_BITS)
        | simd.bytes(text[2..].first_chunk()?).look_up(&TURN_BITS)
        | simd.bytes(text[3..].first_chunk()?).look_up(&TURN_BITS);
    let turns = turns & simd.bytes(FIRST_BYTES.as_flattened()[32 - star..].first_chunk()?);
    Some((
        Sign((turns & bytes.look_up(&LOW_BYTE)).union_of_bytes(turns & bytes.look_up(&HIGH_BYTE))),
        star,
    ))
}

/// The same, a byte at a time, for processors that cannot shuffle bytes.
#[inline(always)]
fn groups_in_turn(text: &[u8; LOOKAHEAD - 4]) -> Option<(Sign, usize)> {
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
