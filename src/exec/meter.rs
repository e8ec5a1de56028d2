//! Decides from samples of a run's usage when it must be ended.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::protocol::{Allowance, Captured, Ending, Order, Usage};

/// The time between two samples.
pub(super) const POLL: Duration = Duration::from_millis(10);
/// A run is given up once it has taken this many times its allowance, and at least this long.
const MAX_DELAY: (u32, Duration) = (20, Duration::from_secs(60));

pub(super) fn length_of(path: impl AsRef<Path>) -> u64 {
    fs::metadata(path).map_or(0, |found| found.len())
}

/// What a program and all that it started use together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    /// Whether any thread is running, or waiting for a core or the disk.
    pub is_awake: bool,
}

impl Sample {
    pub fn max(self, other: Self) -> Self {
        Self { cpu: self.cpu.max(other.cpu), memory: self.memory.max(other.memory), ..other }
    }
}

/// Why the launcher ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Unwanted,
    OverAllowance,
    Starved,
}

pub(super) struct Meter<'a> {
    pub order: &'a Order,
    pub allowance: Allowance,
    pub started: Instant,
    sampled: Instant,
    pub seen: Sample,
    /// The time in which no thread of the program was running or ready to run.
    asleep: Duration,
    pub stop: Option<Stop>,
}

impl<'a> Meter<'a> {
    pub fn new(order: &'a Order) -> Self {
        let started = Instant::now();
        Self {
            order,
            allowance: order.allowance,
            started,
            sampled: started,
            seen: Sample::default(),
            asleep: Duration::ZERO,
            stop: None,
        }
    }

    pub fn is_sample_due(&self) -> bool {
        self.sampled.elapsed() >= POLL
    }

    pub fn record(&mut self, sample: Sample) {
        let Order { stdout, answer, .. } = self.order;
        let allowance = self.allowance;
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
        let (times, least) = MAX_DELAY;
        if is_over {
            self.stop = Some(Stop::OverAllowance);
        } else if elapsed > allowance.wall.saturating_mul(times).max(least) {
            self.stop = Some(Stop::Starved);
        }
    }

    /// The report on a run whose processes have all ended. An error is no fault of the program's.
    pub fn conclude(&self, ended: Ended, mut stdin: &File, mut stdout: &File) -> Result<Usage> {
        let Ended { ending, used, wall, stderr } = ended;
        let Sample { cpu, memory, .. } = self.seen.max(used);
        ensure!(
            self.stop != Some(Stop::Starved),
            "the machine is too busy: in {wall:.0?} the program got {cpu:.1?} of CPU time"
        );
        let stdout_length = stdout.metadata()?.len();
        let output = stdout_length.max(length_of(&self.order.answer));
        if output <= self.allowance.output {
            // Few programs notice a failed write. If one more byte fits, their output is whole.
            stdout.seek(SeekFrom::Start(output))?;
            stdout.write_all(&[0]).context("there is no room for its output")?;
        }
        let has_left_input = stdin.stream_position()? == 0 && stdin.metadata()?.len() > 0;
        Ok(Usage { ending, cpu, wall, memory, output, stdout_length, has_left_input, stderr })
    }
}

/// What the system says of a run that is over.
pub(super) struct Ended {
    pub ending: Ending,
    pub used: Sample,
    pub wall: Duration,
    pub stderr: Captured,
}
