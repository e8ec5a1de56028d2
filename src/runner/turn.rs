//! One turn of the search for a first failure: a subject is tried on a stretch of a source's files.
//!
//! Cases are dealt out in blocks whose bounds depend on the index alone. So neither the number of
//! threads nor sharding changes which cases run together, or which fails.
//!
//! A steered source goes in rounds, and a block sees the results of all rounds but the one just
//! before its own. That lag lets threads go on while the slowest block of a round is still running.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};

use super::{Block, DrawContext, FileTrial, InputFile, Located, Source, Tally};
use crate::jury::{Jury, Relation, Subject, Watch, timeouts};
use crate::problem::file::Written;
use crate::problem::generation::Lane;
use crate::problem::size_limits::Checking;
use crate::problem::steering::Corpus;
use crate::problem::{Case, JudgeError, total_cells};
use crate::report::Shard;
use crate::system::budget::Budget;
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::ordered::{Flow, Pipeline, Position, break_if, drive};
use crate::system::watchdog::{Heartbeat, StallTimer, TICK};
use crate::system::{panics, parallel};

const BLOCKS_PER_ROUND: u64 = 32;
/// A worker may go on with a huge case for this long after the budget is spent.
const OVERTIME: Duration = Duration::from_millis(500);
/// Small files are made in groups of up to this size, which a program may run in one batch.
const FILES_IN_A_GROUP: usize = 128;
const CELLS_IN_A_GROUP: usize = 32 << 10;

/// How long a search goes on, and on what terms.
#[derive(Clone)]
pub(crate) struct Plan {
    pub budget: Budget,
    /// So many blocks run whatever the time. By default one does, so that no pass rests on nothing.
    pub required_blocks: u64,
    pub cases: Option<u64>,
    pub shard: Option<Shard>,
    pub workers: usize,
    /// A steered source mutates these cases first.
    pub samples: Vec<Case>,
    /// Where there is no reference, the subject is checked by these.
    pub relations: Vec<Relation>,
    /// So many runs may pass the time or memory limit without that being a failure.
    pub tolerated_limits: u64,
}

impl Plan {
    pub fn new(budget: Budget, workers: usize) -> Self {
        let (cases, shard, samples, relations, tolerated_limits) = Default::default();
        Self {
            budget,
            required_blocks: 1,
            cases,
            shard,
            workers,
            samples,
            relations,
            tolerated_limits,
        }
    }
}

/// Says where a turn begins, and when it gives out no more blocks.
pub(super) struct Turn {
    /// It passes over the cases of any other lane.
    pub lane: Option<Lane>,
    pub from: Cursor,
    /// It begins no block at or after this index, or after this time.
    pub end: u64,
    pub time: Budget,
}

/// How far a lane has come, with all that it steers by.
#[derive(Clone)]
pub(super) struct Cursor {
    /// So many of this shard's blocks are done.
    position: Position,
    corpus: Corpus,
    /// This has the corpus as it was after each number of rounds.
    snapshots: BTreeMap<u64, Arc<Corpus>>,
}

impl Cursor {
    pub fn new(samples: &[Case]) -> Self {
        let corpus = Corpus::new(samples);
        Self { position: 0, snapshots: BTreeMap::from([(0, Arc::new(corpus.clone()))]), corpus }
    }

    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }
}

/// What a worker is doing, for the watchdog.
#[derive(Default)]
struct Worker {
    heartbeat: Heartbeat,
    /// It is testing cases, and not making them.
    is_testing: AtomicBool,
    /// This is the file that it tests, and the index at which that file's block ends.
    file: Mutex<Option<(Arc<InputFile>, u64)>>,
}

/// The tallies are kept here, and not by the pipeline, so that they outlive a thread that hangs.
struct Search {
    source: Arc<dyn Source>,
    jury: Jury,
    subject: Subject,
    plan: Plan,
    turn: Turn,
    tolerated_limits: AtomicU64,
    is_abandoned: AtomicBool,
    done: AtomicU64,
    workers: Vec<Worker>,
    tallies: Mutex<Tallies>,
}

