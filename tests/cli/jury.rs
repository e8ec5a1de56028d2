//! The jury's rules, as one table: on these files, this command ends so and says that.

use rayon::prelude::*;

use super::Folder;

struct Rule {
    name: &'static str,
    /// A name with no extension is a shell script.
    files: &'static [(&'static str, &'static str)],
    /// A line of bash. Its last command gives the status.
    line: &'static str,
    status: i32,
    says: &'static str,
}

const SUM: [(&str, &str); 2] = [("t/1.in", "1 2\n"), ("t/1.ans", "3\n")];
const GRID: (&str, &str) = (
    "problem.toml",
    "input = \"n m\\ngrid n m\"\nlimits = [\"1 <= n, m <= 9\"]\nfloor = \".\"\nwall = \"#\"\n",
);
const DRAWING: [(&str, &str); 2] =
    [("t/1.in", "3 6\n######\n# #  #\n######\n"), ("t/1.ans", "######\n# #  #\n######\n")];
const MOVED_WALL: (&str, &str) = ("moved", r"printf '######\n#  # #\n######\n'");
const TOO_DEEP: (&str, &str) = ("deep.py", "def go(): go()\nif len(input()) > 0: go()\n");
const KATTIS_VALIDATOR: (&str, &str) = (
    "check",
    r#"test -z "$(ls "$3")" || exit 1; read a b; [ $((a + b)) = 3 ] && exit 42; exit 43"#,
);

