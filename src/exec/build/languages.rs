//! The table of languages. To add one, give it a row and a recipe.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::recipe::{BuildCommand, Reads, Recipe, Site, without, words};
use super::toolchain::Toolchain;
use super::{ServerPlan, go, java, native, node};
use crate::exec::Shebang;
use crate::exec::confinement::may_be_granted;
use crate::exec::platform::{HABITS, linker_flags};
use crate::text::{Name, name_from_bytes};

/// No judge sets these, and each changes what a program does.
const PYTHON_VARIABLES: [&str; 8] = [
    "PYTHONUNBUFFERED",
    "PYTHONHASHSEED",
    "PYTHONIOENCODING",
    "PYTHONOPTIMIZE",
    "PYTHONWARNINGS",
    "PYTHONINSPECT",
    "PYTHONDEVMODE",
    "PYTHONINTMAXSTRDIGITS",
];

type MakeRecipe = fn(&Site, &mut Toolchain) -> Result<Recipe>;

pub(in crate::exec) struct Language {
    pub name: &'static str,
    extensions: &'static [&'static str],
    pub is_interpreted: bool,
    pub has_sanitizers: bool,
    pub(super) recipe: MakeRecipe,
}

const fn row(
    name: &'static str,
    extensions: &'static [&'static str],
    recipe: MakeRecipe,
) -> Language {
    Language { name, extensions, is_interpreted: false, has_sanitizers: false, recipe }
}

static LANGUAGES: [Language; 9] = [
    Language { has_sanitizers: true, ..row("C++", &["cpp", "cc", "cxx", "c++", "C"], native::cpp) },
    Language { has_sanitizers: true, ..row("C", &["c"], native::c) },
    Language { is_interpreted: true, ..row("Python", &["py", "py3"], python) },
    row("Java", &["java"], java::java),
    row("Rust", &["rs"], rust),
    row("Go", &["go"], go::recipe),
    Language { is_interpreted: true, ..row("JavaScript", &["js", "mjs", "cjs"], node::recipe) },
    row("Kotlin", &["kt"], java::kotlin),
    row("Pascal", &["pas", "pp", "dpr"], pascal),
];

impl Language {
    /// Letter case counts only where it tells two languages apart.
    pub fn of(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?;
        let with = |wanted: &str| LANGUAGES.iter().find(|each| each.extensions.contains(&wanted));
        with(extension).or_else(|| with(&extension.to_ascii_lowercase()))
    }
}

/// What to tell a user whose file is in none of the languages.
pub(in crate::exec) fn advice() -> String {
    let kinds: Vec<String> =
        LANGUAGES.iter().map(|each| format!(".{}", each.extensions[0])).collect();
    let scripts =
        if cfg!(windows) { "" } else { ". A script of your own needs a #! line and `chmod +x`" };
    format!(
        "mazebench builds {} files. For another language, give the whole command, as in --exec \"ruby sol.rb\"{scripts}",
        kinds.join(", ")
    )
}

/// Old judges state limits for native programs in which the interpreter alone has no room.
const LEAST_PYTHON_MEMORY: u64 = 32 << 20;

fn python(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    // With no traceback, a syntax error shows only the user's line.
    const CHECK: &str = "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";
    const WHERE: &str = "import os, sys; sys.stdout.buffer.write(os.fsencode(sys.executable))";
    const LIBRARIES: &str =
        "import os, sys; sys.stdout.buffer.write(os.fsencode('\\n'.join(sys.path)))";
    ensure!(
        !Shebang::of_text(&site.utf8_text()).names_python_2()
            || !site.words_of("PYTHON", &[])?.is_empty(),
        "{} is in Python 2 by its #! line; correct that line, or name an interpreter in PYTHON",
        site.name
    );
    let mut python = site.words_of("PYTHON", HABITS.pythons)?;
    // `python3` is often a version manager's script, which would start again on every run.
    let real = toolchain.ask(&words![python[0], "-c", WHERE])?;
    let real = name_from_bytes(real.unwrap_or_default());
    // The options of Windows's `py` choose a version, and mean nothing to Python itself.
    let has_options = cfg!(windows) && python.len() > 1;
    let real = toolchain.find(&real).ok().filter(|_| !has_options);
    let nothing = words!["-c", "pass"];
    if real.is_none() && toolchain.ask(&[python.clone(), nothing.clone()].concat())?.is_none() {
        bail!("{} does not work; install Python, or name it in PYTHON", python[0].shown());
    }
    python[0] = real.map_or_else(|| toolchain.find(&python[0]), Ok)?.into();
    if site.is_confined {
        toolchain.allow_tool(&python, &[])?;
        let libraries = toolchain.ask_for_paths(&words![python[0], "-c", LIBRARIES])?;
        toolchain.allow_reading(libraries.iter().filter(|folder| may_be_granted(folder)));
    }
    // A neighbour called `heapq.py` would take the place of that module.
    let copy = site.is_alone.then(|| site.copy_unchanged("main.py")).transpose()?;
    let source = copy.as_ref().unwrap_or(&site.source);
    let check = [python.clone(), words!["-S", "-c", CHECK, source]].concat();
    Ok(Recipe {
        attempts: vec![BuildCommand::new(check, Reads::Unknown)],
        version: [python.clone(), nothing].concat(),
        environment: [without(&PYTHON_VARIABLES), vec![("PYTHONUTF8".into(), Some("1".into()))]]
            .concat(),
        server: Some(ServerPlan::Python { interpreter_words: python.len() }),
        run: [python, words![source]].concat(),
        copy,
        runtime_memory: LEAST_PYTHON_MEMORY.saturating_sub(site.limits.memory),
    })
}

