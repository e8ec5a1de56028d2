//! Lets `judge` take the folder of saved failures, which several problems may share.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::origin::FUZZ;
use super::{Origin, SavedFailure};
use crate::exec::Exec;
use crate::harness::setup::Setup;
use crate::problems::described::Description;
use crate::problems::settings::Settings;
use crate::system::files::folder_of;
use crate::testset::Test;
use crate::text::counted;

/// Leaves out of `tests` the saved failures of other problems, and chooses the problem of the rest
/// if the user has not. A file among the `named` paths always stays. Gives the saved inputs that
/// are left.
pub(crate) fn select_for_judging(
    setup: &mut Setup,
    tests: &mut Vec<Test>,
    named: &[PathBuf],
    exec: Option<&Exec>,
) -> Result<HashSet<PathBuf>> {
    let origin_of = |test: &Test| {
        let path = test.input.source.path()?;
        let is_input = path.ends_with("minimal.in") || path.ends_with("original.in");
        let saved = is_input.then(|| SavedFailure::at(folder_of(path)))??;
        Some((path.clone(), saved.record.origin))
    };
    let mut saved: Vec<(PathBuf, Origin)> = tests.iter().filter_map(origin_of).collect();
    if saved.is_empty() {
        return Ok(HashSet::new());
    }
    let wanted = wanted_problems(setup, &saved, exec);
    let is_named =
        |path: &PathBuf| named.iter().any(|each| each == path || each == folder_of(path));
    let is_foreign = |(path, origin): &mut (PathBuf, Origin)| {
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
    if setup.chosen.is_none() && saved.len() == tests.len() {
        adopt_problem(setup, &saved)?;
    }
    Ok(saved.into_iter().map(|(path, _)| path).collect())
}

/// The problem that the user chose, or else those on which the program or the reference was
/// used, or else all.
fn wanted_problems(setup: &Setup, saved: &[(PathBuf, Origin)], exec: Option<&Exec>) -> Vec<Origin> {
    let mut origins: Vec<Origin> = saved.iter().map(|(_, origin)| origin.clone()).collect();
    origins.retain(|origin| origin.puzzle != FUZZ || origin.description.is_some());
    if let Some(problem) = &setup.chosen {
        let chosen = Origin::of_run(setup, &**problem, exec);
        if !chosen.is_bare() {
            return vec![chosen];
        }
        origins.retain(Origin::is_bare);
    }
    let mut narrow = |is_wanted: &dyn Fn(&Origin) -> bool| {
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

/// The stored description is only parsed, so no program that a folder names is ever run.
fn adopt_problem(setup: &mut Setup, saved: &[(PathBuf, Origin)]) -> Result<()> {
    let origins = || saved.iter().map(|(_, origin)| origin);
    if origins().all(|origin| origin.description.is_none() && !origin.is_bare()) {
        return Ok(());
    }
    let modified = |path: &PathBuf| path.metadata().and_then(|found| found.modified()).ok();
    let (_, newest) =
        saved.iter().max_by_key(|(path, _)| modified(path)).expect("there is a saved input");
    let is_alike = |origin: &Origin| {
        origin == newest || newest.owns(origin) || newest.has_same_reference(origin)
    };
    ensure!(
        origins().all(is_alike),
        "the saved failures are of several problems; choose one with --puzzle or --reference, or name one failure's folder"
    );
    let has_checker = setup.settings.checker.is_some() || setup.settings.kattis_checker.is_some();
    ensure!(
        has_checker || !newest.has_checker,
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
            description
                .into_problem(&newest.puzzle, &setup.settings.clone().overriding(keys.clone()))
        }
        None => setup.bare_problem(),
    };
    setup.adopt(problem, keys);
    Ok(())
}
