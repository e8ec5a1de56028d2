//! Described problems: what they generate and shrink to is valid, and mistakes are explained.

use std::collections::HashSet;
use std::path::Path;

use super::{Puzzle, first_cases, of_family, parse};
use crate::described::Description;
use crate::described::draft::{Sample, readings};
use crate::findings::shrinker::{FreshFiles, Shrinker};
use crate::fuzzing::properties::check_input;
use crate::grid::geometry::{Size, Symmetry};
use crate::jury::Jury;
use crate::problem::generation::Options;
use crate::problem::steering::{Corpus, Guide};
use crate::problem::{Case, file};
use crate::statement::{Markup, Statement};
use crate::system::interrupt::StopToken;
use crate::text::Input;

const WALLED: &str = include_str!("../../tests/data/descriptions/walled.toml");
const PORTALS: &str = include_str!("../../tests/data/descriptions/portals.toml");
const QUERIES: &str = include_str!("../../tests/data/descriptions/queries.toml");
const NO_GRID: &str = include_str!("../../tests/data/descriptions/no-grid.toml");
const TOWER: &str = include_str!("../../tests/data/descriptions/tower.toml");
const ORDERS: &str = include_str!("../../tests/data/descriptions/orders.toml");
const STAMPS: &str = include_str!("../../tests/data/descriptions/stamps.toml");
const QUEENS: &str = include_str!("../../tests/data/descriptions/queens.toml");
const HEDGES: &str = include_str!("../../tests/data/descriptions/hedges.toml");
const ALL: [&str; 9] = [WALLED, PORTALS, QUERIES, NO_GRID, TOWER, ORDERS, STAMPS, QUEENS, HEDGES];

pub(super) fn described(text: &str) -> Puzzle {
    let description =
        Description::parse(text, Path::new("")).unwrap_or_else(|why| panic!("{why}\n{text}"));
    let settings = description.settings.clone();
    description.problem("test", &settings)
}

fn small_cases(problem: &Puzzle, count: u64) -> Vec<Case> {
    let options =
        Options { seed: 3, max_cells: Some(2000), one_per_file: true, ..Options::default() };
    first_cases(&*problem.own_generator(&options).unwrap(), count)
}

pub(super) fn text_of(problem: &Puzzle, cases: &[Case]) -> String {
    String::from_utf8(file::write(&**problem, cases)).unwrap()
}

fn violations(problem: &Puzzle, text: &str) -> Vec<String> {
    problem.violations(Input::from_text(text.as_bytes())).iter().map(ToString::to_string).collect()
}

#[test]
fn generated_cases_are_valid_varied_and_read_back() {
    for problem in ALL.map(described) {
        let cases = small_cases(&problem, 400);
        let texts: HashSet<String> = cases.chunks(1).map(|case| text_of(&problem, case)).collect();
        assert!(texts.len() > 200, "only {} differ", texts.len());
        for text in texts {
            assert_eq!(violations(&problem, &text), [""; 0], "{text}");
            assert_eq!(text_of(&problem, &parse(&problem, text.as_bytes())), text);
            assert!(check_input(&problem, text.as_bytes()).is_ok(), "{text}");
        }
    }
}

#[test]
fn every_family_meets_the_rules_at_the_largest_size() {
    let problem = described(WALLED);
    for family in ["random", "dense", "chessboard", "spiral", "sealed"] {
        let case = of_family(&problem, family, Size::square(1000), false).unwrap().case(0);
        assert_eq!(case.size(), Size::square(1000));
        assert!(problem.is_valid(&[case]), "{family}");
    }
}

#[test]
fn fields_reach_both_their_bounds() {
    let problem = described(QUERIES);
    let texts: Vec<String> =
        small_cases(&problem, 600).chunks(1).map(|case| text_of(&problem, case)).collect();
    for start in ["2\n", "30\n"] {
        assert!(texts.iter().any(|text| text.starts_with(start)), "{start}");
    }
    for part in ["\n0\n", "\n4\n", " -5\n", " 1000000000000000000\n"] {
        assert!(texts.iter().any(|text| text.contains(part)), "{part}");
    }
}

#[test]
fn the_first_case_has_the_least_size() {
    assert_eq!(small_cases(&described(QUERIES), 1)[0].size(), Size::square(2));
}

