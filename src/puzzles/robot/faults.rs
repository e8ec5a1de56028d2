//! Mistakes that people make in this puzzle, as deviations of one model program.

use std::collections::VecDeque;
use std::io::Write;

use super::{Case, MODULUS, Robot};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Heading, Size};
use crate::problem::Puzzle;
use crate::problem::built_in::Faults;
use crate::problem::coverage::Boundary;
use crate::problem::coverage::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deviation {
    None,
    LongestMove(usize),
    JumpsCraters,
    StopsAtVisited,
    SlidesToTheEnd,
    AboutTurnOnce,
    AboutTurnIsOneCommand,
    FirstArrivalOnly,
    EveryArrival,
    Modulus(u64),
    /// Counts wrap at this many bits, and are reduced only for printing.
    ReducedLate(u32),
    SumNotReduced,
    SubtractsAboveModulus,
    ZeroMeansUnreachable,
    ZeroMeansUnvisited,
    SidesSwapped,
    Rows99,
    Columns99,
    Infinity(u32),
    Queue(usize),
    StaleGrid,
    MinusOne,
}

impl Faults for Robot {
    type Deviation = Deviation;
    #[rustfmt::skip]
    const FAULTS: &'static [Fault<Deviation>] = &[
        Fault::new("single-steps", Deviation::LongestMove(1), "moves one cell per command"),
        Fault::new("move-98", Deviation::LongestMove(98), "moves at most 98 cells, not 99"),
        Fault::new("jumps-craters", Deviation::JumpsCraters, "checks only the cell where a move ends"),
        Fault::new("stops-at-visited", Deviation::StopsAtVisited, "ends a move at a state that it has seen"),
        Fault::new("slides-to-the-end", Deviation::SlidesToTheEnd, "stops only at an obstacle or on X"),
        Fault::new("about-turn-once", Deviation::AboutTurnOnce, "counts left-left and right-right as one sequence"),
        Fault::new("about-turn-one-command", Deviation::AboutTurnIsOneCommand, "turns to any heading in one command"),
        Fault::new("first-arrival-only", Deviation::FirstArrivalOnly, "counts the sequences of one final heading"),
        Fault::new("every-arrival", Deviation::EveryArrival, "adds the counts of final headings that take longer"),
        Fault::new("wrong-modulus", Deviation::Modulus(1_000_007), "reduces modulo 1,000,007"),
        Fault::new("no-modulus", Deviation::Modulus(u64::MAX), "never reduces the count"),
        Fault::new("overflow-32", Deviation::ReducedLate(32), "reduces only at the end, from 32 bits"),
        Fault::new("overflow-64", Deviation::ReducedLate(64), "reduces only at the end, from 64 bits"),
        Fault::new("sum-not-reduced", Deviation::SumNotReduced, "does not reduce the sum over final headings"),
        Fault::new("exact-million", Deviation::SubtractsAboveModulus, "reduces a count above the modulus, but not one equal to it"),
        Fault::new("zero-count-unreachable", Deviation::ZeroMeansUnreachable, "prints 0 0 when the count is a multiple of the modulus"),
        Fault::new("zero-count-unvisited", Deviation::ZeroMeansUnvisited, "does not go on from a state whose count is 0"),
        Fault::new("sides-swapped", Deviation::SidesSwapped, "bounds columns by the number of rows"),
        Fault::new("rows-99", Deviation::Rows99, "has arrays too small for row 100"),
        Fault::new("columns-99", Deviation::Columns99, "has arrays too small for column 100"),
        Fault::new("length-255", Deviation::Infinity(255), "keeps lengths in a byte"),
        Fault::new("infinity-10000", Deviation::Infinity(10_000), "takes 10,000 commands for infinity"),
        Fault::new("queue-32768", Deviation::Queue(32_768), "has a queue of 32,768 states"),
        Fault::new("stale-grid", Deviation::StaleGrid, "drives on rows left over from a larger grid"),
        Fault::new("minus-one", Deviation::MinusOne, "prints -1 when X cannot be reached"),
    ];

    const STRONGEST_TESTS: &'static str = include_str!("strongest_tests.txt");

    fn faulty_output(deviation: Deviation, cases: &[&Case]) -> Vec<u8> {
        let mut out = Vec::new();
        let largest = cases.iter().map(|case| case.size().longer_side()).max().unwrap_or(0);
        let mut leftovers = BitGrid::closed(Size::square(largest));
        for case in cases {
            let floor = if deviation == Deviation::StaleGrid {
                (0..case.size().rows).for_each(|row| leftovers.row_mut(row).fill(0));
                case.layout.floor.open_cells().for_each(|cell| leftovers.set(cell, true));
                &leftovers
            } else {
                &case.layout.floor
            };
            let _ = match search(case, floor, deviation).arrival {
                Some(State { count: 0, .. }) if deviation == Deviation::ZeroMeansUnreachable => {
                    writeln!(out, "0 0")
                }
                Some(State { length, count, .. }) => writeln!(out, "{length} {count}"),
                None if deviation == Deviation::MinusOne => writeln!(out, "-1"),
                None => writeln!(out, "0 0"),
            };
        }
        out
    }

    fn boundaries(case: &Case) -> Vec<Boundary> {
        let Search { arrival, final_headings, states, longest_move } =
            search(case, &case.layout.floor, Deviation::None);
        let (size, side) = (case.size(), *Self::JUDGE_SIDES.end());
        vec![
            Boundary::new("rows", size.rows, side),
            Boundary::new("columns", size.cols, side),
            Boundary::new("cells", size.area(), side * side),
            Boundary::new("cells in one move", longest_move, side - 1),
            Boundary::new(
                "commands in a sequence",
                arrival.map_or(0, |state| state.length as usize),
                12_000,
            ),
            Boundary::new(
                "bits in the unreduced count",
                arrival.map_or(0, |state| state.unreduced.log2().min(1e6) as usize + 1),
                65,
            ),
            Boundary::new("final headings that tie", final_headings, 3),
            Boundary::new("states searched", states, 39_900),
            Boundary::whether(
                "a count that is a multiple of 1,000,000",
                arrival.is_some_and(|state| state.count == 0),
            ),
            Boundary::whether(
                "the smallest grid",
                size == Size::square(*Self::JUDGE_SIDES.start()),
            ),
            Boundary::whether(
                "a sequence of one command",
                arrival.is_some_and(|state| state.length == 1),
            ),
        ]
    }
}

