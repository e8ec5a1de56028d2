//! The driver that maximises a score, by keeping a few of the best inputs and mutating those.
//!
//! A score such as a time is mostly noise. So a newcomer that looks good is measured again before it
//! is kept, and those that are kept go on being measured.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::{DrawContext, Source, shares};
use crate::grid::rng::Rng;
use crate::grid::strokes::{Period, Stroke};
use crate::jury::{Finding, Jury};
use crate::problem::Case;
use crate::system::budget::Budget;
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::ordered::{self, break_if};

const LEADERS: usize = 6;
/// An input's score is the median of its latest ones, since the machine's speed drifts.
const SCORES_REMEMBERED: usize = 5;
/// After the starts, this percentage of the inputs still comes from the source.
const LATER_STARTS: usize = 5;
/// A parent is the next leader down with this percentage, again and again.
const NEXT_LEADER: usize = 55;
/// This percentage of the changes are strokes on the grid.
const STROKES: usize = 80;
/// So many tries go into a child that is valid and differs from its parent.
const TRIES: usize = 12;
const FINALISTS: usize = 3;

/// What a climb maximises.
pub(crate) trait Objective: Sync {
    /// So many scores of an input are needed to believe them. An exact score needs one.
    const SCORES_TO_BELIEVE: usize;

    /// So many newcomers are made from the same leaders.
    fn round(&self) -> usize;

    fn score(&self, cases: &[Case]) -> Result<Score>;

    /// Lets it change its scale to suit the `best` score, and says whether it did.
    fn rescale(&mut self, _best: f64) -> bool {
        false
    }
}

pub(crate) enum Score {
    Of(f64),
    /// The input is of no use.
    Nothing,
    /// The input shows a failure, which ends the climb.
    Failure(Box<Finding>),
}

/// A valid input, and how it came to be.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub cases: Vec<Case>,
    /// It comes from this block of the source, by so many changes.
    pub start: u64,
    pub changes: usize,
    period: Option<Period>,
    scores: Vec<f64>,
}

impl Candidate {
    fn score(&self) -> f64 {
        let mut latest =
            self.scores[self.scores.len().saturating_sub(SCORES_REMEMBERED)..].to_vec();
        latest.sort_by(f64::total_cmp);
        latest.get(latest.len().saturating_sub(1) / 2).copied().unwrap_or(f64::MIN)
    }
}

/// A candidate with the failure that it shows, if it shows one.
type Measured = (Candidate, Option<Box<Finding>>);

pub(crate) struct Climb<'a, O> {
    source: &'a dyn Source,
    jury: &'a Jury,
    pub objective: O,
    seed: u64,
    /// The best comes first.
    pub leaders: Vec<Candidate>,
    /// This is the best that the source gave unchanged.
    pub best_start: Option<Candidate>,
    pub failure: Option<(Candidate, Finding)>,
    /// So many inputs have been scored.
    pub tried: u64,
    /// There have been so many places for an input, filled or not.
    drawn: usize,
}

impl<'a, O: Objective> Climb<'a, O> {
    pub fn new(source: &'a dyn Source, jury: &'a Jury, objective: O, seed: u64) -> Self {
        let (leaders, best_start, failure, tried, drawn) = Default::default();
        Self { source, jury, objective, seed, leaders, best_start, failure, tried, drawn }
    }

    /// Tries up to so many `inputs`, of which the first come from the source: at least the low end
    /// of `starts`, and up to its high end while there is time.
    pub fn run(
        &mut self,
        starts: RangeInclusive<usize>,
        inputs: Option<u64>,
        budget: Budget,
        progress: &dyn Fn(u64),
    ) -> Result<()> {
        let for_starts = budget.part_of_rest(shares::climb::STARTS);
        let mut is_starting = true;
        while self.failure.is_none() && !budget.stop().is_due() {
            let left = inputs.map_or(usize::MAX, |most| most as usize - self.drawn);
            let count = self.objective.round().min(left);
            if count == 0 {
                break;
            }
            is_starting &= self.drawn < *starts.start()
                || self.drawn < *starts.end() && !for_starts.is_spent();
            self.try_newcomers(count, is_starting, budget.stop())?;
            if self.leaders.first().is_some_and(|best| self.objective.rescale(best.score())) {
                self.leaders
                    .iter_mut()
                    .chain(&mut self.best_start)
                    .for_each(|each| each.scores.clear());
            }
            progress(self.tried);
        }
        Ok(())
    }

    /// Lets the best few, and the best of the starts, take turns on equal terms.
    pub fn compare_finalists(&mut self, budget: Budget) -> Result<()> {
        self.leaders.truncate(FINALISTS);
        let has_start = self.leaders.iter().any(|leader| leader.changes == 0);
        self.leaders.extend(self.best_start.clone().filter(|_| !has_start));
        for _ in 0..SCORES_REMEMBERED {
            if self.failure.is_none() {
                self.measure_leaders(&|_, leader| leader.scores.len() + 1, budget.stop())?;
            }
        }
        Ok(())
    }

