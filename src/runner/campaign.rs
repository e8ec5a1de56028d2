//! The stream of valid cases for a run: the problem's own families, and a generator program.

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::{Block, DrawContext, InputFile, Source};
use crate::exec::Tool;
use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::jury::Jury;
use crate::problem::Case;
use crate::problem::file::{self, FileLimits, Filling};
use crate::problem::generation::{GENERATOR_FAMILY, Generator, Lane, Options};
use crate::problem::steering::Guide;
use crate::system::interrupt::StopToken;
use crate::system::ordered::{Flow, break_if};
use crate::text::Input;

/// Beside a problem's own families, the generator program makes one block in this many.
const GENERATOR_EVERY: u64 = 4;
/// Looking at the clock for every tiny case would show in the rate.
const POLL_EVERY: u64 = 64;

pub(crate) struct Campaign {
    jury: Jury,
    seed: u64,
    own: Option<Box<dyn Generator>>,
    program: Option<Arc<Tool>>,
    pub packing: Packing,
}

/// Says which cases share a file.
pub(crate) enum Packing {
    /// Those of one of the generator's blocks do, as far as these limits allow.
    Within(FileLimits),
    /// None do, unless a generator program made them together. A block has so many files.
    Singly(u64),
}

impl Campaign {
    pub fn new(jury: &Jury, options: &Options) -> Result<Self> {
        let program = jury.generator.clone();
        let wants_program =
            options.family.as_deref() == Some(GENERATOR_FAMILY) && program.is_some();
        let own_options = Options {
            is_costly: options.is_costly || jury.validity.is_costly(),
            // A generator program makes one file in each of its blocks, and would lose its share.
            groups_files: options.groups_files && program.is_none(),
            ..options.clone()
        };
        let generation = jury.problem.generation().filter(|_| !wants_program);
        let own = generation.map(|generation| generation.generator(&own_options)).transpose()?;
        let is_narrowed = options.size.is_some() || options.max_side.is_some();
        if own.is_none() {
            ensure!(!is_narrowed, "a generator program chooses its own sizes");
            if program.is_none() {
                bail!("nothing makes cases for {}; give a --generator", jury.problem.name());
            }
        }
        let program = program.filter(|_| own.is_none() || options.family.is_none() && !is_narrowed);
        let packing = Packing::Within(jury.problem.file_limits());
        let mut jury = jury.clone();
        jury.only_screens = true;
        Ok(Self { jury, seed: options.seed, own, program, packing })
    }

    /// Makes one that gives each case a file of its own.
    pub fn singly(jury: &Jury, options: &Options) -> Result<Self> {
        let options = Options { one_per_file: true, ..options.clone() };
        Ok(Self { packing: Packing::Singly(1), ..Self::new(jury, &options)? })
    }

    /// Gives None if the generator program makes this block.
    fn own_in(&self, block: u64) -> Option<&dyn Generator> {
        let is_programs = self.program.is_some() && block % GENERATOR_EVERY == GENERATOR_EVERY - 1;
        self.own.as_deref().filter(|_| !is_programs)
    }

    pub fn has_own_families(&self) -> bool {
        self.own.is_some()
    }

    pub fn generator_title(&self) -> String {
        self.program.as_ref().map(|tool| tool.title()).unwrap_or_default()
    }

    /// Makes the case at `index` alone, or one file of the generator program. It has no cases if
    /// none was valid.
    pub fn file_at(&self, index: u64, context: &mut DrawContext) -> Result<InputFile> {
        match self.own_in(index) {
            Some(own) => {
                Ok(InputFile::at(index, Vec::from_iter(self.draw_own(own, index, context)?)))
            }
            None => self.file_of_program(index, context),
        }
    }

    fn file_of_program(&self, index: u64, context: &mut DrawContext) -> Result<InputFile> {
        Ok(InputFile {
            is_from_program: true,
            ..InputFile::at(index, self.run_generator(index, context)?)
        })
    }

    fn draw_own(
        &self,
        own: &dyn Generator,
        index: u64,
        context: &mut DrawContext,
    ) -> Result<Option<Case>> {
        let DrawContext { stop, corpus, .. } = *context;
        let ask = |case: &Case| self.answer_if_valid(case, stop);
        let guide = corpus.map(|corpus| Guide { corpus, ask: &ask });
        for attempt in 0..own.attempts() {
            let case = own.try_attempt(index, attempt, guide.as_ref())?;
            match self.jury.objection_to_case(&case, stop)? {
                None => return Ok(Some(case)),
                Some(why) => context.discards.add_invalid(why),
            }
        }
        Ok(None)
    }

    fn answer_if_valid(&self, case: &Case, stop: StopToken) -> Option<Vec<u8>> {
        self.jury.oracle.as_ref()?;
        if self.jury.objection_to_case(case, stop).ok()?.is_some() {
            return None;
        }
        let input = file::write_one(&*self.jury.problem, case);
        Some(self.jury.ask(&input, None, stop).ok()?.known()?.text)
    }

