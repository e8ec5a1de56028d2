//! Chooses the tests of a problem that has no catalogue of faults, with its reference's help.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::draft::{Aim, Answered, Draft, MAX_FILES, SuiteFile, SuiteTest, answer};
use crate::commands::survey::{self, KINDS_SEED, KnownKind, Surveyed};
use crate::config::Setup;
use crate::grid::rng::Rng;
use crate::jury::Jury;
use crate::problem::extremes::Extremes;
use crate::problem::file::{self, FileLimits};
use crate::problem::generator::GENERATOR_FAMILY;
use crate::problem::size_limits::SizeLimits;
use crate::problem::steering::Signature;
use crate::problem::{Case, total_cells};
use crate::system::observer::Stage;
use crate::system::ordered;

const MAX_SAMPLES: usize = 4;
const HARD_ATTEMPTS: usize = 24;
const LIMIT_ATTEMPTS: usize = 48;
/// Each of these costs the reference's whole time limit.
const MAX_TIME_OUTS: usize = 2;
/// Where a file holds many cases, so many small ones follow a hard one.
const FOLLOWERS: usize = 3;
/// No file has more cases, whatever the statement allows.
const MAX_CROWD: usize = 1_000_000;

pub(super) struct Builder<'a> {
    pub setup: &'a Setup<'a>,
    pub jury: &'a Arc<Jury>,
    pub seed: u64,
    pub size_limits: SizeLimits,
}

impl Builder<'_> {
    /// Also gives the kinds of answer. The draft may have more tests than there is room for.
    pub fn build(&self, samples: &[Vec<Case>]) -> Result<(Draft, Vec<KnownKind>)> {
        let survey = |seed: u64| {
            survey::survey(self.setup, self.jury, seed, self.size_limits, &samples.concat())
        };
        let for_kinds = survey(KINDS_SEED)?;
        let kinds = survey::kinds(&for_kinds);
        let mut small = survey(self.seed ^ 1)?;
        small.extend(for_kinds);
        let mut filler =
            Filler { builder: self, kinds: &kinds, small: &small, draft: Draft::default() };
        filler.add_samples(samples)?;
        if let Some(extremes) = self.jury.problem.extremes() {
            filler.add_hard_cases(extremes)?;
            filler.add_crowd(extremes)?;
        }
        let answered = small
            .iter()
            .filter(|each| each.cases.len() == 1)
            .map(|each| (&each.cases[0], &each.answer[..]));
        if let Some(case) = super::climb::greatest_answer(self, answered)? {
            let purpose = "the greatest answer that a climb from smaller cases reached";
            filler.add(
                SuiteFile::new("greatest", purpose, vec![case]).meeting(Aim::Sort("greatest")),
            )?;
        }
        filler.add_from_program()?;
        filler.add_kinds()?;
        if let Some(extremes) = self.jury.problem.extremes() {
            filler.add_limits(extremes)?;
        }
        filler.add_small()?;
        let draft = filler.draft;
        Ok((draft, kinds))
    }
}

struct Filler<'a> {
    builder: &'a Builder<'a>,
    kinds: &'a [KnownKind],
    small: &'a [Surveyed],
    draft: Draft,
}

