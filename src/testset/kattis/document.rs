//! A file of settings, which is read into types and knows the keys that none of them has used.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use crate::testset::Entry;
use crate::testset::package::text_of;
use crate::testset::unused::{self, Keys, Unused};

pub(super) struct Document {
    /// Its path in the package.
    pub name: String,
    /// Every scalar is a string, since a flag or a constant must stay as it was typed.
    tree: Value,
    /// None until it has been read.
    unused: Option<Keys>,
}

impl Document {
    pub fn new(name: String, tree: Value) -> Self {
        Self { name, tree, unused: None }
    }

    pub fn of_yaml(file: &Entry) -> Result<Self> {
        let documents = YamlLoader::load_from_str(&text_of(file)?)
            .with_context(|| format!("{} is not valid YAML", file.name))?;
        let tree = documents.first().and_then(tree_of);
        Ok(Self::new(file.slashed(), tree.unwrap_or(Value::Object(serde_json::Map::new()))))
    }

    /// DOMjudge's file has lines such as `timelimit = '5'`.
    pub fn of_ini(file: &Entry) -> Result<Self> {
        let text = text_of(file)?;
        let lines = text.lines().filter(|line| !line.trim_start().starts_with([';', '#']));
        let pairs = lines.filter_map(|line| line.split_once('='));
        let tree = pairs.map(|(key, value)| (key.trim(), value.trim().trim_matches(['\'', '"'])));
        Ok(Self::new(file.slashed(), tree.filter(|(_, value)| !value.is_empty()).collect()))
    }

    /// Several types may each read a part of one document.
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T> {
        let (value, mut keys) = unused::deserialize(&self.tree)
            .with_context(|| format!("cannot read {}", self.name))?;
        keys.retain(|key| self.unused.as_ref().is_none_or(|earlier| earlier.contains(key)));
        self.unused = Some(keys);
        Ok(value)
    }

    pub fn has_keys_of<T: DeserializeOwned>(&self) -> bool {
        let count = self.tree.as_object().map_or(0, serde_json::Map::len);
        unused::deserialize::<T, _>(&self.tree).is_ok_and(|(_, unused)| unused.len() < count)
    }

    pub fn report(&self, descriptive: &str, unused: &mut Unused) {
        self.unused.iter().for_each(|keys| unused.add_keys(keys, descriptive, &self.name));
    }
}

/// A key with no value is left out.
fn tree_of(yaml: &Yaml) -> Option<Value> {
    let entry = |(key, value)| Some((tree_of(key)?.as_str()?.to_owned(), tree_of(value)?));
    Some(match yaml {
        Yaml::String(text) | Yaml::Real(text) => text.as_str().into(),
        Yaml::Integer(number) => number.to_string().into(),
        Yaml::Boolean(truth) => truth.to_string().into(),
        Yaml::Array(items) => items.iter().filter_map(tree_of).collect(),
        Yaml::Hash(entries) => Value::Object(entries.iter().filter_map(entry).collect()),
        Yaml::Alias(_) | Yaml::Null | Yaml::BadValue => return None,
    })
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Number(pub f64);

impl TryFrom<String> for Number {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        number.map(Self).ok_or_else(|| format!("expected a number, found {text:?}"))
    }
}

impl Number {
    pub fn seconds(self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.0).ok()
    }

    pub fn kibibytes(self) -> u64 {
        (self.0 * 1024.0) as u64
    }

    pub fn mebibytes(self) -> u64 {
        Self(self.0 * 1024.0).kibibytes()
    }
}

/// The words of a string, or the items of a list.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "LineOrList")]
pub(super) struct Words(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected words, or a list of them")]
enum LineOrList {
    Line(String),
    List(Vec<String>),
}

impl From<LineOrList> for Words {
    fn from(form: LineOrList) -> Self {
        Self(match form {
            LineOrList::Line(line) => line.split_whitespace().map(str::to_owned).collect(),
            LineOrList::List(items) => items,
        })
    }
}
