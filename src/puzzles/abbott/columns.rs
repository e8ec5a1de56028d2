//! Reads 32 clean sign lines at once, a byte of the register to each.
//!
//! The text after each star is copied out as a line. The lines are then transposed, so that one
//! vector holds the same column of all of them, and are read from left to right together:
//!
//! ```text
//! line 0   1 1 WL NR *           column 4   W N S ..     each line's heading
//! line 1   1 2 NLF *             column 5   L L F ..     adds an arrow to it
//! line 2   1 3 SF EL *           column 6   _ F _ ..
//! ```
//!
//! The arrows of two groups are a space and a heading apart. So those of any three columns in a row
//! belong to one heading, and are added to the sign together.

use super::GRID;
use super::signs::{SLOT_WIDTH, SLOTS, Signs};
use crate::simd::{Simd, Vector};

const BATCH: usize = 32;
/// `r c `.
const PLACE_COLUMNS: usize = 4;
/// Four groups of three arrows, and the star.
const GROUP_COLUMNS: usize = 21;
/// The text that one call looks at, which has room for a maze with every arrow on the grid.
const REACH: usize = 35 * 64;
/// A line may start anywhere within reach.
const TEXT: usize = REACH + 1 + size_of::<Line>();
/// Fewer lines than this are read more quickly one by one.
const FEW_LINES: usize = 3;
/// Few blocks of 64 bytes end more lines than this.
const USUAL_LINES_IN_A_BLOCK: usize = 5;
/// The text of a batch seldom takes more blocks than this.
const BLOCKS_IN_A_BATCH: usize = 10;

/// The line end before a line, the line, and whatever follows it.
type Line = [u8; 32];
/// Any byte is a place in it, so that no index needs a check.
type BySlot = [u16; 256];

/// It is kept from maze to maze, since clearing it would take as long as reading ten lines.
#[repr(C, align(32))]
pub(super) struct Scratch {
    lines: [Line; GRID.area().next_multiple_of(BATCH)],
    by_slot: BySlot,
}

impl Scratch {
    pub const EMPTY: Self = Self { lines: [[0; _]; _], by_slot: [0; _] };
}

/// If all of a maze's sign lines are clean, replaces `signs` by theirs and gives their length.
#[inline(always)]
pub(super) fn read_signs<S: Simd>(
    simd: S,
    window: &[u8],
    scratch: &mut Scratch,
    signs: &mut Signs,
) -> Option<usize> {
    let mut padded;
    let text = match window.first_chunk() {
        Some(text) => text,
        None => {
            padded = [b'0'; TEXT];
            padded[..window.len()].copy_from_slice(window);
            &padded
        }
    };
    // The first lines show how all of them end.
    let block = text.first_chunk()?;
    let has_spaces = simd.equal_bits(block, b'*') << 1 & simd.equal_bits(block, b' ') != 0;
    match (has_spaces, simd.equal_bits(block, b'\r')) {
        (false, 0) => read_lines(simd, text, b"\n", scratch, signs),
        (false, _) => read_lines(simd, text, b"\r\n", scratch, signs),
        (true, 0) => read_lines(simd, text, b" \n", scratch, signs),
        (true, _) => read_lines(simd, text, b" \r\n", scratch, signs),
    }
}

#[inline(always)]
fn read_lines<S: Simd, const END: usize>(
    simd: S,
    text: &[u8; TEXT],
    line_end: &[u8; END],
    Scratch { lines, by_slot }: &mut Scratch,
    signs: &mut Signs,
) -> Option<usize> {
    lines[0][..END].copy_from_slice(line_end);
    lines[0][END..].copy_from_slice(&text[..size_of::<Line>() - END]);
    let (count, length) = cut_lines(simd, text, &mut lines[1..])?;
    if count < FEW_LINES || !text[..length].strip_suffix(line_end)?.ends_with(b"*") {
        return None;
    }
    by_slot[..SLOTS].fill(0);
    let mut ahead = text.as_ptr().wrapping_add(2 * REACH);
    for first in (0..count).step_by(BATCH) {
        // A few at a time, since a processor stalls when many loads are on their way.
        for _ in 0..BLOCKS_IN_A_BATCH {
            simd.prefetch(ahead);
            ahead = ahead.wrapping_add(64);
        }
        let batch = Batch::read(simd, lines[first..].first_chunk()?, line_end);
        let wanted = BATCH.min(count - first);
        if batch.well_formed < wanted {
            return None;
        }
        batch.store(simd, wanted, by_slot);
    }
    *signs = Signs::of_slots(by_slot.first_chunk()?);
    // A line that repeats an intersection has overwritten the earlier one.
    (signs.count() == count).then_some(length)
}

