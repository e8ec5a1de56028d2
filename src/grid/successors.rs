//! Follows a route through 256 states at one load a step.
//!
//! A search leaves each state's preferred move, one of four, in two bit planes. Reading a move from
//! those takes several shifts, each of which waits for the last. So the planes are spread into a byte
//! per state first, which holds the distance to the next state. The spreading is cheapest if
//! the same bit of every byte goes to one vector, which numbers the states in another order:
//!
//! ```text
//! state   byte * 8 + bit         in the planes
//! place   bit * 32 + byte        in the table
//! ```

use crate::simd::{Simd, Vector};

/// A state, as the table numbers it.
#[derive(Clone, Copy)]
pub(crate) struct Place(u8);

impl Place {
    #[inline(always)]
    pub const fn of(state: usize) -> Self {
        Self((state as u8).rotate_right(3))
    }

    /// The word of the planes that holds it.
    #[inline(always)]
    pub fn word(self) -> usize {
        usize::from(self.0 / 8 % 4)
    }

    #[inline(always)]
    pub fn after(self, jump: u8) -> Self {
        Self(self.0.wrapping_add(jump))
    }
}

/// What each move adds to a place: by the state's bit in its byte, then by its word and the move.
pub(crate) struct Jumps([[u8; 16]; 8]);

impl Jumps {
    /// `offsets` has, by word and move, what is added to a state.
    pub const fn new(offsets: [[isize; 4]; 4]) -> Self {
        let mut jumps = [[0; 16]; 8];
        let mut index = 0;
        while index < 8 * 16 {
            let (bit, word, choice) = (index / 16, index / 4 % 4, index % 4);
            let sum = bit as isize + offsets[word][choice];
            let (bytes_on, new_bit) = (sum.div_euclid(8), sum.rem_euclid(8));
            jumps[bit][index % 16] = ((new_bit - bit as isize) * 32 + bytes_on) as u8;
            index += 1;
        }
        Self(jumps)
    }

    /// The jump that a move makes from a state with this bit, in the first word.
    pub const fn of(&self, bit: usize, choice: usize) -> u8 {
        self.0[bit][choice]
    }
}

pub(crate) struct Successors<S> {
    jumps: &'static Jumps,
    /// The table, or on a back end that cannot shuffle bytes, the two planes.
    bytes: [[u8; 32]; 8],
    _simd: S,
}

impl<S: Simd> Successors<S> {
    /// `low` and `high` hold the two bits of each state's move.
    #[inline(always)]
    pub fn new(simd: S, low: S::Vector, high: S::Vector, jumps: &'static Jumps) -> Self {
        let mut bytes = [[0; 32]; 8];
        if S::SHUFFLES_BYTES {
            let even_bits = simd.splat_byte(0x55);
            let pairs = [
                (low & even_bits) | (high & even_bits).shl_lanes::<1>(),
                low.without(even_bits).shr_lanes::<1>() | high.without(even_bits),
            ];
            let word_numbers = simd.words([0, 4, 8, 12].map(|byte| u64::from_le_bytes([byte; 8])));
            for (parity, mut moves) in pairs.into_iter().enumerate() {
                for bit in [0, 2, 4, 6].map(|even| even + parity) {
                    let keys = (moves & simd.splat_byte(3)) | word_numbers;
                    bytes[bit] = keys.look_up(&jumps.0[bit]).to_bytes();
                    moves = moves.shr_lanes::<2>();
                }
            }
        } else {
            (bytes[0], bytes[1]) = (low.to_bytes(), high.to_bytes());
        }
        Self { jumps, bytes, _simd: simd }
    }

    #[inline(always)]
    pub fn jump_from(&self, place: Place) -> u8 {
        if S::SHUFFLES_BYTES {
            return self.bytes.as_flattened()[usize::from(place.0)];
        }
        let (bit, byte) = (usize::from(place.0 / 32), usize::from(place.0 % 32));
        let choice = (self.bytes[0][byte] >> bit & 1) + 2 * (self.bytes[1][byte] >> bit & 1);
        self.jumps.0[bit][4 * place.word() + usize::from(choice)]
    }
}
