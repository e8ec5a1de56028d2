//! Builds the server that gives a program its warm starts. The servers' sources are in `servers`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::recipe::{Attempt, Reads, Recipe, Site, Words, words, words_of};
use super::toolchain::Toolchain;
use super::{Language, first_that_builds};
use crate::exec::Limits;
use crate::exec::command::{Command, Prepared};
use crate::system::temporary::Temporary;

const FORK_C: &str = include_str!("servers/fork.c");
const FORK_PY: &str = include_str!("servers/fork.py");
const WARM_SERVER_JAVA: &str = include_str!("servers/WarmServer.java");

/// How a program can be given a server.
#[derive(Clone)]
pub(in crate::exec) enum ServerPlan {
    /// The server is preloaded, unless the program can be linked again with it.
    Compiled(Option<Relink>),
    /// The command's first words are the interpreter's.
    Python { interpreter_words: usize },
    /// The command's first words are the virtual machine's, up to the folder of classes.
    Java { machine_words: usize },
}

/// A program that is linked statically has far less for a fork to copy.
#[derive(Clone)]
pub(in crate::exec) struct Relink {
    /// With the user's flags.
    pub(super) compiler: Words,
    /// As `-x` takes it.
    pub(super) language: &'static str,
    pub(super) object: PathBuf,
}

impl ServerPlan {
    /// A short search should not pay for a build. These runs take about as long as one does.
    pub fn runs_before_building(&self) -> u64 {
        match self {
            Self::Compiled(_) => 64,
            Self::Python { .. } => 0,
            Self::Java { .. } => 4,
        }
    }

    pub fn build(&self, program: &Command, limits: &Limits) -> Result<Command> {
        let folder = Temporary::folder()?;
        let mut server = Command {
            environment: program.environment.clone(),
            home: program.home.clone(),
            runtime_memory: program.runtime_memory,
            is_server: true,
            ..Command::default()
        };
        let replaced_words = match self {
            Self::Compiled(relink) => {
                let linked =
                    relink.as_ref().and_then(|relink| relink.link(folder.path(), limits).ok());
                server.words = match linked {
                    Some(binary) => words![binary],
                    None => {
                        let library = build_library(folder.path(), limits)?;
                        server.environment.push(("LD_PRELOAD".into(), Some(library.into())));
                        // Otherwise each run would look every function up again.
                        server.environment.push(("LD_BIND_NOW".into(), Some("1".into())));
                        words![program.words[0]]
                    }
                };
                server.build_folder = Some(folder);
                1
            }
            Self::Python { interpreter_words } => {
                let script = saved(folder.path(), "fork.py", FORK_PY)?;
                server.words = program.words[..*interpreter_words].to_vec();
                server.words.push(script.into());
                server.build_folder = Some(folder);
                *interpreter_words
            }
            Self::Java { machine_words } => {
                let source = saved(folder.path(), "WarmServer.java", WARM_SERVER_JAVA)?;
                let java = Language::of(&source).context("Java is a language")?;
                let Prepared::Command(built) = super::build(&source, java, limits)? else {
                    bail!("the server does not build");
                };
                server.words = built.words;
                server.build_folder = built.build_folder;
                *machine_words
            }
        };
        server.words.extend_from_slice(&program.words[replaced_words..]);
        Ok(server)
    }
}

fn saved(folder: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    fs::write(&path, text)?;
    Ok(path)
}

/// Its name tells the cache which text it has.
fn saved_fork_server(folder: &Path) -> Result<PathBuf> {
    saved(folder, &format!("fork-{:x}.c", xxh3_64(FORK_C.as_bytes())), FORK_C)
}

impl Relink {
    fn link(&self, folder: &Path, limits: &Limits) -> Result<PathBuf> {
        let object = folder.join("program.o");
        fs::copy(&self.object, &object)?;
        let mut link = self.compiler.clone();
        link.extend(words!["-O2", "-w", "-static", "-s", "-x", self.language]);
        link.extend(words![saved_fork_server(folder)?, "-x", "none", object, "-lm"]);
        build_cached(&object, link, folder, limits)
    }
}

fn build_library(folder: &Path, limits: &Limits) -> Result<PathBuf> {
    ensure!(std::env::var_os("LD_PRELOAD").is_none(), "the user preloads a library");
    let source = saved_fork_server(folder)?;
    let build = [words_of("CC", "cc")?, words!["-O2", "-w", "-shared", "-fPIC", source]].concat();
    build_cached(&source, build, folder, limits)
}

/// Runs `build`, which reads `source`, unless the cache has what it makes.
fn build_cached(source: &Path, build: Words, folder: &Path, limits: &Limits) -> Result<PathBuf> {
    let site = Site::new(source, folder, limits)?;
    let recipe = Recipe {
        version: Some(words![build[0], "--version"]),
        attempts: vec![Attempt::new(
            [build, words!["-o", site.binary()]].concat(),
            Reads::NothingElse,
        )],
        ..Recipe::default()
    };
    let built = first_that_builds(&recipe, &site, &mut Toolchain::new(source, folder)?)?;
    ensure!(built.is_ok(), "the server does not build");
    Ok(site.binary())
}
