//! What must hold for any bytes at all. Both fuzzers, and the tests, check exactly this.
//!
//! A fuzz input is a puzzle file, then perhaps a [`SEPARATOR`] and someone's output for it.

use std::io::{self, Read};

use xxhash_rust::xxh3::xxh3_64;

use crate::harness::lineup::{built_in, fits_judge, solve_all};
use crate::harness::ruling::Solved;
use crate::harness::solve::{SolveError, solve};
use crate::puzzle::reader::{Reader, clean_copy, violations, write_file};
use crate::puzzle::{Puzzle, Rules};
use crate::report::Verdict;
use crate::simd::Backend;
use crate::text::{Input, ParseError, Tokens};

pub(crate) const SEPARATOR: u8 = 0x1E;

/// A property that does not hold, and how.
pub(crate) type Broken = String;

fn require(holds: bool, property: &str) -> Result<(), Broken> {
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

/// The cases before an error count too, since their answers get printed.
type Reading<P> = (Vec<<P as Puzzle>::Case>, Result<Vec<ParseError>, ParseError>);

fn read<P: Rules>(input: Input) -> Reading<P> {
    let (mut reader, mut cases, mut case) = (Reader::<P>::new(input), Vec::new(), P::blank());
    loop {
        match reader.next(&mut case) {
            Ok(true) => cases.push(case.clone()),
            ending => return (cases, ending.map(|_| reader.warnings)),
        }
    }
}

/// Checks every property, and gives the error if the file is rejected.
pub(crate) fn check_input<P: Rules>(bytes: &[u8]) -> Result<Option<ParseError>, Broken> {
    let (file, output) = match memchr::memchr(SEPARATOR, bytes) {
        Some(at) => (&bytes[..at], &bytes[at + 1..]),
        None => (bytes, bytes),
    };
    let pattern = xxh3_64(file);
    let general = read::<P>(Input::from_file(file).recording());
    for backend in Backend::available() {
        let mut input = Input::from_file(file);
        input.backend = backend;
        require(read::<P>(input) == general, "the fast and general parser paths disagree")?;
    }
    let trickle = Input::in_reads_of(64 + pattern as usize % 256, Trickle { rest: file, pattern });
    require(read::<P>(trickle) == general, "the result depends on where reads are cut")?;
    P::resemblance(&Input::from_file(file).peek(16));

    let (cases, ending) = general;
    let solved = Solved::<P>::new(&cases);
    let (mut answers, lineup) = (Vec::new(), built_in::<P>(Backend::default()));
    let split = solve(
        Input::in_reads_of(32 + pattern as usize % 512, file),
        &lineup[lineup.len() - 1],
        2,
        &mut answers,
    );
    let same_ending = match (split, &ending) {
        (Ok(warnings), Ok(expected)) => warnings == *expected,
        (Err(SolveError::Parse(error)), Err(expected)) => error == *expected,
        _ => false,
    };
    require(
        same_ending && answers == solved.expected(),
        "the result depends on where chunks are cut",
    )?;

    let is_strict = violations::<P>(Input::from_file(file)).is_empty();
    if let Err(error) = ending {
        require(!is_strict, "a strictly valid file does not parse")?;
        require(
            error.to_string().len() < 2000
                && !error.to_string().contains(|c: char| c.is_control() && c != '\n'),
            "an error is not short and printable",
        )?;
        return Ok(Some(error));
    }
    let clean = clean_copy::<P>(Input::from_file(file)).map_err(|error| error.to_string())?;
    require(
        !is_strict || clean == file || !file[0].is_ascii(),
        "a strictly valid file is not written back as it was",
    )?;
    // Read without decoding: a name may start with what would be a byte-order mark in a file.
    for text in [clean, write_file::<P>(&cases)] {
        let again = Reader::<P>::new(Input::from_text(&text)).read_all();
        require(
            again.as_ref() == Ok(&cases),
            "what parses does not survive writing and parsing again",
        )?;
    }
    check_solvers::<P>(&cases)?;
    check_output(&solved, output)?;
    Ok(None)
}

/// All solvers agree on every back end, and the checker accepts them.
pub(crate) fn check_solvers<P: Rules>(cases: &[P::Case]) -> Result<(), Broken> {
    let solved = Solved::<P>::new(cases);
    let backends = Backend::available();
    // Only the last solver depends on the back end, and the reference is too slow for huge cases.
    let plain = built_in::<P>(Backend::Portable).into_iter().skip(usize::from(
        !cases.iter().all(|case| fits_judge::<P>(case) || P::size(case).area() < 40_000),
    ));
    for entrant in
        plain.chain(backends[1..].iter().filter_map(|&backend| built_in::<P>(backend).pop()))
    {
        require(
            solve_all(&mut *(entrant.make)(), cases) == *solved.answers,
            &format!("{} disagrees with the other solvers", entrant.name),
        )?;
    }
    let per_file = if P::TERMINATOR.is_some() { cases.len().max(1) } else { 1 };
    for (cases, answers) in cases.chunks(per_file).zip(solved.answers.chunks(per_file)) {
        let file = Solved::<P>::with_answers(cases, answers);
        file.replay_output(&file.expected(), false)
            .map_err(|objection| format!("the checker rejects our answer: {}", objection.reason))?;
    }
    Ok(())
}

/// The checker survives any output, and its verdicts fit together.
pub(crate) fn check_output<P: Rules>(solved: &Solved<P>, output: &[u8]) -> Result<(), Broken> {
    let verdict = |lenient: bool| {
        solved
            .replay_output(output, lenient)
            .map_or_else(|objection| objection.verdict, |()| Verdict::Accepted)
    };
    let (strict, lenient) = (verdict(false), verdict(true));
    require(strict != Verdict::JudgeError, "an output refutes our solver")?;
    require(
        lenient == if strict == Verdict::Presentation { Verdict::Accepted } else { strict },
        "--lenient changes more than PE",
    )?;
    let has_our_words = Tokens::exact(output).eq(Tokens::exact(&solved.expected()));
    require(!has_our_words || lenient == Verdict::Accepted, "our own words are rejected")?;
    let as_answer_file = solved.judge_answer_file(output);
    require(
        lenient != Verdict::Accepted || !output.is_ascii() || as_answer_file.is_ok(),
        "an accepted output is wrong as an answer file",
    )
}
