//! Runs compilers. They go through a launcher, so that none outlives an interrupted run.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::recipe::{Site, judges_locale, without};
use crate::exec::command::{Command, Home, find_on_path};
use crate::exec::confinement::{Access, installation_of};
use crate::exec::protocol::{Allowance, Ending, Environment, Finished};
use crate::exec::workspace::Workspace;
use crate::exec::{FileIo, Job, Timing, machine};
use crate::system::interrupt::StopToken;
use crate::text::{Name, name_from_bytes, printable};

const ALLOWANCE: Allowance = Allowance {
    cpu: Duration::from_secs(300),
    wall: Duration::from_secs(450),
    memory: 8 << 30,
    stack: 64 << 20,
    output: 1 << 30,
};
/// What compilers say when the fault is the machine's.
const OUT_OF_ROOM: [&str; 17] = [
    "Killed signal terminated program",
    "internal compiler error: Killed",
    "terminated with signal 9",
    "unable to execute command: Killed",
    "signal: 9, SIGKILL",
    "signal: killed",
    "memory exhausted",
    "out of memory",
    "Cannot allocate memory",
    "failed to map segment",
    "memory allocation of ",
    "java.lang.OutOfMemoryError",
    "insufficient memory for the Java Runtime",
    "No space left on device",
    "Disk quota exceeded",
    "File size limit exceeded",
    "File too large",
];

/// What tools have said of themselves, which is the same for every file.
static ANSWERS: Mutex<BTreeMap<Vec<OsString>, Option<Vec<u8>>>> = Mutex::new(BTreeMap::new());

pub(super) struct Toolchain {
    /// The name of the file that is being built.
    source: String,
    text: String,
    scratch: PathBuf,
    is_abandoned: Arc<AtomicBool>,
    /// The folder and the variables of the tools.
    command: Command,
    /// If the program is confined: its own files and its toolchain's, which it needs to run too.
    access: Option<Access>,
    /// Folders that the tools write in, and the program must not read.
    caches: Vec<PathBuf>,
    /// With the access that it was started for.
    workspace: Option<(Option<Access>, Workspace)>,
}

