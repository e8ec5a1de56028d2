//! `suite` and `audit` on a described problem, with wrong programs and as a Kattis package.

use super::Folder;

/// Print `OVER` if more than `k` cells are `o`, and otherwise how many are.
const DESCRIPTION: &str = r##"cases = "counted"
max_cases = 50
input = """
H W k
grid H W
"""
limits = ["1 <= H, W <= 30", "H*W <= 391", "0 <= k < H*W", "sum(H*W) <= 1000"]
floor = "."
wall = "#"
symbols = { o = "0..7" }
reference = "right.c"
"##;

const RIGHT: &str = r#"#include <stdio.h>
#include "local.h"
int main(void) {
    int cases, h, w, k;
    for (scanf("%d", &cases); cases--;) {
        scanf("%d %d %d", &h, &w, &k);
        int count = 0;
        for (int cell = 0; cell < h * w; cell++) {
            char symbol;
            scanf(" %c", &symbol);
            count += symbol == MARK;
        }
        if (count > k) puts("OVER"); else printf("%d\n", count);
    }
}
"#;

fn problem() -> Folder {
    let home = Folder::new();
    home.write("problem.toml", DESCRIPTION).write("right.c", RIGHT);
    home.write("local.h", "#define MARK 'o'\n");
    home
}

#[test]
fn a_suite_reaches_every_limit_rejects_what_it_can_and_is_a_package() {
    needs!("sh", "cc");
    let home = problem();
    let variant = |old: &str, new: &str| {
        RIGHT.replace(old, new).replace("#include \"local.h\"", "#define MARK 'o'")
    };
    home.write("wrong/at most.c", variant("count > k", "count >= k"));
    home.write(
        "wrong/rare.c",
        variant("int count = 0;", "int count = 0; if (h == 7 && w == 5 && k == 2) return 1;"),
    );
    let suite = "suite --wrong wrong --kattis --out p --seed 1 --time 5m --no-mutants";
    let ran = home.run(suite).exits(0).says("Rejected 2 of 2").says("needs nothing more");
    assert!(!ran.stdout.contains("never reached"), "{}", ran.stdout);
    home.run("validate p --puzzle .").exits(0).says("40 valid");
    home.run("judge p --submissions p").exits(0).says("run_time_error/rare.c").says("3 of 3");
    let validator = "p/input_validators/mazebench/run";
    home.shell(&format!("{validator} < p/data/sample/01-sample.in")).exits(42);
    home.shell(&format!("echo 1 | {validator}")).exits(43);

    let audit = home.run("audit p --puzzle . --wrong wrong --wrong right.c --json").exits(1).json();
    assert_eq!(audit["caught"], serde_json::json!(["at most.c", "rare.c"]));
    assert_eq!(audit["survived"], serde_json::json!(["right.c"]));
    let limits = audit["puzzles"][0]["limits"].as_array().unwrap();
    let reached = |name: &str| {
        limits.iter().find(|limit| limit["name"] == name).map(|limit| &limit["reached"])
    };
    for (name, value) in [
        ("H*W", 391),
        ("sum(H*W)", 1000),
        ("cases in a file", 50),
        ("k = H*W - 1", 1),
        ("count(o) = 7", 1),
        ("an answer such as `OVER`", 1),
    ] {
        assert_eq!(reached(name), Some(&value.into()), "{name}");
    }
}

#[test]
fn a_program_that_cannot_be_rejected_is_named_and_a_checker_goes_into_the_package() {
    needs!("sh", "cc");
    let home = problem();
    home.script("check", r#"cmp -s "$2" "$3""#).write("p/problem.yaml", "name: Mine\n");
    home.run(
        "suite --wrong right.c --time 0.5 --checker check --kattis --out p --seed 2 --no-mutants",
    )
    .exits(1)
    .says("right.c is not rejected: it passes every test")
    .says("Every machine that judges submissions needs mazebench on the PATH")
    .says("It needs `validation: custom`");
    assert_eq!(home.read("p/problem.yaml"), "name: Mine\n");
    let sample = "p/data/sample/01-sample";
    let check = format!("p/output_validators/mazebench/run {sample}.in {sample}.ans ./");
    home.shell(&format!("{check} < {sample}.ans")).exits(42);
    home.shell(&format!("echo no | {check}")).exits(43);
}

#[test]
fn audit_lists_what_a_weak_set_misses_and_counts_no_invalid_test() {
    needs!("cc");
    let home = problem();
    home.write("t/1.in", "1\n1 2 0\n..\n").write("t/2.in", "1\n1 2 9\noo\n");
    home.run("audit t --puzzle . --wrong 'echo 0'")
        .exits(1)
        .says("2.in: it is not valid")
        .says("an answer such as `OVER`")
        .says("echo 0 is not rejected");
    home.write("t/1.ans", "0\n").write("t/2.ans", "2\n");
    home.run("audit t --wrong 'echo 0'").exits(0).says("Rejected 1 of 1");
    home.run("audit t --wrong missing").exits(2).says("cannot find the program or folder");
}

#[test]
fn a_suite_with_no_mutants_has_a_case_that_the_symbol_under_the_start_decides() {
    needs!("cc");
    let home = Folder::new();
    home.write(
        "problem.toml",
        r#"input = "H W k\nr c\ngrid H W"
limits = ["1 <= H, W <= 12", "0 <= k <= 3"]
floor = ". ^"
wall = '#'
positions = [{ fields = "r c", on = ". ^" }]
reference = "right.c""#,
    );
    // It counts the cells that a walk can reach on at most k traps.
    let right = r#"#include <stdio.h>
char g[14][15]; int left[14][14], h, w, k, r, c, n;
void go(int r, int c, int k) {
    if (!g[r][c] || g[r][c] == '#' || (k -= g[r][c] == '^') < left[r][c]) return;
    n += !left[r][c]; left[r][c] = k + 1;
    go(r + 1, c, k); go(r - 1, c, k); go(r, c + 1, k); go(r, c - 1, k);
}
int main(void) {
    scanf("%d %d %d %d %d", &h, &w, &k, &r, &c);
    for (int i = 1; i <= h; i++) scanf("%s", g[i] + 1);
    /* slip */ go(r, c, k); printf("%d\n", n);
}"#;
    home.write("right.c", right);
    for (name, slip) in [
        ("start", "if (k) g[r][c] = '.';"),
        ("top-right", "if (h > 2 && w > 2 && g[1][w] == '^') g[1][w] = '.';"),
        ("bottom-left", "if (h > 2 && w > 2 && g[h][1] == '^') g[h][1] = '.';"),
        ("bottom-right", "if (h > 2 && w > 2 && g[h][w] == '^') g[h][w] = '.';"),
    ] {
        home.write(&format!("wrong/{name}.c"), right.replace("/* slip */", slip));
    }
    home.run("suite --out p --seed 1 --no-mutants").exits(0);
    home.run("audit p --puzzle . --wrong wrong").exits(0).says("Rejected 4 of 4");
}
