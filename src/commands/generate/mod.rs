//! `gen`: valid cases, as one file or as pairs of files.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::config::Setup;
use crate::jury::{Expected, Jury};
use crate::problem::file::{Filling, LimitSource};
use crate::problem::generation::Options;
use crate::problem::{Case, JudgeError, file};
use crate::runner::{AnswerPolicy, Campaign, Collected, Collector, Packing, Source};
use crate::system::files::{self, Existing};
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;
use crate::system::ordered::{Flow, break_if};
use crate::text::{Name, counted};

/// A thread takes cases of about this many cells at a time.
const CHUNK_CELLS: usize = 1 << 18;
const MAX_CHUNK: usize = 256;
/// After this many in a row are discarded, no more are tried.
const MAX_MISSES: usize = 300;

/// What makes the cases. Unless the user has chosen a size, they break no guess, so that they can
/// be trusted as tests.
struct Maker<'a> {
    setup: &'a Setup<'a>,
    jury: Jury,
    campaign: Campaign,
}

impl<'a> Maker<'a> {
    fn new(setup: &'a Setup, options: &Options) -> Result<Self> {
        let jury = setup.jury(setup.problem())?;
        let jury = if options.size.is_none() { jury.within_guesses() } else { jury };
        for sentence in &jury.guesses.unread {
            setup
                .observer
                .warn(&format!("a case may break this sentence, which was not read: {sentence}"));
        }
        Ok(Self { setup, campaign: Campaign::singly(&jury, options)?, jury })
    }

    /// Hands `keep` the files in order, until it has about `wanted` and says so. Each is one of the
    /// problem's own cases or one generated file, and is passed through `finish` on its own thread.
    fn draw<T: Send>(
        &mut self,
        wanted: u64,
        answering: AnswerPolicy,
        finish: impl Fn(Collected) -> Result<T> + Sync,
        mut keep: impl FnMut(T) -> Flow + Send,
    ) -> Result<()> {
        let is_cheap = self.campaign.has_own_families() && !self.jury.runs_programs();
        let most = if is_cheap { CHUNK_CELLS / self.campaign.largest().area().max(1) } else { 1 };
        let chunk = (wanted as usize / MAX_CHUNK).min(most).clamp(1, MAX_CHUNK) as u64;
        self.campaign.packing = Packing::Singly(chunk);
        let collector = Collector {
            round: wanted.div_ceil(chunk),
            most_misses: MAX_MISSES as u64,
            answering,
            ..Collector::new(&self.campaign, &self.jury, u64::MAX)
        };
        let mut has_enough = false;
        let discards = collector.run(
            |made, _| finish(made),
            |item| keep(item).inspect(|flow| has_enough = flow.is_break()),
        )?;
        let why = discards.why().unwrap_or_default();
        ensure!(has_enough, JudgeError::new(format!("no valid case could be made: {why}")));
        if discards.broken > 0 {
            let cases = counted(discards.broken, "case");
            self.setup.observer.note(&format!("discarded {cases}. For the first, {why}"));
        }
        Ok(())
    }
}

/// Writes one file of `count` cases.
pub(crate) fn write_file(
    setup: &Setup,
    options: &Options,
    count: u64,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let problem = &**setup.problem();
    let framing = problem.framing();
    ensure!(
        framing.holds_many() || count == 1,
        "a {} file holds one case, so --count {count} needs --out DIR",
        problem.name()
    );
    if problem.file_limits().source != LimitSource::Packing {
        out.write_all(&file::write(problem, &limited_file(setup, options, count)?))?;
        return Ok(out.flush()?);
    }
    let mut maker = Maker::new(setup, options)?;
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let mut text = Vec::new();
    framing.write_header(count, &mut text);
    out.write_all(&text)?;
    let write_first = |made: Collected| {
        let mut text = Vec::new();
        problem.write_case(&made.file.cases[0], &mut text);
        Ok(text)
    };
    let mut left = count;
    maker.draw(count, AnswerPolicy::Never, write_first, |case| {
        out.write_all(&case)?;
        left -= 1;
        break_if(left == 0)
    })?;
    text.clear();
    framing.write_footer(&mut text);
    out.write_all(&text)?;
    Ok(out.flush()?)
}

