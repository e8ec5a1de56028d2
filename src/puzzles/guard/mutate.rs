//! Random changes to a school.

use super::{Case, Guard, MAX_JUDGE_GUARDS, Monitor};
use crate::grid::geometry::Cell;
use crate::grid::rng::Rng;
use crate::grid::strokes::Stroke;
use crate::problem::built_in::Mutate;

impl Case {
    fn has_guard_at(&self, cell: Cell) -> bool {
        self.guards.iter().any(|guard| guard.cell == cell)
    }

    /// A new guard takes the next number.
    fn with_a_new_guard(mut self, rng: &mut Rng) -> Option<Self> {
        let cell = rng.cell(self.size());
        let is_taken = self.layout.is_end(cell) || self.has_guard_at(cell);
        if is_taken || self.guards.len() >= MAX_JUDGE_GUARDS {
            return None;
        }
        self.layout.floor.set(cell, true);
        let number = self.guards.len() as u8 + 1;
        self.guards.push(Monitor { number, cell, heading: rng.heading() });
        Some(self)
    }

    fn without_a_guard(mut self, rng: &mut Rng) -> Option<Self> {
        let index = rng.below(self.guards.len());
        self.guards.get(index)?;
        self.guards.remove(index);
        Some(self.renumbered())
    }
}

impl Mutate for Guard {
    fn repainted(case: &Case, stroke: &Stroke) -> Case {
        let mut layout = case.layout.repainted(stroke);
        for guard in &case.guards {
            layout.floor.set(guard.cell, true);
        }
        Case { layout, guards: case.guards.clone() }
    }

    fn nudged(case: &Case, rng: &mut Rng) -> Option<Case> {
        let mut case = case.clone();
        match rng.below(5) {
            0 => {
                case.layout = case.layout.with_an_end_moved(rng)?;
                let is_clear =
                    !case.has_guard_at(case.entrance()) && !case.has_guard_at(case.classroom());
                is_clear.then_some(case)
            }
            1 => {
                let index = rng.below(case.guards.len());
                case.guards.get_mut(index)?.heading = rng.heading();
                Some(case)
            }
            2 => case.with_a_new_guard(rng),
            3 => case.without_a_guard(rng),
            _ => case.without_a_guard(rng)?.with_a_new_guard(rng),
        }
    }
}
