//! The stream of valid cases for a run: the problem's own families, and a generator program.

use std::ffi::OsString;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::exec::{Job, Timing, Tool};
use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::jury::{Discards, Jury};
use crate::problem::file::{self, FileLimits, Filling};
use crate::problem::generator::{GENERATOR_FAMILY, Generator, Options};
use crate::problem::steering::{Corpus, Guide};
use crate::problem::{Case, total_cells};
use crate::system::interrupt::StopToken;
use crate::text::Input;

/// Beside a problem's own families, the generator program makes one block in this many.
const GENERATOR_EVERY: u64 = 4;

const FILES_IN_A_GROUP: usize = 128;
const CELLS_IN_A_GROUP: usize = 32 << 10;

/// Looking at the clock for every tiny case would show in the rate.
const POLL_EVERY: u64 = 64;

pub(crate) struct Campaign {
    pub jury: Arc<Jury>,
    seed: u64,
    own: Option<Box<dyn Generator>>,
    program: Option<Arc<Tool>>,
}

/// The unit of work of a thread and of a shard.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub number: u64,
    pub indices: Range<u64>,
}

/// The cases of one file.
#[derive(Default)]
pub(crate) struct Batch {
    pub indices: Vec<u64>,
    pub cases: Vec<Case>,
}

/// What drawing cases needs besides their place.
pub(crate) struct Drawing<'a> {
    pub stop: StopToken<'a>,
    pub corpus: Option<&'a Corpus>,
    pub discards: Discards,
}

impl<'a> Drawing<'a> {
    pub fn new(stop: StopToken<'a>) -> Self {
        Self { stop, corpus: None, discards: Discards::default() }
    }
}

impl Campaign {
    pub fn new(jury: Arc<Jury>, options: &Options, program: Option<Arc<Tool>>) -> Result<Self> {
        let wants_program =
            options.family.as_deref() == Some(GENERATOR_FAMILY) && program.is_some();
        let own = if wants_program {
            None
        } else {
            jury.problem.generator(&Options {
                is_costly: options.is_costly || jury.validity.is_costly(),
                // A generator program makes one file in each of its blocks, and would lose its share.
                groups_files: options.groups_files && program.is_none(),
                ..options.clone()
            })?
        };
        let is_narrowed = options.size.is_some() || options.max_side.is_some();
        if own.is_none() {
            ensure!(!is_narrowed, "a generator program chooses its own sizes");
            if program.is_none() {
                bail!("nothing makes cases for {}; give a --generator", jury.problem.name());
            }
        }
        let program = program.filter(|_| own.is_none() || options.family.is_none() && !is_narrowed);
        Ok(Self { jury, seed: options.seed, own, program })
    }

    pub fn largest(&self) -> Size {
        self.own.as_ref().map_or(Size::default(), |own| own.largest())
    }

    pub fn block(&self, number: u64) -> Block {
        let indices = match &self.own {
            Some(own) => own.block(number),
            None => number..number.saturating_add(1),
        };
        Block { number, indices }
    }

    /// Whether the generator program makes this block.
    pub fn is_programs(&self, block: u64) -> bool {
        self.own.is_none()
            || self.program.is_some() && block % GENERATOR_EVERY == GENERATOR_EVERY - 1
    }

    fn own_in(&self, block: u64) -> Option<&dyn Generator> {
        self.own.as_deref().filter(|_| !self.is_programs(block))
    }

    pub fn is_steered(&self) -> bool {
        self.own.as_ref().is_some_and(|own| own.is_steered())
    }

    pub fn has_own_families(&self) -> bool {
        self.own.is_some()
    }

    pub fn generator_title(&self) -> String {
        self.program.as_ref().map(|tool| tool.title()).unwrap_or_default()
    }

    /// The case at `index` if it is valid, or all the cases of one generated file.
    pub fn draw(&self, block: u64, index: u64, drawing: &mut Drawing) -> Result<Vec<Case>> {
        match self.own_in(block) {
            Some(own) => Ok(self.draw_own(own, index, drawing)?.into_iter().collect()),
            None => self.run_generator(index, drawing),
        }
    }

