//! Climbs toward more CPU time, keeping a few of the slowest inputs and mutating those.
//!
//! One measurement is mostly noise, so a newcomer that looks slow is measured again before it is
//! kept, and those that are kept go on being measured.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::breeding::{Breeder, Candidate};
use super::stopwatch::{Reading, Stopwatch};
use crate::grid::rng::Rng;
use crate::jury::counterexample::Counterexample;
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::ordered;

const LEADERS: usize = 6;
const LEAST_NEWCOMERS: usize = 8;
const RUNS_TO_BELIEVE: usize = 3;
/// An input's time is the median of its latest runs, since the machine's speed drifts.
const RUNS_REMEMBERED: usize = 5;
/// The search starts with this many inputs of each family, unless they take a fifth of its time.
const GENERATED_PER_FAMILY: usize = 20;
/// After that, this percentage of the inputs is still generated.
const LATER_GENERATED: usize = 5;
const FINALISTS: usize = 3;

#[derive(Clone)]
pub(super) struct Leader {
    pub candidate: Candidate,
    times: Vec<Duration>,
}

impl Leader {
    fn time(&self) -> Duration {
        let mut latest = self.times[self.times.len().saturating_sub(RUNS_REMEMBERED)..].to_vec();
        latest.sort();
        latest.get(latest.len().saturating_sub(1) / 2).copied().unwrap_or_default()
    }
}

/// An input on which the program fails.
pub(super) struct Failed {
    pub candidate: Candidate,
    pub counterexample: Box<Counterexample>,
}

/// When a stretch of the search ends.
#[derive(Clone, Copy)]
pub(super) struct Until {
    pub time: Option<Instant>,
    pub inputs: Option<u64>,
}

impl Until {
    fn is_late(&self) -> bool {
        interrupt::requested() || self.time.is_some_and(|end| Instant::now() >= end)
    }
}

pub(super) struct Climb<'a> {
    breeder: &'a Breeder,
    stopwatch: Stopwatch<'a>,
    seed: u64,
    /// The slowest first.
    pub leaders: Vec<Leader>,
    /// The slowest that a family gave.
    pub slowest_generated: Option<Leader>,
    pub failure: Option<Failed>,
    /// How many inputs have been run.
    pub tried: u64,
    /// How many places for an input there have been, filled or not.
    drawn: usize,
}

impl<'a> Climb<'a> {
    pub fn new(breeder: &'a Breeder, stopwatch: Stopwatch<'a>, seed: u64) -> Self {
        Self {
            breeder,
            stopwatch,
            seed,
            leaders: Vec::new(),
            slowest_generated: None,
            failure: None,
            tried: 0,
            drawn: 0,
        }
    }

    pub fn run(&mut self, until: Until, progress: &dyn Fn(&Self)) -> Result<()> {
        let started = Instant::now();
        let end_of_start = until.time.map(|end| started + (end - started) / 5);
        let families = self.breeder.families();
        let most_generated = match until.inputs {
            Some(inputs) => (families * GENERATED_PER_FAMILY).min(inputs as usize / 5),
            None => families * GENERATED_PER_FAMILY,
        };
        let mut is_generating = true;
        while self.failure.is_none() && !until.is_late() {
            let left = until.inputs.map_or(usize::MAX, |most| most as usize - self.drawn);
            let count = LEAST_NEWCOMERS.max(2 * rayon::current_num_threads()).min(left);
            if count == 0 {
                break;
            }
            let has_time = end_of_start.is_none_or(|end| Instant::now() < end);
            is_generating &= self.drawn < families || self.drawn < most_generated && has_time;
            self.try_newcomers(count, is_generating, until)?;
            if let Some(slowest) = self.leaders.first()
                && self.stopwatch.adjust(slowest.time())
            {
                self.leaders.iter_mut().for_each(|leader| leader.times.clear());
                self.slowest_generated.iter_mut().for_each(|leader| leader.times.clear());
            }
            progress(self);
        }
        Ok(())
    }

    fn newcomer(
        &self,
        index: usize,
        is_generating: bool,
        until: Until,
    ) -> Result<Option<Candidate>> {
        let mut rng = Rng::new(self.seed, "slowest", index as u64);
        let is_late = || until.is_late();
        let has_parent = self.breeder.can_mutate() && !self.leaders.is_empty();
        if is_generating || !has_parent || rng.percent(LATER_GENERATED) {
            return self.breeder.generated(index, &mut rng, StopToken::INTERRUPT.or_when(&is_late));
        }
        let rank = (1..self.leaders.len()).take_while(|_| rng.percent(55)).count();
        self.breeder.mutant(
            &self.leaders[rank].candidate,
            &mut rng,
            StopToken::INTERRUPT.or_when(&is_late),
        )
    }

