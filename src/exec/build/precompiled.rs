//! Precompiled headers for GCC, which spends most of a contest program's build on the library's.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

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
    let source = site.scratch.join("headers.h");
    let lines: String = headers.iter().map(|name| format!("#include <{name}>\n")).collect();
    std::fs::write(&source, lines)?;
    let on_source = [compiler, &words!["-x", "c++-header", source]].concat();
    let listed = toolchain.run(&[&on_source[..], &words!["-M", "-MT", "all"]].concat())?;
    if !listed.succeeded {
        return Ok(None);
    }
    let listed = String::from_utf8_lossy(&listed.stdout);
    let read = listed.split_whitespace().filter(|&word| word != "\\" && source != *word);
    let stamps: Vec<_> = read.map(|path| (path, cache::stamp(path.as_ref()).ok())).collect();
    let program = cache::stamp(&toolchain.find(&compiler[0])?)?;
    let name = xxh3_128(format!("{compiler:?} {version:?} {program} {stamps:?}").as_bytes());
    let kept = std::path::absolute(folder)?.join(format!("{name:032x}.{}", cache::HEADER_ENDING));
    if !cache::touch(&kept) {
        let built = site.scratch.join("headers.gch");
        let is_kept = toolchain
            .run(&[on_source, words!["-o", built]].concat())
            .is_ok_and(|ran| ran.succeeded)
            && files::write_with(&kept, Existing::Replace, |file| {
                Ok(std::io::copy(&mut File::open(&built)?, file)?)
            })
            .is_ok();
        let _ = std::fs::remove_file(built);
        if !is_kept {
            return Ok(None);
        }
        cache::prune(files::folder_of(&kept));
    }
    // GCC adds the last extension itself.
    Ok(Some(kept.with_extension("")))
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
