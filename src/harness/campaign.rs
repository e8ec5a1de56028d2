//! The stream of generated cases. Case `i` depends on the options and on `i` alone.

use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};

use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::puzzle::{Family, Request, Rules, Scale};

/// What one file for an outside program holds at most.
pub(crate) const MAX_FILE_CASES: usize = 1000;
pub(crate) const MAX_FILE_CELLS: usize = 200_000;

/// Cases before this one are all small, so that a plain bug shows on a plain case.
const WARM_UP: u64 = 24;
/// One case in this many is enumerated.
const ENUMERATED_EVERY: u64 = 8;
/// One case in this many is of the greatest size, from each family in turn.
const FULL_SIZE_EVERY: u64 = 16;
/// The families' weights are drawn anew after this many cases.
const SWARM_LENGTH: u64 = 64;
/// Every fourth stretch of this many cases is quiet, where a file holds many: all small, but for
/// one large case in 256 or 255. That is when a visit stamp of one byte comes round again.
const QUIET_LENGTH: u64 = 1024;
pub(crate) const FIRST_QUIET: u64 = 3 * QUIET_LENGTH;
/// Sides on and beside the edges of the packed solvers' bytes, lanes and words.
pub(crate) const WORD_EDGES: [usize; 13] = [1, 7, 8, 9, 15, 16, 17, 63, 64, 65, 127, 128, 129];

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub seed: u64,
    pub family: Option<String>,
    /// Every case has this size.
    pub size: Option<Size>,
    pub max_side: Option<usize>,
    pub loose: bool,
}

pub(crate) struct Campaign<P: Rules> {
    seed: u64,
    /// The family that enumerates, if it is in use, and the others.
    exhaustive: Option<&'static Family<P::Case>>,
    families: Vec<&'static Family<P::Case>>,
    size: Option<Size>,
    sides: RangeInclusive<usize>,
    loose: bool,
}

pub(crate) fn has_family<P: Rules>(name: &str) -> bool {
    P::FAMILIES.iter().any(|family| family.name == name)
}

pub(crate) fn check_size<P: Rules>(size: Size) -> Result<()> {
    let (least, most) = P::PRODUCT_SIDES.into_inner();
    let fits = [size.rows, size.cols].iter().all(|side| P::PRODUCT_SIDES.contains(side));
    ensure!(fits, "a side of {} is {least} to {most}, so {size} cannot be", P::NAME);
    ensure!(size.area() > 1, "a puzzle needs at least two cells");
    ensure!(
        size.rows == size.cols || !P::ALWAYS_SQUARE,
        "{} is always square, so {size} cannot be",
        P::NAME
    );
    Ok(())
}

pub(crate) fn judge_size<P: Rules>() -> Size {
    Size::square(*P::JUDGE_SIDES.end())
}

impl<P: Rules> Campaign<P> {
    pub fn new(options: &Options) -> Result<Self> {
        if let Some(name) = options.family.as_ref().filter(|name| !has_family::<P>(name)) {
            let names: Vec<&str> = P::FAMILIES.iter().map(|family| family.name).collect();
            bail!("{} has no family `{name}`; it has {}", P::NAME, names.join(", "));
        }
        options.size.map(check_size::<P>).transpose()?;
        let most = options.max_side.unwrap_or(*P::JUDGE_SIDES.end()).min(*P::PRODUCT_SIDES.end());
        ensure!(most >= 2, "--max-size must be at least 2");
        let least = *if options.loose { P::PRODUCT_SIDES } else { P::JUDGE_SIDES }.start();
        let wanted = |family: &&Family<P::Case>| match &options.family {
            Some(name) => family.name == name,
            None => family.scale != Scale::Exhaustive || options.size.is_none(),
        };
        let (exhaustive, families): (Vec<_>, Vec<_>) =
            P::FAMILIES.iter().filter(wanted).partition(|family| family.scale == Scale::Exhaustive);
        Ok(Self {
            seed: options.seed,
            exhaustive: exhaustive.first().copied(),
            families,
            size: options.size,
            sides: least..=most,
            loose: options.loose,
        })
    }

    pub fn largest(&self) -> Size {
        self.size.unwrap_or(Size::square(*self.sides.end()))
    }

