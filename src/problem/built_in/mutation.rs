//! Gives a built-in puzzle's [`Mutate`] to the harness.

use std::marker::PhantomData;

use super::Mutate;
use crate::grid::rng::Rng;
use crate::grid::strokes::Stroke;
use crate::problem::Case;
use crate::problem::editing::Mutation;
use crate::problem::typed::erased;

pub(super) struct TypedMutation<P>(pub PhantomData<fn() -> P>);

impl<P: Mutate> Mutation for TypedMutation<P> {
    fn repainted(&self, case: &Case, stroke: &Stroke, _: &mut Rng) -> Option<Case> {
        Some(erased::<P>(P::repainted(case.content(), stroke)))
    }

    fn nudged(&self, case: &Case, rng: &mut Rng) -> Option<Case> {
        P::nudged(case.content(), rng).map(erased::<P>)
    }
}
