//! A school of up to 16x16 in one 256-bit register, a row per 16-bit lane.
//!
//! ```text
//! lane 0   bit 0 1 2 .. 15      east:  shift within lanes
//! lane 1   bit 0 1 2 .. 15      south: move lanes one higher
//! ```
//!
//! All guards who face one way look at once, by a Kogge-Stone fill. The search runs backward from
//! the classroom, a layer per step, and keeps each cell's preferred step in two bit planes.

use crate::grid::geometry::{Cell, Route};
use crate::problems::guard::{Case, PREFERENCE};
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
    let mut layer = only(simd, case.classroom()).without(watched);
    let mut unseen = floor.without(watched | layer);
    // The two bits of each cell's place in `PREFERENCE`.
    let (mut sideways, mut late) = (simd.splat(0), simd.splat(0));
    let mut length = 0;
    while !layer.intersects(entrance) {
        let (go_north, go_west) = (layer.lanes_higher::<1>(), layer.shl_lanes::<1>());
        let (go_south, go_east) = (layer.lanes_lower::<1>(), layer.shr_lanes::<1>());
        layer = ((go_west | go_east) | (go_north | go_south)) & unseen;
        if !layer.any() {
            return None;
        }
        unseen = unseen.without(layer);
        sideways = sideways | layer.without(go_north | go_south.without(go_west));
        late = late | layer.without(go_north | go_west);
        length += 1;
    }

    // The four offsets as the bytes of one constant: a shift is quicker than a load.
    const OFFSETS: u32 = u32::from_le_bytes([-16_i8 as u8, -1_i8 as u8, 16, 1]);
    let (sideways, late) = (sideways.to_words(), late.to_words());
    let mut here = bit(case.entrance()) as u8;
    Some(Route::filled(length, |steps| {
        for step in steps {
            let word = usize::from(here / 64);
            let choice = (sideways[word] >> (here % 64) & 1) + 2 * (late[word] >> (here % 64) & 1);
            *step = PREFERENCE[choice as usize];
            here = here.wrapping_add((OFFSETS >> (choice * 8)) as u8);
        }
    }))
}
