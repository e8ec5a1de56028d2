//! Turns what the user chose into problems, juries and programs.

mod choose;
pub(crate) mod draft;
pub(crate) mod inputs;
mod nearby;
pub(crate) mod outputs;
mod package;
pub(crate) mod registry;
mod replay;
pub(crate) mod samples;
pub(crate) mod submissions;
mod tools;
mod unpack;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::Xxh3;

pub(crate) use self::choose::has_description_here;
use self::choose::{Chosen, DescriptionSource, bare_problem, choose};
use self::registry::Registry;
pub(crate) use self::replay::Replay;
use crate::exec::{BackgroundBuild, Limits, Start, Tool};
use crate::jury::oracle::{Oracle, ProgramOracle, SolverOracle};
use crate::jury::{CheckerProgram, Jury, JurySettings, TimeLimitSource, Validator, Validity};
use crate::problem::Problem;
use crate::problem::generation::GENERATOR_FAMILY;
use crate::problem::solver::{Role, SolverEntry};
use crate::problem::words::WordRules;
use crate::report::{Digest, ProblemRecord};
use crate::settings::Settings;
use crate::system::budget::Budget;
use crate::system::clock::Clock;
use crate::system::observer::Observer;
use crate::system::parallel;
use crate::system::temporary::Temporary;

/// The command line, as far as it is about the problem and the jury.
#[derive(Clone, Default)]
pub(crate) struct Choices {
    pub puzzle: Option<PathBuf>,
    /// The command or option that cannot do without a problem, if there is one.
    pub required_by: Option<&'static str>,
    /// The command allows programs to start as warm as this.
    pub start: Start,
    /// Other people's programs are judged, and a file that nobody named may have come with them.
    pub has_class: bool,
    pub jobs: usize,
    pub flags: Settings,
    pub clock: &'static dyn Clock,
}

impl Choices {
    /// Whether samples or a statement are all that the options say about the problem's inputs.
    pub fn has_only_samples(&self) -> bool {
        let has_samples = !self.flags.samples.is_empty() || self.flags.statement.is_some();
        self.puzzle.is_none() && self.flags.generator.is_none() && has_samples
    }

    /// The package that `--puzzle` names, unless it has a description of ours.
    pub fn package(&self, registry: &Registry) -> Option<&PathBuf> {
        self.puzzle.as_ref().filter(|path| choose::names_package(path, registry))
    }

    /// Lays `lower` settings under the flags.
    pub fn add(&mut self, lower: Settings) {
        self.flags = std::mem::take(&mut self.flags).overriding(lower);
    }

    fn limits(&self, settings: &Settings) -> Limits {
        let limits = settings.limits();
        Limits { start: limits.start.min(self.start), ..limits }
    }
}

pub(crate) struct Setup<'a> {
    pub observer: &'a dyn Observer,
    pub registry: Registry,
    pub choices: Choices,
    /// None if each file is to show which puzzle it is.
    pub chosen: Option<Arc<dyn Problem>>,
    /// For the program under test.
    pub limits: Limits,
    pub generator: Option<Arc<Tool>>,
    /// The flags, and the description's keys where no flag overrides them.
    pub settings: Settings,
    pub description: Option<DescriptionSource>,
    reference: Option<Arc<Tool>>,
    validators: Vec<Validator>,
    /// Those of `validators` that this machine can run, once that is known.
    usable_validators: OnceLock<Vec<Validator>>,
    checker: Option<CheckerProgram>,
    /// Before `unpacked`, whose folders they read.
    early_builds: Vec<BackgroundBuild<()>>,
    /// The folders of programs that came out of zips and packages.
    unpacked: Mutex<Vec<Temporary>>,
}

impl<'a> Setup<'a> {
    pub fn new(choices: Choices, registry: Registry, observer: &'a dyn Observer) -> Result<Self> {
        parallel::start(choices.jobs)?;
        let package = choices.package(&registry).cloned();
        let Chosen { problem: chosen, settings, source } = match package {
            Some(_) => Chosen { problem: None, settings: choices.flags.clone(), source: None },
            None => choose(&choices, &registry, observer)?,
        };
        let mut setup = Self {
            observer,
            registry,
            choices,
            chosen,
            limits: Limits::default(),
            generator: None,
            settings: Settings::default(),
            description: source,
            reference: None,
            validators: Vec::new(),
            usable_validators: OnceLock::new(),
            checker: None,
            early_builds: Vec::new(),
            unpacked: Mutex::default(),
        };
        setup.add(settings);
        setup.add(samples::settings_of(&samples::read_statement(&setup.settings)?));
        if let Some(package) = package {
            setup.adopt_as_problem(&package)?;
        }
        setup.check_solver_names()?;
        Ok(setup)
    }

    /// Lays `lower` settings under those that are in force.
    pub fn add(&mut self, lower: Settings) {
        self.settings = std::mem::take(&mut self.settings).overriding(lower);
        self.limits = self.choices.limits(&self.settings);
        self.make_tools();
    }

    fn check_solver_names(&self) -> Result<()> {
        let problems = self.problems();
        if problems.iter().any(|problem| self.chosen_solvers(&**problem).is_ok()) {
            return Ok(());
        }
        self.chosen_solvers(&*problems[0]).map(drop)
    }

    /// Whether the user gave a program or an option that only another problem would need.
    pub fn has_own_jury(&self) -> bool {
        self.tools().next().is_some() || self.settings.word_rules() != WordRules::default()
    }

    /// The problem that reads files as no puzzle.
    pub fn bare_problem(&self) -> Arc<dyn Problem> {
        bare_problem(&self.settings)
    }

    /// Lays an earlier run's settings, which name no program, between the flags and the rest.
    pub fn add_earlier_flags(&mut self, earlier: Settings) {
        self.choices.add(earlier);
        let rest = std::mem::replace(&mut self.settings, self.choices.flags.clone());
        self.add(rest);
    }

