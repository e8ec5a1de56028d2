//! One launcher and its private folder, kept from run to run.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::command::{Command, Home};
use super::mirror::{anchored, mirror};
use super::platform::{Launcher, memory_file};
use super::protocol::{Allowance, Finished, Order, Usage, sanitizer_options};
use super::{FileIo, Job};
use crate::system::files::folder_of;
use crate::system::temporary::{Temporary, with_access};
use crate::text::Name;

pub(super) struct Workspace {
    // Before the folder, so that nothing runs any more when that is removed.
    launcher: Launcher,
    order: Order,
    /// The files on disk that get the input.
    inputs: Vec<PathBuf>,
    /// A server keeps its stdin and stdout from run to run.
    streams: Option<MemoryStreams>,
    /// Whether stdout is the answer if the output file is never written.
    stdout_serves: bool,
    /// Where the sanitizers write, if the program has them.
    reports: Option<PathBuf>,
    /// All that is in it is removed after each run, but for the way to the program's folder.
    private: Option<PathBuf>,
    /// Those of the program's input and output files.
    file_folders: Vec<PathBuf>,
    home: PathBuf,
    /// Those that came with the last test.
    test_files: Vec<PathBuf>,
    _folder: Temporary,
}

struct MemoryStreams {
    stdin: File,
    stdout: File,
    stdin_gets_input: bool,
}

impl Workspace {
    pub fn new(command: &Command, files: &FileIo) -> Result<Self> {
        let folder = Temporary::folder()?;
        let root = folder.path().join("work");
        let home = root.join(std::iter::repeat_n("in", files.most_steps_up()).collect::<PathBuf>());
        fs::create_dir_all(&home)?;
        let file_folders: Vec<PathBuf> =
            files.names().map(|name| folder_of(&home.join(name)).to_owned()).collect();
        let mut inputs: Vec<PathBuf> = files.input.iter().map(|name| home.join(name)).collect();
        let stdin_gets_input = inputs.is_empty() || files.stdin_serves;
        let (streams, stdin, stdout) = if command.is_server {
            let (stdin, stdin_name) = memory_file()?;
            let (stdout, stdout_name) = memory_file()?;
            (Some(MemoryStreams { stdin, stdout, stdin_gets_input }), stdin_name, stdout_name)
        } else {
            let stdin = folder.path().join("stdin");
            File::create(&stdin)?;
            inputs.extend(stdin_gets_input.then(|| stdin.clone()));
            (None, stdin, folder.path().join("stdout"))
        };
        let answer = files.output.as_ref().map_or(stdout.clone(), |name| home.join(name));

        let mut environment = command.environment.clone();
        let mut access = command.access.clone();
        if let Some(access) = &mut access {
            access.allow_writing(&root);
            environment.insert(0, ("TMPDIR".into(), Some(home.clone().into())));
        }
        let users_folder = match &command.home {
            Home::WorkingDirectory => Some(Path::new(".")),
            Home::Folder(folder) => Some(folder.as_path()),
            Home::Private => None,
        };
        // A command line stays where its user is, unless it needs the files to itself.
        let (words, working_folder) = match users_folder {
            Some(folder) if files.is_used() => {
                let folder = std::path::absolute(folder)?;
                mirror(&folder, &home, files)
                    .context("cannot fill the program's private folder")?;
                (anchored(&command.words, &folder), home.clone())
            }
            Some(folder) => (command.words.clone(), folder.to_owned()),
            None => (command.words.clone(), home.clone()),
        };
        // A program may have sent its stderr elsewhere.
        let reports = command.is_sanitized.then(|| folder.path().join("reports"));
        if let Some(reports) = &reports {
            fs::create_dir(reports)?;
            if let Some(access) = &mut access {
                access.allow_writing(reports);
            }
            for options in sanitizer_options(&mut environment) {
                options.extend([
                    OsStr::new(":log_path=\""),
                    reports.join("log").as_os_str(),
                    OsStr::new("\""),
                ]);
            }
        }
        let leftovers = command
            .build_folder
            .iter()
            .chain(&command.exchange)
            .map(AsRef::as_ref)
            .chain([&folder]);
        let order = Order {
            words,
            arguments: Vec::new(),
            is_warm: command.is_server,
            environment,
            folder: working_folder.into(),
            stdin: stdin.into(),
            stdout: stdout.into(),
            answer: answer.into(),
            stderr: folder.path().join("stderr").into(),
            allowance: Allowance::default(),
            access,
            leftovers: leftovers.map(|folder| folder.path().into()).collect(),
        };
        let workspace = Self {
            launcher: Launcher::start()?,
            order,
            inputs,
            streams,
            stdout_serves: files.stdout_serves,
            reports,
            private: users_folder.is_none().then_some(root),
            file_folders,
            home,
            test_files: Vec::new(),
            _folder: folder,
        };
        // A copy of the user's own output file must not pass for the program's.
        workspace.clear()?;
        Ok(workspace)
    }

