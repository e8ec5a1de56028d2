//! The signs of a maze, and the order in which a file lists them.

use super::GRID;
use crate::grid::geometry::{Cell, Heading, Size};

/// Slots per row: the grid's nine, and one off the grid on each side.
pub(super) const SLOT_WIDTH: usize = 11;
pub(super) const SLOTS: usize = 128;

/// A cell's place in [`Signs`]. A cell one step off the grid has one too.
#[inline(always)]
pub(super) const fn slot(cell: Cell) -> usize {
    (cell.row.wrapping_add(1) * SLOT_WIDTH + cell.col.wrapping_add(1)) % SLOTS
}

/// In the order that our answers prefer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    Forward,
    Left,
    Right,
}

impl Turn {
    pub const ALL: [Self; 3] = [Self::Forward, Self::Left, Self::Right];

    pub const fn letter(self) -> u8 {
        b"FLR"[self as usize]
    }

    pub fn from_letter(letter: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|turn| turn.letter() == letter.to_ascii_uppercase())
    }

    pub const fn name(self) -> &'static str {
        ["forward", "left", "right"][self as usize]
    }

    pub const fn apply(self, heading: Heading) -> Heading {
        match self {
            Self::Forward => heading,
            Self::Left => heading.left(),
            Self::Right => heading.right(),
        }
    }

    /// None for a U-turn.
    pub fn between(arriving: Heading, leaving: Heading) -> Option<Self> {
        [Some(Self::Forward), Some(Self::Right), None, Some(Self::Left)]
            [(4 + leaving as usize - arriving as usize) % 4]
    }
}

/// The arrows at one intersection: bit `4 * heading + turn`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sign(pub u16);

impl Sign {
    pub const fn arrow(arriving: Heading, turn: Turn) -> Self {
        Self(1 << (4 * arriving as usize + turn as usize))
    }

    pub fn allows(self, arriving: Heading, turn: Turn) -> bool {
        self.0 & Self::arrow(arriving, turn).0 != 0
    }

    /// The turns for one heading, a bit each.
    pub fn group(self, arriving: Heading) -> usize {
        usize::from(self.0 >> (4 * arriving as usize) & 0b111)
    }

    pub fn arrows(self) -> impl Iterator<Item = (Heading, Turn)> {
        let all =
            Heading::ALL.into_iter().flat_map(|heading| Turn::ALL.map(|turn| (heading, turn)));
        all.filter(move |&(heading, turn)| self.allows(heading, turn))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Signs {
    /// Zero off the grid.
    by_slot: [u16; SLOTS],
    count: usize,
}

impl Signs {
    pub const NONE: Self = Self { by_slot: [0; SLOTS], count: 0 };

    /// `by_slot` is zero off the grid.
    #[inline(always)]
    pub fn of_slots(by_slot: &[u16; SLOTS]) -> Self {
        let count: u16 = by_slot.iter().map(|&sign| u16::from(sign != 0)).sum();
        Self { by_slot: *by_slot, count: count.into() }
    }

    pub fn at(&self, cell: Cell) -> Sign {
        if GRID.contains(cell) { Sign(self.by_slot[slot(cell)]) } else { Sign(0) }
    }

    pub fn by_slot(&self) -> &[u16; SLOTS] {
        &self.by_slot
    }

    /// How many intersections have an arrow.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Adds arrows to a cell of the grid.
    #[inline(always)]
    pub fn add(&mut self, cell: Cell, sign: Sign) {
        let arrows = &mut self.by_slot[slot(cell)];
        self.count += usize::from((*arrows == 0) & (sign.0 != 0));
        *arrows |= sign.0;
    }

    /// The intersections that have an arrow, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, Sign)> {
        GRID.cells().map(|cell| (cell, self.at(cell))).filter(|(_, sign)| sign.0 != 0)
    }

    pub fn extent(&self) -> Size {
        let mut columns = [0; GRID.cols];
        let mut rows = 0;
        for row in 0..GRID.rows {
            let signs = &self.by_slot[slot(Cell::new(row, 0))..][..GRID.cols];
            columns.iter_mut().zip(signs).for_each(|(seen, sign)| *seen |= sign);
            rows = if signs.iter().fold(0, |any, sign| any | sign) != 0 { row + 1 } else { rows };
        }
        Size::new(rows, columns.iter().rposition(|&seen| seen != 0).map_or(0, |col| col + 1))
    }
}

/// How the writer lays the signs out. Some programs depend on the order, so failures keep theirs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Listing {
    /// Lines, groups and arrows in a fixed order.
    Sorted,
    /// In an order drawn from this seed.
    Shuffled(u64),
    /// Exactly these lines, repeats and empty ones included.
    Lines(Vec<SignLine>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SignLine {
    pub cell: Cell,
    pub groups: Vec<(Heading, Vec<Turn>)>,
}

impl SignLine {
    pub fn new(cell: Cell, sign: Sign) -> Self {
        let turns = |heading: Heading| {
            Turn::ALL.into_iter().filter(|&turn| sign.allows(heading, turn)).collect()
        };
        let headings = Heading::ALL.into_iter().filter(|&heading| sign.group(heading) != 0);
        Self { cell, groups: headings.map(|heading| (heading, turns(heading))).collect() }
    }

    pub fn sign(&self) -> Sign {
        let arrows = self
            .groups
            .iter()
            .flat_map(|(heading, turns)| turns.iter().map(|&turn| Sign::arrow(*heading, turn)));
        Sign(arrows.fold(0, |bits, arrow| bits | arrow.0))
    }
}
