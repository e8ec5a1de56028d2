//! Looks for one small valid case, which shows that the rules can be met.

use std::collections::BTreeMap;

use super::build::build;
use super::plan::FloorPlan;
use super::recipe::CaseParameters;
use super::sizes::{Room, Sizes};
use crate::described::instance::Instance;
use crate::described::rules::{Breach, Place};
use crate::described::spec::{SourceLine, Spec};
use crate::grid::geometry::Size;
use crate::grid::rng::Rng;

/// The search gives up after building cases of this many cells in all.
const MAX_WORK: usize = 20_000_000;
const NEAR_LEAST: usize = 8;

/// A case of just this size. The error is the rule that was broken most often.
pub(super) fn case_of_size(spec: &Spec, size: Size) -> Result<Instance, Breach> {
    let tries = if size.area() <= 400 { 40 } else { 4 };
    let mut broken: BTreeMap<SourceLine, (usize, Breach)> = BTreeMap::new();
    for attempt in 0..tries {
        let mut rng = Rng::new(0, "smallest", attempt);
        let recipe = if attempt % 2 == 0 {
            CaseParameters::FRUGAL
        } else {
            CaseParameters::for_small(&mut rng, FloorPlan::Random)
        };
        match build(spec, &mut rng, recipe, size, if attempt < tries / 2 { 0 } else { u64::MAX }) {
            Ok(case) => return Ok(case),
            Err(breach) => broken.entry(breach.rule).or_insert((0, breach)).0 += 1,
        }
    }
    Err(broken.into_values().max_by_key(|(count, _)| *count).expect("there was an attempt").1)
}

/// The error is the rule that could not be met at the largest size that was tried.
pub(in crate::described) fn smallest_case(spec: &Spec) -> Result<Instance, Breach> {
    let sizes = Sizes { spec, room: Room::ALL };
    let least = sizes.least();
    let near = Size::square(NEAR_LEAST)
        .cells()
        .map(|extra| Size::new(least.rows + extra.row, least.cols + extra.col));
    let mut wanted: Vec<Size> = near.collect();
    for side in (3..=12).map(|power| 1 << power) {
        wanted.extend([
            Size::square(side),
            Size::new(side, least.cols),
            Size::new(least.rows, side),
        ]);
    }
    let mut candidates: Vec<Size> =
        wanted.into_iter().filter_map(|size| sizes.near(size)).collect();
    candidates.sort_by_key(|size| (size.area(), size.rows));
    candidates.dedup();

    let rule = spec.grid.as_ref().map_or(SourceLine(1), |grid| grid.line);
    let mut last = Breach {
        rule,
        place: Place::Case,
        message: "the limits allow no size that can be generated".to_owned(),
    };
    let mut work = 0;
    for size in candidates {
        match case_of_size(spec, size) {
            Ok(case) => return Ok(case),
            Err(breach) => last = breach,
        }
        work += 4 * size.area();
        if work > MAX_WORK {
            break;
        }
    }
    Err(last)
}
