//! The textbook breadth-first search over (intersection, heading).

use std::collections::VecDeque;

use super::{Abbott, Case, GRID};
use crate::grid::geometry::{Cell, Heading, Route};
use crate::problem::Solver;

pub(crate) struct Reference;

impl Solver<Abbott> for Reference {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        let first = case.start().step(case.heading());
        if !GRID.contains(first) {
            return None;
        }
        // For each state reached, the heading of the step before.
        let mut earlier = [[[None::<Heading>; 4]; GRID.cols]; GRID.rows];
        earlier[first.row][first.col][case.heading() as usize] = Some(case.heading());
        let mut queue = VecDeque::from([(first, case.heading())]);

        while let Some((cell, heading)) = queue.pop_front() {
            if cell == case.goal() {
                let mut steps = vec![heading];
                let mut state: (Cell, Heading) = (cell, heading);
                while state != (first, case.heading()) {
                    let (cell, heading) = state;
                    state =
                        (cell.step(heading.back()), earlier[cell.row][cell.col][heading as usize]?);
                    steps.push(state.1);
                }
                return Some(steps.into_iter().rev().collect());
            }
            for leaving in [heading, heading.left(), heading.right()] {
                let next = cell.step(leaving);
                if case.allows(cell, heading, leaving)
                    && GRID.contains(next)
                    && earlier[next.row][next.col][leaving as usize].is_none()
                {
                    earlier[next.row][next.col][leaving as usize] = Some(heading);
                    queue.push_back((next, leaving));
                }
            }
        }
        None
    }
}
