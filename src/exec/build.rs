//! Turns what `--exec` takes into a command, compiling a source file once.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{self, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Limits;
use crate::system::temporary::Temporary;
use crate::text::printable;

const SOURCE_EXTENSIONS: [&str; 7] = ["cpp", "cc", "cxx", "c", "rs", "py", "java"];
const MAX_COMPILER_LINES: usize = 30;

/// A program as `--exec` takes it: a command line, or one source file.
#[derive(Clone, Debug)]
pub(crate) struct Exec {
    pub text: String,
    /// The folder that its paths are relative to, if that is not the working directory.
    pub folder: Option<PathBuf>,
}

impl Exec {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), folder: None }
    }

    fn locate(&self, path: &str) -> PathBuf {
        self.folder.as_deref().unwrap_or(Path::new("")).join(path)
    }

    /// The files that it names, by which two machines can tell that they ran the same program.
    pub fn files(&self) -> Vec<PathBuf> {
        let words = shlex::split(&self.text).unwrap_or_default();
        let whole = self.locate(&self.text);
        if whole.is_file() {
            return vec![whole];
        }
        words.iter().map(|word| self.locate(word)).filter(|path| path.is_file()).collect()
    }
}

pub(super) struct Command {
    pub words: Vec<OsString>,
    /// Where a command line is run, if not in the working directory.
    pub folder: Option<PathBuf>,
    /// Present if the command was made from a source file.
    pub build_folder: Option<Temporary>,
}

pub(super) enum Prepared {
    Command(Command),
    /// What the compiler said, made printable.
    CompileError(String),
}

fn source_kind(path: &str) -> Option<String> {
    let extension = Path::new(path).extension()?.to_str()?.to_ascii_lowercase();
    SOURCE_EXTENSIONS.contains(&&*extension).then_some(extension)
}

pub(super) fn prepare(exec: &Exec, limits: &Limits) -> Result<Prepared> {
    let text = &exec.text;
    // A file whose name has a space or a quote in it needs no second layer of quoting.
    let mut words = if exec.locate(text).is_file() {
        vec![text.clone()]
    } else {
        shlex::split(text).with_context(|| format!("the command has an unclosed quote: {text}"))?
    };
    let is_shell_syntax = |word: &str| ["<", ">", "|", "&&"].contains(&word);
    if words.iter().any(|word| is_shell_syntax(word))
        && text.split_whitespace().any(is_shell_syntax)
    {
        bail!(
            "mazebench runs no shell, and supplies stdin and stdout itself; use `sh -c '...'` if you need one"
        );
    }
    let first = words.first().context("the command is empty")?;
    let path = exec.locate(first);
    if let (Some(kind), 1) = (source_kind(first), words.len()) {
        ensure!(path.is_file(), "cannot find the source file {}", path.display());
        return compile(&std::path::absolute(path)?, &kind, limits);
    }
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(first).is_file());
    if !path.is_file() && (first.contains('/') || !on_path) {
        bail!("cannot find the program {first}");
    }
    if !first.contains('/') && !on_path {
        words[0] = format!("./{first}");
    }
    // An interpreter would report a missing script as the program's own crash.
    if let Some(script) =
        words.get(1).filter(|word| word.ends_with(".py") && !exec.locate(word).exists())
    {
        bail!("cannot find the script {script}");
    }
    let words = words.into_iter().map(OsString::from).collect();
    let folder = exec.folder.as_deref().map(std::path::absolute).transpose()?;
    Ok(Prepared::Command(Command { words, folder, build_folder: None }))
}

/// The words of an environment variable, as `make` would pass them on.
fn words_of(variable: &str, default: &str) -> Result<Vec<OsString>> {
    let value = std::env::var(variable).ok().filter(|value| !value.trim().is_empty());
    let words = shlex::split(value.as_deref().unwrap_or(default))
        .with_context(|| format!("{variable} has an unclosed quote"))?;
    Ok(words.into_iter().map(OsString::from).collect())
}

fn words<const N: usize>(parts: [&dyn AsRef<OsStr>; N]) -> Vec<OsString> {
    parts.map(|part| part.as_ref().to_owned()).to_vec()
}

