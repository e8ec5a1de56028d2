//! C and C++.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::recipe::{BuildCommand, Reads, Recipe, Site, Words, flag_and_path, words};
use super::toolchain::Toolchain;
use super::{ServerPlan, cache, is_source};
use crate::exec::command::find_on_path;
use crate::exec::confinement::may_be_granted;
use crate::exec::platform::{HABITS, linker_flags};
use crate::system::files::{self, Existing};

/// The standards that judges use, newest first, each with the spelling that the most compilers know.
const CPP_STANDARDS: [(&str, &str); 6] = [
    ("C++23", "-std=gnu++2b"),
    ("C++20", "-std=gnu++2a"),
    ("C++17", "-std=gnu++17"),
    ("C++14", "-std=gnu++14"),
    ("C++11", "-std=gnu++11"),
    ("C++98", "-std=gnu++98"),
];
/// In this standard GCC fills every local that has no value, which hides bugs and slows a program.
const UNRELEASED_CPP: (&str, &str) = ("C++26", "-std=gnu++2c");
const OLD_C_STANDARDS: [(&str, &str); 2] = [("C11", "-std=gnu11"), ("C89", "-std=gnu89")];
/// GCC 14 and clang 16 made errors of what older compilers only warn of. GCC takes the first flag,
/// and clang the others.
const LAX_C_FLAGS: [&str; 6] = [
    "-fpermissive",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=return-type",
];
/// These variables name folders in which the compiler looks for headers.
pub(super) const SEARCH_PATHS: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];
/// The C library's `tmpfile` always goes to `/tmp`, where a confined program may not write.
const OWN_TMPFILE: &str = r#"#include <stdio.h>
#ifdef __cplusplus
extern "C" {
#endif
int mkstemp(char *);
FILE *fdopen(int, const char *);
__attribute__((weak)) FILE *tmpfile(void) {
    char name[] = "tmpfile-XXXXXX";
    FILE *file = fdopen(mkstemp(name), "w+b");
    remove(name);
    return file;
}
#ifdef __cplusplus
}
#endif
"#;

const SANITIZER_FLAGS: [&str; 7] = [
    "-O1",
    // A trace needs only the lines, and describing every type takes a fifth of the build.
    "-g1",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    // An index past a vector's size and within its capacity is invisible to the sanitizers.
    "-D_GLIBCXX_ASSERTIONS",
    "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE",
    // Older sanitizers crash at random where newer kernels load a position-independent program.
    "-no-pie",
];
/// A contest program need not free its memory, so a leak is no finding. Everything ends in an
/// abort, which is traced even if the program has closed its stderr.
const SANITIZER_OPTIONS: [(&str, &str); 2] = [
    ("ASAN_OPTIONS", "detect_leaks=0:handle_abort=1:color=never"),
    ("UBSAN_OPTIONS", "print_stacktrace=1:abort_on_error=1:color=never"),
];

struct Compiler<'a> {
    site: &'a Site<'a>,
    program: Words,
    /// What is compiled in place of the user's file.
    copy: Option<PathBuf>,
    /// As `-x` takes it.
    language: &'static str,
    flags: Words,
    /// A folder of headers for which the compiler has none of its own.
    last_headers: Option<PathBuf>,
    /// The file of [`OWN_TMPFILE`], for a confined program that may call that function.
    own_tmpfile: Option<PathBuf>,
}

impl<'a> Compiler<'a> {
    fn c(site: &'a Site) -> Result<Self> {
        Ok(Self {
            site,
            program: site.words_of("CC", HABITS.c_compilers)?,
            copy: copy_with_headers(site)?,
            language: "c",
            flags: site.words_of("CFLAGS", &[])?,
            last_headers: None,
            own_tmpfile: own_tmpfile(site)?,
        })
    }

    fn cpp(site: &'a Site) -> Result<Self> {
        let flags = site.words_of("CXXFLAGS", &[])?;
        let program = site.words_of("CXX", HABITS.cpp_compilers)?;
        let last_headers = site.scratch.join("include");
        files::write(
            &last_headers.join("bits").join("stdc++.h"),
            Existing::Replace,
            all_headers().as_bytes(),
        )?;
        Ok(Self {
            site,
            program,
            copy: copy_with_headers(site)?,
            language: "c++",
            flags,
            last_headers: Some(last_headers),
            own_tmpfile: own_tmpfile(site)?,
        })
    }

    fn users_words(&self) -> impl Iterator<Item = &OsString> {
        self.program[1..].iter().chain(&self.flags)
    }

    fn has_chosen_standard(&self) -> bool {
        let is_standard = |word: &OsString| starts_with_any(word, &["-std", "--std", "-ansi"]);
        self.users_words().any(is_standard)
    }

    fn knows(&self, standard: &str, toolchain: &mut Toolchain) -> Result<bool> {
        let probe = words![standard, "-E", "-x", self.language, "-"];
        let version = [self.program.clone(), words!["--version"]].concat();
        cache::succeeds(&[self.program.clone(), probe].concat(), &version, toolchain)
    }

