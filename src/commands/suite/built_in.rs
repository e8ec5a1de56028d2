//! Chooses the tests of a built-in puzzle, by its catalogue of faults.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::draft::{Aim, MAX_FILES, SuiteFile};
use crate::commands::audit::catalogue::Catalogue;
use crate::findings::shrinker::Shrinker;
use crate::problem::file::{self, FileLimits};
use crate::problem::generator::{FamilyInfo, Generator, Options};
use crate::problem::mutants::{Fault, FaultId};
use crate::problem::{Case, FIRST_QUIET, Problem, Scale};
use crate::system::interrupt::StopToken;
use crate::text::Input;

pub(super) const STAGES: usize = 3;
/// Where a file holds one case, most files must go to cases that test many things at once.
const MAX_LONE_WITNESSES: usize = 8;
const MAX_FAMILY_CASES: usize = 400;
const MAX_MIXED_FILES: usize = 6;
/// Shrinking is bounded by work and not by time, so that a seed always gives the same suite.
const SHRINK_CELLS: usize = 1_500_000;
/// The cases to choose from add up to about this many cells.
const POOL_CELLS: usize = 2_000_000;

struct Candidate {
    case: Case,
    family: &'static str,
    meets: Vec<Aim>,
}

#[derive(Clone, Copy)]
enum Sizes {
    Full,
    Mixed,
}

struct Builder<'a> {
    catalogue: &'a Catalogue<'a>,
    problem: &'a dyn Problem,
    limits: FileLimits,
    faults: Vec<Fault<FaultId>>,
    /// Those of the faults, then the narrow ones.
    mutants: Vec<FaultId>,
    files: Vec<SuiteFile>,
    met: HashSet<Aim>,
}

/// The sample comes first. `end_stage` is called [`STAGES`] times.
pub(super) fn build(
    catalogue: &Catalogue,
    seed: u64,
    end_stage: &dyn Fn(),
) -> Result<Vec<SuiteFile>> {
    let problem = &*catalogue.jury.problem;
    let faults = catalogue.mutants.faults();
    let mut mutants: Vec<FaultId> = faults.iter().map(|fault| fault.deviation).collect();
    mutants.extend(catalogue.mutants.narrow_deviations());
    let limits = problem.file_limits();
    let mut builder = Builder {
        catalogue,
        problem,
        limits,
        faults,
        mutants,
        files: Vec::new(),
        met: HashSet::new(),
    };

    let sample = problem.corpus().first().context("a suite needs a sample")?;
    builder.add_unchanged(
        "sample",
        "the statement's sample",
        file::read(problem, Input::from_text(sample))?,
    );
    for quirk in catalogue.mutants.quirks() {
        builder.add_unchanged(quirk.label, quirk.purpose, quirk.cases);
    }
    builder.add_witnesses(seed)?;
    end_stage();
    let pool = builder.pool(seed)?;
    end_stage();
    builder.add_families(&pool, seed)?;
    builder.add_corners(&pool);
    builder.add_mixed(seed)?;
    end_stage();
    let is_complete = builder.faults.iter().all(|fault| builder.has_exposed(fault.deviation));
    ensure!(
        is_complete && builder.files.len() <= MAX_FILES,
        "seed {seed} gives no suite that exposes every fault; try another"
    );
    Ok(builder.files)
}

/// The candidate that adds most, and of those the one that does most.
fn best<'a>(
    met: &HashSet<Aim>,
    candidates: impl Iterator<Item = &'a Candidate>,
) -> Option<&'a Candidate> {
    candidates.max_by_key(|candidate| (gain(met, candidate), candidate.meets.len()))
}

fn gain(met: &HashSet<Aim>, candidate: &Candidate) -> usize {
    candidate.meets.iter().filter(|aim| !met.contains(aim)).map(|aim| aim.worth()).sum()
}

