//! What a description says about an input, once it has been read and checked.

use super::expr::{Expr, Interval, Variable};
use super::symbols::{Spelling, Symbol, SymbolSet};
use crate::grid::geometry::{Cell, Heading, Size};
use crate::problem::Framing;

/// The most cells in a grid that is read or generated.
pub(super) const MAX_CELLS: usize = 1 << 24;
/// The most lines in a list that is generated.
pub(super) const MAX_LIST_LINES: usize = 1_000_000;

/// A line of the description, counted from 1, for messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SourceLine(pub usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Spec {
    pub cases: Cases,
    pub max_cases: Option<usize>,
    pub lines: Vec<InputLine>,
    /// A field's variable is its place here.
    pub fields: Vec<Field>,
    pub lists: Vec<List>,
    pub grid: Option<Grid>,
    pub spelling: Spelling,
    /// The sets in `count(...)`. Their variables come after those of the fields.
    pub counted: Vec<SymbolSet>,
    pub constraints: Vec<Constraint>,
    pub sums: Vec<Sum>,
    /// For each variable, a range that holds its value in every valid case.
    pub bounds: Vec<Interval>,
    pub floor: SymbolSet,
    pub wall: SymbolSet,
    pub groups: Vec<Group>,
    pub positions: Vec<Position>,
    pub fixed: Vec<Fixed>,
    pub border: Option<(SymbolSet, SourceLine)>,
    pub on_edge: Option<(SymbolSet, SourceLine)>,
    pub joined: Option<(Joined, SourceLine)>,
    pub walk: Option<Walk>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Cases {
    #[default]
    Single,
    Counted,
    UntilEof,
    Until(String),
}

#[derive(Clone, Debug)]
pub(super) enum InputLine {
    Fields(Vec<Variable>),
    Grid,
    /// Its place among the lists.
    List(usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Field {
    pub name: String,
    /// The list on each line of which it has a value.
    pub list: Option<usize>,
    /// If there are any, its value is a place among them.
    pub words: Vec<String>,
    pub is_printed: bool,
    pub line: SourceLine,
}

#[derive(Clone, Debug)]
pub(super) struct List {
    pub count: Variable,
    pub fields: Vec<Variable>,
}

/// Each side is a number or one field.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub rows: Expr,
    pub cols: Expr,
    pub line: SourceLine,
}

/// `left + gap <= right`.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub left: Expr,
    pub gap: i128,
    pub right: Expr,
    pub variables: Vec<Variable>,
    /// The list for each line of which it holds.
    pub list: Option<usize>,
    /// It guides the generators to meet a limit on a sum, and binds no single case.
    pub is_hint: bool,
    pub text: String,
    pub line: SourceLine,
}

impl Constraint {
    pub fn can_hold(&self, variables: &[Interval]) -> bool {
        self.left.range(variables).low.saturating_add(self.gap) <= self.right.range(variables).high
    }
}

/// A limit on the total of an expression over a file's cases.
#[derive(Clone, Debug)]
pub(super) struct Sum {
    pub term: Expr,
    pub list: Option<usize>,
    pub allowed: Interval,
    pub text: String,
}

/// An entry of `symbols`.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub set: SymbolSet,
    pub count: Count,
    pub line: SourceLine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Count {
    /// `most` is `usize::MAX` if there is no bound.
    Between { least: usize, most: usize },
    /// Each symbol twice or not at all.
    Pairs,
}

#[derive(Clone, Debug)]
pub(super) struct Position {
    pub row: Variable,
    pub col: Variable,
    /// The number of the first row and column.
    pub from: i64,
    pub on: Option<SymbolSet>,
    pub is_distinct: bool,
    pub line: SourceLine,
}

/// A cell whose row and column, counted from `from`, are expressions.
#[derive(Clone, Debug)]
pub(super) struct CellExpr {
    pub row: Expr,
    pub col: Expr,
    pub from: i64,
    pub list: Option<usize>,
    pub text: String,
}

#[derive(Clone, Debug)]
pub(super) struct Fixed {
    pub cell: CellExpr,
    pub set: SymbolSet,
    pub line: SourceLine,
}

#[derive(Clone, Debug)]
pub(super) enum Joined {
    All,
    These { cells: Vec<CellExpr>, symbols: SymbolSet },
}

