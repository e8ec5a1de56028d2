//! The AVX2 back end. Rust needs `unsafe` to call these instructions from code that also runs on
//! processors without them; `docs/performance.md` has what they gain.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{Simd, Vector, check_bit, check_lanes, check_shift};

/// Exists only on a processor with AVX2 and the bit instructions of its generation.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

/// Made only from an [`Avx2`], so it carries the same proof.
#[derive(Clone, Copy)]
pub(crate) struct Register(__m256i);

/// Runs instructions that touch registers only. For use where an `Avx2` or `Register` is in hand.
macro_rules! avx2 {
    ($instructions:expr) => {
        // SAFETY: the caller holds an `Avx2` or a `Register`, so `Avx2::detect` found AVX2.
        unsafe { $instructions }
    };
}

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

/// Evaluates `$body` in a function that is compiled with the instructions that `$proof` stands for.
macro_rules! with_avx2 {
    ($proof:expr, $body:expr) => {{
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn avx2<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        #[inline(always)]
        #[allow(unsafe_code)]
        fn enter<T>(_: $crate::simd::Avx2, body: impl FnOnce() -> T) -> T {
            // SAFETY: an `Avx2` exists, so `detect` found every feature that `avx2` names.
            unsafe { avx2(body) }
        }
        enter(
            $proof,
            #[inline(always)]
            || $body,
        )
    }};
}
pub(crate) use with_avx2;

/// Gathers bytes 0, 4, 8, ... of a register in its first word, 1, 5, 9, ... in its second, etc.
#[inline(always)]
fn deal_within(simd: Avx2, values: &[u16; 16]) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bit pattern is valid in either.
    let values = unsafe { std::mem::transmute::<[u16; 16], __m256i>(*values) };
    let by_fours =
        simd.bytes(&const { twice([0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15]) });
    avx2!(_mm256_permutevar8x32_epi32(
        _mm256_shuffle_epi8(values, by_fours.0),
        _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)
    ))
}

#[inline(always)]
fn half(bytes: &[u8; 16]) -> __m128i {
    // SAFETY: both types are 16 bytes, and any bit pattern is valid in either.
    unsafe { std::mem::transmute::<[u8; 16], __m128i>(*bytes) }
}

const fn twice(half: [u8; 16]) -> [u8; 32] {
    let mut both = [0; 32];
    let mut index = 0;
    while index < 32 {
        both[index] = half[index % 16];
        index += 1;
    }
    both
}

impl Simd for Avx2 {
    type Vector = Register;
    const SHUFFLES_BYTES: bool = true;

    #[inline(always)]
    fn words(self, words: [u64; 4]) -> Register {
        // SAFETY: both types are 32 bytes, and any bit pattern is valid in either.
        Register(unsafe { std::mem::transmute::<[u64; 4], __m256i>(words) })
    }

    #[inline(always)]
    fn bytes(self, bytes: &[u8; 32]) -> Register {
        // SAFETY: both types are 32 bytes, and any bit pattern is valid in either.
        Register(unsafe { std::mem::transmute::<[u8; 32], __m256i>(*bytes) })
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        // SAFETY: a prefetch is a hint, which reads nothing and cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }

    #[inline(always)]
    fn halves(self, low: &[u8; 16], high: &[u8; 16]) -> Register {
        Register(avx2!(_mm256_set_m128i(half(high), half(low))))
    }

    #[inline(always)]
    fn narrow(self, words: &[u64; 16]) -> Register {
        let fours = words.as_chunks::<4>().0;
        let (a, b) = (self.words(fours[0]).0, self.words(fours[1]).0);
        let (c, d) = (self.words(fours[2]).0, self.words(fours[3]).0);
        Register(avx2!(_mm256_permutevar8x32_epi32(
            _mm256_packus_epi32(_mm256_packus_epi32(a, b), _mm256_packus_epi32(c, d)),
            _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)
        )))
    }

    #[inline(always)]
    fn deal_bytes(self, values: &[u16; 64]) -> [Register; 4] {
        let parts = values.as_chunks::<16>().0;
        let (a, b) = (deal_within(self, &parts[0]), deal_within(self, &parts[1]));
        let (c, d) = (deal_within(self, &parts[2]), deal_within(self, &parts[3]));
        avx2!({
            let (even_ab, odd_ab) = (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
            let (even_cd, odd_cd) = (_mm256_unpacklo_epi64(c, d), _mm256_unpackhi_epi64(c, d));
            [
                Register(_mm256_permute2x128_si256::<0x20>(even_ab, even_cd)),
                Register(_mm256_permute2x128_si256::<0x20>(odd_ab, odd_cd)),
                Register(_mm256_permute2x128_si256::<0x31>(even_ab, even_cd)),
                Register(_mm256_permute2x128_si256::<0x31>(odd_ab, odd_cd)),
            ]
        })
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $instruction:ident) => {
        impl $trait for Register {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(avx2!($instruction(self.0, other.0)))
            }
        }
    };
}
operator!(BitAnd, bitand, _mm256_and_si256);
operator!(BitOr, bitor, _mm256_or_si256);
operator!(BitXor, bitxor, _mm256_xor_si256);

