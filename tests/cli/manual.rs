//! The manual and `--help`.
//!
//! The `console` blocks of a page are run in order, in a copy of the examples. What a command
//! prints must have the block's lines in that order, and `…` stands for any text. A `diff` block
//! is applied to the file that it names.

use std::fs;
use std::path::Path;

use super::{Folder, ROOT};

pub(super) const COMMANDS: &str = "solve gen init stress shrink judge check validate suite audit bench fuzz show report completions";

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

/// Runs of spaces count as one, since a table's columns are as wide as its times.
fn matches(pattern: &str, line: &str) -> bool {
    let [pattern, line] = [pattern, line]
        .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ").replace('\\', "/"));
    let pieces: Vec<&str> = pattern.split('…').collect();
    let [first, middle @ .., last] = &pieces[..] else { return pattern == line };
    let rest = line.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    rest.and_then(|rest| {
        middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))
    })
    .is_some()
}

struct Reader {
    home: Folder,
    /// The working directory, with a slash after it.
    folder: String,
    commands_run: usize,
}

impl Reader {
    fn follow(name: &str) {
        let mut reader = Self { home: Folder::new(), folder: String::new(), commands_run: 0 };
        reader.home.copy("corpus").copy("examples");
        for block in page(name).split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("console", text) => {
                    format!("\n{text}").split("\n$ ").skip(1).for_each(|step| reader.run(step))
                }
                ("diff", text) => reader.edit(text),
                _ => {}
            }
        }
        assert!(reader.commands_run >= 2, "{name}");
    }

    fn run(&mut self, step: &str) {
        let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
        let printed = match line.split_once(' ').unwrap() {
            ("cd", folder) => return self.folder += &format!("{folder}/"),
            ("mkdir", folder) => return fs::create_dir(self.home.path(folder)).unwrap(),
            ("cp", paths) => return self.copy(paths),
            ("cat", file) => self.home.read(&format!("{}{file}", self.folder)),
            ("mazebench", arguments) => self.run_mazebench(arguments),
            _ => panic!("cannot run {line}"),
        };
        let mut lines = printed.lines();
        for wanted in expected.lines().filter(|wanted| !["", "…"].contains(wanted)) {
            assert!(
                lines.any(|line| matches(wanted, line)),
                "{line} did not print {wanted:?}:\n{printed}"
            );
        }
    }

    fn run_mazebench(&mut self, line: &str) -> String {
        let (arguments, target) =
            line.split_once(" > ").map_or((line, None), |(left, right)| (left, Some(right)));
        let output =
            self.home.command(arguments).current_dir(self.home.path(&self.folder)).output();
        let ran = super::Ran::from(output.unwrap());
        assert!(matches!(ran.status, 0 | 1 | 3), "{line}: {}", ran.stderr);
        self.commands_run += 1;
        match target {
            Some(file) => {
                self.home.write(&format!("{}{file}", self.folder), ran.stdout);
                ran.stderr
            }
            None => ran.stderr + &ran.stdout,
        }
    }

    fn copy(&self, paths: &str) {
        let (files, folder) = paths.rsplit_once(' ').unwrap();
        for file in files.split(' ') {
            let name = file.rsplit('/').next().unwrap();
            self.home.write(&format!("{folder}/{name}"), self.home.read(file));
        }
    }

    fn edit(&self, diff: &str) {
        let (header, changes) = diff.split_once('\n').unwrap();
        let name = format!("{}{}", self.folder, header.strip_prefix("--- ").unwrap());
        let mut text = self.home.read(&name);
        for change in changes.strip_prefix('-').unwrap().split("\n-") {
            let (old, new) = change.split_once("\n+").unwrap_or((change, ""));
            let (old, new) = (old.trim_end(), new.trim_end());
            assert!(text.contains(old), "{name} has no {old:?}");
            text = text.replacen(old, new, 1);
        }
        self.home.write(&name, text);
    }
}

#[test]
fn readme() {
    needs!("c++");
    Reader::follow("README.md");
}

#[test]
fn guide_to_finding_a_bug() {
    needs!("c++");
    Reader::follow("docs/guides/find-a-bug.md");
}

#[test]
fn guide_to_comparing_speed() {
    needs!("c++");
    Reader::follow("docs/guides/compare-speed.md");
}

#[test]
fn guide_to_judging_a_class() {
    needs!("c++", "python");
    Reader::follow("docs/guides/judge-a-class.md");
}

#[test]
fn guide_to_building_tests() {
    needs!("c++", "python");
    Reader::follow("docs/guides/build-tests.md");
}

#[test]
fn guide_to_fuzzing() {
    needs!("c++", "python");
    Reader::follow("docs/guides/fuzz-in-ci.md");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = walkdir::WalkDir::new(Path::new(ROOT).join("docs"))
        .into_iter()
        .map(|found| found.unwrap().into_path());
    for path in pages.filter(|path| path.is_file()).chain([Path::new(ROOT).join("README.md")]) {
        for link in fs::read_to_string(&path).unwrap().split("](").skip(1) {
            let link = link.split(')').next().unwrap();
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let is_heading = |line: &str| {
                let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#') && words.replace(['\'', '`', ','], "") == heading
            };
            let leads_there = target.exists()
                && (heading.is_empty()
                    || fs::read_to_string(&target).unwrap().lines().any(is_heading));
            assert!(leads_there, "{path:?} links to {link}");
        }
    }
}

#[test]
fn every_command_has_a_group_an_example_and_its_options_in_the_manual() {
    let home = Folder::new();
    let overview = home.run("--help").exits(0).stdout;
    let completions = home.run("completions bash").exits(0).stdout;
    let reference = page("docs/options.md");
    for command in COMMANDS.split(' ') {
        assert!(overview.contains(&format!("\n  {command} ")) && completions.contains(command));
        let help = home
            .run(&format!("help {command}"))
            .exits(0)
            .says(&format!("Example:\n  mazebench {command} "));
        let options =
            help.stdout.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
        assert!(options.clone().count() > 0 || command == "completions", "{command}");
        for option in options {
            assert!(reference.contains(&format!("`--{option}")), "{command} --{option}");
        }
    }
}

#[test]
fn an_option_that_a_command_does_not_use_is_hidden_and_still_accepted() {
    let home = Folder::with_a_test();
    assert!(!home.run("solve --help").exits(0).says("--reference").stdout.contains("--tolerance"));
    home.run("solve t --tolerance 1").exits(0).says("3 2");
    home.run("").exits(2).says("Usage: mazebench PROGRAM");
    home.run("--help").exits(0).says("Judge programs on tests:");
}
