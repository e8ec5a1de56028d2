//! A second, tiny mazebench process that starts and watches programs.
//!
//! A child's peak memory starts at its parent's, so only a small parent measures it truly. Being
//! the parent of one run at a time, the launcher also inherits exactly that run's orphans. And it
//! outlives a mazebench that is killed, to end whatever was running and remove its folders.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::capture::Capture;
use super::protocol::{Captured, Ending, Order, Reply, Usage};
use super::{build, system, tree};
use crate::system::{signals, temporary};

const POLL: Duration = Duration::from_millis(10);
/// A run is given up once it has taken this many times its allowance, and at least this long.
const MAX_DELAY: (u32, Duration) = (20, Duration::from_secs(60));

/// Serves orders from the socket on stdin until it is dismissed, or mazebench has gone.
pub(crate) fn serve() -> io::Result<()> {
    system::adopt_orphans();
    signals::outlast_all()?;
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut exits, signaller) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(signal_hook::consts::SIGCHLD, signaller)?;
    let mut leftovers = Vec::new();
    for line in BufReader::new(socket.try_clone()?).lines().map_while(Result::ok) {
        if line.is_empty() {
            return Ok(());
        }
        let Ok(order) = serde_json::from_str::<Order>(&line) else { break };
        let reply: Reply = run(&order, &socket, &mut exits).map_err(|error| format!("{error:#}"));
        leftovers = order.leftovers;
        // If nobody listens, the next line or its absence says why.
        let _ = socket.write_all((serde_json::to_string(&reply)? + "\n").as_bytes());
    }
    for folder in &leftovers {
        temporary::remove_abandoned(Path::new(folder));
    }
    Ok(())
}

fn run(order: &Order, socket: &UnixStream, exits: &mut UnixStream) -> Result<Usage> {
    let stdout = File::create(&order.stdout).context("cannot create a file for its output")?;
    let mut command = Command::new(&order.words[0]);
    command.args(&order.words[1..]);
    for (name, value) in &order.environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    // Files, as on a judge: nobody has to feed or drain them, and a closed stdin is no error.
    command.stdin(File::open(&order.stdin)?).stdout(stdout.try_clone()?);
    command.stderr(Stdio::piped()).process_group(0);
    // A folder with a relative program would cost the quicker `posix_spawn` on some systems.
    if order.folder != "." {
        command.current_dir(&order.folder);
    }
    system::limit_children(order.allowance);
    let mut watch = Watch::new(order);
    let child = command.spawn().map_err(explain_failure_to_start)?;
    let pid = child.id() as i32;
    let (wall, stderr) = watch.until_the_end(child, socket, exits);

    let (status, used) = tree::end_all(pid);
    let tree::Sample { cpu, memory, .. } = watch.seen.max(used);
    ensure!(
        watch.stop != Some(Stop::Starved),
        "the machine is too busy: in {wall:.0?} the program got {cpu:.1?} of CPU time"
    );
    let ending = match status.signal() {
        Some(libc::SIGKILL) if watch.stop.is_some() => Ending::Stopped,
        Some(signal) => {
            let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
            Ending::Signal(signal, name.to_owned())
        }
        None => Ending::Status(status.code().unwrap_or(-1)),
    };
    let stdout_length = stdout.metadata()?.len();
    let output = stdout_length.max(length_of(&order.answer));
    if output <= order.allowance.output {
        // Few programs notice a failed write. If one more byte fits, their output is whole.
        stdout.write_all_at(&[0], output).context("there is no room for its output")?;
    }
    Ok(Usage { ending, cpu, wall, memory, output, stdout_length, stderr })
}

fn explain_failure_to_start(error: io::Error) -> anyhow::Error {
    match (error.kind(), error.raw_os_error()) {
        (_, Some(libc::ENOEXEC)) => {
            anyhow!("it is no program for this machine. {}", build::advice())
        }
        (ErrorKind::NotFound, _) => anyhow!(
            "it or its interpreter is missing; if it is a script, check its #! line, which must not end in CRLF"
        ),
        _ => error.into(),
    }
}

fn length_of(path: impl AsRef<Path>) -> u64 {
    fs::metadata(path).map_or(0, |found| found.len())
}

/// Why the launcher ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stop {
    Unwanted,
    OverAllowance,
    Starved,
}

/// One run, while it lasts.
struct Watch<'a> {
    order: &'a Order,
    started: Instant,
    sampled: Instant,
    seen: tree::Sample,
    /// The time in which no thread of the program was running or ready to run.
    asleep: Duration,
    stop: Option<Stop>,
}

impl<'a> Watch<'a> {
    fn new(order: &'a Order) -> Self {
        let started = Instant::now();
        let seen = tree::Sample::default();
        Self { order, started, sampled: started, seen, asleep: Duration::ZERO, stop: None }
    }

    /// Gives the time that the program took, and its stderr.
    fn until_the_end(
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
