//! A perfect maze has one route, and filling its dead ends leaves nothing else. No search is needed.
//!
//! ```text
//! S . . . .      S . . # #      Short dead ends are filled in words, all at once. The few long
//! # # . # .      # # . # #      ones that are left are followed to their junctions one by one.
//! . . . # .      # # . # #
//! . # . # #      # # . # #      If a junction is left on the route, the maze has a loop, and
//! . # . . X      # # . . X      another kernel must count the programs.
//! ```

use crate::grid::BitGrid;
use crate::grid::geometry::Heading;
use crate::grid::links::{Lattice, Links, Node, Port, exit};
use crate::puzzles::robot::first_move::Shortest;
use crate::puzzles::robot::{Case, Programs};
use crate::simd::Simd;

/// After so many, a pass removes too few nodes to pay.
const PASSES: usize = 14;
/// In the byte of a node at either end, which is therefore never a dead end.
const KEPT: u8 = 0x10;

#[derive(Default)]
pub(super) struct Tree {
    links: Links,
    dead_ends: Vec<Node>,
    /// For each node, the offsets to its neighbours added up. So a step waits for only one load.
    sums: Vec<i16>,
}

/// Whether the middle rows turn often. Long straight corridors are quicker run by run.
#[inline(always)]
pub(super) fn is_winding(floor: &BitGrid) -> bool {
    const CELLS_PER_CORNER: usize = 20;
    let middle = floor.size().rows / 2 - 2;
    let pairs = (middle..middle + 4).flat_map(|row| floor.row(row).iter().zip(floor.row(row + 1)));
    let corners: u32 = pairs.map(|(here, below)| (here & here >> 1 & below).count_ones()).sum();
    corners as usize * CELLS_PER_CORNER > floor.size().cols
}

#[inline(always)]
fn is_corridor(byte: u8) -> bool {
    const TWO_EXITS: u32 =
        1 << 0b0011 | 1 << 0b0101 | 1 << 0b0110 | 1 << 0b1001 | 1 << 0b1010 | 1 << 0b1100;
    TWO_EXITS >> (byte % 32) & 1 == 1
}

/// The heading of a step that adds `offset` to a node.
#[inline(always)]
fn heading_of(offset: isize) -> Heading {
    match offset {
        ..-1 => Heading::North,
        -1 => Heading::West,
        0..=1 => Heading::East,
        _ => Heading::South,
    }
}

/// Someone on the way along a corridor. Two take turns, since each step must wait for a load.
#[derive(Clone, Copy)]
struct Walker {
    node: Node,
    /// That of the last step.
    offset: isize,
}

impl Walker {
    /// One step beyond `node`, which has only one exit.
    #[inline(always)]
    fn leaving(node: Node, sums: &[i16]) -> Self {
        let offset = isize::from(sums[node]);
        Self { node: node.wrapping_add_signed(offset), offset }
    }

    /// Says whether it turned. The way back is minus the last offset, and the rest of the sum is the way on.
    #[inline(always)]
    fn step(&mut self, sums: &[i16]) -> bool {
        let sum = isize::from(sums[self.node]);
        self.offset += sum;
        self.node = self.node.wrapping_add_signed(self.offset);
        sum != 0
    }
}

impl Tree {
    /// None unless the grid is a lattice with exactly one route.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, case: &Case) -> Option<Programs> {
        let floor = &case.layout.floor;
        self.links.pack(floor, Some(Lattice::of(floor)?));
        let starts = self.links.ports(floor, case.start(), Heading::ALL);
        let goals = self.links.ports(floor, case.destination(), Heading::ALL);
        if starts.iter().any(|start| goals.iter().any(|goal| goal.node == start.node)) {
            return None;
        }
        let kept = [&starts[..], &goals].concat();
        self.prepare(simd, &kept);
        self.fill_long_dead_ends();
        let exits = &self.links.exits[..];
        let (start, goal) = (only_way_in(&starts, exits)?, only_way_in(&goals, exits)?);
        let leaving = |port: Port| heading_of(self.sums[port.node].into());
        let turns_at_door =
            |port: Port| u32::from(port.step.is_some_and(|step| step != leaving(port)));
        let turns =
            self.turns_between(start.node, goal.node)? + turns_at_door(start) + turns_at_door(goal);
        let mut shortest = Shortest::new(case.heading);
        shortest.offer(start.step.unwrap_or(leaving(start)), turns, 1);
        shortest.programs()
    }

    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, kept: &[Port]) {
        self.links.fill_dead_ends(kept, PASSES);
        self.links.dead_ends(kept, &mut self.dead_ends);
        self.links.spread(simd);
        for port in kept {
            // A route never passes through the door that it starts or ends in.
            let door = port.step.map_or(0, |step| exit(step.back()));
            self.links.exits[port.node] = self.links.exits[port.node] & !door | KEPT;
        }
        let southward = self.links.offset(Heading::South) as i16;
        self.sums.resize(self.links.exits.len(), 0);
        for (sum, &byte) in self.sums.iter_mut().zip(&self.links.exits) {
            let has = |heading: Heading| i16::from(byte) >> heading as u8 & 1;
            *sum = (has(Heading::South) - has(Heading::North)) * southward + has(Heading::East)
                - has(Heading::West);
        }
    }

    /// Only the link at the junction is removed, since nothing else leads into a dead end.
    #[inline(always)]
    fn fill_long_dead_ends(&mut self) {
        let exits = &mut self.links.exits[..];
        let sums = &mut self.sums[..exits.len()];
        let cut_off = |walker: Walker, exits: &mut [u8], sums: &mut [i16]| {
            exits[walker.node] &= !exit(heading_of(-walker.offset));
            sums[walker.node] += walker.offset as i16;
        };
        let mut waiting: Option<Walker> = None;
        for &dead_end in &self.dead_ends {
            // It may have been reached from its other end.
            if exits[dead_end] == 0 {
                continue;
            }
            let mut one = Walker::leaving(dead_end, sums);
            let Some(mut other) = waiting.replace(one) else { continue };
            while is_corridor(exits[one.node]) && is_corridor(exits[other.node]) {
                one.step(sums);
                other.step(sums);
            }
            let (done, going_on) =
                if is_corridor(exits[one.node]) { (other, one) } else { (one, other) };
            cut_off(done, exits, sums);
            waiting = Some(going_on);
        }
        if let Some(mut last) = waiting {
            while is_corridor(exits[last.node]) {
                last.step(sums);
            }
            cut_off(last, exits, sums);
        }
    }

    /// None unless one corridor joins the two nodes, which have one exit each.
    #[inline(always)]
    fn turns_between(&self, start: Node, goal: Node) -> Option<u32> {
        let exits = &self.links.exits[..];
        let sums = &self.sums[..exits.len()];
        let (mut one, mut other) = (Walker::leaving(start, sums), Walker::leaving(goal, sums));
        let mut turns = 0;
        while is_corridor(exits[one.node]) {
            let have_met = one.node == other.node;
            turns += u32::from(one.step(sums));
            if have_met {
                return Some(turns);
            }
            (one, other) = (other, one);
        }
        None
    }
}

/// The port that has an exit, if all of them together have only one.
#[inline(always)]
fn only_way_in(ports: &[Port], exits: &[u8]) -> Option<Port> {
    let count = |port: &Port| (exits[port.node] & !KEPT).count_ones();
    ports
        .iter()
        .copied()
        .find(|port| count(port) == 1)
        .filter(|_| ports.iter().map(count).sum::<u32>() == 1)
}
