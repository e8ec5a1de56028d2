//! Mutation fuzzing on stable Rust. Input `i` depends on the seed and on `i` alone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::findings::shrinker::shrink_bytes;
use crate::fuzzing::damage::mutate;
use crate::fuzzing::properties::SEPARATOR;
use crate::grid::rng::Rng;
use crate::jury::Jury;
use crate::problem::generator::{Generator, Options};
use crate::problem::{Case, Problem, file};
use crate::report::FuzzedPuzzle;
use crate::system::interrupt::StopToken;
use crate::system::ordered::{self, break_if};
use crate::system::panics::catch;
use crate::text::{ParseError, decoded};

const INPUTS_PER_TASK: u64 = 16;

/// Checks the properties on one input. It gives the parser's error if there is one, and fails with
/// the property that does not hold. It is a parameter so that a test can plant a fault.
pub(crate) type Probe<'a> = &'a (dyn Fn(&[u8]) -> Result<Option<ParseError>, String> + Sync);

pub(crate) fn try_input(probe: Probe, bytes: &[u8]) -> Result<Option<ParseError>, String> {
    catch(|| probe(bytes))?
}

pub(crate) struct Inputs {
    jury: Jury,
    seed: u64,
    small: Box<dyn Generator>,
    /// Of cases wider than a word.
    wide: Box<dyn Generator>,
}

impl Inputs {
    pub fn new(problem: &Arc<dyn Problem>, seed: u64) -> Result<Self> {
        let generator = |side: usize| {
            problem.own_generator(&Options {
                seed,
                max_side: Some(side),
                loose: true,
                ..Options::default()
            })
        };
        let wide = generator(70)?;
        // Some problems have no case so small.
        let small = generator(5).or_else(|_| generator(70))?;
        Ok(Self { jury: Jury::plain(problem), seed, small, wide })
    }

    fn valid_file(&self, rng: &mut Rng) -> Vec<u8> {
        let problem = &*self.jury.problem;
        if rng.percent(25) && !problem.corpus().is_empty() {
            return rng.pick(problem.corpus()).to_vec();
        }
        let generator = if rng.percent(15) { &self.wide } else { &self.small };
        let count = rng.within(1..=problem.file_limits().cases.min(5));
        let cases: Vec<Case> = (0..count).map(|_| generator.case(rng.bits() >> 32)).collect();
        file::write(problem, &cases)
    }

    pub fn get(&self, index: u64) -> Vec<u8> {
        let mut rng = Rng::new(self.seed, "fuzz", index);
        let mut text = self.valid_file(&mut rng);
        let mut kept = Vec::new();
        if rng.percent(25) {
            // Damage the answer and leave the puzzle sound, or the checker would seldom be reached.
            let answer = self.jury.solve(&text).map(|answers| answers.text).unwrap_or_default();
            kept = std::mem::replace(&mut text, answer);
            kept.push(SEPARATOR);
        }
        for _ in 0..rng.pick(&[1, 1, 1, 2, 2, 4]) {
            mutate(&mut rng, &mut text);
        }
        [kept, text].concat()
    }
}

/// Tries inputs in order until `most` or `deadline`. If a property fails, that is on the last
/// input counted, and the property comes with the totals. `progress` gets the number tried.
pub(crate) fn search(
    inputs: &Inputs,
    most: Option<u64>,
    deadline: Option<Instant>,
    probe: Probe,
    progress: &(dyn Fn(u64) + Sync),
) -> (FuzzedPuzzle, Option<String>) {
    let puzzle = inputs.jury.problem.name().to_owned();
    let mut totals = FuzzedPuzzle { puzzle, ..FuzzedPuzzle::default() };
    let most = most.unwrap_or(u64::MAX);
    let is_in_time = |first: &u64| *first == 0 || deadline.is_none_or(|end| Instant::now() < end);
    // Making an input parses and solves too, so that may be what panics.
    let try_from = |first: u64, _: StopToken| -> Result<Vec<_>> {
        let indices = first..most.min(first + INPUTS_PER_TASK);
        Ok(indices.map(|index| catch(|| probe(&inputs.get(index)))?).collect())
    };
    let mut broken = None;
    let tasks = (0..most).step_by(INPUTS_PER_TASK as usize).take_while(is_in_time);
    // It can only be interrupted.
    let _ = ordered::for_each(tasks, StopToken::INTERRUPT, try_from, |outcomes| {
        for outcome in outcomes {
            totals.inputs += 1;
            match outcome {
                Ok(None) => {}
                Ok(Some(error)) => {
                    totals.rejected += 1;
                    *totals.error_kinds.entry(kind_of(error.message())).or_default() += 1;
                }
                Err(property) => {
                    broken = Some(property);
                    return break_if(true);
                }
            }
        }
        progress(totals.inputs);
        break_if(false)
    });
    (totals, broken)
}

/// A message without what it quotes from the file, and without its numbers.
fn kind_of(message: &str) -> String {
    let (wanted, found) = message.split_once(", found ").unwrap_or((message, ""));
    let wanted = wanted.split(" maze `").next().unwrap_or(wanted);
    let found = if found.starts_with(|c: char| c.is_ascii_alphabetic()) {
        found.split([';', '`']).next().unwrap_or(found)
    } else {
        ""
    };
    let words = wanted
        .split(' ')
        .chain((!found.is_empty()).then_some("/"))
        .chain(found.split(' '))
        .filter(|word| !word.is_empty());
    let general = |word: &'_ str| {
        if word.starts_with(|c: char| c.is_ascii_digit() || c == '(')
            && word.contains(|c: char| c.is_ascii_digit())
        {
            "#".to_owned()
        } else {
            word.replace("cells", "cell")
        }
    };
    words.map(general).collect::<Vec<_>>().join(" ")
}

/// Cuts out stretches while the same property stays broken.
pub(crate) fn minimise(
    probe: Probe,
    mut bytes: Vec<u8>,
    mut property: String,
    time: Duration,
) -> (Vec<u8>, String) {
    let kind = kind_of(&property);
    let fails_alike =
        |bytes: &[u8]| try_input(probe, bytes).err().filter(|broken| kind_of(broken) == kind);
    // Cuts garble UTF-16, so plain text is the better start if it will do.
    let plain = decoded(&bytes);
    if fails_alike(&plain).is_some() {
        bytes = plain;
    }
    let minimal = shrink_bytes(bytes, StopToken::INTERRUPT.or_after(time), &|bytes, _| {
        fails_alike(bytes).is_some()
    });
    if let Some(broken) = fails_alike(&minimal) {
        property = broken;
    }
    (minimal, property)
}
