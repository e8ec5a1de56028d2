//! The solvers against fixed answers, against each other, and under symmetry.

use std::fs;
use std::path::Path;

use super::{for_each_puzzle, mixed, of_family};
use crate::grid::geometry::{Cell, Heading, Size, Symmetry};
use crate::harness::campaign::{WORD_EDGES, judge_size};
use crate::harness::fuzz::properties::{check_input, check_solvers};
use crate::harness::lineup::built_in;
use crate::harness::ruling::Solved;
use crate::puzzle::reader::write_file;
use crate::puzzle::{Puzzle, Rules};
use crate::simd::Backend;
use crate::{guard::Guard, robot::Robot};

for_each_puzzle!(
    reproduce_the_corpus,
    agree_on_mixed_cases,
    agree_at_word_edges,
    agree_beyond_one_register
);

fn reproduce_the_corpus<P: Rules>() {
    let mut checked = 0;
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(P::NAME)).unwrap()
    {
        let path = entry.unwrap().path();
        let file = fs::read(&path).unwrap();
        assert_eq!(check_input::<P>(&file).err(), None, "{}", path.display());
        if path.extension().is_some_and(|extension| extension == "in") {
            let (cases, expected) =
                (P::parse(&file).unwrap(), fs::read(path.with_extension("ans")).unwrap());
            for entrant in Backend::available().into_iter().flat_map(built_in::<P>) {
                assert_eq!(
                    Solved::<P>::by(&mut *(entrant.make)(), &cases).expected(),
                    expected,
                    "{} on {}",
                    entrant.name,
                    path.display()
                );
            }
            checked += 1;
        }
    }
    assert!(checked >= P::CORPUS.len());
}

fn agree_on_mixed_cases<P: Rules>() {
    let campaign = mixed::<P>(1);
    let cases: Vec<_> = (0..3000).map(|index| campaign.case(index)).collect();
    assert_eq!(check_solvers::<P>(&cases), Ok(()), "{}", P::NAME);
}

/// Large then small through one solver, so that stale scratch space would show.
fn agree_at_word_edges<P: Rules>() {
    for family in P::FAMILIES {
        let sides = WORD_EDGES.into_iter().rev();
        let sizes =
            sides.flat_map(|side| [Size::square(side), Size::new(side, 9), Size::new(2, side)]);
        let campaigns = sizes.filter_map(|size| of_family::<P>(family.name, size, true));
        let cases: Vec<_> =
            campaigns.flat_map(|campaign| [campaign.case(0), campaign.case(1)]).collect();
        assert_eq!(check_solvers::<P>(&cases), Ok(()), "{} {}", P::NAME, family.name);
    }
}

fn agree_beyond_one_register<P: Rules>() {
    for family in P::FAMILIES {
        let sizes =
            [Size::square(300), Size::new(131, 700), Size::new(4096, 11), judge_size::<P>()];
        let campaigns =
            sizes.into_iter().filter_map(|size| of_family::<P>(family.name, size, false));
        let cases: Vec<_> =
            campaigns.flat_map(|campaign| (0..4).map(move |index| campaign.case(index))).collect();
        assert_eq!(check_solvers::<P>(&cases), Ok(()), "{} {}", P::NAME, family.name);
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
    let (robots, guards) = (mixed::<Robot>(2), mixed::<Guard>(2));
    for (index, symmetry) in
        (0..300).flat_map(|index| Symmetry::all().map(move |symmetry| (index, symmetry)))
    {
        let case = robots.case(index);
        let other = Robot::parse(&turned(&write_file::<Robot>([&case]), symmetry, true)).unwrap();
        assert_eq!(Robot::solver().solve(&case), Robot::solver().solve(&other[0]));

        let case = guards.case(index);
        let other = Guard::parse(&turned(&write_file::<Guard>([&case]), symmetry, false)).unwrap();
        let length = |case| Guard::solver().solve(case).map(|route| route.steps().len());
        assert_eq!(length(&case), length(&other[0]));
    }
}
