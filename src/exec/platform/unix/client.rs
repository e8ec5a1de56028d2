//! Mazebench's side of the socket to a launcher. Each run takes one line of JSON each way, and an
//! empty line dismisses the launcher.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::launcher::{AGAIN, LAUNCHER_ARGUMENT};
use crate::exec::protocol::{Order, Reply};
use crate::system::interrupt::{Cancelled, StopToken};

const CANCEL_POLL: Duration = Duration::from_millis(20);

/// Dropping it ends whatever it runs.
pub(in crate::exec) struct Launcher {
    process: Child,
    socket: BufReader<UnixStream>,
    last_order: Option<Order>,
}

impl Launcher {
    pub fn start() -> Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(CANCEL_POLL))?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(LAUNCHER_ARGUMENT).stdin(OwnedFd::from(theirs)).stdout(Stdio::null());
        // In a group of its own, so that Ctrl-C leaves it alive to clean up.
        command.process_group(0);
        let process = command.spawn().context("cannot start mazebench's launcher")?;
        Ok(Self { process, socket: BufReader::new(socket), last_order: None })
    }

    pub fn run(&mut self, order: &Order, stop: StopToken) -> Result<Reply> {
        let mut line = if self.last_order.as_ref() == Some(order) {
            AGAIN.as_bytes().to_vec()
        } else {
            self.last_order = Some(order.clone());
            serde_json::to_vec(order)?
        };
        line.push(b'\n');
        self.socket.get_mut().write_all(&line).context("mazebench's launcher has gone")?;
        self.await_reply(stop)
    }

    fn await_reply(&mut self, stop: StopToken) -> Result<Reply> {
        let mut line = Vec::new();
        while line.last() != Some(&b'\n') {
            match self.socket.read_until(b'\n', &mut line) {
                Ok(0) => bail!("mazebench's launcher was killed"),
                Ok(_) => {}
                Err(error)
                    if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
                {
                    return Err(error.into());
                }
                Err(_) if stop.is_due() => return Err(Cancelled.into()),
                Err(_) => {}
            }
        }
        Ok(serde_json::from_slice(&line)?)
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        let _ = self.socket.get_mut().write_all(b"\n");
        let _ = self.socket.get_ref().shutdown(std::net::Shutdown::Both);
        let _ = self.process.wait();
    }
}
