//! The textbook solution: mark what the guards see, then search breadth first.

use std::collections::VecDeque;

use super::{Case, Guard};
use crate::grid::geometry::{Heading, Route};
use crate::problem::Solver;

pub(crate) struct Reference;

impl Solver<Guard> for Reference {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        let size = case.size();
        let mut forbidden = vec![false; size.area()];
        for guard in case.guards() {
            let mut cell = guard.cell;
            while !case.is_wall(cell) {
                forbidden[size.index(cell)] = true;
                cell = cell.step(guard.heading);
            }
        }
        if forbidden[size.index(case.entrance())] {
            return None;
        }

        let mut arrived_by: Vec<Option<Heading>> = vec![None; size.area()];
        let mut queue = VecDeque::from([case.entrance()]);
        while let Some(mut cell) = queue.pop_front() {
            if cell == case.classroom() {
                let mut steps = Vec::new();
                while let Some(step) = arrived_by[size.index(cell)] {
                    steps.push(step);
                    cell = cell.step(step.back());
                }
                return Some(steps.into_iter().rev().collect());
            }
            for step in [Heading::North, Heading::West, Heading::South, Heading::East] {
                let next = cell.step(step);
                if !case.is_wall(next)
                    && !forbidden[size.index(next)]
                    && next != case.entrance()
                    && arrived_by[size.index(next)].is_none()
                {
                    arrived_by[size.index(next)] = Some(step);
                    queue.push_back(next);
                }
            }
        }
        None
    }
}
