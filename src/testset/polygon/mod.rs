//! Polygon's packages, in which `problem.xml` names each test and the checker.

mod schema;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;

use self::schema::{PointsPolicy, Problem, Program, Testset};
use super::package::{file_at, files_under, text_of};
use super::scoring::{Aggregation, Member};
use super::unused::Unused;
use super::{
    Entry, Group, InputValidator, Judging, ListedProgram, Package, ProgramFiles, Requirement,
    Terms, TestFiles, TestSet,
};
use crate::exec::language_of;
use crate::problem::Verdict;
use crate::report::Expectation;
use crate::text::{Name, counted, rank_among};

pub(super) const CONFIG: &str = "problem.xml";
/// A greater `test-count` is taken for a mistake.
const MAX_TESTS: usize = 100_000;
/// The statement reader knows these languages, and the first best.
const STATEMENT_LANGUAGES: &str = "english russian japanese chinese korean";

/// Moves the package at `root` from `entries` into `set`, unless its file lists no tests.
pub(super) fn take_package(set: &mut TestSet, entries: &mut Vec<Entry>, root: &Path) {
    let Some(config) = file_at(entries, &root.join(CONFIG)).cloned() else { return };
    let Ok(text) = text_of(&config) else { return };
    let (problem, unused_keys) = match Problem::read(&text) {
        Ok(read) => read,
        Err(error) => {
            entries.retain(|entry| !entry.relative.starts_with(root));
            let why = error.to_string().shown();
            return set
                .errors
                .push(anyhow!("{} is not valid XML of Polygon's: {why}", config.name));
        }
    };
    let Problem { judging, assets, .. } = &problem;
    let main = judging.testset.iter().find(|testset| testset.name == "tests");
    let testset = main.or(judging.testset.first());
    let Some(testset) = testset.filter(|testset| !testset.input_path_pattern.is_empty()) else {
        return;
    };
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
    let file_name = |name: &String| {
        let is_file = !["stdin", "stdout"].contains(&name.as_str());
        (is_file && Path::new(name).file_name()? == name.as_str()).then(|| name.clone())
    };
    let files = files_under(&own, root);
    let mut unused = Unused::default();
    unused.add_keys(&unused_keys, schema::DESCRIPTIVE_KEYS, CONFIG);
    for other in judging.testset.iter().filter(|other| other.name != testset.name) {
        unused.add(format!("the test set `{}`", other.name.shown()));
    }
    let validators = assets.validators.validator.iter().chain(&assets.validator);
    for absent in validators.clone().chain(&assets.solutions.solution) {
        if program_of(absent, &files).is_none() {
            unused.add(format!("{}, which is not there", absent.source.path.shown()));
        }
    }
    let groups = groups_of(testset, &set.tests[first..]);
    set.packages.push(Package {
        unsupported: unsupported(&problem, &files),
        unused,
        statement: statement(&problem, &files).cloned(),
        time_limit: testset.time_limit.map(Duration::from_millis),
        memory_limit: testset.memory_limit,
        input_file: file_name(&judging.input_file),
        output_file: file_name(&judging.output_file),
        judging: judging_of(&problem, &files),
        input_validators: validators
            .filter_map(|each| program_of(each, &files))
            .map(|program| InputValidator { program, valid_status: 0 })
            .collect(),
        allows_crlf: true,
        is_scored: groups.is_some(),
        groups,
        submissions: (assets.solutions.solution.iter())
            .filter_map(|each| solution_of(each, &files))
            .collect(),
        ..Package::default()
    });
}

fn unsupported(
    Problem { judging, files: listed, assets, .. }: &Problem,
    files: &[Entry],
) -> Option<String> {
    let mut users = listed.resources.file.iter().flat_map(|file| &file.assets.asset);
    let why = if assets.interactor.is_some() {
        "its problem is interactive"
    } else if judging.run_count.is_some_and(|count| count != 1) {
        "it runs a program twice (`run-count`)"
    } else if users.any(|user| user.name == "solution") {
        "its programs are built with a grader"
    } else if assets.checker.as_ref().is_some_and(|checker| program_of(checker, files).is_none()) {
        "the source of its checker is not there"
    } else {
        return None;
    };
    Some(why.to_owned())
}

fn statement<'a>(problem: &Problem, files: &'a [Entry]) -> Option<&'a Entry> {
    let in_tex = problem.statements.statement.iter().filter(|each| each.path.ends_with(".tex"));
    let best = in_tex.min_by_key(|each| rank_among(STATEMENT_LANGUAGES, &each.language));
    file_at(files, Path::new(&best?.path))
}

