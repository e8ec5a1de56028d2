//! Chooses the values of fields.

use super::recipe::Amount;
use crate::described::expr::Interval;
use crate::grid::rng::Rng;

/// A list in a small case seldom has more lines than this.
const FEW_LINES: usize = 6;

pub(super) struct Chooser {
    /// Numbers that matter in this case, such as the length of its route and its other fields. A
    /// parameter is likeliest to decide the answer when it is at or beside one.
    pub facts: Vec<i128>,
    /// How far a number may be from its plainest value.
    pub magnitude: u64,
    /// About as many steps as a walk across the grid takes.
    pub span: usize,
}

pub(super) fn uniform(rng: &mut Rng, range: Interval) -> i128 {
    let width = (range.high - range.low) as u128 + 1;
    range.low + ((u128::from(rng.bits()) * width) >> 64) as i128
}

/// Each number of digits is as likely as any other.
fn any_scale(rng: &mut Rng, most: i128) -> i128 {
    let bits = rng.within(0..=most.max(1).ilog2() as usize + 1);
    uniform(rng, Interval::new(0, most.min((1 << bits) - 1)))
}

impl Chooser {
    /// The part of `range` within the magnitude, or the end of it that is nearest.
    pub fn affordable(&self, range: Interval, bounds: Interval) -> Interval {
        let reach = i128::from(self.magnitude);
        let origin = bounds.origin();
        Interval::new(range.clamp(origin - reach), range.clamp(origin + reach))
    }

    /// `bounds` is the field's range over all cases, and `range` what is left of it in this one.
    pub fn number(&self, rng: &mut Rng, range: Interval, bounds: Interval, amount: Amount) -> i128 {
        let range = self.affordable(range, bounds);
        let origin = range.origin();
        let sign =
            if range.low < origin && (range.high == origin || rng.percent(50)) { -1 } else { 1 };
        let nudge = rng.pick(&[-1, 0, 0, 1]);
        let value = match (amount, rng.below(100)) {
            (Amount::Least, _) | (Amount::Varied, 0..8) => range.low,
            (Amount::Most | Amount::Many | Amount::Block, _) | (_, 8..22) => range.high,
            (_, 22..25) => range.high - 1,
            (_, 25..47) if !self.facts.is_empty() => rng.pick(&self.facts) + nudge,
            (_, 25..70) => origin + sign * rng.below(4) as i128,
            (_, 70..82) => origin + sign * rng.below(self.span + 2) as i128,
            (_, 82..90) => origin + sign * any_scale(rng, range.high - range.low),
            _ => uniform(rng, range),
        };
        range.clamp(value)
    }

    /// The number of lines of a list. `usual` is what a case of this size can bear many times over.
    pub fn lines(
        &self,
        rng: &mut Rng,
        range: Interval,
        bounds: Interval,
        amount: Amount,
        usual: usize,
    ) -> i128 {
        let range = self.affordable(range, bounds);
        let value = match (amount, rng.below(100)) {
            (Amount::Least, _) | (Amount::Varied, 0..4) => range.low,
            (Amount::Most | Amount::Many | Amount::Block, _) => range.high,
            (_, 4..10) => usual as i128,
            (_, 10..30) => rng.within(1..=usual) as i128,
            _ => rng.within(1..=FEW_LINES) as i128,
        };
        range.clamp(value)
    }
}
