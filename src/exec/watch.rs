//! The launcher's watch over one run: its stderr, its usage, and when it must be ended.

use std::fs;
use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};

use super::capture::Capture;
use super::protocol::{Captured, Order};
use super::{system, tree};

const POLL: Duration = Duration::from_millis(10);
/// A run is given up once it has taken this many times its allowance, and at least this long.
const MAX_DELAY: (u32, Duration) = (20, Duration::from_secs(60));

pub(super) fn length_of(path: impl AsRef<Path>) -> u64 {
    fs::metadata(path).map_or(0, |found| found.len())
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
    started: Instant,
    sampled: Instant,
    pub seen: tree::Sample,
    /// The time in which no thread of the program was running or ready to run.
    asleep: Duration,
    pub stop: Option<Stop>,
}

impl<'a> Watch<'a> {
    pub fn new(order: &'a Order) -> Self {
        let started = Instant::now();
        let seen = tree::Sample::default();
        Self { order, started, sampled: started, seen, asleep: Duration::ZERO, stop: None }
    }

    /// Gives the time that the program took, and its stderr.
    pub fn until_the_end(
        &mut self,
        mut child: Child,
        socket: &UnixStream,
        exits: &mut UnixStream,
    ) -> (Duration, Captured) {
        let mut stderr = child.stderr.take();
        let mut capture = Capture::new(Path::new(&self.order.stderr));
        let mut buffer = [0; 1 << 16];
        let mut wall = None;
        while self.stop.is_none() {
            // Once the program has ended, one more look takes what it last said.
            let patience = if wall.is_some() { Duration::ZERO } else { POLL };
            let watched =
                [Some(socket.as_fd()), Some(exits.as_fd()), stderr.as_ref().map(AsFd::as_fd)];
            let [hung_up, exited, spoke] = system::poll(watched, patience);
            if spoke && let Some(pipe) = &mut stderr {
                match pipe.read(&mut buffer) {
                    Ok(count @ 1..) => capture.add(&buffer[..count]),
                    _ => stderr = None,
                }
            }
            if wall.is_some() {
                break;
            }
            if exited && exits.read(&mut buffer).is_ok() && system::has_ended(child.id() as i32) {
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
        let Order { allowance, stdout, answer, .. } = self.order;
        let sample = tree::sample(allowance.memory);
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
