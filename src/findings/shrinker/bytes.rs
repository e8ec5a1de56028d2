//! Cuts, the edits of bytes that have no structure left to shrink on.

use std::ops::Range;

use super::{Material, Shrinker};
use crate::grid::edits::{Edit, stretches};
use crate::grid::geometry::Size;
use crate::problem::Case;
use crate::system::interrupt::StopToken;

struct Bytes;

fn holding(bytes: Vec<u8>) -> Case {
    Case::new(Size::new(1, bytes.len()), bytes)
}

impl Material for Bytes {
    fn edits<'a>(&'a self, case: &'a Case) -> Vec<Edit<'a, Case>> {
        let bytes = case.content::<Vec<u8>>();
        let line_ends = memchr::memchr_iter(b'\n', bytes).map(|newline| newline + 1);
        let mut seams: Vec<usize> = [0].into_iter().chain(line_ends).chain([bytes.len()]).collect();
        seams.dedup();
        // Dropping the first lines drops whole cases.
        let tops = seams[1..].iter().rev().map(|&end| 0..end);
        let lines = stretches(seams.len() - 1).map(|lines| seams[lines.start]..seams[lines.end]);
        let cut = |cut: Range<usize>| -> Edit<'a, Case> {
            Box::new(move || Some(holding([&bytes[..cut.start], &bytes[cut.end..]].concat())))
        };
        tops.chain(lines).chain(stretches(bytes.len())).map(cut).collect()
    }
}

/// Cuts out stretches while what is left still `fails`.
pub(crate) fn shrink_bytes(
    bytes: Vec<u8>,
    stop: StopToken,
    fails: &(dyn Fn(&[u8], StopToken) -> bool + Sync),
) -> Vec<u8> {
    let fails =
        |cases: &[Case], stop: StopToken| fails(cases[0].content::<Vec<u8>>(), stop).then_some(());
    let shrinker =
        Shrinker { material: &Bytes, fails: &fails, stop, effort: usize::MAX, fresh: None };
    shrinker.shrink(&[holding(bytes)], 0).cases[0].content::<Vec<u8>>().clone()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::system::parallel;

    #[test]
    fn scattered_bytes_are_kept_in_a_number_of_tries_that_is_not_quadratic() {
        let bytes = b"a..b.\n.".repeat(40);
        let tries = AtomicUsize::new(0);
        let fails = |rest: &[u8], _: StopToken| {
            tries.fetch_add(1, Relaxed);
            rest.iter().filter(|byte| byte.is_ascii_alphabetic()).count() == 80
        };
        let cut = || shrink_bytes(bytes.clone(), StopToken::INTERRUPT, &fails);
        assert_eq!(parallel::private_pool(1).unwrap().install(cut), b"ab".repeat(40));
        assert!(tries.into_inner() < 8 * bytes.len());
    }
}
