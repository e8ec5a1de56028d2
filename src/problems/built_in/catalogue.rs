//! A built-in puzzle's faults behind [`Mutants`].

use super::Faults;
use crate::problems::Case;
use crate::problems::mutants::{Fault, Gauge, MutantId, Mutants};

/// The mutants of the faults, then the narrow ones.
pub(super) struct Catalogue<P: Faults>(Vec<P::Mutant>);

impl<P: Faults> Catalogue<P> {
    pub fn new() -> Self {
        let mut mutants: Vec<P::Mutant> = P::FAULTS.iter().map(|fault| fault.mutant).collect();
        mutants.extend(P::narrow_mutants());
        Self(mutants)
    }
}

impl<P: Faults> Mutants for Catalogue<P> {
    fn faults(&self) -> Vec<Fault<MutantId>> {
        let faults = P::FAULTS.iter().enumerate();
        faults.map(|(id, fault)| Fault::new(fault.name, MutantId(id), fault.description)).collect()
    }

    fn narrow_mutants(&self) -> Vec<MutantId> {
        (P::FAULTS.len()..self.0.len()).map(MutantId).collect()
    }

    fn output(&self, mutant: MutantId, cases: &[Case]) -> Vec<u8> {
        let cases: Vec<&P::Case> = cases.iter().map(Case::content).collect();
        P::faulty_output(self.0[mutant.0], &cases)
    }

    fn gauges(&self, case: &Case) -> Vec<Gauge> {
        P::gauges(case.content())
    }
}
