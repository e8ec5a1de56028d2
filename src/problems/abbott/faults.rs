//! Mistakes that people make in this puzzle, as deviations of one model program.

use std::collections::VecDeque;

use super::signs::{Sign, Signs, Turn};
use super::{Abbott, Case, GRID, MAX_JUDGE_NAME};
use crate::grid::geometry::{Cell, Heading, Route};
use crate::puzzle::{Fault, Faults, Gauge, Limits, Print};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slip {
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
    type Slip = Slip;
    #[rustfmt::skip]
    const FAULTS: &'static [Fault<Slip>] = &[
        Fault::new("visited-by-cell", Slip::VisitedByCell, "marks intersections as visited, whatever the heading"),
        Fault::new("start-is-goal", Slip::StartIsGoal, "takes no step when the start is the goal"),
        Fault::new("start-visited", Slip::StartVisited, "never reaches the start again in its first heading"),
        Fault::new("start-closed", Slip::StartClosed, "never passes through the start again"),
        Fault::new("start-sign-obeyed", Slip::StartSignObeyed, "lets the start's sign choose the first step"),
        Fault::new("first-step-unchecked", Slip::FirstStepUnchecked, "misses a goal that the first step reaches"),
        Fault::new("turns-swapped", Slip::TurnsSwapped, "confuses left and right when travelling south"),
        Fault::new("depth-first", Slip::DepthFirst, "prints the first route found, not a shortest"),
        Fault::new("no-sign-forward", Slip::NoSignMeansForward, "goes straight on where its heading has no sign"),
        Fault::new("goal-needs-sign", Slip::GoalNeedsSign, "only enters intersections that have a sign"),
        Fault::new("two-arrows", Slip::TwoArrows, "keeps two arrows of a group of three"),
        Fault::new("three-groups", Slip::ThreeGroups, "keeps three groups of a sign of four"),
        Fault::new("eight-rows", Slip::EightRows, "has arrays too small for row 9"),
        Fault::new("eight-columns", Slip::EightColumns, "has arrays too small for column 9"),
        Fault::new("queue-256", Slip::Queue(256), "has a queue of 256 states"),
        Fault::new("route-100", Slip::RouteBuffer(100), "has room for a route of 100 points"),
        Fault::new("route-256", Slip::RouteBuffer(256), "counts a route's points in a byte"),
        Fault::new("stale-signs", Slip::StaleSigns, "keeps the last maze's signs where this one has none"),
        Fault::new("stale-visited", Slip::StaleVisited, "does not clear row 9 of its visited marks between mazes"),
        Fault::new("byte-stamp", Slip::ByteStamp, "marks visits with the maze's number, kept in a byte"),
        Fault::new("end-prefix", Slip::EndPrefix, "stops at any name that starts with END"),
        Fault::new("end-any-case", Slip::EndInAnyCase, "stops at a maze named end or End"),
        Fault::new("short-name", Slip::ShortName, "has no room for a name's twentieth character"),
        Fault::new("blank-after-ten", Slip::BlankAfterFullLine, "prints a blank line after a full last line"),
        Fault::new("one-line", Slip::OneLine, "prints the whole route on one line"),
        Fault::new("no-indent", Slip::NoIndent, "does not indent No Solution Possible"),
    ];

    fn faulty_output(slip: Slip, cases: &[Case]) -> Vec<u8> {
        let (mut program, mut out) = (Program::new(slip), Vec::new());
        for case in cases {
            let name = &case.name[..];
            if slip == Slip::EndPrefix && name.starts_with(b"END")
                || slip == Slip::EndInAnyCase && name.eq_ignore_ascii_case(b"END")
            {
                break;
            }
            let answer = program.search(case);
            let points = Self::length(&answer).map_or(0, |steps| steps + 1);
            let mut text = Vec::new();
            Self::write_answer(case, &answer, &mut text);
            let mut body = String::from_utf8_lossy(&text[name.len() + 1..]).into_owned();
            match slip {
                Slip::RouteBuffer(room) if points > room => break,
                Slip::BlankAfterFullLine if points > 0 && points.is_multiple_of(10) => {
                    body.push('\n')
                }
                Slip::OneLine => body = body.replace("\n ", ""),
                Slip::NoIndent if points == 0 => body = body.trim_start().to_owned(),
                _ => {}
            }
            let room = if slip == Slip::ShortName { MAX_JUDGE_NAME - 1 } else { name.len() };
            out.extend([&name[..name.len().min(room)], b"\n", body.as_bytes()].concat());
        }
        out
    }

    fn gauges(case: &Case) -> Vec<Gauge> {
        let mut program = Program::new(Slip::None);
        let (steps, size) = (Self::length(&program.search(case)), Self::size(case));
        let arrows = case.signs.iter().map(|(_, sign)| sign.0.count_ones() as usize).max();
        vec![
            Gauge::new("highest row", size.rows, GRID.rows),
            Gauge::new("highest column", size.cols, GRID.cols),
            Gauge::new("name length", case.name.len(), MAX_JUDGE_NAME),
            Gauge::new("signs in a maze", case.signs.count(), GRID.area()),
            Gauge::new("arrows on a sign", arrows.unwrap_or(0), 12),
            Gauge::new("steps in a route", steps.unwrap_or(0), 280),
            Gauge::new("states searched", program.states, 280),
            Gauge::whether("a maze with no signs", case.signs.count() == 0),
            Gauge::whether("a route of one step", steps == Some(1)),
            Gauge::whether("a round trip", case.start == case.goal && steps.is_some()),
        ]
    }
}

