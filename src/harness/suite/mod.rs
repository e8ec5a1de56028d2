//! `suite`: a small, strong test set in Kattis's layout.

mod built_in;

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use super::catalogue::Catalogue;
use super::generate::write_pair;
use super::observer::Stage;
use super::setup::Setup;
use crate::report::FORMAT_VERSION;
use crate::system::files::{self, Existing};
use crate::testset::{Naming, TestSet};
use crate::text::Name;

pub(crate) struct WrittenSuite {
    /// Each test's path without an extension, and what it is for.
    pub tests: Vec<(String, String)>,
    pub faults: usize,
}

pub(crate) fn write_suite(setup: &Setup, folder: &Path, seed: u64) -> Result<WrittenSuite> {
    let problem = setup.problem();
    let catalogue = Catalogue::of(problem)?;
    let manifest = folder.join("manifest.json");
    let has_tests = !TestSet::find(&[folder.join("data")], Naming::Short).tests.is_empty();
    ensure!(
        !has_tests && !manifest.exists(),
        "will not overwrite or add to the tests in {}; give --out another folder",
        folder.shown()
    );
    let stage = Stage::of_steps(setup.observer, "suite", built_in::STAGES);
    let suite = built_in::build(&catalogue, seed, &|| stage.step())?;

    let jury = setup.jury(problem)?;
    let mut entries = Vec::new();
    let mut tests = Vec::new();
    for (index, file) in suite.into_iter().enumerate() {
        let group = if index == 0 { "sample" } else { "secret" };
        let stem = format!("data/{group}/{:02}-{}", index + 1, file.label);
        write_pair(&jury, folder, &stem, &file.cases)?;
        entries.push(json!({ "name": format!("{stem}.in"), "puzzles": file.cases.len(), "purpose": file.purpose }));
        tests.push((stem, file.purpose));
    }
    let contents = json!({
        "format_version": FORMAT_VERSION,
        "command": "suite",
        "puzzle": problem.name(),
        "seed": seed,
        "files": entries,
    });
    files::write(&manifest, Existing::Keep, format!("{contents:#}\n").as_bytes())?;
    Ok(WrittenSuite { tests, faults: catalogue.mutants.faults().len() })
}
