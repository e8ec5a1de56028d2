//! How soon `stress` finds the bugs of programs for described problems, and how small it makes them.
//!
//! A bound on cases is about twice the most that any of six seeds needed, so a change that only
//! draws other cases keeps it. The programs and their bugs are in `tests/data/problems`.

use super::{Folder, ROOT};

const SEEDS: [u64; 2] = [1, 2];

struct Bug {
    name: &'static str,
    within_cases: u64,
    /// None if its input takes long to shrink.
    shrinks_to_cells: Option<u64>,
}

const fn small(name: &'static str, within_cases: u64, cells: u64) -> Bug {
    Bug { name, within_cases, shrinks_to_cells: Some(cells) }
}

const fn large(name: &'static str, within_cases: u64) -> Bug {
    Bug { name, within_cases, shrinks_to_cells: None }
}

#[track_caller]
fn assert_finds(problem: &str, bugs: &[Bug]) {
    needs!("sh", "cc");
    let home = Folder::new();
    let data = format!("{ROOT}/tests/data/problems");
    home.shell(&format!("cc -O1 -w -o program '{data}/{problem}.c'")).exits(0);
    for Bug { name, within_cases, shrinks_to_cells } in bugs {
        let shrink_time = if shrinks_to_cells.is_some() { "10m" } else { "0s" };
        for seed in SEEDS {
            // The pace and the long limits keep this machine's speed out of the result.
            let ran = home.run(&format!(
                "stress --puzzle '{data}/{problem}.toml' --reference ./program --exec './program {name}' \
                 --seed {seed} --cases {within_cases} --shrink-time {shrink_time} --failures {name}-{seed} \
                 --pace all,all,all,all,quick --time-limit 1m --reference-time-limit 1m --json"
            ));
            assert_eq!(ran.status, 1, "{name}, seed {seed}: {}{}", ran.stdout, ran.stderr);
            let failure = &ran.json()["puzzles"][0]["failure"];
            assert_eq!(failure["verdict"], "WA", "{name}, seed {seed}: {failure}");
            let cells = failure["minimal_cells"].as_u64().unwrap();
            let is_small = shrinks_to_cells.is_none_or(|most| cells <= most);
            assert!(is_small, "{name}, seed {seed}: {failure}");
        }
    }
}

#[test]
fn a_stamp_that_wraps_after_many_cases() {
    assert_finds("candy", &[large("byte-stamp", 5200)]);
}

#[test]
fn leaks_several_of_a_symbol_and_long_routes() {
    let leak = small("fires-stay-between-cases", 200, 50);
    assert_finds("fire", &[leak, small("one-fire-only", 250, 9), large("short-clock", 1800)]);
}

#[test]
fn two_pieces_that_slide() {
    let rare = large("allows-eleven-tilts", 1700);
    assert_finds(
        "marbles",
        &[rare, small("blue-may-follow", 50, 15), small("seen-ignores-blue", 200, 20)],
    );
}

#[test]
fn a_parameter_in_the_state() {
    let rare = [large("no-room-for-twenty", 20_000), large("seen-ignores-run", 4200)];
    assert_finds("patrol", &rare);
    assert_finds("patrol", &[small("run-never-resets", 260, 5)]);
}

#[test]
fn a_parameter_at_its_threshold() {
    assert_finds("tolls", &[large("large-budget-is-exclusive", 180)]);
}

#[test]
fn queries_and_many_regions() {
    assert_finds(
        "two-kinds",
        &[small("rows-wrap-around", 50, 7), large("short-region-numbers", 5900)],
    );
}
