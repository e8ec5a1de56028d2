//! The search on one problem: the opening, the campaign, and what is made of a failure.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::opening::{Opened, OpeningFile};
use super::{Request, large, opening, questions, slowest};
use crate::config::{Replay, Setup};
use crate::findings::saved::{ProblemIdentity, Record};
use crate::findings::shrinker::FreshFiles;
use crate::findings::{Found, Reducer};
use crate::jury::counterexample::Counterexample;
use crate::jury::subject::{ProgramSubject, Subject};
use crate::jury::{Expected, Jury};
use crate::problem::doubt::Guesses;
use crate::problem::generator::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::steering::Corpus;
use crate::problem::{Case, Rejection, Verdict, file};
use crate::report::{Evidence, Failure, StressedPuzzle};
use crate::runner::calibration;
use crate::runner::campaign::{Campaign, Drawing};
use crate::runner::sweep::{self, Plan};
use crate::runner::tally::{Located, Tally};
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::shell::command_line::Arguments;

/// With less time than this, even a quick reference could be taken for a slow one.
const LEAST_MEASURING: Duration = Duration::from_secs(2);

pub(super) struct Search<'a> {
    pub setup: &'a Setup<'a>,
    pub request: &'a Request,
    pub jury: Arc<Jury>,
    pub subject: Arc<dyn Subject>,
    /// The same subject, if it is a user's program.
    pub program: Option<Arc<ProgramSubject>>,
    /// Present if the problem has guesses, which the jury then holds to.
    pub guesses: Option<Guesses>,
}

