//! Breadth-first search over runs for grids of corridors, never looking at a cell between junctions.
//!
//! ```text
//! free        0 0 0 1 1 1 1 1 0 0      one load around the entry, `e`, from the [`RunMap`]
//! junctions   0 1 0 1 0 e 0 1 0 1      two of these are in the run, and join the queue
//! ```
//!
//! Most runs are short and have one or two junctions besides the one that they are entered by. One
//! load shows such a run whole, and two entries are written to the queue whether they count or not,
//! so the processor has nothing to guess.

use super::run_map::{Bits, RunMap, WINDOW};
use crate::grid::geometry::Heading;
use crate::grid::{low_bits, ones};
use crate::puzzles::robot::first_move::Shortest;
use crate::puzzles::robot::{Case, MODULUS, Programs};
use crate::simd::Simd;

/// A short run is seen in a window that starts this many bits before its entry.
const BEHIND: usize = 24;
/// Free slots that the queue must have before a window's junctions join it.
const ROOM: usize = 64;

/// The number of an entry. Tickets count on from grid to grid, so a run's old one needs no clearing.
type Ticket = u32;

/// A way into a run.
#[derive(Clone, Copy, Default)]
struct Entry {
    bit: u32,
    /// The same cell's bit in the run that it comes from.
    crossing: u32,
    /// The first entry to that run.
    parent: Ticket,
}

impl Entry {
    /// The entry to the run that crosses this one `along` cells further on.
    #[inline(always)]
    fn symmetries(self, along: i32, pitch: i32, parent: Ticket) -> Self {
        Self {
            bit: self.crossing.wrapping_add_signed(along * pitch),
            crossing: self.bit.wrapping_add_signed(along),
            parent,
        }
    }
}

/// The programs that lead from a run to the destination. They are whole once its level is done.
#[derive(Clone, Copy, Default)]
struct Tally {
    moves: u32,
    ways: u32,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    entry: Entry,
    /// Only for the first entry to a run.
    tally: Tally,
}

#[derive(Default)]
pub(super) struct Runs {
    map: RunMap,
    /// By half its first bit, each run's first entry.
    tickets: Vec<Ticket>,
    /// The queue. Its length is a power of two.
    ring: Vec<Slot>,
    tail: Ticket,
}

/// A search's view of [`Runs`], which lasts until the ring must grow.
struct Search<'a> {
    free: Bits<'a>,
    junctions: Bits<'a>,
    twins: Bits<'a>,
    tickets: &'a mut [Ticket],
    ring: &'a mut [Slot],
    pitch: i32,
    /// Stands for the destination. Older tickets are of other grids.
    root: Ticket,
    head: Ticket,
    tail: Ticket,
}

impl Runs {
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, case: &Case) -> Option<Programs> {
        self.map.pack(simd, &case.layout.floor);
        self.map.single_out(case.destination());
        // The four runs that are left are the four first moves.
        self.map.take_out(case.start());
        if self.tickets.len() < self.map.bits / 2 || self.tail > Ticket::MAX / 2 {
            self.tickets = vec![0; self.map.bits / 2];
            self.tail = 0;
        }
        self.ring.resize(self.ring.len().max(4 * ROOM), Slot::default());
        let (root, mask) = (self.tail, self.ring.len() - 1);
        self.ring[root as usize & mask].tally = Tally { moves: 0, ways: 1 };
        let [in_row, in_column] = self.map.bits_of(case.destination()).map(|bit| bit as u32);
        for (ticket, bit, crossing) in
            [(root + 1, in_row, in_column), (root + 2, in_column, in_row)]
        {
            self.ring[ticket as usize & mask].entry = Entry { bit, crossing, parent: root };
        }
        self.tail = root + 3;

        let start = self.map.bits_of(case.start());
        let mut shortest = Shortest::new(case.heading);
        let mut head = root + 1;
        loop {
            let [free, junctions, twins] = self.map.strings();
            let (tickets, ring, pitch) =
                (&mut self.tickets[..], &mut self.ring[..], self.map.pitch as i32);
            let mut search = Search {
                free,
                junctions,
                twins,
                tickets,
                ring,
                pitch,
                root,
                head,
                tail: self.tail,
            };
            let is_over = search.run(start, self.map.origin[1], &mut shortest);
            (head, self.tail) = (search.head, search.tail);
            if is_over {
                return shortest.programs();
            }
            // A ticket finds its slot in one half or the other.
            self.ring.extend_from_within(..);
        }
    }
}

