//! The source from which a climb to the slowest input starts: each family in turn, at full size.

use anyhow::Result;

use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::jury::Jury;
use crate::problem::Scale;
use crate::problem::generation::{GENERATOR_FAMILY, Options};
use crate::runner::{Block, Campaign, DrawContext, InputFile, Source};
use crate::system::ordered::{Flow, break_if};

/// The campaign's own mix has other shapes, and reaches its largest sizes only after this many cases.
const MIX_LENGTH: usize = 1 << 20;
const MIX: &str = "mixed";

pub(super) struct Families {
    seed: u64,
    campaigns: Vec<(&'static str, Campaign)>,
}

impl Families {
    pub fn new(jury: &Jury, options: &Options) -> Result<Self> {
        let problem = &jury.problem;
        let full_size = problem.largest().map(|largest| match options.max_side {
            Some(side) if options.loose => Size::square(side),
            Some(side) => Size::new(largest.rows.min(side), largest.cols.min(side)),
            None => largest,
        });
        let size = full_size.filter(|&size| problem.check_size(size).is_ok());
        let of_family = |name: &str, size: Option<Size>| {
            Campaign::singly(
                jury,
                &Options { family: Some(name.to_owned()), size, ..options.clone() },
            )
        };
        let mut campaigns = Vec::new();
        for family in problem.families() {
            let is_wanted = match &options.family {
                Some(name) => name == family.name,
                None => family.scale != Scale::Exhaustive,
            };
            if is_wanted {
                campaigns.push((family.name, of_family(family.name, size)?));
            }
        }
        let wants_generator = options.family.as_deref().is_none_or(|name| name == GENERATOR_FAMILY);
        if jury.generator.is_some() && wants_generator {
            campaigns
                .extend(of_family(GENERATOR_FAMILY, None).ok().map(|own| (GENERATOR_FAMILY, own)));
        }
        if options.family.is_none() || campaigns.is_empty() {
            campaigns.push((MIX, Campaign::singly(jury, options)?));
        }
        Ok(Self { seed: options.seed, campaigns })
    }

    pub fn count(&self) -> usize {
        self.campaigns.len()
    }

    /// Names the family of a block.
    pub fn name_at(&self, block: u64) -> &'static str {
        self.campaigns[block as usize % self.count()].0
    }
}

impl Source for Families {
    fn block(&self, number: u64) -> Option<Block> {
        Block::of_length(number, 1)
    }

    fn draw(
        &self,
        block: &Block,
        context: &mut DrawContext,
        each: &mut dyn FnMut(InputFile) -> Flow,
    ) -> Flow {
        let (family, campaign) = &self.campaigns[block.number as usize % self.count()];
        let index = match *family {
            MIX => Rng::new(self.seed, "slowest", block.number).below(MIX_LENGTH) as u64,
            _ => block.number / self.count() as u64,
        };
        let file = campaign.file_at(index, context)?;
        if file.cases.is_empty() { break_if(false) } else { each(file) }
    }
}
