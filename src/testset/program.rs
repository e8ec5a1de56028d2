//! The files of one program, and which of them it starts in.

use std::path::{Path, PathBuf};

use super::package::{files_under, text_of};
use super::{Entry, Requirement, Timing};
use crate::exec::{Shebang, language_of};
use crate::report::Expectation;
use crate::text::Name;

/// Languages of the judges that we do not build.
const OTHER_LANGUAGES: [(&str, &str); 30] = [
    ("adb", "Ada"),
    ("bas", "BASIC"),
    ("clj", "Clojure"),
    ("cob", "COBOL"),
    ("cs", "C#"),
    ("ctd", "Checktestdata"),
    ("d", "D"),
    ("dart", "Dart"),
    ("erl", "Erlang"),
    ("ex", "Elixir"),
    ("f90", "Fortran"),
    ("fs", "F#"),
    ("hs", "Haskell"),
    ("ipynb", "a notebook's format"),
    ("jl", "Julia"),
    ("lisp", "Lisp"),
    ("lua", "Lua"),
    ("m", "Objective-C or MATLAB"),
    ("ml", "OCaml"),
    ("nim", "Nim"),
    ("php", "PHP"),
    ("pl", "Perl or Prolog"),
    ("py2", "Python 2"),
    ("r", "R"),
    ("rb", "Ruby"),
    ("scala", "Scala"),
    ("swift", "Swift"),
    ("ts", "TypeScript"),
    ("viva", "VIVA"),
    ("zig", "Zig"),
];
const WAYS_TO_READ: [&str; 12] = [
    "stdin",
    "input(",
    "open(",
    "scanf",
    "cin",
    "getchar",
    "gets",
    "System.in",
    "readFileSync",
    "readLine",
    "readln",
    "Scan",
];
const SIDE_PROGRAMS: [&str; 5] = ["test", "setup", "gen", "brute", "old"];

/// Each file has its path in the program's own folder.
#[derive(Clone, Default)]
pub(crate) struct ProgramFiles {
    pub name: String,
    pub files: Vec<Entry>,
    /// The file that it starts in, where a package says.
    pub entry_point: Option<String>,
}

/// A program that is to be judged.
#[derive(Clone, Default)]
pub(crate) struct ListedProgram {
    pub program: ProgramFiles,
    /// Where it was found.
    pub place: String,
    /// It is one file among other people's.
    pub is_loose: bool,
    /// Why its files could not be read.
    pub damage: Option<String>,
    pub expected: Option<Expectation>,
    /// They take the place of what `expected` asks.
    pub requirements: Option<Vec<Requirement>>,
    /// It takes the place of what `expected` implies.
    pub timing: Option<Timing>,
    /// The jury's answers came from it.
    pub is_main: bool,
}

impl ListedProgram {
    /// Whether it must pass every test.
    pub fn must_pass(&self) -> bool {
        match &self.requirements {
            Some(requirements) => requirements.iter().any(Requirement::permits_only_accepted),
            None => self.expected == Some(Expectation::Accepted),
        }
    }

    pub fn timing(&self) -> Timing {
        self.timing.clone().unwrap_or_else(|| Timing::of_folder(self.expected))
    }
}

/// How a program is run.
pub(crate) enum Layout {
    Source {
        main: PathBuf,
        companions: Vec<PathBuf>,
    },
    /// A script or machine code.
    Executable(PathBuf),
    /// By Kattis's `run`, after `build` if there is one.
    Scripts,
    /// With the reason.
    Unknown(String),
    /// Any of these could be the program.
    Unclear(Vec<PathBuf>),
}

struct Code<'a> {
    path: &'a Path,
    language: &'static str,
    text: String,
}

pub(super) fn other_language(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    OTHER_LANGUAGES.iter().find(|(known, _)| *known == extension).map(|(_, name)| *name)
}

pub(super) fn is_script_or_binary(file: &Entry) -> bool {
    const STARTS: [&[u8]; 4] = [b"#!", b"\x7FELF", b"\xCF\xFA\xED\xFE", b"\xCA\xFE\xBA\xBE"];
    let extension = file.relative.extension().and_then(|extension| extension.to_str());
    let may_be = extension.is_none_or(|end| ["sh", "out", "bash"].contains(&end))
        || other_language(&file.relative).is_some();
    cfg!(windows) && matches!(extension, Some("exe" | "cmd" | "bat"))
        || may_be
            && file
                .source
                .load()
                .is_ok_and(|bytes| STARTS.iter().any(|start| bytes.starts_with(start)))
}

