//! The launcher's side of a warm start: a server that it keeps, and asks for one run at a time.
//!
//! A server inherits two pipes, whose numbers are in `MAZEBENCH_REQUESTS` and `MAZEBENCH_REPLIES`.
//! A request is one write: a byte that counts the run's arguments, then each of them with a zero
//! after it. They replace the last arguments that the server was started with. A reply is three
//! native 64-bit numbers: a wait status, CPU time in microseconds, and peak memory in bytes. A
//! server says that it is ready with a reply of zeros, but for the second number. If that is not
//! 0, it is to be replaced after so many runs, and later servers after more and more.
//!
//! The pipes are inherited because a confined process cannot open those of another.
//!
//! Nothing is mended here. Anything unusual ends the server, and the run is left to a new process.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::launcher::ending_of;
use super::start::{Starter, Streams};
use super::watch::{Links, RunMonitor};
use super::{system, tree};
use crate::exec::meter::{Sample, length_of};
use crate::exec::protocol::{Allowance, Ending, Order, Usage};

/// The most that a pipe takes in one piece.
const MAX_REQUEST: usize = 4096;
const TIME_TO_START: Duration = Duration::from_secs(10);
/// A server that wants to be replaced may serve one run for each so many before it. A short search
/// then meets many servers, and a long one spends little time on starting them.
const EARLIER_RUNS_PER_RUN: u64 = 4;

/// Holds the launcher's server, if it has one.
#[derive(Default)]
pub(super) struct Slot {
    server: Option<Server>,
    runs: u64,
}

struct Server {
    process: Child,
    requests: PipeWriter,
    replies: PipeReader,
    /// A forked run shares its place in these with us.
    streams: [File; 2],
    argument_count: usize,
    /// None if it may serve for ever.
    runs_left: Option<u64>,
    children: ChildList,
}

/// The launcher's list of its own children, kept open to be read after every warm run. A kernel
/// that keeps no such lists gives no warm starts.
struct ChildList(File);

impl ChildList {
    fn open() -> io::Result<Self> {
        File::open("/proc/thread-self/children").map(Self)
    }

    /// It counts at least the first few.
    fn count(&self) -> io::Result<usize> {
        let mut list = [0; 64];
        let length = self.0.read_at(&mut list, 0)?;
        Ok(list[..length].iter().filter(|&&byte| byte == b' ').count())
    }
}

/// A file that is only in memory, and a name by which the launcher can open it.
pub(in crate::exec) fn memory_file() -> io::Result<(File, PathBuf)> {
    let file = system::memory_file()?;
    let name = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
    Ok((file, name.into()))
}

/// Runs `order` on the server in `slot`, which is started if there is none, and ended unless the
/// run has left it as it was.
pub(super) fn run(
    slot: &mut Slot,
    order: &Order,
    starter: &mut Starter,
    links: &mut Links,
) -> Result<Usage> {
    let kept = slot.server.take().filter(|kept| kept.argument_count == order.arguments.len());
    let mut server = match kept {
        Some(kept) => kept,
        None => {
            let mut new = Server::start(order, starter, links)?;
            new.runs_left = new.runs_left.map(|least| least.max(slot.runs / EARLIER_RUNS_PER_RUN));
            new
        }
    };
    slot.runs += 1;
    let usage = server.run(order, links)?;
    server.runs_left = server.runs_left.map(|left| left - 1);
    if usage.ending != Ending::Stopped && server.runs_left != Some(0) {
        slot.server = Some(server);
    }
    Ok(usage)
}

impl Server {
    fn start(order: &Order, starter: &mut Starter, links: &mut Links) -> Result<Self> {
        let (far_requests, requests) = io::pipe()?;
        let (replies, far_replies) = io::pipe()?;
        let streams = [File::open(&order.stdin)?, File::create(&order.stdout)?];
        let children = ChildList::open()?;
        let (stdin, stdout) = (streams[0].try_clone()?, streams[1].try_clone()?);
        let pipes = vec![
            ("MAZEBENCH_REQUESTS", far_requests.into()),
            ("MAZEBENCH_REPLIES", far_replies.into()),
        ];
        let mut server = Self {
            process: starter.start(order, Streams { stdin, stdout, pipes })?,
            requests,
            replies,
            streams,
            argument_count: order.arguments.len(),
            runs_left: None,
            children,
        };
        let allowance = Allowance { cpu: TIME_TO_START, wall: TIME_TO_START, ..order.allowance };
        let (usage, runs) = server.await_reply(RunMonitor::of_server(order, allowance), links)?;
        server.runs_left = (runs > 0).then_some(runs);
        ensure!(usage.ending == Ending::Status(0), "the server did not start");
        Ok(server)
    }

    fn run(&mut self, order: &Order, links: &mut Links) -> Result<Usage> {
        let mut request = vec![i8::try_from(order.arguments.len())? as u8];
        for argument in &order.arguments {
            request.extend_from_slice(argument.as_encoded_bytes());
            request.push(0);
        }
        ensure!(request.len() <= MAX_REQUEST, "the arguments are too long");
        self.streams[1].set_len(0)?;
        for stream in &mut self.streams {
            stream.rewind()?;
        }
        let watch = RunMonitor::of_server(order, order.allowance);
        self.requests.write_all(&request)?;
        let (mut usage, _) = self.await_reply(watch, links)?;
        usage.stdout_length = self.streams[1].metadata()?.len();
        usage.output = usage.stdout_length;
        if order.answer != order.stdout {
            usage.output = usage.output.max(length_of(&order.answer));
        }
        Ok(usage)
    }

    /// Also gives the second number of the reply as it is.
    fn await_reply(&mut self, mut watch: RunMonitor, links: &mut Links) -> Result<(Usage, u64)> {
        let (wall, stderr) =
            watch.until_the_end(&mut self.process, Some(self.replies.as_fd()), links);
        let Sample { cpu, memory, .. } = watch.meter.seen;
        let usage = Usage {
            ending: Ending::Stopped,
            cpu,
            wall,
            memory,
            output: 0,
            stdout_length: 0,
            has_left_input: false,
            stderr,
        };
        if watch.meter.stop.is_some() {
            return Ok((usage, 0));
        }
        ensure!(watch.has_reply, "the server has ended");
        let mut reply = [[0; 8]; 3];
        self.replies.read_exact(reply.as_flattened_mut())?;
        let [status, cpu, memory] = reply.map(u64::from_ne_bytes);
        // The launcher adopts whatever a run leaves behind.
        ensure!(self.children.count()? == 1, "the run left a process behind");
        let usage = Usage {
            ending: ending_of(ExitStatus::from_raw(status as i32)),
            cpu: usage.cpu.max(Duration::from_micros(cpu)),
            memory: usage.memory.max(memory),
            ..usage
        };
        Ok((usage, cpu))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        tree::end_all(self.process.id() as i32);
    }
}
