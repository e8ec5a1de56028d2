//! The time and memory limits, and what a statement says about comparing answers.

use std::time::Duration;

use super::prose::regex;

/// The first amount with one of `units` that comes soon after one of `labels`. Of `2000/1000 MS`,
/// in which the first is for slow languages, it is the last.
fn amount(prose: &str, labels: &str, units: &[(&str, f64)]) -> Option<f64> {
    let any_unit: Vec<&str> = units.iter().map(|(unit, _)| *unit).collect();
    let pattern = format!(
        r"(?s)(?:{labels}).{{0,120}}?(\d+(?:[.,]\d+)?)\s*({})(?:[^a-z]|$)",
        any_unit.join("|")
    );
    let lower = prose.to_lowercase();
    let found = regex(&pattern).captures(&lower)?;
    let (_, factor) =
        units.iter().find(|(unit, _)| regex(&format!("^(?:{unit})$")).is_match(&found[2]))?;
    let digits = match found[1].split_once(',') {
        Some((whole, group)) if group.len() == 3 => format!("{whole}{group}"),
        _ => found[1].replace(',', "."),
    };
    Some(digits.parse::<f64>().ok()? * factor)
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

pub(super) fn allows_several_answers(prose: &str) -> bool {
    const PHRASES: &str = concat!(
        r"(print|output|write|give|find)\s+any\s+(of|one|valid|such|correct|solution|answer|path|way|possible)|(print|output)\s+any\s*[.,]",
        r"|any\s+(one\s+)?(of\s+them|valid\s+\w+|correct\s+\w+|one)\s+(will|is)\s+(be\s+)?(do|accepted|considered)",
        r"|(multiple|several|many)\s+(possible\s+|valid\s+|correct\s+|optimal\s+)?(answers|solutions)",
        "|任意一[个种组条]|输出任意|任一|どれを出力|いずれを出力|どれでも|아무거나|아무 것이나|выведите\\s+любо|вывести\\s+любо",
    );
    regex(PHRASES).is_match(&prose.to_lowercase())
}
