//! Runs compilers. They go through a launcher, so that none outlives an interrupted run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::exec::command::{Command, find_on_path};
use crate::exec::protocol::{Allowance, Ending};
use crate::exec::workspace::Workspace;
use crate::exec::{FileIo, Job, Timing};
use crate::system::interrupt::StopToken;
use crate::text::{Name, printable};

const ALLOWANCE: Allowance = Allowance {
    cpu: Duration::from_secs(300),
    wall: Duration::from_secs(450),
    memory: 8 << 30,
    stack: 64 << 20,
    output: 1 << 30,
};
/// What compilers say when the fault is the machine's.
const OUT_OF_ROOM: [&str; 4] = [
    "No space left on device",
    "Disk quota exceeded",
    "File size limit exceeded",
    "File too large",
];

pub(super) struct Toolchain {
    /// The name of the file that is being built.
    source: String,
    workspace: Workspace,
}

pub(super) struct Ran {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Toolchain {
    /// The tools keep their temporary files in `scratch`.
    pub fn new(source: &Path, scratch: &Path) -> Result<Self> {
        let environment =
            ["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), Some(scratch.into()))).into();
        let command = Command { environment, ..Command::default() };
        let mut workspace = Workspace::new(&command, &FileIo::default())?;
        workspace.answer_for(scratch);
        Ok(Self { source: source.shown(), workspace })
    }

    pub fn find(&self, tool: &OsString) -> Result<PathBuf> {
        let missing =
            || format!("cannot find {}, which is needed for {}", tool.shown(), self.source);
        find_on_path(tool).with_context(missing)
    }

    pub fn run(&mut self, words: &[OsString]) -> Result<Ran> {
        self.find(&words[0])?;
        let job = Job::new(&[], Timing::Trial(ALLOWANCE.cpu), StopToken::INTERRUPT);
        let finished = self.workspace.run(Job { arguments: words, ..job }, ALLOWANCE)?;
        let (tool, source) = (words[0].shown(), &self.source);
        let status = match finished.usage.ending {
            Ending::Status(status) => status,
            Ending::Signal(_, name) | Ending::Exception(_, name) => {
                bail!("{tool} was killed by {name} while it built {source}")
            }
            Ending::Stopped => bail!("{tool} took too much time or memory to build {source}"),
        };
        let said = String::from_utf8_lossy(&finished.stderr);
        if let Some(cause) = OUT_OF_ROOM.iter().find(|&cause| status != 0 && said.contains(cause)) {
            bail!("{tool} has no room to build {source}: {cause}");
        }
        // A shell's statuses for a command that is missing or cannot be run.
        ensure!(
            !matches!(status, 126 | 127 | 9009),
            "{tool} does not work: {}",
            printable(finished.stderr.trim_ascii())
        );
        let stdout = finished.output.unwrap_or_default();
        Ok(Ran { succeeded: status == 0, stdout, stderr: finished.stderr })
    }
}