/// Gives the number of inputs that are not there.
fn add_tests(set: &mut TestSet, testset: &Testset, files: &[Entry], root: &Path) -> usize {
    let by_path: HashMap<&PathBuf, &Entry> =
        files.iter().map(|file| (&file.relative, file)).collect();
    let find = |pattern: &str, number: usize| {
        Some(Entry::clone(by_path.get(&root.join(numbered(pattern.trim(), number)?))?))
    };
    let listed = &testset.tests.test;
    let mut missing = 0;
    for number in 1..=testset.test_count.unwrap_or(listed.len()).min(MAX_TESTS) {
        let Some(input) = find(&testset.input_path_pattern, number) else {
            missing += 1;
            continue;
        };
        let stated = listed.get(number - 1);
        let group = stated.and_then(|test| test.group.clone());
        let flags = group.iter().flat_map(|group| ["--group", group]);
        let flags = ["--testset", "tests"].into_iter().chain(flags).map(str::to_owned).collect();
        let input_validator_flags = [(String::new(), flags)].into();
        set.tests.push(TestFiles {
            answer: find(&testset.answer_path_pattern, number),
            is_sample: stated.is_some_and(|test| test.is_sample),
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
fn groups_of(testset: &Testset, tests: &[TestFiles]) -> Option<Group> {
    let (listed, stated) = (&testset.tests.test, &testset.groups.group);
    let all_points =
        listed.iter().map(|test| test.points).chain(stated.iter().map(|group| group.points));
    all_points.flatten().find(|&points| points > 0.0)?;
    let worth = |test: &TestFiles| listed.get(test.terms.name.parse::<usize>().ok()? - 1)?.points;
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
        let none = schema::Group::default();
        let group = stated.iter().find(|group| group.name == *name).unwrap_or(&none);
        let total = group.points.unwrap_or_else(|| own.iter().filter_map(|test| worth(test)).sum());
        members.push(Member::Group(Group {
            name: name.clone(),
            members: own
                .iter()
                .map(|test| member(test, worth(test).unwrap_or(total / own.len() as f64)))
                .collect(),
            aggregation: match group.points_policy {
                PointsPolicy::CompleteGroup => Aggregation::AllOrNothing(total),
                PointsPolicy::EachTest => Aggregation::Sum,
            },
            requires: group.dependencies.dependency.iter().map(|each| each.group.clone()).collect(),
            ..Group::default()
        }));
    }
    Some(Group { members, ..Group::default() })
}

/// Its source, with what is beside that and is no program, such as `testlib.h`.
fn program_of(program: &Program, files: &[Entry]) -> Option<ProgramFiles> {
    let source = Path::new(&program.source.path);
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

fn judging_of(problem: &Problem, files: &[Entry]) -> Judging {
    let checker = problem.assets.checker.as_ref();
    let Some(program) = checker.and_then(|checker| program_of(checker, files)) else {
        return Judging::Unstated;
    };
    let takes_group =
        program.files.iter().any(|file| text_of(file).is_ok_and(|text| takes_group(&text)));
    Judging::TestlibChecker { program, takes_group }
}

/// From 2015 to 2022 testlib knew the option for validators only, so its checkers' part must have it.
fn takes_group(source: &str) -> bool {
    let for_checkers = source.split_once("void registerTestlibCmd(").map(|(_, rest)| rest);
    let body = for_checkers.and_then(|rest| rest.split("\n}").next());
    body.unwrap_or(source).contains("--group")
}

fn solution_of(solution: &Program, files: &[Entry]) -> Option<ListedProgram> {
    use Verdict::{
        Accepted, JudgeError, MemoryLimit, OutputLimit, Presentation, RuntimeError, TimeLimit,
        WrongAnswer,
    };
    let failures = [WrongAnswer, Presentation, TimeLimit, MemoryLimit, OutputLimit, RuntimeError];
    let tag = solution.tag.as_str();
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
    let program = program_of(solution, files)?;
    Some(ListedProgram {
        place: file_at(&program.files, Path::new(&program.name))?.label.clone(),
        damage: ["python.2", "python.pypy2"]
            .contains(&solution.source.language.as_str())
            .then(|| "it is in Python 2, which mazebench does not run".to_owned()),
        program,
        expected: Some(expected),
        requirements: Some(vec![requirement]),
        is_main: tag == "main",
        ..ListedProgram::default()
    })
}