impl Search<'_> {
    #[inline(always)]
    fn slot(&mut self, ticket: Ticket) -> &mut Slot {
        &mut self.ring[ticket as usize & (self.ring.len() - 1)]
    }

    #[inline(always)]
    fn push_if(&mut self, counts: bool, entry: Entry) {
        self.slot(self.tail).entry = entry;
        self.tail += u32::from(counts);
    }

    /// The slots from the parent of the entry at the head on are still needed.
    #[inline(always)]
    fn has_room(&self, entry: Entry, slots: usize) -> bool {
        (self.tail - entry.parent) as usize + slots <= self.ring.len()
    }

    /// What `entry` brings, for itself and its twins.
    #[inline(always)]
    fn tally_of(&mut self, entry: Entry) -> Tally {
        let twins = self.twins.window(entry.crossing as usize + 1).trailing_ones();
        let parent = self.slot(entry.parent).tally;
        Tally { moves: parent.moves + 1, ways: parent.ways % MODULUS * (1 + twins) }
    }

    /// Takes the entry at the head, to the run at `first`. Gives its ticket if the run is new.
    #[inline(always)]
    fn enter(&mut self, entry: Entry, first: usize, tally: Tally) -> Option<Ticket> {
        let (ticket, earlier) = (self.head, self.tickets[first / 2]);
        self.head += 1;
        if earlier <= self.root {
            self.tickets[first / 2] = ticket;
            self.slot(ticket).tally = tally;
            return Some(ticket);
        }
        // An entry from before this one's parent is of an earlier level, and may be gone.
        let known = &mut self.slot(earlier).tally;
        let is_as_short = (earlier > entry.parent) & (known.moves == tally.moves);
        known.ways = (known.ways + tally.ways * u32::from(is_as_short)) % MODULUS;
        None
    }

    /// Says whether the search is over. If not, it needs a larger ring.
    #[inline(always)]
    fn run(&mut self, start: [usize; 2], first_column: usize, shortest: &mut Shortest) -> bool {
        loop {
            // Once the start is found, at most two levels are left.
            if shortest.programs().is_none() {
                self.take_short_runs();
            }
            if self.head == self.tail {
                return true;
            }
            let entry = self.slot(self.head).entry;
            let tally = self.tally_of(entry);
            if shortest.excludes(tally.moves - 1) {
                return true;
            }
            let bit = entry.bit as usize;
            let (first, end) = self.free.stretch(bit);
            if !self.has_room(entry, ROOM + end - first) {
                return false;
            }
            let vertical = bit >= first_column;
            let start = start[usize::from(vertical)];
            if (first == start + 1) | (end == start) {
                let onward = if vertical { Heading::South } else { Heading::East };
                let heading = if end == start { onward.back() } else { onward };
                shortest.offer(heading, tally.moves - 1, tally.ways);
            }
            let Some(ticket) = self.enter(entry, first, tally) else { continue };
            if self.head == self.tail
                && end - first == 2
                && self.leap_stairs(entry, ticket, first, start)
            {
                continue;
            }
            for from in (first..end).step_by(WINDOW) {
                for offset in ones(self.junctions.window(from) & low_bits(WINDOW.min(end - from))) {
                    let along = (from + offset) as i32 - bit as i32;
                    self.push_if(along != 0, entry.symmetries(along, self.pitch, ticket));
                }
            }
        }
    }

    /// Takes entries until one is to a run that is long, touches the start, or may be a stair.
    #[inline(always)]
    fn take_short_runs(&mut self) {
        while self.head != self.tail {
            let entry = self.slot(self.head).entry;
            let from = entry.bit as usize - BEHIND;
            let (walls, junctions) = (!self.free.window(from), self.junctions.window(from));
            // A wall is put at each end of the window, and marked as the start is.
            const ENDS: u64 = 1 | 1 << WINDOW;
            let end = ((walls | ENDS) >> BEHIND << BEHIND).trailing_zeros();
            let before = ((walls | ENDS) & low_bits(BEHIND)).ilog2();
            let with_its_walls = (2 << end) - (1 << before);
            let is_unusual = (junctions & walls | ENDS) & with_its_walls != 0;
            let is_alone = self.head + 1 == self.tail;
            if is_unusual
                || !self.has_room(entry, ROOM)
                || is_alone & (end - before == 3) && self.may_be_stair(entry)
            {
                return;
            }
            let tally = self.tally_of(entry);
            let Some(ticket) = self.enter(entry, from + before as usize + 1, tally) else {
                continue;
            };
            let mut junctions = junctions & with_its_walls & !(1 << BEHIND);
            loop {
                for _ in 0..2 {
                    let along = junctions.trailing_zeros() as i32 - BEHIND as i32;
                    self.push_if(junctions != 0, entry.symmetries(along, self.pitch, ticket));
                    junctions &= junctions.wrapping_sub(1);
                }
                if junctions == 0 {
                    break;
                }
            }
        }
    }

    /// Whether the run that `entry` comes from has two cells too.
    #[inline(always)]
    fn may_be_stair(&self, entry: Entry) -> bool {
        let around = self.free.window(entry.crossing as usize - 2);
        (around & 0b01111 == 0b00110) | (around & 0b11110 == 0b01100)
    }

    /// If the run of two cells at `first` is one stair of many, queues the last but one of them.
    /// That skips levels, so nothing else may be waiting. Each stair takes one comparison, and none
    /// waits for the one before:
    ///
    /// ```text
    /// 0 e 1 0
    ///   0 1 1 0
    ///     0 1 1 0
    /// ```
    #[inline(always)]
    fn leap_stairs(&mut self, entry: Entry, ticket: Ticket, first: usize, start: usize) -> bool {
        let moved = |bit: usize, by: i32| bit.wrapping_add_signed(by as isize);
        let sideways = if entry.bit as usize == first { 1 } else { -1 };
        let exit = moved(entry.bit as usize, sideways);
        let is_free_before = self.free.window(moved(exit, -self.pitch)) & 1 == 1;
        let is_free_after = self.free.window(moved(exit, self.pitch)) & 1 == 1;
        if is_free_before == is_free_after {
            return false;
        }
        let onward = if is_free_before { -1 } else { 1 };
        let stride = onward * self.pitch + sideways;
        // The start looks like a wall, so the stairs beside it are left to the search.
        let is_by_start = |stair: usize| (stair + 1).abs_diff(start) <= 2;
        if moved(exit, -onward * self.pitch) == start {
            return false;
        }
        let (mut stairs, mut next) = (0, first);
        while !is_by_start(next) && self.free.window(next - 1) & 0b1111 == 0b0110 {
            next = moved(next, stride);
            stairs += 1;
        }
        let leap: i32 = stairs - 2;
        if leap <= 0 {
            return false;
        }
        self.slot(ticket).tally.moves += 2 * leap as u32 - 1;
        let bit = entry.bit.wrapping_add_signed(leap * stride);
        let crossing = entry.crossing.wrapping_add_signed(leap * (sideways * self.pitch + onward));
        self.push_if(true, Entry { bit, crossing, parent: ticket });
        true
    }
}