struct Program {
    slip: Slip,
    signs: Signs,
    /// Equal to `stamp` where visited.
    visited: [[u8; 4]; GRID.area()],
    stamp: u8,
    states: usize,
}

impl Program {
    fn new(slip: Slip) -> Self {
        Self {
            slip,
            signs: Signs::NONE,
            visited: [[0; 4]; GRID.area()],
            stamp: u8::from(slip != Slip::ByteStamp),
            states: 0,
        }
    }

    fn load(&mut self, case: &Case) {
        let stale = std::mem::replace(&mut self.signs, case.signs.clone());
        if self.slip == Slip::StaleSigns {
            stale
                .iter()
                .filter(|&(cell, _)| case.signs.at(cell).0 == 0)
                .for_each(|(cell, sign)| self.signs.add(cell, sign));
        }
        match self.slip {
            Slip::ByteStamp => self.stamp = self.stamp.wrapping_add(1),
            Slip::StaleVisited => self.visited[..GRID.area() - GRID.cols].fill([0; 4]),
            _ => self.visited.fill([0; 4]),
        }
        match self.slip {
            Slip::StartVisited => {
                self.visited[GRID.index(case.start)][case.heading as usize] = self.stamp
            }
            Slip::StartClosed if case.start != case.goal => {
                self.visited[GRID.index(case.start)] = [self.stamp; 4]
            }
            _ => {}
        }
    }

    fn allows(&self, sign: Sign, heading: Heading, turn: Turn) -> bool {
        match self.slip {
            Slip::NoSignMeansForward if sign.group(heading) == 0 => turn == Turn::Forward,
            Slip::TwoArrows if sign.group(heading) == 0b111 => turn != Turn::Right,
            Slip::ThreeGroups
                if heading == Heading::West
                    && Heading::ALL.iter().all(|&each| sign.group(each) != 0) =>
            {
                false
            }
            Slip::TurnsSwapped if heading == Heading::South => {
                sign.allows(heading, [Turn::Forward, Turn::Right, Turn::Left][turn as usize])
            }
            _ => sign.allows(heading, turn),
        }
    }

    fn enter(&mut self, cell: Cell, heading: Heading) -> bool {
        let exists = match self.slip {
            Slip::EightRows => cell.row < 8,
            Slip::EightColumns => cell.col < 8,
            Slip::GoalNeedsSign => self.signs.at(cell).0 != 0,
            _ => true,
        };
        let mark = if self.slip == Slip::VisitedByCell { 0 } else { heading as usize };
        exists
            && GRID.contains(cell)
            && std::mem::replace(&mut self.visited[GRID.index(cell)][mark], self.stamp)
                != self.stamp
    }

    fn search(&mut self, case: &Case) -> Option<Route> {
        self.load(case);
        if self.slip == Slip::StartIsGoal && case.start == case.goal {
            return Some(Route::default());
        }
        // Each entry: a cell, the heading into it, and the entry before.
        let mut found: Vec<(Cell, Heading, usize)> = vec![(case.start, case.heading, 0)];
        let mut waiting = VecDeque::from([0]);
        while let Some(index) =
            if self.slip == Slip::DepthFirst { waiting.pop_back() } else { waiting.pop_front() }
        {
            let (cell, heading, _) = found[index];
            self.states = found.len() - 1;
            if cell == case.goal && index > usize::from(self.slip == Slip::FirstStepUnchecked) {
                let back = std::iter::successors(Some(index), |&at| {
                    Some(found[at].2).filter(|&before| before > 0)
                });
                return Some(
                    back.map(|at| found[at].1).collect::<Vec<_>>().into_iter().rev().collect(),
                );
            }
            let sign = self.signs.at(cell);
            let forced =
                index == 0 && !(self.slip == Slip::StartSignObeyed && sign.group(heading) != 0);
            for turn in Turn::ALL {
                let leaving = turn.apply(heading);
                let allowed =
                    if forced { turn == Turn::Forward } else { self.allows(sign, heading, turn) };
                if allowed
                    && self.enter(cell.step(leaving), leaving)
                    && self.slip != Slip::Queue(found.len() - 1)
                {
                    waiting.push_back(found.len());
                    found.push((cell.step(leaving), leaving, index));
                }
            }
        }
        None
    }
}
