//! The Kattis problem package format, in its legacy version and that of 2025-09.

mod data;
mod document;
mod submissions;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use yaml_rust2::Yaml;

use self::data::Data;
use self::document::{load, number, scalar, words};
use super::package::{file_at, files_under, text_of};
use super::{Entry, InputValidator, Judging, Margins, Package, ProgramFiles, Source, TestSet};
use crate::text::Name;

pub(super) const CONFIG: &str = "problem.yaml";
/// The legacy format has no key for the time limit, and DOMjudge keeps it in this file.
pub(super) const TIME_LIMIT: &str = ".timelimit";
/// What the format gives as a judge's usual limits.
const USUAL_MEMORY_MIB: f64 = 2048.0;
const USUAL_OUTPUT_MIB: f64 = 8.0;
const VALID_STATUS: i32 = 42;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    Legacy,
    Current,
}

/// Moves the package at `root` from `entries` into `set`, unless it has no tests.
pub(super) fn take_package(set: &mut TestSet, entries: &mut Vec<Entry>, root: &Path) {
    let mut files = files_under(entries, root);
    let mut tests = data::tests(&files, &mut set.notes);
    if tests.is_empty() {
        return;
    }
    entries.retain(|entry| !entry.relative.starts_with(root));
    let package = read(&mut files, &mut tests).unwrap_or_else(|error| Package {
        unsupported: Some(format!("{error:#}")),
        ..Package::default()
    });
    for test in &mut tests {
        for file in test.answer.iter_mut().chain([&mut test.input]) {
            file.relative = root.join(&file.relative);
        }
    }
    set.tests.extend(tests);
    set.packages.push(package);
}

fn read(files: &mut [Entry], tests: &mut [super::TestFiles]) -> Result<Package> {
    let config_file = file_at(files, Path::new(CONFIG)).context("it has no problem.yaml")?.clone();
    let config = load(&config_file)?;
    let version = match scalar(&config["problem_format_version"]).as_deref() {
        None | Some("legacy" | "legacy-icpc") => Version::Legacy,
        Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft" | "draft") => {
            Version::Current
        }
        Some(other) => {
            bail!("its format's version is `{}`, and not legacy or 2025-09", other.shown())
        }
    };
    fill_in_constants(files, &config["constants"])?;
    let kinds = [words(&config["validation"]), words(&config["type"])].concat();
    let is = |kind: &str| kinds.iter().any(|word| word == kind);
    let mut unsupported = ["interactive", "multi-pass", "submit-answer"]
        .into_iter()
        .find(|kind| is(kind))
        .map(|kind| format!("its problem is of the type `{kind}`"));
    if !files_under(files, Path::new("static_validator")).is_empty() {
        unsupported.get_or_insert("it has a static validator".to_owned());
    }
    let data = Data::read(files, &config, version)?;
    data.give_terms(tests);
    let limits = &config["limits"];
    let seconds =
        |value: Option<f64>| value.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let mebibytes =
        |value: Option<f64>| value.map(|mebibytes| (mebibytes * f64::from(1 << 20)) as u64);
    let in_own_file = || text_of(file_at(files, Path::new(TIME_LIMIT))?).ok()?.trim().parse().ok();
    let ignored = ["compilation_time", "compilation_memory", "validation_output"].into_iter();
    let validators = ["input_validators", "input_format_validators"]
        .into_iter()
        .flat_map(|folder| ProgramFiles::each_in(&files_under(files, Path::new(folder))));
    let mut languages = words(&config["languages"]);
    languages.retain(|language| language != "all");
    Ok(Package {
        config: config_file.name,
        unsupported,
        ignored: ignored
            .filter(|&key| !limits[key].is_badvalue())
            .map(|key| format!("limits.{key}"))
            .collect(),
        time_limit: seconds(number(&limits["time_limit"]).or_else(in_own_file)),
        margins: margins(limits, version),
        memory_limit: mebibytes(number(&limits["memory"]).or(Some(USUAL_MEMORY_MIB))),
        output_limit: mebibytes(number(&limits["output"]).or(Some(USUAL_OUTPUT_MIB))),
        code_limit: number(&limits["code"]).map(|kibibytes| (kibibytes * 1024.0) as u64),
        validation_time: seconds(number(&limits["validation_time"])),
        validation_memory: mebibytes(number(&limits["validation_memory"])),
        input_file: None,
        output_file: None,
        languages,
        included: files_under(files, Path::new("include")),
        judging: judging(files, is("custom"))?,
        input_validators: validators
            .filter(ProgramFiles::has_code)
            .map(|program| InputValidator { program, valid_status: VALID_STATUS })
            .collect(),
        groups: Some(data.groups(tests)?),
        is_scored: is("scoring"),
        submissions: submissions::read(&files_under(files, Path::new("submissions")), version)?,
    })
}

fn margins(limits: &Yaml, version: Version) -> Margins {
    let usual = Margins::default();
    let (above, below) = match version {
        Version::Legacy => (
            number(&limits["time_multiplier"]).unwrap_or(5.0),
            number(&limits["time_safety_margin"]).unwrap_or(2.0),
        ),
        Version::Current => (
            number(&limits["time_multipliers"]["ac_to_time_limit"]).unwrap_or(usual.above_accepted),
            number(&limits["time_multipliers"]["time_limit_to_tle"])
                .unwrap_or(usual.below_too_slow),
        ),
    };
    let resolution = number(&limits["time_resolution"]).unwrap_or(1.0).clamp(0.001, 60.0);
    Margins {
        above_accepted: above.clamp(1.0, 1000.0),
        below_too_slow: below.clamp(1.0, 1000.0),
        resolution: Duration::from_secs_f64(resolution),
    }
}

/// Replaces each `{{name}}` in the programs and the groups' settings.
fn fill_in_constants(files: &mut [Entry], constants: &Yaml) -> Result<()> {
    const FOLDERS: [&str; 4] = ["input_validators", "output_validator", "include", "submissions"];
    let Some(constants) = constants.as_hash() else { return Ok(()) };
    let takes_them = |file: &&mut Entry| {
        FOLDERS.iter().any(|folder| file.relative.starts_with(folder))
            || file.relative.ends_with("test_group.yaml")
    };
    for file in files.iter_mut().filter(takes_them) {
        let Ok(mut text) = String::from_utf8(file.load()?) else { continue };
        for (name, value) in constants {
            let value = scalar(value).or_else(|| scalar(&value["value"]));
            if let Some((name, value)) = scalar(name).zip(value) {
                text = text.replace(&format!("{{{{{name}}}}}"), &value);
            }
        }
        file.source = Source::Held(text.into_bytes().into());
    }
    Ok(())
}

fn judging(files: &[Entry], is_custom: bool) -> Result<Judging> {
    let current = files_under(files, Path::new("output_validator"));
    let mut programs = ProgramFiles::each_in(&current);
    if programs.len() > 1 {
        programs = vec![ProgramFiles {
            name: "output_validator".to_owned(),
            files: current,
            entry_point: None,
        }];
    } else if programs.is_empty() && is_custom {
        programs = ProgramFiles::each_in(&files_under(files, Path::new("output_validators")));
        programs.retain(ProgramFiles::has_code);
        ensure!(!programs.is_empty(), "its output validator is missing");
        ensure!(programs.len() == 1, "it has several output validators");
    }
    Ok(programs.pop().map_or(Judging::KattisDefault, Judging::KattisValidator))
}
