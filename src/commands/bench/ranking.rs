//! Which is fastest, by how much, and whether that is more than noise.
//!
//! Two contenders are compared round by round, since what slows the machine slows both.

use super::statistics::{Estimate, estimate_over, mean};
use super::timings::{Timings, rounded};
use crate::report::Standing;

/// Where a program's code and data happen to lie in memory changes its time by about this share,
/// and no number of rounds averages that out.
const LAYOUT_NOISE: f64 = 0.02;

/// Too few rounds give no useful interval, but noise does not make every one this many times longer.
const BEYOND_NOISE: f64 = 3.0;

/// One contender's timings on each of some workloads, which are the same for all.
pub(super) type History<'a> = Vec<&'a Timings>;

/// The logarithm of the time of `one` over that of `other`.
fn log_ratio(one: &History, other: &History) -> Estimate {
    let by_round = |(one, other): (&&Timings, &&Timings)| {
        let pairs = one.nanoseconds.iter().zip(&other.nanoseconds);
        pairs.map(|(one, other)| (one / other).ln()).collect()
    };
    let by_workload: Vec<Vec<f64>> = one.iter().zip(other).map(by_round).collect();
    let Estimate { centre, margin } = estimate_over(&by_workload);
    Estimate { centre, margin: margin.map(|margin| margin + LAYOUT_NOISE) }
}

fn is_surely_slower(one: &History, other: &History) -> bool {
    let Estimate { centre, margin } = log_ratio(one, other);
    let mut rounds = one
        .iter()
        .zip(other)
        .flat_map(|(one, other)| one.nanoseconds.iter().zip(&other.nanoseconds));
    margin.is_some_and(|margin| centre > margin)
        || rounds.all(|(one, other)| one / other > BEYOND_NOISE)
}

/// The places of `records`, fastest first, each with its standing.
pub(super) fn rank(records: &[History]) -> Vec<(usize, Standing)> {
    let slowness = |record: &History| {
        let against_each: Vec<f64> =
            records.iter().map(|other| log_ratio(record, other).centre).collect();
        mean(&against_each)
    };
    let mut order: Vec<(usize, f64)> = records.iter().map(slowness).enumerate().collect();
    order.sort_by(|a, b| a.1.total_cmp(&b.1));
    let Some(&(fastest, _)) = order.first() else { return Vec::new() };

    let first = Standing { place: 1, ratio: 1.0, low: Some(1.0), high: Some(1.0) };
    let mut standings = vec![(fastest, first)];
    let mut place = 1;
    let mut first_in_place = fastest;
    for &(index, _) in &order[1..] {
        if is_surely_slower(&records[index], &records[first_in_place]) {
            place = standings.len() + 1;
            first_in_place = index;
        }
        let Estimate { centre, margin } = log_ratio(&records[index], &records[fastest]);
        let bound = |sign: f64| margin.map(|margin| rounded((centre + sign * margin).exp()));
        let ratio = rounded(centre.max(0.0).exp());
        standings.push((index, Standing { place, ratio, low: bound(-1.0), high: bound(1.0) }));
    }
    standings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranked(times: &[&[f64]]) -> Vec<(usize, Standing)> {
        let timings =
            |times: &&[f64]| Timings { nanoseconds: times.to_vec(), ..Timings::default() };
        let timings: Vec<Timings> = times.iter().map(timings).collect();
        rank(&timings.iter().map(|each| vec![each]).collect::<Vec<_>>())
    }

    #[test]
    fn drift_cancels_out_and_a_small_difference_is_a_tie() {
        let standings = ranked(&[
            &[200.0, 404.0, 598.0, 810.0, 1000.0],
            &[100.0, 200.0, 300.0, 400.0, 500.0],
            &[103.0, 198.0, 306.0, 404.0, 499.0],
        ]);
        let places: Vec<_> = standings.iter().map(|(index, each)| (*index, each.place)).collect();
        assert_eq!(places, [(1, 1), (2, 1), (0, 3)]);
        let slowest = standings[2].1;
        assert!(slowest.low > Some(1.9) && slowest.high < Some(2.1), "{slowest:?}");
    }

    #[test]
    fn one_round_decides_only_a_great_difference() {
        let far = ranked(&[&[47.0], &[2600.0]])[1].1;
        assert_eq!((far.place, far.low), (2, None));
        assert_eq!(ranked(&[&[47.0, 150.0], &[2600.0, 2500.0]])[1].1.place, 2);
        let second = ranked(&[&[100.0], &[300.0]])[1].1;
        assert_eq!(second, Standing { place: 1, ratio: 3.0, low: None, high: None });
    }
}
