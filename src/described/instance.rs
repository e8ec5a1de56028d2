//! One case of a described problem. It has the right shape, and may break any rule.

use super::expr::{Expr, Interval, Variable};
use super::spec::{CellExpr, Position, Spec};
use super::symbols::Symbol;
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Size};
use crate::problem::Case;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Instance {
    /// For each field, its one value, or its value on each line of its list.
    pub values: Vec<Vec<i64>>,
    /// 0x0 without a grid.
    pub size: Size,
    /// In reading order.
    pub cells: Vec<Symbol>,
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
        Self { values: values.collect(), ..Self::default() }
    }

    /// Each line of a list counts as a cell, and a case has at least one.
    pub fn into_case(self, spec: &Spec) -> Case {
        let lines: usize = (0..spec.lists.len()).map(|list| self.list_length(spec, list)).sum();
        let cells = self.size.area().max(1) + lines;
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
        self.cells[self.size.index(cell)]
    }

    #[inline]
    pub fn put(&mut self, cell: Cell, symbol: Symbol) {
        let index = self.size.index(cell);
        self.cells[index] = symbol;
    }

    /// Also sets the fields that are the grid's sides.
    pub fn set_grid(&mut self, spec: &Spec, size: Size, cells: Vec<Symbol>) {
        self.size = size;
        self.cells = cells;
        let Some(grid) = &spec.grid else { return };
        for (side, length) in [(&grid.rows, size.rows), (&grid.cols, size.cols)] {
            if let Expr::Variable(field) = side {
                self.values[field.0][0] = length as i64;
            }
        }
    }

    /// The cells whose symbol is neither floor nor wall.
    pub fn marked_cells(&self, spec: &Spec) -> Vec<Cell> {
        self.cells_where(|symbol| !spec.is_plain(symbol))
    }

    pub fn cells_where(&self, is_wanted: impl Fn(Symbol) -> bool) -> Vec<Cell> {
        let indices = (0..self.cells.len()).filter(|&index| is_wanted(self.cells[index]));
        indices.map(|index| self.size.cell(index)).collect()
    }

    /// The cells that are no walls.
    pub fn floor(&self, spec: &Spec) -> BitGrid {
        BitGrid::from_words(self.size, |row, first| {
            let start = row * self.size.cols;
            let symbols = &self.cells[start + first..start + self.size.cols.min(first + 64)];
            symbols
                .iter()
                .rev()
                .fold(0, |word, &symbol| word << 1 | u64::from(!spec.wall.contains(symbol)))
        })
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
        for (place, set) in spec.counted.iter().enumerate() {
            let count = self.cells.iter().filter(|&&symbol| set.contains(symbol)).count();
            variables[spec.count_variable(place).0] = Interval::exactly(count as i128);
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