#[test]
fn long_routes_spell_the_word_that_a_sample_starts() {
    let problem = described("input = 'grid 9 9'\nfloor = 'a-z'");
    let rows = ["maxxxxxxx", "xzemxxxxx"].into_iter().chain(["xxxxxxxxx"; 7]);
    let sample: String = rows.map(|row| format!("{row}\n")).collect();
    let corpus = Corpus::new(&parse(&problem, sample.as_bytes()));
    let guide = Guide { corpus: &corpus, ask: &|_| None };
    let generator = problem.own_generator(&Options::default()).unwrap();
    let mut cases = (0..3000).map(|index| generator.attempt(index, 0, Some(&guide)));
    assert!(cases.any(|case| text_of(&problem, &[case]).starts_with("mazemazem\n")));
}

#[test]
fn blocks_of_cases_follow_one_another() {
    let generator = described(WALLED).own_generator(&Options::default()).unwrap();
    for number in (0..3000).chain([1 << 40]) {
        let block = generator.block(number);
        assert!(!block.is_empty() && block.end == generator.block(number + 1).start);
    }
}

#[test]
fn later_blocks_group_files_of_one_quick_case() {
    let labyrinth = described(include_str!("../../examples/labyrinth/problem.toml"));
    let generator = |max_side: usize| {
        let options =
            Options { max_side: Some(max_side), groups_files: true, ..Options::default() };
        labyrinth.own_generator(&options).unwrap()
    };
    let blocks = [1023, 1024, 1025].map(|number| generator(12).block(number));
    assert_eq!(blocks, [1023..1024, 1024..1040, 1040..1056]);
    assert_eq!(generator(200).block(1025), 1025..1026);
}

#[test]
fn each_broken_rule_is_reported() {
    let files = [
        (WALLED, "1\n3 3\n#S#\n#.#\n#E#\n", true),
        (WALLED, "1\n3 3\n#S#\n###\n#E#\n", false),
        (WALLED, "1\n3 3\n#S#\n..#\n#E#\n", false),
        (WALLED, "1\n3 3\n#S#\n#E#\n###\n", false),
        (WALLED, "1\n3 3\n#S#\nS.#\n#E#\n", false),
        (WALLED, "1\n3  3\n#S#\n#.#\n#E#\n", false),
        (PORTALS, "1 5\nnorth 1\nNa.aG\n0 0\n", true),
        (PORTALS, "1 5\nnorth 2\nNa.aG\n0 0\n", false),
        (PORTALS, "1 5\nnorth 1\nNa..G\n0 0\n", false),
        (PORTALS, "1 5\nwest 1\nNa.aG\n0 0\n", false),
        (QUERIES, "2\n15 -1\n3 0\n2\n0 0 -5\n1 0 7\n", true),
        (QUERIES, "2\n15 -1\n3 0\n2\n0 0 -5\n0 0 7\n", false),
        (QUERIES, "2\n15 -1\n3 0\n1\n0 1 7\n", false),
        (QUERIES, "2\n15 -1\n3 1\n0\n", false),
        (NO_GRID, "3 1\n2 3\n", true),
        (NO_GRID, "3 1\n3 3\n", false),
        (TOWER, "2 1 2\nS#\n\n.E\n\n0 0 0\n", true),
        (TOWER, "2 1 2\nS#\n\n#E\n\n0 0 0\n", false),
        (TOWER, "2 2 1\n#\nS\n\nE\n#\n\n0 0 0\n", false),
        (TOWER, "2 1 2\nS#\n\n.E\n0 0 0\n", false),
        (ORDERS, "1\n\n1 1 2\nUF\n^\n1\nab west\n", true),
        (ORDERS, "1\n1 1 2\nUF\n^\n1\nab west\n", false),
        (ORDERS, "1\n\n1 1 3\nUF\n^\n1\nab west\n", false),
        (ORDERS, "1\n\n1 1 2\nUF\n^\n1\naB west\n", false),
        (STAMPS, "1 2\n#.\n.#\n1 1\n#\n", true),
        (STAMPS, "1 2\n#.\n..\n1 1\n#\n", false),
        (QUEENS, "1000000000000000000 2 1\n5 2\n5 1\n", true),
        (QUEENS, "1000000000000000000 2 1\n5 2\n4 1\n", false),
        (QUEENS, "9 2 1\n5 2\n4 2\n", false),
        (HEDGES, "2 1\n+-+-+\n|o   \n+-+-+\n", true),
        (HEDGES, "2 1\n+-+-+\n|o\n+-+-+\n", false),
        (HEDGES, "2 1\n+-+-+\n|o  |\n+-+-+\n", false),
        (HEDGES, "2 1\n+-+-+\n|o|  \n+-+-+\n", false),
        (HEDGES, "2 1\n+-+|+\n|o   \n+-+-+\n", false),
    ];
    for (description, text, is_valid) in files {
        assert_eq!(violations(&described(description), text).is_empty(), is_valid, "{text}");
    }
}

