//! The Kattis problem package format, in its legacy version and that of 2025-09.

mod data;
mod document;
mod leftovers;
mod problem;
mod submissions;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex_lite::{Captures, Regex};

use self::data::Data;
use self::document::{Document, Number};
use self::problem::{DomjudgeProblem, Problem};
use super::package::{file_at, files_under, text_of};
use super::unused::Unused;
use super::{Entry, InputValidator, Judging, Package, ProgramFiles, Source, TestFiles, TestSet};
use crate::problem::words::is_kattis_flag;
use crate::text::{Name, rank_among};

pub(super) const CONFIG: &str = "problem.yaml";
/// The legacy format has no key for the time limit, and DOMjudge keeps it in one of these files.
pub(super) const TIME_LIMIT: &str = ".timelimit";
const DOMJUDGE_CONFIG: &str = "domjudge-problem.ini";
/// What the format gives as a judge's usual limits.
const USUAL_MEMORY_MIB: Number = Number(2048.0);
const USUAL_OUTPUT_MIB: Number = Number(8.0);
const VALID_STATUS: i32 = 42;
/// The words of `type` and `validation`.
const SUPPORTED_KINDS: [&str; 5] = ["pass-fail", "scoring", "default", "custom", "score"];
/// The statement reader knows these languages, and the first best.
const STATEMENT_LANGUAGES: &str = "en ru ja zh ko";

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

fn read(files: &mut [Entry], tests: &mut [TestFiles]) -> Result<Package> {
    let mut unused = Unused::default();
    let config = file_at(files, Path::new(CONFIG)).context("it has no problem.yaml")?;
    let mut config = Document::of_yaml(config)?;
    let problem: Problem = config.read()?;
    config.report(problem::DESCRIPTIVE_KEYS, &mut unused);
    fill_in_constants(files, &problem)?;
    let files = &*files;
    let data = Data::read(files, &problem, &mut unused)?;
    data.give_terms(tests);
    let validators = ["input_validators", "input_format_validators"]
        .into_iter()
        .flat_map(|folder| ProgramFiles::each_in(&files_under(files, Path::new(folder))));
    let limits = &problem.limits;
    let time_limit = limits.time_limit.or(domjudge_time_limit(files, &mut unused)?);
    let package = Package {
        unsupported: unsupported(files, &problem),
        statement: statement(files).cloned(),
        time_limit: time_limit.and_then(Number::seconds),
        margins: problem.margins(),
        memory_limit: Some(limits.memory.unwrap_or(USUAL_MEMORY_MIB).mebibytes()),
        output_limit: Some(limits.output.unwrap_or(USUAL_OUTPUT_MIB).mebibytes()),
        code_limit: limits.code.map(Number::kibibytes),
        validation_time: limits.validation_time.and_then(Number::seconds),
        validation_memory: limits.validation_memory.map(Number::mebibytes),
        languages: problem.languages.0.iter().filter(|&code| code != "all").cloned().collect(),
        included: files_under(files, Path::new("include")),
        judging: judging(files, problem.is("custom"))?,
        input_validators: validators
            .filter(ProgramFiles::has_code)
            .map(|program| InputValidator { program, valid_status: VALID_STATUS })
            .collect(),
        groups: Some(data.groups(tests, &mut unused)?),
        is_scored: problem.is("scoring"),
        submissions: submissions::read(files, problem.problem_format_version, tests, &mut unused)?,
        ..Package::default()
    };
    if matches!(package.judging, Judging::KattisDefault) {
        let flags = tests.iter().flat_map(|test| &test.terms.output_validator_flags);
        for flag in flags.filter(|flag| !is_kattis_flag(flag)) {
            unused.add_key(flag, "the output validator's flags");
        }
    }
    let settings = [CONFIG, TIME_LIMIT, DOMJUDGE_CONFIG, submissions::CONFIG];
    let settings = settings.iter().filter_map(|name| file_at(files, Path::new(name)));
    let settings = Vec::from_iter(settings.chain(data.files));
    leftovers::report(files, &package, tests, &settings, &mut unused);
    Ok(Package { unused, ..package })
}

fn unsupported(files: &[Entry], problem: &Problem) -> Option<String> {
    let kind = problem.kinds().find(|kind| !SUPPORTED_KINDS.contains(kind));
    let has_static_validator = !files_under(files, Path::new("static_validator")).is_empty();
    kind.map(|kind| format!("its problem is of the type `{}`", kind.shown()))
        .or_else(|| has_static_validator.then(|| "it has a static validator".to_owned()))
}

fn domjudge_time_limit(files: &[Entry], unused: &mut Unused) -> Result<Option<Number>> {
    let mut limit = None;
    if let Some(file) = file_at(files, Path::new(DOMJUDGE_CONFIG)) {
        let mut document = Document::of_ini(file)?;
        limit = document.read::<DomjudgeProblem>()?.timelimit;
        document.report(problem::DESCRIPTIVE_DOMJUDGE_KEYS, unused);
    }
    if let Some(file) = file_at(files, Path::new(TIME_LIMIT)) {
        limit = Some(Document::new(file.slashed(), text_of(file)?.into()).read()?);
    }
    Ok(limit)
}

fn statement(files: &[Entry]) -> Option<&Entry> {
    let rank = |file: &Entry| {
        let path = file.slashed();
        let name = path.trim_start_matches("problem_").strip_prefix("statement/problem")?;
        let language = name.strip_suffix(".tex").or(name.strip_suffix(".md"))?;
        let language = language.trim_start_matches('.').split('-').next()?;
        // A name with no language is in English, and comes after one that says so.
        let is_unnamed = language.is_empty();
        Some((
            rank_among(STATEMENT_LANGUAGES, if is_unnamed { "en" } else { language }),
            is_unnamed,
        ))
    };
    let ranked = files.iter().filter_map(|file| Some((rank(file)?, &file.relative, file)));
    ranked.min_by_key(|&(rank, path, _)| (rank, path)).map(|(.., file)| file)
}

/// Replaces `{{name}}` and `{{name.variant}}`, and in a statement `\constant{name}`.
fn fill_in_constants(files: &mut [Entry], problem: &Problem) -> Result<()> {
    const FOLDERS: [&str; 5] =
        ["input_validators", "output_validator", "output_validators", "include", "submissions"];
    if !problem.has_constants() {
        return Ok(());
    }
    let sequence = Regex::new(r"\{\{([\w.]+)\}\}|\\constant\{([\w.]+)\}")?;
    let value = |found: &Captures| {
        let reference = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
        problem.constant(reference).unwrap_or(&found[0]).to_owned()
    };
    let statement = statement(files).map(|file| file.relative.clone());
    let takes_them = |file: &&mut Entry| {
        FOLDERS.iter().any(|folder| file.relative.starts_with(folder))
            || data::is_group_config(&file.relative)
            || statement.as_ref() == Some(&file.relative)
    };
    for file in files.iter_mut().filter(takes_them) {
        let text = match String::from_utf8(file.load()?) {
            Ok(text) => text,
            Err(_) if statement.as_ref() == Some(&file.relative) => text_of(file)?,
            Err(_) => continue,
        };
        file.source = Source::Held(sequence.replace_all(&text, value).as_bytes().into());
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
