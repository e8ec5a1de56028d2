//! A whole search layer in one 256-bit register.
//!
//! Rows have eleven slots, an odd number, so every step changes a slot's parity and a layer holds
//! one colour of the checkerboard only. `slot / 2` then fits a word, and four headings a register:
//!
//! ```text
//! slot   12 13 14 15 ..      even slots   6 .  7 . ..      word  0      1      2     3
//!        23 24 25 26 ..      as bits      . 12 . 13 ..           north  east   south west
//! ```
//!
//! The search runs backward from the goal. A layer is one shift per word, two swaps that line
//! each heading up with its left and right, and three masks of signs. Each state's preferred turn
//! is kept in two bit planes, so the walk forward has no branch. One colour is kept six bits
//! higher, so that all four shifts of a layer go the same way.
//!
//! Solving two mazes in lockstep gains on the family `tour` alone, so each is solved by itself.

use super::scalar::Scalar;
use super::signs::{SLOT_WIDTH, SLOTS, Sign, Turn, slot};
use super::{Abbott, Case};
use crate::grid::geometry::{Heading, Route};
use crate::grid::successors::{Jumps, Place, Successors};
use crate::problem::Solver;
use crate::problem::built_in::Kernel;
use crate::simd::{Backend, Simd, Vector, bit_plane, with_simd};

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
        let has_way_on = Sign(case.signs.by_slot()[slot(first)]).group(case.heading) != 0;
        if !(has_way_on & has_arrow_into_goal(case)) {
            return None;
        }
        if case.signs.count() <= FEW_SIGNS {
            return self.scalar.solve(case);
        }
        with_simd!(self.backend, simd => search(simd, case))
    }
}

