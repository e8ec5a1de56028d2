//! A package's `submissions`, and what `submissions.yaml` requires of them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde_json::Value;

use super::document::{Document, Number};
use super::problem::Version;
use crate::problem::Verdict;
use crate::report::Expectation;
use crate::testset::package::{file_at, files_under};
use crate::testset::requirement::covers;
use crate::testset::unused::Unused;
use crate::testset::{
    Entry, ListedProgram, ProgramFiles, Requirement, Scope, TestFiles, Timing, natural_order,
};
use crate::text::Name;

pub(super) const CONFIG: &str = "submissions/submissions.yaml";
const DESCRIPTIVE_KEYS: [&str; 2] = ["authors", "model_solution"];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Code {
    Ac,
    Wa,
    Tle,
    Rte,
}

/// By folder, the verdicts that are permitted and those of which one is required.
const DEFAULTS: [(&str, &[Code], &[Code]); 6] = {
    use Code::{Ac, Rte, Tle, Wa};
    [
        ("accepted", &[Ac], &[Ac]),
        ("rejected", &[Ac, Wa, Tle, Rte], &[Wa, Tle, Rte]),
        ("wrong_answer", &[Ac, Wa], &[Wa]),
        ("time_limit_exceeded", &[Ac, Tle], &[Tle]),
        ("run_time_error", &[Ac, Rte], &[Rte]),
        ("brute_force", &[Ac, Tle, Rte], &[Tle, Rte]),
    ]
};

