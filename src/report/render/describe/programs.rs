//! A report of `judge` on many programs, in words and a table.

use super::judge::{cleaning_note, milliseconds, notes, reason, tally};
use super::{line, row};
use crate::report::render::document::{Block, Table, Text, Tone, VerdictGrid, duration};
use crate::report::{Judge, JudgedProgram, SlowestTest, TimeLimitAdvice, Verdict};
use crate::text::{Name, counted};

pub(super) fn describe(judge: &Judge) -> Vec<Block> {
    let programs = judge.each_program();
    let occurs = |verdict: &Verdict| {
        programs.iter().flat_map(|program| &program.files).any(|file| file.verdict == *verdict)
    };
    let mut blocks = vec![
        Block::Heading(format!("judge of {}", scope(&programs))),
        Block::Table(table(&programs)),
        Block::Key(Verdict::ALL.into_iter().filter(occurs).collect()),
    ];
    blocks.extend(remarks(judge));
    for program in programs.iter().filter(|program| !program.is_as_expected()) {
        blocks.push(line(complaint(program), Tone::Bad));
    }
    blocks.extend(judge.time_limit.as_ref().map(time_limit));
    blocks
}

/// Such as "30 programs on 40 tests".
pub(super) fn scope(programs: &[JudgedProgram]) -> String {
    let tests = programs.first().map_or(0, |program| program.files.len());
    format!("{} on {}", counted(programs.len(), "program"), counted(tests, "test"))
}

fn has_expectations(programs: &[JudgedProgram]) -> bool {
    programs.iter().any(|program| program.expected.is_some() || program.breaches.is_some())
}

pub(super) fn table(programs: &[JudgedProgram]) -> Table {
    let has_expectations = has_expectations(programs);
    let mut titles = vec!["program", "verdict", ">passed", ">slowest"];
    let is_scored = programs.iter().any(|program| program.score.is_some());
    let has_groups = programs.iter().any(|program| !program.groups.is_empty());
    titles.extend(is_scored.then_some(">score"));
    titles.extend(has_groups.then_some("by group"));
    titles.extend(has_expectations.then_some("as expected"));
    let cells = |program: &JudgedProgram| {
        let is_as_expected = program.is_as_expected();
        let tone = Tone::good_if(is_as_expected);
        let mut cells = row![
            &program.name,
            Text(program.verdict.to_string(), tone),
            format!("{}/{}", program.passed, program.files.len()),
            milliseconds(program.slowest_ms()),
        ];
        let plain = |text: String| Text(text, Tone::Plain);
        cells.extend(
            is_scored
                .then(|| plain(program.score.map_or("-".to_owned(), |score| score.to_string()))),
        );
        let by_group: Vec<String> =
            program.groups.iter().map(|group| group.score.to_string()).collect();
        cells.extend(has_groups.then(|| plain(by_group.join(" "))));
        let answer = if is_as_expected { "yes" } else { "NO" };
        cells.extend(has_expectations.then(|| Text(answer.to_owned(), tone)));
        cells
    };
    let verdicts =
        |program: &JudgedProgram| program.files.iter().map(|file| (file.verdict, None)).collect();
    let tests = programs.iter().take(1).flat_map(|program| &program.files);
    let grid = VerdictGrid {
        tests: tests.map(|file| file.name.clone()).collect(),
        rows: programs.iter().map(verdicts).collect(),
    };
    Table {
        verdicts: Some(grid),
        minor: &["slowest"],
        ..Table::new(&titles, programs.iter().map(cells).collect())
    }
}

/// What the coach should know about the tests.
pub(super) fn remarks(judge: &Judge) -> Vec<Block> {
    let mut blocks: Vec<Block> = notes(judge).collect();
    let groups =
        judge.programs.iter().flatten().map(|program| &program.groups).find(|all| !all.is_empty());
    if let Some(groups) = groups {
        let names: Vec<&str> = groups.iter().map(|group| group.name.as_str()).collect();
        blocks.push(line(format!("The groups are {}.", names.join(", ").shown()), Tone::Plain));
    }
    if !judge.passed_over.is_empty() {
        let files = counted(judge.passed_over.len(), "file");
        blocks.push(line(
            format!("Passed over {files}: {}", judge.passed_over.join(", ")),
            Tone::Plain,
        ));
    }
    let mut programs = judge.programs.iter().flatten();
    blocks.extend(programs.find_map(|program| cleaning_note(&program.files)));
    blocks
}

