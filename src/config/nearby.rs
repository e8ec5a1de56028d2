//! Finds the problem where contestants' tools leave it, for a command that was given none.
//!
//! | Tool | Files for `sol.cpp` |
//! |---|---|
//! | oj, atcoder-cli | `test/sample-1.in`, `tests/sample-1.in` |
//! | cf-tool, atcoder-tools | `in1.txt`, `in_1.txt` |
//! | cph | `.cph/.sol.cpp_HASH.prob` |
//! | CP Editor | `sol_1.in` |
//! | CompetiTest | `sol_input0.txt`, `sol.testcases` |

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Choices;
use super::choose::{DESCRIPTION_FILE, has_description_here};
use super::registry::Registry;
use super::samples::read_stored;
use crate::exec::{Exec, is_source};
use crate::statement::Statement;
use crate::system::files::{self, folder_of};
use crate::system::observer::Observer;
use crate::testset::{natural_order, tests_right_in};
use crate::text::Name;

const PAGE_NAMES: [&str; 3] = ["statement", "problem", "page"];
const PAGE_EXTENSIONS: [&str; 7] = ["txt", "text", "md", "markdown", "html", "htm", "tex"];
const SAMPLE_FOLDERS: [&str; 4] = ["test", "tests", "sample", "samples"];
const CPH_FOLDER: &str = ".cph";
const MAX_LISTED: usize = 6;

/// How surely some files are the samples of this problem. The surest come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// They are named after one of the programs.
    Own,
    /// They are a folder of tests, or are numbered, or are called samples.
    Usual,
    /// They look like a user's own scratch files.
    Scratch,
    /// They are another program's, or their answer may be a wrong program's output and no reference could tell.
    Doubtful,
}

/// The files of each set of samples, by its claim and what its names have in common.
type SampleSets = BTreeMap<(Claim, String), Vec<PathBuf>>;

impl Choices {
    /// Whether neither the options nor `./problem.toml` give the problem.
    fn lacks_problem(&self) -> bool {
        let is_given =
            self.puzzle.is_some() || self.flags.generator.is_some() || self.has_only_samples();
        !is_given && !has_description_here()
    }

    /// Takes the problem from beside the first of `programs`, or else from the working folder.
    pub fn look_for_problem(
        &mut self,
        programs: &[Exec],
        registry: &Registry,
        observer: &dyn Observer,
    ) -> Result<()> {
        let Some(first) = programs.first().filter(|_| self.lacks_problem()) else { return Ok(()) };
        let description = file_of(first).map(|file| file.with_file_name(DESCRIPTION_FILE));
        if let Some(description) = description.filter(|path| path.is_file()) {
            observer.note(&format!("using {}", description.shown()));
            self.puzzle = Some(description);
            return Ok(());
        }
        ensure!(
            self.look_for_samples(programs, observer)?,
            "{} needs a problem, and no sample or statement is beside it.\n\
            Save the judge's page as statement.txt, or a sample input as sample.in.\n\
            For a built-in puzzle, give --puzzle {}.",
            first.name().shown(),
            registry.names().join("|")
        );
        Ok(())
    }

    /// Takes a statement and samples from the same places, and says whether there were any.
    pub fn look_for_samples(&mut self, programs: &[Exec], observer: &dyn Observer) -> Result<bool> {
        let all: Vec<&Exec> = programs.iter().chain(&self.flags.reference).collect();
        // A mistyped name is what is missing then, and not the samples.
        for exec in &all {
            let is_source_file = is_source(Path::new(&exec.line)) && !exec.name().contains(' ');
            ensure!(
                !is_source_file || exec.is_one_file() || exec.is_installed(),
                "cannot find the source file {}",
                exec.line.shown()
            );
        }
        let sources: Vec<PathBuf> = all.into_iter().filter_map(file_of).collect();
        let beside = sources.first().and_then(|source| source.parent());
        for folder in beside.into_iter().chain([Path::new("")]) {
            let place = Place {
                folder,
                files: files_in(folder),
                sources: &sources,
                has_reference: self.flags.reference.is_some(),
                takes_any_programs: programs.is_empty(),
            };
            let statement = place.statement()?;
            let samples = place.samples(statement.is_some())?;
            if statement.is_none() && samples.is_empty() {
                continue;
            }
            let taken: Vec<String> =
                statement.iter().map(Name::shown).chain(in_brief(&samples)).collect();
            observer.note(&format!("using {}", taken.join(" and ")));
            (self.flags.statement, self.flags.samples) = (statement, samples);
            return Ok(true);
        }
        Ok(false)
    }
}

