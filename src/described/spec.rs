//! What a description says about an input, once it has been read and checked.

use super::expr::{Expr, Interval, Variable};
use super::lattice::Lattice;
use super::symbols::{Spelling, Symbol, SymbolSet};
use crate::grid::BitGrid;
use crate::grid::geometry::{Axis, Cell, Heading, Size, Symmetry};
use crate::problem::Framing;

/// The most cells in a grid that is read or generated.
pub(super) const MAX_CELLS: usize = 1 << 24;
/// The most lines in a list that is generated.
pub(super) const MAX_LIST_LINES: usize = 1_000_000;
/// The most letters in all the values of one string field that are generated.
pub(super) const MAX_LETTERS: usize = 1_000_000;

/// A line of the description, counted from 1, for messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SourceLine(pub usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Spec {
    pub cases: Cases,
    pub max_cases: Option<usize>,
    pub lines: Vec<InputLine>,
    /// A field's variable is its place here. A string's value is its length, so limits need no
    /// other kind of variable.
    pub fields: Vec<Field>,
    pub lists: Vec<List>,
    /// The first grid, which has the positions and the walk.
    pub grid: Option<Grid>,
    /// For each later grid, the description as it holds for that grid alone.
    pub later: Vec<Spec>,
    /// A grid that is not printed. A description has that or printed ones.
    pub board: Option<Grid>,
    /// The fields on which the size of any printed grid depends.
    pub sides: Vec<Variable>,
    pub lattice: Option<Lattice>,
    pub spelling: Spelling,
    /// Their variables come after those of the fields.
    pub counted: Vec<Counted>,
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
    /// The ways to turn a case that keep its answer.
    pub symmetries: Vec<Symmetry>,
    /// Each has a word for each of [`Walk::HEADINGS`].
    pub directions: Vec<[String; 4]>,
}

/// A `count(...)` or an `edge(...)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Counted {
    pub set: SymbolSet,
    pub is_of_edge: bool,
}

