//! Fills a grid with floor and wall symbols after a plan.

use super::plan::FloorPlan;
use super::recipe::CaseParameters;
use super::sequence::Sequence;
use crate::described::cells::Cells;
use crate::described::expr::Interval;
use crate::described::spec::{Count, Spec};
use crate::described::symbols::{Symbol, SymbolSet};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Heading, Size, Symmetry};
use crate::grid::layers::Stack;
use crate::grid::rng::Rng;

pub(super) struct Painted {
    pub cells: Cells,
    /// Where the plan is open. With no wall symbol, the other cells have another floor symbol.
    pub open: BitGrid,
    /// The way in through a wall around the plan.
    pub door: Option<Cell>,
    /// 1 if the grid's edge is no part of the plan.
    pub margin: usize,
    /// What stands for a wall.
    pub wall: Symbol,
}

/// How a symbol is chosen for each cell of one kind.
enum Brush<'a> {
    One(Symbol),
    AnyOf(Vec<Symbol>),
    Any(&'a SymbolSet),
    /// The symbols in their order, one further with each step south or east.
    Slope(&'a SymbolSet),
    /// Numbers in reading order, or to and fro.
    Numbers {
        sequence: Sequence,
        range: Interval,
        size: Size,
        is_snake: bool,
    },
}

impl<'a> Brush<'a> {
    fn pick(rng: &mut Rng, set: &'a SymbolSet) -> Self {
        let last = set.len() - 1;
        let start = rng.below(set.len());
        match rng.below(10) {
            _ if last == 0 => Self::One(set.nth(0)),
            0..3 => Self::Any(set),
            3..5 => Self::One(set.nth(rng.pick(&[0, last, start]))),
            5..7 => Self::AnyOf((0..rng.within(2..=4)).map(|rank| set.nth(rank)).collect()),
            7 => Self::AnyOf((0..rng.within(2..=3)).map(|rank| set.nth(start + rank)).collect()),
            8 => Self::AnyOf(vec![set.nth(0), set.nth(last)]),
            _ => Self::Slope(set),
        }
    }

    #[inline]
    fn symbol(&self, rng: &mut Rng, cell: Cell) -> Symbol {
        match self {
            Self::One(symbol) => *symbol,
            Self::AnyOf(symbols) => rng.pick(symbols),
            Self::Any(set) => set.nth(rng.below(set.len())),
            Self::Slope(set) => set.nth(cell.row + cell.col),
            &Self::Numbers { sequence, range, size, is_snake } => {
                let col =
                    if is_snake && cell.row % 2 == 1 { size.cols - 1 - cell.col } else { cell.col };
                Symbol::of_number(sequence.value(
                    rng,
                    range,
                    cell.row * size.cols + col,
                    size.area(),
                ))
            }
        }
    }
}

/// The brushes for the open and the closed cells of a plan.
fn brushes<'a>(
    rng: &mut Rng,
    spec: &'a Spec,
    recipe: &CaseParameters,
    size: Size,
) -> (Brush<'a>, Brush<'a>) {
    let floor = &spec.floor;
    if let Some(range) = floor.numbers().filter(|_| floor.len() > 3) {
        let rising = Sequence::Arithmetic { first: range.low, step: 1 };
        let sequence = match recipe.plan {
            FloorPlan::Snake | FloorPlan::Comb if recipe.is_pure => Some(rising),
            _ if recipe.is_pure && recipe.plan == FloorPlan::Open => None,
            _ => rng.percent(30).then(|| Sequence::pick(rng, range, size.area())),
        };
        if let Some(sequence) = sequence {
            let is_snake = recipe.plan == FloorPlan::Snake
                || recipe.plan != FloorPlan::Comb && rng.percent(50);
            let numbers = || Brush::Numbers { sequence, range, size, is_snake };
            return (numbers(), spec.wall.first().map_or_else(numbers, Brush::One));
        }
    }
    let contrast = spec.wall.first().unwrap_or(floor.nth(floor.len() - 1));
    if recipe.is_pure {
        return (Brush::One(floor.nth(0)), Brush::One(contrast));
    }
    // A symbol that may occur any number of times may well be an obstacle of another kind.
    let is_unbounded = |count: Count| matches!(count, Count::Between { most: usize::MAX, .. });
    let plentiful: Vec<&SymbolSet> = spec
        .groups
        .iter()
        .filter(|group| is_unbounded(group.count))
        .map(|group| &group.set)
        .collect();
    let (open, closed) = if !plentiful.is_empty() && rng.percent(12) {
        let set = rng.pick(&plentiful);
        (Brush::pick(rng, floor), Brush::pick(rng, set))
    } else if !spec.wall.is_empty() {
        (Brush::pick(rng, floor), Brush::pick(rng, &spec.wall))
    } else if recipe.plan == FloorPlan::Random && floor.len() > 2 {
        (Brush::Any(floor), Brush::pick(rng, floor))
    } else if rng.percent(60) {
        (Brush::One(floor.nth(0)), Brush::One(contrast))
    } else {
        (Brush::pick(rng, floor), Brush::pick(rng, floor))
    };
    // What one problem calls a wall, the next may walk on.
    let swap_percent = if spec.wall.is_empty() { 40 } else { 4 };
    if rng.percent(swap_percent) { (closed, open) } else { (open, closed) }
}

