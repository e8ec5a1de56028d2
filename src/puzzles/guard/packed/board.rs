//! A school of up to 16x16 in one 256-bit register, a row per 16-bit lane.
//!
//! ```text
//! lane 0   bit 0 1 2 .. 15      east:  shift within lanes
//! lane 1   bit 0 1 2 .. 15      south: move lanes one higher
//! ```
//!
//! All guards who face one way look at once, by a Kogge-Stone fill. The search runs backward from
//! the classroom, a layer per step. Neighbours are exactly one step apart, and a cell's colour on
//! the checkerboard gives its distance's lowest bit. So the search keeps only the next bit, and
//! every cell's preferred step is worked out from that at the end.

use crate::grid::geometry::{Cell, Heading, Route};
use crate::grid::successors::{Jumps, Place, Successors};
use crate::puzzles::guard::{Case, PREFERENCE};
use crate::simd::{Simd, Vector};

pub(super) const MAX_SIDE: usize = 16;

#[inline(always)]
fn bit(cell: Cell) -> usize {
    cell.row * MAX_SIDE + cell.col
}

#[inline(always)]
fn only<S: Simd>(simd: S, cell: Cell) -> S::Vector {
    // The count is out of range, and so clears the word, in all words but the cell's own.
    let counts = simd
        .splat(bit(cell) as u64)
        .add_words(simd.words([0, 64, 128, 192].map(u64::wrapping_neg)));
    simd.splat(1).shl_words(counts)
}

/// `$seen`, and all of `$floor` that it reaches by repeating `$shift`.
macro_rules! fill {
    ($seen:expr, $floor:expr, $shift:ident) => {{
        let (mut seen, mut clear) = ($seen, $floor);
        seen = seen | (clear & seen.$shift::<1>());
        clear = clear & clear.$shift::<1>();
        seen = seen | (clear & seen.$shift::<2>());
        clear = clear & clear.$shift::<2>();
        seen = seen | (clear & seen.$shift::<4>());
        clear = clear & clear.$shift::<4>();
        seen | (clear & seen.$shift::<8>())
    }};
}

#[inline(always)]
pub(super) fn solve<S: Simd>(simd: S, case: &Case) -> Option<Route> {
    let floor = simd.narrow(case.layout.floor.words().first_chunk()?);
    let mut facing = [simd.splat(0); 4];
    for guard in &case.guards {
        facing[guard.heading as usize] = facing[guard.heading as usize] | only(simd, guard.cell);
    }
    let [north, east, south, west] = facing;
    let watched = fill!(north, floor, lanes_lower)
        | fill!(east, floor, shl_lanes)
        | fill!(south, floor, lanes_higher)
        | fill!(west, floor, shr_lanes);

    let entrance = only(simd, case.entrance());
    if watched.intersects(entrance) {
        return None;
    }
    let open = floor.without(watched);
    let classroom = only(simd, case.classroom()) & open;
    // Layers come in pairs, of which the second has the entrance's colour.
    let colour = |cell: Cell| (cell.row + cell.col) % 2;
    let is_odd = colour(case.entrance()) ^ colour(case.classroom());
    let mut first = classroom & simd.splat((is_odd as u64).wrapping_neg());
    let mut second = (classroom ^ first) | (neighbours(first) & open);
    let mut unseen = open.without(first | second);
    // It flips, at every pair, in all that is still unseen.
    let mut pair_parity = unseen;
    let mut length = is_odd;
    while !second.intersects(entrance) {
        first = neighbours(second) & unseen;
        second = neighbours(first) & unseen;
        if !second.any() {
            return None;
        }
        unseen = unseen.without(first | second);
        pair_parity = pair_parity ^ unseen;
        length += 2;
    }
    Some(walk(simd, case.entrance(), open.without(unseen), pair_parity, length))
}

#[inline(always)]
fn neighbours<V: Vector>(cells: V) -> V {
    (cells.shl_lanes::<1>() | cells.shr_lanes::<1>())
        | (cells.lanes_higher::<1>() | cells.lanes_lower::<1>())
}

static JUMPS: Jumps = {
    let [first, second, third, fourth] = PREFERENCE;
    let offsets = [
        first.offset(MAX_SIDE),
        second.offset(MAX_SIDE),
        third.offset(MAX_SIDE),
        fourth.offset(MAX_SIDE),
    ];
    Jumps::new([offsets; 4])
};

/// The heading that makes each jump.
static HEADINGS: [Heading; 256] = {
    let mut headings = [Heading::North; 256];
    let mut index = 0;
    while index < 8 * 4 {
        headings[JUMPS.of(index / 4, index % 4) as usize] = PREFERENCE[index % 4];
        index += 1;
    }
    headings
};

#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    entrance: Cell,
    reached: S::Vector,
    pair_parity: S::Vector,
    length: usize,
) -> Route {
    const EVEN_CELLS: u64 = 0xAAAA_5555_AAAA_5555;
    let entrance_is_odd = ((entrance.row + entrance.col) % 2) as u64;
    let seconds = simd.splat(EVEN_CELLS ^ entrance_is_odd.wrapping_neg());
    // A second layer steps to a cell of its own pair, and a first layer to one of the other parity.
    let unwanted = pair_parity ^ seconds;
    let north = reached.lanes_higher::<1>() & (pair_parity.lanes_higher::<1>() ^ unwanted);
    let west = reached.shl_lanes::<1>() & (pair_parity.shl_lanes::<1>() ^ unwanted);
    let south = reached.lanes_lower::<1>() & (pair_parity.lanes_lower::<1>() ^ unwanted);
    // The two bits of each cell's place in `PREFERENCE`.
    let sideways = reached.without(north | south.without(west));
    let late = reached.without(north | west);
    let successors = Successors::new(simd, sideways, late, &JUMPS);
    let mut here = Place::of(bit(entrance));
    Route::filled_in_fours(length, |steps| {
        for step in steps {
            let jump = successors.jump_from(here);
            *step = HEADINGS[usize::from(jump)];
            here = here.after(jump);
        }
    })
}
