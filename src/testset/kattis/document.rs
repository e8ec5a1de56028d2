//! The forms that a package's settings take.

use anyhow::{Context, Result};
use yaml_rust2::{Yaml, YamlLoader};

use crate::testset::Entry;
use crate::testset::package::text_of;

pub(super) fn load(file: &Entry) -> Result<Yaml> {
    let documents = YamlLoader::load_from_str(&text_of(file)?)
        .with_context(|| format!("{} is not valid YAML", file.name))?;
    Ok(documents.into_iter().next().unwrap_or(Yaml::Null))
}

pub(super) fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}

pub(super) fn number(value: &Yaml) -> Option<f64> {
    scalar(value)?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The words of a string, or the items of a list.
pub(super) fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::Array(items) => items.iter().filter_map(scalar).collect(),
        _ => scalar(value).unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
    }
}