fn draw_plan(rng: &mut Rng, recipe: &CaseParameters, size: Size) -> BitGrid {
    let mut open = if recipe.is_pure || recipe.plan.has_no_direction() {
        recipe.plan.draw(rng, size)
    } else {
        let symmetry = Symmetry { transpose: rng.percent(50), ..rng.symmetry(size) };
        let drawn = if symmetry.transpose { size.transposed() } else { size };
        recipe.plan.draw(rng, drawn).transformed(symmetry)
    };
    if !recipe.is_pure && rng.percent(30) {
        for _ in 0..rng.within(1..=3) {
            let cell = rng.cell(size);
            open.set(cell, !open.is_open(cell));
        }
    }
    open
}

/// An edge cell beside the plan's first open cell that has one.
fn door(open: &BitGrid) -> Option<Cell> {
    let size = open.size();
    let mut beside_open =
        open.open_cells().flat_map(|cell| Heading::ALL.map(|heading| cell.step(heading)));
    beside_open.find(|&cell| size.is_on_edge(cell))
}

/// Each layer has the plan. Where that is one of corridors, every other layer is solid but for a
/// hole at the far end of the one before, so that a route runs through them all.
fn draw_layers(rng: &mut Rng, recipe: &CaseParameters, stack: Stack) -> BitGrid {
    let layer = Size::new(stack.height, stack.size.cols);
    let has_ceilings = !recipe.plan.has_no_direction() && (recipe.is_pure || rng.percent(50));
    let mut open = BitGrid::closed(stack.size);
    let mut plan = draw_plan(rng, recipe, layer);
    let mut hole = plan.open_cells().next().unwrap_or_default();
    for (number, top) in (0..stack.size.rows).step_by(stack.height).enumerate() {
        if has_ceilings && number % 2 == 1 {
            hole =
                Stack::flat(layer).farthest(&plan, &[hole], &plan).map_or(hole, |(_, cell)| cell);
            open.set(Cell::new(top + hole.row, hole.col), true);
            continue;
        }
        (0..layer.rows).for_each(|row| open.row_mut(top + row).copy_from_slice(plan.row(row)));
        if !has_ceilings {
            plan = draw_plan(rng, recipe, layer);
        }
    }
    open
}

pub(super) fn paint(rng: &mut Rng, spec: &Spec, recipe: &CaseParameters, stack: Stack) -> Painted {
    let size = stack.size;
    let has_border =
        spec.border.as_ref().is_some_and(|(border, _)| border.intersection(&spec.floor).is_empty());
    let has_interior = size.rows > 2 && size.cols > 2 && stack.is_flat();
    let is_walled = recipe.is_walled
        || spec.lattice.is_some()
        || spec.counted.iter().any(|each| each.is_of_edge);
    let margin = usize::from(has_interior && (has_border || is_walled));
    let mut open = match stack.is_flat() {
        true => draw_plan(rng, recipe, Size::new(size.rows - 2 * margin, size.cols - 2 * margin)),
        false => draw_layers(rng, recipe, stack),
    };
    let mut way_in = None;
    if margin == 1 {
        open = open.walled_in();
        // A lattice with no door, or with gaps anywhere in its outer wall, is a case too.
        let has_gaps = spec.lattice.is_some() && !recipe.is_pure && rng.percent(50);
        for _ in 0..if has_gaps { rng.within(0..=size.rows + size.cols) } else { 0 } {
            let cell = rng.cell(size);
            open.set(cell, open.is_open(cell) || size.is_on_edge(cell));
        }
        way_in = door(&open).filter(|_| !has_border && !has_gaps);
        if let Some(door) = way_in {
            open.set(door, true);
        }
    }
    if spec.lattice.is_some() {
        let [posts, rooms] =
            [0, 1].map(|first| BitGrid::every_other(size, Cell::new(first, first)));
        open = (open | &rooms) & &!&posts;
    }
    let (open_brush, closed_brush) = brushes(rng, spec, recipe, size);
    let symbol = |cell: Cell| match open.is_open(cell) {
        true => open_brush.symbol(rng, cell),
        false => closed_brush.symbol(rng, cell),
    };
    let mut cells = match (&open_brush, &closed_brush) {
        (Brush::One(floor), Brush::One(wall)) => Cells::of_plan(&open, *floor, *wall),
        _ => size.cells().map(symbol).collect(),
    };
    if let Some(motif) = &recipe.motif {
        motif.spell(&open, &mut cells);
    }
    let wall = spec.wall.first().unwrap_or_else(|| closed_brush.symbol(rng, Cell::default()));
    Painted { cells, open, door: way_in, margin, wall }
}
