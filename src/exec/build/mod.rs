//! Builds a source file as a judge would.

mod cache;
mod go;
mod java;
mod languages;
mod native;
mod node;
mod precompiled;
mod recipe;
mod server;
mod toolchain;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use self::cache::Cache;
pub(super) use self::java::class_name as java_class_name;
pub(super) use self::languages::{Language, advice};
use self::recipe::{BuildCommand, Recipe, Site, judges_locale};
pub(super) use self::server::ServerPlan;
use self::toolchain::Toolchain;
use super::command::{Command, Home, Prepared};
use super::confinement::{REFUSAL_HINT, tells_of_refusal};
use super::platform::finish_executable;
use super::stderr::SourceFile;
use super::{Exec, Limits, missing};
use crate::system::temporary::Temporary;
use crate::text::{Name, printable};

const MAX_COMPILER_LINES: usize = 16;
const MAX_LINE_BYTES: usize = 400;

/// Whether the name is that of a source file in a language that can be built.
pub(crate) fn is_source(path: &Path) -> bool {
    Language::of(path).is_some()
}

/// Its name, such as "C++".
pub(crate) fn language_of(path: &Path) -> Option<&'static str> {
    Language::of(path).map(|language| language.name)
}

pub(super) fn build(
    path: &Path,
    language: &Language,
    exec: &Exec,
    limits: &Limits,
) -> Result<Prepared> {
    let folder = Temporary::folder()?;
    let site = Site::new(path, folder.path(), exec, limits)?;
    let mut toolchain = Toolchain::new(&site);
    let recipe = recipe_for(language, &site, &mut toolchain)?;
    let built = first_that_builds(&recipe, &site, &mut toolchain)?;
    let is_sanitized = limits.sanitize && language.has_sanitizers;
    let attempt = match built {
        Ok(place) => &recipe.attempts[place],
        Err(said) if is_sanitized && site.variation.is_none() => {
            return blame_sanitizers(path, language, exec, limits, &said);
        }
        Err(said) => return Ok(Prepared::CompileError(said)),
    };
    if site.binary().is_file() {
        let stack =
            if is_sanitized { limits.clone().for_sanitizers().stack() } else { limits.stack() };
        let cannot = || format!("cannot finish building {}", path.shown());
        finish_executable(&site.binary(), stack).with_context(cannot)?;
    }
    let fallback = attempt.fallback.clone();
    let compiled = recipe.copy.as_ref().unwrap_or(&site.source);
    let source = SourceFile {
        name: site.name,
        name_in_traces: compiled.file_name().unwrap_or_default().shown(),
        text: site.text,
    };
    Ok(Prepared::Command(Box::new(Command {
        words: recipe.run,
        environment: [judges_locale(), recipe.environment].concat(),
        home: Home::Private,
        access: toolchain.access_of_program(),
        exchange: None,
        build_folder: Some(Arc::new(folder)),
        source: Some(Arc::new(source)),
        runtime_memory: recipe.runtime_memory,
        has_sanitizers: language.has_sanitizers,
        is_sanitized,
        fallback,
        server: recipe.server,
        is_server: false,
        function: None,
    })))
}

fn recipe_for(language: &Language, site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    let mut recipe = (language.recipe)(site, toolchain)?;
    if let Some(variation) = &site.variation {
        recipe.attempts.retain(|attempt| attempt.fallback == variation.fallback);
        recipe.attempts.truncate(1);
    }
    Ok(recipe)
}

/// A compiler without the sanitizers' libraries is no fault of the program's.
fn blame_sanitizers(
    path: &Path,
    language: &Language,
    exec: &Exec,
    limits: &Limits,
    said: &str,
) -> Result<Prepared> {
    match build(path, language, exec, &Limits { sanitize: false, ..limits.clone() })? {
        Prepared::Command(_) => bail!("{} builds, but not with sanitizers: {said}", path.shown()),
        compile_error => Ok(compile_error),
    }
}

