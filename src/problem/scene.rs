//! What to draw, with no word on how.

use crate::grid::geometry::{Cell, Heading, Size};

/// The longest side drawn. Beyond it no screen or page shows single cells.
pub(crate) const MAX_DRAWN_SIDE: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ground {
    Floor,
    Wall,
    /// Seen by someone who faces this way.
    Watched(Heading),
    /// Crossed by at least one shortest answer.
    Useful,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Start,
    Goal,
    Watcher,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub cell: Cell,
    pub role: Role,
    pub label: char,
    pub heading: Option<Heading>,
}

/// At `cell`, who arrives travelling one way may leave another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrow {
    pub cell: Cell,
    pub arriving: Heading,
    pub leaving: Heading,
}

/// The symbol in one cell of a grid whose meaning is not known.
#[derive(Clone, Debug)]
pub(crate) struct Glyph {
    pub text: String,
    /// It is the only floor symbol or the only wall symbol, so a picture can leave it out.
    pub is_background: bool,
    /// It is neither floor nor wall.
    pub is_marked: bool,
}

/// A cell that the input names by its row and column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Marker {
    pub cell: Cell,
    pub label: char,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scene {
    /// Printable, like every other text here.
    pub title: String,
    pub size: Size,
    /// In reading order. None for a street map, which has `arrows` in its place.
    pub ground: Option<Vec<Ground>>,
    /// In reading order, or none.
    pub glyphs: Vec<Glyph>,
    pub markers: Vec<Marker>,
    pub arrows: Vec<Arrow>,
    pub pieces: Vec<Piece>,
    /// Neighbouring cells, all inside the grid.
    pub route: Vec<Cell>,
    /// Where a wrong answer first goes astray; it may be off the grid.
    pub misstep: Option<Cell>,
    pub captions: Vec<String>,
}

impl Scene {
    pub fn ground_at(&self, cell: Cell) -> Ground {
        self.ground.as_ref().map_or(Ground::Floor, |ground| ground[self.size.index(cell)])
    }

    /// Each step of the route: where from, and which way.
    pub fn steps(&self) -> impl Iterator<Item = (Cell, Heading)> {
        self.route.windows(2).filter_map(|pair| Some((pair[0], pair[0].heading_to(pair[1])?)))
    }
}
