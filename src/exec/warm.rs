//! When a run may use a warm start, and when its result is believed.
//!
//! A warm start is a short cut and never a verdict. Only a run that ends well, or refuses an input
//! where that accuses nobody, and is far from every limit stands. Some of those are repeated in a new
//! process too, and a program that ever behaves differently there gets no more warm starts.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::batch::Batches;
use super::build::ServerPlan;
use super::command::Command;
use super::runner::{Runner, Timeouts};
use super::{Job, Limits, Run, Start, Timing};
use crate::system::interrupt::{Cancelled, StopToken};

/// A larger input takes time of its own, so a batch would gain nothing from it.
const MAX_SMALL_INPUT: usize = 32 << 10;
/// A warm run stands only if this many times its time and memory are within the limits.
const TIME_MARGIN: u32 = 4;
const MEMORY_MARGIN: u64 = 2;
/// Repeats in a new process get one part in this many of the time.
const CHECK_SHARE: u32 = 16;
/// How Kattis's validators say yes.
const ACCEPTED: i32 = 42;

pub(super) struct WarmStart {
    plan: ServerPlan,
    /// Runs asked for so far.
    asked: AtomicU64,
    /// An input of this many bytes has brought a warm run near a limit, which wasted that run.
    too_large: AtomicUsize,
    server: OnceLock<Runner>,
    batches: OnceLock<Batches>,
    ledger: Mutex<Ledger>,
    ended: OnceLock<Cause>,
}

/// Why a program gets no more warm starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Unsuited,
    Disagreement,
}

#[derive(Default)]
struct Ledger {
    warm_runs: u64,
    warm_time: Duration,
    check_time: Duration,
    /// The least CPU time of a checked run: warm, and in a new process.
    quickest: Option<(Duration, Duration)>,
    /// An input on which the program has failed, to be compared before the next warm run.
    suspect: Option<Vec<u8>>,
}

/// Runs a job in a new process.
type Afresh<'a> = &'a dyn Fn(Job) -> Result<Run>;

impl WarmStart {
    pub fn new(plan: ServerPlan) -> Self {
        let (asked, server, batches, ledger, ended) = Default::default();
        Self { plan, asked, too_large: usize::MAX.into(), server, batches, ledger, ended }
    }

    pub fn has_disagreed(&self) -> bool {
        self.ended.get() == Some(&Cause::Disagreement)
    }

    pub fn disagree(&self) {
        let _ = self.ended.set(Cause::Disagreement);
    }

