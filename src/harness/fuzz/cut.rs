//! Minimises bytes that have no structure left to shrink on.

use std::ops::Range;
use std::time::Instant;

use crate::grid::edits::stretches;
use crate::system::interrupt::{self, IsCancelled};
use crate::system::parallel;

/// Whether some bytes fail as the original did.
type Fails<'a> = &'a (dyn Fn(&[u8], IsCancelled) -> bool + Sync);

/// The top down to each line, which drops whole puzzles; then stretches of lines, then of bytes.
fn cuts(bytes: &[u8]) -> Vec<Range<usize>> {
    let starts: Vec<usize> =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1)).collect();
    let tops = starts[1..].iter().rev().map(|&start| 0..start);
    let lines = stretches(starts.len() - 1).map(|lines| starts[lines.start]..starts[lines.end]);
    tops.chain(lines).chain(stretches(bytes.len())).collect()
}

/// Cuts out stretches while what is left still `fails`.
pub(super) fn cut_down(mut bytes: Vec<u8>, deadline: Instant, fails: Fails) -> Vec<u8> {
    let is_over = || Instant::now() >= deadline || interrupt::requested();
    loop {
        let ranges = cuts(&bytes);
        let shorter = parallel::find_first(ranges.len(), &|index, is_beaten| {
            if is_over() {
                return None;
            }
            let rest = [&bytes[..ranges[index].start], &bytes[ranges[index].end..]].concat();
            fails(&rest, &|| is_beaten() || is_over()).then_some(rest)
        });
        match shorter {
            Some((_, rest)) => bytes = rest,
            None => return bytes,
        }
    }
}
