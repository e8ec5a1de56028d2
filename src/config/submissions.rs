//! The programs that a user names: command lines, files, and folders of files.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::Setup;
use crate::exec::{Built, Exec, Limits, Origin, Program, is_program, is_source, keep_secret};
use crate::report::Expectation;
use crate::system::files::folder_of;
use crate::system::observer::Observer;
use crate::testset::natural_order;
use crate::text::Name;

/// These go with a program, and are none themselves.
const COMPANION_EXTENSIONS: [&str; 7] = ["h", "hpp", "hh", "class", "pyc", "o", "ppu"];
const COMPANION_NAMES: [&str; 5] =
    ["__macosx", "__pycache__", "submissions.yaml", "thumbs.db", "desktop.ini"];

#[derive(Clone)]
pub(crate) struct Submission {
    pub exec: Exec,
    /// Its path under the folder that was given.
    pub name: String,
    pub expected: Option<Expectation>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The user gave its command or its file.
    Named,
    /// It lies among other people's programs.
    AmongOthers,
    /// It is in a folder of its author's, and may use the files beside it.
    InOwnFolder,
    /// It is in no known language.
    Unknown,
}

impl Submission {
    pub fn named(exec: Exec) -> Self {
        Self { name: exec.name(), exec, expected: None, kind: Kind::Named }
    }

    pub fn build(&self, limits: &Limits) -> Result<Built> {
        if self.kind == Kind::Unknown {
            let why = "it is in no known language, and is not executable";
            return Ok(Built::CompileError(why.to_owned()));
        }
        Program::build(&self.exec, limits.clone())
    }
}

impl Setup<'_> {
    /// Fails if one of them must be confined, and cannot be.
    pub fn check_confinement(&self, programs: &[Submission]) -> Result<()> {
        let mut origins = programs.iter().map(|program| &program.exec.origin);
        let unnamed = origins.find(|&origin| *origin != Origin::Named);
        unnamed.map_or(Ok(()), |origin| self.limits.confinement.check(origin, self.observer))
    }
}

/// Every file under `folder`, or under the `submissions` of a Kattis package.
pub(crate) fn in_folder(folder: &Path) -> Result<Vec<Submission>> {
    let own = folder.join("submissions");
    let root = if folder.join("problem.yaml").is_file() && own.is_dir() { &own } else { folder };
    ensure!(root.exists(), "cannot find the programs in {}", root.shown());
    keep_secret(root.is_dir().then_some(root));
    let is_wanted = |found: &DirEntry| found.depth() == 0 || !is_companion(found.path());
    let mut submissions = Vec::new();
    for found in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted) {
        match found {
            Ok(found) if found.file_type().is_file() => {
                submissions.push(found_at(root, found.path()));
            }
            Ok(_) => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            // It gets a row that says why it cannot be run.
            Err(error) if error.depth() > 0 => {
                submissions.extend(error.path().map(|path| found_at(root, path)));
            }
            Err(error) => return Err(error).context("cannot read the programs"),
        }
    }
    ensure!(!submissions.is_empty(), "found no program in {}", root.shown());
    submissions.sort_by(|a, b| natural_order(&a.name, &b.name));
    Ok(submissions)
}

fn is_companion(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().shown().to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    // In a Kattis package, a program may be two scripts.
    let is_build_script = name == "build" && path.with_file_name("run").is_file();
    name.starts_with('.')
        || name.ends_with('~')
        || is_build_script
        || COMPANION_NAMES.contains(&name.as_str())
        || COMPANION_EXTENSIONS.contains(&extension)
}

fn found_at(root: &Path, path: &Path) -> Submission {
    let relative = path.strip_prefix(root).ok().filter(|relative| relative.file_name().is_some());
    let relative = relative.unwrap_or(Path::new(path.file_name().unwrap_or_default()));
    let expectation = |folder: &OsStr| Expectation::of_folder(folder.to_str()?);
    let folders: Vec<&OsStr> = relative.parent().into_iter().flatten().collect();
    let expected = folders.iter().copied().chain(root.file_name()).find_map(expectation);
    let is_in_own_folder = folders.last().is_some_and(|&folder| expectation(folder).is_none());
    let kind = if !is_program(path) {
        Kind::Unknown
    } else if root == path {
        Kind::Named
    } else if is_in_own_folder && has_few_programs(folder_of(path)) {
        Kind::InOwnFolder
    } else {
        Kind::AmongOthers
    };
    let origin = match kind {
        Kind::Named => Origin::Named,
        Kind::InOwnFolder => Origin::OwnFolder(folder_of(path).to_owned()),
        Kind::AmongOthers | Kind::Unknown => Origin::AmongOthers,
    };
    Submission {
        exec: Exec { origin, ..Exec::new(path) },
        name: relative.spelled().replace(std::path::MAIN_SEPARATOR, "/"),
        expected,
        kind,
    }
}

/// A folder with more is taken for a group's, and not for one author's.
fn has_few_programs(folder: &Path) -> bool {
    const MOST: usize = 5;
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter(|file| is_source(&file.path())).nth(MOST).is_none()
}

/// What `--wrong` names. Each is called by its file's name, unless another has that name too.
pub(crate) fn wrong_programs(given: &[Exec], observer: &dyn Observer) -> Result<Vec<Submission>> {
    let mut programs = Vec::new();
    for exec in given {
        let path = Path::new(&exec.line);
        if !path.is_dir() {
            let is_one_word = !exec.name().contains(' ');
            ensure!(
                !is_one_word || exec.is_one_file() || exec.is_installed(),
                "cannot find the program or folder {}",
                path.shown()
            );
            programs.push(Submission::named(exec.clone()));
            continue;
        }
        let before = programs.len();
        for found in in_folder(path)? {
            if found.kind == Kind::Unknown {
                observer.note(&format!("{} is no program", found.exec.line.shown()));
            } else if found.expected != Some(Expectation::Accepted) {
                programs.push(found);
            }
        }
        ensure!(programs.len() > before, "found no wrong program in {}", path.shown());
    }
    let mut seen = std::collections::HashSet::new();
    programs.retain(|program| seen.insert(program.exec.line.clone()));
    let file_name = |program: &Submission| match Path::new(&program.exec.line).file_name() {
        Some(name) if program.exec.is_one_file() => name.spelled(),
        _ => program.exec.name(),
    };
    let names: Vec<String> = programs.iter().map(file_name).collect();
    for (program, name) in programs.iter_mut().zip(&names) {
        let is_unique = names.iter().filter(|&other| other == name).count() == 1;
        program.name = if is_unique { name.clone() } else { program.exec.name() };
    }
    Ok(programs)
}
