//! Shrinks a failing file on its structure: first the list of cases, then each case.
//!
//! Candidates are tried in parallel, but the first in order that still fails is always the one
//! taken, so the number of threads never changes the result.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::campaign::{Campaign, Options, total_cells};
use crate::grid::edits::stretches;
use crate::puzzle::reader::{Reader, is_judge_format, write_file};
use crate::puzzle::{Edit, Rules};
use crate::text::Input;

/// Candidates tried between two looks at the budget.
const ROUND: usize = 16;
/// When edits are used up, this many small generated cases are tried in place of the result.
const FRESH_CASES: u64 = 600;

/// Failing cases, with what the test said of them.
pub(crate) struct Witness<P: Rules, S> {
    pub cases: Vec<P::Case>,
    pub symptom: S,
}

pub(crate) struct Shrinker<'a, P: Rules, S> {
    /// The symptom, if these cases fail in the same way as the original.
    pub fails: &'a (dyn Fn(&[P::Case]) -> Option<S> + Sync),
    /// Given the cells tried so far, whether to stop.
    pub is_spent: &'a dyn Fn(usize) -> bool,
}

struct Effort<'a, 'b, P: Rules, S> {
    shrinker: &'b Shrinker<'a, P, S>,
    /// A failure within the judge's limits must stay within them.
    strict: bool,
    cells_tried: usize,
}

fn weight<P: Rules>(cases: &[P::Case]) -> (usize, usize, usize) {
    (cases.len(), total_cells::<P>(cases), cases.iter().map(P::clutter).sum())
}

impl<P: Rules, S: Send> Shrinker<'_, P, S> {
    /// `suspect` is the first case whose answer was wrong, as far as anyone knows.
    pub fn shrink(&self, mut best: Witness<P, S>, suspect: usize) -> Witness<P, S> {
        let strict = is_judge_format::<P>(&write_file::<P>(&best.cases));
        let mut effort = Effort { shrinker: self, strict, cells_tried: 0 };
        // A leak needs what came before: the suspect alone, then with one case, then with all.
        let suspect = suspect.min(best.cases.len().saturating_sub(1));
        let likely = [suspect, suspect.saturating_sub(1), 0]
            .map(|first| best.cases.get(first..=suspect).map(<[_]>::to_vec));
        effort.adopt_first(&mut best, 0..likely.len(), |_, index| likely[index].clone());

        // Reading the text back fixes the order of its parts, which edits then keep.
        let text = write_file::<P>(&best.cases);
        best.cases =
            Reader::<P>::new(Input::from_text(&text).recording()).read_all().unwrap_or(best.cases);
        loop {
            let before = weight::<P>(&best.cases);
            effort.drop_cases(&mut best);
            (0..best.cases.len()).for_each(|index| effort.edit_case(&mut best, index));
            if weight::<P>(&best.cases) == before && !effort.try_fresh_cases(&mut best) {
                return best;
            }
        }
    }
}

impl<P: Rules, S: Send> Effort<'_, '_, P, S> {
    /// Replaces `best` by the first candidate that is lighter and still fails, and gives its index.
    fn adopt_first(
        &mut self,
        best: &mut Witness<P, S>,
        indices: Range<usize>,
        candidate: impl Fn(&[P::Case], usize) -> Option<Vec<P::Case>> + Sync,
    ) -> Option<usize> {
        let (current, limit, strict, fails) =
            (&best.cases, weight::<P>(&best.cases), self.strict, self.shrinker.fails);
        for first in indices.clone().step_by(ROUND) {
            if (self.shrinker.is_spent)(self.cells_tried) {
                break;
            }
            let round = first..indices.end.min(first + ROUND);
            // Threads take candidates in order, so that little is wasted beyond the first success.
            let earliest = AtomicUsize::new(usize::MAX);
            let found = round.par_bridge().filter_map(|index| {
                let cases =
                    (index < earliest.load(Relaxed)).then(|| candidate(current, index))??;
                let fits = !cases.is_empty()
                    && weight::<P>(&cases) < limit
                    && (!strict || is_judge_format::<P>(&write_file::<P>(&cases)));
                let symptom = fits.then(|| fails(&cases))??;
                earliest.fetch_min(index, Relaxed);
                Some((index, Witness { cases, symptom }))
            });
            let found = found.min_by_key(|(index, _)| *index);
            self.cells_tried +=
                limit.1 * found.as_ref().map_or(ROUND, |(index, _)| index - first + 1);
            if let Some((index, witness)) = found {
                *best = witness;
                return Some(index);
            }
        }
        None
    }

    /// Drops a stretch of cases or, for a fault that counts them, makes them all the lightest.
    fn drop_cases(&mut self, best: &mut Witness<P, S>) {
        loop {
            let ranges: Vec<_> = stretches(best.cases.len()).collect();
            let lightest = best.cases.iter().min_by_key(|case| P::size(case).area()).cloned();
            let without = |cases: &[P::Case], index: usize| {
                let range = &ranges[index / 2];
                let stand_ins = vec![lightest.clone()?; index % 2 * range.len()];
                Some([&cases[..range.start], &stand_ins, &cases[range.end..]].concat())
            };
            if self.adopt_first(best, 0..2 * ranges.len(), without).is_none() {
                return;
            }
        }
    }

    /// One pass over a case's edits. After a success it goes on from about the same place, since
    /// the edits before it have just failed, unless the case got smaller.
    fn edit_case(&mut self, best: &mut Witness<P, S>, place: usize) {
        let mut from = 0;
        while !(self.shrinker.is_spent)(self.cells_tried) {
            let case = best.cases[place].clone();
            let edits: Vec<Edit<P::Case>> = P::edits(&case);
            let edited = |cases: &[P::Case], index: usize| {
                Some([&cases[..place], &[edits[index]()?], &cases[place + 1..]].concat())
            };
            let Some(index) = self.adopt_first(best, from..edits.len(), edited) else { return };
            from = if P::size(&best.cases[place]).area() * 4 <= P::size(&case).area() * 3 {
                0
            } else {
                index
            };
        }
    }

    /// Single edits can get stuck where a quite different small case shows the same failure.
    fn try_fresh_cases(&mut self, best: &mut Witness<P, S>) -> bool {
        let Ok(campaign) = Campaign::<P>::new(&Options { max_side: Some(3), ..Options::default() })
        else {
            return false;
        };
        let smaller = |cases: &[P::Case], index: usize| {
            Some(vec![campaign.case(index as u64)])
                .filter(|fresh| total_cells::<P>(fresh) < total_cells::<P>(cases))
        };
        best.cases.len() == 1
            && total_cells::<P>(&best.cases) > 9
            && self.adopt_first(best, 0..FRESH_CASES as usize, smaller).is_some()
    }
}
