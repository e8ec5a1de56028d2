//! Each family of a described problem makes what its name says.

use std::collections::HashSet;

use super::descriptions::{described, text_of};
use super::{Puzzle, first_cases, of_family};
use crate::grid::BitGrid;
use crate::grid::flood::reachable;
use crate::grid::geometry::{Axis, Cell, Heading, Size, Symmetry};
use crate::problem::Case;
use crate::problem::generation::Options;

/// A position changes no cell, as a symbol would.
const DESCRIPTION: &str = "
input = \"n m\\nr c\\ngrid n m\"
limits = ['2 <= n <= 50', '3 <= m <= 60']
floor = '.'
wall = '#'
positions = [{ fields = 'r c', from = 0 }]";
const SIDE: usize = 41;
const CASES: u64 = 100;

struct Maze {
    floor: BitGrid,
    position: Cell,
}

type Shape = fn(&Maze) -> bool;

const LAYOUTS: [(&str, Shape); 19] = [
    ("random", |maze| maze.is_noise() && (2..=40).contains(&maze.wall_percent())),
    ("open", |maze| maze.walls().is_empty()),
    ("dense", |maze| maze.is_noise() && (41..=82).contains(&maze.wall_percent())),
    ("solid", |maze| maze.floor.count_open() == 0),
    ("maze", |maze| {
        maze.is_tree() && maze.has_every_node() && maze.dead_ends().len() > SIDE / 2 + 1
    }),
    ("loops", |maze| maze.has_every_node() && maze.loops() > Some(0) && maze.wall_percent() > 20),
    ("snake", |maze| maze.corridor().is_some() && maze.has_only_barriers()),
    ("spiral", is_spiral),
    ("comb", is_comb),
    ("staircase", is_staircase),
    ("chessboard", |maze| maze.agreement(0, 1) == 0.0 && maze.agreement(1, 0) == 0.0),
    ("barriers", |maze| {
        maze.has_only_barriers() && maze.corridor().is_none() && !is_comb(maze) && !is_striped(maze)
    }),
    ("rooms", has_rooms),
    ("diagonal", is_diagonal),
    ("sealed", is_sealed),
    ("specks", |maze| are_few_and_far_apart(&maze.walls())),
    ("pinholes", |maze| are_few_and_far_apart(&maze.floor.open_cells().collect::<Vec<_>>())),
    ("tree", |maze| maze.is_tree() && maze.wall_percent() > 60 && maze.dead_ends().len() == 64),
    ("stripes", is_striped),
];

impl Maze {
    fn read(problem: &Puzzle, case: &Case) -> Self {
        let text = text_of(problem, std::slice::from_ref(case));
        let lines: Vec<&str> = text.lines().collect();
        let (row, col) = lines[1].split_once(' ').unwrap();
        let mut floor = BitGrid::closed(case.size());
        for cell in case.size().cells() {
            floor.set(cell, lines[2 + cell.row].as_bytes()[cell.col] == b'.');
        }
        Self { floor, position: Cell::new(row.parse().unwrap(), col.parse().unwrap()) }
    }

    fn walls(&self) -> Vec<Cell> {
        self.floor.size().cells().filter(|&cell| !self.floor.is_open(cell)).collect()
    }

    fn wall_percent(&self) -> usize {
        100 * self.walls().len() / (SIDE * SIDE)
    }

    fn exits(&self, cell: Cell) -> impl Iterator<Item = Heading> {
        Heading::ALL.into_iter().filter(move |&heading| self.floor.is_open(cell.step(heading)))
    }

    fn dead_ends(&self) -> Vec<Cell> {
        self.floor.open_cells().filter(|&cell| self.exits(cell).count() == 1).collect()
    }

    /// How many links could go with the floor still in one piece. None if it is not.
    fn loops(&self) -> Option<usize> {
        let cells = self.floor.count_open();
        let reached = reachable(&self.floor, self.floor.open_cells().next()?).count_open();
        let exits: usize = self.floor.open_cells().map(|cell| self.exits(cell).count()).sum();
        (reached == cells).then(|| exits / 2 + 1 - cells)
    }

