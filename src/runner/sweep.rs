//! Runs a campaign against a subject, up to its first failure.
//!
//! Cases are dealt out in blocks whose bounds depend on the index alone. So neither the number of
//! threads nor sharding changes which cases run together, or which fails.
//!
//! A steered campaign goes in rounds, and a block sees the results of all rounds but the one just
//! before its own. That lag lets threads go on while the slowest block of a round is still running.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::campaign::{Batch, Block, Campaign, Drawing};
use super::tally::{Located, Tally};
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{Subject, Watch};
use crate::problem::file::Written;
use crate::problem::steering::Corpus;
use crate::report::Shard;
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::ordered::{Flow, Pipeline, Position, break_if, drive};
use crate::system::watchdog::{Heartbeat, Place, StallTimer, TICK};
use crate::system::{panics, parallel};

const BLOCKS_PER_ROUND: u64 = 32;
/// How long past the deadline a worker may go on with a huge case.
const OVERTIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub cases: Option<u64>,
    pub deadline: Option<Instant>,
    pub shard: Option<Shard>,
    /// How long a solver in this process may take over one case of the judge's size.
    pub patience: Duration,
    pub workers: usize,
}

/// What a worker is doing, for the watchdog.
#[derive(Default)]
struct Worker {
    heartbeat: Heartbeat,
    /// It is testing cases, and not making them.
    is_examining: AtomicBool,
    /// With the end of its block.
    batch: Mutex<Option<(Arc<Batch>, u64)>>,
}

/// The tallies are kept here, and not by the goal, so that they outlive a thread that hangs.
struct Sweep {
    campaign: Arc<Campaign>,
    subject: Arc<dyn Subject>,
    plan: Plan,
    is_abandoned: AtomicBool,
    done: AtomicU64,
    workers: Vec<Worker>,
    tallies: Mutex<Tallies>,
}

#[derive(Default)]
struct Tallies {
    whole: Tally,
    /// Of the blocks that have ended before an earlier one.
    waiting: BTreeMap<Position, Tally>,
}

struct FirstFailure<'a> {
    sweep: &'a Sweep,
    corpus: Corpus,
    /// The corpus as it was after so many rounds.
    snapshots: BTreeMap<u64, Arc<Corpus>>,
}

struct Task {
    turn: Position,
    block: Block,
    /// None unless the campaign is steered.
    corpus: Option<Arc<Corpus>>,
}

struct Tallied {
    turn: Position,
    has_failure: bool,
}

/// Gives the totals up to the first failure, and that failure. `progress` gets the cases done.
pub(crate) fn run(
    campaign: Arc<Campaign>,
    subject: Arc<dyn Subject>,
    plan: Plan,
    corpus: Corpus,
    progress: &dyn Fn(u64),
) -> Result<Tally> {
    let sweep = Arc::new(Sweep {
        campaign,
        subject,
        plan,
        is_abandoned: AtomicBool::new(false),
        done: AtomicU64::new(0),
        workers: (0..plan.workers).map(|_| Worker::default()).collect(),
        tallies: Mutex::default(),
    });
    // In a pool of its own, so that this thread can return while a worker is stuck in a solver.
    let pool = parallel::private_pool(plan.workers)?;
    let (sender, ending) = mpsc::channel();
    let theirs = Arc::clone(&sweep);
    // Nobody listens once the watchdog has spoken.
    pool.spawn(move || drop(sender.send(theirs.pursue(corpus))));

    let mut watchdog = Watchdog::new(&sweep);
    let hung = loop {
        match ending.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) => progress(sweep.done.load(Relaxed)),
            ending => break unless_cancelled(ending?).map(|_| None)?,
        }
        let hung = watchdog.look(&sweep);
        if hung.is_some() || sweep.may_leave_workers() {
            sweep.abandon();
            break hung;
        }
    };
    let Tallies { mut whole, waiting } = std::mem::take(&mut *locked(&sweep.tallies));
    for tally in waiting.into_values() {
        whole.absorb(tally);
    }
    whole.failure = hung.or(whole.failure);
    Ok(whole)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pipeline for FirstFailure<'_> {
    type Task = Task;
    type Output = Tallied;

    const LEAD: u64 = 4096;

    fn task(&mut self, turn: Position) -> Option<Task> {
        let block = self.sweep.block(turn).filter(|_| !self.sweep.is_late(turn))?;
        let corpus = match self.sweep.campaign.is_steered() {
            true => Some(self.snapshots.get(&(turn / BLOCKS_PER_ROUND).saturating_sub(1))?),
            false => None,
        };
        Some(Task { turn, block, corpus: corpus.cloned() })
    }

    fn consume(&mut self, Tallied { turn, .. }: Tallied) -> Flow {
        let mut tallies = locked(&self.sweep.tallies);
        let Some(mut tally) = tallies.waiting.remove(&turn) else { return break_if(true) };
        for (signature, case) in std::mem::take(&mut tally.kept) {
            self.corpus.add(signature, case);
        }
        tallies.whole.absorb(tally);
        if (turn + 1).is_multiple_of(BLOCKS_PER_ROUND) {
            let rounds = (turn + 1) / BLOCKS_PER_ROUND;
            self.snapshots.insert(rounds, Arc::new(self.corpus.clone()));
            self.snapshots.retain(|&held, _| held + 1 >= rounds);
        }
        break_if(tallies.whole.failure.is_some() || tallies.whole.is_hopeless())
    }

    fn is_last(outcome: &Tallied) -> bool {
        outcome.has_failure
    }
}

