//! The one shrinker. It simplifies the list of a failing file's cases, and then each case by the
//! edits of its [`Material`]: a problem's own, or cuts of bare bytes.
//!
//! Candidates are tried in parallel, but the first in order that still fails is always the one
//! taken, so the number of threads never changes the result.

mod bytes;
mod fresh;

use std::ops::Range;

pub(crate) use self::bytes::Bytes;
pub(crate) use self::fresh::FreshFiles;
use crate::grid::edits::{Edit, stretches};
use crate::jury::Jury;
use crate::problem::{Case, file, total_cells};
use crate::system::interrupt::StopToken;
use crate::system::ordered;
use crate::system::panics;

/// Tries some cases, and gives the evidence if they fail as the original did.
type Fails<'a, Evidence> = &'a (dyn Fn(&[Case], StopToken) -> Option<Evidence> + Sync);

/// Makes candidate number `index` from the present cases.
type Candidate<'a> = &'a (dyn Fn(&[Case], usize) -> Option<Vec<Case>> + Sync);

/// What is shrunk.
pub(crate) trait Material: Sync {
    fn edits<'a>(&'a self, case: &'a Case) -> Vec<Edit<'a, Case>>;

    /// Among cases of one size, the one with less of it is simpler.
    fn complexity(&self, _: &Case) -> usize {
        0
    }

    fn is_valid(&self, _: &[Case], _: StopToken) -> bool {
        true
    }

    /// Whether a failure would count for nothing outside the rules, given the original.
    fn must_stay_valid(&self, _: &[Case]) -> bool {
        false
    }

    /// Gives the cases with their parts in the order of their text, which edits then keep.
    fn in_order(&self, _: &[Case]) -> Option<Vec<Case>> {
        None
    }
}

impl Material for Jury {
    fn edits<'a>(&'a self, case: &'a Case) -> Vec<Edit<'a, Case>> {
        self.problem.editing().map_or(Vec::new(), |editing| editing.edits(case))
    }

    fn complexity(&self, case: &Case) -> usize {
        self.problem.editing().map_or(0, |editing| editing.complexity(case))
    }

    fn is_valid(&self, cases: &[Case], stop: StopToken) -> bool {
        Jury::is_valid(self, cases, stop).unwrap_or(false)
    }

    /// A solver in this process is right outside the judge's limits too; a reference may not be.
    fn must_stay_valid(&self, original: &[Case]) -> bool {
        !self.is_built_in() || Material::is_valid(self, original, StopToken::INTERRUPT)
    }

    fn in_order(&self, cases: &[Case]) -> Option<Vec<Case>> {
        file::read_in_order(&*self.problem, &file::write(&*self.problem, cases)).ok()
    }
}

pub(crate) struct Shrinker<'a, Evidence> {
    pub material: &'a dyn Material,
    pub fails: Fails<'a, Evidence>,
    pub stop: StopToken<'a>,
    /// This bounds the cells that are tried in all.
    pub most_cells: usize,
    pub fresh: Option<&'a FreshFiles<'a>>,
}

pub(crate) struct Shrunk<Evidence> {
    pub cases: Vec<Case>,
    /// This is None if nothing simpler fails.
    pub evidence: Option<Evidence>,
}

/// Less is simpler.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    cases: usize,
    cells: usize,
    complexity: usize,
}

struct Descent<'a, Evidence> {
    shrinker: &'a Shrinker<'a, Evidence>,
    best: Shrunk<Evidence>,
    must_stay_valid: bool,
    cells_tried: usize,
    next_fresh: usize,
}

impl<'a, Evidence: Send> Shrinker<'a, Evidence> {
    /// `suspect` is the place of the case that is most likely to blame.
    pub fn shrink(&self, original: &[Case], suspect: usize) -> Shrunk<Evidence> {
        let mut descent = Descent {
            shrinker: self,
            best: Shrunk { cases: original.to_vec(), evidence: None },
            must_stay_valid: self.material.must_stay_valid(original),
            cells_tried: 0,
            next_fresh: 0,
        };
        descent.isolate(suspect);
        if let Some(cases) = self.material.in_order(&descent.best.cases) {
            descent.best.cases = cases;
        }
        loop {
            let before = self.weight(&descent.best.cases);
            descent.drop_cases();
            for place in 0..descent.best.cases.len() {
                descent.edit_case(place);
            }
            if self.weight(&descent.best.cases) == before && !descent.try_fresh_files() {
                return descent.best;
            }
        }
    }

