//! What a search makes of a finding: a question, or a shrunk and saved failure with its replay.

use std::time::Duration;

use anyhow::Result;

use super::Request;
use super::search::Search;
use super::seeds::TINY_CASES;
use crate::config::Replay;
use crate::findings::saved::{ProblemIdentity, Record, SavedFailure};
use crate::findings::shrinker::FreshFiles;
use crate::findings::{Destination, Reducer};
use crate::jury::{Finding, Jury};
use crate::problem::size_limits::SMALL_CELLS;
use crate::problem::{Case, JudgeError, file, total_cells};
use crate::report::{Evidence, Failure};
use crate::runner::{Campaign, Discards, DrawContext, Located, Seed, SeedKind, Source, shares};
use crate::system::interrupt::StopToken;
use crate::system::shell::command_line::Arguments;
use crate::text::Name;

impl Search<'_> {
    pub fn identity(&self) -> ProblemIdentity {
        ProblemIdentity::of_run(self.setup, &*self.jury.problem, self.request.exec.as_ref())
    }

    pub fn reducer<'a>(&'a self, jury: &'a Jury, most_time: Duration) -> Reducer<'a> {
        let budget = self.setup.budget(self.request.shrinking.time.min(most_time));
        Reducer::new(jury, self.subject, budget, self.setup.observer)
    }

    /// Takes a finding that no seed would meet again, so that its replay judges the saved input.
    pub fn take(&mut self, finding: Finding, index: u64) -> Result<()> {
        let Some(finding) = self.unless_question(finding) else { return Ok(()) };
        let failure = self.reduce(&finding, index, &*self.campaign(&self.options)?);
        let replay =
            failure.minimal_input().zip(self.request.exec.as_ref()).map(|(input, exec)| {
                self.setup.replay_on_file("judge", &*self.jury.problem, &input, exec)
            });
        self.add(Failure { replay: replay.unwrap_or_default(), ..failure });
        Ok(())
    }

    pub fn take_from_campaign(&mut self, found: Located, campaign: &Campaign) {
        let Some(finding) = self.unless_question(found.finding) else { return };
        let failure = self.reduce(&finding, found.index, campaign);
        let replay = self.replay(found.block_end, campaign, &failure).command_line();
        self.add(Failure { replay, ..failure });
    }

    /// A replay meets its own saved input first, and should report the same case. So that has its `saved` folder.
    pub fn take_from_seed(
        &mut self,
        finding: Finding,
        seed: &Seed,
        saved: Option<&SavedFailure>,
    ) -> Result<()> {
        let Some(finding) = self.unless_question(finding) else { return Ok(()) };
        let campaign = self.campaign(&self.options)?;
        let record = saved.map(|saved| &saved.record);
        let own_record = record.filter(|record| record.seed == Some(self.request.seed));
        let mut failure =
            self.reduce(&finding, own_record.map_or(0, |record| record.index), &campaign);
        // Otherwise each run that meets it again, as under `--watch`, would leave one more folder.
        if let (Some(saved), Some(new), Some(exec)) = (saved, &failure.saved_in, &self.request.exec)
            && saved.is_repeated_in(new, exec)
            && std::fs::remove_dir_all(new).is_ok()
        {
            (failure.folder, failure.saved_in) =
                (saved.folder.spelled(), Some(saved.folder.clone()));
        }
        let as_found =
            Some(Box::new(finding.evidence())).filter(|_| matches!(seed.kind, SeedKind::Sample(_)));
        let cases = if matches!(seed.kind, SeedKind::Tiny) { TINY_CASES } else { 1 };
        let mut replay = self.replay(cases, &campaign, &failure);
        replay.named("--failures", record.map(|_| &self.request.shrinking.failures));
        self.add(Failure {
            origin: Some(seed.title.clone()),
            sample: as_found.filter(|sample| sample.input != failure.evidence.input),
            replay: replay.command_line(),
            ..failure
        });
        Ok(())
    }

    pub fn take_jury_fault(&mut self, error: JudgeError, discards: &Discards) {
        let input =
            discards.broken_case.as_ref().map(|case| file::write_one(&*self.jury.problem, case));
        let evidence = Evidence::new(&input.unwrap_or_default(), &[], &[]);
        self.add(Failure { evidence, ..Failure::new("the jury", error.into()) });
    }

    /// Takes an output that may be another right one, which no shrinking makes a verdict of.
    pub fn take_question(&mut self, finding: Option<Finding>) {
        if let Some(finding) = finding.filter(|finding| self.is_open() && !self.has_asked(finding))
        {
            let small =
                self.reducer(&self.jury, shares::stress::SHRINKING_A_QUESTION).reduce(&finding);
            self.ask(&small.finding);
        }
    }

    fn has_asked(&self, finding: &Finding) -> bool {
        let Some(new) = finding.question() else { return false };
        self.totals
            .questions
            .iter()
            .any(|old| (&old.guess, &old.breach) == (&new.guess, &new.breach))
    }

    /// Notes the question of a finding that has been shrunk, unless its guess has one already.
    pub fn ask(&mut self, finding: &Finding) {
        if !self.has_asked(finding) {
            self.totals.questions.extend(finding.question());
        }
    }

    /// Shrinks a question, and gives the verdict that this may make of it. If it stays a question,
    /// that is noted.
    fn unless_question(&mut self, finding: Finding) -> Option<Finding> {
        if finding.guess.is_none() {
            return Some(finding);
        }
        let small = self.reducer(&self.jury, Duration::MAX).reduce(&finding).finding;
        self.ask(&small);
        if small.verdict().is_about_resources() || total_cells(&small.cases) > SMALL_CELLS {
            self.costly_cells.get_or_insert(total_cells(&small.cases));
        }
        small.guess.is_none().then_some(small)
    }

    fn add(&mut self, failure: Failure) {
        if failure.verdict.is_about_resources() {
            self.costly_cells.get_or_insert(failure.minimal_cells);
        }
        match self.totals.failure {
            None => self.totals.failure = Some(failure),
            Some(_) => self.totals.other_failures.push(failure),
        }
    }

    fn reduce(&self, finding: &Finding, index: u64, campaign: &Campaign) -> Failure {
        let Request { seed, shrinking, .. } = self.request;
        let mut reducer = self.reducer(&self.jury, Duration::MAX);
        if !campaign.has_own_families() {
            reducer.fresh = Some(later_files(campaign, index));
        }
        let record = Record::new(self.identity(), Some(*seed), index)
            .answered_by(self.setup.settings.reference.as_ref());
        let name = format!("{}-{seed}-{index}", self.jury.problem.name());
        reducer.reduce_and_save(
            finding,
            &Destination {
                parent: &shrinking.failures,
                name,
                record: Some(record),
                original: None,
            },
        )
    }

    /// Gives the command that runs the campaign's first `cases` again.
    fn replay(&self, cases: u64, campaign: &Campaign, reduced: &Failure) -> Arguments {
        let Replay { puzzle, options } =
            self.setup.replay(&*self.jury.problem, reduced.saved_in.as_deref());
        let request = self.request;
        let mut replay = Arguments::default();
        replay.word("stress");
        replay.named("--puzzle", puzzle);
        replay.named("--exec", request.exec.as_ref().map(|exec| &exec.line));
        replay.option("--seed", Some(request.seed));
        replay.option("--cases", Some(cases));
        replay.option("--family", request.family.as_ref());
        replay.option("--max-size", request.max_size);
        replay.flag("--loose", request.loose);
        replay.option("--pace", self.totals.pace.as_ref());
        // A steered shard's cases depend on its own earlier ones.
        let shard = request.shard.filter(|_| campaign.is_steered());
        replay.option("--shard", shard.map(|shard| format!("{}/{}", shard.index, shard.count)));
        replay.extend(options);
        replay
    }
}

/// Takes what the generator program makes after the file that failed at `index`. The longer that
/// took to find, the longer a smaller one is looked for.
fn later_files(campaign: &Campaign, index: u64) -> FreshFiles<'_> {
    const PATIENCE: std::ops::RangeInclusive<usize> = 200..=5000;
    let make = move |_: &Case, offset: u64| {
        let file =
            campaign.file_at(index + 1 + offset, &mut DrawContext::new(StopToken::INTERRUPT));
        Some(file.ok()?.cases)
    };
    let patience = (index as usize).saturating_mul(8).clamp(*PATIENCE.start(), *PATIENCE.end());
    FreshFiles { make: Box::new(make), patience, small_enough: 0 }
}
