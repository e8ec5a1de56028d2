//! The source of the valid files from which a program's inputs are made. A file depends only on the
//! seed and on its number.

use anyhow::Result;

use crate::grid::rng::Rng;
use crate::jury::Jury;
use crate::problem::generation::{GENERATOR_FAMILY, Options};
use crate::problem::{Case, file};
use crate::runner::{Block, Campaign, DrawContext, InputFile, Seed, Source};
use crate::system::ordered::{Flow, break_if};

const SMALL_SIDE: usize = 5;
/// This is wider than a word.
const WIDE_SIDE: usize = 70;
const MAX_CASES: usize = 3;
const MAX_SAMPLE_BYTES: usize = 64 << 10;

enum Supply {
    Families(Campaign),
    Generator(Campaign),
    Samples(Vec<Seed>),
}

pub(super) struct ValidFiles<'a> {
    jury: &'a Jury,
    seed: u64,
    /// Each comes with its share of the files.
    supplies: Vec<(usize, Supply)>,
}

impl<'a> ValidFiles<'a> {
    pub fn new(jury: &'a Jury, seed: u64, mut samples: Vec<Seed>) -> Result<Self> {
        let campaign = |max_side: Option<usize>, family: Option<&str>| {
            Campaign::singly(
                jury,
                &Options {
                    seed,
                    family: family.map(str::to_owned),
                    max_side,
                    ..Options::default()
                },
            )
        };
        let longest = jury.problem.largest().map_or(WIDE_SIDE, |size| size.longer_side());
        let mut supplies = Vec::new();
        for (share, side) in [(6, SMALL_SIDE), (1, WIDE_SIDE)] {
            let families = campaign(Some(side.min(longest)), None);
            supplies.extend(families.map(|campaign| (share, Supply::Families(campaign))));
        }
        if jury.generator.is_some() {
            supplies.push((2, Supply::Generator(campaign(None, Some(GENERATOR_FAMILY))?)));
        }
        samples
            .retain(|sample| file::write(&*jury.problem, &sample.cases).len() <= MAX_SAMPLE_BYTES);
        if !samples.is_empty() {
            supplies.push((1, Supply::Samples(samples)));
        }
        if supplies.is_empty() {
            supplies.push((1, Supply::Families(campaign(None, None)?)));
        }
        Ok(Self { jury, seed, supplies })
    }

    fn cases(&self, rng: &mut Rng, context: &mut DrawContext) -> Result<Vec<Case>> {
        let shares = self.supplies.iter();
        let lots: Vec<&Supply> =
            shares.flat_map(|(share, supply)| std::iter::repeat_n(supply, *share)).collect();
        let problem = &*self.jury.problem;
        let limits = problem.file_limits();
        let (campaign, draws) = match rng.pick(&lots) {
            Supply::Samples(samples) => return Ok(samples[rng.below(samples.len())].cases.clone()),
            Supply::Generator(campaign) => (campaign, 1),
            Supply::Families(campaign) => (campaign, rng.within(1..=limits.cases.min(MAX_CASES))),
        };
        let mut cases = Vec::new();
        for _ in 0..draws {
            cases.extend(campaign.file_at(rng.bits() >> 32, context)?.cases);
        }
        if draws > 1 {
            cases =
                file::in_files(problem, &mut cases.into_iter(), &limits).next().unwrap_or_default();
        }
        Ok(cases)
    }
}

impl Source for ValidFiles<'_> {
    fn block(&self, number: u64) -> Option<Block> {
        Block::of_length(number, 1)
    }

    fn draw(
        &self,
        block: &Block,
        context: &mut DrawContext,
        each: &mut dyn FnMut(InputFile) -> Flow,
    ) -> Flow {
        let cases =
            self.cases(&mut Rng::new(self.seed, "fuzz a program", block.number), context)?;
        let is_valid = !cases.is_empty() && self.jury.is_valid(&cases, context.stop)?;
        if is_valid { each(InputFile::at(block.number, cases)) } else { break_if(false) }
    }
}
