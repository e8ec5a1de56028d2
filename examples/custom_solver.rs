//! Puts a solver of your own behind the whole command line:
//!
//! ```text
//! cargo run --release --example custom_solver -- stress --puzzle abbott
//! cargo run --release --example custom_solver -- bench --puzzle abbott
//! cargo run --release --example custom_solver -- solve --solver mine corpus/abbott/sample.in
//! ```

use std::collections::{HashSet, VecDeque};
use std::process::ExitCode;

use mazebench::abbott::{Abbott, Case};
use mazebench::{App, Cell, Heading, Route, Solver};

/// Whatever is worth keeping from one maze to the next lives in the solver.
#[derive(Default)]
struct Mine {
    seen: HashSet<(Cell, Heading)>,
}

impl Solver<Abbott> for Mine {
    fn solve(&mut self, case: &Case) -> Option<Route> {
        self.seen.clear();
        let mut queue = VecDeque::from([(case.start().step(case.heading()), vec![case.heading()])]);
        while let Some((cell, steps)) = queue.pop_front() {
            if cell == case.goal() {
                return Some(steps.into_iter().collect());
            }
            let arriving = steps[steps.len() - 1];
            for leaving in Heading::ALL {
                if case.allows(cell, arriving, leaving) && self.seen.insert((cell, leaving)) {
                    queue.push_back((cell.step(leaving), [&steps[..], &[leaving]].concat()));
                }
            }
        }
        None
    }
}

fn main() -> ExitCode {
    App::new().solver("mine", Mine::default).run()
}
