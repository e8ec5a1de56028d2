//! The hall monitors, with the `pathfinding` crate as a peer.

mod common;

use criterion::Criterion;
use mazebench::guard::{Case, Guard};
use mazebench::{Cell, Heading};

fn peer(case: &Case) -> Option<Vec<Cell>> {
    let index = |cell: Cell| cell.row * case.size().cols + cell.col;
    let mut watched = vec![false; case.size().rows * case.size().cols];
    for guard in case.guards() {
        let sight = std::iter::successors(Some(guard.cell), |cell| Some(cell.step(guard.heading)));
        sight.take_while(|&cell| !case.is_wall(cell)).for_each(|cell| watched[index(cell)] = true);
    }
    let is_allowed = |cell: &Cell| !case.is_wall(*cell) && !watched[index(*cell)];
    let successors =
        |cell: &Cell| Heading::ALL.map(|heading| cell.step(heading)).into_iter().filter(is_allowed);
    pathfinding::prelude::bfs(&Some(case.entrance()).filter(is_allowed)?, successors, |&cell| {
        cell == case.classroom()
    })
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    common::benchmark::<Guard, _>(&mut criterion, 4096, peer, |cells, ours| {
        cells.map(|cells| cells.len() - 1) == ours.map(|route| route.steps().len())
    });
}