impl Builder<'_> {
    fn holds_many(&self) -> bool {
        self.limits.cases > 1
    }

    fn has_exposed(&self, mutant: FaultId) -> bool {
        self.met.contains(&Aim::Fault(mutant))
    }

    fn generator(&self, seed: u64, family: FamilyInfo, sizes: Sizes) -> Result<Box<dyn Generator>> {
        let size = match sizes {
            Sizes::Full => self.problem.largest(),
            Sizes::Mixed => None,
        };
        self.problem.own_generator(&Options {
            seed,
            family: Some(family.name.to_owned()),
            size,
            ..Options::default()
        })
    }

    fn aims_met_by(&self, cases: &[Case]) -> Vec<Aim> {
        let solved = self.catalogue.solve(cases);
        let mut aims = Vec::new();
        for (index, &mutant) in self.mutants.iter().enumerate() {
            // With thousands of cases in a suite, one witness for each fault is enough to plan by.
            if self.holds_many() && self.has_exposed(mutant) {
                continue;
            }
            let Some(rejection) = self.catalogue.expose(mutant, &solved) else { continue };
            if index < self.faults.len() {
                aims.push(Aim::Fault(mutant));
            }
            let solvable = solved.answers.lengths[rejection.case.unwrap_or(0)].is_some();
            aims.push(Aim::Mutant { mutant, solvable });
        }
        for case in cases {
            for (index, boundary) in self.catalogue.mutants.boundaries(case).iter().enumerate() {
                if boundary.is_reached() && !aims.contains(&Aim::Limit(index)) {
                    aims.push(Aim::Limit(index));
                }
            }
        }
        aims
    }

    fn add(&mut self, label: &'static str, purpose: &str, cases: Vec<Case>) {
        let plain =
            |(place, case): (usize, &Case)| self.catalogue.mutants.without_quirks(case, place);
        self.add_unchanged(label, purpose, cases.iter().enumerate().map(plain).collect());
    }

    fn add_unchanged(&mut self, label: &'static str, purpose: &str, cases: Vec<Case>) {
        if self.has_file(&cases) {
            return;
        }
        let mut meets = self.aims_met_by(&cases);
        meets.push(if self.files.is_empty() { Aim::Sample(0) } else { Aim::Sort(label) });
        self.met.extend(&meets);
        self.files.push(SuiteFile { meets, ..SuiteFile::new(label, purpose, cases) });
    }

    fn has_file(&self, cases: &[Case]) -> bool {
        self.files.iter().any(|file| file.cases == cases)
    }

    fn witness(&self, generator: &dyn Generator, mutant: FaultId) -> Option<Vec<Case>> {
        let (found, _) = self.catalogue.first_exposure(generator, mutant)?;
        let fails = |cases: &[Case], _: StopToken| self.catalogue.counterexample(mutant, cases);
        let shrinker =
            Shrinker { effort: SHRINK_CELLS, ..Shrinker::of_cases(&self.catalogue.jury, &fails) };
        Some(shrinker.shrink(&found.cases, found.suspect()).cases)
    }

    fn add_witnesses(&mut self, seed: u64) -> Result<()> {
        let generator = self.problem.own_generator(&Options { seed, ..Options::default() })?;
        let witnesses = self
            .faults
            .par_iter()
            .with_max_len(1)
            .map(|fault| self.witness(&*generator, fault.deviation))
            .collect::<Vec<_>>();
        let most = if self.holds_many() {
            MAX_FILES - self.problem.families().len() - 2
        } else {
            MAX_LONE_WITNESSES
        };
        for (index, cases) in witnesses.into_iter().enumerate() {
            let Fault { name, description, deviation: mutant } = self.faults[index];
            if self.files.len() <= most && !self.has_exposed(mutant) {
                let cases = cases.with_context(|| format!("no generated case exposes {name}"))?;
                self.add(
                    "small",
                    &format!("a minimal witness against a program that {description}"),
                    cases,
                );
            }
        }
        Ok(())
    }

    /// Cases of every family, half of them (by cells) at the judge's size, with what each does.
    fn pool(&self, seed: u64) -> Result<Vec<Candidate>> {
        const LEAST_COST: usize = 64;
        let families = self.problem.families();
        let share = POOL_CELLS / families.len() / 2;
        let mut cases = Vec::new();
        for family in families {
            for sizes in [Sizes::Full, Sizes::Mixed] {
                let generator = self.generator(seed, family, sizes)?;
                let mut cells = 0;
                for case in (0..).map(|index| generator.case(index)) {
                    cells += case.cells().max(LEAST_COST);
                    if cells > share {
                        break;
                    }
                    cases.push((family.name, case));
                }
            }
        }
        Ok(cases
            .par_iter()
            .with_max_len(1)
            .map(|case| {
                let (family, case) = case.clone();
                Candidate { meets: self.aims_met_by(std::slice::from_ref(&case)), case, family }
            })
            .collect::<Vec<_>>())
    }

    fn add_families(&mut self, pool: &[Candidate], seed: u64) -> Result<()> {
        const LARGE_EVERY: u64 = 12;
        let limits = self.limits.clone().with_at_most(MAX_FAMILY_CASES);
        for family in self.problem.families() {
            let is_extreme = |each: &&Candidate| {
                let is_full_size = Some(each.case.size()) == self.problem.largest();
                each.family == family.name
                    && (family.scale == Scale::Exhaustive || is_full_size)
                    && !self.has_file(std::slice::from_ref(&each.case))
            };
            let extreme = best(&self.met, pool.iter().filter(is_extreme));
            // Large and small take turns, which shows what a program fails to clear.
            let large = self.generator(seed ^ 1, family, Sizes::Full)?;
            let any = self.generator(seed ^ 1, family, Sizes::Mixed)?;
            let more = (0..).map(|index| {
                let generator = if index % LARGE_EVERY == LARGE_EVERY - 1 { &large } else { &any };
                generator.case(index)
            });
            let mut cases = extreme.map(|extreme| extreme.case.clone()).into_iter().chain(more);
            let cases =
                file::in_files(self.problem, &mut cases, &limits).next().unwrap_or_default();
            self.add(
                family.name,
                &format!("the extremes of a family: {}", family.description),
                cases,
            );
        }
        Ok(())
    }

    /// Greedily adds the cases that meet the most aims not yet met.
    fn add_corners(&mut self, pool: &[Candidate]) {
        let holds_many = self.holds_many();
        let mut met = self.met.clone();
        let mut unused: Vec<&Candidate> =
            pool.iter().filter(|each| !self.has_file(std::slice::from_ref(&each.case))).collect();
        let mut greedy = std::iter::from_fn(|| {
            let mut chosen = best(&met, unused.iter().copied())?;
            if gain(&met, chosen) == 0 && !holds_many {
                // Spare files meet every aim again, for programs that differ from our models.
                met.clear();
                chosen = best(&met, unused.iter().copied())?;
            }
            if gain(&met, chosen) == 0 {
                return None;
            }
            met.extend(&chosen.meets);
            unused.retain(|&other| other.case != chosen.case);
            Some(chosen.case.clone())
        });
        let limits = self.limits.clone();
        for cases in
            file::in_files(self.problem, &mut greedy, &limits).take(MAX_FILES - self.files.len())
        {
            self.add("rules", "chosen so that many rules and limits decide the answer", cases);
        }
    }

    /// Fills some of the remaining files as `stress` would: first from a quiet stretch.
    fn add_mixed(&mut self, seed: u64) -> Result<()> {
        const PAST_WARM_UP: u64 = 32;
        let generator =
            self.problem.own_generator(&Options { seed: seed ^ 2, ..Options::default() })?;
        let limits = self.limits.clone();
        let mut quiet = (FIRST_QUIET..).map(|index| generator.case(index));
        let mut usual = (PAST_WARM_UP..).map(|index| generator.case(index));
        let files = file::in_files(self.problem, &mut quiet, &limits)
            .take(1)
            .chain(file::in_files(self.problem, &mut usual, &limits));
        for cases in files.take(MAX_MIXED_FILES.min(MAX_FILES - self.files.len())) {
            self.add("mixed", "every family and size, as `stress` mixes them", cases);
        }
        Ok(())
    }
}
