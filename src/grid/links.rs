//! A maze as nodes and the links between them, in which dead ends are filled 256 at a time.
//!
//! Most mazes are drawn on a lattice: rooms at every other row and column, doors between them, and
//! a pillar at each corner. Then only the rooms are nodes, and a step is two cells long.
//!
//! ```text
//! . . . # .      east    1 0 0      exits   E    SW   S
//! # # . # .      south   0 1 1
//! . . . . .      east    1 1 0              E    NEW  NW
//! ```
//!
//! In any other grid every cell is a node. A search reads one byte of exits for each node.

use smallvec::SmallVec;

use super::geometry::{Cell, Heading};
use super::{BitGrid, SPREAD_BITS, low_bits, ones};
use crate::simd::{Simd, Vector};

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

/// A node's place among the bytes of exits.
pub(crate) type Node = usize;

/// The bit of a byte of exits that stands for `heading`.
#[inline(always)]
pub(crate) const fn exit(heading: Heading) -> u8 {
    1 << heading as u8
}

/// The first room of a lattice. Every cell that is an odd way from it on both axes is a wall.
#[derive(Clone, Copy)]
pub(crate) struct Lattice(Cell);

impl Lattice {
    #[inline(always)]
    pub fn of(floor: &BitGrid) -> Option<Self> {
        let mut by_parity = [0; 2];
        let words = &floor.words()[..floor.size().rows * floor.stride()];
        for (row, words) in words.chunks_exact(floor.stride()).enumerate() {
            by_parity[row % 2] = words.iter().fold(by_parity[row % 2], |open, word| open | word);
        }
        let is_first_room =
            |room: &Cell| by_parity[1 - room.row] & EVEN_BITS << (1 - room.col) == 0;
        (0..4).map(|corner| Cell::new(corner / 2, corner % 2)).find(is_first_room).map(Self)
    }
}

/// A node at which a walk from a cell joins the maze.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    pub node: Node,
    /// The step from the cell to the node, if the cell is a door.
    pub step: Option<Heading>,
    /// Its place in the planes.
    bit: usize,
}

#[derive(Default)]
pub(crate) struct Links {
    first_room: Cell,
    /// The cells from one node to the next.
    pub spacing: usize,
    rows: usize,
    /// Words for each row of a plane.
    stride: usize,
    /// Bytes for each row of exits.
    pitch: usize,
    /// Each plane has an empty row above and below.
    east: Vec<u64>,
    south: Vec<u64>,
    /// The nodes that are no dead end.
    passing: Vec<u64>,
    /// On the way from a lattice to the planes: each room's link east, and then its link south.
    mingled: Vec<u64>,
    pub exits: Vec<u8>,
}

/// The even bits of `word`, side by side.
#[inline(always)]
fn every_other(word: u64) -> u64 {
    let mut word = word & EVEN_BITS;
    word = (word | word >> 1) & 0x3333_3333_3333_3333;
    word = (word | word >> 2) & 0x0F0F_0F0F_0F0F_0F0F;
    word = (word | word >> 4) & 0x00FF_00FF_00FF_00FF;
    word = (word | word >> 8) & 0x0000_FFFF_0000_FFFF;
    (word | word >> 16) & low_bits(32)
}

impl Links {
    #[inline(always)]
    pub fn pack(&mut self, floor: &BitGrid, lattice: Option<Lattice>) {
        let Cell { row: top, col: left } = lattice.map_or(Cell::default(), |lattice| lattice.0);
        let spacing = if lattice.is_some() { 2 } else { 1 };
        let (size, floor_stride) = (floor.size(), floor.stride());
        (self.first_room, self.spacing) = (Cell::new(top, left), spacing);
        self.rows = size.rows.saturating_sub(top).div_ceil(spacing);
        self.stride = floor_stride.div_ceil(spacing);
        self.pitch = size.cols.div_ceil(spacing).next_multiple_of(8);
        for plane in [&mut self.east, &mut self.south, &mut self.passing] {
            plane.clear();
            plane.resize((self.rows + 2) * self.stride, 0);
        }
        self.mingled.resize(if lattice.is_some() { 2 * self.east.len() } else { 0 }, 0);
        self.mingled.fill(0);
        for node_row in 0..self.rows {
            let row = top + node_row * spacing;
            let has_room_below = row + spacing < size.rows;
            let here = floor.row(row);
            let door = floor.row(if has_room_below { row + 1 } else { row });
            let below = floor.row(if has_room_below { row + spacing } else { row });
            let first = (node_row + 1) * self.stride;
            for (index, &open) in here.iter().enumerate() {
                let next = here.get(index + 1).copied().unwrap_or(0);
                let east =
                    open & (open >> 1 | next << 63) & (open >> spacing | next << (64 - spacing));
                let south = if has_room_below { open & door[index] & below[index] } else { 0 };
                if lattice.is_some() {
                    self.mingled[2 * first + index] =
                        east >> left & EVEN_BITS | (south >> left & EVEN_BITS) << 1;
                } else {
                    (self.east[first + index], self.south[first + index]) = (east, south);
                }
            }
        }
        let planes = self.east.iter_mut().zip(&mut self.south);
        for ((east, south), &[low, high]) in planes.zip(self.mingled.as_chunks().0) {
            *east = every_other(low) | every_other(high) << 32;
            *south = every_other(low >> 1) | every_other(high >> 1) << 32;
        }
    }