    /// Shrinking in a warm start is of use only if the failure shows there too.
    pub fn suspect(&self, input: &[u8]) {
        if input.len() <= MAX_SMALL_INPUT {
            self.ledger().suspect = Some(input.to_vec());
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does the warm runs of `inputs` in one batch, ahead of being asked for them.
    pub fn prefetch(&self, inputs: &[Vec<u8>], limits: &Limits, stop: StopToken) {
        if let Some(batches) = self.batches.get().filter(|_| self.ended.get().is_none()) {
            let small =
                inputs.iter().map(Vec::as_slice).filter(|input| input.len() <= MAX_SMALL_INPUT);
            batches.prefetch(&Vec::from_iter(small), limits.time / TIME_MARGIN, limits, stop);
        }
    }

    pub fn run(&self, job: Job, command: &Command, limits: &Limits, afresh: Afresh) -> Result<Run> {
        let is_eligible =
            job.timing != Timing::Alone && job.input.len() < self.too_large.load(Relaxed);
        let Some(server) = is_eligible.then(|| self.server(command, limits)).flatten() else {
            return afresh(job);
        };
        let suspect = self.ledger().suspect.take();
        if let Some(input) = &suspect {
            let job = Job { input, timing: Timing::Trial(limits.time / TIME_MARGIN), ..job };
            if let Some(warm) = self.try_warm(server, job, limits)? {
                self.compare(job, &warm, &afresh(job)?);
            }
        }
        let Some(mut warm) = self.try_warm(server, job, limits)? else { return afresh(job) };
        if !stands(&warm, job, limits) || !warm.timed_out() && self.is_check_due(&warm) {
            let is_near_limit = warm.timed_out() || warm.memory > limits.memory / MEMORY_MARGIN;
            if is_near_limit && job.input.len() > MAX_SMALL_INPUT {
                self.too_large.fetch_min(job.input.len(), Relaxed);
            }
            let fresh = afresh(job)?;
            self.compare(job, &warm, &fresh);
            return Ok(fresh);
        }
        // Its times are given as a new process would have had them.
        let (warm_start, fresh_start) = self.ledger().quickest.unwrap_or_default();
        warm.cpu += fresh_start.saturating_sub(warm_start);
        warm.wall += fresh_start.saturating_sub(warm_start);
        Ok(warm)
    }

    /// The run whose turn it is builds the server, while the others go on in new processes.
    fn server(&self, command: &Command, limits: &Limits) -> Option<&Runner> {
        if self.asked.fetch_add(1, Relaxed) == self.plan.runs_before_building()
            && let Ok(command) = self.plan.build(command, limits)
        {
            if self.plan.takes_batches() && limits.start == Start::Reused && !limits.files.is_used()
            {
                let _ = self.batches.set(Batches::new(&command));
            }
            let _ = self.server.set(Runner::new(command));
        }
        self.server.get().filter(|_| self.ended.get().is_none())
    }

    fn try_warm(&self, server: &Runner, job: Job, limits: &Limits) -> Result<Option<Run>> {
        if self.ended.get().is_some() {
            return Ok(None);
        }
        let most = limits.time / TIME_MARGIN;
        let time = if let Timing::Trial(time) = job.timing { time.min(most) } else { most };
        let prefetched = self.batches.get().and_then(|batches| batches.take(job));
        if let Some(run) = prefetched.filter(|run| run.cpu <= time) {
            return Ok(Some(run));
        }
        match server.run_beside_others(job, Timeouts::of_trial(time), limits) {
            Ok(run) => Ok(Some(run)),
            Err(error) if error.is::<Cancelled>() || job.stop.is_due() => Err(Cancelled.into()),
            Err(_) => {
                let _ = self.ended.set(Cause::Unsuited);
                Ok(None)
            }
        }
    }

    fn is_check_due(&self, warm: &Run) -> bool {
        let mut ledger = self.ledger();
        ledger.warm_runs += 1;
        ledger.warm_time += warm.wall;
        ledger.warm_runs == 4u64.pow(ledger.warm_runs.ilog(4))
            || ledger.quickest.is_none()
            || ledger.warm_time > ledger.check_time * CHECK_SHARE
    }

    fn compare(&self, job: Job, warm: &Run, fresh: &Run) {
        if warm.timed_out() {
            if fresh.wall * 2 < warm.wall && fresh.rejection.is_none() {
                let _ = self.ended.set(Cause::Unsuited);
            }
        } else if fresh.rejection.as_ref().is_some_and(|rejection| rejection.verdict.is_limit()) {
            if warm.rejection.is_none() {
                let _ = self.ended.set(Cause::Unsuited);
            }
        } else if ends_well(warm) != ends_well(fresh)
            || ends_well(warm) && warm.output != fresh.output
        {
            self.disagree();
        } else if answers(warm, job) {
            let mut ledger = self.ledger();
            ledger.check_time += fresh.wall;
            let (warm_cpu, fresh_cpu) = ledger.quickest.unwrap_or((warm.cpu, fresh.cpu));
            ledger.quickest = Some((warm_cpu.min(warm.cpu), fresh_cpu.min(fresh.cpu)));
        }
    }
}

fn ends_well(run: &Run) -> bool {
    run.rejection.is_none() || run.status == Some(ACCEPTED)
}

fn answers(run: &Run, job: Job) -> bool {
    ends_well(run) || job.may_refuse && run.status.is_some()
}

fn stands(warm: &Run, job: Job, limits: &Limits) -> bool {
    match job.timing {
        // It had all of the trial's time, and running out of that accuses nobody.
        Timing::Trial(time) if warm.timed_out() => time <= limits.time / TIME_MARGIN,
        _ => answers(warm, job) && warm.memory <= limits.memory / MEMORY_MARGIN,
    }
}
