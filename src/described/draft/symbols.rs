//! Guesses which symbols are floor and wall, and how many there are of each other one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::grid::SampleGrid;
use super::layout::{Layout, Scale, Spacing, is_number};
use super::positions::Position;
use super::stated::Stated;
use super::{Draft, quote};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Heading};

const USUAL_FLOORS: [&str; 5] = [".", " ", "0", "_", "-"];
const USUAL_WALLS: [&str; 8] = ["#", "-1", "*", "X", "x", "1", "@", "+"];
/// A grid with this many symbols, and no dot, is taken to be all floor: digits or letters.
const MANY_SYMBOLS: usize = 5;
/// With more different numbers than this, a grid holds amounts and not kinds of cell.
const FEW_NUMBERS: usize = 3;
/// At most so many digits that are there once are taken for a start, a goal and the like.
const MAX_DIGIT_MARKS: usize = 3;
/// A grid with more symbols than this holds amounts, and is no lattice.
const MAX_LATTICE_SYMBOLS: usize = 128;
const MAX_NUMBER: i128 = 2_000_000_000;

pub(super) struct Symbols<'a> {
    layout: &'a Layout<'a>,
    /// Every grid of every case.
    pub grids: Vec<&'a SampleGrid<'a>>,
    /// For each symbol, how many cells it has in each grid.
    pub counts: BTreeMap<&'a str, Vec<usize>>,
    pub floor: Vec<&'a str>,
    /// The floor is every number from the one to the other.
    pub amounts: Option<[i128; 2]>,
    pub walls: Vec<&'a str>,
    /// The walls are a lattice's post, across and down.
    pub is_lattice: bool,
    /// The floor is a shape or a route, and the wall is the usual background.
    pub is_swapped: bool,
    pub groups: Vec<Group<'a>>,
    /// These limits on how much floor or wall there is come from the statement.
    pub stated_limits: Vec<String>,
    /// The statement wants at least one cell of some kind, and does not give its symbol.
    pub needs_some: bool,
}

pub(super) struct Group<'a> {
    pub symbols: Vec<&'a str>,
    /// The fewest and the most cells. None if each symbol is there twice or not at all.
    pub count: Option<[usize; 2]>,
    /// The statement gives its count, so that is no guess.
    pub is_stated: bool,
}

impl<'a> Group<'a> {
    pub fn guessed(symbols: Vec<&'a str>, count: Option<[usize; 2]>) -> Self {
        Self { symbols, count, is_stated: false }
    }
}

pub(super) fn set(symbols: &[&str]) -> String {
    let names: Vec<&str> =
        symbols.iter().map(|&symbol| if symbol == " " { "space" } else { symbol }).collect();
    names.join(" ")
}