    fn newcomer(
        &self,
        index: usize,
        is_starting: bool,
        stop: StopToken,
    ) -> Result<Option<Candidate>> {
        let mut rng = Rng::new(self.seed, "climb", index as u64);
        let has_parent = self.jury.problem.mutation().is_some() && !self.leaders.is_empty();
        let wants_start = is_starting || !has_parent || rng.percent(LATER_STARTS);
        let Some(block) = self.source.block(index as u64).filter(|_| wants_start) else {
            let rank = (1..self.leaders.len()).take_while(|_| rng.percent(NEXT_LEADER)).count();
            return self
                .leaders
                .get(rank)
                .map_or(Ok(None), |parent| self.child(parent, &mut rng, stop));
        };
        let mut first = None;
        let _ = self.source.draw(&block, &mut DrawContext::new(stop), &mut |file| {
            first = Some(file.cases);
            break_if(true)
        })?;
        Ok(first.map(|cases| Candidate {
            cases,
            start: block.number,
            changes: 0,
            period: None,
            scores: Vec::new(),
        }))
    }

    fn child(
        &self,
        parent: &Candidate,
        rng: &mut Rng,
        stop: StopToken,
    ) -> Result<Option<Candidate>> {
        let Some(mutation) = self.jury.problem.mutation() else { return Ok(None) };
        for _ in (0..TRIES).take_while(|_| !stop.is_due()) {
            let mut child =
                Candidate { changes: parent.changes + 1, scores: Vec::new(), ..parent.clone() };
            let place = rng.below(child.cases.len());
            let old = &parent.cases[place];
            let new = if old.size().area() > 0 && rng.percent(STROKES) {
                let stroke = Stroke::random(rng, old.size(), parent.period);
                child.period = stroke.period().or(parent.period);
                mutation.repainted(old, &stroke, rng)
            } else {
                mutation.nudged(old, rng)
            };
            let Some(new) = new.filter(|new| new != old) else { continue };
            child.cases[place] = new;
            if self.jury.is_valid(&child.cases, stop)? {
                return Ok(Some(child));
            }
        }
        Ok(None)
    }

    /// Measures `candidate` until it has so many `scores`, or its last is no more than `bar`.
    fn measure(
        &self,
        mut candidate: Candidate,
        scores: usize,
        bar: Option<f64>,
        stop: StopToken,
    ) -> Result<Measured> {
        // The very first input is measured whatever the time, so that there is a result.
        while candidate.scores.len() < scores
            && (self.tried == 0 && candidate.scores.is_empty() || !stop.is_due())
        {
            match self.objective.score(&candidate.cases)? {
                Score::Of(score) => candidate.scores.push(score),
                Score::Nothing => break,
                Score::Failure(finding) => return Ok((candidate, Some(finding))),
            }
            if candidate.scores.last().copied() <= bar {
                break;
            }
        }
        Ok((candidate, None))
    }

    fn try_newcomers(&mut self, count: usize, is_starting: bool, stop: StopToken) -> Result<()> {
        // The best is measured again every time, and the others by turns.
        let turn = self.drawn / count % self.leaders.len().max(1);
        let scores_of_leader = |rank: usize, leader: &Candidate| match leader.scores.len() {
            0 => O::SCORES_TO_BELIEVE,
            scores => scores + usize::from(O::SCORES_TO_BELIEVE > 1 && (rank == 0 || rank == turn)),
        };
        self.measure_leaders(&scores_of_leader, stop)?;
        let bar = self.leaders.get(LEADERS - 1).map(Candidate::score);
        // While there is no bar, measuring everything again would leave a slow program few inputs.
        let scores = if bar.is_some() { O::SCORES_TO_BELIEVE } else { 1 };
        let newcomers = ordered::map(self.drawn..self.drawn + count, |index| {
            let made = unless_cancelled(self.newcomer(index, is_starting, stop))?.flatten();
            made.map_or(Ok(None), |candidate| {
                unless_cancelled(self.measure(candidate, scores, bar, stop))
            })
        })?;
        self.drawn += count;
        for (candidate, failure) in newcomers.into_iter().flatten() {
            self.tried += u64::from(failure.is_some() || !candidate.scores.is_empty());
            match failure {
                Some(finding) => _ = self.failure.get_or_insert((candidate, *finding)),
                None if candidate.scores.len() >= scores => self.admit(candidate),
                None => {}
            }
        }
        self.rank();
        Ok(())
    }

    /// A newcomer goes before its equals, so that the climb drifts across level ground.
    fn admit(&mut self, newcomer: Candidate) {
        if newcomer.changes == 0
            && self.best_start.as_ref().is_none_or(|old| old.score() < newcomer.score())
        {
            self.best_start = Some(newcomer.clone());
        }
        self.leaders.insert(0, newcomer);
    }

    fn rank(&mut self) {
        self.leaders.sort_by(|one, other| other.score().total_cmp(&one.score()));
        self.leaders.truncate(LEADERS);
    }

    /// `scores` says how many scores a leader of some rank should have by the end.
    fn measure_leaders(
        &mut self,
        scores: &(dyn Fn(usize, &Candidate) -> usize + Sync),
        stop: StopToken,
    ) -> Result<()> {
        let measured = ordered::map(self.leaders.iter().enumerate(), |(rank, leader)| {
            unless_cancelled(self.measure(leader.clone(), scores(rank, leader), None, stop))
        })?;
        for (rank, measured) in measured.into_iter().enumerate() {
            match measured {
                Some((leader, None)) => self.leaders[rank] = leader,
                Some((leader, Some(finding))) => _ = self.failure.get_or_insert((leader, *finding)),
                None => {}
            }
        }
        self.rank();
        Ok(())
    }
}
