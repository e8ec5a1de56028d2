//! The rows of `bench` as a Markdown table.

use super::document::{duration, memory, three_digits};
use crate::report::BenchRow;
use crate::text::printable;

/// How the table starts.
pub(crate) const TITLES: &str = "| problem | workload | size | program or solver | per case | CPU | spread | memory | relative time |";
const ALIGNMENTS: &str = "|---|---|--:|---|--:|--:|--:|--:|--:|";

/// A backslash before any punctuation makes it plain text.
fn as_text(name: &str) -> String {
    let escaped =
        |letter: char| letter.is_ascii_punctuation().then_some('\\').into_iter().chain([letter]);
    printable(name.as_bytes()).chars().flat_map(escaped).collect()
}

pub(crate) fn of_bench(rows: &[&BenchRow]) -> String {
    let line = |row: &&BenchRow| {
        let cells = [
            as_text(&row.puzzle),
            as_text(&row.family),
            row.shown_size(),
            as_text(&row.solver),
            duration(row.median_ns),
            row.cpu_ns.map(duration).unwrap_or_default(),
            format!("{:.0}%", row.spread * 100.0),
            row.memory_kib.map(memory).unwrap_or_default(),
            row.standing.map(|standing| three_digits(standing.ratio)).unwrap_or_default(),
        ];
        format!("| {} |\n", cells.join(" | "))
    };
    format!("{TITLES}\n{ALIGNMENTS}\n{}", rows.iter().map(line).collect::<String>())
}
