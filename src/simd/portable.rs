//! The back end for any processor: four ordinary words.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{Simd, Vector, check_bit, check_lanes, check_shift};

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const EACH_LANE: u64 = 0x0001_0001_0001_0001;

#[derive(Clone, Copy)]
pub(crate) struct Portable;

#[derive(Clone, Copy)]
pub(crate) struct Words([u64; 4]);

impl Words {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|index| combine(self.0[index], other.0[index])))
    }

    /// Word `index`, with zeros beyond both ends.
    #[inline(always)]
    fn word(self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }
}

impl Simd for Portable {
    type Vector = Words;
    const SHUFFLES_BYTES: bool = false;

    #[inline(always)]
    fn words(self, words: [u64; 4]) -> Words {
        Words(words)
    }

    #[inline(always)]
    fn bytes(self, bytes: &[u8; 32]) -> Words {
        Words(from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index])))
    }

    #[inline(always)]
    fn halves(self, low: &[u8; 16], high: &[u8; 16]) -> Words {
        self.bytes(&from_fn(|index| [low, high][index / 16][index % 16]))
    }

    #[inline(always)]
    fn narrow(self, words: &[u64; 16]) -> Words {
        Words(from_fn(|index| {
            let [a, b, c, d] = words.as_chunks().0[index];
            a | b << 16 | c << 32 | d << 48
        }))
    }

    #[inline(always)]
    fn deal_bytes(self, values: &[u16; 64]) -> [Words; 4] {
        from_fn(|hand| {
            self.bytes(&from_fn(|round| values[2 * round + hand / 2].to_le_bytes()[hand % 2]))
        })
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident) => {
        impl $trait for Words {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        }
    };
}
operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl Vector for Words {
    #[inline(always)]
    fn to_words(self) -> [u64; 4] {
        self.0
    }

    #[inline(always)]
    fn to_bytes(self) -> [u8; 32] {
        from_fn(|index| (self.0[index / 8] >> (index % 8 * 8)) as u8)
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self.zip(other, |kept, removed| kept & !removed)
    }

    #[inline(always)]
    fn intersects(self, other: Self) -> bool {
        let [a, b, c, d] = (self & other).0;
        a | b | c | d != 0
    }

    #[inline(always)]
    fn add_words(self, other: Self) -> Self {
        self.zip(other, u64::wrapping_add)
    }

    #[inline(always)]
    fn shl_words(self, counts: Self) -> Self {
        self.zip(counts, |word, count| word.unbounded_shl(count.min(64) as u32))
    }

    #[inline(always)]
    fn shr_words(self, counts: Self) -> Self {
        self.zip(counts, |word, count| word.unbounded_shr(count.min(64) as u32))
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        Self(from_fn(|index| self.0[index ^ 2]))
    }

    #[inline(always)]
    fn swap_pairs(self) -> Self {
        Self(from_fn(|index| self.0[index ^ 1]))
    }

    #[inline(always)]
    fn carries(self) -> Self {
        Self([0, self.0[0] >> 63, 0, self.0[2] >> 63])
    }

    #[inline(always)]
    fn mirror_halves(self) -> Self {
        Self(from_fn(|index| self.0[index ^ 1].reverse_bits()))
    }

    #[inline(always)]
    fn shl_lanes<const BITS: i32>(self) -> Self {
        const { check_shift(BITS) };
        Self(self.0.map(|word| (word & (EACH_LANE * (0xFFFF >> BITS))) << BITS))
    }

    #[inline(always)]
    fn shr_lanes<const BITS: i32>(self) -> Self {
        const { check_shift(BITS) };
        Self(self.0.map(|word| word >> BITS & (EACH_LANE * (0xFFFF >> BITS))))
    }

    #[inline(always)]
    fn lanes_higher<const LANES: usize>(self) -> Self {
        const { check_lanes(LANES) };
        let bits = LANES as u32 % 4 * 16;
        Self(from_fn(|index| {
            let from = index.wrapping_sub(LANES / 4);
            self.word(from) << bits | self.word(from.wrapping_sub(1)).unbounded_shr(64 - bits)
        }))
    }

    #[inline(always)]
    fn lanes_lower<const LANES: usize>(self) -> Self {
        const { check_lanes(LANES) };
        let bits = LANES as u32 % 4 * 16;
        Self(from_fn(|index| {
            let from = index + LANES / 4;
            self.word(from) >> bits | self.word(from + 1).unbounded_shl(64 - bits)
        }))
    }

    #[inline(always)]
    fn equal_bytes(self, other: Self) -> Self {
        self.zip(other, |a, b| {
            // Adding 0x7F carries into a byte's top bit unless its low seven bits are zero.
            let low_seven = EACH_BYTE * 0x7F;
            let differs = (((a ^ b) & low_seven) + low_seven) | (a ^ b);
            (!differs >> 7 & EACH_BYTE) * 0xFF
        })
    }

    #[inline(always)]
    fn byte_bits<const BIT: i32>(self) -> u32 {
        const { check_bit(BIT) };
        // The multiplier lands each byte's bit on its own place in the top byte.
        let gather =
            |word: u64| ((word >> BIT & EACH_BYTE).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        u32::from_le_bytes(self.0.map(gather))
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; 16]) -> Self {
        let entry = |byte: u8| if byte < 0x80 { table[usize::from(byte % 16)] } else { 0 };
        Portable.bytes(&self.to_bytes().map(entry))
    }

    #[inline(always)]
    fn interleave_bytes(self, other: Self) -> [Self; 2] {
        let sources = [self.to_bytes(), other.to_bytes()];
        from_fn(|word| {
            Portable.bytes(&from_fn(|index| {
                sources[index % 2][index / 16 * 16 + word * 8 + index % 16 / 2]
            }))
        })
    }
}