impl Sweep {
    fn pursue(&self, corpus: Corpus) -> Result<()> {
        let snapshots = BTreeMap::from([(0, Arc::new(corpus.clone()))]);
        let work = |task: Task, stop: StopToken| {
            let problem = self.campaign.jury.problem.name();
            let tally = panics::catch(|| self.run_block(&task, stop))
                .map_err(|panic| anyhow!("JE: {problem} {panic}"))??;
            let has_failure = tally.failure.is_some();
            locked(&self.tallies).waiting.insert(task.turn, tally);
            self.worker().is_examining.store(false, Relaxed);
            Ok(Tallied { turn: task.turn, has_failure })
        };
        let is_abandoned = || self.is_abandoned.load(Relaxed);
        let stop = StopToken::INTERRUPT.or_when(&is_abandoned);
        drive(&mut FirstFailure { sweep: self, corpus, snapshots }, stop, work)
    }

    fn worker(&self) -> &Worker {
        &self.workers[rayon::current_thread_index().expect("blocks run in the sweep's pool")]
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
        let is_only_drawing = self.workers.iter().all(|worker| !worker.is_examining.load(Relaxed));
        let is_overdue = locked(&self.tallies).whole.totals.cases > 0
            && self.plan.deadline.is_some_and(|deadline| Instant::now() > deadline + OVERTIME);
        if interrupt::requested() {
            return is_solving || is_only_drawing;
        }
        // Within the judge's sizes, a case that takes a solver so long is for the watchdog to report.
        is_overdue && (is_only_drawing || is_solving && slowdown(&self.campaign) > 1)
    }

    /// The very first block always runs, so that no pass rests on nothing.
    fn deadline(&self, turn: Position) -> Option<Instant> {
        self.plan.deadline.filter(|_| turn > 0)
    }

