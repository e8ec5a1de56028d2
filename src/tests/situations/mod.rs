//! One table of situations against commands, so that no two commands can disagree unseen.
//!
//! The problem is to count the walls of a grid. Every program is a script in this process, and the
//! clock is one that only their runs move on.

mod commands;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;

use self::commands::{COMMANDS, cell};
use super::scripts::{Call, Script, ScriptedClock, exits, prints, scripted};
use crate::config::registry::Registry;
use crate::config::{Choices, Setup};
use crate::exec::{Exec, Exit, Start};
use crate::findings::ShrinkPlan;
use crate::settings::Settings;
use crate::system::observer::Silent;

/// A cell is a verdict, the kind of a finding of `fuzz`, or one of these words:
///
/// - `pass`: outputs were checked, and nothing was found.
/// - `ask`: there is a question, so the run is undecided.
/// - `open`: nothing could be checked, so the run is undecided.
/// - `fixed`, `none`, `-`: the one right fix was offered, no fix was, or there was nothing to fix.
///
/// `shrink`, `judge`, `bench` and `audit` get the user's own test, which a guess cannot excuse.
/// `fuzz` compares no output with the reference's. `--slowest` compares only its last, and claims
/// nothing of answers. `suite` and `audit` take the program as a wrong one, and credit no invalid test.
macro_rules! table {
    ($($name:ident: $cells:literal,)+) => {
        mod agree_on {
            $(#[test]
            fn $name() {
                super::assert_row(&super::$name(), $cells);
            })+
        }
    };
}

table! {
    //                                 stress slowest fix   shrink judge bench fuzz    suite audit gen
    a_right_program:                  "pass   pass    -     pass   pass  pass  pass    pass  pass  pass",
    a_wrong_program:                  "WA     WA      fixed WA     WA    WA    pass    WA    WA    WA",
    a_crash:                          "RE     RE      fixed RE     RE    RE    refusal RE    RE    RE",
    a_crash_past_a_guessed_size:      "ask    ask     -     pass   pass  ask   ask     pass  pass  pass",
    the_same_on_the_users_test:       "ask    ask     -     RE     RE    RE    ask     pass  RE    pass",
    several_right_answers:            "ask    ask     -     ask    ask   ask   pass    ask   ask   ask",
    a_reference_that_crashes:         "pass   pass    -     pass   pass  pass  pass    pass  pass  pass",
    one_that_crashes_on_a_given_test: "pass   pass    -     JE     JE    JE    pass    pass  JE    pass",
    a_slow_reference:                 "open   pass    -     open   JE    open  pass    JE    JE    JE",
    a_reference_that_has_changed:     "pass   pass    -     pass   JE    JE    pass    pass  JE    pass",
    an_invalid_test:                  "pass   pass    -     WA     WA    WA    pass    pass  pass  pass",
    a_leading_blank_line:             "pass   pass    -     pass   pass  pass  pass    pass  pass  pass",
    a_flaky_program:                  "WA     pass    none  WA     WA    WA    pass    WA    WA    WA",
    a_checker_that_crashes:           "JE     JE      -     JE     JE    JE    pass    JE    JE    JE",
    python_that_is_slow_on_a_draft:   "ask    ask     -     ask    ask   ask   ask     ask   ask   ask",
    python_that_hangs_on_a_draft:     "TLE    TLE     fixed TLE    TLE   TLE   hang    TLE   TLE   TLE",
}

const DESCRIPTION: &str =
    "input = \"n m\\ngrid n m\"\nlimits = [\"1 <= n, m <= 9\"]\nfloor = \".\"\nwall = \"#\"\n";
const SAMPLE: &str = "4 5\n#..#.\n.#...\n...#.\n#....\n";
const WIDE: &str = "2 12\n#..#........\n.#.........#\n";
const FOR_EVER: Duration = Duration::from_secs(3600);

struct Situation {
    /// Without one, a description is drafted from the sample.
    description: Option<&'static str>,
    sample: Option<String>,
    /// This is the user's own test.
    test: String,
    answer_file: Option<&'static str>,
    /// Its extension says what language it is in.
    program_name: &'static str,
    /// Its source holds the constant 1, where 0 would be right.
    program: Script,
    reference: Script,
    checker: Option<Script>,
    /// An earlier run had this reference, and has saved its failure.
    earlier_reference: Option<Script>,
}

/// A situation as files in a folder.
struct Scene {
    folder: TempDir,
    program: Exec,
    choices: Choices,
}

impl Call<'_> {
    fn walls(&self) -> i64 {
        self.input.matches('#').count() as i64
    }

    fn columns(&self) -> usize {
        self.input.split_whitespace().last().map_or(0, str::len)
    }
}

fn counts(call: &Call) -> Exit {
    prints(call.walls())
}

fn crashes() -> Exit {
    exits(1, "out of range")
}

fn a_right_program() -> Situation {
    Situation {
        description: Some(DESCRIPTION),
        sample: None,
        test: SAMPLE.to_owned(),
        answer_file: None,
        program_name: "sol.c",
        program: counts,
        reference: counts,
        checker: None,
        earlier_reference: None,
    }
}

fn on_a_draft() -> Situation {
    Situation { description: None, sample: Some(SAMPLE.to_owned()), ..a_right_program() }
}

fn a_wrong_program() -> Situation {
    let program: Script = |call| prints(call.walls() + call.constant * i64::from(call.walls() > 2));
    Situation { program, ..a_right_program() }
}

fn a_crash() -> Situation {
    let program: Script =
        |call| if call.walls() > 2 && call.constant != 0 { crashes() } else { counts(call) };
    Situation { program, ..a_right_program() }
}

