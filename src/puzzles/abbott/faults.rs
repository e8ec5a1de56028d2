//! Mistakes that people make in this puzzle, as deviations of one model program.

use std::collections::VecDeque;

use super::generate::CONFUSING_NAMES;
use super::signs::{Sign, Signs, Turn};
use super::{Abbott, Case, GRID, MAX_JUDGE_NAME};
use crate::grid::geometry::{Cell, Heading, Route};
use crate::problem::Puzzle;
use crate::problem::built_in::Faults;
use crate::problem::extremes::Gauge;
use crate::problem::mutants::{Fault, Quirk};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mutant {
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
    type Mutant = Mutant;
    #[rustfmt::skip]
    const FAULTS: &'static [Fault<Mutant>] = &[
        Fault::new("visited-by-cell", Mutant::VisitedByCell, "marks intersections as visited, whatever the heading"),
        Fault::new("start-is-goal", Mutant::StartIsGoal, "takes no step when the start is the goal"),
        Fault::new("start-visited", Mutant::StartVisited, "never reaches the start again in its first heading"),
        Fault::new("start-closed", Mutant::StartClosed, "never passes through the start again"),
        Fault::new("start-sign-obeyed", Mutant::StartSignObeyed, "lets the start's sign choose the first step"),
        Fault::new("first-step-unchecked", Mutant::FirstStepUnchecked, "misses a goal that the first step reaches"),
        Fault::new("turns-swapped", Mutant::TurnsSwapped, "confuses left and right when travelling south"),
        Fault::new("depth-first", Mutant::DepthFirst, "prints the first route found, not a shortest"),
        Fault::new("no-sign-forward", Mutant::NoSignMeansForward, "goes straight on where its heading has no sign"),
        Fault::new("goal-needs-sign", Mutant::GoalNeedsSign, "only enters intersections that have a sign"),
        Fault::new("two-arrows", Mutant::TwoArrows, "keeps two arrows of a group of three"),
        Fault::new("three-groups", Mutant::ThreeGroups, "keeps three groups of a sign of four"),
        Fault::new("eight-rows", Mutant::EightRows, "has arrays too small for row 9"),
        Fault::new("eight-columns", Mutant::EightColumns, "has arrays too small for column 9"),
        Fault::new("queue-256", Mutant::Queue(256), "has a queue of 256 states"),
        Fault::new("route-100", Mutant::RouteBuffer(100), "has room for a route of 100 points"),
        Fault::new("route-256", Mutant::RouteBuffer(256), "counts a route's points in a byte"),
        Fault::new("stale-signs", Mutant::StaleSigns, "keeps the last maze's signs where this one has none"),
        Fault::new("stale-visited", Mutant::StaleVisited, "does not clear row 9 of its visited marks between mazes"),
        Fault::new("byte-stamp", Mutant::ByteStamp, "marks visits with the maze's number, kept in a byte"),
        Fault::new("end-prefix", Mutant::EndPrefix, "stops at any name that starts with END"),
        Fault::new("end-any-case", Mutant::EndInAnyCase, "stops at a maze named end or End"),
        Fault::new("short-name", Mutant::ShortName, "has no room for a name's twentieth character"),
        Fault::new("blank-after-ten", Mutant::BlankAfterFullLine, "prints a blank line after a full last line"),
        Fault::new("one-line", Mutant::OneLine, "prints the whole route on one line"),
        Fault::new("no-indent", Mutant::NoIndent, "does not indent No Solution Possible"),
    ];

    const STRONGEST_TESTS: &'static str = include_str!("strongest_tests.txt");

    fn faulty_output(mutant: Mutant, cases: &[&Case]) -> Vec<u8> {
        let (mut program, mut out) = (Program::new(mutant), Vec::new());
        for case in cases {
            let name = &case.name[..];
            if mutant == Mutant::EndPrefix && name.starts_with(b"END")
                || mutant == Mutant::EndInAnyCase && name.eq_ignore_ascii_case(b"END")
            {
                break;
            }
            let answer = program.search(case);
            let points = Self::length(&answer).map_or(0, |steps| steps + 1);
            let mut text = Vec::new();
            Self::write_answer(case, &answer, &mut text);
            let mut body = String::from_utf8_lossy(&text[name.len() + 1..]).into_owned();
            match mutant {
                Mutant::RouteBuffer(room) if points > room => break,
                Mutant::BlankAfterFullLine if points > 0 && points.is_multiple_of(10) => {
                    body.push('\n')
                }
                Mutant::OneLine => body = body.replace("\n ", ""),
                Mutant::NoIndent if points == 0 => body = body.trim_start().to_owned(),
                _ => {}
            }
            let room = if mutant == Mutant::ShortName { MAX_JUDGE_NAME - 1 } else { name.len() };
            out.extend([&name[..name.len().min(room)], b"\n", body.as_bytes()].concat());
        }
        out
    }

    fn quirks() -> Vec<Quirk<Case>> {
        let sample = Self::parse(Self::SAMPLE).expect("the sample parses");
        let named = |names: &[&str]| {
            let mazes = names.iter().zip(sample.iter().cycle());
            mazes.map(|(&name, maze)| Case { name: name.into(), ..maze.clone() }).collect()
        };
        let longest = ["N", "0"].map(|letter| letter.repeat(MAX_JUDGE_NAME));
        vec![
            Quirk {
                label: "odd-names",
                purpose: "legal names that look like END, a number or a sign",
                cases: named(&CONFUSING_NAMES),
            },
            Quirk {
                label: "long-names",
                purpose: "names of the greatest length",
                cases: named(&[&longest[0], &longest[1], "Short"]),
            },
        ]
    }

    fn without_quirks(case: &Case, place: usize) -> Case {
        Case { name: format!("Maze{}", place + 1).into(), ..case.clone() }
    }

    fn gauges(case: &Case) -> Vec<Gauge> {
        let mut program = Program::new(Mutant::None);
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
    mutant: Mutant,
    signs: Signs,
    /// Equal to `stamp` where visited.
    visited: [[u8; 4]; GRID.area()],
    stamp: u8,
    states: usize,
}

