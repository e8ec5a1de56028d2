//! Smaller boards. Lowering one number at a time would part positions that share a line.

use std::collections::BTreeSet;

use super::{Editor, MAX_SINGLES};
use crate::described::expr::{Expr, Variable};
use crate::described::instance::Instance;
use crate::described::spec::{Position, Spec};
use crate::grid::geometry::Axis;

fn coordinate(position: &Position, axis: Axis) -> Variable {
    if axis == Axis::Row { position.row } else { position.col }
}

/// The lines along `axis` that have a position, counted from 0.
fn used_lines(spec: &Spec, case: &Instance, axis: Axis) -> Vec<i64> {
    let mut lines = BTreeSet::new();
    for position in &spec.positions {
        let values = &case.values[coordinate(position, axis).0];
        lines.extend(values.iter().map(|value| value.saturating_sub(position.from)));
    }
    lines.into_iter().collect()
}

/// Gives each run of empty lines, by its place among them, the width that `narrowed` says.
fn squeeze(spec: &Spec, case: &mut Instance, axis: Axis, narrowed: impl Fn(usize, i64) -> i64) {
    let Some(board) = &spec.board else { return };
    let mut old = used_lines(spec, case, axis);
    old.push(case.side(board.side(axis)) as i64);
    let mut new: Vec<i64> = Vec::new();
    for (place, &line) in old.iter().enumerate() {
        let next_after =
            |lines: &[i64]| place.checked_sub(1).map_or(0, |last| lines[last].saturating_add(1));
        let gap = line.saturating_sub(next_after(&old));
        new.push(next_after(&new).saturating_add(narrowed(place, gap)));
    }
    for position in &spec.positions {
        for value in &mut case.values[coordinate(position, axis).0] {
            let place = old[..old.len() - 1].binary_search(&value.saturating_sub(position.from));
            *value = place.map_or(*value, |place| new[place].saturating_add(position.from));
        }
    }
    // A side that the other one shares is left for the numbers' own edits.
    if let Expr::Variable(side) = board.side(axis)
        && board.rows != board.cols
    {
        case.values[side.0][0] = new[new.len() - 1];
    }
}

impl Editor<'_> {
    pub(super) fn squeeze_board(&mut self) {
        let Self { spec, case, .. } = *self;
        for axis in Axis::BOTH.into_iter().filter(|_| spec.board.is_some()) {
            for most in [0, 1, 2] {
                self.add(move |case| squeeze(spec, case, axis, |_, gap| gap.min(most)));
            }
            for own in 0..=used_lines(spec, case, axis).len().min(MAX_SINGLES) {
                for divisor in [i64::MAX, 16, 2] {
                    let narrowed = move |place, gap| if place == own { gap / divisor } else { gap };
                    self.add(move |case| squeeze(spec, case, axis, narrowed));
                }
            }
        }
    }
}
