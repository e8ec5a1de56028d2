//! An ordered parallel map on rayon. Tasks run on every thread, and their outputs are consumed one
//! at a time and in order, so the number of threads does not change a result.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use rayon::ScopeFifo;

use super::interrupt::{StopToken, unless_cancelled};

/// A task's place in the order.
pub(crate) type Position = u64;

/// So many tasks are open for each thread, so that it has work while outputs are being consumed.
const OPEN_PER_THREAD: u64 = 2;

/// Says whether a consumer wants more.
pub(crate) type Flow = Result<ControlFlow<()>>;

pub(crate) fn break_if(has_enough: bool) -> Flow {
    Ok(if has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
}

/// Gives out tasks, and consumes their outputs in order.
pub(crate) trait Pipeline: Send {
    type Task: Send;
    type Output: Send;

    /// So many outputs for each thread may wait for a slow task before them.
    const MAX_PENDING_PER_THREAD: u64 = 32;

    /// Gives the next task, or None for now. It is asked again after each output, and the run ends
    /// when nothing is left to wait for.
    fn task(&mut self, position: Position) -> Option<Self::Task>;

    fn consume(&mut self, output: Self::Output) -> Flow;

    /// Whether no later task matters, so that those can be stopped before the earlier ones end.
    fn is_last(_: &Self::Output) -> bool {
        false
    }
}

/// Runs `work` on the pipeline's tasks until that has enough or has no more. The first error in
/// the order ends the run, and so does `stop`, with the error `Cancelled`.
pub(crate) fn drive<G: Pipeline>(
    pipeline: &mut G,
    stop: StopToken,
    work: impl Fn(G::Task, StopToken) -> Result<G::Output> + Sync,
) -> Result<()> {
    let coordinator = Coordinator { pipeline, started: 0, consumed: 0, ending: Ok(()) };
    let shared = Mutex::new(Shared { coordinator: Some(coordinator), finished: HashMap::new() });
    let run = Pool { shared, last_wanted: AtomicU64::new(Position::MAX), stop, work };
    rayon::scope_fifo(|scope| run.coordinate(scope));
    let coordinator = run.shared().coordinator.take();
    coordinator.expect("the last thread puts the coordinator back").ending
}

/// Hands the outputs of `tasks` to `consume`.
pub(crate) fn for_each<Task: Send, Output: Send>(
    tasks: impl IntoIterator<Item = Task, IntoIter: Send>,
    stop: StopToken,
    work: impl Fn(Task, StopToken) -> Result<Output> + Sync,
    consume: impl FnMut(Output) -> Flow + Send,
) -> Result<()> {
    drive(&mut Each { tasks: tasks.into_iter().fuse(), consume, output: PhantomData }, stop, work)
}

/// Gives the output of each of `tasks`, or the first error.
pub(crate) fn map<Task: Send, Output: Send>(
    tasks: impl IntoIterator<Item = Task, IntoIter: Send>,
    work: impl Fn(Task) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    let mut outputs = Vec::new();
    for_each(
        tasks,
        StopToken::INTERRUPT,
        |task, _| work(task),
        |output| {
            outputs.push(output);
            break_if(false)
        },
    )?;
    Ok(outputs)
}

/// Gives what `work` finds in the first of `tasks` that has anything, or None if it is stopped first.
pub(crate) fn find_first<Task: Send, Found: Send>(
    tasks: impl IntoIterator<Item = Task, IntoIter: Send>,
    stop: StopToken,
    work: impl Fn(Task, StopToken) -> Result<Option<Found>> + Sync,
) -> Result<Option<Found>> {
    let mut first = First { tasks: tasks.into_iter().fuse(), found: None };
    unless_cancelled(drive(&mut first, stop, work))?;
    Ok(first.found)
}

struct Each<Tasks, Consume, Output> {
    tasks: Tasks,
    consume: Consume,
    output: PhantomData<fn(Output)>,
}

impl<Tasks, Consume, Output> Pipeline for Each<Tasks, Consume, Output>
where
    Tasks: Iterator<Item: Send> + Send,
    Consume: FnMut(Output) -> Flow + Send,
    Output: Send,
{
    type Task = Tasks::Item;
    type Output = Output;

    fn task(&mut self, _: Position) -> Option<Self::Task> {
        self.tasks.next()
    }

    fn consume(&mut self, output: Output) -> Flow {
        (self.consume)(output)
    }
}

struct First<Tasks, Found> {
    tasks: Tasks,
    found: Option<Found>,
}

impl<Tasks: Iterator<Item: Send> + Send, Found: Send> Pipeline for First<Tasks, Found> {
    type Task = Tasks::Item;
    type Output = Option<Found>;

    fn task(&mut self, _: Position) -> Option<Self::Task> {
        self.tasks.next()
    }

    fn consume(&mut self, output: Self::Output) -> Flow {
        self.found = output;
        break_if(self.found.is_some())
    }

    fn is_last(output: &Self::Output) -> bool {
        output.is_some()
    }
}

/// No thread ever waits for another: whichever finds the coordinator free consumes the outputs and
/// starts new tasks. So a task, or the pipeline, may use rayon itself.
struct Pool<'a, G: Pipeline, Work> {
    shared: Mutex<Shared<'a, G>>,
    /// Tasks after this one are not wanted.
    last_wanted: AtomicU64,
    stop: StopToken<'a>,
    work: Work,
}

