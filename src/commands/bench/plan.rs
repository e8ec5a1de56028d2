//! Which workloads a run has.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::Request;
use super::timings::Title;
use crate::config::Setup;
use crate::grid::geometry::Size;
use crate::jury::Jury;
use crate::problem::generation::{FamilyInfo, GENERATOR_FAMILY};
use crate::problem::{Problem, Scale};
use crate::report::BenchRow;
use crate::testset::{Naming, TestFiles};
use crate::text::Input;

const GENERATOR: FamilyInfo =
    FamilyInfo { name: GENERATOR_FAMILY, description: "", scale: Scale::OwnSize };

pub(super) struct Task {
    pub jury: Jury,
    pub title: Title,
    pub source: Cases,
}

pub(super) enum Cases {
    Family(FamilyInfo),
    File(Box<TestFiles>),
}

/// The user's files, and the families unless there are only files.
pub(super) fn tasks(setup: &mut Setup, request: &Request) -> Result<Vec<Task>> {
    let mut tasks = if request.files.is_empty() { Vec::new() } else { of_files(setup, request)? };
    let wants_families = request.files.is_empty()
        || !request.families.is_empty()
        || !request.sizes.is_empty()
        || request.baseline.is_some();
    if wants_families {
        for problem in setup.problems_with(&request.families)? {
            tasks.extend(of_families(setup, request, &problem)?);
        }
    }
    if tasks.is_empty() && request.baseline.is_some() {
        bail!("the baseline has none of these workloads");
    }
    ensure!(!tasks.is_empty(), "no problem has cases of that size");
    Ok(tasks)
}

fn of_files(setup: &mut Setup, request: &Request) -> Result<Vec<Task>> {
    let set = setup.find_tests(&request.files, Naming::FullPath)?;
    ensure!(set.errors.is_empty(), "not every input could be read");
    if !request.execs.is_empty() || setup.has_own_jury() {
        setup.fall_back_to_bare(&set.tests)?;
    }
    let mut tasks: Vec<Task> = Vec::new();
    for test in set.tests {
        // It is read again when its turn comes, and may be a pipe.
        test.input.source.keep()?;
        let loaded = setup.load_input(&test.input)?;
        ensure!(loaded.cases > 0, "{} has no case to time", test.input.name);
        let problem = &loaded.problem;
        let mut size = Size::default();
        if problem.largest().is_some() {
            problem.read(Input::from_text(&loaded.text), &mut |case| {
                size = std::cmp::max_by_key(size, case.size(), |size| size.area());
            })?;
        }
        let family = test.input.label.clone();
        let title = Title { puzzle: problem.name().to_owned(), family, size };
        let jury = setup.jury_of_solvers(problem);
        tasks.push(Task { jury, title, source: Cases::File(Box::new(test)) });
    }
    Ok(tasks)
}

fn of_families(setup: &Setup, request: &Request, problem: &Arc<dyn Problem>) -> Result<Vec<Task>> {
    let mut families = problem.families();
    let has_own_families = !families.is_empty();
    families.extend(setup.generator.as_ref().map(|_| GENERATOR));
    ensure!(
        !families.is_empty() || request.baseline.is_some(),
        "nothing makes cases for {}; give input files or a --generator",
        problem.name()
    );
    let jury = setup.jury_of_solvers(problem);
    let mut tasks = Vec::new();
    for family in families {
        let is_named = request.families.iter().any(|name| name == family.name);
        let is_generator = family.name == GENERATOR_FAMILY;
        let is_usual = !matches!(family.scale, Scale::Exhaustive | Scale::OwnSize);
        let sizes: Vec<Size> = match &request.baseline {
            _ if !is_named && !request.families.is_empty() => continue,
            Some(baseline) => {
                let is_own =
                    |row: &&BenchRow| row.puzzle == problem.name() && row.family == family.name;
                let is_wanted =
                    |size: &Size| request.sizes.is_empty() || request.sizes.contains(size);
                let rows = baseline.rows.iter().filter(is_own);
                rows.map(BenchRow::grid_size).filter(is_wanted).collect()
            }
            None if !is_usual && !is_named && has_own_families => continue,
            None if is_generator => {
                ensure!(request.sizes.is_empty(), "a generator program chooses its own sizes");
                vec![Size::default()]
            }
            None if request.sizes.is_empty() => problem.largest().into_iter().collect(),
            None => request.sizes.clone(),
        };
        for (index, &size) in sizes.iter().enumerate() {
            match problem.check_size(size) {
                _ if sizes[..index].contains(&size) => continue,
                Err(error) if !is_generator && setup.chosen.is_some() => return Err(error),
                Err(_) if !is_generator => continue,
                _ => {}
            }
            let puzzle = problem.name().to_owned();
            let title = Title { puzzle, family: family.name.to_owned(), size };
            tasks.push(Task { jury: jury.clone(), title, source: Cases::Family(family) });
        }
    }
    Ok(tasks)
}