/// Copies what follows each star to `lines`, up to the first `0`. Gives the number of stars, and the
/// place of the `0`.
#[inline(always)]
fn cut_lines<S: Simd>(simd: S, text: &[u8; TEXT], lines: &mut [Line]) -> Option<(usize, usize)> {
    let mut count = 0;
    for first in (0..REACH / 64).map(|block| 64 * block) {
        let reach: &[u8; TEXT - REACH + 64] = text[first..].first_chunk()?;
        let block = reach.first_chunk()?;
        let zeros = simd.equal_bits(block, b'0');
        let mut stars = simd.equal_bits(block, b'*') & zeros.wrapping_sub(1);
        let mut next = count;
        count += stars.count_ones() as usize;
        // Copying a fixed number, some of them in vain, saves a wrong guess at the loop's end.
        loop {
            for line in lines.get_mut(next..)?.first_chunk_mut::<USUAL_LINES_IN_A_BLOCK>()? {
                *line = *reach[stars.trailing_zeros() as usize + 1..].first_chunk()?;
                stars &= stars.wrapping_sub(1);
            }
            next += USUAL_LINES_IN_A_BLOCK;
            if stars == 0 {
                break;
            }
        }
        if zeros != 0 {
            return Some((count, first + zeros.trailing_zeros() as usize));
        }
    }
    None
}

/// What each of 32 lines says.
struct Batch<V> {
    /// How many of them, from the first on, are sign lines up to their stars.
    well_formed: usize,
    slots: V,
    /// The two bytes of each sign.
    north_east: V,
    south_west: V,
}

impl<V: Vector> Batch<V> {
    #[inline(always)]
    fn read<S: Simd<Vector = V>, const END: usize>(
        simd: S,
        lines: &[Line; BATCH],
        line_end: &[u8; END],
    ) -> Self {
        let (none, space) = (simd.splat(0), simd.splat_byte(b' '));
        let halves = [transposed(simd, lines, 0), transposed(simd, lines, 1)];
        let (ends, columns) = halves.as_flattened().split_at(END);
        let (place, groups) = columns.split_first_chunk::<PLACE_COLUMNS>().expect("it has 32");
        let [row, after_row, col, after_col] = *place;
        let (row_part, col_part) =
            (row.look_up(&const { times(SLOT_WIDTH) }), col.look_up(&const { times(1) }));
        let digit_faults = (row ^ simd.splat_byte(b'0')) | (col ^ simd.splat_byte(b'0'));
        let mut faults = (digit_faults & simd.splat_byte(0xF0))
            | (row_part.equal_bytes(none) | col_part.equal_bytes(none))
            | ((after_row ^ space) | (after_col ^ space));
        for (&column, &byte) in ends.iter().zip(line_end) {
            faults = faults | (column ^ simd.splat_byte(byte));
        }
        let mut reading = Reading {
            faults,
            forbidden: space.look_up(&FORBIDDEN_NEXT),
            ended: none,
            last_code: none,
            heading: none,
            north_east: none,
            south_west: none,
        };
        // Written out, since in a loop every column would go through memory.
        let threes = groups[..GROUP_COLUMNS].as_chunks().0;
        reading.take(simd, threes[0]);
        reading.take(simd, threes[1]);
        reading.take(simd, threes[2]);
        reading.take(simd, threes[3]);
        reading.take(simd, threes[4]);
        reading.take(simd, threes[5]);
        reading.take(simd, threes[6]);
        let is_sound = reading.faults.equal_bytes(none) & reading.ended;
        Self {
            well_formed: is_sound.byte_bits::<7>().trailing_ones() as usize,
            // No byte's sum carries.
            slots: row_part.add_words(col_part),
            north_east: reading.north_east,
            south_west: reading.south_west,
        }
    }

    /// Lines from `count` on empty a slot off the grid, so that the loop has a fixed length.
    #[inline(always)]
    fn store<S: Simd<Vector = V>>(&self, simd: S, count: usize, by_slot: &mut BySlot) {
        static FIRST_BYTES: [[u8; BATCH]; 2] = [[0xFF; BATCH], [0; BATCH]];
        let wanted = FIRST_BYTES.as_flattened()[BATCH - count..].first_chunk();
        let wanted = simd.bytes(wanted.expect("count is at most 32"));
        let [low, high] = (self.north_east & wanted).interleave_bytes(self.south_west & wanted);
        let bytes = [(self.slots & wanted).to_bytes(), low.to_bytes(), high.to_bytes()];
        // Otherwise the compiler takes each byte from its register, which is slower than a load.
        let [slots, low, high] = std::hint::black_box(&bytes);
        let (low, high) = (low.as_chunks::<16>().0, high.as_chunks::<16>().0);
        for (slots, pairs) in
            slots.as_chunks::<8>().0.iter().zip([&low[0], &high[0], &low[1], &high[1]])
        {
            for (&slot, &pair) in slots.iter().zip(pairs.as_chunks().0) {
                by_slot[usize::from(slot)] = u16::from_le_bytes(pair);
            }
        }
    }
}

