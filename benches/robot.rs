//! Robot Navigation, with the `pathfinding` crate as a peer. The peer finds one shortest program
//! and does not count them, so it has the easier job.

mod common;

use criterion::Criterion;
use mazebench::robot::{Case, Robot};
use mazebench::{Cell, Heading};

fn peer(case: &Case) -> Option<Vec<(Cell, Heading)>> {
    let successors = |&(cell, heading): &(Cell, Heading)| {
        let ahead =
            std::iter::successors(Some(cell.step(heading)), move |cell| Some(cell.step(heading)));
        let moves = ahead.take_while(|&stop| case.is_free(stop)).map(move |stop| (stop, heading));
        moves.chain([(cell, heading.left()), (cell, heading.right())])
    };
    pathfinding::prelude::bfs(&(case.start(), case.heading()), successors, |state| {
        state.0 == case.destination()
    })
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    common::benchmark::<Robot, _>(&mut criterion, 300, peer, |states, ours| {
        states.map(|states| states.len() - 1) == ours.map(|programs| programs.length as usize)
    });
}
