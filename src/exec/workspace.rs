//! One launcher and its private folder, kept from run to run.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::build::Command;
use super::protocol::{Allowance, Finished, LAUNCHER_ARGUMENT, Order, Reply};
use super::{FileIo, Job};
use crate::system::interrupt::{Cancelled, IsCancelled};
use crate::system::temporary::Temporary;

const CANCEL_POLL: Duration = Duration::from_millis(20);
/// A working directory with more entries than this is linked in part.
const MAX_LINKS: usize = 2000;

pub(super) struct Workspace {
    launcher: Child,
    socket: BufReader<UnixStream>,
    /// The command, without the arguments of one run.
    words: Vec<OsString>,
    order: Order,
    /// Where the input goes.
    inputs: Vec<PathBuf>,
    /// Whether stdout is the answer if the output file is never written.
    stdout_serves: bool,
    _folder: Temporary,
}

impl Workspace {
    pub fn new(command: &Command, files: &FileIo) -> Result<Self> {
        let folder = Temporary::folder()?;
        let home = folder.path().join("work");
        fs::create_dir(&home)?;
        let stdin = folder.path().join("stdin");
        let stdout = folder.path().join("stdout");
        File::create(&stdin)?;
        let mut inputs: Vec<PathBuf> = files.input.iter().map(|name| home.join(name)).collect();
        if inputs.is_empty() || files.either_way {
            inputs.push(stdin.clone());
        }
        let answer = files.output.as_ref().map_or(stdout.clone(), |name| home.join(name));

        // A command line stays where its user is, unless it needs the files to itself.
        let (words, working_folder) = if command.build_folder.is_some() {
            (command.words.clone(), Some(home))
        } else if files.is_used() {
            (relocated(command, &home)?, Some(home))
        } else {
            (command.words.clone(), command.folder.clone())
        };
        let order = Order {
            words: Vec::new(),
            folder: working_folder.map(OsString::from),
            stdin: stdin.into(),
            stdout: stdout.into(),
            answer: answer.into(),
            allowance: Allowance::default(),
        };
        let (launcher, socket) = start_launcher()?;
        Ok(Self {
            launcher,
            socket: BufReader::new(socket),
            words,
            order,
            inputs,
            stdout_serves: files.either_way,
            _folder: folder,
        })
    }

    pub fn run(&mut self, job: Job, allowance: Allowance) -> Result<Finished> {
        // New files each time: nothing stale is read, and rewriting one makes ext4 flush it.
        let inputs = self.inputs.iter().map(|path| path.as_os_str());
        for stale in inputs.chain([&*self.order.stdout, &*self.order.answer]) {
            let _ = fs::remove_file(stale);
        }
        for path in &self.inputs {
            fs::write(path, job.input).context("cannot write the program's input")?;
        }
        self.order.words = [&self.words, job.arguments].concat();
        self.order.allowance = allowance;
        let mut line = serde_json::to_vec(&self.order)?;
        line.push(b'\n');
        self.socket.get_mut().write_all(&line).context("mazebench's launcher has gone")?;

        let reply = self.await_reply(job.is_cancelled)?;
        let program = self.words[0].to_string_lossy();
        let usage = reply.map_err(|why| anyhow!("cannot run {program}: {why}"))?;
        // Of a flood, the start is enough to show what it was.
        let wanted = if usage.output > allowance.output { 4096 } else { allowance.output };
        let mut output = Vec::with_capacity(usage.output.min(wanted) as usize + 1);
        let mut answer = File::open(&self.order.answer);
        if answer.is_err() && self.stdout_serves {
            answer = File::open(&self.order.stdout);
        }
        let found = answer.and_then(|file| file.take(wanted).read_to_end(&mut output));
        Ok(Finished { usage, output: found.is_ok().then_some(output) })
    }

    fn await_reply(&mut self, is_cancelled: IsCancelled) -> Result<Reply> {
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
                Err(_) if is_cancelled() => return Err(Cancelled.into()),
                Err(_) => {}
            }
        }
        Ok(serde_json::from_slice(&line)?)
    }
}

fn start_launcher() -> Result<(Child, UnixStream)> {
    let (socket, theirs) = UnixStream::pair()?;
    socket.set_read_timeout(Some(CANCEL_POLL))?;
    let mut launcher = process::Command::new(std::env::current_exe()?);
    launcher.arg(LAUNCHER_ARGUMENT).stdin(OwnedFd::from(theirs)).stdout(Stdio::null());
    // In a group of its own, so that Ctrl-C leaves it alive to clean up.
    launcher.process_group(0);
    Ok((launcher.spawn().context("cannot start mazebench's launcher")?, socket))
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // At the end of its orders the launcher kills whatever runs, and exits.
        let _ = self.socket.get_ref().shutdown(std::net::Shutdown::Both);
        let _ = self.launcher.wait();
    }
}

/// Makes a command work from `home`: its paths become absolute, and what else it may name
/// (`java Main`, `sh -c ./sol`) is linked there. Files that it might write are not.
fn relocated(command: &Command, home: &Path) -> Result<Vec<OsString>> {
    let is_data = |path: &Path| {
        path.extension()
            .is_some_and(|extension| ["in", "out", "ans"].iter().any(|data| extension == *data))
    };
    let here = command.folder.clone().map_or_else(std::env::current_dir, Ok)?;
    let is_named = |path: &Path| path.file_name().is_some_and(|name| name == "a.out");
    for path in fs::read_dir(&here)?
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| !is_data(path) || is_named(path))
        .take(MAX_LINKS)
    {
        std::os::unix::fs::symlink(&path, home.join(path.file_name().unwrap_or_default()))?;
    }
    let anchored = |(index, word): (usize, &OsString)| {
        let is_path =
            word.as_encoded_bytes().contains(&b'/') && (index == 0 || !is_data(Path::new(word)));
        if is_path && here.join(word).exists() { here.join(word).into() } else { word.clone() }
    };
    Ok(command.words.iter().enumerate().map(anchored).collect())
}