impl Vector for Register {
    #[inline(always)]
    fn to_words(self) -> [u64; 4] {
        // SAFETY: both types are 32 bytes, and any bit pattern is valid in either.
        unsafe { std::mem::transmute::<__m256i, [u64; 4]>(self.0) }
    }

    #[inline(always)]
    fn to_bytes(self) -> [u8; 32] {
        // SAFETY: both types are 32 bytes, and any bit pattern is valid in either.
        unsafe { std::mem::transmute::<__m256i, [u8; 32]>(self.0) }
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(avx2!(_mm256_andnot_si256(other.0, self.0)))
    }

    #[inline(always)]
    fn intersects(self, other: Self) -> bool {
        avx2!(_mm256_testz_si256(self.0, other.0)) == 0
    }

    #[inline(always)]
    fn add_words(self, other: Self) -> Self {
        Self(avx2!(_mm256_add_epi64(self.0, other.0)))
    }

    #[inline(always)]
    fn shl_words(self, counts: Self) -> Self {
        Self(avx2!(_mm256_sllv_epi64(self.0, counts.0)))
    }

    #[inline(always)]
    fn shr_words(self, counts: Self) -> Self {
        Self(avx2!(_mm256_srlv_epi64(self.0, counts.0)))
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        Self(avx2!(_mm256_permute2x128_si256::<0x01>(self.0, self.0)))
    }

    #[inline(always)]
    fn swap_pairs(self) -> Self {
        Self(avx2!(_mm256_shuffle_epi32::<0b01_00_11_10>(self.0)))
    }

    #[inline(always)]
    fn carries(self) -> Self {
        Self(avx2!(_mm256_slli_si256::<8>(_mm256_srli_epi64::<63>(self.0))))
    }

    #[inline(always)]
    fn mirror_halves(self) -> Self {
        const MIRRORED: [u8; 16] = [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15];
        const BACKWARD: [u8; 32] = twice([15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]);
        const MIRRORED_HIGH: [u8; 16] = {
            let mut table = MIRRORED;
            let mut index = 0;
            while index < 16 {
                table[index] <<= 4;
                index += 1;
            }
            table
        };
        let bytes = Self(avx2!(_mm256_shuffle_epi8(self.0, Avx2(()).bytes(&BACKWARD).0)));
        let nibble = Avx2(()).splat_byte(0x0F);
        (bytes & nibble).look_up(&MIRRORED_HIGH)
            | (bytes.shr_lanes::<4>() & nibble).look_up(&MIRRORED)
    }

    #[inline(always)]
    fn shl_lanes<const BITS: i32>(self) -> Self {
        const { check_shift(BITS) };
        Self(avx2!(_mm256_slli_epi16::<BITS>(self.0)))
    }

    #[inline(always)]
    fn shr_lanes<const BITS: i32>(self) -> Self {
        const { check_shift(BITS) };
        Self(avx2!(_mm256_srli_epi16::<BITS>(self.0)))
    }

    #[inline(always)]
    fn lanes_higher<const LANES: usize>(self) -> Self {
        const { check_lanes(LANES) };
        Self(avx2!({
            let by_eight = _mm256_permute2x128_si256::<0x08>(self.0, self.0);
            match LANES {
                1 => _mm256_alignr_epi8::<14>(self.0, by_eight),
                2 => _mm256_alignr_epi8::<12>(self.0, by_eight),
                4 => _mm256_alignr_epi8::<8>(self.0, by_eight),
                _ => by_eight,
            }
        }))
    }

    #[inline(always)]
    fn lanes_lower<const LANES: usize>(self) -> Self {
        const { check_lanes(LANES) };
        Self(avx2!({
            let by_eight = _mm256_permute2x128_si256::<0x81>(self.0, self.0);
            match LANES {
                1 => _mm256_alignr_epi8::<2>(by_eight, self.0),
                2 => _mm256_alignr_epi8::<4>(by_eight, self.0),
                4 => _mm256_alignr_epi8::<8>(by_eight, self.0),
                _ => by_eight,
            }
        }))
    }

    #[inline(always)]
    fn equal_bytes(self, other: Self) -> Self {
        Self(avx2!(_mm256_cmpeq_epi8(self.0, other.0)))
    }

    #[inline(always)]
    fn byte_bits<const BIT: i32>(self) -> u32 {
        const { check_bit(BIT) };
        avx2!(_mm256_movemask_epi8(_mm256_sll_epi16(self.0, _mm_cvtsi32_si128(7 - BIT)))) as u32
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; 16]) -> Self {
        Self(avx2!(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(half(table)), self.0)))
    }

    #[inline(always)]
    fn interleave_bytes(self, other: Self) -> [Self; 2] {
        avx2!([_mm256_unpacklo_epi8(self.0, other.0), _mm256_unpackhi_epi8(self.0, other.0)])
            .map(Self)
    }
}
