//! A whole search layer in one 256-bit register.
//!
//! Rows have eleven slots, an odd number, so every step changes a slot's parity and a layer holds
//! one colour of the checkerboard only. `slot / 2` then fits a word, and four headings a register:
//!
//! ```text
//! slot   12 13 14 15 ..      even slots   6 .  7 . ..      word  0      1      2     3
//!        23 24 25 26 ..      as bits      . 12 . 13 ..           north  south  east  west
//! ```
//!
//! The search runs backward from the goal. A layer is one shift per word, two swaps that line
//! each heading up with its left and right, and three masks of signs. Each state's preferred turn
//! is kept in two bit planes, so the walk forward has no branch.

use super::scalar::Scalar;
use crate::grid::geometry::{Heading, Route};
use crate::problems::abbott::signs::{SLOT_WIDTH, Sign, slot};
use crate::problems::abbott::{Abbott, Case};
use crate::problems::built_in::Kernel;
use crate::puzzle::Solver;
use crate::simd::{Backend, Simd, Vector, with_simd};

/// The heading of each word. Words `w ^ 2` and `w ^ 3` are the two turns from word `w`.
const WORDS: [Heading; 4] = [Heading::North, Heading::South, Heading::East, Heading::West];

/// With no more signs than this, a queue is done before the planes are packed.
const FEW_SIGNS: usize = 10;

pub(crate) struct Packed {
    backend: Backend,
    scalar: Scalar,
}

impl Packed {
    pub fn new(backend: Backend) -> Self {
        Self { backend, scalar: Scalar::new() }
    }
}

impl Solver<Abbott> for Packed {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        let first = case.start.step(case.heading);
        // Many mazes end at their first step, which needs no search of either kind.
        if first == case.goal {
            return Some(Route::filled(1, |steps| steps[0] = case.heading));
        }
        if Sign(case.signs.by_slot()[slot(first)]).group(case.heading) == 0 {
            return None;
        }
        if case.signs.count() <= FEW_SIGNS {
            return self.scalar.solve(case);
        }
        with_simd!(self.backend, simd => search(simd, case))
    }
}

pub(crate) const KERNELS: &[Kernel<Abbott>] =
    &[Kernel { name: "layers", max_side: None, make: |backend| Box::new(LayersAlone(backend)) }];

/// The search with no short cut and no handing over.
struct LayersAlone(Backend);

impl Solver<Abbott> for LayersAlone {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        // The search looks for a state after the first step, so it cannot see this route.
        if case.start.step(case.heading) == case.goal {
            return Some(Route::from_iter([case.heading]));
        }
        with_simd!(self.0, simd => search(simd, case))
    }
}

/// The states of one checkerboard colour.
struct Colour<V> {
    /// States whose sign allows going on in the same word, in word `w ^ 2`, and in word `w ^ 3`.
    allows: [V; 3],
    /// The shifts that take the other colour's bits one step back, onto this one's.
    shifts: [V; 2],
    unseen: V,
    /// The two bits to flip in a word's number to follow each state's preferred arrow.
    flips: [V; 2],
}

/// Bit `BIT` of 64 bytes.
#[inline(always)]
fn plane<V: Vector, const BIT: i32>(bytes: [V; 2]) -> u64 {
    u64::from(bytes[0].byte_bits::<BIT>()) | u64::from(bytes[1].byte_bits::<BIT>()) << 32
}

impl<V: Vector> Colour<V> {
    /// `dealt` has, for each half of the slots, the low and high bytes of even, then odd, signs.
    #[inline(always)]
    fn new<S: Simd<Vector = V>>(simd: S, dealt: &[[V; 4]; 2], parity: usize) -> Self {
        const SHIFTS: [[[u64; 4]; 2]; 2] =
            [[[6, 0, 0, 1], [0, 5, 0, 0]], [[5, 0, 0, 0], [0, 6, 1, 0]]];
        let north_east = [dealt[0][2 * parity], dealt[1][2 * parity]];
        let south_west = [dealt[0][2 * parity + 1], dealt[1][2 * parity + 1]];
        let (ne, sw, none) = (north_east, south_west, simd.splat(0));
        Self {
            // Word `w ^ 2` is to the right of north and south, and to the left of east and west.
            allows: [
                simd.words([
                    plane::<V, 0>(ne),
                    plane::<V, 0>(sw),
                    plane::<V, 4>(ne),
                    plane::<V, 4>(sw),
                ]),
                simd.words([
                    plane::<V, 2>(ne),
                    plane::<V, 2>(sw),
                    plane::<V, 5>(ne),
                    plane::<V, 5>(sw),
                ]),
                simd.words([
                    plane::<V, 1>(ne),
                    plane::<V, 1>(sw),
                    plane::<V, 6>(ne),
                    plane::<V, 6>(sw),
                ]),
            ],
            shifts: [simd.words(SHIFTS[parity][0]), simd.words(SHIFTS[parity][1])],
            unseen: simd.splat(!0),
            flips: [none, none],
        }
    }

