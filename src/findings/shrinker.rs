//! Shrinks a failing file on its structure: first the list of cases, then each case.
//!
//! Candidates are tried in parallel, but the first in order that still fails is always the one
//! taken, so the number of threads never changes the result.

use std::ops::Range;

use crate::grid::edits::stretches;
use crate::jury::Jury;
use crate::jury::counterexample::Counterexample;
use crate::problem::generator::Options;
use crate::problem::{Case, file, total_cells};
use crate::system::interrupt::StopToken;
use crate::system::{panics, parallel};

/// Candidates tried between two looks at the budget.
const ROUND: usize = 16;

/// Tries some cases, and gives how they fail if that is as the original did.
type Fails<'a> = &'a (dyn Fn(&[Case], StopToken) -> Option<Counterexample> + Sync);

/// Makes candidate number `index` from the present cases.
type Candidate<'a> = &'a (dyn Fn(&[Case], usize) -> Option<Vec<Case>> + Sync);

pub(crate) struct Shrinker<'a> {
    pub jury: &'a Jury,
    pub fails: Fails<'a>,
    /// Given the cells tried so far, whether to stop.
    pub is_spent: &'a dyn Fn(usize) -> bool,
    pub fresh: Option<FreshFiles<'a>>,
}

/// Makes file number `index`, given the case that could be shrunk no further.
type MakeFile<'a> = Box<dyn Fn(&Case, u64) -> Option<Vec<Case>> + Sync + 'a>;

/// Newly generated files, to try where edits get stuck: a quite different small case may show the
/// same failure.
pub(crate) struct FreshFiles<'a> {
    pub make: MakeFile<'a>,
    /// How many to try without a gain before giving up.
    pub patience: usize,
    /// A result of this many cells is not worth more runs.
    pub small_enough: usize,
}

impl<'a> FreshFiles<'a> {
    /// The problem's own smallest cases.
    pub fn tiny(jury: &'a Jury) -> Option<Self> {
        if jury.problem.solvers().is_empty() {
            let make =
                |stuck: &Case, index: u64| Some(vec![jury.problem.smaller_variant(stuck, index)?]);
            return Some(Self { make: Box::new(make), patience: 500, small_enough: 4 });
        }
        let options = Options { max_side: Some(3), ..Options::default() };
        let generator = jury.problem.generator(&options).ok()??;
        let make = move |_: &Case, index: u64| Some(vec![generator.case(index)]);
        Some(Self { make: Box::new(make), patience: 600, small_enough: 9 })
    }
}

/// Less is simpler.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    cases: usize,
    cells: usize,
    clutter: usize,
}

struct Search<'a> {
    shrinker: &'a Shrinker<'a>,
    best: Counterexample,
    must_stay_valid: bool,
    cells_tried: usize,
    next_fresh: usize,
}

impl Shrinker<'_> {
    pub fn shrink(&self, original: Counterexample) -> Counterexample {
        // A solver in this process is right outside the judge's limits too; a reference may not be.
        let has_solver = self.jury.oracle.as_ref().is_some_and(|oracle| !oracle.is_program());
        let must_stay_valid =
            !has_solver || is_valid(self.jury, &original.cases, StopToken::INTERRUPT);
        let mut search = Search {
            shrinker: self,
            best: original,
            must_stay_valid,
            cells_tried: 0,
            next_fresh: 0,
        };
        search.isolate_suspect();
        search.fix_order();
        loop {
            let before = weight(self.jury, &search.best.cases);
            search.drop_cases();
            for place in 0..search.best.cases.len() {
                search.edit_case(place);
            }
            if weight(self.jury, &search.best.cases) == before && !search.try_fresh_files() {
                return search.best;
            }
        }
    }
}

impl Search<'_> {
    fn is_spent(&self) -> bool {
        (self.shrinker.is_spent)(self.cells_tried)
    }

    /// Adopts the first candidate that is lighter and still fails, and gives its index.
    fn adopt_first(&mut self, indices: Range<usize>, candidate: Candidate) -> Option<usize> {
        let Shrinker { jury, fails, .. } = *self.shrinker;
        let limit = weight(jury, &self.best.cases);
        let must_stay_valid = self.must_stay_valid;
        for first in indices.clone().step_by(ROUND) {
            if self.is_spent() {
                break;
            }
            let current = &self.best.cases;
            let found = parallel::find_first(
                ROUND.min(indices.end - first),
                StopToken::INTERRUPT,
                |offset, stop| {
                    // A user's own edit may panic.
                    let cases = panics::catch(|| candidate(current, first + offset)).ok()??;
                    let is_lighter = !cases.is_empty() && weight(jury, &cases) < limit;
                    if !is_lighter || must_stay_valid && !is_valid(jury, &cases, stop) {
                        return None;
                    }
                    fails(&cases, stop)
                },
            );
            let tried = found.as_ref().map_or(ROUND, |(offset, _)| offset + 1);
            self.cells_tried += limit.cells * tried;
            if let Some((offset, counterexample)) = found {
                self.best = counterexample;
                return Some(first + offset);
            }
        }
        None
    }

    /// A leak needs what came before: the suspect alone, then with one case, then with all.
    fn isolate_suspect(&mut self) {
        let suspect = self.best.suspect();
        let firsts = [suspect, suspect.saturating_sub(1), 0];
        self.adopt_first(0..firsts.len(), &|cases, index| {
            Some(cases.get(firsts[index]..=suspect)?.to_vec())
        });
    }

    /// Reading the text back fixes the order of its parts, which edits then keep.
    fn fix_order(&mut self) {
        let problem = &*self.shrinker.jury.problem;
        if let Ok(cases) = file::read_in_order(problem, &file::write(problem, &self.best.cases)) {
            self.best.cases = cases;
        }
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
        let problem = &self.shrinker.jury.problem;
        let mut from = 0;
        while !self.is_spent()
            && let Some(case) = self.best.cases.get(place).cloned()
        {
            let edits = problem.edits(&case);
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

fn weight(jury: &Jury, cases: &[Case]) -> Weight {
    let clutter = cases.iter().map(|case| jury.problem.clutter(case)).sum();
    Weight { cases: cases.len(), cells: total_cells(cases), clutter }
}

fn is_valid(jury: &Jury, cases: &[Case], stop: StopToken) -> bool {
    jury.is_valid(cases, stop).unwrap_or(false)
}