/// The sixteen columns of one half of the lines.
#[inline(always)]
fn transposed<S: Simd>(simd: S, lines: &[Line; BATCH], half: usize) -> [S::Vector; 16] {
    let piece = |line: usize| &lines[line].as_chunks().0[half];
    let mut vectors = [simd.splat(0); 16];
    for (line, vector) in vectors.iter_mut().enumerate() {
        *vector = simd.halves(piece(line), piece(line + 16));
    }
    for _ in 0..4 {
        let before = vectors;
        for (index, pair) in vectors.as_chunks_mut().0.iter_mut().enumerate() {
            *pair = before[index].interleave_bytes(before[index + 8]);
        }
    }
    vectors
}

/// A table for [`Vector::look_up`] that gives `value` to each of a group's characters. The nine
/// characters of a sign all differ in their low four bits.
const fn table(groups: &[(&[u8], u8)]) -> [u8; 16] {
    let mut table = [0; 16];
    let mut index = 0;
    while index < groups.len() {
        let (mut characters, value) = groups[index];
        while let [character, rest @ ..] = characters {
            table[*character as usize % 16] = value;
            characters = rest;
        }
        index += 1;
    }
    table
}

const HEADING: u8 = 1;
const ARROW: u8 = 2;
const SPACE: u8 = 4;
const STAR: u8 = 8;

/// Xored with a character of a sign, it gives its kind. Any other keeps some of its high four bits.
const TO_KIND: [u8; 16] = {
    let kinds = table(&[(b"NESW", HEADING), (b"FLR", ARROW), (b" ", SPACE), (b"*", STAR)]);
    let mut to_kind = [0x80; 16];
    let mut characters = b"NESWFLR *".as_slice();
    while let [character, rest @ ..] = characters {
        to_kind[*character as usize % 16] = *character ^ kinds[*character as usize % 16];
        characters = rest;
    }
    to_kind
};
/// The bits that the next character's kind must not have. After the star, anything goes.
const FORBIDDEN_NEXT: [u8; 16] =
    table(&[(b"NESW", !ARROW), (b"FLR", !(ARROW | SPACE)), (b" ", !(HEADING | STAR))]);

/// A heading's number from 1 in the low half of the byte, and a turn's bit in the high half.
const TO_CODE: [u8; 16] =
    table(&[(b"N", 1), (b"E", 2), (b"S", 3), (b"W", 4), (b"F", 0x10), (b"L", 0x20), (b"R", 0x40)]);
/// These three go by the heading of a code. The last two give its part of a byte of the sign.
const IS_NO_HEADING: [u8; 16] = table(&[(&[0], 0xFF)]);
const NORTH_EAST: [u8; 16] = table(&[(&[1], 0x0F), (&[2], 0xF0)]);
const SOUTH_WEST: [u8; 16] = table(&[(&[3], 0x0F), (&[4], 0xF0)]);
/// A set of turns, in both halves of the byte.
const TWICE: [u8; 16] = [0, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0, 0, 0, 0, 0, 0, 0, 0];

/// By a digit, `step` times its value, and 0 unless it is a coordinate.
const fn times(step: usize) -> [u8; 16] {
    let mut table = [0; 16];
    let mut digit = 1;
    while digit <= 9 {
        table[digit] = (digit * step) as u8;
        digit += 1;
    }
    table
}

/// The lines, part of the way along.
struct Reading<V> {
    /// Not zero in a line that has gone wrong.
    faults: V,
    forbidden: V,
    /// 0xFF in a line whose star has passed, and perhaps in one that has gone wrong.
    ended: V,
    last_code: V,
    /// In the low half of each byte.
    heading: V,
    north_east: V,
    south_west: V,
}

impl<V: Vector> Reading<V> {
    /// Checks one column, and gives its codes.
    #[inline(always)]
    fn check<S: Simd<Vector = V>>(&mut self, simd: S, column: V) -> V {
        // A byte with its top bit set looks nothing up.
        let bytes = column | self.ended;
        self.faults = self.faults | ((bytes.look_up(&TO_KIND) ^ bytes) & self.forbidden);
        self.forbidden = bytes.look_up(&FORBIDDEN_NEXT);
        self.ended = self.forbidden.equal_bytes(simd.splat(0));
        bytes.look_up(&TO_CODE)
    }

    #[inline(always)]
    fn take<S: Simd<Vector = V>>(&mut self, simd: S, columns: [V; 3]) {
        let first_two = self.check(simd, columns[0]) | self.check(simd, columns[1]);
        // A heading in the third column has its arrows in the next three.
        let opening = self.last_code | first_two;
        self.last_code = self.check(simd, columns[2]);
        self.heading = opening | (self.heading & opening.look_up(&IS_NO_HEADING));
        // No code has bit 3, so none shifts a top bit into its neighbour.
        let turns = (first_two | self.last_code).shr_lanes::<4>().look_up(&TWICE);
        self.north_east = self.north_east | (turns & self.heading.look_up(&NORTH_EAST));
        self.south_west = self.south_west | (turns & self.heading.look_up(&SOUTH_WEST));
    }
}
