//! The inputs for a program. They come in sets, each made from one valid file, and a set depends
//! only on the seed and on its number.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::kinds::{Form, Respelling, Skip};
use crate::config::Setup;
use crate::config::samples::find_samples;
use crate::described::bare;
use crate::fuzzing::damage::overstretch;
use crate::grid::rng::Rng;
use crate::jury::Jury;
use crate::problem::file;
use crate::problem::generator::{GENERATOR_FAMILY, Options};
use crate::runner::campaign::{Campaign, Drawing};
use crate::system::interrupt::StopToken;
use crate::testset::Entry;
use crate::text::decoded;

/// Beside the input of a finding, the valid file that it spells.
pub(super) const CLEAN_FILE: &str = "clean.in";
const DAMAGED_PER_SET: usize = 12;
const SMALL_SIDE: usize = 5;
/// Wider than a word.
const WIDE_SIDE: usize = 70;
const MAX_CASES: usize = 3;
const MAX_SAMPLE_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub(super) struct Input {
    pub form: Form,
    pub bytes: Vec<u8>,
    /// The file as a judge spells it. Empty for a damaged one.
    pub clean: Vec<u8>,
}

impl Input {
    pub fn damaged(bytes: Vec<u8>) -> Self {
        Self { form: Form::Damaged, bytes, clean: Vec::new() }
    }

    /// None if `clean` cannot be spelled in that form.
    pub fn spelled(clean: &[u8], form: Form) -> Option<Self> {
        let bytes = match form {
            Form::Valid => clean.to_vec(),
            Form::Respelled(respelling) => respelling.of(clean)?,
            Form::Damaged => return None,
        };
        Some(Self { form, bytes, clean: clean.to_vec() })
    }

    /// A file that is no spelling of a valid one is taken as damaged.
    pub fn load(path: &Path, jury: &Jury) -> Result<Self> {
        let problem = &*jury.problem;
        let bytes = Entry::named(path).load()?;
        // A bare problem reads anything, so there only the finding's folder can tell.
        let clean = match problem.name() {
            bare::NAME => std::fs::read(path.with_file_name(CLEAN_FILE)).ok(),
            _ => file::clean_copy(problem, &decoded(&bytes)).ok(),
        };
        let mut forms = [Form::Valid].into_iter().chain(Respelling::ALL.map(Form::Respelled));
        let spelling = |form: Form| Self::spelled(clean.as_ref()?, form);
        if let Some(input) = forms.find_map(|form| spelling(form).filter(|it| it.bytes == bytes))
            && let Ok(cases) = file::read_in_order(problem, &input.clean)
            && jury.is_valid(&cases, StopToken::INTERRUPT)?
        {
            return Ok(input);
        }
        Ok(Self::damaged(bytes))
    }
}

enum Source {
    Families(Campaign),
    Generator(Campaign),
    Samples(Vec<Vec<u8>>),
}

pub(super) struct Inputs {
    jury: Arc<Jury>,
    seed: u64,
    /// Each with its share of the sets.
    sources: Vec<(usize, Source)>,
    respellings: Vec<Respelling>,
    damaged_per_set: usize,
}

