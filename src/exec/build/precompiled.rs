//! Precompiled headers for GCC, which spends most of a contest program's build on the library's.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::cache;
use super::native::SEARCH_PATHS;
use super::recipe::{BuildCommand, Site, Words, words};
use super::toolchain::{Ran, Toolchain};
use crate::system::files::{self, Existing};

const EVERYTHING: &str = "bits/stdc++.h";

/// Precompiling takes about as long as this many builds do. So the first command on a machine does
/// without, unless it has more to build, and the next one that builds anything precompiles.
const BUILDS_WITHOUT: u32 = 3;

/// What is known of one compiler and list of headers.
#[derive(Default)]
struct Known {
    /// This is what `-include` takes, once that is settled.
    header: Option<Option<PathBuf>>,
    builds_without: u32,
}

static KNOWN: Mutex<BTreeMap<Words, Arc<Mutex<Known>>>> = Mutex::new(BTreeMap::new());

/// Runs an attempt, with precompiled headers if it can have them.
pub(super) fn compile(
    attempt: &BuildCommand,
    site: &Site,
    toolchain: &mut Toolchain,
) -> Result<Ran> {
    if let Some(compiler) = &attempt.precompiler
        && let Some(header) = header_for(site, compiler, toolchain)?
    {
        let ran = toolchain
            .run(&[attempt.words.clone(), words!["-fpch-deps", "-include", header]].concat());
        if ran.as_ref().is_ok_and(|ran| ran.succeeded) {
            return ran;
        }
        // A header may not suit a program, so a plain build follows. Many edits fail by themselves.
        if !discard_if_damaged(&header) && site.variation.is_some() {
            return ran;
        }
    }
    toolchain.run(&attempt.words)
}

/// The library's headers that a source opens with. Nothing but comments comes before them, since a
/// `#define` or a `#pragma` could change their meaning.
fn leading_headers(text: &str) -> Vec<&str> {
    let mut headers = Vec::new();
    let mut rest = text.trim_start();
    loop {
        let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
        rest = if line.trim_end().ends_with('\\') {
            return headers;
        } else if line.starts_with("//") {
            below
        } else if let Some((_, after)) = rest.strip_prefix("/*").and_then(|it| it.split_once("*/"))
        {
            after
        } else if let Some((header, after)) = library_header(line) {
            headers.push(header);
            &rest[line.len() - after.len()..]
        } else {
            return headers;
        }
        .trim_start();
    }
}

/// The header that a line includes, and the rest of the line. One with an extension may be anyone's.
fn library_header(line: &str) -> Option<(&str, &str)> {
    let directive = line.strip_prefix('#')?.trim_start().strip_prefix("include")?;
    let (name, after) = directive.trim_start().strip_prefix('<')?.split_once('>')?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    (is_plain || name == EVERYTHING).then_some((name, after))
}

