//! Mutation fuzzing on stable Rust. Input `i` depends on the seed and on `i` alone.

mod mutate;
pub(crate) mod properties;

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;

use self::properties::{Broken, SEPARATOR};
use super::campaign::{Campaign, Options, cases_per_file};
use super::ruling::Solved;
use crate::grid::edits::stretches;
use crate::grid::rng::Rng;
use crate::puzzle::Rules;
use crate::puzzle::reader::{parse_file, write_file};
use crate::report::FuzzedPuzzle;
use crate::system::interrupt;
use crate::system::panics::catch;
use crate::text::{ParseError, decoded};

const MINIMISE_TIME: Duration = Duration::from_secs(10);
const INPUTS_PER_THREAD: u64 = 64;

/// The properties under test; a parameter so that a test can plant a fault among them.
pub(crate) type Probe = fn(&[u8]) -> Result<Option<ParseError>, Broken>;

pub(crate) struct Finding {
    pub index: u64,
    pub reason: String,
    pub original: Vec<u8>,
    pub minimal: Vec<u8>,
}

pub(crate) fn try_input(probe: Probe, bytes: &[u8]) -> Result<Option<ParseError>, Broken> {
    catch(|| probe(bytes))?
}

struct Inputs<P: Rules> {
    seed: u64,
    /// Of small cases, and of cases wider than a word.
    campaigns: [Campaign<P>; 2],
}

impl<P: Rules> Inputs<P> {
    fn new(seed: u64) -> Result<Self> {
        let campaign = |side: usize| {
            Campaign::new(&Options {
                seed,
                max_side: Some(side),
                loose: true,
                ..Options::default()
            })
        };
        Ok(Self { seed, campaigns: [campaign(5)?, campaign(70)?] })
    }

    fn get(&self, index: u64) -> Vec<u8> {
        let mut rng = Rng::new(self.seed, "fuzz", index);
        let mut text = if rng.percent(25) {
            rng.pick(P::CORPUS).to_vec()
        } else {
            let (campaign, count) = (
                &self.campaigns[usize::from(rng.percent(15))],
                rng.within(1..=cases_per_file::<P>().min(5)),
            );
            write_file::<P>(
                &(0..count).map(|_| campaign.case(rng.bits() >> 32)).collect::<Vec<_>>(),
            )
        };
        let mut kept = Vec::new();
        if rng.percent(25) {
            // Damage the answer and leave the puzzle sound, or the checker would seldom be reached.
            let answer = parse_file::<P>(&text)
                .map(|cases| Solved::<P>::new(&cases).expected())
                .unwrap_or_default();
            kept = std::mem::replace(&mut text, answer);
            kept.push(SEPARATOR);
        }
        for _ in 0..rng.pick(&[1, 1, 1, 2, 2, 4]) {
            mutate::mutate(&mut rng, &mut text);
        }
        [kept, text].concat()
    }
}

/// Tries inputs in order until `most` or `deadline`, or the first finding. `progress` gets the
/// number tried.
pub(crate) fn fuzz<P: Rules>(
    seed: u64,
    most: Option<u64>,
    deadline: Option<Instant>,
    probe: Probe,
    progress: &dyn Fn(u64),
) -> Result<(FuzzedPuzzle, Option<Finding>)> {
    let inputs = Inputs::<P>::new(seed)?;
    let mut totals = FuzzedPuzzle { puzzle: P::NAME.to_owned(), ..FuzzedPuzzle::default() };
    let (most, round) =
        (most.unwrap_or(u64::MAX), INPUTS_PER_THREAD * rayon::current_num_threads() as u64);
    while totals.inputs < most
        && !interrupt::requested()
        && (totals.inputs == 0 || deadline.is_none_or(|deadline| Instant::now() < deadline))
    {
        let indices = totals.inputs..most.min(totals.inputs + round);
        // Making an input parses and solves too, so that may be what panics.
        let outcomes: Vec<_> = indices
            .into_par_iter()
            .map(|index| catch(|| probe(&inputs.get(index))).and_then(|outcome| outcome))
            .collect();
        for outcome in outcomes {
            totals.inputs += 1;
            match outcome {
                Ok(None) => {}
                Ok(Some(error)) => {
                    totals.rejected += 1;
                    *totals.error_kinds.entry(kind_of(error.message())).or_default() += 1;
                }
                Err(reason) => {
                    let index = totals.inputs - 1;
                    let original = catch(|| inputs.get(index)).unwrap_or_default();
                    let (minimal, reason) = minimise(probe, original.clone(), reason);
                    return Ok((totals, Some(Finding { index, reason, original, minimal })));
                }
            }
        }
        progress(totals.inputs);
    }
    Ok((totals, None))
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

/// The top down to each line, which drops whole puzzles; then stretches of lines, then of bytes.
fn cuts(bytes: &[u8]) -> Vec<Range<usize>> {
    let starts: Vec<usize> =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1)).collect();
    let tops = starts[1..].iter().rev().map(|&start| 0..start);
    let lines = stretches(starts.len() - 1).map(|lines| starts[lines.start]..starts[lines.end]);
    tops.chain(lines).chain(stretches(bytes.len())).collect()
}

/// Cuts out stretches while the same property stays broken.
fn minimise(probe: Probe, mut bytes: Vec<u8>, mut reason: Broken) -> (Vec<u8>, Broken) {
    let (started, kind) = (Instant::now(), kind_of(&reason));
    // Cuts garble UTF-16, so plain text is the better start if it will do.
    let plain = decoded(&bytes);
    if try_input(probe, &plain).is_err_and(|reason| kind_of(&reason) == kind) {
        bytes = plain;
    }
    loop {
        let ranges = cuts(&bytes);
        let shorter = ranges.into_par_iter().find_map_first(|range| {
            let rest = [&bytes[..range.start], &bytes[range.end..]].concat();
            let in_time = started.elapsed() < MINIMISE_TIME && !interrupt::requested();
            let reason = in_time
                .then(|| try_input(probe, &rest))?
                .err()
                .filter(|reason| kind_of(reason) == kind)?;
            Some((rest, reason))
        });
        match shorter {
            Some(found) => (bytes, reason) = found,
            None => return (bytes, reason),
        }
    }
}
