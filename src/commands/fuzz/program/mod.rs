//! `fuzz --exec`: gives a user's program valid files, respellings of them, and damaged ones.

mod examiner;
mod fault;
mod inputs;
mod kinds;
mod minimise;
mod search;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use self::examiner::{Examiner, Outcome, Sanitized};
use self::fault::{Fault, Site};
use self::inputs::{CLEAN_FILE, Input, Inputs};
pub(crate) use self::kinds::Skip;
use self::kinds::{Form, Harm};
use self::minimise::minimise;
use self::search::{Finding, Key, MAX_FINDINGS, Search, Until};
use super::{Request, quoted, shown};
use crate::config::{Replay, Setup};
use crate::exec::{Built, Exec, Job, Program, Timing};
use crate::findings::saved::{FailureFolder, ProblemIdentity, Record, SavedFailure};
use crate::problem::Problem;
use crate::report::{FuzzFinding, FuzzedPuzzle};
use crate::system::interrupt::{self, StopToken, unless_cancelled};
use crate::system::observer::Stage;
use crate::system::shell::command_line::Arguments;
use crate::text::printable;

const MINIMAL_FILE: &str = "minimal.in";
/// Older findings are left for `--replay`.
const MAX_SAVED_INPUTS: usize = 200;

struct Session<'a> {
    setup: &'a Setup<'a>,
    request: &'a Request,
    exec: &'a Exec,
    problem: &'a dyn Problem,
    examiner: &'a Examiner<'a>,
}

pub(super) fn fuzz(
    setup: &Setup,
    request: &Request,
    exec: &Exec,
    problem: &Arc<dyn Problem>,
    time: Option<Duration>,
) -> Result<FuzzedPuzzle> {
    let totals = FuzzedPuzzle { puzzle: problem.name().to_owned(), ..FuzzedPuzzle::default() };
    let jury = Arc::new(setup.jury(problem)?);
    let plain = match setup.build(exec)? {
        Built::Ready(program) => *program,
        Built::CompileError(said) => {
            let kind = Some("compile".to_owned());
            let reason = format!("it does not compile: {said}");
            return Ok(totals.with_findings(vec![FuzzFinding {
                kind,
                reason,
                ..Default::default()
            }]));
        }
    };
    let wants_sanitizers = !request.skipped.contains(&Skip::Harm(Harm::Sanitizer));
    let sanitized = if wants_sanitizers { with_sanitizers(setup, &plain)? } else { None };
    let examiner = Examiner::new(&jury, plain, sanitized, &request.skipped);
    let session = Session { setup, request, exec, problem: &**problem, examiner: &examiner };
    let mut search = Search::new(&examiner);
    let mut saved_passed = 0;
    if let Some(path) = &request.replay {
        let outcome = search.try_saved(path.clone())?;
        search.inputs = u64::from(!matches!(outcome, Some(Outcome::Excused)));
        search.refused = u64::from(matches!(outcome, Some(Outcome::Refused)));
    } else {
        let inputs = Inputs::new(setup, &jury, request.seed, &request.skipped)?;
        interrupt::allow_summing_up();
        unless_cancelled(session.try_saved(&mut search, &mut saved_passed))?;
        unless_cancelled(session.search(&mut search, &inputs, time))?;
    }
    let totals =
        FuzzedPuzzle { inputs: search.inputs, rejected: search.refused, saved_passed, ..totals };
    Ok(totals.with_findings(session.conclude(search)))
}

/// Says so if the program could have sanitizers and they do not work here.
fn with_sanitizers(setup: &Setup, plain: &Program) -> Result<Option<Sanitized>> {
    if !plain.could_be_sanitized() {
        return Ok(None);
    }
    let stage = Stage::of_search(setup.observer, "building with sanitizers", None, None);
    let build = || {
        let traced = plain.with_sanitizers()?;
        // This one comes from the cache of builds.
        Some(Sanitized { quick: plain.with_sanitizers()?.without_symbols(), traced })
    };
    let mut sanitized = build();
    drop(stage);
    if let Some(Sanitized { quick, .. }) = &sanitized
        && !can_start(quick)?
    {
        sanitized = None;
    }
    if sanitized.is_none() {
        let name = printable(plain.name.as_bytes());
        setup.observer.warn(&format!(
            "{name} cannot be built or run with sanitizers here, so an overrun shows only if it crashes the program"
        ));
    }
    Ok(sanitized)
}

/// A sanitizer that cannot start ends as a program that refuses every file would.
fn can_start(sanitized: &Program) -> Result<bool> {
    const COMPLAINTS: [&str; 4] =
        ["shadow memory", "Shadow memory", "ReserveShadowMemoryRange", "ASan runtime"];
    let brief = Timing::Trial(Duration::from_millis(100));
    let run = sanitized.run_afresh(Job::new(&[], brief, StopToken::INTERRUPT))?;
    let has_complained = COMPLAINTS.iter().any(|words| run.stderr.has(words));
    let is_report = !run.stderr.crash_addresses().is_empty();
    Ok(!run.stderr.has("error while loading shared libraries") && (is_report || !has_complained))
}