fn shrunk(problem: &Puzzle, large: &[Case], fails: impl Fn(&[Case]) -> bool + Sync) -> Vec<Case> {
    let jury = Jury::plain(problem);
    let fresh = FreshFiles::tiny(&jury);
    let shrinker = Shrinker {
        material: &jury,
        fails: &|cases, _| fails(cases).then_some(()),
        stop: StopToken::INTERRUPT,
        most_cells: usize::MAX,
        fresh: fresh.as_ref(),
    };
    shrinker.shrink(large, 0).cases
}

#[test]
fn shrinking_tries_only_valid_files_and_ends_near_the_smallest() {
    for (description, needle, most_cells) in [
        (WALLED, "k", 9),
        (PORTALS, "z", 4),
        (QUERIES, "-1", 4),
        (TOWER, "#", 4),
        (ORDERS, "FF", 1),
        (STAMPS, "#.#", 3),
        (HEDGES, "|o|", 15),
    ] {
        let problem = described(description);
        let fails = |cases: &[Case]| {
            assert!(problem.is_valid(cases), "{}", text_of(&problem, cases));
            text_of(&problem, cases).contains(needle).then(|| cases.to_vec())
        };
        let cases = small_cases(&problem, 400);
        let large =
            cases.chunks(1).filter(|case| case[0].size().area() > 100).find_map(fails).unwrap();
        let shrunk = shrunk(&problem, &large, |cases| fails(cases).is_some());
        assert!(shrunk[0].size().area() <= most_cells, "{}", text_of(&problem, &shrunk));
    }
}

#[test]
fn a_mistake_names_its_line() {
    let mistakes = [
        ("floor = ", "flor = ", "4:", "floor"),
        ("\"3 <= w, h <= 1000\"", "\"3 <= w <= 1000\"", "", "h"),
        ("k = \"0..3\"", "\".\" = 1", "6:", "."),
        ("on_edge = \"S E\"", "on_edge = \"Q\"", "8:", "Q"),
        ("k = \"0..3\"", "\"1..9\" = 1", "6:", "`1-9`"),
        ("\"counted\"", "\"several\"", "1:", "counted"),
    ];
    for (right, wrong, line, word) in mistakes {
        let Err(mistake) = Description::parse(&WALLED.replace(right, wrong), Path::new("")) else {
            panic!("{wrong} was accepted")
        };
        let said = mistake.to_string();
        assert!(said.starts_with(line) && said.contains(word), "{said}");
    }
    let impossible = WALLED.replace("<= 1000", "<= 3").replace("\"0..3\"", "2");
    assert!(Description::parse(&impossible, Path::new("")).is_err());
}

#[test]
fn files_that_lack_blank_lines_or_the_spaces_that_end_a_lattice_are_read() {
    let files = [
        (ORDERS, "1\n1 1 1\nU\n^\n0\n", "1\n\n1 1 1\nU\n^\n0\n"),
        (HEDGES, "1 2\n+-+\n\n+ +\n|o|\n+-+\n", "1 2\n+-+\n   \n+ +\n|o|\n+-+\n"),
        (HEDGES, "1 1\n+-+\n|o\n+-+\n", "1 1\n+-+\n|o \n+-+\n"),
    ];
    for (description, saved, clean) in files {
        let problem = described(description);
        assert_eq!(text_of(&problem, &parse(&problem, saved.as_bytes())), clean);
    }
}

#[test]
fn every_turn_keeps_a_case_valid_and_turns_its_directions() {
    for problem in [TOWER, ORDERS, STAMPS, QUEENS, HEDGES].map(described) {
        let symmetries = problem.symmetries().unwrap();
        for case in small_cases(&problem, 60) {
            for &symmetry in symmetries.stated() {
                assert!(
                    symmetries.turned(&case, symmetry).is_some(),
                    "{symmetry:?}\n{}",
                    text_of(&problem, &[case])
                );
            }
        }
    }
    let problem = described(ORDERS);
    let case = &parse(&problem, b"1\n1 2 3\nULF\n>#\n1\nab south\n")[0];
    let turned = problem
        .symmetries()
        .unwrap()
        .turned(case, Symmetry { transpose: true, ..Symmetry::default() });
    assert_eq!(text_of(&problem, &[turned.unwrap()]), "1\n\n2 1 3\nLUF\nv\n#\n1\nab east\n");
}

