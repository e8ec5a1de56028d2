//! Guesses the rules about where things are in a grid. Whatever holds in every sample is taken for
//! a rule, since a false rule only hides a bug until it is relaxed, and a missing one accuses a
//! right program.

use std::collections::BTreeSet;

use super::fields::{Fields, Role};
use super::input::sides;
use super::layout::{Observed, SampleGrid};
use super::limits::Limits;
use super::positions::{Position, size_of};
use super::symbols::{Symbols, are_linked, set};
use super::{Draft, quote};
use crate::grid::geometry::{Cell, Size};

const CORNERS: [fn(Size) -> Cell; 4] = [
    |_| Cell::new(0, 0),
    |size| Cell::new(0, size.cols - 1),
    |size| Cell::new(size.rows - 1, 0),
    Size::last_cell,
];

pub(super) struct Places<'a> {
    pub fields: &'a Fields<'a>,
    pub symbols: &'a Symbols<'a>,
}

fn edge<'a>(grid: &SampleGrid<'a>) -> impl Iterator<Item = &'a str> {
    grid.size.cells().filter(|&cell| grid.size.is_on_edge(cell)).map(|cell| grid.at(cell))
}

fn position_name(fields: &Fields, position: Position) -> String {
    quote(&format!("{} {}", fields.names[position.row], fields.names[position.col]))
}

pub(super) fn write_positions(draft: &mut Draft, fields: &Fields, symbols: Option<&Symbols>) {
    let Some(first) = fields.positions.first() else { return };
    let are_apart = |positions: &[Position]| {
        fields.layout.cases().all(|case| {
            let cells = positions
                .iter()
                .filter_map(|position| position.cells(case, size_of(case, fields.board)));
            let cells: Vec<Cell> = cells.flatten().collect();
            cells.iter().collect::<BTreeSet<_>>().len() == cells.len()
        })
    };
    // As many as can be, since a list of queries may repeat what the other positions never do.
    let mut distinct: Vec<Position> = Vec::new();
    for &position in &fields.positions {
        distinct.push(position);
        if !are_apart(&distinct) {
            distinct.pop();
        }
    }
    let entry = |&position: &Position| {
        let mut entry =
            format!("fields = {}, from = {}", position_name(fields, position), position.from);
        if let Some(symbols) =
            symbols.filter(|symbols| symbols.amounts.is_none() && symbols.floor.len() == 1)
        {
            let on: Vec<&str> = symbols.beneath(position).into_iter().collect();
            entry += &format!(", on = {}", quote(&set(&on)));
        }
        format!(
            "{{ {entry}{} }}",
            if distinct.contains(&position) { ", distinct = true" } else { "" }
        )
    };
    let entries: Vec<String> = fields.positions.iter().map(entry).collect();
    let guess = format!(
        "some numbers are a row and a column, counted from {}. They differ, and lie on symbols, as in the samples.",
        first.from
    );
    draft.guess(&guess, &format!("positions = [{}]", entries.join(", ")));
}

impl<'a> Places<'a> {
    fn grids(&self) -> impl Iterator<Item = &'a SampleGrid<'a>> {
        self.symbols.grids.iter().copied()
    }

    fn has_edge(&self) -> bool {
        self.fields.layout.grid_parts().all(|grid| grid.layers.is_none())
            && self.grids().any(|grid| grid.size.rows.min(grid.size.cols) >= 3)
    }

