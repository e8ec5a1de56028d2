//! The textbook breadth-first search over (cell, heading), counting the ways into each state.

use std::collections::VecDeque;

use super::{Case, MODULUS, Programs, Robot};
use crate::grid::geometry::{Cell, Heading};
use crate::problem::Solver;

pub(crate) struct Reference;

impl Solver<Robot> for Reference {
    fn solve(&mut self, case: &Case) -> Option<Programs> {
        const UNSEEN: Programs = Programs { length: u32::MAX, count: 0 };
        let state = |cell: Cell, heading: Heading| case.size().index(cell) * 4 + heading as usize;
        let mut reached = vec![UNSEEN; case.size().area() * 4];
        reached[state(case.start(), case.heading())] = Programs { length: 0, count: 1 };
        let mut queue = VecDeque::from([(case.start(), case.heading())]);

        while let Some((cell, heading)) = queue.pop_front() {
            let here = reached[state(cell, heading)];
            if cell == case.destination() {
                let arrivals = Heading::ALL.map(|heading| reached[state(cell, heading)]);
                let count: u32 = arrivals
                    .iter()
                    .filter(|each| each.length == here.length)
                    .map(|each| each.count)
                    .sum();
                return Some(Programs { length: here.length, count: count % MODULUS });
            }
            let mut command = |cell: Cell, heading: Heading| {
                let there = &mut reached[state(cell, heading)];
                if *there == UNSEEN {
                    there.length = here.length + 1;
                    queue.push_back((cell, heading));
                }
                if there.length == here.length + 1 {
                    there.count = (there.count + here.count) % MODULUS;
                }
            };
            command(cell, heading.left());
            command(cell, heading.right());
            let mut ahead = cell.step(heading);
            while case.is_free(ahead) {
                command(ahead, heading);
                ahead = ahead.step(heading);
            }
        }
        None
    }
}