    /// The new states of this colour that have an arrow into `layer`.
    #[inline(always)]
    fn step_back<S: Simd<Vector = V>>(&mut self, simd: S, layer: V) -> V {
        let leaving = layer.shl_words(self.shifts[0]).shr_words(self.shifts[1]);
        let crossed = leaving.swap_halves();
        let forward = leaving & self.allows[0];
        let (by_two, by_three) = (crossed & self.allows[1], crossed.swap_pairs() & self.allows[2]);
        let fresh = (forward | by_two | by_three) & self.unseen;
        let (turning, left_is_by_two) = (fresh.without(forward), simd.words([0, 0, !0, !0]));
        self.flips = [
            self.flips[0] | (turning & by_three).without(by_two & left_is_by_two),
            self.flips[1] | turning,
        ];
        self.unseen = self.unseen.without(fresh);
        fresh
    }
}

#[inline(always)]
fn search<S: Simd>(simd: S, case: &Case) -> Option<Route> {
    let (first, goal) = (slot(case.start.step(case.heading)), slot(case.goal));
    let first_word = case.heading as usize % 2 * 2 + case.heading as usize / 2;
    let halves = case.signs.by_slot().as_chunks::<64>().0;
    let dealt = [simd.deal_bytes(&halves[0]), simd.deal_bytes(&halves[1])];
    // `near` is the colour of the first state, so only every other layer needs a test.
    let (mut near, mut far) =
        (Colour::new(simd, &dealt, first % 2), Colour::new(simd, &dealt, 1 - first % 2));
    let goal_is_far = (first ^ goal) % 2;
    let mut layer = simd.splat((1 - goal_is_far as u64) << (goal / 2));
    let mut far_goal = simd.splat((goal_is_far as u64) << (goal / 2));
    (near.unseen, far.unseen) = (near.unseen.without(layer), far.unseen.without(far_goal));
    let first_state =
        simd.words([0, 1, 2, 3]).equal_bytes(simd.splat(first_word as u64)) & simd.splat(1);
    let target = first_state.shl_words(simd.splat(first as u64 / 2));

    let mut length = 1 - goal_is_far;
    loop {
        layer = near.step_back(simd, far.step_back(simd, layer) | far_goal);
        far_goal = simd.splat(0);
        length += 2;
        if layer.intersects(target) {
            break;
        }
        if !layer.any() {
            return None;
        }
    }
    let planes = [
        [near.flips[0].to_words(), near.flips[1].to_words()],
        [far.flips[0].to_words(), far.flips[1].to_words()],
    ];
    Some(walk(&planes, first, first_word, length))
}

#[inline(always)]
fn walk(flips: &[[[u64; 4]; 2]; 2], mut slot: usize, mut word: usize, length: usize) -> Route {
    // The four offsets as the bytes of one constant: a shift is quicker than a load.
    const WIDTH: i8 = SLOT_WIDTH as i8;
    const OFFSETS: u32 = u32::from_le_bytes([-WIDTH as u8, WIDTH as u8, 1, -1_i8 as u8]);
    Route::filled(length, |steps| {
        for (index, step) in steps.iter_mut().enumerate() {
            *step = WORDS[word % 4];
            let [low, high] = &flips[index % 2];
            let bit = slot / 2 % 64;
            word ^= ((low[word % 4] >> bit & 1) + 2 * (high[word % 4] >> bit & 1)) as usize;
            slot = slot.wrapping_add((OFFSETS >> (word % 4 * 8)) as usize);
        }
    })
}
