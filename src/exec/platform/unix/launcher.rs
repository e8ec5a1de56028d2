//! A second, tiny mazebench process that starts and watches programs.
//!
//! A child's peak memory starts at its parent's, so only a small parent measures it truly. Being
//! the parent of one run at a time, the launcher also inherits exactly that run's orphans. And it
//! outlives a mazebench that is killed, to end whatever was running and remove its folders.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result, anyhow};

use super::watch::{Links, Watch};
use super::{server, system, tree};
use crate::exec::build;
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
    let mut kept_server = None;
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
            true => server::run(&mut kept_server, order, &mut links),
            false => run(order, &mut links),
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

/// Also sets the limits that the command will inherit.
pub(super) fn command_for(order: &Order, stdin: File, stdout: File) -> Command {
    let mut command = order.command(order.program(), stdin, stdout);
    command.process_group(0);
    system::limit_children(order.allowance);
    command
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

fn run(order: &Order, links: &mut Links) -> Result<Usage> {
    let stdout = File::create(&order.stdout).context("cannot create a file for its output")?;
    let mut command = command_for(order, File::open(&order.stdin)?, stdout.try_clone()?);
    let mut watch = Watch::new(order);
    let mut child = command.spawn().map_err(explain_failure_to_start)?;
    let pid = child.id() as i32;
    let (wall, stderr) = watch.until_the_end(&mut child, None, links);

    let (status, used) = tree::end_all(pid);
    let ending = match status.signal() {
        Some(libc::SIGKILL) if watch.meter.stop.is_some() => Ending::Stopped,
        _ => ending_of(status),
    };
    watch.meter.conclude(Ended { ending, used, wall, stderr }, &stdout)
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
