//! A second, tiny mazebench process that starts and watches programs.
//!
//! A child's peak memory starts at its parent's, so only a small parent measures it truly. Being
//! the parent of one run at a time, the launcher also inherits exactly that run's orphans. And it
//! outlives a mazebench that is killed, to end whatever was running and remove its folders.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use anyhow::{Context, Result, ensure};

use super::start::{Starter, Streams};
use super::watch::{Links, RunMonitor};
use super::{server, system, tree};
use crate::exec::meter::Ended;
use crate::exec::protocol::{Ending, Order, Reply, Usage};
use crate::system::{signals, temporary};

/// The first argument that makes this program a launcher.
pub(super) const LAUNCHER_ARGUMENT: &str = "--internal-launcher";
/// In place of an order that is the same as the last.
pub(super) const AGAIN: &str = "again";

/// None unless the process's `arguments` make it a launcher.
pub(crate) fn serve_if_launcher(arguments: &[OsString]) -> Option<ExitCode> {
    let is_launcher = arguments.get(1).is_some_and(|first| first == LAUNCHER_ARGUMENT);
    is_launcher.then(|| if serve().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Serves orders from the socket on stdin until it is dismissed, or mazebench has gone.
fn serve() -> io::Result<()> {
    system::adopt_orphans();
    signals::outlast_all()?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (exits, signaller) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(signal_hook::consts::SIGCHLD, signaller)?;
    // Whoever started mazebench may have blocked SIGCHLD, and programs would inherit the mask too.
    system::unblock_signals();
    let lines = BufReader::new(socket.try_clone()?).lines();
    let mut links = Links { socket, exits };
    let mut starter = Starter::default();
    let mut kept_server = server::Slot::default();
    let mut last_order: Option<Order> = None;
    for line in lines.map_while(Result::ok) {
        if line.is_empty() {
            return Ok(());
        }
        if line != AGAIN {
            let Ok(order) = serde_json::from_str(&line) else { break };
            last_order = Some(order);
        }
        let Some(order) = &last_order else { break };
        let usage = match order.is_warm {
            true => server::run(&mut kept_server, order, &mut starter, &mut links),
            false => run(order, &mut starter, &mut links),
        };
        let reply: Reply = usage.map_err(|error| format!("{error:#}"));
        // If nobody listens, the next line or its absence says why.
        let _ = links.socket.write_all((serde_json::to_string(&reply)? + "\n").as_bytes());
    }
    drop(kept_server);
    for folder in last_order.iter().flat_map(|order| &order.leftovers) {
        temporary::remove_abandoned(Path::new(folder));
    }
    Ok(())
}

pub(super) fn ending_of(status: ExitStatus) -> Ending {
    match status.signal() {
        Some(signal) => {
            let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
            Ending::Signal(signal, name.to_owned())
        }
        None => Ending::Status(status.code().unwrap_or(-1)),
    }
}

fn run(order: &Order, starter: &mut Starter, links: &mut Links) -> Result<Usage> {
    let stdout = File::create(&order.stdout).context("cannot create a file for its output")?;
    let stdin = File::open(&order.stdin)?;
    let streams =
        Streams { stdin: stdin.try_clone()?, stdout: stdout.try_clone()?, pipes: Vec::new() };
    let mut watch = RunMonitor::new(order);
    let mut child = starter.start(order, streams)?;
    // A confined program's right to its folder in `/proc` lasts only while the kernel keeps that.
    let _kept_in_cache = order.access.as_ref().map(|_| File::open(format!("/proc/{}", child.id())));
    let pid = child.id() as i32;
    let (wall, stderr) = watch.until_the_end(&mut child, None, links);

    let (status, used) = tree::end_all(pid);
    let ending = match status.signal() {
        Some(libc::SIGKILL) if watch.meter.stop.is_some() => Ending::Stopped,
        _ => ending_of(status),
    };
    let smaller_stack = system::largest_stack().filter(|&most| most < order.allowance.stack);
    if let Some(most) = smaller_stack.filter(|&most| used.memory >= most / 10 * 9) {
        ensure!(
            status.signal() != Some(libc::SIGSEGV),
            "it may need more stack than this shell's hard limit of {} MiB, and a judge allows that; \
             run mazebench from a shell in which `ulimit -s` has not been lowered",
            most >> 20
        );
    }
    watch.meter.conclude(Ended { ending, used, wall, stderr }, &stdin, &stdout)
}