const RULES: &[Rule] = &[
    Rule {
        name: "an answer file is checked with the reference's whole limit",
        files: &[SUM[0], ("t/1.ans", "999\n"), ("slow", "sleep 2.6; echo 3")],
        line: "mazebench judge t --reference ./slow --reference-time-limit 1m",
        status: 1,
        says: "disagree",
    },
    Rule {
        name: "an answer file that could not be checked does not pass",
        files: &[SUM[0], SUM[1], ("slow", "sleep 60")],
        line: "mazebench judge t --reference ./slow --reference-time-limit 100ms",
        status: 1,
        says: "its answer file was not checked",
    },
    Rule {
        name: "an answer file serves where the reference is too slow",
        files: &[SUM[0], SUM[1], ("slow", "sleep 60")],
        line: "mazebench judge t --exec 'echo 4' --reference ./slow --reference-time-limit 100ms",
        status: 1,
        says: "1 WA",
    },
    Rule {
        name: "a reference that prints nothing gives no answer file",
        files: &[GRID],
        line: "mazebench gen --reference true --seed 1 --out t; status=$?; test ! -e t && exit $status",
        status: 2,
        says: "printed nothing",
    },
    Rule {
        name: "a reference out of stack leaves the program's crash standing",
        files: &[GRID, TOO_DEEP],
        line: "mazebench stress --exec false --reference deep.py --seed 1 --shrink-time 0",
        status: 1,
        says: "RE",
    },
    Rule {
        name: "a reference out of stack passes nobody",
        files: &[GRID, TOO_DEEP],
        line: "mazebench stress --exec 'echo 1' --reference deep.py --seed 1 --cases 3",
        status: 3,
        says: "Undecided: no answer to a generated case could be checked",
    },
    Rule {
        name: "a reference that crashes may have had an illegal case, and accuses nobody",
        files: &[GRID],
        line: "mazebench stress --exec false --reference false --seed 1 --cases 3",
        status: 1,
        says: "discarded",
    },
    Rule {
        name: "every sample is run, whatever the time",
        files: &[
            GRID,
            ("a.in", "1 1\n.\n"),
            ("b.in", "1 2\n..\n"),
            ("c.in", "1 9\n#..##.#.#\n"),
            ("sol", "sleep 0.2; grep -cx '#..##.#.#'; true"),
        ],
        line: "mazebench stress --exec ./sol --reference 'echo 0' --sample a.in --sample b.in \
               --sample c.in --seed 1 --time 1ms --shrink-time 0 --jobs 1",
        status: 1,
        says: "the sample c.in",
    },
    Rule {
        name: "a saved answer from a reference that has changed accuses nobody",
        files: &[GRID, ("ref", "echo 1")],
        line: "mazebench stress --exec 'echo 2' --reference ./ref --seed 1 > first; rm problem.toml; \
               sed -i.old s/1/2/ ref; mazebench judge mazebench-failures --exec 'echo 2'",
        status: 1,
        says: "ref, which has changed since",
    },
    Rule {
        name: "the mended reference answers a saved input anew",
        files: &[GRID, ("ref", "echo 1")],
        line: "mazebench stress --exec 'echo 2' --reference ./ref --seed 1 > first; sed -i.old s/1/2/ ref; \
               mazebench judge mazebench-failures --exec 'echo 2' --reference ./ref",
        status: 0,
        says: "2 AC",
    },
    Rule {
        name: "a checker's crash is a JE",
        files: &[
            SUM[0],
            SUM[1],
            ("check.py", "import sys\nif '.' in open(sys.argv[2]).read(): oops\n"),
        ],
        line: "mazebench judge t --exec 'echo 3.0' --checker check.py",
        status: 1,
        says: "NameError",
    },
    Rule {
        name: "a Kattis validator's own error is shown",
        files: &[SUM[0], SUM[1], ("check", r#"echo beaten > "$3/judgeerror.txt"; exit 1"#)],
        line: "mazebench judge t --exec 'echo 4' --kattis-checker ./check",
        status: 1,
        says: "failed: beaten",
    },
    Rule {
        name: "a Kattis answer file need not be a right output, and the feedback folder is empty",
        files: &[SUM[0], ("t/1.ans", "0 0\n"), KATTIS_VALIDATOR],
        line: "mazebench judge t --exec 'echo 2 2' --kattis-checker ./check --reference 'echo 2 1'",
        status: 1,
        says: "1 WA",
    },
    Rule {
        name: "partial points are no AC",
        files: &[
            SUM[0],
            SUM[1],
            ("check", r#"cmp -s "$2" "$3" || echo 'partially correct (0)' >&2"#),
        ],
        line: "mazebench judge t --exec 'echo 4' --checker ./check",
        status: 1,
        says: "1 WA",
    },
    Rule {
        name: "as many points as the expected answer gets are an AC",
        files: &[SUM[0], SUM[1], ("check", "echo 'points 100 well done' >&2; exit 7")],
        line: "mazebench judge t --exec 'echo 4' --checker ./check",
        status: 0,
        says: "1 AC",
    },
    Rule {
        name: "other spacing in a drawing is a PE",
        files: &[DRAWING[0], DRAWING[1], MOVED_WALL],
        line: "mazebench judge t --exec ./moved",
        status: 1,
        says: "PE: a space is a cell of this drawing, and line 2 is `#  # #`",
    },
    Rule {
        name: "--lenient accepts it",
        files: &[DRAWING[0], DRAWING[1], MOVED_WALL],
        line: "mazebench judge t --exec ./moved --lenient",
        status: 0,
        says: "1 AC",
    },
    Rule {
        name: "so does a package that compares words",
        files: &[DRAWING[0], DRAWING[1], MOVED_WALL, ("p/problem.yaml", "name: P\n")],
        line: "mkdir p/data; mv t p/data/secret; mazebench judge p --exec ./moved",
        status: 0,
        says: "1 AC",
    },
    Rule {
        name: "stray spaces between numbers and symbols are no fault",
        files: &[("t/1.in", "2 3\n#.#\n..#\n"), ("t/1.ans", "#  1 #\n10 # #\n\n# . #\n. . #\n")],
        line: "mazebench judge t --exec 'echo \\# 1 \\# 10 \\# \\# \\# . \\# . . \\#'",
        status: 0,
        says: "1 AC",
    },
    Rule {
        name: "a PE quotes two lines where they differ",
        files: &[
            ("t/1.in", "2 50\n##################################################\n"),
            (
                "t/1.ans",
                "##################################################\n############################################# #  #\n",
            ),
        ],
        line: "mazebench judge t --exec 'sed \"s/# #  #/#  # #/\" t/1.ans'",
        status: 1,
        says: "is `...###############  # #`",
    },
    Rule {
        name: "tests of no known format are read as people save them",
        files: &[
            ("t/1.in", "\n1 2\n"),
            ("t/1.ans", "Sample Output 1\n3\n"),
            ("t/2.in", "Sample Input\n1\u{A0}2\n"),
            ("t/2.ans", "3\n"),
            ("sum", "read a b; expr $a + $b"),
        ],
        line: "mazebench judge t --exec ./sum",
        status: 0,
        says: "2 AC",
    },
    Rule {
        name: "judge uses ./problem.toml",
        files: &[GRID, ("t/1.in", "1 1\n.\n"), ("t/1.ans", "yes\n")],
        line: "echo 'ignore_case = true' >> problem.toml; mazebench judge t --exec 'echo YES'",
        status: 0,
        says: "using ./problem.toml",
    },
    Rule {
        name: "unless the tests do not fit it",
        files: &[GRID, SUM[0], SUM[1]],
        line: "echo 'reference = \"false\"' >> problem.toml; mazebench judge t --exec 'echo 3'",
        status: 0,
        says: "1 AC",
    },
    Rule {
        name: "shrink uses it too",
        files: &[GRID, ("big.in", "2 2\n..\n..\n")],
        line: "echo 'reference = \"echo 1\"' >> problem.toml; mazebench shrink big.in --exec 'echo 2' --json",
        status: 1,
        says: "\"minimal_cells\": 1",
    },
    Rule {
        name: "a replay has every option, and names no pipe",
        files: &[GRID],
        line: "mazebench stress --exec 'echo 2' --reference 'echo 1' --puzzle <(cat problem.toml) --fresh \
               --sample <(printf '1 1\\n.\\n') --seed 1 > first; grep -q -e --fresh mazebench-failures/*/replay.sh && \
               bash -c \"$(sed -n 's/^replay: //p' first)\"",
        status: 1,
        says: "WA",
    },
    Rule {
        name: "a generator that ignores its seed gives no pass",
        files: &[("gen", "echo 1")],
        line: "mazebench stress --generator ./gen --exec cat --reference cat --seed 1 --cases 20",
        status: 1,
        says: "20 seeds gave 1 distinct input",
    },
    Rule {
        name: "nor does one that goes by the clock",
        files: &[("gen", "echo >> ticks; expr $(wc -l < ticks) / 30 + 1")],
        line: "mazebench stress --generator ./gen --exec cat --reference cat --seed 1 --cases 50",
        status: 1,
        says: "50 seeds gave 2 distinct inputs",
    },
    Rule {
        name: "a generator for a problem with few inputs does",
        files: &[("gen", "expr $1 % 2 + 1")],
        line: "mazebench stress --generator ./gen --exec cat --reference cat --seed 1 --cases 50 --json",
        status: 0,
        says: "\"distinct\": 2",
    },
    Rule {
        name: "the largest size is one that was run",
        files: &[GRID],
        line: "sed -i.old 's/9\"/9\", \"n*m <= 9\"/' problem.toml; \
               mazebench stress --exec 'echo 1' --reference 'echo 1' --seed 1 --cases 100",
        status: 0,
        says: " 9x1 ",
    },
];

#[test]
fn the_jury_keeps_its_rules() {
    needs!("sh", "python");
    let breach = |rule: &Rule| {
        let home = Folder::new();
        for (name, text) in rule.files {
            let _ =
                if name.contains('.') { home.write(name, text) } else { home.script(name, text) };
        }
        let ran = home.shell(rule.line);
        let said = ran.unwrapped() + &ran.stdout + &ran.stderr;
        let is_kept = ran.status == rule.status && said.contains(rule.says);
        (!is_kept).then(|| format!("{}: status {}\n{said}", rule.name, ran.status))
    };
    let breaches: Vec<String> = RULES.par_iter().filter_map(breach).collect();
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}
