//! Lets `judge` take the folder of saved failures, which several problems may share.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::identity::FUZZ;
use super::{ProblemIdentity, SavedFailure};
use crate::config::Setup;
use crate::described::Description;
use crate::exec::Exec;
use crate::problem::file;
use crate::settings::Settings;
use crate::system::files::folder_of;
use crate::system::interrupt::StopToken;
use crate::testset::TestFiles;
use crate::text::{Name, counted};

/// What the answer beside a saved input is worth.
#[derive(Clone)]
pub(crate) enum SavedAnswer {
    /// It may be missing, for a crash on an input that is too large for the reference.
    Good,
    /// It came from this reference, which has changed since, and nothing can give a new one.
    Stale(String),
}

/// Leaves out of `tests` the saved failures of other problems, and chooses the problem of the rest
/// if the user has not. A file among the `named` paths always stays. Gives the saved inputs that
/// are left.
pub(crate) fn select_for_judging(
    setup: &mut Setup,
    tests: &mut Vec<TestFiles>,
    named: &[PathBuf],
    exec: Option<&Exec>,
) -> Result<HashMap<PathBuf, SavedAnswer>> {
    let origin_of = |test: &TestFiles| {
        let path = test.input.source.path()?;
        let is_input = path.ends_with("minimal.in") || path.ends_with("original.in");
        let saved = is_input.then(|| SavedFailure::at(folder_of(path)))??;
        Some((path.clone(), saved.record.origin))
    };
    let mut saved: Vec<(PathBuf, ProblemIdentity)> = tests.iter().filter_map(origin_of).collect();
    if saved.is_empty() {
        return Ok(HashMap::new());
    }
    setup.choose_description_here(&|described| {
        let here = ProblemIdentity::of_run(described, &**described.problem(), exec);
        saved.iter().any(|(_, origin)| here.owns(origin))
    })?;
    let wanted = wanted_problems(setup, &saved, exec);
    let is_named =
        |path: &PathBuf| named.iter().any(|each| each == path || each == folder_of(path));
    let is_foreign = |(path, origin): &mut (PathBuf, ProblemIdentity)| {
        !is_named(path) && !wanted.iter().any(|wanted| wanted == origin || wanted.owns(origin))
    };
    let foreign: HashSet<PathBuf> =
        saved.extract_if(.., is_foreign).map(|(path, _)| path).collect();
    tests.retain(|test| test.input.source.path().is_none_or(|path| !foreign.contains(path)));
    ensure!(!tests.is_empty(), "none of the saved failures is of this problem");
    if !foreign.is_empty() {
        let inputs = counted(foreign.len(), "saved input");
        setup.observer.note(&format!("left out {inputs} of other problems or of `fuzz`"));
    }
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    saved.sort_by_cached_key(|(path, _)| age(path));
    if saved.len() == tests.len() {
        if setup.chosen.is_none() {
            adopt_problem(setup, &saved)?;
        }
        // A replay names one file, and has all the options that it needs.
        let is_replay = saved.iter().all(|(path, _)| named.contains(path));
        let own =
            saved.iter().find(|(_, origin)| exec.is_some_and(|exec| origin.is_of_program(exec)));
        if let Some((_, origin)) = own.filter(|_| !is_replay) {
            adopt_terms(setup, origin.terms.settings());
        }
    }
    let unnamed: HashSet<&PathBuf> =
        saved.iter().map(|(path, _)| path).filter(|path| !is_named(path)).collect();
    leave_out_invalid(setup, tests, &unnamed)?;
    let saved: HashSet<PathBuf> = saved.into_iter().map(|(path, _)| path).collect();
    let appraised = tests.iter_mut().filter_map(|test| {
        let path = saved.get(test.input.source.path()?)?;
        Some((path.clone(), drop_stale_answer(setup, test, &SavedFailure::at(folder_of(path))?)))
    });
    Ok(appraised.collect())
}

/// The reference may have been the wrong one of the two programs, and have been mended.
fn drop_stale_answer(setup: &Setup, test: &mut TestFiles, saved: &SavedFailure) -> SavedAnswer {
    match &setup.settings.reference {
        Some(reference) if saved.record.origin.has_other_reference(reference) => test.answer = None,
        Some(_) => {}
        None => {
            if let Some(reference) = saved.edited_reference().filter(|_| test.answer.is_some()) {
                test.answer = None;
                return SavedAnswer::Stale(reference);
            }
        }
    }
    SavedAnswer::Good
}

