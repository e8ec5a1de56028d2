//! A report of `judge` in words and tables.

use std::collections::BTreeMap;

use super::{evidence, line, row, table};
use crate::report::render::document::{Block, Illustrate, Text, Tone};
use crate::report::{Judge, JudgedFile, Verdict};
use crate::text::counted;

/// Failures that get a picture on a page.
const MAX_PICTURES: usize = 20;

pub(super) fn describe(judge: &Judge, illustrate: Illustrate) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(format!(
        "judge of {}",
        judge.exec.as_deref().unwrap_or("the answer files")
    ))];
    let cells = |file: &JudgedFile| {
        let mut cells = row![
            &file.name,
            Text(file.verdict.to_string(), Tone::good_if(file.verdict == Verdict::Accepted))
        ];
        if judge.exec.is_some() {
            cells.push(file.cpu_ms.map_or("-".to_owned(), |ms| format!("{ms:.0} ms")).into());
            cells.push(
                file.memory_kib
                    .map_or("-".to_owned(), |kib| format!("{:.1} MiB", kib as f64 / 1024.0))
                    .into(),
            );
            cells.push(
                if file.answer_file_missing {
                    "no answer file: judged against our solver"
                } else {
                    ""
                }
                .into(),
            );
        }
        cells
    };
    let titles = ["file", "verdict", ">time", ">memory", ""];
    blocks.extend(table(
        &titles[..if judge.exec.is_some() { 5 } else { 2 }],
        judge.files.iter().map(cells),
    ));
    blocks.extend(judge.unpaired.iter().map(|note| line(format!("note: {note}"), Tone::Plain)));

    let (mut tally, mut pictures) = (BTreeMap::new(), 0);
    for file in &judge.files {
        *tally.entry(file.verdict).or_insert(0) += 1;
        if let Some(reason) = &file.reason {
            blocks.push(line(format!("{}: {}: {reason}", file.name, file.verdict), Tone::Bad));
        }
        if let (Some(puzzle), Some(found), true) =
            (&file.puzzle, &file.evidence, pictures < MAX_PICTURES)
        {
            blocks.push(Block::Folded(
                format!("{} in detail", file.name),
                evidence(puzzle, found, illustrate),
            ));
            pictures += 1;
        }
    }
    let counts: Vec<String> =
        tally.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    let all_accepted = tally.keys().all(|&verdict| verdict == Verdict::Accepted);
    blocks.push(line(
        format!(
            "{}: {}",
            counted(judge.files.len(), "file"),
            if counts.is_empty() { "no verdict".to_owned() } else { counts.join(", ") }
        ),
        Tone::good_if(all_accepted),
    ));
    blocks
}