impl Counted {
    #[inline]
    pub fn covers(&self, size: Size, cell: Cell) -> bool {
        !self.is_of_edge || size.is_on_edge(cell)
    }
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
    /// Its place among the grids.
    Grid(usize),
    /// Its place among the lists.
    List(usize),
    Blank,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Field {
    pub name: String,
    /// The list on each line of which it has a value.
    pub list: Option<usize>,
    /// If there are any, its value is a place among them.
    pub words: Vec<String>,
    /// If there are any, it is a string of them, and its value is that string's length.
    pub letters: SymbolSet,
    pub is_printed: bool,
    pub line: SourceLine,
}

impl Field {
    pub fn is_string(&self) -> bool {
        !self.letters.is_empty()
    }
}

#[derive(Clone, Debug)]
pub(super) struct List {
    pub count: Variable,
    pub fields: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    /// Of all its layers together, which are kept one below the other.
    pub rows: Expr,
    pub cols: Expr,
    pub layers: Option<Layers>,
    pub line: SourceLine,
}

impl Grid {
    pub fn side(&self, axis: Axis) -> &Expr {
        if axis == Axis::Row { &self.rows } else { &self.cols }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layers {
    pub count: Expr,
    pub height: Expr,
    pub blank: BlankLines,
}

/// Where a grid in layers has empty lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BlankLines {
    Nowhere,
    Between,
    After,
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

    /// The description of the grid at `place`.
    pub fn of_grid(&self, place: usize) -> &Self {
        place.checked_sub(1).map_or(self, |later| &self.later[later])
    }

    /// Gives each later grid all the rules as they now stand, but those that name a position.
    pub fn share_with_later_grids(&mut self) {
        let later = std::mem::take(&mut self.later);
        let has_position = |cell: &CellExpr| {
            let fields = [cell.row.variables(), cell.col.variables()].concat();
            fields.into_iter().any(|field| self.position_of(field).is_some())
        };
        let alone = |Self { grid, .. }: Self| {
            let mut own = Self { grid, positions: Vec::new(), walk: None, ..self.clone() };
            own.fixed.retain(|fixed| !has_position(&fixed.cell));
            if let Some((Joined::These { cells, .. }, _)) = &mut own.joined {
                cells.retain(|cell| !has_position(cell));
            }
            own
        };
        self.later = later.into_iter().map(alone).collect();
    }

    pub fn has_several_grids(&self) -> bool {
        self.lines.iter().any(|line| matches!(line, InputLine::Grid(1)))
    }

    pub fn layers(&self) -> Option<&Layers> {
        self.grid.as_ref()?.layers.as_ref()
    }

    pub fn first_line(&self) -> &InputLine {
        let mut lines = self.lines.iter().filter(|line| !matches!(line, InputLine::Blank));
        lines.next().expect("a case is more than blank lines")
    }

    pub fn is_side(&self, field: Variable) -> bool {
        self.sides.contains(&field)
    }

    /// By how many lines the grid grows at a time along `axis`.
    pub fn stride(&self, axis: Axis) -> usize {
        let side = self.grid.as_ref().map(|grid| grid.side(axis));
        match side.map(|side| (side, side.variables())) {
            _ if self.lattice.is_some() => 2,
            Some((side @ Expr::Operation(..), fields)) if fields.len() == 1 => {
                let at = |value: i128| side.value(&vec![Interval::exactly(value); fields[0].0 + 1]);
                at(2).abs_diff(at(1)).clamp(1, 8) as usize
            }
            _ => 1,
        }
    }

    pub fn strings(&self) -> impl Iterator<Item = Variable> {
        self.field_variables().filter(|&field| self.field(field).is_string())
    }

    /// Whether the limits make the two equal.
    pub fn are_tied(&self, one: Variable, other: Variable) -> bool {
        let is_at_most = |left: Variable, right: Variable| {
            self.constraints.iter().any(|limit| {
                limit.left == Expr::Variable(left) && limit.right == Expr::Variable(right)
            })
        };
        one == other || is_at_most(one, other) && is_at_most(other, one)
    }

    /// Whether a field's value is the length of a string.
    pub fn is_length(&self, field: Variable) -> bool {
        self.strings().any(|string| self.are_tied(string, field))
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

    /// Those that are plain numbers or words.
    pub fn parameters(&self) -> Vec<Variable> {
        let is_plain = |&field: &Variable| self.is_parameter(field) && !self.is_length(field);
        self.field_variables().filter(is_plain).collect()
    }

    /// Whether any number of cells may hold `symbol`.
    #[inline]
    pub fn is_plain(&self, symbol: Symbol) -> bool {
        self.floor.contains(symbol) || self.wall.contains(symbol)
    }

    pub fn plain(&self) -> SymbolSet {
        self.floor.union(&self.wall)
    }

    pub fn group_of(&self, symbol: Symbol) -> Option<&Group> {
        self.groups.iter().find(|group| group.set.contains(symbol))
    }

    pub fn is_declared(&self, symbol: Symbol) -> bool {
        self.is_plain(symbol) || self.group_of(symbol).is_some()
    }

    pub fn alphabet(&self) -> SymbolSet {
        self.groups.iter().fold(self.plain(), |all, group| all.union(&group.set))
    }

    /// Whether some symbols may stand only in some cells.
    pub fn has_placing_rules(&self) -> bool {
        self.border.is_some() || self.on_edge.is_some() || self.lattice.is_some()
    }

    /// Whether `border`, `on_edge` and `lattice` allow `symbol` in `cell`.
    #[inline]
    pub fn may_hold(&self, size: Size, cell: Cell, symbol: Symbol) -> bool {
        if self.lattice.as_ref().is_some_and(|lattice| !lattice.at(cell).contains(symbol)) {
            false
        } else if size.is_on_edge(cell) {
            self.border.as_ref().is_none_or(|(border, _)| border.contains(symbol))
        } else {
            self.on_edge.as_ref().is_none_or(|(on_edge, _)| !on_edge.contains(symbol))
        }
    }

    /// Those keys treat all cells of a region alike. This asks `choose` about one cell of each
    /// region, and joins the parts of its answers that lie in their regions.
    pub fn by_region(&self, size: Size, choose: impl Fn(Cell) -> Option<BitGrid>) -> BitGrid {
        let none = || BitGrid::closed(size);
        if !self.has_placing_rules() {
            return choose(Cell::default()).unwrap_or_else(none);
        }
        let edge = BitGrid::edge(size);
        let mut regions = vec![!&edge, edge];
        if self.lattice.is_some() {
            let parts = Size::square(2).cells().map(|first| BitGrid::every_other(size, first));
            let split = |part: BitGrid| [part.clone() & &regions[0], part & &regions[1]];
            regions = parts.flat_map(split).collect();
        }
        let chosen = |region: &BitGrid| Some(choose(region.open_cells().next()?)? & region);
        regions.iter().filter_map(chosen).fold(none(), |all, part| all | &part)
    }

    /// The part of `set` that those keys allow in `cell`.
    pub fn allowed_part(&self, set: &SymbolSet, size: Size, cell: Cell) -> SymbolSet {
        let in_lattice = self.lattice.as_ref().map(|lattice| set.intersection(lattice.at(cell)));
        let set = in_lattice.as_ref().unwrap_or(set);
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
