//! Abbott's Revenge, with the `pathfinding` crate as a peer.

mod common;

use criterion::Criterion;
use mazebench::abbott::{Abbott, Case};
use mazebench::{Cell, Heading};

fn peer(case: &Case) -> Option<Vec<(Cell, Heading)>> {
    let successors = |&(cell, arriving): &(Cell, Heading)| {
        let allowed =
            Heading::ALL.into_iter().filter(move |&leaving| case.allows(cell, arriving, leaving));
        allowed.map(move |leaving| (cell.step(leaving), leaving))
    };
    let first = (case.start().step(case.heading()), case.heading());
    pathfinding::prelude::bfs(&first, successors, |state| state.0 == case.goal())
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    common::benchmark::<Abbott, _>(&mut criterion, 4096, peer, |states, ours| {
        states.map(|states| states.len()) == ours.map(|route| route.steps().len())
    });
}
