//! Builds a small test set that is hard on wrong programs.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::audit::expose;
use super::campaign::{Campaign, FIRST_QUIET, Options, cases_per_file, in_files, judge_size};
use super::ruling::{Objection, Solved};
use super::shrink::{Shrinker, Witness};
use super::stress::blocks;
use crate::puzzle::reader::parse_file;
use crate::puzzle::{Rules, Scale};

pub(crate) const MAX_FILES: usize = 40;
/// Where a file holds one case, most files must go to cases that test many things at once.
const MAX_LONE_WITNESSES: usize = 8;
/// Shrinking is bounded by work and not by time, so that a seed always gives the same suite.
const SHRINK_CELLS: usize = 1_500_000;
/// The cases to choose from add up to about this many cells.
const POOL_CELLS: usize = 2_000_000;
/// How far to look for a fault before giving up, which the tests show is never needed.
const MAX_SEARCH: u64 = 200_000;

pub(crate) struct SuiteFile<P: Rules> {
    /// Lower-case words and hyphens.
    pub label: String,
    pub purpose: String,
    pub cases: Vec<P::Case>,
}

/// The first file of a campaign that exposes `slip`, as `stress` would send it, with how many
/// cases were needed.
pub(crate) fn first_exposure<P: Rules>(
    campaign: &Campaign<P>,
    slip: P::Slip,
) -> Option<(Witness<P, Objection>, u64)> {
    let mut tried = 0;
    let files = |block: std::ops::Range<u64>| {
        in_files::<P>(block.map(|index| campaign.case(index)), cases_per_file::<P>())
    };
    blocks().take_while(|block| block.start < MAX_SEARCH).flat_map(files).find_map(|cases| {
        tried += cases.len() as u64;
        let symptom = expose(slip, &Solved::<P>::new(&cases))?;
        Some((Witness { cases, symptom }, tried))
    })
}

/// Something that a suite should do at least once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Aim {
    Fault(usize),
    Limit(usize),
    /// A slip shown on a solvable case, and on an unsolvable one. The second catches a program
    /// that is too bold whichever route it prefers.
    Slip {
        slip: usize,
        solvable: bool,
    },
}

impl Aim {
    fn worth(self) -> usize {
        match self {
            Self::Fault(_) | Self::Limit(_) => 20,
            Self::Slip { solvable, .. } => 3 - usize::from(solvable),
        }
    }
}

struct Candidate<P: Rules> {
    case: P::Case,
    family: usize,
    meets: Vec<Aim>,
}

struct Builder<P: Rules> {
    slips: Vec<P::Slip>,
    files: Vec<SuiteFile<P>>,
    met: BTreeSet<Aim>,
}

/// The sample comes first. `tick` is called after each of three stages.
pub(crate) fn suite<P: Rules>(seed: u64, tick: &dyn Fn()) -> Result<Vec<SuiteFile<P>>> {
    let slips = P::FAULTS.iter().map(|fault| fault.slip).chain(P::narrow_slips()).collect();
    let mut builder = Builder::<P> { slips, files: Vec::new(), met: BTreeSet::new() };
    builder.add("sample", "the statement's sample".to_owned(), parse_file::<P>(P::CORPUS[0])?);
    builder.add_witnesses(seed)?;
    tick();
    let pool = builder.pool(seed)?;
    tick();
    builder.add_families(&pool, seed)?;
    builder.add_corners(&pool, seed)?;
    tick();
    let survivor = (0..P::FAULTS.len()).find(|&fault| !builder.met.contains(&Aim::Fault(fault)));
    ensure!(
        survivor.is_none() && builder.files.len() <= MAX_FILES,
        "seed {seed} gives no suite that exposes every fault; try another"
    );
    Ok(builder.files)
}

fn family_campaign<P: Rules>(seed: u64, family: usize, full_size: bool) -> Result<Campaign<P>> {
    let family = Some(P::FAMILIES[family].name.to_owned());
    Campaign::new(&Options {
        seed,
        family,
        size: full_size.then(judge_size::<P>),
        ..Options::default()
    })
}

impl<P: Rules> Builder<P> {
    fn aims_met_by(&self, cases: &[P::Case]) -> Vec<Aim> {
        let (solved, mut aims) = (Solved::<P>::new(cases), Vec::new());
        for (index, &slip) in self.slips.iter().enumerate() {
            // With thousands of cases in a suite, one witness for each fault is enough to plan by.
            if cases_per_file::<P>() > 1 && self.met.contains(&Aim::Fault(index)) {
                continue;
            }
            if let Some(objection) = expose(slip, &solved) {
                aims.extend((index < P::FAULTS.len()).then_some(Aim::Fault(index)));
                aims.push(Aim::Slip {
                    slip: index,
                    solvable: P::length(&solved.answers[objection.case]).is_some(),
                });
            }
        }
        for case in cases {
            aims.extend(
                P::gauges(case)
                    .iter()
                    .enumerate()
                    .filter(|(_, gauge)| gauge.value >= gauge.limit)
                    .map(|(index, _)| Aim::Limit(index)),
            );
        }
        aims
    }

    fn add(&mut self, label: &str, purpose: String, cases: Vec<P::Case>) {
        self.met.extend(self.aims_met_by(&cases));
        self.files.push(SuiteFile { label: label.to_owned(), purpose, cases });
    }

