//! How one source file is built and run.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};

use super::ServerPlan;
use crate::exec::command::find_on_path;
use crate::exec::protocol::Environment;
use crate::exec::{Exec, Finish, Limits, Origin, Variation};
use crate::system::shell;
use crate::text::{Name, decoded};

/// The folder in `scratch` for copies of the source file.
const COPIES: &str = "source";

pub(super) type Words = Vec<OsString>;

/// Words of any types that can be arguments.
macro_rules! words {
    ($($word:expr),* $(,)?) => { Vec::from([$(std::ffi::OsString::from(&$word)),*]) };
}
pub(super) use words;

/// With it, the user's language changes neither a program's numbers nor a compiler's messages.
pub(super) fn judges_locale() -> Environment {
    let locale = if cfg!(target_vendor = "apple") { "en_US.UTF-8" } else { "C.UTF-8" };
    [vec![("LC_ALL".into(), Some(locale.into()))], without(&["LANGUAGE"])].concat()
}

pub(super) fn without(variables: &[&str]) -> Environment {
    variables.iter().map(|name| (name.into(), None)).collect()
}

/// Splits a compiler's flag from the path that is joined to it. Any other word is all path.
pub(super) fn flag_and_path(word: &OsString) -> (&'static str, &Path) {
    const JOINED: [&str; 8] =
        ["-I", "-L", "-B", "-isystem", "-iquote", "-idirafter", "--sysroot=", "@"];
    let split = |flag: &&'static str| Some((*flag, Path::new(word.to_str()?.strip_prefix(flag)?)));
    JOINED.iter().find_map(split).unwrap_or(("", Path::new(word)))
}

/// Makes the path in a word absolute, since a confined compiler does not start in the user's folder.
fn anchored(word: &OsString) -> OsString {
    let (flag, path) = flag_and_path(word);
    match std::path::absolute(path) {
        Ok(whole) if whole.exists() => [flag.as_ref(), whole.as_os_str()].join(OsStr::new("")),
        _ => word.clone(),
    }
}

/// A source file, and the folders in which it is built.
pub(super) struct Site<'a> {
    /// An absolute path.
    pub source: PathBuf,
    pub text: Vec<u8>,
    /// For messages.
    pub name: String,
    /// A temporary folder that the user does not know of.
    pub unpacked_in: Option<PathBuf>,
    pub companions: Vec<PathBuf>,
    /// For whatever the build needs and the program does not.
    pub scratch: PathBuf,
    /// For all that the program needs.
    pub output: PathBuf,
    pub limits: &'a Limits,
    pub is_confined: bool,
    /// The files beside it are not its own, so it is built from a copy.
    pub is_alone: bool,
    /// Its author's folder, if it came in one.
    pub own_folder: Option<PathBuf>,
    pub variation: Option<Variation>,
    pub is_abandoned: Arc<AtomicBool>,
    variables: Vec<(String, String)>,
}

impl<'a> Site<'a> {
    pub fn new(source: &Path, scratch: &Path, exec: &Exec, limits: &'a Limits) -> Result<Self> {
        let origin = &exec.origin;
        let unpacked_in = exec.folder.clone().filter(|_| exec.title.is_some());
        let output = scratch.join("built");
        std::fs::create_dir_all(&output)?;
        std::fs::create_dir(scratch.join(COPIES))?;
        let is_confined = limits.confinement.covers(origin);
        let own_folder = origin.own_folder().map(std::path::absolute).transpose()?;
        Ok(Self {
            is_confined,
            is_alone: own_folder.is_none() && (is_confined || *origin != Origin::Named),
            own_folder,
            variation: exec.variation.clone(),
            is_abandoned: Arc::clone(&exec.is_abandoned),
            variables: exec.variables()?,
            name: unpacked_in
                .as_ref()
                .and_then(|folder| source.strip_prefix(folder).ok())
                .unwrap_or(source)
                .shown(),
            unpacked_in,
            companions: (exec.companions.iter())
                .map(|path| std::path::absolute(exec.locate(path)))
                .collect::<Result<_, _>>()?,
            source: std::path::absolute(source)?,
            text: std::fs::read(source)
                .with_context(|| format!("cannot read {}", source.shown()))?,
            scratch: scratch.to_owned(),
            output,
            limits,
        })
    }

    /// The value that this program has of its own for a variable.
    pub fn own_value(&self, variable: &str) -> Option<OsString> {
        self.variables.iter().rfind(|(name, _)| name == variable).map(|(_, value)| value.into())
    }

