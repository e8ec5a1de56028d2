//! The one loop. Tasks are worked on by all of rayon's threads, and their outcomes are taken in
//! one at a time and in order, so the number of threads does not change a result.
//!
//! A search chooses a source of tasks (mostly a [`campaign`]), the check that works on each, and
//! a [`Goal`] that takes in the outcomes and says when it has enough.

pub(crate) mod calibration;
pub(crate) mod campaign;
pub(crate) mod stream;
pub(crate) mod sweep;
pub(crate) mod tally;
pub(crate) mod time_budget;

use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use rayon::ScopeFifo;

use crate::system::interrupt::{StopToken, unless_cancelled};

/// A task's place in the order.
pub(crate) type Turn = u64;

/// Each thread has a task to go on with while outcomes are being taken in.
const OPEN_PER_THREAD: u64 = 2;

/// Whether a goal wants more.
pub(crate) type Flow = Result<ControlFlow<()>>;

pub(crate) fn until(has_enough: bool) -> Flow {
    Ok(if has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
}

pub(crate) trait Goal: Send {
    type Task: Send;
    type Outcome: Send;

    /// How many outcomes for each thread may wait for a slow task before them.
    const LEAD: u64 = 32;

    /// None if there is no task for now. It is asked again after each outcome, and the run ends
    /// when nothing is left to wait for.
    fn task(&mut self, turn: Turn) -> Option<Self::Task>;

    fn absorb(&mut self, outcome: Self::Outcome) -> Flow;

    /// Whether no later task matters, so that those can be stopped before the earlier ones end.
    fn is_last(_: &Self::Outcome) -> bool {
        false
    }
}

/// Runs `work` on the goal's tasks until the goal has enough or has no more. The first error in
/// the order ends the run, and so does `stop`, with the error `Cancelled`.
pub(crate) fn pursue<G: Goal>(
    goal: &mut G,
    stop: StopToken,
    work: impl Fn(G::Task, StopToken) -> Result<G::Outcome> + Sync,
) -> Result<()> {
    let books = Books { goal, started: 0, absorbed: 0, ending: Ok(()) };
    let desk = Mutex::new(Desk { books: Some(books), finished: HashMap::new() });
    let run = Run { desk, last_turn: AtomicU64::new(Turn::MAX), stop, work };
    rayon::scope_fifo(|scope| run.keep_books(scope));
    let books = run.desk().books.take();
    books.expect("the last thread puts the books back").ending
}

/// Hands the outcomes of `tasks` to `absorb`.
pub(crate) fn in_order<Task: Send, Outcome: Send>(
    tasks: impl IntoIterator<Item = Task, IntoIter: Send>,
    stop: StopToken,
    work: impl Fn(Task, StopToken) -> Result<Outcome> + Sync,
    absorb: impl FnMut(Outcome) -> Flow + Send,
) -> Result<()> {
    pursue(&mut Each { tasks: tasks.into_iter().fuse(), absorb, outcome: PhantomData }, stop, work)
}

/// The outcome of each of `tasks`, or the first error.
pub(crate) fn collect<Task: Send, Outcome: Send>(
    tasks: impl IntoIterator<Item = Task, IntoIter: Send>,
    work: impl Fn(Task) -> Result<Outcome> + Sync,
) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    in_order(
        tasks,
        StopToken::INTERRUPT,
        |task, _| work(task),
        |outcome| {
            outcomes.push(outcome);
            until(false)
        },
    )?;
    Ok(outcomes)
}

/// What `work` finds in the first of `tasks` that has anything. None too if it is stopped first.
pub(crate) fn find_first<Task: Send, Found: Send>(
    tasks: impl IntoIterator<Item = Task, IntoIter: Send>,
    stop: StopToken,
    work: impl Fn(Task, StopToken) -> Result<Option<Found>> + Sync,
) -> Result<Option<Found>> {
    let mut first = First { tasks: tasks.into_iter().fuse(), found: None };
    unless_cancelled(pursue(&mut first, stop, work))?;
    Ok(first.found)
}

struct Each<Tasks, Absorb, Outcome> {
    tasks: Tasks,
    absorb: Absorb,
    outcome: PhantomData<fn(Outcome)>,
}

impl<Tasks, Absorb, Outcome> Goal for Each<Tasks, Absorb, Outcome>
where
    Tasks: Iterator<Item: Send> + Send,
    Absorb: FnMut(Outcome) -> Flow + Send,
    Outcome: Send,
{
    type Task = Tasks::Item;
    type Outcome = Outcome;

    fn task(&mut self, _: Turn) -> Option<Self::Task> {
        self.tasks.next()
    }

    fn absorb(&mut self, outcome: Outcome) -> Flow {
        (self.absorb)(outcome)
    }
}

struct First<Tasks, Found> {
    tasks: Tasks,
    found: Option<Found>,
}

