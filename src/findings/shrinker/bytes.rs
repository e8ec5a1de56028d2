//! The edits of bytes that have no structure left to shrink on: cuts, and plain bytes for odd ones.

use std::ops::Range;

use super::Material;
use crate::grid::edits::{Edit, stretches};
use crate::problem::Case;

pub(crate) struct Bytes;

fn is_odd(byte: u8) -> bool {
    !byte.is_ascii_graphic() && !byte.is_ascii_whitespace()
}

impl Material for Bytes {
    fn edits<'a>(&'a self, case: &'a Case) -> Vec<Edit<'a, Case>> {
        let bytes = case.bytes();
        let line_ends = memchr::memchr_iter(b'\n', bytes).map(|newline| newline + 1);
        let mut seams: Vec<usize> = [0].into_iter().chain(line_ends).chain([bytes.len()]).collect();
        seams.dedup();
        // Dropping the first lines drops whole cases.
        let tops = seams[1..].iter().rev().map(|&end| 0..end);
        let lines = stretches(seams.len() - 1).map(|lines| seams[lines.start]..seams[lines.end]);
        let cut = |cut: Range<usize>| -> Edit<'a, Case> {
            Box::new(move || {
                Some(Case::of_bytes([&bytes[..cut.start], &bytes[cut.end..]].concat()))
            })
        };
        // A NUL hides the rest of a word from the sanitizers, and with it the line of an overrun.
        let plain: Edit<'a, Case> = Box::new(move || {
            let plain = bytes.iter().map(|&byte| if is_odd(byte) { b'.' } else { byte });
            Some(Case::of_bytes(plain.collect()))
        });
        tops.chain(lines).chain(stretches(bytes.len())).map(cut).chain([plain]).collect()
    }

    fn complexity(&self, case: &Case) -> usize {
        case.bytes().iter().filter(|&&byte| is_odd(byte)).count()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::findings::shrinker::Shrinker;
    use crate::system::interrupt::StopToken;
    use crate::system::parallel;

    #[test]
    fn scattered_bytes_are_kept_in_a_number_of_tries_that_is_not_quadratic() {
        let bytes = b"a..b.\n.".repeat(40);
        let tries = AtomicUsize::new(0);
        let fails = |rest: &[Case], _: StopToken| {
            tries.fetch_add(1, Relaxed);
            (rest[0].bytes().iter().filter(|byte| byte.is_ascii_alphabetic()).count() == 80)
                .then_some(())
        };
        let shrinker = Shrinker {
            material: &Bytes,
            fails: &fails,
            stop: StopToken::INTERRUPT,
            most_cells: usize::MAX,
            fresh: None,
        };
        let cut = || shrinker.shrink(&[Case::of_bytes(bytes.clone())], 0).cases[0].bytes().to_vec();
        assert_eq!(parallel::private_pool(1).unwrap().install(cut), b"ab".repeat(40));
        assert!(tries.into_inner() < 8 * bytes.len());
    }
}
