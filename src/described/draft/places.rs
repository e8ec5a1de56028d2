//! Writes the rules about where things are in a grid. Whatever holds in every sample is taken for
//! a rule, since a false rule only hides a bug until it is relaxed, and a missing one accuses a
//! right program. Where a statement describes the input, only what it touches on is kept.

use std::collections::BTreeSet;

use super::fields::{Fields, Role};
use super::grid::SampleGrid;
use super::input::sides;
use super::layout::Observed;
use super::limits::Limits;
use super::positions::{Position, size_of};
use super::stated::Stated;
use super::symbols::{Symbols, set};
use super::{Draft, quote};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Size};
use crate::statement::Fact;

/// A corner that holds the same symbol in every sample.
struct Corner<'a> {
    /// This counts the four corners in the order of the text.
    place: usize,
    /// It is so many steps in from the edge.
    inset: usize,
    name: String,
    /// The samples have these there.
    symbols: Vec<&'a str>,
}

impl Corner<'_> {
    /// Whether it is the first corner or the last, where routes start and end.
    fn is_an_end(&self) -> bool {
        self.place.is_multiple_of(3)
    }

    fn cell(&self, size: Size) -> Cell {
        let along =
            |is_far: bool, side: usize| if is_far { side - 1 - self.inset } else { self.inset };
        Cell::new(along(self.place >= 2, size.rows), along(self.place % 2 == 1, size.cols))
    }
}

pub(super) struct Places<'a> {
    pub fields: &'a Fields<'a>,
    pub symbols: &'a Symbols<'a>,
    pub stated: &'a Stated<'a>,
}

fn position_name(fields: &Fields, position: Position) -> String {
    quote(&format!("{} {}", fields.names[position.row], fields.names[position.col]))
}

