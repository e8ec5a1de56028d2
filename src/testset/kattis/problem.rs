//! `problem.yaml`, and the files in which DOMjudge keeps a time limit.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::data::LegacyScoring;
use super::document::{Number, Words};
use crate::testset::Margins;

pub(super) const DESCRIPTIVE_KEYS: &str = "name uuid version credits author source source_url license \
    rights_owner embargo_until keywords allow_file_writing grading.objective \
    grading.show_test_data_groups grading.range scoring.objective scoring.show_test_data_groups";
pub(super) const DESCRIPTIVE_DOMJUDGE_KEYS: &str =
    "name probid short-name externalid color points allow_submit allow_judge";

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub(super) enum Version {
    #[default]
    #[serde(rename = "legacy", alias = "legacy-icpc")]
    Legacy,
    /// It is the current format, but its groups may be scored in the legacy way.
    #[serde(rename = "draft", alias = "2023-07-draft", alias = "2023-07", alias = "2025-09-draft")]
    Draft,
    #[serde(rename = "2025-09")]
    Current,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Problem {
    pub problem_format_version: Version,
    pub r#type: Words,
    pub validation: Words,
    pub validator_flags: Words,
    pub languages: Words,
    pub limits: Limits,
    /// Old packages have their groups' defaults here.
    #[serde(alias = "scoring")]
    pub grading: LegacyScoring,
    constants: BTreeMap<String, Constant>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Limits {
    pub time_limit: Option<Number>,
    pub memory: Option<Number>,
    pub output: Option<Number>,
    pub code: Option<Number>,
    pub validation_time: Option<Number>,
    pub validation_memory: Option<Number>,
    time_resolution: Option<Number>,
    time_multipliers: TimeMultipliers,
    time_multiplier: Option<Number>,
    time_safety_margin: Option<Number>,
}

#[derive(Default, Deserialize)]
struct TimeMultipliers {
    ac_to_time_limit: Option<Number>,
    time_limit_to_tle: Option<Number>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a constant's value, or a map of its variants")]
enum Constant {
    Value(String),
    Variants(BTreeMap<String, String>),
}

/// `domjudge-problem.ini`.
#[derive(Deserialize)]
pub(super) struct DomjudgeProblem {
    pub timelimit: Option<Number>,
}

impl Problem {
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.r#type.0.iter().chain(&self.validation.0).map(String::as_str)
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kinds().any(|own| own == kind)
    }

    pub fn margins(&self) -> Margins {
        let Limits { time_multipliers: current, time_resolution, .. } = &self.limits;
        let usual = match self.problem_format_version {
            Version::Legacy => {
                Margins { above_accepted: 5.0, below_too_slow: 2.0, ..Margins::default() }
            }
            Version::Draft | Version::Current => Margins::default(),
        };
        let factor = |stated: Option<Number>, usual: f64| {
            stated.map_or(usual, |Number(factor)| factor.clamp(1.0, 1000.0))
        };
        let above = current.ac_to_time_limit.or(self.limits.time_multiplier);
        let below = current.time_limit_to_tle.or(self.limits.time_safety_margin);
        Margins {
            above_accepted: factor(above, usual.above_accepted),
            below_too_slow: factor(below, usual.below_too_slow),
            resolution: time_resolution.map_or(usual.resolution, |Number(seconds)| {
                Duration::from_secs_f64(seconds.clamp(0.001, 60.0))
            }),
        }
    }

    pub fn has_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    /// Gives the value of `name` or `name.variant`.
    pub fn constant(&self, reference: &str) -> Option<&str> {
        let (name, variant) = reference.split_once('.').unwrap_or((reference, "value"));
        match self.constants.get(name)? {
            Constant::Value(value) => (variant == "value").then_some(value),
            Constant::Variants(variants) => variants.get(variant).map(String::as_str),
        }
    }
}
