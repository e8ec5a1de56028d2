//! The lengths and the letters of strings.

use super::build::Builder;
use super::recipe::Amount;
use crate::described::expr::{Expr, Interval, Variable};
use crate::described::spec::MAX_LETTERS;
use crate::described::symbols::{Symbol, SymbolSet};
use crate::grid::rng::Rng;

/// Letters at random, a few of them only, a motif over and over, or long runs.
pub(super) fn text(rng: &mut Rng, letters: &SymbolSet, length: usize) -> Vec<Symbol> {
    let any = |rng: &mut Rng| letters.nth(rng.below(letters.len()));
    let few: Vec<Symbol> = (0..rng.within(1..=4)).map(|_| any(rng)).collect();
    match rng.below(10) {
        0..5 => (0..length).map(|_| any(rng)).collect(),
        5..7 => (0..length).map(|_| rng.pick(&few)).collect(),
        7 => few.into_iter().cycle().take(length).collect(),
        _ => {
            let longest_run = rng.pick(&[3, 8, length.isqrt(), length / 2]).max(1);
            let runs = std::iter::repeat_with(|| (any(rng), rng.within(1..=longest_run)));
            runs.flat_map(|(letter, run)| std::iter::repeat_n(letter, run)).take(length).collect()
        }
    }
}

impl Builder<'_> {
    /// The lines of a list share the letters that a case, or a sum, allows.
    pub fn choose_length(&mut self, field: Variable, range: Interval) -> i128 {
        let spec = self.spec;
        let list = spec.field(field).list;
        let lines = list.map_or(1, |list| self.case.list_length(spec, list).max(1));
        let sums = spec.sums.iter().filter(|sum| sum.term == Expr::Variable(field));
        let most = sums.map(|sum| sum.allowed.high).fold(MAX_LETTERS as i128, i128::min);
        let most = (most / lines as i128).min(range.low + i128::from(self.chooser.magnitude));
        let longest = self.rng.pick(&[3, 8, 8, 20, 20, 20, 60, 200]);
        let length = match self.recipe.lines {
            Amount::Least => range.low,
            Amount::Varied => self.rng.within(1..=longest) as i128,
            Amount::Many | Amount::Block | Amount::Most => most,
        };
        range.clamp(length.min(most))
    }

    pub fn write_strings(&mut self) {
        for (&string, texts) in &mut self.case.texts {
            let letters = &self.spec.field(string).letters;
            let lengths = &self.case.values[string.0];
            let most = MAX_LETTERS / lengths.len().max(1);
            let make = |&length: &i64| text(self.rng, letters, (length.max(0) as usize).min(most));
            *texts = lengths.iter().map(make).collect();
        }
    }
}
