//! The programs in a folder or a zip: one for each student, as a course's site gives them out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::listing::Listing;
use super::package::files_under;
use super::program::without_copy_number;
use super::{Entry, Layout, ListedProgram, ProgramFiles, TestSet, is_zip, natural_order};
use crate::exec::language_of;
use crate::report::Expectation;
use crate::text::Name;

/// A folder with more programs than this is a group's, and not one author's.
const MAX_OWN_PROGRAMS: usize = 5;
const MAX_ZIP_DEPTH: usize = 2;
const MAX_PROGRAM_BYTES: u64 = 64 << 20;
const HEADERS: [&str; 3] = ["h", "hpp", "hh"];
/// What tools leave beside a program.
const LITTER_EXTENSIONS: [&str; 4] = ["class", "pyc", "o", "ppu"];
const LITTER_NAMES: [&str; 10] = [
    "__pycache__",
    "node_modules",
    "venv",
    "site-packages",
    "cmakefiles",
    "cmake-build-debug",
    "target",
    "submissions.yaml",
    "thumbs.db",
    "desktop.ini",
];
const DOCUMENTS: [&str; 14] = [
    "pdf", "doc", "docx", "odt", "rtf", "md", "html", "pptx", "xlsx", "png", "jpg", "jpeg", "gif",
    "mp4",
];

#[derive(Default)]
pub(crate) struct Class {
    pub programs: Vec<ListedProgram>,
    /// The names of the files that are no part of a program.
    pub passed_over: Vec<String>,
}

/// What becomes of a folder in which several files could be the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unclear {
    OneRow,
    RowForEach,
}

/// Whose a file is, by the name that Moodle or Canvas gave it.
struct Upload {
    /// A name and a number.
    student: (String, String),
    /// As the student called it.
    path: PathBuf,
    /// Later uploads have higher ones.
    number: u64,
}

/// A folder within the class.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// It comes before the names of its programs.
    prefix: &'a str,
    expected: Option<Expectation>,
    unclear: Unclear,
}

impl Class {
    /// A package gives its own submissions.
    pub fn at(path: &Path, unclear: Unclear) -> Result<Self> {
        let Listing { mut entries, errors, .. } = Listing::at(path)?;
        let mut class = Self::default();
        let mut set = TestSet::default();
        set.take_packages(&mut entries.clone());
        if let Some(package) = set.packages.pop() {
            class.programs = package.submissions;
            return Ok(class);
        }
        if let Some(error) = errors.into_iter().next() {
            return Err(error);
        }
        entries.retain(|file| !is_litter(&file.relative));
        let expected = path.file_name().and_then(|name| Expectation::of_folder(name.to_str()?));
        class.add_folder(entries, Place { prefix: "", expected, unclear });
        class.programs.sort_by(|a, b| natural_order(&a.program.name, &b.program.name));
        class.passed_over.sort_by(|a, b| natural_order(a, b));
        Ok(class)
    }

    fn add_folder(&mut self, files: Vec<Entry>, place: Place) {
        let files = self.add_students(files, place);
        let is_header = |file: &&Entry| {
            has_extension(&file.relative, &HEADERS) && file.relative.iter().count() == 1
        };
        let headers: Vec<Entry> = files.iter().filter(is_header).cloned().collect();
        let programs = ProgramFiles::each_in(&files);
        let is_sole =
            programs.iter().filter(|program| program.has_code() || has_zip(program)).count() == 1;
        for mut program in programs {
            let top = PathBuf::from(&program.name);
            let is_file = files.iter().any(|file| file.relative == top);
            let name = format!("{}{}", place.prefix, program.name);
            let expected = Expectation::of_folder(&program.name).filter(|_| !is_file);
            if !is_file && (expected.is_some() || is_group(&program, is_sole, place)) {
                // A zip of a folder has that folder around everything.
                let is_wrapper =
                    is_sole && expected.is_none() && program.files[0].source.path().is_none();
                let prefix = if is_wrapper { place.prefix.to_owned() } else { name + "/" };
                let inner =
                    Place { prefix: &prefix, expected: place.expected.or(expected), ..place };
                self.add_folder(program.files, inner);
            } else if has_zip(&program) || !is_file && program.has_code() {
                program.files.retain(|file| is_file || is_within_own_folder(file));
                self.add_author(name, program.files, place);
            } else if program.has_code() {
                let found_at = program.files[0].label.clone();
                program.files.extend(headers.iter().cloned());
                program.name = name;
                self.programs.push(ListedProgram {
                    program,
                    place: found_at,
                    is_loose: true,
                    expected: place.expected,
                    ..ListedProgram::default()
                });
            } else if !is_file
                && place.unclear == Unclear::OneRow
                && place.expected.is_none()
                && has_only_documents(&program)
            {
                self.add_author(name, program.files, place);
            } else {
                let others =
                    program.files.iter().filter(|file| !has_extension(&file.relative, &HEADERS));
                self.passed_over.extend(others.map(|file| file.name.clone()));
            }
        }
    }