/// Makes `count` cases that fit one file together, for a problem whose files are limited.
fn limited_file(setup: &Setup, options: &Options, count: u64) -> Result<Vec<Case>> {
    let problem = &**setup.problem();
    let limits = problem.file_limits();
    let too_many =
        || format!("{count} such cases of {} do not fit one file; give --out DIR", problem.name());
    ensure!(count <= limits.cases as u64, "{} (a file has at most {})", too_many(), limits.cases);
    let count = count as usize;
    let share = if count == 1 { usize::MAX } else { limits.cells / count };
    let mut maker = Maker::new(setup, &Options { max_cells: Some(share), ..options.clone() })?;
    let mut filling = Filling::new(problem, &limits);
    let mut cases = Vec::new();
    let mut skipped = 0;
    maker.draw(
        count as u64,
        AnswerPolicy::Never,
        |made| Ok(made.file.cases),
        |drawn| {
            for case in drawn {
                // A long list could leave no room for the cases after it.
                let is_modest =
                    case.cells() <= share.max(2 * case.size().area()) || skipped >= MAX_MISSES / 2;
                if cases.len() < count && is_modest && filling.admit(&case) {
                    cases.push(case);
                } else {
                    skipped += 1;
                }
            }
            ensure!(cases.len() == count || skipped < MAX_MISSES + count, too_many());
            break_if(cases.len() == count)
        },
    )?;
    match maker.jury.objection_to_file(&cases, StopToken::INTERRUPT)? {
        Some(why) => bail!("{}: {why}", too_many()),
        None => Ok(cases),
    }
}

/// Writes `count` numbered inputs, each with its answer.
pub(crate) fn write_pairs(
    setup: &Setup,
    options: &Options,
    count: u64,
    folder: &Path,
) -> Result<()> {
    let mut maker = Maker::new(setup, options)?;
    let prefix = format!("{}-", files::safe_name(setup.problem().name()));
    let digits = count.to_string().len().max(3);
    refuse_to_overwrite(folder, &prefix, digits, count)?;
    let stage = Stage::of_search(setup.observer, "gen", Some(count), None);
    let answered = |made: Collected| match made.expected {
        Expected::Unasked => Ok((made.input, None)),
        expected => Ok((made.input, Some(expected.required()?))),
    };
    let (mut written, mut with_answer) = (0, 0);
    maker.draw(count, AnswerPolicy::Afresh, answered, |(input, answers)| {
        written += 1;
        let path = |extension: &str| folder.join(format!("{prefix}{written:0digits$}.{extension}"));
        // The answer goes first, so that an interruption leaves no input without one.
        if let Some(answers) = answers {
            files::write(&path("ans"), Existing::Keep, &answers.text)?;
            with_answer += 1;
        }
        files::write(&path("in"), Existing::Keep, &input)?;
        stage.step();
        break_if(written == count)
    })?;
    drop(stage);
    let (inputs, answers) = (counted(written, "input"), counted(with_answer, "answer file"));
    setup.observer.note(&format!("wrote {inputs} and {answers} to {}", folder.shown()));
    Ok(())
}

/// Checks before anything is written, so that a refusal leaves no mix of old and new.
fn refuse_to_overwrite(folder: &Path, prefix: &str, digits: usize, count: u64) -> Result<()> {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let Some((stem, "in" | "ans")) = name.rsplit_once('.') else { continue };
        let Some(number) = stem.strip_prefix(prefix).filter(|number| number.len() == digits) else {
            continue;
        };
        if number.parse().is_ok_and(|number: u64| (1..=count).contains(&number)) {
            bail!("will not overwrite {}; give --out another folder", entry.path().shown());
        }
    }
    Ok(())
}
