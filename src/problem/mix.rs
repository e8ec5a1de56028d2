//! The mix of families and sizes for a puzzle written in Rust. A family at a size and a seed
//! keeps its cases in every release, since a baseline names its workloads so.

use std::ops::{Range, RangeInclusive};

use anyhow::{Result, ensure};

use super::generation::{FamilyInfo, Generator, Options, check_family};
use super::{Case, Request, Scale};
use crate::grid::geometry::Size;
use crate::grid::rng::Rng;

/// Cases before this one are all small, so that a plain bug shows on a plain case.
const WARM_UP: u64 = 24;
/// One case in this many is enumerated.
const ENUMERATED_EVERY: u64 = 8;
/// One case in this many is of the greatest size, from each family in turn.
const FULL_SIZE_EVERY: u64 = 16;
/// The families' weights are drawn anew after this many cases.
const SWARM_LENGTH: u64 = 64;
/// Where a file holds many cases, every fourth stretch of this many is quiet: all its cases are
/// small but one in 256, or one in 255. A program that marks visited cells with a one-byte case
/// number meets its old marks after that many.
const QUIET_LENGTH: u64 = 1024;
pub(crate) const FIRST_QUIET: u64 = 3 * QUIET_LENGTH;
const LONGEST_BLOCK: u64 = 1024;
/// Sides on and beside the edges of the packed solvers' bytes, lanes and words.
pub(crate) const WORD_EDGES: [usize; 13] = [1, 7, 8, 9, 15, 16, 17, 63, 64, 65, 127, 128, 129];

/// What the mix needs to know of a puzzle.
#[derive(Clone)]
pub(super) struct Blueprint {
    pub name: &'static str,
    pub families: Vec<FamilyInfo>,
    /// Builds a case of the family with this index.
    pub build: fn(usize, &mut Rng, Request) -> Case,
    pub judge_sides: RangeInclusive<usize>,
    /// The sides that we solve.
    pub product_sides: RangeInclusive<usize>,
    pub is_square: bool,
    pub holds_many: bool,
}

impl Blueprint {
    pub fn check_size(&self, size: Size) -> Result<()> {
        let Self { name, product_sides: sides, .. } = self;
        let fits = sides.contains(&size.rows) && sides.contains(&size.cols);
        ensure!(
            fits,
            "a side of {name} is {} to {}, so {size} cannot be",
            sides.start(),
            sides.end()
        );
        ensure!(size.area() > 1, "a case needs at least two cells");
        ensure!(
            size.rows == size.cols || !self.is_square,
            "{name} is always square, so {size} cannot be"
        );
        Ok(())
    }
}

pub(super) struct Mix {
    blueprint: Blueprint,
    seed: u64,
    /// The family that enumerates, if it is in use.
    exhaustive: Option<usize>,
    /// The other families in use. The plain one, or else the first, leads.
    families: Vec<usize>,
    size: Option<Size>,
    sides: RangeInclusive<usize>,
    loose: bool,
}

/// What the case at some index is for.
enum Slot {
    Enumerated { family: usize, ordinal: u64 },
    Quiet { is_large: bool },
    FullSize,
    Mixed,
}

impl Mix {
    pub fn new(blueprint: &Blueprint, options: &Options) -> Result<Self> {
        ensure!(!blueprint.families.is_empty(), "{} has no family of cases", blueprint.name);
        check_family(blueprint.name, &blueprint.families, options)?;
        if let Some(size) = options.size {
            blueprint.check_size(size)?;
        }
        let most = options.max_side.unwrap_or(*blueprint.judge_sides.end());
        let most = most.min(*blueprint.product_sides.end());
        ensure!(most >= 2, "--max-size must be at least 2");
        let allowed = if options.loose { &blueprint.product_sides } else { &blueprint.judge_sides };
        let least = *allowed.start();
        ensure!(most >= least, "a side of {} is at least {least}", blueprint.name);

        let mut exhaustive = None;
        let mut families = Vec::new();
        for (index, family) in blueprint.families.iter().enumerate() {
            let is_wanted = match &options.family {
                Some(name) => family.name == name,
                None => family.scale != Scale::Exhaustive || options.size.is_none(),
            };
            match family.scale {
                _ if !is_wanted => {}
                Scale::Exhaustive => exhaustive = Some(index),
                Scale::Plain => families.insert(0, index),
                Scale::Any | Scale::Large | Scale::OwnSize => families.push(index),
            }
        }
        Ok(Self {
            blueprint: blueprint.clone(),
            seed: options.seed,
            exhaustive,
            families,
            size: options.size,
            sides: least..=most,
            loose: options.loose,
        })
    }

