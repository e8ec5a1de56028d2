//! The search on one problem, as a list of phases over one budget.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Request, greatest, large, relaxed, seeds, slowest};
use crate::commands::greatest::SMALL_STARTS;
use crate::commands::postmortem::Tested;
use crate::config::Setup;
use crate::jury::{Check, Effort, Jury, Relation, Subject, Test};
use crate::problem::generation::Options;
use crate::problem::size_limits::{SMALL_CELLS, SizeLimits};
use crate::problem::{Case, file};
use crate::report::StressedPuzzle;
use crate::runner::{
    self, Campaign, FirstFailure, Packing, Plan, Seed, Source, Tally, UncheckedCases, shares,
};
use crate::system::budget::{Budget, Share};
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;

/// One step of a search. It adds what it finds to the search's totals.
struct Phase {
    name: &'static str,
    is_due: fn(&Search) -> bool,
    run: fn(&mut Search) -> Result<()>,
}

const LOOKING_FOR_A_BUG: &[Phase] = &[
    Phase { name: "seed corpus", is_due: |_| true, run: seeds::try_given },
    Phase { name: "tiny cases", is_due: seeds::wants_tiny, run: seeds::try_tiny },
    Phase { name: "campaign", is_due: |search| search.is_open(), run: run_campaign },
    Phase { name: "past a limit", is_due: is_past_limit, run: look_past_limit },
    Phase { name: "greatest answer", is_due: greatest::is_due, run: greatest::climb },
    Phase { name: "large cases", is_due: large::is_due, run: large::revisit },
    Phase { name: "relaxed guesses", is_due: relaxed::is_due, run: relaxed::relax_each_guess },
];

const LOOKING_FOR_THE_SLOWEST: &[Phase] =
    &[Phase { name: "climb", is_due: |_| true, run: slowest::search }];

pub(super) struct Search<'a> {
    pub setup: &'a Setup<'a>,
    pub request: &'a Request,
    pub jury: Jury,
    pub subject: &'a Subject,
    pub samples: Vec<Seed>,
    pub options: Options,
    pub budget: Budget,
    /// Where there is no reference, the program is checked by these.
    relations: Vec<Relation>,
    pub totals: StressedPuzzle,
    /// The campaign met these cases, which no reference has answered.
    pub unchecked: UncheckedCases,
    /// The campaign has cases that are too large for the reference to check them routinely.
    pub has_large_cases: bool,
    /// These small cases gave the greatest answers.
    pub greatest: Vec<Case>,
    /// The search met a TLE, an MLE or a question on a large input, which shrank to so many cells.
    pub costly_cells: Option<usize>,
}

impl<'a> Search<'a> {
    pub fn new(
        setup: &'a Setup,
        request: &'a Request,
        tested: &'a Tested,
        time: Option<Duration>,
    ) -> Result<Self> {
        // The slowest input is of little use at the samples' size, so there the jury asks questions.
        let mut jury = if request.slowest {
            tested.jury.clone()
        } else {
            tested.jury.clone().within_guesses()
        };
        jury.tries_unvetted = !request.slowest;
        let options = options(setup, request, &jury);
        // Any mistake in the options shows before a program runs.
        Campaign::new(&jury, &options)?;
        let mut search = Self {
            setup,
            request,
            subject: &tested.subject,
            samples: setup.samples(&jury)?,
            options,
            budget: setup.budget(time),
            relations: Vec::new(),
            totals: StressedPuzzle {
                puzzle: jury.problem.name().to_owned(),
                ..StressedPuzzle::default()
            },
            unchecked: UncheckedCases::default(),
            has_large_cases: false,
            greatest: Vec::new(),
            costly_cells: None,
            jury,
        };
        if search.jury.oracle.is_none() && !request.slowest {
            search.relations = search.sure_relations()?;
        }
        Ok(search)
    }

    pub fn run(mut self) -> Result<StressedPuzzle> {
        for phase in if self.request.slowest { LOOKING_FOR_THE_SLOWEST } else { LOOKING_FOR_A_BUG }
        {
            if !interrupt::requested() && (phase.is_due)(&self) {
                tracing::info!(
                    name = phase.name,
                    left = self.budget.left().map(tracing::field::debug),
                    "phase"
                );
                unless_cancelled((phase.run)(&mut self))?;
            }
        }
        if self.totals.failure.is_some() {
            self.totals.questions.clear();
        }
        Ok(self.totals)
    }

    /// Whether there is no verdict yet.
    pub fn is_open(&self) -> bool {
        self.totals.failure.is_none()
    }