/// `sol.py` and 2 for `sol-2.py` or `sol (2).py`, which is what a second upload gets called. From
/// the ninth upload on, Canvas adds a UUID instead.
pub(super) fn without_copy_number(name: &str) -> (String, u32) {
    const FIRST_WITH_UUID: u32 = 8;
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let end = stem.len().checked_sub(uuid::fmt::Hyphenated::LENGTH);
    if let Some((base, uuid)) = end.and_then(|end| stem.split_at_checked(end))
        && let Some(base) = base.strip_suffix('-')
        && uuid::Uuid::try_parse(uuid).is_ok()
    {
        return (format!("{base}{extension}"), FIRST_WITH_UUID);
    }
    let split =
        stem.strip_suffix(')').map_or_else(|| stem.rsplit_once('-'), |stem| stem.rsplit_once('('));
    match split.and_then(|(base, number)| Some((base, number.parse::<u8>().ok()?))) {
        Some((base, number)) if !base.is_empty() => {
            (format!("{}{extension}", base.trim_end()), number.into())
        }
        _ => (name.to_owned(), 0),
    }
}

impl Code<'_> {
    fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().shown().to_lowercase()
    }

    fn is_named_main(&self) -> bool {
        ["main", "__main__"].contains(&self.stem().as_str())
    }

    fn links_with(&self, other: &Self) -> bool {
        let is_native = |code: &Self| ["C", "C++"].contains(&code.language);
        self.language == other.language || is_native(self) && is_native(other)
    }

    fn statements(&self) -> impl Iterator<Item = &str> {
        let lines = self.text.lines().map(str::trim_start);
        lines.filter(|line| !line.starts_with("//") && !line.starts_with("* "))
    }

    fn brings_in(&self, other: &Self) -> bool {
        let stem = other.path.file_stem().unwrap_or_default().shown();
        let file = other.path.file_name().unwrap_or_default().shown();
        let names = |line: &str| {
            line.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter))
                .any(|word| word == stem)
        };
        let brings_in = |line: &str| match self.language {
            "C" | "C++" => line.starts_with('#') && line.contains(&format!("{file}\"")),
            "Python" => line.split(';').map(str::trim_start).any(|part| {
                (part.starts_with("import ") || part.starts_with("from ")) && names(part)
            }),
            "JavaScript" => {
                (line.contains("require(") || line.contains("from "))
                    && line.contains("./")
                    && names(line)
            }
            _ => false,
        };
        self.path != other.path && self.statements().any(brings_in)
    }

    fn could_start(&self) -> bool {
        let declares_main = |line: &str| {
            line.match_indices("main").any(|(at, _)| {
                let is_in_word = line[..at]
                    .ends_with(|letter: char| letter.is_alphanumeric() || "_.".contains(letter));
                !is_in_word && line[at + "main".len()..].trim_start().starts_with('(')
            })
        };
        match self.language {
            "Python" | "JavaScript" => self.stem() != "__init__",
            "Pascal" => !self.text.trim_start().to_lowercase().starts_with("unit "),
            _ => self.statements().any(declares_main),
        }
    }
}

impl ProgramFiles {
    /// The programs in a folder of a package, each of which is a file or a folder.
    pub(super) fn each_in(files: &[Entry]) -> Vec<Self> {
        let mut tops: Vec<&Path> =
            files.iter().filter_map(|file| file.relative.iter().next()).map(Path::new).collect();
        tops.sort();
        tops.dedup();
        let program = |top: &Path| {
            let own = match files.iter().find(|file| file.relative == top) {
                Some(file) => vec![file.clone()],
                None => files_under(files, top),
            };
            Self { name: top.spelled(), files: own, entry_point: None }
        };
        tops.into_iter().map(program).collect()
    }

