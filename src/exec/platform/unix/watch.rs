//! The launcher's watch over one run: its stderr, its usage, and when it must be ended.

use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Child;
use std::time::Duration;

use super::{kernel, system};
use crate::exec::capture::Capture;
use crate::exec::meter::{Meter, POLL, Stop};
use crate::exec::protocol::{Allowance, Captured, Order};

/// What the launcher listens to besides a run.
pub(super) struct Links {
    /// To mazebench, which says nothing during a run unless it no longer wants it.
    pub socket: UnixStream,
    /// Gets a byte whenever a child ends.
    pub exits: UnixStream,
}

/// One run, while it lasts.
pub(super) struct RunMonitor<'a> {
    pub meter: Meter<'a>,
    /// CPU time that is not this run's. A server's is not known until the first sample.
    earlier_cpu: Option<Duration>,
    pub has_reply: bool,
}

impl<'a> RunMonitor<'a> {
    pub fn new(order: &'a Order) -> Self {
        Self { meter: Meter::new(order), earlier_cpu: Some(Duration::ZERO), has_reply: false }
    }

    pub fn of_server(order: &'a Order, allowance: Allowance) -> Self {
        let mut watch = Self { earlier_cpu: None, ..Self::new(order) };
        watch.meter.allowance = allowance;
        watch
    }

    /// Waits until `child` ends or has `replies` to read. Gives the time that took, and its stderr.
    pub fn until_the_end(
        &mut self,
        child: &mut Child,
        replies: Option<BorrowedFd>,
        Links { socket, exits }: &mut Links,
    ) -> (Duration, Captured) {
        let mut capture = Capture::new(Path::new(&self.meter.order.stderr));
        let mut buffer = [0; 1 << 16];
        let mut wall = None;
        while self.meter.stop.is_none() {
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
            if replied || exited && exits.read(&mut buffer).is_ok() && system::has_ended(child) {
                wall = Some(self.meter.started.elapsed());
            } else if hung_up {
                self.meter.stop = Some(Stop::Unwanted);
            } else if self.meter.is_sample_due() {
                self.sample(child.id() as i32);
            }
        }
        (wall.unwrap_or_else(|| self.meter.started.elapsed()), capture.finish())
    }

    fn sample(&mut self, leader: i32) {
        let mut sample = kernel::sample(leader, self.meter.allowance.memory);
        sample.cpu = sample.cpu.saturating_sub(*self.earlier_cpu.get_or_insert(sample.cpu));
        self.meter.record(sample);
    }
}
