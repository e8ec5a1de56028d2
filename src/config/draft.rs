//! Reads the user's samples, to draft a description from them.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::described::draft::{Sample, draft};
use crate::exec::Tool;
use crate::jury::oracle::{Oracle, ProgramOracle};
use crate::jury::{Truth, answer_text};
use crate::settings::Settings;
use crate::system::interrupt::StopToken;
use crate::system::observer::Observer;
use crate::testset::{Naming, Test, TestSet};
use crate::text::Name;

/// The tests under `paths`. Any that cannot be read is an error.
pub(crate) fn find_samples(paths: &[PathBuf]) -> Result<Vec<Test>> {
    let mut set = TestSet::find(paths, Naming::FullPath);
    if let Some(error) = set.errors.pop() {
        return Err(error);
    }
    ensure!(paths.is_empty() || !set.tests.is_empty(), "found no sample in {}", paths[0].shown());
    Ok(set.tests)
}

/// An answer shows how outputs are to be compared, so the reference gives any that is missing.
pub(crate) fn draft_from(
    tests: &[Test],
    flags: &Settings,
    observer: &dyn Observer,
) -> Result<String> {
    let oracle = flags.reference.as_ref().map(|exec| {
        ProgramOracle(Arc::new(Tool::new("reference", exec.clone(), flags.limits().for_tools())))
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(&answer_text(bytes)).into_owned();
    let mut samples = Vec::new();
    for test in tests {
        let input = text(&test.input.load()?);
        let answer = match (&test.answer, &oracle) {
            (Some(answer), _) => Some(text(&answer.load()?)),
            (None, Some(oracle)) => {
                match oracle.answer(input.as_bytes(), None, StopToken::INTERRUPT)? {
                    Truth::Known(answers) => Some(text(&answers.text)),
                    Truth::Failed(why) => {
                        observer.warn(&format!("on {}, {why}", test.input.name));
                        None
                    }
                    Truth::Missing(_) => None,
                }
            }
            (None, None) => None,
        };
        samples.push(Sample { name: test.input.name.clone(), input, answer });
    }
    draft(&samples)
}
