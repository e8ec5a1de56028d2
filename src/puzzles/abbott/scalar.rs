//! Breadth-first search with small integers for states, no bounds to check, and no branch per
//! arrow: every successor is written to the queue, which grows only if that one counts.

use super::signs::{SLOT_WIDTH, SLOTS, Turn, slot};
use super::{Abbott, Case};
use crate::grid::geometry::{Heading, Route};
use crate::problem::Solver;

/// A state is `slot * 4 + heading`.
const STATES: usize = SLOTS * 4;

/// What each turn adds to a state, by heading.
static MOVES: [[isize; 3]; 4] = {
    let mut table = [[0; 3]; 4];
    let mut index = 0;
    while index < 12 {
        let (arriving, turn) = (Heading::ALL[index / 3], Turn::ALL[index % 3]);
        let leaving = turn.apply(arriving);
        table[index / 3][index % 3] =
            leaving.offset(SLOT_WIDTH) * 4 + leaving as isize - arriving as isize;
        index += 1;
    }
    table
};

#[derive(Clone, Copy, Default)]
struct Visit {
    state: u16,
    /// The place in the queue that it was reached from.
    parent: u16,
    steps: u16,
}

pub(crate) struct Scalar {
    queue: Box<[Visit; STATES]>,
}

impl Scalar {
    pub fn new() -> Self {
        Self { queue: Box::new([Visit::default(); STATES]) }
    }

    fn route_to(&self, mut visit: Visit) -> Route {
        Route::filled(usize::from(visit.steps), |steps| {
            for step in steps.iter_mut().rev() {
                *step = Heading::clockwise(usize::from(visit.state));
                visit = self.queue[usize::from(visit.parent) % STATES];
            }
        })
    }
}

impl Solver<Abbott> for Scalar {
    #[inline(always)]
    fn solve(&mut self, case: &Case) -> Option<Route> {
        let (signs, goal) = (case.signs.by_slot(), slot(case.goal));
        let first = slot(case.start.step(case.heading)) * 4 + case.heading as usize;
        let mut unseen = [1_u8; STATES];
        unseen[first] = 0;
        self.queue[0] = Visit { state: first as u16, parent: 0, steps: 1 };
        let (mut head, mut tail) = (0, 1);
        while head < tail {
            let visit = self.queue[head % STATES];
            let state = usize::from(visit.state) % STATES;
            if state / 4 == goal {
                return Some(self.route_to(visit));
            }
            let arrows = (signs[state / 4] >> (state % 4 * 4)) as u8;
            for (turn, &change) in MOVES[state % 4].iter().enumerate() {
                let next = state.wrapping_add_signed(change) % STATES;
                let taken = arrows >> turn & unseen[next];
                unseen[next] ^= taken;
                self.queue[tail % STATES] =
                    Visit { state: next as u16, parent: head as u16, steps: visit.steps + 1 };
                tail += usize::from(taken);
            }
            head += 1;
        }
        None
    }
}
