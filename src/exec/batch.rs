//! Many warm runs of a program for one message, since the messages take longer than the runs.
//!
//! To a launcher, a batch is one run. Its input is each input after its length. Its output is the
//! outputs one after another, then a record for each, and then their number. A record is where the
//! output ends, and the run's CPU time in microseconds. All numbers are native and of 32 bits.
//!
//! A batch ends early at a run that does not exit with 0, or once it has had its share of time. If
//! a run crashes or hangs, the batch gives nothing. Whatever it leaves is run alone later.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::command::Command;
use super::runner::{Runner, Timeouts};
use super::{Job, Limits, Run, Stderr, Timing};
use crate::system::interrupt::StopToken;

/// These two are in `preloaded.c` too.
const MAX_RUNS: usize = 128;
const MAX_BYTES: usize = 256 << 10;
/// The server ends a batch long before this, unless one of its runs hangs.
const TIME: Duration = Duration::from_millis(100);
/// After so many batches that came to nothing, the program gets no more.
const MAX_SETBACKS: u32 = 3;

type Number = [u8; 4];
type Prefetched = VecDeque<(Vec<u8>, Run)>;

pub(super) struct Batches {
    server: Runner,
    /// What each thread's last batch gave, and has not been asked for yet.
    prefetched: Mutex<HashMap<ThreadId, Prefetched>>,
    setbacks: AtomicU32,
}

impl Batches {
    pub fn new(server: &Command) -> Self {
        let mut command = server.clone();
        command.environment.push(("MAZEBENCH_BATCHES".into(), Some("1".into())));
        Self { server: Runner::new(command), prefetched: Mutex::default(), setbacks: 0.into() }
    }

    fn prefetched(&self) -> MutexGuard<'_, HashMap<ThreadId, Prefetched>> {
        self.prefetched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs as many of `inputs` as it can within `time`. Any trouble shows again when they are run alone.
    pub fn prefetch(&self, inputs: &[&[u8]], time: Duration, limits: &Limits, stop: StopToken) {
        if inputs.len() < 2 || self.setbacks.load(Relaxed) >= MAX_SETBACKS {
            return;
        }
        let (message, time) = (message_of(inputs), time.min(TIME));
        let job = Job::new(&message, Timing::Trial(time), stop);
        let batch = self.server.run_beside_others(job, Timeouts::of_trial(time), limits).ok();
        let runs = batch.filter(|batch| batch.rejection.is_none()).and_then(|batch| split(&batch));
        if runs.is_none() && !stop.is_due() {
            self.setbacks.fetch_add(1, Relaxed);
        }
        let inputs = inputs.iter().map(|input| input.to_vec());
        let prefetched = inputs.zip(runs.unwrap_or_default()).collect();
        self.prefetched().insert(thread::current().id(), prefetched);
    }

    /// The run of `job` that this thread has foreseen, if it has.
    pub fn take(&self, job: Job) -> Option<Run> {
        if !job.arguments.is_empty() || !job.files.is_empty() {
            return None;
        }
        let mut prefetched = self.prefetched();
        let own = prefetched.get_mut(&thread::current().id())?;
        let place = own.iter().position(|(input, _)| input == job.input)?;
        own.remove(place).map(|(_, run)| run)
    }
}

fn message_of(inputs: &[&[u8]]) -> Vec<u8> {
    let mut message = Vec::new();
    for input in inputs.iter().take(MAX_RUNS) {
        if message.len() + size_of::<Number>() + input.len() > MAX_BYTES {
            break;
        }
        message.extend((input.len() as u32).to_ne_bytes());
        message.extend_from_slice(input);
    }
    message
}

/// None unless the output of `batch` is in its format.
fn split(batch: &Run) -> Option<Vec<Run>> {
    let (rest, count) = batch.output.split_last_chunk()?;
    let count = u32::from_ne_bytes(*count);
    let records_length = (count as usize).checked_mul(size_of::<[Number; 2]>())?;
    let (outputs, records) = rest.split_at(rest.len().checked_sub(records_length)?);
    let mut start = 0;
    let run_of = |record: &[Number; 2]| {
        let [end, microseconds] = record.map(u32::from_ne_bytes);
        let output = outputs.get(std::mem::replace(&mut start, end as usize)..end as usize)?;
        Some(Run {
            output: output.to_vec(),
            // Only that of a failure is read, and a failure is repeated in a new process.
            stderr: Stderr::default(),
            cpu: Duration::from_micros(microseconds.into()),
            wall: batch.wall / count,
            rejection: None,
            ..*batch
        })
    };
    records.as_chunks().0.as_chunks().0.iter().map(run_of).collect()
}
