//! Estimates from a few noisy measurements.

/// A value that is 95% likely to be within `margin` of `centre`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Estimate {
    pub centre: f64,
    /// None if there were too few measurements to tell.
    pub margin: Option<f64>,
}

/// The mean of a sample without its highest and lowest fifth, since one run that is held up would
/// outweigh all the rest. Its variance is Yuen's.
struct TrimmedMean {
    value: f64,
    variance: f64,
    degrees_of_freedom: f64,
}

impl TrimmedMean {
    fn of(sample: &[f64]) -> Self {
        let sorted = sorted(sample);
        let cut = sorted.len() / 5;
        let kept = &sorted[cut..sorted.len() - cut];
        let (lowest, highest) = (kept[0], kept[kept.len() - 1]);
        let clamped: Vec<f64> = sorted.iter().map(|value| value.clamp(lowest, highest)).collect();
        let clamped_mean = mean(&clamped);
        let squares: f64 = clamped.iter().map(|value| (value - clamped_mean).powi(2)).sum();
        let count = kept.len() as f64;
        Self {
            value: mean(kept),
            variance: squares / (count * (count - 1.0)),
            degrees_of_freedom: count - 1.0,
        }
    }
}

pub(super) fn sorted(sample: &[f64]) -> Vec<f64> {
    let mut sorted = sample.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

pub(super) fn mean(sample: &[f64]) -> f64 {
    sample.iter().sum::<f64>() / sample.len() as f64
}

/// The lower of the two, if there are two.
pub(super) fn median(sample: &[f64]) -> f64 {
    sorted(sample)[(sample.len() - 1) / 2]
}

/// The 97.5th percentile of Student's t.
fn t_quantile(degrees_of_freedom: f64) -> f64 {
    const FIRST: [f64; 5] = [12.71, 4.31, 3.19, 2.78, 2.58];
    let whole = degrees_of_freedom.floor().max(1.0);
    let approximation = 1.96 + 2.4 / whole + 3.2 / (whole * whole);
    FIRST.get(whole as usize - 1).copied().unwrap_or(approximation)
}

/// `sample` must not be empty.
pub(super) fn estimate(sample: &[f64]) -> Estimate {
    let TrimmedMean { value, variance, degrees_of_freedom } = TrimmedMean::of(sample);
    let margin = (sample.len() > 1).then(|| t_quantile(degrees_of_freedom) * variance.sqrt());
    Estimate { centre: value, margin }
}

/// The mean over some `groups`, each of which counts alike and has at least one measurement.
pub(super) fn estimate_over(groups: &[Vec<f64>]) -> Estimate {
    if let [only] = groups {
        return estimate(only);
    }
    let means: Vec<TrimmedMean> = groups.iter().map(|group| TrimmedMean::of(group)).collect();
    let values: Vec<f64> = means.iter().map(|each| each.value).collect();
    let centre = mean(&values);
    let count = groups.len() as f64;
    if groups.iter().any(|group| group.len() < 2) {
        // The groups' own noise is unknown, so all that they differ by is taken for noise.
        let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
        let error = (squares / (count * (count - 1.0))).sqrt();
        return Estimate { centre, margin: Some(t_quantile(count - 1.0) * error) };
    }
    let variance: f64 = means.iter().map(|each| each.variance).sum();
    // The Welch-Satterthwaite equation.
    let parts: f64 = means.iter().map(|each| each.variance.powi(2) / each.degrees_of_freedom).sum();
    let degrees_of_freedom = variance.powi(2) / parts.max(f64::MIN_POSITIVE);
    Estimate { centre, margin: Some(t_quantile(degrees_of_freedom) * variance.sqrt() / count) }
}

pub(super) struct WeightedPoint {
    pub x: f64,
    pub y: f64,
    pub weight: f64,
}

/// The slope of the least-squares line. None unless the points have two different `x`.
pub(super) fn slope(points: &[WeightedPoint]) -> Option<f64> {
    let sum = |term: &dyn Fn(&WeightedPoint) -> f64| -> f64 {
        points.iter().map(|point| point.weight * term(point)).sum()
    };
    let total = sum(&|_| 1.0);
    let mean_x = sum(&|point| point.x) / total;
    let mean_y = sum(&|point| point.y) / total;
    let covariance = sum(&|point| (point.x - mean_x) * (point.y - mean_y));
    let variance = sum(&|point| (point.x - mean_x).powi(2));
    points.iter().any(|point| point.x != points[0].x).then(|| covariance / variance)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::rng::Rng;

    #[test]
    fn a_small_sample_gets_students_interval() {
        let Estimate { centre, margin } = estimate(&[1.0, 2.0, 3.0]);
        assert_eq!(centre, 2.0);
        assert!((margin.unwrap() - 2.484).abs() < 0.01);
        assert_eq!(estimate(&[5.0]), Estimate { centre: 5.0, margin: None });
    }

    #[test]
    fn intervals_hold_the_true_value_about_19_times_in_20_despite_outliers() {
        for (groups, rounds) in [(1, 9), (1, 21), (12, 1), (12, 3), (4, 7)] {
            let holds = |&trial: &u64| {
                let mut rng = Rng::new(1, "noise", trial);
                let mut noise = || {
                    let scale = if rng.percent(5) { 10.0 } else { 1.0 };
                    scale * (rng.below(1000) as f64 - rng.below(1000) as f64)
                };
                let sample: Vec<Vec<f64>> =
                    (0..groups).map(|_| (0..rounds).map(|_| noise()).collect()).collect();
                let found = estimate_over(&sample);
                found.centre.abs() <= found.margin.unwrap()
            };
            let held = (0..1000).filter(holds).count();
            assert!((925..=990).contains(&held), "{groups} x {rounds}: {held}");
        }
    }
}
