//! Generates cases of a described problem, of whose meaning nothing is known.
//!
//! A case is built after a [`CaseParameters`], or is a mutant of one that the reference gave a rare answer
//! to. Either way it is checked against every rule, and made again if it breaks one.

mod board;
mod build;
mod copies;
mod extremes;
mod fields;
mod groups;
mod motif;
mod mutate;
mod numbers;
mod paint;
mod place;
mod plan;
mod recipe;
mod schedule;
mod sequence;
mod sizes;
mod smallest;
mod special;
mod strings;
#[cfg(test)]
mod tests;
mod threshold;

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};

use self::build::build;
pub(super) use self::extremes::{file_at_limit, hard_cases};
use self::motif::Motif;
pub(super) use self::mutate::Mutator;
use self::plan::FloorPlan;
use self::recipe::{Amount, CaseParameters};
use self::schedule::{Kind, Needs, Schedule, Slot};
use self::sizes::{Room, Shape, Sizes};
pub(super) use self::smallest::smallest_case;
pub(super) use self::special::{largest_size, of_size, probes, smaller_variant};
use super::instance::Instance;
use super::spec::Spec;
use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::problem::generation::{FamilyInfo, Generator, Lane, Options, check_family};
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::steering::Guide;
use crate::problem::{Case, Scale};

/// Attempts at a case before the smallest is used in its place.
const ATTEMPTS: usize = 12;
const MEDIUM_CELLS: usize = 3000;
/// A crowded file of a problem with a validator repeats this many cases, to save runs of it.
const CROWD_VARIETY: usize = 12;

const SHAPES: [(Shape, &str, &str); 3] = [
    (Shape::Row, "row", "as few rows as the limits allow"),
    (Shape::Column, "column", "as few columns as the limits allow"),
    (Shape::Full, "full", "the largest size, in each of the layouts"),
];

pub(super) fn families(spec: &Spec) -> Vec<FamilyInfo> {
    let plan = |&(plan, name, description): &(FloorPlan, &'static str, &'static str)| FamilyInfo {
        name,
        description,
        scale: if plan == FloorPlan::Random { Scale::Plain } else { Scale::Any },
    };
    if spec.grid.is_none() {
        return vec![FamilyInfo {
            description: "fields small, at their bounds and between",
            ..plan(&FloorPlan::ALL[0])
        }];
    }
    let shapes = SHAPES.iter().map(|&(_, name, description)| FamilyInfo {
        name,
        description,
        scale: Scale::OwnSize,
    });
    FloorPlan::ALL.iter().map(plan).chain(shapes).collect()
}

pub(super) struct Cases {
    spec: Arc<Spec>,
    seed: u64,
    /// What `--family` or `--size` has fixed.
    plan: Option<FloorPlan>,
    shape: Option<Shape>,
    size: Option<Size>,
    room: Room,
    size_limits: SizeLimits,
    is_costly: bool,
    schedule: Schedule,
    strongest: Vec<(CaseParameters, Shape)>,
    fallback: Instance,
}

