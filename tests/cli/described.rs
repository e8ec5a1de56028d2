//! Every command on the described example, and on its sample alone.

use super::{Folder, ROOT};

/// The example's folder, as the working directory.
fn labyrinth() -> Folder {
    let home = Folder::new();
    home.shell(&format!("cp -R '{ROOT}'/examples/labyrinth/* .")).exits(0);
    home
}

#[test]
fn every_command_works_on_a_description() {
    needs!("sh", "c++");
    let home = labyrinth();
    home.run("gen --seed 1 --count 12 --size 9 --out t").exits(0).says("using ./problem.toml");
    home.run("validate t --puzzle .").exits(0);
    home.run("judge t --puzzle . --exec reference.cpp").exits(0).says("12 AC");
    assert_eq!(home.run("solve sample.in --puzzle .").stdout, home.read("sample.ans"));
    home.write("other.out", "YES\n6\nRRDDRR\n").write("wall.out", "YES\n6\nRDDRRR\n");
    home.run("check sample.in other.out --puzzle .").exits(0);
    home.run("check sample.in wall.out --puzzle .").exits(1).says("step 2");
    home.run("show sample.in --puzzle . --output wall.out --svg wall.svg")
        .exits(1)
        .says("first wrong step");
    assert!(home.read("wall.svg").contains("<svg"));
    home.run("bench --exec reference.cpp --family open --size 20 --seed 1")
        .exits(0)
        .says("reference.cpp");
    home.run("fuzz --puzzle . --runs 300 --seed 1").exits(0);
}

#[test]
fn a_failure_is_the_same_on_any_number_of_jobs_and_needs_only_its_folder() {
    needs!("sh", "c++");
    let home = labyrinth();
    let stress = |jobs: usize| {
        let line = format!(
            "stress --exec sol.cpp --seed 2 --pace all,all,all,all,quick --cases 900 --shrink-time 10m --json -j {jobs} --failures f{jobs}"
        );
        home.run(&line).exits(1)
    };
    let (one, three) = (stress(1), stress(3));
    let found = |report: serde_json::Value| {
        ["index", "input", "minimal_cells"]
            .map(|field| report["puzzles"][0]["failure"][field].clone())
    };
    assert_eq!(found(one.json()), found(three.json()));
    assert!(found(one.json())[2].as_u64() <= Some(8));

    home.write("saved.json", one.stdout).shell("rm problem.toml").exits(0);
    home.run("report saved.json").exits(1).says("the route");
    home.run("judge f1 --exec sol.cpp").exits(1).says("the walk takes");
    home.run("judge f1 --exec reference.cpp").exits(0).says("2 AC");
}

#[test]
fn shards_merge_only_if_they_ran_the_same_problem() {
    needs!("sh", "c++");
    let home = labyrinth();
    let shard = |index: usize| {
        let line = format!(
            "stress --exec reference.cpp --seed 1 --cases 60 --max-size 9 --pace all,all,all,all,quick --shard {index}/2 --json"
        );
        home.write(&format!("{index}.json"), home.run(&line).exits(0).stdout);
    };
    shard(1);
    shard(2);
    home.run("report 1.json 2.json").exits(0).says("No failure in 60 cases");
    home.write("problem.toml", home.read("problem.toml").replace("<= 200", "<= 199"));
    shard(2);
    home.run("report 1.json 2.json").exits(2).says("description");
}

#[test]
fn init_drafts_what_stress_can_use_and_replaces_nothing() {
    needs!("sh", "c++");
    let home = labyrinth();
    home.run("init sample.in --out problem.toml").exits(2).says("will not overwrite");
    home.run("init sample.in --reference reference.cpp --out draft/problem.toml").exits(0);
    home.run("validate sample.in --puzzle draft").exits(0);
    let ran = home.run("stress --puzzle draft --exec sol.cpp --seed 1 --cases 5000").exits(1);
    ran.says("WA from sol.cpp").says("holds only if the input is legal");
}

#[test]
fn guarantees_keep_a_right_program_from_being_accused() {
    needs!("sh");
    let home = Folder::new();
    let rules = "input = 'a b'\nlimits = ['0 <= a, b <= 9']\nreference = './right'\n";
    home.script("right", "read a b; if [ $a -lt $b ]; then echo -1; else echo $((a - b)); fi");
    home.script("sol", "read a b; echo $((a - b))").script("valid", "read a b; [ $a -ge $b ]");
    for (guarantee, status) in [("discard = '-1'", 0), ("validator = './valid'", 0), ("", 1)] {
        home.write("problem.toml", format!("{rules}{guarantee}"));
        let report =
            home.run("stress --exec ./sol --seed 1 --cases 40 --json").exits(status).json();
        assert_eq!(report["puzzles"][0]["discarded"].as_u64().unwrap() > 0, status == 0);
    }
}

#[test]
fn shrink_drafts_from_the_failing_input_too() {
    needs!("sh", "c++");
    let home = labyrinth();
    let open_rows = format!("{}\n", ".".repeat(20)).repeat(18);
    home.write("big.in", format!("20 20\nA{0}\n{open_rows}{0}B\n", ".".repeat(19)));
    let line = "shrink big.in --exec sol.cpp --reference reference.cpp --sample sample.in --json";
    let ran = home.run(line).exits(1);
    assert!(!ran.stderr.contains("outside"), "{}", ran.stderr);
    let failure = &ran.json()["failure"];
    assert!(failure["minimal_cells"].as_u64().unwrap() <= 35, "{failure}");
    // The replay must guess the same problem, whose edge need not be wall.
    let replayed = home.shell(failure["replay"].as_str().unwrap()).exits(1).says("WA");
    assert!(!replayed.stdout.contains("outside"), "{}", replayed.stdout);
}

#[test]
fn the_families_listed_are_those_of_the_description_here() {
    needs!("sh");
    let ran = labyrinth().run("gen --list").exits(0).says("pinholes");
    assert!(!ran.stdout.contains("abbott"), "{}", ran.stdout);
}

#[test]
fn a_drafted_walk_says_what_it_cannot_check() {
    let home = Folder::new();
    home.write("door.in", "2 4\n@aA$\n.##.\n").write("door.ans", "3\nRRR\n");
    home.run("init door.in").exits(0).says("If \"A a\" can forbid a step");

    home.write("wall.in", "2 4\n@.#$\n.##.\n").write("wall.ans", "3\nRRR\n");
    assert!(!home.run("init wall.in").exits(0).stdout.contains("walk ="));
}
