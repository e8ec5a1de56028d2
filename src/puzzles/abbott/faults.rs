//! Mistakes that people make in this puzzle, as deviations of one model program.

use std::collections::VecDeque;

use super::generate::CONFUSING_NAMES;
use super::signs::{Sign, Signs, Turn};
use super::{Abbott, Case, GRID, MAX_JUDGE_NAME};
use crate::grid::geometry::{Cell, Heading, Route};
use crate::problem::Puzzle;
use crate::problem::built_in::Faults;
use crate::problem::coverage::Boundary;
use crate::problem::coverage::{Fault, SpecialFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deviation {
    None,
    VisitedByCell,
    StartIsGoal,
    StartVisited,
    StartClosed,
    StartSignObeyed,
    FirstStepUnchecked,
    TurnsSwapped,
    DepthFirst,
    NoSignMeansForward,
    GoalNeedsSign,
    TwoArrows,
    ThreeGroups,
    EightRows,
    EightColumns,
    Queue(usize),
    RouteBuffer(usize),
    StaleSigns,
    StaleVisited,
    ByteStamp,
    EndPrefix,
    EndInAnyCase,
    ShortName,
    BlankAfterFullLine,
    OneLine,
    NoIndent,
}

impl Faults for Abbott {
    type Deviation = Deviation;
    #[rustfmt::skip]
    const FAULTS: &'static [Fault<Deviation>] = &[
        Fault::new("visited-by-cell", Deviation::VisitedByCell, "marks intersections as visited, whatever the heading"),
        Fault::new("start-is-goal", Deviation::StartIsGoal, "takes no step when the start is the goal"),
        Fault::new("start-visited", Deviation::StartVisited, "never reaches the start again in its first heading"),
        Fault::new("start-closed", Deviation::StartClosed, "never passes through the start again"),
        Fault::new("start-sign-obeyed", Deviation::StartSignObeyed, "lets the start's sign choose the first step"),
        Fault::new("first-step-unchecked", Deviation::FirstStepUnchecked, "misses a goal that the first step reaches"),
        Fault::new("turns-swapped", Deviation::TurnsSwapped, "confuses left and right when travelling south"),
        Fault::new("depth-first", Deviation::DepthFirst, "prints the first route found, not a shortest"),
        Fault::new("no-sign-forward", Deviation::NoSignMeansForward, "goes straight on where its heading has no sign"),
        Fault::new("goal-needs-sign", Deviation::GoalNeedsSign, "only enters intersections that have a sign"),
        Fault::new("two-arrows", Deviation::TwoArrows, "keeps two arrows of a group of three"),
        Fault::new("three-groups", Deviation::ThreeGroups, "keeps three groups of a sign of four"),
        Fault::new("eight-rows", Deviation::EightRows, "has arrays too small for row 9"),
        Fault::new("eight-columns", Deviation::EightColumns, "has arrays too small for column 9"),
        Fault::new("queue-256", Deviation::Queue(256), "has a queue of 256 states"),
        Fault::new("route-100", Deviation::RouteBuffer(100), "has room for a route of 100 points"),
        Fault::new("route-256", Deviation::RouteBuffer(256), "counts a route's points in a byte"),
        Fault::new("stale-signs", Deviation::StaleSigns, "keeps the last maze's signs where this one has none"),
        Fault::new("stale-visited", Deviation::StaleVisited, "does not clear row 9 of its visited marks between mazes"),
        Fault::new("byte-stamp", Deviation::ByteStamp, "marks visits with the maze's number, kept in a byte"),
        Fault::new("end-prefix", Deviation::EndPrefix, "stops at any name that starts with END"),
        Fault::new("end-any-case", Deviation::EndInAnyCase, "stops at a maze named end or End"),
        Fault::new("short-name", Deviation::ShortName, "has no room for a name's twentieth character"),
        Fault::new("blank-after-ten", Deviation::BlankAfterFullLine, "prints a blank line after a full last line"),
        Fault::new("one-line", Deviation::OneLine, "prints the whole route on one line"),
        Fault::new("no-indent", Deviation::NoIndent, "does not indent No Solution Possible"),
    ];

    const STRONGEST_TESTS: &'static str = include_str!("strongest_tests.txt");

    fn faulty_output(deviation: Deviation, cases: &[&Case]) -> Vec<u8> {
        let (mut program, mut out) = (Program::new(deviation), Vec::new());
        for case in cases {
            let name = &case.name[..];
            if deviation == Deviation::EndPrefix && name.starts_with(b"END")
                || deviation == Deviation::EndInAnyCase && name.eq_ignore_ascii_case(b"END")
            {
                break;
            }
            let answer = program.search(case);
            let points = Self::length(&answer).map_or(0, |steps| steps + 1);
            let mut text = Vec::new();
            Self::write_answer(case, &answer, &mut text);
            let mut body = String::from_utf8_lossy(&text[name.len() + 1..]).into_owned();
            match deviation {
                Deviation::RouteBuffer(room) if points > room => break,
                Deviation::BlankAfterFullLine if points > 0 && points.is_multiple_of(10) => {
                    body.push('\n')
                }
                Deviation::OneLine => body = body.replace("\n ", ""),
                Deviation::NoIndent if points == 0 => body = body.trim_start().to_owned(),
                _ => {}
            }
            let room =
                if deviation == Deviation::ShortName { MAX_JUDGE_NAME - 1 } else { name.len() };
            out.extend([&name[..name.len().min(room)], b"\n", body.as_bytes()].concat());
        }
        out
    }

    fn quirks() -> Vec<SpecialFile<Case>> {
        let sample = Self::parse(Self::SAMPLE).expect("the sample parses");
        let named = |names: &[&str]| {
            let mazes = names.iter().zip(sample.iter().cycle());
            mazes.map(|(&name, maze)| Case { name: name.into(), ..maze.clone() }).collect()
        };
        let longest = ["N", "0"].map(|letter| letter.repeat(MAX_JUDGE_NAME));
        vec![
            SpecialFile {
                label: "odd-names",
                purpose: "legal names that look like END, a number or a sign",
                cases: named(&CONFUSING_NAMES),
            },
            SpecialFile {
                label: "long-names",
                purpose: "names of the greatest length",
                cases: named(&[&longest[0], &longest[1], "Short"]),
            },
        ]
    }

    fn without_quirks(case: &Case, place: usize) -> Case {
        Case { name: format!("Maze{}", place + 1).into(), ..case.clone() }
    }

    fn boundaries(case: &Case) -> Vec<Boundary> {
        let mut program = Program::new(Deviation::None);
        let (steps, size) = (Self::length(&program.search(case)), Self::size(case));
        let arrows = case.signs.iter().map(|(_, sign)| sign.0.count_ones() as usize).max();
        vec![
            Boundary::new("highest row", size.rows, GRID.rows),
            Boundary::new("highest column", size.cols, GRID.cols),
            Boundary::new("name length", case.name.len(), MAX_JUDGE_NAME),
            Boundary::new("signs in a maze", case.signs.count(), GRID.area()),
            Boundary::new("arrows on a sign", arrows.unwrap_or(0), 12),
            Boundary::new("steps in a route", steps.unwrap_or(0), 280),
            Boundary::new("states searched", program.states, 280),
            Boundary::whether("a maze with no signs", case.signs.count() == 0),
            Boundary::whether("a route of one step", steps == Some(1)),
            Boundary::whether("a round trip", case.start == case.goal && steps.is_some()),
        ]
    }
}

