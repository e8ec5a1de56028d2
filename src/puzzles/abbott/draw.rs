//! A maze as a street map with arrows.

use super::{Abbott, Case, GRID};
use crate::grid::geometry::{Route, Size};
use crate::problem::built_in::Draw;
use crate::problem::scene::{Arrow, Piece, Role, Scene};
use crate::problem::{Flaw, Puzzle};
use crate::text::{counted, printable};

impl Draw for Abbott {
    fn draw(case: &Case, answer: &Option<Route>, flaw: Option<&Flaw>) -> Scene {
        let walk = flaw.map(|flaw| &flaw.walked).or(answer.as_ref());
        let route: Vec<_> = walk.into_iter().flat_map(|route| route.cells(case.start)).collect();
        let misstep = flaw.and_then(|flaw| flaw.misstep);
        // A route may step beyond every coordinate that the file names.
        let beyond = route.iter().copied().chain(misstep).filter(|&cell| GRID.contains(cell));
        let size = beyond.fold(Self::size(case), |size, cell| {
            Size::new(size.rows.max(cell.row + 1), size.cols.max(cell.col + 1))
        });
        let arrows = case.signs.iter().flat_map(|(cell, sign)| {
            sign.arrows().map(move |(arriving, turn)| Arrow {
                cell,
                arriving,
                leaving: turn.apply(arriving),
            })
        });
        let summary = match Self::length(answer) {
            Some(steps) => format!("A shortest route takes {}.", counted(steps, "step")),
            None => "No solution is possible.".to_owned(),
        };
        Scene {
            title: printable(&case.name),
            size,
            ground: None,
            arrows: arrows.collect(),
            pieces: vec![
                Piece {
                    cell: case.start,
                    role: Role::Start,
                    label: 'S',
                    heading: Some(case.heading),
                },
                Piece { cell: case.goal, role: Role::Goal, label: 'G', heading: None },
            ],
            route,
            misstep,
            captions: vec![format!(
                "From {} heading {} to {}. {summary}",
                case.start,
                case.heading.name(),
                case.goal
            )],
            ..Scene::default()
        }
    }
}