impl Cases {
    pub fn new(
        spec: &Arc<Spec>,
        name: &str,
        smallest: &Instance,
        most_cases: usize,
        options: &Options,
    ) -> Result<Self> {
        check_family(name, &families(spec), options)?;
        let family = options.family.as_deref();
        let mut room = Room { side: options.max_side.unwrap_or(Room::ALL.side), ..Room::ALL };
        if let Some(cells) = options.max_cells {
            room = room.with_cells(cells.max(smallest.size.area()));
        }
        let fallback = match options.size {
            Some(size) => special::of_size(spec, name, size)?,
            None => smallest.clone(),
        };
        let least_side = fallback.size.longer_side();
        ensure!(
            least_side <= room.side,
            "no case of {name} has sides of at most {}; try {least_side}",
            room.side
        );
        let largest = Sizes { spec, room }.largest(Shape::Full).unwrap_or(fallback.size);
        let list_lines: i128 =
            spec.lists.iter().map(|list| spec.bounds[list.count.0].high.min(1 << 20)).sum();
        let letters: i128 =
            spec.strings().map(|field| spec.bounds[field.0].high.min(1 << 20)).sum();
        let needs = Needs {
            size_limits: options.size_limits,
            largest_cells: largest.area() * (1 + spec.later.len())
                + (8 * list_lines + letters) as usize,
            most_cases: if options.one_per_file { 1 } else { most_cases },
            is_costly: options.is_costly,
            groups_files: options.groups_files,
            has_lanes: options.has_lanes,
            is_one_family: family.is_some(),
            has_prelude: !options.one_per_file
                && (options.has_lanes || !options.is_costly)
                && fallback.size.area() <= SMALL_CELLS,
        };
        Ok(Self {
            spec: Arc::clone(spec),
            seed: options.seed,
            plan: FloorPlan::ALL.iter().find(|each| Some(each.1) == family).map(|each| each.0),
            shape: SHAPES.iter().find(|each| Some(each.1) == family).map(|each| each.0),
            size: options.size,
            room,
            size_limits: options.size_limits,
            is_costly: options.is_costly,
            schedule: Schedule::new(&needs),
            strongest: CaseParameters::strongest(),
            fallback,
        })
    }

