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
use tempfile::TempDir;

use super::protocol::{Allowance, Finished, LAUNCHER_ARGUMENT, Order, Reply};
use super::{Limits, build::Command};

const CANCEL_POLL: Duration = Duration::from_millis(20);
/// A working directory with more entries than this is linked in part.
const MAX_LINKS: usize = 2000;

pub(super) struct Workspace {
    launcher: Child,
    socket: BufReader<UnixStream>,
    order: Order,
    input: PathBuf,
    _folder: TempDir,
}

impl Workspace {
    pub fn new(command: &Command, limits: &Limits) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("mazebench-")
            .tempdir()
            .context("cannot create a temporary folder")?;
        let home = folder.path().join("work");
        fs::create_dir(&home)?;
        let (stdin, stdout) = (folder.path().join("stdin"), folder.path().join("stdout"));
        let (input, answer) = match &limits.file_io {
            Some(stem) => (home.join(format!("{stem}.in")), home.join(format!("{stem}.out"))),
            None => (stdin.clone(), stdout.clone()),
        };
        File::create(&stdin)?;
        // A command line stays where its user is, unless it needs the files to itself.
        let moves = limits.file_io.is_some() || command.build_folder.is_some();
        let words = if moves && command.build_folder.is_none() {
            relocated(&command.words, &home)?
        } else {
            command.words.clone()
        };
        let (stdin, stdout, answer) = (stdin.into(), stdout.into(), answer.into());
        let order = Order {
            words,
            folder: moves.then(|| home.into()),
            stdin,
            stdout,
            answer,
            allowance: Allowance::default(),
        };

        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(CANCEL_POLL))?;
        let mut launcher = process::Command::new(std::env::current_exe()?);
        // In a group of its own, so that Ctrl-C leaves it alive to clean up.
        launcher
            .arg(LAUNCHER_ARGUMENT)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .process_group(0);
        let launcher = launcher.spawn().context("cannot start mazebench's launcher")?;
        Ok(Self { launcher, socket: BufReader::new(socket), order, input, _folder: folder })
    }

    pub fn run(
        &mut self,
        input: &[u8],
        allowance: Allowance,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Option<Finished>> {
        // New files each time: nothing stale is read, and rewriting one makes ext4 flush it.
        for stale in [self.input.as_os_str(), &self.order.stdout, &self.order.answer] {
            let _ = fs::remove_file(stale);
        }
        fs::write(&self.input, input).context("cannot write the program's input")?;
        self.order.allowance = allowance;
        let mut line = serde_json::to_vec(&self.order)?;
        line.push(b'\n');
        self.socket.get_mut().write_all(&line).context("mazebench's launcher has gone")?;

        line.clear();
        while line.last() != Some(&b'\n') {
            match self.socket.read_until(b'\n', &mut line) {
                Ok(0) => bail!("mazebench's launcher was killed"),
                Ok(_) => {}
                Err(error)
                    if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
                {
                    return Err(error.into());
                }
                Err(_) if cancelled() => return Ok(None),
                Err(_) => {}
            }
        }
        let program = self.order.words[0].to_string_lossy();
        let usage = serde_json::from_slice::<Reply>(&line)?
            .map_err(|why| anyhow!("cannot run {program}: {why}"))?;
        // Of a flood, the start is enough to show what it was.
        let wanted = if usage.output > allowance.output { 4096 } else { allowance.output };
        let mut output = Vec::with_capacity(usage.output.min(wanted) as usize + 1);
        let found = File::open(&self.order.answer)
            .and_then(|file| file.take(wanted).read_to_end(&mut output));
        Ok(Some((usage, found.is_ok().then_some(output))))
    }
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
fn relocated(words: &[OsString], home: &Path) -> Result<Vec<OsString>> {
    let is_data = |path: &Path| {
        path.extension()
            .is_some_and(|extension| ["in", "out", "ans"].iter().any(|data| extension == *data))
    };
    let here = std::env::current_dir()?;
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
        if is_path && Path::new(word).exists() { here.join(word).into() } else { word.clone() }
    };
    Ok(words.iter().enumerate().map(anchored).collect())
}
