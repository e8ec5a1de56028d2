//! One case of a described problem. It has the right shape, and may break any rule.

use std::collections::BTreeMap;

use super::cells::Cells;
use super::expr::{Expr, Interval, Variable};
use super::ranges::Ranges;
use super::spec::{CellExpr, Counted, Position, Spec};
use super::symbols::{Symbol, SymbolSet};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Size};
use crate::grid::layers::Stack;
use crate::problem::Case;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Instance {
    /// For each field, its one value, or its value on each line of its list.
    pub values: Vec<Vec<i64>>,
    /// 0x0 without a grid.
    pub size: Size,
    pub cells: Cells,
    /// The grids after the first.
    pub later: Vec<Sheet>,
    /// For each string field, its letters beside each of its values.
    pub texts: BTreeMap<Variable, Vec<Vec<Symbol>>>,
}

/// One grid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Sheet {
    pub size: Size,
    pub cells: Cells,
}

/// One value of a position: its only one, or that on one line of its list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot<'a> {
    pub position: &'a Position,
    pub line: usize,
}

/// The cell at a row and column counted from 0. A negative one is off every grid.
pub(super) fn cell_at(row: i128, col: i128) -> Cell {
    let coordinate = |value: i128| usize::try_from(value).unwrap_or(usize::MAX);
    Cell::new(coordinate(row), coordinate(col))
}

impl Instance {
    /// With each field at its plainest value, and every list empty.
    pub fn blank(spec: &Spec) -> Self {
        let values = spec.field_variables().map(|field| match spec.field(field).list {
            Some(_) => Vec::new(),
            None => vec![spec.bounds[field.0].origin() as i64],
        });
        let texts = spec.strings().map(|field| (field, Vec::new())).collect();
        Self { values: values.collect(), texts, ..Self::default() }
    }

    /// The case with the later grid at `place` as its only one, to go with that grid's `Spec`.
    pub fn with_only_later(&self, place: usize) -> Self {
        let Sheet { size, cells } = self.later.get(place).cloned().unwrap_or_default();
        Self { size, cells, ..self.without_grids() }
    }

    pub fn without_grids(&self) -> Self {
        Self { values: self.values.clone(), texts: self.texts.clone(), ..Self::default() }
    }

    /// Takes back what [`Self::with_only_later`] gave, with any change to its sides.
    pub fn set_later(&mut self, spec: &Spec, place: usize, alone: Self) {
        let grid = spec.later[place].grid.as_ref().expect("it describes a grid");
        for field in [grid.rows.variables(), grid.cols.variables()].concat() {
            self.values[field.0][0] = alone.value(field);
        }
        self.later.resize(self.later.len().max(place + 1), Sheet::default());
        self.later[place] = Sheet { size: alone.size, cells: alone.cells };
    }

    /// Each line of a list and each letter counts as a cell, and a case has at least one.
    pub fn into_case(self, spec: &Spec) -> Case {
        let lines: usize = (0..spec.lists.len()).map(|list| self.list_length(spec, list)).sum();
        let later: usize = self.later.iter().map(|sheet| sheet.cells.len()).sum();
        let letters: usize = self.texts.values().flatten().map(Vec::len).sum();
        let cells = self.size.area().max(1) + later + lines + letters;
        Case::new(self.size, self).with_cells(cells)
    }

    pub fn value(&self, field: Variable) -> i64 {
        self.values[field.0][0]
    }

    pub fn list_length(&self, spec: &Spec, list: usize) -> usize {
        self.values[spec.lists[list].fields[0].0].len()
    }

    #[inline]
    pub fn at(&self, cell: Cell) -> Symbol {
        self.cells.get(self.size.index(cell))
    }

    #[inline]
    pub fn put(&mut self, cell: Cell, symbol: Symbol) {
        self.cells.set(self.size.index(cell), symbol);
    }

