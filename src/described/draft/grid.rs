//! Guesses the rules about a grid's symbols. Whatever holds in every sample is taken for a rule,
//! since a false rule only hides bugs, and a missing one accuses a right program.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::{Fields, Position};
use super::layout::{Layout, Observed};
use super::{Draft, quote};
use crate::grid::BitGrid;
use crate::grid::flood::reachable;
use crate::grid::geometry::{Cell, Size};

const USUAL_FLOORS: [&str; 5] = [".", " ", "0", "_", "-"];
const USUAL_WALLS: [&str; 8] = ["#", "-1", "*", "X", "x", "1", "@", "+"];
/// A grid with this many symbols, and no dot, is taken to be all floor: digits or letters.
const MANY_SYMBOLS: usize = 5;

pub(super) struct GridRules<'a> {
    cases: Vec<&'a Observed<'a>>,
    /// For each symbol, how many cells it has in each case.
    counts: BTreeMap<&'a str, Vec<usize>>,
    floor: Vec<&'a str>,
    wall: Option<&'a str>,
    groups: Vec<Group<'a>>,
}

struct Group<'a> {
    symbols: Vec<&'a str>,
    /// As the description writes it.
    count: &'static str,
}

const ONCE: &str = "1";
const AT_LEAST_ONCE: &str = "\"1..\"";

pub(super) fn size(case: &Observed) -> Size {
    Size::new(case.grid.len(), case.grid[0].len())
}

pub(super) fn at<'a>(case: &Observed<'a>, cell: Cell) -> &'a str {
    case.grid[cell.row][cell.col]
}

pub(super) fn cells_of(case: &Observed, symbols: &[&str]) -> Vec<Cell> {
    size(case).cells().filter(|&cell| symbols.contains(&at(case, cell))).collect()
}

pub(super) fn set(symbols: &[&str]) -> String {
    let names: Vec<&str> =
        symbols.iter().map(|&symbol| if symbol == " " { "space" } else { symbol }).collect();
    quote(&names.join(" "))
}