    fn is_late(&self, turn: Position) -> bool {
        self.deadline(turn).is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn block(&self, turn: Position) -> Option<Block> {
        let Shard { index, count } = self.plan.shard.unwrap_or(Shard { index: 1, count: 1 });
        let mut block = self.campaign.block(turn.checked_mul(count)?.checked_add(index - 1)?);
        block.indices.end = block.indices.end.min(self.plan.cases.unwrap_or(u64::MAX));
        (!block.indices.is_empty()).then_some(block)
    }

    fn run_block(&self, Task { turn, block, corpus }: &Task, stop: StopToken) -> Result<Tally> {
        let mut tally = Tally::default();
        let is_late = || self.is_late(*turn);
        let stop_drawing = stop.or_when(&is_late);
        let watch = Watch {
            corpus: corpus.as_deref(),
            stop,
            deadline: self.deadline(*turn),
            heartbeat: &self.worker().heartbeat,
            skips_reference: false,
        };
        let mut examine = |group: Vec<Batch>| {
            stop_drawing.check()?;
            self.examine_group(group, block, &watch, &mut tally)
        };
        let mut drawing = Drawing { corpus: corpus.as_deref(), ..Drawing::new(stop_drawing) };
        let limits = self.subject.batch_limits();
        let ending = self.campaign.for_each_group(block, &limits, &mut drawing, &mut examine);
        if unless_cancelled(ending)? == Some(ControlFlow::Continue(())) {
            tally.totals.drawn = block.indices.end - block.indices.start;
        }
        tally.discards.absorb(drawing.discards);
        Ok(tally)
    }

    fn examine_group(
        &self,
        mut group: Vec<Batch>,
        block: &Block,
        watch: &Watch,
        tally: &mut Tally,
    ) -> Result<ControlFlow<()>> {
        let (problem, worker) = (&*self.campaign.jury.problem, self.worker());
        if self.subject.puts_full_size_first() {
            group = group.into_iter().map(|batch| self.full_size_first(batch)).collect();
        }
        let texts: Vec<_> = group.iter().map(|batch| Written::new(problem, &batch.cases)).collect();
        if group.len() > 1 {
            worker.is_examining.store(true, Relaxed);
            let cases = group.iter().map(|batch| &batch.cases[..]);
            self.subject.prefetch(&Vec::from_iter(cases.zip(&texts)), watch);
        }
        for (batch, written) in group.into_iter().map(Arc::new).zip(&texts) {
            watch.stop.or_when(&|| watch.is_late()).check()?;
            *locked(&worker.batch) = Some((Arc::clone(&batch), block.indices.end));
            worker.is_examining.store(true, Relaxed);
            let result = self.subject.examine(&batch.cases, written, watch)?;
            // A failure must be waited for until it is in the tallies.
            worker.is_examining.store(result.failure.is_some(), Relaxed);
            self.done.fetch_add(result.outcomes.len() as u64, Relaxed);
            if self.campaign.is_programs(block.number) {
                tally.generated.add(block.indices.start, written.text(0..batch.cases.len()));
            }
            let is_cut_short = result.outcomes.len() < batch.cases.len();
            tally.add_batch(problem, &batch, written, result, block.indices.end);
            if is_cut_short {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn full_size_first(&self, batch: Batch) -> Batch {
        let largest = self.campaign.jury.problem.largest();
        let pairs = batch.indices.into_iter().zip(batch.cases);
        let (full_size, others): (Vec<_>, Vec<_>) =
            pairs.partition(|(_, case)| Some(case.size()) == largest);
        let (indices, cases) = full_size.into_iter().chain(others).unzip();
        Batch { indices, cases }
    }
}

/// How many times longer than at the judge's size a solver may take on the campaign's cases.
fn slowdown(campaign: &Campaign) -> u32 {
    campaign.jury.problem.slowdown_at(campaign.largest())
}

/// Notices a solver that stays on one case for too long.
struct Watchdog {
    patience: Duration,
    timers: Vec<StallTimer>,
}

impl Watchdog {
    fn new(sweep: &Sweep) -> Self {
        Self {
            patience: sweep.plan.patience.saturating_mul(slowdown(&sweep.campaign)),
            timers: vec![StallTimer::default(); sweep.workers.len()],
        }
    }

    fn look(&mut self, sweep: &Sweep) -> Option<Located> {
        for (worker, timer) in sweep.workers.iter().zip(&mut self.timers) {
            let Some(Place { solver, case, .. }) = timer.look(&worker.heartbeat, self.patience)
            else {
                continue;
            };
            let (batch, block_end) = locked(&worker.batch).clone()?;
            let counterexample = Counterexample::hung(
                batch.cases.get(case)?,
                sweep.subject.name(solver),
                self.patience,
            );
            return Some(Located { index: batch.indices[case], block_end, counterexample });
        }
        None
    }
}