    fn sizes(&self, cells: usize) -> Sizes<'_> {
        Sizes { spec: &self.spec, room: self.room.with_cells(cells.max(self.fallback.size.area())) }
    }

    fn small_cells(&self) -> usize {
        self.size_limits.routine_cells.min(SMALL_CELLS)
    }

    /// The next sizes up from the small ones.
    fn medium_cells(&self) -> usize {
        match self.small_cells() {
            SMALL_CELLS => MEDIUM_CELLS,
            small if self.size_limits.most_cells > small => {
                self.size_limits.most_cells.min(SMALL_CELLS)
            }
            _ => SMALL_CELLS,
        }
    }

    fn has_short_lists(&self) -> bool {
        let counts = self.spec.lists.iter().map(|list| list.count).chain(self.spec.strings());
        counts.into_iter().all(|count| self.spec.bounds[count.0].high <= MEDIUM_CELLS as i128 / 10)
    }

    fn is_narrowed(&self) -> bool {
        self.plan.is_some() || self.shape.is_some() || self.size.is_some()
    }

    fn is_always_large(&self) -> bool {
        self.size.is_some() || self.shape == Some(Shape::Full)
    }

    /// `attempt` counts the recipes that have failed for this case.
    fn recipe_and_size(
        &self,
        rng: &mut Rng,
        slot: Slot,
        attempt: usize,
    ) -> Option<(CaseParameters, Size)> {
        let plan = self.plan.unwrap_or_else(|| FloorPlan::pick(rng));
        let is_large = matches!(slot.kind, Kind::Large(_));
        let (mut recipe, size) = match slot.kind {
            Kind::Small => {
                let sizes = self.sizes(self.small_cells());
                let least = sizes.among_least(slot.index).filter(|_| attempt < 2);
                (CaseParameters::for_small(rng, plan), least.or_else(|| sizes.small(rng)))
            }
            Kind::Medium if self.small_cells() < SMALL_CELLS => {
                (CaseParameters::for_small(rng, plan), self.sizes(self.medium_cells()).roomy(rng))
            }
            Kind::Medium => {
                let cells =
                    rng.pick(&[SMALL_CELLS / 2, SMALL_CELLS, MEDIUM_CELLS / 2, MEDIUM_CELLS]);
                let plan = self.plan.unwrap_or(rng.pick(&FloorPlan::ALL).0);
                let recipe = CaseParameters::for_large(rng, plan);
                // Every count is at its limit at once only where that is cheap.
                let lines = if self.has_short_lists() { recipe.lines } else { Amount::Varied };
                let recipe = CaseParameters { lines, ..recipe };
                (recipe, self.sizes(cells).roomy(rng))
            }
            Kind::Crowded => self.crowded(rng, slot, plan, attempt),
            Kind::Large(_) => self.large(rng, slot, attempt),
        };
        if attempt > ATTEMPTS / 2 {
            recipe = CaseParameters {
                plan: recipe.plan,
                spread: recipe.spread,
                ..CaseParameters::FRUGAL
            };
        }
        let shaped = match self.shape {
            Some(shape) if shape == Shape::Full || is_large => {
                self.sizes(usize::MAX).largest(shape)
            }
            Some(shape) => self.sizes(size?.area()).largest(shape),
            None => size,
        };
        Some((recipe, self.size.or(shaped)?))
    }

    /// Tiny cases, with larger ones first and where a one-byte case number comes round again.
    fn crowded(
        &self,
        rng: &mut Rng,
        slot: Slot,
        plan: FloorPlan,
        attempt: usize,
    ) -> (CaseParameters, Option<Size>) {
        let each = (super::LEAST_FILE_CELLS * 3 / 4 / slot.length).min(self.small_cells());
        let cells = if is_landmark(slot) { self.small_cells() } else { each + attempt };
        let lines = if is_landmark(slot) { Amount::Varied } else { Amount::Least };
        let lines = if slot.length <= 100 { Amount::Varied } else { lines };
        let sizes = self.sizes(cells);
        let size = if is_landmark(slot) { sizes.roomy(rng) } else { sizes.small(rng) };
        (CaseParameters { lines, ..CaseParameters::for_small(rng, plan) }, size)
    }

    fn large(&self, rng: &mut Rng, slot: Slot, attempt: usize) -> (CaseParameters, Option<Size>) {
        // A reference that cannot answer the largest cases gets every other one at its own limit.
        let is_beyond_reach = self
            .sizes(usize::MAX)
            .largest(Shape::Full)
            .is_some_and(|size| size.area() > self.size_limits.most_cells);
        let takes_turns = is_beyond_reach && self.size_limits.most_cells > SMALL_CELLS;
        let (turn, cells) = match takes_turns {
            true if slot.large_before % 2 == 1 => {
                (slot.large_before / 2, self.size_limits.most_cells)
            }
            true => (slot.large_before / 2, usize::MAX),
            false => (slot.large_before, usize::MAX),
        };
        let sizes = self.sizes(cells);
        if let Some(&(recipe, shape)) = self.strongest.get(turn as usize).filter(|_| attempt < 2) {
            return (
                CaseParameters { plan: self.plan.unwrap_or(recipe.plan), ..recipe },
                sizes.largest(shape),
            );
        }
        let plan = self.plan.unwrap_or(rng.pick(&FloorPlan::ALL).0);
        let full = sizes.largest(Shape::Full);
        let size = match rng.below(10) {
            0..4 => full,
            4..7 => sizes.roomy(rng),
            _ => self.sizes(full.map_or(0, Size::area) / rng.pick(&[4, 8, 16])).roomy(rng),
        };
        (CaseParameters::for_large(rng, plan), size)
    }

    fn magnitude(&self, slot: Slot) -> u64 {
        // Numbers that the reference cannot manage are for the files that it does not see.
        let goes_unchecked = match slot.kind {
            Kind::Large(_) => slot.large_before.is_multiple_of(2),
            Kind::Medium if self.size_limits.most_magnitude < u64::MAX => {
                Rng::new(self.seed, "unchecked", slot.index - slot.place as u64).percent(25)
            }
            _ => false,
        };
        match slot.kind {
            _ if goes_unchecked && !self.is_costly => u64::MAX,
            Kind::Large(_) => self.size_limits.most_magnitude,
            _ => self.size_limits.routine_magnitude,
        }
    }

    fn motif(&self, rng: &mut Rng, slot: Slot, guide: &Guide) -> Option<Motif> {
        let is_among_strongest =
            matches!(slot.kind, Kind::Large(_)) && slot.large_before < self.strongest.len() as u64;
        if self.spec.floor.len() <= 2 || is_among_strongest || !rng.percent(35) {
            return None;
        }
        let sample = guide.corpus.sample(rng).filter(|_| rng.percent(50));
        let parent = sample.or_else(|| guide.corpus.pick(rng))?;
        Motif::read_from(&self.spec, rng, parent.content())
    }

    /// None if every attempt breaks a rule.
    fn built(
        &self,
        rng: &mut Rng,
        slot: Slot,
        first_attempt: usize,
        guide: Option<&Guide>,
    ) -> Option<Instance> {
        let magnitude = self.magnitude(slot);
        let motif = guide.and_then(|guide| self.motif(rng, slot, guide));
        let attempt = |attempt: usize| {
            let (recipe, size) = self.recipe_and_size(rng, slot, attempt)?;
            build(&self.spec, rng, CaseParameters { motif, ..recipe }, size, magnitude).ok()
        };
        (first_attempt..first_attempt + ATTEMPTS).find_map(attempt)
    }

    fn mutant(&self, rng: &mut Rng, slot: Slot, guide: &Guide) -> Option<Instance> {
        let most_cells = match slot.kind {
            Kind::Small => self.small_cells(),
            Kind::Medium if self.small_cells() < SMALL_CELLS => self.medium_cells(),
            _ => return None,
        };
        let fits = |case: &Instance| {
            case.size.area() <= most_cells && case.size.longer_side() <= self.room.side
        };
        (0..ATTEMPTS / 3).find_map(|_| {
            let parent = guide.corpus.pick(rng)?.content();
            Mutator { spec: &self.spec, rng, magnitude: self.size_limits.routine_magnitude }
                .mutate(parent)
                .filter(fits)
        })
    }
}