/// The source file that a command line names, or else its first file.
fn file_of(exec: &Exec) -> Option<PathBuf> {
    exec.files().into_iter().min_by_key(|file| !is_source(file))
}

/// The empty path stands for the working folder, so that names stay short.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let found = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = found.map(|found| folder.join(found.file_name())).collect();
    files.retain(|path| path.is_file());
    files.sort_by(|a, b| natural_order(&a.shown(), &b.shown()));
    files
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().shown()
}

fn in_brief(paths: &[PathBuf]) -> Option<String> {
    Some(match paths {
        [] => return None,
        [only] if folder_of(only).ends_with(CPH_FOLDER) => {
            format!("the samples in {}", folder_of(only).join("").shown())
        }
        [only] if only.is_dir() => format!("the samples in {}", only.join("").shown()),
        [only] => only.shown(),
        [first, .., last] => format!("the samples {} to {}", first.shown(), last.shown()),
    })
}

fn listed(names: impl Iterator<Item = String>) -> String {
    let names: Vec<String> = names.collect();
    let more = if names.len() > MAX_LISTED { "\n  …" } else { "" };
    names.iter().take(MAX_LISTED).map(|name| format!("\n  {name}")).collect::<String>() + more
}

/// One folder in which to look.
struct Place<'a> {
    folder: &'a Path,
    files: Vec<PathBuf>,
    /// Those of the programs and of the reference.
    sources: &'a [PathBuf],
    has_reference: bool,
    /// No program is under test, so the samples of any may be meant.
    takes_any_programs: bool,
}