impl Session<'_> {
    fn origin(&self) -> ProblemIdentity {
        ProblemIdentity::of_run(self.setup, self.problem, Some(self.exec))
    }

    /// Runs the findings that earlier runs saved for this problem, the newest first.
    fn try_saved(&self, search: &mut Search, passed: &mut u64) -> Result<()> {
        let _stage = Stage::of_search(self.setup.observer, "saved findings", None, None);
        let origin = self.origin();
        let is_own = |saved: &SavedFailure| {
            saved.record.fuzzed.as_ref().is_some_and(|fuzzed| origin.owns(fuzzed))
        };
        let own = SavedFailure::all_under(&self.request.shrinking.failures).filter(is_own);
        for saved in own.take(MAX_SAVED_INPUTS) {
            let Some(path) = saved.inputs().into_iter().find(|path| path.is_file()) else {
                continue;
            };
            let outcome = search.try_saved(path)?;
            *passed += u64::from(matches!(outcome, Some(Outcome::Passed | Outcome::Refused)));
        }
        Ok(())
    }

    fn search(&self, search: &mut Search, inputs: &Inputs, time: Option<Duration>) -> Result<()> {
        let runs = self.request.runs;
        let stage = Stage::of_search(self.setup.observer, self.problem.name(), runs, time);
        let until = Until { inputs: runs, deadline: time.map(|time| Instant::now() + time) };
        search.run(inputs, until, &|done| stage.show(done, &format!("{done} inputs")))
    }

    fn conclude(&self, search: Search) -> Vec<FuzzFinding> {
        let observer = self.setup.observer;
        if search.findings.len() >= MAX_FINDINGS {
            observer.note(&format!("the search stopped at {MAX_FINDINGS} findings"));
        }
        if self.examiner.is_erratic() {
            observer.note("the program gave two answers to one file, so a respelling was faulted only where a reference rejects its answer");
        }
        self.setup.note_disagreements(&self.examiner.plain);
        let quickest = search.quickest.unwrap_or_default();
        let findings = search.into_findings();
        let stage = Stage::of_steps(observer, "minimising", findings.len());
        let mut known: HashSet<Key> =
            findings.iter().map(|each| (each.input.form, each.fault.site.clone())).collect();
        let reported = findings.iter().map(|finding| match &finding.saved_as {
            Some(path) => Some(self.described(finding, &finding.input, &finding.fault, Some(path))),
            None => self.minimise_and_save(finding, &findings, &mut known, quickest),
        });
        reported.inspect(|_| stage.step()).flatten().collect()
    }

    /// Saves the original at once, and the rest when minimising is over. None if it turns out to
    /// be one that is `known`.
    fn minimise_and_save(
        &self,
        finding: &Finding,
        all: &[Finding],
        known: &mut HashSet<Key>,
        quickest: Duration,
    ) -> Option<FuzzFinding> {
        let Request { seed, shrinking: plan, .. } = self.request;
        let name = format!("fuzz-{}-{seed}-{}", self.problem.name(), finding.index);
        let mut folder = FailureFolder::create(&plan.failures, &name);
        folder.save("original.in", &finding.input.bytes);
        folder.save_record(&Record::of_fuzzing(self.origin(), *seed, finding.index));
        let minimised =
            unless_cancelled(minimise(self.examiner, finding, all, quickest, plan.time))
                .inspect_err(|error| self.setup.observer.warn(&format!("{error:#}")));
        let (input, fault) = match &minimised {
            Ok(Some(Some((input, fault)))) => (input, fault),
            _ => (&finding.input, &finding.fault),
        };
        let has_gained_line =
            fault.site != finding.fault.site && matches!(fault.site, Site::Line(_));
        if has_gained_line && !known.insert((input.form, fault.site.clone())) {
            folder.discard();
            return None;
        }
        folder.save(MINIMAL_FILE, &input.bytes);
        if input.form != Form::Damaged {
            folder.save(CLEAN_FILE, &input.clean);
        }
        if let Some(expected) = &fault.expected {
            folder.save("expected.out", expected);
            folder.save("actual.out", &fault.output);
        }
        folder.save("stderr.txt", &fault.stderr.text);
        let path: Option<PathBuf> =
            folder.finish(self.setup.observer).map(|folder| folder.join(MINIMAL_FILE));
        Some(self.described(finding, input, fault, path.as_deref()))
    }

    fn described(
        &self,
        finding: &Finding,
        input: &Input,
        fault: &Fault,
        path: Option<&Path>,
    ) -> FuzzFinding {
        FuzzFinding {
            index: finding.index,
            reason: format!("on {}: {}", input.form.phrase(), fault.reason),
            kind: Some(fault.symptom.name().to_owned()),
            form: Some(input.form.name().to_owned()),
            place: match &fault.site {
                Site::Line(line) => Some(line.clone()),
                Site::Unknown(..) => None,
            },
            times: finding.times,
            was_saved: finding.saved_as.is_some(),
            original_bytes: finding.input.bytes.len(),
            minimal_bytes: input.bytes.len(),
            stderr: fault.stderr.telling_lines(),
            expected: fault.expected.as_deref().map(quoted),
            actual: fault.expected.as_ref().map(|_| quoted(&fault.output)),
            ..shown(&input.bytes, path, &self.replay(path))
        }
    }

    fn replay(&self, path: Option<&Path>) -> Arguments {
        let Replay { puzzle, options } =
            self.setup.replay(self.problem, path.and_then(Path::parent));
        let mut replay = Arguments::default();
        replay.word("fuzz");
        replay.named("--puzzle", puzzle);
        replay.named("--exec", Some(&self.exec.line));
        replay.named("--replay", path);
        for skip in &self.request.skipped {
            replay.option("--skip", Some(skip.name()));
        }
        replay.extend(options);
        replay
    }
}
