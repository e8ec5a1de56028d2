//! Turns what `--exec` takes into a command that can be run.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail, ensure};

use super::build::{self, Language, ServerPlan};
use super::confinement::{Access, Origin, confine_command_line};
use super::platform::{HABITS, is_executable};
use super::protocol::Environment;
use super::stderr::SourceFile;
use super::{Built, Function, Limits, Shebang};
use crate::system::shell::{self, Unsplittable};
use crate::system::temporary::Temporary;
use crate::text::Name;

/// These say how a source file is built, and one program may have values of its own.
const BUILD_VARIABLES: [&str; 6] = ["CC", "CFLAGS", "CXX", "CXXFLAGS", "PYTHON", "RUSTFLAGS"];

/// A program as `--exec` takes it: a command line, or a source file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exec {
    pub line: OsString,
    /// The folder that its paths are relative to, if that is not the working directory.
    pub folder: Option<PathBuf>,
    pub origin: Origin,
    /// Other source files, which are built with it.
    pub companions: Vec<PathBuf>,
    /// For a line that the user never wrote.
    pub title: Option<String>,
    pub variation: Option<Variation>,
    /// Setting it ends a build that is under way.
    pub is_abandoned: Arc<AtomicBool>,
    /// This builds it in place of the machine's compilers, as a test's scripts are built.
    pub builder: Option<Arc<dyn Builder>>,
}

pub(crate) trait Builder: std::fmt::Debug + Send + Sync {
    fn build(&self, exec: &Exec, limits: Limits) -> Result<Built>;
}

/// Marks one of many edited copies of a program. It is built only in the way that worked for its
/// original and is not cached, and a compiler's complaint about it is given whole.
#[derive(Clone, Debug)]
pub(crate) struct Variation {
    pub(super) fallback: Option<String>,
    pub(super) finish: Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finish {
    /// Quick to build and slow to run.
    Rough,
    /// As a judge builds it.
    Optimised,
}

impl Exec {
    pub fn new(line: impl Into<OsString>) -> Self {
        Self { line: line.into(), ..Self::default() }
    }

    /// What reports call it.
    pub fn name(&self) -> String {
        self.title.clone().unwrap_or_else(|| self.line.spelled())
    }

    /// Whether the two are sure to be built, confined and named alike.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let Self { line, folder, origin, companions, title, variation, is_abandoned: _, builder } =
            self;
        (line, folder, origin, companions, title)
            == (&other.line, &other.folder, &other.origin, &other.companions, &other.title)
            && variation.is_none()
            && other.variation.is_none()
            && builder.is_none()
            && other.builder.is_none()
    }

    pub(super) fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.as_deref().unwrap_or(Path::new("")).join(path)
    }

    pub fn is_one_file(&self) -> bool {
        self.locate(&self.line).is_file() || executable_at(&self.locate(&self.line)).is_some()
    }

    /// Whether it is the name of a program on the `PATH`.
    pub fn is_installed(&self) -> bool {
        find_on_path(&self.line).is_some()
    }

    /// Those of [`BUILD_VARIABLES`] that the line opens with, as a shell would set them.
    pub(super) fn variables(&self) -> Result<Vec<(String, String)>> {
        let assignment = |word: &OsString| {
            let (name, value) = word.to_str()?.split_once('=').filter(|_| !self.is_one_file())?;
            BUILD_VARIABLES.contains(&name).then(|| (name.to_owned(), value.to_owned()))
        };
        Ok(self.all_words()?.iter().map_while(assignment).collect())
    }

    pub(super) fn words(&self) -> Result<Vec<OsString>> {
        let count = self.variables()?.len();
        Ok(self.all_words()?.split_off(count))
    }

    fn all_words(&self) -> Result<Vec<OsString>> {
        // A file whose name has a space or a quote in it needs no second layer of quoting.
        if self.is_one_file() {
            return Ok(vec![self.line.clone()]);
        }
        match shell::split(&self.line) {
            Ok(words) => Ok(words),
            Err(Unsplittable::UnclosedQuote) => {
                bail!("the command has an unclosed quote: {}", self.line.shown())
            }
            Err(Unsplittable::NeedsShell) => {
                let example = if cfg!(windows) { "cmd /c \"...\"" } else { "sh -c '...'" };
                bail!(
                    "mazebench runs no shell, and supplies stdin and stdout itself; use `{example}` if you need one"
                )
            }
        }
    }

    /// Whether confinement holds it whole: it chooses no compiler, and names no file or folder
    /// outside `folder` but for the program that it starts.
    pub fn keeps_to(&self, folder: &Path) -> Result<bool> {
        let (folder, words) = (dunce::canonicalize(folder)?, self.words()?);
        let is_interpreter = words.first().is_some_and(|first| !build::is_source(first.as_ref()));
        let mut named = words[usize::from(is_interpreter)..]
            .iter()
            .filter_map(|word| dunce::canonicalize(self.locate(word)).ok());
        Ok(self.variables()?.is_empty() && named.all(|path| path.starts_with(&folder)))
    }

    /// Whether it names a Python file, with or without an interpreter.
    pub fn is_python(&self) -> bool {
        let is_python = |word: &OsString| build::language_of(word.as_ref()) == Some("Python");
        self.words().unwrap_or_default().iter().any(is_python)
    }

    /// The files that it names, by which two runs can tell that they had the same program.
    pub fn files(&self) -> Vec<PathBuf> {
        let words = self.words().unwrap_or_default();
        words.iter().map(|word| self.locate(word)).filter(|path| path.is_file()).collect()
    }
}

