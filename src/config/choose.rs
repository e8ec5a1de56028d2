//! Finds the problem that `--puzzle` and the other options stand for.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::Choices;
use super::draft::draft_from;
use super::registry::Registry;
use super::samples::{built_in_puzzle, find_samples, readable_cases};
use crate::described::Description;
use crate::described::bare::{self, Bare};
use crate::problem::Problem;
use crate::problem::guesses::Guesses;
use crate::settings::Settings;
use crate::system::files::folder_of;
use crate::system::observer::Observer;
use crate::testset::{Entry, TestFiles, is_package};
use crate::text::{Name, decoded, tidied};

pub(super) const DESCRIPTION_FILE: &str = "problem.toml";

pub(super) struct Chosen {
    pub problem: Option<Arc<dyn Problem>>,
    /// The flags, and the description's keys where no flag overrides them.
    pub settings: Settings,
    pub source: Option<DescriptionSource>,
}

/// Where a described problem came from.
pub(crate) struct DescriptionSource {
    pub text: String,
    pub marked_guesses: Vec<String>,
    pub guesses: Arc<Guesses>,
    /// None if it was drafted from samples for this run.
    pub path: Option<PathBuf>,
    /// Drafting it for this run took so long, apart from building the reference.
    pub drafting: Duration,
}

pub(super) fn bare_problem(settings: &Settings) -> Arc<dyn Problem> {
    Arc::new(Bare { name: bare::NAME.to_owned(), has_validator: settings.validator.is_some() })
}

/// Whether the working directory has a description.
pub(crate) fn has_description_here() -> bool {
    Path::new(DESCRIPTION_FILE).is_file()
}

pub(super) fn note_description_here(observer: &dyn Observer) {
    observer.note(&format!("using ./{DESCRIPTION_FILE}"));
}

pub(super) fn choose(
    choices: &Choices,
    registry: &Registry,
    observer: &dyn Observer,
) -> Result<Chosen> {
    let flags = &choices.flags;
    let plain = |problem: Option<Arc<dyn Problem>>| {
        Ok(Chosen { problem, settings: flags.clone(), source: None })
    };
    let names = registry.names().join("|");
    if let Some(puzzle) = &choices.puzzle {
        let name = puzzle.shown();
        return match registry.named(&name) {
            Some(problem) => plain(Some(Arc::clone(problem))),
            None if name.eq_ignore_ascii_case(bare::NAME) => plain(Some(bare_problem(flags))),
            None if puzzle.exists() || name == "-" => load(puzzle, flags),
            None => bail!(
                "there is no puzzle or file `{name}`; --puzzle takes {names}, a description, its folder, or {}",
                bare::NAME
            ),
        };
    }
    if choices.required_by.is_some() && has_description_here() {
        note_description_here(observer);
        return load(Path::new(DESCRIPTION_FILE), flags);
    }
    if choices.has_only_samples() {
        if let Some(puzzle) = built_in_puzzle(flags, registry)? {
            observer.note(&format!(
                "the statement's samples are of the built-in puzzle {}",
                puzzle.name()
            ));
            return plain(Some(Arc::clone(puzzle)));
        }
        return drafted(flags, &find_samples(flags)?, observer);
    }
    match choices.required_by {
        None => plain(None),
        Some(_) if flags.generator.is_some() => plain(Some(bare_problem(flags))),
        Some(by) => bail!(
            "{by} needs a problem: --puzzle {names} or a description, or --reference with a --statement, a --sample or a --generator"
        ),
    }
}

/// Whether `--puzzle` names a package that has no description of ours.
pub(super) fn names_package(path: &Path, registry: &Registry) -> bool {
    registry.named(&path.shown()).is_none()
        && is_package(path)
        && !path.join(DESCRIPTION_FILE).is_file()
}

pub(super) fn drafted(
    flags: &Settings,
    tests: &[TestFiles],
    observer: &dyn Observer,
) -> Result<Chosen> {
    let (text, drafting) = draft_from(tests, flags, observer)?;
    observer.note("the problem is a draft; `mazebench init` shows its guesses");
    let chosen = described(text, None, flags)?;
    let source = chosen.source.map(|source| DescriptionSource { drafting, ..source });
    Ok(Chosen { source, ..chosen })
}

fn load(path: &Path, flags: &Settings) -> Result<Chosen> {
    let path = if path.is_dir() { path.join(DESCRIPTION_FILE) } else { path.to_owned() };
    let bytes = tidied(&decoded(&Entry::named(&path).load()?));
    let text = String::from_utf8(bytes)
        .ok()
        .with_context(|| format!("{} is not UTF-8 text; save it as that", path.shown()))?;
    described(text, Some(path), flags)
}

fn described(text: String, path: Option<PathBuf>, flags: &Settings) -> Result<Chosen> {
    let file = path.as_deref().unwrap_or(Path::new(DESCRIPTION_FILE));
    // A pipe is in no folder of its own.
    let folder = if file.is_file() { folder_of(file) } else { Path::new(".") };
    let description = Description::parse(&text, folder)
        .map_err(|mistake| anyhow!("{}:{mistake}", file.shown()))?;
    let settings = flags.clone().overriding(description.settings.clone());
    let folder_name =
        dunce::canonicalize(folder).ok().and_then(|real| Some(real.file_name()?.shown()));
    let name = folder_name.filter(|_| path.is_some()).unwrap_or_else(|| "draft".to_owned());
    let problem = description.problem(&name, &settings);
    let (reader, sources) = (Arc::clone(&problem), settings.clone());
    let read_samples = move || readable_cases(&*reader, &sources);
    let guesses =
        Arc::new(description.guesses(problem.name(), settings.word_rules(), read_samples));
    let marked_guesses = description.marked_guesses(settings.has_checker());
    Ok(Chosen {
        problem: Some(problem),
        settings,
        source: Some(DescriptionSource {
            text,
            marked_guesses,
            guesses,
            path,
            drafting: Duration::ZERO,
        }),
    })
}
