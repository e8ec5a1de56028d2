//! A report of `judge` on one program, in words and tables.

use std::collections::{BTreeMap, HashSet};

use super::failure::LEAKS_STATE;
use super::{line, row};
use crate::report::render::document::{Block, Table, Text, Tone};
use crate::report::{Judge, JudgedFile, ScoredGroup, Verdict};
use crate::text::{Name, counted};

/// So many different texts from stderr are shown.
const MAX_STDERRS: usize = 3;

pub(super) fn describe(judge: &Judge) -> Vec<Block> {
    let subject = judge.exec.as_deref().unwrap_or("the answer files");
    let mut blocks = vec![Block::Heading(format!("judge of {subject}"))];
    blocks.extend((!judge.files.is_empty()).then(|| Block::Table(table(judge))));
    blocks.extend(notes(judge));
    blocks.extend(cleaning_note(&judge.files));

    let mut has_told_of_leak = false;
    let mut shown_stderr = HashSet::new();
    for file in &judge.files {
        blocks.extend(reason(file).map(|reason| line(reason, Tone::Bad)));
        if file.leaks_state && !std::mem::replace(&mut has_told_of_leak, true) {
            blocks.push(line(LEAKS_STATE, Tone::Plain));
        }
        if !file.stderr.is_empty()
            && shown_stderr.len() < MAX_STDERRS
            && shown_stderr.insert(&file.stderr)
        {
            blocks.push(Block::Listings(vec![("stderr", file.stderr.clone())]));
        }
    }
    blocks.extend(key(&judge.files));
    blocks.extend(score(judge));
    let tally = tally(judge.files.iter().map(|file| file.verdict));
    let files = counted(judge.files.len(), "file");
    blocks.push(line(format!("{files}: {tally}"), Tone::good_if(!judge.has_failure())));
    blocks
}

pub(super) fn score(judge: &Judge) -> Vec<Block> {
    let cells = |group: &ScoredGroup| {
        row![
            &group.name,
            Text(group.verdict.to_string(), Tone::of(group.verdict)),
            group.score.to_string()
        ]
    };
    let groups = super::table(&["group", "verdict", ">score"], judge.groups.iter().map(cells));
    groups
        .into_iter()
        .chain(judge.score.map(|score| line(format!("Score: {score}"), Tone::Plain)))
        .collect()
}

/// Spells out the verdicts that occur.
fn key(files: &[JudgedFile]) -> Option<Block> {
    let occurs =
        |verdict: &Verdict| files.iter().any(|file| file.verdict == *verdict && !file.is_passed());
    let spelled = |verdict: Verdict| format!("{verdict} means {}", verdict.spelled_out());
    let meanings: Vec<String> = Verdict::ALL.into_iter().filter(occurs).map(spelled).collect();
    (!meanings.is_empty())
        .then(|| line(format!("AC means accepted, and {}.", meanings.join(", and ")), Tone::Plain))
}

pub(super) fn table(judge: &Judge) -> Table {
    let cells = |file: &JudgedFile| {
        let mut cells = row![&file.name, Text(file.verdict.to_string(), Tone::of(file.verdict))];
        if judge.exec.is_some() {
            let memory = file.memory_kib.map(|kib| format!("{:.1} MiB", kib as f64 / 1024.0));
            cells.extend(row![
                milliseconds(file.cpu_ms),
                memory.unwrap_or("-".to_owned()),
                remark(file)
            ]);
        }
        cells
    };
    let titles = ["test", "verdict", ">time", ">memory", ""];
    let columns = if judge.exec.is_some() { titles.len() } else { 2 };
    Table::new(&titles[..columns], judge.files.iter().map(cells).collect())
}

pub(super) fn milliseconds(time: Option<f64>) -> String {
    time.map_or("-".to_owned(), |ms| format!("{ms:.0} ms"))
}

/// Such as "2.in: WA: expected `5`, found `4`".
pub(super) fn reason(file: &JudgedFile) -> Option<String> {
    Some(format!("{}: {}: {}", file.name.shown(), file.verdict, file.reason.as_ref()?))
}

/// Such as "3 AC, 1 WA".
pub(super) fn tally(verdicts: impl Iterator<Item = Verdict>) -> String {
    let mut counts = BTreeMap::new();
    for verdict in verdicts {
        *counts.entry(verdict).or_insert(0) += 1;
    }
    let counts: Vec<String> =
        counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    if counts.is_empty() { "no verdict".to_owned() } else { counts.join(", ") }
}

pub(super) fn notes(judge: &Judge) -> impl Iterator<Item = Block> {
    judge.unpaired.iter().map(|note| line(format!("note: {note}"), Tone::Plain))
}

fn remark(file: &JudgedFile) -> &'static str {
    match file {
        JudgedFile { verdict: Verdict::JudgeError, .. } => "",
        JudgedFile { unchecked: true, .. } => "no answer is known: run for crashes and limits only",
        JudgedFile { answer_file_missing: true, .. } => "no answer file: it was solved here",
        _ => "",
    }
}

pub(super) fn cleaning_note(files: &[JudgedFile]) -> Option<Block> {
    let mut cleaned = files.iter().filter(|file| file.cleaned);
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