#[derive(Clone, Default)]
pub(super) struct Command {
    pub words: Vec<OsString>,
    /// This is called in place of starting the words.
    pub function: Option<Function>,
    pub environment: Environment,
    pub home: Home,
    /// Present if it is confined.
    pub access: Option<Access>,
    /// Where a confined tool is handed the files of its runs.
    pub exchange: Option<Arc<Temporary>>,
    /// Present if the command was made from a source file.
    pub build_folder: Option<Arc<Temporary>>,
    pub source: Option<Arc<SourceFile>>,
    /// What its runtime takes beyond the program's own memory, which the runtime itself limits.
    pub runtime_memory: u64,
    /// Whether its language has them.
    pub has_sanitizers: bool,
    pub is_sanitized: bool,
    /// How its build differs from the usual one, such as "as C++11".
    pub fallback: Option<String>,
    /// How it could be given warm starts.
    pub server: Option<ServerPlan>,
    /// Whether it is such a server, which is started once and asked for each run.
    pub is_server: bool,
}

/// Where a command runs.
#[derive(Clone, Default)]
pub(super) enum Home {
    #[default]
    WorkingDirectory,
    Folder(PathBuf),
    /// An empty folder of its own.
    Private,
}

pub(super) enum Prepared {
    Command(Box<Command>),
    /// What the compiler said, made printable.
    CompileError(String),
}

pub(super) fn prepare(exec: &Exec, limits: &Limits) -> Result<Prepared> {
    let mut words = exec.words()?;
    let first = words.first().context("the command is empty")?;
    let path = exec.locate(first);
    let home = match &exec.folder {
        Some(folder) => Home::Folder(std::path::absolute(folder)?),
        None => Home::WorkingDirectory,
    };
    let arguments = &words[1..];
    if let Some(language) = Language::of(&path)
        && !runs_by_itself(&path, language, arguments)
    {
        ensure!(
            path.is_file() || !path.exists(),
            "{} is no plain file, which a compiler needs",
            path.shown()
        );
        ensure!(path.is_file(), "cannot find the source file {}", path.shown());
        let mut prepared = build::build(&path, language, exec, limits)?;
        if let Prepared::Command(command) = &mut prepared
            && !arguments.is_empty()
        {
            // Arguments may name the user's files.
            match &mut command.access {
                Some(access) => command.words.extend(access.allow_named(arguments, exec)),
                None => {
                    command.words.extend_from_slice(arguments);
                    command.home = home;
                }
            }
        }
        return Ok(prepared);
    }
    if let Some((name, _)) = exec.variables()?.first() {
        bail!("{name} is for a source file, and {} is none", first.shown());
    }
    words[0] = program_to_run(first, &path)?;
    // An interpreter would report a missing script as the program's own crash.
    let script = words.get(1).filter(|word| is_script_name(word));
    if let Some(script) = script.filter(|script| !exec.locate(script).exists()) {
        bail!("cannot find the script {}", script.shown());
    }
    let mut command = Command { words, home, ..Command::default() };
    if limits.confinement.covers(&exec.origin) {
        confine_command_line(&mut command, exec)?;
    }
    Ok(Prepared::Command(Box::new(command)))
}

fn is_script_name(word: &OsStr) -> bool {
    !word.as_encoded_bytes().starts_with(b"-")
        && Language::of(Path::new(word)).is_some_and(|language| language.is_interpreted)
}

/// Whether a source file is an executable script, whose first line says how to run it. A lone
/// Python file goes to `$PYTHON` all the same.
fn runs_by_itself(path: &Path, language: &Language, arguments: &[OsString]) -> bool {
    let has_interpreter_line = is_executable(path) && !Shebang::of_file(path).words().is_empty();
    let is_lone_python = language.name == "Python" && arguments.is_empty();
    let is_installed = !path.exists() && find_on_path(path.as_os_str()).is_some();
    has_interpreter_line && !is_lone_python || is_installed
}

/// A file in the user's folder comes before one on the `PATH`: `test` is a common name for both.
fn program_to_run(word: &OsStr, path: &Path) -> Result<OsString> {
    let has_folder = Path::new(word).components().count() > 1;
    if let Some(file) = executable_at(path) {
        if let Some(why) = Shebang::of_file(&file).fault() {
            bail!("cannot run {}: {why}", word.shown());
        }
        return Ok(if has_folder { word.to_owned() } else { Path::new(".").join(word).into() });
    }
    if !has_folder && find_on_path(word).is_some() {
        return Ok(word.to_owned());
    }
    ensure!(path.is_file(), "cannot find the program {}", word.shown());
    bail!("cannot run {}: it is not executable. {}", word.shown(), build::advice())
}

/// On Windows, `sol` may mean `sol.exe`.
fn executable_at(path: &Path) -> Option<PathBuf> {
    let with_suffix =
        |suffix: &&str| PathBuf::from([path.as_os_str(), suffix.as_ref()].join(OsStr::new("")));
    [""].iter().chain(HABITS.program_suffixes).map(with_suffix).find(|path| is_executable(path))
}

pub(super) fn find_on_path(program: &OsStr) -> Option<PathBuf> {
    if Path::new(program).components().count() > 1 {
        return executable_at(Path::new(program));
    }
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).find_map(|folder| executable_at(&folder.join(program)))
}
