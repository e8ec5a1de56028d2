//! The command line: a file per command. Only this module prints.

mod audit;
mod bench;
mod check;
mod console;
mod context;
mod conventions;
mod fuzz;
mod generate;
mod help;
mod init;
mod judge;
mod options;
mod report;
mod reporting;
mod short_help;
mod shorthand;
mod show;
mod shrink;
mod signals;
mod solve;
mod status;
mod stress;
mod suite;
mod validate;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use self::context::{Context, Shared};
use self::status::Status;
use crate::config::registry::Registry;
use crate::problem::{Puzzle, Solver};
use crate::system::files::is_closed_pipe;
use crate::system::{interrupt, parallel, temporary};

/// The whole command line, with any solvers and puzzles of your own beside the built-in ones.
///
/// ```no_run
/// # use mazebench::{App, Solver, robot::{Case, Programs, Robot}};
/// struct Pessimist;
///
/// impl Solver<Robot> for Pessimist {
///     fn solve(&mut self, _: &Case) -> Option<Programs> {
///         None
///     }
/// }
///
/// fn main() -> std::process::ExitCode {
///     App::new().solver("pessimist", || Pessimist).run()
/// }
/// ```
#[derive(Default)]
pub struct App {
    registry: Registry,
}

impl App {
    /// The command line with the built-in solvers only.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a puzzle, which `--puzzle` then takes by its name. `stress`, `bench`, `fuzz`, `solve`,
    /// `judge`, `gen`, `check`, `validate` and `shrink` work on it.
    #[must_use]
    pub fn puzzle<P: Puzzle>(mut self) -> Self {
        self.registry.add_puzzle::<P>();
        self
    }

    /// Adds a solver that `stress` checks, `bench` times and `--solver NAME` selects. `make` is
    /// called whenever a thread needs a fresh one. Its answers may be any right ones.
    #[must_use]
    pub fn solver<P: Puzzle, S: Solver<P> + 'static>(
        mut self,
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        self.registry.add_solver::<P>(name, Arc::new(move |_| Box::new(make())));
        self
    }

    /// Runs the command that the process's arguments name, and gives the exit status.
    ///
    /// Call it first thing in `main`: to run programs, the process starts a copy of itself.
    pub fn run(self) -> ExitCode {
        // Windows's shells leave patterns such as `shard-*.json` to the program.
        let arguments: Vec<OsString> = wild::args_os().collect();
        if let Some(status) = crate::exec::serve_if_launcher(&arguments) {
            return status;
        }
        parallel::with_large_stack(|| self.run_command(&arguments))
    }

    fn run_command(self, arguments: &[OsString]) -> ExitCode {
        let parsed = conventions::parse::<Cli>(arguments);
        if parsed.is_err()
            && let Some(arguments) = shorthand::with_command(arguments, Cli::command())
        {
            return self.run_command(&arguments);
        }
        let status = match parsed {
            Ok(cli) => cli.run(self.registry, arguments),
            Err(error) if error.kind() == ErrorKind::DisplayHelp => {
                let help = help::render(Cli::command(), arguments);
                console::print(&help.ansi().to_string()).map_or(Status::UNUSABLE, |()| Status::FINE)
            }
            Err(_) if arguments.len() == 1 => {
                console::tell(&help::render(Cli::command(), arguments).to_string());
                Status::UNUSABLE
            }
            Err(error) => {
                let _ = error.print();
                let command =
                    Cli::command().ignore_errors(true).try_get_matches_from(arguments).ok();
                match command.as_ref().and_then(|matches| matches.subcommand_name()) {
                    _ if !error.use_stderr() => Status::FINE,
                    Some("check") => check::JURY_FAULT,
                    _ => Status::UNUSABLE,
                }
            }
        };
        temporary::remove_all();
        ExitCode::from(if interrupt::requested() { Status::INTERRUPTED.0 } else { status.0 })
    }
}

/// Finds the bug in a solution to a maze or grid problem, and says why it is wrong. It also judges
/// programs, builds tests and compares speed. It works on your own problem, and on three that are
/// built in: Abbott's Revenge (abbott), the hall monitors (guard) and Robot Navigation (robot).
#[derive(Parser)]
#[command(
    name = "mazebench",
    version,
    max_term_width = 100,
    after_help = "Example:\n  mazebench sol.cpp brute.cpp\n\n\
    `mazebench <COMMAND> --help` lists a command's options, and `mazebench --version` gives the version.\n\
    The exit status is 0 if all is well, 1 if a failure was found, 2 for a mistake in the options or an \
    unreadable file, 3 if the run could not decide, and 130 after Ctrl-C."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

macro_rules! example {
    ($($line:literal),+) => { concat!("Example:", $("\n  mazebench ", $line),+) };
}