/// What `-include` takes in order to skip the headers of the site's source. `compiler` has all the
/// flags of the build. None if that would gain nothing, or cannot be done.
fn header_for(
    site: &Site,
    compiler: &[OsString],
    toolchain: &mut Toolchain,
) -> Result<Option<PathBuf>> {
    let text = site.utf8_text();
    let mut headers = leading_headers(&text);
    match headers.iter().position(|&name| name == EVERYTHING) {
        Some(place) => headers.truncate(place + 1),
        // A few headers take less time than precompiling them, unless many builds follow.
        None if site.variation.is_none() || headers.is_empty() => return Ok(None),
        None => {}
    }
    let key = compiler.iter().cloned().chain(headers.iter().map(OsString::from)).collect();
    let slot =
        Arc::clone(KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
    // Other builds wait here, and do not precompile the same headers beside this one.
    let mut known = slot.lock().unwrap_or_else(PoisonError::into_inner);
    if known.header.is_none() {
        let Some(store) = Store::of(compiler, &headers, toolchain)? else { return Ok(None) };
        let was_wanted_before = known.builds_without == 0 && store.list.exists();
        let is_due =
            was_wanted_before || site.variation.is_some() || known.builds_without >= BUILDS_WITHOUT;
        known.header = match store.kept() {
            Some(kept) => Some(Some(kept)),
            None if is_due => Some(
                build(site, compiler, &headers, toolchain)?.and_then(|built| store.keep(built)),
            ),
            None => {
                known.builds_without += 1;
                let _ = files::write(&store.list, Existing::Replace, b"");
                None
            }
        };
    }
    // GCC adds the last extension itself.
    let header = known.header.clone().flatten().map(|kept| kept.with_extension(""));
    toolchain
        .allow_reading(header.iter().map(|header| header.with_extension(cache::HEADER_ENDING)));
    Ok(header)
}

/// Where the cache keeps one precompiled header.
struct Store {
    folder: PathBuf,
    /// The compiler, its flags and the headers.
    request: String,
    /// The header is named after every file that went into it. Asking for those takes a tenth of a
    /// second, so they are listed here, below the checksum with which the name ends. The list is
    /// empty if the header was wanted and not yet made.
    list: PathBuf,
}

impl Store {
    /// Gives None unless the compiler is GCC and the cache is on.
    fn of(
        compiler: &[OsString],
        headers: &[&str],
        toolchain: &mut Toolchain,
    ) -> Result<Option<Self>> {
        let version = toolchain.ask(&words![compiler[0], "--version"])?.unwrap_or_default();
        let is_gcc = memchr::memmem::find(&version, b"Free Software Foundation").is_some();
        let Some(folder) = cache::folder().filter(|_| is_gcc && cfg!(unix)) else {
            return Ok(None);
        };
        let folder = std::path::absolute(folder)?;
        let program = cache::stamp(&toolchain.find(&compiler[0])?)?;
        let search_paths = SEARCH_PATHS.map(std::env::var_os);
        let request = format!("{compiler:?} {version:?} {program} {search_paths:?} {headers:?}");
        let list =
            folder.join(format!("{:032x}.{}", xxh3_128(request.as_bytes()), cache::EXTENSION));
        Ok(Some(Self { folder, request, list }))
    }

    fn named_after(&self, list: &str) -> PathBuf {
        let (checksum, files) = list.split_once('\n').unwrap_or_default();
        let stamps = cache::hash_of_stamps(files.lines());
        let key = xxh3_128(format!("{} {stamps}", self.request).as_bytes());
        self.folder.join(format!("{key:032x}-{checksum}.{}", cache::HEADER_ENDING))
    }

    fn kept(&self) -> Option<PathBuf> {
        let kept = self.named_after(&std::fs::read_to_string(&self.list).ok()?);
        (cache::touch(&kept) && cache::touch(&self.list)).then_some(kept)
    }

    fn keep(&self, Precompiled { file, read }: Precompiled) -> Option<PathBuf> {
        let list = format!("{}\n{}", checksum_of(&file).ok()?, read.join("\n"));
        let kept = self.named_after(&list);
        let copy = |copy: &mut File| Ok(std::io::copy(&mut File::open(&file)?, copy)?);
        let is_kept = files::write_with(&kept, Existing::Replace, copy).is_ok()
            && files::write(&self.list, Existing::Replace, list.as_bytes()).is_ok();
        let _ = std::fs::remove_file(file);
        cache::prune(&self.folder);
        is_kept.then_some(kept)
    }
}

fn checksum_of(file: &Path) -> std::io::Result<String> {
    let mut hash = Xxh3::new();
    std::io::copy(&mut BufReader::with_capacity(1 << 20, File::open(file)?), &mut hash)?;
    Ok(format!("{:016x}", hash.digest()))
}

/// Removes a header that is not as it was written, and says whether it was damaged. Reading all of
/// it takes too long for every build, so this is asked only when a build with it has failed.
fn discard_if_damaged(header: &Path) -> bool {
    static SOUND: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut sound = SOUND.lock().unwrap_or_else(PoisonError::into_inner);
    let file = header.with_extension(cache::HEADER_ENDING);
    let is_in_name = |checksum: String| header.to_string_lossy().contains(&checksum);
    if sound.contains(&file) || checksum_of(&file).is_ok_and(is_in_name) {
        sound.push(file);
        return false;
    }
    let _ = std::fs::remove_file(file);
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner).clear();
    true
}

struct Precompiled {
    file: PathBuf,
    /// These installed headers went into it.
    read: Vec<String>,
}

/// The program can be built without it, so a compiler that fails here is no error.
fn build(
    site: &Site,
    compiler: &[OsString],
    headers: &[&str],
    toolchain: &mut Toolchain,
) -> Result<Option<Precompiled>> {
    let [source, built, rule] =
        ["h", "gch", "d"].map(|ending| site.scratch.join("headers").with_extension(ending));
    std::fs::write(
        &source,
        headers.iter().map(|name| format!("#include <{name}>\n")).collect::<String>(),
    )?;
    let own = words!["-x", "c++-header", source, "-o", built, "-MD", "-MP", "-MF", rule];
    if !toolchain.run(&[compiler, &own].concat()).is_ok_and(|ran| ran.succeeded) {
        return Ok(None);
    }
    Ok(cache::installed_headers(&rule, site).map(|read| Precompiled { file: built, read }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_headers_that_nothing_can_have_changed_are_precompiled() {
        let all = "#include <bits/stdc++.h>\n";
        for before in ["", "// a\r\n", "/* a\n#define B */ ", "\n\n"] {
            assert_eq!(leading_headers(&format!("{before}{all}int a;")), [EVERYTHING]);
        }
        for before in [
            "#define _GLIBCXX_DEBUG\n",
            "#pragma GCC optimize 3\n",
            "// a \\\n",
            "#if 0\n",
            "#include <a.h>\n",
        ] {
            assert!(leading_headers(&format!("{before}{all}")).is_empty(), "{before}");
        }
        let two =
            "# include<map> /* a\n#include <set>\n*/\n#include <queue>\nint a;\n#include <list>";
        assert_eq!(leading_headers(two), ["map", "queue"]);
    }
}
