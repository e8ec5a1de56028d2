//! How soon `stress` finds the bugs of programs for described problems, and how small it makes them.
//!
//! A bound on cases is about twice the most that any of twenty seeds needed, so a change that only
//! draws other cases keeps it. The programs and their bugs are in `tests/data/problems`.

use super::{Folder, ROOT};

const SEEDS: [u64; 3] = [1, 2, 3];

struct Bug {
    name: &'static str,
    within_cases: u64,
    /// None if only a large input shows it, which takes long to shrink.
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

//TESTS