    /// The words of a variable, as `make` would pass them on. If it is not set, they are the first
    /// of the `usual` programs that is installed.
    pub fn words_of(&self, variable: &str, usual: &[&str]) -> Result<Words> {
        let value = self.own_value(variable).or_else(|| std::env::var_os(variable));
        let Some(value) = value.filter(|value| !value.shown().trim().is_empty()) else {
            let installed = usual.iter().find(|name| find_on_path(name.as_ref()).is_some());
            return Ok(installed.or(usual.first()).map(OsString::from).into_iter().collect());
        };
        let words = match Path::new(&value).is_file() {
            true => vec![value],
            false => shell::split(&value)
                .ok()
                .with_context(|| format!("{variable} has an unclosed quote, or needs a shell"))?,
        };
        Ok(if self.is_confined { words.iter().map(anchored).collect() } else { words })
    }

    pub fn is_rough(&self) -> bool {
        self.variation.as_ref().is_some_and(|variation| variation.finish == Finish::Rough)
    }

    pub fn temporary_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.unpacked_in.iter().chain([&self.scratch])
    }

    pub fn binary(&self) -> PathBuf {
        self.output.join("program").with_extension(std::env::consts::EXE_EXTENSION)
    }

    /// The text in UTF-8, whatever its comments were saved in.
    pub fn utf8_text(&self) -> String {
        String::from_utf8_lossy(&decoded(&self.text)).into_owned()
    }

    /// For a compiler that is particular about a file's name or encoding.
    pub fn copy_as(&self, name: &str) -> Result<PathBuf> {
        self.save(name, self.utf8_text().as_bytes())
    }

    /// Copies of the companions, under the names that `name` gives for a text and a stem.
    pub fn copy_companions(&self, name: impl Fn(&str, &str) -> String) -> Result<Words> {
        let copy = |path: &PathBuf| {
            let text = String::from_utf8_lossy(&decoded(&std::fs::read(path)?)).into_owned();
            let name = name(&text, &path.file_stem().unwrap_or_default().to_string_lossy());
            // Two packages may have files of one name.
            let folder = path
                .parent()
                .and_then(Path::file_name)
                .filter(|_| self.folder_of_copies().join(&name).exists());
            let folder = self.folder_of_copies().join(folder.unwrap_or_default());
            std::fs::create_dir_all(&folder)?;
            Ok(self.save(folder.join(name), text.as_bytes())?.into())
        };
        self.companions.iter().map(copy).collect()
    }

    pub fn copy_unchanged(&self, name: &str) -> Result<PathBuf> {
        self.save(name, &self.text)
    }

    pub fn folder_of_copies(&self) -> PathBuf {
        self.scratch.join(COPIES)
    }

    /// Writes a file beside the copies.
    pub fn save(&self, name: impl AsRef<Path>, text: &[u8]) -> Result<PathBuf> {
        let copy = self.folder_of_copies().join(name);
        std::fs::write(&copy, text).context("cannot copy the source file")?;
        Ok(copy)
    }

    /// A copy called `name`, if the file must be kept from its neighbours, or if its path is not
    /// UTF-8, which some tools cannot take.
    pub fn copy_if_needed(&self, name: &str) -> Result<Option<PathBuf>> {
        let is_needed = self.is_alone || self.source.to_str().is_none();
        is_needed.then(|| self.copy_unchanged(name)).transpose()
    }
}

#[derive(Default)]
pub(super) struct Recipe {
    /// The first that succeeds counts.
    pub attempts: Vec<BuildCommand>,
    /// Prints the toolchain's version, and so shows that it works.
    pub version: Words,
    /// What is compiled in place of the user's file.
    pub copy: Option<PathBuf>,
    pub run: Words,
    pub environment: Environment,
    pub runtime_memory: u64,
    pub server: Option<ServerPlan>,
}

pub(super) struct BuildCommand {
    pub words: Words,
    pub reads: Reads,
    /// How it differs from the usual build, such as "as C++11".
    pub fallback: Option<String>,
    /// The library's headers may be precompiled for it, by this compiler with these flags.
    pub precompiler: Option<Words>,
}

impl BuildCommand {
    pub fn new(words: Words, reads: Reads) -> Self {
        Self { words, reads, fallback: None, precompiler: None }
    }

    pub fn only(self, how: impl Into<String>) -> Self {
        Self { fallback: Some(how.into()), ..self }
    }
}

/// What a compiler reads besides the source file.
pub(super) enum Reads {
    NothingElse,
    /// Only headers that are installed. The build itself lists them in this makefile.
    Installed(PathBuf),
    /// All that this command prints.
    Preprocessed(Words),
    /// The files in the makefile that this command prints.
    Listed(Words),
    /// So the build is never cached.
    Unknown,
}
