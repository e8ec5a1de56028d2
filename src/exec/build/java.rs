//! Java and Kotlin.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::ServerPlan;
use super::recipe::{BuildCommand, Reads, Recipe, Site, Words, without, words};
use super::toolchain::Toolchain;
use crate::exec::confinement::installation_of;
use crate::system::files::folder_of;

/// What the virtual machine takes besides the heap.
const JVM_MEMORY: u64 = 96 << 20;
/// Options in these would override ours, or clash with them.
const JVM_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"];

/// The heap is as large as the memory limit, so garbage is collected before it counts. One array
/// must fit one generation, so the old one gets most of the heap.
fn jvm(site: &Site) -> Words {
    let stack_kib = (site.limits.stack() >> 10).clamp(1 << 10, 1 << 20);
    let heap_kib = (site.limits.memory >> 20).max(16) << 10;
    let young_kib = (heap_kib / 8).min(64 << 10);
    let mut words = words![
        "java",
        format!("-Xss{stack_kib}k"),
        format!("-Xmx{heap_kib}k"),
        format!("-Xms{}k", 4 * young_kib),
        format!("-Xmn{young_kib}k"),
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-DONLINE_JUDGE=true",
        "-Duser.language=en",
        "-Duser.country=US",
        "-Dfile.encoding=UTF-8",
        "-Dstdout.encoding=UTF-8",
    ];
    // Java does not read `TMPDIR`.
    words.extend(site.is_confined.then(|| "-Djava.io.tmpdir=.".into()));
    words
}

/// `java` may be a script that starts one from anywhere, so it is asked where its home is.
fn allow_jvm(site: &Site, compiler: &str, toolchain: &mut Toolchain) -> Result<()> {
    if site.is_confined {
        toolchain.allow_tool(&words![compiler], &[])?;
        toolchain.allow_tool(&words!["java"], &[])?;
        let settings = toolchain
            .ask(&words!["java", "-XX:-UsePerfData", "-XshowSettings:properties", "-version"])?
            .unwrap_or_default();
        let settings = String::from_utf8_lossy(&settings);
        let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "));
        let java = home.map(|home| Path::new(home).join("bin/java"));
        toolchain.allow_reading(java.iter().flat_map(|java| installation_of(java)));
    }
    Ok(())
}

fn on_jvm(attempts: Vec<BuildCommand>, copy: PathBuf, run: Words) -> Recipe {
    let version = words!["java", "-XX:-UsePerfData", "-version"];
    Recipe {
        attempts,
        version,
        copy: Some(copy),
        run,
        environment: without(&JVM_VARIABLES),
        runtime_memory: JVM_MEMORY,
        server: None,
    }
}

pub(super) fn kotlin(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    allow_jvm(site, "kotlinc", toolchain)?;
    // Java does not read `TMPDIR`.
    toolchain.move_to(site.scratch.clone());
    let copy = site.copy_as("Main.kt")?;
    let jar = site.output.join("program.jar");
    let build = words![
        "kotlinc",
        "-J-XX:-UsePerfData",
        "-J-Djava.io.tmpdir=.",
        copy,
        "-nowarn",
        "-include-runtime",
        "-d",
        jar
    ];
    let build = [build, site.copy_companions(|_, stem| format!("{stem}-.kt"))?].concat();
    let run = [jvm(site), words!["-jar", jar]].concat();
    Ok(on_jvm(vec![BuildCommand::new(build, Reads::NothingElse)], copy, run))
}