    pub fn has_program(&self) -> bool {
        self.subject.program().is_some()
    }

    pub fn sample_cases(&self) -> Vec<Case> {
        self.samples.iter().flat_map(|sample| sample.cases.clone()).collect()
    }

    pub fn plan(&self, budget: Budget) -> Plan {
        let plan = Plan::new(budget, self.setup.choices.jobs);
        Plan { samples: self.sample_cases(), relations: self.relations.clone(), ..plan }
    }

    pub fn campaign(&self, options: &Options) -> Result<Arc<Campaign>> {
        let mut campaign = Campaign::new(&self.jury, options)?;
        if let Some(panel) = self.subject.panel() {
            campaign.packing = Packing::Within(panel.file_limits());
        }
        Ok(Arc::new(campaign))
    }

    fn stage(&self, jury: &Jury, plan: &Plan) -> Stage<'a> {
        let own_cases =
            plan.cases.map(|cases| cases.div_ceil(plan.shard.map_or(1, |shard| shard.count)));
        Stage::of_search(self.setup.observer, jury.problem.name(), own_cases, plan.budget.left())
    }

    /// Runs the driver, with a bar for its progress.
    pub fn first_failure(&self, source: Arc<dyn Source>, jury: &Jury, plan: Plan) -> Result<Tally> {
        let stage = self.stage(jury, &plan);
        let progress = |done: u64| stage.show(done, &format!("{done} cases"));
        runner::first_failure(source, jury, self.subject, plan, &progress)
    }

    /// Lists all that a right program keeps and that needs no guess, for a run with no reference.
    fn sure_relations(&self) -> Result<Vec<Relation>> {
        let jury = &self.jury;
        let symmetries = jury.problem.symmetries();
        let stated = symmetries.map(|symmetries| symmetries.stated()).unwrap_or_default();
        ensure!(
            jury.has_one_answer() || stated.is_empty(),
            "`symmetry` is not for a problem with several right answers"
        );
        let mut relations: Vec<Relation> =
            stated.iter().copied().map(Relation::Symmetric).collect();
        if jury.has_one_answer()
            && jury.problem.framing().holds_many()
            && !self.sums_up_its_cases()?
        {
            relations.push(Relation::Alone);
        }
        let advice = match symmetries.is_some() && stated.is_empty() && jury.has_one_answer() {
            true => {
                "; if the answer stays the same when the grid is turned, a description with `symmetry = \"transpose mirror flip\"` finds more"
            }
            false => "",
        };
        let found = match relations.is_empty() {
            true => "crashes and limits",
            false => "crashes, limits and answers that contradict each other",
        };
        self.setup
            .observer
            .warn(&format!("there is no reference, so only {found} can be found{advice}"));
        Ok(relations)
    }

    /// A format may end with a sum over its cases, which the samples then show.
    fn sums_up_its_cases(&self) -> Result<bool> {
        let cases = self.sample_cases();
        if cases.is_empty() {
            return Ok(false);
        }
        let input = file::write(&*self.jury.problem, &cases);
        let test = Test::given(&input, &cases, Check::Relations(&[Relation::Alone]));
        let effort = Effort::ScreenAfresh(self.subject.time_limit());
        let finding =
            self.jury.evaluate(self.subject, test, effort, StopToken::INTERRUPT)?.finding();
        Ok(finding.is_some_and(|found| found.follow_up.is_some()))
    }
}

fn options(setup: &Setup, request: &Request, jury: &Jury) -> Options {
    let Request { seed, loose, max_size: mut max_side, .. } = *request;
    if let Some((side, judge_side)) =
        max_side.zip(jury.problem.largest().map(|size| size.longer_side()))
        && side > judge_side
        && request.exec.is_some()
        && !loose
        && jury.problem.can_exceed_limits()
    {
        let warning = format!(
            "sides stay within the judge's limit of {judge_side}; add --loose to go beyond it"
        );
        setup.observer.warn(&warning);
        max_side = Some(judge_side);
    }
    Options {
        seed,
        family: request.family.clone(),
        max_side,
        loose,
        groups_files: true,
        has_lanes: true,
        ..Options::default()
    }
}

type Calibrate = fn(&Jury, Option<&Subject>, Duration, StopToken) -> Result<Option<SizeLimits>>;