    /// Measures `leader` until it has `runs` times, or its last is no more than `bar`. Gives it back
    /// unless it fails.
    fn measure(
        &self,
        mut leader: Leader,
        runs: usize,
        bar: Duration,
        until: Until,
    ) -> Result<Result<Leader, Failed>> {
        while leader.times.len() < runs
            && (self.tried == 0 && leader.times.is_empty() || !until.is_late())
        {
            match self.stopwatch.time(&leader.candidate.cases)? {
                Reading::Took(time) => leader.times.push(time),
                Reading::Failed(counterexample) => {
                    return Ok(Err(Failed { candidate: leader.candidate, counterexample }));
                }
            }
            if leader.times.last() <= Some(&bar) {
                break;
            }
        }
        Ok(Ok(leader))
    }

    fn try_newcomers(&mut self, count: usize, is_generating: bool, until: Until) -> Result<()> {
        // The slowest is run again every time, and the others by turns.
        let turn = self.drawn / count % self.leaders.len().max(1);
        self.measure_leaders(
            &|rank, leader| match leader.times.len() {
                0 => RUNS_TO_BELIEVE,
                runs => runs + usize::from(rank == 0 || rank == turn),
            },
            until,
        )?;
        let bar = self.leaders.get(LEADERS - 1).map_or(Duration::ZERO, Leader::time);
        // While there is no bar, running everything thrice would leave a slow program few inputs.
        let runs = if bar.is_zero() { 1 } else { RUNS_TO_BELIEVE };
        let outcomes = ordered::map(self.drawn..self.drawn + count, |index| {
            let made = unless_cancelled(self.newcomer(index, is_generating, until))?;
            let Some(candidate) = made.flatten() else { return Ok(None) };
            let leader = Leader { candidate, times: Vec::new() };
            unless_cancelled(self.measure(leader, runs, bar, until))
        })?;
        self.drawn += count;
        for outcome in outcomes {
            match outcome {
                Some(Ok(leader)) if !leader.times.is_empty() => self.consider(leader, runs),
                Some(Err(failed)) if self.failure.is_none() => {
                    self.tried += 1;
                    self.failure = Some(failed);
                }
                _ => {}
            }
        }
        self.rank();
        Ok(())
    }

    fn consider(&mut self, newcomer: Leader, runs_needed: usize) {
        self.tried += 1;
        if newcomer.times.len() < runs_needed {
            return;
        }
        let is_slowest_generated = newcomer.candidate.mutations == 0
            && self.slowest_generated.as_ref().is_none_or(|old| old.time() < newcomer.time());
        if is_slowest_generated {
            self.slowest_generated = Some(newcomer.clone());
        }
        self.leaders.push(newcomer);
    }

    fn rank(&mut self) {
        self.leaders.sort_by_key(|leader| std::cmp::Reverse(leader.time()));
        self.leaders.truncate(LEADERS);
    }

    /// `runs` says how many times a leader of some rank should have by the end.
    fn measure_leaders(
        &mut self,
        runs: &(dyn Fn(usize, &Leader) -> usize + Sync),
        until: Until,
    ) -> Result<()> {
        let outcomes = ordered::map(self.leaders.iter().enumerate(), |(rank, leader)| {
            let runs = runs(rank, leader);
            unless_cancelled(self.measure(leader.clone(), runs, Duration::ZERO, until))
        })?;
        for (rank, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Some(Ok(leader)) => self.leaders[rank] = leader,
                Some(Err(failed)) => _ = self.failure.get_or_insert(failed),
                None => {}
            }
        }
        self.rank();
        Ok(())
    }

    /// Lets the slowest few, and the slowest generated one, take turns on equal terms.
    pub fn play_off(&mut self, until: Until) -> Result<()> {
        self.leaders.truncate(FINALISTS);
        let has_generated = self.leaders.iter().any(|leader| leader.candidate.mutations == 0);
        self.leaders.extend(self.slowest_generated.clone().filter(|_| !has_generated));
        for _ in 0..RUNS_REMEMBERED {
            if self.failure.is_none() {
                self.measure_leaders(&|_, leader| leader.times.len() + 1, until)?;
            }
        }
        Ok(())
    }
}
