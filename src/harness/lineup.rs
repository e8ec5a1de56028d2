//! The solvers of one puzzle: ours, then any that a user registered.

use std::sync::Arc;

use crate::puzzle::{BuiltIn, Puzzle, Rules, Solver};
use crate::simd::Backend;

pub(crate) type MakeSolver<P> = Arc<dyn Fn() -> Box<dyn Solver<P>> + Send + Sync>;

pub(crate) struct Entrant<P> {
    pub name: String,
    pub make: MakeSolver<P>,
    /// Ours must give the reference's very bytes; a user's may give any right answer.
    pub built_in: bool,
}

impl<P: Puzzle> Clone for Entrant<P> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), make: Arc::clone(&self.make), built_in: self.built_in }
    }
}

/// The reference first.
pub(crate) fn built_in<P: Rules>(backend: Backend) -> Vec<Entrant<P>> {
    let entrant = |&(name, make): &BuiltIn<P>| Entrant {
        name: name.to_owned(),
        make: Arc::new(move || make(backend)),
        built_in: true,
    };
    P::SOLVERS.iter().map(entrant).collect()
}

pub(crate) fn solve_all<P: Puzzle>(
    solver: &mut dyn Solver<P>,
    cases: &[P::Case],
) -> Vec<P::Answer> {
    cases.iter().map(|case| solver.solve(case)).collect()
}

pub(crate) fn fits_judge<P: Rules>(case: &P::Case) -> bool {
    P::size(case).longer_side() <= *P::JUDGE_SIDES.end()
}

/// The plainest solver that is quick enough for `case`, to confirm the fastest one's answer.
pub(crate) fn second_opinion<P: Rules>(case: &P::Case) -> P::Answer {
    let (_, make) = P::SOLVERS[usize::from(!fits_judge::<P>(case))];
    make(Backend::default()).solve(case)
}
