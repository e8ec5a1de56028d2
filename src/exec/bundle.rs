//! A program's files, copied so that it can run in another folder or on another machine.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::Exec;
use super::build::{Language, java_class_name};
use crate::system::files::folder_of;
use crate::text::Name;

pub(crate) struct Bundle {
    /// By their paths in the new folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What `--exec` takes for it in that folder. For a source file, that is its name.
    pub command: String,
    /// Its own file's name without the extension, in the letters that any judge allows.
    pub stem: String,
    /// This is the name of its source file, if it is one that has no arguments.
    pub source: Option<String>,
    /// It is such a file with no flags of its own either, so a judge can build it.
    pub is_source: bool,
    /// What must be installed, such as "a C++ compiler".
    pub needs: String,
}

fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().shown();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    let name = name.replace(|letter: char| !is_plain(letter), "_").replace(".c__", ".cpp");
    if name.starts_with(['.', '-']) { format!("_{name}") } else { name }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.shown()))
}

/// The files that a line of C, C++ or Python may bring in from beside its own.
fn named_by(line: &str) -> Vec<String> {
    let line = line.trim();
    if let Some(directive) = line.strip_prefix('#') {
        let name =
            directive.trim_start().strip_prefix("include").and_then(|rest| rest.split('"').nth(1));
        let is_beside = |name: &&str| !name.contains("..") && !name.starts_with('/');
        return name.filter(is_beside).map(str::to_owned).into_iter().collect();
    }
    let statements = line.split(';').map(str::trim);
    let lists =
        statements.filter_map(|part| part.strip_prefix("import ").or(part.strip_prefix("from ")));
    let modules = lists
        .flat_map(|list| list.split(','))
        .filter_map(|module| module.trim().split([' ', '.']).next());
    modules.map(|module| format!("{module}.py")).collect()
}

impl Bundle {
    pub fn of(exec: &Exec) -> Result<Self> {
        let mut files = BTreeMap::new();
        let mut words = Vec::new();
        let mut own_name = None;
        for (place, word) in exec.words()?.iter().enumerate() {
            let path = exec.locate(word);
            // An interpreter that is given by its full path stays where it is.
            let is_installed = place == 0 && path.starts_with("/usr") && !exec.is_one_file();
            if !path.is_file() || is_installed {
                words.push(word.spelled());
                continue;
            }
            let name = plain_name(&path);
            add_with_imports(&mut files, folder_of(&path), name.clone(), read(&path)?)?;
            let is_run_itself = place == 0 && Language::of(&path).is_none();
            words.push(if is_run_itself { format!("./{name}") } else { name.clone() });
            own_name.get_or_insert(name);
        }
        for path in exec.companions.iter().map(|path| exec.locate(path)) {
            add_with_imports(&mut files, folder_of(&path), plain_name(&path), read(&path)?)?;
        }
        let first = words.first().context("the command is empty")?;
        let language = Language::of(Path::new(first));
        let needs = match language {
            Some(language) if language.is_interpreted => language.name.to_owned(),
            Some(language) => format!("a {} compiler", language.name),
            None => format!("whatever runs `{first}`"),
        };
        let stem = Path::new(own_name.as_deref().unwrap_or("program"))
            .file_stem()
            .unwrap_or_default()
            .shown();
        let source = Some(first.clone()).filter(|_| language.is_some() && words.len() == 1);
        words.splice(..0, exec.variables()?.iter().map(|(name, value)| format!("{name}={value}")));
        let is_source = language.is_some() && words.len() == 1;
        Ok(Self {
            command: shlex::try_join(words.iter().map(String::as_str))?,
            files,
            stem,
            source,
            is_source,
            needs,
        })
    }

    /// A judge runs the Java class that a file is named after, and of many Python files `main.py`.
    pub fn with_judges_name(mut self) -> Self {
        let Some(text) = self.files.remove(&self.command) else { return self };
        if self.command.ends_with(".java") {
            self.command =
                format!("{}.java", java_class_name(&String::from_utf8_lossy(&text), &self.stem));
        } else if self.command.ends_with(".py") && !self.files.is_empty() {
            "main.py".clone_into(&mut self.command);
        }
        self.files.insert(self.command.clone(), text);
        self
    }
}

fn add_with_imports(
    files: &mut BTreeMap<String, Vec<u8>>,
    folder: &Path,
    name: String,
    text: Vec<u8>,
) -> Result<()> {
    let named: Vec<String> = String::from_utf8_lossy(&text).lines().flat_map(named_by).collect();
    files.insert(name, text);
    for name in named {
        let path = folder.join(&name);
        if path.is_file() && !files.contains_key(&name) {
            add_with_imports(files, folder, name, read(&path)?)?;
        }
    }
    Ok(())
}