    fn is_tree(&self) -> bool {
        self.loops() == Some(0)
    }

    /// Whether every other cell of every other row is open.
    fn has_every_node(&self) -> bool {
        self.walls().iter().all(|wall| wall.row % 2 == 1 || wall.col % 2 == 1)
    }

    /// The steps from end to end, if the floor is one corridor through half of the grid.
    fn corridor(&self) -> Option<Vec<Heading>> {
        let [mut cell, _] = self.dead_ends()[..] else { return None };
        if !self.is_tree() || self.wall_percent() > 50 {
            return None;
        }
        let mut steps: Vec<Heading> = Vec::new();
        while let Some(onward) = self.exits(cell).find(|exit| steps.last() != Some(&exit.back())) {
            steps.push(onward);
            cell = cell.step(onward);
        }
        Some(steps)
    }

    /// The share of cells that are like the one so many rows and columns further on.
    fn agreement(&self, rows: usize, cols: usize) -> f64 {
        let compared = Size::new(SIDE - rows, SIDE - cols);
        let agrees = |cell: &Cell| {
            self.floor.is_open(*cell)
                == self.floor.is_open(Cell::new(cell.row + rows, cell.col + cols))
        };
        compared.cells().filter(agrees).count() as f64 / compared.area() as f64
    }