#[derive(Clone, Debug)]
pub(super) struct Walk {
    pub from: Symbol,
    pub to: Symbol,
    /// A letter for each of [`Self::HEADINGS`].
    pub moves: [char; 4],
}

impl Walk {
    /// The order in which a description lists its moves: up, down, left, right.
    pub const HEADINGS: [Heading; 4] =
        [Heading::North, Heading::South, Heading::West, Heading::East];
}

impl Spec {
    pub fn framing(&self) -> Framing<'_> {
        match &self.cases {
            Cases::Single => Framing::Single,
            Cases::Counted => Framing::Counted,
            Cases::UntilEof => Framing::UntilEof,
            Cases::Until(terminator) => Framing::Until(terminator),
        }
    }

    pub fn field(&self, variable: Variable) -> &Field {
        &self.fields[variable.0]
    }

    pub fn field_variables(&self) -> impl Iterator<Item = Variable> + use<> {
        (0..self.fields.len()).map(Variable)
    }

    pub fn count_variable(&self, place: usize) -> Variable {
        Variable(self.fields.len() + place)
    }

    pub fn is_side(&self, field: Variable) -> bool {
        let side = Expr::Variable(field);
        self.grid.as_ref().is_some_and(|grid| grid.rows == side || grid.cols == side)
    }

    pub fn is_list_count(&self, field: Variable) -> bool {
        self.lists.iter().any(|list| list.count == field)
    }

    /// The position in the grid of which `field` is the row or the column.
    pub fn position_of(&self, field: Variable) -> Option<&Position> {
        let mut positions = self.positions.iter().filter(|_| self.grid.is_some());
        positions.find(|position| position.row == field || position.col == field)
    }

    /// Whether a field is free to take any value in its range: it is no side, count or position.
    pub fn is_parameter(&self, field: Variable) -> bool {
        !self.is_side(field) && !self.is_list_count(field) && self.position_of(field).is_none()
    }

    pub fn parameters(&self) -> Vec<Variable> {
        self.field_variables().filter(|&field| self.is_parameter(field)).collect()
    }

    /// Whether any number of cells may hold `symbol`.
    #[inline]
    pub fn is_plain(&self, symbol: Symbol) -> bool {
        self.floor.contains(symbol) || self.wall.contains(symbol)
    }

    pub fn group_of(&self, symbol: Symbol) -> Option<&Group> {
        self.groups.iter().find(|group| group.set.contains(symbol))
    }

    pub fn is_declared(&self, symbol: Symbol) -> bool {
        self.is_plain(symbol) || self.group_of(symbol).is_some()
    }

    pub fn alphabet(&self) -> SymbolSet {
        self.groups.iter().fold(self.floor.union(&self.wall), |all, group| all.union(&group.set))
    }

    /// Whether `border` and `on_edge` allow `symbol` in `cell`.
    #[inline]
    pub fn may_hold(&self, size: Size, cell: Cell, symbol: Symbol) -> bool {
        if size.is_on_edge(cell) {
            self.border.as_ref().is_none_or(|(border, _)| border.contains(symbol))
        } else {
            self.on_edge.as_ref().is_none_or(|(on_edge, _)| !on_edge.contains(symbol))
        }
    }

    /// The part of `set` that `border` and `on_edge` allow in `cell`.
    pub fn allowed_part(&self, set: &SymbolSet, size: Size, cell: Cell) -> SymbolSet {
        match (size.is_on_edge(cell), &self.border, &self.on_edge) {
            (true, Some((border, _)), _) => set.intersection(border),
            (false, _, Some((on_edge, _))) => set.without(on_edge),
            _ => set.clone(),
        }
    }

    /// The first symbol of `set` that may stand in `cell`.
    pub fn first_allowed(&self, set: &SymbolSet, size: Size, cell: Cell) -> Option<Symbol> {
        let first = set.first().filter(|&first| self.may_hold(size, cell, first));
        first.or_else(|| self.allowed_part(set, size, cell).first())
    }

    /// The plainest symbol that may stand in `cell`: floor, or else wall.
    pub fn blank(&self, size: Size, cell: Cell) -> Option<Symbol> {
        self.first_allowed(&self.floor, size, cell)
            .or_else(|| self.first_allowed(&self.wall, size, cell))
    }
}
