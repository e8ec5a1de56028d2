//! A list of numbers that is kept as bit planes, so that one operation asks a question of 64 of them.
//!
//! ```text
//! cells       .  #  .  A      Which cells are `#`, or 0100011?
//! plane 0     0  1  0  1      plane 0 & plane 1 & !plane 2 & !plane 3 & ...
//! plane 1     1  1  1  0
//! plane 2     1  0  1  0
//! plane 3     1  0  1  0
//! ```
//!
//! The upper bytes that all the numbers share have no planes, so a character takes eight bits.

use std::ops::RangeInclusive;

use super::{low_bits, transpose};
use crate::simd::{Backend, Simd, bit_plane, with_simd};

/// The eight planes of one byte of 64 numbers, the lowest bit first.
type Octet = [u64; 8];

/// Bits in the order of the list, 64 to a word. Those past its end are zero.
pub(crate) type Mask = Vec<u64>;

#[derive(Clone, Debug, Default)]
pub(crate) struct BitPlanes {
    len: usize,
    /// So many of each number's low bytes have planes. It is 0 only for an empty list.
    width: usize,
    /// The bytes above those.
    upper: u32,
    /// There are `width` of these for each 64 numbers. Bits past the end of the list are zero.
    octets: Vec<Octet>,
}

/// Transposes the 8x8 bits of each word.
#[inline(always)]
fn transpose_bits(words: &mut Octet) {
    for (shift, mask) in
        [(7, 0x00AA_00AA_00AA_00AA), (14, 0x0000_CCCC_0000_CCCC), (28, 0xF0F0_F0F0)]
    {
        for word in &mut *words {
            let difference = (*word >> shift ^ *word) & mask;
            *word ^= difference ^ difference << shift;
        }
    }
}

#[inline(always)]
fn to_planes<S: Simd>(simd: S, bytes: &[u8; 64]) -> Octet {
    let halves = bytes.as_chunks().0;
    let both = [simd.bytes(&halves[0]), simd.bytes(&halves[1])];
    [
        bit_plane::<_, 0>(both),
        bit_plane::<_, 1>(both),
        bit_plane::<_, 2>(both),
        bit_plane::<_, 3>(both),
        bit_plane::<_, 4>(both),
        bit_plane::<_, 5>(both),
        bit_plane::<_, 6>(both),
        bit_plane::<_, 7>(both),
    ]
}

#[inline(always)]
fn to_bytes(mut planes: Octet) -> [u8; 64] {
    transpose(&mut planes);
    transpose_bits(&mut planes);
    planes.map(u64::to_le_bytes).as_flattened().try_into().expect("eight words are 64 bytes")
}

/// All ones if `number` has this bit.
#[inline(always)]
fn splat(number: u32, bit: usize) -> u64 {
    u64::from(number >> bit & 1).wrapping_neg()
}

/// Which of 64 numbers are equal to `number` in the bits that have `planes`.
#[inline(always)]
fn equal(planes: &[u64], number: u32) -> u64 {
    !planes.iter().enumerate().fold(0, |differ, (bit, plane)| differ | plane ^ splat(number, bit))
}

/// Which are less than it. A higher bit that differs overrules the lower ones.
#[inline(always)]
fn less(planes: &[u64], number: u32) -> u64 {
    planes.iter().enumerate().fold(0, |less, (bit, plane)| {
        let own = splat(number, bit);
        !plane & own | less & !(plane ^ own)
    })
}

impl BitPlanes {
    /// Makes a list of `len` numbers, which are `set` where `mask` has a bit and `clear` elsewhere.
    pub fn of_two(mask: &[u64], len: usize, set: u32, clear: u32) -> Self {
        let mut list = Self::default();
        list.make_room_for(set, clear);
        list.octets.reserve(mask.len() * list.width);
        for (block, &word) in mask.iter().enumerate() {
            let others = !word & low_bits(len - 64 * block);
            let plane = |bit: usize| word & splat(set, bit) | others & splat(clear, bit);
            let octet = |byte: usize| std::array::from_fn(|bit| plane(8 * byte + bit));
            list.octets.extend((0..list.width).map(octet));
        }
        Self { len, ..list }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The bits of a number that have planes.
    fn low(&self) -> u32 {
        low_bits(8 * self.width) as u32
    }

    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        assert!(index < self.len);
        let byte = |octet: &Octet| {
            (0..8).fold(0, |byte, bit| byte | (octet[bit] >> (index % 64) & 1) << bit) as u32
        };
        let octets = self.octets[index / 64 * self.width..][..self.width].iter();
        self.upper | octets.rev().fold(0, |number, octet| number << 8 | byte(octet))
    }

