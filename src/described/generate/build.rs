//! Builds one case after a recipe: its grid, then its symbols, then its fields.

use std::collections::HashSet;

use super::board::Scatter;
use super::numbers::Chooser;
use super::paint::paint;
use super::place::Placer;
use super::plan::FloorPlan;
use super::recipe::CaseParameters;
use crate::described::cells::Cells;
use crate::described::instance::Instance;
use crate::described::repair;
use crate::described::rules::{self, Breach};
use crate::described::spec::{Count, Group, Spec};
use crate::described::symbols::Symbol;
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Heading, Size};
use crate::grid::rng::Rng;

pub(super) struct Builder<'a> {
    pub spec: &'a Spec,
    pub rng: &'a mut Rng,
    pub recipe: CaseParameters,
    pub case: Instance,
    pub placer: Placer,
    /// Cells whose symbol must stay.
    pub locked: BitGrid,
    pub chooser: Chooser,
    /// The values of the distinct positions so far, each counted from 0.
    pub distinct: HashSet<(i64, i64)>,
    /// How positions lie, if they are on a board.
    pub scatter: Option<Scatter>,
}

/// The error is the first rule that the attempt breaks.
pub(super) fn build(
    spec: &Spec,
    rng: &mut Rng,
    recipe: CaseParameters,
    size: Size,
    magnitude: u64,
) -> Result<Instance, Breach> {
    let mut builder = Builder::new(spec, rng, recipe, size, magnitude);
    let wall = spec.grid.as_ref().map(|_| builder.build_grid(size));
    builder.place_lone_positions();
    if let Some(wall) = wall.filter(|_| recipe.plan == FloorPlan::Sealed) {
        builder.seal(wall);
    }
    builder.add_later_grids();
    builder.note_facts();
    builder.choose_fields();
    builder.write_strings();
    let mut case = builder.case;
    repair::mend(spec, &mut case, rng);
    rules::check(spec, &case).map(|()| case)
}

impl<'a> Builder<'a> {
    pub fn new(
        spec: &'a Spec,
        rng: &'a mut Rng,
        recipe: CaseParameters,
        size: Size,
        magnitude: u64,
    ) -> Self {
        let mut case = Instance::blank(spec);
        // Several values may give one size, as 2 layers of 3 rows and 3 of 2 do.
        for side in spec.grid.iter().flat_map(|grid| [&grid.rows, &grid.cols]) {
            if let [first, _, ..] = side.variables()[..] {
                let about = rng.within(1..=2 * size.longer_side().isqrt()) as i128;
                case.values[first.0][0] = spec.bounds[first.0].clamp(about) as i64;
            }
        }
        Self {
            spec,
            scatter: spec.board.as_ref().map(|_| Scatter::pick(rng)),
            rng,
            recipe,
            case,
            placer: Placer::new(BitGrid::closed(size), 0, recipe.spread),
            locked: BitGrid::closed(size),
            chooser: Chooser { facts: Vec::new(), magnitude, span: (size.rows + size.cols).max(8) },
            distinct: HashSet::new(),
        }
    }

    /// Gives the symbol that stands for a wall.
    pub fn build_grid(&mut self, size: Size) -> Symbol {
        let spec = self.spec;
        self.case.set_grid(spec, size, Cells::default());
        let stack = self.case.stack(spec);
        let painted = paint(self.rng, spec, &self.recipe, stack);
        self.case.cells = painted.cells;
        self.placer = Placer::new(painted.open, painted.margin, self.recipe.spread);
        self.placer.layer_height = stack.height;
        self.placer.anchors.extend(painted.door);
        repair::conform_edges(spec, &mut self.case);
        for cell in repair::fill_fixed_cells(spec, &mut self.case, self.rng) {
            self.locked.set(cell, true);
            self.placer.anchors.push(cell);
        }
        self.place_groups();
        painted.wall
    }

    /// Walls in the last symbol or position that was placed on its own.
    fn seal(&mut self, wall: Symbol) {
        let takers = self.takers(wall);
        let ends = &self.placer.anchors[..self.placer.anchors.len().min(2)];
        let Some(&end) = ends.get(self.rng.below(2)).or(ends.last()) else { return };
        for cell in Heading::ALL.map(|heading| end.step(heading)) {
            if takers.is_open(cell) {
                self.case.put(cell, wall);
                self.placer.open.set(cell, false);
            }
        }
    }

    /// Gives the cells that may be given `symbol`.
    pub fn takers(&self, symbol: Symbol) -> BitGrid {
        let Self { spec, case, locked, .. } = self;
        // A cell that was painted with a plentiful symbol is as free as floor.
        let is_spare = |group: &&Group| {
            matches!(group.count, Count::Between { most: usize::MAX, .. })
                && !group.set.contains(symbol)
        };
        let spare = spec.groups.iter().filter(is_spare);
        let free = case.plane(&spare.fold(spec.plain(), |all, group| all.union(&group.set)));
        let unlocked = |cell: Cell| spec.may_hold(case.size, cell, symbol).then(|| !locked);
        free & &spec.by_region(case.size, unlocked)
    }
}