    /// Grants the compiler, and the headers and libraries that the user's flags name.
    fn allow(&self, toolchain: &mut Toolchain) -> Result<()> {
        toolchain.allow_tool(&self.program, &["-print-file-name=include"])?;
        for word in self.users_words() {
            let (_, path) = flag_and_path(word);
            toolchain.allow_reading(may_be_granted(path).then_some(path));
        }
        // The first word may be a wrapper, such as `ccache`.
        for tool in self.program[1..].iter().filter(|word| find_on_path(word).is_some()) {
            toolchain.allow_tool(std::slice::from_ref(tool), &[])?;
        }
        Ok(())
    }

    /// The compiler with our own flags for the code that it makes.
    fn usual(&self, standard: Option<&str>) -> Words {
        let mut usual = self.program.clone();
        usual.extend(if self.site.is_rough() { words!["-O0", "-w"] } else { words!["-O2"] });
        // The judges define ONLINE_JUDGE, and many solutions read a local file without it.
        usual.push("-DONLINE_JUDGE".into());
        usual.extend(standard.map(OsString::from));
        if self.site.limits.sanitize {
            usual.extend(SANITIZER_FLAGS.map(OsString::from));
        }
        usual
    }

    /// Whether the library's headers are sure to be the compiler's own.
    fn has_usual_library(&self) -> bool {
        const HARMLESS: [&str; 8] = ["-D", "-U", "-O", "-W", "-std=", "-g", "-m", "-static"];
        let mut beside =
            self.site.unpacked_in.iter().flat_map(std::fs::read_dir).flatten().flatten();
        self.users_words().all(|word| starts_with_any(word, &HARMLESS))
            && self.site.companions.is_empty()
            && beside.all(|entry| is_source(&entry.path()))
    }

    /// Whether the build depends on nothing but the source and the installed headers.
    fn is_self_contained(&self) -> bool {
        const LOOKS_FURTHER: [&str; 6] =
            ["__DATE__", "__TIME", "__has_include", ".incbin", ".include", "embed"];
        let (text, folder) = (self.site.utf8_text(), files::folder_of(&self.site.source));
        let is_installed = |name: &str| match name.strip_prefix('"') {
            Some(own) => own.split_once('"').is_some_and(|(own, _)| !folder.join(own).exists()),
            None => name.starts_with('<'),
        };
        let directives = text.split('#').skip(1).map(str::trim_start);
        self.has_usual_library()
            && self.own_tmpfile.is_none()
            && SEARCH_PATHS.iter().all(|name| std::env::var_os(name).is_none())
            && !LOOKS_FURTHER.iter().any(|word| text.contains(word))
            && directives
                .filter_map(|directive| directive.strip_prefix("include"))
                .all(|name| is_installed(name.trim_start()))
    }

    fn usual_attempt(&self, standard: Option<&str>) -> BuildCommand {
        let precompiler = [self.usual(standard), self.flags.clone()].concat();
        let precompiler = self.has_usual_library().then_some(precompiler);
        BuildCommand { precompiler, ..self.attempt(standard) }
    }

    fn attempt(&self, standard: Option<&str>) -> BuildCommand {
        self.attempt_with(standard, Vec::new())
    }

    fn attempt_with(&self, standard: Option<&str>, flags: Words) -> BuildCommand {
        let source = self.copy.as_ref().unwrap_or(&self.site.source);
        let mut usual = [self.usual(standard), flags].concat();
        usual.extend(words!["-x", self.language, source]);
        usual.extend(self.own_tmpfile.iter().map(OsString::from));
        usual.extend(words!["-x", "none"]);
        usual.extend(self.site.companions.iter().map(OsString::from));
        // A project may keep its headers in a folder of their own.
        for folder in
            self.site.unpacked_in.iter().flat_map(|own| [own.clone(), own.join("include")])
        {
            usual.extend(words!["-I", folder]);
        }
        usual.extend(self.flags.clone());
        if let Some(folder) = &self.last_headers {
            usual.extend(words!["-idirafter", folder]);
        }
        // The preprocessor does not see a library, another source file or a file of flags.
        let names_a_file = |word: &OsString| {
            starts_with_any(word, &["-l", "-L", "-Wl", "-B", "-T", "@", "-specs", "-fprofile"])
                || Path::new(word).is_file()
        };
        let reads = if self.users_words().any(names_a_file) {
            Reads::Unknown
        } else if self.is_self_contained() {
            let makefile = self.site.scratch.join("program.d");
            usual.extend(words!["-MD", "-MP", "-MF", makefile]);
            Reads::Installed(makefile)
        } else {
            Reads::Preprocessed([usual.clone(), words!["-E"]].concat())
        };
        usual.extend(HABITS.compiler_flags.iter().map(OsString::from));
        usual.extend(linker_flags(self.site.limits.stack()));
        // Windows has no such library, and clang's MSVC driver fails to find it.
        usual.extend(cfg!(unix).then(|| "-lm".into()));
        BuildCommand::new([usual, words!["-o", self.site.binary()]].concat(), reads)
    }

