//! Problems as contest tools store them: samples and limits, with no prose.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{Example, Statement};
use crate::text::tidied;

/// What Competitive Companion sends. cph keeps it in a `.prob` file, with a few fields of its own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Companion {
    tests: Vec<Test>,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In mebibytes.
    memory_limit: Option<f64>,
    interactive: Option<bool>,
    input: Option<Stream>,
    output: Option<Stream>,
    /// cph has made the problem up, and its limits with it.
    local: Option<bool>,
    src_path: Option<PathBuf>,
    custom_checker_path: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    file_name: Option<String>,
}

#[derive(Deserialize)]
struct Test {
    input: Option<String>,
    output: Option<String>,
}

/// CompetiTest's single file is a Lua table in MessagePack, which is a list if it counts from 1.
#[derive(Deserialize)]
#[serde(untagged)]
enum CompetiTest {
    Numbered(BTreeMap<u64, Test>),
    Listed(Vec<Test>),
}

/// The tools keep a test that the user has not filled in.
fn examples(tests: impl IntoIterator<Item = Test>) -> Vec<Example> {
    let filled = |text: Option<String>| {
        let text = text.filter(|text| !text.trim().is_empty())?;
        String::from_utf8(tidied(text.as_bytes())).ok()
    };
    let example =
        |test: Test| Some(Example { input: filled(test.input)?, answer: filled(test.output) });
    tests.into_iter().filter_map(example).collect()
}

impl Statement {
    /// Whether a file has a name that those tools give.
    pub fn may_be_stored_in(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        ["json", "prob", "testcases"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// Gives None for any other text, which may be a page or a sample that is JSON itself.
    pub fn of_companion(text: &[u8]) -> Result<Option<Self>> {
        let is_such = text.trim_ascii_start().starts_with(b"{")
            && memchr::memmem::find(text, b"\"tests\"").is_some();
        if !is_such {
            return Ok(None);
        }
        let stored: Companion = serde_json::from_slice(text)?;
        ensure!(
            stored.interactive != Some(true),
            "the problem is interactive, which mazebench cannot test"
        );
        let stated =
            |limit: Option<f64>| limit.filter(|&limit| limit >= 1.0 && stored.local != Some(true));
        Ok(Some(Self {
            time_limit: stated(stored.time_limit)
                .map(|ms| Duration::from_millis((ms as u32).into())),
            memory_limit: stated(stored.memory_limit).map(|size| u64::from(size as u32) << 20),
            input_file: stored.input.and_then(|stream| stream.file_name),
            output_file: stored.output.and_then(|stream| stream.file_name),
            allows_several_answers: stored.custom_checker_path.is_some_and(|path| !path.is_empty()),
            program: stored.src_path,
            examples: examples(stored.tests),
            ..Self::default()
        }))
    }

    pub fn of_competitest(bytes: &[u8]) -> Result<Self> {
        let examples = match rmp_serde::from_slice(bytes)? {
            CompetiTest::Numbered(tests) => examples(tests.into_values()),
            CompetiTest::Listed(tests) => examples(tests),
        };
        Ok(Self { examples, ..Self::default() })
    }
}
