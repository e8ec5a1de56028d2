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
use super::recipe::{Site, Words, words};
use super::toolchain::Toolchain;
use crate::system::files::{self, Existing};

const EVERYTHING: &str = "bits/stdc++.h";

/// What `-include` takes for each compiler and list of headers that has been asked for.
type Known = BTreeMap<Words, Arc<Mutex<Option<Option<PathBuf>>>>>;
static KNOWN: Mutex<Known> = Mutex::new(BTreeMap::new());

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
pub(super) fn header_for(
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
    let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
    if slot.is_none() {
        *slot = Some(precompile(site, compiler, &headers, toolchain)?);
    }
    let header = slot.clone().flatten();
    toolchain
        .allow_reading(header.iter().map(|header| header.with_extension(cache::HEADER_ENDING)));
    Ok(header)
}

fn precompile(
    site: &Site,
    compiler: &[OsString],
    headers: &[&str],
    toolchain: &mut Toolchain,
) -> Result<Option<PathBuf>> {
    let version = toolchain.ask(&words![compiler[0], "--version"])?.unwrap_or_default();
    let is_gcc = memchr::memmem::find(&version, b"Free Software Foundation").is_some();
    let Some(folder) = cache::folder().filter(|_| is_gcc && cfg!(unix)) else { return Ok(None) };
    let folder = std::path::absolute(folder)?;
    let program = cache::stamp(&toolchain.find(&compiler[0])?)?;
    let search_paths = ["CPATH", "CPLUS_INCLUDE_PATH"].map(std::env::var_os);
    let request = format!("{compiler:?} {version:?} {program} {search_paths:?} {headers:?}");
    // The header is named after every file that went into it. Asking for those takes a tenth of a
    // second, so the list is kept too. Its first line is the checksum, with which the name ends.
    let list = folder.join(format!("{:032x}.{}", xxh3_128(request.as_bytes()), cache::EXTENSION));
    let named_after = |list: &str| {
        let (checksum, files) = list.split_once('\n').unwrap_or_default();
        let stamps: Vec<_> = files.lines().map(|file| cache::stamp(file.as_ref()).ok()).collect();
        let key = xxh3_128(format!("{request} {stamps:?}").as_bytes());
        folder.join(format!("{key:032x}-{checksum}.{}", cache::HEADER_ENDING))
    };
    let known = std::fs::read_to_string(&list).ok().map(|files| named_after(&files));
    let kept = match known.filter(|kept| cache::touch(kept) && cache::touch(&list)) {
        Some(kept) => kept,
        None => {
            let Some((built, read)) = build(site, compiler, headers, toolchain)? else {
                return Ok(None);
            };
            let read = format!("{}\n{read}", checksum_of(&built)?);
            let kept = named_after(&read);
            let copy = |file: &mut File| Ok(std::io::copy(&mut File::open(&built)?, file)?);
            let is_kept = files::write_with(&kept, Existing::Replace, copy).is_ok()
                && files::write(&list, Existing::Replace, read.as_bytes()).is_ok();
            let _ = std::fs::remove_file(built);
            if !is_kept {
                return Ok(None);
            }
            cache::prune(&folder);
            kept
        }
    };
    // GCC adds the last extension itself.
    Ok(Some(kept.with_extension("")))
}

fn checksum_of(file: &Path) -> std::io::Result<String> {
    let mut hash = Xxh3::new();
    std::io::copy(&mut BufReader::with_capacity(1 << 20, File::open(file)?), &mut hash)?;
    Ok(format!("{:016x}", hash.digest()))
}

/// Removes a header that is not as it was written, and says whether it was damaged. Reading all of
/// it takes too long for every build, so this is asked only when a build with it has failed.
pub(super) fn discard_if_damaged(header: &Path) -> bool {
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

/// Gives the precompiled header, and a line for each file that was read. Without it the program
/// can still be built, so a compiler that fails here is no error.
fn build(
    site: &Site,
    compiler: &[OsString],
    headers: &[&str],
    toolchain: &mut Toolchain,
) -> Result<Option<(PathBuf, String)>> {
    let [source, built, rule] =
        ["h", "gch", "d"].map(|ending| site.scratch.join("headers").with_extension(ending));
    std::fs::write(
        &source,
        headers.iter().map(|name| format!("#include <{name}>\n")).collect::<String>(),
    )?;
    let own = words!["-x", "c++-header", source, "-o", built, "-MD", "-MF", rule];
    if !toolchain.run(&[compiler, &own].concat()).is_ok_and(|ran| ran.succeeded) {
        return Ok(None);
    }
    let rule = std::fs::read_to_string(rule).unwrap_or_default();
    let is_installed =
        |path: &&str| Path::new(path).is_file() && !Path::new(path).starts_with(&site.scratch);
    let read: Vec<&str> = rule.split_whitespace().filter(is_installed).collect();
    Ok((!read.is_empty()).then(|| (built, read.join("\n"))))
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
