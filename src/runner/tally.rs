//! The running totals of a campaign.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::splitting::{CaseResult, FileResult};
use super::{Campaign, Discards, DrawContext, InputFile, Seed, SeedKind};
use crate::jury::Finding;
use crate::problem::file::Written;
use crate::problem::steering::Signature;
use crate::problem::{Case, JudgeError, Problem, largest_size};
use crate::report::{GridSize, SlowestRun, StressedPuzzle};
use crate::system::interrupt::StopToken;
use crate::text::counted;

/// After this many failures of the jury's own programs, a run in which most fail is given up.
const ENOUGH_BROKEN: u64 = 100;
/// After this many invalid cases with no valid one, a run is given up.
const ENOUGH_INVALID: u64 = 2000;
/// A generator program is suspected when it gives each of its inputs this many times.
const ENOUGH_TO_REPEAT: u64 = 8;

/// A finding with its place in its source.
pub(crate) struct Located {
    pub index: u64,
    /// A run of this many cases meets the failure again.
    pub block_end: u64,
    pub finding: Finding,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub totals: StressedPuzzle,
    pub discards: Discards,
    /// So many cases were of seeds other than saved inputs. `totals` has only generated ones.
    pub seed_cases: u64,
    /// So many saved inputs no longer fail as they did.
    pub saved_passed: u64,
    /// This is the first output that may be another right one.
    pub question: Option<Finding>,
    pub(super) to_steer_by: Vec<(Signature, Case)>,
    pub generated: Generated,
    pub unchecked: UncheckedCases,
    pub failure: Option<Located>,
}

/// The first few cases of each size that no reference has answered, with their indices.
#[derive(Default)]
pub(crate) struct UncheckedCases(pub BTreeMap<u32, Vec<(u64, Case)>>);

impl UncheckedCases {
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
    /// This is the first one's index in the campaign, and its hash.
    first: Option<(u64, u64)>,
}

impl Generated {
    fn add(&mut self, index: u64, cases: &[u8]) {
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
    fn ignores_seed(&self, campaign: &Campaign, problem: &dyn Problem) -> Result<bool> {
        let is_repetitive = self.files >= ENOUGH_TO_REPEAT * self.hashes.len() as u64;
        let Some((index, hash)) = self.first.filter(|_| is_repetitive) else { return Ok(false) };
        if self.hashes.len() == 1 {
            return Ok(true);
        }
        let again = campaign.run_generator(index, &mut DrawContext::new(StopToken::INTERRUPT))?;
        Ok(xxh3_64(Written::new(problem, &again).text(0..again.len())) != hash)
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
            self.seed_cases += later.seed_cases;
            self.saved_passed += later.saved_passed;
            self.question = self.question.take().or(later.question);
            self.failure = later.failure;
        }
    }

    pub(super) fn add_file(
        &mut self,
        problem: &dyn Problem,
        file: &InputFile,
        written: &Written,
        result: FileResult,
        block_end: u64,
    ) {
        let mut totals = match &file.seed {
            Some(seed) => self.count_seed(seed, &result),
            None => self.count_cases(problem, file, written, &result),
        };
        totals.solvers = if file.seed.is_none() { result.solver_times } else { Vec::new() };
        if let Some((cpu, part)) = result.slowest {
            let size = largest_size(&file.cases[part.clone()]);
            totals.slowest_ms = Some(cpu.as_micros() as f64 / 1e3);
            totals.slowest = Some(SlowestRun {
                index: if file.seed.is_none() { file.indices[part.start] } else { 0 },
                cases: part.len(),
                size: problem.largest().filter(|_| size.area() > 0).map(|_| size.to_string()),
                origin: file.seed.as_ref().map(|seed| seed.title.clone()),
            });
        }
        if let Some((first, finding)) = result.failure {
            totals.cases += u64::from(file.seed.is_none());
            let index = file.indices[first + finding.suspect()];
            self.failure = Some(Located { index, block_end, finding });
        }
        if file.is_from_program {
            self.generated.add(file.indices[0], written.text(0..file.cases.len()));
        }
        self.totals.absorb(totals);
        self.discards.absorb(result.discards);
        self.question = self.question.take().or(result.question);
        self.to_steer_by.extend(result.to_steer_by);
    }

    fn count_seed(&mut self, seed: &Seed, result: &FileResult) -> StressedPuzzle {
        let ran = result.cases.iter().filter(|case| **case != CaseResult::Discarded).count();
        let has_passed =
            ran == seed.cases.len() && result.failure.is_none() && result.question.is_none();
        let is_checked = !result.cases.contains(&CaseResult::Unchecked);
        match seed.kind {
            // One that was saved with no answer had only crashed or passed a limit.
            SeedKind::Saved { has_answer } => {
                self.saved_passed += u64::from(has_passed && (is_checked || !has_answer));
            }
            _ => self.seed_cases += ran as u64,
        }
        StressedPuzzle::default()
    }

    fn count_cases(
        &mut self,
        problem: &dyn Problem,
        file: &InputFile,
        written: &Written,
        result: &FileResult,
    ) -> StressedPuzzle {
        let mut totals = StressedPuzzle::default();
        let largest = problem.largest();
        for (place, outcome) in result.cases.iter().enumerate() {
            match *outcome {
                CaseResult::Discarded => continue,
                CaseResult::Unchecked => {
                    totals.unchecked += 1;
                    self.unchecked.add(file.indices[place], &file.cases[place]);
                }
                CaseResult::Checked(length) => {
                    totals.solvable += u64::from(length.is_some());
                    totals.longest_answer = totals.longest_answer.max(length.unwrap_or(0));
                }
            }
            totals.cases += 1;
            totals.digest.0 = totals.digest.0.wrapping_add(xxh3_64(written.text(place..place + 1)));
            if largest.is_some_and(|largest| largest.area() > 0) {
                let size = file.cases[place].size();
                totals.judge_size_cases += u64::from(Some(size) == largest);
                totals.most_rows = totals.most_rows.max(size.rows);
                totals.most_columns = totals.most_columns.max(size.cols);
                totals.largest = GridSize::larger(totals.largest, Some(size.into()));
            }
        }
        totals
    }

    fn is_mostly_broken(&self) -> bool {
        self.discards.broken > self.totals.cases
    }

    /// Whether going on would only discard more.
    pub fn is_hopeless(&self) -> bool {
        self.is_mostly_broken() && self.discards.broken >= ENOUGH_BROKEN
            || self.totals.cases == 0 && self.discards.invalid >= ENOUGH_INVALID
    }

    /// Gives a JE if the jury's own programs left the run next to nothing to test.
    pub fn jury_fault(
        &self,
        campaign: &Campaign,
        problem: &dyn Problem,
    ) -> Result<Option<JudgeError>> {
        let cases = self.totals.cases;
        let discarded = self.discards.total();
        // A validator that refuses all of our own cases may well be right.
        let has_no_valid_file = cases == 0 && discarded > 0 && !campaign.has_own_families();
        let reason = if self.is_mostly_broken() || has_no_valid_file {
            let why = self.discards.why().unwrap_or_default();
            format!("{discarded} of {} cases were discarded: {why}", cases + discarded)
        } else if self.generated.ignores_seed(campaign, problem)? {
            format!(
                "{} ignores the seed that is its argument: {} gave {}",
                campaign.generator_title(),
                counted(self.generated.files, "seed"),
                counted(self.generated.hashes.len(), "distinct input")
            )
        } else {
            return Ok(None);
        };
        Ok(Some(JudgeError::new(reason)))
    }
}
