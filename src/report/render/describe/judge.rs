//! A report of `judge` in words and tables.

use std::collections::{BTreeMap, HashSet};

use super::failure::LEAKS_STATE;
use super::{evidence, line, row, table};
use crate::report::render::document::{Block, Illustrate, Text, Tone};
use crate::report::{Judge, JudgedFile, Verdict};
use crate::text::{Name, counted};

/// Failures that get a picture on a page.
const MAX_PICTURES: usize = 20;
/// So many different texts from stderr are shown.
const MAX_STDERRS: usize = 3;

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
            cells.push(remark(file).into());
        }
        cells
    };
    let titles = ["file", "verdict", ">time", ">memory", ""];
    blocks.extend(table(
        &titles[..if judge.exec.is_some() { 5 } else { 2 }],
        judge.files.iter().map(cells),
    ));
    blocks.extend(judge.unpaired.iter().map(|note| line(format!("note: {note}"), Tone::Plain)));

    blocks.extend(cleaning_note(judge));

    let mut has_told_of_leak = false;
    let mut shown_stderr = HashSet::new();
    let (mut tally, mut pictures) = (BTreeMap::new(), 0);
    for file in &judge.files {
        *tally.entry(file.verdict).or_insert(0) += 1;
        if let Some(reason) = &file.reason {
            blocks.push(line(
                format!("{}: {}: {reason}", file.name.shown(), file.verdict),
                Tone::Bad,
            ));
        }
        if file.leaks_state && !std::mem::replace(&mut has_told_of_leak, true) {
            blocks.push(line(LEAKS_STATE, Tone::Plain));
        }
        if !file.stderr.is_empty()
            && shown_stderr.len() < MAX_STDERRS
            && shown_stderr.insert(&file.stderr)
        {
            blocks.push(Block::Listings(vec![("stderr", file.stderr.clone())]));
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

fn remark(file: &JudgedFile) -> &'static str {
    match file {
        JudgedFile { unchecked: true, .. } => "no answer is known: run for crashes and limits only",
        JudgedFile { answer_file_missing: true, .. } => "no answer file: judged against our solver",
        _ => "",
    }
}

fn cleaning_note(judge: &Judge) -> Option<Block> {
    let mut cleaned = judge.files.iter().filter(|file| file.cleaned);
    let first = cleaned.next()?.name.shown();
    let others = match cleaned.count() {
        0 => String::new(),
        count => format!(" and {}", counted(count, "other test")),
    };
    let note = format!(
        "note: {first}{others} had to be cleaned into the judge's exact format; --raw gives the program the bytes as they were saved"
    );
    Some(line(note, Tone::Plain))
}
