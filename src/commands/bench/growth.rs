//! How time grows with the cells, once the time to start a process is taken off.

use super::statistics::{Estimate, WeightedPoint, estimate, mean, slope};
use super::timings::{Timings, rounded};
use crate::report::GrowthPoint;

/// Caches bend any line by about this share, so no point counts as more exact.
const MODEL_ERROR: f64 = 0.15;
/// A smallest case starts about this much more or less quickly than a large one.
const START_UP_ERROR: f64 = 0.05;

/// None if the time cannot be told from that of starting.
pub(super) fn point(cells: usize, timings: &Timings) -> Option<GrowthPoint> {
    let start_ups = &timings.start_up_nanoseconds;
    let start_up = if start_ups.is_empty() { 0.0 } else { mean(start_ups) };
    let Estimate { centre, margin } = estimate(&timings.net_nanoseconds());
    // With few rounds the margin is wide, and yet a time well above start-up is surely there.
    let noise = margin.unwrap_or(f64::INFINITY).min(start_up.max(centre / 2.0));
    let margin = noise + START_UP_ERROR * start_up;
    (centre > margin).then(|| GrowthPoint {
        cells,
        ns: rounded(centre),
        low_ns: rounded(centre - margin),
        high_ns: rounded(centre + margin),
    })
}

/// None with fewer than two points.
pub(super) fn exponent(points: &[GrowthPoint]) -> Option<f64> {
    let weighted = |point: &GrowthPoint| {
        let error = (point.high_ns - point.ns) / point.ns;
        let weight = 1.0 / (error.powi(2) + MODEL_ERROR.powi(2));
        WeightedPoint { x: (point.cells as f64).ln(), y: point.ns.ln(), weight }
    };
    slope(&points.iter().map(weighted).collect::<Vec<_>>()).map(rounded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exponent_of(time: fn(f64) -> f64) -> Option<f64> {
        const START_UP: f64 = 1e6;
        let at = |cells: usize| {
            let noisy = |noise: f64| START_UP + time(cells as f64) + noise;
            let timings = Timings {
                nanoseconds: [-2e4, 0.0, 3e4, 1e4, -1e4].map(noisy).to_vec(),
                start_up_nanoseconds: vec![START_UP; 5],
                ..Timings::default()
            };
            point(cells, &timings)
        };
        exponent(&[100, 1600, 6400, 25_600].into_iter().filter_map(at).collect::<Vec<_>>())
    }

    #[test]
    fn start_up_does_not_flatten_the_exponent() {
        assert!((exponent_of(|cells| 100.0 * cells).unwrap() - 1.0).abs() < 0.05);
        assert!((exponent_of(|cells| cells * cells).unwrap() - 2.0).abs() < 0.05);
        assert_eq!(exponent_of(|cells| cells / 10.0), None);
    }
}