    /// Whether a cell says nothing about those near it.
    fn is_noise(&self) -> bool {
        let walls = self.walls().len() as f64 / (SIDE * SIDE) as f64;
        let by_chance = walls.powi(2) + (1.0 - walls).powi(2);
        let is_by_chance = |(rows, cols)| (self.agreement(rows, cols) - by_chance).abs() < 0.04;
        [(0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (2, 2)].into_iter().all(is_by_chance)
    }

    fn open_in_line(&self, axis: Axis, line: usize) -> usize {
        (0..SIDE).filter(|&along| self.floor.is_open(axis.cell(line, along))).count()
    }

    /// Whether some rows, or some columns, are all open, and the rest are wall but for one gap.
    fn has_only_barriers(&self) -> bool {
        Axis::BOTH.into_iter().any(|axis| {
            let open: HashSet<usize> =
                (0..SIDE).map(|line| self.open_in_line(axis, line).max(1)).collect();
            open == HashSet::from([1, SIDE])
        })
    }

    fn in_some_mirror(&self, holds: impl Fn(&Self) -> bool) -> bool {
        [(false, false), (false, true), (true, false), (true, true)].into_iter().any(|flips| {
            let mirror = Symmetry { flip_rows: flips.0, flip_cols: flips.1, transpose: false };
            holds(&Self { floor: self.floor.transformed(mirror), ..*self })
        })
    }
}

fn is_spiral(maze: &Maze) -> bool {
    let steps = maze.corridor().unwrap_or_default();
    let turns = steps.windows(2).filter(|pair| pair[0] != pair[1]);
    let hands: HashSet<bool> = turns.map(|pair| pair[0].right() == pair[1]).collect();
    hands.len() == 1
}

fn is_staircase(maze: &Maze) -> bool {
    (28..=38).contains(&maze.wall_percent())
        && maze.in_some_mirror(|maze| maze.agreement(1, 1) > 0.9)
}

fn is_comb(maze: &Maze) -> bool {
    let tips = maze.dead_ends();
    let are_in_line =
        |axis: Axis| tips.iter().all(|&tip| axis.locate(tip).0 == axis.locate(tips[0]).0);
    maze.is_tree() && tips.len() == SIDE.div_ceil(2) && Axis::BOTH.into_iter().any(are_in_line)
}

fn is_striped(maze: &Maze) -> bool {
    maze.agreement(1, 1) == 0.0
}

fn has_rooms(maze: &Maze) -> bool {
    let has_pitch = |maze: &Maze, pitch: usize| {
        let is_wall_line = |line: usize| line % pitch == pitch - 1;
        let has_few_doors = |line: usize| {
            Axis::BOTH.iter().all(|&axis| maze.open_in_line(axis, line) <= SIDE.div_ceil(pitch))
        };
        maze.walls().iter().all(|wall| is_wall_line(wall.row) || is_wall_line(wall.col))
            && (0..SIDE).filter(|&line| is_wall_line(line)).all(has_few_doors)
    };
    maze.in_some_mirror(|maze| (3..SIDE / 2).any(|pitch| has_pitch(maze, pitch)))
}

fn is_diagonal(maze: &Maze) -> bool {
    let is_band =
        |maze: &Maze| maze.floor.open_cells().all(|cell| cell.row.abs_diff(cell.col) <= 4);
    maze.floor.count_open() > 2 * SIDE && maze.in_some_mirror(is_band)
}

fn is_sealed(maze: &Maze) -> bool {
    maze.exits(maze.position).count() == 0 && maze.walls().len() <= 4
}

fn are_few_and_far_apart(cells: &[Cell]) -> bool {
    let are_opposite =
        |a: &Cell, b: &Cell| a.row.abs_diff(b.row).min(a.col.abs_diff(b.col)) == SIDE - 1;
    cells.len() <= 10 && cells.iter().any(|a| cells.iter().any(|b| are_opposite(a, b)))
}

/// The rest of a family's cases are disturbed, walled in or inverted.
#[test]
fn each_layout_has_its_own_shape_and_no_other_has() {
    let problem = described(DESCRIPTION);
    for (family, _) in LAYOUTS {
        let generator = of_family(&problem, family, Size::square(SIDE), false).unwrap();
        let mazes: Vec<Maze> =
            first_cases(&*generator, CASES).iter().map(|case| Maze::read(&problem, case)).collect();
        for (shape, has_shape) in LAYOUTS {
            let count = mazes.iter().filter(|maze| has_shape(maze)).count();
            let wanted = if shape == family { 45..=100 } else { 0..=15 };
            assert!(wanted.contains(&count), "{count} cases of {family} look like {shape}");
        }
    }
}

fn cases_of(problem: &Puzzle, family: &str) -> Vec<Case> {
    let family = Some(family.to_owned());
    let options = Options { seed: 7, family, one_per_file: true, ..Options::default() };
    first_cases(&*problem.own_generator(&options).unwrap(), 3 * CASES)
}

#[test]
fn rows_and_columns_are_as_thin_as_the_limits_allow_and_reach_their_length() {
    let problem = described(DESCRIPTION);
    for (family, axis, thinnest, longest) in
        [("row", Axis::Row, 2, 60), ("column", Axis::Column, 3, 50)]
    {
        let sizes: Vec<Size> = cases_of(&problem, family).iter().map(Case::size).collect();
        assert!(sizes.iter().all(|size| size.lines(axis) == thinnest), "{family}: {sizes:?}");
        assert_eq!(sizes.iter().map(|size| size.lines(axis.crossing())).max(), Some(longest));
    }
}

#[test]
fn full_cases_have_the_largest_size_and_every_layout() {
    let problem = described(&DESCRIPTION.replace("50", "41").replace("60", "41"));
    let cases = cases_of(&problem, "full");
    assert!(cases.iter().all(|case| case.size() == Size::square(SIDE)));
    let mazes: Vec<Maze> = cases.iter().map(|case| Maze::read(&problem, case)).collect();
    for (shape, has_shape) in LAYOUTS {
        assert!(mazes.iter().any(has_shape), "no case looks like {shape}");
    }
}

#[test]
fn every_family_is_tested_here() {
    let listed = described(DESCRIPTION).families();
    let tested = LAYOUTS.map(|(name, _)| name).into_iter().chain(["row", "column", "full"]);
    assert!(listed.iter().map(|family| family.name).eq(tested));
}
