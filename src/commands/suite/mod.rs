//! `suite`: a small, strong test set in Kattis's layout.

mod built_in;
mod by_reference;
mod climb;
mod draft;
mod kattis;
mod mutants;
mod wrong;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use self::draft::{Draft, SuiteTest, answer};
use self::wrong::Rejecter;
use super::audit::catalogue::Catalogue;
use super::audit::{self, Audited, MutantSearch};
use super::stress::hunt::{Hunt, measure_pace, sample_files};
use crate::config::Setup;
use crate::config::submissions::Submission;
use crate::jury::Jury;
use crate::problem::total_cells;
use crate::report::{FORMAT_VERSION, MutantResults};
use crate::system::files::{self, Existing};
use crate::system::interrupt::Cancelled;
use crate::system::observer::Stage;
use crate::testset::{Naming, TestSet};
use crate::text::Name;

pub(crate) struct Request<'a> {
    pub folder: &'a Path,
    pub seed: u64,
    pub wrong: &'a [Submission],
    /// How long to search for a test against each of those.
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
    let jury = Arc::new(setup.jury(problem)?);
    jury.required_oracle()?;
    let samples = sample_files(setup, &jury)?;
    let size_limits = measure_pace(setup, &jury)?;
    let (mut draft, kinds) = match problem.mutants() {
        Some(_) => (from_catalogue(setup, &jury, seed)?, Vec::new()),
        None => by_reference::Builder { setup, jury: &jury, seed, size_limits }.build(&samples)?,
    };
    draft.trim();
    // A small test that fails is of more use than a large one, and quicker to find.
    let put_in_order = |draft: &mut Draft| {
        let rank = |test: &SuiteTest| match problem.mutants() {
            None if !test.file.is_sample() => (1, total_cells(&test.file.cases)),
            _ => (0, 0),
        };
        draft.tests.sort_by_key(rank);
    };
    put_in_order(&mut draft);
    let hunt = Hunt { setup, jury: &jury, size_limits, samples: &samples.concat() };
    Rejecter { hunt, seed, time }.reject_all(&mut draft, wrong)?;
    draft.trim();
    let tried = request
        .mutants
        .map(|search| mutants::close_holes(&mut draft, hunt, search.seed, search.time));
    // The tests are of use without them.
    let mutants = match tried.transpose() {
        Err(error) if !error.is::<Cancelled>() => {
            draft.trim();
            Some(MutantResults { error: Some(format!("{error:#}")), ..MutantResults::default() })
        }
        tried => tried?.flatten(),
    };
    put_in_order(&mut draft);

    let stems = write_tests(folder, &draft)?;
    let written = TestSet::find(&data, Naming::Short).tests;
    let mut audited = audit::score(setup, written, wrong, &kinds, None)?;
    audited.report.mutants = mutants;
    for each in &mut audited.report.puzzles {
        each.remedy = None;
    }
    let tests = stems.iter().zip(&draft.tests);
    let entry = |(stem, test): (&String, &SuiteTest)| json!({ "name": format!("{stem}.in"), "puzzles": test.file.cases.len(), "purpose": test.file.purpose });
    let contents = json!({
        "format_version": FORMAT_VERSION,
        "command": "suite",
        "puzzle": problem.name(),
        "seed": seed,
        "pace": problem.paced_from().map(|_| size_limits.to_string()),
        "files": tests.clone().map(entry).collect::<Vec<_>>(),
        "caught": audited.report.caught,
        "survived": audited.report.survived,
    });
    files::write(&manifest, Existing::Keep, format!("{contents:#}\n").as_bytes())?;
    let largest_answer = draft.tests.iter().map(|test| test.answer_bytes).max().unwrap_or(0);
    let advice = match request.is_kattis_package {
        true => kattis::write_package(setup, request, &audited.report.programs, largest_answer)?,
        false => Vec::new(),
    };
    let tests = tests.map(|(stem, test)| (stem.clone(), test.file.purpose.clone())).collect();
    Ok(WrittenSuite { tests, audited, advice })
}

fn from_catalogue(setup: &Setup, jury: &Jury, seed: u64) -> Result<Draft> {
    let stage = Stage::of_steps(setup.observer, "suite", built_in::STAGES);
    let mut draft = Draft::default();
    for file in built_in::build(&Catalogue::of(&jury.problem)?, seed, &|| stage.step())? {
        let unusable = format!("JE: the reference or the validator fails on {}", file.purpose);
        draft.add(answer(setup, jury, file)?.test().context(unusable)?);
    }
    Ok(draft)
}

/// Gives their paths without an extension. An answer goes first, so that an interruption leaves
/// no input without one.
fn write_tests(folder: &Path, draft: &Draft) -> Result<Vec<String>> {
    let mut stems = Vec::new();
    for (number, SuiteTest { file, ready, .. }) in (1..).zip(&draft.tests) {
        let group = if file.is_sample() { "sample" } else { "secret" };
        let stem = format!("data/{group}/{number:02}-{}", file.label);
        let texts = ready.expected.iter().map(|text| ("ans", text)).chain([("in", &ready.input)]);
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
