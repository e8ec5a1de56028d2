//! Polygon's packages, in which `problem.xml` names each test and the checker.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;
use roxmltree::{Document, Node};

use super::package::{Judging, Package, file_at, files_under, text_of};
use super::{Entry, Test, TestSet};
use crate::text::counted;

pub(super) const CONFIG: &str = "problem.xml";
/// A greater `test-count` is taken for a mistake.
const MAX_TESTS: usize = 100_000;

/// Moves the package at `root` from `entries` into `set`, unless its file lists no tests.
pub(super) fn take_package(set: &mut TestSet, entries: &mut Vec<Entry>, root: &Path) {
    let Some(config) = file_at(entries, &root.join(CONFIG)).cloned() else { return };
    let Ok(text) = text_of(&config) else { return };
    let Ok(document) = Document::parse(&text) else { return };
    let problem = document.root_element();
    let Some(judging) = child(problem, "judging") else { return };
    let testsets: Vec<Node> = children(judging, "testset").collect();
    let main = testsets.iter().find(|testset| testset.attribute("name") == Some("tests"));
    let Some(&testset) = main.or(testsets.first()) else { return };
    if text_in(testset, "input-path-pattern").is_none() {
        return;
    }
    let own: Vec<Entry> =
        entries.extract_if(.., |entry| entry.relative.starts_with(root)).collect();
    let missing = add_tests(set, testset, &own, root);
    if missing > 0 {
        set.errors.push(anyhow!(
            "{} lists {} that the package does not hold; run its doall script, or download the full package",
            config.name,
            counted(missing, "test")
        ));
    }
    let number = |name: &str| text_in(testset, name)?.parse::<u64>().ok();
    let file_name = |attribute: &str| {
        let name =
            judging.attribute(attribute).filter(|name| !["stdin", "stdout"].contains(name))?;
        (Path::new(name).file_name()? == name).then(|| name.to_owned())
    };
    set.packages.push(Package {
        config: config.name,
        time_limit: number("time-limit").map(Duration::from_millis),
        memory_limit: number("memory-limit"),
        input_file: file_name("input-file"),
        output_file: file_name("output-file"),
        judging: judging_of(problem, &files_under(&own, root)),
    });
}

/// Gives the number of inputs that are not there.
fn add_tests(set: &mut TestSet, testset: Node, files: &[Entry], root: &Path) -> usize {
    let by_path: HashMap<&PathBuf, &Entry> =
        files.iter().map(|file| (&file.relative, file)).collect();
    let find = |pattern: &str, number: usize| {
        let path = root.join(numbered(text_in(testset, pattern)?, number)?);
        Some(Entry::clone(by_path.get(&path)?))
    };
    let listed: Vec<Node> =
        child(testset, "tests").into_iter().flat_map(|tests| children(tests, "test")).collect();
    let stated = text_in(testset, "test-count").and_then(|count| count.parse().ok());
    let mut missing = 0;
    for number in 1..=stated.unwrap_or(listed.len()).min(MAX_TESTS) {
        let Some(input) = find("input-path-pattern", number) else {
            missing += 1;
            continue;
        };
        let sample = listed.get(number - 1).and_then(|test| test.attribute("sample"));
        set.tests.push(Test {
            answer: find("answer-path-pattern", number),
            is_sample: sample == Some("true"),
            ..Test::new(input)
        });
    }
    missing
}

/// Fills in a pattern such as `tests/%02d.a`.
fn numbered(pattern: &str, number: usize) -> Option<String> {
    let (before, rest) = pattern.split_once('%')?;
    let (width, after) = rest.split_once('d')?;
    let width = usize::from(width.parse::<u8>().unwrap_or(0));
    Some(format!("{before}{number:0width$}{after}"))
}

fn judging_of(problem: Node, files: &[Entry]) -> Judging {
    let asset = |name: &str| child(child(problem, "assets")?, name);
    if asset("interactor").is_some() {
        return Judging::Unsupported("its problem is interactive".to_owned());
    }
    let source = asset("checker").and_then(|checker| child(checker, "source")?.attribute("path"));
    let Some(source) = source.map(Path::new) else { return Judging::Unstated };
    // testlib.h is beside it.
    let mut beside = files_under(files, source.parent().unwrap_or(Path::new("")));
    beside.retain(|file| file.relative.iter().count() == 1);
    match beside.iter().position(|file| Some(file.relative.as_os_str()) == source.file_name()) {
        Some(place) => {
            beside.swap(0, place);
            Judging::TestlibChecker(beside)
        }
        None => Judging::Unstated,
    }
}

fn children<'a>(parent: Node<'a, 'a>, name: &str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.children().filter(move |node| node.has_tag_name(name))
}

fn child<'a>(parent: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    children(parent, name).next()
}

fn text_in<'a>(parent: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    Some(child(parent, name)?.text()?.trim())
}