#[derive(Deserialize)]
struct Rule {
    language: Option<String>,
    entrypoint: Option<String>,
    permitted: Option<Vec<Code>>,
    required: Option<Vec<Code>>,
    score: Option<Score>,
    message: Option<String>,
    use_for_time_limit: Option<UseForTimeLimit>,
    /// Each of these that is a map is a rule for the tests that its key matches.
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a score, or a list of two")]
enum Score {
    Exactly(Number),
    Between([Number; 2]),
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum UseForTimeLimit {
    True,
    False,
    Lower,
    Upper,
}

/// What one key of the file says about the programs that it matches.
struct Rules {
    programs: GlobMatcher,
    whole: Rule,
    scoped: Vec<(Scope, Rule)>,
}

pub(super) fn read(
    files: &[Entry],
    version: Version,
    tests: &[TestFiles],
    unused: &mut Unused,
) -> Result<Vec<ListedProgram>> {
    let config = file_at(files, Path::new(CONFIG));
    let rules = config.map(|file| rules_in(file, tests, unused)).transpose()?.unwrap_or_default();
    let files = files_under(files, Path::new("submissions"));
    let mut programs = Vec::new();
    for folder in ProgramFiles::each_in(&files) {
        let is_file = file_at(&files, Path::new(&folder.name)).is_some();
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
            let expected = Expectation::of_folder(&folder.name);
            let mut listed = ListedProgram {
                program: ProgramFiles { name, ..program },
                place,
                expected,
                // Nothing is required in a folder that the format does not know.
                requirements: expected.is_none().then(Vec::new),
                ..ListedProgram::default()
            };
            if version != Version::Legacy || config.is_some() {
                apply_rules(&mut listed, &folder.name, &rules);
            }
            programs.push(listed);
        }
    }
    for Rules { programs: pattern, .. } in &rules {
        if !programs.iter().any(|listed| covers(pattern, &listed.program.name)) {
            unused.add_key(pattern.glob().glob(), CONFIG);
        }
    }
    programs.sort_by(|a, b| natural_order(&a.program.name, &b.program.name));
    Ok(programs)
}

fn rules_in(file: &Entry, tests: &[TestFiles], unused: &mut Unused) -> Result<Vec<Rules>> {
    let is_of_use = |(key, _): &(String, Value)| !DESCRIPTIVE_KEYS.contains(&key.as_str());
    let mut all = Vec::new();
    for (pattern, mut whole) in Document::of_yaml(file)?.read::<BTreeMap<String, Rule>>()? {
        let mut scoped = Vec::new();
        for (key, value) in std::mem::take(&mut whole.others).into_iter().filter(is_of_use) {
            let scope = Scope(Some(glob(&key)?));
            if !value.is_object() || !tests.iter().any(|test| scope.has(test)) {
                unused.add_key(&key, CONFIG);
            }
            if value.is_object() {
                let rule: Rule = Document::new(CONFIG.to_owned(), value).read()?;
                rule.others.keys().for_each(|key| unused.add_key(key, CONFIG));
                scoped.push((scope, rule));
            }
        }
        all.push(Rules { programs: glob(&pattern)?, whole, scoped });
    }
    Ok(all)
}

fn apply_rules(listed: &mut ListedProgram, folder: &str, all: &[Rules]) {
    let own: Vec<&Rules> =
        all.iter().filter(|rules| covers(&rules.programs, &listed.program.name)).collect();
    let is_timed = |rule: &Rule| rule.use_for_time_limit != Some(UseForTimeLimit::False);
    let (mut requirements, mut timing) = (Vec::new(), Timing::default());
    let mut add = |requirement: Requirement, is_timed: bool| {
        if is_timed {
            timing.add(&requirement);
        }
        requirements.push(requirement);
    };
    if let Some((_, permitted, required)) = DEFAULTS.iter().find(|(name, ..)| *name == folder) {
        // A rule for the folder itself replaces these, key by key.
        let stated = own.iter().find(|rules| rules.programs.glob().glob() == folder);
        let unless_set = |set: fn(&Rule) -> &Option<Vec<Code>>, codes: &[Code]| {
            stated.is_none_or(|rules| set(&rules.whole).is_none()).then(|| verdicts(codes))
        };
        let requirement = Requirement {
            permitted: unless_set(|rule| &rule.permitted, permitted),
            required: unless_set(|rule| &rule.required, required),
            ..Requirement::default()
        };
        add(requirement, own.iter().all(|rules| is_timed(&rules.whole)));
    }
    for Rules { whole, scoped, .. } in own {
        listed.program.entry_point = whole.entrypoint.clone().or(listed.program.entry_point.take());
        if whole.language.as_deref() == Some("python2") {
            listed.damage = Some("it is in Python 2, which mazebench does not run".to_owned());
        }
        add(whole.requirement(Scope::default()), is_timed(whole));
        for (scope, rule) in scoped {
            add(rule.requirement(scope.clone()), is_timed(whole) && is_timed(rule));
        }
    }
    // A legacy folder such as `partially_accepted` keeps its own meaning if no rule names it.
    if !requirements.is_empty() {
        (listed.requirements, listed.timing) = (Some(requirements), Some(timing));
    }
}

fn glob(pattern: &str) -> Result<GlobMatcher> {
    // BAPCtools allows spaces around the choices in braces, and the format has no name with one.
    let tight = if pattern.contains('{') { pattern.replace(' ', "") } else { pattern.to_owned() };
    let mut builder = GlobBuilder::new(tight.trim_end_matches('/'));
    let glob = builder.literal_separator(true).empty_alternates(true).build();
    Ok(glob
        .with_context(|| format!("submissions.yaml has the bad pattern `{}`", pattern.shown()))?
        .compile_matcher())
}

impl Rule {
    fn requirement(&self, scope: Scope) -> Requirement {
        let implied = |bound: UseForTimeLimit, codes: &'static [Code]| {
            (self.use_for_time_limit == Some(bound)).then_some(codes)
        };
        let lower = implied(UseForTimeLimit::Lower, &[Code::Ac, Code::Wa, Code::Rte]);
        let upper = implied(UseForTimeLimit::Upper, &[Code::Tle]);
        let mut permitted = self.permitted.as_deref().or(lower).map(verdicts);
        if let Some((permitted, _)) = permitted.as_mut().zip(lower) {
            permitted.retain(|&verdict| verdict != Verdict::TimeLimit);
        }
        Requirement {
            scope,
            permitted,
            required: upper.or(self.required.as_deref()).map(verdicts),
            score: self.score.map(|score| match score {
                Score::Exactly(Number(points)) => points..=points,
                Score::Between([Number(least), Number(most)]) => least..=most,
            }),
            message: self.message.clone(),
        }
    }
}

/// Kattis knows fewer verdicts than we do.
fn verdicts(codes: &[Code]) -> Vec<Verdict> {
    let ours = |code: &Code| match code {
        Code::Ac => &[Verdict::Accepted][..],
        Code::Wa => &[Verdict::WrongAnswer, Verdict::Presentation, Verdict::OutputLimit],
        Code::Tle => &[Verdict::TimeLimit],
        Code::Rte => &[Verdict::RuntimeError, Verdict::MemoryLimit],
    };
    codes.iter().flat_map(ours).copied().collect()
}