struct Program {
    deviation: Deviation,
    signs: Signs,
    /// Equal to `stamp` where visited.
    visited: [[u8; 4]; GRID.area()],
    stamp: u8,
    states: usize,
}

impl Program {
    fn new(deviation: Deviation) -> Self {
        Self {
            deviation,
            signs: Signs::NONE,
            visited: [[0; 4]; GRID.area()],
            stamp: u8::from(deviation != Deviation::ByteStamp),
            states: 0,
        }
    }

    fn load(&mut self, case: &Case) {
        let stale = std::mem::replace(&mut self.signs, case.signs.clone());
        if self.deviation == Deviation::StaleSigns {
            stale
                .iter()
                .filter(|&(cell, _)| case.signs.at(cell).0 == 0)
                .for_each(|(cell, sign)| self.signs.add(cell, sign));
        }
        match self.deviation {
            Deviation::ByteStamp => self.stamp = self.stamp.wrapping_add(1),
            Deviation::StaleVisited => self.visited[..GRID.area() - GRID.cols].fill([0; 4]),
            _ => self.visited.fill([0; 4]),
        }
        match self.deviation {
            Deviation::StartVisited => {
                self.visited[GRID.index(case.start)][case.heading as usize] = self.stamp
            }
            Deviation::StartClosed if case.start != case.goal => {
                self.visited[GRID.index(case.start)] = [self.stamp; 4]
            }
            _ => {}
        }
    }

