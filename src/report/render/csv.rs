//! The results of `judge` and `bench` for a spreadsheet.

use std::collections::HashMap;

use anyhow::Result;
use csv::{QuoteStyle, Terminator, Writer, WriterBuilder};

use crate::report::{BenchRow, JudgedProgram};
use crate::text::printable;

/// Without it, Excel does not read the file as UTF-8.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";
/// Their full-width forms start a formula too, in some languages.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// A name that a spreadsheet would take for a formula gets an apostrophe before it.
fn as_text(name: &str) -> String {
    let name = printable(name.as_bytes());
    if name.trim_start().starts_with(FORMULA_STARTS) { format!("'{name}") } else { name }
}

fn writer() -> Writer<Vec<u8>> {
    // Where the usual separator is `;`, an unquoted name could be split into cells at one.
    WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .terminator(Terminator::CRLF)
        .from_writer(BYTE_ORDER_MARK.as_bytes().to_vec())
}

/// The titles are the names of the JSON's fields.
pub(crate) fn of_bench(rows: &[&BenchRow]) -> Result<Vec<u8>> {
    let mut writer = writer();
    writer.write_record(
        "puzzle family size solver median_ns cpu_ns spread memory_kib rounds ratio".split(' '),
    )?;
    let known = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    for row in rows {
        writer.write_record([
            as_text(&row.puzzle),
            as_text(&row.family),
            row.size.to_string(),
            as_text(&row.solver),
            row.median_ns.to_string(),
            known(row.cpu_ns),
            row.spread.to_string(),
            known(row.memory_kib.map(|kib| kib as f64)),
            row.rounds.to_string(),
            known(row.standing.map(|standing| standing.ratio)),
        ])?;
    }
    Ok(writer.into_inner()?)
}

/// A row for each program, and a column for each test.
pub(crate) fn of_programs(programs: &[JudgedProgram]) -> Result<Vec<u8>> {
    let mut writer = writer();
    let mut tests: Vec<(&str, usize)> = Vec::new();
    let mut columns = HashMap::new();
    for program in programs {
        for test in numbered_names(program) {
            columns.entry(test).or_insert_with(|| {
                tests.push(test);
                tests.len() - 1
            });
        }
    }
    let scored = programs.iter().find(|program| program.score.is_some());
    let groups: Vec<&str> = scored
        .iter()
        .flat_map(|program| &program.groups)
        .map(|group| group.name.as_str())
        .collect();
    let mut titles = ["program", "verdict", "passed", "tests"].map(str::to_owned).to_vec();
    titles.extend(scored.map(|_| "score".to_owned()));
    titles.extend(groups.iter().map(|name| format!("score of {}", printable(name.as_bytes()))));
    writer.write_record(titles.into_iter().chain(tests.iter().map(|(name, _)| as_text(name))))?;
    for program in programs {
        let mut verdicts = vec![String::new(); tests.len()];
        for (test, file) in numbered_names(program).zip(&program.files) {
            verdicts[columns[&test]] = file.verdict.to_string();
        }
        let totals = [
            as_text(&program.name),
            program.verdict.to_string(),
            program.passed.to_string(),
            program.files.len().to_string(),
        ];
        let of_group = |name: &&str| {
            program.groups.iter().find(|group| group.name == *name).map(|group| group.score)
        };
        let scores = scored.map(|_| program.score).into_iter().chain(groups.iter().map(of_group));
        let scores = scores.map(|score| score.map(|score| score.to_string()).unwrap_or_default());
        writer.write_record(totals.into_iter().chain(scores).chain(verdicts))?;
    }
    Ok(writer.into_inner()?)
}

/// The name of each test, and how many before it have that name. Saved reports may differ in
/// their tests, and a merged one may repeat a name.
fn numbered_names(program: &JudgedProgram) -> impl Iterator<Item = (&str, usize)> {
    let mut seen: HashMap<&str, usize> = HashMap::new();
    program.files.iter().map(move |file| {
        let earlier = seen.entry(&file.name).and_modify(|count| *count += 1).or_default();
        (file.name.as_str(), *earlier)
    })
}
