//! Steering: a few cases are kept for each kind of answer, and later cases are mutants of them.
//!
//! Random cases of a problem mostly give a few dull answers. Drawing parents by kind of answer, and
//! not by case, gives the rare and the extreme ones their share.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Case;
use super::size_limits::SMALL_CELLS;
use crate::grid::rng::Rng;
use crate::text::Tokens;

const WORDS_COMPARED: usize = 3;
/// Numbers up to this are all different kinds of answer.
const EXACT: u64 = 32;
const CASES_PER_KIND: usize = 6;
const MAX_KINDS: usize = 1500;

/// What a generator may use to steer.
pub(crate) struct Guide<'a> {
    pub corpus: &'a Corpus,
    /// The reference's answer to a case, if the case is valid and it gives one.
    pub ask: &'a dyn Fn(&Case) -> Option<Vec<u8>>,
}

/// A kind of answer: its first words, with large numbers and long words taken roughly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Signature {
    /// The first number. It comes first, so that kinds sort from the least answer to the greatest.
    lead: Option<i64>,
    words: Vec<Vec<u8>>,
    length: u64,
}

/// Exact for small values, and then four steps to each doubling.
fn roughly(value: u64) -> u64 {
    if value <= EXACT {
        return value;
    }
    let dropped = value.ilog2() - 2;
    value >> dropped << dropped
}

fn rough_number(word: &[u8]) -> Option<i64> {
    let value: f64 =
        str::from_utf8(word).ok()?.parse().ok().filter(|value: &f64| value.is_finite())?;
    // Fractions such as probabilities are told apart by sixteenths.
    let scaled = if word.contains(&b'.') { value * 16.0 } else { value };
    let size = roughly(scaled.abs() as u64).min(i64::MAX as u64) as i64;
    Some(if value < 0.0 { -size } else { size })
}

impl Signature {
    /// `number` is the case's place in its file, from 1, by which a label is known.
    fn new(answer: &[u8], number: usize) -> Self {
        const LONG_WORD: usize = 10;
        let mut words: Vec<&[u8]> = Tokens::exact(answer).collect();
        let is_label = |word: &&[u8]| {
            let digits: Vec<u8> = word.iter().copied().filter(u8::is_ascii_digit).collect();
            digits == number.to_string().as_bytes()
                && (digits.len() < word.len() || words[0].eq_ignore_ascii_case(b"case"))
        };
        if let Some(label) = words
            .iter()
            .take(WORDS_COMPARED)
            .position(is_label)
            .filter(|&label| label + 1 < words.len())
        {
            words.drain(..=label);
        }
        let lead = words.iter().find_map(|word| rough_number(word));
        let rough = |word: &&[u8]| match rough_number(word) {
            Some(number) => number.to_le_bytes().to_vec(),
            // After a number, or if it is long, a word is likely to be a route.
            None if lead.is_some() || word.len() > LONG_WORD => {
                roughly(word.len() as u64).to_le_bytes().to_vec()
            }
            None => word.to_ascii_lowercase(),
        };
        Self {
            lead,
            words: words.iter().take(WORDS_COMPARED).map(rough).collect(),
            length: roughly(words.len() as u64),
        }
    }

    /// One for each of the `cases` of a file, if its output can be shared out among them by lines.
    pub fn of_each(output: &[u8], cases: usize) -> Vec<Self> {
        if cases == 1 {
            return vec![Self::new(output, 1)];
        }
        let lines: Vec<&[u8]> = output
            .split(|&byte| byte == b'\n')
            .filter(|line| !line.trim_ascii().is_empty())
            .collect();
        if lines.is_empty() || !lines.len().is_multiple_of(cases) {
            return Vec::new();
        }
        (1..)
            .zip(lines.chunks(lines.len() / cases))
            .map(|(number, lines)| Self::new(&lines.join(&b' '), number))
            .collect()
    }
}

#[derive(Clone, Default)]
struct Kept {
    seen: u64,
    /// The latest, so that a line of mutants drifts through the cases that give one answer.
    cases: Vec<Case>,
}

#[derive(Clone, Default)]
pub(crate) struct Corpus {
    samples: Vec<Case>,
    /// Each is shared with earlier copies of the corpus until it changes.
    kinds: Vec<Arc<Kept>>,
    places: Arc<BTreeMap<Signature, usize>>,
}

pub(crate) fn is_worth_keeping(case: &Case) -> bool {
    case.size().area() <= SMALL_CELLS && case.cells() <= 2 * SMALL_CELLS
}

impl Corpus {
    pub fn new(samples: &[Case]) -> Self {
        Self {
            samples: samples.iter().filter(|case| is_worth_keeping(case)).cloned().collect(),
            ..Self::default()
        }
    }

    pub fn has(&self, signature: &Signature) -> bool {
        self.places.contains_key(signature) || self.kinds.len() >= MAX_KINDS
    }

    pub fn add(&mut self, signature: Signature, case: Case) {
        if !self.has(&signature) {
            Arc::make_mut(&mut self.places).insert(signature.clone(), self.kinds.len());
            self.kinds.push(Arc::default());
        }
        let Some(&place) = self.places.get(&signature) else { return };
        let kept = Arc::make_mut(&mut self.kinds[place]);
        match kept.cases.get_mut(kept.seen as usize % CASES_PER_KIND) {
            Some(oldest) => *oldest = case,
            None => kept.cases.push(case),
        }
        kept.seen += 1;
    }

    /// Gives a case for each of the greatest positive answers.
    pub fn greatest(&self) -> impl Iterator<Item = &Case> {
        let positive = self.places.iter().rev().take_while(|(kind, _)| kind.lead > Some(0));
        positive.filter_map(|(_, &place)| self.kinds[place].cases.first())
    }

    pub fn sample(&self, rng: &mut Rng) -> Option<&Case> {
        self.samples.get(rng.below(self.samples.len()))
    }

    /// A sample, or a case with one of the greatest answers, or with a rare one.
    pub fn pick(&self, rng: &mut Rng) -> Option<&Case> {
        const RIVALS: usize = 3;
        if !self.samples.is_empty() && (self.kinds.is_empty() || rng.percent(15)) {
            return self.sample(rng);
        }
        let kept = if rng.percent(35) {
            let rank = rng.below(RIVALS.min(self.kinds.len()));
            &self.kinds[*self.places.values().nth_back(rank)?]
        } else {
            let rivals = (0..rng.within(1..=RIVALS)).map(|_| rng.below(self.kinds.len()));
            rivals.filter_map(|place| self.kinds.get(place)).min_by_key(|kept| kept.seen)?
        };
        kept.cases.get(rng.below(kept.cases.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_small_differences_between_large_answers_make_no_new_kind() {
        let kinds = Signature::of_each(
            b"Case #1: 5\n\nCase #2: 5\nCase #3: 6\nCase #4: 1000\nCase #5: 1001\n",
            5,
        );
        assert!(
            kinds[0] == kinds[1]
                && kinds[1] < kinds[2]
                && kinds[2] < kinds[3]
                && kinds[3] == kinds[4]
        );
        assert!(Signature::of_each(b"1\n2\n3\n", 2).is_empty());
    }
}