impl Inputs {
    pub fn new(setup: &Setup, jury: &Arc<Jury>, seed: u64, skipped: &[Skip]) -> Result<Self> {
        let campaign = |max_side: Option<usize>, family: Option<&str>| {
            let family = family.map(str::to_owned);
            let options =
                Options { seed, family, max_side, one_per_file: true, ..Options::default() };
            Campaign::new(Arc::clone(jury), &options, setup.generator.clone())
        };
        let longest = jury.problem.largest().map_or(WIDE_SIDE, |size| size.longer_side());
        let mut sources = Vec::new();
        for (share, side) in [(6, SMALL_SIDE), (1, WIDE_SIDE)] {
            let families = campaign(Some(side.min(longest)), None);
            sources.extend(families.map(|campaign| (share, Source::Families(campaign))));
        }
        if setup.generator.is_some() {
            sources.push((2, Source::Generator(campaign(None, Some(GENERATOR_FAMILY))?)));
        }
        let samples = samples(setup, jury)?;
        if !samples.is_empty() {
            sources.push((1, Source::Samples(samples)));
        }
        if sources.is_empty() {
            sources.push((1, Source::Families(campaign(None, None)?)));
        }
        let mut respellings = Respelling::ALL.to_vec();
        respellings.retain(|&respelling| !Form::Respelled(respelling).is_left_out(skipped));
        let damaged_per_set = if Form::Damaged.is_left_out(skipped) { 0 } else { DAMAGED_PER_SET };
        Ok(Self { jury: Arc::clone(jury), seed, sources, respellings, damaged_per_set })
    }

    /// The valid file comes first. It is empty if no valid file was drawn.
    pub fn set(&self, number: u64) -> Result<Vec<Input>> {
        let mut rng = Rng::new(self.seed, "fuzz a program", number);
        let Some(clean) = self.valid_file(&mut rng)? else { return Ok(Vec::new()) };
        let forms = self.respellings.iter().copied().map(Form::Respelled);
        let forms = [Form::Valid].into_iter().chain(forms);
        let mut set: Vec<Input> = forms.filter_map(|form| Input::spelled(&clean, form)).collect();
        set.retain(|input| keeps_its_meaning(&self.jury, input));
        for _ in 0..self.damaged_per_set {
            let mut bytes = clean.clone();
            for _ in 0..rng.pick(&[1, 1, 1, 2, 2, 4]) {
                overstretch(&mut rng, &mut bytes);
            }
            set.push(Input::damaged(bytes));
        }
        Ok(set)
    }

    fn valid_file(&self, rng: &mut Rng) -> Result<Option<Vec<u8>>> {
        let shares = self.sources.iter();
        let lots: Vec<&Source> =
            shares.flat_map(|(share, source)| std::iter::repeat_n(source, *share)).collect();
        let problem = &*self.jury.problem;
        let limits = problem.file_limits();
        let (campaign, draws) = match rng.pick(&lots) {
            Source::Samples(samples) => return Ok(Some(samples[rng.below(samples.len())].clone())),
            Source::Generator(campaign) => (campaign, 1),
            Source::Families(campaign) => (campaign, rng.within(1..=limits.cases.min(MAX_CASES))),
        };
        let mut cases = Vec::new();
        for _ in 0..draws {
            let drawing = &mut Drawing::new(StopToken::INTERRUPT);
            cases.extend(campaign.draw(0, rng.bits() >> 32, drawing)?);
        }
        if draws > 1 {
            let drawn = &mut cases.into_iter();
            cases = file::in_files(problem, drawn, &limits).next().unwrap_or_default();
        }
        let is_valid = !cases.is_empty() && self.jury.is_valid(&cases, StopToken::INTERRUPT)?;
        Ok(is_valid.then(|| file::write(problem, &cases)))
    }
}

/// Whether our own parser reads a respelling as it does the clean file.
pub(super) fn keeps_its_meaning(jury: &Jury, input: &Input) -> bool {
    let problem = &*jury.problem;
    input.form == Form::Valid
        || problem.name() == bare::NAME
        || file::clean_copy(problem, &input.bytes).is_ok_and(|copy| copy == input.clean)
}

/// Those that are valid, and small enough to run often.
fn samples(setup: &Setup, jury: &Jury) -> Result<Vec<Vec<u8>>> {
    let mut samples = Vec::new();
    for test in find_samples(&setup.settings)? {
        let text = setup.load_input(&test.input)?.into_clean_text()?;
        if text.len() <= MAX_SAMPLE_BYTES
            && jury.is_valid(&file::read_in_order(&*jury.problem, &text)?, StopToken::INTERRUPT)?
        {
            samples.push(text);
        }
    }
    Ok(samples)
}