    fn draw_own(
        &self,
        own: &dyn Generator,
        index: u64,
        drawing: &mut Drawing,
    ) -> Result<Option<Case>> {
        let Drawing { stop, corpus, .. } = *drawing;
        let ask = |case: &Case| self.answer_if_valid(case, stop);
        let guide = corpus.map(|corpus| Guide { corpus, ask: &ask });
        for attempt in 0..own.attempts() {
            let case = own.try_attempt(index, attempt, guide.as_ref())?;
            match self.jury.objection_to_case(&case, stop)? {
                None => return Ok(Some(case)),
                Some(why) => drawing.discards.add_invalid(why),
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

    pub(super) fn run_generator(&self, index: u64, drawing: &mut Drawing) -> Result<Vec<Case>> {
        let tool = self.program.as_ref().expect("a campaign has a source of cases");
        let program = tool.program()?;
        let seed = Rng::new(self.seed, GENERATOR_FAMILY, index).below(1 << 31);
        let arguments = [OsString::from(seed.to_string())];
        let job = Job::new(&[], Timing::Trial(program.limits.time), drawing.stop);
        let run = program.run(Job { arguments: &arguments, ..job })?;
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
                drawing.discards.add_broken(why, None);
            }
            Ok(cases) => match self.jury.objection_to_file(&cases, drawing.stop)? {
                None => return Ok(cases),
                Some(why) => drawing.discards.add_invalid(why),
            },
        }
        Ok(Vec::new())
    }

    /// Hands the files of a block to `each` in groups of small ones, which a program may run together.
    pub fn for_each_group(
        &self,
        block: &Block,
        limits: &FileLimits,
        drawing: &mut Drawing,
        each: &mut dyn FnMut(Vec<Batch>) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        // Where a case takes long to make, a failure should not wait for the cases after it.
        let most_files = if self.jury.validity.is_costly() { 1 } else { FILES_IN_A_GROUP };
        let (mut group, mut cells) = (Vec::new(), 0);
        let ending = self.for_each_batch(block, limits, drawing, &mut |batch| {
            cells += total_cells(&batch.cases);
            group.push(batch);
            if group.len() < most_files && cells < CELLS_IN_A_GROUP {
                return Ok(ControlFlow::Continue(()));
            }
            cells = 0;
            each(std::mem::take(&mut group))
        });
        // A failure among these comes before any error in making the next.
        if !group.is_empty() && each(group)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        ending
    }

    /// Hands the files of a block to `each`, one at a time, since a block of huge cases would not
    /// fit in memory. Says whether it got to the end.
    pub fn for_each_batch(
        &self,
        block: &Block,
        limits: &FileLimits,
        drawing: &mut Drawing,
        each: &mut dyn FnMut(Batch) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let Some(own) = self.own_in(block.number) else {
            let cases = self.run_generator(block.indices.start, drawing)?;
            let batch = Batch { indices: vec![block.indices.start; cases.len()], cases };
            return if batch.cases.is_empty() {
                Ok(ControlFlow::Continue(()))
            } else {
                each(batch)
            };
        };
        let mut batch = Batch::default();
        let mut filling = Filling::new(&*self.jury.problem, limits);
        for index in block.indices.clone() {
            if (index - block.indices.start).is_multiple_of(POLL_EVERY) {
                drawing.stop.check()?;
            }
            let Some(case) = self.draw_own(own, index, drawing)? else { continue };
            if !filling.admit(&case) {
                if self.hand_over(std::mem::take(&mut batch), drawing, each)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                filling = Filling::new(&*self.jury.problem, limits);
                filling.admit(&case);
            }
            batch.indices.push(index);
            batch.cases.push(case);
        }
        self.hand_over(batch, drawing, each)
    }

    fn hand_over(
        &self,
        batch: Batch,
        drawing: &mut Drawing,
        each: &mut dyn FnMut(Batch) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        if batch.cases.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        let Some(why) = self.jury.objection_to_file(&batch.cases, drawing.stop)? else {
            return each(batch);
        };
        for _ in &batch.cases {
            drawing.discards.add_invalid(why.clone());
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// A valid case that is about as small as any. None if the problem has no families.
pub(crate) fn smallest_case(jury: &Jury, stop: StopToken) -> Result<Option<Case>> {
    const TRIES: u64 = 8;
    let mut cases = jury.problem.probes(0, 1);
    let options = Options { max_side: Some(3), one_per_file: true, ..Options::default() };
    if let Ok(Some(generator)) = jury.problem.generator(&options) {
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
