//! A package's `submissions`, and what `submissions.yaml` requires of them.

use std::path::Path;

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};
use yaml_rust2::Yaml;

use super::Version;
use super::document::{load, number, scalar, words};
use crate::problem::Verdict;
use crate::report::Expectation;
use crate::testset::package::file_at;
use crate::testset::requirement::covers;
use crate::testset::{Entry, ListedProgram, ProgramFiles, Requirement, natural_order};
use crate::text::Name;

/// By folder, the verdicts that are permitted and those of which one is required.
const DEFAULTS: [(&str, &str, &str); 6] = [
    ("accepted", "AC", "AC"),
    ("rejected", "AC WA TLE RTE", "WA TLE RTE"),
    ("wrong_answer", "AC WA", "WA"),
    ("time_limit_exceeded", "AC TLE", "TLE"),
    ("run_time_error", "AC RTE", "RTE"),
    ("brute_force", "AC TLE RTE", "TLE RTE"),
];
/// Any other key of a rule names some tests.
const KEYS: [&str; 9] = [
    "language",
    "entrypoint",
    "authors",
    "model_solution",
    "permitted",
    "required",
    "score",
    "message",
    "use_for_time_limit",
];

pub(super) fn read(files: &[Entry], version: Version) -> Result<Vec<ListedProgram>> {
    let config = file_at(files, Path::new("submissions.yaml")).map(load).transpose()?;
    let mut programs = Vec::new();
    for folder in ProgramFiles::each_in(files) {
        let is_file = file_at(files, Path::new(&folder.name)).is_some();
        for program in
            ProgramFiles::each_in(&folder.files).into_iter().filter(ProgramFiles::has_code)
        {
            let name = if is_file {
                program.name.clone()
            } else {
                format!("{}/{}", folder.name, program.name)
            };
            let label = &program.files[0].label;
            let place =
                label.rfind(&name).map_or(&label[..], |at| &label[..at + name.len()]).to_owned();
            let mut listed = ListedProgram {
                program: ProgramFiles { name, ..program },
                place,
                expected: Expectation::of_folder(&folder.name),
                ..ListedProgram::default()
            };
            if version == Version::Current || config.is_some() {
                apply_rules(&mut listed, &folder.name, config.as_ref().unwrap_or(&Yaml::Null))?;
            }
            programs.push(listed);
        }
    }
    programs.sort_by(|a, b| natural_order(&a.program.name, &b.program.name));
    Ok(programs)
}

fn apply_rules(listed: &mut ListedProgram, folder: &str, config: &Yaml) -> Result<()> {
    let mut requirements = Vec::new();
    if let Some((_, permitted, required)) = DEFAULTS.iter().find(|(name, ..)| *name == folder) {
        // A rule for the folder itself replaces these, key by key.
        let unless_set = |key: &str, codes: &str| {
            config[folder][key].is_badvalue().then(|| verdicts(codes.split(' ')))
        };
        let (permitted, required) =
            (unless_set("permitted", permitted), unless_set("required", required));
        requirements.push(Requirement { permitted, required, ..Requirement::default() });
    }
    for (pattern, rule) in config.as_hash().into_iter().flatten() {
        if !covers(&glob(pattern)?, &listed.program.name) {
            continue;
        }
        listed.program.entry_point =
            scalar(&rule["entrypoint"]).or(listed.program.entry_point.take());
        if scalar(&rule["language"]).is_some_and(|language| language == "python2") {
            listed.damage = Some("it is in Python 2, which mazebench does not run".to_owned());
        }
        listed.is_left_out_of_time_limit |= rule["use_for_time_limit"].as_bool() == Some(false);
        requirements.push(requirement(rule, None));
        for (key, inner) in rule.as_hash().into_iter().flatten() {
            if !key.as_str().is_some_and(|key| KEYS.contains(&key)) {
                requirements.push(requirement(inner, Some(glob(key)?)));
            }
        }
    }
    // A legacy folder such as `partially_accepted` keeps its own meaning if no rule names it.
    listed.requirements =
        (!requirements.is_empty() || listed.expected.is_none()).then_some(requirements);
    Ok(())
}

fn glob(pattern: &Yaml) -> Result<GlobMatcher> {
    let pattern = scalar(pattern).unwrap_or_default();
    let glob = GlobBuilder::new(pattern.trim_end_matches('/')).literal_separator(true).build();
    Ok(glob
        .with_context(|| format!("submissions.yaml has the bad pattern `{}`", pattern.shown()))?
        .compile_matcher())
}

fn requirement(rule: &Yaml, scope: Option<GlobMatcher>) -> Requirement {
    let listed = |key: &str| {
        (!rule[key].is_badvalue()).then(|| verdicts(words(&rule[key]).iter().map(String::as_str)))
    };
    let score = &rule["score"];
    let bound = |place: usize| number(score).or_else(|| number(&score[place]));
    Requirement {
        scope,
        permitted: listed("permitted"),
        required: listed("required"),
        score: bound(0).zip(bound(1)).map(|(least, most)| least..=most),
        message: scalar(&rule["message"]),
    }
}

/// Kattis knows fewer verdicts than we do.
fn verdicts<'a>(codes: impl Iterator<Item = &'a str>) -> Vec<Verdict> {
    let ours = |code: &str| match code {
        "AC" => &[Verdict::Accepted][..],
        "WA" => &[Verdict::WrongAnswer, Verdict::Presentation, Verdict::OutputLimit],
        "TLE" => &[Verdict::TimeLimit],
        "RTE" => &[Verdict::RuntimeError, Verdict::MemoryLimit],
        _ => &[],
    };
    codes.flat_map(ours).copied().collect()
}
