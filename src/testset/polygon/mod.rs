//! Polygon's packages, in which `problem.xml` names each test and the checker.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;
use roxmltree::{Document, Node};

use super::package::{file_at, files_under, text_of};
use super::scoring::{Aggregation, Member};
use super::{
    Entry, Group, InputValidator, Judging, ListedProgram, Package, ProgramFiles, Requirement,
    Terms, TestFiles, TestSet,
};
use crate::exec::language_of;
use crate::problem::Verdict;
use crate::report::Expectation;
use crate::text::counted;

pub(super) const CONFIG: &str = "problem.xml";
/// A greater `test-count` is taken for a mistake.
const MAX_TESTS: usize = 100_000;

/// Moves the package at `root` from `entries` into `set`, unless its file lists no tests.
pub(super) fn take_package(set: &mut TestSet, entries: &mut Vec<Entry>, root: &Path) {
    let Some(config) = file_at(entries, &root.join(CONFIG)).cloned() else { return };
    let Ok(text) = text_of(&config) else { return };
    let document = match Document::parse(&text) {
        Ok(document) => document,
        Err(error) => {
            entries.retain(|entry| !entry.relative.starts_with(root));
            return set.errors.push(anyhow!("{} is not valid XML: {error}", config.name));
        }
    };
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
    let first = set.tests.len();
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
    let files = files_under(&own, root);
    let assets = |list: &str, item: &'static str| {
        let list = child(problem, "assets").and_then(|assets| child(assets, list));
        list.into_iter().flat_map(move |list| children(list, item))
    };
    let single =
        child(problem, "assets").into_iter().flat_map(|assets| children(assets, "validator"));
    let validators =
        assets("validators", "validator").chain(single).filter_map(|each| program_of(each, &files));
    let groups = groups_of(testset, &set.tests[first..]);
    set.packages.push(Package {
        config: config.name,
        unsupported: unsupported(problem, judging),
        ignored: testsets
            .iter()
            .filter(|other| **other != testset)
            .filter_map(|other| Some(format!("the test set `{}`", other.attribute("name")?)))
            .collect(),
        time_limit: number("time-limit").map(Duration::from_millis),
        memory_limit: number("memory-limit"),
        input_file: file_name("input-file"),
        output_file: file_name("output-file"),
        judging: judging_of(problem, &files),
        input_validators: validators
            .map(|program| InputValidator { program, valid_status: 0 })
            .collect(),
        is_scored: groups.is_some(),
        groups,
        submissions: assets("solutions", "solution")
            .filter_map(|each| solution_of(each, &files))
            .collect(),
        ..Package::default()
    });
}

