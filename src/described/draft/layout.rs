//! Finds the layout that explains some samples best: their framing, and the lines of a case.
//!
//! Every way to read the first case of a sample is tried on all the samples in full. Of those
//! that fit, the likeliest wins.

use super::likelihood::likelihood;
use crate::described::spec::Cases;

const MAX_PARTS: usize = 7;
const MAX_FIELDS_PER_LINE: usize = 12;
const MAX_LAYOUTS_TRIED: usize = 20_000;
/// Layouts are proposed by so many samples, since a list may be empty in one.
const PROPOSERS: usize = 4;

pub(super) type Lines<'a> = &'a [&'a str];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// The field at this place among all the fields of a case.
    Field(usize),
    One,
    Unprinted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rows {
    Packed,
    Spaced,
    /// The space is a symbol.
    WithSpaces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Fields { width: usize },
    Grid { rows: Side, cols: Side, kind: Rows },
    List { count: usize, width: usize },
}

/// One case of a sample.
#[derive(Clone, Debug, Default)]
pub(super) struct Observed<'a> {
    /// For each field, its one word, or its word on each line of its list.
    pub fields: Vec<Vec<&'a str>>,
    pub grid: Vec<Vec<&'a str>>,
}

pub(super) struct Layout<'a> {
    pub framing: Cases,
    pub parts: Vec<Part>,
    /// The cases of each sample.
    pub samples: Vec<Vec<Observed<'a>>>,
}

fn cells(line: &str, kind: Rows) -> Option<Vec<&str>> {
    let text = if kind == Rows::WithSpaces { line } else { line.trim() };
    match kind {
        Rows::Spaced => Some(text.split_whitespace().collect()),
        Rows::Packed if text.contains(char::is_whitespace) => None,
        _ => Some(
            text.char_indices()
                .map(|(at, character)| &text[at..at + character.len_utf8()])
                .collect(),
        ),
    }
}

fn is_field(word: &str) -> bool {
    // With a leading zero, it is a row of digits.
    let is_number = word.parse::<i64>().is_ok_and(|number| number.to_string() == word);
    is_number || word.chars().all(char::is_alphabetic)
}

impl<'a> Observed<'a> {
    pub fn number(&self, field: usize) -> Option<usize> {
        self.fields[field].first()?.parse().ok()
    }

    /// Reads the lines of one part from the start of `rest`, and gives those that are left.
    fn read(&mut self, part: Part, rest: Lines<'a>) -> Option<Lines<'a>> {
        match part {
            Part::Fields { width } => self.read_fields(1, width, rest),
            Part::List { count, width } => self.read_fields(self.number(count)?, width, rest),
            Part::Grid { rows, cols, kind } => {
                let length = |side: Side, unprinted: usize| match side {
                    Side::Field(field) => self.number(field),
                    Side::One => Some(1),
                    Side::Unprinted => Some(unprinted),
                };
                let width = length(cols, cells(rest.first()?, kind)?.len())?;
                let (lines, rest) =
                    rest.split_at_checked(length(rows, rest.len()).filter(|&height| height > 0)?)?;
                let row = |line: &&'a str| cells(line, kind).filter(|row| row.len() == width);
                self.grid = lines.iter().map(row).collect::<Option<_>>()?;
                Some(rest)
            }
        }
    }

    fn read_fields(&mut self, count: usize, width: usize, rest: Lines<'a>) -> Option<Lines<'a>> {
        let (lines, rest) = rest.split_at_checked(count)?;
        let first = self.fields.len();
        self.fields.resize(first + width, Vec::new());
        for line in lines {
            let words: Vec<&str> = line.split_whitespace().collect();
            if words.len() != width || !words.iter().all(|word| is_field(word)) {
                return None;
            }
            self.fields[first..].iter_mut().zip(words).for_each(|(field, word)| field.push(word));
        }
        Some(rest)
    }
}

fn read_sample<'a>(
    framing: &Cases,
    parts: &[Part],
    mut rest: Lines<'a>,
) -> Option<Vec<Observed<'a>>> {
    let mut count = None;
    match framing {
        Cases::Single => count = Some(1),
        Cases::Counted => {
            count = Some(rest.first()?.trim().parse().ok()?);
            rest = &rest[1..];
        }
        Cases::Until(terminator) => {
            rest = rest.split_last().filter(|(last, _)| one_spaced(last) == *terminator)?.1
        }
        Cases::UntilEof => {}
    }
    let mut cases = Vec::new();
    while !rest.is_empty() && count.is_none_or(|count| cases.len() < count) {
        let mut case = Observed::default();
        for &part in parts {
            rest = case.read(part, rest)?;
        }
        cases.push(case);
    }
    (rest.is_empty() && !cases.is_empty() && count.is_none_or(|count| cases.len() == count))
        .then_some(cases)
}

