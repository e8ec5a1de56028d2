//! The driver that keeps a source's files, with the reference's answers if those are wanted.

use anyhow::Result;

use super::{Block, Discards, DrawContext, InputFile, Source};
use crate::jury::{Answers, Expected, Jury};
use crate::problem::Case;
use crate::problem::file;
use crate::problem::steering::{Corpus, Signature, is_worth_keeping};
use crate::system::interrupt::StopToken;
use crate::system::ordered::{self, Flow, break_if};

/// A round of so many blocks is steered by the answers of the rounds before it.
const STEERED_ROUND: u64 = 32;

/// Says whether the reference answers each file. One on which it fails is discarded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AnswerPolicy {
    Never,
    /// An answer may come from a warm start.
    Quickly,
    /// No answer comes from a process that was used before, so each is fit to be saved.
    Afresh,
}

pub(crate) struct Collected {
    pub file: InputFile,
    /// This is the file's text, unless no answer was wanted.
    pub input: Vec<u8>,
    pub expected: Expected,
}

pub(crate) struct Collector<'a> {
    pub source: &'a dyn Source,
    pub jury: &'a Jury,
    /// It draws at most so many blocks.
    pub blocks: u64,
    /// It begins at most so many at a time, since one huge case may take long.
    pub round: u64,
    /// It gives up after so many places in a row without a file.
    pub most_misses: u64,
    pub answering: AnswerPolicy,
    /// The source is steered if this is present, starting from these cases.
    pub samples: Option<&'a [Case]>,
    pub stop: StopToken<'a>,
}

/// What came of one block.
struct Drawn<T> {
    made: Vec<T>,
    places: u64,
    discards: Discards,
    to_steer_by: Vec<(Signature, Case)>,
}

impl<'a> Collector<'a> {
    pub fn new(source: &'a dyn Source, jury: &'a Jury, blocks: u64) -> Self {
        let (answering, stop) = (AnswerPolicy::Never, StopToken::INTERRUPT);
        Self {
            source,
            jury,
            blocks,
            round: u64::MAX,
            most_misses: u64::MAX,
            answering,
            samples: None,
            stop,
        }
    }

    /// Passes each file through `work` on the thread that made it, and hands the results to `keep`
    /// in order, until that has enough. It gives what was discarded on the way.
    pub fn run<T: Send>(
        &self,
        work: impl Fn(Collected, StopToken) -> Result<T> + Sync,
        mut keep: impl FnMut(T) -> Flow + Send,
    ) -> Result<Discards> {
        let mut corpus = self.samples.map(Corpus::new);
        let round = if corpus.is_some() { STEERED_ROUND } else { self.round };
        let mut blocks = (0..self.blocks).map_while(|number| self.source.block(number)).peekable();
        let (mut discards, mut misses, mut is_over) = (Discards::default(), 0, false);
        while !is_over && blocks.peek().is_some() {
            let so_far = corpus.clone();
            let draw =
                |block: Block, stop: StopToken| self.draw(&block, so_far.as_ref(), stop, &work);
            let tasks = blocks.by_ref().take(round.try_into().unwrap_or(usize::MAX));
            ordered::for_each(tasks, self.stop, draw, |drawn| {
                discards.absorb(drawn.discards);
                if let Some(corpus) = &mut corpus {
                    drawn.to_steer_by.into_iter().for_each(|(kind, case)| corpus.add(kind, case));
                }
                misses = if drawn.made.is_empty() { misses + drawn.places } else { 0 };
                is_over = misses >= self.most_misses;
                for made in drawn.made {
                    is_over = is_over || keep(made)?.is_break();
                }
                break_if(is_over)
            })?;
        }
        Ok(discards)
    }

    /// Gives every file.
    pub fn all(&self) -> Result<(Vec<Collected>, Discards)> {
        let mut all = Vec::new();
        let discards = self.run(
            |collected, _| Ok(collected),
            |collected| {
                all.push(collected);
                break_if(false)
            },
        )?;
        Ok((all, discards))
    }

    fn draw<T>(
        &self,
        block: &Block,
        corpus: Option<&Corpus>,
        stop: StopToken,
        work: impl Fn(Collected, StopToken) -> Result<T>,
    ) -> Result<Drawn<T>> {
        let places = block.indices.end - block.indices.start;
        let mut drawn = Drawn {
            made: Vec::new(),
            places,
            discards: Discards::default(),
            to_steer_by: Vec::new(),
        };
        let mut context = DrawContext { corpus, ..DrawContext::new(stop) };
        let _ = self.source.draw(block, &mut context, &mut |file| {
            let collected = self.answered(file, stop)?;
            let cases = &collected.file.cases;
            match &collected.expected {
                Expected::Failed(error) => {
                    drawn.discards.add_broken(error.reason.clone(), cases.first());
                    return break_if(false);
                }
                Expected::Known(Answers { text, .. }) if corpus.is_some() => {
                    let answered =
                        Signature::of_each(text, cases.len()).into_iter().zip(cases.clone());
                    drawn.to_steer_by.extend(answered.filter(|(_, case)| is_worth_keeping(case)));
                }
                _ => {}
            }
            drawn.made.push(work(collected, stop)?);
            break_if(false)
        })?;
        drawn.discards.absorb(context.discards);
        Ok(drawn)
    }

    fn answered(&self, file: InputFile, stop: StopToken) -> Result<Collected> {
        if self.answering == AnswerPolicy::Never {
            return Ok(Collected { file, input: Vec::new(), expected: Expected::Unasked });
        }
        let input = file::write(&*self.jury.problem, &file.cases);
        let expected = match self.answering {
            AnswerPolicy::Afresh => self.jury.ask_afresh(&input, stop)?,
            _ => self.jury.ask(&input, None, stop)?,
        };
        Ok(Collected { file, input, expected })
    }
}
