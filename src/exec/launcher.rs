//! A second, tiny mazebench process that starts and watches programs.
//!
//! A child's peak memory starts at its parent's, so only a small parent measures it truly. Being
//! the parent of one run at a time, the launcher also inherits exactly that run's orphans. And it
//! outlives a mazebench that is killed, to end whatever was running.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::protocol::{Ending, Order, Reply, Usage};
use super::{system, tree};

const POLL: Duration = Duration::from_millis(10);
const STDERR_TAIL: usize = 2048;

/// Serves orders from the socket on stdin until it closes.
pub(crate) fn serve() -> io::Result<()> {
    system::adopt_orphans();
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut exits, signaller) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(signal_hook::consts::SIGCHLD, signaller)?;
    for line in BufReader::new(socket.try_clone()?).lines() {
        let reply: Reply = run(&serde_json::from_str(&line?)?, &socket, &mut exits)
            .map_err(|error| error.to_string());
        socket.write_all((serde_json::to_string(&reply)? + "\n").as_bytes())?;
    }
    Ok(())
}

fn run(order: &Order, socket: &UnixStream, exits: &mut UnixStream) -> io::Result<Usage> {
    let allowance = order.allowance;
    let mut command = Command::new(&order.words[0]);
    // Files, as on a judge: nobody has to feed or drain them, and a closed stdin is no error.
    command
        .args(&order.words[1..])
        .stdin(File::open(&order.stdin)?)
        .stdout(File::create(&order.stdout)?);
    command.stderr(Stdio::piped()).process_group(0);
    if let Some(folder) = &order.folder {
        command.current_dir(folder);
    }
    system::limit_children(allowance);
    let started = Instant::now();
    let mut child = command.spawn()?;
    let (pid, mut stderr, mut tail) = (child.id() as i32, child.stderr.take(), Vec::new());
    let written = || {
        [&order.stdout, &order.answer]
            .into_iter()
            .filter_map(|path| Some(fs::metadata(path).ok()?.len()))
            .max()
            .unwrap_or(0)
    };

    let (mut seen, mut stopped, mut sampled) = (tree::Sample::default(), false, started);
    let mut buffer = [0; 1 << 14];
    let mut wall = None;
    while !stopped {
        // Once the program has ended, one more look takes what it last said.
        let patience = if wall.is_some() { Duration::ZERO } else { POLL };
        let [hung_up, exited, spoke] = system::poll(
            [Some(socket.as_fd()), Some(exits.as_fd()), stderr.as_ref().map(AsFd::as_fd)],
            patience,
        );
        if spoke && let Some(pipe) = &mut stderr {
            match pipe.read(&mut buffer) {
                Ok(count @ 1..) => tail.extend_from_slice(&buffer[..count]),
                _ => stderr = None,
            }
            tail.drain(..tail.len().saturating_sub(STDERR_TAIL));
        }
        if exited && exits.read(&mut buffer).is_ok() && system::has_ended(pid) {
            wall.get_or_insert_with(|| started.elapsed());
        }
        match wall {
            Some(wall) if !spoke || stderr.is_none() || started.elapsed() > wall + POLL => break,
            None if hung_up || sampled.elapsed() >= POLL => {
                (seen, sampled) = (seen.max(tree::sample(allowance.memory)), Instant::now());
                let over = seen.cpu > allowance.cpu
                    || seen.memory > allowance.memory
                    || written() > allowance.output;
                stopped = hung_up || over || started.elapsed() > allowance.wall;
            }
            _ => {}
        }
    }

    let wall = wall.unwrap_or_else(|| started.elapsed());
    let (status, used) = tree::end_all(pid);
    let ending = match status.signal() {
        Some(libc::SIGKILL) if stopped => Ending::Stopped,
        Some(signal) => Ending::Signal(
            signal,
            signal_hook::low_level::signal_name(signal).unwrap_or("a signal").to_owned(),
        ),
        None => Ending::Status(status.code().unwrap_or(-1)),
    };
    let tree::Sample { cpu, memory } = seen.max(used);
    Ok(Usage { ending, cpu, wall, memory, output: written(), stderr: tail })
}
