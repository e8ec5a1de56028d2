//! `suite`: a small, strong test set in Kattis's layout.
//!
//! Sources offer candidates, the matrix says what each covers, and one greedy cover chooses.

pub(crate) mod candidates;
mod cover;
mod decisive;
mod greatest;
mod kattis;
mod mutants;
mod pool;
mod selection;
mod wrong;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use self::candidates::{SOURCES, Stock};
use self::selection::{Selection, SuiteTest};
use super::audit::{self, Audited, MutantSearch};
use super::matrix::Matrix;
use super::searcher::Searcher;
use super::survey::{self, KINDS_SEED};
use crate::config::Setup;
use crate::config::submissions::Submission;
use crate::report::{FORMAT_VERSION, MutantResults};
use crate::system::files::{self, Existing};
use crate::system::interrupt::Cancelled;
use crate::testset::{Naming, TestSet};
use crate::text::Name;

pub(crate) struct Request<'a> {
    pub folder: &'a Path,
    pub seed: u64,
    pub wrong: &'a [Submission],
    /// The search for a test against each of those takes up to this long.
    pub time: Duration,
    pub mutants: Option<MutantSearch>,
    pub is_kattis_package: bool,
}

pub(crate) struct WrittenSuite {
    /// Each test's path without an extension, and what it is for.
    pub tests: Vec<(String, String)>,
    /// The score of what was written.
    pub audited: Audited,
    /// For a package, what it needs of the user and of a judge's machine.
    pub advice: Vec<String>,
}

pub(crate) fn write_suite(setup: &Setup, request: &Request) -> Result<WrittenSuite> {
    let Request { folder, seed, wrong, time, .. } = *request;
    let data = [folder.join("data")];
    let manifest = folder.join("manifest.json");
    ensure!(
        TestSet::find(&data, Naming::Short).tests.is_empty() && !manifest.exists(),
        "will not overwrite or add to the tests in {}; give --out another folder",
        folder.shown()
    );
    let problem = setup.problem();
    let searcher = Searcher::new(setup, setup.jury(problem)?)?;
    searcher.jury.guesses.require_all_read()?;
    let for_kinds = survey::survey(&searcher, KINDS_SEED)?;
    let matrix = Matrix::new(&searcher.jury.problem, survey::kinds(&**problem, &for_kinds))
        .with_narrow_faults();
    let mut small = survey::survey(&searcher, seed ^ 1)?;
    small.extend(for_kinds);
    let mut selection = Selection::new(&searcher, &matrix);
    for offer in SOURCES {
        offer(&mut selection, &Stock { seed, small: &small })?;
    }
    selection.settle();
    wrong::reject_all(&mut selection, wrong, seed, time)?;
    selection.settle();
    let tried = request.mutants.map(|search| mutants::close_holes(&mut selection, search));
    // The tests are of use without them.
    let mutants = match tried.transpose() {
        Err(error) if !error.is::<Cancelled>() => {
            selection.settle();
            Some(MutantResults { error: Some(format!("{error:#}")), ..MutantResults::default() })
        }
        tried => tried?.flatten(),
    };

    let stems = write_tests(folder, &selection.tests)?;
    let written = TestSet::find(&data, Naming::Short).tests;
    let mut audited = audit::score(setup, written, wrong, &matrix.kinds, None)?;
    audited.report.mutants = mutants;
    for each in &mut audited.report.puzzles {
        each.remedy = None;
    }
    let tests = stems.iter().zip(&selection.tests);
    let entry = |(stem, test): (&String, &SuiteTest)| json!({ "name": format!("{stem}.in"), "puzzles": test.file.cases.len(), "purpose": test.file.purpose });
    let contents = json!({
        "format_version": FORMAT_VERSION,
        "command": "suite",
        "puzzle": problem.name(),
        "seed": seed,
        "pace": searcher.jury.size_limits().map(|limits| limits.to_string()),
        "files": tests.clone().map(entry).collect::<Vec<_>>(),
        "caught": audited.report.caught,
        "survived": audited.report.survived,
    });
    files::write(&manifest, Existing::Keep, format!("{contents:#}\n").as_bytes())?;
    let largest_answer = selection.tests.iter().map(|test| test.answer_bytes).max().unwrap_or(0);
    let advice = match request.is_kattis_package {
        true => kattis::write_package(setup, request, &audited.report.programs, largest_answer)?,
        false => Vec::new(),
    };
    let tests = tests.map(|(stem, test)| (stem.clone(), test.file.purpose.clone())).collect();
    Ok(WrittenSuite { tests, audited, advice })
}

/// Gives their paths without an extension. An answer goes first, so that an interruption leaves
/// no input without one.
fn write_tests(folder: &Path, tests: &[SuiteTest]) -> Result<Vec<String>> {
    let mut stems = Vec::new();
    for (number, SuiteTest { file, stored, .. }) in (1..).zip(tests) {
        let group = if file.is_sample() { "sample" } else { "secret" };
        let stem = format!("data/{group}/{number:02}-{}", file.label);
        let texts = stored.expected.iter().map(|text| ("ans", text)).chain([("in", &stored.input)]);
        for (extension, text) in texts {
            files::write(
                &folder.join(format!("{stem}.{extension}")),
                Existing::Keep,
                &text.load()?,
            )?;
        }
        stems.push(stem);
    }
    Ok(stems)
}