    /// Has the launcher remove one more temporary folder if mazebench is killed.
    pub fn answer_for(&mut self, folder: &Path) {
        self.order.leftovers.push(folder.into());
    }

    /// Removes what a run has left, which would otherwise keep the disk full for other programs.
    fn clear(&self) -> io::Result<()> {
        if let Some(root) = &self.private {
            empty_around(root, Path::new(&self.order.folder))?;
        }
        // New files each time: nothing stale is read, and rewriting one makes ext4 flush it.
        let Order { stdout, answer, .. } = &self.order;
        let outputs =
            [self.streams.is_none().then_some(stdout), (answer != stdout).then_some(answer)];
        let outputs = outputs.into_iter().flatten().map(Path::new);
        for stale in self.inputs.iter().map(PathBuf::as_path).chain(outputs) {
            let _ = fs::remove_file(stale);
        }
        Ok(())
    }

    fn supply(&self, input: &[u8]) -> io::Result<()> {
        self.file_folders.iter().try_for_each(fs::create_dir_all)?;
        for path in &self.inputs {
            fs::write(path, input)?;
        }
        if let Some(streams) = self.streams.as_ref().filter(|streams| streams.stdin_gets_input) {
            let mut stdin = &streams.stdin;
            stdin.rewind()?;
            stdin.write_all(input)?;
            stdin.set_len(input.len() as u64)?;
        }
        Ok(())
    }

    fn supply_files(&mut self, files: &[(PathBuf, Vec<u8>)]) -> io::Result<()> {
        let earlier = std::mem::take(&mut self.test_files);
        self.test_files.extend(files.iter().map(|(name, _)| self.home.join(name)));
        // One of the same name may be a link to the user's.
        for stale in earlier.iter().chain(&self.test_files) {
            let _ = fs::remove_file(stale);
        }
        for (path, (_, bytes)) in self.test_files.iter().zip(files) {
            fs::create_dir_all(folder_of(path))?;
            fs::write(path, bytes)?;
        }
        Ok(())
    }

    pub fn run(&mut self, job: Job, allowance: Allowance) -> Result<Finished> {
        self.supply(job.input).context("cannot write the program's input")?;
        self.supply_files(job.files).context("cannot write the test's files")?;
        if let Some(folder) = job.feedback_folder {
            empty_around(folder, folder).context("cannot empty the checker's folder")?;
        }
        self.order.arguments = job.arguments.to_vec();
        self.order.allowance = allowance;
        let reply = self.launcher.run(&self.order, job.stop)?;
        let program = self.order.program();
        let usage = reply.map_err(|why| anyhow!("cannot run {}: {why}", program.shown()))?;
        let output = self.read_output(&usage, allowance)?;
        let mut stderr = usage.stderr.text(Path::new(&self.order.stderr))?;
        for report in self.reports.iter().flat_map(fs::read_dir).flatten() {
            let path = report?.path();
            stderr.extend(fs::read(&path)?);
            fs::remove_file(path)?;
        }
        self.clear().context("cannot empty the program's folder")?;
        Ok(Finished { usage, output, stderr })
    }

    fn read_output(&self, usage: &Usage, allowance: Allowance) -> Result<Option<Vec<u8>>> {
        const FLOOD_SAMPLE: u64 = 4096;
        let Order { answer, stdout, .. } = &self.order;
        let (path, length) = if answer != stdout && Path::new(answer).is_file() {
            (answer, usage.output)
        } else if answer == stdout || self.stdout_serves && usage.stdout_length > 0 {
            (stdout, usage.stdout_length)
        } else {
            return Ok(None);
        };
        // Of a flood, the start is enough to show what it was.
        let length =
            if usage.output > allowance.output { length.min(FLOOD_SAMPLE) } else { length };
        let mut output = Vec::with_capacity(length as usize + 1);
        let read = match self.streams.as_ref().filter(|_| path == stdout) {
            Some(streams) => {
                output.resize(length as usize, 0);
                let mut stdout = &streams.stdout;
                stdout.rewind().and_then(|()| stdout.read_exact(&mut output))
            }
            None => with_access(Path::new(path), || File::open(path))
                .and_then(|file| file.take(length).read_to_end(&mut output))
                .map(drop),
        };
        read.context("cannot read the program's output")?;
        Ok(Some(output))
    }
}

/// Empties `folder` and `kept`, which is at or under it. A server is still at work in `kept`.
fn empty_around(folder: &Path, kept: &Path) -> io::Result<()> {
    for entry in with_access(folder, || fs::read_dir(folder))? {
        let (path, is_folder) =
            entry.and_then(|entry| Ok((entry.path(), entry.file_type()?.is_dir())))?;
        match is_folder {
            true if kept.starts_with(&path) => empty_around(&path, kept)?,
            true => with_access(folder, || fs::remove_dir_all(&path))?,
            false => with_access(folder, || fs::remove_file(&path))?,
        }
    }
    Ok(())
}
