//! The user's samples, from files and from a statement.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Setup;
use crate::problem::{Case, Problem, file};
use crate::settings::Settings;
use crate::statement::{Markup, Statement};
use crate::testset::{Entry, Naming, Source, TestFiles, TestSet};
use crate::text::{Name, decoded, tidied, unpasted};

pub(crate) fn read_statement(settings: &Settings) -> Result<Statement> {
    let Some(path) = &settings.statement else { return Ok(Statement::default()) };
    let bytes = tidied(&decoded(&Entry::named(path).load()?));
    ensure!(
        !bytes.starts_with(b"%PDF"),
        "{} is a PDF; copy its text into a file, and give that",
        path.shown()
    );
    let text = String::from_utf8(bytes).ok();
    let text =
        text.with_context(|| format!("{} is not UTF-8 text; save it as that", path.shown()))?;
    Statement::read(&text, Markup::of(path, &text))
        .with_context(|| format!("cannot read {}", path.shown()))
}

/// Each is as the judge has it, however it was pasted. Any that cannot be read is an error.
pub(crate) fn find_samples(settings: &Settings) -> Result<Vec<TestFiles>> {
    let mut tests = in_files(&settings.samples)?;
    if let Some(path) = &settings.statement {
        let statement = read_statement(settings)?;
        let has_files = !tests.is_empty();
        tests.extend(statement.examples.iter().zip(1..).map(|(example, number)| {
            let entry = |text: &str| held(path, format!("{number} in {}", path.shown()), text);
            TestFiles {
                answer: example.answer.as_deref().map(entry),
                ..TestFiles::new(entry(&example.input))
            }
        }));
        if !has_files && statement.has_undivided_example {
            bail!(
                "{} does not show where its sample's input ends; save that input in a file, and add it as --sample",
                path.shown()
            );
        }
        ensure!(
            !tests.is_empty(),
            "found no sample under a usual heading in {}; add one as --sample",
            path.shown()
        );
    }
    Ok(tests)
}

fn held(path: &Path, name: String, text: &str) -> Entry {
    Entry { name, source: Source::Held(text.as_bytes().into()), ..Entry::named(path) }
}

fn in_files(paths: &[PathBuf]) -> Result<Vec<TestFiles>> {
    let mut set = TestSet::find(paths, Naming::FullPath);
    if let Some(error) = set.errors.pop() {
        return Err(error);
    }
    ensure!(paths.is_empty() || !set.tests.is_empty(), "found no sample in {}", paths[0].shown());
    for TestFiles { input, .. } in &mut set.tests {
        let Ok(saved) = String::from_utf8(tidied(&decoded(&input.load()?))) else { continue };
        let clean = unpasted(&saved);
        if clean.trim_end() != saved.trim_end() {
            input.source = Source::Held(clean.as_bytes().into());
        }
    }
    Ok(set.tests)
}

impl Setup<'_> {
    /// The cases of the samples that `problem` can read.
    pub fn sample_cases(&self, problem: &dyn Problem) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for test in find_samples(&self.settings)? {
            cases.extend(
                file::read_in_order(problem, &decoded(&test.input.load()?)).unwrap_or_default(),
            );
        }
        Ok(cases)
    }
}
