//! Reads 32 clean sign lines at once, a byte of the register to each.
//!
//! The line ends are found first, and checked to follow stars. The lines are then transposed, so
//! that one vector holds the same column of all of them, and are read from left to right together:
//!
//! ```text
//! line 0   1 1 WL NR *           column 4   W N S ..     each line's heading
//! line 1   1 2 NLF *             column 5   L L F ..     adds an arrow to it
//! line 2   1 3 SF EL *           column 6   _ F _ ..
//! ```

use super::signs::{SLOT_WIDTH, SLOTS};
use crate::simd::{Simd, Vector};

const LINES: usize = 32;
/// `r c `, four groups of three arrows, and the star.
const COLUMNS: usize = 25;
/// The text that one call looks at, which has room for a maze with every arrow on the grid.
const REACH: usize = 2048;
/// A line may be loaded from anywhere within reach.
const TEXT: usize = REACH + 32;
/// Enough for a sign at every intersection.
const MAX_LINES: usize = 3 * LINES;
/// Fewer lines than this are read more quickly one by one.
const FEW_LINES: usize = 3;
/// Few blocks of 64 bytes end more lines than this.
const USUAL_LINES_IN_A_BLOCK: usize = 4;

/// Where each line starts, with room for those that are written in vain.
type Starts = [u32; MAX_LINES + 8];

/// Takes a maze's first sign lines while they are clean, but may stop sooner. `signs` are empty,
/// and get one for each line. Gives the bytes and lines taken.
#[inline(always)]
pub(super) fn read_signs<S: Simd>(
    simd: S,
    window: &[u8],
    signs: &mut [u16; SLOTS],
) -> (usize, usize) {
    let mut padded;
    let text = match window.first_chunk() {
        Some(text) => text,
        None => {
            padded = [0; TEXT];
            padded[..window.len()].copy_from_slice(window);
            &padded
        }
    };
    let mut starts = [0; _];
    let count = match simd.equal_bits(&text_blocks(text)[0], b'\r') {
        0 => find_lines::<S, 1>(simd, text, &mut starts),
        _ => find_lines::<S, 2>(simd, text, &mut starts),
    };
    if count < FEW_LINES {
        return (0, 0);
    }
    let mut taken = 0;
    while taken < count {
        let batch = starts[taken..].first_chunk().expect("a batch is whole");
        let read = read_lines(simd, text, batch);
        let sound = read.well_formed.min(count - taken);
        read.store(simd, sound, signs);
        taken += sound;
        if sound < LINES {
            break;
        }
    }
    // A line that repeats an intersection has overwritten the earlier one.
    if usize::from(signs.iter().map(|&sign| u16::from(sign != 0)).sum::<u16>()) != taken {
        signs.fill(0);
        return (0, 0);
    }
    (starts[taken] as usize, taken)
}

#[inline(always)]
fn text_blocks(text: &[u8; TEXT]) -> &[[u8; 64]] {
    text[..REACH].as_chunks().0
}

/// Counts the lines, from the first on, that have one star and then a line end of `END` bytes.
#[inline(always)]
fn find_lines<S: Simd, const END: usize>(simd: S, text: &[u8; TEXT], starts: &mut Starts) -> usize {
    let mut count = 0;
    // What the last block's stars call for at the start of this one.
    let (mut due_newlines, mut due_returns) = (0, 0);
    for (index, block) in text_blocks(text).iter().enumerate() {
        simd.prefetch(block.as_ptr().wrapping_add(2 * REACH));
        let (stars, newlines) = (simd.equal_bits(block, b'*'), simd.equal_bits(block, b'\n'));
        let mut odd = newlines ^ (stars << END | due_newlines);
        if END == 2 {
            odd |= simd.equal_bits(block, b'\r') ^ (stars << 1 | due_returns);
        }
        (due_newlines, due_returns) = (stars >> (64 - END), stars >> 63);
        let mut ends = newlines & odd.wrapping_sub(1) & !odd;
        let mut next = count + 1;
        count += ends.count_ones() as usize;
        // Writing a fixed number, some of them in vain, saves a wrong guess at the loop's end.
        loop {
            for start in &mut starts[next..][..USUAL_LINES_IN_A_BLOCK] {
                *start = index as u32 * 64 + 1 + ends.trailing_zeros();
                ends &= ends.wrapping_sub(1);
            }
            next += USUAL_LINES_IN_A_BLOCK;
            if ends == 0 || next > MAX_LINES {
                break;
            }
        }
        if odd != 0 || count >= MAX_LINES {
            break;
        }
    }
    count.min(MAX_LINES)
}

/// What each of 32 lines says.
struct Lines<V> {
    /// How many of them, from the first on, are sign lines up to their stars.
    well_formed: usize,
    slots: V,
    /// The two bytes of each sign.
    north_east: V,
    south_west: V,
}