    fn add_witnesses(&mut self, seed: u64) -> Result<()> {
        let campaign = Campaign::<P>::new(&Options { seed, ..Options::default() })?;
        let witness = |slip: P::Slip| {
            let (found, _) = first_exposure(&campaign, slip)?;
            let fails = |cases: &[P::Case]| expose(slip, &Solved::<P>::new(cases));
            let suspect = found.symptom.case;
            Some(
                Shrinker { fails: &fails, is_spent: &|cells| cells > SHRINK_CELLS }
                    .shrink(found, suspect)
                    .cases,
            )
        };
        let witnesses: Vec<_> = P::FAULTS.par_iter().map(|fault| witness(fault.slip)).collect();
        let most = if cases_per_file::<P>() == 1 {
            MAX_LONE_WITNESSES
        } else {
            MAX_FILES - P::FAMILIES.len() - 2
        };
        for (index, (fault, cases)) in P::FAULTS.iter().zip(witnesses).enumerate() {
            if self.files.len() <= most && !self.met.contains(&Aim::Fault(index)) {
                let cases =
                    cases.with_context(|| format!("no generated case exposes {}", fault.name))?;
                self.add(
                    fault.name,
                    format!("a minimal witness against a program that {}", fault.description),
                    cases,
                );
            }
        }
        Ok(())
    }

    /// Cases of every family, half of them (by cells) at the judge's size, with what each does.
    fn pool(&self, seed: u64) -> Result<Vec<Candidate<P>>> {
        let mut cases = Vec::new();
        for (family, full_size) in
            (0..P::FAMILIES.len()).flat_map(|family| [(family, true), (family, false)])
        {
            let (campaign, mut cells) = (family_campaign::<P>(seed, family, full_size)?, 0);
            let within_share = |case: &P::Case| {
                cells += P::size(case).area().max(64);
                cells <= POOL_CELLS / P::FAMILIES.len() / 2
            };
            cases.extend(
                (0..)
                    .map(|index| campaign.case(index))
                    .take_while(within_share)
                    .map(|case| (family, case)),
            );
        }
        let candidate = |(family, case): (usize, P::Case)| Candidate {
            meets: self.aims_met_by(std::slice::from_ref(&case)),
            case,
            family,
        };
        Ok(cases.into_par_iter().map(candidate).collect())
    }

    /// The candidate that adds most, and of those the one that does most.
    fn best<'a>(
        met: &BTreeSet<Aim>,
        candidates: impl Iterator<Item = &'a Candidate<P>>,
    ) -> Option<&'a Candidate<P>> {
        let gain = |candidate: &Candidate<P>| {
            candidate
                .meets
                .iter()
                .filter(|aim| !met.contains(aim))
                .map(|aim| aim.worth())
                .sum::<usize>()
        };
        candidates.max_by_key(|candidate| (gain(candidate), candidate.meets.len()))
    }

    fn add_families(&mut self, pool: &[Candidate<P>], seed: u64) -> Result<()> {
        for (index, family) in P::FAMILIES.iter().enumerate() {
            let is_extreme = |case: &P::Case| {
                family.scale == Scale::Exhaustive || P::size(case) == judge_size::<P>()
            };
            let extreme = Self::best(
                &self.met,
                pool.iter().filter(|each| each.family == index && is_extreme(&each.case)),
            );
            // Large and small take turns, which shows what a program fails to clear.
            let (large, any) = (
                family_campaign::<P>(seed ^ 1, index, true)?,
                family_campaign::<P>(seed ^ 1, index, false)?,
            );
            let more =
                (0..).map(
                    |number| if number % 12 == 11 { large.case(number) } else { any.case(number) },
                );
            let cases = extreme.map(|extreme| extreme.case.clone()).into_iter().chain(more);
            let cases =
                in_files::<P>(cases, cases_per_file::<P>().min(400)).next().unwrap_or_default();
            self.add(
                family.name,
                format!("the extremes of a family: {}", family.description),
                cases,
            );
        }
        Ok(())
    }

    /// Fills the remaining files.
    fn add_corners(&mut self, pool: &[Candidate<P>], seed: u64) -> Result<()> {
        let (per_file, mut met) = (cases_per_file::<P>(), self.met.clone());
        let mut unused: Vec<&Candidate<P>> = pool.iter().collect();
        let greedy = std::iter::from_fn(|| {
            let adds = |met: &BTreeSet<Aim>, best: &Candidate<P>| {
                best.meets.iter().any(|aim| !met.contains(aim))
            };
            let mut best = Self::best(&met, unused.iter().copied())?;
            if !adds(&met, best) && per_file == 1 {
                // Spare files meet every aim again, for programs that differ from our models.
                met.clear();
                best = Self::best(&met, unused.iter().copied())?;
            }
            let case = adds(&met, best).then(|| best.case.clone());
            met.extend(&best.meets);
            unused.retain(|&other| !std::ptr::eq(other, best));
            case
        });
        for cases in in_files::<P>(greedy, per_file).take(MAX_FILES - self.files.len()) {
            self.add(
                "rules",
                "chosen so that many rules and limits decide the answer".to_owned(),
                cases,
            );
        }
        let mixed = Campaign::<P>::new(&Options { seed: seed ^ 2, ..Options::default() })?;
        let files_from =
            |first: u64| in_files::<P>((first..).map(|index| mixed.case(index)), per_file);
        let spare = MAX_FILES - self.files.len();
        for cases in files_from(FIRST_QUIET).take(1).chain(files_from(32)).take(spare.min(6)) {
            self.add("mixed", "every family and size, as `stress` mixes them".to_owned(), cases);
        }
        Ok(())
    }
}
