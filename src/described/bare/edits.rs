//! Ways to make a file of unknown format smaller. They are guesses, for a validator to judge.
//!
//! Most formats state how many lines, words or characters follow. So each removal is also tried
//! with such a count lowered by the number removed.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use crate::grid::edits::{Edit, stretches};
use crate::text::Tokens;

/// A list is cut no finer than this, and gets finer cuts as it gets shorter.
const MAX_CUTS: usize = 128;
/// How many of the numbers before a removal are tried as its count.
const MAX_COUNTS: usize = 4;
const MAX_LINES_EDITED: usize = 64;
const MAX_NUMBERS_EDITED: usize = 2000;

/// A file with the places of its lines, each with its newline, and of its words.
struct Parts<'a> {
    text: &'a [u8],
    lines: Vec<Range<usize>>,
    words: Vec<Range<usize>>,
}

/// Bytes to replace, and what with.
type Splice = (Range<usize>, String);

impl<'a> Parts<'a> {
    fn new(text: &'a [u8]) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            lines.push(start..start + line.len());
            start += line.len();
        }
        let mut words = Vec::new();
        let mut tokens = Tokens::exact(text);
        while let Some(word) = tokens.next() {
            let end = text.len() - tokens.remaining();
            words.push(end - word.len()..end);
        }
        Self { text, lines, words }
    }

    fn number(&self, word: &Range<usize>) -> Option<i128> {
        str::from_utf8(&self.text[word.clone()]).ok()?.parse().ok()
    }

    fn words_in(&self, bytes: &Range<usize>) -> &[Range<usize>] {
        let first = self.words.partition_point(|word| word.start < bytes.start);
        let end = self.words.partition_point(|word| word.start < bytes.end);
        &self.words[first..end]
    }

    /// `splices` are in order and do not overlap.
    fn spliced(&self, splices: &[Splice]) -> Vec<u8> {
        let mut text = Vec::with_capacity(self.text.len());
        let mut kept_from = 0;
        for (bytes, replacement) in splices {
            text.extend_from_slice(&self.text[kept_from..bytes.start]);
            text.extend_from_slice(replacement.as_bytes());
            kept_from = bytes.end;
        }
        text.extend_from_slice(&self.text[kept_from..]);
        text
    }

    /// The numbers before byte `end` that may count a list of `length` items, or one that has
    /// `removed` items at least: the exact ones first, then those at the top of the file.
    fn counts(&self, end: usize, length: usize, removed: usize) -> Vec<Range<usize>> {
        let earlier = self.words_in(&(0..end));
        let is_exact = |word: &&Range<usize>| self.number(word) == Some(length as i128);
        let is_enough = |word: &&Range<usize>| self.number(word) >= Some(removed as i128);
        let nearby = earlier.iter().rev().take(MAX_CUTS).filter(is_exact).filter(is_enough);
        let at_top = earlier.iter().take(MAX_COUNTS).filter(is_enough);
        let mut counts: Vec<Range<usize>> = Vec::new();
        for word in nearby.take(2).chain(at_top) {
            if !counts.contains(word) {
                counts.push(word.clone());
            }
        }
        counts
    }

    fn lowered(&self, count: &Range<usize>, by: usize) -> Splice {
        let value = self.number(count).unwrap_or_default() - by as i128;
        (count.clone(), value.to_string())
    }
}

/// Collects the edits, each as the splices that it makes.
struct Plan<'a> {
    parts: Arc<Parts<'a>>,
    edits: Vec<(usize, Edit<'a, Vec<u8>>)>,
}

