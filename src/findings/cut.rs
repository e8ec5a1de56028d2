//! Minimises bytes that have no structure left to shrink on.

use std::ops::Range;
use std::time::Instant;

use crate::grid::edits::widths;
use crate::system::interrupt::{self, StopToken};
use crate::system::parallel;

/// Whether some bytes fail as the original did.
type Fails<'a> = &'a (dyn Fn(&[u8], StopToken) -> bool + Sync);

/// The offsets at which some bytes may be cut, with both of their ends.
type Seams = fn(&[u8]) -> Vec<usize>;

struct Cutter<'a> {
    bytes: Vec<u8>,
    deadline: Instant,
    fails: Fails<'a>,
}

/// Cuts out stretches while what is left still `fails`.
pub(crate) fn cut_down(bytes: Vec<u8>, deadline: Instant, fails: Fails) -> Vec<u8> {
    let mut cutter = Cutter { bytes, deadline, fails };
    loop {
        let length = cutter.bytes.len();
        cutter.cut_top();
        cutter.cut_stretches(between_lines);
        cutter.cut_stretches(between_bytes);
        if cutter.bytes.len() == length {
            return cutter.bytes;
        }
    }
}

fn between_lines(bytes: &[u8]) -> Vec<usize> {
    let line_ends = memchr::memchr_iter(b'\n', bytes).map(|newline| newline + 1);
    let mut seams: Vec<usize> = [0].into_iter().chain(line_ends).chain([bytes.len()]).collect();
    seams.dedup();
    seams
}

fn between_bytes(bytes: &[u8]) -> Vec<usize> {
    (0..=bytes.len()).collect()
}

impl Cutter<'_> {
    fn is_over(&self) -> bool {
        Instant::now() >= self.deadline || interrupt::requested()
    }

    /// Drops as many of the first lines as can go, and so whole cases.
    fn cut_top(&mut self) {
        let ends = between_lines(&self.bytes);
        let tops: Vec<Range<usize>> = ends[1..].iter().rev().map(|&end| 0..end).collect();
        self.cut_first(&tops);
    }

    /// Goes on from each cut that works, since starting again would take quadratic time.
    fn cut_stretches(&mut self, seams_of: Seams) {
        for width in widths(seams_of(&self.bytes).len() - 1) {
            let mut first = 0;
            while !self.is_over() {
                let seams = seams_of(&self.bytes);
                let last = seams.len() - 1;
                let stretch = |start: usize| seams[start]..seams[last.min(start + width)];
                let cuts: Vec<Range<usize>> = (first..last).step_by(width).map(stretch).collect();
                let Some(kept) = self.cut_first(&cuts) else { break };
                first += kept * width;
            }
        }
    }

    /// Makes the first of `cuts` that leaves a failure, and gives its index.
    fn cut_first(&mut self, cuts: &[Range<usize>]) -> Option<usize> {
        let (index, rest) = parallel::find_first(
            cuts.len(),
            StopToken::INTERRUPT.or_when(&|| self.is_over()),
            |index, stop| {
                let rest =
                    [&self.bytes[..cuts[index].start], &self.bytes[cuts[index].end..]].concat();
                (self.fails)(&rest, stop).then_some(rest)
            },
        )?;
        self.bytes = rest;
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::time::Duration;

    use super::*;

    #[test]
    fn scattered_bytes_are_kept_in_a_number_of_tries_that_is_not_quadratic() {
        let bytes = b"a..b.\n.".repeat(40);
        let tries = AtomicUsize::new(0);
        let fails = |rest: &[u8], _: StopToken| {
            tries.fetch_add(1, Relaxed);
            rest.iter().filter(|byte| byte.is_ascii_alphabetic()).count() == 80
        };
        let deadline = Instant::now() + Duration::from_secs(600);
        let cut = || cut_down(bytes.clone(), deadline, &fails);
        let one_thread = parallel::private_pool(1).unwrap();
        assert_eq!(one_thread.install(cut), b"ab".repeat(40));
        assert!(tries.into_inner() < 5 * bytes.len());
    }
}
