//! Drafts a description, and tries its guesses on the reference.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};

use super::samples::{read_statement, settings_of};
use crate::described::Description;
use crate::described::draft::{Reading, Sample, WAYS_OUT, comparison, readings};
use crate::exec::Tool;
use crate::jury::oracle::{Oracle, ProgramOracle};
use crate::jury::{Expected, Jury, answer_text, timeouts};
use crate::problem::generation::Options;
use crate::problem::size_limits::SizeLimits;
use crate::problem::{Case, Problem, file};
use crate::runner::{Campaign, Collected, Collector};
use crate::settings::Settings;
use crate::system::interrupt::StopToken;
use crate::system::observer::Observer;
use crate::system::ordered::{self, break_if};
use crate::testset::TestFiles;
use crate::text::{Input, counted};

/// The reference answers so many cases of a draft, and some of them again with another end.
const TRIAL_CASES: u64 = 24;
const CASES_WITH_OTHER_ENDS: usize = 6;
const TRIAL_CELLS: usize = 64;

/// Also gives the time that it took once the reference was built.
pub(crate) fn draft_from(
    tests: &[TestFiles],
    flags: &Settings,
    observer: &dyn Observer,
) -> Result<(String, Duration)> {
    let statement = read_statement(flags)?;
    let reference = flags.reference.as_ref().map(|exec| {
        Reference(ProgramOracle(Arc::new(Tool::new(
            "reference",
            exec.clone(),
            flags.clone().overriding(settings_of(&statement)).reference_limits(),
        ))))
    });
    // A reference that does not build is reported where it is first run.
    reference.iter().for_each(|Reference(oracle)| _ = oracle.0.program());
    let started = Instant::now();
    let mut samples = load(tests, reference.as_ref(), observer)?;
    let readings = readings(&samples, &statement)?;

    let mut first_objection = None;
    let mut accepted: Option<(&Reading, &String, Vec<Sample>)> = None;
    for reading in &readings {
        if accepted.as_ref().is_some_and(|(best, ..)| best.likelihood > reading.likelihood) {
            break;
        }
        let keys = match &reading.keys {
            Ok(keys) => keys,
            Err(_) if accepted.is_some() || first_objection.is_some() => continue,
            Err(why) => bail!("cannot draft a description of these samples: {why:#}; {WAYS_OUT}"),
        };
        let trial =
            reference.as_ref().map(|reference| reference.try_out(keys, &samples)).transpose()?;
        match (trial.unwrap_or(Ok(Vec::new())), &accepted) {
            (Err(why), _) => {
                _ = first_objection.get_or_insert(format!("read as {}, {why}", reading.outline))
            }
            (Ok(answered), None) => accepted = Some((reading, keys, answered)),
            (Ok(_), Some((best, ..))) => {
                bail!("the samples fit both {} and {}; {WAYS_OUT}", best.outline, reading.outline)
            }
        }
    }
    let Some((reading, keys, answered)) = accepted else {
        bail!(
            "the samples fit a layout only by accident: {}; {WAYS_OUT}",
            first_objection.unwrap_or_default()
        );
    };
    for (number, _) in
        (1..).zip(&statement.examples).filter(|(_, example)| example.answer.is_none())
    {
        observer.note(&format!("the answer to sample {number} is not used, since the statement does not show where it ends"));
    }
    if !reading.unread.is_empty() {
        let sentences = counted(reading.unread.len(), "sentence");
        observer.note(&format!(
            "could not read {sentences} of the statement, so a generated input may be illegal"
        ));
    }
    samples.extend(answered);
    Ok((keys.clone() + &comparison(keys, &samples, &statement), started.elapsed()))
}

/// An answer shows how outputs are to be compared, so the reference gives any that is missing.
fn load(
    tests: &[TestFiles],
    reference: Option<&Reference>,
    observer: &dyn Observer,
) -> Result<Vec<Sample>> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(&answer_text(bytes)).into_owned();
    let sample = |test: &TestFiles| {
        let input = text(&test.input.load()?);
        let answer = match (&test.answer, reference) {
            (Some(answer), _) => Some(text(&answer.load()?)),
            (None, Some(reference)) => {
                match reference.0.answer(input.as_bytes(), None, StopToken::INTERRUPT)? {
                    Expected::Known(answers) => Some(text(&answers.text)),
                    Expected::Failed(error) => {
                        observer.warn(&error.on(&test.input.name).reason);
                        None
                    }
                    Expected::Unasked | Expected::TooLarge(_) => None,
                }
            }
            (None, None) => None,
        };
        Ok(Sample { name: test.input.name.clone(), input, answer })
    };
    tests.iter().map(sample).collect()
}

