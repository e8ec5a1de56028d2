//! Files as people save them, and broken ones.

use std::io::Read;

use super::{Puzzle, first_cases, for_each_puzzle, mixed, solve_text};
use crate::config::registry::Registry;
use crate::jury::{AnswerFile, Jury, answer_text};
use crate::problem::answering::TestText;
use crate::problem::{Framing, file};
use crate::runner::stream::{SolveError, solve};
use crate::system::interrupt::StopToken;
use crate::text::Input;

for_each_puzzle!(
    every_saved_form_reads_the_same,
    titles_and_stray_text_are_warnings,
    joined_files_are_an_error,
    generated_files_are_recognised,
    many_cores_give_one_cores_result
);

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(to_bytes).collect()
}

fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let per_line = |change: &dyn Fn(usize, &str) -> String| {
        text.lines().enumerate().map(|(index, line)| change(index, line)).collect::<String>()
    };
    let is_name = |line: &str| ["SAMPLE", "NOSOLUTION"].contains(&line);
    let is_row = |line: &str| line.contains('.') || line.contains("**");
    let forms = [
        ("CRLF", text.replace('\n', "\r\n")),
        ("CR", text.replace('\n', "\r")),
        (
            "mixed line ends",
            per_line(&|index, line| format!("{line}{}", ["\n", "\r\n", "\r"][index % 3])),
        ),
        ("no final newline", text.trim_end().to_owned()),
        ("Ctrl-Z", format!("{text}\x1A")),
        ("Ctrl-Z on the last line", format!("{}\x1A\r\n", text.trim_end())),
        ("UTF-8 mark", format!("\u{FEFF}{text}")),
        ("blank lines", format!("\n \n{}", text.replace('\n', "\n\t\n\n"))),
        ("padding", per_line(&|_, line| format!(" \t{} \t\n", line.replace(' ', " \t ")))),
        (
            "pasted spaces",
            per_line(&|_, line| format!("\u{3000}{}\u{A0}\n", line.replace(' ', "\u{A0}"))),
        ),
        (
            "spaced cells",
            per_line(&|_, line| {
                if is_row(line) { line.replace("", " ") + "\n" } else { format!("{line}\n") }
            }),
        ),
        (
            "lower case",
            per_line(&|_, line| {
                if is_name(line) { format!("{line}\n") } else { line.to_lowercase() + "\n" }
            }),
        ),
    ];
    let encoded = [
        ("UTF-16LE", utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(text, u16::to_be_bytes)),
    ];
    forms.into_iter().map(|(name, text)| (name, text.into_bytes())).chain(encoded).collect()
}

fn sample(puzzle: &Puzzle) -> (&'static str, String) {
    (str::from_utf8(puzzle.corpus()[0]).unwrap(), solve_text(puzzle.corpus()[0], None).0)
}

/// The lines that are passed over, if `file` is a right answer file for the sample.
fn judge_answer_file(puzzle: &Puzzle, file: &[u8]) -> Option<Vec<String>> {
    let (input, answers) = sample(puzzle);
    let test = TestText { input: input.as_bytes(), expected: answers.as_bytes() };
    match Jury::plain(puzzle)
        .check_answer_file(test, &answer_text(file), StopToken::INTERRUPT)
        .unwrap()
    {
        AnswerFile::Right { ignored } => Some(ignored),
        AnswerFile::Wrong(_) => None,
    }
}

fn every_saved_form_reads_the_same(puzzle: &Puzzle) {
    let (input, answers) = sample(puzzle);
    let unterminated = match puzzle.framing() {
        Framing::Until(line) => {
            Some(("no terminator", input.trim_end().trim_end_matches(line).into()))
        }
        _ => None,
    };
    for (form, file) in saved_forms(input).into_iter().chain(unterminated) {
        assert_eq!(
            solve_text(&file, None),
            (answers.clone(), Ok(Vec::new())),
            "{}: {form}",
            puzzle.name()
        );
    }
    for (form, file) in saved_forms(&answers) {
        assert!(
            judge_answer_file(puzzle, &file).is_some_and(|titles| titles.is_empty()),
            "{}: {form}",
            puzzle.name()
        );
    }
}

