//! Which programs are confined, and what a confined program may reach.

mod command_line;
mod environment;
mod installation;
mod secrets;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

pub(super) use self::command_line::confine_command_line;
#[cfg(unix)]
pub(super) use self::environment::is_inherited;
pub(super) use self::installation::installation_of;
pub(crate) use self::secrets::keep_secret;
pub(super) use self::secrets::may_be_granted;
use super::platform::{confinement_gap, system_paths};
use crate::system::observer::Observer;
use crate::text::Name;

pub(super) const REFUSAL_HINT: &str =
    "it is confined to its own files, with no network; see --no-confine";

/// Whether a program or a compiler says that the system refused it something.
pub(super) fn tells_of_refusal(said: &[u8]) -> bool {
    const REFUSALS: [&str; 5] =
        ["ermission denied", "peration not permitted", "AccessDenied", "Access denied", "EACCES"];
    REFUSALS.iter().any(|words| memchr::memmem::find(said, words.as_bytes()).is_some())
}

/// Names what confinement denies to a program with this source or stderr, where the system's own
/// refusal would not explain the failure.
pub(super) fn denied_facility(text: &[u8]) -> Option<&'static str> {
    const FACILITIES: [(&[&str], &str); 2] = [
        (
            &[
                "multiprocessing",
                "ProcessPoolExecutor",
                "sem_open",
                "shm_open",
                "shmget",
                "/dev/shm",
            ],
            "a confined program gets no shared memory or named semaphore, which multiprocessing needs; see --no-confine",
        ),
        (
            &["\"/tmp/", "'/tmp/", "tmpnam"],
            "a confined program may write temporary files only in its own folder; see --no-confine",
        ),
    ];
    let is_named = |word: &&str| memchr::memmem::find(text, word.as_bytes()).is_some();
    FACILITIES.iter().find(|(words, _)| words.iter().any(is_named)).map(|(_, hint)| *hint)
}

/// Which programs are confined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Confinement {
    Nobody,
    /// Those that the user did not name one by one.
    #[default]
    OtherPeople,
    Everybody,
}

/// Where a program came from, which decides what files are its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The user named it, in an option or a description.
    #[default]
    Named,
    /// It lies among other people's programs.
    AmongOthers,
    /// All in this folder is its author's.
    OwnFolder(PathBuf),
    /// It is a package's tool, in this temporary copy of its folder.
    Package(PathBuf),
}

impl Origin {
    /// A folder that holds tests as well is not a program's own.
    pub(super) fn own_folder(&self) -> Option<&Path> {
        match self {
            Self::OwnFolder(folder) | Self::Package(folder) => {
                secrets::under(folder).is_none().then_some(folder)
            }
            Self::Named | Self::AmongOthers => None,
        }
    }
}

impl Confinement {
    pub(super) fn covers(self, origin: &Origin) -> bool {
        self == Self::Everybody || self == Self::OtherPeople && *origin != Origin::Named
    }

    /// For programs that may as well run unconfined where the system cannot confine them.
    pub fn where_possible(self) -> Self {
        if Access::default().check().is_ok() { self } else { Self::Nobody }
    }

    /// For a command to call before it runs anything. It fails if a program of this `origin` must
    /// be confined and cannot be, and warns once of what this system leaves open.
    pub fn check(self, origin: &Origin, observer: &dyn Observer) -> Result<()> {
        static WARNING: Once = Once::new();
        if self.covers(origin) {
            Access::default().check()?;
            if let Some(gap) = confinement_gap()? {
                WARNING.call_once(|| observer.warn(gap));
            }
        }
        Ok(())
    }
}

/// The files and folders that a confined program may use, besides the system's and its streams.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Access {
    pub readable: Vec<OsString>,
    pub writable: Vec<OsString>,
    /// It runs compilers, which look at their own children and set the modes of their files.
    pub is_for_building: bool,
}

impl Access {
    /// Paths that do not exist are passed over.
    pub fn allow_reading(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        add_resolved(&mut self.readable, paths);
    }

    pub fn allow_writing(&mut self, folder: &Path) {
        add_resolved(&mut self.writable, [folder]);
    }

    /// Fails unless this system can hold a program to it, and keep the tests from that program.
    pub fn check(&self) -> Result<()> {
        const WAY_OUT: &str = "--no-confine runs them with all your rights";
        confinement_gap().with_context(|| format!("cannot confine programs here ({WAY_OUT})"))?;
        let granted = self.readable.iter().chain(&self.writable).map(Path::new);
        for folder in system_paths().iter().map(PathBuf::as_path).chain(granted) {
            if let Some(secret) = secrets::under(folder) {
                bail!(
                    "cannot hide {} from programs, since they need to read {}; move it elsewhere, or {WAY_OUT}",
                    secret.shown(),
                    folder.shown()
                );
            }
        }
        Ok(())
    }
}

fn add_resolved(list: &mut Vec<OsString>, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
    for path in paths.into_iter().filter_map(|path| dunce::canonicalize(path).ok()) {
        if !list.iter().any(|granted| path.starts_with(granted)) {
            list.push(path.into());
        }
    }
}
