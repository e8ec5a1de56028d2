//! The matrix of what each test covers. `audit` reports it, and `suite` chooses its tests by it.

use std::sync::Arc;

use anyhow::Result;

use super::survey::{self, KnownKind};
use crate::jury::{Check, Effort, Jury, Subject, Test};
use crate::problem::coverage::{Aspect, Boundary, Fault, FaultId};
use crate::problem::steering::Signature;
use crate::problem::{Case, Problem, file};
use crate::system::interrupt::StopToken;

/// A column of the matrix: something that a test set should do at least once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Goal {
    Sample(usize),
    /// It rejects the wrong program at this place.
    Rejects(usize),
    /// It rejects the mutant of the reference that has this number.
    Kills(usize),
    /// It exposes this fault of the catalogue.
    Fault(FaultId),
    Boundary(usize),
    KindOfAnswer(usize),
    /// It is the test with this number among those of one sort, such as the hard cases.
    Sort(&'static str, usize),
    /// It exposes a fault, or a narrow form of one, on a case that has a solution or on one that has
    /// none. The second catches a program that is too bold whichever route it prefers.
    Exposes {
        fault: FaultId,
        is_solvable: bool,
    },
    /// It has an answer like this.
    Answer(Signature),
    /// Its answer would be another if this were changed.
    Decides(Aspect),
}

pub(crate) struct Matrix {
    /// The faults are checked by the problem's own solver, whoever else gives answers.
    pub own_jury: Jury,
    pub faults: Vec<Fault<FaultId>>,
    /// This has a program for each fault, and for each narrow form that is wanted.
    faulty: Vec<(FaultId, Subject)>,
    pub kinds: Vec<KnownKind>,
}

impl Matrix {
    pub fn new(problem: &Arc<dyn Problem>, kinds: Vec<KnownKind>) -> Self {
        let faults = problem.coverage().map(|coverage| coverage.faults()).unwrap_or_default();
        let faulty = faults
            .iter()
            .map(|fault| (fault.deviation, Subject::with_fault(problem, fault.deviation)))
            .collect();
        Self { own_jury: Jury::plain(problem), faults, faulty, kinds }
    }

    /// Adds the narrow forms of the faults, which tell strong cases from weak ones.
    pub fn with_narrow_faults(mut self) -> Self {
        let problem = &self.own_jury.problem;
        let narrow = problem.coverage().into_iter().flat_map(|coverage| coverage.narrow_faults());
        self.faulty.extend(narrow.map(|fault| (fault, Subject::with_fault(problem, fault))));
        self
    }

    /// Says how far a file goes toward each of the problem's limits.
    pub fn boundaries(&self, cases: &[Case]) -> Vec<Boundary> {
        self.own_jury.problem.coverage().map_or(Vec::new(), |coverage| coverage.boundaries(cases))
    }

    /// Gives the goals that a file of `cases` meets, with its `answer` if that is known. Only the
    /// faults that are `wanted` are run.
    pub fn row(
        &self,
        cases: &[Case],
        answer: Option<&[u8]>,
        wanted: &dyn Fn(FaultId) -> bool,
    ) -> Result<Vec<Goal>> {
        let mut goals = self.exposed_faults(cases, wanted)?;
        let boundaries = self.boundaries(cases).into_iter().enumerate();
        goals.extend(
            boundaries
                .filter(|(_, boundary)| boundary.is_reached())
                .map(|(index, _)| Goal::Boundary(index)),
        );
        if let Some(answer) = answer {
            let kinds = survey::kinds_in(answer, &self.kinds).into_iter().enumerate();
            goals.extend(
                kinds
                    .filter(|(_, is_present)| *is_present)
                    .map(|(index, _)| Goal::KindOfAnswer(index)),
            );
            goals.extend(Signature::of_each(answer, cases.len()).into_iter().map(Goal::Answer));
        }
        goals.sort();
        goals.dedup();
        Ok(goals)
    }

    fn exposed_faults(
        &self,
        cases: &[Case],
        wanted: &dyn Fn(FaultId) -> bool,
    ) -> Result<Vec<Goal>> {
        let jury = &self.own_jury;
        let mut goals = Vec::new();
        if !self.faulty.iter().any(|(fault, _)| wanted(*fault)) {
            return Ok(goals);
        }
        let input = file::write(&*jury.problem, cases);
        let answers = jury.solve(&input)?;
        let test = Test::given(&input, &[], Check::Answer(&answers.text, answers.source));
        for (place, (fault, subject)) in
            self.faulty.iter().enumerate().filter(|(_, (fault, _))| wanted(*fault))
        {
            let run = jury.evaluate(
                subject,
                test,
                Effort::Screen(subject.time_limit()),
                StopToken::INTERRUPT,
            )?;
            let Some(finding) = run.finding() else { continue };
            let length = answers.lengths.get(finding.rejection.case.unwrap_or(0));
            goals.push(Goal::Exposes {
                fault: *fault,
                is_solvable: length.is_some_and(Option::is_some),
            });
            goals.extend((place < self.faults.len()).then_some(Goal::Fault(*fault)));
        }
        Ok(goals)
    }
}