#[derive(Default)]
struct Tallies {
    whole: Tally,
    /// These are of the blocks that have ended before an earlier one.
    waiting: BTreeMap<Position, Tally>,
}

struct Blocks<'a> {
    search: &'a Search,
    cursor: Cursor,
    /// The turn has ended with blocks left for the next.
    is_paused: bool,
}

struct Task {
    position: Position,
    block: Block,
    /// This is present if the source is steered.
    corpus: Option<Arc<Corpus>>,
}

struct Tallied {
    position: Position,
    has_failure: bool,
}

/// Gives the totals up to the first failure, and where the next turn begins if there can be one.
pub(super) fn take(
    source: Arc<dyn Source>,
    jury: &Jury,
    subject: &Subject,
    plan: &Plan,
    turn: Turn,
    progress: &dyn Fn(u64),
) -> Result<(Tally, Option<Cursor>)> {
    let search = Arc::new(Search {
        source,
        jury: jury.clone(),
        subject: subject.clone(),
        tolerated_limits: plan.tolerated_limits.into(),
        is_abandoned: AtomicBool::new(false),
        done: AtomicU64::new(0),
        workers: (0..plan.workers).map(|_| Worker::default()).collect(),
        tallies: Mutex::default(),
        plan: plan.clone(),
        turn,
    });
    // It runs in a pool of its own, so that this thread can return while a worker is stuck in a solver.
    let pool = parallel::private_pool(search.plan.workers)?;
    let (sender, ending) = mpsc::channel();
    let theirs = Arc::clone(&search);
    // Nobody listens once the watchdog has spoken.
    pool.spawn(move || drop(sender.send(theirs.run())));

    let mut watchdog = Watchdog::new(&search);
    let (hung, cursor) = loop {
        match ending.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) => progress(search.done.load(Relaxed)),
            ending => break (None, unless_cancelled(ending?)?.flatten()),
        }
        let hung = watchdog.look(&search);
        if hung.is_some() || search.may_leave_workers() {
            search.abandon();
            break (hung, None);
        }
    };
    let Tallies { mut whole, waiting } = std::mem::take(&mut *locked(&search.tallies));
    for tally in waiting.into_values() {
        whole.absorb(tally);
    }
    whole.failure = hung.or(whole.failure);
    let goes_on = whole.failure.is_none() && !whole.is_hopeless();
    Ok((whole, cursor.filter(|_| goes_on)))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pipeline for Blocks<'_> {
    type Task = Task;
    type Output = Tallied;

    const MAX_PENDING_PER_THREAD: u64 = 4096;

    fn task(&mut self, position: Position) -> Option<Task> {
        let Search { turn, plan, .. } = self.search;
        let position = turn.from.position + position;
        let block =
            self.search.block(position).filter(|_| !self.search.budget(position).is_spent())?;
        let is_late = position >= plan.required_blocks && turn.time.is_spent();
        self.is_paused = is_late || block.indices.start >= turn.end;
        let round = position / BLOCKS_PER_ROUND;
        let corpus = match self.search.source.is_steered() {
            _ if self.is_paused => return None,
            true => Some(self.cursor.snapshots.get(&round.saturating_sub(1))?),
            false => None,
        };
        Some(Task { position, block, corpus: corpus.cloned() })
    }

    fn consume(&mut self, Tallied { position, .. }: Tallied) -> Flow {
        let mut tallies = locked(&self.search.tallies);
        let Some(mut tally) = tallies.waiting.remove(&position) else { return break_if(true) };
        let Cursor { corpus, snapshots, .. } = &mut self.cursor;
        for (signature, case) in std::mem::take(&mut tally.to_steer_by) {
            corpus.add(signature, case);
        }
        tallies.whole.absorb(tally);
        if (position + 1).is_multiple_of(BLOCKS_PER_ROUND) {
            let rounds = (position + 1) / BLOCKS_PER_ROUND;
            snapshots.insert(rounds, Arc::new(corpus.clone()));
            snapshots.retain(|&held, _| held + 1 >= rounds);
        }
        self.cursor.position = position + 1;
        break_if(tallies.whole.failure.is_some() || tallies.whole.is_hopeless())
    }

    fn is_last(outcome: &Tallied) -> bool {
        outcome.has_failure
    }
}

