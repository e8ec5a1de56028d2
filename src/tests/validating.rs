//! The strict reading of a file.

use super::named;
use crate::text::Input;

fn places(puzzle: &str, file: &str) -> Vec<(usize, usize)> {
    named(puzzle)
        .violations(Input::from_text(file.as_bytes()))
        .iter()
        .map(|found| (found.line(), found.column()))
        .collect()
}

#[test]
fn layout_must_be_exact() {
    assert_eq!(places("robot", "2 2\nN.\n.X\n0 0\n"), []);
    assert_eq!(places("robot", "2  2\n N.\n\n.X \n0 0"), [(1, 2), (2, 1), (3, 1), (4, 3), (5, 4)]);
    assert_eq!(places("robot", "2 2\r\nN.\r\n.X\r\n0 0\r\n"), [(1, 4)]);
    assert_eq!(places("robot", "02 2\nn.\n. X\n"), [(1, 1), (2, 1), (3, 3), (4, 1)]);
    assert_eq!(places("robot", "Title\n2 2\nN.\n.X\n0 0\nbye\n"), [(1, 1), (6, 1)]);
    assert_eq!(places("guard", "2 0\nE.\n.C\n\n"), [(4, 1)]);
}

#[test]
fn limits_are_the_judges() {
    assert_eq!(places("robot", "1 2\nNX\n0 0\n"), [(1, 1)]);
    assert_eq!(
        places("robot", &format!("2 101\nNX{}\n{}\n0 0\n", ".".repeat(99), ".".repeat(101))),
        [(1, 3)]
    );
    assert_eq!(places("guard", "2 1\nE2\n.C\n2 N\n"), [(4, 1)]);
    assert_eq!(
        places("guard", &format!("14 0\nEC{}\n{}", ".".repeat(12), "..............\n".repeat(13))),
        [(1, 1)]
    );
}

#[test]
fn every_rule_of_a_maze_is_enforced() {
    let maze = |name: &str, header: &str, signs: &str| {
        places("abbott", &format!("{name}\n{header}\n{signs}0\nEND\n"))
    };
    assert_eq!(maze("end", "1 1 E 1 2", "2 2 NLFR *\n"), []);
    assert_eq!(maze("a b", "1 1 N 1 2", ""), [(1, 2), (2, 5)]);
    assert_eq!(maze(&"n".repeat(21), "1 1 E 1 2", ""), [(1, 1)]);
    assert_eq!(
        maze("A", "1 1 E 1 2", "1 2 NF *\n2 2 NLL NR E *\n2 2 *\n"),
        [(3, 6), (4, 7), (4, 9), (4, 12), (5, 1), (5, 5)]
    );
    assert_eq!(places("abbott", "A\n1 1 E 1 2\n0\nend\n"), [(4, 1)]);
}

/// The first cases of a file are peeked at, and so never meet the fast path.
#[test]
fn the_fast_path_passes_over_valid_cases_only() {
    let signs = "2 2 NLFR *\n2 3 EL WF *\n3 3 SR *\n4 4 NF EF SF WF *\n";
    let maze = format!("A\n1 1 E 1 2\n{signs}0\n");
    let slips = [
        ("A\n", "A-\n"),
        ("A\n", "A\r\n"),
        (" E 1", " e 1"),
        (" E 1", " N 1"),
        ("NLFR", "NLFL"),
        ("EL WF", "EL EF"),
        ("3 3 SR", "2 3 SR"),
        ("3 3 SR", "3 1 SR"),
        ("3 3 SR", "3 3"),
        ("SR *", "SR  *"),
        ("SR *\n", "SR *\r\n"),
        ("\n0\n", "\n0\r\n"),
    ];
    assert_eq!(places("abbott", &format!("{}END\n", maze.repeat(20))), []);
    for (right, wrong) in slips {
        let file = format!("{}{}{maze}END\n", maze.repeat(10), maze.replacen(right, wrong, 1));
        let found = places("abbott", &file);
        assert!(found.len() == 1 && (71..=77).contains(&found[0].0), "{wrong:?}: {found:?}");
    }
    let grid = "2 2\nN.\n.X\n";
    for wrong in ["2 2\nn.\n.X\n", "2 02\nN.\n.X\n", "1 2\nNX\n", "2 2\nN.\r\n.X\n"] {
        let found = places("robot", &format!("{}{wrong}{grid}0 0\n", grid.repeat(20)));
        assert!(found.len() == 1 && (61..=63).contains(&found[0].0), "{wrong:?}: {found:?}");
    }
}
