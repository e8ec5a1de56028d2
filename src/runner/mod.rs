//! Runs a campaign against a subject on every core, and stops at its first failure.
//!
//! Cases are dealt out in blocks whose bounds depend on the index alone, and tallied in order. So
//! neither the number of threads nor sharding changes which cases run together, or which fails.

pub(crate) mod calibration;
pub(crate) mod campaign;
pub(crate) mod steering;
pub(crate) mod survey;
pub(crate) mod tally;
pub(crate) mod time_budget;

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use self::campaign::{Batch, Block, Campaign, Drawing};
use self::steering::Snapshots;
use self::tally::{Located, Tally};
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{Subject, Watch};
use crate::problem::file::Written;
use crate::problem::steering::Corpus;
use crate::report::Shard;
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::watchdog::{Heartbeat, Place, StallTimer, TICK};
use crate::system::{panics, parallel};

const UNPOISONED: &str = "nothing panics under these locks";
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

/// A block's place among those that this shard runs.
type Turn = u64;

struct Shared {
    campaign: Arc<Campaign>,
    subject: Arc<dyn Subject>,
    plan: Plan,
    next_turn: AtomicU64,
    /// The earliest turn known to fail.
    failing_from: AtomicU64,
    is_abandoned: AtomicBool,
    done: AtomicU64,
    workers: Vec<Worker>,
    /// None unless the campaign is steered.
    snapshots: Option<Snapshots>,
}