    /// That of its first source file.
    pub fn language(&self) -> Option<&'static str> {
        self.files.iter().find_map(|file| language_of(&file.relative))
    }

    /// Whether it has anything that is meant to be run.
    pub(super) fn has_code(&self) -> bool {
        self.files.iter().any(|file| {
            language_of(&file.relative).or(other_language(&file.relative)).is_some()
                || is_script_or_binary(file)
        })
    }

    fn code(&self) -> Vec<Code<'_>> {
        let sources =
            self.files.iter().filter_map(|file| Some((file, language_of(&file.relative)?)));
        sources
            .map(|(file, language)| Code {
                path: &file.relative,
                language,
                text: text_of(file).unwrap_or_default(),
            })
            .collect()
    }

    /// The files that nothing else brings in, and that could be run.
    pub(super) fn starts(&self) -> Vec<PathBuf> {
        starts_among(&self.code()).into_iter().map(|code| code.path.to_owned()).collect()
    }

    /// Adds the files that a package includes. The program starts where it did, unless one of them
    /// is a driver, which the format knows by the name `main`.
    pub fn with_included(&self, included: Vec<Entry>) -> Self {
        let is_included = |path: &Path| included.iter().any(|file| file.relative == path);
        let mut whole = self.clone();
        whole.files.retain(|own| !is_included(&own.relative));
        whole.files.extend(included.iter().cloned());
        let code = whole.code();
        let starts = starts_among(&code);
        let driver = starts.iter().find(|code| is_included(code.path) && code.is_named_main());
        let own = match self.layout() {
            Layout::Source { main, .. } => starts.iter().find(|code| code.path == main),
            _ => None,
        };
        let entry_point = driver.or(own).map(|code| code.path.spelled());
        Self { entry_point: self.entry_point.clone().or(entry_point), ..whole }
    }

    pub fn layout(&self) -> Layout {
        let is_script = |name: &str| {
            self.files
                .iter()
                .any(|file| file.relative == Path::new(name) && is_script_or_binary(file))
        };
        if is_script("run") || is_script("build") {
            return Layout::Scripts;
        }
        let code = self.code();
        if code.is_empty() {
            return self.layout_without_sources();
        }
        let starts = starts_among(&code);
        let is_stated = |code: &&Code| {
            self.entry_point.as_deref().is_some_and(|name| {
                code.path == Path::new(name)
                    || Some(code.stem()) == name.rsplit('.').next().map(str::to_lowercase)
            })
        };
        let main = match (code.iter().find(is_stated), &likeliest(starts.clone())[..]) {
            (Some(main), _) | (None, &[main]) => main,
            // It will not build, and the compiler says why.
            (None, []) => &code[0],
            (None, several) => {
                return Layout::Unclear(several.iter().map(|code| code.path.to_owned()).collect());
            }
        };
        if Shebang::of_text(&main.text).names_python_2() {
            return Layout::Unknown("it is in Python 2, which mazebench does not run".to_owned());
        }
        let is_companion = |other: &&Code| {
            let is_rival = starts.iter().any(|start| start.path == other.path);
            let is_test = other.language == "Java" && other.text.contains("org.junit");
            other.path != main.path
                && other.links_with(main)
                && !is_rival
                && !is_test
                && !code.iter().any(|each| each.brings_in(other))
        };
        let companions =
            code.iter().filter(is_companion).map(|code| code.path.to_owned()).collect();
        Layout::Source { main: main.path.to_owned(), companions }
    }

    fn layout_without_sources(&self) -> Layout {
        let runnable = self.files.iter().filter(|file| is_script_or_binary(file));
        let mut runnable: Vec<PathBuf> = runnable.map(|file| file.relative.clone()).collect();
        let foreign =
            self.files.iter().find_map(|file| Some((file, other_language(&file.relative)?)));
        match (runnable.len(), foreign) {
            (1, _) => Layout::Executable(runnable.remove(0)),
            (2.., _) => Layout::Unclear(runnable),
            (0, Some((file, language))) => Layout::Unknown(format!(
                "{} is in {language}, which mazebench does not run",
                file.relative.shown()
            )),
            (0, None) => Layout::Unknown("none of its files is a program".to_owned()),
        }
    }
}

fn starts_among<'a, 'b>(code: &'a [Code<'b>]) -> Vec<&'a Code<'b>> {
    code.iter()
        .filter(|each| each.could_start() && !code.iter().any(|other| other.brings_in(each)))
        .collect()
}

/// Each sign narrows the choice, unless it would leave nothing.
fn likeliest<'a, 'b>(mut starts: Vec<&'a Code<'b>>) -> Vec<&'a Code<'b>> {
    let versions: Vec<(String, u32)> =
        starts.iter().map(|code| without_copy_number(&code.path.shown())).collect();
    let signs: [&dyn Fn(&Code) -> bool; 4] = [
        &|code| {
            let (name, number) = without_copy_number(&code.path.shown());
            !versions.iter().any(|(other, later)| *other == name && *later > number)
        },
        &|code| {
            !SIDE_PROGRAMS
                .iter()
                .any(|word| code.stem().starts_with(word) || code.stem().ends_with(word))
        },
        &|code| WAYS_TO_READ.iter().any(|way| code.text.contains(way)),
        &|code| code.is_named_main(),
    ];
    for sign in signs {
        if starts.iter().any(|code| sign(code)) {
            starts.retain(|code| sign(code));
        }
    }
    starts
}