impl<V: Vector> Lines<V> {
    /// Lines from `count` on empty a slot off the grid, so that the loop has a fixed length.
    #[inline(always)]
    fn store<S: Simd<Vector = V>>(&self, simd: S, count: usize, signs: &mut [u16; SLOTS]) {
        static FIRST_BYTES: [[u8; LINES]; 2] = [[0xFF; LINES], [0; LINES]];
        let wanted = FIRST_BYTES.as_flattened()[LINES - count..].first_chunk();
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
                signs[usize::from(slot) % SLOTS] = u16::from_le_bytes(pair);
            }
        }
    }
}

/// Sixteen columns of the lines at `starts`, from column `first` on.
#[inline(always)]
fn transposed<S: Simd>(
    simd: S,
    text: &[u8; TEXT],
    starts: &[u32; LINES],
    first: usize,
) -> [S::Vector; 16] {
    let piece = |line: usize| {
        text[starts[line] as usize % REACH + first..].first_chunk().expect("it is within reach")
    };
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
/// A bit for each heading, in both halves of the byte.
const HEADING_BITS: [u8; 16] = table(&[(b"N", 0x11), (b"E", 0x22), (b"S", 0x44), (b"W", 0x88)]);
const IS_ARROW: [u8; 16] = table(&[(b"FLR", 0xFF)]);
const FORWARD_AND_LEFT: [u8; 16] = table(&[(b"F", 0x0F), (b"L", 0xF0)]);
const RIGHT: [u8; 16] = table(&[(b"R", 0x0F)]);

/// By a set of headings, one turn's bit in the groups of two of them, from heading `first` on.
const fn group_bits(first: usize, turn: usize) -> [u8; 16] {
    let mut table = [0; 16];
    let mut set = 0;
    while set < 16 {
        table[set] = (((set >> first & 1) | (set >> (first + 1) & 1) << 4) << turn) as u8;
        set += 1;
    }
    table
}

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
    heading: V,
    /// The headings that have each turn, in half a byte each.
    forward_and_left: V,
    right: V,
}

impl<V: Vector> Reading<V> {
    #[inline(always)]
    fn take<S: Simd<Vector = V>>(&mut self, simd: S, column: V) {
        // A byte with its top bit set looks nothing up.
        let bytes = column | self.ended;
        self.faults = self.faults | ((bytes.look_up(&TO_KIND) ^ bytes) & self.forbidden);
        self.forbidden = bytes.look_up(&FORBIDDEN_NEXT);
        self.ended = self.forbidden.equal_bytes(simd.splat(0));
        self.heading = (self.heading & bytes.look_up(&IS_ARROW)) | bytes.look_up(&HEADING_BITS);
        self.forward_and_left =
            self.forward_and_left | (self.heading & bytes.look_up(&FORWARD_AND_LEFT));
        self.right = self.right | (self.heading & bytes.look_up(&RIGHT));
    }

    /// The byte of each sign that has heading `FIRST` and the next.
    #[inline(always)]
    fn sign_bytes<S: Simd<Vector = V>, const FIRST: usize>(&self, simd: S) -> V {
        let low_half = simd.splat_byte(0x0F);
        let forward = (self.forward_and_left & low_half).look_up(&const { group_bits(FIRST, 0) });
        let left = (self.forward_and_left.shr_lanes::<4>() & low_half)
            .look_up(&const { group_bits(FIRST, 1) });
        forward | left | self.right.look_up(&const { group_bits(FIRST, 2) })
    }
}

#[inline(always)]
fn read_lines<S: Simd>(simd: S, text: &[u8; TEXT], starts: &[u32; LINES]) -> Lines<S::Vector> {
    let (none, space) = (simd.splat(0), simd.splat_byte(b' '));
    let [row, after_row, col, after_col, groups @ ..] = transposed(simd, text, starts, 0);
    let (row_part, col_part) =
        (row.look_up(&const { times(SLOT_WIDTH) }), col.look_up(&const { times(1) }));
    let digit_faults = (row ^ simd.splat_byte(b'0')) | (col ^ simd.splat_byte(b'0'));
    let faults = (digit_faults & simd.splat_byte(0xF0))
        | (row_part.equal_bytes(none) | col_part.equal_bytes(none))
        | ((after_row ^ space) | (after_col ^ space));
    let forbidden = space.look_up(&FORBIDDEN_NEXT);
    let mut reading = Reading {
        faults,
        forbidden,
        ended: none,
        heading: none,
        forward_and_left: none,
        right: none,
    };
    for column in groups {
        reading.take(simd, column);
    }
    for &column in &transposed(simd, text, starts, 16)[..COLUMNS - 16] {
        reading.take(simd, column);
    }
    let is_sound = reading.faults.equal_bytes(none) & reading.ended;
    Lines {
        well_formed: is_sound.byte_bits::<7>().trailing_ones() as usize,
        // No byte's sum carries.
        slots: row_part.add_words(col_part),
        north_east: reading.sign_bytes::<S, 0>(simd),
        south_west: reading.sign_bytes::<S, 2>(simd),
    }
}