fn one_spaced(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_terminator(line: &str) -> bool {
    line.split_whitespace().all(|word| ["0", "-1", "END", "end", "End", "#", "*"].contains(&word))
}

impl Layout<'_> {
    pub fn cases(&self) -> impl Iterator<Item = &Observed<'_>> + Clone {
        self.samples.iter().flatten()
    }
}

struct Search<'a> {
    samples: &'a [Lines<'a>],
    framing: Cases,
    parts: Vec<Part>,
    tried: usize,
    best: Option<Layout<'a>>,
}

/// `samples` have no blank lines.
pub(super) fn find<'a>(samples: &'a [Lines<'a>]) -> Option<Layout<'a>> {
    let mut search =
        Search { samples, framing: Cases::Single, parts: Vec::new(), tried: 0, best: None };
    for &sample in samples.iter().take(PROPOSERS) {
        let (&last, before_last) = sample.split_last()?;
        let mut framings = vec![
            (Cases::Single, sample),
            (Cases::Counted, &sample[1..]),
            (Cases::UntilEof, sample),
        ];
        if is_terminator(last) {
            framings.push((Cases::Until(one_spaced(last)), before_last));
        }
        for (framing, lines) in framings {
            search.framing = framing;
            search.tried = 0;
            search.extend(&Observed::default(), lines);
        }
    }
    search.best
}

impl<'a> Search<'a> {
    /// `case` is what the parts so far make of the proposing sample, and `rest` what follows.
    fn extend(&mut self, case: &Observed<'a>, rest: Lines<'a>) {
        if !self.parts.is_empty() {
            self.consider();
        }
        if self.parts.len() == MAX_PARTS || self.tried > MAX_LAYOUTS_TRIED {
            return;
        }
        for part in self.next_parts(case, rest) {
            let mut longer = case.clone();
            if let Some(rest) = longer.read(part, rest) {
                self.parts.push(part);
                self.extend(&longer, rest);
                self.parts.pop();
            }
        }
    }

    fn consider(&mut self) {
        self.tried += 1;
        let samples =
            self.samples.iter().map(|lines| read_sample(&self.framing, &self.parts, lines));
        let Some(samples) = samples.collect() else { return };
        let layout = Layout { framing: self.framing.clone(), parts: self.parts.clone(), samples };
        if self.best.as_ref().is_none_or(|best| likelihood(&layout) > likelihood(best)) {
            self.best = Some(layout);
        }
    }

    fn next_parts(&self, case: &Observed, rest: Lines) -> Vec<Part> {
        let Some(line) = rest.first() else { return Vec::new() };
        let width = line.split_whitespace().count();
        let counts: Vec<usize> = lone_fields(&self.parts)
            .into_iter()
            .filter(|&field| case.number(field) > Some(0))
            .collect();
        let mut parts = Vec::new();
        if case.grid.is_empty() {
            let sides = || counts.iter().map(|&field| Side::Field(field));
            let unprinted_height = Some(Side::Unprinted).filter(|_| self.framing == Cases::Single);
            for kind in [Rows::Packed, Rows::Spaced, Rows::WithSpaces] {
                for cols in sides().chain([Side::Unprinted]) {
                    let one_row = Some(Side::One).filter(|_| cols != Side::Unprinted);
                    parts.extend(
                        sides().chain(unprinted_height).chain(one_row).map(|rows| Part::Grid {
                            rows,
                            cols,
                            kind,
                        }),
                    );
                }
            }
            let is_numbers = line.split_whitespace().all(|word| word.parse::<i64>().is_ok());
            parts.retain(|part| {
                !(is_numbers && matches!(part, Part::Grid { kind: Rows::WithSpaces, .. }))
            });
        }
        if width <= MAX_FIELDS_PER_LINE {
            parts.extend(counts.iter().map(|&count| Part::List { count, width }));
            parts.push(Part::Fields { width });
        }
        parts
    }
}

/// The places among all fields of each part's own.
pub(super) fn fields_by_part(parts: &[Part]) -> Vec<std::ops::Range<usize>> {
    let mut first = 0;
    let own = |part: &Part| {
        let width = match *part {
            Part::Fields { width } | Part::List { width, .. } => width,
            Part::Grid { .. } => 0,
        };
        first += width;
        first - width..first
    };
    parts.iter().map(own).collect()
}

/// The fields that are in no list.
pub(super) fn lone_fields(parts: &[Part]) -> Vec<usize> {
    let pairs = parts.iter().zip(fields_by_part(parts));
    pairs
        .filter(|(part, _)| matches!(part, Part::Fields { .. }))
        .flat_map(|(_, fields)| fields)
        .collect()
}
