//! The greedy cover: takes rows of the matrix one by one, each time the one that adds most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::commands::matrix::Goal;

/// Says how often each goal is met.
#[derive(Clone, Default)]
pub(super) struct Covered(BTreeMap<Goal, u32>);

/// What a row adds. Any goal that a suite must meet counts for more than all the variety there is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Gain {
    essential: u64,
    variety: u64,
}

impl Covered {
    pub fn add(&mut self, row: &[Goal]) {
        for goal in row {
            *self.0.entry(goal.clone()).or_default() += 1;
        }
    }

    pub fn has(&self, goal: &Goal) -> bool {
        self.0.contains_key(goal)
    }

    /// Gives what a row adds, apart from the goals that a suite must meet.
    pub fn variety(&self, row: &[Goal]) -> u64 {
        self.gain(row).variety
    }

    fn gain(&self, row: &[Goal]) -> Gain {
        let mut gain = Gain::default();
        for goal in row {
            let times = self.0.get(goal).copied().unwrap_or(0);
            let once = |worth: u64| if times == 0 { worth } else { 0 };
            // A goal is met again for programs that differ from our models, at a quarter of the worth.
            let fading = |worth: u64| (worth << 32) >> (2 * times).min(32);
            match goal {
                Goal::Sample(0) | Goal::Rejects(_) => gain.essential += once(1000),
                Goal::Kills(_) | Goal::Fault(_) | Goal::Boundary(_) | Goal::KindOfAnswer(_) => {
                    gain.essential += once(20)
                }
                Goal::Sample(_) | Goal::Sort(..) => gain.essential += once(10),
                Goal::Exposes { is_solvable, .. } => {
                    gain.variety += fading(if *is_solvable { 2 } else { 3 })
                }
                Goal::Decides(aspect) if aspect.is_major => gain.variety += fading(12),
                Goal::Answer(_) | Goal::Decides(_) => gain.variety += fading(1),
            }
        }
        gain
    }

    /// Gives the places of all `rows`, the one that adds most first. Of equal ones the earlier wins.
    pub fn greedy_order<'a>(mut self, rows: Vec<&'a [Goal]>) -> impl Iterator<Item = usize> + 'a {
        let gains = rows.iter().enumerate().map(|(place, row)| (self.gain(row), Reverse(place)));
        let mut heap: BinaryHeap<_> = gains.collect();
        // A gain only falls, so a row whose gain is still the one in the heap is the best.
        std::iter::from_fn(move || {
            loop {
                let (old, Reverse(place)) = heap.pop()?;
                let gain = self.gain(rows[place]);
                if gain == old {
                    self.add(rows[place]);
                    return Some(place);
                }
                heap.push((gain, Reverse(place)));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::coverage::FaultId;

    #[test]
    fn an_unmet_goal_beats_any_variety_and_a_rare_fault_a_common_one() {
        let exposes = |fault: usize| Goal::Exposes { fault: FaultId(fault), is_solvable: true };
        let common = [exposes(0), exposes(1)];
        let rows: Vec<&[Goal]> = vec![
            &common,
            &common,
            &[Goal::Boundary(0)],
            &[Goal::Boundary(0)],
            &[Goal::Exposes { fault: FaultId(2), is_solvable: true }],
        ];
        assert_eq!(Vec::from_iter(Covered::default().greedy_order(rows)), [2, 0, 4, 1, 3]);
    }
}
