//! One 256-bit vector interface with a back end for each processor, chosen at run time.
//!
//! Code that is generic over [`Simd`] must be `#[inline(always)]` all the way down from
//! [`with_simd`]: only then is it compiled with the back end's instructions.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod portable;

use std::ops::{BitAnd, BitOr, BitXor};
use std::sync::LazyLock;

#[cfg(target_arch = "x86_64")]
pub(crate) use self::avx2::{Avx2, with_avx2};
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
use self::neon::Neon;
pub(crate) use self::portable::Portable;

/// Proof that a back end's instructions are present, and the source of its vectors.
pub(crate) trait Simd: Copy {
    type Vector: Vector;
    /// Whether [`Vector::look_up`] is one instruction and not a loop.
    const SHUFFLES_BYTES: bool;

    fn words(self, words: [u64; 4]) -> Self::Vector;
    fn bytes(self, bytes: &[u8; 32]) -> Self::Vector;
    fn halves(self, low: &[u8; 16], high: &[u8; 16]) -> Self::Vector;
    /// Sixteen words, each below 65,536, as sixteen 16-bit lanes.
    fn narrow(self, words: &[u64; 16]) -> Self::Vector;
    /// Deals the 128 bytes of `values` round-robin into four vectors.
    fn deal_bytes(self, values: &[u16; 64]) -> [Self::Vector; 4];

    /// Asks for the memory at `address` ahead of its use. Any address will do.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}

    /// A bit for each of 64 bytes that is `wanted`.
    #[inline(always)]
    fn equal_bits(self, bytes: &[u8; 64], wanted: u8) -> u64 {
        let (halves, wanted) = (bytes.as_chunks().0, self.splat_byte(wanted));
        let low = self.bytes(&halves[0]).equal_bytes(wanted).byte_bits::<7>();
        let high = self.bytes(&halves[1]).equal_bytes(wanted).byte_bits::<7>();
        u64::from(low) | u64::from(high) << 32
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        self.words([word; 4])
    }

    #[inline(always)]
    fn splat_byte(self, byte: u8) -> Self::Vector {
        self.splat(u64::from_le_bytes([byte; 8]))
    }
}

/// 256 bits, seen as bytes, 16-bit lanes, words or 128-bit halves, always lowest first.
pub(crate) trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    fn to_words(self) -> [u64; 4];
    fn to_bytes(self) -> [u8; 32];
    /// `self & !other`.
    fn without(self, other: Self) -> Self;
    fn intersects(self, other: Self) -> bool;

    fn add_words(self, other: Self) -> Self;
    /// Shifts each word by its own count; 64 or more clears it.
    fn shl_words(self, counts: Self) -> Self;
    fn shr_words(self, counts: Self) -> Self;
    /// Words `[a, b, c, d]` become `[c, d, a, b]`.
    fn swap_halves(self) -> Self;
    /// Words `[a, b, c, d]` become `[b, a, d, c]`.
    fn swap_pairs(self) -> Self;
    /// The top bit of each half's low word, as the lowest bit of its high word.
    fn carries(self) -> Self;
    /// Reverses the 128 bits of each half.
    fn mirror_halves(self) -> Self;

    /// Shifts the bits within each 16-bit lane, by 0 to 15 places.
    fn shl_lanes<const BITS: i32>(self) -> Self;
    fn shr_lanes<const BITS: i32>(self) -> Self;
    /// Moves every 16-bit lane 1, 2, 4 or 8 places higher.
    fn lanes_higher<const LANES: usize>(self) -> Self;
    fn lanes_lower<const LANES: usize>(self) -> Self;

    /// 0xFF in each byte where the two agree.
    fn equal_bytes(self, other: Self) -> Self;
    /// Bit `BIT`, from 0 to 7, of every byte.
    fn byte_bits<const BIT: i32>(self) -> u32;
    /// Replaces each byte by the entry for its low four bits, or by 0 if its top bit is set.
    fn look_up(self, table: &[u8; 16]) -> Self;
    /// Within each half, the bytes of the two by turns: first those of its low word, then its high.
    fn interleave_bytes(self, other: Self) -> [Self; 2];

    #[inline(always)]
    fn any(self) -> bool {
        self.intersects(self)
    }
}

/// Gives bit `BIT` of each of 64 bytes.
#[inline(always)]
pub(crate) fn bit_plane<V: Vector, const BIT: i32>(bytes: [V; 2]) -> u64 {
    u64::from(bytes[0].byte_bits::<BIT>()) | u64::from(bytes[1].byte_bits::<BIT>()) << 32
}

/// Each back end calls these in `const` blocks, so a constant out of its range does not compile.
const fn check_shift(bits: i32) {
    assert!(matches!(bits, 0..16));
}

const fn check_lanes(lanes: usize) {
    assert!(matches!(lanes, 1 | 2 | 4 | 8));
}

const fn check_bit(bit: i32) {
    assert!(matches!(bit, 0..8));
}

#[derive(Clone, Copy)]
pub(crate) enum Backend {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    Neon(Neon),
}

