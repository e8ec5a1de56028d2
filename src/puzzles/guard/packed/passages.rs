//! A school of narrow passages, searched node by node after its dead ends have been filled.
//!
//! A node's exits are four bits, which pick all of its queue entries from a table at once:
//!
//! ```text
//! exits            W S E N      entries, in the order of preference
//! of this node     1 1 0 1
//! less the way in  1 0 0 1      north, west, and two that do not count
//! ```

use crate::grid::geometry::{Heading, Route};
use crate::grid::links::{Lattice, Links, Node, Port, exit};
use crate::puzzles::guard::{Case, PREFERENCE};
use crate::simd::Simd;

/// Each pass removes fewer nodes than the last.
const PASSES: usize = 10;
/// Whenever the queue is full, a lone corridor is looked for.
const FIRST_ROOM: usize = 128;
/// The text of a longer route is as large as the search's buffers, which must make room for it.
const MOST_STEPS_WITH_BUFFERS_KEPT: usize = 4 << 20;

/// A node's byte has its exits until it is reached, and then this and the heading that it was reached on.
const REACHED: u8 = 0x10;
const HEADING_SHIFT: u8 = 5;
const GOAL: u8 = 0x80;

/// Four times a node, and the heading on which it is entered.
type Entry = u32;

#[derive(Default)]
pub(super) struct Passages {
    links: Links,
    queue: Vec<Entry>,
    steps: Vec<Heading>,
}

impl Passages {
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, case: &Case) -> Option<Route> {
        let mut floor = case.layout.floor.clone();
        for guard in &case.guards {
            let mut seen = guard.cell;
            while !case.is_wall(seen) {
                floor.set(seen, false);
                seen = seen.step(guard.heading);
            }
        }
        if !floor.is_open(case.entrance()) || !floor.is_open(case.classroom()) {
            return None;
        }
        let lattice = Lattice::of(&floor);
        self.links.pack(&floor, lattice);
        let [starts, goals] = [case.entrance(), case.classroom()]
            .map(|end| self.links.ports(&floor, end, PREFERENCE));
        drop(floor);
        self.links.fill_dead_ends(&[&starts[..], &goals].concat(), PASSES);
        self.links.spread(simd);
        for goal in &goals {
            self.links.exits[goal.node] |= GOAL;
        }
        let last = self.search(&starts)?;
        let goal = goals.iter().find(|goal| goal.node == last as Node / 4)?;
        let route = self.route(&starts, last, goal);
        if route.steps().len() > MOST_STEPS_WITH_BUFFERS_KEPT {
            *self = Self::default();
        }
        Some(route)
    }

    /// Gives the first entry to a goal.
    #[inline(always)]
    fn search(&mut self, starts: &[Port]) -> Option<Entry> {
        let entries_by_exits: [[Entry; 4]; 16] = std::array::from_fn(|exits| {
            let mut open =
                PREFERENCE.into_iter().filter(|&heading| exits as u8 & exit(heading) != 0);
            std::array::from_fn(|_| {
                open.next().map_or(0, |heading| {
                    (4 * self.links.offset(heading) + heading as isize) as Entry
                })
            })
        });
        let exits = &mut self.links.exits[..];
        self.queue.resize(FIRST_ROOM, 0);
        let (mut head, mut tail) = (0, 0);
        for start in starts {
            let byte = std::mem::replace(&mut exits[start.node], REACHED);
            if byte & GOAL != 0 {
                return Some(4 * start.node as Entry);
            }
            let entries = entries_by_exits[usize::from(byte)]
                .map(|entry| entry.wrapping_add(4 * start.node as Entry));
            self.queue[tail..tail + 4].copy_from_slice(&entries);
            tail += byte.count_ones() as usize;
        }
        loop {
            let queue = &mut self.queue[..];
            while tail + 4 <= queue.len() {
                if head == tail {
                    return None;
                }
                let entry = queue[head];
                let byte = &mut exits[entry as Node / 4];
                if *byte & GOAL != 0 {
                    return Some(entry);
                }
                let onward = onward(*byte, entry);
                *byte =
                    std::hint::select_unpredictable(*byte & REACHED == 0, reached_by(entry), *byte);
                let entries =
                    entries_by_exits[usize::from(onward)].map(|step| step.wrapping_add(entry & !3));
                queue[tail..tail + 4].copy_from_slice(&entries);
                tail += onward.count_ones() as usize;
                head += 1;
            }
            // Reuse the queue's front, so that it stays as small as the frontier, and in cache.
            self.queue.copy_within(head..tail, 0);
            (head, tail) = (0, tail - head);
            self.queue.resize(self.queue.len().max(4 * tail + 4), 0);
            // A single entry need not wait for its turn through the queue.
            if tail == 1 {
                self.queue[0] = end_of_corridor(exits, &entries_by_exits, self.queue[0]);
            }
        }
    }

    #[inline(always)]
    fn route(&mut self, starts: &[Port], last: Entry, goal: &Port) -> Route {
        let offsets = Heading::ALL.map(|heading| self.links.offset(heading));
        let (mut node, mut heading) = (goal.node, Heading::clockwise(last as usize));
        self.steps.clear();
        let ends = [starts[0], starts[starts.len() - 1]];
        while node != ends[0].node && node != ends[1].node {
            self.steps.push(heading);
            node = node.wrapping_add_signed(-offsets[heading as usize]);
            heading = Heading::clockwise(usize::from(self.links.exits[node] >> HEADING_SHIFT));
        }
        let first = ends[usize::from(node != ends[0].node)].step;
        let last = goal.step.map(Heading::back);
        let between = self.steps.len() * self.links.spacing;
        Route::filled(first.iter().count() + between + last.iter().count(), |route| {
            let (before, rest) = route.split_at_mut(first.iter().count());
            let (middle, after) = rest.split_at_mut(between);
            before.copy_from_slice(first.as_slice());
            after.copy_from_slice(last.as_slice());
            let steps = self.steps.iter().rev();
            match self.links.spacing {
                1 => middle.iter_mut().zip(steps).for_each(|(slot, &step)| *slot = step),
                _ => middle
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(steps)
                    .for_each(|(pair, &step)| *pair = [step; 2]),
            }
        })
    }
}

/// The exits of a node's byte, without the one that `entry` came in by.
#[inline(always)]
fn onward(byte: u8, entry: Entry) -> u8 {
    byte & !(1 << ((entry ^ 2) % 4)) & 0xF
}

#[inline(always)]
fn reached_by(entry: Entry) -> u8 {
    REACHED | (entry as u8 % 4) << HEADING_SHIFT
}

/// Takes `entry` and those after it, up to one that has a choice of ways, or none, or is a goal.
#[inline(always)]
fn end_of_corridor(
    exits: &mut [u8],
    entries_by_exits: &[[Entry; 4]; 16],
    mut entry: Entry,
) -> Entry {
    loop {
        let byte = &mut exits[entry as Node / 4];
        let ways = onward(*byte, entry);
        if ways.count_ones() != 1 || *byte & GOAL != 0 {
            return entry;
        }
        *byte = reached_by(entry);
        entry = entries_by_exits[usize::from(ways)][0].wrapping_add(entry & !3);
    }
}