    pub(super) fn run_generator(&self, index: u64, context: &mut DrawContext) -> Result<Vec<Case>> {
        let tool = self.program.as_ref().expect("a campaign has a source of cases");
        let seed = Rng::new(self.seed, GENERATOR_FAMILY, index).below(1 << 31);
        let arguments = [OsString::from(seed.to_string())];
        let run = tool.run(&[], &arguments, context.stop)?;
        let problem = &*self.jury.problem;
        let made = match run.rejection {
            Some(rejection) => Err(rejection.reason),
            None if run.output.trim_ascii().is_empty() => Err("it printed nothing".to_owned()),
            None => match file::read(problem, Input::from_file(&run.output).recording()) {
                Ok(cases) if problem.is_valid(&cases) && !cases.is_empty() => Ok(cases),
                Ok(_) => {
                    let first =
                        problem.violations(Input::from_file(&run.output)).into_iter().next();
                    let why = first.map_or("it has no case".to_owned(), |error| error.to_string());
                    Err(format!("its file is not valid: {why}"))
                }
                Err(error) => Err(format!("its file cannot be read: {error}")),
            },
        };
        match made {
            Err(why) => {
                let why = format!("{} failed with seed {seed}: {why}", tool.title());
                context.discards.add_broken(why, None);
            }
            Ok(cases) => match self.jury.objection_to_file(&cases, context.stop)? {
                None => return Ok(cases),
                Some(why) => context.discards.add_invalid(why),
            },
        }
        Ok(Vec::new())
    }

    fn draw_packed(
        &self,
        own: &dyn Generator,
        block: &Block,
        limits: &FileLimits,
        context: &mut DrawContext,
        each: &mut dyn FnMut(InputFile) -> Flow,
    ) -> Flow {
        let mut file = InputFile::default();
        let mut filling = Filling::new(&*self.jury.problem, limits);
        for index in block.indices.clone() {
            if (index - block.indices.start).is_multiple_of(POLL_EVERY) {
                context.stop.check()?;
            }
            if context.lane.is_some_and(|lane| lane != own.lane(index)) {
                context.passed_over += 1;
                continue;
            }
            let Some(case) = self.draw_own(own, index, context)? else { continue };
            if !filling.admit(&case) {
                if self.hand_over(std::mem::take(&mut file), context, each)?.is_break() {
                    return break_if(true);
                }
                filling = Filling::new(&*self.jury.problem, limits);
                filling.admit(&case);
            }
            file.indices.push(index);
            file.cases.push(case);
        }
        self.hand_over(file, context, each)
    }

    /// Cases that are each valid may still make a file that is not.
    fn hand_over(
        &self,
        file: InputFile,
        context: &mut DrawContext,
        each: &mut dyn FnMut(InputFile) -> Flow,
    ) -> Flow {
        if file.cases.is_empty() {
            return break_if(false);
        }
        let Some(why) = self.jury.objection_to_file(&file.cases, context.stop)? else {
            return each(file);
        };
        for _ in &file.cases {
            context.discards.add_invalid(why.clone());
        }
        break_if(false)
    }
}

impl Source for Campaign {
    fn block(&self, number: u64) -> Option<Block> {
        match (&self.packing, &self.own) {
            (Packing::Within(_), Some(own)) => Some(Block { number, indices: own.block(number) }),
            (Packing::Within(_), None) => Block::of_length(number, 1),
            (Packing::Singly(length), _) => Block::of_length(number, *length),
        }
    }

    fn draw(
        &self,
        block: &Block,
        context: &mut DrawContext,
        each: &mut dyn FnMut(InputFile) -> Flow,
    ) -> Flow {
        let mut unless_empty =
            |file: InputFile| if file.cases.is_empty() { break_if(false) } else { each(file) };
        match (&self.packing, self.own_in(block.number)) {
            (Packing::Within(limits), Some(own)) => {
                self.draw_packed(own, block, limits, context, &mut unless_empty)
            }
            (Packing::Within(_), None) if context.lane == Some(Lane::Large) => {
                context.passed_over += block.indices.end - block.indices.start;
                break_if(false)
            }
            (Packing::Within(_), None) => {
                unless_empty(self.file_of_program(block.indices.start, context)?)
            }
            (Packing::Singly(_), _) => {
                for index in block.indices.clone() {
                    if unless_empty(self.file_at(index, context)?)?.is_break() {
                        return break_if(true);
                    }
                }
                break_if(false)
            }
        }
    }

    fn is_steered(&self) -> bool {
        self.own.as_ref().is_some_and(|own| own.is_steered())
    }

    fn opening(&self) -> u64 {
        self.own.as_ref().map_or(0, |own| own.opening())
    }

    fn has_large_lane(&self) -> bool {
        self.own.as_ref().is_some_and(|own| own.has_large_lane())
    }

    fn largest(&self) -> Size {
        self.own.as_ref().map_or(Size::default(), |own| own.largest())
    }
}

/// Makes a valid case that is about as small as any, or None if the problem has no families.
pub(crate) fn smallest_case(jury: &Jury, stop: StopToken) -> Result<Option<Case>> {
    const TRIES: u64 = 8;
    let mut cases = jury.problem.probes().map_or(Vec::new(), |probes| probes.cases(0, 1));
    let options = Options { max_side: Some(3), one_per_file: true, ..Options::default() };
    if let Ok(generator) = jury.problem.own_generator(&options) {
        cases.extend((0..TRIES).flat_map(|index| generator.try_attempt(index, 0, None)));
    }
    cases.sort_by_key(Case::cells);
    for case in cases {
        if jury.is_valid(std::slice::from_ref(&case), stop)? {
            return Ok(Some(case));
        }
    }
    Ok(None)
}
