//! Positions on a board, which may be far too large for chance to put two in one line.

use super::build::Builder;
use super::numbers::uniform;
use super::recipe::Amount;
use crate::described::expr::{Interval, Variable};
use crate::described::ranges::Ranges;
use crate::described::spec::Position;
use crate::grid::rng::Rng;

#[derive(Clone, Copy)]
enum Pattern {
    Anywhere,
    /// Near the edges, and near or in line with the earlier ones.
    Clustered,
    OneLine,
    /// One after another in reading order.
    Packed,
    Diagonal,
}

pub(super) struct Scatter {
    pattern: Pattern,
    is_transposed: bool,
    is_reversed: bool,
    /// The first cells so far, each counted from 0.
    earlier: Vec<[i128; 2]>,
    placed: i128,
}

impl Scatter {
    pub fn pick(rng: &mut Rng) -> Self {
        use Pattern::{Anywhere, Clustered, Diagonal, OneLine, Packed};
        Self {
            pattern: rng.pick(&[
                Anywhere, Anywhere, Clustered, Clustered, Clustered, OneLine, OneLine, Packed,
                Diagonal,
            ]),
            is_transposed: rng.percent(50),
            is_reversed: rng.percent(30),
            earlier: Vec::new(),
            placed: 0,
        }
    }

    /// A cell of a board with these `sides`, counted from 0.
    fn next(&mut self, rng: &mut Rng, mut sides: [i128; 2]) -> [i128; 2] {
        const REMEMBERED: usize = 64;
        if self.is_transposed {
            sides.reverse();
        }
        let anywhere = sides.map(|side| uniform(rng, Interval::new(0, side - 1)));
        let first = self.earlier.first().copied().unwrap_or(anywhere);
        let cell = match self.pattern {
            Pattern::Anywhere => anywhere,
            Pattern::OneLine => [first[0], anywhere[1]],
            Pattern::Packed => [self.placed / sides[1], self.placed % sides[1]],
            Pattern::Diagonal => [self.placed; 2],
            Pattern::Clustered => [0, 1].map(|axis| {
                let other = self.earlier.get(rng.below(self.earlier.len())).unwrap_or(&first)[axis];
                let step = rng.pick(&[-2, -1, 1, 2]);
                rng.pick(&[other, other, other, other + step, other + step, 0, -1, anywhere[axis]])
            }),
        };
        let mut cell = [0, 1].map(|axis| cell[axis].rem_euclid(sides[axis]));
        self.placed += 1;
        if self.earlier.len() < REMEMBERED {
            self.earlier.push(cell);
        }
        if self.is_reversed {
            cell = [0, 1].map(|axis| sides[axis] - 1 - cell[axis]);
        }
        if self.is_transposed {
            cell.reverse();
        }
        cell
    }
}

impl<'a> Builder<'a> {
    pub fn board_position(&self, field: Variable) -> Option<&'a Position> {
        let mut positions = self.spec.positions.iter().filter(|_| self.spec.board.is_some());
        positions.find(|position| position.row == field || position.col == field)
    }

    pub fn board_area(&self) -> Option<usize> {
        let board = self.spec.board.as_ref()?;
        let area = self.case.side(&board.rows).saturating_mul(self.case.side(&board.cols));
        Some(usize::try_from(area).unwrap_or(usize::MAX))
    }

    /// Most small cases get a board that is crowded with few positions.
    pub fn small_board_side(&mut self, field: Variable, amount: Amount) -> Option<i128> {
        let board = self.spec.board.as_ref().filter(|_| amount == Amount::Varied)?;
        let is_side =
            [&board.rows, &board.cols].iter().any(|side| side.variables().contains(&field));
        (is_side && self.rng.percent(75)).then(|| self.rng.within(1..=7) as i128)
    }

    pub fn place_on_board(&mut self, ranges: &mut Ranges, position: &Position, line: usize) {
        let (Some(board), Some(scatter)) = (&self.spec.board, &mut self.scatter) else { return };
        let sides = [&board.rows, &board.cols]
            .map(|side| side.value(&ranges.variables).clamp(1, i64::MAX.into()));
        let cell = scatter.next(self.rng, sides);
        let fields = [position.row, position.col];
        for (field, coordinate) in fields.into_iter().zip(cell) {
            let mut value = coordinate + i128::from(position.from);
            ranges.set(field, value);
            if !ranges.is_allowed(field) {
                ranges.unset(field);
                value = uniform(self.rng, ranges.of(field).unwrap_or(self.spec.bounds[field.0]));
                ranges.set(field, value);
            }
            self.case.values[field.0][line] = value as i64;
        }
        let [row, col] =
            fields.map(|field| self.case.values[field.0][line].wrapping_sub(position.from));
        if position.is_distinct && !self.distinct.insert((row, col)) {
            self.make_distinct(ranges, position, line);
            fields
                .iter()
                .for_each(|&field| ranges.set(field, self.case.values[field.0][line].into()));
        }
    }
}