impl Program {
    fn new(mutant: Mutant) -> Self {
        Self {
            mutant,
            signs: Signs::NONE,
            visited: [[0; 4]; GRID.area()],
            stamp: u8::from(mutant != Mutant::ByteStamp),
            states: 0,
        }
    }

    fn load(&mut self, case: &Case) {
        let stale = std::mem::replace(&mut self.signs, case.signs.clone());
        if self.mutant == Mutant::StaleSigns {
            stale
                .iter()
                .filter(|&(cell, _)| case.signs.at(cell).0 == 0)
                .for_each(|(cell, sign)| self.signs.add(cell, sign));
        }
        match self.mutant {
            Mutant::ByteStamp => self.stamp = self.stamp.wrapping_add(1),
            Mutant::StaleVisited => self.visited[..GRID.area() - GRID.cols].fill([0; 4]),
            _ => self.visited.fill([0; 4]),
        }
        match self.mutant {
            Mutant::StartVisited => {
                self.visited[GRID.index(case.start)][case.heading as usize] = self.stamp
            }
            Mutant::StartClosed if case.start != case.goal => {
                self.visited[GRID.index(case.start)] = [self.stamp; 4]
            }
            _ => {}
        }
    }

    fn allows(&self, sign: Sign, heading: Heading, turn: Turn) -> bool {
        match self.mutant {
            Mutant::NoSignMeansForward if sign.group(heading) == 0 => turn == Turn::Forward,
            Mutant::TwoArrows if sign.group(heading) == 0b111 => turn != Turn::Right,
            Mutant::ThreeGroups
                if heading == Heading::West
                    && Heading::ALL.iter().all(|&each| sign.group(each) != 0) =>
            {
                false
            }
            Mutant::TurnsSwapped if heading == Heading::South => {
                sign.allows(heading, [Turn::Forward, Turn::Right, Turn::Left][turn as usize])
            }
            _ => sign.allows(heading, turn),
        }
    }

    fn enter(&mut self, cell: Cell, heading: Heading) -> bool {
        let exists = match self.mutant {
            Mutant::EightRows => cell.row < 8,
            Mutant::EightColumns => cell.col < 8,
            Mutant::GoalNeedsSign => self.signs.at(cell).0 != 0,
            _ => true,
        };
        let mark = if self.mutant == Mutant::VisitedByCell { 0 } else { heading as usize };
        exists
            && GRID.contains(cell)
            && std::mem::replace(&mut self.visited[GRID.index(cell)][mark], self.stamp)
                != self.stamp
    }

    fn search(&mut self, case: &Case) -> Option<Route> {
        self.load(case);
        if self.mutant == Mutant::StartIsGoal && case.start == case.goal {
            return Some(Route::default());
        }
        // Each entry: a cell, the heading into it, and the entry before.
        let mut found: Vec<(Cell, Heading, usize)> = vec![(case.start, case.heading, 0)];
        let mut waiting = VecDeque::from([0]);
        while let Some(index) =
            if self.mutant == Mutant::DepthFirst { waiting.pop_back() } else { waiting.pop_front() }
        {
            let (cell, heading, _) = found[index];
            self.states = found.len() - 1;
            if cell == case.goal && index > usize::from(self.mutant == Mutant::FirstStepUnchecked) {
                let back = std::iter::successors(Some(index), |&at| {
                    Some(found[at].2).filter(|&before| before > 0)
                });
                return Some(
                    back.map(|at| found[at].1).collect::<Vec<_>>().into_iter().rev().collect(),
                );
            }
            let sign = self.signs.at(cell);
            let forced =
                index == 0 && !(self.mutant == Mutant::StartSignObeyed && sign.group(heading) != 0);
            for turn in Turn::ALL {
                let leaving = turn.apply(heading);
                let allowed =
                    if forced { turn == Turn::Forward } else { self.allows(sign, heading, turn) };
                if allowed
                    && self.enter(cell.step(leaving), leaving)
                    && self.mutant != Mutant::Queue(found.len() - 1)
                {
                    waiting.push_back(found.len());
                    found.push((cell.step(leaving), leaving, index));
                }
            }
        }
        None
    }
}