    /// The one chosen, or all the puzzles.
    pub fn problems(&self) -> Vec<Arc<dyn Problem>> {
        match &self.chosen {
            Some(problem) => vec![Arc::clone(problem)],
            None => self.registry.all().to_vec(),
        }
    }

    /// For a command whose choices say that it requires one.
    pub fn problem(&self) -> &Arc<dyn Problem> {
        self.chosen.as_ref().expect("a required problem has been chosen")
    }

    /// Those of [`Self::problems`] that have the chosen solvers, and one of `families` if any is
    /// named.
    pub fn problems_with(&self, families: &[String]) -> Result<Vec<Arc<dyn Problem>>> {
        let has = |problem: &Arc<dyn Problem>, name: &String| {
            problem.has_family(name) || name == GENERATOR_FAMILY && self.generator.is_some()
        };
        let mut problems = self.problems();
        problems.retain(|problem| self.chosen_solvers(&**problem).is_ok());
        for name in families {
            let of = self
                .chosen
                .as_ref()
                .map_or(String::new(), |chosen| format!(" of {}", chosen.name()));
            ensure!(
                problems.iter().any(|problem| has(problem, name)),
                "there is no family `{name}`{of}; `mazebench gen --list` describes them"
            );
        }
        problems.retain(|problem| {
            families.is_empty() || families.iter().any(|name| has(problem, name))
        });
        Ok(problems)
    }

    /// What `--solver` selects, in the order of the problem's solvers. By default that is all but
    /// the kernels.
    pub fn chosen_solvers(&self, problem: &dyn Problem) -> Result<Vec<SolverEntry>> {
        let names = &self.settings.solvers;
        for name in names {
            problem.solvers_named(name)?;
        }
        let is_chosen = |solver: &&SolverEntry| match names[..] {
            [] => solver.role != Role::Kernel,
            _ => names.contains(&solver.name),
        };
        Ok(problem.solvers().iter().filter(is_chosen).cloned().collect())
    }

    /// Whether `solve` runs a solver, and not a reference program.
    pub fn solves_in_process(&self) -> bool {
        let has_solvers = self.chosen.as_ref().is_none_or(|problem| problem.own_solver().is_some());
        has_solvers && (self.reference.is_none() || !self.settings.solvers.is_empty())
    }

    /// The solver that `solve` runs.
    pub fn solver(&self, problem: &dyn Problem) -> Result<SolverEntry> {
        let solver = match self.settings.solvers.last() {
            Some(name) => problem.solvers_named(name)?.pop(),
            None => problem.own_solver(),
        };
        solver.cloned().with_context(|| format!("{} has no solver", problem.name()))
    }

    /// Makes a jury that takes its answers from `--solver`, if that is given.
    pub fn jury(&self, problem: &Arc<dyn Problem>) -> Result<Jury> {
        let mut settings = self.jury_settings();
        if let Some(name) = self.settings.solvers.last() {
            // Ours comes first, so a user's solver never becomes the jury by taking its name.
            let solver = problem.solvers_named(name)?[0].clone();
            let (problem, time_per_case) = (Arc::clone(problem), self.limits.wall_time());
            settings.oracle = Some(Arc::new(SolverOracle { problem, solver, time_per_case }));
        }
        Jury::new(problem, settings).with_validator_flags(&self.settings.checker_flags)
    }

    /// Makes one for a command in which `--solver` names what is tested, and not who judges.
    pub fn jury_of_solvers(&self, problem: &Arc<dyn Problem>) -> Jury {
        Jury::new(problem, self.jury_settings())
    }

    fn jury_settings(&self) -> JurySettings {
        let oracle = |tool: Arc<Tool>| Arc::new(ProgramOracle(tool)) as Arc<dyn Oracle>;
        JurySettings {
            oracle: self.reference.clone().map(oracle),
            generator: self.generator.clone(),
            checker: self.checker.clone(),
            word_rules: self.settings.word_rules(),
            lenient: self.settings.lenient,
            validity: Validity::new(self.validators().to_vec(), self.settings.discard.clone()),
            guesses: self
                .description
                .as_ref()
                .map(|source| Arc::clone(&source.guesses))
                .unwrap_or_default(),
            limits: self.limits.clone(),
            time_limit: match (self.choices.flags.time_limit, self.settings.time_limit) {
                (Some(_), _) => TimeLimitSource::Typed,
                (None, None) if self.is_of_package() => TimeLimitSource::Unknown,
                (None, _) => TimeLimitSource::Problem,
            },
        }
    }

    fn is_of_package(&self) -> bool {
        self.choices.package(&self.registry).is_some()
    }

    /// Starts a budget of this `length`, or an endless one.
    pub fn budget(&self, length: impl Into<Option<Duration>>) -> Budget {
        Budget::new(self.choices.clock, length)
    }

    /// What a report keeps of a problem that has no solver of its own.
    pub fn record(&self) -> Option<ProblemRecord> {
        let problem = self.chosen.as_ref()?;
        if self.jury_of_solvers(problem).is_built_in() {
            return None;
        }
        let mut hash = Xxh3::new();
        for path in self.tools().flat_map(|tool| tool.exec().files()) {
            hash.update(&std::fs::read(path).unwrap_or_default());
        }
        Some(ProblemRecord {
            name: problem.name().to_owned(),
            reference: self.reference.as_ref().map(|reference| reference.name().to_owned()),
            fingerprint: Digest(hash.digest()),
            description: self.description.as_ref().map(|source| source.text.clone()),
            guesses: self
                .description
                .as_ref()
                .map(|source| source.marked_guesses.clone())
                .unwrap_or_default(),
        })
    }
}
