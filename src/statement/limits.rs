//! The time and memory limits, the tolerance, and the names of files.

use std::time::Duration;

use super::phrases::{caught, regex};

/// Gives the first amount with one of `units` that comes soon after one of `labels`. Of `2000/1000 MS`,
/// in which the first is for slow languages, that is the last. So it is of a range, such as `1s ~ 3s`.
fn amount(prose: &str, labels: &str, units: &[(&str, f64)]) -> Option<f64> {
    let any_unit: Vec<&str> = units.iter().map(|(unit, _)| *unit).collect();
    let one = format!(r"(\d{{1,3}}(?:[ ,]\d{{3}})+|\d+(?:[.,]\d+)?)\s*({})", any_unit.join("|"));
    let pattern = format!(r"(?s)(?:{labels}).{{0,120}}?{one}(?: ?[~-] ?{one})?(?:[^a-z]|$)");
    let lower = prose.to_lowercase();
    let found = caught(&regex(&pattern).captures(&lower)?);
    let [number, unit] = *found.last_chunk()?;
    let (_, factor) =
        units.iter().find(|(known, _)| regex(&format!("^(?:{known})$")).is_match(unit))?;
    let digits = match number.rsplit_once([',', ' ']) {
        Some((_, group)) if group.len() == 3 => number.replace([',', ' '], ""),
        _ => number.replace(',', "."),
    };
    Some(digits.parse::<f64>().ok()? * factor)
}

/// Gives the name of a pair of files such as `pond.in` and `pond.out`.
pub(super) fn file_stem(prose: &str) -> Option<String> {
    let stem = regex(r"\b(\w{1,40})\.in\b").captures(prose)?[1].to_owned();
    prose.contains(&format!("{stem}.out")).then_some(stem)
}

pub(super) fn time(prose: &str) -> Option<Duration> {
    const LABELS: &str =
        r"time\s*limit|时间限制|時間限制|時間制限|시간\s*제한|ограничение\s+(?:по\s+)?времени";
    const UNITS: [(&str, f64); 2] = [
        ("milliseconds?|msec|ms|毫秒|ミリ秒|мс", 1e-3),
        ("seconds?|secs?|s|秒|초|секунд|сек|с", 1.0),
    ];
    amount(prose, LABELS, &UNITS)
        .filter(|seconds| (0.01..=600.0).contains(seconds))
        .map(Duration::from_secs_f64)
}

pub(super) fn memory(prose: &str) -> Option<u64> {
    const LABELS: &str = r"mem(?:ory)?\s*limit|内存限制|空间限制|記憶體限制|メモリ制限|메모리\s*제한|ограничение\s+(?:по\s+)?памяти";
    const UNITS: [(&str, f64); 3] = [
        ("kilobytes?|kib|kb|k|кб|килобайт", 1.0 / 1024.0),
        ("megabytes?|mebibytes?|mib|mb|m|мб|мегабайт", 1.0),
        ("gigabytes?|gib|gb|g|гб|гигабайт", 1024.0),
    ];
    let mebibytes =
        amount(prose, LABELS, &UNITS).filter(|mebibytes| (1.0..=65_536.0).contains(mebibytes))?;
    Some((mebibytes * f64::from(1 << 20)) as u64)
}

pub(super) fn tolerance(prose: &str) -> Option<f64> {
    const ERROR: &str = "error|误差|誤差|오차|погрешност|точност";
    const POWER: &str = r"(?:10\s*\^?\s*\(?|1e)\s*-\s*(\d{1,2})";
    let lower = prose.to_lowercase();
    let found = regex(&format!(r"(?s)(?:{ERROR}).{{0,120}}?{POWER}|{POWER}.{{0,60}}?(?:{ERROR})"))
        .captures(&lower)?;
    let digits = found.get(1).or(found.get(2))?.as_str();
    format!("1e-{digits}").parse().ok().filter(|&tolerance| tolerance < 1.0)
}