fn rust(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    let mut rustc = OsString::from("rustc");
    if site.is_confined {
        // rustup's stand-in reads the user's settings, so the compiler that it chooses is run.
        let roots = toolchain.ask_for_paths(&words!["rustc", "--print", "sysroot"])?;
        let real = roots.iter().map(|root| root.join("bin/rustc")).find(|path| path.is_file());
        rustc = real.map_or(rustc, OsString::from);
        toolchain.allow_tool(&words![rustc], &[])?;
        if toolchain.find(&"cc".into()).is_ok() {
            toolchain.allow_tool(&words!["cc"], &["-print-file-name=include"])?;
        }
    }
    let copy = site.copy_if_needed("main.rs")?;
    let source = copy.as_ref().unwrap_or(&site.source);
    // The variable is mostly set for Cargo, so only a program's own value counts.
    let flags = site.own_value("RUSTFLAGS").map(|_| site.words_of("RUSTFLAGS", &[])).transpose()?;
    let attempt = |edition: &str| {
        let mut usual = words![rustc, "--edition", edition, "--crate-name=program"];
        usual.extend(match site.is_rough() {
            true => words!["-Cdebug-assertions=off"],
            false => words!["-O"],
        });
        if site.variation.is_some() {
            usual.extend(words!["--cap-lints=allow", "--error-format=short"]);
        }
        usual.extend(words!["--cfg", "ONLINE_JUDGE", source]);
        usual.extend(flags.iter().flatten().cloned());
        let list = [usual.clone(), words!["--emit=dep-info=-"]].concat();
        for flag in linker_flags(site.limits.stack()) {
            usual.push([OsStr::new("-Clink-arg"), &flag].join(OsStr::new("=")));
        }
        BuildCommand::new([usual, words!["-o", site.binary()]].concat(), Reads::Listed(list))
    };
    let mut attempts = vec![attempt("2021")];
    for edition in ["2024", "2018", "2015"] {
        attempts.push(attempt(edition).only(format!("in Rust's {edition} edition")));
    }
    let version = words![rustc, "-vV"];
    let server = Some(ServerPlan::Compiled);
    Ok(Recipe { attempts, version, copy, run: words![site.binary()], server, ..Recipe::default() })
}

fn pascal(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    toolchain.allow_tool(&words!["fpc"], &["-PB"])?;
    toolchain.allow_reading(dirs::home_dir().map(|home| home.join(".fpc.cfg")));
    let joined = |flag: &str, path: &Path| {
        let mut word = OsString::from(flag);
        word.push(path);
        word
    };
    let copy = site.copy_if_needed("main.pas")?;
    let source = copy.as_ref().unwrap_or(&site.source);
    let attempt = |mode: &str| {
        let mut build = words!["fpc", "-O2", "-gl", "-v0", "-l-", "-dONLINE_JUDGE", mode];
        build.extend([joined("-FE", &site.output), joined("-o", &site.binary())]);
        BuildCommand::new([build, words![source]].concat(), Reads::Unknown)
    };
    // In Delphi's dialect `integer` has 32 bits and strings have any length, which suits more programs.
    let attempts = vec![attempt("-Mdelphi"), attempt("-Mfpc").only("in Free Pascal's own dialect")];
    let version = words!["fpc", "-iV"];
    Ok(Recipe { attempts, version, copy, run: words![site.binary()], ..Recipe::default() })
}
