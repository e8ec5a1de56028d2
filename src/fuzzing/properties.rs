//! What must hold for any bytes at all. Both fuzzers, and the tests, check exactly this.
//!
//! A fuzz input is a puzzle file, then perhaps a [`SEPARATOR`] and someone's output for it.
//!
//! Solvers share their parser, so comparing them cannot show a fault in it. The parser's two paths
//! are therefore compared too, and whatever parses must survive being written and parsed again.

use std::io::{self, Read};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::jury::{AnswerFile, Jury, answer_text};
use crate::problem::answering::TestText;
use crate::problem::solver::{Author, Role, SolverEntry};
use crate::problem::{Case, Problem, Verdict, Warnings, file};
use crate::runner::stream::{SolveError, solve};
use crate::simd::Backend;
use crate::system::interrupt::StopToken;
use crate::text::{Input, ParseError, Tokens, decoded};

pub(crate) const SEPARATOR: u8 = 0x1E;
/// The reference is too slow for cases of more cells.
const MAX_REFERENCE_CELLS: usize = 40_000;

fn require(holds: bool, property: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(property.to_owned()) }
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a> {
    rest: &'a [u8],
    pattern: u64,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.pattern = self.pattern.rotate_left(7);
        let most = buffer.len().min(1 + self.pattern as usize % 128);
        self.rest.read(&mut buffer[..most])
    }
}

#[derive(PartialEq)]
struct Reading {
    /// Those before an error count too, since their answers get printed.
    cases: Vec<Case>,
    ending: Result<Warnings, ParseError>,
}

fn read(problem: &dyn Problem, input: Input) -> Reading {
    let mut cases = Vec::new();
    let ending = problem.read(input, &mut |case| cases.push(case));
    Reading { cases, ending }
}

/// Each case's answer, from one solver that is used for all of them.
fn answers(entry: &SolverEntry, backend: Backend, cases: &[Case]) -> Vec<Vec<u8>> {
    let mut solver = (entry.make)(backend);
    let answer = |case: &Case| {
        let mut text = Vec::new();
        solver.answer(case, &mut text);
        text
    };
    cases.iter().map(answer).collect()
}

/// Checks every property, and gives the parser's error if the file is rejected. An error is the
/// property that does not hold.
pub(crate) fn check_input(
    problem: &Arc<dyn Problem>,
    bytes: &[u8],
) -> Result<Option<ParseError>, String> {
    let (file, output) = match memchr::memchr(SEPARATOR, bytes) {
        Some(at) => (&bytes[..at], &bytes[at + 1..]),
        None => (bytes, bytes),
    };
    let general = read(&**problem, Input::from_file(file).recording());
    check_paths_agree(&**problem, file, &general)?;
    let violations = problem.violations(Input::from_file(file).without_fast_paths());
    let cut = Input::in_reads_of(64 + file.len() % 2048, file);
    require(problem.violations(cut) == violations, "the fast and general validators disagree")?;
    let is_strict = violations.is_empty();
    let Reading { cases, ending } = general;
    if let Err(error) = ending {
        require(!is_strict, "a strictly valid file does not parse")?;
        check_message(&error.to_string())?;
        return Ok(Some(error));
    }
    let clean = file::clean_copy(&**problem, &decoded(file)).map_err(|error| error.to_string())?;
    let has_mark = !file[0].is_ascii();
    require(
        !is_strict || clean == file || has_mark,
        "a strictly valid file is not written back as it was",
    )?;
    // Read without decoding: a name may start with what would be a byte-order mark in a file.
    for text in [&clean, &file::write(&**problem, &cases)] {
        let again = file::read(&**problem, Input::from_text(text));
        require(
            again.as_ref() == Ok(&cases),
            "what parses does not survive writing and parsing again",
        )?;
    }
    let jury = Jury::plain(problem);
    // A user's solver owes nothing to a case outside the judge's limits.
    let is_ours = problem.solvers().iter().any(|solver| solver.author == Author::Mazebench);
    if jury.oracle.is_some() && (is_ours || problem.is_valid(&cases)) {
        check_solvers(problem, &cases)?;
        let expected = jury.solve(&clean).map_err(|error| error.to_string())?.text;
        check_output(&jury, TestText { input: &clean, expected: &expected }, output)?;
    }
    Ok(None)
}