    fn slot(&self, index: u64) -> Slot {
        if let Some(family) = self.exhaustive {
            if self.families.is_empty() {
                return Slot::Enumerated { family, ordinal: index };
            }
            if index.is_multiple_of(ENUMERATED_EVERY) {
                return Slot::Enumerated { family, ordinal: index / ENUMERATED_EVERY };
            }
        }
        let stretch = index / QUIET_LENGTH;
        if self.blueprint.holds_many && self.size.is_none() && stretch % 4 == 3 {
            let period = if (stretch / 4).is_multiple_of(2) { 256 } else { 255 };
            return Slot::Quiet { is_large: index % period == 1 };
        }
        if index >= WARM_UP && index % FULL_SIZE_EVERY == FULL_SIZE_EVERY - 1 {
            return Slot::FullSize;
        }
        Slot::Mixed
    }

    fn leading_family(&self) -> usize {
        self.families[0]
    }

    /// Stretches that lean on a few families find what an even mix dilutes, such as a leak that
    /// needs two alike cases in a row.
    fn swarm_pick(&self, rng: &mut Rng, index: u64) -> usize {
        let weights = Rng::new(self.seed, "swarm", index / SWARM_LENGTH).bits();
        loop {
            let place = rng.below(self.families.len());
            let family = self.families[place];
            let weight = (weights >> (2 * place % 64) & 3) as usize;
            if family == self.leading_family() || rng.below(4) <= weight {
                return family;
            }
        }
    }

    fn draw_size(&self, rng: &mut Rng, index: u64, scale: Scale) -> Size {
        let (least, most) = (*self.sides.start(), *self.sides.end());
        let up_to = |rng: &mut Rng, side: usize| rng.within(least..=side.min(most));
        let both_up_to = |rng: &mut Rng, side: usize| (up_to(rng, side), up_to(rng, side));
        let word_edge = |rng: &mut Rng| rng.pick(&WORD_EDGES).clamp(least, most);
        let is_cheap = most <= 16;
        let (first, second) = match rng.below(100) {
            _ if index < WARM_UP => both_up_to(rng, 3 + index as usize / 8),
            0..50 if is_cheap && scale == Scale::Large => (most, most),
            0..25 if is_cheap => (most, most),
            // Long and thin reaches one limit at a small part of the cost.
            0..20 if scale == Scale::Large && !self.blueprint.is_square => (most, up_to(rng, 7)),
            0..3 => (rng.pick(&[most, most - 1]), up_to(rng, 3)),
            3..5 => (word_edge(rng), word_edge(rng)),
            5..7 => both_up_to(rng, most),
            7..45 => both_up_to(rng, 20),
            45..75 => both_up_to(rng, 9),
            _ => both_up_to(rng, 5),
        };
        let size = Size::new(first.max(least), second);
        if self.blueprint.is_square {
            Size::square(size.rows.max(2))
        } else if size.area() == 1 {
            Size::square(2)
        } else {
            rng.pick(&[size, size.transposed()])
        }
    }
}

impl Generator for Mix {
    fn block(&self, number: u64) -> Range<u64> {
        growing_block(number)
    }

    fn case(&self, index: u64) -> Case {
        let mut rng = Rng::new(self.seed, self.blueprint.name, index);
        let mut request = Request { size: self.largest(), ordinal: index, loose: self.loose };
        let family = match self.slot(index) {
            Slot::Enumerated { family, ordinal } => {
                request.ordinal = ordinal;
                family
            }
            Slot::Quiet { is_large } => {
                let side = rng.within(2..=3).clamp(*self.sides.start(), *self.sides.end());
                if !is_large {
                    request.size = Size::square(side);
                }
                self.leading_family()
            }
            Slot::FullSize => {
                let turn = index / FULL_SIZE_EVERY % self.families.len() as u64;
                self.families[turn as usize]
            }
            Slot::Mixed => {
                let family = self.swarm_pick(&mut rng, index);
                let scale = self.blueprint.families[family].scale;
                request.size = self.size.unwrap_or_else(|| self.draw_size(&mut rng, index, scale));
                family
            }
        };
        (self.blueprint.build)(family, &mut rng, request)
    }

    fn largest(&self) -> Size {
        self.size.unwrap_or(Size::square(*self.sides.end()))
    }
}

/// Blocks start with single cases, so that a slow program shows something soon, and then grow.
fn growing_block(number: u64) -> Range<u64> {
    let mut start = 0_u64;
    for passed in 0..number {
        let length = (start / 4).clamp(1, LONGEST_BLOCK);
        if length == LONGEST_BLOCK {
            start = start.saturating_add((number - passed).saturating_mul(LONGEST_BLOCK));
            break;
        }
        start += length;
    }
    start..start.saturating_add((start / 4).clamp(1, LONGEST_BLOCK))
}