impl<Tasks: Iterator<Item: Send> + Send, Found: Send> Goal for First<Tasks, Found> {
    type Task = Tasks::Item;
    type Outcome = Option<Found>;

    fn task(&mut self, _: Turn) -> Option<Self::Task> {
        self.tasks.next()
    }

    fn absorb(&mut self, outcome: Self::Outcome) -> Flow {
        self.found = outcome;
        until(self.found.is_some())
    }

    fn is_last(outcome: &Self::Outcome) -> bool {
        outcome.is_some()
    }
}

/// No thread ever waits for another: whoever finds the books on the desk takes in the outcomes and
/// starts new tasks. So a task, or the goal, may use rayon itself.
struct Run<'a, G: Goal, Work> {
    desk: Mutex<Desk<'a, G>>,
    /// Tasks after this one are not wanted.
    last_turn: AtomicU64,
    stop: StopToken<'a>,
    work: Work,
}

struct Desk<'a, G: Goal> {
    /// None while a thread is keeping them.
    books: Option<Books<'a, G>>,
    finished: HashMap<Turn, Result<G::Outcome>>,
}

struct Books<'a, G> {
    goal: &'a mut G,
    started: Turn,
    absorbed: Turn,
    ending: Result<()>,
}

impl<'a, G, Work> Run<'a, G, Work>
where
    G: Goal,
    Work: Fn(G::Task, StopToken) -> Result<G::Outcome> + Sync,
{
    fn desk(&self) -> MutexGuard<'_, Desk<'a, G>> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_wanted(&self, turn: Turn) -> bool {
        turn <= self.last_turn.load(Relaxed)
    }

    fn take_turn<'s>(&'s self, scope: &ScopeFifo<'s>, turn: Turn, task: G::Task) {
        let is_unwanted = || !self.is_wanted(turn);
        let stop = self.stop.or_when(&is_unwanted);
        let outcome = stop.check().map_err(Into::into).and_then(|()| (self.work)(task, stop));
        if outcome.as_ref().map_or(true, G::is_last) {
            self.last_turn.fetch_min(turn, Relaxed);
        }
        self.desk().finished.insert(turn, outcome);
        self.keep_books(scope);
    }

    fn keep_books<'s>(&'s self, scope: &ScopeFifo<'s>) {
        let threads = rayon::current_num_threads() as u64;
        let mut desk = self.desk();
        let Some(mut books) = desk.books.take() else { return };
        loop {
            let waiting = desk.finished.len() as u64;
            let next =
                self.is_wanted(books.absorbed).then(|| desk.finished.remove(&books.absorbed));
            drop(desk);
            if let Some(outcome) = next.flatten() {
                let flow = outcome.and_then(|outcome| books.goal.absorb(outcome));
                if !matches!(flow, Ok(ControlFlow::Continue(()))) {
                    self.last_turn.fetch_min(books.absorbed, Relaxed);
                    books.ending = flow.map(drop);
                }
                books.absorbed += 1;
                desk = self.desk();
                continue;
            }
            let room = (waiting + threads * OPEN_PER_THREAD).min(threads * G::LEAD);
            while books.started < books.absorbed + room
                && self.is_wanted(books.started)
                && let Some(task) = books.goal.task(books.started)
            {
                let turn = books.started;
                scope.spawn_fifo(move |scope| self.take_turn(scope, turn, task));
                books.started += 1;
            }
            desk = self.desk();
            // A task that ended meanwhile found no books.
            if desk.finished.len() as u64 == waiting {
                desk.books = Some(books);
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use anyhow::bail;

    use super::*;
    use crate::system::parallel::private_pool;

    #[test]
    fn outcomes_come_in_order_on_any_number_of_threads_and_with_loops_inside() {
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            let square = |number: u64, stop: StopToken| {
                std::thread::sleep(Duration::from_micros(number * 37 % 200));
                find_first(0.., stop, |root: u64, _| Ok((root == number).then_some(root * root)))
            };
            let keep = |square: Option<u64>| {
                seen.extend(square);
                until(seen.len() == 100)
            };
            let run = || in_order(0.., StopToken::INTERRUPT, square, keep);
            private_pool(threads).unwrap().install(run).unwrap();
            assert!(seen.into_iter().eq((0..100).map(|number| number * number)));
        }
    }

    #[test]
    fn the_earliest_find_or_error_wins_and_stops_the_tasks_after_it() {
        let work = |turn: u64, stop: StopToken| match turn {
            0 => Ok(None),
            1 => {
                std::thread::sleep(Duration::from_millis(20));
                bail!("the first")
            }
            2 => Ok(Some(turn)),
            _ => loop {
                stop.check()?;
            },
        };
        let pool = private_pool(4).unwrap();
        let first = |from: u64| pool.install(|| find_first(from.., StopToken::INTERRUPT, work));
        assert_eq!(first(0).unwrap_err().to_string(), "the first");
        assert_eq!(first(2).unwrap(), Some(2));
    }
}