pub(crate) fn check_message(message: &str) -> Result<(), String> {
    let has_control =
        message.contains(|character: char| character.is_control() && character != '\n');
    require(message.len() < 2000 && !has_control, "an error is not short and printable")
}

/// Neither the parser's path, nor the back end, nor where the file is cut changes the result.
fn check_paths_agree(problem: &dyn Problem, file: &[u8], general: &Reading) -> Result<(), String> {
    for backend in Backend::available() {
        let mut input = Input::from_file(file);
        input.backend = backend;
        require(read(problem, input) == *general, "the fast and general parser paths disagree")?;
    }
    let pattern = xxh3_64(file);
    let trickle = Input::in_reads_of(64 + pattern as usize % 256, Trickle { rest: file, pattern });
    require(read(problem, trickle) == *general, "the result depends on where reads are cut")?;
    problem.resemblance(&Input::from_file(file).peek(16));

    let Some(fastest) = problem.own_solver().filter(|solver| solver.author == Author::Mazebench)
    else {
        return Ok(());
    };
    let mut printed = Vec::new();
    let input = Input::in_reads_of(32 + pattern as usize % 512, file);
    let same_ending =
        match (solve(problem.format(), input, fastest, 2, &mut printed), &general.ending) {
            (Ok(warnings), Ok(expected)) => warnings == *expected,
            (Err(SolveError::Parse(error)), Err(expected)) => error == *expected,
            _ => false,
        };
    let same_answers = printed == answers(fastest, Backend::default(), &general.cases).concat();
    require(same_ending && same_answers, "the result depends on where chunks are cut")
}

/// All solvers and kernels agree on every back end, and the checker accepts them.
pub(crate) fn check_solvers(problem: &Arc<dyn Problem>, cases: &[Case]) -> Result<(), String> {
    let Some(fastest) = problem.own_solver() else { return Ok(()) };
    let jury = Jury::plain(problem);
    let best = answers(fastest, Backend::default(), cases);
    let judged = |case: &Case, expected: &[u8], output: &[u8]| {
        let input = file::write_one(&**problem, case);
        jury.replay(TestText { input: &input, expected }, output, false)
    };
    for (case, answer) in cases.iter().zip(&best) {
        judged(case, answer, answer)
            .map_err(|found| format!("the checker rejects our answer: {}", found.reason))?;
    }
    for entry in problem.solvers().iter().filter(|solver| solver.role != Role::Registered) {
        let is_quick =
            |case: &Case| entry.role != Role::Reference || case.cells() < MAX_REFERENCE_CELLS;
        let places = (0..cases.len())
            .filter(|&place| entry.supports(cases[place].size()) && is_quick(&cases[place]));
        let places: Vec<usize> = places.collect();
        let own: Vec<Case> = places.iter().map(|&place| cases[place].clone()).collect();
        let backends = match entry.role {
            Role::Fastest | Role::Kernel => Backend::available(),
            _ => vec![Backend::Portable],
        };
        for backend in backends {
            for (&place, answer) in places.iter().zip(answers(entry, backend, &own)) {
                let agrees = answer == best[place]
                    || entry.author == Author::User
                        && judged(&cases[place], &best[place], &answer).is_ok();
                require(agrees, &format!("{} disagrees with the other solvers", entry.label))?;
            }
        }
    }
    Ok(())
}

/// The checker survives any output, and its verdicts fit together.
pub(crate) fn check_output(jury: &Jury, test: TestText, output: &[u8]) -> Result<(), String> {
    let verdict = |lenient: bool| {
        jury.replay(test, output, lenient)
            .map_or_else(|found| found.verdict, |()| Verdict::Accepted)
    };
    let strict = verdict(false);
    let lenient = verdict(true);
    require(strict != Verdict::JudgeError, "an output refutes our solver")?;
    let forgiven = if strict == Verdict::Presentation { Verdict::Accepted } else { strict };
    require(lenient == forgiven, "--lenient changes more than PE")?;
    let has_our_words = Tokens::exact(output).eq(Tokens::exact(test.expected));
    require(!has_our_words || lenient == Verdict::Accepted, "our own words are rejected")?;
    let as_answer_file = jury.check_answer_file(test, &answer_text(output), StopToken::INTERRUPT);
    let is_right_as_file = matches!(as_answer_file, Ok(AnswerFile::Right { .. }));
    require(
        lenient != Verdict::Accepted || !output.is_ascii() || is_right_as_file,
        "an accepted output is wrong as an answer file",
    )
}