fn titles_and_stray_text_are_warnings(puzzle: &Puzzle) {
    let (input, answers) = sample(puzzle);
    let (printed, ending) = solve_text(
        format!("Problem B\n\n输入\nSample Input\n{input}Sample Output\n{answers}").as_bytes(),
        None,
    );
    let lines: Vec<usize> = ending.unwrap().iter().map(|warning| warning.line()).collect();
    assert_eq!((printed, lines), (answers.clone(), vec![1, 3, 4, 5 + input.lines().count()]));
    assert!(solve_text(format!("One\nTwo\nThree\nFour\n{input}").as_bytes(), None).1.is_err());
    assert!(solve_text(format!("..X..\n{input}").as_bytes(), None).1.is_err());

    let judged = |top: &str| judge_answer_file(puzzle, format!("{top}\n{answers}").as_bytes());
    assert_eq!(judged("Sample Output"), Some(vec!["`Sample Output`".to_owned()]));
    assert_eq!((judged("-1"), judged("0 0")), (None, None));
    let with_trailer =
        |text: &str| judge_answer_file(puzzle, format!("{answers}{text}").as_bytes()).is_some();
    assert_eq!([with_trailer("thanks"), with_trailer(&answers)], [true, false]);
}

fn joined_files_are_an_error(puzzle: &Puzzle) {
    let (input, answers) = sample(puzzle);
    let one_puzzle =
        String::from_utf8(file::write(&**puzzle, &super::parse(puzzle, input.as_bytes())[..1]))
            .unwrap();
    for seam in ["", "\u{FEFF}", "\x1A"] {
        let (printed, ending) = solve_text(format!("{input}{seam}{one_puzzle}").as_bytes(), None);
        assert_eq!(printed, answers);
        assert!(ending.unwrap_err().message().contains("found another case"));
    }
}

fn generated_files_are_recognised(puzzle: &Puzzle) {
    let registry = Registry::default();
    let campaign = mixed(puzzle, 5);
    for index in 0..3000 {
        let text = file::write_one(&**puzzle, &campaign.case(index));
        assert_eq!(
            registry.recognise(&mut Input::from_text(&text), None).unwrap().problem.name(),
            puzzle.name(),
            "{}",
            text.escape_ascii()
        );
    }
}

fn many_cores_give_one_cores_result(puzzle: &Puzzle) {
    let clean =
        file::write(&**puzzle, &first_cases(&*mixed(puzzle, 6), puzzle.file_limits().cases as u64));
    let mut broken = clean.clone();
    broken.splice(clean.len() * 3 / 4..clean.len() * 3 / 4, *b"\n? ? ?\n? ? ?\n");
    for (file, is_sound) in [(clean, true), (broken, false)] {
        let run = |workers: usize| {
            let mut out = Vec::new();
            match solve(
                puzzle.format(),
                Input::in_reads_of(4096, &file[..]),
                puzzle.own_solver().unwrap(),
                workers,
                &mut out,
            ) {
                Err(SolveError::Parse(error)) => (out, Some(error)),
                other => (out, other.map(|_| None).unwrap()),
            }
        };
        assert_eq!(run(3), run(1));
        assert_eq!(run(3).1.is_none(), is_sound);
    }
}

#[test]
fn abbott_names_are_kept_as_they_are() {
    for name in ["end", "End", "ENDLESS", "0", "Abbott's  maze", "1 1 N 1 1", "<script>&", "迷宫"]
    {
        let file = format!("  {name} \n1 1 E 1 2\n0\n{name}\n1 1 E 1 2\n0\nend\n");
        assert_eq!(
            solve_text(file.as_bytes(), None),
            (format!("{name}\n  (1,1) (1,2)\n").repeat(2), Ok(Vec::new()))
        );
    }
}

