//! What `-h` shows, in 24 lines of 80 columns.

use std::fmt::Write;

use clap::builder::StyledStr;
use clap::builder::styling::Style;
use clap::{Arg, Command};

pub(super) const USAGE: &str =
    "mazebench PROGRAM [REFERENCE] [OPTIONS]   (short for `mazebench stress`)
       mazebench COMMAND [OPTIONS]";

const BOLD: Style = Style::new().bold();

/// An argument by its field's name, and what it does.
type Entry = (&'static str, &'static str);

const PROGRAM: Entry = ("program", "The program to test: a source file or a command line");
const REFERENCE: Entry = ("reference", "A program that is right, however slow");
const STATEMENT: Entry = ("statement", "The judge's page, as text, Markdown or HTML");
const SAMPLE: Entry = ("sample", "A sample input, or a folder of them");
const PUZZLE: Entry = ("puzzle", "A problem.toml, a package, abbott, guard or robot");
const TIME_LIMIT: Entry = ("time_limit", "The CPU time for one input, such as 2s");
const CHECKER: Entry = ("checker", "A testlib checker, if several answers are right");
const FIX: Entry = ("fix", "Look for a small edit that cures the failure");
const SEED: Entry = ("seed", "The same seed gives the same cases");
const WRONG: Entry = ("wrong", "A program to reject, or a folder of them");
const HTML: Entry = ("html", "Also write the report as a page");
const CSV: Entry = ("csv", "Also write a spreadsheet");
const JSON: Entry = ("json", "Print the report as JSON");
const VERBOSE: Entry = ("verbose", "Print the whole report");
const INPUTS: Entry = ("paths", "Input files, or folders or zips of them, or stdin");

#[rustfmt::skip]
fn entries(command: &str) -> &'static [Entry] {
    match command {
        "stress" => &[
            PROGRAM, ("named_reference", REFERENCE.1),
            ("statement", "The judge's page, if not statement.txt beside PROGRAM"),
            ("sample", "A sample input or a folder, if none is beside PROGRAM"),
            PUZZLE, ("time", "How long to search, if not for 10s"), TIME_LIMIT, CHECKER, FIX,
            ("watch", "Run again at each save"),
            ("slowest", "Look for the slowest input, and not for a bug"), SEED, VERBOSE,
        ],
        "fuzz" => &[
            PROGRAM, STATEMENT, SAMPLE, PUZZLE, ("time", "How long to search, if not for 10s"),
            ("skip", "What to leave out, such as damage or crlf"), SEED, JSON,
        ],
        "init" => &[("samples", "Sample inputs, if they are not in this folder"), STATEMENT, REFERENCE, ("out", "The file to write, such as problem.toml")],
        "shrink" => &[("paths", "The input, the program and then the reference"), STATEMENT, SAMPLE, PUZZLE, TIME_LIMIT, FIX, VERBOSE],
        "show" => &[("file", "An input"), ("case", "Which of its cases to draw"), ("output", "Draw this output, and mark its first wrong step"), ("svg", "Also write the picture to this file"), PUZZLE],
        "bench" => &[
            ("files", "Source files, and any inputs to time them on"), ("exec", "A program as a command line"),
            REFERENCE, STATEMENT, PUZZLE, ("family", "The kinds of case, as `gen --list` names them"),
            ("size", "The sizes of grid, such as 50,100,200"), ("time", "How long to measure, if not for 30s"),
            ("baseline", "Compare with a run that --json saved"), JSON, HTML, VERBOSE,
        ],
        "judge" => &[
            ("paths", "The tests, and the source files to run on them"), ("exec", "A program as a command line"),
            ("submissions", "A folder or a zip of programs"), ("reference", "Gives the answer to a test that has no answer file"),
            CHECKER, TIME_LIMIT, ("memory_limit", "The memory for one input, such as 256M"), CSV, HTML,
            ("pages", "Also write a page for each program"), JSON,
        ],
        "check" => &[("files", "The input, the output and the answer"), ("kattis", "Act as a Kattis output validator"), PUZZLE, ("tolerance", "Accept numbers that differ by this much")],
        "suite" => &[("out", "The folder to write"), REFERENCE, STATEMENT, SAMPLE, PUZZLE, WRONG, TIME_LIMIT, ("kattis", "Write a whole Kattis package"), SEED],
        "audit" => &[("paths", "The tests"), REFERENCE, STATEMENT, PUZZLE, WRONG, ("mutants", "Also try small edits of the reference"), HTML, JSON],
        "gen" => &[
            STATEMENT, SAMPLE, PUZZLE, ("family", "One kind of case"), ("list", "List those kinds"),
            ("size", "The size of every case"), ("count", "How many cases to make"),
            ("out", "Write each case to a file in this folder"), ("reference", "Gives an answer file for each"), SEED,
        ],
        "solve" => &[INPUTS, ("out", "Write the answers to files in this folder"), REFERENCE, PUZZLE],
        "validate" => &[INPUTS, PUZZLE, ("validator", "A program that exits with 0 for a valid input"), ("kattis", "Act as a Kattis input validator")],
        "report" => &[("reports", "Reports that --json saved"), HTML, ("junit", "Also write it as JUnit XML"), CSV, JSON, VERBOSE],
        "completions" => &[("shell", "bash, elvish, fish, powershell or zsh")],
        _ => &[],
    }
}

fn spelling(argument: &Arg) -> String {
    let is_flag = !argument.get_action().takes_values();
    let value = argument.get_value_names().and_then(<[_]>::first).filter(|_| !is_flag);
    let words = argument.get_long().map(|long| format!("--{long}"));
    Vec::from_iter(words.into_iter().chain(value.map(ToString::to_string))).join(" ")
}

pub(super) fn of_command(command: &Command) -> StyledStr {
    let (name, mut text) = (command.get_name(), StyledStr::new());
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let _ = writeln!(text, "{about}\n\n{}\n", command.clone().render_usage().ansi());
    for (id, gist) in entries(name) {
        let argument = command.get_arguments().find(|argument| argument.get_id() == id);
        let _ = writeln!(
            text,
            "  {BOLD}{:24}{BOLD:#}{gist}",
            spelling(argument.expect("it is the command's"))
        );
    }
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let examples: Vec<&str> = examples.lines().take(3).collect();
    let _ =
        writeln!(text, "\n{}\n\n`mazebench {name} --help` has every option.", examples.join("\n"));
    text
}

pub(super) fn of_program<'a>(
    program: &Command,
    names: impl Iterator<Item = &'a &'a str>,
) -> StyledStr {
    let mut text = StyledStr::new();
    let _ = writeln!(
        text,
        "Finds the bug in a solution to a maze or grid problem, and says why it is wrong.\n"
    );
    let _ = writeln!(text, "{BOLD}Usage:{BOLD:#} {USAGE}\n");
    for command in
        names.filter(|&&name| name != "help").filter_map(|name| program.find_subcommand(name))
    {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        let _ = writeln!(text, "  {BOLD}{:13}{BOLD:#}{about}", command.get_name());
    }
    let _ = writeln!(text, "\nTry `mazebench sol.cpp brute.cpp` beside a statement or samples.");
    let _ = writeln!(
        text,
        "`mazebench COMMAND -h` has a command's main options, and `--help` has them all."
    );
    text
}