impl Plan<'_> {
    fn add(&mut self, splices: Vec<Splice>) {
        let saved = |(bytes, replacement): &Splice| bytes.len().saturating_sub(replacement.len());
        let saving = splices.iter().map(saved).sum();
        let parts = Arc::clone(&self.parts);
        self.edits.push((saving, Box::new(move || Some(parts.spliced(&splices)))));
    }

    /// Removes `cuts`, which take `removed` items out of a list of `length`, with each count
    /// that may stand for the list lowered, and with none.
    fn add_removal(&mut self, cuts: &[Range<usize>], length: usize, removed: usize) {
        let Some(first) = cuts.first() else { return };
        let removals = || cuts.iter().map(|cut| (cut.clone(), String::new()));
        for count in self.parts.counts(first.start, length, removed) {
            self.add([self.parts.lowered(&count, removed)].into_iter().chain(removals()).collect());
        }
        self.add(removals().collect());
    }

    fn remove_lines(&mut self) {
        let parts = Arc::clone(&self.parts);
        let word_count = |line: &Range<usize>| parts.words_in(line).len();
        // Neighbouring lines with as many words as each other are likely to be one list.
        let lists = parts.lines.chunk_by(|a, b| word_count(a) == word_count(b));
        for list in lists.take(MAX_LINES_EDITED) {
            for lines in stretches(list.len()).take(MAX_CUTS) {
                let bytes = list[lines.start].start..list[lines.end - 1].end;
                self.add_removal(std::slice::from_ref(&bytes), list.len(), lines.len());
            }
            self.remove_columns(list);
        }
        self.remove_cases();
    }

    /// Takes some lines for whole cases of a file that starts with their number.
    fn remove_cases(&mut self) {
        const LONGEST_CASE: usize = 12;
        let parts = Arc::clone(&self.parts);
        let Some((first, rest)) = parts.lines.split_first() else { return };
        let [count] = parts.words_in(first) else { return };
        let Some(cases @ 2..) = parts.number(count) else { return };
        let one_left = parts.lowered(count, cases as usize - 1);
        for start in 0..rest.len().min(MAX_CUTS) {
            for end in start + 1..=rest.len().min(start + LONGEST_CASE) {
                let bytes = rest[start].start..rest[end - 1].end;
                if start == 0 || end == rest.len() || end - start <= 3 {
                    self.add(vec![parts.lowered(count, 1), (bytes.clone(), String::new())]);
                }
                if end - start <= 3 {
                    let before = (first.end..bytes.start, String::new());
                    let after = (bytes.end..parts.text.len(), String::new());
                    self.add(vec![one_left.clone(), before, after]);
                }
            }
        }
    }

    /// Removes the same words, or the same characters, from each line of a list and of the
    /// list without its first line, which may be a header.
    fn remove_columns(&mut self, list: &[Range<usize>]) {
        let parts = Arc::clone(&self.parts);
        let is_as_long = |line: &Range<usize>| line.len() == list[list.len() - 1].len();
        let words = parts.words_in(&list[0]).len();
        if words == 1 {
            let rows: Vec<&Range<usize>> = list.iter().filter(|line| is_as_long(line)).collect();
            let width = rows[0].len() - 1;
            for columns in stretches(width).skip(1).take(MAX_CUTS) {
                let cut = |row: &&Range<usize>| row.start + columns.start..row.start + columns.end;
                let cuts: Vec<Range<usize>> = rows.iter().map(cut).collect();
                self.add_removal(&cuts, width, columns.len());
            }
            return;
        }
        for rows in [list, &list[1..]] {
            for columns in stretches(words).skip(1).take(MAX_CUTS) {
                let cut = |row: &Range<usize>| words_with_a_space(parts.words_in(row), &columns);
                let cuts: Vec<Range<usize>> = rows.iter().map(cut).collect();
                self.add_removal(&cuts, words, columns.len());
            }
        }
    }

    fn lower_numbers(&mut self) {
        let parts = Arc::clone(&self.parts);
        for word in parts.words.iter().take(MAX_NUMBERS_EDITED) {
            let Some(value) = parts.number(word) else { continue };
            let sign = value.signum();
            let mut lower = vec![0, 1, sign, value / 10, value / 2, value - sign];
            // Clearing one digit finds a threshold in far fewer steps than subtracting one.
            let places = std::iter::successors(Some(1_i128), |place| place.checked_mul(10));
            let digits = places.take_while(|place| *place <= value.saturating_abs());
            lower.extend(digits.map(|place| value - value / place % 10 * place));
            lower.dedup();
            for candidate in lower.into_iter().filter(|&candidate| candidate != value) {
                self.add(vec![(word.clone(), candidate.to_string())]);
            }
        }
    }
}

/// The bytes of some of a line's words, not all, and of the space that parts them from the rest.
fn words_with_a_space(words: &[Range<usize>], some: &Range<usize>) -> Range<usize> {
    match words.get(some.end) {
        Some(next) => words[some.start].start..next.start,
        None => words[some.start - 1].end..words[some.end - 1].end,
    }
}

/// Those that save the most come first.
pub(super) fn all(text: &[u8]) -> Vec<Edit<'_, Vec<u8>>> {
    let mut plan = Plan { parts: Arc::new(Parts::new(text)), edits: Vec::new() };
    plan.remove_lines();
    plan.lower_numbers();
    plan.edits.sort_by_key(|&(saving, _)| Reverse(saving));
    plan.edits.into_iter().map(|(_, edit)| edit).collect()
}

/// The sum of the digits.
pub(super) fn complexity(text: &[u8]) -> usize {
    let digits = text.iter().filter(|byte| byte.is_ascii_digit());
    digits.map(|digit| usize::from(digit - b'0')).sum()
}
