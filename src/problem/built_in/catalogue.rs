//! A built-in puzzle's faults, boundaries and hard cases, behind [`Coverage`].

use super::BuiltIn;
use crate::grid::geometry::Size;
use crate::grid::rng::Rng;
use crate::problem::coverage::{Boundary, Coverage, Fault, FaultId, SpecialFile};
use crate::problem::file::FileLimits;
use crate::problem::generation::{FamilyInfo, Generator, Options};
use crate::problem::mix::{Blueprint, FIRST_QUIET, Mix};
use crate::problem::size_limits::SizeLimits;
use crate::problem::typed::erased;
use crate::problem::{Case, Scale};

pub(super) struct Catalogue<P: BuiltIn> {
    blueprint: Blueprint,
    /// Those of the faults come first, and then the narrow ones.
    deviations: std::sync::OnceLock<Vec<P::Deviation>>,
}

impl<P: BuiltIn> Catalogue<P> {
    pub fn new(blueprint: Blueprint) -> Self {
        Self { blueprint, deviations: Default::default() }
    }

    fn deviations(&self) -> &[P::Deviation] {
        let of_faults = P::FAULTS.iter().map(|fault| fault.deviation);
        self.deviations.get_or_init(|| of_faults.chain(P::narrow_deviations()).collect())
    }

    /// Takes cases from a quiet stretch of the mix, in which a one-byte case number wraps round.
    fn quiet_stretch(&self, seed: u64) -> Option<SpecialFile<Case>> {
        let mix = Mix::new(&self.blueprint, &Options { seed, ..Options::default() }).ok()?;
        let indices = (FIRST_QUIET..).take(FileLimits::USUAL.cases);
        self.blueprint.holds_many.then(|| SpecialFile {
            label: "mixed",
            purpose: "a few large cases, with hundreds of small ones between them",
            cases: indices.map(|index| mix.case(index)).collect(),
        })
    }
}

impl<P: BuiltIn> Coverage for Catalogue<P> {
    fn boundaries(&self, file: &[Case]) -> Vec<Boundary> {
        let of_each = file.iter().map(|case| P::boundaries(case.content()));
        of_each.reduce(Boundary::highest).unwrap_or_else(|| {
            let sample = super::parse::<P>(P::SAMPLE).expect("the sample parses");
            let unreached = |boundary: Boundary| Boundary { value: 0, ..boundary };
            P::boundaries(&sample[0]).into_iter().map(unreached).collect()
        })
    }

    fn hard_families(&self) -> Vec<&'static str> {
        let is_hard = |family: &&FamilyInfo| family.scale != Scale::Exhaustive;
        self.blueprint.families.iter().filter(is_hard).map(|family| family.name).collect()
    }

    fn hard_case(
        &self,
        index: usize,
        attempt: usize,
        _: SizeLimits,
        rng: &mut Rng,
    ) -> Option<Case> {
        let options = Options {
            seed: rng.bits(),
            family: Some((*self.hard_families().get(index)?).to_owned()),
            size: Some(Size::square(*P::JUDGE_SIDES.end())),
            ..Options::default()
        };
        Some(Mix::new(&self.blueprint, &options).ok()?.case(attempt as u64))
    }

    fn special_files(&self, seed: u64) -> Vec<SpecialFile<Case>> {
        let erase = |SpecialFile { label, purpose, cases }: SpecialFile<P::Case>| SpecialFile {
            label,
            purpose,
            cases: cases.into_iter().map(erased::<P>).collect(),
        };
        let mut quiet = self.quiet_stretch(seed);
        for (place, case) in quiet.iter_mut().flat_map(|file| &mut file.cases).enumerate() {
            *case = self.without_quirks(case, place);
        }
        P::quirks().into_iter().map(erase).chain(quiet).collect()
    }

    fn without_quirks(&self, case: &Case, place: usize) -> Case {
        erased::<P>(P::without_quirks(case.content(), place))
    }

    fn faults(&self) -> Vec<Fault<FaultId>> {
        let faults = P::FAULTS.iter().enumerate();
        faults.map(|(id, fault)| Fault::new(fault.name, FaultId(id), fault.description)).collect()
    }

    fn narrow_faults(&self) -> Vec<FaultId> {
        (P::FAULTS.len()..self.deviations().len()).map(FaultId).collect()
    }

    fn faulty_output(&self, fault: FaultId, cases: &[Case]) -> Vec<u8> {
        let cases: Vec<&P::Case> = cases.iter().map(Case::content).collect();
        P::faulty_output(self.deviations()[fault.0], &cases)
    }

    fn strongest_tests(&self) -> Vec<&'static [u8]> {
        P::STRONGEST_TESTS.split("---\n").map(str::as_bytes).collect()
    }
}
