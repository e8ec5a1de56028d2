//! A grid with one shortest program, over the cells that any shortest program crosses.

use std::collections::VecDeque;

use super::{Case, Programs, Robot};
use crate::grid::geometry::{Cell, Heading};
use crate::problem::Flaw;
use crate::problem::built_in::Draw;
use crate::problem::scene::{Ground, Piece, Role, Scene};
use crate::text::counted;

type State = (Cell, Heading);

/// Commands spelled out in a caption before it is cut short.
const MAX_SPELLED: usize = 24;

/// The commands left to give from each state.
struct Remaining<'a> {
    case: &'a Case,
    commands: Vec<u32>,
}

impl<'a> Remaining<'a> {
    fn new(case: &'a Case) -> Self {
        let mut this = Self { case, commands: vec![u32::MAX; case.size().area() * 4] };
        let mut queue =
            VecDeque::from(Heading::ALL.map(|heading| ((case.destination(), heading), 0)));
        queue.iter().for_each(|&(state, _)| this.commands[index(case, state)] = 0);
        while let Some((state, commands)) = queue.pop_front() {
            for earlier in neighbours(case, state, state.1.back()) {
                if this.commands[index(case, earlier)] == u32::MAX {
                    this.commands[index(case, earlier)] = commands + 1;
                    queue.push_back((earlier, commands + 1));
                }
            }
        }
        this
    }

    /// The states that shortest programs go to from `state`.
    fn onward(&self, state: State) -> impl Iterator<Item = State> {
        let left = |state: State| u64::from(self.commands[index(self.case, state)]);
        neighbours(self.case, state, state.1).filter(move |&next| left(next) + 1 == left(state))
    }
}

fn index(case: &Case, (cell, heading): State) -> usize {
    case.size().index(cell) * 4 + heading as usize
}

/// The states one move along `travel`, or one turn, away.
fn neighbours(case: &Case, (cell, heading): State, travel: Heading) -> impl Iterator<Item = State> {
    let moves =
        cell.ray(travel).take_while(|&stop| case.is_free(stop)).map(move |stop| (stop, heading));
    moves.chain([(cell, heading.left()), (cell, heading.right())])
}

/// The cells that a command enters.
fn crossed((from, heading): State, to: Cell) -> impl Iterator<Item = Cell> {
    from.ray(heading).take(from.row.abs_diff(to.row) + from.col.abs_diff(to.col))
}

impl Draw for Robot {
    fn draw(case: &Case, answer: &Option<Programs>, _: Option<&Flaw>) -> Scene {
        let (size, start, remaining) =
            (case.size(), (case.start(), case.heading), Remaining::new(case));
        let mut ground: Vec<Ground> = size
            .cells()
            .map(|cell| if case.is_free(cell) { Ground::Floor } else { Ground::Wall })
            .collect();
        let (mut waiting, mut seen) = (vec![start], vec![false; size.area() * 4]);
        while let Some(state) = waiting.pop() {
            for next in remaining.onward(state) {
                crossed(state, next.0)
                    .chain([state.0])
                    .for_each(|cell| ground[size.index(cell)] = Ground::Useful);
                waiting.extend(
                    (!std::mem::replace(&mut seen[index(case, next)], true)).then_some(next),
                );
            }
        }

        let (mut route, mut commands, mut state) = (vec![case.start()], Vec::new(), start);
        while let Some(next) = remaining.onward(state).next() {
            route.extend(crossed(state, next.0));
            commands.push(match crossed(state, next.0).count() {
                0 if next.1 == state.1.left() => "left".to_owned(),
                0 => "right".to_owned(),
                cells => format!("forward {cells}"),
            });
            state = next;
        }
        if commands.len() > MAX_SPELLED {
            commands.splice(MAX_SPELLED.., ["…".to_owned()]);
        }
        let captions = match answer {
            Some(Programs { length, count }) => vec![
                format!(
                    "{} of {} (modulo 1,000,000).",
                    counted(count, "shortest sequence"),
                    counted(length, "command")
                ),
                format!("One is: {}.", commands.join(", ")),
            ],
            None => vec!["X cannot be reached.".to_owned()],
        };
        let pieces = vec![
            Piece {
                cell: case.start(),
                role: Role::Start,
                label: char::from(case.heading.letter()),
                heading: Some(case.heading),
            },
            Piece { cell: case.destination(), role: Role::Goal, label: 'X', heading: None },
        ];
        Scene {
            title: format!("{size} grid"),
            size,
            ground: Some(ground),
            pieces,
            route,
            misstep: None,
            captions,
            ..Scene::default()
        }
    }
}