struct Shared<'a, G: Pipeline> {
    /// A thread takes it out while it coordinates, which leaves None.
    coordinator: Option<Coordinator<'a, G>>,
    finished: HashMap<Position, Result<G::Output>>,
}

struct Coordinator<'a, G> {
    pipeline: &'a mut G,
    started: Position,
    consumed: Position,
    ending: Result<()>,
}

impl<'a, G, Work> Pool<'a, G, Work>
where
    G: Pipeline,
    Work: Fn(G::Task, StopToken) -> Result<G::Output> + Sync,
{
    fn shared(&self) -> MutexGuard<'_, Shared<'a, G>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_wanted(&self, position: Position) -> bool {
        position <= self.last_wanted.load(Relaxed)
    }

    fn run_task<'s>(&'s self, scope: &ScopeFifo<'s>, position: Position, task: G::Task) {
        let is_unwanted = || !self.is_wanted(position);
        let stop = self.stop.or_when(&is_unwanted);
        let output = stop.check().map_err(Into::into).and_then(|()| (self.work)(task, stop));
        if output.as_ref().map_or(true, G::is_last) {
            self.last_wanted.fetch_min(position, Relaxed);
        }
        self.shared().finished.insert(position, output);
        self.coordinate(scope);
    }

    fn coordinate<'s>(&'s self, scope: &ScopeFifo<'s>) {
        let threads = rayon::current_num_threads() as u64;
        let mut shared = self.shared();
        let Some(mut coordinator) = shared.coordinator.take() else { return };
        loop {
            let waiting = shared.finished.len() as u64;
            let next = self
                .is_wanted(coordinator.consumed)
                .then(|| shared.finished.remove(&coordinator.consumed));
            drop(shared);
            if let Some(output) = next.flatten() {
                let flow = output.and_then(|output| coordinator.pipeline.consume(output));
                if !matches!(flow, Ok(ControlFlow::Continue(()))) {
                    self.last_wanted.fetch_min(coordinator.consumed, Relaxed);
                    coordinator.ending = flow.map(drop);
                }
                coordinator.consumed += 1;
                shared = self.shared();
                continue;
            }
            let room =
                (waiting + threads * OPEN_PER_THREAD).min(threads * G::MAX_PENDING_PER_THREAD);
            while coordinator.started < coordinator.consumed + room
                && self.is_wanted(coordinator.started)
                && let Some(task) = coordinator.pipeline.task(coordinator.started)
            {
                let position = coordinator.started;
                scope.spawn_fifo(move |scope| self.run_task(scope, position, task));
                coordinator.started += 1;
            }
            shared = self.shared();
            // A task that ended meanwhile found the coordinator taken.
            if shared.finished.len() as u64 == waiting {
                shared.coordinator = Some(coordinator);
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
                break_if(seen.len() == 100)
            };
            let run = || for_each(0.., StopToken::INTERRUPT, square, keep);
            private_pool(threads).unwrap().install(run).unwrap();
            assert!(seen.into_iter().eq((0..100).map(|number| number * number)));
        }
    }

    #[test]
    fn the_earliest_find_or_error_wins_and_stops_the_tasks_after_it() {
        let work = |position: u64, stop: StopToken| match position {
            0 => Ok(None),
            1 => {
                std::thread::sleep(Duration::from_millis(20));
                bail!("the first")
            }
            2 => Ok(Some(position)),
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
