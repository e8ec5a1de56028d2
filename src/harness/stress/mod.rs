//! Runs a campaign against a subject on every core, and stops at its first failure.
//!
//! Cases are dealt out in blocks whose bounds depend on the index alone, and tallied in order. So
//! neither the number of threads nor sharding changes which cases run together, or which fails.

mod failure;
mod program;
mod solvers;
mod subject;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::failure::{Caught, shrink_and_save};
pub(crate) use self::program::Outside;
pub(crate) use self::solvers::Solvers;
use self::subject::{Pulse, Watch};
pub(crate) use self::subject::{Subject, Symptom};
use super::campaign::{Campaign, in_files, judge_size};
use super::shrink::Witness;
use crate::puzzle::Rules;
use crate::report::{Shard, StressedPuzzle, Verdict};
use crate::system::interrupt;

const TICK: Duration = Duration::from_millis(50);
const UNPOISONED: &str = "nothing panics under these locks";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub cases: Option<u64>,
    pub deadline: Option<Instant>,
    pub shard: Option<Shard>,
    /// How long a solver in this process may take over one case of the judge's size.
    pub patience: Duration,
    pub workers: usize,
}

/// Blocks start with single cases, so that a slow program shows something soon, and then grow.
pub(crate) fn blocks() -> impl Iterator<Item = Range<u64>> {
    std::iter::successors(Some(0..1), |last: &Range<u64>| {
        Some(last.end..last.end + (last.end / 4).clamp(1, 1024))
    })
}

/// One block's results.
struct Tally<P: Rules> {
    totals: StressedPuzzle,
    caught: Option<Caught<P>>,
}

/// What a worker is doing, for the watchdog.
struct Desk<P: Rules> {
    pulse: Pulse,
    batch: Mutex<Option<Arc<Batch<P>>>>,
}

struct Batch<P: Rules> {
    indices: Vec<u64>,
    cases: Vec<P::Case>,
    block_end: u64,
}

struct Shared<P: Rules> {
    campaign: Campaign<P>,
    subject: Arc<dyn Subject<P>>,
    plan: Plan,
    blocks: Mutex<Box<dyn Iterator<Item = (usize, Range<u64>)> + Send>>,
    /// The start of the earliest block known to fail.
    failing_from: AtomicU64,
    abandoned: AtomicBool,
    done: AtomicU64,
    desks: Vec<Desk<P>>,
}

/// Gives the totals up to the first failure, and that failure. `progress` gets the cases done.
pub(crate) fn stress<P: Rules>(
    campaign: Campaign<P>,
    subject: Arc<dyn Subject<P>>,
    plan: Plan,
    progress: &dyn Fn(u64),
) -> Result<(StressedPuzzle, Option<Caught<P>>)> {
    let started = Instant::now();
    let (Shard { index, count }, end) =
        (plan.shard.unwrap_or(Shard { index: 1, count: 1 }), plan.cases.unwrap_or(u64::MAX));
    let within = blocks()
        .take_while(move |block| block.start < end)
        .map(move |block| block.start..block.end.min(end));
    let shared = Arc::new(Shared {
        campaign,
        subject,
        plan,
        blocks: Mutex::new(Box::new(
            within.skip(index as usize - 1).step_by(count as usize).enumerate(),
        )),
        failing_from: AtomicU64::new(u64::MAX),
        abandoned: AtomicBool::new(false),
        done: AtomicU64::new(0),
        desks: (0..plan.workers)
            .map(|_| Desk { pulse: Pulse::default(), batch: Mutex::new(None) })
            .collect(),
    });
    // Not scoped, so that this thread can return while a worker is stuck in a solver.
    let (sender, tallies) = mpsc::channel();
    for desk in 0..shared.desks.len() {
        let (shared, sender) = (Arc::clone(&shared), sender.clone());
        rayon::spawn(move || shared.work(&shared.desks[desk], &sender));
    }
    drop(sender);

    let mut whole = Tally {
        totals: StressedPuzzle { puzzle: P::NAME.to_owned(), ..StressedPuzzle::default() },
        caught: None,
    };
    let (mut early, mut next, mut failed) = (BTreeMap::new(), 0, Ok(()));
    let mut watchdog = Watchdog::new(&shared);
    let hung = loop {
        match tallies.recv_timeout(TICK) {
            Ok((number, Ok(tally))) => drop(early.insert(number, tally)),
            Ok((_, Err(error))) => failed = Err(error),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break None,
        }
        while let Some(tally) = early.remove(&next) {
            whole.absorb(tally);
            next += 1;
        }
        progress(shared.done.load(Relaxed));
        if let Some(caught) = watchdog.look(&shared) {
            shared.abandoned.store(true, Relaxed);
            break Some(caught);
        }
    };
    failed?;
    early.into_values().for_each(|tally| whole.absorb(tally));
    whole.totals.seconds = started.elapsed().as_secs_f64();
    Ok((whole.totals, hung.or(whole.caught)))
}

impl<P: Rules> Tally<P> {
    /// Blocks after a failure are left out, since how many of them ran is a matter of luck.
    fn absorb(&mut self, later: Self) {
        if self.caught.is_none() {
            self.totals.absorb(later.totals);
            self.caught = later.caught;
        }
    }
}

impl<P: Rules> Shared<P> {
    fn is_cancelled(&self, block: &Range<u64>) -> bool {
        interrupt::requested()
            || self.abandoned.load(Relaxed)
            || self.failing_from.load(Relaxed) < block.start
    }