    /// The symbols on the edge, if it has no floor or no wall.
    fn border(&self) -> Option<Vec<&'a str>> {
        let seen: BTreeSet<&str> = self.grids().flat_map(edge).collect();
        let lacks = |symbols: &[&str]| symbols.iter().all(|symbol| !seen.contains(symbol));
        let Symbols { floor, walls, .. } = self.symbols;
        (self.has_edge() && !walls.is_empty() && (lacks(floor) || lacks(walls)))
            .then(|| seen.iter().copied().collect())
    }

    pub fn add_limits(&self, limits: &mut Limits) {
        let Symbols { floor, walls, groups, .. } = self.symbols;
        let ([floor], [wall, ..]) = (&floor[..], &walls[..]) else { return };
        let range_of =
            |counts: Vec<usize>| counts.iter().min().copied().zip(counts.iter().max().copied());
        let gaps = range_of(
            self.grids().map(|grid| edge(grid).filter(|symbol| symbol == floor).count()).collect(),
        );
        let is_mostly_wall = |grid: &SampleGrid| {
            4 * edge(grid).filter(|symbol| symbol == floor).count() <= edge(grid).count()
        };
        if let Some((least, most)) = gaps.filter(|_| {
            self.has_edge()
                && !self.symbols.is_swapped
                && self.border().is_none()
                && self.grids().all(is_mostly_wall)
        }) {
            let term = format!("edge({})", set(&[floor]));
            let chain = if least == most {
                format!("{term} == {most}")
            } else {
                format!("{least} <= {term} <= {most}")
            };
            limits.guess("the edge has as many openings as in the samples.", vec![chain]);
        }
        // With nothing else in a grid, one of these two is what the problem is about.
        if groups.is_empty() && self.fields.positions.is_empty() && !self.symbols.is_lattice {
            let always_there =
                [floor, wall].into_iter().filter(|symbol| self.symbols.range(&[symbol])[0] > 0);
            let chains =
                always_there.map(|symbol| format!("1 <= count({})", set(&[symbol]))).collect();
            limits.guess("a grid is never all floor or all wall.", chains);
        }
        let mut equations = Vec::new();
        for field in self
            .fields
            .with_role(Role::Number)
            .filter(|&field| self.fields.list_of(field).is_none())
        {
            let mut symbols = groups.iter().map(|group| &group.symbols[..]).chain([&walls[..1]]);
            let counts_them = |symbols: &&[&str]| {
                let is_count = |case: &Observed| {
                    case.number(field) == Some(case.grids[0].cells_of(symbols).len())
                };
                self.fields.layout.cases().all(is_count) && self.symbols.range(symbols)[1] > 1
            };
            equations.extend(
                symbols.find(counts_them).map(|symbols| {
                    format!("{} == count({})", self.fields.names[field], set(symbols))
                }),
            );
        }
        limits.guess(
            "a number that equals the count of a symbol in every sample is that count.",
            equations,
        );
    }

    pub fn write(&self, draft: &mut Draft) {
        if let Some(border) = self.border().map(|border| quote(&set(&border))) {
            draft.guess(
                &format!("the edge of the grid holds only {border}."),
                &format!("border = {border}"),
            );
        }
        let is_on_edge = |symbol: &&str| {
            self.grids()
                .all(|grid| grid.cells_of(&[symbol]).iter().all(|&cell| grid.size.is_on_edge(cell)))
        };
        let special = self.symbols.groups.iter().flat_map(|group| group.symbols.iter().copied());
        let on_edge: Vec<&str> = special.filter(is_on_edge).collect();
        if self.has_edge() && !on_edge.is_empty() {
            let on_edge = quote(&set(&on_edge));
            draft.guess(
                &format!("{on_edge} occurs only on the edge."),
                &format!("on_edge = {on_edge}"),
            );
        }
        let corners = self.fixed_corners();
        if !corners.is_empty() {
            let entries: Vec<String> = corners
                .iter()
                .map(|(_, name, symbol)| format!("{name} = {}", quote(&set(&[symbol]))))
                .collect();
            draft.guess(
                "these corners always hold what they hold in the samples.",
                &format!("fixed = {{ {} }}", entries.join(", ")),
            );
        }
        self.write_joined(draft, &corners);
    }

    /// Each by its place among [`CORNERS`], with its name and its symbol.
    fn fixed_corners(&self) -> Vec<(usize, String, &'a str)> {
        let Symbols { floor, walls, groups, amounts, is_lattice, .. } = self.symbols;
        let parts: Vec<_> = self.fields.layout.grid_parts().collect();
        if *is_lattice || parts.len() > 1 || parts[0].layers.is_some() {
            return Vec::new();
        }
        let [rows, cols] = sides(self.fields, 0, parts[0]);
        let names =
            ["1 1".to_owned(), format!("1 {cols}"), format!("{rows} 1"), format!("{rows} {cols}")];
        let singles = groups.iter().filter(|group| group.count == Some([1, 1])).count();
        let ends = singles + self.fields.positions.len();
        let border = self.border().unwrap_or_default();
        // A door in a corner of a wall would lead nowhere.
        let is_mostly_wall = |grid: &SampleGrid| {
            4 * edge(grid).filter(|symbol| walls.contains(symbol)).count() >= 3 * edge(grid).count()
        };
        let has_doors = self.has_edge() && border.len() != 1 && self.grids().all(is_mostly_wall);
        let mut corners: Vec<(usize, String, &str)> = Vec::new();
        for (place, name) in names.iter().enumerate() {
            let seen: BTreeSet<&str> =
                self.grids().map(|grid| grid.at(CORNERS[place](grid.size))).collect();
            let Some(&symbol) = seen.first().filter(|_| seen.len() == 1) else { continue };
            let matters = match amounts {
                _ if walls.contains(&symbol) => has_doors,
                _ if !floor.contains(&symbol) => true,
                Some(_) => symbol == "0" && place % 3 == 0,
                None => {
                    !walls.is_empty()
                        && border.is_empty()
                        && (ends == 0 || ends == 1 && place % 3 == 0)
                }
            };
            if matters && corners.iter().all(|(_, other, _)| *other != quote(name)) {
                corners.push((place, quote(name), symbol));
            }
        }
        corners
    }

    fn write_joined(&self, draft: &mut Draft, corners: &[(usize, String, &str)]) {
        let Symbols { walls, groups, .. } = self.symbols;
        let is_open = |symbol: &str| !walls.contains(&symbol);
        let is_all_linked = |grid: &SampleGrid| {
            let open: Vec<Cell> =
                grid.size.cells().filter(|&cell| is_open(grid.at(cell))).collect();
            are_linked(grid, is_open, &open)
        };
        if walls.is_empty() {
            return;
        } else if self.grids().all(is_all_linked) {
            return draft.guess("all cells that are no wall are connected.", "joined = \"all\"");
        }
        type Cells<'f> = Box<dyn Fn(&Observed) -> Vec<Cell> + 'f>;
        let mut candidates: Vec<(Vec<String>, Cells)> = Vec::new();
        let mut groups: Vec<_> =
            groups.iter().filter(|group| group.count.is_some_and(|[least, _]| least > 0)).collect();
        groups.sort_by_key(|group| group.count);
        for group in groups {
            let names = group.symbols.iter().map(|symbol| quote(&set(&[symbol]))).collect();
            candidates.push((names, Box::new(|case| case.grids[0].cells_of(&group.symbols))));
        }
        for &position in self
            .fields
            .positions
            .iter()
            .filter(|position| self.fields.list_of(position.row).is_none())
        {
            let cells =
                move |case: &Observed| position.cells(case, case.grids[0].size).unwrap_or_default();
            candidates.push((vec![position_name(self.fields, position)], Box::new(cells)));
        }
        for (place, name, _) in corners.iter().filter(|(place, ..)| place % 3 == 0) {
            candidates.push((
                vec![name.clone()],
                Box::new(|case| vec![CORNERS[*place](case.grids[0].size)]),
            ));
        }
        let mut joined: Vec<&(Vec<String>, Cells)> = Vec::new();
        let all_cells = |joined: &[&(Vec<String>, Cells)], case: &Observed| -> BTreeSet<Cell> {
            joined.iter().flat_map(|(_, cells)| cells(case)).collect()
        };
        for candidate in candidates.iter().filter(|_| self.fields.layout.grid_parts().count() == 1)
        {
            joined.push(candidate);
            let holds = |case: &Observed| {
                are_linked(&case.grids[0], is_open, &Vec::from_iter(all_cells(&joined, case)))
            };
            if !self.fields.layout.cases().all(holds) {
                joined.pop();
            }
        }
        if self.fields.layout.cases().any(|case| all_cells(&joined, case).len() >= 2) {
            let names: Vec<&str> =
                joined.iter().flat_map(|(names, _)| names).map(String::as_str).collect();
            let guess =
                format!("{} are always connected, without crossing a wall.", names.join(" and "));
            draft.guess(&guess, &format!("joined = [{}]", names.join(", ")));
        }
    }
}