impl<'a> Symbols<'a> {
    /// None if the layout has no grid. An error says why its grids cannot be described.
    pub fn new(layout: &'a Layout<'a>, stated: &Stated<'a>) -> Result<Option<Self>> {
        let Some(part) = layout.grid_parts().next() else { return Ok(None) };
        let grids: Vec<&SampleGrid> = layout.cases().flat_map(|case| &case.grids).collect();
        let mut counts: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, grid) in grids.iter().enumerate() {
            for (symbol, count) in grid.counts() {
                counts.entry(symbol).or_insert_with(|| vec![0; grids.len()])[index] = count;
            }
        }
        let mut symbols = Self {
            layout,
            grids,
            counts,
            floor: Vec::new(),
            amounts: None,
            walls: Vec::new(),
            is_lattice: false,
            is_swapped: false,
            groups: Vec::new(),
            stated_limits: Vec::new(),
            needs_some: false,
        };
        if part.spacing == Spacing::Spaced && symbols.counts.keys().all(|symbol| is_number(symbol))
        {
            ensure!(
                !symbols.grids.iter().all(|grid| has_wall_masks(grid)),
                "its numbers look like walls as bit masks, which only a generator can keep consistent"
            );
            ensure!(
                !symbols.grids.iter().all(|grid| is_permutation(grid)),
                "its grids hold each number once, which only a generator can keep"
            );
        }
        if part.layers.is_some() || !symbols.find_lattice(part.scale) {
            symbols.find_amounts(stated, part.spacing);
        }
        if symbols.floor.is_empty() {
            symbols.choose_floor_and_wall();
            symbols.swap_if_walls_are_walked_on();
        }
        symbols.group_the_rest();
        symbols.take_statement(stated);
        Ok(Some(symbols))
    }

    /// Gives the words of the fields that are no numbers.
    pub fn field_letters(&self) -> impl Iterator<Item = &'a str> {
        let words = self.layout.cases().flat_map(|case| case.fields.iter().flatten().copied());
        words.filter(|word| !is_number(word))
    }

    fn total(&self, symbol: &str) -> usize {
        self.counts.get(symbol).map_or(0, |counts| counts.iter().sum())
    }

    fn commonest(&self, among: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        among.into_iter().max_by_key(|symbol| self.total(symbol))
    }

    /// One symbol for all three parts is a lattice only where the header counts the rooms.
    fn find_lattice(&mut self, scale: Scale) -> bool {
        let at = |row: usize, col: usize| -> BTreeSet<&'a str> {
            let symbols = |&grid: &&'a SampleGrid<'a>| {
                let part = BitGrid::every_other(grid.size, Cell::new(row, col));
                let symbols = grid.symbols();
                symbols.filter(move |symbol| (grid.plane(&[symbol]) & &part).count_open() > 0)
            };
            self.grids.iter().flat_map(symbols).collect()
        };
        let has_even_side = self.grids.iter().any(|grid| grid.size.area() % 2 == 0);
        if has_even_side || self.counts.len() > MAX_LATTICE_SYMBOLS {
            return false;
        }
        let rooms = at(1, 1);
        let Some(gap) = self.commonest(rooms.iter().copied()) else { return false };
        let only_wall = |mut seen: BTreeSet<&'a str>| {
            seen.remove(gap);
            seen.first().copied().filter(|wall| seen.len() == 1 && !rooms.contains(wall))
        };
        let [Some(post), Some(across), Some(down)] = [at(0, 0), at(0, 1), at(1, 0)].map(only_wall)
        else {
            return false;
        };
        self.is_lattice = !at(0, 0).contains(gap) && (scale == Scale::LATTICE || across != down);
        if self.is_lattice {
            (self.floor, self.walls) = (vec![gap], vec![post, across, down]);
        }
        self.is_lattice
    }

    fn find_amounts(&mut self, stated: &Stated, spacing: Spacing) {
        let numbers: Vec<&str> =
            self.counts.keys().copied().filter(|symbol| is_number(symbol)).collect();
        let values = || numbers.iter().filter_map(|number| number.parse::<i128>().ok());
        let Some((least, most)) = values().min().zip(values().max()) else { return };
        let [low, high] = stated.cells.first().map_or([None; 2], |name| stated.range_of(name));
        let [lowest, highest] =
            if spacing == Spacing::Spaced { [-MAX_NUMBER, MAX_NUMBER] } else { [0, 9] };
        let low = low.filter(|&low| low <= least).map_or(least, |low| low.max(lowest));
        let high = high.filter(|&high| high >= most).map_or(most, |high| high.min(highest));
        let has_wide_bounds = !stated.cells.is_empty() && high - low >= FEW_NUMBERS as i128;
        let keeps_range = |name: &&String| {
            let [own_low, own_high] = stated.range_of(name);
            own_low.is_none_or(|own| own <= low) && own_high.is_none_or(|own| own >= high)
        };
        stated.cells.iter().filter(keeps_range).for_each(|name| stated.note_range_used(name));
        // A start and a goal may be digits too.
        let marks = numbers.iter().filter(|number| self.range(&[number]) == [1, 1]).count();
        let has_marks = marks <= MAX_DIGIT_MARKS && numbers.len() - marks <= 2 && most < 10;
        if self.total(".") + self.total(" ") == 0
            && (numbers.len() > FEW_NUMBERS || has_wide_bounds)
            && !(has_marks && marks > 0 && high <= most)
        {
            self.floor = numbers;
            self.amounts = Some([low, high]);
            self.walls.extend(self.counts.keys().find(|&&symbol| symbol == "#"));
        }
    }

    fn choose_floor_and_wall(&mut self) {
        let all = || self.counts.keys().copied();
        let known = |usual: &[&str]| -> Vec<&'a str> {
            usual.iter().filter_map(|symbol| all().find(|known| known == symbol)).collect()
        };
        if self.total(".") + self.total(" ") == 0 && self.counts.len() >= MANY_SYMBOLS {
            let is_piece = |symbol: &&str| {
                self.grids.len() > 1
                    && self.range(&[symbol]) == [1, 1]
                    && symbol.chars().all(char::is_uppercase)
            };
            (self.walls, self.floor) =
                all().filter(|symbol| !is_piece(symbol)).partition(|&symbol| symbol == "#");
            // One letter among digits is no amount.
            let (digits, others): (Vec<&str>, Vec<&str>) =
                self.floor.iter().partition(|symbol| is_number(symbol));
            if self.walls.is_empty() && others.len() == 1 {
                (self.floor, self.walls) = (digits, others);
            }
            return;
        }
        let others = |other: &str| self.commonest(all().filter(|&symbol| symbol != other));
        let floor = known(&USUAL_FLOORS).first().copied().or(others("#")).unwrap_or("#");
        // A few cells, as many in each grid, are pieces.
        let is_counted = |symbol: &str| {
            let counts = &self.counts[symbol];
            counts.iter().all(|&count| count == counts[0])
                && counts[0] <= if counts.len() > 1 { 3 } else { 1 }
        };
        let is_common =
            |symbol: &&str| self.total(symbol) > 3 && self.total(symbol) * 6 >= self.total(floor);
        let usual = known(&USUAL_WALLS)
            .into_iter()
            .filter(|symbol| self.total(symbol) >= 2 || *symbol == "#");
        let mut walls = usual.chain(others(floor).filter(is_common));
        self.walls = walls
            .find(|&symbol| symbol != floor && (symbol == "#" || !is_counted(symbol)))
            .into_iter()
            .collect();
        self.floor = vec![floor];
    }

    /// Of two symbols, the one that links the first corner with the last, or that makes one shape,
    /// is what the problem is about, and only floor can be kept joined.
    fn swap_if_walls_are_walked_on(&mut self) {
        let ([wall], 2) = (&self.walls[..], self.counts.len()) else { return };
        let links_corners = |grid: &&SampleGrid| {
            let corners = BitGrid::of_cells(grid.size, [Cell::default(), grid.size.last_cell()]);
            grid.links(&grid.plane(&[wall]), &corners)
        };
        let is_one_shape = |grid: &&SampleGrid| {
            let walls = grid.plane(&[wall]);
            walls.count_open() >= 3 && grid.links(&walls, &walls)
        };
        let is_border = |grid: &&SampleGrid| {
            grid.edge().filter(|symbol| symbol != wall).count() <= 2 && grid.edge().count() >= 8
        };
        let is_walked_on =
            self.grids.iter().all(links_corners) || self.grids.iter().all(is_one_shape);
        if is_walked_on && !self.grids.iter().all(is_border) {
            std::mem::swap(&mut self.floor, &mut self.walls);
            self.is_swapped = true;
        }
    }

    fn group_the_rest(&mut self) {
        let is_plain = |symbol: &&str| self.floor.contains(symbol) || self.walls.contains(symbol);
        let mut rest: Vec<&str> = match self.amounts {
            Some(_) => self
                .counts
                .keys()
                .copied()
                .filter(|symbol| !is_number(symbol) && !self.walls.contains(symbol))
                .collect(),
            None => self.counts.keys().copied().filter(|symbol| !is_plain(symbol)).collect(),
        };
        let mut groups = Vec::new();
        let is_paired = |symbol: &&str| {
            symbol.chars().all(char::is_alphanumeric)
                && self.counts[symbol].iter().all(|count| [0, 2].contains(count))
        };
        let paired: Vec<&str> = rest.iter().copied().filter(is_paired).collect();
        if paired.len() >= 2 && paired.iter().any(|symbol| self.counts[symbol].contains(&0)) {
            rest.retain(|symbol| !paired.contains(symbol));
            groups.push(Group::guessed(paired, None));
        }
        // One piece with several headings is one of several symbols in each grid.
        let is_at_most_once = |symbol: &&str| self.range(&[symbol]) == [0, 1];
        for headings in ["NESW", "^>v<", "URDL", ""] {
            let is_heading = |symbol: &&str| headings.contains(symbol) || headings.is_empty();
            let symbols: Vec<&str> =
                rest.iter().copied().filter(is_heading).filter(is_at_most_once).collect();
            if self.range(&symbols) == [1, 1] {
                rest.retain(|symbol| !symbols.contains(symbol));
                groups.push(Group::guessed(symbols, Some([1, 1])));
            }
        }
        groups.extend(
            rest.into_iter()
                .map(|symbol| Group::guessed(vec![symbol], Some(self.range(&[symbol])))),
        );
        self.groups = groups;
    }

    /// The fewest and the most cells that the symbols have together in a grid.
    pub fn range(&self, symbols: &[&str]) -> [usize; 2] {
        let totals = || {
            (0..self.grids.len())
                .map(|grid| symbols.iter().map(|symbol| self.counts[symbol][grid]).sum::<usize>())
        };
        [totals().min().unwrap_or(0), totals().max().unwrap_or(0)]
    }

    /// The symbols that a position is on in any sample.
    pub fn beneath(&self, position: Position) -> BTreeSet<&'a str> {
        let mut seen = BTreeSet::new();
        for case in self.layout.cases() {
            let grid = &case.grids[0];
            seen.extend(
                position.cells(case, grid.size).into_iter().flatten().map(|cell| grid.at(cell)),
            );
        }
        seen
    }

    pub fn write(&self, draft: &mut Draft) {
        let floor = quote(
            &self.amounts.map_or_else(|| set(&self.floor), |[low, high]| format!("{low}-{high}")),
        );
        let guess = match &self.walls[..] {
            [] => format!(
                "there is no wall, and the floor is only ever {floor}. A range is written \"0-9\" or \"a-z\"."
            ),
            walls => format!(
                "{floor} is floor and {} is wall. Only the samples' symbols ever occur.",
                quote(&set(walls))
            ),
        };
        draft.guess(&guess, &format!("floor = {floor}"));
        match self.walls[..] {
            [post, across, down] if self.is_lattice => {
                let [post, across, down] = [post, across, down].map(|wall| quote(&set(&[wall])));
                draft.line(&format!(
                    "lattice = {{ post = {post}, across = {across}, down = {down} }}"
                ));
            }
            [] => {}
            _ => draft.line(&format!("wall = {}", quote(&set(&self.walls)))),
        }
        let entry = |group: &Group| {
            let count = match group.count {
                None => quote("pairs"),
                Some([least, most]) if least == most => least.to_string(),
                Some([least, usize::MAX]) => quote(&format!("{least}..")),
                Some([least, most]) => quote(&format!("{least}..{most}")),
            };
            format!("{} = {count}", quote(&set(&group.symbols)))
        };
        let entries = |is_stated: bool| {
            Vec::from_iter(
                self.groups.iter().filter(|group| group.is_stated == is_stated).map(entry),
            )
        };
        match (entries(true), entries(false).join(", ")) {
            (stated, guessed) if stated.is_empty() && !guessed.is_empty() => draft.guess(
                &format!("a grid has this many of each other symbol: {guessed}."),
                &format!("symbols = {{ {guessed} }}"),
            ),
            (stated, _) => {
                stated.iter().for_each(|entry| draft.line(&format!("symbols.{entry}")));
                for entry in entries(false) {
                    draft.guess(
                        &format!("a grid has this many of a symbol: {entry}."),
                        &format!("symbols.{entry}"),
                    );
                }
            }
        }
    }
}