    /// Takes the files that are named as a course's site names them, and gives the rest.
    fn add_students(&mut self, files: Vec<Entry>, place: Place) -> Vec<Entry> {
        let is_canvas = is_from_canvas(&files);
        let mut students: BTreeMap<(String, String), BTreeMap<PathBuf, (u64, Entry)>> =
            BTreeMap::new();
        let mut others = Vec::new();
        for file in files {
            let Some(upload) = moodle(&file).or_else(|| canvas(&file).filter(|_| is_canvas)) else {
                others.push(file);
                continue;
            };
            let own = students.entry(upload.student).or_default();
            let file = Entry { relative: upload.path.clone(), ..file };
            if own.get(&upload.path).is_some_and(|(newer, _)| *newer > upload.number)
                || !is_within_own_folder(&file)
            {
                self.passed_over.push(file.name);
            } else if let Some((_, older)) = own.insert(upload.path, (upload.number, file)) {
                self.passed_over.push(older.name);
            }
        }
        let names: Vec<String> = students.keys().map(|(name, _)| name.clone()).collect();
        for ((name, number), files) in students {
            let has_namesake = names.iter().filter(|&other| *other == name).count() > 1;
            let name = if has_namesake { format!("{name} ({number})") } else { name };
            self.add_author(
                format!("{}{name}", place.prefix),
                files.into_values().map(|(_, file)| file).collect(),
                place,
            );
        }
        others
    }

    fn add_author(&mut self, name: String, files: Vec<Entry>, place: Place) {
        let found_at = common_place(&files);
        let (mut files, mut damage) = match opened(files.clone(), MAX_ZIP_DEPTH) {
            Ok(files) => (files, None),
            Err(error) => (files, Some(format!("a zip of its files cannot be read: {error:#}"))),
        };
        let documents = files.extract_if(.., |file| has_extension(&file.relative, &DOCUMENTS));
        self.passed_over.extend(documents.map(|file| file.name));
        if files.iter().map(|file| file.source.length()).sum::<u64>() > MAX_PROGRAM_BYTES {
            damage = Some(format!("its files take more than {} MiB", MAX_PROGRAM_BYTES >> 20));
            files.clear();
        }
        let program = ProgramFiles { name, files, entry_point: None };
        self.programs.push(ListedProgram {
            program,
            place: found_at,
            damage,
            expected: place.expected,
            ..ListedProgram::default()
        });
    }
}

/// `Ann Lee_4711_assignsubmission_file_`, as a folder or as the start of a file's name.
fn moodle(file: &Entry) -> Option<Upload> {
    let mut parts = file.relative.iter();
    let top = parts.next()?.to_string_lossy();
    let (student, rest) = top.split_once("_assignsubmission_")?;
    let is_number = |(_, number): &(&str, &str)| number.bytes().all(|byte| byte.is_ascii_digit());
    let (name, number) = student.rsplit_once('_').filter(is_number).unwrap_or((student, ""));
    let own_name = rest.split_once('_').map_or("", |(_, name)| name);
    let path = Path::new(own_name).iter().chain(parts).collect();
    Some(Upload { student: (name.to_owned(), number.to_owned()), path, number: 0 })
}

/// Canvas numbers each file, so different files that share a number only look like its own. The
/// members of a group each have a copy of one file.
fn is_from_canvas(files: &[Entry]) -> bool {
    let numbered = files.iter().filter_map(|file| Some((canvas(file)?.number, file)));
    let mut by_number: HashMap<u64, &Entry> = HashMap::new();
    let is_own_number = |(number, file): (u64, _)| {
        let earlier = by_number.insert(number, file);
        earlier.is_none_or(|earlier: &Entry| earlier.load().ok() == Entry::load(file).ok())
    };
    numbered.filter(|&(number, _)| number > 0).all(is_own_number) && !by_number.is_empty()
}

