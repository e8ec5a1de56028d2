//! Numbers in an order that chance never gives, for the cells of a grid or the lines of a list.

use super::numbers::uniform;
use crate::described::expr::Interval;
use crate::grid::rng::Rng;

#[derive(Clone, Copy, Debug)]
pub(super) enum Sequence {
    /// From `first` in steps of `step`, and then staying at the end of the range.
    Arithmetic { first: i128, step: i128 },
    /// Any multiples of this.
    Multiples(i128),
    /// Powers of two and their neighbours.
    NearPowers,
    /// One value but for the last, which is another.
    LastDecides { usual: i128, last: i128 },
}

impl Sequence {
    /// For `length` values in `range`.
    pub fn pick(rng: &mut Rng, range: Interval, length: usize) -> Self {
        let widest = ((range.high - range.low) / (length.max(2) - 1) as i128).max(1);
        let any = uniform(rng, range);
        let step = rng.pick(&[1, 1, 2, widest, widest]).min(widest);
        match rng.below(10) {
            0 => Self::Arithmetic { first: rng.pick(&[range.low, range.high, any]), step: 0 },
            1..4 => Self::Arithmetic { first: range.low, step },
            4..6 => Self::Arithmetic { first: range.high, step: -step },
            6 => Self::Multiples(
                rng.pick(&[2, 3, 5, 7, 10, 256, 1000, 65_536]).min(range.high.max(1)),
            ),
            7 => Self::NearPowers,
            _ => Self::LastDecides {
                usual: rng.pick(&[range.low, range.high]),
                last: rng.pick(&[range.low, range.high, any]),
            },
        }
    }

    /// The value at `place` among `length`.
    pub fn value(self, rng: &mut Rng, range: Interval, place: usize, length: usize) -> i128 {
        range.clamp(match self {
            Self::Arithmetic { first, step } => first + step * place as i128,
            Self::Multiples(factor) => {
                let multiple = uniform(rng, range).div_euclid(factor) * factor;
                if multiple < range.low { multiple + factor } else { multiple }
            }
            Self::NearPowers => {
                (1 << rng.within(0..=range.high.max(1).ilog2() as usize))
                    + rng.pick(&[-1, 0, 0, 0, 1])
            }
            Self::LastDecides { usual, last } => {
                if place + 1 == length {
                    last
                } else {
                    usual
                }
            }
        })
    }
}