#[derive(Clone, Copy)]
struct State {
    length: u32,
    count: u64,
    unreduced: f64,
}

struct Search {
    arrival: Option<State>,
    final_headings: usize,
    states: usize,
    longest_move: usize,
}

impl Deviation {
    fn add(self, a: u64, b: u64) -> u64 {
        let (sum, modulus) = (a.wrapping_add(b), u64::from(MODULUS));
        match self {
            Self::Modulus(wrong) => sum % wrong,
            Self::ReducedLate(bits) => sum & u64::MAX >> (64 - bits),
            Self::SubtractsAboveModulus => sum - if sum > modulus { modulus } else { 0 },
            _ => sum % modulus,
        }
    }

    fn misses(self, size: Size, cell: Cell) -> bool {
        match self {
            Self::SidesSwapped => cell.col >= size.rows,
            Self::Rows99 => cell.row == 99,
            Self::Columns99 => cell.col == 99,
            _ => false,
        }
    }
}

fn search(case: &Case, floor: &BitGrid, deviation: Deviation) -> Search {
    let index = |cell: Cell, heading: Heading| floor.size().index(cell) * 4 + heading as usize;
    let mut reached: Vec<Option<State>> = vec![None; floor.size().area() * 4];
    reached[index(case.start(), case.heading)] =
        Some(State { length: 0, count: 1, unreduced: 1.0 });
    let mut queue = VecDeque::from([(case.start(), case.heading)]);
    let (mut states, mut longest_move) = (1, 0);
    while let Some((cell, heading)) = queue.pop_front() {
        let Some(here) = reached[index(cell, heading)] else { continue };
        if cell == case.destination() && deviation != Deviation::EveryArrival {
            break;
        }
        if cell == case.destination()
            || deviation == Deviation::Infinity(here.length + 1)
            || deviation == Deviation::ZeroMeansUnvisited && here.count == 0
        {
            continue;
        }
        // Says whether the state is new.
        let mut command = |cell: Cell, heading: Heading, adds: bool| match &mut reached
            [index(cell, heading)]
        {
            Some(there) => {
                if there.length == here.length + 1 && adds {
                    (there.count, there.unreduced) =
                        (deviation.add(there.count, here.count), there.unreduced + here.unreduced);
                }
                false
            }
            None if deviation == Deviation::Queue(states) => false,
            unseen => {
                *unseen = Some(State { length: here.length + 1, ..here });
                queue.push_back((cell, heading));
                states += 1;
                true
            }
        };
        let adds = deviation != Deviation::AboutTurnOnce || cell != case.start();
        command(cell, heading.left(), adds);
        command(cell, heading.right(), adds);
        if deviation == Deviation::AboutTurnIsOneCommand {
            command(cell, heading.back(), true);
        }
        let ray = cell.ray(heading).take_while(|&stop| {
            floor.size().contains(stop) && !deviation.misses(case.size(), stop)
        });
        for (distance, stop) in (1..).zip(ray) {
            if !floor.is_open(stop) && deviation != Deviation::JumpsCraters {
                break;
            }
            let slides_past = deviation == Deviation::SlidesToTheEnd
                && stop != case.destination()
                && floor.is_open(stop.step(heading));
            let is_new = floor.is_open(stop) && !slides_past && command(stop, heading, true);
            longest_move = longest_move.max(distance);
            if deviation == Deviation::LongestMove(distance)
                || deviation == Deviation::StopsAtVisited && !is_new
            {
                break;
            }
        }
    }
    let mut arrivals: Vec<State> = Heading::ALL
        .iter()
        .filter_map(|&heading| reached[index(case.destination(), heading)])
        .collect();
    arrivals.sort_by_key(|state| state.length);
    let final_headings = arrivals.iter().filter(|state| state.length == arrivals[0].length).count();
    let arrival = arrivals.into_iter().reduce(|sum, state| match deviation {
        Deviation::FirstArrivalOnly => sum,
        _ if state.length > sum.length && deviation != Deviation::EveryArrival => sum,
        Deviation::SumNotReduced => State { count: sum.count + state.count, ..sum },
        _ => State {
            count: deviation.add(sum.count, state.count),
            unreduced: sum.unreduced + state.unreduced,
            ..sum
        },
    });
    let reduce = |state: State| State { count: state.count % u64::from(MODULUS), ..state };
    Search {
        arrival: if let Deviation::ReducedLate(_) = deviation {
            arrival.map(reduce)
        } else {
            arrival
        },
        final_headings,
        states,
        longest_move,
    }
}
