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
        Body::Judge(judge) => judge_page::blocks(judge, illustrate),
        _ => body(report, illustrate),
    };
    blocks.extend(guesses(report));
    if let Some(Block::Heading(heading)) = blocks.first() {
        blocks[0] = line(heading, Tone::Plain);
    }
    let outcome = match outcome::sentence(report) {
        Text(result, _) if report.interrupted => {
            Text(format!("The run was interrupted. {result}"), Tone::Bad)
        }
        sentence => sentence,
    };
    Section { title: outcome::title(report), outcome, blocks }
}

/// For a terminal, on which the result comes first.
pub(crate) fn describe(report: &Report, illustrate: Illustrate) -> Vec<Block> {
    let mut blocks = Vec::new();
    if report.interrupted {
        blocks.push(result("Interrupted: this is what was known by then.", Tone::Bad));
    }
    let mut body = body(report, illustrate);
    if report.body.failure().is_none() {
        let Text(sentences, tone) = outcome::sentence(report);
        blocks.extend(sentences.lines().map(|sentence| result(sentence, tone)));
    } else if let Some(Block::Heading(_)) = body.first() {
        // A failure's verdict and reason are the result.
        blocks.push(Block::Aside(vec![body.remove(0)]));
    }
    blocks.into_iter().chain(body).chain(guesses(report)).collect()
}

fn body(report: &Report, illustrate: Illustrate) -> Vec<Block> {
    let is_guessed = report.problem.as_ref().is_some_and(|problem| !problem.guesses.is_empty());
    let mut blocks = match &report.body {
        Body::Stress(body) if body.slowest => slowest::describe(body, is_guessed, illustrate),
        Body::Stress(body) => {
            stress::describe(body, report.problem.as_ref(), is_guessed, illustrate)
        }
        Body::Judge(body) if body.programs.is_some() => programs::describe(body),
        Body::Judge(body) => judge::describe(body),
        Body::Bench(body) => bench::describe(body),
        Body::Fuzz(body) => fuzz::describe(body),
        Body::Audit(body) => audit::describe(body),
        Body::Shrink(body) => match &body.failure {
            Some(found) => failure::describe(&body.puzzle, found, is_guessed, illustrate),
            None => Vec::new(),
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
    blocks
}

/// Whether the report has a finding that an illegal input would excuse.
fn needs_legal_input(report: &Report) -> bool {
    match &report.body {
        Body::Fuzz(body) => fuzz::all_findings(body).any(|found| !fuzz::is_on_damaged_file(found)),
        // A failure has its own line on what it assumes.
        body => body.failure().is_none() && report.found_something(),
    }
}

/// A missing rule can accuse a right program, and a false one can hide a bug.
fn guesses(report: &Report) -> Vec<Block> {
    let Some(problem) = report.problem.as_ref().filter(|problem| !problem.guesses.is_empty())
    else {
        return Vec::new();
    };
    let caveat = match report.conclusion() {
        _ if needs_legal_input(report) => Some(failure::IF_LEGAL),
        Conclusion::Passed => Some("The problem is a draft, and a false guess may hide a bug."),
        Conclusion::Undecided | Conclusion::Failed => None,
    };
    let list: String = problem.guesses.iter().map(|guess| format!("\n- {guess}")).collect();
    let advice = "To settle a guess, correct the description that `mazebench init` writes, and delete its `# Guess:` comment.";
    let list = line(format!("The guesses about the problem are:{list}\n{advice}"), Tone::Plain);
    caveat
        .map(|caveat| line(caveat, Tone::Plain))
        .into_iter()
        .chain([Block::Aside(vec![list])])
        .collect()
}

fn result(text: impl Into<String>, tone: Tone) -> Block {
    Block::Result(Text(text.into(), tone))
}

fn aside(text: impl Into<String>) -> Block {
    Block::Aside(vec![line(text, Tone::Plain)])
}

fn line(text: impl Into<String>, tone: Tone) -> Block {
    Block::Line(Text(text.into(), tone))
}

fn table(titles: &[&str], rows: impl Iterator<Item = Vec<Text>>) -> Option<Block> {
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