fn unsupported(problem: Node, judging: Node) -> Option<String> {
    let has = |name: &str| problem.descendants().any(|node| node.has_tag_name(name));
    let is_for_solutions =
        |node: Node| node.has_tag_name("asset") && node.attribute("name") == Some("solution");
    let why = if has("interactor") {
        "its problem is interactive"
    } else if judging.attribute("run-count").is_some_and(|count| count != "1") {
        "it runs a program twice (`run-count`)"
    } else if problem.descendants().any(is_for_solutions) {
        "its programs are built with a grader"
    } else {
        return None;
    };
    Some(why.to_owned())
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
        let attribute = |name: &str| listed.get(number - 1)?.attribute(name);
        let group = attribute("group").map(str::to_owned);
        let flags = group.iter().flat_map(|group| ["--group", group]);
        let flags = ["--testset", "tests"].into_iter().chain(flags).map(str::to_owned).collect();
        let input_validator_flags = [(String::new(), flags)].into();
        set.tests.push(TestFiles {
            answer: find("answer-path-pattern", number),
            is_sample: attribute("sample") == Some("true"),
            terms: Terms {
                name: number.to_string(),
                group,
                input_validator_flags,
                ..Terms::default()
            },
            ..TestFiles::new(input)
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

/// None if nothing has points.
fn groups_of(testset: Node, tests: &[TestFiles]) -> Option<Group> {
    let points = |node: Node| node.attribute("points")?.parse::<f64>().ok();
    let listed: Vec<Node> = children(child(testset, "tests")?, "test").collect();
    let stated: Vec<Node> =
        child(testset, "groups").into_iter().flat_map(|all| children(all, "group")).collect();
    listed.iter().chain(&stated).find(|&&node| points(node).is_some_and(|points| points > 0.0))?;
    let worth = |test: &TestFiles| points(*listed.get(test.terms.name.parse::<usize>().ok()? - 1)?);
    let member = |test: &TestFiles, accepted: f64| Member::TestFiles {
        label: test.input.label.clone(),
        accepted,
        rejected: 0.0,
    };
    let mut members = Vec::new();
    let mut seen = HashSet::new();
    for test in tests {
        let Some(name) = &test.terms.group else {
            members.push(member(test, worth(test).unwrap_or(0.0)));
            continue;
        };
        if !seen.insert(name) {
            continue;
        }
        let own: Vec<&TestFiles> =
            tests.iter().filter(|each| each.terms.group == test.terms.group).collect();
        let node = stated.iter().copied().find(|group| group.attribute("name") == Some(name));
        let total = node
            .and_then(points)
            .unwrap_or_else(|| own.iter().filter_map(|test| worth(test)).sum());
        let is_complete =
            node.is_some_and(|group| group.attribute("points-policy") == Some("complete-group"));
        let dependencies = node
            .into_iter()
            .flat_map(|group| group.descendants())
            .filter(|node| node.has_tag_name("dependency"));
        members.push(Member::Group(Group {
            name: name.clone(),
            members: own
                .iter()
                .map(|test| member(test, worth(test).unwrap_or(total / own.len() as f64)))
                .collect(),
            aggregation: if is_complete {
                Aggregation::AllOrNothing(total)
            } else {
                Aggregation::Sum
            },
            requires: dependencies
                .filter_map(|node| node.attribute("group"))
                .map(str::to_owned)
                .collect(),
            ..Group::default()
        }));
    }
    Some(Group { members, ..Group::default() })
}

/// Its source, with what is beside that and is no program, such as `testlib.h`.
fn program_of(node: Node, files: &[Entry]) -> Option<ProgramFiles> {
    let source = Path::new(child(node, "source")?.attribute("path")?);
    let name = source.file_name()?;
    let mut own = files_under(files, source.parent()?);
    let is_header = |path: &Path| path.extension().is_some_and(|end| end == "h" || end == "hpp");
    own.retain(|file| file.relative == Path::new(name) || is_header(&file.relative));
    file_at(&own, Path::new(name))?;
    if language_of(source).is_some() && !source.starts_with("files") {
        let shared = files_under(files, Path::new("files")).into_iter();
        let is_new =
            |file: &Entry| is_header(&file.relative) && file_at(&own, &file.relative).is_none();
        own.extend(shared.filter(is_new).collect::<Vec<_>>());
    }
    Some(ProgramFiles { name: name.to_string_lossy().into_owned(), files: own, entry_point: None })
}

fn judging_of(problem: Node, files: &[Entry]) -> Judging {
    let checker = child(problem, "assets").and_then(|assets| child(assets, "checker"));
    let Some(program) = checker.and_then(|checker| program_of(checker, files)) else {
        return Judging::Unstated;
    };
    let takes_group =
        program.files.iter().any(|file| text_of(file).is_ok_and(|text| text.contains("--group")));
    Judging::TestlibChecker { program, takes_group }
}

fn solution_of(node: Node, files: &[Entry]) -> Option<ListedProgram> {
    use Verdict::{
        Accepted, JudgeError, MemoryLimit, OutputLimit, Presentation, RuntimeError, TimeLimit,
        WrongAnswer,
    };
    let failures = [WrongAnswer, Presentation, TimeLimit, MemoryLimit, OutputLimit, RuntimeError];
    let tag = node.attribute("tag")?;
    let (expected, required): (_, &[Verdict]) = match tag {
        "main" | "accepted" => (Expectation::Accepted, &[Accepted]),
        "wrong-answer" | "presentation-error" => {
            (Expectation::WrongAnswer, &[WrongAnswer, Presentation])
        }
        "time-limit-exceeded" => (Expectation::TimeLimitExceeded, &[TimeLimit]),
        "time-limit-exceeded-or-accepted" => (Expectation::BruteForce, &[TimeLimit, Accepted]),
        "time-limit-exceeded-or-memory-limit-exceeded" => {
            (Expectation::BruteForce, &[TimeLimit, MemoryLimit])
        }
        "memory-limit-exceeded" => (Expectation::RunTimeError, &[MemoryLimit]),
        "failed" => (Expectation::Rejected, &[JudgeError, RuntimeError]),
        "do-not-run" => return None,
        _ => (Expectation::Rejected, &failures),
    };
    let requirement = Requirement {
        permitted: Some([&[Accepted], required].concat()),
        required: Some(required.to_vec()),
        ..Requirement::default()
    };
    let program = program_of(node, files)?;
    let kind = child(node, "source")?.attribute("type").unwrap_or_default();
    Some(ListedProgram {
        place: file_at(&program.files, Path::new(&program.name))?.label.clone(),
        damage: ["python.2", "python.pypy2"]
            .contains(&kind)
            .then(|| "it is in Python 2, which mazebench does not run".to_owned()),
        program,
        expected: Some(expected),
        requirements: Some(vec![requirement]),
        is_main: tag == "main",
        ..ListedProgram::default()
    })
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