#[test]
fn broken_files_get_a_position_and_what_was_expected() {
    let long_name = format!("{}\n1 1 E 1 2\n0\n", "n".repeat(1025));
    #[rustfmt::skip]
    let broken: &[(&str, usize, usize, &str)] = &[
        ("", 1, 1, "empty file"),
        (" \n\n", 1, 1, "empty file"),
        ("hello\n", 1, 1, "an input of a built-in puzzle"),
        ("2 3\nN.\n..X\n", 2, 3, "row 1 of 2 with 3 cells, found 2"),
        ("2 3\nN..\n..X.\n", 3, 4, "found more"),
        ("3 3\nN..\n..X\n0 0\n", 4, 1, "row 3 of 3"),
        ("3 3\nN..\n..X\n", 4, 1, "the end of the file"),
        ("2 3\nN.S\n..X\n", 2, 3, "one robot"),
        ("2 3\nN.X\n..X\n", 3, 3, "one destination"),
        ("2 3\nN..\n...\n", 1, 1, "a destination"),
        ("2 3\nN\u{A0}é.\n..X\n", 2, 3, "found `é`"),
        ("2 3\nN\x1B.\n..X\n", 2, 2, "found `\\u{1b}`"),
        ("2 4097\n", 1, 3, "from 1 to 4096"),
        ("99999999999999999999999 20\n", 1, 1, "from 1 to 4096"),
        ("2 2 1\nN.\n.X\n", 1, 5, "HDU 4166"),
        ("3 0\nE.\n..C\n...\n", 2, 3, "found 2"),
        ("3 0\nE...\n..C\n...\n", 2, 4, "found more"),
        ("3 0\nE..\n..C\n", 4, 1, "row 3 of 3"),
        ("2 0\nE.\n.C\n..\n", 4, 1, "the end after 2 rows"),
        ("3 1\nE..\n.C1\n1 S\n", 4, 1, "row 3 of 3"),
        ("3 4\nE..\n..X\n...\n0 0\n", 2, 4, "with 4 cells, found 3"),
        ("2 0\nEE\n.C\n", 2, 2, "one entrance"),
        ("2 0\nEC\n.C\n", 3, 2, "one classroom"),
        ("2 0\nE?\n.C\n", 2, 2, "found `?`"),
        ("2 0\nE1\n.C\n", 1, 1, "a heading line for guard 1"),
        ("2 1\nE1\n.C\n", 4, 1, "heading line 1 of 1"),
        ("2 1\nE1\n.C\n2 N\n", 4, 1, "a guard in the grid"),
        ("2 1\nE1\n.C\n1 N\n1 S\n", 5, 1, "the end after"),
        ("2 2\nE1\n1C\n1 N\n1 S\n", 3, 1, "one guard with this number"),
        ("2 2\nE1\n2C\n1 N\n1 S\n", 5, 1, "one heading for guard 1"),
        ("4097 0\n", 1, 1, "from 2 to 4096"),
        ("A\n1 1 E 1 2\n1 2 EF *\n", 4, 1, "the `0` that ends maze `A`"),
        ("A\n1 1 E 1 2\n1 2 EF *\nEND\n", 4, 1, "the `0` that ends maze `A`"),
        ("A\n1 1 E 1 10\n0\n", 2, 9, "a column from 1 to 9"),
        ("A\n1 1 Q 1 2\n0\nB\n1 1 E 1 2\n0\n", 2, 5, "N, E, S or W"),
        ("A\n1 1 E 1 2\n1 2 EFX *\n0\n", 3, 7, "L, F, R"),
        ("A\n1 1 E 1 2\n1 2 EF\n0\n", 3, 7, "the `*`"),
        ("A\n1 1 E 1 2\n0\nEND\n1 1 E 1 2\n0\n", 5, 1, "another case"),
        (&long_name, 1, 1, "at most 1024 bytes"),
    ];
    for &(file, line, column, words) in broken {
        let error = solve_text(file.as_bytes(), None).1.expect_err(file);
        assert!(
            (error.line(), error.column()) == (line, column) && error.message().contains(words),
            "{file:?} gave {error}"
        );
    }
}

#[test]
fn a_file_of_another_puzzle_says_which() {
    let registry = Registry::default();
    for actual in registry.all() {
        for chosen in registry.all().iter().filter(|chosen| chosen.name() != actual.name()) {
            let error = solve_text(actual.corpus()[0], Some(chosen)).1.unwrap_err();
            let hint = format!("looks like a file of {}", actual.name());
            assert!(error.message().contains(&hint), "{error}");
        }
    }
}

#[test]
fn a_file_of_no_puzzle_says_how_it_was_read_and_how_to_go_on() {
    let error = solve_text(b"2 4\n#A.#\n#.B#\n", None).1.unwrap_err();
    assert!(error.message().contains("read as robot") && error.message().contains("--puzzle none"));
}

#[test]
fn a_broken_puzzle_after_the_terminator_is_not_skipped() {
    let error = solve_text(b"2 2\nEX\n..\n0 0\n2 2\nE?\n.X\n0 0\n", None).1.unwrap_err();
    assert_eq!(error.line(), 5);
}

#[test]
fn an_endless_line_is_refused() {
    let mut input = Input::from_reader(b"2 2\n".chain(std::io::repeat(b'.')));
    input.next_line().unwrap();
    let error = input.next_line().unwrap_err();
    assert!(
        error.line() == 2 && error.message().contains("1 MiB") && error.to_string().len() < 200
    );
}
