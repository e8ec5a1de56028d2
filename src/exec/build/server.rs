//! Builds the server that gives a program its warm starts. The servers' sources are in `servers`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::recipe::{BuildCommand, Reads, Recipe, Site, words};
use super::toolchain::Toolchain;
use super::{Language, first_that_builds};
use crate::exec::command::{Command, Prepared};
use crate::exec::platform::HABITS;
use crate::exec::protocol::sanitizer_options;
use crate::exec::{Confinement, Exec, Limits, Start};
use crate::system::temporary::Temporary;

const PRELOADED_C: &str = include_str!("servers/preloaded.c");
const FORK_PY: &str = include_str!("servers/fork.py");
const WARM_SERVER_JAVA: &str = include_str!("servers/WarmServer.java");

/// A Java command ends with the folder of classes and the main class.
const CLASS_WORDS: usize = 2;

/// How a program can be given a server.
#[derive(Clone)]
pub(in crate::exec) enum ServerPlan {
    /// The server is preloaded. A static link would fork sooner, but it lays memory out in another
    /// way, in which an index past the end of a global array does not crash.
    Compiled,
    /// The command's first words are the interpreter's.
    Python { interpreter_words: usize },
    /// The command's first words are the virtual machine's, up to the folder of classes.
    Java { machine_words: usize },
}

impl ServerPlan {
    /// A few runs should not pay for a server. These take about as long as one from the cache does.
    pub fn runs_before_building(&self) -> u64 {
        match self {
            Self::Python { .. } => 1,
            Self::Compiled | Self::Java { .. } => 4,
        }
    }

    pub fn takes_batches(&self) -> bool {
        !matches!(self, Self::Java { .. })
    }

    pub fn build(&self, program: &Command, limits: &Limits) -> Result<Command> {
        let folder = Temporary::folder()?;
        // The server's source is our own, so its compiler is not confined.
        let limits =
            &Limits { confinement: Confinement::Nobody, sanitize: false, ..limits.clone() };
        let mut server = Command {
            environment: program.environment.clone(),
            home: program.home.clone(),
            access: program.access.clone(),
            exchange: program.exchange.clone(),
            runtime_memory: program.runtime_memory,
            is_server: true,
            ..Command::default()
        };
        if limits.start == Start::Copied {
            server.environment.push(("MAZEBENCH_FORKS".into(), Some("1".into())));
        }
        let replaced_words = match self {
            Self::Compiled => {
                let library = build_library(folder.path(), limits)?;
                server.environment.push(("LD_PRELOAD".into(), Some(library.into())));
                // The address sanitizer otherwise insists on being the first library.
                for options in sanitizer_options(&mut server.environment) {
                    options.push(":verify_asan_link_order=0");
                }
                // Otherwise each run would look every function up again.
                server.environment.push(("LD_BIND_NOW".into(), Some("1".into())));
                server.build_folder = Some(Arc::new(folder));
                0
            }
            Self::Python { interpreter_words } => {
                let script = saved(folder.path(), "fork.py", FORK_PY)?;
                server.words = program.words[..*interpreter_words].to_vec();
                server.words.push(script.into());
                server.build_folder = Some(Arc::new(folder));
                *interpreter_words
            }
            Self::Java { machine_words } => {
                let source = saved(folder.path(), "WarmServer.java", WARM_SERVER_JAVA)?;
                let java = Language::of(&source).context("Java is a language")?;
                let Prepared::Command(built) =
                    super::build(&source, java, &Exec::default(), limits)?
                else {
                    bail!("the server does not build");
                };
                server.words = program.words[..*machine_words].to_vec();
                server.words.extend_from_slice(&built.words[built.words.len() - CLASS_WORDS..]);
                server.build_folder = built.build_folder;
                *machine_words
            }
        };
        server.words.extend_from_slice(&program.words[replaced_words..]);
        if let Some(access) = &mut server.access {
            access.allow_reading(server.build_folder.iter().map(|folder| folder.path()));
        }
        Ok(server)
    }
}

fn saved(folder: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    fs::write(&path, text)?;
    Ok(path)
}

fn build_library(folder: &Path, limits: &Limits) -> Result<PathBuf> {
    ensure!(std::env::var_os("LD_PRELOAD").is_none(), "the user preloads a library");
    let site =
        Site::new(&saved(folder, "preloaded.c", PRELOADED_C)?, folder, &Exec::default(), limits)?;
    // The loader takes a space or a colon for the end of the library's name.
    let name = site.binary().into_os_string().into_encoded_bytes();
    ensure!(!name.contains(&b' ') && !name.contains(&b':'), "the library cannot be named");
    let compiler = site.words_of("CC", HABITS.c_compilers)?;
    let flags = words!["-O2", "-w", "-shared", "-fPIC", site.source, "-o", site.binary()];
    let recipe = Recipe {
        version: [compiler.clone(), words!["--version"]].concat(),
        attempts: vec![BuildCommand::new([compiler, flags].concat(), Reads::NothingElse)],
        ..Recipe::default()
    };
    let built = first_that_builds(&recipe, &site, &mut Toolchain::new(&site))?;
    ensure!(built.is_ok(), "the server does not build");
    Ok(site.binary())
}