#[derive(Subcommand)]
enum Command {
    /// Answer inputs with a built-in solver or your reference
    #[command(after_help = example!("solve sample.in", "solve tests --out answers"))]
    Solve(solve::Options),
    /// Generate valid inputs
    #[command(after_help = example!("gen --puzzle robot --family maze --size 9x21 --count 3", "gen --list"))]
    Gen(generate::Options),
    /// Search for a case on which a program fails, and shrink it
    #[command(after_help = example!("stress sol.cpp brute.cpp", "stress sol.cpp --puzzle robot --fix", "stress sol.cpp brute.cpp --slowest --time 30s", "stress --cases 100000 --seed 1"))]
    Stress(stress::Options),
    /// Draft a problem.toml from a statement or samples
    #[command(after_help = example!("init --reference brute.cpp --out problem.toml", "init sample.in"))]
    Init(init::Options),
    /// Shrink an input on which a program is known to fail
    #[command(after_help = example!("shrink big.in sol.cpp brute.cpp", "shrink big.in --exec ./sol"))]
    Shrink(shrink::Options),
    /// Run a program or a class on tests, or check the answer files
    #[command(after_help = example!("judge tests.zip sol.py", "judge tests --submissions class --csv scores.csv", "judge tests"))]
    Judge(judge::Options),
    /// Check one output, as a testlib or Kattis checker does
    #[command(after_help = example!("check 1.in my.out 1.ans", "check --kattis 1.in 1.ans feedback/ < my.out"))]
    Check(check::Options),
    /// Check that inputs keep the problem's format and limits
    #[command(after_help = example!("validate tests", "validate --kattis --puzzle guard < 1.in"))]
    Validate(validate::Options),
    /// Write up to 40 tests that reach limits and reject wrong programs
    #[command(after_help = example!("suite --reference brute.cpp --statement statement.txt --out tests", "suite --puzzle guard --out problem", "suite --puzzle problem.toml --wrong wrong --kattis --out maze"))]
    Suite(suite::Options),
    /// List the wrong programs and the limits that a test set misses
    #[command(after_help = example!("audit tests", "audit tests --puzzle problem.toml --wrong wrong --mutants"))]
    Audit(audit::Options),
    /// Rank programs by speed, and show how their time grows
    #[command(after_help = example!("bench old.cpp new.cpp", "bench tests old.cpp new.cpp", "bench --baseline saved.json --threshold 10"))]
    Bench(bench::Options),
    /// Give a program damaged and oddly saved files, to find crashes
    #[command(after_help = example!("fuzz sol.cpp", "fuzz sol.cpp --puzzle robot --time 1m"))]
    Fuzz(fuzz::Options),
    /// Draw a case with the right answer, or with a program's output
    #[command(after_help = example!("show sample.in --case 2", "show 1.in --output my.out --svg wrong.svg"))]
    Show(show::Options),
    /// Merge reports that --json saved, and print or convert them
    #[command(after_help = example!("report shard-*.json --html report.html --junit report.xml"))]
    Report(report::Options),
    /// Print a script that completes these commands in your shell
    #[command(after_help = example!("completions fish > ~/.config/fish/completions/mazebench.fish"))]
    Completions {
        /// The shell to write them for
        shell: clap_complete::Shell,
    },
}

impl Cli {
    fn run(self, registry: Registry, arguments: &[OsString]) -> Status {
        let on_error =
            if let Command::Check(_) = self.command { check::JURY_FAULT } else { Status::UNUSABLE };
        let console = self.shared.console();
        let context = shorthand::refuse_web_addresses(arguments)
            .and_then(|()| signals::install())
            .and_then(|()| Context::new(self.shared, registry, &console));
        context.and_then(|context| self.command.run(context)).unwrap_or_else(|error| {
            if is_closed_pipe(&error) {
                return Status::FINE;
            }
            console::error(&error);
            on_error
        })
    }
}

impl Command {
    fn run(self, context: Context) -> Result<Status> {
        match self {
            Self::Solve(options) => solve::run(context, &options),
            Self::Gen(options) => generate::run(context, &options),
            Self::Stress(options) => stress::run(context, &options),
            Self::Init(options) => init::run(context, &options),
            Self::Shrink(options) => shrink::run(context, &options),
            Self::Judge(options) => judge::run(context, &options),
            Self::Check(options) => check::run(context, &options),
            Self::Validate(options) => validate::run(context, &options),
            Self::Suite(options) => suite::run(context, &options),
            Self::Audit(options) => audit::run(context, &options),
            Self::Bench(options) => bench::run(context, &options),
            Self::Fuzz(options) => fuzz::run(context, &options),
            Self::Show(options) => show::run(context, &options),
            Self::Report(options) => report::run(&context, &options),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "mazebench", &mut script);
                console::print(&String::from_utf8_lossy(&script)).map(|()| Status::FINE)
            }
        }
    }
}
