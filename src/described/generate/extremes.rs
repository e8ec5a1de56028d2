//! Cases for a test set: the hardest of each family, and those that reach a limit.
//!
//! A limit is reached by building a case of a stricter description, in which it is an equation.

use super::build::build;
use super::plan::FloorPlan;
use super::recipe::{Amount, CaseParameters, Spread};
use super::sizes::{Room, Shape, Sizes};
use crate::described::boundaries::{SEVERAL, Target};
use crate::described::expr::{Expr, Interval};
use crate::described::instance::Instance;
use crate::described::spec::{Constraint, Count, SourceLine, Spec};
use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::problem::size_limits::SizeLimits;

/// So many attempts at a hard case keep its full size.
const FULL_SIZE_ATTEMPTS: usize = 3;
/// An area may be reached with only some heights.
const HEIGHTS_TRIED: usize = 4096;
const MAX_CASES_IN_SUM: usize = 2000;

pub(in crate::described) struct HardCase {
    pub family: &'static str,
    recipe: CaseParameters,
    shape: Shape,
}

pub(in crate::described) fn hard_cases(spec: &Spec) -> Vec<HardCase> {
    let most =
        CaseParameters { lines: Amount::Most, numbers: Amount::Most, ..CaseParameters::FRUGAL };
    if spec.grid.is_none() {
        let amounts = [Amount::Most, Amount::Varied, Amount::Varied, Amount::Varied, Amount::Least];
        let hard = |numbers: Amount| HardCase {
            family: "random",
            recipe: CaseParameters { numbers, ..most },
            shape: Shape::Full,
        };
        return amounts.map(hard).into();
    }
    let mut recipes = CaseParameters::strongest();
    // Where a file holds one case, a suite has better uses for the files that the other plans would take.
    for (plan, ..) in FloorPlan::ALL.into_iter().filter(|_| spec.framing().holds_many()) {
        if recipes.iter().all(|(recipe, _)| recipe.plan != plan) {
            let varied =
                CaseParameters { symbols: Amount::Varied, numbers: Amount::Varied, ..most };
            recipes.push((
                CaseParameters { plan, spread: Spread::Far, is_pure: false, ..varied },
                Shape::Full,
            ));
        }
    }
    let mut cases: Vec<HardCase> = Vec::new();
    for (recipe, shape) in recipes {
        let of_plan = FloorPlan::ALL.iter().find(|each| each.0 == recipe.plan).map(|each| each.1);
        let is_first = |family: &&str| cases.iter().all(|case| case.family != *family);
        let family = match shape {
            Shape::Row => "row",
            Shape::Column => "column",
            _ => of_plan.filter(is_first).unwrap_or("full"),
        };
        cases.push(HardCase { family, recipe, shape });
    }
    cases
}

impl HardCase {
    pub fn build(
        &self,
        spec: &Spec,
        attempt: usize,
        size_limits: SizeLimits,
        rng: &mut Rng,
    ) -> Option<Instance> {
        let within = |cells: usize| {
            Sizes { spec, room: Room::ALL.with_cells(cells.max(1)) }.largest(self.shape)
        };
        let halvings = (attempt + 1).saturating_sub(FULL_SIZE_ATTEMPTS) as u32;
        let cells = within(size_limits.most_cells)?.area().checked_shr(halvings).unwrap_or(0);
        let recipe = if attempt == 0 {
            self.recipe
        } else {
            CaseParameters::for_large(rng, self.recipe.plan)
        };
        build(spec, rng, recipe, within(cells)?, size_limits.most_magnitude).ok()
    }
}

/// Later attempts have more room.
pub(in crate::described) fn file_at_limit(
    spec: &Spec,
    target: &Target,
    attempt: usize,
    rng: &mut Rng,
) -> Option<Vec<Instance>> {
    let mut stricter = spec.clone();
    let plan = FloorPlan::pick(rng);
    let mut recipe = CaseParameters::for_small(rng, plan);
    match target {
        Target::Value { term, list, value, .. } => {
            confine(&mut stricter, term, *list, Interval::exactly(*value))
        }
        Target::Count { group, cells } => match &mut stricter.groups[*group].count {
            Count::Pairs => recipe.symbols = if *cells == 0 { Amount::Least } else { Amount::Most },
            count => *count = Count::Between { least: *cells, most: *cells },
        },
        Target::Symbol(_) => recipe.symbols = Amount::Many,
        Target::Several(group) => {
            stricter.groups[*group].count =
                Count::Between { least: *SEVERAL.start(), most: *SEVERAL.start() }
        }
        Target::OnEdge(..) => {
            recipe = CaseParameters { spread: Spread::Edges, symbols: Amount::Many, ..recipe }
        }
        Target::Sum(place) => return file_at_sum(spec, *place, rng),
        Target::Cases(_) => return None,
    }
    let room = 4_usize << (attempt / 3).min(12);
    Some(vec![case_with_room(&stricter, recipe, room, rng)?])
}

/// Adds the limit that `term` is in `range`.
fn confine(spec: &mut Spec, term: &Expr, list: Option<usize>, range: Interval) {
    let [low, high] = [range.low, range.high].map(Expr::Number);
    for (left, right) in [(low, term.clone()), (term.clone(), high)] {
        spec.constraints.push(Constraint {
            left,
            gap: 0,
            right,
            variables: term.variables(),
            list,
            is_hint: false,
            text: String::new(),
            line: SourceLine::default(),
        });
    }
}

/// Each side is up to `room` longer than it must be.
fn case_with_room(
    spec: &Spec,
    recipe: CaseParameters,
    room: usize,
    rng: &mut Rng,
) -> Option<Instance> {
    let sizes = Sizes { spec, room: Room::ALL };
    let least = sizes.least();
    let wanted = Size::new(
        least.rows + rng.within(room / 2..=room),
        least.cols + rng.within(room / 2..=room),
    );
    let heights = (wanted.rows..wanted.rows + HEIGHTS_TRIED).chain(least.rows..wanted.rows);
    let size = heights.into_iter().find_map(|rows| sizes.near(Size::new(rows, wanted.cols)))?;
    build(spec, rng, recipe, size, u64::MAX).ok()
}

/// The largest cases that fit, and then one that takes just what is left.
fn file_at_sum(spec: &Spec, place: usize, rng: &mut Rng) -> Option<Vec<Instance>> {
    let sum = spec.sums.get(place).filter(|sum| sum.list.is_none())?;
    let range = sum.term.range(&spec.bounds);
    let mut left = sum.allowed.high;
    let mut file = Vec::new();
    while left > 0 && file.len() < spec.max_cases.unwrap_or(usize::MAX).min(MAX_CASES_IN_SUM) {
        let plan = FloorPlan::pick(rng);
        let recipe = CaseParameters {
            lines: Amount::Most,
            numbers: Amount::Most,
            ..CaseParameters::for_large(rng, plan)
        };
        let within = |range: Interval| {
            let mut stricter = spec.clone();
            confine(&mut stricter, &sum.term, None, range);
            stricter
        };
        let last = (left <= range.high)
            .then(|| case_with_room(&within(Interval::exactly(left)), recipe, 0, rng));
        let case = last.flatten().or_else(|| {
            let spec = &within(Interval::new(range.low, left));
            let size = Sizes { spec, room: Room::ALL }.largest(Shape::Full)?;
            [recipe, CaseParameters::FRUGAL]
                .into_iter()
                .find_map(|recipe| build(spec, rng, recipe, size, u64::MAX).ok())
        })?;
        left -= case.sum_terms(spec)[place];
        file.push(case);
    }
    Some(file)
}