    /// Also sets the fields that are the grid's sides.
    pub fn set_grid(&mut self, spec: &Spec, size: Size, cells: Cells) {
        self.size = size;
        self.cells = cells;
        let Some(grid) = &spec.grid else { return };
        self.set_sides(spec, &[(&grid.rows, size.rows), (&grid.cols, size.cols)]);
    }

    /// Gives their fields values that make each side so long, if there are any.
    pub fn set_sides(&mut self, spec: &Spec, sides: &[(&Expr, usize)]) {
        for &(side, length) in sides {
            if let Expr::Variable(field) = side {
                self.values[field.0][0] = length as i64;
            }
        }
        if sides.iter().all(|&(side, length)| self.side(side) == length as i128) {
            return;
        }
        let mut ranges = Ranges::new(spec);
        for &(side, length) in sides {
            if ranges.settle(side, length as i128, Some(&self.values)) == Some(length as i128) {
                for field in side.variables() {
                    self.values[field.0][0] = ranges.variables[field.0].low as i64;
                }
            }
        }
    }

    /// The value of an expression that has only fields outside lists.
    pub fn side(&self, side: &Expr) -> i128 {
        if let Expr::Variable(field) = side {
            return self.value(*field).into();
        }
        let first = |values: &Vec<i64>| Interval::exactly(values.first().map_or(0, |&v| v.into()));
        side.value(&self.values.iter().map(first).collect::<Vec<_>>())
    }

    /// The rows of one layer, which without layers are all the rows.
    pub fn layer_height(&self, spec: &Spec) -> usize {
        let height = spec.layers().and_then(|layers| self.side(&layers.height).try_into().ok());
        let fits = |&height: &usize| height > 0 && self.size.rows.is_multiple_of(height);
        height.filter(fits).unwrap_or(self.size.rows.max(1))
    }

    pub fn stack(&self, spec: &Spec) -> Stack {
        Stack { size: self.size, height: self.layer_height(spec) }
    }

    pub fn set_layer_height(&mut self, spec: &Spec, height: usize) {
        if let Some(layers) = spec.layers() {
            let count = self.size.rows / height;
            self.set_sides(spec, &[(&layers.count, count), (&layers.height, height)]);
        }
    }

    /// Also sets the fields that are its length.
    pub fn set_text(&mut self, spec: &Spec, string: Variable, line: usize, text: Vec<Symbol>) {
        let is_alike = |field: Variable| spec.field(field).list == spec.field(string).list;
        for field in spec.field_variables().filter(|&field| is_alike(field) && !spec.is_side(field))
        {
            if spec.are_tied(field, string) {
                self.values[field.0][line] = text.len() as i64;
            }
        }
        self.texts.entry(string).or_default()[line] = text;
    }

    pub fn count(&self, counted: &Counted) -> usize {
        match counted.is_of_edge {
            true => (self.plane(&counted.set) & &BitGrid::edge(self.size)).count_open(),
            false => self.cells.count(&counted.set),
        }
    }

    /// The cells that hold a symbol of `set` are open.
    pub fn plane(&self, set: &SymbolSet) -> BitGrid {
        self.cells.plane(self.size, set)
    }

    pub fn cells_of(&self, set: &SymbolSet) -> Vec<Cell> {
        self.plane(set).open_cells().collect()
    }

    pub fn cells_other_than(&self, set: &SymbolSet) -> Vec<Cell> {
        (!&self.plane(set)).open_cells().collect()
    }

    /// The cells whose symbol is neither floor nor wall.
    pub fn marked_cells(&self, spec: &Spec) -> Vec<Cell> {
        self.cells_other_than(&spec.plain())
    }

    /// The cells that are no walls.
    pub fn floor(&self, spec: &Spec) -> BitGrid {
        !&self.plane(&spec.wall)
    }

