//! The NEON back end, in which a vector is two 128-bit registers. This file is compiled only for
//! targets on which every processor has NEON, but Rust still needs `unsafe` to call its instructions.
#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{Simd, Vector, check_bit, check_lanes, check_shift};

#[derive(Clone, Copy)]
pub(crate) struct Neon;

/// The low half, then the high one.
#[derive(Clone, Copy)]
pub(crate) struct Pair([uint8x16_t; 2]);

/// Runs instructions that touch registers only.
macro_rules! neon {
    ($instructions:expr) => {
        // SAFETY: this module is compiled only where the target always has NEON.
        unsafe { $instructions }
    };
}

/// Applies an expression to both halves, of one pair or of two.
macro_rules! each_half {
    ($($half:ident = $pair:expr),+ => $instructions:expr) => {
        Pair(std::array::from_fn(#[inline(always)] |index| {
            $(let $half = $pair.0[index];)+
            neon!($instructions)
        }))
    };
}

#[inline(always)]
fn half(bytes: &[u8; 16]) -> uint8x16_t {
    // SAFETY: both types are 16 bytes, and any bit pattern is valid in either.
    unsafe { std::mem::transmute::<[u8; 16], uint8x16_t>(*bytes) }
}

#[inline(always)]
fn as_words(half: uint8x16_t) -> uint64x2_t {
    neon!(vreinterpretq_u64_u8(half))
}

#[inline(always)]
fn zero() -> uint8x16_t {
    neon!(vdupq_n_u8(0))
}

/// NEON shifts by the lowest byte of a count, with its sign, so larger counts are lowered first.
#[inline(always)]
fn at_most_64(counts: uint8x16_t) -> int64x2_t {
    let counts = as_words(counts);
    neon!({
        let most = vdupq_n_u64(64);
        vreinterpretq_s64_u64(vbslq_u64(vcgtq_u64(counts, most), most, counts))
    })
}

/// A negative number of places shifts to the right.
#[inline(always)]
fn shift_lanes(pair: Pair, places: i32) -> Pair {
    each_half!(bytes = pair => {
        vreinterpretq_u8_u16(vshlq_u16(vreinterpretq_u16_u8(bytes), vdupq_n_s16(places as i16)))
    })
}

/// The 16 bytes that start `lanes` 16-bit lanes into `low`, and go on in `high`.
#[inline(always)]
fn window(low: uint8x16_t, high: uint8x16_t, lanes: usize) -> uint8x16_t {
    neon!(match lanes {
        0 => low,
        1 => vextq_u8::<2>(low, high),
        2 => vextq_u8::<4>(low, high),
        4 => vextq_u8::<8>(low, high),
        6 => vextq_u8::<12>(low, high),
        7 => vextq_u8::<14>(low, high),
        _ => high,
    })
}

/// The lowest 16 bits of each of eight words.
#[inline(always)]
fn narrow_eight(words: &[u64; 8]) -> uint8x16_t {
    // SAFETY: both types are 64 bytes, and any bit pattern is valid in either.
    let [a, b, c, d] = unsafe { std::mem::transmute::<[u64; 8], [uint16x8_t; 4]>(*words) };
    neon!(vreinterpretq_u8_u16(vuzp1q_u16(vuzp1q_u16(a, b), vuzp1q_u16(c, d))))
}

/// Deals 64 bytes round-robin into four registers.
#[inline(always)]
fn deal(values: &[u16; 32]) -> [uint8x16_t; 4] {
    // SAFETY: the load reads 64 bytes, which is the size of `values`.
    let uint8x16x4_t(a, b, c, d) = unsafe { vld4q_u8(values.as_ptr().cast()) };
    [a, b, c, d]
}

impl Simd for Neon {
    type Vector = Pair;
    const SHUFFLES_BYTES: bool = true;

    #[inline(always)]
    fn words(self, words: [u64; 4]) -> Pair {
        // SAFETY: both types are 32 bytes, and any bit pattern is valid in either.
        Pair(unsafe { std::mem::transmute::<[u64; 4], [uint8x16_t; 2]>(words) })
    }

    #[inline(always)]
    fn bytes(self, bytes: &[u8; 32]) -> Pair {
        let halves = bytes.as_chunks().0;
        self.halves(&halves[0], &halves[1])
    }

    #[inline(always)]
    fn halves(self, low: &[u8; 16], high: &[u8; 16]) -> Pair {
        Pair([half(low), half(high)])
    }

    #[inline(always)]
    fn narrow(self, words: &[u64; 16]) -> Pair {
        let eights = words.as_chunks().0;
        Pair([narrow_eight(&eights[0]), narrow_eight(&eights[1])])
    }

