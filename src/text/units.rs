//! Times, sizes and tolerances, as flags and descriptions give them.

use std::time::Duration;

/// `90s`, `1m 30s`, `500ms`, or a plain number of seconds.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration
        .filter(|&duration| duration <= YEAR)
        .ok_or_else(|| "expected a time such as 2s, 500ms or 1m, of at most a year".to_owned())
}

pub(crate) fn positive_duration(text: &str) -> Result<Duration, String> {
    match duration(text)? {
        Duration::ZERO => Err("expected more than no time".to_owned()),
        duration => Ok(duration),
    }
}

/// `256M`, `256MB`, `256MiB` and `0.25G` are all the same, as on a judge. No unit means bytes.
pub(crate) fn bytes(text: &str) -> Result<u64, String> {
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let unit = unit.to_ascii_uppercase();
    let power = ["", "K", "M", "G"]
        .iter()
        .position(|&prefix| prefix == unit.trim_end_matches('B').trim_end_matches('I'));
    let bytes = power
        .zip(number.trim().parse::<f64>().ok())
        .map(|(power, number)| number * 1024_f64.powi(power as i32));
    bytes
        .filter(|bytes| (1.0..1e15).contains(bytes))
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected a size such as 256M, 1G or 64K".to_owned())
}

pub(crate) fn memory(text: &str) -> Result<u64, String> {
    bytes(text).and_then(|bytes| {
        if bytes < 1 << 20 {
            Err("no program fits in less than 1M; give a unit, as in 256M".to_owned())
        } else {
            Ok(bytes)
        }
    })
}

pub(crate) fn tolerance(text: &str) -> Result<f64, String> {
    let tolerance = text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0);
    tolerance.ok_or_else(|| "expected a number of at least 0, such as 1e-6".to_owned())
}