    /// Lists the cells whose symbol `border`, `on_edge` or `lattice` forbids there.
    pub fn misplaced_cells(&self, spec: &Spec) -> Vec<Cell> {
        if !spec.has_placing_rules() {
            return Vec::new();
        }
        let alphabet = spec.alphabet();
        let forbidden =
            |cell: Cell| alphabet.without(&spec.allowed_part(&alphabet, self.size, cell));
        spec.by_region(self.size, |cell| Some(self.plane(&forbidden(cell)))).open_cells().collect()
    }

    pub fn spots<'a>(&self, spec: &'a Spec) -> Vec<Spot<'a>> {
        let lines = |position: &'a Position| {
            (0..self.values[position.row.0].len()).map(move |line| Spot { position, line })
        };
        spec.positions.iter().flat_map(lines).collect()
    }

    pub fn cell_of(&self, spot: Spot) -> Cell {
        let Spot { position, line } = spot;
        let coordinate =
            |field: Variable| i128::from(self.values[field.0][line]) - i128::from(position.from);
        cell_at(coordinate(position.row), coordinate(position.col))
    }

    pub fn move_spot(&mut self, spot: Spot, cell: Cell) {
        let Spot { position, line } = spot;
        self.values[position.row.0][line] = position.from.saturating_add(cell.row as i64);
        self.values[position.col.0][line] = position.from.saturating_add(cell.col as i64);
    }

    /// The value of every variable but the fields of lists.
    pub fn variables(&self, spec: &Spec) -> Vec<Interval> {
        let mut variables = spec.bounds.clone();
        for field in spec.field_variables().filter(|&field| spec.field(field).list.is_none()) {
            variables[field.0] = Interval::exactly(self.value(field).into());
        }
        for (place, counted) in spec.counted.iter().enumerate() {
            variables[spec.count_variable(place).0] =
                Interval::exactly(self.count(counted) as i128);
        }
        variables
    }

    /// Calls `visit` once, or for each line of `list` with that line's values among `variables`.
    /// It stops at the first call that gives something.
    pub fn for_each_line<T>(
        &self,
        spec: &Spec,
        list: Option<usize>,
        variables: &mut [Interval],
        mut visit: impl FnMut(usize, &[Interval]) -> Option<T>,
    ) -> Option<T> {
        let Some(list) = list else { return visit(0, variables) };
        (0..self.list_length(spec, list)).find_map(|line| {
            for field in &spec.lists[list].fields {
                variables[field.0] = Interval::exactly(self.values[field.0][line].into());
            }
            visit(line, variables)
        })
    }

    /// The cells that `expr` names, which may be off the grid.
    pub fn cells_named(
        &self,
        spec: &Spec,
        expr: &CellExpr,
        variables: &mut [Interval],
    ) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.for_each_line(spec, expr.list, variables, |_, variables| {
            let coordinate = |side: &Expr| side.value(variables).saturating_sub(expr.from.into());
            cells.push(cell_at(coordinate(&expr.row), coordinate(&expr.col)));
            None::<()>
        });
        cells
    }

    /// This case's part of each limited sum.
    pub fn sum_terms(&self, spec: &Spec) -> Vec<i128> {
        if spec.sums.is_empty() {
            return Vec::new();
        }
        let mut variables = self.variables(spec);
        let mut terms = vec![0_i128; spec.sums.len()];
        for (total, sum) in terms.iter_mut().zip(&spec.sums) {
            self.for_each_line(spec, sum.list, &mut variables, |_, variables| {
                *total = total.saturating_add(sum.term.value(variables));
                None::<()>
            });
        }
        terms
    }

    /// How far the farthest number, other than a side or a position, is from its plainest value.
    pub fn magnitude(&self, spec: &Spec) -> u64 {
        let is_number = |&field: &Variable| {
            !spec.is_side(field)
                && spec.position_of(field).is_none()
                && spec.field(field).words.is_empty()
        };
        let distances = spec.field_variables().filter(is_number).flat_map(|field| {
            let origin = spec.bounds[field.0].origin() as i64;
            self.values[field.0].iter().map(move |value| value.abs_diff(origin))
        });
        distances.max().unwrap_or(0)
    }
}