impl Search<'_> {
    pub fn run(&self, time: Option<Duration>) -> Result<StressedPuzzle> {
        let puzzle = self.jury.problem.name().to_owned();
        let totals = match self.program.as_ref().filter(|_| self.request.slowest) {
            Some(program) => slowest::search(self, program, time),
            None => self.search(time),
        };
        let totals = unless_cancelled(totals)?.unwrap_or_default();
        Ok(StressedPuzzle { puzzle, ..totals })
    }

    fn search(&self, time: Option<Duration>) -> Result<StressedPuzzle> {
        let mut options = self.options();
        // Any mistake in the options shows before a program runs.
        let unpaced = self.campaign(&options)?;
        let samples = opening::samples(self.setup, &self.jury)?;
        let started = Instant::now();
        let mut opened = self.open(&samples, &unpaced, time)?;
        if opened.failure.is_some() {
            return Ok(opened);
        }
        // A described problem has no catalogue to open with, so its campaign must not be crowded out.
        let least = |time: Duration| if self.is_paced() { time / 2 } else { Duration::ZERO };
        let size_limits = self.size_limits(time.map(|time| least(time).max(LEAST_MEASURING)))?;
        let time = time.map(|time| time.saturating_sub(started.elapsed()).max(least(time)));
        if let Some(size_limits) = size_limits {
            options.size_limits = size_limits;
            // Only the reference can tell whether a case is to be discarded.
            options.max_cells = self.jury.validity.discard.as_ref().map(|_| size_limits.most_cells);
        }
        let campaign = Arc::new(self.campaign(&options)?);
        let started = Instant::now();
        let sample_cases: Vec<Case> = samples.into_iter().flat_map(|file| file.cases).collect();
        let is_first_shard = self.request.shard.is_none_or(|shard| shard.index == 1);
        let guesses =
            self.guesses.as_ref().filter(|_| is_first_shard && self.request.family.is_none());
        let share = |is_wanted: bool, parts: u32| {
            time.map(|time| if is_wanted { time / parts } else { Duration::ZERO })
        };
        let for_questions = share(guesses.is_some(), 2);
        let is_beyond_reach = options.size_limits.most_cells < campaign.largest().area()
            || options.size_limits.most_magnitude < u64::MAX;
        // Unless the user has set a time, the reference gets its whole limit after the search.
        let for_large = share(is_beyond_reach, 4).filter(|_| self.request.time.is_some());
        let others = for_questions.unwrap_or_default() + for_large.unwrap_or_default();
        let mut tally = self.run_campaign(
            &campaign,
            Corpus::new(&sample_cases),
            time.map(|time| time - others),
        )?;
        let seconds = started.elapsed().as_secs_f64();
        let mut failure = match tally.failure.take() {
            Some(found) => Some(self.campaign_failure(found, &campaign, size_limits)),
            None if interrupt::requested() => None,
            None => tally.jury_fault(&campaign)?.map(|fault| self.jury_failure(fault, &tally)),
        };
        let program = self.program.as_ref().filter(|_| self.jury.oracle.is_some());
        if let Some((failure, program)) =
            failure.as_mut().filter(|failure| failure.verdict.is_about_resources()).zip(program)
        {
            let left = time.map(|time| time.saturating_sub(Duration::from_secs_f64(seconds)) / 2);
            let other = self.look_past_limit(program, failure, &options, &sample_cases, left);
            opened.other_failures.extend(unless_cancelled(other)?.flatten());
        } else if let Some(program) = program.filter(|_| failure.is_none() && is_beyond_reach) {
            let stop = StopToken::INTERRUPT.or_after(for_large);
            let revisited = unless_cancelled(large::revisit(
                self,
                program,
                &tally.unchecked,
                options.size_limits,
                stop,
            ))?
            .unwrap_or_default();
            tally.totals.unchecked -= revisited.checked;
            opened.questions.extend(revisited.question);
            failure = revisited
                .failure
                .map(|(index, found)| self.failure_to_judge(found, index))
                .transpose()?;
        }
        if let Some(guesses) = guesses.filter(|_| failure.is_none()) {
            let asked =
                questions::ask(self, guesses, &sample_cases, options.size_limits, for_questions);
            let asked = unless_cancelled(asked)?.unwrap_or_default();
            failure = asked.failure.map(|found| self.failure_to_judge(found, 0)).transpose()?;
            opened.questions.extend(asked.questions);
        }
        opened.questions.retain(|_| failure.is_none());
        opened.absorb(tally.totals);
        Ok(StressedPuzzle {
            discarded: tally.discards.total(),
            why_discarded: tally.discards.why().map(str::to_owned),
            distinct: tally.generated.distinct(),
            pace: size_limits.map(|size_limits| size_limits.to_string()),
            seconds,
            failure,
            ..opened
        })
    }

    /// After a TLE or an MLE, looks among smaller cases for a failure of another kind. Also says in
    /// `failure` whether the reference is as slow.
    fn look_past_limit(
        &self,
        program: &Arc<ProgramSubject>,
        failure: &mut Failure,
        options: &Options,
        samples: &[Case],
        time: Option<Duration>,
    ) -> Result<Option<Failure>> {
        /// Each costs the whole limit, so a program that passes it often is not searched for long.
        const PARDONS: u64 = 2;
        if failure.verdict == Verdict::TimeLimit
            && self.jury.runs_programs()
            && let Expected::Missing(_) = self.jury.ask(
                &failure.whole_input,
                Some(program.program.limits.time),
                StopToken::INTERRUPT,
            )?
        {
            failure.reason += " (the reference is as slow on it)";
        }
        let options = Options {
            max_cells: Some((failure.minimal_cells / 16).clamp(SMALL_CELLS / 4, 8 * SMALL_CELLS)),
            ..options.clone()
        };
        let campaign = Arc::new(self.campaign(&options)?);
        program.pardons.store(PARDONS, Relaxed);
        let found = self.run_campaign(&campaign, Corpus::new(samples), time);
        program.pardons.store(0, Relaxed);
        let found = found?
            .failure
            .filter(|found| !found.counterexample.rejection.verdict.is_about_resources());
        found.map(|found| self.failure_to_judge(found.counterexample, found.index)).transpose()
    }

    fn campaign(&self, options: &Options) -> Result<Campaign> {
        Campaign::new(Arc::clone(&self.jury), options, self.setup.generator.clone())
    }

    fn is_paced(&self) -> bool {
        self.jury.problem.paced_from().is_some()
    }

    fn origin(&self) -> ProblemIdentity {
        ProblemIdentity::of_run(self.setup, &*self.jury.problem, self.request.exec.as_ref())
    }

    /// Runs all the saved inputs and samples, and then the other opening files while there is time.
    fn open(
        &self,
        samples: &[OpeningFile],
        campaign: &Campaign,
        time: Option<Duration>,
    ) -> Result<StressedPuzzle> {
        let stage = Stage::of_search(self.setup.observer, "opening", None, None);
        let started = Instant::now();
        let mut files = opening::saved_inputs(self.request, &self.jury, &self.origin())?;
        let is_narrowed = self.request.family.is_some() || self.request.max_size.is_some();
        if self.program.is_some() {
            files.extend_from_slice(samples);
        }
        let required = files.len().max(1);
        if self.program.is_some() && !is_narrowed {
            files.extend(opening::strongest_tests(&*self.jury.problem)?);
            if self.jury.problem.paced_from().is_some_and(|cells| cells <= SMALL_CELLS) {
                files.extend(opening::tiny_files(&self.jury, self.request.seed)?);
            }
        }
        // Tiny cases seldom show more than the first few of them do.
        let share = time.map(|time| if self.is_paced() { time / 5 } else { time });
        let in_time = StopToken::INTERRUPT
            .or_after(share.map(|share| share.saturating_sub(started.elapsed())));
        let wanted =
            (0..).zip(&files).take_while(|(place, _)| *place < required || !in_time.is_due());
        let Opened { mut totals, failure } = opening::run(self, wanted.map(|(_, file)| file))?;
        drop(stage);
        if let Some((file, counterexample)) = failure {
            totals.seconds = started.elapsed().as_secs_f64();
            totals.failure = Some(self.opening_failure(counterexample, file, campaign));
        }
        Ok(totals)
    }

    fn size_limits(&self, time: Option<Duration>) -> Result<Option<SizeLimits>> {
        let Some(program) = self.program.as_ref().filter(|_| self.is_paced()) else {
            return Ok(None);
        };
        let size_limits = match self.request.size_limits {
            Some(size_limits) => size_limits,
            None => {
                let _stage =
                    Stage::of_search(self.setup.observer, "measuring the reference", None, None);
                calibration::measure(
                    &self.jury,
                    program.start_time(),
                    self.setup.settings.reference_time(),
                    StopToken::INTERRUPT.or_after(time),
                )?
            }
        };
        Ok(Some(*program.size_limits.get_or_init(|| size_limits)))
    }

    pub fn run_campaign(
        &self,
        campaign: &Arc<Campaign>,
        corpus: Corpus,
        time: Option<Duration>,
    ) -> Result<Tally> {
        let Request { cases, shard, .. } = *self.request;
        let plan = Plan {
            cases,
            deadline: time.map(|time| Instant::now() + time),
            shard,
            patience: self.setup.limits.wall_time(),
            workers: self.setup.choices.jobs,
        };
        let own_cases = cases.map(|cases| cases.div_ceil(shard.map_or(1, |shard| shard.count)));
        let stage =
            Stage::of_search(self.setup.observer, self.jury.problem.name(), own_cases, time);
        let progress = |done: u64| stage.show(done, &format!("{done} cases"));
        sweep::run(Arc::clone(campaign), Arc::clone(&self.subject), plan, corpus, &progress)
    }

    pub fn options(&self) -> Options {
        let Request { seed, loose, max_size, .. } = *self.request;
        let mut max_side = max_size;
        let problem = &self.jury.problem;
        if let (Some(side), Some(judge_side)) =
            (max_size, problem.largest().map(|size| size.longer_side()))
            && side > judge_side
            && self.program.is_some()
            && !self.is_paced()
            && !loose
        {
            let warning = format!(
                "sides stay within the judge's limit of {judge_side}; add --loose to go beyond it"
            );
            self.setup.observer.warn(&warning);
            max_side = Some(judge_side);
        }
        let family = self.request.family.clone();
        Options { seed, family, max_side, loose, groups_files: true, ..Options::default() }
    }

    fn jury_failure(&self, fault: Rejection, tally: &Tally) -> Failure {
        let problem = &*self.jury.problem;
        let input = tally.discards.broken_case.as_ref().map(|case| file::write_one(problem, case));
        let evidence = Evidence::new(&input.unwrap_or_default(), &[], &[]);
        Failure { evidence, ..Failure::new("the jury", fault) }
    }

    fn reduce(&self, counterexample: Counterexample, index: u64, campaign: &Campaign) -> Failure {
        let problem = &*self.jury.problem;
        let Request { seed, shrinking: plan, .. } = self.request;
        let reducer = Reducer {
            jury: &self.jury,
            subject: &*self.subject,
            plan,
            observer: self.setup.observer,
        };
        let fresh = match campaign.has_own_families() {
            true => FreshFiles::tiny(&self.jury),
            false => Some(later_files(campaign, index)),
        };
        reducer.shrink_and_save(Found {
            original: &counterexample.input(problem),
            counterexample,
            name: format!("{}-{seed}-{index}", problem.name()),
            record: Record::new(self.origin(), Some(*seed), index)
                .answered_by(self.setup.settings.reference.as_ref()),
            fresh,
        })
    }

    fn opening_failure(
        &self,
        found: Counterexample,
        file: &OpeningFile,
        campaign: &Campaign,
    ) -> Failure {
        // A replay meets its own saved input first, and should report the same case.
        let record = file.saved.as_ref().map(|saved| &saved.record);
        let index = record
            .filter(|record| record.seed == Some(self.request.seed))
            .map_or(0, |record| record.index);
        let input = found.input(&*self.jury.problem);
        let as_found =
            Evidence::new(&input, found.expected.as_deref().unwrap_or_default(), &found.output);
        let reduced = self.reduce(found, index, campaign);
        let sample = Some(Box::new(as_found))
            .filter(|sample| file.is_sample && sample.input != reduced.evidence.input);
        let mut replay = self.replay(1, campaign, None, &reduced);
        replay.named("--failures", record.map(|_| &self.request.shrinking.failures));
        Failure {
            origin: Some(file.title.clone()),
            sample,
            replay: replay.command_line(),
            ..reduced
        }
    }

    fn campaign_failure(
        &self,
        found: Located,
        campaign: &Campaign,
        size_limits: Option<SizeLimits>,
    ) -> Failure {
        let reduced = self.reduce(found.counterexample, found.index, campaign);
        let replay = self.replay(found.block_end, campaign, size_limits, &reduced).command_line();
        Failure { replay, ..reduced }
    }

    /// For a failure that no seed would find again, so that its replay judges the saved input.
    pub fn failure_to_judge(&self, found: Counterexample, index: u64) -> Result<Failure> {
        let campaign = self.campaign(&self.options())?;
        let failure = self.reduce(found, index, &campaign);
        let replay =
            failure.minimal_input().zip(self.request.exec.as_ref()).map(|(input, exec)| {
                self.setup.replay_on_file("judge", &*self.jury.problem, &input, exec)
            });
        Ok(Failure { replay: replay.unwrap_or_default(), ..failure })
    }

    /// The command that runs the campaign's first `cases` again.
    fn replay(
        &self,
        cases: u64,
        campaign: &Campaign,
        size_limits: Option<SizeLimits>,
        reduced: &Failure,
    ) -> Arguments {
        let folder = reduced.saved_in.as_deref();
        let Replay { puzzle, options } = self.setup.replay(&*self.jury.problem, folder);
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
        replay.option("--pace", size_limits);
        // A steered shard's cases depend on its own earlier ones.
        let shard = request.shard.filter(|_| campaign.is_steered());
        replay.option("--shard", shard.map(|shard| format!("{}/{}", shard.index, shard.count)));
        replay.extend(options);
        replay
    }
}

/// What the generator program makes after the file that failed at `index`. The longer that took
/// to find, the longer a smaller one is looked for.
fn later_files(campaign: &Campaign, index: u64) -> FreshFiles<'_> {
    const PATIENCE: std::ops::RangeInclusive<usize> = 200..=5000;
    let make = move |_: &Case, offset: u64| {
        let later = index + 1 + offset;
        campaign.draw(later, later, &mut Drawing::new(StopToken::INTERRUPT)).ok()
    };
    let patience = (index as usize).saturating_mul(8).clamp(*PATIENCE.start(), *PATIENCE.end());
    FreshFiles { make: Box::new(make), patience, small_enough: 0 }
}
