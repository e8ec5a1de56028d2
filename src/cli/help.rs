//! What `--help` shows: the commands grouped by job, and for each only the options that it uses.
//! `-h` shows what fits one screen.
//!
//! The shared options are accepted by every command, so they are hidden here and not in the parser.

use std::ffi::OsString;
use std::fmt::Write;

use clap::builder::StyledStr;
use clap::builder::styling::Style;
use clap::{Arg, Command};

use super::short_help::{self, USAGE};

const GROUPS: [(&str, &[&str]); 6] = [
    ("Find the bug in a program", &["stress", "init", "shrink", "show", "fuzz"]),
    ("Compare the speed of programs", &["bench"]),
    ("Judge programs on tests", &["judge", "check"]),
    ("Make and check tests", &["suite", "audit", "gen", "solve", "validate"]),
    ("Work with saved results", &["report"]),
    ("Other", &["completions", "help"]),
];

const COMPARING: &str = "checker kattis_checker tolerance ignore_case";
const ANSWERING: &str = "reference reference_time_limit";
const GENERATING: &str = "statement sample generator validator";

/// The shared options that a command uses, by their fields' names.
fn shared_options(command: &str) -> Vec<&'static str> {
    let groups: &[&str] = match command {
        "stress" | "bench" => &["puzzle solver jobs", ANSWERING, GENERATING, COMPARING],
        "suite" | "fuzz" | "audit" => &["puzzle jobs", ANSWERING, GENERATING, COMPARING],
        "shrink" => &["puzzle jobs statement sample validator", ANSWERING, COMPARING],
        "judge" => &["puzzle solver jobs", ANSWERING, COMPARING],
        "check" | "show" => &["puzzle", ANSWERING, COMPARING],
        "gen" => &["puzzle jobs", ANSWERING, GENERATING],
        "solve" => &["puzzle solver jobs", ANSWERING],
        "validate" => &["puzzle jobs validator"],
        "init" => &["statement reference"],
        _ => &[],
    };
    groups.iter().flat_map(|group| group.split(' ')).collect()
}

fn is_used(command: &str, option: &Arg) -> bool {
    match option.get_id().as_str() {
        "confine" | "no_confine" => !shared_options(command).is_empty(),
        "verbose" | "quiet" | "color" => command != "completions",
        name if option.is_global_set() => shared_options(command).contains(&name),
        "raw" => ["judge", "shrink", "audit"].contains(&command),
        "fresh" => ["stress", "shrink", "suite", "fuzz"].contains(&command),
        _ => true,
    }
}

fn fitted(command: &str, option: Arg) -> Arg {
    match (command, option.get_id().as_str()) {
        _ if !is_used(command, &option) => option.hide(true),
        (_, "help") => option.help("Print this help, or with -h its gist"),
        ("stress", "solver") => option.help("The built-in solvers to check, with commas between them; with --exec, the one that gives the right answers [default: all]"),
        ("bench", "solver") => option.help("The built-in solvers to time, with commas between them, or none [default: all]"),
        _ => option,
    }
}

/// The help for the first command among `arguments`, or for the whole program.
pub(super) fn render(mut program: Command, arguments: &[OsString]) -> StyledStr {
    program.build();
    let mut words = arguments.iter().skip(1).filter(|word| *word != "help");
    let is_short = arguments.iter().any(|word| word == "-h") || arguments.len() == 1;
    let Some(command) = words.find_map(|word| program.find_subcommand(word)).cloned() else {
        if is_short {
            return short_help::of_program(&program, GROUPS.iter().flat_map(|(_, names)| *names));
        }
        let template =
            format!("{{about}}\n\n{{usage-heading}} {USAGE}\n{}{{after-help}}", overview(&program));
        return program.help_template(template).render_help();
    };
    if is_short {
        return short_help::of_command(&command);
    }
    let name = command.get_name().to_owned();
    command.mut_args(|option| fitted(&name, option)).render_help()
}

fn overview(program: &Command) -> String {
    let bold = Style::new().bold();
    let heading = bold.underline();
    let mut text = String::new();
    for (job, names) in GROUPS {
        let _ = write!(text, "\n{heading}{job}:{heading:#}");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = write!(text, "\n  {bold}{:13}{bold:#}{about}", command.get_name());
        }
        text.push('\n');
    }
    text.trim_end().to_owned()
}
