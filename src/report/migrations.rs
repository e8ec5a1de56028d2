//! Brings what earlier releases stored up to today's format, so that no other code knows of theirs.
//!
//! The first release wrote the same `format_version` with fewer fields. Most of those have a default
//! that is right. Each of the others is worked out here, where its absence shows that it is needed.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{FORMAT_VERSION, YARDSTICK};

type Object = Map<String, Value>;

/// The solvers of the first release.
const FIRST_SOLVERS: [&str; 3] = ["reference", "scalar", "packed"];

pub(super) fn upgrade_report(report: &mut Object) {
    match report.get("command").and_then(Value::as_str) {
        Some("stress") => objects(report, "puzzles").for_each(upgrade_stressed_puzzle),
        Some("fuzz") => objects(report, "puzzles").for_each(upgrade_fuzzed_puzzle),
        Some("bench") if !report.contains_key("options") => upgrade_bench(report),
        _ => {}
    }
}

fn objects<'a>(parent: &'a mut Object, list: &str) -> impl Iterator<Item = &'a mut Object> {
    let items = parent.get_mut(list).and_then(Value::as_array_mut);
    items.into_iter().flatten().filter_map(Value::as_object_mut)
}

fn upgrade_stressed_puzzle(puzzle: &mut Object) {
    // The most rows and the most columns were shown as the largest size.
    if let (Some(rows), Some(columns)) = (puzzle.get("most_rows"), puzzle.get("most_columns"))
        && rows != 0
    {
        let largest = json!({ "rows": rows, "columns": columns });
        puzzle.entry("largest").or_insert(largest);
    }
    // The first release discarded no case, so as many were drawn as were run.
    if let Some(cases) = puzzle.get("cases").cloned() {
        puzzle.entry("drawn").or_insert(cases);
    }
}

/// The search stopped at its first finding.
fn upgrade_fuzzed_puzzle(puzzle: &mut Object) {
    if let Some(finding) = puzzle.get("finding").filter(|finding| !finding.is_null()).cloned() {
        puzzle.entry("findings").or_insert(json!([finding]));
    }
}

/// It kept no options, showed every row, and timed the yardstick just when it timed a program.
fn upgrade_bench(bench: &mut Object) {
    let text = |row: &Object, field: &str| row.get(field)?.as_str().map(str::to_owned);
    let has_programs =
        objects(bench, "rows").any(|row| text(row, "solver").as_deref() == Some(YARDSTICK));
    let mut puzzles = Vec::new();
    for row in objects(bench, "rows") {
        let is_solver = text(row, "solver").is_some_and(|name| FIRST_SOLVERS.contains(&&*name));
        row.entry("is_program").or_insert(json!(has_programs && !is_solver));
        puzzles.extend(text(row, "puzzle"));
    }
    puzzles.dedup();
    if let [puzzle] = &puzzles[..] {
        bench.insert("options".to_owned(), json!(["--puzzle", puzzle]));
    }
    bench.entry("names_solvers").or_insert(json!(true));
}

/// The `failure.json` that a folder of the first release lacks. That release named a folder
/// `PUZZLE-SEED-INDEX`, `PUZZLE-shrunk` or `fuzz-PUZZLE-SEED-INDEX`. The last comes out as one of
/// the puzzle `fuzz`, as today's folders of `fuzz` do.
pub(crate) fn failure_record(folder: &Path) -> Option<Value> {
    let mut parts = folder.file_name()?.to_str()?.split('-');
    let (puzzle, second) = (parts.next()?, parts.next()?);
    let seed: Option<u64> = second.parse().ok();
    let index: u64 = parts.next().and_then(|index| index.parse().ok()).unwrap_or(0);
    (seed.is_some() || second == "shrunk" || puzzle == "fuzz").then(|| {
        json!({ "format_version": FORMAT_VERSION, "puzzle": puzzle, "seed": seed, "index": index })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Report, merge};

    fn loaded(mut stored: Value) -> Report {
        stored["format_version"] = 1.into();
        Report::from_json(stored.to_string().as_bytes()).unwrap()
    }

    fn upgraded(stored: Value) -> Value {
        serde_json::to_value(loaded(stored)).unwrap()
    }

    #[test]
    fn shards_that_counted_only_their_cases_merge_if_they_are_whole() {
        let shard = |index: u64, cases: u64| {
            let stored = json!({
                "command": "stress", "planned_cases": 10, "shard": { "index": index, "count": 2 },
                "puzzles": [{ "puzzle": "robot", "cases": cases }],
            });
            (index.to_string(), loaded(stored))
        };
        assert!(merge(vec![shard(1, 6), shard(2, 4)]).is_ok());
        let refusal = merge(vec![shard(1, 6), shard(2, 3)]).unwrap_err().to_string();
        assert!(refusal.contains("ran 9 of 10 cases"), "{refusal}");
    }

    #[test]
    fn a_lone_finding_is_the_list_of_findings() {
        let puzzles = json!([{ "finding": { "reason": "it panicked" } }, { "finding": null }]);
        let report = upgraded(json!({ "command": "fuzz", "puzzles": puzzles }));
        assert_eq!(report["puzzles"][0]["findings"][0]["reason"], "it panicked");
        assert_eq!(report["puzzles"][0]["finding"]["reason"], "it panicked");
        assert_eq!(report["puzzles"][1]["findings"], json!([]));
    }

    #[test]
    fn a_baseline_gets_its_puzzle_and_tells_programs_from_solvers() {
        let bench = |rows: &[(&str, &str)]| {
            let row =
                |(puzzle, solver): &(&str, &str)| json!({ "puzzle": puzzle, "solver": solver });
            let rows: Vec<Value> = rows.iter().map(row).collect();
            let report = upgraded(json!({ "command": "bench", "rows": rows }));
            let rows = report["rows"].as_array().unwrap().iter();
            json!([report["options"], rows.map(|row| &row["is_program"]).collect::<Vec<_>>()])
        };
        assert_eq!(
            bench(&[("guard", "packed"), ("guard", "sol.cpp"), ("guard", YARDSTICK)]),
            json!([["--puzzle", "guard"], [false, true, true]])
        );
        assert_eq!(bench(&[("guard", "packed"), ("robot", "mine")]), json!([[], [false, false]]));
    }

    #[test]
    fn a_folder_without_a_record_is_known_by_its_name() {
        let record = |name: &str| {
            let record = failure_record(Path::new(name))?;
            Some(json!([record["puzzle"], record["seed"], record["index"]]))
        };
        assert_eq!(record("failures/guard-7-185-2"), Some(json!(["guard", 7, 185])));
        assert_eq!(record("robot-shrunk"), Some(json!(["robot", null, 0])));
        assert_eq!(record("fuzz-robot-3-9").unwrap()[0], "fuzz");
        assert_eq!(record("my-tests"), None);
    }
}
