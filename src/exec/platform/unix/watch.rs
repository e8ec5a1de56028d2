//! The launcher's watch over one run: its stderr, its usage, and when it must be ended.

use std::fs;
use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};

use super::capture::Capture;
use super::protocol::{Allowance, Captured, Order};
use super::{system, tree};

const POLL: Duration = Duration::from_millis(10);
/// A run is given up once it has taken this many times its allowance, and at least this long.
const MAX_DELAY: (u32, Duration) = (20, Duration::from_secs(60));

pub(super) fn length_of(path: impl AsRef<Path>) -> u64 {
    fs::metadata(path).map_or(0, |found| found.len())
}

/// What the launcher listens to besides a run.
pub(super) struct Links {
    /// To mazebench, which says nothing during a run unless it no longer wants it.
    pub socket: UnixStream,
    /// Gets a byte whenever a child ends.
    pub exits: UnixStream,
}

/// Why the launcher ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Unwanted,
    OverAllowance,
    Starved,
}

/// One run, while it lasts.
pub(super) struct Watch<'a> {
    order: &'a Order,
    allowance: Allowance,
    /// CPU time that is not this run's. A server's is not known until the first sample.
    earlier_cpu: Option<Duration>,
    started: Instant,
    sampled: Instant,
    pub seen: tree::Sample,
    /// The time in which no thread of the program was running or ready to run.
    asleep: Duration,
    pub stop: Option<Stop>,
    pub has_reply: bool,
}

impl<'a> Watch<'a> {
    pub fn new(order: &'a Order) -> Self {
        let started = Instant::now();
        let seen = tree::Sample::default();
        Self {
            order,
            allowance: order.allowance,
            earlier_cpu: Some(Duration::ZERO),
            started,
            sampled: started,
            seen,
            asleep: Duration::ZERO,
            stop: None,
            has_reply: false,
        }
    }

    pub fn of_server(order: &'a Order, allowance: Allowance) -> Self {
        Self { allowance, earlier_cpu: None, ..Self::new(order) }
    }

    /// Waits until `child` ends or has `replies` to read. Gives the time that took, and its stderr.
    pub fn until_the_end(
        &mut self,
        child: &mut Child,
        replies: Option<BorrowedFd>,
        Links { socket, exits }: &mut Links,
    ) -> (Duration, Captured) {
        let mut capture = Capture::new(Path::new(&self.order.stderr));
        let mut buffer = [0; 1 << 16];
        let mut wall = None;
        while self.stop.is_none() {
            // Once the program has ended, one more look takes what it last said.
            let patience = if wall.is_some() { Duration::ZERO } else { POLL };
            let stderr = child.stderr.as_ref().map(AsFd::as_fd);
            let watched = [Some(socket.as_fd()), Some(exits.as_fd()), stderr, replies];
            let [hung_up, exited, spoke, replied] = system::poll(watched, patience);
            if spoke && let Some(pipe) = &mut child.stderr {
                match pipe.read(&mut buffer) {
                    Ok(count @ 1..) => capture.add(&buffer[..count]),
                    _ => child.stderr = None,
                }
            }
            if wall.is_some() {
                break;
            }
            self.has_reply = replied;
            if replied
                || exited && exits.read(&mut buffer).is_ok() && system::has_ended(child.id() as i32)
            {
                wall = Some(self.started.elapsed());
            } else if hung_up {
                self.stop = Some(Stop::Unwanted);
            } else if self.sampled.elapsed() >= POLL {
                self.stop = self.sample();
            }
        }
        (wall.unwrap_or_else(|| self.started.elapsed()), capture.finish())
    }

    fn sample(&mut self) -> Option<Stop> {
        let Order { stdout, answer, .. } = self.order;
        let allowance = self.allowance;
        let mut sample = tree::sample(allowance.memory);
        sample.cpu = sample.cpu.saturating_sub(*self.earlier_cpu.get_or_insert(sample.cpu));
        if !sample.is_awake {
            self.asleep += self.sampled.elapsed();
        }
        self.sampled = Instant::now();
        self.seen = self.seen.max(sample);
        let elapsed = self.started.elapsed();
        let is_over = self.seen.cpu > allowance.cpu
            || self.seen.memory > allowance.memory
            || length_of(stdout).max(length_of(answer)) > allowance.output
            || elapsed.min(self.seen.cpu + self.asleep) > allowance.wall;
        if is_over {
            return Some(Stop::OverAllowance);
        }
        let (times, least) = MAX_DELAY;
        (elapsed > allowance.wall.saturating_mul(times).max(least)).then_some(Stop::Starved)
    }
}