fn a_crash_past_a_guessed_size() -> Situation {
    let program: Script = |call| if call.columns() > 5 { crashes() } else { counts(call) };
    Situation { program, ..on_a_draft() }
}

fn the_same_on_the_users_test() -> Situation {
    Situation { test: WIDE.to_owned(), ..a_crash_past_a_guessed_size() }
}

fn several_right_answers() -> Situation {
    let reference: Script = |call| prints(format!("RRD{}", "D".repeat(call.walls() as usize)));
    let program: Script = |call| prints(format!("DRR{}", "D".repeat(call.walls() as usize)));
    Situation { program, reference, ..on_a_draft() }
}

/// The statement promises a wall, which the description does not say.
fn a_reference_that_crashes() -> Situation {
    let needs_a_wall: Script = |call| if call.walls() == 0 { crashes() } else { counts(call) };
    Situation { program: needs_a_wall, reference: needs_a_wall, ..a_right_program() }
}

fn one_that_crashes_on_a_given_test() -> Situation {
    Situation { test: "1 2\n..\n".to_owned(), ..a_reference_that_crashes() }
}

fn a_slow_reference() -> Situation {
    Situation { reference: |call| Exit { cpu: FOR_EVER, ..counts(call) }, ..a_right_program() }
}

/// The answer file and the saved failure have the answers of the old reference, which was wrong.
fn a_reference_that_has_changed() -> Situation {
    let earlier_reference: Option<Script> = Some(|call| prints(call.walls() + 1));
    Situation { earlier_reference, answer_file: Some("6\n"), ..a_right_program() }
}

fn an_invalid_test() -> Situation {
    let program: Script = |call| prints(call.walls() + i64::from(call.columns() > 9));
    Situation { program, test: WIDE.to_owned(), ..a_right_program() }
}

/// No judge sends the blank line, so no command may. `fuzz` does so on purpose, and says so.
fn a_leading_blank_line() -> Situation {
    let program: Script = |call| prints(call.walls() + i64::from(call.input.starts_with('\n')));
    Situation { program, test: format!("\n{SAMPLE}"), ..a_right_program() }
}

/// A command that tried again and kept the better result would pass it.
fn a_flaky_program() -> Situation {
    Situation {
        program: |call| prints(call.walls() + i64::from(!call.is_repeat)),
        ..a_right_program()
    }
}

fn a_checker_that_crashes() -> Situation {
    let checker: Script = |call| match fs::read_to_string(&call.arguments[1]).unwrap().contains('.')
    {
        true => exits(1, "Traceback (most recent call last):\nValueError: invalid literal\n"),
        false => exits(0, ""),
    };
    let program: Script = |call| prints(format!("{}.0", call.walls()));
    Situation { program, checker: Some(checker), ..a_right_program() }
}

fn python_that_is_slow_on_a_draft() -> Situation {
    let program: Script = |call| match call.walls() {
        0..=2 => counts(call),
        _ => Exit { cpu: Duration::from_secs(3), ..counts(call) },
    };
    Situation { program, program_name: "sol.py", ..on_a_draft() }
}

fn python_that_hangs_on_a_draft() -> Situation {
    let program: Script = |call| match call.walls() > 2 && call.constant != 0 {
        true => Exit { cpu: FOR_EVER, ..counts(call) },
        false => counts(call),
    };
    Situation { program, program_name: "sol.py", ..on_a_draft() }
}

impl Scene {
    fn new(situation: &Situation) -> Self {
        let (folder, clock) = (tempfile::tempdir().unwrap(), ScriptedClock::start());
        let path = |name: &str| folder.path().join(name);
        let write = |name: &str, text: &str| {
            fs::create_dir_all(path(name).parent().unwrap()).unwrap();
            fs::write(path(name), text).unwrap();
            path(name)
        };
        write("tests/1.in", &situation.test);
        situation.answer_file.map(|text| write("tests/1.ans", text));
        let flags = Settings {
            samples: Vec::from_iter(situation.sample.as_ref().map(|text| write("1.in", text))),
            checker: situation.checker.map(|script| scripted(&path("check.py"), 0, script, clock)),
            ..Settings::default()
        };
        let puzzle = situation.description.map(|text| write("problem.toml", text));
        let choices =
            Choices { puzzle, jobs: 2, start: Start::Reused, flags, clock, ..Default::default() };
        let program = scripted(&path(situation.program_name), 1, situation.program, clock);
        let reference = path("ref.c");
        let mut scene = Self { folder, program, choices };
        if let Some(earlier) = situation.earlier_reference {
            scene.choices.flags.reference = Some(scripted(&reference, 1, earlier, clock));
            assert_eq!(commands::stress(&scene, false).unwrap(), "WA");
        }
        scene.choices.flags.reference = Some(scripted(&reference, 0, situation.reference, clock));
        scene
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn setup(&self) -> Result<Setup<'static>> {
        Setup::new(self.choices.clone(), Registry::default(), &Silent)
    }

    fn shrinking(&self) -> ShrinkPlan {
        ShrinkPlan { failures: self.path("failures"), time: Duration::from_secs(20) }
    }
}

fn assert_row(situation: &Situation, cells: &str) {
    let named = |(name, _): &(&str, _), cell: &str| format!("{name}: {cell}");
    let found = COMMANDS.map(|column| named(&column, &cell(column.1, &Scene::new(situation))));
    let wanted = COMMANDS.iter().zip(cells.split_whitespace());
    assert_eq!(found.to_vec(), Vec::from_iter(wanted.map(|(column, cell)| named(column, cell))));
}
