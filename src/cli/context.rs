//! The options that every command takes, and what they decide.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::console;
use crate::harness::campaign::has_family;
use crate::harness::lineup::Entrant;
use crate::harness::ruling::Solved;
use crate::problems::registry::{Kind, Recognised, Registry, with_puzzle};
use crate::puzzle::Rules;
use crate::puzzle::reader::Reader;
use crate::testset::{Entry, Naming, TestSet};
use crate::text::{Input, ParseError};

const MAX_JOBS: usize = 1024;

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub(super) struct Shared {
    /// Which puzzle; optional where a file shows which it is
    #[arg(long, global = true, ignore_case = true,
        value_parser = PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name())).try_map(|name| Kind::named(&name).ok_or("no such puzzle")))]
    puzzle: Option<Kind>,
    /// reference, scalar or packed [default: packed]; stress and bench take a list [default: all]
    #[arg(long, global = true, value_name = "S", value_delimiter = ',')]
    solver: Vec<String>,
    /// Threads to use; never changes a result [default: every core]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub(super) struct Context {
    pub puzzle: Option<Kind>,
    pub solvers: Vec<String>,
    pub jobs: usize,
    registry: Registry,
}

/// A file that has been opened and recognised.
pub(super) struct Source<'a> {
    pub name: &'a str,
    pub input: Input<'a>,
    pub recognised: Recognised,
}

pub(super) fn located(name: &str, error: &ParseError) -> String {
    format!("{}:{error}", crate::text::printable(name.as_bytes()))
}

impl Context {
    pub fn new(Shared { puzzle, solver, jobs }: Shared, registry: Registry) -> Result<Self> {
        let jobs = jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        ensure!(jobs <= MAX_JOBS, "--jobs is at most {MAX_JOBS}");
        // A user's solver may recurse. If their `main` has made a pool already, that one serves.
        let _ =
            rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(64 << 20).build_global();
        let context = Self { puzzle, solvers: solver, jobs, registry };
        let mut lookups = context
            .puzzles()
            .into_iter()
            .map(|kind| with_puzzle!(kind, P => context.solver::<P>().map(drop)));
        if !lookups.clone().any(|found| found.is_ok()) {
            lookups.try_for_each(|found| found)?;
        }
        Ok(context)
    }

    /// The one chosen, or all.
    pub fn puzzles(&self) -> Vec<Kind> {
        self.puzzle.map_or(Kind::ALL.to_vec(), |kind| vec![kind])
    }

    /// Those of [`Self::puzzles`] that have the chosen solver and one of `families`, if any is named.
    pub fn puzzles_with(&self, families: &[String]) -> Result<Vec<Kind>> {
        let mut kinds = self.puzzles();
        kinds.retain(|&kind| with_puzzle!(kind, P => self.solver::<P>().is_ok()));
        let has = |kind: Kind, name: &String| with_puzzle!(kind, P => has_family::<P>(name));
        if let Some(name) = families.iter().find(|name| !kinds.iter().any(|&kind| has(kind, name)))
        {
            let of = self.puzzle.map_or(String::new(), |kind| format!(" of {}", kind.name()));
            bail!("there is no family `{name}`{of}; `mazebench gen --list` describes them");
        }
        kinds.retain(|&kind| families.is_empty() || families.iter().any(|name| has(kind, name)));
        Ok(kinds)
    }

    pub fn required_puzzle(&self, by: &str) -> Result<Kind> {
        let names: Vec<&str> = Kind::ALL.iter().map(|kind| kind.name()).collect();
        self.puzzle.with_context(|| format!("{by} needs --puzzle {}", names.join("|")))
    }

    /// The last one chosen, if the puzzle has them all; by default the fastest built-in.
    pub fn solver<P: Rules>(&self) -> Result<Entrant<P>> {
        let mut chosen: Vec<Entrant<P>> =
            self.solvers.iter().map(|name| self.registry.solver(name)).collect::<Result<_>>()?;
        chosen.pop().map_or_else(|| self.registry.solver(P::SOLVERS[P::SOLVERS.len() - 1].0), Ok)
    }

    pub fn wants<P>(&self, entrant: &Entrant<P>) -> bool {
        self.solvers.is_empty() || self.solvers.contains(&entrant.name)
    }

    /// The reference, then the chosen solvers or all the others.
    pub fn lineup<P: Rules>(&self) -> Vec<Entrant<P>> {
        let is_wanted = |(index, entrant): &(usize, Entrant<P>)| *index == 0 || self.wants(entrant);
        self.registry
            .lineup()
            .into_iter()
            .enumerate()
            .filter(is_wanted)
            .map(|(_, entrant)| entrant)
            .collect()
    }

    pub fn solve<'a, P: Rules>(&self, cases: &'a [P::Case]) -> Result<Solved<'a, P>> {
        Ok(Solved::by(&mut *(self.solver::<P>()?.make)(), cases))
    }

    /// Opens a file, recognises its puzzle, and hands it to `work`.
    pub fn open<T>(&self, entry: &Entry, work: impl FnOnce(Source) -> Result<T>) -> Result<T> {
        let mut opened =
            entry.source.open().map_err(|error| anyhow!("cannot read {}: {error}", entry.name))?;
        let mut input = opened.input();
        let recognised = Recognised::new(&mut input, self.puzzle)
            .map_err(|error| anyhow!(located(&entry.name, &error)))?;
        work(Source { name: &entry.name, input, recognised })
    }
}

impl Source<'_> {
    pub fn kind(&self) -> Kind {
        self.recognised.kind
    }

    /// Reads every case, and prints the warnings.
    pub fn cases<P: Rules>(self) -> Result<Vec<P::Case>> {
        let mut reader = Reader::<P>::new(self.input);
        let cases = reader
            .read_all()
            .map_err(|error| anyhow!(located(self.name, &self.recognised.explain(error))))?;
        reader.warnings.iter().for_each(|warning| console::warn(&located(self.name, warning)));
        Ok(cases)
    }
}

/// The tests under `paths`, or stdin if there are none. Paths that cannot be read are reported.
pub(super) fn find_tests(paths: &[PathBuf], naming: Naming) -> Result<TestSet> {
    if paths.is_empty() {
        return Ok(TestSet::find(&["-".into()], naming));
    }
    let mut set = TestSet::find(paths, naming);
    let last_error = if set.tests.is_empty() { set.errors.pop() } else { None };
    set.errors.iter().for_each(console::error);
    if set.tests.is_empty() {
        set.notes.iter().take(20).for_each(|note| console::warn(note));
        let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
        return Err(last_error.unwrap_or_else(|| {
            anyhow!(
                "found no tests in {}; inputs have names like 1.in, input1.txt or in/1",
                names.join(", ")
            )
        }));
    }
    Ok(set)
}
