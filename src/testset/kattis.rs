//! The Kattis problem package format, in its legacy and its newer versions.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use yaml_rust2::{Yaml, YamlLoader};

use super::package::{Judging, Package, file_at, files_under, text_of};
use super::pairing::classify;
use super::{Entry, TestSet};

pub(super) const CONFIG: &str = "problem.yaml";
/// The legacy format has no key for the time limit, and DOMjudge keeps it in this file.
pub(super) const TIME_LIMIT: &str = ".timelimit";
const GROUP_CONFIGS: [&str; 2] = ["testdata.yaml", "test_group.yaml"];

/// Moves the package at `root` from `entries` into `set`, unless it has no tests.
pub(super) fn take_package(set: &mut TestSet, entries: &mut Vec<Entry>, root: &Path) {
    let sample = root.join("data").join("sample");
    let secret = root.join("data").join("secret");
    let is_data = |entry: &&Entry| {
        // A test may have a folder of files that programs can open.
        let is_resource = entry.slashed().contains(".files/");
        (entry.relative.starts_with(&sample) || entry.relative.starts_with(&secret)) && !is_resource
    };
    let data: Vec<Entry> = entries.iter().filter(is_data).cloned().collect();
    if data.is_empty() {
        return;
    }
    let files = files_under(entries, root);
    entries.retain(|entry| !entry.relative.starts_with(root));

    let first = set.tests.len();
    set.add_pairs(&data, &|entry| classify(&entry.slashed()).is_some());
    let (package, flags) = read_rules(&files).unwrap_or_else(|error| {
        let judging = Judging::Unsupported(format!("{error:#}"));
        (Package { judging, ..Package::default() }, Flags::default())
    });
    for test in &mut set.tests[first..] {
        let path = &test.input.relative;
        test.is_sample = path.starts_with(&sample);
        test.validator_flags = flags.of_test(path.strip_prefix(root).unwrap_or(path));
    }
    set.packages.push(package);
}

/// The arguments of the output validator.
#[derive(Default)]
struct Flags<'a> {
    of_problem: Vec<String>,
    by_group: HashMap<&'a Path, Vec<String>>,
}

impl Flags<'_> {
    /// A group that gives none has those of the group around it.
    fn of_test(&self, input: &Path) -> Vec<String> {
        let of_group = input.ancestors().find_map(|folder| self.by_group.get(folder));
        self.of_problem.iter().chain(of_group.into_iter().flatten()).cloned().collect()
    }
}

fn read_rules(files: &[Entry]) -> Result<(Package, Flags<'_>)> {
    let config_file = file_at(files, Path::new(CONFIG)).context("it has no problem.yaml")?;
    let config = load(config_file)?;
    let mut flags = Flags { of_problem: words(&config["validator_flags"]), ..Flags::default() };
    for file in files.iter().filter(|file| file.relative.starts_with("data")) {
        if GROUP_CONFIGS.iter().any(|name| file.relative.ends_with(name)) {
            let group = load(file)?;
            let given = [&group["output_validator_flags"], &group["output_validator_args"]];
            if let Some(value) = given.into_iter().find(|value| !value.is_badvalue()) {
                flags.by_group.extend(file.relative.parent().map(|folder| (folder, words(value))));
            }
        }
    }
    let in_own_file = || text_of(file_at(files, Path::new(TIME_LIMIT))?).ok()?.trim().parse().ok();
    let seconds = number(&config["limits"]["time_limit"]).or_else(in_own_file);
    let mebibytes = number(&config["limits"]["memory"]);
    let package = Package {
        config: config_file.name.clone(),
        time_limit: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        memory_limit: mebibytes.map(|mebibytes| (mebibytes * f64::from(1 << 20)) as u64),
        judging: judging(&config, files),
        ..Package::default()
    };
    Ok((package, flags))
}

fn judging(config: &Yaml, files: &[Entry]) -> Judging {
    let kinds = [words(&config["validation"]), words(&config["type"])].concat();
    let is = |kind: &str| kinds.iter().any(|word| word == kind);
    if let Some(kind) =
        ["interactive", "multi-pass", "submit-answer"].into_iter().find(|kind| is(kind))
    {
        return Judging::Unsupported(format!("its problem is of the type `{kind}`"));
    }
    let newer = files_under(files, Path::new("output_validator"));
    if !newer.is_empty() {
        return Judging::KattisValidator(out_of_sole_folder(newer));
    }
    let legacy = files_under(files, Path::new("output_validators"));
    match (is("custom"), legacy.is_empty()) {
        (false, _) => Judging::KattisDefault,
        (true, false) => Judging::KattisValidator(out_of_sole_folder(legacy)),
        (true, true) => Judging::Unsupported("its output validator is missing".to_owned()),
    }
}

/// A program is a file, or a folder of them.
fn out_of_sole_folder(files: Vec<Entry>) -> Vec<Entry> {
    let top = Path::new(files[0].relative.iter().next().unwrap_or_default());
    let is_inside = |file: &Entry| file.relative.starts_with(top) && file.relative != top;
    if files.iter().all(is_inside) { files_under(&files, top) } else { files }
}

fn load(file: &Entry) -> Result<Yaml> {
    let documents = YamlLoader::load_from_str(&text_of(file)?)
        .with_context(|| format!("{} is not valid YAML", file.name))?;
    Ok(documents.into_iter().next().unwrap_or(Yaml::Null))
}

fn number(value: &Yaml) -> Option<f64> {
    value.as_f64().or(value.as_i64().map(|whole| whole as f64))
}

/// The words of a string, or the items of a list.
fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => {
            text.split_whitespace().map(str::to_owned).collect()
        }
        Yaml::Integer(number) => vec![number.to_string()],
        Yaml::Array(items) => items.iter().flat_map(words).collect(),
        _ => Vec::new(),
    }
}