    #[inline]
    pub fn set(&mut self, index: usize, number: u32) {
        assert!(index < self.len);
        self.make_room_for(number, number);
        let planes = self.octets[index / 64 * self.width..][..self.width].as_flattened_mut();
        for (bit, plane) in planes.iter_mut().enumerate() {
            *plane ^= (*plane ^ splat(number, bit)) & 1 << (index % 64);
        }
    }

    /// Adds planes until every number from the one to the other can be kept.
    #[inline]
    fn make_room_for(&mut self, one: u32, other: u32) {
        if self.width == 0 {
            (self.width, self.upper) = (1, one & !0xFF);
        }
        while (one ^ self.upper | other ^ self.upper) > self.low() {
            self.widen();
        }
    }

    #[cold]
    fn widen(&mut self) {
        let mut wider = Vec::with_capacity(2 * self.octets.len());
        for (block, octets) in self.octets.chunks(self.width).enumerate() {
            let used = low_bits(self.len - 64 * block);
            wider.extend_from_slice(octets);
            wider.push(std::array::from_fn(|bit| used & splat(self.upper, 8 * self.width + bit)));
        }
        (self.octets, self.width) = (wider, self.width + 1);
        self.upper &= !self.low();
    }

    /// Appends up to 64 numbers, given the planes of each of their bytes.
    #[inline(always)]
    fn append(&mut self, count: usize, octet_of: impl Fn(usize) -> Octet) {
        let (first, shift) = (self.len / 64 * self.width, self.len % 64);
        self.len += count;
        self.octets.resize(self.len.div_ceil(64) * self.width, [0; 8]);
        for byte in 0..self.width {
            let planes = octet_of(byte).map(|plane| plane & low_bits(count));
            let begun = &mut self.octets[first + byte];
            *begun = std::array::from_fn(|bit| begun[bit] | planes[bit] << shift);
            if shift + count > 64 {
                self.octets[first + self.width + byte] = planes.map(|plane| plane >> (64 - shift));
            }
        }
    }

    pub fn extend_from_bytes(&mut self, bytes: &[u8]) {
        self.make_room_for(0, 0xFF);
        let (whole, rest) = bytes.as_chunks();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        let last = Some((&last, rest.len())).filter(|_| !rest.is_empty());
        with_simd!(Backend::default(), simd => {
            for (chunk, count) in whole.iter().map(|chunk| (chunk, 64)).chain(last) {
                let planes = to_planes(simd, chunk);
                self.append(count, |byte| if byte == 0 { planes } else { [0; 8] });
            }
        })
    }

    /// Gives the numbers 64 at a time, with zeros after the last, if each has been a byte.
    pub fn as_bytes(&self) -> Option<impl Iterator<Item = [u8; 64]>> {
        (self.width <= 1 && self.upper == 0).then(|| self.octets.iter().copied().map(to_bytes))
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let numbers = |octets: &[Octet]| {
            let mut numbers = [self.upper; 64];
            for (byte, &octet) in octets.iter().enumerate() {
                for (number, part) in numbers.iter_mut().zip(to_bytes(octet)) {
                    *number |= u32::from(part) << (8 * byte);
                }
            }
            numbers
        };
        self.octets.chunks(self.width.max(1)).flat_map(numbers).take(self.len)
    }

    /// Marks the numbers that lie in any of `ranges`.
    pub fn within(&self, ranges: impl Iterator<Item = RangeInclusive<u32>>) -> Mask {
        let mut mask = vec![0; self.len.div_ceil(64)];
        for range in ranges {
            let least = self.upper.max(*range.start());
            let most = (self.upper | self.low()).min(*range.end());
            if least == most {
                self.mark(&mut mask, |planes| equal(planes, least));
            } else if least < most {
                self.mark(&mut mask, |planes| {
                    !less(planes, least) & (less(planes, most) | equal(planes, most))
                });
            }
        }
        if let Some((last, before)) = mask.split_last_mut() {
            *last &= low_bits(self.len - 64 * before.len());
        }
        mask
    }

