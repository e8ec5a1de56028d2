//! Mistakes that people make in this puzzle, as deviations of one model program.

use super::{Case, Guard, MAX_JUDGE_GUARDS, Monitor, PREFERENCE};
use crate::grid::geometry::{Cell, Heading, Route};
use crate::problem::Puzzle;
use crate::problem::built_in::Faults;
use crate::problem::coverage::Boundary;
use crate::problem::coverage::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mistake {
    None,
    StopsAtGuard,
    StopsAtSight,
    WatchedGuardIsBlind,
    StopsAtEntrance,
    StopsAtClassroom,
    SeesThroughWalls,
    SeesBehind,
    Range(usize),
    MissesBorder,
    OwnCellFree,
    EntranceUnchecked,
    ClassroomUnchecked,
    HeadingsInLineOrder,
    EightGuards,
    LastHeadingLost,
    TwelveRows,
    TwelveColumns,
    WrapsAround,
    NoDetours,
    Queue(usize),
    /// A circular queue of this many cells, whose oldest entries get overwritten.
    RingQueue(usize),
    RouteBuffer(usize),
    Reversed,
    SilentWhenStuck,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deviation {
    mistake: Mistake,
    /// Programs often have a loop per heading, and get just one of them wrong.
    only_facing: Option<Heading>,
}

const fn fault(
    name: &'static str,
    mistake: Mistake,
    description: &'static str,
) -> Fault<Deviation> {
    Fault { name, description, deviation: Deviation { mistake, only_facing: None } }
}

impl Faults for Guard {
    type Deviation = Deviation;
    #[rustfmt::skip]
    const FAULTS: &'static [Fault<Deviation>] = &[
        fault("sight-stops-at-guard", Mistake::StopsAtGuard, "lets another guard block a guard's sight"),
        fault("sight-stops-at-sight", Mistake::StopsAtSight, "marks watched cells as walls, which then block sight"),
        fault("watched-guard-blind", Mistake::WatchedGuardIsBlind, "skips a guard whom another already watches"),
        fault("sight-stops-at-entrance", Mistake::StopsAtEntrance, "ends a sight line before the entrance"),
        fault("sight-stops-at-classroom", Mistake::StopsAtClassroom, "ends a sight line before the classroom"),
        fault("sight-through-walls", Mistake::SeesThroughWalls, "lets guards see through walls"),
        fault("sight-behind", Mistake::SeesBehind, "starts a sight line one cell behind the guard"),
        fault("sight-one-cell", Mistake::Range(1), "lets a guard see the next cell only"),
        fault("sight-eleven-cells", Mistake::Range(11), "lets a guard see 11 cells, not 12"),
        fault("sight-misses-border", Mistake::MissesBorder, "ends a sight line one cell before the edge"),
        fault("guard-cell-free", Mistake::OwnCellFree, "walks through a guard's own cell"),
        fault("entrance-unchecked", Mistake::EntranceUnchecked, "sets out from a watched entrance"),
        fault("classroom-unchecked", Mistake::ClassroomUnchecked, "walks into a watched classroom"),
        fault("headings-in-line-order", Mistake::HeadingsInLineOrder, "gives line k's heading to guard k"),
        fault("eight-guards", Mistake::EightGuards, "has arrays too small for guard 9"),
        fault("last-heading-lost", Mistake::LastHeadingLost, "reads one heading line too few"),
        fault("twelve-rows", Mistake::TwelveRows, "has arrays too small for row 13"),
        fault("twelve-columns", Mistake::TwelveColumns, "has arrays too small for column 13"),
        fault("wraps-around", Mistake::WrapsAround, "steps off the east edge into the next row"),
        fault("no-detours", Mistake::NoDetours, "only ever steps toward the classroom"),
        fault("queue-150", Mistake::Queue(150), "has a queue of 150 cells"),
        fault("route-100", Mistake::RouteBuffer(100), "has room for a route of 100 steps"),
        fault("route-reversed", Mistake::Reversed, "prints the steps last to first"),
        fault("silent-when-stuck", Mistake::SilentWhenStuck, "prints nothing when the search runs out"),
    ];

    const STRONGEST_TESTS: &'static str = include_str!("strongest_tests.txt");

    fn faulty_output(deviation: Deviation, cases: &[&Case]) -> Vec<u8> {
        let mut out = Vec::new();
        for case in cases {
            let Search { mut steps, searched, .. } = search(case, deviation);
            match (deviation.mistake, &mut steps) {
                (Mistake::SilentWhenStuck, None) if searched > 0 => continue,
                (Mistake::Reversed, Some(steps)) => steps.reverse(),
                (Mistake::RouteBuffer(room), Some(steps)) => steps.truncate(room),
                _ => {}
            }
            Self::write_answer(case, &steps.map(Route::from_iter), &mut out);
        }
        out
    }

    fn boundaries(case: &Case) -> Vec<Boundary> {
        let Search { steps, searched, most_waiting } =
            search(case, Deviation { mistake: Mistake::None, only_facing: None });
        let (side, steps) = (case.size().rows, steps.map(|steps| steps.len()));
        let sight = case.guards.iter().map(|guard| case.sight(guard).count() - 1).max();
        vec![
            Boundary::new("side", side, *Self::JUDGE_SIDES.end()),
            Boundary::new("guards", case.guards.len(), MAX_JUDGE_GUARDS),
            Boundary::new(
                "cells that one guard sees",
                sight.unwrap_or(0),
                Self::JUDGE_SIDES.end() - 1,
            ),
            Boundary::new("steps in a route", steps.unwrap_or(0), 106),
            Boundary::new("cells searched", searched, 169),
            // A search that loses cells from its queue still prints a right -1.
            Boundary::new(
                "cells in the queue at once, with a route",
                steps.map_or(0, |_| most_waiting),
                25,
            ),
            Boundary::whether("the smallest grid", side == *Self::JUDGE_SIDES.start()),
            Boundary::whether("a grid with no guards", case.guards.is_empty()),
            Boundary::whether("a route of one step", steps == Some(1)),
        ]
    }

    fn narrow_deviations() -> Vec<Deviation> {
        use Mistake::*;
        let of_sight = [
            StopsAtGuard,
            StopsAtSight,
            WatchedGuardIsBlind,
            StopsAtEntrance,
            StopsAtClassroom,
            SeesThroughWalls,
            SeesBehind,
            Range(0),
            Range(11),
            MissesBorder,
            OwnCellFree,
        ];
        let facings = |mistake: Mistake| {
            Heading::ALL.map(|heading| Deviation { mistake, only_facing: Some(heading) })
        };
        let rings =
            [16, 20].map(|room| Deviation { mistake: RingQueue(room), only_facing: Option::None });
        of_sight.into_iter().flat_map(facings).chain(rings).collect()
    }
}