impl Filler<'_> {
    /// Also notes the limits and the kinds of answer that the test has.
    fn answer(&self, file: SuiteFile) -> Result<Answered> {
        let Builder { setup, jury, .. } = *self.builder;
        let mut answered = answer(setup, jury, file)?;
        if let Answered::TestFiles(test) = &mut answered {
            let boundaries =
                jury.problem.extremes().map(|extremes| extremes.boundaries(&test.file.cases));
            let reached = boundaries
                .into_iter()
                .flatten()
                .enumerate()
                .filter(|(_, boundary)| boundary.is_reached());
            test.file.meets.extend(reached.map(|(index, _)| Aim::Limit(index)));
            for expected in test.ready.expected.iter() {
                let present = survey::kinds_in(&expected.load()?, self.kinds);
                let kinds = (0..present.len()).filter(|&index| present[index]);
                test.file.meets.extend(kinds.map(Aim::KindOfAnswer));
            }
        }
        Ok(answered)
    }

    fn add(&mut self, file: SuiteFile) -> Result<()> {
        if let Some(test) = self.answer(file)?.test() {
            self.draft.add(test);
        }
        Ok(())
    }

    fn rng(&self, purpose: &str, index: usize) -> Rng {
        Rng::new(self.builder.seed, purpose, index as u64)
    }

    /// As many of `cases` as make one file.
    fn one_file(&self, mut cases: impl Iterator<Item = Case>, limits: &FileLimits) -> Vec<Case> {
        file::in_files(&*self.builder.jury.problem, &mut cases, limits).next().unwrap_or_default()
    }

    fn small_cases(&self) -> impl Iterator<Item = &Case> + Clone {
        self.small.iter().flat_map(|each| &each.cases)
    }

    fn add_samples(&mut self, samples: &[Vec<Case>]) -> Result<()> {
        for (index, cases) in samples.iter().take(MAX_SAMPLES).enumerate() {
            self.add(
                SuiteFile::new("sample", "a sample", cases.clone()).meeting(Aim::Sample(index)),
            )?;
        }
        const READABLE_CELLS: usize = 24;
        let readable =
            self.small.iter().min_by_key(|each| total_cells(&each.cases).abs_diff(READABLE_CELLS));
        if let Some(chosen) = readable.filter(|_| samples.is_empty()) {
            let purpose = "a small case, since no sample was given";
            self.add(
                SuiteFile::new("sample", purpose, chosen.cases.clone()).meeting(Aim::Sample(0)),
            )?;
        }
        Ok(())
    }

    fn add_hard_cases(&mut self, extremes: &dyn Extremes) -> Result<()> {
        let families = extremes.hard_families();
        let stage =
            Stage::of_steps(self.builder.setup.observer, "making large tests", families.len());
        let tests = ordered::map(families.into_iter().enumerate(), |(index, family)| {
            self.hard_test(extremes, index, family).inspect(|_| stage.step())
        })?;
        for test in tests.into_iter().flatten() {
            self.draft.add(test);
        }
        Ok(())
    }

    fn hard_test(
        &self,
        extremes: &dyn Extremes,
        index: usize,
        family: &'static str,
    ) -> Result<Option<SuiteTest>> {
        let problem = &self.builder.jury.problem;
        let is_unique =
            extremes.hard_families().iter().filter(|&&each| each == family).count() == 1;
        let described =
            problem.families().into_iter().find(|each| each.name == family && is_unique);
        let purpose = format!(
            "a large case: {}",
            described.map_or("another mix of walls, symbols and numbers", |each| each.description)
        );
        let mut rng = self.rng("hard", index);
        // The pace leaves a wide margin, so the first two tests try the full size all the same.
        let mut size_limits =
            if index < 2 { SizeLimits::default() } else { self.builder.size_limits };
        let mut time_outs = 0;
        for attempt in 0..HARD_ATTEMPTS {
            let Some(hard) = extremes.hard_case(index, attempt, size_limits, &mut rng) else {
                continue;
            };
            let cells = hard.size().area();
            // What a program fails to clear after a large case shows in a small one.
            let followers = self
                .small_cases()
                .skip(index * FOLLOWERS)
                .take(FOLLOWERS * usize::from(attempt % 2 == 0));
            let cases =
                self.one_file([hard].into_iter().chain(followers.cloned()), &problem.file_limits());
            match self.answer(SuiteFile::new(family, &purpose, cases).meeting(Aim::Sort(family)))? {
                Answered::TestFiles(test) if test.answer_bytes > 0 => return Ok(Some(*test)),
                Answered::TestFiles(_) | Answered::Invalid => {}
                Answered::TooSlow if time_outs < MAX_TIME_OUTS => {
                    time_outs += 1;
                    size_limits = self.builder.size_limits;
                    size_limits.most_cells = size_limits.most_cells.min(cells / 8);
                    size_limits.most_magnitude = size_limits.routine_magnitude;
                }
                Answered::TooSlow | Answered::Failed => break,
            }
        }
        Ok(None)
    }

    fn add_crowd(&mut self, extremes: &dyn Extremes) -> Result<()> {
        let usual = self.builder.jury.problem.file_limits();
        if usual.cases == 1 {
            return Ok(());
        }
        let most = extremes.most_cases().unwrap_or(usual.cases).min(MAX_CROWD);
        let least_cells = self.small_cases().map(Case::cells).min().unwrap_or(0);
        let limits = FileLimits { cases: most, cells: usize::MAX, ..usual.clone() };
        // A limit on a sum may leave room for the very smallest cases only.
        let crowds = [usual.cells / most, 0].map(|share| {
            let fitting = self.small_cases().filter(|case| case.cells() <= share.max(least_cells));
            self.one_file(fitting.cycle().cloned(), &limits)
        });
        let cases = crowds.into_iter().rev().max_by_key(Vec::len).unwrap_or_default();
        self.add(
            SuiteFile::new("many", "as many cases as a file may hold", cases)
                .meeting(Aim::Sort("many")),
        )
    }

    /// The largest and the smallest file of a generator program.
    fn add_from_program(&mut self) -> Result<()> {
        let mut made: Vec<&Surveyed> =
            self.small.iter().filter(|each| each.is_from_program).collect();
        made.sort_by_key(|each| total_cells(&each.cases));
        for (chosen, which) in [(made.last(), "largest"), (made.first(), "smallest")] {
            let Some(chosen) = chosen else { continue };
            let purpose = format!("the {which} file that the generator made");
            self.add(
                SuiteFile::new(GENERATOR_FAMILY, purpose, chosen.cases.clone())
                    .meeting(Aim::Sort(which)),
            )?;
        }
        Ok(())
    }

    fn add_kinds(&mut self) -> Result<()> {
        for (index, known) in self.kinds.iter().enumerate() {
            let has_it = |each: &&Surveyed| survey::kinds_in(&each.answer, self.kinds)[index];
            if !self.draft.meets(Aim::KindOfAnswer(index))
                && let Some(chosen) = self.small.iter().find(has_it)
            {
                self.add(SuiteFile::new("small", &known.name, chosen.cases.clone()))?;
            }
        }
        Ok(())
    }

    fn add_limits(&mut self, extremes: &dyn Extremes) -> Result<()> {
        let boundaries = extremes.boundaries(&[]);
        let stage =
            Stage::of_steps(self.builder.setup.observer, "reaching the limits", boundaries.len());
        let reached_by_small: Vec<Vec<usize>> = self
            .small
            .par_iter()
            .with_max_len(1)
            .map(|small| {
                let own = extremes.boundaries(&small.cases);
                (0..own.len()).filter(|&index| own[index].is_reached()).collect()
            })
            .collect::<Vec<_>>();
        for (index, boundary) in boundaries.iter().enumerate() {
            stage.step();
            let purpose = format!("reaches the limit {}", boundary.name);
            let is_open = |index: &&usize| !self.draft.meets(Aim::Limit(**index));
            let reaching =
                self.small.iter().zip(&reached_by_small).filter(|(_, own)| own.contains(&index));
            let best = reaching.rev().max_by_key(|(_, own)| own.iter().filter(is_open).count());
            if let Some((chosen, _)) = best.filter(|_| is_open(&&index)) {
                self.add(SuiteFile::new("limits", &purpose, chosen.cases.clone()))?;
            }
            let mut rng = self.rng("limit", index);
            for attempt in 0..LIMIT_ATTEMPTS {
                if self.draft.meets(Aim::Limit(index)) {
                    break;
                }
                let cases = extremes.file_at_limit(index, attempt, &mut rng);
                let Some(cases) =
                    cases.filter(|cases| extremes.boundaries(cases)[index].is_reached())
                else {
                    continue;
                };
                match self.answer(SuiteFile::new("limits", &purpose, cases))? {
                    Answered::TestFiles(test) => {
                        self.draft.add(*test);
                    }
                    Answered::Invalid => {}
                    Answered::Failed => break,
                    Answered::TooSlow => {
                        let warning = format!(
                            "the reference is too slow for a test that {purpose}; see --reference-time-limit"
                        );
                        self.builder.setup.observer.warn(&warning);
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Fills the remaining files with small cases whose answers differ as widely as they can.
    fn add_small(&mut self) -> Result<()> {
        let mut by_answer: BTreeMap<Vec<Signature>, Vec<&Surveyed>> = BTreeMap::new();
        for each in self.small {
            by_answer.entry(Signature::of_each(&each.answer, 1)).or_default().push(each);
        }
        // The greatest answer comes first, and then the others in a random order.
        let mut groups: Vec<Vec<&Surveyed>> = by_answer.into_values().rev().collect();
        let mut rng = self.rng("small", 0);
        rng.shuffle(groups.get_mut(1..).unwrap_or_default());
        groups.iter_mut().for_each(|group| rng.shuffle(group));
        let in_turns = (0..self.small.len())
            .flat_map(|turn| groups.iter().filter_map(move |group| group.get(turn)));
        let mut cases = in_turns.flat_map(|each| each.cases.clone());
        let problem = &*self.builder.jury.problem;
        let limits = problem.file_limits();
        for cases in file::in_files(problem, &mut cases, &limits) {
            if self.draft.tests.len() >= MAX_FILES && self.draft.meets(Aim::Sort("small")) {
                break;
            }
            self.add(
                SuiteFile::new("small", "small, for a wide choice of answers", cases)
                    .meeting(Aim::Sort("small")),
            )?;
        }
        Ok(())
    }
}