impl<'a> GridRules<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let cases: Vec<&Observed> = layout.cases().collect();
        let mut counts: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, case) in cases.iter().enumerate() {
            for symbol in case.grid.iter().flatten() {
                counts.entry(symbol).or_insert_with(|| vec![0; cases.len()])[index] += 1;
            }
        }
        let mut rules = Self { cases, counts, floor: Vec::new(), wall: None, groups: Vec::new() };
        rules.choose_floor_and_wall();
        rules.group_the_rest();
        rules
    }

    fn total(&self, symbol: &str) -> usize {
        self.counts.get(symbol).map_or(0, |counts| counts.iter().sum())
    }

    fn is_once(&self, symbol: &str) -> bool {
        self.counts[symbol].iter().all(|&count| count == 1)
    }

    fn choose_floor_and_wall(&mut self) {
        let known = |usual: &[&str]| -> Vec<&'a str> {
            usual
                .iter()
                .filter_map(|symbol| self.counts.keys().copied().find(|known| known == symbol))
                .collect()
        };
        let is_number = |symbol: &&str| symbol.parse::<i64>().is_ok();
        let numbers: Vec<&str> = self.counts.keys().copied().filter(is_number).collect();
        let has_blank = self.total(".") + self.total(" ") > 0;
        if !has_blank && (self.counts.len() >= MANY_SYMBOLS || numbers.len() > 3) {
            self.wall = known(&["#"]).pop();
            let is_floor = |symbol: &&str| {
                Some(*symbol) != self.wall && (numbers.len() <= 3 || is_number(symbol))
            };
            self.floor = self.counts.keys().copied().filter(is_floor).collect();
            return;
        }
        let commonest = |other: Option<&str>| {
            self.counts
                .keys()
                .copied()
                .filter(|&symbol| Some(symbol) != other)
                .max_by_key(|symbol| self.total(symbol))
        };
        let floor =
            known(&USUAL_FLOORS).first().copied().or(commonest(Some("#"))).or(commonest(None));
        let is_common =
            |symbol: &&str| *symbol == "#" || !self.is_once(symbol) && self.total(symbol) >= 2;
        let walls = known(&USUAL_WALLS).into_iter().chain(
            commonest(floor)
                .filter(|symbol| self.total(symbol) * 6 >= self.total(floor.unwrap_or_default())),
        );
        self.wall = walls.filter(|&symbol| Some(symbol) != floor).find(is_common);
        self.floor = floor.into_iter().collect();
    }

    fn group_the_rest(&mut self) {
        let mut rest: Vec<&str> = self
            .counts
            .keys()
            .copied()
            .filter(|symbol| !self.floor.contains(symbol) && Some(*symbol) != self.wall)
            .collect();
        let mut groups = Vec::new();
        for symbol in rest.extract_if(.., |symbol| self.is_once(symbol)) {
            groups.push(Group { symbols: vec![symbol], count: ONCE });
        }
        let is_paired = |symbol: &&str| {
            symbol.chars().all(char::is_alphanumeric)
                && self.counts[symbol].iter().all(|count| [0, 2].contains(count))
        };
        if rest.iter().copied().filter(is_paired).count() >= 2 {
            groups.push(Group {
                symbols: rest.extract_if(.., |symbol| is_paired(&*symbol)).collect(),
                count: "\"pairs\"",
            });
        }
        // One piece with several headings is one of several symbols in each case.
        for headings in [["N", "E", "S", "W"], ["^", ">", "v", "<"], ["U", "R", "D", "L"]] {
            let symbols: Vec<&str> =
                rest.iter().copied().filter(|symbol| headings.contains(symbol)).collect();
            if self.cases.iter().all(|case| cells_of(case, &symbols).len() == 1) {
                rest.retain(|symbol| !symbols.contains(symbol));
                groups.push(Group { symbols, count: ONCE });
            }
        }
        for symbol in rest {
            let count = if self.counts[symbol].contains(&0) { "\"0..\"" } else { AT_LEAST_ONCE };
            groups.push(Group { symbols: vec![symbol], count });
        }
        self.groups = groups;
    }

    pub fn wall(&self) -> Option<&'a str> {
        self.wall
    }

    /// The symbols that are neither floor nor wall.
    pub fn special_symbols(&self) -> impl Iterator<Item = &'a str> {
        self.groups.iter().flat_map(|group| group.symbols.iter().copied())
    }

    /// The symbols that every case has exactly once.
    pub fn lone_symbols(&self) -> Vec<&'a str> {
        let is_lone = |group: &&Group| group.symbols.len() == 1;
        self.singles().filter(is_lone).map(|group| group.symbols[0]).collect()
    }

    fn singles(&self) -> impl Iterator<Item = &Group<'a>> {
        self.groups.iter().filter(|group| group.count == ONCE)
    }

    /// The symbols on the edge, if none of them is floor.
    pub fn border(&self) -> Option<Vec<&'a str>> {
        let mut seen = BTreeSet::new();
        for case in &self.cases {
            seen.extend(
                size(case)
                    .cells()
                    .filter(|&cell| size(case).is_on_edge(cell))
                    .map(|cell| at(case, cell)),
            );
        }
        let is_closed = self.wall.is_some_and(|wall| seen.contains(wall))
            && self.floor.iter().all(|floor| !seen.contains(floor));
        is_closed.then(|| seen.into_iter().collect())
    }

    fn are_joined(&self, cells: &dyn Fn(&Observed) -> Vec<Cell>) -> bool {
        self.wall.is_some()
            && self.cases.iter().all(|case| {
                let mut floor = BitGrid::open(size(case));
                cells_of(case, self.wall.as_slice())
                    .into_iter()
                    .for_each(|cell| floor.set(cell, false));
                let cells = cells(case);
                let reached = reachable(&floor, cells[0]);
                cells.iter().all(|&cell| reached.is_open(cell))
            })
    }

    pub fn write(&self, draft: &mut Draft, fields: &Fields) {
        self.write_symbols(draft);
        let mut to_join = self.write_positions(draft, fields);
        self.write_edge(draft, fields);
        to_join.extend(self.write_corners(draft, fields));
        for group in self.groups.iter().filter(|group| [ONCE, AT_LEAST_ONCE].contains(&group.count))
        {
            for &symbol in &group.symbols {
                to_join.push(Joinable {
                    name: set(&[symbol]),
                    cells: Box::new(move |case| cells_of(case, &[symbol])),
                });
            }
        }
        let all_cells = |case: &Observed| {
            to_join.iter().flat_map(|each| (each.cells)(case)).collect::<Vec<_>>()
        };
        if self.cases.iter().all(|case| all_cells(case).len() >= 2) && self.are_joined(&all_cells) {
            let names: Vec<&str> = to_join.iter().map(|each| &*each.name).collect();
            draft.guess(&format!(
                "{} are always connected, without crossing a wall.",
                names.join(" and ")
            ));
            draft.line(&format!("joined = [{}]", names.join(", ")));
        }
    }

    fn write_symbols(&self, draft: &mut Draft) {
        match self.wall {
            Some(wall) => draft.guess(&format!(
                "{} is floor and {} is wall. Only the samples' symbols ever occur.",
                set(&self.floor),
                set(&[wall])
            )),
            None => draft.guess(&format!(
                "there is no wall, and the floor is only ever {}. A range is written \"0-9\" or \"a-z\".",
                set(&self.floor)
            )),
        }
        draft.line(&format!("floor = {}", set(&self.floor)));
        if let Some(wall) = self.wall {
            draft.line(&format!("wall = {}", set(&[wall])));
        }
        if !self.groups.is_empty() {
            let entries: Vec<String> = self
                .groups
                .iter()
                .map(|group| format!("{} = {}", set(&group.symbols), group.count))
                .collect();
            draft.guess(&format!(
                "a grid has this many of each other symbol: {}.",
                entries.join(", ")
            ));
            draft.line(&format!("symbols = {{ {} }}", entries.join(", ")));
        }
    }

    /// Gives those that may have to be connected.
    fn write_positions(&self, draft: &mut Draft, fields: &Fields) -> Vec<Joinable<'a>> {
        let Some(first) = fields.positions.first() else { return Vec::new() };
        let cells = |position: Position, case: &Observed| position.cells(case).unwrap_or_default();
        let beneath = |position: Position| -> BTreeSet<&str> {
            self.cases
                .iter()
                .flat_map(|case| cells(position, case).into_iter().map(|cell| at(case, cell)))
                .collect()
        };
        // If any position is ever on a wall, then walls are no obstacle to positions.
        let avoids_walls = fields
            .positions
            .iter()
            .all(|&position| self.wall.is_none_or(|wall| !beneath(position).contains(wall)));
        let are_apart = |case: &&Observed| {
            let all: Vec<Cell> =
                fields.positions.iter().flat_map(|&position| cells(position, case)).collect();
            all.iter().collect::<BTreeSet<_>>().len() == all.len()
        };
        let is_distinct = avoids_walls && self.cases.iter().all(are_apart);
        let mut entries = Vec::new();
        let mut to_join = Vec::new();
        for &position in &fields.positions {
            let name =
                quote(&format!("{} {}", fields.names[position.row], fields.names[position.col]));
            let mut on = beneath(position);
            if avoids_walls {
                on.extend(&self.floor);
            }
            let mut entry = format!("fields = {name}, from = {}", position.from);
            if avoids_walls || on.iter().eq(&self.wall) {
                entry += &format!(", on = {}", set(&on.into_iter().collect::<Vec<_>>()));
            }
            if is_distinct {
                entry += ", distinct = true";
            }
            entries.push(format!("{{ {entry} }}"));
            if avoids_walls && !position.is_in_list {
                to_join.push(Joinable {
                    name,
                    cells: Box::new(move |case| position.cells(case).unwrap_or_default()),
                });
            }
        }
        let rules = if is_distinct { " They differ, and none is on a wall." } else { "" };
        draft.guess(&format!(
            "some numbers are a row and a column, counted from {}.{rules}",
            first.from
        ));
        draft.line(&format!("positions = [{}]", entries.join(", ")));
        to_join
    }

    fn write_edge(&self, draft: &mut Draft, fields: &Fields) {
        let Some(border) = self.border() else { return };
        draft.guess(&format!("the edge of the grid holds only {}.", set(&border)));
        draft.line(&format!("border = {}", set(&border)));
        let is_on_edge = |symbol: &&str| {
            self.cases.iter().all(|case| {
                cells_of(case, &[symbol]).iter().all(|&cell| size(case).is_on_edge(cell))
            })
        };
        let on_edge: Vec<&str> = border
            .into_iter()
            .filter(|&symbol| Some(symbol) != self.wall)
            .filter(is_on_edge)
            .collect();
        if !on_edge.is_empty() {
            draft.guess(&format!("{} occurs only on the edge.", set(&on_edge)));
            draft.line(&format!("on_edge = {}", set(&on_edge)));
            self.write_walled_corners(draft, fields);
        }
    }

    /// A door in a corner of the border would lead nowhere.
    fn write_walled_corners(&self, draft: &mut Draft, fields: &Fields) {
        let (Some(wall), Some([rows, cols])) = (self.wall, fields.grid_sides()) else { return };
        if rows == "1" {
            return;
        }
        let has_walled_corners = |case: &&Observed| {
            let last = size(case).last_cell();
            [0, last.row]
                .iter()
                .all(|&row| [0, last.col].iter().all(|&col| at(case, Cell::new(row, col)) == wall))
        };
        if self.cases.iter().all(has_walled_corners) {
            let corners = [
                "1 1".to_owned(),
                format!("1 {cols}"),
                format!("{rows} 1"),
                format!("{rows} {cols}"),
            ];
            let entries = corners.map(|corner| format!("{} = {}", quote(&corner), set(&[wall])));
            draft.guess("the four corners are walls.");
            draft.line(&format!("fixed = {{ {} }}", entries.join(", ")));
        }
    }

    /// A route that nothing else marks runs between the first and the last cell.
    fn write_corners(&self, draft: &mut Draft, fields: &Fields) -> Vec<Joinable<'a>> {
        let has_ends = self.singles().next().is_some() || !fields.positions.is_empty();
        let names = ["1 1".to_owned(), fields.grid_sides().unwrap_or_default().join(" ")];
        let corners: [fn(Size) -> Cell; 2] = [|_| Cell::default(), Size::last_cell];
        let symbols = corners.map(|corner| {
            let seen: BTreeSet<&str> =
                self.cases.iter().map(|case| at(case, corner(size(case)))).collect();
            seen.first().copied().filter(|_| seen.len() == 1)
        });
        let is_single = |symbol: &str| self.singles().any(|group| group.symbols == [symbol]);
        let [Some(first), Some(last)] = symbols else { return Vec::new() };
        let marks_route =
            !has_ends && self.wall.is_some() && first == last && self.border().is_none();
        let holds_ends = is_single(first) && is_single(last);
        if !marks_route && !holds_ends {
            return Vec::new();
        }
        draft.guess("the first and the last cell always hold what they hold in the samples.");
        draft.line(&format!(
            "fixed = {{ {} = {}, {} = {} }}",
            quote(&names[0]),
            set(&[first]),
            quote(&names[1]),
            set(&[last])
        ));
        let joinable = |(name, corner): (String, fn(Size) -> Cell)| Joinable {
            name: quote(&name),
            cells: Box::new(move |case| vec![corner(size(case))]),
        };
        names.into_iter().zip(corners).filter(|_| marks_route).map(joinable).collect()
    }
}

type FindCells<'a> = Box<dyn Fn(&Observed) -> Vec<Cell> + 'a>;

/// An entry for `joined`.
struct Joinable<'a> {
    name: String,
    cells: FindCells<'a>,
}