/// For a program that is not as expected.
fn complaint(program: &JudgedProgram) -> String {
    let name = program.name.shown();
    let unjudged = program.files.iter().find(|file| file.verdict == Verdict::JudgeError);
    let failure = program.files.iter().find(|file| !file.is_passed());
    let telling = if program.expected.is_some() { unjudged.or(failure) } else { failure };
    let has_run = program.files.iter().any(|file| !file.is_unrun);
    if let Some(breach) = program.breaches.iter().flatten().next().filter(|_| has_run) {
        return format!("{name} is not as its package requires: {breach}");
    }
    let what = match telling {
        Some(file) if file.is_unrun && file.verdict == Verdict::JudgeError => {
            return format!(
                "{name} was not judged: {}",
                file.reason.as_deref().unwrap_or_default()
            );
        }
        None => "it passed every test".to_owned(),
        Some(file) if file.verdict == Verdict::CompileError => {
            format!("CE: {}", telling_line(file.reason.as_deref().unwrap_or_default()))
        }
        Some(file) => reason(file).unwrap_or_default(),
    };
    match program.expected {
        Some(expected) => format!("{name} does not belong in {expected}: {what}"),
        None => format!("{name}: {what}"),
    }
}

/// The line of a compiler's complaint that names the fault.
fn telling_line(said: &str) -> &str {
    const OF_LINKERS: [&str; 5] = [
        "undefined reference",
        "undefined symbol",
        "multiple definition",
        "unresolved external",
        ", referenced from",
    ];
    const OF_OTHERS: [&str; 6] = [": error", "error: ", "error[", "Error: ", "Fatal: ", ".go:"];
    let of_linker = said.lines().find_map(|line| {
        let start = OF_LINKERS.iter().find_map(|words| line.find(words))?;
        Some(if line[start..].starts_with(',') { line } else { &line[start..] })
    });
    let of_compiler =
        || said.lines().find(|line| OF_OTHERS.iter().any(|words| line.contains(words)));
    of_linker.or_else(of_compiler).or(said.lines().last()).unwrap_or_default().trim()
}

fn seconds(test: &SlowestTest) -> String {
    let more = if test.stopped { "more than " } else { "" };
    format!("{}, takes {more}{}", test.program.shown(), duration(test.cpu_ms * 1e6))
}

pub(super) fn time_limit(advice: &TimeLimitAdvice) -> Block {
    let mut facts = format!(
        "The slowest program that must end in time, {}.",
        seconds(&advice.slowest_accepted)
    );
    facts += &match &advice.fastest_too_slow {
        Some(test) => format!(" The fastest too-slow one, {}.", seconds(test)),
        None => " No too-slow program was timed.".to_owned(),
    };
    let (conclusion, tone) = match advice.suggested_ms {
        Some(ms) => (format!("Suggested time limit: {} s.", ms / 1e3), Tone::Plain),
        None if advice.slowest_accepted.stopped => {
            ("No time limit can be suggested; judge again with a longer --time-limit.".to_owned(), Tone::Bad)
        }
        None => (
            "There is no gap for a time limit, which needs a margin above the first time and below the second.".to_owned(),
            Tone::Bad,
        ),
    };
    line(format!("{facts} {conclusion}"), tone)
}

pub(super) fn outcome(programs: &[JudgedProgram]) -> String {
    let good = programs.iter().filter(|program| program.is_as_expected()).count();
    let how =
        if has_expectations(programs) { "got the expected verdict" } else { "passed every test" };
    let tally = tally(programs.iter().map(|program| program.verdict));
    format!("{good} of {} {how} ({tally}).", counted(programs.len(), "program"))
}