    fn allows(&self, sign: Sign, heading: Heading, turn: Turn) -> bool {
        match self.deviation {
            Deviation::NoSignMeansForward if sign.group(heading) == 0 => turn == Turn::Forward,
            Deviation::TwoArrows if sign.group(heading) == 0b111 => turn != Turn::Right,
            Deviation::ThreeGroups
                if heading == Heading::West
                    && Heading::ALL.iter().all(|&each| sign.group(each) != 0) =>
            {
                false
            }
            Deviation::TurnsSwapped if heading == Heading::South => {
                sign.allows(heading, [Turn::Forward, Turn::Right, Turn::Left][turn as usize])
            }
            _ => sign.allows(heading, turn),
        }
    }

    fn enter(&mut self, cell: Cell, heading: Heading) -> bool {
        let exists = match self.deviation {
            Deviation::EightRows => cell.row < 8,
            Deviation::EightColumns => cell.col < 8,
            Deviation::GoalNeedsSign => self.signs.at(cell).0 != 0,
            _ => true,
        };
        let mark = if self.deviation == Deviation::VisitedByCell { 0 } else { heading as usize };
        exists
            && GRID.contains(cell)
            && std::mem::replace(&mut self.visited[GRID.index(cell)][mark], self.stamp)
                != self.stamp
    }

    fn search(&mut self, case: &Case) -> Option<Route> {
        self.load(case);
        if self.deviation == Deviation::StartIsGoal && case.start == case.goal {
            return Some(Route::default());
        }
        // Each entry: a cell, the heading into it, and the entry before.
        let mut found: Vec<(Cell, Heading, usize)> = vec![(case.start, case.heading, 0)];
        let mut waiting = VecDeque::from([0]);
        while let Some(index) = if self.deviation == Deviation::DepthFirst {
            waiting.pop_back()
        } else {
            waiting.pop_front()
        } {
            let (cell, heading, _) = found[index];
            self.states = found.len() - 1;
            if cell == case.goal
                && index > usize::from(self.deviation == Deviation::FirstStepUnchecked)
            {
                let back = std::iter::successors(Some(index), |&at| {
                    Some(found[at].2).filter(|&before| before > 0)
                });
                return Some(
                    back.map(|at| found[at].1).collect::<Vec<_>>().into_iter().rev().collect(),
                );
            }
            let sign = self.signs.at(cell);
            let forced = index == 0
                && !(self.deviation == Deviation::StartSignObeyed && sign.group(heading) != 0);
            for turn in Turn::ALL {
                let leaving = turn.apply(heading);
                let allowed =
                    if forced { turn == Turn::Forward } else { self.allows(sign, heading, turn) };
                if allowed
                    && self.enter(cell.step(leaving), leaving)
                    && self.deviation != Deviation::Queue(found.len() - 1)
                {
                    waiting.push_back(found.len());
                    found.push((cell.step(leaving), leaving, index));
                }
            }
        }
        None
    }
}