/// Gives the place of that attempt. The inner error is the compiler's complaint.
fn first_that_builds(
    recipe: &Recipe,
    site: &Site,
    toolchain: &mut Toolchain,
) -> Result<Result<usize, String>> {
    let cache = Cache::open(recipe, site, toolchain)?;
    let entry_of = |attempt: &BuildCommand, toolchain: &mut Toolchain| match &cache {
        Some(cache) => cache.entry(attempt, toolchain),
        None => Ok(None),
    };
    for (place, attempt) in recipe.attempts.iter().enumerate() {
        if cache.as_ref().is_some_and(|cache| cache.may_have(attempt))
            && entry_of(attempt, toolchain)?.is_some_and(|entry| entry.restore(&site.output))
        {
            return Ok(Ok(place));
        }
    }
    let mut complaint = String::new();
    for (place, attempt) in recipe.attempts.iter().enumerate() {
        let entry = entry_of(attempt, toolchain)?;
        let ran = precompiled::compile(attempt, site, toolchain)?;
        if ran.succeeded {
            if let Some(entry) = entry {
                entry.store(&site.output);
            }
            return Ok(Ok(place));
        }
        if attempt.fallback.is_none() || site.variation.is_some() {
            complaint = complaint_of(attempt, &[ran.stderr, ran.stdout].concat(), recipe, site);
        }
    }
    // A toolchain that cannot even give its version says nothing about the program.
    if site.variation.is_none() && !toolchain.run(&recipe.version)?.succeeded {
        let how = if site.is_confined { " when it is confined (see --no-confine)" } else { "" };
        bail!("{} does not work{how}: {complaint}", recipe.version[0].shown());
    }
    if let Some(missing) = missing::library(&complaint).filter(|_| site.variation.is_none()) {
        // Among other people's programs, a header in quotes is one that was not handed in.
        if !site.is_confined || !complaint.contains("include \"") {
            bail!("cannot build {}: {missing}", site.name.shown());
        }
    }
    Ok(Err(complaint))
}

/// One error in C++ may come with hundreds of notes on the standard library. Indented lines belong to the one above.
fn without_notes(lines: &[String]) -> Vec<String> {
    let is_note = |first: &str| {
        first.starts_with("In file included from")
            || first.contains(": note: ") && first.contains("/include/")
    };
    let messages = lines.chunk_by(|_, next| next.starts_with(' '));
    messages.filter(|message| !is_note(&message[0])).flatten().cloned().collect()
}

fn complaint_of(attempt: &BuildCommand, said: &[u8], recipe: &Recipe, site: &Site) -> String {
    let lines = said.trim_ascii().split(|&byte| byte == b'\n');
    let mut lines: Vec<String> =
        lines.map(|line| printable(&line[..line.len().min(MAX_LINE_BYTES)])).collect();
    if site.variation.is_none() {
        lines = without_notes(&lines);
        lines.truncate(MAX_COMPILER_LINES);
    }
    let mut said = lines.join("\n");
    if let Some(copy) = &recipe.copy {
        said = said.replace(&copy.shown(), &site.source.shown());
    }
    if let Some(folder) = &site.unpacked_in {
        said = said.replace(&folder.join("").shown(), "");
    } else if site.variation.is_none() {
        said = said.replace(&site.source.shown(), &site.name);
    }
    let compiled = std::fs::read(recipe.copy.as_ref().unwrap_or(&site.source)).unwrap_or_default();
    if matches!(compiled[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        said = "the file is saved as UTF-16; save it as UTF-8".to_owned();
    }
    if site.is_confined && tells_of_refusal(said.as_bytes()) {
        said += &format!("\n({REFUSAL_HINT})");
    }
    let tool = Path::new(&attempt.words[0]).file_name().unwrap_or_default();
    format!("{} could not build it\n{said}", tool.shown())
}