impl Place<'_> {
    fn statement(&self) -> Result<Option<PathBuf>> {
        let is_page = |path: &&PathBuf| {
            let extension = path.extension().unwrap_or_default().shown().to_lowercase();
            PAGE_NAMES.contains(&&*stem(path).to_lowercase())
                && PAGE_EXTENSIONS.contains(&&*extension)
        };
        let pages: Vec<&PathBuf> = self.files.iter().filter(is_page).collect();
        let choices = pages.iter().map(|page| format!("--statement {}", page.shown()));
        ensure!(
            pages.len() <= 1,
            "it is unclear which is the statement; give one of these:{}",
            listed(choices)
        );
        Ok(pages.first().copied().cloned())
    }

    /// A statement has samples of its own, so beside one nothing unclear is needed.
    fn samples(&self, has_statement: bool) -> Result<Vec<PathBuf>> {
        let mut sets = SampleSets::new();
        self.add_stored(&mut sets)?;
        self.add_loose(&mut sets);
        for folder in SAMPLE_FOLDERS.map(|name| self.folder.join(name)) {
            if !tests_right_in(&folder).is_empty() {
                sets.insert((Claim::Usual, format!("{}/", folder.shown())), vec![folder]);
            }
        }
        let Some(&(best, _)) = sets.keys().next() else { return Ok(Vec::new()) };
        sets.retain(|(claim, _), _| *claim == best);
        match best {
            Claim::Scratch | Claim::Doubtful if has_statement => Ok(Vec::new()),
            Claim::Own | Claim::Usual | Claim::Scratch if sets.len() == 1 => {
                Ok(sets.into_values().flatten().collect())
            }
            _ if has_statement => Ok(Vec::new()),
            _ => {
                let option = |path: &PathBuf| format!("--sample {}", path.shown());
                let options =
                    |set: &Vec<PathBuf>| Vec::from_iter(set.iter().take(2).map(option)).join(" ");
                bail!(
                    "it is unclear which samples are this problem's; give one of these, or your own:{}",
                    listed(sets.values().map(options))
                )
            }
        }
    }

    /// The claim and the set of a file whose `name` starts with that of a source file here.
    fn by_owner(&self, name: &str) -> Option<(Claim, String)> {
        let is_named_after = |stem: &String| {
            let runs_on = |next: char| {
                next.is_alphabetic() || next.is_numeric() && stem.ends_with(char::is_numeric)
            };
            name.strip_prefix(stem.as_str()).is_some_and(|rest| !rest.starts_with(runs_on))
        };
        let all = self.files.iter().filter(|file| is_source(file)).chain(self.sources);
        let owner = all.map(|file| stem(file)).filter(is_named_after).max_by_key(String::len)?;
        Some(match self.sources.iter().any(|source| stem(source) == owner) {
            true => (Claim::Own, String::new()),
            false if self.takes_any_programs => (Claim::Usual, owner),
            false => (Claim::Doubtful, owner),
        })
    }

    fn add_stored(&self, sets: &mut SampleSets) -> Result<()> {
        let mut of_cph = Vec::new();
        for path in self.files.iter().cloned().chain(files_in(&self.folder.join(CPH_FOLDER))) {
            let name = path.file_name().unwrap_or_default().shown();
            let owner = self.by_owner(name.trim_start_matches('.'));
            let is_page = PAGE_NAMES.contains(&&*stem(&path).to_lowercase());
            let set = owner.or(is_page.then(|| (Claim::Usual, name.clone())));
            let Some(set) = set.filter(|_| Statement::may_be_stored_in(&path)) else { continue };
            let stored = match read_stored(&path) {
                Err(_) if set.0 == Claim::Doubtful => None,
                read => read?,
            };
            match stored.filter(|stored| !stored.examples.is_empty()) {
                Some(Statement { program: Some(program), .. }) if set.0 == Claim::Own => {
                    of_cph
                        .push((self.sources.iter().any(|own| files::is_same(own, &program)), path));
                }
                Some(_) => sets.entry(set).or_default().push(path),
                None => {}
            }
        }
        // cph leaves its files behind when a folder is moved, and those may be of other problems.
        let has_current = of_cph.iter().any(|(is_current, _)| *is_current);
        of_cph.retain(|(is_current, _)| *is_current == has_current);
        let are_rivals = !has_current && of_cph.len() > 1;
        for (_, path) in of_cph {
            let set = if are_rivals { path.shown() } else { String::new() };
            sets.entry((Claim::Own, set)).or_default().push(path);
        }
        Ok(())
    }

    fn add_loose(&self, sets: &mut SampleSets) {
        for (input, answer) in tests_right_in(&self.folder.join(".")) {
            // A file whose name is only a number may be a compiled program.
            if input.extension().is_none() && answer.is_none() {
                continue;
            }
            let name = input.file_name().unwrap_or_default();
            let pattern = name.shown().replace(char::is_numeric, "");
            let is_numbered_or_sample = pattern != name.shown() || pattern.contains("ample");
            let may_be_own_output = !is_numbered_or_sample
                && answer.as_ref().is_some_and(|answer| !answer.shown().ends_with("ans"));
            let set = match self.by_owner(&name.shown()) {
                _ if may_be_own_output && !self.has_reference => (Claim::Doubtful, pattern),
                Some((Claim::Own, _)) if may_be_own_output => (Claim::Scratch, pattern),
                Some(set) => set,
                None if is_numbered_or_sample => (Claim::Usual, pattern),
                None => (Claim::Scratch, pattern),
            };
            sets.entry(set).or_default().push(self.folder.join(name));
        }
    }
}
