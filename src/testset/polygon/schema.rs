//! The elements and attributes of `problem.xml` that bear on judging.

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::testset::unused::{self, Keys};

/// These are for readers, or for making and checking the package, and cannot change a result.
pub(super) const DESCRIPTIVE_KEYS: &str = "@revision @short-name @url names tutorials documents \
    materials properties stresses tags statements.@latex-pdf-mode statements.statement.@charset \
    statements.statement.@mathjax statements.statement.@type judging.@cpu-name judging.@cpu-speed \
    judging.testset.tests.test.@method judging.testset.tests.test.@cmd \
    judging.testset.tests.test.@description judging.testset.tests.test.@from-file \
    judging.testset.groups.group.@feedback-policy files.executables files.attachments \
    files.resources.file.@path files.resources.file.@type assets.checker.@name assets.checker.@type \
    assets.checker.binary assets.checker.copy assets.checker.testset assets.validator.binary \
    assets.validator.testset assets.validators.validator.binary assets.validators.validator.testset \
    assets.solutions.solution.binary assets.solutions.solution.@note";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Problem {
    pub statements: Statements,
    pub judging: Judging,
    pub files: Files,
    pub assets: Assets,
}

impl Problem {
    /// Also gives the keys that it has no field for.
    pub fn read(xml: &str) -> Result<(Self, Keys)> {
        // The deserializer does not check what it skips.
        roxmltree::Document::parse(xml)?;
        Ok(unused::deserialize(&mut quick_xml::de::Deserializer::from_str(xml))?)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Statements {
    pub statement: Vec<Statement>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Statement {
    #[serde(rename = "@language")]
    pub language: String,
    #[serde(rename = "@path")]
    pub path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Judging {
    #[serde(rename = "@input-file")]
    pub input_file: String,
    #[serde(rename = "@output-file")]
    pub output_file: String,
    #[serde(rename = "@run-count")]
    pub run_count: Option<u32>,
    pub testset: Vec<Testset>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Testset {
    #[serde(rename = "@name")]
    pub name: String,
    /// In milliseconds.
    pub time_limit: Option<u64>,
    /// In bytes.
    pub memory_limit: Option<u64>,
    pub test_count: Option<usize>,
    pub input_path_pattern: String,
    pub answer_path_pattern: String,
    pub tests: Tests,
    pub groups: Groups,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tests {
    pub test: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Test {
    #[serde(rename = "@sample")]
    pub is_sample: bool,
    #[serde(rename = "@group")]
    pub group: Option<String>,
    #[serde(rename = "@points")]
    pub points: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Groups {
    pub group: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Group {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@points")]
    pub points: Option<f64>,
    #[serde(rename = "@points-policy")]
    pub points_policy: PointsPolicy,
    pub dependencies: Dependencies,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum PointsPolicy {
    #[default]
    EachTest,
    CompleteGroup,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Dependencies {
    pub dependency: Vec<Dependency>,
}

#[derive(Deserialize)]
pub(super) struct Dependency {
    #[serde(rename = "@group")]
    pub group: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Files {
    pub resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Resources {
    pub file: Vec<Resource>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Resource {
    pub assets: Users,
}

/// The kinds of program that are built with a resource.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Users {
    pub asset: Vec<User>,
}

#[derive(Deserialize)]
pub(super) struct User {
    #[serde(rename = "@name")]
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Assets {
    pub checker: Option<Program>,
    pub interactor: Option<IgnoredAny>,
    /// Old packages have it outside a list.
    pub validator: Vec<Program>,
    pub validators: Validators,
    pub solutions: Solutions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Validators {
    pub validator: Vec<Program>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Solutions {
    pub solution: Vec<Program>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Program {
    /// Only a solution has one.
    #[serde(rename = "@tag")]
    pub tag: String,
    pub source: Source,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Source {
    #[serde(rename = "@path")]
    pub path: String,
    #[serde(rename = "@type")]
    pub language: String,
}
