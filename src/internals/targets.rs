//! What each cargo-fuzz target checks.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::{REGISTRY, problem, recipe};
use crate::described::Description;
use crate::described::draft::{Sample, comparison, readings};
use crate::fuzzing::properties::{check_input, check_message, check_output, check_solvers};
use crate::jury::Jury;
use crate::problem::answering::TestText;
use crate::problem::generation::Options;
use crate::problem::{Problem, file};
use crate::statement::{Example, Markup, Statement};
use crate::text::{Input, tidied, unpasted};

/// The layouts to try multiply with each line, up to thousands.
const MAX_SAMPLE_LINES: usize = 5;

fn uphold<T>(outcome: Result<T, String>) {
    if let Err(property) = outcome {
        panic!("{property}");
    }
}

/// Panics unless every fuzzing property holds for `bytes` read as `puzzle`.
pub fn check_properties(puzzle: &str, bytes: &[u8]) {
    uphold(check_input(problem(puzzle), bytes));
}

/// A corpus file, with its problem and its right answer.
type Test = (&'static Arc<dyn Problem>, &'static [u8], Vec<u8>);

/// Panics unless the checker copes with a right answer that `splice` has damaged. Its bytes choose
/// a corpus file, a place in the answer, and how much to take out there, and the rest go in.
/// Gives the reason if the output is rejected.
pub fn check_answers(splice: &[u8]) -> Option<String> {
    static TESTS: LazyLock<Vec<Test>> = LazyLock::new(|| {
        let mut tests = Vec::new();
        for problem in REGISTRY.all() {
            for &input in problem.corpus() {
                let expected = Jury::plain(problem).solve(input).expect("the corpus parses").text;
                tests.push((problem, input, expected));
            }
        }
        tests
    });
    let [test, place, removed, ref inserted @ ..] = *splice else { return None };
    let (problem, input, expected) = &TESTS[usize::from(test) % TESTS.len()];
    let (before, rest) = expected.split_at(usize::from(place) % (expected.len() + 1));
    let output = [before, inserted, rest.get(usize::from(removed)..).unwrap_or_default()].concat();
    let (jury, test) = (Jury::plain(problem), TestText { input, expected });
    uphold(check_output(&jury, test, &output));
    jury.replay(test, &output, false).err().map(|rejection| rejection.reason)
}

/// Panics unless all solvers agree on the cases that `bytes` are the recipe for. Gives their number.
pub fn check_recipe(bytes: &[u8]) -> usize {
    let Some((problem, cases)) = recipe::cases(bytes) else { return 0 };
    uphold(check_solvers(problem, &cases));
    cases.len()
}

fn described(text: &str) -> Result<Arc<dyn Problem>, String> {
    let description = Description::parse(text, Path::new("")).map_err(|why| why.to_string())?;
    let settings = description.settings.clone();
    Ok(description.problem("fuzzed", &settings))
}

/// Panics unless `bytes` are refused as a description in a few words, or give cases that are
/// valid, as are those of their edits that the shrinker would keep. Gives the number of cases.
pub fn check_description(bytes: &[u8]) -> usize {
    const CASES: u64 = 4;
    const EDITS: usize = 8;
    /// With a larger least size, one input would take as long as thousands of others.
    const MAX_CELLS: usize = 400;
    let problem = match described(&String::from_utf8_lossy(bytes)) {
        Ok(problem) => problem,
        Err(message) => {
            uphold(check_message(&message));
            return 0;
        }
    };
    let options = Options { max_cells: Some(MAX_CELLS), one_per_file: true, ..Options::default() };
    let Ok(generator) = problem.own_generator(&options) else { return 0 };
    let cases = (0..CASES).map(|index| generator.case(index * index * 37));
    let mut count = 0;
    for case in cases.take_while(|case| case.cells() <= 4 * MAX_CELLS) {
        let edits = problem.editing().map_or(Vec::new(), |editing| editing.edits(&case));
        let edited = edits.iter().step_by(edits.len() / EDITS + 1).filter_map(|edit| edit());
        let edited = edited.filter(|case| problem.is_valid(std::slice::from_ref(case)));
        for case in edited.chain([case.clone()]) {
            let text = file::write_one(&*problem, &case);
            let violations = problem.violations(Input::from_text(&text));
            assert!(
                violations.is_empty(),
                "{}is not valid: {}",
                text.escape_ascii(),
                violations[0]
            );
            uphold(check_input(&problem, &text));
        }
        count += 1;
    }
    count
}

/// Panics unless every fuzzing property holds for `bytes` as a file of several described problems,
/// and any description that is drafted from them can be read.
pub fn check_described(bytes: &[u8]) {
    static PROBLEMS: LazyLock<[Arc<dyn Problem>; 9]> = LazyLock::new(|| {
        let texts = [
            include_str!("../../tests/data/descriptions/walled.toml"),
            include_str!("../../tests/data/descriptions/portals.toml"),
            include_str!("../../tests/data/descriptions/queries.toml"),
            include_str!("../../tests/data/descriptions/no-grid.toml"),
            include_str!("../../tests/data/descriptions/tower.toml"),
            include_str!("../../tests/data/descriptions/orders.toml"),
            include_str!("../../tests/data/descriptions/stamps.toml"),
            include_str!("../../tests/data/descriptions/queens.toml"),
            include_str!("../../tests/data/descriptions/hedges.toml"),
        ];
        texts.map(|text| described(text).expect("the tests read these too"))
    });
    for problem in &*PROBLEMS {
        uphold(check_input(problem, bytes));
    }
    let input = unpasted(&String::from_utf8_lossy(&tidied(bytes)));
    if input.lines().count() <= MAX_SAMPLE_LINES {
        check_drafts(
            &[Sample { name: "sample".to_owned(), input, answer: None }],
            &Statement::default(),
        );
    }
}

/// Gives the number of drafts.
fn check_drafts(samples: &[Sample], statement: &Statement) -> usize {
    let drafts =
        readings(samples, statement).into_iter().flatten().flat_map(|reading| reading.keys);
    let check =
        |keys: &String| uphold(described(&(keys.clone() + &comparison(keys, samples, statement))));
    drafts.inspect(check).count()
}

/// Panics unless `bytes` can be read as a statement in each markup, and any description that is
/// drafted from it can be read. Gives the number of drafts.
pub fn check_statement(bytes: &[u8]) -> usize {
    let text = String::from_utf8_lossy(&tidied(bytes)).into_owned();
    let mut drafts = 0;
    for statement in [Markup::Plain, Markup::Markdown, Markup::Html, Markup::Tex]
        .iter()
        .flat_map(|&markup| Statement::read(&text, markup))
    {
        let is_short = |example: &&Example| example.input.lines().count() <= MAX_SAMPLE_LINES;
        if let Some(Example { input, answer }) =
            statement.examples.first().filter(is_short).cloned()
        {
            drafts +=
                check_drafts(&[Sample { name: "sample".to_owned(), input, answer }], &statement);
        }
    }
    drafts
}