/// One mask for each neighbour of the goal tests all three of its arrows that lead there.
#[inline(always)]
fn has_arrow_into_goal(case: &Case) -> bool {
    let into = |leaving: Heading| {
        let arrows = Sign::arrow(leaving, Turn::Forward).0
            | Sign::arrow(leaving.right(), Turn::Left).0
            | Sign::arrow(leaving.left(), Turn::Right).0;
        let neighbour = slot(case.goal).wrapping_add_signed(-leaving.offset(SLOT_WIDTH));
        case.signs.by_slot()[neighbour % SLOTS] & arrows
    };
    into(Heading::North) | into(Heading::East) | into(Heading::South) | into(Heading::West) != 0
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

/// How much higher than `slot / 2` the bits of odd slots are.
const ODD_LIFT: usize = 6;

/// The bit of a slot in its colour's words.
const fn bit(slot: usize) -> usize {
    slot / 2 + slot % 2 * ODD_LIFT
}

/// What a step along each word's heading adds to the bit of a slot with this parity.
const fn bit_offsets(parity: usize) -> [isize; 4] {
    let from = 2 * SLOT_WIDTH + parity;
    let mut offsets = [0; 4];
    let mut word = 0;
    while word < 4 {
        let to = from.wrapping_add_signed(Heading::ALL[word].offset(SLOT_WIDTH));
        offsets[word] = bit(to) as isize - bit(from) as isize;
        word += 1;
    }
    offsets
}

/// By parity. A move is the two bits to flip in a word's number.
static JUMPS: [Jumps; 2] = {
    const fn from(parity: usize) -> Jumps {
        let mut offsets = [[0; 4]; 4];
        let mut index = 0;
        while index < 16 {
            let (word, flips) = (index / 4, index % 4);
            let next_word = word ^ flips;
            offsets[word][flips] =
                64 * (next_word as isize - word as isize) + bit_offsets(parity)[next_word];
            index += 1;
        }
        Jumps::new(offsets)
    }
    [from(0), from(1)]
};

/// The states of one checkerboard colour, which has the slots of this parity.
struct Colour<V, const PARITY: usize> {
    /// States whose sign allows going on in the same word, in word `w ^ 1`, and in word `w ^ 3`.
    /// A state is taken out of all three once it is seen.
    allows: [V; 3],
    /// The two bits to flip in a word's number to follow each state's preferred arrow.
    flips: [V; 2],
}

impl<V: Vector, const PARITY: usize> Colour<V, PARITY> {
    /// `dealt` has, for each half of the slots, the low and high bytes of even, then odd, signs.
    #[inline(always)]
    fn new<S: Simd<Vector = V>>(simd: S, dealt: &[[V; 4]; 2], goal: V) -> Self {
        let ne = [dealt[0][2 * PARITY], dealt[1][2 * PARITY]];
        let sw = [dealt[0][2 * PARITY + 1], dealt[1][2 * PARITY + 1]];
        // Word `w ^ 1` is to the right of north and south, and to the left of east and west.
        let forward = [
            bit_plane::<V, 0>(ne),
            bit_plane::<V, 4>(ne),
            bit_plane::<V, 0>(sw),
            bit_plane::<V, 4>(sw),
        ];
        let by_one = [
            bit_plane::<V, 2>(ne),
            bit_plane::<V, 5>(ne),
            bit_plane::<V, 2>(sw),
            bit_plane::<V, 5>(sw),
        ];
        let by_three = [
            bit_plane::<V, 1>(ne),
            bit_plane::<V, 6>(ne),
            bit_plane::<V, 1>(sw),
            bit_plane::<V, 6>(sw),
        ];
        let lift = simd.splat((PARITY * ODD_LIFT) as u64);
        Self {
            allows: [
                simd.words(forward).shl_words(lift).without(goal),
                simd.words(by_one).shl_words(lift).without(goal),
                simd.words(by_three).shl_words(lift).without(goal),
            ],
            flips: [simd.splat(0); 2],
        }
    }

    /// The new states of this colour that have an arrow into `layer`.
    #[inline(always)]
    fn step_back<S: Simd<Vector = V>>(&mut self, simd: S, layer: V) -> V {
        let counts = simd.words(bit_offsets(PARITY).map(|offset| offset.unsigned_abs() as u64));
        let leaving = if PARITY == 0 { layer.shr_words(counts) } else { layer.shl_words(counts) };
        let crossed = leaving.swap_pairs();
        let forward = leaving & self.allows[0];
        let (by_one, by_three) = (crossed & self.allows[1], crossed.swap_halves() & self.allows[2]);
        let fresh = (forward | by_one) | by_three;
        let left_is_by_one = simd.words([0, !0, 0, !0]);
        self.flips = [
            self.flips[0] | fresh.without(forward),
            self.flips[1] | by_three.without(forward | (by_one & left_is_by_one)),
        ];
        for allowed in &mut self.allows {
            *allowed = allowed.without(fresh);
        }
        fresh
    }
}

#[inline(always)]
fn search<S: Simd>(simd: S, case: &Case) -> Option<Route> {
    let (first, goal) = (slot(case.start.step(case.heading)), slot(case.goal));
    let first_word = case.heading as usize;
    let halves = case.signs.by_slot().as_chunks::<64>().0;
    let dealt = [simd.deal_bytes(&halves[0]), simd.deal_bytes(&halves[1])];
    let even_goal = simd.splat((1 - goal as u64 % 2) << bit(goal));
    let odd_goal = simd.splat((goal as u64 % 2) << bit(goal));
    let mut even = Colour::<_, 0>::new(simd, &dealt, even_goal);
    let mut odd = Colour::<_, 1>::new(simd, &dealt, odd_goal);
    let first_state =
        simd.words([0, 1, 2, 3]).equal_bytes(simd.splat(first_word as u64)) & simd.splat(1);
    // A slot off the grid's last row has no bit, and the shift clears the word.
    let target = first_state.shl_words(simd.splat(bit(first) as u64));
    let odd_target = target & simd.splat((first as u64 % 2).wrapping_neg());
    let even_target = target ^ odd_target;

    // Layers come in pairs: an even one, then an odd one.
    let mut layer = odd.step_back(simd, even_goal) | odd_goal;
    let mut length = 1 + first % 2 - goal % 2;
    let mut found = layer & odd_target;
    while !found.any() {
        if !layer.any() {
            return None;
        }
        let even_layer = even.step_back(simd, layer);
        layer = odd.step_back(simd, even_layer);
        found = (even_layer & even_target) | (layer & odd_target);
        length += 2;
    }

    let successors = [
        Successors::new(simd, even.flips[0], even.flips[1], &JUMPS[0]),
        Successors::new(simd, odd.flips[0], odd.flips[1], &JUMPS[1]),
    ];
    let by_turns = [&successors[first % 2], &successors[1 - first % 2]];
    let mut here = Place::of(first_word * 64 + bit(first));
    Some(Route::filled_in_fours(length, |steps| {
        for (index, step) in steps.iter_mut().enumerate() {
            *step = Heading::clockwise(here.word());
            here = here.after(by_turns[index % 2].jump_from(here));
        }
    }))
}
