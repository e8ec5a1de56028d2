//! The running totals of a campaign.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::campaign::{Batch, Campaign, Drawing};
use crate::jury::Discards;
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{BatchResult, Outcome};
use crate::problem::file::Written;
use crate::problem::steering::Signature;
use crate::problem::{Case, Problem, Rejection};
use crate::report::{GridSize, SlowestRun, StressedPuzzle};
use crate::system::interrupt::StopToken;
use crate::text::counted;

/// After this many failures of the jury's own programs, a run in which most fail is given up.
const ENOUGH_BROKEN: u64 = 100;
/// After this many invalid cases with no valid one, a run is given up.
const ENOUGH_INVALID: u64 = 2000;
/// A generator program is suspected when it gives each of its inputs this many times.
const ENOUGH_TO_REPEAT: u64 = 8;

/// A counterexample with its place in the campaign.
pub(crate) struct Located {
    pub index: u64,
    /// A run of this many cases meets the failure again.
    pub block_end: u64,
    pub counterexample: Counterexample,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub totals: StressedPuzzle,
    pub discards: Discards,
    /// Cases to steer by.
    pub kept: Vec<(Signature, Case)>,
    pub generated: Generated,
    pub unchecked: Unchecked,
    pub failure: Option<Located>,
}

/// The first few cases of each size that no reference has answered, with their indices.
#[derive(Default)]
pub(crate) struct Unchecked(pub BTreeMap<u32, Vec<(u64, Case)>>);

impl Unchecked {
    const PER_SIZE: usize = 8;

    /// Cases are of one size if their cells are within a factor of four.
    fn add(&mut self, index: u64, case: &Case) {
        let own = self.0.entry(case.cells().max(1).ilog(4)).or_default();
        if own.len() < Self::PER_SIZE {
            own.push((index, case.clone()));
        }
    }
}

/// The files that a generator program made, by their hashes.
#[derive(Default)]
pub(crate) struct Generated {
    files: u64,
    hashes: HashSet<u64>,
    /// With its index in the campaign.
    first: Option<(u64, u64)>,
}

impl Generated {
    pub(super) fn add(&mut self, index: u64, cases: &[u8]) {
        let hash = xxh3_64(cases);
        self.absorb(Self { files: 1, hashes: [hash].into(), first: Some((index, hash)) });
    }

    fn absorb(&mut self, later: Self) {
        self.files += later.files;
        self.hashes.extend(later.hashes);
        self.first = self.first.or(later.first);
    }

    pub fn distinct(&self) -> Option<u64> {
        self.first.map(|_| self.hashes.len() as u64)
    }

    /// Few inputs may be all that a problem has. But then a seed gives the same one each time,
    /// which it does not with a generator that goes by the clock.
    fn ignores_seed(&self, campaign: &Campaign) -> Result<bool> {
        let is_repetitive = self.files >= ENOUGH_TO_REPEAT * self.hashes.len() as u64;
        let Some((index, hash)) = self.first.filter(|_| is_repetitive) else { return Ok(false) };
        if self.hashes.len() == 1 {
            return Ok(true);
        }
        let again = campaign.run_generator(index, &mut Drawing::new(StopToken::INTERRUPT))?;
        Ok(xxh3_64(Written::new(&*campaign.jury.problem, &again).text(0..again.len())) != hash)
    }
}

impl Tally {
    /// Blocks after the end are left out, since how many of them ran is a matter of luck.
    pub fn absorb(&mut self, later: Self) {
        if self.failure.is_none() && !self.is_hopeless() {
            self.totals.absorb(later.totals);
            self.discards.absorb(later.discards);
            self.generated.absorb(later.generated);
            for (index, case) in later.unchecked.0.values().flatten() {
                self.unchecked.add(*index, case);
            }
            self.failure = later.failure;
        }
    }

    pub fn add_batch(
        &mut self,
        problem: &dyn Problem,
        batch: &Batch,
        written: &Written,
        result: BatchResult,
        block_end: u64,
    ) {
        let mut totals = StressedPuzzle { solvers: result.times, ..StressedPuzzle::default() };
        let largest = problem.largest();
        for (place, outcome) in result.outcomes.iter().enumerate() {
            match *outcome {
                Outcome::Discarded => continue,
                Outcome::Unchecked => {
                    totals.unchecked += 1;
                    self.unchecked.add(batch.indices[place], &batch.cases[place]);
                }
                Outcome::Checked { length } => {
                    totals.solvable += u64::from(length.is_some());
                    totals.longest_answer = totals.longest_answer.max(length.unwrap_or(0));
                }
            }
            totals.cases += 1;
            totals.digest.0 = totals.digest.0.wrapping_add(xxh3_64(written.text(place..place + 1)));
            if largest.is_some_and(|largest| largest.area() > 0) {
                let size = batch.cases[place].size();
                totals.judge_size_cases += u64::from(Some(size) == largest);
                totals.most_rows = totals.most_rows.max(size.rows);
                totals.most_columns = totals.most_columns.max(size.cols);
                totals.largest = GridSize::larger(totals.largest, Some(size.into()));
            }
        }
        if let Some(slowest) = result.slowest {
            let index = batch.indices[slowest.cases.start];
            totals.slowest_ms = Some(slowest.milliseconds());
            totals.slowest = Some(SlowestRun { index, ..slowest.described(problem, &batch.cases) });
        }
        if let Some((first, counterexample)) = result.failure {
            totals.cases += 1;
            let index = batch.indices[first + counterexample.suspect()];
            self.failure = Some(Located { index, block_end, counterexample });
        }
        self.totals.absorb(totals);
        self.discards.absorb(result.discards);
        self.kept.extend(result.kept);
    }

    fn is_mostly_broken(&self) -> bool {
        self.discards.broken > self.totals.cases
    }

    /// Whether going on would only discard more.
    pub fn is_hopeless(&self) -> bool {
        self.is_mostly_broken() && self.discards.broken >= ENOUGH_BROKEN
            || self.totals.cases == 0 && self.discards.invalid >= ENOUGH_INVALID
    }

    /// A JE if the run found nothing only because it could test next to nothing.
    pub fn jury_fault(&self, campaign: &Campaign) -> Result<Option<Rejection>> {
        let StressedPuzzle { cases, unchecked, .. } = self.totals;
        let discarded = self.discards.total();
        let reason = if self.is_mostly_broken() || cases == 0 && discarded > 0 {
            let why = self.discards.why().unwrap_or_default();
            format!("{discarded} of {} cases were discarded: {why}", cases + discarded)
        } else if let Some(oracle) =
            campaign.jury.oracle.as_ref().filter(|_| cases > 0 && unchecked == cases)
        {
            let name = oracle.name();
            format!("every case was too large for the reference {name}, so no answer was checked")
        } else if self.generated.ignores_seed(campaign)? {
            format!(
                "{} ignores the seed that is its argument: {} gave {}",
                campaign.generator_title(),
                counted(self.generated.files, "seed"),
                counted(self.generated.hashes.len(), "distinct input")
            )
        } else {
            return Ok(None);
        };
        Ok(Some(Rejection::judge_error(reason)))
    }
}
