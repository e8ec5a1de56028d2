//! The floor plans that every description gets.

use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::grid::{BitGrid, layouts, plans};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FloorPlan {
    Random,
    Open,
    Dense,
    Solid,
    Maze,
    Loops,
    Snake,
    Spiral,
    Comb,
    Staircase,
    Chessboard,
    Barriers,
    Rooms,
    Diagonal,
    Sealed,
    Specks,
    Pinholes,
    Tree,
    Stripes,
}

impl FloorPlan {
    /// Each with its family's name and description.
    pub const ALL: [(Self, &str, &str); 19] = [
        (Self::Random, "random", "0% to 40% walls"),
        (Self::Open, "open", "no walls, or next to none"),
        (Self::Dense, "dense", "40% to 80% walls"),
        (Self::Solid, "solid", "walls wherever the rules allow them"),
        (Self::Maze, "maze", "a perfect maze"),
        (Self::Loops, "loops", "a maze with walls knocked out, or a lattice of pillars"),
        (Self::Snake, "snake", "one corridor to and fro: the longest routes"),
        (Self::Spiral, "spiral", "one corridor that winds inward"),
        (Self::Comb, "comb", "a corridor with a dead end at every other cell"),
        (Self::Staircase, "staircase", "one corridor that turns at every cell"),
        (Self::Chessboard, "chessboard", "no two neighbours alike: the most regions"),
        (Self::Barriers, "barriers", "thin walls right across the grid, some with a gap"),
        (Self::Rooms, "rooms", "rooms with doors"),
        (Self::Diagonal, "diagonal", "a narrow diagonal band: the most routes"),
        (Self::Sealed, "sealed", "open ground with one symbol or position walled in"),
        (Self::Specks, "specks", "open ground with a few lone walls, far apart"),
        (Self::Pinholes, "pinholes", "solid wall with a few lone holes, far apart"),
        (Self::Tree, "tree", "corridors that fork evenly from the middle: the widest front"),
        (Self::Stripes, "stripes", "a wall on every other line: the most walls to cross"),
    ];

    /// Plain random grids find most bugs, so they get almost half of the cases.
    pub fn pick(rng: &mut Rng) -> Self {
        match rng.below(100) {
            0..38 => Self::Random,
            38..46 => Self::Dense,
            _ => rng.pick(&Self::ALL).0,
        }
    }

    /// Whether it stays what it is when turned or mirrored.
    pub fn has_no_direction(self) -> bool {
        matches!(self, Self::Random | Self::Open | Self::Dense | Self::Solid | Self::Sealed)
    }

    pub fn draw(self, rng: &mut Rng, size: Size) -> BitGrid {
        let scattered = |rng: &mut Rng, percents: std::ops::RangeInclusive<usize>| {
            let percent = rng.within(percents);
            layouts::scattered(rng, size, percent)
        };
        match self {
            Self::Random => scattered(rng, 0..=40),
            Self::Open | Self::Sealed => BitGrid::open(size),
            Self::Dense => scattered(rng, 40..=80),
            Self::Solid => BitGrid::closed(size),
            Self::Specks => plans::specks(rng, BitGrid::open(size)),
            Self::Pinholes => plans::specks(rng, BitGrid::closed(size)),
            Self::Maze => layouts::perfect_maze(rng, size),
            Self::Loops if rng.percent(75) => layouts::braided_maze(rng, size),
            Self::Loops => plans::pillars(size),
            Self::Snake => layouts::serpentine(size),
            Self::Spiral => layouts::spiral(size),
            Self::Tree => plans::even_tree(size),
            Self::Stripes => plans::stripes(size),
            Self::Comb => plans::comb(size),
            Self::Staircase => layouts::staircases(size),
            Self::Chessboard => plans::chessboard(size),
            Self::Barriers => plans::barriers(rng, size),
            Self::Rooms => plans::rooms(rng, size),
            Self::Diagonal => plans::diagonal_band(rng, size),
        }
    }
}