    fn weight(&self, cases: &[Case]) -> Weight {
        let complexity = cases.iter().map(|case| self.material.complexity(case)).sum();
        Weight { cases: cases.len(), cells: total_cells(cases), complexity }
    }
}

impl<Evidence: Send> Descent<'_, Evidence> {
    fn is_spent(&self) -> bool {
        self.cells_tried > self.shrinker.most_cells || self.shrinker.stop.is_due()
    }

    /// Adopts the first candidate that is lighter and still fails, and gives its index.
    fn adopt_first(&mut self, indices: Range<usize>, candidate: Candidate) -> Option<usize> {
        let Shrinker { material, fails, stop, most_cells, .. } = *self.shrinker;
        let shrinker = self.shrinker;
        let current = &self.best.cases;
        let limit = shrinker.weight(current);
        let must_stay_valid = self.must_stay_valid;
        let attempt = |index: usize, stop: StopToken| {
            // A user's own edit may panic.
            let cases = panics::catch(|| candidate(current, index)).ok()??;
            let is_lighter = !cases.is_empty() && shrinker.weight(&cases) < limit;
            if !is_lighter || must_stay_valid && !material.is_valid(&cases, stop) {
                return None;
            }
            Some((index, Shrunk { evidence: Some(fails(&cases, stop)?), cases }))
        };
        let affordable = most_cells.saturating_sub(self.cells_tried).div_ceil(limit.cells.max(1));
        let tasks = indices.clone().take(affordable);
        let found =
            ordered::find_first(tasks, stop, |index, stop| Ok(attempt(index, stop))).ok()?;
        let end = found.as_ref().map_or(indices.end, |(index, _)| index + 1);
        self.cells_tried += limit.cells * end.saturating_sub(indices.start);
        let (index, shrunk) = found?;
        self.best = shrunk;
        Some(index)
    }

    /// A leak needs what came before: the suspect alone, then with one case, then with all.
    fn isolate(&mut self, suspect: usize) {
        let firsts = [suspect, suspect.saturating_sub(1), 0];
        self.adopt_first(0..firsts.len(), &|cases, index| {
            Some(cases.get(firsts[index]..=suspect)?.to_vec())
        });
    }

    /// Drops a stretch of cases or, for a fault that counts them, makes them all the lightest.
    fn drop_cases(&mut self) {
        enum Change {
            Remove,
            Lighten,
        }
        while let Some(lightest) = self.best.cases.iter().min_by_key(|case| case.cells()).cloned() {
            let mut changes = Vec::new();
            for range in stretches(self.best.cases.len()) {
                changes.push((Change::Remove, range.clone()));
                changes.push((Change::Lighten, range));
            }
            let changed = |cases: &[Case], index: usize| {
                let (change, range) = &changes[index];
                let stand_ins = match change {
                    Change::Remove => Vec::new(),
                    Change::Lighten => vec![lightest.clone(); range.len()],
                };
                Some([&cases[..range.start], &stand_ins, &cases[range.end..]].concat())
            };
            if self.adopt_first(0..changes.len(), &changed).is_none() {
                return;
            }
        }
    }

    /// One pass over a case's edits. After a success it goes on from about the same place, since
    /// the edits before it have just failed, unless the case got much smaller.
    fn edit_case(&mut self, place: usize) {
        let material = self.shrinker.material;
        let mut from = 0;
        while !self.is_spent()
            && let Some(case) = self.best.cases.get(place).cloned()
        {
            let edits = material.edits(&case);
            let edited = |cases: &[Case], index: usize| {
                Some([&cases[..place], &[edits[index]()?], &cases[place + 1..]].concat())
            };
            let Some(index) = self.adopt_first(from..edits.len(), &edited) else { return };
            let cells_left = self.best.cases.get(place).map_or(0, Case::cells);
            from = if cells_left * 4 <= case.cells() * 3 { 0 } else { index };
        }
    }

    fn try_fresh_files(&mut self) -> bool {
        let Some(fresh) = &self.shrinker.fresh else { return false };
        if self.best.cases.len() > 1 || total_cells(&self.best.cases) <= fresh.small_enough {
            return false;
        }
        let make = &fresh.make;
        let smaller = |cases: &[Case], index: usize| {
            make(&cases[0], index as u64).filter(|fresh| total_cells(fresh) < total_cells(cases))
        };
        let start = self.next_fresh;
        let found = self.adopt_first(start..start + fresh.patience, &smaller);
        self.next_fresh = found.unwrap_or(start) + 1;
        found.is_some()
    }
}