    /// What a step along `heading` adds to a node.
    #[inline(always)]
    pub fn offset(&self, heading: Heading) -> isize {
        heading.offset(self.pitch)
    }

    /// The node of an open cell, or for a door those of its open neighbours, in the given `order`.
    #[inline(always)]
    pub fn ports(&self, floor: &BitGrid, cell: Cell, order: [Heading; 4]) -> SmallVec<[Port; 2]> {
        let port = |cell: Cell, step: Option<Heading>| {
            let (row, col) = (cell.row >> (self.spacing - 1), cell.col >> (self.spacing - 1));
            Port {
                node: (row + 1) * self.pitch + col,
                step,
                bit: (row + 1) * self.stride * 64 + col,
            }
        };
        let is_room = (cell.row % 2, cell.col % 2) == (self.first_room.row, self.first_room.col);
        if self.spacing == 1 || is_room {
            return SmallVec::from_iter([port(cell, None)]);
        }
        let open = order.into_iter().filter(|&step| floor.is_open(cell.step(step)));
        open.map(|step| port(cell.step(step), Some(step))).collect()
    }

    /// Takes one node off the end of every dead end, so many times. The `kept` nodes stay.
    #[inline(always)]
    pub fn fill_dead_ends(&mut self, kept: &[Port], passes: usize) {
        let (stride, count) = (self.stride, self.rows * self.stride);
        for _ in 0..passes {
            self.find_passing(kept);
            let passing = |from: usize| &self.passing[from..][..count];
            let (here, further, below) =
                (passing(stride), passing(stride + 1), passing(2 * stride));
            let (east, south) =
                (&mut self.east[stride..][..count], &mut self.south[stride..][..count]);
            for index in 0..count {
                east[index] &= here[index] & (here[index] >> 1 | further[index] << 63);
                south[index] &= here[index] & below[index];
            }
        }
    }

    /// The nodes with an exit along each heading, for each word of the planes' real rows.
    #[inline(always)]
    fn by_heading<'a>(
        east: &'a [u64],
        south: &'a [u64],
        stride: usize,
    ) -> impl Iterator<Item = [u64; 4]> + 'a {
        let count = east.len() - 2 * stride;
        let (north, south) = (&south[..count], &south[stride..][..count]);
        let (before, east) = (&east[stride - 1..][..count], &east[stride..][..count]);
        (0..count).map(move |index| {
            [north[index], east[index], south[index], east[index] << 1 | before[index] >> 63]
        })
    }

    #[inline(always)]
    fn find_passing(&mut self, kept: &[Port]) {
        let words = Self::by_heading(&self.east, &self.south, self.stride);
        for (passing, [north, east, south, west]) in
            self.passing[self.stride..].iter_mut().zip(words)
        {
            *passing = (north & south) | (east & west) | ((north | south) & (east | west));
        }
        for port in kept {
            self.passing[port.bit / 64] |= 1 << (port.bit % 64);
        }
    }

    /// Lists the nodes that have one exit and are not `kept`.
    #[inline(always)]
    pub fn dead_ends(&mut self, kept: &[Port], nodes: &mut Vec<Node>) {
        self.find_passing(kept);
        nodes.clear();
        for (index, [north, east, south, west]) in
            Self::by_heading(&self.east, &self.south, self.stride).enumerate()
        {
            for bit in ones((north | east | south | west) & !self.passing[self.stride + index]) {
                nodes.push((index / self.stride + 1) * self.pitch + index % self.stride * 64 + bit);
            }
        }
    }

    /// Writes each node's byte of exits.
    #[inline(always)]
    pub fn spread<S: Simd>(&mut self, simd: S) {
        // The last word of a row runs over into the next, which is written after it.
        self.exits.resize((self.rows + 1) * self.pitch + 64, 0);
        let mut words = Self::by_heading(&self.east, &self.south, self.stride);
        for row in 1..=self.rows {
            for (index, planes) in (0..self.stride).zip(&mut words) {
                let bytes = self.exits[row * self.pitch + index * 64..].first_chunk_mut();
                spread_word(simd, planes, bytes.expect("there is room to run over"));
            }
        }
    }
}

/// Byte `i` gets bit `i` of each of the four `planes`.
#[inline(always)]
fn spread_word<S: Simd>(simd: S, planes: [u64; 4], bytes: &mut [u8; 64]) {
    if !S::SHUFFLES_BYTES {
        for (index, eight) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            let spread = |plane: usize| {
                SPREAD_BITS[usize::from((planes[plane] >> (8 * index)) as u8)] << plane
            };
            *eight = (spread(0) | spread(1) | spread(2) | spread(3)).to_le_bytes();
        }
        return;
    }
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let own_bit = simd.splat(0x8040_2010_0804_0201);
    for (half, bytes) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
        let own_byte = simd.words([0, EACH_BYTE, 2 * EACH_BYTE, 3 * EACH_BYTE])
            | simd.splat_byte(4 * half as u8);
        let mut exits = simd.splat(0);
        for (place, &plane) in planes.iter().enumerate() {
            let table = (u128::from(plane) << 64 | u128::from(plane)).to_le_bytes();
            let has_exit = (own_byte.look_up(&table) & own_bit).equal_bytes(own_bit);
            exits = exits | (has_exit & simd.splat_byte(1 << place));
        }
        *bytes = exits.to_bytes();
    }
}