/// `leeann_LATE_4711_90210_sol-1.py`, or `leeann_4711_text.html` for what was typed in. With
/// anonymous grading it is `LATE_anon_aB3xQ_90210_sol.py`.
fn canvas(file: &Entry) -> Option<Upload> {
    let name = Some(file.file_name()).filter(|_| file.relative.iter().count() == 1)?;
    let mut parts: Vec<&str> = name.split('_').collect();
    if parts.starts_with(&["LATE", "anon"]) {
        parts.remove(0);
    }
    let is_anonymous = parts[0] == "anon";
    let place =
        (1..parts.len()).find(|&place| is_anonymous || parts[place].parse::<u64>().is_ok())?;
    let (number, own_name) = match parts[place + 1..] {
        ["text.html" | "link.html"] => (0, parts[place + 1].to_owned()),
        [number, _, ..] if number.len() >= 3 => {
            (number.parse().ok()?, parts[place + 2..].join("_"))
        }
        _ => return None,
    };
    let is_late = place > 1 && parts[place - 1].eq_ignore_ascii_case("late");
    let words_of_name = if is_anonymous { 2 } else { place - usize::from(is_late) };
    let student = (parts[..words_of_name].join("_"), parts[place].to_owned());
    Some(Upload { student, path: without_copy_number(&own_name).0.into(), number })
}

/// Whether a folder holds several people's programs.
fn is_group(folder: &ProgramFiles, is_sole: bool, place: Place) -> bool {
    if folder.files.iter().any(|file| moodle(file).or_else(|| canvas(file)).is_some()) {
        return true;
    }
    let starts = folder.starts();
    let is_unclear = || matches!(folder.layout(), Layout::Unclear(_));
    let is_around_all = is_sole && place.prefix.is_empty() && place.expected.is_none();
    let zips = folder.files.iter().filter(|file| is_zip(&file.relative)).count();
    let inner: HashSet<_> =
        starts.iter().map(|path| path.iter().rev().nth(1).and(path.iter().next())).collect();
    starts.len() + zips > MAX_OWN_PROGRAMS
        || is_around_all && zips > 1
        || (place.unclear == Unclear::RowForEach
            || is_around_all
            || inner.len() > 1 && !inner.contains(&None))
            && is_unclear()
}

/// With each zip replaced by its files. Where there is code beside it, it is only a spare copy.
fn opened(files: Vec<Entry>, depth: usize) -> Result<Vec<Entry>> {
    let has_sources = files.iter().any(|file| language_of(&file.relative).is_some());
    let (zips, mut files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| is_zip(&file.relative));
    let versions: Vec<(String, u32)> =
        zips.iter().map(|zip| without_copy_number(&zip.file_name())).collect();
    for (zip, (name, number)) in zips.iter().zip(&versions).filter(|_| !has_sources && depth > 0) {
        if versions.iter().any(|(other, later)| other == name && later > number) {
            continue;
        }
        let mut inner = Listing::of_inner_zip(zip)?.entries;
        inner.retain(|file| !is_litter(&file.relative));
        inner = opened(inner, depth - 1)?;
        if let [folder] = &ProgramFiles::each_in(&inner)[..]
            && inner[0].relative.iter().count() > 1
        {
            inner = files_under(&inner, Path::new(&folder.name));
        }
        let folder = if versions.iter().all(|(other, _)| other == name) { "" } else { name };
        files.extend(
            inner
                .into_iter()
                .map(|file| Entry { relative: Path::new(folder).join(&file.relative), ..file }),
        );
    }
    Ok(files)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn has_zip(program: &ProgramFiles) -> bool {
    program.files.iter().any(|file| is_zip(&file.relative))
}

fn has_only_documents(program: &ProgramFiles) -> bool {
    program.files.iter().all(|file| has_extension(&file.relative, &DOCUMENTS))
}

fn is_litter(path: &Path) -> bool {
    path.iter().any(|part| LITTER_NAMES.iter().any(|name| part.eq_ignore_ascii_case(name)))
        || has_extension(path, &LITTER_EXTENSIONS)
        || path.shown().ends_with('~')
}

/// A link could lead to an answer file or a classmate's program.
fn is_within_own_folder(file: &Entry) -> bool {
    let Some(path) = file.source.path() else { return true };
    let own = path.ancestors().nth(file.relative.iter().count()).unwrap_or(path);
    let real = |path: &Path| dunce::canonicalize(Path::new(".").join(path)).ok();
    real(path).zip(real(own)).is_some_and(|(file, folder)| file.starts_with(folder))
}

fn common_place(files: &[Entry]) -> String {
    let first = Path::new(files.first().map_or("", |file| &file.label));
    let holds_all =
        |folder: &&Path| files.iter().all(|file| Path::new(&file.label).starts_with(folder));
    first.ancestors().find(holds_all).unwrap_or(first).spelled()
}