    #[inline(always)]
    fn deal_bytes(self, values: &[u16; 64]) -> [Pair; 4] {
        let parts = values.as_chunks().0;
        let (low, high) = (deal(&parts[0]), deal(&parts[1]));
        std::array::from_fn(|hand| Pair([low[hand], high[hand]]))
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $instruction:ident) => {
        impl $trait for Pair {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each_half!(a = self, b = other => $instruction(a, b))
            }
        }
    };
}
operator!(BitAnd, bitand, vandq_u8);
operator!(BitOr, bitor, vorrq_u8);
operator!(BitXor, bitxor, veorq_u8);

impl Vector for Pair {
    #[inline(always)]
    fn to_words(self) -> [u64; 4] {
        // SAFETY: both types are 32 bytes, and any bit pattern is valid in either.
        unsafe { std::mem::transmute::<[uint8x16_t; 2], [u64; 4]>(self.0) }
    }

    #[inline(always)]
    fn to_bytes(self) -> [u8; 32] {
        // SAFETY: both types are 32 bytes, and any bit pattern is valid in either.
        unsafe { std::mem::transmute::<[uint8x16_t; 2], [u8; 32]>(self.0) }
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        each_half!(kept = self, removed = other => vbicq_u8(kept, removed))
    }

    #[inline(always)]
    fn intersects(self, other: Self) -> bool {
        let [low, high] = (self & other).0;
        neon!(vmaxvq_u32(vreinterpretq_u32_u8(vorrq_u8(low, high)))) != 0
    }

    #[inline(always)]
    fn add_words(self, other: Self) -> Self {
        each_half!(a = self, b = other => vreinterpretq_u8_u64(vaddq_u64(as_words(a), as_words(b))))
    }

    #[inline(always)]
    fn shl_words(self, counts: Self) -> Self {
        each_half!(words = self, counts = counts => {
            vreinterpretq_u8_u64(vshlq_u64(as_words(words), at_most_64(counts)))
        })
    }

    #[inline(always)]
    fn shr_words(self, counts: Self) -> Self {
        each_half!(words = self, counts = counts => {
            vreinterpretq_u8_u64(vshlq_u64(as_words(words), vnegq_s64(at_most_64(counts))))
        })
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        Self([self.0[1], self.0[0]])
    }

    #[inline(always)]
    fn swap_pairs(self) -> Self {
        each_half!(bytes = self => vextq_u8::<8>(bytes, bytes))
    }

    #[inline(always)]
    fn carries(self) -> Self {
        each_half!(bytes = self => {
            vextq_u8::<8>(zero(), vreinterpretq_u8_u64(vshrq_n_u64::<63>(as_words(bytes))))
        })
    }

    #[inline(always)]
    fn mirror_halves(self) -> Self {
        let swapped = self.swap_pairs();
        each_half!(bytes = swapped => vrbitq_u8(vrev64q_u8(bytes)))
    }

    #[inline(always)]
    fn shl_lanes<const BITS: i32>(self) -> Self {
        const { check_shift(BITS) };
        shift_lanes(self, BITS)
    }

    #[inline(always)]
    fn shr_lanes<const BITS: i32>(self) -> Self {
        const { check_shift(BITS) };
        shift_lanes(self, -BITS)
    }

    #[inline(always)]
    fn lanes_higher<const LANES: usize>(self) -> Self {
        const { check_lanes(LANES) };
        let [low, high] = self.0;
        Self([window(zero(), low, 8 - LANES), window(low, high, 8 - LANES)])
    }

    #[inline(always)]
    fn lanes_lower<const LANES: usize>(self) -> Self {
        const { check_lanes(LANES) };
        let [low, high] = self.0;
        Self([window(low, high, LANES), window(high, zero(), LANES)])
    }

    #[inline(always)]
    fn equal_bytes(self, other: Self) -> Self {
        each_half!(a = self, b = other => vceqq_u8(a, b))
    }

    #[inline(always)]
    fn byte_bits<const BIT: i32>(self) -> u32 {
        const { check_bit(BIT) };
        // Each byte that has the bit gets its own weight, and three rounds add them up by eights.
        let weights = half(&[1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128]);
        let [low, high] =
            each_half!(bytes = self => vandq_u8(vtstq_u8(bytes, vdupq_n_u8(1 << BIT)), weights)).0;
        neon!({
            let twos = vpaddq_u8(low, high);
            let fours = vpaddq_u8(twos, twos);
            vgetq_lane_u32::<0>(vreinterpretq_u32_u8(vpaddq_u8(fours, fours)))
        })
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; 16]) -> Self {
        // NEON gives 0 for any index past the table, so only the top bit may stay above the low four.
        each_half!(bytes = self => vqtbl1q_u8(half(table), vandq_u8(bytes, vdupq_n_u8(0x8F))))
    }

    #[inline(always)]
    fn interleave_bytes(self, other: Self) -> [Self; 2] {
        [
            each_half!(a = self, b = other => vzip1q_u8(a, b)),
            each_half!(a = self, b = other => vzip2q_u8(a, b)),
        ]
    }
}