    fn fallback(&self, (name, flag): (&str, &str)) -> BuildCommand {
        let lax = LAX_C_FLAGS.iter().filter(|_| self.language == "c").map(OsString::from);
        self.attempt_with(Some(flag), lax.collect()).only(format!("as {name} ({flag})"))
    }

    fn recipe(&self, attempts: Vec<BuildCommand>) -> Recipe {
        let options = SANITIZER_OPTIONS.iter().filter(|_| self.site.limits.sanitize);
        Recipe {
            attempts,
            version: [self.program.clone(), words!["--version"]].concat(),
            copy: self.copy.clone(),
            run: words![self.site.binary()],
            server: Some(ServerPlan::Compiled),
            environment: options.map(|(name, value)| (name.into(), Some(value.into()))).collect(),
            ..Recipe::default()
        }
    }
}

fn own_tmpfile(site: &Site) -> Result<Option<PathBuf>> {
    let is_needed = site.is_confined && site.utf8_text().contains("tmpfile");
    is_needed.then(|| site.save("mazebench-tmpfile.c", OWN_TMPFILE.as_bytes())).transpose()
}

/// A header is no program, so one that lies beside a program that is built alone goes with it.
fn copy_with_headers(site: &Site) -> Result<Option<PathBuf>> {
    if !site.is_alone {
        return Ok(None);
    }
    for entry in std::fs::read_dir(files::folder_of(&site.source))?.flatten() {
        let path = entry.path();
        let is_header =
            path.extension().is_some_and(|end| end == "h" || end == "hpp" || end == "hh");
        // A link could lead to anything.
        if is_header
            && entry.file_type()?.is_file()
            && let Ok(text) = std::fs::read(&path)
        {
            site.save(entry.file_name(), &text)?;
        }
    }
    site.save(site.source.file_name().unwrap_or_default(), &site.text).map(Some)
}

/// Stands in for GCC's `bits/stdc++.h`, which most contest programs include and Apple's clang lacks.
fn all_headers() -> String {
    const CPP_98: &str = "algorithm bitset cassert cctype cerrno cfloat climits clocale cmath complex \
        csetjmp csignal cstdarg cstddef cstdio cstdlib cstring ctime cwchar cwctype deque exception \
        fstream functional iomanip ios iostream istream iterator limits list locale map memory new \
        numeric ostream queue set sstream stack stdexcept streambuf string typeinfo utility valarray vector";
    const CPP_11: &str = "array atomic cfenv chrono cinttypes condition_variable cstdint forward_list \
        future initializer_list mutex random ratio regex system_error thread tuple type_traits \
        typeindex unordered_map unordered_set";
    const CPP_17: &str = "any charconv filesystem optional string_view variant";
    const CPP_20: &str = "bit compare concepts format numbers ranges span version expected print";
    let mut text = String::new();
    for (year, headers) in [(1997, CPP_98), (2011, CPP_11), (2017, CPP_17), (2020, CPP_20)] {
        for header in headers.split_whitespace() {
            text += &format!(
                "#if __cplusplus >= {year}00 && __has_include(<{header}>)\n#include <{header}>\n#endif\n"
            );
        }
    }
    text
}

fn starts_with_any(word: &OsString, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.as_encoded_bytes().starts_with(start.as_bytes()))
}

pub(super) fn c(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    let compiler = Compiler::c(site)?;
    compiler.allow(toolchain)?;
    let mut attempts = vec![compiler.attempt(None)];
    if !compiler.has_chosen_standard() {
        attempts.extend(OLD_C_STANDARDS.map(|standard| compiler.fallback(standard)));
    }
    Ok(compiler.recipe(attempts))
}

pub(super) fn cpp(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    let compiler = Compiler::cpp(site)?;
    compiler.allow(toolchain)?;
    let mut standards = if compiler.has_chosen_standard() { &[][..] } else { &CPP_STANDARDS };
    while let [(_, newest), older @ ..] = standards
        && !compiler.knows(newest, toolchain)?
    {
        standards = older;
    }
    let newest = standards.first().map(|(_, flag)| *flag);
    let mut attempts = vec![compiler.usual_attempt(newest)];
    attempts.extend(standards.iter().skip(1).map(|&standard| compiler.fallback(standard)));
    attempts.extend(newest.map(|_| compiler.fallback(UNRELEASED_CPP)));
    // `.C` is C++ by an old convention, and C from a system that writes names in capitals.
    if site.source.extension().is_some_and(|extension| extension == "C") {
        let compiler = Compiler::c(site)?;
        compiler.allow(toolchain)?;
        attempts.push(compiler.attempt(None).only("as C"));
        attempts.extend(OLD_C_STANDARDS.map(|standard| compiler.fallback(standard)));
    }
    Ok(compiler.recipe(attempts))
}
