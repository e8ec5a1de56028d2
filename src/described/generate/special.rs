//! Cases that are made outside a campaign: to measure a reference, and to help the shrinker.

use anyhow::{Result, anyhow, ensure};

use super::build::build;
use super::mutate::Mutator;
use super::plan::FloorPlan;
use super::recipe::{Amount, CaseParameters, Spread};
use super::sizes::{Room, Shape, Sizes};
use super::smallest::case_of_size;
use crate::described::instance::Instance;
use crate::described::ranges::Ranges;
use crate::described::spec::{MAX_CELLS, Spec};
use crate::grid::geometry::{Axis, Size};
use crate::grid::rng::Rng;

const LONG_LIST: i128 = 10_000;

pub(in crate::described) fn largest_size(spec: &Spec) -> Size {
    Sizes { spec, room: Room::ALL }.largest(Shape::Full).unwrap_or_default()
}

/// A case of just this size, or an error that says why there is none.
pub(in crate::described) fn of_size(spec: &Spec, name: &str, size: Size) -> Result<Instance> {
    ensure!(spec.grid.is_some() || size.area() == 0, "{name} has no grid, so it has no size");
    ensure!(
        size.rows.saturating_mul(size.cols) <= MAX_CELLS,
        "a generated grid has at most {MAX_CELLS} cells"
    );
    ensure!(
        Ranges::with_size(spec, size).is_some(),
        "the limits of {name} do not allow a {size} grid"
    );
    case_of_size(spec, size)
        .map_err(|breach| anyhow!("found no {size} case of {name}: {}", breach.message))
}

/// Cases of about `cells` that are likely to be among the slowest for a brute force.
pub(in crate::described) fn probes(spec: &Spec, cells: usize, magnitude: u64) -> Vec<Instance> {
    let Some(size) = (Sizes { spec, room: Room::ALL.with_cells(cells) }).largest(Shape::Full)
    else {
        return Vec::new();
    };
    let far = CaseParameters {
        spread: Spread::Far,
        lines: Amount::Most,
        numbers: Amount::Most,
        ..CaseParameters::FRUGAL
    };
    // One long list is enough to tell, and each takes long to make.
    let has_long_list = spec.lists.iter().any(|list| spec.bounds[list.count.0].high > LONG_LIST);
    let lines =
        if has_long_list && magnitude > LONG_LIST as u64 { Amount::Varied } else { far.lines };
    let (longest, far) = (far, CaseParameters { lines, ..far });
    let recipes = [
        longest,
        CaseParameters { plan: FloorPlan::Sealed, symbols: Amount::Many, ..far },
        CaseParameters { plan: FloorPlan::Snake, symbols: Amount::Most, ..far },
        CaseParameters { plan: FloorPlan::Random, is_pure: false, symbols: Amount::Varied, ..far },
    ];
    let probe = |recipe: CaseParameters| {
        (0..3).find_map(|attempt| {
            build(spec, &mut Rng::new(0, "probe", attempt), recipe, size, magnitude).ok()
        })
    };
    recipes.into_iter().filter_map(probe).collect()
}

/// A case that is smaller than `stuck`, which no single edit can shrink: either a new one, or that
/// one with a line cut out and something else changed.
pub(in crate::described) fn smaller_variant(
    spec: &Spec,
    stuck: &Instance,
    index: u64,
) -> Option<Instance> {
    const MAX_NEW_CELLS: usize = 100;
    let mut rng = Rng::new(0, "smaller", index);
    let magnitude = stuck.magnitude(spec).max(8);
    if rng.percent(50) || stuck.size.area() <= 1 {
        let cells = (stuck.size.area() * rng.pick(&[1, 2, 2, 3]) / 4).min(MAX_NEW_CELLS);
        let size = Sizes { spec, room: Room::ALL.with_cells(cells.max(1)) }.small(&mut rng)?;
        let plan = FloorPlan::pick(&mut rng);
        let recipe = CaseParameters::for_small(&mut rng, plan);
        return build(spec, &mut rng, recipe, size, magnitude).ok();
    }
    let grid = spec.grid.as_ref()?;
    let either = [rng.pick(&Axis::BOTH)];
    let mut cut = stuck.clone();
    for &axis in if grid.rows == grid.cols { &Axis::BOTH[..] } else { &either } {
        cut = cut.cut_at_random(spec, axis, &mut rng)?;
    }
    Mutator { spec, rng: &mut rng, magnitude }.mutate(&cut)
}
