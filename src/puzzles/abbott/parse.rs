//! Reads mazes. Lines exactly as a judge writes them take a fast path, and any other line goes to
//! the general one, which alone reports errors.

use super::signs::{Listing, SLOTS, Sign, SignLine, Signs, Turn, slot};
use super::{Abbott, Case, GRID, MAX_PRODUCT_NAME};
use crate::bits::simd::{Simd, Vector, with_simd};
use crate::geometry::{Cell, Heading};
use crate::puzzle::{Found, Parse};
use crate::text::frame::{MAX_TITLES, looks_like_maze_header, starts_with_two_numbers};
use crate::text::{Input, Line, ParseError, Word, clean_line_end, quoted};

const HEADER: &str = "a start row, column and heading, then a goal row and column";

impl Parse for Abbott {
    const LINES_ABOVE_HEADER: usize = 1;

    fn blank() -> Case {
        let (start, goal) = Default::default();
        Case {
            name: Vec::new(),
            start,
            heading: Heading::North,
            goal,
            signs: Signs::NONE,
            listing: Listing::Sorted,
        }
    }

    fn resemblance(lines: &[Line]) -> usize {
        let top = || lines.iter().take(MAX_TITLES + 2);
        let is_sign = |line: &Line| {
            starts_with_two_numbers(*line)
                && line
                    .words()
                    .skip(2)
                    .any(|word| word.text.len() > 1 || word.text[0].is_ascii_alphabetic())
        };
        if top().any(|&line| looks_like_maze_header(line)) {
            return usize::MAX;
        }
        let is_end = |line: &Line| line.trimmed().text.eq_ignore_ascii_case(b"END");
        let has_long_header =
            top().skip(1).any(|line| starts_with_two_numbers(*line) && line.words().count() > 3);
        usize::from(top().any(is_sign))
            + usize::from(has_long_header)
            + usize::from(lines.iter().any(is_end))
    }

    fn opens_case(lines: &[Line]) -> bool {
        // A name may look like a header, but then the header follows it.
        matches!(*lines, [_, header, sign, ..] if looks_like_maze_header(header) && !looks_like_maze_header(sign))
    }

    fn read_case(input: &mut Input, case: &mut Case) -> Result<Found, ParseError> {
        if let Some(bytes) = read_clean_top(input.window(), case) {
            input.advance(bytes, 2);
        } else if read_any_top(input, case)? == Found::End {
            return Ok(Found::End);
        }
        case.signs = Signs::NONE;
        case.listing =
            if input.is_recording() { Listing::Lines(Vec::new()) } else { Listing::Sorted };
        loop {
            let (bytes, lines) = with_simd!(input.backend, simd => case.signs.add_in_bulk(#[inline(always)] |signs| read_clean_signs(simd, input.window(), signs)));
            input.advance(bytes, lines);
            if let [b'0', rest @ ..] = input.window()
                && let Some(line_end) = clean_line_end(rest)
            {
                input.advance(1 + line_end, 1);
                return Ok(Found::Case);
            }
            let line = input.expect_line(|| {
                format!("a sign or the `0` that ends maze {}", quoted(&case.name))
            })?;
            if line.exactly().is_some_and(|[word]| word.number() == Some(0)) {
                return Ok(Found::Case);
            }
            read_any_sign(line, case)?;
        }
    }
}

#[inline(always)]
fn clean_cell(row: u8, col: u8) -> Option<Cell> {
    let cell = Cell::new(usize::from(row.wrapping_sub(b'1')), usize::from(col.wrapping_sub(b'1')));
    GRID.contains(cell).then_some(cell)
}

/// Takes the name and the header, and gives their length.
fn read_clean_top(window: &[u8], case: &mut Case) -> Option<usize> {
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

fn read_any_top(input: &mut Input, case: &mut Case) -> Result<Found, ParseError> {
    let Some(line) = input.next_line()? else { return Ok(Found::End) };
    let name = line.trimmed();
    if name.text.len() > MAX_PRODUCT_NAME {
        return Err(line.expected(name, &format!("a name of at most {MAX_PRODUCT_NAME} bytes")));
    }
    name.text.clone_into(&mut case.name);
    if case.name.eq_ignore_ascii_case(b"END")
        && (case.name == b"END"
            || !input
                .peek(1)
                .first()
                .is_some_and(|&below| starts_with_two_numbers(below) && below.words().count() > 2))
    {
        return Ok(Found::End);
    }
    let line = input.expect_line(|| format!("{HEADER} for maze {}", quoted(&case.name)))?;
    let [row, col, heading, goal_row, goal_col] = line.fields(HEADER)?;
    case.start = read_cell(line, row, col)?;
    case.heading = heading
        .single()
        .and_then(Heading::from_letter)
        .ok_or_else(|| line.expected(heading, "N, E, S or W"))?;
    case.goal = read_cell(line, goal_row, goal_col)?;
    Ok(Found::Case)
}

fn read_cell(line: Line, row: Word, col: Word) -> Result<Cell, ParseError> {
    Ok(Cell::new(
        line.number_in(row, 1..=GRID.rows, "a row")? - 1,
        line.number_in(col, 1..=GRID.cols, "a column")? - 1,
    ))
}

fn read_any_sign(line: Line, case: &mut Case) -> Result<(), ParseError> {
    let mut words = line.words();
    let (Some(row), Some(col), true) = (words.next(), words.next(), starts_with_two_numbers(line))
    else {
        let what =
            format!("a sign's row and column, or the `0` that ends maze {}", quoted(&case.name));
        return Err(line.expected(line.trimmed(), &what));
    };
    let cell = read_cell(line, row, col)?;
    let mut groups = Vec::new();
    let keeps_groups = matches!(case.listing, Listing::Lines(_));
    while let Some(word) = words.next() {
        if word.text == b"*" {
            if let Listing::Lines(lines) = &mut case.listing {
                lines.push(SignLine { cell, groups });
            }
            return words
                .next()
                .map_or(Ok(()), |extra| Err(line.expected(extra, "nothing after the `*`")));
        }
        let heading = Heading::from_letter(word.text[0])
            .ok_or_else(|| line.unknown_character(word.offset, "N, E, S, W or `*`"))?;
        let mut turns = Vec::new();
        for (offset, &letter) in (word.offset..).zip(word.text).skip(1) {
            let turn = Turn::from_letter(letter)
                .ok_or_else(|| line.unknown_character(offset, "L, F, R or a space"))?;
            case.signs.add(cell, Sign::arrow(heading, turn));
            turns.extend(keeps_groups.then_some(turn));
        }
        groups.extend(keeps_groups.then_some((heading, turns)));
    }
    Err(line.error(line.text.len(), "expected the `*` that ends a sign, found the end of the line"))
}

/// The most that a clean line's reader looks at.
const LOOKAHEAD: usize = 40;

/// Takes sign lines while they are clean. Gives the bytes and lines taken.
#[inline(always)]
fn read_clean_signs<S: Simd>(simd: S, window: &[u8], signs: &mut [u16; SLOTS]) -> (usize, usize) {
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