    pub fn case(&self, index: u64) -> P::Case {
        let mut rng = Rng::new(self.seed, P::NAME, index);
        let (family, size, ordinal) = match self.exhaustive {
            Some(family) if self.families.is_empty() => (family, self.largest(), index),
            Some(family) if index.is_multiple_of(ENUMERATED_EVERY) => {
                (family, self.largest(), index / ENUMERATED_EVERY)
            }
            _ if P::TERMINATOR.is_some()
                && index / QUIET_LENGTH % 4 == 3
                && self.size.is_none() =>
            {
                let is_large = index % (256 - index / QUIET_LENGTH / 4 % 2) == 1;
                let small = Size::square(rng.within(2..=3).min(*self.sides.end()));
                (self.families[0], if is_large { self.largest() } else { small }, index)
            }
            _ if index >= WARM_UP && index % FULL_SIZE_EVERY == FULL_SIZE_EVERY - 1 => (
                self.families[(index / FULL_SIZE_EVERY % self.families.len() as u64) as usize],
                self.largest(),
                index,
            ),
            _ => {
                let family = self.swarm_pick(&mut rng, index);
                (
                    family,
                    self.size.unwrap_or_else(|| self.draw_size(&mut rng, index, family.scale)),
                    index,
                )
            }
        };
        (family.build)(&mut rng, Request { size, ordinal, loose: self.loose })
    }

    /// Stretches that lean on a few families find what an even mix dilutes, such as a leak that
    /// needs two alike cases in a row.
    fn swarm_pick(&self, rng: &mut Rng, index: u64) -> &'static Family<P::Case> {
        let weights = Rng::new(self.seed, "swarm", index / SWARM_LENGTH).bits();
        loop {
            let place = rng.below(self.families.len());
            // `random` is the one family that assumes nothing, so it always has full weight.
            if place == 0 || rng.below(4) <= (weights >> (2 * place % 64) & 3) as usize {
                return self.families[place];
            }
        }
    }

    fn draw_size(&self, rng: &mut Rng, index: u64, scale: Scale) -> Size {
        let (least, most) = (*self.sides.start(), *self.sides.end());
        let up_to = |rng: &mut Rng, side: usize| rng.within(least..=side.min(most));
        let is_cheap = most <= 16;
        let (a, b) = match rng.below(100) {
            _ if index < WARM_UP => {
                (up_to(rng, 3 + index as usize / 8), up_to(rng, 3 + index as usize / 8))
            }
            0..50 if is_cheap && scale == Scale::Large => (most, most),
            0..25 if is_cheap => (most, most),
            // Long and thin reaches one limit at a small part of the cost.
            0..20 if scale == Scale::Large && !P::ALWAYS_SQUARE => (most, up_to(rng, 7)),
            0..3 => (rng.pick(&[most, most - 1]), up_to(rng, 3)),
            3..5 => {
                (rng.pick(&WORD_EDGES).clamp(least, most), rng.pick(&WORD_EDGES).clamp(least, most))
            }
            5..7 => (up_to(rng, most), up_to(rng, most)),
            7..45 => (up_to(rng, 20), up_to(rng, 20)),
            45..75 => (up_to(rng, 9), up_to(rng, 9)),
            _ => (up_to(rng, 5), up_to(rng, 5)),
        };
        match (a.max(least), b) {
            (side, _) if P::ALWAYS_SQUARE => Size::square(side),
            (1, 1) => Size::square(2),
            (a, b) => rng.pick(&[Size::new(a, b), Size::new(b, a)]),
        }
    }
}

/// Cuts a stream of cases into files' worth.
pub(crate) fn in_files<P: Rules>(
    cases: impl Iterator<Item = P::Case>,
    most_cases: usize,
) -> impl Iterator<Item = Vec<P::Case>> {
    let mut cases = cases.peekable();
    std::iter::from_fn(move || {
        let (mut file, mut cells) = (Vec::new(), 0);
        while file.len() < most_cases
            && let Some(case) = cases.next_if(|case| {
                cells += P::size(case).area();
                file.is_empty() || cells <= MAX_FILE_CELLS
            })
        {
            file.push(case);
        }
        (!file.is_empty()).then_some(file)
    })
}

pub(crate) fn cases_per_file<P: Rules>() -> usize {
    if P::TERMINATOR.is_some() { MAX_FILE_CASES } else { 1 }
}

pub(crate) fn total_cells<P: Rules>(cases: &[P::Case]) -> usize {
    cases.iter().map(|case| P::size(case).area()).sum()
}
