//! Operations on single words and small matrices of them.

use crate::simd::{Simd, Vector};

/// A word with its lowest `count` bits set; all of them from 64 up.
#[inline(always)]
pub(crate) const fn low_bits(count: usize) -> u64 {
    if count >= 64 { !0 } else { (1 << count) - 1 }
}

/// The places of a word's set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(place)
    })
}

/// Transposes a square matrix of `N` words, each holding `N` elements of `64 / N` bits, by
/// swapping ever smaller off-diagonal blocks.
#[inline(always)]
pub(crate) fn transpose<const N: usize>(matrix: &mut [u64; N]) {
    // Written out so that every shift, mask and loop bound is a constant.
    swap_blocks::<N, 32>(matrix);
    swap_blocks::<N, 16>(matrix);
    swap_blocks::<N, 8>(matrix);
    swap_blocks::<N, 4>(matrix);
    swap_blocks::<N, 2>(matrix);
    swap_blocks::<N, 1>(matrix);
}

#[inline(always)]
fn swap_blocks<const N: usize, const BITS: usize>(matrix: &mut [u64; N]) {
    let rows = BITS * N / 64;
    if rows == 0 {
        return;
    }
    let low_blocks = u64::MAX / ((1 << BITS) + 1);
    for band in matrix.chunks_exact_mut(2 * rows) {
        let (upper, lower) = band.split_at_mut(rows);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let difference = (*upper >> BITS ^ *lower) & low_blocks;
            *upper ^= difference << BITS;
            *lower ^= difference;
        }
    }
}

/// Transposes four matrices of 64x64 bits, one in each word of the vectors.
#[inline(always)]
pub(super) fn transpose_four<S: Simd>(simd: S, matrices: &mut [S::Vector; 64]) {
    swap_four_blocks::<S, 32>(simd, matrices);
    swap_four_blocks::<S, 16>(simd, matrices);
    swap_four_blocks::<S, 8>(simd, matrices);
    swap_four_blocks::<S, 4>(simd, matrices);
    swap_four_blocks::<S, 2>(simd, matrices);
    swap_four_blocks::<S, 1>(simd, matrices);
}

#[inline(always)]
fn swap_four_blocks<S: Simd, const BITS: usize>(simd: S, matrices: &mut [S::Vector; 64]) {
    let (low_blocks, count) = (simd.splat(u64::MAX / ((1 << BITS) + 1)), simd.splat(BITS as u64));
    for band in matrices.chunks_exact_mut(2 * BITS) {
        let (upper, lower) = band.split_at_mut(BITS);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let difference = (upper.shr_words(count) ^ *lower) & low_blocks;
            *upper = *upper ^ difference.shl_words(count);
            *lower = *lower ^ difference;
        }
    }
}

/// Each byte's eight bits as eight bytes of 0 or 1, lowest bit in the lowest byte.
pub(crate) static SPREAD_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte / 2] << 8 | (byte as u64 & 1);
        byte += 1;
    }
    table
};
