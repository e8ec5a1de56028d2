//! A package's `data`: its tests, their settings, and their groups.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use yaml_rust2::Yaml;

use super::Version;
use super::document::{load, number, scalar, words};
use crate::testset::package::files_under;
use crate::testset::scoring::{Aggregation, Grading, Member};
use crate::testset::{Entry, Group, Terms, TestFiles};

const GROUP_CONFIGS: [&str; 2] = ["testdata.yaml", "test_group.yaml"];
const USUAL_MAX_SCORE: f64 = 100.0;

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
    version: Version,
    problem: &'a Yaml,
    /// By the folder of a group, or the input of a test.
    configs: HashMap<PathBuf, Yaml>,
}

impl<'a> Data<'a> {
    pub fn read(files: &[Entry], problem: &'a Yaml, version: Version) -> Result<Self> {
        let mut configs = HashMap::new();
        for file in files.iter().filter(|file| file.relative.starts_with("data")) {
            let path = &file.relative;
            if GROUP_CONFIGS.iter().any(|name| path.ends_with(name)) {
                configs.insert(path.with_file_name(""), load(file)?);
            } else if version == Version::Current
                && is_data(path)
                && path.extension().is_some_and(|end| end == "yaml")
            {
                configs.insert(path.with_extension("in"), load(file)?);
            }
        }
        Ok(Self { version, problem, configs })
    }

    fn own(&self, path: &Path, key: &str) -> &Yaml {
        self.configs.get(path).map_or(&Yaml::BadValue, |config| &config[key])
    }

    /// What a test or a group does not set, it has from the group around it.
    fn inherited(&self, path: &Path, keys: &[&str]) -> &Yaml {
        let mut values =
            path.ancestors().flat_map(|place| keys.iter().map(|key| self.own(place, key)));
        values.find(|value| !value.is_badvalue()).unwrap_or(&Yaml::BadValue)
    }

    pub fn give_terms(&self, tests: &mut [TestFiles]) {
        for TestFiles { input, terms, .. } in tests {
            let setting = |keys: &[&str]| self.inherited(&input.relative, keys);
            terms.arguments = words(setting(&["args"]));
            let own_flags = setting(&["output_validator_args", "output_validator_flags"]);
            terms.output_validator_flags =
                [words(&self.problem["validator_flags"]), words(own_flags)].concat();
            terms.input_validator_flags =
                match setting(&["input_validator_args", "input_validator_flags"]) {
                    Yaml::Hash(each) => each
                        .iter()
                        .filter_map(|(name, flags)| Some((scalar(name)?, words(flags))))
                        .collect(),
                    flags => [(String::new(), words(flags))].into(),
                };
        }
    }

    pub fn groups(&self, tests: &[TestFiles]) -> Result<Group> {
        let tests: Vec<&TestFiles> = tests.iter().collect();
        let root = Path::new("data");
        Ok(match self.version {
            Version::Legacy => {
                Group { scores_only_if_accepted: true, ..self.legacy_group(root, &tests)? }
            }
            Version::Current => self.current_group(root, &tests),
        })
    }

    fn legacy_group(&self, folder: &Path, tests: &[&TestFiles]) -> Result<Group> {
        let setting = |key: &str| match self.inherited(folder, &[key]) {
            Yaml::BadValue => &self.problem["grading"][key],
            value => value,
        };
        ensure!(scalar(setting("grading")).as_deref() != Some("custom"), "it has a custom grader");
        let mut group = Group {
            name: name_of(folder),
            grading: Grading::WorstError,
            stops_at_rejection: !matches!(
                scalar(setting("on_reject")).as_deref(),
                Some("continue" | "grade")
            ),
            ..Group::default()
        };
        let flags = words(setting("grader_flags"));
        for flag in &flags {
            match flag.as_str() {
                "sum" => group.aggregation = Aggregation::Sum,
                "avg" => group.aggregation = Aggregation::Average,
                "min" => group.aggregation = Aggregation::Least,
                "max" => group.aggregation = Aggregation::Most,
                "worst_error" | "no_errors" => group.grading = Grading::WorstError,
                "first_error" => group.grading = Grading::FirstError,
                "always_accept" => group.grading = Grading::AlwaysAccept,
                "accept_if_any_accepted" => group.accepts_if_any_is = true,
                _ => {}
            }
        }
        let accepted = number(setting("accept_score")).unwrap_or(1.0);
        let rejected = number(setting("reject_score")).unwrap_or(0.0);
        for (path, own) in members_of(folder, tests) {
            group.members.push(if own[0].input.relative == path {
                Member::TestFiles { label: own[0].input.label.clone(), accepted, rejected }
            } else {
                let is_ignored = path == Path::new("data/sample")
                    && flags.iter().any(|flag| flag == "ignore_sample");
                Member::Group(Group { is_ignored, ..self.legacy_group(&path, own)? })
            });
        }
        Ok(group)
    }

    fn current_group(&self, folder: &Path, tests: &[&TestFiles]) -> Group {
        let is_secret = folder == Path::new("data/secret");
        let is_outer = is_secret || folder == Path::new("data");
        let most = match self.own(folder, "max_score") {
            Yaml::BadValue if is_secret => USUAL_MAX_SCORE,
            value => number(value).unwrap_or(0.0),
        };
        let (aggregation, accepted) = match scalar(self.own(folder, "score_aggregation")).as_deref()
        {
            Some("min") => (Aggregation::Least, most),
            Some("sum") => (Aggregation::Sum, most / tests.len() as f64),
            None if is_outer => (Aggregation::Sum, most / tests.len() as f64),
            _ => (Aggregation::AllOrNothing(most), 0.0),
        };
        let as_member = |test: &&TestFiles| Member::TestFiles {
            label: test.input.label.clone(),
            accepted,
            rejected: 0.0,
        };
        let mut members = Vec::new();
        for (path, own) in members_of(folder, tests) {
            // A folder within a group is no group.
            if is_outer && own[0].input.relative != path {
                members.push(Member::Group(self.current_group(&path, own)));
            } else {
                members.extend(own.iter().map(as_member));
            }
        }
        Group {
            name: name_of(folder),
            members,
            aggregation,
            requires: words(self.own(folder, "require_pass")),
            is_unscored: folder == Path::new("data/sample"),
            ..Group::default()
        }
    }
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