#[test]
fn a_board_and_its_positions_shrink_together() {
    let problem = described(QUEENS);
    let shares_a_column = |cases: &[Case]| {
        let text = text_of(&problem, cases);
        let columns: Vec<&str> =
            text.lines().skip(2).filter_map(|line| line.split(' ').nth(1)).collect();
        columns.iter().collect::<HashSet<_>>().len() < columns.len()
    };
    let large =
        parse(&problem, b"900000000 800000000 3\n7000 1\n5 700000\n90 90\n88888888 700000\n");
    let shrunk = shrunk(&problem, &large, shares_a_column);
    assert!(
        ["3 1 2", "2 2 2"].contains(&&text_of(&problem, &shrunk)[..5]),
        "{}",
        text_of(&problem, &shrunk)
    );
}

fn draft_with(input: &str, statement: &Statement) -> anyhow::Result<String> {
    let sample = Sample { name: "1.in".to_owned(), input: input.to_owned(), answer: None };
    readings(&[sample], statement)?.remove(0).keys
}

fn draft(input: &str) -> anyhow::Result<String> {
    draft_with(input, &Statement::default())
}

#[test]
fn a_draft_accounts_for_every_line_with_no_coincidence() {
    let samples = [
        ("2 3\nX..\n.X.\n1 1\n2 3\n", "H W\ngrid H W\nr1 c1\nr2 c2"),
        ("2 3\n001\n110\n3\n1 1 2 3\n1 2 2 2\n2 1 1 3\n", "H W\ngrid H W\nK\nK times: r1 c1 r2 c2"),
        ("2 2\n.#\n..\n1\n2 1\n", "H W\ngrid H W\nK\nK times: r1 c1"),
        ("3\n1 1 2\n1 3 1\n2 1 1\n", "N\ngrid N N spaced"),
        ("3 4 1\n1100\n1110\n1000\n", "H W p1\ngrid H W"),
        ("4 3\n1 2\n2 3\n1 4\n", "p1 K\nK times: p2 p3"),
        ("3\n10\n25\n31\n", "p1"),
        ("3 3\n010\n110\n001\n3 2\n1 3\n2 1\n", "N K\ngrid N N\nK times: r1 c1"),
        (
            "6 8 2 3\n6 3\n4 8\n2 6\n5 3\n4 1\n",
            "H W K K2\nboard H W\nK times: r1 c1\nK2 times: r2 c2",
        ),
        ("3 2 3\n...\n.#.\n", "W H p1\ngrid H W"),
        ("2\n\n1 2\n.#\n\n2 1\n.\n.\n", "blank line\nH W\ngrid H W"),
        ("2 3 4\nLLUR\n..#\n#..\n", "H W p1\nS\ngrid H W"),
        ("3\n#..\n.#.\n...\n...\n..#\n#..\n", "N\ngrid N N\ngrid N N"),
        ("2 1 3\nS.#\n\n#.E\n\n0 0 0\n", "L H W\nlayers L H W blank-after"),
        ("2 3\nS.#\n...\n\n#..\n.#E\n", "H W\nlayers 2 H W blank-between"),
        ("9 6 2\n9 1\n3 6\n", "H W K\nboard H W\nK times: r1 c1"),
        ("2 1\n+-+ +\n  | |\n+-+-+\n", "W H\ngrid 2*H+1 2*W+1"),
        ("1 0 0 1\n0 0 1 0\n0 1 0 0\n0 0 0 1\n", "grid N N spaced"),
    ];
    let misread = |(input, layout): (&str, &str)| {
        let text = draft(input).unwrap_or_else(|why| why.to_string());
        (!text.contains(&format!("\"\n{layout}\n\""))).then_some(text)
    };
    assert_eq!(samples.into_iter().filter_map(misread).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn counted_lines_with_one_answer_among_them_are_a_list() {
    let counts_cases = |answer: &str| {
        let (input, answer) = ("3\n-1 0\n7 2\n40 9\n".to_owned(), Some(answer.to_owned()));
        let sample = Sample { name: "1.in".to_owned(), input, answer };
        let keys = readings(&[sample], &Statement::default()).unwrap().remove(0).keys.unwrap();
        (keys.contains("cases = \"counted\""), keys.contains("times:"))
    };
    assert_eq!(counts_cases("-1\n9\n49\n"), (true, false));
    assert_eq!(counts_cases("57\n"), (false, true));
}

#[test]
fn what_a_description_cannot_keep_is_refused() {
    let samples = [
        ("3 4\n####\n#..\n####\n", "no layout"),
        ("2 3\n3 10 6\n9 10 12\n", "bit masks"),
        ("2 3\n4 1 6\n2 5 3\n", "each number once"),
        ("[[0,1],[1,0]]\n", "JSON array"),
        ("3\nLR?L\n??\nRRL?LLR\n", "no layout"),
    ];
    for (input, why) in samples {
        assert!(draft(input).unwrap_err().to_string().contains(why), "{input}");
    }
}

#[test]
fn a_draft_keeps_all_that_its_sample_shows() {
    let samples = [
        ("3 3\nP..\n.#.\n..P\n", "3 3\nP..\n.#P\n..P\n"),
        ("3 3\nP..\n.#.\n..P\n", "2 3\nP#.\n..P\n"),
        ("3 4\n..#.\n#...\n.##.\n", "3 4\n#.#.\n#...\n.##.\n"),
        ("3 4\n1101\n0100\n1111\n", "3 4\n1101\n0000\n1111\n"),
        ("3 4 5\n..#.\n#...\n.##.\n", "3 4 4\n..#.\n#...\n.##.\n"),
        ("3 2\n7 9\n8 3\n5 5\n2\n1 1 3 2\n2 2 3 2\n", "3 2\n7 9\n8 3\n5 5\n2\n3 1 1 2\n2 2 3 2\n"),
        ("9 6 2\n9 1\n3 6\n", "9 6 2\n9 1\n9 1\n"),
        ("2 4\n2 0 1 0\n0 1 0 3\n", "2 4\n2 0 0 3\n0 1 0 3\n"),
        ("2 4 2\nS.#1\n.2.#\n", "2 4 2\nS.#1\n.1.#\n"),
        ("4 5\n#####\n#..##\n#...#\n#####\n", "4 5\n#####\n##..#\n#...#\n#####\n"),
    ];
    for (sample, other) in samples {
        let text = draft(sample).unwrap();
        assert!(!violations(&described(&text), other).is_empty(), "{text}\n{other}");
    }
}

#[test]
fn a_statement_gives_names_and_the_bounds_that_the_sample_meets() {
    let page = "Input\nThe first line has T, and each case has n, m and k.\nLimits\n1 ≤ T ≤ 30, 1 ≤ n, m ≤ 10^3, n·m ≤ 5000, 0 ≤ k ≤ 4, z < 3\n";
    let text =
        draft_with("1\n2 3 9\n.#.\n...\n", &Statement::read(page, Markup::Plain).unwrap()).unwrap();
    let lines = [
        "max_cases = 30",
        "n m k\ngrid n m",
        "\"1 <= m <= 1000\"",
        "\"n*m <= 5000\"",
        "\"0 <= k\"",
        "\"k <= 9\"",
        "unread = [\n    \"1 <= T <= 30,",
    ];
    for line in lines {
        assert!(text.contains(line), "{line}\n{text}");
    }
}

#[test]
fn what_a_statement_says_replaces_the_accidents_of_its_sample() {
    let page = "Input\nThe first line has H and W, which are between 1 and 9. Each of the next H lines has the \
        characters '.', '#', 'A', 'G' or 'x'. There is exactly one 'A'.\n";
    let text =
        draft_with("3 3\nG.A\n.#.\nG..\n", &Statement::read(page, Markup::Plain).unwrap()).unwrap();
    let problem = described(&text);
    for (input, is_legal) in
        [("3 4\n#GGG\nxAG#\n.##.\n", true), ("1 1\nA\n", true), ("1 2\nAA\n", false)]
    {
        assert_eq!(violations(&problem, input).is_empty(), is_legal, "{input}{text}");
    }
    assert!(!text.contains("unread") && !text.contains("this many"), "{text}");
}

#[test]
fn a_statement_says_which_side_of_a_square_sample_is_the_rows_and_may_lose_a_power() {
    let page = "Input\nThe first line has w and h (1 ≤ w ≤ 9, 1 ≤ h ≤ 103). Then h lines follow.\n";
    let text = draft_with("2 2\n.#\n..\n", &Statement::read(page, Markup::Plain).unwrap()).unwrap();
    assert!(text.contains("w h\ngrid h w") && !text.contains("w == h"), "{text}");
    assert!(
        text.contains("not 10^3 with its raised digits lost.\n    \"1 <= h <= 103\""),
        "{text}"
    );
}

#[test]
fn a_draft_accepts_its_own_samples() {
    for problem in [WALLED, PORTALS, QUERIES, NO_GRID, TOWER, HEDGES].map(described) {
        let cases = small_cases(&problem, 90);
        let per_file = if problem.framing().holds_many() { 3 } else { 1 };
        for cases in cases.chunks(per_file).take(8) {
            let input = text_of(&problem, cases);
            let text = draft(&input).unwrap_or_else(|why| panic!("{why}\n{input}"));
            let problem = described(&text);
            assert!(problem.is_valid(&parse(&problem, input.as_bytes())), "{text}\n{input}");
        }
    }
}
