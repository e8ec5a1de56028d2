//! Mistakes that people make in this puzzle, as deviations of one model program.

use std::collections::VecDeque;
use std::io::Write;

use super::{Case, MODULUS, Robot};
use crate::grid::BitGrid;
use crate::grid::geometry::{Cell, Heading, Size};
use crate::puzzle::{Fault, Faults, Gauge, Limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slip {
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
    type Slip = Slip;
    #[rustfmt::skip]
    const FAULTS: &'static [Fault<Slip>] = &[
        Fault::new("single-steps", Slip::LongestMove(1), "moves one cell per command"),
        Fault::new("move-98", Slip::LongestMove(98), "moves at most 98 cells, not 99"),
        Fault::new("jumps-craters", Slip::JumpsCraters, "checks only the cell where a move ends"),
        Fault::new("stops-at-visited", Slip::StopsAtVisited, "ends a move at a state that it has seen"),
        Fault::new("slides-to-the-end", Slip::SlidesToTheEnd, "stops only at an obstacle or on X"),
        Fault::new("about-turn-once", Slip::AboutTurnOnce, "counts left-left and right-right as one program"),
        Fault::new("about-turn-one-command", Slip::AboutTurnIsOneCommand, "turns to any heading in one command"),
        Fault::new("first-arrival-only", Slip::FirstArrivalOnly, "counts the programs of one final heading"),
        Fault::new("every-arrival", Slip::EveryArrival, "adds the counts of final headings that take longer"),
        Fault::new("wrong-modulus", Slip::Modulus(1_000_007), "reduces modulo 1,000,007"),
        Fault::new("no-modulus", Slip::Modulus(u64::MAX), "never reduces the count"),
        Fault::new("overflow-32", Slip::ReducedLate(32), "reduces only at the end, from 32 bits"),
        Fault::new("overflow-64", Slip::ReducedLate(64), "reduces only at the end, from 64 bits"),
        Fault::new("sum-not-reduced", Slip::SumNotReduced, "does not reduce the sum over final headings"),
        Fault::new("exact-million", Slip::SubtractsAboveModulus, "reduces a count above the modulus, but not one equal to it"),
        Fault::new("zero-count-unreachable", Slip::ZeroMeansUnreachable, "prints 0 0 when the count is a multiple of the modulus"),
        Fault::new("zero-count-unvisited", Slip::ZeroMeansUnvisited, "does not go on from a state whose count is 0"),
        Fault::new("sides-swapped", Slip::SidesSwapped, "bounds columns by the number of rows"),
        Fault::new("rows-99", Slip::Rows99, "has arrays too small for row 100"),
        Fault::new("columns-99", Slip::Columns99, "has arrays too small for column 100"),
        Fault::new("length-255", Slip::Infinity(255), "keeps lengths in a byte"),
        Fault::new("infinity-10000", Slip::Infinity(10_000), "takes 10,000 commands for infinity"),
        Fault::new("queue-32768", Slip::Queue(32_768), "has a queue of 32,768 states"),
        Fault::new("stale-grid", Slip::StaleGrid, "drives on rows left over from a larger grid"),
        Fault::new("minus-one", Slip::MinusOne, "prints -1 when X cannot be reached"),
    ];

    fn faulty_output(slip: Slip, cases: &[Case]) -> Vec<u8> {
        let mut out = Vec::new();
        let largest = cases.iter().map(|case| case.size().longer_side()).max().unwrap_or(0);
        let mut leftovers = BitGrid::closed(Size::square(largest));
        for case in cases {
            let floor = if slip == Slip::StaleGrid {
                (0..case.size().rows).for_each(|row| leftovers.row_mut(row).fill(0));
                case.layout.floor.open_cells().for_each(|cell| leftovers.set(cell, true));
                &leftovers
            } else {
                &case.layout.floor
            };
            let _ = match search(case, floor, slip).arrival {
                Some(State { count: 0, .. }) if slip == Slip::ZeroMeansUnreachable => {
                    writeln!(out, "0 0")
                }
                Some(State { length, count, .. }) => writeln!(out, "{length} {count}"),
                None if slip == Slip::MinusOne => writeln!(out, "-1"),
                None => writeln!(out, "0 0"),
            };
        }
        out
    }

    fn gauges(case: &Case) -> Vec<Gauge> {
        let Search { arrival, final_headings, states, longest_move } =
            search(case, &case.layout.floor, Slip::None);
        let (size, side) = (case.size(), *Self::JUDGE_SIDES.end());
        vec![
            Gauge::new("rows", size.rows, side),
            Gauge::new("columns", size.cols, side),
            Gauge::new("cells", size.area(), side * side),
            Gauge::new("cells in one move", longest_move, side - 1),
            Gauge::new(
                "commands in a program",
                arrival.map_or(0, |state| state.length as usize),
                12_000,
            ),
            Gauge::new(
                "bits in the unreduced count",
                arrival.map_or(0, |state| state.unreduced.log2().min(1e6) as usize + 1),
                65,
            ),
            Gauge::new("final headings that tie", final_headings, 3),
            Gauge::new("states searched", states, 39_900),
            Gauge::whether(
                "a count that is a multiple of 1,000,000",
                arrival.is_some_and(|state| state.count == 0),
            ),
            Gauge::whether("the smallest grid", size == Size::square(*Self::JUDGE_SIDES.start())),
            Gauge::whether(
                "a program of one command",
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

impl Slip {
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

fn search(case: &Case, floor: &BitGrid, slip: Slip) -> Search {
    let index = |cell: Cell, heading: Heading| floor.size().index(cell) * 4 + heading as usize;
    let mut reached: Vec<Option<State>> = vec![None; floor.size().area() * 4];
    reached[index(case.start(), case.heading)] =
        Some(State { length: 0, count: 1, unreduced: 1.0 });
    let mut queue = VecDeque::from([(case.start(), case.heading)]);
    let (mut states, mut longest_move) = (1, 0);
    while let Some((cell, heading)) = queue.pop_front() {
        let Some(here) = reached[index(cell, heading)] else { continue };
        if cell == case.destination() && slip != Slip::EveryArrival {
            break;
        }
        if cell == case.destination()
            || slip == Slip::Infinity(here.length + 1)
            || slip == Slip::ZeroMeansUnvisited && here.count == 0
        {
            continue;
        }
        // Says whether the state is new.
        let mut command =
            |cell: Cell, heading: Heading, adds: bool| match &mut reached[index(cell, heading)] {
                Some(there) => {
                    if there.length == here.length + 1 && adds {
                        (there.count, there.unreduced) =
                            (slip.add(there.count, here.count), there.unreduced + here.unreduced);
                    }
                    false
                }
                None if slip == Slip::Queue(states) => false,
                unseen => {
                    *unseen = Some(State { length: here.length + 1, ..here });
                    queue.push_back((cell, heading));
                    states += 1;
                    true
                }
            };
        let adds = slip != Slip::AboutTurnOnce || cell != case.start();
        command(cell, heading.left(), adds);
        command(cell, heading.right(), adds);
        if slip == Slip::AboutTurnIsOneCommand {
            command(cell, heading.back(), true);
        }
        let ray = cell
            .ray(heading)
            .take_while(|&stop| floor.size().contains(stop) && !slip.misses(case.size(), stop));
        for (distance, stop) in (1..).zip(ray) {
            if !floor.is_open(stop) && slip != Slip::JumpsCraters {
                break;
            }
            let slides_past = slip == Slip::SlidesToTheEnd
                && stop != case.destination()
                && floor.is_open(stop.step(heading));
            let is_new = floor.is_open(stop) && !slides_past && command(stop, heading, true);
            longest_move = longest_move.max(distance);
            if slip == Slip::LongestMove(distance) || slip == Slip::StopsAtVisited && !is_new {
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
    let arrival = arrivals.into_iter().reduce(|sum, state| match slip {
        Slip::FirstArrivalOnly => sum,
        _ if state.length > sum.length && slip != Slip::EveryArrival => sum,
        Slip::SumNotReduced => State { count: sum.count + state.count, ..sum },
        _ => State {
            count: slip.add(sum.count, state.count),
            unreduced: sum.unreduced + state.unreduced,
            ..sum
        },
    });
    let reduce = |state: State| State { count: state.count % u64::from(MODULUS), ..state };
    Search {
        arrival: if let Slip::ReducedLate(_) = slip { arrival.map(reduce) } else { arrival },
        final_headings,
        states,
        longest_move,
    }
}