impl Backend {
    /// Every back end that this processor runs, the fastest last.
    pub fn available() -> Vec<Self> {
        let all = [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
            #[cfg(all(
                target_arch = "aarch64",
                target_feature = "neon",
                target_endian = "little"
            ))]
            Some(Self::Neon(Neon)),
        ];
        all.into_iter().flatten().collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Self::Neon(_) => "neon",
        }
    }
}

impl Default for Backend {
    /// The fastest back end, unless `MAZEBENCH_PORTABLE` is set to anything but `0` or nothing.
    fn default() -> Self {
        static CHOSEN: LazyLock<Backend> =
            LazyLock::new(|| match std::env::var_os("MAZEBENCH_PORTABLE") {
                Some(value) if !value.is_empty() && value != "0" => Backend::Portable,
                _ => Backend::available().pop().unwrap_or(Backend::Portable),
            });
        *CHOSEN
    }
}

/// Compiles `$body` once per back end, with `$simd` bound to it, and runs the one for `$backend`.
///
/// Each copy is a function inside the caller, named for its back end. So a profile tells the
/// kernels apart, and no path pays for another's stack frame.
macro_rules! with_simd {
    ($backend:expr, $simd:ident => $body:expr) => {
        match $backend {
            $crate::simd::Backend::Portable => {
                let $simd = $crate::simd::Portable;
                $crate::simd::out_of_line!(portable, $body)
            }
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx2($simd) => $crate::simd::with_avx2!($simd, $body),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            $crate::simd::Backend::Neon($simd) => $crate::simd::out_of_line!(neon, $body),
        }
    };
}

macro_rules! out_of_line {
    ($name:ident, $body:expr) => {{
        #[inline(never)]
        fn $name<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        $name(
            #[inline(always)]
            || $body,
        )
    }};
}
pub(crate) use out_of_line;
pub(crate) use with_simd;

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Calls a method once for each constant.
    macro_rules! with_each {
        ($vector:ident.$method:ident, $($constant:literal)+) => { [$($vector.$method::<$constant>()),+] };
    }

    #[inline(always)]
    fn every_operation<S: Simd>(simd: S, rng: &mut StdRng) -> Vec<[u64; 4]> {
        let a = simd
            .words(std::array::from_fn(|_| (0..5).fold(!0, |word, _| word & rng.random::<u64>())));
        let b = simd.bytes(&std::array::from_fn(|_| rng.random()));
        // Some instructions look at only the low 8 or 32 bits of a count, or take it as signed.
        let beyond = [0, 0, 0, 0, 128, 192, 256, 1 << 32, 1 << 63, u64::MAX - 70];
        let counts = simd
            .words(std::array::from_fn(|_| beyond.choose(rng).unwrap() + rng.random_range(0..70)));
        let one_bit = simd.words(std::array::from_fn(|_| {
            u64::from(rng.random_bool(0.25)) << rng.random_range(0..64)
        }));
        let mut vectors = vec![
            a & b,
            a | b,
            a ^ b,
            a.without(b),
            a.add_words(b),
            b.shl_words(counts),
            b.shr_words(counts),
            b.swap_halves(),
            b.swap_pairs(),
            b.carries(),
            b.mirror_halves(),
            a.equal_bytes(a & b),
            b.look_up(&std::array::from_fn(|_| rng.random())),
            simd.narrow(&std::array::from_fn(|_| rng.random::<u16>().into())),
            simd.halves(&b.to_bytes().as_chunks().0[1], &a.to_bytes().as_chunks().0[0]),
            simd.splat(u64::from(b.intersects(one_bit))),
            simd.splat(
                simd.equal_bits(&std::array::from_fn(|_| *[0, 7, 135].choose(rng).unwrap()), 135),
            ),
        ];
        vectors.extend(with_each!(b.shl_lanes, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15));
        vectors.extend(with_each!(b.shr_lanes, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15));
        vectors.extend(with_each!(b.lanes_higher, 1 2 4 8));
        vectors.extend(with_each!(b.lanes_lower, 1 2 4 8));
        vectors
            .extend(with_each!(b.byte_bits, 0 1 2 3 4 5 6 7).map(|bits| simd.splat(bits.into())));
        vectors.extend(a.interleave_bytes(b));
        vectors.extend(simd.deal_bytes(&std::array::from_fn(|_| rng.random())));
        vectors.into_iter().map(Vector::to_words).collect()
    }

    #[test]
    fn arm_needs_no_flag_for_neon() {
        let names: Vec<&str> = Backend::available().into_iter().map(Backend::name).collect();
        assert_eq!(names.contains(&"neon"), cfg!(target_arch = "aarch64"));
    }

    #[test]
    fn every_back_end_matches_the_portable_one() {
        if Backend::available().len() == 1 {
            // This goes past the test runner's capture.
            let note = b"skipped simd::vector_back_ends: this processor has none\n";
            std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
        }
        for backend in Backend::available() {
            for index in 0..200 {
                let rng = || StdRng::seed_from_u64(index);
                let actual = with_simd!(backend, simd => every_operation(simd, &mut rng()));
                assert_eq!(actual, every_operation(Portable, &mut rng()), "{}", backend.name());
            }
        }
    }
}