impl Search {
    fn run(&self) -> Result<Option<Cursor>> {
        let work = |task: Task, stop: StopToken| {
            let tally = match panics::catch(|| self.run_block(&task, stop)) {
                Ok(tally) => tally?,
                Err(panic) => {
                    bail!(JudgeError::new(format!("{} {panic}", self.jury.problem.name())))
                }
            };
            let has_failure = tally.failure.is_some();
            locked(&self.tallies).waiting.insert(task.position, tally);
            self.worker().is_testing.store(false, Relaxed);
            Ok(Tallied { position: task.position, has_failure })
        };
        let is_abandoned = || self.is_abandoned.load(Relaxed);
        let stop = StopToken::INTERRUPT.or_when(&is_abandoned);
        let mut blocks = Blocks { search: self, cursor: self.turn.from.clone(), is_paused: false };
        drive(&mut blocks, stop, work)?;
        Ok(blocks.is_paused.then_some(blocks.cursor))
    }

    fn worker(&self) -> &Worker {
        &self.workers[rayon::current_thread_index().expect("blocks run in the search's pool")]
    }

    fn abandon(&self) {
        self.is_abandoned.store(true, Relaxed);
        for worker in &self.workers {
            worker.heartbeat.abandon();
        }
    }

    /// Neither a solver nor a generator can be interrupted, and one huge case may take them long.
    fn may_leave_workers(&self) -> bool {
        let is_solving = self.workers.iter().any(|worker| worker.heartbeat.place().is_some());
        let is_only_drawing = self.workers.iter().all(|worker| !worker.is_testing.load(Relaxed));
        let is_overdue = locked(&self.tallies).whole.totals.cases > 0
            && self.plan.budget.extended(OVERTIME).is_spent();
        if interrupt::requested() {
            return is_solving || is_only_drawing;
        }
        // Within the judge's sizes, a case that takes a solver so long is for the watchdog to report.
        is_overdue
            && (is_only_drawing
                || is_solving && self.jury.problem.slowdown_at(self.source.largest()) > 1)
    }

    fn budget(&self, position: Position) -> Budget {
        if position < self.plan.required_blocks { Budget::UNLIMITED } else { self.plan.budget }
    }

    fn block(&self, position: Position) -> Option<Block> {
        let Shard { index, count } = self.plan.shard.unwrap_or(Shard { index: 1, count: 1 });
        let mut block = self.source.block(position.checked_mul(count)?.checked_add(index - 1)?)?;
        block.indices.end = block.indices.end.min(self.plan.cases.unwrap_or(u64::MAX));
        (!block.indices.is_empty()).then_some(block)
    }

    fn run_block(&self, task: &Task, stop: StopToken) -> Result<Tally> {
        let mut tally = Tally::default();
        let budget = self.budget(task.position);
        let watch = Watch { stop, budget, heartbeat: Some(&self.worker().heartbeat) };
        let (corpus, lane) = (task.corpus.as_deref(), self.turn.lane);
        let mut context = DrawContext { corpus, lane, ..DrawContext::new(stop.within(budget)) };
        let mut test = |group: Vec<InputFile>| self.test_group(group, task, watch, &mut tally);
        let ending = self.draw_in_groups(&task.block, &mut context, &mut test);
        if unless_cancelled(ending)? == Some(ControlFlow::Continue(())) {
            tally.totals.drawn =
                task.block.indices.end - task.block.indices.start - context.passed_over;
        }
        tally.discards.absorb(context.discards);
        Ok(tally)
    }

    fn draw_in_groups(
        &self,
        block: &Block,
        context: &mut DrawContext,
        each: &mut dyn FnMut(Vec<InputFile>) -> Flow,
    ) -> Flow {
        // Where a case takes long to make, a failure should not wait for the cases after it.
        let most_files = if self.jury.validity.is_costly() { 1 } else { FILES_IN_A_GROUP };
        let (mut group, mut cells) = (Vec::new(), 0);
        let ending = self.source.draw(block, context, &mut |file| {
            cells += total_cells(&file.cases);
            group.push(file);
            if group.len() < most_files && cells < CELLS_IN_A_GROUP {
                return break_if(false);
            }
            cells = 0;
            each(std::mem::take(&mut group))
        });
        // A failure among these comes before any error in making the next.
        if !group.is_empty() && each(group)?.is_break() {
            return break_if(true);
        }
        ending
    }