/// The guards as the program believes them to be.
fn guards_read(case: &Case, mistake: Mistake) -> Vec<Monitor> {
    let mut guards = case.guards.clone();
    match mistake {
        Mistake::EightGuards => guards.retain(|guard| guard.number != 9),
        Mistake::LastHeadingLost => drop(guards.pop()),
        Mistake::HeadingsInLineOrder => {
            guards.sort_by_key(|guard| guard.number);
            guards
                .iter_mut()
                .zip(&case.guards)
                .for_each(|(guard, line)| guard.heading = line.heading);
        }
        _ => {}
    }
    guards
}

fn forbidden_cells(case: &Case, deviation: Deviation) -> Vec<bool> {
    let size = case.size();
    let mut forbidden = vec![false; size.area()];
    for guard in guards_read(case, deviation.mistake) {
        let mistake = if deviation.only_facing.is_none_or(|heading| heading == guard.heading) {
            deviation.mistake
        } else {
            Mistake::None
        };
        if mistake == Mistake::WatchedGuardIsBlind && forbidden[size.index(guard.cell)] {
            continue;
        }
        forbidden[size.index(guard.cell)] |= mistake != Mistake::OwnCellFree;
        let behind = guard.cell.step(guard.heading.back());
        if mistake == Mistake::SeesBehind && size.contains(behind) {
            forbidden[size.index(behind)] = true;
        }
        for (passed, cell) in
            guard.cell.ray(guard.heading).take_while(|&cell| size.contains(cell)).enumerate()
        {
            let stops = match mistake {
                Mistake::StopsAtGuard => case.guards.iter().any(|other| other.cell == cell),
                Mistake::StopsAtSight => forbidden[size.index(cell)],
                Mistake::StopsAtEntrance => cell == case.entrance(),
                Mistake::StopsAtClassroom => cell == case.classroom(),
                Mistake::Range(range) => passed == range,
                Mistake::MissesBorder => !size.contains(cell.step(guard.heading)),
                _ => false,
            };
            if stops || case.is_wall(cell) && mistake != Mistake::SeesThroughWalls {
                break;
            }
            forbidden[size.index(cell)] = true;
        }
    }
    forbidden
}

#[derive(Default)]
struct Search {
    steps: Option<Vec<Heading>>,
    searched: usize,
    most_waiting: usize,
}

fn search(case: &Case, deviation: Deviation) -> Search {
    let (size, goal) = (case.size(), case.classroom());
    let mut closed = forbidden_cells(case, deviation);
    closed[size.index(goal)] &= deviation.mistake != Mistake::ClassroomUnchecked;
    if std::mem::replace(&mut closed[size.index(case.entrance())], true)
        && deviation.mistake != Mistake::EntranceUnchecked
    {
        return Search::default();
    }
    let distance = |cell: Cell| cell.row.abs_diff(goal.row) + cell.col.abs_diff(goal.col);
    // Each entry: a cell, the step into it, and the entry before.
    let mut queue = vec![(case.entrance(), Heading::North, 0)];
    let (mut head, mut most_waiting) = (0, 0);
    while head < queue.len() {
        let entry = match deviation.mistake {
            Mistake::RingQueue(room) => head + (queue.len() - 1 - head) / room * room,
            _ => head,
        };
        let cell = queue[entry].0;
        if cell == goal {
            let back = std::iter::successors(Some(entry), |&at| Some(queue[at].2))
                .take_while(|&at| at > 0);
            let steps = back.map(|at| queue[at].1).collect::<Vec<_>>().into_iter().rev().collect();
            return Search { steps: Some(steps), searched: queue.len(), most_waiting };
        }
        for step in PREFERENCE {
            let mut next = cell.step(step);
            if deviation.mistake == Mistake::WrapsAround && next.col == size.cols {
                next = Cell::new(next.row + 1, 0);
            }
            let refused = case.is_wall(next)
                || match deviation.mistake {
                    Mistake::TwelveRows => next.row == 12,
                    Mistake::TwelveColumns => next.col == 12,
                    Mistake::NoDetours => distance(next) > distance(cell),
                    Mistake::Queue(room) => queue.len() == room,
                    _ => false,
                };
            if !refused && !std::mem::replace(&mut closed[size.index(next)], true) {
                queue.push((next, step, entry));
            }
        }
        head += 1;
        most_waiting = most_waiting.max(queue.len() - head);
    }
    Search { steps: None, searched: queue.len(), most_waiting }
}
