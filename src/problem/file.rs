//! Whole files of any problem: reading, writing, and how much a generated one may hold.

use std::ops::Range;

use super::{Case, Problem, Warnings};
use crate::text::{Input, ParseError, WhitespaceVariant};

/// A file so wrong that more would not help anyone.
pub(crate) const MAX_VIOLATIONS: usize = 1000;

pub(crate) fn read(problem: &dyn Problem, input: Input) -> Result<Vec<Case>, ParseError> {
    let mut cases = Vec::new();
    problem.read(input, &mut |case| cases.push(case))?;
    Ok(cases)
}

/// Reads so that writing gives the parts of each case back in their order.
pub(crate) fn read_in_order(problem: &dyn Problem, text: &[u8]) -> Result<Vec<Case>, ParseError> {
    read(problem, Input::from_text(text).recording())
}

/// Checks a file without keeping its cases, and gives their number.
pub(crate) fn count(problem: &dyn Problem, text: &[u8]) -> Result<(usize, Warnings), ParseError> {
    let mut count = 0;
    let warnings = problem.read(Input::from_text(text), &mut |_| count += 1)?;
    Ok((count, warnings))
}

/// `cases` as one judge file.
pub(crate) fn write(problem: &(impl Problem + ?Sized), cases: &[Case]) -> Vec<u8> {
    let mut text = Vec::new();
    problem.format().framing().write_header(cases.len() as u64, &mut text);
    for case in cases {
        problem.write_case(case, &mut text);
    }
    problem.format().framing().write_footer(&mut text);
    text
}

pub(crate) fn write_one(problem: &dyn Problem, case: &Case) -> Vec<u8> {
    write(problem, std::slice::from_ref(case))
}

/// The file as a judge would write it, with everything still in its order.
pub(crate) fn clean_copy(problem: &dyn Problem, text: &[u8]) -> Result<Vec<u8>, ParseError> {
    let mut cases = Vec::with_capacity(text.len());
    let mut count = 0;
    problem.read(Input::from_text(text).recording(), &mut |case| {
        problem.write_case(&case, &mut cases);
        count += 1;
    })?;
    Ok(problem.framing().frame(count, &cases))
}

/// Saves a `clean` file in another way, if the problem's own parser then reads it just the same.
pub(crate) fn variant_of(
    problem: &dyn Problem,
    clean: &[u8],
    variant: WhitespaceVariant,
) -> Option<Vec<u8>> {
    let reads_the_same =
        |bytes: &Vec<u8>| clean_copy(problem, bytes).is_ok_and(|copy| copy == clean);
    variant.of(clean).filter(|bytes| !problem.format().has_rules() || reads_the_same(bytes))
}

/// Some cases written one after another, with no framing.
#[derive(Default)]
pub(crate) struct Written {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Written {
    pub fn new(problem: &dyn Problem, cases: &[Case]) -> Self {
        let mut written = Self::default();
        for case in cases {
            problem.write_case(case, &mut written.text);
            written.ends.push(written.text.len());
        }
        written
    }

    /// The text of a stretch of the cases, which must not be empty.
    pub fn text(&self, cases: Range<usize>) -> &[u8] {
        let start = cases.start.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[cases.end - 1]]
    }
}

/// What one generated file may hold. Its first case always fits.
#[derive(Clone, Debug)]
pub(crate) struct FileLimits {
    pub cases: usize,
    /// It may have this many cells, or `times_largest` those of its largest case if that is more.
    pub cells: usize,
    pub times_largest: usize,
    /// The most for each sum that the statement limits.
    pub sums: Vec<i128>,
    pub source: LimitSource,
}

/// Says whose limits they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LimitSource {
    /// They only say how we pack cases into files, and a user may ask for a longer file.
    Packing,
    /// The statement sets none, and no generated file goes beyond ours.
    Convention,
    /// A program must manage any file within them in its time limit.
    Statement,
}

impl FileLimits {
    /// For a statement that sets no limit.
    pub const USUAL: Self = Self::packed(1000, 200_000);
    pub const ONE_CASE: Self = Self::packed(1, 200_000);

    pub const fn packed(cases: usize, cells: usize) -> Self {
        Self { cases, cells, times_largest: 0, sums: Vec::new(), source: LimitSource::Packing }
    }

    pub fn with_at_most(self, cases: usize) -> Self {
        Self { cases: self.cases.min(cases), ..self }
    }
}

/// A file that is being filled.
pub(crate) struct Filling<'a> {
    problem: &'a dyn Problem,
    limits: &'a FileLimits,
    cases: usize,
    cells: usize,
    largest: usize,
    sums: Vec<i128>,
}

impl<'a> Filling<'a> {
    pub fn new(problem: &'a dyn Problem, limits: &'a FileLimits) -> Self {
        Self { problem, limits, cases: 0, cells: 0, largest: 0, sums: vec![0; limits.sums.len()] }
    }

    pub fn is_full(&self) -> bool {
        self.cases >= self.limits.cases
    }

    /// Counts `case` in if there is room for it.
    pub fn admit(&mut self, case: &Case) -> bool {
        let cells = self.cells + case.cells();
        let largest = self.largest.max(case.cells());
        let generation = self.problem.generation().filter(|_| !self.sums.is_empty());
        let mut sums = generation.map_or(Vec::new(), |generation| generation.sum_terms(case));
        for (sum, earlier) in sums.iter_mut().zip(&self.sums) {
            *sum = sum.saturating_add(*earlier);
        }
        let fits = !self.is_full()
            && cells <= self.limits.cells.max(self.limits.times_largest * largest)
            && sums.iter().zip(&self.limits.sums).all(|(sum, most)| sum <= most);
        if self.cases > 0 && !fits {
            return false;
        }
        *self = Self { cases: self.cases + 1, cells, largest, sums, ..*self };
        true
    }
}

/// Cuts a stream of cases into files' worth.
pub(crate) fn in_files<'a>(
    problem: &'a dyn Problem,
    cases: &'a mut dyn Iterator<Item = Case>,
    limits: &'a FileLimits,
) -> impl Iterator<Item = Vec<Case>> {
    let mut cases = cases.peekable();
    std::iter::from_fn(move || {
        let mut filling = Filling::new(problem, limits);
        let mut file = Vec::new();
        while !filling.is_full()
            && let Some(case) = cases.next_if(|case| filling.admit(case))
        {
            file.push(case);
        }
        (!file.is_empty()).then_some(file)
    })
}
