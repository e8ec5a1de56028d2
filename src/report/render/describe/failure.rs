//! A shrunk failure in words and a picture.

use super::{aside, evidence, line, mutants, result};
use crate::report::render::document::{Block, Illustrate, Tone, grouped};
use crate::report::{Evidence, Failure, Question, Verdict};
use crate::text::Name;

/// The name of a problem that is known only by its programs. Its sizes are in bytes.
const NO_PUZZLE: &str = "none";
/// The name of a problem that was guessed from samples.
const DRAFT: &str = "draft";
/// The origin of a failure on a sample starts so.
const SAMPLE: &str = "the sample";
pub(super) const IF_LEGAL: &str =
    "This holds only if the input is legal, since the problem is a draft.";
const FLAKY: &str = "The failure is flaky: the program passed when it was run again on the same input. Look for uninitialised memory, threads, random numbers or a time near the limit.";
pub(super) const LEAKS_STATE: &str = "The case is right alone and wrong after another, so state leaks between cases. Look for something that is not reset, or input that is left unread.";

pub(super) fn is_named(puzzle: &str) -> bool {
    ![NO_PUZZLE, DRAFT].contains(&puzzle)
}

/// Such as " on guard", or nothing for a problem that the user has not named.
pub(super) fn place(puzzle: &str) -> String {
    if is_named(puzzle) { format!(" on {puzzle}") } else { String::new() }
}

pub(super) fn describe(
    puzzle: &str,
    failure: &Failure,
    is_guessed: bool,
    illustrate: Illustrate,
) -> Vec<Block> {
    let Failure { verdict, solver, reason, .. } = failure;
    let place = place(puzzle);
    let lead = match verdict {
        Verdict::JudgeError => format!("{verdict}{place}, which is no fault of the program"),
        _ => format!("{verdict} from {}{place}", solver.shown()),
    };
    let mut blocks = vec![
        Block::Aside(vec![Block::Heading(format!("Found a failure: {}", verdict.spelled_out()))]),
        result(format!("{lead}: {reason}"), Tone::Bad),
    ];
    if failure.flaky {
        blocks.push(line(FLAKY, Tone::Bad));
    }
    if failure.leaks_state {
        blocks.push(line(LEAKS_STATE, Tone::Bad));
    }
    if let Some(origin) = &failure.origin {
        let text = format!("It failed on {origin}.");
        blocks.push(if origin.starts_with(SAMPLE) { line(text, Tone::Plain) } else { aside(text) });
    }
    if let Some(sample) = &failure.sample {
        blocks.push(Block::Aside(match failure.twin {
            Some(_) => vec![side_by_side(sample, &Evidence::default())],
            None => evidence(puzzle, *verdict, sample, &|_, _| None),
        }));
    }
    if failure.minimal_cells < failure.original_cells {
        let before = grouped(failure.original_cells as u64);
        let after = grouped(failure.minimal_cells as u64);
        let unit = if puzzle == NO_PUZZLE { "bytes" } else { "cells" };
        let shrunk = format!("Shrunk from {before} {unit} to {after}.");
        // Without this line, the input below would pass for the sample.
        blocks.push(if failure.sample.is_some() {
            line(shrunk, Tone::Plain)
        } else {
            aside(shrunk)
        });
    }
    if let Some(twin) = &failure.twin {
        blocks.push(side_by_side(&failure.evidence, twin));
    } else if !failure.evidence.input.is_empty() {
        blocks.extend(evidence(puzzle, *verdict, &failure.evidence, illustrate));
    }
    if !failure.stderr.is_empty() {
        let stderr = Block::Listings(vec![("stderr", failure.stderr.clone())]);
        blocks.push(if *verdict == Verdict::WrongAnswer {
            Block::Aside(vec![stderr])
        } else {
            stderr
        });
    }
    blocks.extend(assumption(failure, is_guessed).map(|text| line(text, Tone::Plain)));
    for (label, text) in [("saved in", &failure.folder), ("replay", &failure.replay)] {
        if !text.is_empty() {
            blocks.push(Block::Command(label, text.clone()));
        }
    }
    blocks.extend(afterword(failure));
    blocks
}

/// Says what the verdict on this input rests on, if that is anything that the user has not given.
fn assumption(failure: &Failure, is_guessed: bool) -> Option<&'static str> {
    let is_on_sample = failure.origin.as_ref().is_some_and(|origin| origin.starts_with(SAMPLE));
    let is_on_no_input = matches!(failure.verdict, Verdict::CompileError | Verdict::JudgeError);
    // A program that fails a sample is wrong, whatever is guessed.
    match (is_guessed && !is_on_sample && !is_on_no_input, failure.unconfirmed) {
        (true, true) => Some("This holds only if the input is legal and the reference is right."),
        (true, false) => Some(IF_LEGAL),
        (false, true) => Some("This holds only if the reference is right."),
        (false, false) => None,
    }
}

/// What is learnt of a failure after it has been printed.
pub(crate) fn afterword(failure: &Failure) -> Vec<Block> {
    let report = failure.sanitizer.iter().filter(|text| !text.is_empty());
    let listing = report.map(|text| Block::Listings(vec![("with sanitizers", text.clone())]));
    listing.chain(mutants::fixes(failure)).collect()
}

pub(super) fn question(puzzle: &str, question: &Question, illustrate: Illustrate) -> Vec<Block> {
    let Question { solver, guess, breach, verdict, reason, .. } = question;
    let what = if verdict.is_limit() || *verdict == Verdict::RuntimeError {
        "Your program fails"
    } else {
        "The programs differ"
    };
    let text = match breach {
        Some(breach) => format!(
            "{what} on this input, which {breach}. If the statement allows that, this is your bug."
        ),
        None if question.twin.is_some() => "Your program is likely to be wrong on this input, which is too large for the reference to tell.".to_owned(),
        None if *verdict == Verdict::TimeLimit => "Your program is too slow on this input, unless the judge gives it more time or a quicker interpreter.".to_owned(),
        None => format!(
            "{what} on this input, and both outputs may be right. If the statement does not allow yours, this is your bug."
        ),
    };
    let mut blocks = vec![
        Block::Heading(if solver.is_empty() {
            "A question".to_owned()
        } else {
            format!("A question about {}", solver.shown())
        }),
        line(text, Tone::Bad),
        line(format!("The guess: {guess}"), Tone::Plain),
        line(format!("It would be {verdict}: {reason}"), Tone::Plain),
    ];
    match &question.twin {
        Some(twin) => blocks.push(side_by_side(&question.evidence, twin)),
        None => blocks.extend(evidence(puzzle, *verdict, &question.evidence, illustrate)),
    }
    if breach.is_some() && question.unread.is_empty() {
        let how = "If the input is illegal, delete the guess's comment in the description, which `mazebench init` drafts.";
        blocks.push(line(how, Tone::Plain));
    } else if !question.unread.is_empty() {
        let quoted: String =
            question.unread.iter().map(|sentence| format!("\n- {sentence}")).collect();
        blocks.push(line(
            format!("Check the input against these sentences, which were not read:{quoted}"),
            Tone::Plain,
        ));
    }
    blocks
}

fn side_by_side(first: &Evidence, twin: &Evidence) -> Block {
    let mut listings = vec![("input", first.input.clone()), ("output", first.actual.clone())];
    if !twin.input.is_empty() {
        listings.extend([("other input", twin.input.clone()), ("its output", twin.actual.clone())]);
    }
    Block::Listings(listings)
}