pub(super) fn write_positions(
    draft: &mut Draft,
    fields: &Fields,
    symbols: Option<&Symbols>,
    stated: &Stated,
) {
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
    let is_stated = [Fact::OnFloor, Fact::Distinct].iter().any(|fact| stated.requires(fact));
    // A statement that is silent may take it for granted of a start and a goal, but not of queries.
    let may_keep = |position: Position, fact: Fact| {
        let is_query = symbols.is_some() && fields.list_of(position.row).is_some();
        stated.mentions(&fact)
            || !stated.is_thorough()
            || !is_query && (!is_stated || symbols.is_none())
    };
    // As many as can be, since a list of queries may repeat what the other positions never do.
    let mut distinct: Vec<Position> = Vec::new();
    for &position in fields.positions.iter().filter(|&&position| may_keep(position, Fact::Distinct))
    {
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
            && may_keep(position, Fact::OnFloor)
        {
            let on: Vec<&str> = symbols.beneath(position).into_iter().collect();
            entry += &format!(", on = {}", quote(&set(&on)));
            (on.len() == 1 || on.iter().all(|symbol| !symbols.walls.contains(symbol)))
                .then(|| stated.note_used(Fact::OnFloor));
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
    let line = format!("positions = [{}]", entries.join(", "));
    let is_all_stated = is_stated && (symbols.is_some() || stated.requires(&Fact::Distinct));
    if is_all_stated {
        draft.line(&line)
    } else {
        draft.guess(&guess, &line)
    }
    if distinct.len() == fields.positions.len() {
        stated.note_used(Fact::Distinct);
        // Without a grid, the walls are positions too.
        symbols.is_none().then(|| stated.note_used(Fact::OnFloor));
    }
}

impl<'a> Places<'a> {
    fn grids(&self) -> impl Iterator<Item = &'a SampleGrid<'a>> {
        self.symbols.grids.iter().copied()
    }

    /// Whether rules about the edge are to be kept.
    fn has_edge(&self) -> bool {
        (!self.stated.is_thorough() || self.stated.statement.mentions_edge)
            && self.fields.layout.grid_parts().all(|grid| grid.layers.is_none())
            && self.grids().any(|grid| grid.size.rows.min(grid.size.cols) >= 3)
    }

    /// The symbols on the edge, if it has no floor or no wall.
    fn border(&self) -> Option<Vec<&'a str>> {
        let seen: BTreeSet<&str> = self.grids().flat_map(SampleGrid::edge).collect();
        let lacks = |symbols: &[&str]| symbols.iter().all(|symbol| !seen.contains(symbol));
        let Symbols { floor, walls, .. } = self.symbols;
        (self.has_edge() && !walls.is_empty() && (lacks(floor) || lacks(walls)))
            .then(|| seen.iter().copied().collect())
    }

    pub fn add_limits(&self, limits: &mut Limits) {
        let Symbols { floor, walls, groups, .. } = self.symbols;
        self.symbols.stated_limits.iter().for_each(|chain| limits.state(chain.clone()));
        self.add_numbered_marks(limits);
        let ([floor], [wall, ..]) = (&floor[..], &walls[..]) else { return };
        let range_of =
            |counts: Vec<usize>| counts.iter().min().copied().zip(counts.iter().max().copied());
        let gaps = range_of(
            self.grids().map(|grid| grid.edge().filter(|symbol| symbol == floor).count()).collect(),
        );
        let is_mostly_wall = |grid: &SampleGrid| {
            4 * grid.edge().filter(|symbol| symbol == floor).count() <= grid.edge().count()
        };
        if let Some((least, most)) = gaps.filter(|_| {
            self.has_edge()
                && !self.stated.is_thorough()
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
        let is_bare =
            groups.is_empty() && self.fields.positions.is_empty() && !self.stated.is_thorough();
        if (is_bare || self.symbols.needs_some) && !self.symbols.is_lattice {
            let always_there =
                [floor, wall].into_iter().filter(|symbol| self.symbols.range(&[symbol])[0] > 0);
            // Grids that are all of one size may well have a fixed share of each.
            let has_one_size = is_bare
                && self.symbols.grids.len() > 1
                && self.grids().all(|grid| grid.size == self.symbols.grids[0].size);
            let least =
                |symbol: &str| if has_one_size { self.symbols.range(&[symbol])[0] } else { 1 };
            let chains = always_there
                .map(|symbol| format!("{} <= count({})", least(symbol), set(&[symbol])))
                .collect();
            let guess = match has_one_size {
                true => "a grid has no less floor or wall than the samples have.",
                false => "a grid is never all floor or all wall.",
            };
            limits.guess(guess, chains);
        }
        let mut equations = Vec::new();
        for field in self
            .fields
            .with_role(Role::Number)
            .filter(|&field| self.fields.list_of(field).is_none())
        {
            let mut symbols = groups.iter().map(|group| &group.symbols[..]).chain([&walls[..1]]);
            let counts_them = |symbols: &&[&str]| {
                let is_count =
                    |case: &Observed| case.number(field) == Some(case.grids[0].count(symbols));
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

    fn add_numbered_marks(&self, limits: &mut Limits) {
        let marks = self.symbols.numbered_marks();
        let in_order =
            marks.windows(2).map(|pair| format!("count({}) <= count({})", pair[1], pair[0]));
        let counts_them = |&field: &usize| {
            let is_count =
                |case: &Observed| case.number(field) == Some(case.grids[0].count(&marks));
            !marks.is_empty()
                && self.fields.list_of(field).is_none()
                && self.fields.layout.cases().all(is_count)
        };
        let count = self.fields.with_role(Role::Number).find(counts_them);
        let equation =
            count.map(|field| format!("{} == count({})", self.fields.names[field], set(&marks)));
        limits.guess(
            "the marks are numbered from 1, with no gap.",
            in_order.chain(equation).collect(),
        );
    }

    /// Writes a `line` as a guess, unless the statement requires the `fact` that it keeps.
    fn write_rule(&self, draft: &mut Draft, fact: Fact, guess: &str, line: &str) {
        if self.stated.requires(&fact) {
            draft.line(line)
        } else {
            draft.guess(guess, line)
        }
        self.stated.note_used(fact);
    }

    pub fn write(&self, draft: &mut Draft) {
        if let Some(border) = self.border().map(|border| quote(&set(&border))) {
            let guess = format!("the edge of the grid holds only {border}.");
            self.write_rule(draft, Fact::Border, &guess, &format!("border = {border}"));
        }
        let is_on_edge = |symbol: &&str| {
            let on_edge = |grid: &SampleGrid| grid.edge().filter(|own| own == symbol).count();
            self.grids().all(|grid| on_edge(grid) == grid.count(&[symbol]))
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
                .map(|corner| format!("{} = {}", corner.name, quote(&set(&corner.symbols))))
                .collect();
            let (guess, line) = (
                "these corners always hold what they hold in the samples.",
                format!("fixed = {{ {} }}", entries.join(", ")),
            );
            match self.fields.positions[..] {
                [] => self.write_rule(draft, Fact::OnFloor, guess, &line),
                _ => draft.guess(guess, &line),
            }
        }
        // A start that has a symbol of its own is on no wall.
        if self.fields.positions.is_empty()
            && self.symbols.groups.iter().any(|group| group.count == Some([1, 1]))
        {
            self.stated.note_used(Fact::OnFloor);
        }
        if !self.stated.is_thorough() || self.stated.mentions(&Fact::Linked) {
            self.write_joined(draft, &corners);
        }
    }

    /// Inside a border of wall, the corners are one step further in.
    fn fixed_corners(&self) -> Vec<Corner<'a>> {
        let Symbols { floor, walls, groups, amounts, is_lattice, .. } = self.symbols;
        let parts: Vec<_> = self.fields.layout.grid_parts().collect();
        if *is_lattice || parts.len() > 1 || parts[0].layers.is_some() {
            return Vec::new();
        }
        let singles = groups.iter().filter(|group| group.count == Some([1, 1])).count();
        let ends = singles + self.fields.positions.len();
        let border = self.border().unwrap_or_default();
        let inset = usize::from(
            border == *walls
                && !walls.is_empty()
                && self.grids().all(|grid| grid.size.rows.min(grid.size.cols) >= 3),
        );
        let [rows, cols] = sides(self.fields, 0, parts[0]).map(|side| side + ["", "-1"][inset]);
        let first = (1 + inset).to_string();
        let names = [[&first, &first], [&first, &cols], [&rows, &first], [&rows, &cols]];
        // A door in a corner of a wall would lead nowhere.
        let is_mostly_wall = |grid: &SampleGrid| {
            4 * grid.edge().filter(|symbol| walls.contains(symbol)).count()
                >= 3 * grid.edge().count()
        };
        let has_doors = self.has_edge() && border.len() != 1 && self.grids().all(is_mostly_wall);
        let mentions_corners = self.stated.statement.mentions_corners;
        let is_required = self.stated.requires(&Fact::OnFloor)
            && self.fields.positions.is_empty()
            && (ends == 0 || mentions_corners);
        let mut corners: Vec<Corner> = Vec::new();
        for (place, [row, col]) in names.into_iter().enumerate() {
            let mut corner =
                Corner { place, inset, name: quote(&format!("{row} {col}")), symbols: Vec::new() };
            let seen: BTreeSet<&str> =
                self.grids().map(|grid| grid.at(corner.cell(grid.size))).collect();
            let is_kept_open = is_required && seen.iter().all(|symbol| !walls.contains(symbol));
            let Some(&symbol) = seen.first().filter(|_| seen.len() == 1 || is_kept_open) else {
                continue;
            };
            corner.symbols = seen.into_iter().collect();
            let is_likely = match amounts {
                _ if inset > 0 => floor.contains(&symbol) && ends == 0 && corner.is_an_end(),
                _ if walls.contains(&symbol) => has_doors,
                _ if !floor.contains(&symbol) => true,
                Some(_) => symbol == "0" && corner.is_an_end(),
                None => {
                    !walls.is_empty()
                        && border.is_empty()
                        && (ends == 0 || ends == 1 && corner.is_an_end())
                }
            };
            let matters = match self.stated.is_thorough() {
                true => {
                    corner.is_an_end()
                        && (is_required || is_likely && mentions_corners && floor.contains(&symbol))
                }
                false => is_likely,
            };
            if matters && corners.iter().all(|other| other.name != corner.name) {
                corners.push(corner);
            }
        }
        corners
    }

    fn write_joined(&self, draft: &mut Draft, corners: &[Corner]) {
        let Symbols { walls, groups, .. } = self.symbols;
        let is_all_linked = |grid: &SampleGrid| {
            let floor = !&grid.plane(walls);
            grid.links(&floor, &floor)
        };
        if walls.is_empty() {
            return;
        } else if self.grids().all(is_all_linked)
            && (!self.stated.is_thorough() || groups.is_empty() && corners.is_empty())
        {
            return draft.guess("all cells that are no wall are connected.", "joined = \"all\"");
        }
        type Cells<'f> = Box<dyn Fn(&Observed) -> BitGrid + 'f>;
        let mut candidates: Vec<(Vec<String>, Cells)> = Vec::new();
        let mut groups: Vec<_> = groups
            .iter()
            .filter(|group| group.count.is_some_and(|[least, most]| least > 0 || most == 1))
            .collect();
        groups.sort_by_key(|group| group.count.map(|[least, most]| (least == 0, least, most)));
        for group in groups {
            let names = group.symbols.iter().map(|symbol| quote(&set(&[symbol]))).collect();
            candidates.push((names, Box::new(|case| case.grids[0].plane(&group.symbols))));
        }
        for &position in self
            .fields
            .positions
            .iter()
            .filter(|position| self.fields.list_of(position.row).is_none())
        {
            let cells = move |case: &Observed| {
                let size = case.grids[0].size;
                BitGrid::of_cells(size, position.cells(case, size).unwrap_or_default())
            };
            candidates.push((vec![position_name(self.fields, position)], Box::new(cells)));
        }
        for corner in corners.iter().filter(|corner| corner.is_an_end()) {
            candidates.push((
                vec![corner.name.clone()],
                Box::new(|case| {
                    BitGrid::of_cells(case.grids[0].size, [corner.cell(case.grids[0].size)])
                }),
            ));
        }
        let mut joined: Vec<&(Vec<String>, Cells)> = Vec::new();
        let all_cells = |joined: &[&(Vec<String>, Cells)], case: &Observed| {
            let none = BitGrid::closed(case.grids[0].size);
            joined.iter().fold(none, |all, (_, cells)| all | &cells(case))
        };
        for candidate in candidates.iter().filter(|_| self.fields.layout.grid_parts().count() == 1)
        {
            joined.push(candidate);
            let holds = |case: &Observed| {
                case.grids[0].links(&!&case.grids[0].plane(walls), &all_cells(&joined, case))
            };
            if !self.fields.layout.cases().all(holds) {
                joined.pop();
            }
        }
        if self.fields.layout.cases().any(|case| all_cells(&joined, case).count_open() >= 2) {
            let names: Vec<&str> =
                joined.iter().flat_map(|(names, _)| names).map(String::as_str).collect();
            let guess =
                format!("{} are always connected, without crossing a wall.", names.join(" and "));
            draft.guess(&guess, &format!("joined = [{}]", names.join(", ")));
        }
    }
}