    /// The very first case always runs, so that no pass rests on nothing.
    fn should_stop(&self, block: &Range<u64>) -> bool {
        self.is_cancelled(block)
            || block.start > 0
                && self.plan.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn work(&self, desk: &Desk<P>, tallies: &Sender<(usize, Result<Tally<P>>)>) {
        let next_block = || {
            self.blocks
                .lock()
                .expect(UNPOISONED)
                .next()
                .filter(|(_, block)| !self.should_stop(block))
        };
        while let Some((number, block)) = next_block() {
            let tally = self.run_block(desk, &block);
            self.abandoned.fetch_or(tally.is_err(), Relaxed);
            // Nobody listens once the watchdog has spoken.
            let _ = tallies.send((number, tally));
        }
    }

    fn run_block(&self, desk: &Desk<P>, block: &Range<u64>) -> Result<Tally<P>> {
        let mut tally = Tally { totals: StressedPuzzle::default(), caught: None };
        let (mut first, mut text) = (block.start, Vec::new());
        let mut files = in_files::<P>(
            block.clone().map(|index| self.campaign.case(index)),
            self.subject.batch_cases(),
        );
        while !self.should_stop(block)
            && let Some(cases) = files.next()
        {
            let batch = Arc::new(self.arrange(first, cases, block.end));
            first += batch.cases.len() as u64;
            text.clear();
            let write = |case: &P::Case| (text.len(), P::write_case(case, &mut text), text.len());
            let places: Vec<Range<usize>> =
                batch.cases.iter().map(write).map(|(start, (), end)| start..end).collect();
            *desk.batch.lock().expect(UNPOISONED) = Some(Arc::clone(&batch));
            let watch = Watch {
                cancelled: &|| self.is_cancelled(block),
                deadline: self.plan.deadline,
                pulse: &desk.pulse,
            };
            let exam = self.subject.examine(&batch.cases, &text, &places, &watch)?;

            let totals = &mut tally.totals;
            totals.absorb(StressedPuzzle { solvers: exam.times, ..StressedPuzzle::default() });
            for ((case, place), length) in batch.cases.iter().zip(places).zip(&exam.lengths) {
                let size = P::size(case);
                totals.cases += 1;
                totals.solvable += u64::from(length.is_some());
                totals.judge_size_cases += u64::from(size == judge_size::<P>());
                totals.digest.0 = totals.digest.0.wrapping_add(xxh3_64(&text[place]));
                (totals.most_rows, totals.most_columns) =
                    (totals.most_rows.max(size.rows), totals.most_columns.max(size.cols));
                totals.longest_answer = totals.longest_answer.max(length.unwrap_or(0));
            }
            self.done.fetch_add(exam.lengths.len() as u64, Relaxed);
            if let Some((failing, symptom)) = exam.failure {
                self.failing_from.fetch_min(block.start, Relaxed);
                totals.cases += 1;
                tally.caught = Some(batch.caught(failing, symptom));
                break;
            }
        }
        Ok(tally)
    }

    /// Puts the cases of the judge's size first if the subject times them apart.
    fn arrange(&self, first: u64, cases: Vec<P::Case>, block_end: u64) -> Batch<P> {
        let goes_first = |(_, case): &(u64, P::Case)| {
            self.subject.times_judge_size() && P::size(case) == judge_size::<P>()
        };
        let (full, others): (Vec<_>, Vec<_>) = (first..).zip(cases).partition(goes_first);
        let (indices, cases) = full.into_iter().chain(others).unzip();
        Batch { indices, cases, block_end }
    }
}

impl<P: Rules> Batch<P> {
    fn caught(&self, failing: Range<usize>, symptom: Symptom) -> Caught<P> {
        let index = self.indices[failing.start + symptom.suspect];
        Caught {
            index,
            replay_cases: self.block_end,
            hung: false,
            witness: Witness { cases: self.cases[failing].to_vec(), symptom },
        }
    }
}

/// Notices a solver that stays on one case for too long.
struct Watchdog {
    patience: Duration,
    looked: Instant,
    /// For each desk: the solver, the index of its case, and for how long.
    seen: Vec<((usize, u64), Duration)>,
}

impl Watchdog {
    fn new<P: Rules>(shared: &Shared<P>) -> Self {
        // A reference's time may grow with the cube of the side.
        let growth = shared.campaign.largest().longer_side().div_ceil(*P::JUDGE_SIDES.end()).pow(3);
        let patience = shared.plan.patience.saturating_mul(growth.try_into().unwrap_or(u32::MAX));
        Self {
            patience,
            looked: Instant::now(),
            seen: vec![Default::default(); shared.desks.len()],
        }
    }

    fn look<P: Rules>(&mut self, shared: &Shared<P>) -> Option<Caught<P>> {
        if self.looked.elapsed() < TICK {
            return None;
        }
        // Counting looks, not time, forgives a process that was suspended.
        self.looked = Instant::now();
        for (desk, (last, stuck)) in shared.desks.iter().zip(&mut self.seen) {
            let Some(batch) = desk.batch.lock().expect(UNPOISONED).clone() else { continue };
            let (solver, place) = (desk.pulse.solver.load(Relaxed), desk.pulse.case.load(Relaxed));
            let now = (solver, batch.indices.get(place).copied().unwrap_or(u64::MAX));
            *stuck = if std::mem::replace(last, now) == now && solver > 0 {
                *stuck + TICK
            } else {
                Duration::ZERO
            };
            if *stuck > self.patience && place < batch.cases.len() {
                let reason = format!("it gave no answer in {:.1?}", self.patience);
                let symptom = Symptom::new(
                    &shared.subject.names()[solver - 1],
                    Verdict::TimeLimit,
                    reason,
                    0,
                    Vec::new(),
                );
                return Some(Caught { hung: true, ..batch.caught(place..place + 1, symptom) });
            }
        }
        None
    }
}