fn is_landmark(slot: Slot) -> bool {
    [0, 255, 256].contains(&slot.place)
}

impl Generator for Cases {
    fn block(&self, number: u64) -> Range<u64> {
        self.schedule.block(number)
    }

    fn case(&self, index: u64) -> Case {
        self.attempt(index, 0, None)
    }

    fn attempts(&self) -> u32 {
        6
    }

    fn attempt(&self, index: u64, attempt: u32, guide: Option<&Guide>) -> Case {
        let slot = self.schedule.slot(index);
        let is_repeat = slot.kind == Kind::Crowded && self.is_costly && !is_landmark(slot);
        let original = if is_repeat {
            index - slot.place as u64 + (slot.place % CROWD_VARIETY) as u64
        } else {
            index
        };
        let mut rng =
            Rng::new(self.seed.wrapping_add(u64::from(attempt) << 40), "described", original);
        // The first cases are the smallest, and no mutant takes their place unless they are refused.
        let is_least = || attempt < 2 && self.sizes(0).among_least(index).is_some();
        let guide = guide.filter(|_| !self.is_narrowed() && !is_least());
        // After a refusal, a case near one that passed is the likeliest to pass too.
        let mutant_percent = if attempt == 0 { 50 } else { 90 };
        let mutant = guide
            .filter(|_| rng.percent(mutant_percent))
            .and_then(|guide| self.mutant(&mut rng, slot, guide));
        let mut case = mutant
            .or_else(|| self.built(&mut rng, slot, attempt as usize / 2, guide))
            .unwrap_or_else(|| self.fallback.clone());
        // A search for a threshold takes a dozen runs of the reference.
        let every = if self.size_limits.starts_slowly { 24 } else { 6 };
        if let Some(guide) = guide
            && slot.kind == Kind::Small
            && slot.place == 0
            && rng.below(every) == 0
        {
            case = threshold::at_threshold(&self.spec, &mut rng, &case, guide).unwrap_or(case);
        }
        case.into_case(&self.spec)
    }

    fn is_steered(&self) -> bool {
        !self.is_narrowed()
    }

    fn opening(&self) -> u64 {
        if self.is_always_large() { 0 } else { self.schedule.prelude_cases() }
    }

    fn has_large_lane(&self) -> bool {
        self.schedule.has_large_lane && !self.is_always_large()
    }

    fn lane(&self, index: u64) -> Lane {
        match self.schedule.slot(index).kind {
            Kind::Small | Kind::Medium => Lane::Small,
            Kind::Large(_) | Kind::Crowded => Lane::Large,
        }
    }

    fn largest(&self) -> Size {
        self.size.or(self.sizes(usize::MAX).largest(Shape::Full)).unwrap_or_default()
    }
}