/// The problem that the user chose, or else those on which the program or the reference was
/// used, or else all.
fn wanted_problems(
    setup: &Setup,
    saved: &[(PathBuf, ProblemIdentity)],
    exec: Option<&Exec>,
) -> Vec<ProblemIdentity> {
    let mut origins: Vec<ProblemIdentity> =
        saved.iter().map(|(_, origin)| origin.clone()).collect();
    origins.retain(|origin| origin.puzzle != FUZZ || origin.description.is_some());
    if let Some(problem) = &setup.chosen {
        let chosen = ProblemIdentity::of_run(setup, &**problem, exec);
        if !chosen.is_bare() {
            return vec![chosen];
        }
        origins.retain(ProblemIdentity::is_bare);
    }
    let mut narrow = |is_wanted: &dyn Fn(&ProblemIdentity) -> bool| {
        if origins.iter().any(is_wanted) {
            origins.retain(is_wanted);
        }
    };
    if let Some(reference) = &setup.settings.reference {
        narrow(&|origin| origin.has_reference(reference));
    }
    if let Some(exec) = exec {
        narrow(&|origin| origin.is_of_program(exec));
    }
    origins
}

/// `saved` has the newest first. The stored description is only parsed, so no program that a folder names is ever run.
fn adopt_problem(setup: &mut Setup, saved: &[(PathBuf, ProblemIdentity)]) -> Result<()> {
    let origins = || saved.iter().map(|(_, origin)| origin);
    if origins().all(|origin| origin.description.is_none() && !origin.is_bare()) {
        return Ok(());
    }
    let (_, newest) = &saved[0];
    let is_alike = |origin: &ProblemIdentity| {
        origin == newest || newest.owns(origin) || newest.has_same_reference(origin)
    };
    ensure!(
        origins().all(is_alike),
        "the saved failures are of several problems; choose one with --puzzle or --reference, or name one failure's folder"
    );
    ensure!(
        setup.settings.has_checker() || !newest.has_checker,
        "the saved failures were judged by a checker; give --puzzle or --checker as you did then"
    );
    let mut keys = Settings {
        tolerance: newest.tolerance,
        ignore_case: newest.ignore_case,
        ..Settings::default()
    };
    let problem = match &newest.description {
        Some(text) => {
            let description = Description::parse(text, Path::new(""))
                .map_err(|mistake| anyhow!("the saved description is damaged: {mistake}"))?;
            keys.time_limit = description.settings.time_limit;
            keys.memory_limit = description.settings.memory_limit;
            keys.stack_limit = description.settings.stack_limit;
            description.problem(&newest.puzzle, &setup.settings.clone().overriding(keys.clone()))
        }
        None => setup.bare_problem(),
    };
    setup.chosen = Some(problem);
    setup.add(keys);
    Ok(())
}

fn adopt_terms(setup: &mut Setup, terms: Settings) {
    let before = setup.choices.flags.arguments().spelled();
    setup.add_earlier_flags(terms);
    let now = setup.choices.flags.arguments().spelled();
    if now != before {
        setup.observer.note(&format!(
            "running the program as when it last failed: {}",
            now.join(" ").shown()
        ));
    }
}

/// The rules may have been corrected since an input was saved.
fn leave_out_invalid(
    setup: &Setup,
    tests: &mut Vec<TestFiles>,
    saved: &HashSet<&PathBuf>,
) -> Result<()> {
    let count = tests.len();
    for test in std::mem::take(tests) {
        if !test.input.source.path().is_some_and(|path| saved.contains(path))
            || is_valid(setup, &test)?
        {
            tests.push(test);
        }
    }
    ensure!(
        !tests.is_empty(),
        "no saved input is valid; to judge one all the same, name its folder"
    );
    if tests.len() < count {
        setup.observer.note(&format!(
            "left out {} that the rules do not allow",
            counted(count - tests.len(), "saved input")
        ));
    }
    Ok(())
}

fn is_valid(setup: &Setup, test: &TestFiles) -> Result<bool> {
    let Ok(loaded) = setup.load_input(&test.input) else { return Ok(false) };
    let cases = file::read_in_order(&*loaded.problem, &loaded.text)?;
    setup.jury(&loaded.problem)?.is_valid(&cases, StopToken::INTERRUPT)
}
