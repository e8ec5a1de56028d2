//! The solvers and each kernel alone: against fixed answers, each other, and under symmetry.

use std::fs;
use std::path::Path;

use super::{Puzzle, first_cases, for_each_puzzle, mixed, named, of_family, parse};
use crate::fuzzing::properties::{check_input, check_solvers};
use crate::grid::geometry::{Cell, Heading, Size, Symmetry};
use crate::problem::solver::Role;
use crate::problem::{Case, Puzzle as _, WORD_EDGES, file};
use crate::simd::Backend;
use crate::text::Name;
use crate::{guard::Guard, robot::Robot};

for_each_puzzle!(
    reproduce_the_corpus,
    agree_on_mixed_cases,
    agree_at_word_edges,
    agree_beyond_one_register
);

fn reproduce_the_corpus(puzzle: &Puzzle) {
    let mut checked = 0;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(puzzle.name());
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let file = fs::read(&path).unwrap();
        assert_eq!(check_input(puzzle, &file).err(), None, "{}", path.shown());
        if path.extension().is_none_or(|extension| extension != "in") {
            continue;
        }
        let cases = parse(puzzle, &file);
        let expected = fs::read(path.with_extension("ans")).unwrap();
        for entry in puzzle
            .solvers()
            .iter()
            .filter(|entry| cases.iter().all(|case| entry.supports(case.size())))
        {
            for backend in Backend::available() {
                let mut solver = (entry.make)(backend);
                let mut printed = Vec::new();
                cases.iter().for_each(|case| solver.answer(case, &mut printed));
                assert_eq!(printed, expected, "{} on {}", entry.name, path.shown());
            }
        }
        checked += 1;
    }
    assert!(checked >= puzzle.corpus().len());
}

fn agree_on_mixed_cases(puzzle: &Puzzle) {
    let cases = first_cases(&*mixed(puzzle, 1), 3000);
    assert_eq!(check_solvers(puzzle, &cases), Ok(()), "{}", puzzle.name());
}

/// Every kernel gets every family at every size that it has room for. Large cases come before
/// small ones through one solver, so that stale scratch space would show.
fn agree_at_word_edges(puzzle: &Puzzle) {
    for family in puzzle.families() {
        let sides = WORD_EDGES.into_iter().rev();
        let sizes = sides.flat_map(|side| {
            [Size::square(side), Size::new(side, 9), Size::new(2, side), Size::new(side, 1)]
        });
        let generators = sizes.filter_map(|size| of_family(puzzle, family.name, size, true));
        let cases: Vec<Case> =
            generators.flat_map(|generator| first_cases(&*generator, 2)).collect();
        let kernels: Vec<_> =
            puzzle.solvers().iter().filter(|solver| solver.role == Role::Kernel).collect();
        assert!(!kernels.is_empty());
        assert!(kernels.iter().all(|kernel| cases.iter().any(|case| kernel.supports(case.size()))));
        assert_eq!(check_solvers(puzzle, &cases), Ok(()), "{} {}", puzzle.name(), family.name);
    }
}

/// The reference is too slow here, so the kernels are what `scalar` is compared with.
fn agree_beyond_one_register(puzzle: &Puzzle) {
    for family in puzzle.families() {
        let sizes = [
            Size::square(300),
            Size::new(131, 700),
            Size::new(4096, 11),
            puzzle.largest().unwrap(),
        ];
        let generators =
            sizes.into_iter().filter_map(|size| of_family(puzzle, family.name, size, false));
        let cases: Vec<Case> =
            generators.flat_map(|generator| first_cases(&*generator, 4)).collect();
        assert!(!cases.is_empty());
        assert_eq!(check_solvers(puzzle, &cases), Ok(()), "{} {}", puzzle.name(), family.name);
    }
}

/// Turns a grid puzzle's text, with no help from its parser or its case.
fn turned(text: &[u8], symmetry: Symmetry, cells_have_headings: bool) -> Vec<u8> {
    let lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
    let header: Vec<usize> =
        str::from_utf8(lines[0]).unwrap().split(' ').map(|word| word.parse().unwrap()).collect();
    let size = Size::new(header[0], lines[1].len());
    let new = if symmetry.transpose { size.transposed() } else { size };
    let turn = |byte: u8| {
        Heading::from_letter(byte).map_or(byte, |heading| symmetry.heading(heading).letter())
    };
    let mut rows = vec![vec![0; new.cols]; new.rows];
    for cell in size.cells() {
        let (Cell { row, col }, byte) = (symmetry.cell(size, cell), lines[1 + cell.row][cell.col]);
        rows[row][col] = if cells_have_headings { turn(byte) } else { byte };
    }
    let header = format!("{} {}", new.rows, if cells_have_headings { new.cols } else { header[1] })
        .into_bytes();
    let rest = lines[1 + size.rows..].iter().map(|line| line.iter().copied().map(turn).collect());
    [header].into_iter().chain(rows).chain(rest).collect::<Vec<Vec<u8>>>().join(&b'\n')
}

#[test]
fn turning_a_grid_keeps_its_answer() {
    let (robot, guard) = (named("robot"), named("guard"));
    let (robots, guards) = (mixed(&robot, 2), mixed(&guard, 2));
    for (index, symmetry) in
        (0..300).flat_map(|index| Symmetry::all().map(move |symmetry| (index, symmetry)))
    {
        let case = robots.case(index);
        let other =
            Robot::parse(&turned(&file::write_one(&*robot, &case), symmetry, true)).unwrap();
        assert_eq!(Robot::solver().solve(case.content()), Robot::solver().solve(&other[0]));

        let case = guards.case(index);
        let other =
            Guard::parse(&turned(&file::write_one(&*guard, &case), symmetry, false)).unwrap();
        let length = |case| Guard::solver().solve(case).map(|route| route.steps().len());
        assert_eq!(length(case.content()), length(&other[0]));
    }
}

#[test]
fn the_rows_of_a_case_hold_its_cells() {
    use crate::grid::geometry::{Cell, Heading};
    use crate::problem::Puzzle;
    use crate::puzzles::{abbott, guard, robot};

    let grid = robot::Robot::parse(b"2 3\nW*X\n..*\n0 0\n").unwrap().remove(0);
    assert_eq!([grid.floor_row(0), grid.floor_row(1)], [[0b101], [0b011]]);
    let school = guard::Guard::parse(b"2 1\nEX\nC1\n1 N\n").unwrap().remove(0);
    assert_eq!([school.floor_row(0), school.floor_row(1)], [[0b01], [0b11]]);
    let maze = abbott::Abbott::parse(b"a\n1 1 E 3 3\n2 9 EL SR *\n0\nEND\n").unwrap().remove(0);
    assert!(maze.allows(Cell::new(1, 8), Heading::East, Heading::North));
    assert_eq!(maze.sign_row(1), [0, 0, 0, 0, 0, 0, 0, 0, 1 << 5 | 1 << 10]);
}
