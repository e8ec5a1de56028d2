//! Where the inputs come from: the families at full size, and mutants of slow inputs.

use std::sync::Arc;

use anyhow::Result;

use crate::config::Setup;
use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::grid::strokes::{Period, Stroke};
use crate::jury::Jury;
use crate::problem::generator::{GENERATOR_FAMILY, Options};
use crate::problem::{Case, Scale};
use crate::runner::campaign::{Campaign, Drawing};
use crate::system::interrupt::StopToken;

/// Tries at a mutant that is valid and differs from its parent.
const TRIES: usize = 12;
/// The campaign's own mix has other shapes, and reaches its largest sizes only after this many cases.
const MIX_REACH: usize = 1 << 20;
const MIX: &str = "mixed";

/// A valid input, and how it came to be.
#[derive(Clone)]
pub(super) struct Candidate {
    /// One case, unless a generator program made a file of more.
    pub cases: Vec<Case>,
    pub family: &'static str,
    /// How many changes lead to it from a generated input.
    pub mutations: usize,
    period: Option<Period>,
}

pub(super) struct Breeder {
    jury: Arc<Jury>,
    campaigns: Vec<(&'static str, Campaign)>,
}

impl Breeder {
    pub fn new(setup: &Setup, jury: &Arc<Jury>, options: &Options) -> Result<Self> {
        let problem = &jury.problem;
        let options = Options { one_per_file: true, ..options.clone() };
        let campaign =
            |options: &Options| Campaign::new(Arc::clone(jury), options, setup.generator.clone());
        let full_size = problem.largest().map(|largest| match options.max_side {
            Some(side) if options.loose => Size::square(side),
            Some(side) => Size::new(largest.rows.min(side), largest.cols.min(side)),
            None => largest,
        });
        let size = full_size.filter(|&size| problem.check_size(size).is_ok());
        let mut campaigns = Vec::new();
        for family in problem.families() {
            let is_wanted = match &options.family {
                Some(name) => name == family.name,
                None => family.scale != Scale::Exhaustive,
            };
            if is_wanted {
                let family_name = Some(family.name.to_owned());
                let own = Options { family: family_name, size, ..options.clone() };
                campaigns.push((family.name, campaign(&own)?));
            }
        }
        let wants_generator = options.family.as_deref().is_none_or(|name| name == GENERATOR_FAMILY);
        if setup.generator.is_some() && wants_generator {
            let own = Options { family: Some(GENERATOR_FAMILY.to_owned()), ..options.clone() };
            campaigns.extend(campaign(&own).ok().map(|campaign| (GENERATOR_FAMILY, campaign)));
        }
        let is_mixed = options.family.is_none() && problem.paced_from().is_some();
        if is_mixed || campaigns.is_empty() {
            campaigns.push((MIX, campaign(&options)?));
        }
        Ok(Self { jury: Arc::clone(jury), campaigns })
    }

    pub fn families(&self) -> usize {
        self.campaigns.len()
    }

    /// Generated input number `index`. The families take turns.
    pub fn generated(
        &self,
        index: usize,
        rng: &mut Rng,
        stop: StopToken,
    ) -> Result<Option<Candidate>> {
        let (family, campaign) = &self.campaigns[index % self.campaigns.len()];
        let index =
            if *family == MIX { rng.below(MIX_REACH) } else { index / self.campaigns.len() };
        let cases = campaign.draw(0, index as u64, &mut Drawing::new(stop))?;
        Ok((!cases.is_empty()).then_some(Candidate { cases, family, mutations: 0, period: None }))
    }

    pub fn can_mutate(&self) -> bool {
        self.jury.problem.mutation().is_some()
    }

    pub fn mutant(
        &self,
        parent: &Candidate,
        rng: &mut Rng,
        stop: StopToken,
    ) -> Result<Option<Candidate>> {
        let Some(mutation) = self.jury.problem.mutation() else { return Ok(None) };
        for _ in (0..TRIES).take_while(|_| !stop.is_due()) {
            let mut child = Candidate { mutations: parent.mutations + 1, ..parent.clone() };
            let place = rng.below(child.cases.len());
            let old = &parent.cases[place];
            let new = if old.size().area() > 0 && rng.percent(80) {
                let stroke = Stroke::random(rng, old.size(), parent.period);
                child.period = stroke.period().or(parent.period);
                mutation.repainted(old, &stroke, rng)
            } else {
                mutation.nudged(old, rng)
            };
            let Some(new) = new.filter(|new| new != old) else { continue };
            child.cases[place] = new;
            if self.jury.is_valid(&child.cases, stop)? {
                return Ok(Some(child));
            }
        }
        Ok(None)
    }
}