    #[inline(always)]
    fn mark(&self, mask: &mut [u64], test: impl Fn(&[u64]) -> u64) {
        if self.width <= 1 {
            // With a fixed number of planes, the test is unrolled.
            mask.iter_mut().zip(&self.octets).for_each(|(word, octet)| *word |= test(octet));
        } else {
            for (word, octets) in mask.iter_mut().zip(self.octets.chunks(self.width)) {
                *word |= test(octets.as_flattened());
            }
        }
    }
}

impl Extend<u32> for BitPlanes {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, numbers: I) {
        let mut append = |numbers: &[u32; 64], count: usize| {
            let all = || numbers[..count].iter();
            self.make_room_for(all().fold(!0, |a, b| a & b), all().fold(0, |a, b| a | b));
            self.append(count, |byte| {
                let bytes = numbers.map(|each| (each >> (8 * byte)) as u8);
                with_simd!(Backend::default(), simd => to_planes(simd, &bytes))
            });
        };
        let (mut waiting, mut count) = ([0; 64], 0);
        numbers.into_iter().for_each(|number| {
            waiting[count] = number;
            count = (count + 1) % 64;
            if count == 0 {
                append(&waiting, 64);
            }
        });
        if count > 0 {
            append(&waiting, count);
        }
    }
}

impl PartialEq for BitPlanes {
    fn eq(&self, other: &Self) -> bool {
        match (self.width, self.upper) == (other.width, other.upper) {
            true => self.len == other.len && self.octets == other.octets,
            false => self.iter().eq(other.iter()),
        }
    }
}

impl Eq for BitPlanes {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::rng::Rng;

    fn has(mask: &[u64], index: usize) -> bool {
        mask[index / 64] >> (index % 64) & 1 == 1
    }

    #[test]
    fn planes_answer_as_a_plain_list_does() {
        for seed in 0..300 {
            let rng = &mut Rng::new(seed, "planes", 0);
            let (base, spread) = (rng.pick(&[0, 1 << 31, 65_530]), rng.pick(&[3, 200, 1 << 30]));
            let number = |rng: &mut Rng| base + rng.below(spread) as u32;
            let (len, two) = (rng.below(140), [number(rng), number(rng)]);
            let mask =
                Vec::from_iter((0..len).step_by(64).map(|at| rng.bits() & low_bits(len - at)));
            let mut planes = BitPlanes::of_two(&mask, len, two[1], two[0]);
            let mut plain = Vec::from_iter((0..len).map(|at| two[usize::from(has(&mask, at))]));
            for _ in 0..6 {
                let more = Vec::from_iter((0..rng.below(150)).map(|_| number(rng)));
                if rng.percent(25) {
                    let bytes = Vec::from_iter(more.iter().map(|&number| number as u8));
                    planes.extend_from_bytes(&bytes);
                    plain.extend(bytes.into_iter().map(u32::from));
                } else {
                    planes.extend(more.iter().copied());
                    plain.extend(more);
                }
                if !plain.is_empty() {
                    let (index, new) =
                        (rng.below(plain.len()), number(rng) + rng.pick(&[0, 0, 256]));
                    planes.set(index, new);
                    plain[index] = new;
                }
                assert!(planes.iter().eq(plain.iter().copied()));
                assert!((0..planes.len()).map(|index| planes.get(index)).eq(plain.iter().copied()));
                if let Some(bytes) = planes.as_bytes() {
                    assert!(bytes.flatten().map(u32::from).take(plain.len()).eq(planes.iter()));
                }
                let ranges = [two[0]..=two[0], number(rng)..=number(rng)];
                let within = planes.within(ranges.iter().cloned());
                for index in 0..64 * within.len() {
                    let is_within = |number| ranges.iter().any(|range| range.contains(number));
                    assert_eq!(has(&within, index), plain.get(index).is_some_and(is_within));
                }
                let mut again = BitPlanes::default();
                again.extend(plain.iter().copied());
                assert_eq!(planes, again);
                again.extend([base]);
                assert_ne!(planes, again);
            }
        }
    }
}