fn numbers(grid: &SampleGrid) -> Option<Vec<usize>> {
    grid.cells().map(|cell| cell.parse().ok()).collect()
}

fn is_permutation(grid: &SampleGrid) -> bool {
    let is_each_once = grid.symbols().count() == grid.size.area().max(4);
    let Some(mut numbers) = is_each_once.then(|| numbers(grid)).flatten() else { return false };
    numbers.sort_unstable();
    numbers[0] <= 1 && numbers.windows(2).all(|pair| pair[0] + 1 == pair[1])
}

/// Whether four bits can be the four sides, so that each two neighbours agree on their wall.
fn has_wall_masks(grid: &SampleGrid) -> bool {
    let is_varied = (FEW_NUMBERS + 1..=16).contains(&grid.symbols().count());
    let masks = is_varied.then(|| numbers(grid)).flatten();
    let Some(masks) = masks.filter(|masks| masks.iter().all(|&mask| mask < 16)) else {
        return false;
    };
    let size = grid.size;
    let has_bit = |cell: Cell, bit: usize| masks[size.index(cell)] >> bit & 1 == 1;
    let agree = |heading: Heading, own: usize, theirs: usize| {
        let mut inner = size.cells().filter(|cell| size.contains(cell.step(heading)));
        inner.all(|cell| has_bit(cell, own) == has_bit(cell.step(heading), theirs))
    };
    let orders = (0..256_usize).map(|bits| [0, 2, 4, 6].map(|shift| bits >> shift & 3));
    let mut orders = orders.filter(|order| order.iter().collect::<BTreeSet<_>>().len() == 4);
    size.rows.min(size.cols) >= 2
        && size.area() >= 6
        && orders.any(|[east, west, south, north]| {
            agree(Heading::East, east, west) && agree(Heading::South, south, north)
        })
}
