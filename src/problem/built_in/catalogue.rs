//! A built-in puzzle's faults behind [`Mutants`].

use super::Faults;
use crate::problem::Case;
use crate::problem::extremes::Boundary;
use crate::problem::mutants::{Fault, FaultId, Mutants, Quirk};
use crate::problem::typed::erased;

/// The mutants of the faults, then the narrow ones.
pub(super) struct Catalogue<P: Faults>(Vec<P::Deviation>);

impl<P: Faults> Catalogue<P> {
    pub fn new() -> Self {
        let mut mutants: Vec<P::Deviation> =
            P::FAULTS.iter().map(|fault| fault.deviation).collect();
        mutants.extend(P::narrow_deviations());
        Self(mutants)
    }
}

impl<P: Faults> Mutants for Catalogue<P> {
    fn faults(&self) -> Vec<Fault<FaultId>> {
        let faults = P::FAULTS.iter().enumerate();
        faults.map(|(id, fault)| Fault::new(fault.name, FaultId(id), fault.description)).collect()
    }

    fn narrow_deviations(&self) -> Vec<FaultId> {
        (P::FAULTS.len()..self.0.len()).map(FaultId).collect()
    }

    fn output(&self, deviation: FaultId, cases: &[Case]) -> Vec<u8> {
        let cases: Vec<&P::Case> = cases.iter().map(Case::content).collect();
        P::faulty_output(self.0[deviation.0], &cases)
    }

    fn strongest_tests(&self) -> Vec<&'static [u8]> {
        P::STRONGEST_TESTS.split("---\n").map(str::as_bytes).collect()
    }

    fn quirks(&self) -> Vec<Quirk<Case>> {
        let erase = |Quirk { label, purpose, cases }: Quirk<P::Case>| Quirk {
            label,
            purpose,
            cases: cases.into_iter().map(erased::<P>).collect(),
        };
        P::quirks().into_iter().map(erase).collect()
    }

    fn without_quirks(&self, case: &Case, place: usize) -> Case {
        erased::<P>(P::without_quirks(case.content(), place))
    }

    fn boundaries(&self, case: &Case) -> Vec<Boundary> {
        P::boundaries(case.content())
    }
}
