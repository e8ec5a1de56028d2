//! A package's `data`: its tests, their settings, and their groups.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::document::{Document, Number, Words};
use super::problem::{Problem, Version};
use crate::testset::package::files_under;
use crate::testset::scoring::{Aggregation, Grading, Member};
use crate::testset::unused::Unused;
use crate::testset::{Entry, Group, Terms, TestFiles};
use crate::text::Name;

const DESCRIPTIVE_KEYS: &str =
    "range hint description full_feedback input_visualizer_args output_visualizer_args";
const USUAL_MAX_SCORE: f64 = 100.0;

/// What a group or a test gives to programs.
#[derive(Deserialize)]
struct Arguments {
    args: Option<Words>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<ValidatorFlags>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<ValidatorFlags>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a validator's flags")]
enum ValidatorFlags {
    ForAll(Words),
    /// The legacy form.
    ForOne {
        name: String,
        flags: Words,
    },
    ByName(BTreeMap<String, Words>),
}

impl ValidatorFlags {
    /// The empty name stands for every validator.
    fn by_name(&self) -> BTreeMap<String, Vec<String>> {
        match self {
            Self::ForAll(flags) => [(String::new(), flags.0.clone())].into(),
            Self::ForOne { name, flags } => [(name.clone(), flags.0.clone())].into(),
            Self::ByName(each) => {
                each.iter().map(|(name, flags)| (name.clone(), flags.0.clone())).collect()
            }
        }
    }
}

#[derive(Default, Deserialize)]
pub(super) struct LegacyScoring {
    grading: Option<Grader>,
    grader_flags: Option<Words>,
    on_reject: Option<OnReject>,
    accept_score: Option<Number>,
    reject_score: Option<Number>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Grader {
    Default,
    Custom,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OnReject {
    #[serde(alias = "first_error", alias = "worst_error")]
    Break,
    #[serde(alias = "grade")]
    Continue,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CurrentScoring {
    max_score: Option<MaxScore>,
    score_aggregation: Option<ScoreAggregation>,
    require_pass: Words,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case", expecting = "a number or `unbounded`")]
enum MaxScore {
    Unbounded,
    #[serde(untagged)]
    Points(Number),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ScoreAggregation {
    PassFail,
    Sum,
    Min,
}

/// The settings of each group, by its folder.
enum Scoring {
    Legacy(HashMap<PathBuf, LegacyScoring>),
    Current(HashMap<PathBuf, CurrentScoring>),
}

pub(super) fn is_group_config(path: &Path) -> bool {
    path.starts_with("data")
        && ["testdata.yaml", "test_group.yaml"].iter().any(|name| path.ends_with(name))
}

fn is_data(path: &Path) -> bool {
    let is_among_files =
        path.ancestors().skip(1).any(|folder| folder.extension().is_some_and(|end| end == "files"));
    (path.starts_with("data/sample") || path.starts_with("data/secret")) && !is_among_files
}

/// Each `X.in` with its `X.ans`, in the format's order.
pub(super) fn tests(files: &[Entry], notes: &mut Vec<String>) -> Vec<TestFiles> {
    let data = files.iter().filter(|file| is_data(&file.relative));
    let by_path: BTreeMap<&Path, &Entry> = data.map(|file| (&*file.relative, file)).collect();
    let mut tests = Vec::new();
    for (path, &file) in &by_path {
        let beside = |extension: &str| {
            by_path.get(&*path.with_extension(extension)).map(|&file| file.clone())
        };
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("in") => {
                let name = file.slashed()["data/".len()..].trim_end_matches(".in").to_owned();
                let files = files_under(files, &path.with_extension("files"));
                tests.push(TestFiles {
                    input: file.clone(),
                    answer: beside("ans").or_else(|| beside("out")),
                    is_sample: path.starts_with("data/sample"),
                    terms: Terms { name, files, ..Terms::default() },
                });
            }
            Some("ans") if beside("in").is_none() => {
                notes.push(format!("{}: unpaired: an answer file with no input", file.name));
            }
            _ => {}
        }
    }
    tests
}

pub(super) struct Data<'a> {
    /// Those that the settings were read from.
    pub files: Vec<&'a Entry>,
    problem: &'a Problem,
    /// By the folder of a group, or the input of a test.
    arguments: HashMap<PathBuf, Arguments>,
    scoring: Scoring,
}

impl<'a> Data<'a> {
    pub fn read(all: &'a [Entry], problem: &'a Problem, unused: &mut Unused) -> Result<Self> {
        let version = problem.problem_format_version;
        let (mut files, mut groups, mut tests) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for file in all {
            let path = &file.relative;
            let is_of_test = is_data(path) && path.extension().is_some_and(|end| end == "yaml");
            if is_group_config(path) && (is_data(path) || path.iter().count() == 2) {
                groups.insert(path.with_file_name(""), Document::of_yaml(file)?);
            } else if is_of_test && version != Version::Legacy {
                tests.insert(path.with_extension("in"), Document::of_yaml(file)?);
            } else {
                continue;
            }
            files.push(file);
        }
        let is_legacy = match version {
            Version::Draft => groups.values().any(Document::has_keys_of::<LegacyScoring>),
            other => other == Version::Legacy,
        };
        let scoring = match is_legacy {
            true => Scoring::Legacy(read_each(&mut groups)?),
            false => Scoring::Current(read_each(&mut groups)?),
        };
        groups.append(&mut tests);
        let arguments = read_each(&mut groups)?;
        groups.values().for_each(|document| document.report(DESCRIPTIVE_KEYS, unused));
        Ok(Self { files, problem, arguments, scoring })
    }

    pub fn give_terms(&self, tests: &mut [TestFiles]) {
        for TestFiles { input, terms, .. } in tests {
            // What a test or a group does not set, it has from the group around it.
            let around =
                || input.relative.ancestors().filter_map(|place| self.arguments.get(place));
            let flags = |own: fn(&Arguments) -> Option<&ValidatorFlags>| {
                around().find_map(own).map(ValidatorFlags::by_name).unwrap_or_default()
            };
            terms.arguments = around().find_map(|own| own.args.clone()).unwrap_or_default().0;
            terms.input_validator_flags = flags(|own| own.input_validator_args.as_ref());
            // There is only one output validator.
            let own_flags = flags(|own| own.output_validator_args.as_ref()).into_values().flatten();
            terms.output_validator_flags =
                self.problem.validator_flags.0.iter().cloned().chain(own_flags).collect();
        }
    }

    pub fn groups(&self, tests: &[TestFiles], unused: &mut Unused) -> Result<Group> {
        let tests: Vec<&TestFiles> = tests.iter().collect();
        let root = Path::new("data");
        Ok(match &self.scoring {
            Scoring::Legacy(settings) => Group {
                scores_only_if_accepted: true,
                ..self.legacy_group(settings, root, &tests, unused)?
            },
            Scoring::Current(settings) => self.current_group(settings, root, &tests, unused),
        })
    }

    fn legacy_group(
        &self,
        settings: &HashMap<PathBuf, LegacyScoring>,
        folder: &Path,
        tests: &[&TestFiles],
        unused: &mut Unused,
    ) -> Result<Group> {
        let around = || {
            let groups = folder.ancestors().filter_map(|place| settings.get(place));
            groups.chain([&self.problem.grading])
        };
        ensure!(
            around().find_map(|own| own.grading) != Some(Grader::Custom),
            "it has a custom grader"
        );
        let mut group = Group {
            name: name_of(folder),
            grading: Grading::WorstError,
            stops_at_rejection: around().find_map(|own| own.on_reject) != Some(OnReject::Continue),
            ..Group::default()
        };
        let mut ignores_sample = false;
        for flag in around().find_map(|own| own.grader_flags.clone()).unwrap_or_default().0 {
            match flag.as_str() {
                "sum" => group.aggregation = Aggregation::Sum,
                "avg" => group.aggregation = Aggregation::Average,
                "min" => group.aggregation = Aggregation::Least,
                "max" => group.aggregation = Aggregation::Most,
                "worst_error" | "no_errors" => group.grading = Grading::WorstError,
                "first_error" => group.grading = Grading::FirstError,
                "always_accept" => group.grading = Grading::AlwaysAccept,
                "accept_if_any_accepted" => group.accepts_if_any_is = true,
                "ignore_sample" => ignores_sample = true,
                other => unused.add_key(other, "grader_flags"),
            }
        }
        let Number(accepted) = around().find_map(|own| own.accept_score).unwrap_or(Number(1.0));
        let Number(rejected) = around().find_map(|own| own.reject_score).unwrap_or(Number(0.0));
        for (path, own) in members_of(folder, tests) {
            group.members.push(if own[0].input.relative == path {
                Member::TestFiles { label: own[0].input.label.clone(), accepted, rejected }
            } else {
                let is_ignored = ignores_sample && path == Path::new("data/sample");
                Member::Group(Group {
                    is_ignored,
                    ..self.legacy_group(settings, &path, own, unused)?
                })
            });
        }
        Ok(group)
    }

    fn current_group(
        &self,
        settings: &HashMap<PathBuf, CurrentScoring>,
        folder: &Path,
        tests: &[&TestFiles],
        unused: &mut Unused,
    ) -> Group {
        let (is_root, is_secret) =
            (folder == Path::new("data"), folder == Path::new("data/secret"));
        let is_unscored = folder == Path::new("data/sample");
        let none = CurrentScoring::default();
        let own = settings.get(folder).unwrap_or(&none);
        let most = match own.max_score {
            Some(MaxScore::Points(Number(points))) => Some(points),
            None if is_secret => Some(USUAL_MAX_SCORE),
            None | Some(MaxScore::Unbounded) => None,
        };
        let usual =
            if is_root || is_secret { ScoreAggregation::Sum } else { ScoreAggregation::PassFail };
        let points = most.unwrap_or(0.0);
        let (aggregation, accepted) = match own.score_aggregation.unwrap_or(usual) {
            ScoreAggregation::Min => (Aggregation::Least, points),
            ScoreAggregation::Sum => (Aggregation::Sum, points / tests.len() as f64),
            ScoreAggregation::PassFail => {
                if most.is_none() && !is_unscored && self.problem.is("scoring") {
                    unused
                        .add(format!("the points of {}, which has no `max_score`", folder.shown()));
                }
                (Aggregation::AllOrNothing(points), 0.0)
            }
        };
        let as_member = |test: &&TestFiles| Member::TestFiles {
            label: test.input.label.clone(),
            accepted,
            rejected: 0.0,
        };
        let mut members = Vec::new();
        for (path, own) in members_of(folder, tests) {
            // A folder is a group only if it has settings, and no group has groups in it.
            if is_root || is_secret && settings.contains_key(&path) {
                members.push(Member::Group(self.current_group(settings, &path, own, unused)));
            } else {
                members.extend(own.iter().map(as_member));
            }
        }
        let requires = own.require_pass.0.clone();
        let is_group = |name: &&String| {
            *name == "sample" || settings.contains_key(&Path::new("data").join(name))
        };
        requires
            .iter()
            .filter(|name| !is_group(name))
            .for_each(|name| unused.add_key(name, "require_pass"));
        Group {
            name: name_of(folder),
            members,
            aggregation,
            requires,
            is_unscored,
            ..Group::default()
        }
    }
}

fn read_each<T: DeserializeOwned>(
    documents: &mut BTreeMap<PathBuf, Document>,
) -> Result<HashMap<PathBuf, T>> {
    documents.iter_mut().map(|(path, document)| Ok((path.clone(), document.read()?))).collect()
}

fn name_of(folder: &Path) -> String {
    folder.iter().skip(1).map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The tests and folders in `folder`, each with its tests.
fn members_of<'a, 'b>(
    folder: &Path,
    tests: &'a [&'b TestFiles],
) -> Vec<(PathBuf, &'a [&'b TestFiles])> {
    let depth = folder.iter().count() + 1;
    let member = |test: &TestFiles| test.input.relative.iter().take(depth).collect::<PathBuf>();
    tests
        .chunk_by(|one, other| member(one) == member(other))
        .map(|own| (member(own[0]), own))
        .collect()
}
