//! C and C++.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::ServerPlan;
use super::recipe::{Attempt, Reads, Recipe, Site, Words, words, words_of};
use super::toolchain::Toolchain;
use crate::exec::platform::{HABITS, linker_flags};
use crate::system::files::{self, Existing};

/// Newest first, each with the spelling that the most compilers know.
const CPP_STANDARDS: [(&str, &str); 7] = [
    ("C++26", "-std=gnu++2c"),
    ("C++23", "-std=gnu++2b"),
    ("C++20", "-std=gnu++2a"),
    ("C++17", "-std=gnu++17"),
    ("C++14", "-std=gnu++14"),
    ("C++11", "-std=gnu++11"),
    ("C++98", "-std=gnu++98"),
];
const OLD_C_STANDARDS: [(&str, &str); 2] = [("C11", "-std=gnu11"), ("C89", "-std=gnu89")];

const SANITIZER_FLAGS: [&str; 7] = [
    "-O1",
    "-g",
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
    /// As `-x` takes it.
    language: &'static str,
    flags: Words,
    /// A folder of headers for which the compiler has none of its own.
    last_headers: Option<PathBuf>,
}

impl<'a> Compiler<'a> {
    fn c(site: &'a Site) -> Result<Self> {
        Ok(Self {
            site,
            program: words_of("CC", HABITS.c_compilers)?,
            language: "c",
            flags: words_of("CFLAGS", &[])?,
            last_headers: None,
        })
    }

    fn cpp(site: &'a Site) -> Result<Self> {
        let flags = words_of("CXXFLAGS", &[])?;
        let program = words_of("CXX", HABITS.cpp_compilers)?;
        let last_headers = site.scratch.join("include");
        files::write(
            &last_headers.join("bits").join("stdc++.h"),
            Existing::Replace,
            all_headers().as_bytes(),
        )?;
        Ok(Self { site, program, language: "c++", flags, last_headers: Some(last_headers) })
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
        Ok(toolchain.run(&[self.program.clone(), probe].concat())?.succeeded)
    }

    fn attempt(&self, standard: Option<&str>) -> Attempt {
        let mut usual = self.program.clone();
        // The judges define ONLINE_JUDGE, and many solutions read a local file without it.
        usual.extend(words!["-O2", "-DONLINE_JUDGE"]);
        usual.extend(standard.map(OsString::from));
        if self.site.limits.sanitize {
            usual.extend(SANITIZER_FLAGS.map(OsString::from));
        }
        usual.extend(words!["-x", self.language, self.site.source, "-x", "none"]);
        usual.extend(self.flags.clone());
        if let Some(folder) = &self.last_headers {
            usual.extend(words!["-idirafter", folder]);
        }
        // The preprocessor does not see a library, another source file or a file of flags.
        let names_a_file = |word: &OsString| {
            starts_with_any(word, &["-l", "-L", "-Wl", "-B", "-T", "@", "-specs", "-fprofile"])
                || Path::new(word).is_file()
        };
        let reads = match self.users_words().any(names_a_file) {
            true => Reads::Unknown,
            false => Reads::Preprocessed([usual.clone(), words!["-E"]].concat()),
        };
        usual.extend(HABITS.compiler_flags.iter().map(OsString::from));
        usual.extend(linker_flags(self.site.limits.stack()));
        Attempt::new([usual, words!["-o", self.site.binary(), "-lm"]].concat(), reads)
    }

    fn fallback(&self, (name, flag): (&str, &str)) -> Attempt {
        self.attempt(Some(flag)).only(format!("as {name} ({flag})"))
    }

    fn recipe(&self, attempts: Vec<Attempt>) -> Recipe {
        let options = SANITIZER_OPTIONS.iter().filter(|_| self.site.limits.sanitize);
        Recipe {
            attempts,
            version: Some([self.program.clone(), words!["--version"]].concat()),
            run: words![self.site.binary()],
            server: Some(ServerPlan::Compiled),
            environment: options.map(|(name, value)| (name.into(), Some(value.into()))).collect(),
            ..Recipe::default()
        }
    }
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

pub(super) fn c(site: &Site, _: &mut Toolchain) -> Result<Recipe> {
    let compiler = Compiler::c(site)?;
    let mut attempts = vec![compiler.attempt(None)];
    if !compiler.has_chosen_standard() {
        attempts.extend(OLD_C_STANDARDS.map(|standard| compiler.fallback(standard)));
    }
    Ok(compiler.recipe(attempts))
}

pub(super) fn cpp(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    let compiler = Compiler::cpp(site)?;
    let mut standards = if compiler.has_chosen_standard() { &[][..] } else { &CPP_STANDARDS };
    while let [(_, newest), older @ ..] = standards
        && !compiler.knows(newest, toolchain)?
    {
        standards = older;
    }
    let mut attempts = vec![compiler.attempt(standards.first().map(|(_, flag)| *flag))];
    attempts.extend(standards.iter().skip(1).map(|&standard| compiler.fallback(standard)));
    // `.C` is C++ by an old convention, and C from a system that writes names in capitals.
    if site.source.extension().is_some_and(|extension| extension == "C") {
        attempts.push(Compiler::c(site)?.attempt(None).only("as C"));
    }
    Ok(compiler.recipe(attempts))
}