/// Gives the totals up to the first failure, and that failure. `progress` gets the cases done.
pub(crate) fn run(
    campaign: Arc<Campaign>,
    subject: Arc<dyn Subject>,
    plan: Plan,
    mut corpus: Corpus,
    progress: &dyn Fn(u64),
) -> Result<Tally> {
    let shared = Arc::new(Shared {
        snapshots: campaign.is_steered().then(|| Snapshots::new(&corpus)),
        campaign,
        subject,
        plan,
        next_turn: AtomicU64::new(0),
        failing_from: AtomicU64::new(u64::MAX),
        is_abandoned: AtomicBool::new(false),
        done: AtomicU64::new(0),
        workers: (0..plan.workers).map(|_| Worker::default()).collect(),
    });
    // Not scoped, so that this thread can return while a worker is stuck in a solver.
    let pool = parallel::private_pool(plan.workers)?;
    let (sender, tallies) = mpsc::channel();
    for worker in 0..plan.workers {
        let shared = Arc::clone(&shared);
        let sender = sender.clone();
        pool.spawn(move || shared.work(&shared.workers[worker], &sender));
    }
    drop(sender);

    let mut whole = Tally::default();
    let mut waiting: HashMap<Turn, Tally> = HashMap::new();
    let mut next = 0;
    let mut error = None;
    let mut watchdog = Watchdog::new(&shared);
    let mut hung = None;
    loop {
        match tallies.recv_timeout(TICK) {
            Ok((turn, Ok(tally))) => drop(waiting.insert(turn, tally)),
            Ok((_, Err(failed))) => drop(error.get_or_insert(failed)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        while let Some(mut tally) = waiting.remove(&next) {
            for (signature, case) in std::mem::take(&mut tally.kept) {
                corpus.add(signature, case);
            }
            whole.absorb(tally);
            if whole.failure.is_some() || whole.is_hopeless() {
                shared.failing_from.fetch_min(next, Relaxed);
            }
            next += 1;
            if let Some(snapshots) = &shared.snapshots {
                snapshots.offer(next, &corpus);
            }
        }
        progress(shared.done.load(Relaxed));
        hung = hung.or_else(|| watchdog.look(&shared));
        if hung.is_some() || shared.may_leave_workers(&whole) {
            shared.abandon();
            break;
        }
    }
    if let Some(error) = error {
        return Err(error);
    }
    // These come after a block that never came back.
    let mut rest: Vec<(Turn, Tally)> = waiting.into_iter().collect();
    rest.sort_by_key(|(turn, _)| *turn);
    for (_, tally) in rest {
        whole.absorb(tally);
    }
    whole.failure = hung.or(whole.failure);
    Ok(whole)
}

impl Shared {
    fn abandon(&self) {
        self.is_abandoned.store(true, Relaxed);
        for worker in &self.workers {
            worker.heartbeat.abandon();
        }
    }

    /// Neither a solver nor a generator can be interrupted, and one huge case may take them long.
    fn may_leave_workers(&self, whole: &Tally) -> bool {
        let is_solving = self.workers.iter().any(|worker| worker.heartbeat.place().is_some());
        let is_only_drawing = self.workers.iter().all(|worker| !worker.is_examining.load(Relaxed));
        let is_overdue = whole.totals.cases > 0
            && self.plan.deadline.is_some_and(|deadline| Instant::now() > deadline + OVERTIME);
        if interrupt::requested() {
            return is_solving || is_only_drawing;
        }
        // Within the judge's sizes, a case that takes a solver so long is for the watchdog to report.
        is_overdue && (is_only_drawing || is_solving && slowdown(&self.campaign) > 1)
    }

    fn is_cancelled(&self, turn: Turn) -> bool {
        interrupt::requested()
            || self.is_abandoned.load(Relaxed)
            || self.failing_from.load(Relaxed) < turn
    }

    /// The very first block always runs, so that no pass rests on nothing.
    fn deadline(&self, turn: Turn) -> Option<Instant> {
        self.plan.deadline.filter(|_| turn > 0)
    }

    fn should_stop(&self, turn: Turn) -> bool {
        self.is_cancelled(turn)
            || self.deadline(turn).is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn block(&self, turn: Turn) -> Option<Block> {
        let Shard { index, count } = self.plan.shard.unwrap_or(Shard { index: 1, count: 1 });
        let mut block = self.campaign.block(turn.checked_mul(count)?.checked_add(index - 1)?);
        block.indices.end = block.indices.end.min(self.plan.cases.unwrap_or(u64::MAX));
        (!block.indices.is_empty()).then_some(block)
    }

    fn work(&self, worker: &Worker, tallies: &Sender<(Turn, Result<Tally>)>) {
        loop {
            let turn = self.next_turn.fetch_add(1, Relaxed);
            let Some(block) = self.block(turn).filter(|_| !self.should_stop(turn)) else { return };
            let tally =
                panics::catch(|| self.run_block(worker, turn, &block)).unwrap_or_else(|panic| {
                    Err(anyhow!("JE: {} {panic}", self.campaign.jury.problem.name()))
                });
            match &tally {
                Ok(Tally { failure: Some(_), .. }) => {
                    self.failing_from.fetch_min(turn, Relaxed);
                }
                Ok(_) => {}
                Err(_) => self.abandon(),
            }
            // Nobody listens once the watchdog has spoken.
            let _ = tallies.send((turn, tally));
        }
    }

    fn run_block(&self, worker: &Worker, turn: Turn, block: &Block) -> Result<Tally> {
        let problem = &*self.campaign.jury.problem;
        let mut tally = Tally::default();
        let is_unwanted = || self.is_cancelled(turn);
        let should_stop = || self.should_stop(turn);
        let corpus =
            self.snapshots.as_ref().and_then(|snapshots| snapshots.wait_for(turn, &should_stop));
        if self.snapshots.is_some() && corpus.is_none() {
            return Ok(tally);
        }
        let watch = Watch {
            corpus: corpus.as_deref(),
            stop: StopToken::INTERRUPT.or_when(&is_unwanted),
            deadline: self.deadline(turn),
            heartbeat: &worker.heartbeat,
            skips_reference: false,
        };
        let mut examine = |mut batch: Batch| {
            if self.should_stop(turn) {
                return Ok(ControlFlow::Break(()));
            }
            if self.subject.puts_full_size_first() {
                batch = self.full_size_first(batch);
            }
            let batch = Arc::new(batch);
            let written = Written::new(problem, &batch.cases);
            *worker.batch.lock().expect(UNPOISONED) = Some((Arc::clone(&batch), block.indices.end));
            worker.is_examining.store(true, Relaxed);
            let result = self.subject.examine(&batch.cases, &written, &watch)?;
            // A failure must be waited for until its tally is sent.
            worker.is_examining.store(result.failure.is_some(), Relaxed);
            self.done.fetch_add(result.outcomes.len() as u64, Relaxed);
            let is_whole = result.outcomes.len() == batch.cases.len();
            tally.add_batch(problem, &batch, &written, result, block.indices.end);
            Ok(if is_whole { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        };
        let mut drawing = Drawing {
            corpus: corpus.as_deref(),
            ..Drawing::new(StopToken::INTERRUPT.or_when(&should_stop))
        };
        let limits = self.subject.batch_limits();
        let ending = self.campaign.for_each_batch(block, &limits, &mut drawing, &mut examine);
        if unless_cancelled(ending)?.is_some_and(|ending| ending.is_continue()) {
            tally.totals.drawn = block.indices.end - block.indices.start;
        }
        tally.discards.absorb(drawing.discards);
        Ok(tally)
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
    looked: Instant,
    timers: Vec<StallTimer>,
}

impl Watchdog {
    fn new(shared: &Shared) -> Self {
        Self {
            patience: shared.plan.patience.saturating_mul(slowdown(&shared.campaign)),
            looked: Instant::now(),
            timers: vec![StallTimer::default(); shared.workers.len()],
        }
    }

    fn look(&mut self, shared: &Shared) -> Option<Located> {
        if self.looked.elapsed() < TICK {
            return None;
        }
        self.looked = Instant::now();
        for (worker, timer) in shared.workers.iter().zip(&mut self.timers) {
            let Some(Place { solver, case, .. }) = timer.look(&worker.heartbeat, self.patience)
            else {
                continue;
            };
            let (batch, block_end) = worker.batch.lock().expect(UNPOISONED).clone()?;
            let counterexample = Counterexample::hung(
                batch.cases.get(case)?,
                shared.subject.name(solver),
                self.patience,
            );
            return Some(Located { index: batch.indices[case], block_end, counterexample });
        }
        None
    }
}