    fn test_group(
        &self,
        mut group: Vec<InputFile>,
        task: &Task,
        watch: Watch,
        tally: &mut Tally,
    ) -> Flow {
        let (problem, worker) = (&*self.jury.problem, self.worker());
        let (in_time, block_end) = (watch.stop.within(watch.budget), task.block.indices.end);
        in_time.check()?;
        if self.subject.panel().is_some() {
            group = group.into_iter().map(|file| self.full_size_first(file)).collect();
        }
        let texts: Vec<_> = group.iter().map(|file| Written::new(problem, &file.cases)).collect();
        if group.len() > 1 {
            worker.is_testing.store(true, Relaxed);
            self.prefetch(&group, &texts, watch.stop);
        }
        for (file, written) in group.into_iter().map(Arc::new).zip(&texts) {
            in_time.check()?;
            *locked(&worker.file) = Some((Arc::clone(&file), block_end));
            worker.is_testing.store(true, Relaxed);
            let trial = FileTrial {
                jury: &self.jury,
                subject: &self.subject,
                file: &file,
                written,
                watch,
                check: None,
                corpus: task.corpus.as_deref(),
                relations: &self.plan.relations,
                tolerated_limits: &self.tolerated_limits,
            };
            let result = trial.run()?;
            // A failure must be waited for until it is in the tallies.
            worker.is_testing.store(result.failure.is_some(), Relaxed);
            self.done.fetch_add(result.cases.len() as u64, Relaxed);
            let is_cut_short = result.cases.len() < file.cases.len();
            tally.add_file(problem, &file, written, result, block_end);
            if is_cut_short {
                return break_if(true);
            }
        }
        break_if(false)
    }

    /// Tells the program and the reference which files this thread will give them next.
    fn prefetch(&self, files: &[InputFile], texts: &[Written], stop: StopToken) {
        let Some(program) = self.subject.program() else { return };
        let text = |(file, written): (&InputFile, &Written)| {
            self.jury.problem.framing().frame(file.cases.len(), written.text(0..file.cases.len()))
        };
        program.prefetch(&Vec::from_iter(files.iter().zip(texts).map(text)), stop);
        if let Some(Ok(reference)) = self.jury.reference().map(|tool| tool.program()) {
            let checked = files
                .iter()
                .zip(texts)
                .filter(|(file, _)| self.jury.checking(&file.cases) == Checking::Always);
            reference.prefetch(&Vec::from_iter(checked.map(text)), stop);
        }
    }

    /// Solvers are timed apart on the cases of the judge's size, which must come first for that.
    fn full_size_first(&self, file: InputFile) -> InputFile {
        if file.seed.is_some() {
            return file;
        }
        let largest = self.jury.problem.largest();
        let pairs = file.indices.into_iter().zip(file.cases);
        let (full_size, others): (Vec<_>, Vec<_>) =
            pairs.partition(|(_, case)| Some(case.size()) == largest);
        let (indices, cases) = full_size.into_iter().chain(others).unzip();
        InputFile { indices, cases, ..file }
    }
}

/// Notices a solver that stays on one case for too long.
struct Watchdog {
    patience: Duration,
    timers: Vec<StallTimer>,
}

impl Watchdog {
    fn new(search: &Search) -> Self {
        Self {
            patience: timeouts::of_solver(&search.jury, search.source.largest()),
            timers: vec![StallTimer::default(); search.workers.len()],
        }
    }

    fn look(&mut self, search: &Search) -> Option<Located> {
        let panel = search.subject.panel()?;
        search.workers.iter().zip(&mut self.timers).find_map(|(worker, timer)| {
            let place = timer.look(&worker.heartbeat, self.patience)?;
            let (file, block_end) = locked(&worker.file).clone()?;
            let finding = panel.hang_at(place, &file.cases, self.patience)?;
            Some(Located { index: file.indices[place.case], block_end, finding })
        })
    }
}