pub(super) fn java(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    allow_jvm(site, "javac", toolchain)?;
    let text = site.utf8_text();
    let outline = Outline::of(&text);
    let stem = site.source.file_stem().and_then(|stem| stem.to_str());
    // A file with no class around its `main` gives its name to one.
    let is_identifier = |stem: &&str| {
        stem.chars().all(is_word_character)
            && !stem.starts_with(|first: char| first.is_ascii_digit())
    };
    let stem =
        stem.filter(is_identifier).filter(|_| !outline.is_compact).unwrap_or(outline.spare_name());
    // Java ties a file's name to its public class, and contestants name files as they please.
    let copy = site.copy_as(&format!(
        "{}.java",
        outline.public_class.filter(|_| !outline.is_compact).unwrap_or(stem)
    ))?;
    let name =
        |text: &str, stem: &str| format!("{}.java", Outline::of(text).public_class.unwrap_or(stem));
    let companions = site.copy_companions(name)?;
    let javac = |more: Words| {
        let mut build = words!["javac", "-J-XX:-UsePerfData", "-encoding", "UTF-8", "-nowarn"];
        // javac ends before the optimising compiler could repay its work.
        build.extend(words!["-J-XX:TieredStopAtLevel=1", "-cp", site.output, "-d", site.output]);
        [build, more, words![copy], companions.clone()].concat()
    };
    let mut attempts = vec![BuildCommand::new(javac(Vec::new()), Reads::NothingElse)];
    if !site.is_alone {
        let with_neighbours = javac(words!["-sourcepath", source_path(site, &outline)]);
        attempts.push(BuildCommand::new(with_neighbours, Reads::Unknown));
    }
    let machine = [jvm(site), words!["-cp"]].concat();
    let server = Some(ServerPlan::Java { machine_words: machine.len() });
    let run = [machine, words![site.output, outline.main_class(stem)]].concat();
    Ok(Recipe { server, ..on_jvm(attempts, copy, run) })
}

/// The class that a judge wants the file to be named after.
pub(in crate::exec) fn class_name(text: &str, file_stem: &str) -> String {
    let outline = Outline::of(text);
    outline.public_class.map_or_else(|| outline.main_class(file_stem), str::to_owned)
}

/// Where other classes are looked for: beside the file, at its package's root, and where we are.
fn source_path(site: &Site, outline: &Outline) -> OsString {
    let folder = folder_of(&site.source);
    let root = folder.ancestors().nth(outline.package.len()).unwrap_or(folder);
    let is_own = |path: &&Path| site.own_folder.as_ref().is_none_or(|own| path.starts_with(own));
    let folders = [folder, root, Path::new(".")].into_iter().filter(is_own);
    std::env::join_paths(folders).unwrap_or_else(|_| ".".into())
}

/// What a Java file declares.
#[derive(Default)]
struct Outline<'a> {
    package: Vec<&'a str>,
    public_class: Option<&'a str>,
    top_classes: Vec<&'a str>,
    /// The classes that declare `main`, as the virtual machine names them.
    with_main: Vec<String>,
    /// Those with one of the shorter forms of `main`, which Java 25 allows.
    with_short_main: Vec<String>,
    /// It has a `main` outside any class.
    is_compact: bool,
}

impl<'a> Outline<'a> {
    fn of(text: &'a str) -> Self {
        let tokens = tokens(text);
        let mut outline = Self::default();
        // For each open brace, the class whose body it opens.
        let mut scopes: Vec<Option<&str>> = Vec::new();
        let mut declared = None;
        let mut is_public = false;
        for place in 0..tokens.len() {
            let follows_dot = place > 0 && tokens[place - 1] == ".";
            match tokens[place..] {
                ["package", ..] if scopes.is_empty() => {
                    let name = tokens[place + 1..].iter().take_while(|&&token| token != ";");
                    outline.package = name.copied().filter(|&token| token != ".").collect();
                }
                ["public", ..] if scopes.is_empty() => is_public = true,
                ["class" | "interface" | "enum", name, ..] | ["record", name, "(" | "<", ..]
                    if !follows_dot && name.starts_with(is_word_character) =>
                {
                    declared = Some(name);
                    if scopes.is_empty() {
                        outline.top_classes.push(name);
                        if std::mem::take(&mut is_public) {
                            outline.public_class = Some(name);
                        }
                    }
                }
                ["{", ..] => scopes.push(declared.take()),
                ["}", ..] => drop(scopes.pop()),
                ["void", "main", "(", ..] if scopes.is_empty() => outline.is_compact = true,
                ["void", "main", "(", next, ..] => {
                    let classes: Option<Vec<&str>> = scopes.iter().copied().collect();
                    let class = classes.map(|classes| classes.join("$"));
                    if is_entry_point(&tokens, place) {
                        outline.with_main.extend(class);
                    } else if matches!(next, ")" | "String" | "final") {
                        outline.with_short_main.extend(class);
                    }
                }
                _ => {}
            }
        }
        outline
    }