struct Reference(ProgramOracle);

/// What the reference makes of an input.
#[derive(Clone, PartialEq, Eq)]
enum Reply {
    Answer(String),
    Failure,
    TooSlow,
}

impl Reference {
    fn reply(&self, input: &str, stop: StopToken) -> Result<Reply> {
        Ok(
            match self.0.answer(
                input.as_bytes(),
                Some(timeouts::REFERENCE_ON_DOUBTFUL_INPUT),
                stop,
            )? {
                Expected::Known(answers) => {
                    Reply::Answer(String::from_utf8_lossy(&answers.text).into_owned())
                }
                Expected::Failed(_) => Reply::Failure,
                Expected::Unasked | Expected::TooLarge(_) => Reply::TooSlow,
            },
        )
    }

    /// Whether more lines after `input` change its reply.
    fn reads_on(&self, input: &str) -> Result<bool> {
        const MORE_LINES: usize = 8;
        let last = input.trim_end().rsplit('\n').next().unwrap_or(input);
        let inputs = [input.to_owned(), input.to_owned() + &format!("{last}\n").repeat(MORE_LINES)];
        let replies = ordered::map(&inputs, |input| self.reply(input, StopToken::INTERRUPT))?;
        Ok(replies[0] != replies[1] && !replies.contains(&Reply::TooSlow))
    }

    /// Gives cases of the draft with their answers, or else how the reference shows it to be wrong.
    fn try_out(&self, keys: &str, samples: &[Sample]) -> Result<Result<Vec<Sample>, String>> {
        let description =
            Description::parse(keys, Path::new("")).map_err(|mistake| anyhow!("{mistake}"))?;
        let problem = description.problem("draft", &Settings::default());
        let options = Options {
            max_cells: Some(TRIAL_CELLS),
            size_limits: SizeLimits::with_tiny_numbers(),
            ..Options::default()
        };
        let jury = Jury::plain(&problem);
        let campaign = Campaign::singly(&jury, &options)?;
        let (mut answered, mut inputs) = (Vec::new(), Vec::new());
        let ask = |made: Collected, stop: StopToken| {
            let input = text_of(&*problem, &made.file.cases[0]);
            Ok((self.reply(&input, stop)?, input))
        };
        Collector::new(&campaign, &jury, TRIAL_CASES).run(
            ask,
            |(reply, input): (Reply, String)| {
                if let Reply::Answer(answer) = &reply {
                    answered.push(Sample {
                        name: String::new(),
                        input: input.clone(),
                        answer: Some(answer.clone()),
                    });
                }
                inputs.extend((reply != Reply::TooSlow).then_some(input));
                break_if(reply == Reply::TooSlow)
            },
        )?;
        let Some(sample) =
            samples.iter().min_by_key(|sample| sample.input.len()).filter(|_| !inputs.is_empty())
        else {
            return Ok(Ok(answered));
        };
        // One case alone and in its clean form, as the others are.
        let cases = file::read(&*problem, Input::from_text(sample.input.as_bytes()))?;
        if self.reads_on(&text_of(&*problem, &cases[0]))? {
            return Ok(Ok(answered));
        }
        // A reference that stops early shows nothing, since it may know the answer by then.
        let mut starved = 0;
        for input in inputs.iter().rev().take(CASES_WITH_OTHER_ENDS) {
            starved += usize::from(self.reads_on(input)?);
        }
        Ok(match starved >= CASES_WITH_OTHER_ENDS / 2 {
            true => {
                Err("its inputs end before the reference has read all that it wants".to_owned())
            }
            false => Ok(answered),
        })
    }
}

fn text_of(problem: &dyn Problem, case: &Case) -> String {
    String::from_utf8_lossy(&file::write_one(problem, case)).into_owned()
}
