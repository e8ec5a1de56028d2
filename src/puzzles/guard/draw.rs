//! A school with its guards' sight lines.

use super::{Case, Guard};
use crate::grid::geometry::Route;
use crate::problem::built_in::Draw;
use crate::problem::scene::{Ground, Piece, Role, Scene};
use crate::problem::{Flaw, Puzzle};
use crate::text::counted;

impl Draw for Guard {
    fn draw(case: &Case, answer: &Option<Route>, flaw: Option<&Flaw>) -> Scene {
        let size = case.size();
        let mut ground: Vec<Ground> = size
            .cells()
            .map(|cell| if case.is_wall(cell) { Ground::Wall } else { Ground::Floor })
            .collect();
        let mut pieces = vec![
            Piece { cell: case.entrance(), role: Role::Start, label: 'E', heading: None },
            Piece { cell: case.classroom(), role: Role::Goal, label: 'C', heading: None },
        ];
        for guard in &case.guards {
            case.sight(guard)
                .for_each(|cell| ground[size.index(cell)] = Ground::Watched(guard.heading));
            let label = char::from(b'0' + guard.number);
            pieces.push(Piece {
                cell: guard.cell,
                role: Role::Watcher,
                label,
                heading: Some(guard.heading),
            });
        }
        let walk = flaw.map(|flaw| &flaw.walked).or(answer.as_ref());
        let caption = match Self::length(answer) {
            Some(steps) => format!("A route of {} leads from E to C.", counted(steps, "step")),
            None => "No route leads from E to C.".to_owned(),
        };
        Scene {
            title: format!("{size} grid with {}", counted(case.guards.len(), "guard")),
            size,
            ground: Some(ground),
            pieces,
            route: walk.into_iter().flat_map(|route| route.cells(case.entrance())).collect(),
            misstep: flaw.and_then(|flaw| flaw.misstep),
            captions: vec![caption],
            ..Scene::default()
        }
    }
}
