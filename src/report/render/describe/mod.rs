//! Puts each kind of report into words and tables.

mod audit;
mod bench;
mod failure;
mod fuzz;
mod judge;
mod judge_page;
mod mutants;
mod outcome;
mod programs;
mod slowest;
mod stress;

pub(crate) use self::failure::afterword;
use super::document::{Block, Illustrate, Section, Table, Text, Tone, three_digits};
use crate::report::{Body, Conclusion, Evidence, Report, Verdict};

macro_rules! row {
    ($($cell:expr),+ $(,)?) => { vec![$(Text::from($cell)),+] };
}
use row;

/// For a page, on which the first heading becomes a subtitle.
pub(crate) fn section(report: &Report, illustrate: Illustrate) -> Section {
    let mut blocks = match &report.body {
        Body::Judge(judge) => with_caveats(judge_page::blocks(judge, illustrate), report),
        _ => describe(report, illustrate),
    };
    if let Some(Block::Heading(heading)) = blocks.first() {
        blocks[0] = line(heading, Tone::Plain);
    }
    let (title, outcome) = outcome::title_and_sentence(report);
    Section { title, outcome, blocks }
}

pub(crate) fn describe(report: &Report, illustrate: Illustrate) -> Vec<Block> {
    let mut blocks = match &report.body {
        Body::Stress(body) if body.slowest => slowest::describe(body, illustrate),
        Body::Stress(body) => stress::describe(body, report, illustrate),
        Body::Judge(body) if body.programs.is_some() => programs::describe(body),
        Body::Judge(body) => judge::describe(body),
        Body::Bench(body) => bench::describe(body),
        Body::Fuzz(body) => fuzz::describe(body),
        Body::Audit(body) => audit::describe(body),
        Body::Shrink(body) => match &body.failure {
            Some(found) => failure::describe(&body.puzzle, found, illustrate),
            None if report.conclusion() != Conclusion::Passed => Vec::new(),
            None => vec![line(
                format!("The program is right on {}, so there is nothing to shrink.", body.file),
                Tone::Good,
            )],
        },
    };
    // A search puts its questions among its other results.
    if !matches!(&report.body, Body::Stress(body) if !body.slowest) {
        blocks.extend(
            report
                .body
                .questions()
                .into_iter()
                .flat_map(|each| failure::question("", each, illustrate)),
        );
    }
    with_caveats(blocks, report)
}

fn with_caveats(mut blocks: Vec<Block>, report: &Report) -> Vec<Block> {
    if let Some(problem) = report.problem.as_ref().filter(|problem| !problem.guesses.is_empty()) {
        blocks.push(guesses(&problem.guesses, needs_legal_input(report)));
    }
    blocks.extend(report.why_undecided().map(|why| line(undecided(&why), Tone::Bad)));
    if report.interrupted {
        blocks.push(line("Interrupted: this is what was known by then.", Tone::Bad));
    }
    blocks
}

fn undecided(why: &str) -> String {
    format!("Undecided: {why}.")
}

/// Whether the report has a finding that an illegal input would excuse.
fn needs_legal_input(report: &Report) -> bool {
    match &report.body {
        Body::Fuzz(body) => fuzz::all_findings(body).any(|found| !fuzz::is_on_damaged_file(found)),
        _ => report.found_something(),
    }
}

/// A missing rule can accuse a right program, and a false one can hide a bug.
fn guesses(guesses: &[String], needs_legal_input: bool) -> Block {
    let lead = match needs_legal_input {
        true => {
            "This finding holds only if the input is legal. It rests on these guesses about the problem:"
        }
        false => "The problem is a draft, and a false guess may hide a bug. The guesses are:",
    };
    let list: String = guesses.iter().map(|guess| format!("\n- {guess}")).collect();
    let advice = "To settle a guess, correct the description that `mazebench init` writes, and delete its `# Guess:` comment.";
    line(format!("{lead}{list}\n{advice}"), Tone::Plain)
}

fn line(text: impl Into<String>, tone: Tone) -> Block {
    Block::Line(Text(text.into(), tone))
}

fn table(titles: &[&'static str], rows: impl Iterator<Item = Vec<Text>>) -> Option<Block> {
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty()).then(|| Block::Table(Table::new(titles, rows)))
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn ratio(slow: f64, fast: f64) -> String {
    if fast > 0.0 { format!("{}x", three_digits(slow / fast)) } else { "-".to_owned() }
}

/// A long walk with one letter on each line, as rows of twenty. None for any other text.
fn joined(output: &str) -> Option<String> {
    const ROW: usize = 20;
    const MOST_LINES_APART: usize = 6;
    let lines: Vec<&str> = output.lines().collect();
    let is_letter =
        |line: &&str| matches!(line.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    let is_walk = lines.len() > MOST_LINES_APART && lines.iter().all(is_letter);
    is_walk.then(|| lines.chunks(ROW).map(|row| row.join(" ") + "\n").collect())
}

fn evidence(
    puzzle: &str,
    verdict: Verdict,
    evidence: &Evidence,
    illustrate: Illustrate,
) -> Vec<Block> {
    let Evidence { input, expected, actual, .. } = evidence.clone();
    let mut listings = vec![("input", input)];
    // A crash or a limit is also found on inputs that no reference has answered.
    if !expected.is_empty() || verdict == Verdict::WrongAnswer {
        listings.push(
            joined(&expected)
                .map_or(("expected", expected), |text| ("expected (lines joined)", text)),
        );
    }
    listings
        .push(joined(&actual).map_or(("actual", actual), |text| ("actual (lines joined)", text)));
    let mut blocks = vec![Block::Listings(listings)];
    // A picture shows the program's output, which is not at fault in a judge error.
    if verdict != Verdict::JudgeError {
        blocks.extend(illustrate(puzzle, evidence).map(Block::Picture));
    }
    blocks
}