fn compile(source: &Path, kind: &str, limits: &Limits) -> Result<Prepared> {
    let folder = Temporary::folder()?;
    let binary = folder.path().join("program");
    let native = |compiler: Vec<OsString>, flags: Vec<OsString>, language: &str| {
        // The judges define ONLINE_JUDGE, and many solutions read a local file without it.
        let usual = words([
            &"-O2",
            &"-DONLINE_JUDGE",
            &"-o",
            &binary,
            &"-x",
            &language,
            &source,
            &"-x",
            &"none",
        ]);
        ([compiler, usual, flags, words([&"-lm"])].concat(), words([&binary]))
    };
    let (build, run) = match kind {
        "c" => native(words_of("CC", "cc")?, words_of("CFLAGS", "")?, "c"),
        "rs" => (
            words([
                &"rustc",
                &"-O",
                &"--edition=2021",
                &"--crate-name=program",
                &"-o",
                &binary,
                &source,
            ]),
            words([&binary]),
        ),
        "py" => {
            // `python3` is often a version manager's script, which would start again on every run.
            let check = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec'); print(sys.executable)";
            (words([&"python3", &"-c", &check, &source]), words([&source]))
        }
        "java" => java(source, folder.path(), limits)?,
        _ => native(words_of("CXX", "c++")?, words_of("CXXFLAGS", "")?, "c++"),
    };
    let tool = build[0].to_string_lossy();
    let built =
        process::Command::new(&build[0]).args(&build[1..]).stdin(Stdio::null()).output().map_err(
            |error| match error.kind() {
                ErrorKind::NotFound => {
                    anyhow!("cannot find {tool}, which is needed to build {}", source.display())
                }
                _ => anyhow!("cannot run {tool}: {error}"),
            },
        )?;
    if !built.status.success() {
        let lines = built.stderr.trim_ascii().split(|&byte| byte == b'\n').take(MAX_COMPILER_LINES);
        let said: Vec<String> = lines.map(|line| printable(&line[..line.len().min(400)])).collect();
        return Ok(Prepared::CompileError(format!(
            "{tool} could not build it\n{}",
            said.join("\n")
        )));
    }
    let interpreter =
        (kind == "py").then(|| OsString::from(String::from_utf8_lossy(&built.stdout).trim()));
    Ok(Prepared::Command(Command {
        folder: None,
        words: interpreter.into_iter().chain(run).collect(),
        build_folder: Some(folder),
    }))
}

/// Java ties a file's name to its public class, and contestants name files as they please.
fn java(source: &Path, folder: &Path, limits: &Limits) -> Result<(Vec<OsString>, Vec<OsString>)> {
    let bytes =
        std::fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    let code = text.lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
    let tokens: Vec<&str> = code
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)))
        .filter(|token| !token.is_empty())
        .collect();
    let after = |prefix: &[&str]| {
        tokens
            .windows(prefix.len() + 1)
            .find(|run| run.starts_with(prefix))
            .map(|run| run[prefix.len()])
    };
    let named_main = tokens.windows(2).any(|run| run == ["class", "Main"]).then_some("Main");
    let public = after(&["public", "class"]).or(after(&["public", "final", "class"]));
    let class = named_main.or(public).or(after(&["class"])).unwrap_or("Main");
    let copy = folder.join(format!("{class}.java"));
    std::fs::write(&copy, text.trim_start_matches('\u{FEFF}'))?;
    let main = tokens
        .first()
        .filter(|&&first| first == "package")
        .and(tokens.get(1))
        .map_or(class.to_owned(), |package| format!("{package}.{class}"));
    // The heap leaves room for the virtual machine itself, so that garbage alone is never MLE.
    let kib = limits.memory >> 10;
    let (stack, heap) = (
        format!("-Xss{}k", kib.clamp(1 << 10, 1 << 20)),
        format!("-Xmx{}k", (kib * 3 / 4).max(8 << 10)),
    );
    Ok((
        words([&"javac", &"-encoding", &"UTF-8", &"-d", &folder, &copy]),
        words([
            &"java",
            &stack,
            &heap,
            &"-XX:+UseSerialGC",
            &"-XX:-UsePerfData",
            &"-cp",
            &folder,
            &main,
        ]),
    ))
}