/// Measures the reference, and makes the campaign that suits it.
fn calibrated(search: &mut Search, calibrate: Calibrate) -> Result<Arc<Campaign>> {
    let Search { setup, request, jury, budget, subject, .. } = search;
    let own = budget.part(shares::stress::CALIBRATION);
    let stop = own.at_least(shares::stress::LEAST_CALIBRATION).stop();
    request.size_limits.map(|given| jury.set_size_limits(given));
    if subject.program().is_some()
        && let Some(limits) = calibrate(jury, Some(subject), setup.settings.reference_time(), stop)?
    {
        // However long that took, the campaign is not crowded out.
        *budget = budget.part_of_rest(Share::ALL).at_least(own.length().unwrap_or_default());
        search.totals.pace = Some(limits.to_string());
        search.options.size_limits = limits;
    }
    search.campaign(&search.options)
}

impl Search<'_> {
    /// Gives the part of the time that the campaign and the climb have together.
    pub fn share_of_search(&self) -> Share {
        Share::ALL.without(large::share(self)).without(relaxed::share(self))
    }
}

fn campaign_budget(search: &Search) -> Budget {
    search.budget.up_to(search.share_of_search().without(greatest::share(search)))
}

/// The opening cases come before the reference is measured on large ones, which may take seconds.
fn run_campaign(search: &mut Search) -> Result<()> {
    let (&Request { cases, shard, .. }, jury) = (search.request, search.jury.clone());
    let mut campaign = calibrated(search, runner::calibrate_routine)?;
    let plan = Plan { cases, shard, ..search.plan(campaign_budget(search)) };
    let (stage, stopwatch) = (search.stage(&jury, &plan), search.setup.budget(None));
    let progress = |done: u64| stage.show(done, &format!("{done} cases"));
    let mut driver = FirstFailure::new(&jury, search.subject, plan, &progress);
    driver.open(campaign.clone())?;
    if !driver.is_over() {
        let greatest = driver.corpus().into_iter().flat_map(|corpus| corpus.greatest());
        search.greatest = greatest.take(SMALL_STARTS).cloned().collect();
        campaign = calibrated(search, runner::calibrate)?;
        let limits = search.options.size_limits;
        search.has_large_cases =
            limits.most_cells < campaign.largest().area() || limits.most_magnitude < u64::MAX;
        driver.plan.budget = campaign_budget(search);
    }
    let mut tally = driver.finish(campaign.clone())?;
    drop(stage);
    search.totals.seconds = stopwatch.spent().as_secs_f64();
    search.totals.discarded = tally.discards.total();
    search.totals.why_discarded = tally.discards.why().map(str::to_owned);
    search.totals.distinct = tally.generated.distinct();
    match tally.failure.take() {
        Some(found) => search.take_from_campaign(found, &campaign),
        None if interrupt::requested() => {}
        None => {
            if let Some(error) = tally.jury_fault(&campaign, &*search.jury.problem)? {
                search.take_jury_fault(error, &tally.discards);
            }
        }
    }
    search.take_question(tally.question);
    search.unchecked = tally.unchecked;
    search.totals.absorb(tally.totals);
    Ok(())
}

fn is_past_limit(search: &Search) -> bool {
    search.costly_cells.is_some() && search.has_program() && search.jury.oracle.is_some()
}

/// After a TLE or an MLE, looks among smaller cases for a failure of another kind.
fn look_past_limit(search: &mut Search) -> Result<()> {
    /// Each costs the whole limit, so a program that passes it often is not searched for long.
    const TOLERATED_LIMITS: u64 = 2;
    let max_cells =
        search.costly_cells.map(|cells| (cells / 16).clamp(SMALL_CELLS / 4, 8 * SMALL_CELLS));
    calibrated(search, runner::calibrate_routine)?;
    let campaign = search.campaign(&Options { max_cells, ..search.options.clone() })?;
    // Shrinking has a time of its own, so only the campaign's counts as spent.
    let spent = Duration::from_secs_f64(search.totals.seconds);
    let left = search.budget.length().map(|length| length.saturating_sub(spent));
    let least = search.budget.part(shares::stress::LEAST_PAST_A_LIMIT).length().unwrap_or_default();
    let budget = search.budget.another(left).part(shares::stress::PAST_A_LIMIT).at_least(least);
    let Request { cases, shard, .. } = *search.request;
    let plan = Plan { cases, shard, tolerated_limits: TOLERATED_LIMITS, ..search.plan(budget) };
    let found = search.first_failure(campaign, &search.jury, plan)?.failure;
    match found.filter(|found| !found.finding.verdict().is_about_resources()) {
        Some(found) => search.take(found.finding, found.index),
        None => Ok(()),
    }
}