pub(super) struct Ran {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Toolchain {
    /// The tools keep their temporary files in the site's scratch folder.
    pub fn new(site: &Site) -> Self {
        let scratch = &site.scratch;
        let mut environment: Environment =
            ["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), Some(scratch.into()))).into();
        environment.extend([judges_locale(), without(&["NODE_OPTIONS"])].concat());
        let access = site.is_confined.then(|| {
            environment.push(("CCACHE_DISABLE".into(), Some("1".into())));
            let mut access = Access::default();
            access.allow_reading(site.own_folder.iter().chain([scratch]));
            access
        });
        Self {
            source: site.name.clone(),
            text: site.utf8_text(),
            scratch: scratch.clone(),
            is_abandoned: Arc::clone(&site.is_abandoned),
            command: Command { environment, ..Command::default() },
            access,
            caches: Vec::new(),
            workspace: None,
        }
    }

    /// Runs the tools in `folder`, and not where the user is.
    pub fn move_to(&mut self, folder: PathBuf) {
        self.command.home = Home::Folder(folder);
        self.workspace = None;
    }

    pub fn set_variable(&mut self, name: &str, value: impl Into<OsString>) {
        self.command.environment.push((name.into(), Some(value.into())));
        self.workspace = None;
    }

    pub fn allow_reading(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        if let Some(access) = &mut self.access {
            access.allow_reading(paths);
        }
    }

    pub fn allow_cache(&mut self, folder: PathBuf) {
        self.caches.push(folder);
    }

    /// Grants the installation of a tool. That may be a script that starts one from anywhere, so
    /// it is also asked the `question`, whose answer names a file of the real one.
    pub fn allow_tool(&mut self, tool: &[OsString], question: &[&str]) -> Result<()> {
        if self.access.is_some() {
            let found = self.find(&tool[0])?;
            let words: Vec<OsString> =
                tool.iter().cloned().chain(question.iter().map(OsString::from)).collect();
            let answer = if question.is_empty() { Vec::new() } else { self.ask_for_paths(&words)? };
            let files = answer.iter().chain([&found]);
            self.allow_reading(files.flat_map(|file| installation_of(file)));
        }
        Ok(())
    }

    /// What a confined program may read when it runs.
    pub fn access_of_program(&self) -> Option<Access> {
        self.access.clone()
    }

    pub fn find(&self, tool: &OsString) -> Result<PathBuf> {
        let missing =
            || format!("cannot find {}, which is needed for {}", tool.shown(), self.source);
        find_on_path(tool).with_context(missing)
    }

    /// What a command prints, if it succeeds. It must read nothing of the program's, since it is
    /// not confined and is run only once for all programs.
    pub fn ask(&mut self, words: &[OsString]) -> Result<Option<Vec<u8>>> {
        let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers.get(words) {
            return Ok(answer.clone());
        }
        let ran = self.run_with(words, None)?;
        let printed = if ran.stdout.is_empty() { ran.stderr } else { ran.stdout };
        let answer = ran.succeeded.then_some(printed);
        answers.insert(words.to_vec(), answer.clone());
        Ok(answer)
    }

    /// The lines of the answer that are full paths.
    pub fn ask_for_paths(&mut self, words: &[OsString]) -> Result<Vec<PathBuf>> {
        let answer = self.ask(words)?.unwrap_or_default();
        let lines = answer.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        let paths = lines.map(|line| PathBuf::from(name_from_bytes(line.to_vec())));
        Ok(paths.filter(|path| path.is_absolute()).collect())
    }

    pub fn run(&mut self, words: &[OsString]) -> Result<Ran> {
        let mut access = self.access.clone();
        if let Some(access) = &mut access {
            access.is_for_building = true;
            self.caches.iter().chain([&self.scratch]).for_each(|path| access.allow_writing(path));
        }
        self.run_with(words, access)
    }

    fn workspace(&mut self, access: Option<Access>) -> Result<&mut Workspace> {
        let workspace = match self.workspace.take().filter(|(earlier, _)| *earlier == access) {
            Some((_, workspace)) => workspace,
            None => {
                access.iter().try_for_each(Access::check)?;
                let mut command = Command { access: access.clone(), ..self.command.clone() };
                // On macOS the JVM cannot start in a folder that it may not read.
                if access.is_some() && matches!(command.home, Home::WorkingDirectory) {
                    command.home = Home::Folder(self.scratch.clone());
                }
                let mut workspace = Workspace::new(&command, &FileIo::default())?;
                workspace.answer_for(&self.scratch);
                workspace
            }
        };
        Ok(&mut self.workspace.insert((access, workspace)).1)
    }

    fn run_with(&mut self, words: &[OsString], access: Option<Access>) -> Result<Ran> {
        self.find(&words[0])?;
        let flag = Arc::clone(&self.is_abandoned);
        let is_abandoned = || flag.load(Relaxed);
        let job = Job::new(
            &[],
            Timing::Trial(ALLOWANCE.cpu),
            StopToken::INTERRUPT.or_when(&is_abandoned),
        );
        job.stop.check()?;
        let finished = machine::beside_others(
            || self.workspace(access.clone())?.run(Job { arguments: words, ..job }, ALLOWANCE),
            Finished::tells_of_shortage,
        )?;
        let (tool, source) = (words[0].shown(), &self.source);
        let status = match finished.usage.ending {
            Ending::Status(status) => status,
            Ending::Signal(_, name) | Ending::Exception(_, name) => {
                bail!("{tool} was killed by {name} while it built {source}")
            }
            Ending::Stopped => bail!("{tool} took too much time or memory to build {source}"),
        };
        let stdout = finished.output.unwrap_or_default();
        let said = String::from_utf8_lossy(&finished.stderr) + String::from_utf8_lossy(&stdout);
        // A compiler quotes the program, which may say the same.
        let tells =
            |cause: &&&str| status != 0 && said.contains(*cause) && !self.text.contains(*cause);
        if let Some(cause) = OUT_OF_ROOM.iter().find(tells) {
            bail!("{tool} has no room to build {source}: {cause}");
        }
        // A shell's statuses for a command that is missing, cannot be run or was killed.
        ensure!(
            !matches!(status, 126 | 127 | 137 | 9009),
            "{tool} does not work: {}",
            printable(finished.stderr.trim_ascii())
        );
        Ok(Ran { succeeded: status == 0, stdout, stderr: finished.stderr })
    }
}
