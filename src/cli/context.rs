//! The options that every command takes.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::{Args, ColorChoice};

use super::console::Console;
use crate::config::registry::Registry;
use crate::config::{Choices, Setup};
use crate::exec::{Confinement, Exec, Origin};
use crate::report::render::document::Detail;
use crate::settings::Settings;
use crate::text::units;

const MAX_JOBS: usize = 1024;

#[derive(Args)]
#[command(next_help_heading = "The problem")]
pub(super) struct Shared {
    /// The problem: a problem.toml or its folder, a built-in puzzle (abbott, guard or robot), or none to read inputs as plain text [default: a built-in puzzle is recognised from the input files; a command that makes its own cases uses ./problem.toml, or the statement and samples beside the program]
    #[arg(long, global = true, value_name = "NAME|FILE|DIR")]
    puzzle: Option<PathBuf>,
    /// The built-in solver that gives the answers: reference, scalar or packed [default: packed]
    #[arg(long, global = true, value_name = "SOLVER", value_delimiter = ',')]
    solver: Vec<String>,
    /// How many things to run at once [default: every core]
    #[arg(long, short, visible_alias = "threads", global = true, value_name = "N", help_heading = None)]
    jobs: Option<NonZeroUsize>,
    /// Confine every program, as those from a folder, a zip or a package are
    #[arg(long, global = true, help_heading = "Running programs")]
    confine: bool,
    /// Confine no program, so that each runs with all your rights
    #[arg(long, global = true, help_heading = "Running programs")]
    no_confine: bool,
    #[command(flatten)]
    jury: JuryOptions,
    /// Print the whole report, and log builds, phases and repeated runs to stderr
    #[arg(long, short, global = true, help_heading = None)]
    verbose: bool,
    /// Print only the result, and errors
    #[arg(long, short, global = true, help_heading = None, overrides_with = "verbose")]
    quiet: bool,
    /// When to print in colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = None)]
    color: ColorChoice,
}

#[derive(Args)]
#[command(next_help_heading = "The problem")]
struct JuryOptions {
    /// A program that is right, however slow
    #[arg(long, global = true, value_name = "CMD")]
    reference: Option<OsString>,
    /// The reference's CPU time for one file [default: 10s]
    #[arg(long, global = true, value_name = "TIME", value_parser = units::positive_duration)]
    reference_time_limit: Option<Duration>,
    /// A sample input, a folder of tests, or Competitive Companion's JSON. If there is no description, the format is guessed from these. May be repeated
    #[arg(long, global = true, value_name = "PATH")]
    sample: Vec<PathBuf>,
    /// The problem's page, as text, Markdown, HTML or Competitive Companion's JSON, from which samples, limits and bounds are taken
    #[arg(long, global = true, value_name = "FILE")]
    statement: Option<PathBuf>,
    /// A program that prints a valid input, given a seed as its argument
    #[arg(long, global = true, value_name = "CMD")]
    generator: Option<OsString>,
    /// A program that reads an input, and exits with 0 or 42 if that is valid
    #[arg(long, global = true, value_name = "CMD")]
    validator: Option<OsString>,
    /// A testlib checker that judges outputs, run as CMD INPUT OUTPUT ANSWER
    #[arg(long, global = true, value_name = "CMD")]
    checker: Option<OsString>,
    /// A Kattis output validator that judges outputs
    #[arg(long, global = true, value_name = "CMD")]
    kattis_checker: Option<OsString>,
    /// Accept numbers that differ from the right ones by this much, absolutely or relatively
    #[arg(long, global = true, value_name = "X", value_parser = units::tolerance)]
    tolerance: Option<f64>,
    /// Accept an output in any letter case
    #[arg(long, global = true)]
    ignore_case: bool,
}

/// What a command starts from. It adds its own options to `choices`.
pub(super) struct Context<'a> {
    pub choices: Choices,
    pub registry: Registry,
    pub console: &'a Console,
}

impl Shared {
    pub fn console(&self) -> Console {
        let detail = match (self.quiet, self.verbose) {
            (true, _) => Detail::Result,
            (false, false) => Detail::Brief,
            (false, true) => Detail::Whole,
        };
        Console::start(detail, self.color)
    }

    pub fn into_choices(self) -> Result<Choices> {
        let Shared { puzzle, solver, jobs, confine, no_confine, jury, .. } = self;
        let confinement = match (confine, no_confine) {
            (true, true) => bail!("give --confine or --no-confine, and not both"),
            (true, false) => Some(Confinement::Everybody),
            (false, true) => Some(Confinement::Nobody),
            (false, false) => None,
        };
        let jobs = jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        ensure!(jobs <= MAX_JOBS, "--jobs is at most {MAX_JOBS}");
        let has_two_checkers = jury.checker.is_some() && jury.kattis_checker.is_some();
        ensure!(!has_two_checkers, "give --checker or --kattis-checker, and not both");
        let exec = |line: Option<OsString>| line.map(Exec::new);
        let flags = Settings {
            solvers: solver,
            reference: exec(jury.reference),
            reference_time_limit: jury.reference_time_limit,
            generator: exec(jury.generator),
            validator: exec(jury.validator),
            checker: exec(jury.checker),
            kattis_checker: exec(jury.kattis_checker),
            tolerance: jury.tolerance,
            ignore_case: jury.ignore_case,
            samples: jury.sample,
            statement: jury.statement,
            confinement,
            ..Settings::default()
        };
        Ok(Choices { puzzle, jobs, flags, ..Choices::default() })
    }
}

impl<'a> Context<'a> {
    pub fn new(shared: Shared, registry: Registry, console: &'a Console) -> Result<Self> {
        let choices = shared.into_choices()?;
        choices.flags.limits().confinement.check(&Origin::Named, console)?;
        Ok(Self { choices, registry, console })
    }

    /// If there are `programs` and the options name no problem, it is looked for beside them.
    pub fn require_problem_for(&mut self, programs: &[Exec]) -> Result<()> {
        self.choices.required_by = programs.first().map(|_| "--exec");
        self.choices.look_for_problem(programs, &self.registry, self.console)
    }

    /// Picks a seed if the user gave none, and says which.
    pub fn seed(&self, given: Option<u64>) -> u64 {
        given.unwrap_or_else(|| {
            // Small enough to type, and for JavaScript to read from a report.
            let seed = u64::from(rand::random::<u32>());
            self.console.remark(&format!("seed {seed}"));
            seed
        })
    }

    pub fn setup(&self) -> Result<Setup<'a>> {
        Setup::new(self.choices.clone(), self.registry.clone(), self.console)
    }
}