    /// For a file whose own name will not do.
    fn spare_name(&self) -> &'static str {
        if self.is_compact && self.top_classes.contains(&"Main") { "MainFile" } else { "Main" }
    }

    fn main_class(&self, file_stem: &str) -> String {
        if self.is_compact {
            return file_stem.to_owned();
        }
        let usual = [self.public_class, Some("Main"), Some(file_stem)].into_iter().flatten();
        let with_main =
            if self.with_main.is_empty() { &self.with_short_main } else { &self.with_main };
        let class = usual
            .clone()
            .find(|name| with_main.iter().any(|class| class == name))
            .or(with_main.first().map(String::as_str))
            // It may inherit `main`. If it has none, Java says so of this class.
            .or_else(|| usual.clone().find(|name| self.top_classes.contains(name)))
            .or(self.top_classes.first().copied())
            .unwrap_or(file_stem);
        [&self.package[..], &[class]].concat().join(".")
    }
}

/// Whether the `void main(` at `place` is static and takes strings.
fn is_entry_point(tokens: &[&str], place: usize) -> bool {
    let mut modifiers =
        tokens[..place].iter().rev().take_while(|token| !["{", "}", ";"].contains(token));
    let mut parameters = tokens[place..].iter().take_while(|&&token| token != "{");
    modifiers.any(|&token| token == "static") && parameters.any(|&token| token == "String")
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || "_$".contains(character)
}

/// Words and punctuation, without comments and literals.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        text = if let Some(comment) = text.strip_prefix("//") {
            comment.trim_start_matches(|character| !matches!(character, '\n' | '\r'))
        } else if let Some(comment) = text.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, rest)| rest)
        } else if let Some(quote) =
            ["\"\"\"", "\"", "'"].iter().find(|&quote| text.starts_with(quote))
        {
            after_literal(&text[quote.len()..], quote)
        } else {
            let word_length = text.len() - text.trim_start_matches(is_word_character).len();
            let (token, rest) = text.split_at(word_length.max(first.len_utf8()));
            if !first.is_whitespace() {
                tokens.push(token);
            }
            rest
        };
    }
    tokens
}

fn after_literal<'a>(text: &'a str, quote: &str) -> &'a str {
    let mut characters = text.chars();
    loop {
        if let Some(rest) = characters.as_str().strip_prefix(quote) {
            return rest;
        }
        match characters.next() {
            Some('\\') => drop(characters.next()),
            Some(_) => {}
            None => return "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Outline;

    #[test]
    fn the_class_that_declares_main_is_found() {
        let main = "public static void main(String[] a) {}";
        let files = [
            ("class Point { int x; } class Sol { MAIN }", "Sol", None),
            ("/*\nthis class solves it\n*/ class Sol { MAIN }", "Sol", None),
            ("class Sol { public class Node {} MAIN }", "Sol", None),
            ("// call it class Main\npublic final class Sol { MAIN }", "Sol", Some("Sol")),
            ("class A { char c = '{'; String s = \"\\\"{ class B\"; } class C { MAIN }", "C", None),
            ("class A { String s = \"\"\"\n\" { \"\"\"; } enum E { X; MAIN }", "E", None),
            ("public class A { Object o = A.class; static class B { MAIN } }", "A$B", Some("A")),
            ("package a.b; class Main { void main(int x) {} } class S { MAIN }", "a.b.S", None),
            ("class Test { MAIN } class Main { MAIN }", "Main", None),
            ("record P(int x) {} public interface I { MAIN }", "I", Some("I")),
            ("void main() {}", "file", None),
            ("class A {} class Solution { void main() {} }", "Solution", None),
            ("class Main {} void main() {}", "file", None),
        ];
        for (text, class, public) in files {
            let text = text.replace("MAIN", main);
            let outline = Outline::of(&text);
            assert_eq!(
                (&*outline.main_class("file"), outline.public_class),
                (class, public),
                "{text}"
            );
        }
    }
}
