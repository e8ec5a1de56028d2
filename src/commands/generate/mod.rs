//! `gen`: valid cases, as one file or as pairs of files.

use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::config::Setup;
use crate::jury::Discards;
use crate::problem::file::{Filling, LimitSource};
use crate::problem::generator::Options;
use crate::problem::{Case, file};
use crate::runner::campaign::{Campaign, Drawing};
use crate::system::files::{self, Existing};
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;
use crate::system::ordered::{self, Flow, break_if};
use crate::text::Name;

/// A thread takes cases of about this many cells at a time.
const CHUNK_CELLS: usize = 1 << 18;
const MAX_CHUNK: usize = 256;
/// After this many in a row are discarded, no more are tried.
const MAX_MISSES: usize = 300;

fn campaign(setup: &Setup, options: &Options) -> Result<Campaign> {
    let options = Options { one_per_file: true, ..options.clone() };
    Campaign::new(Arc::new(setup.jury(setup.problem())?), &options, setup.generator.clone())
}

/// Hands `keep` the campaign's items in order, until it has about `wanted` and says so. Each is one
/// of the problem's own cases, or the cases of one generated file, and is passed through `finish`
/// on the thread that made it.
fn draw<T: Send>(
    campaign: &Campaign,
    wanted: u64,
    finish: impl Fn(Vec<Case>) -> Result<T> + Sync,
    mut keep: impl FnMut(T) -> Flow + Send,
) -> Result<()> {
    let is_cheap = campaign.has_own_families() && !campaign.jury.runs_programs();
    let most = if is_cheap { CHUNK_CELLS / campaign.largest().area().max(1) } else { 1 };
    let chunk = (wanted as usize / MAX_CHUNK).min(most).clamp(1, MAX_CHUNK);
    let make = |first: u64, stop: StopToken| {
        let mut drawing = Drawing::new(stop);
        let mut items = Vec::with_capacity(chunk);
        for index in first..first + chunk as u64 {
            let cases = campaign.draw(index, index, &mut drawing)?;
            items.extend((!cases.is_empty()).then(|| finish(cases)).transpose()?);
        }
        Ok((items, drawing.discards))
    };
    let mut discards = Discards::default();
    let mut misses = 0;
    let mut absorb = |(items, unused): (Vec<T>, Discards)| {
        discards.absorb(unused);
        misses = if items.is_empty() { misses + chunk } else { 0 };
        let why = discards.why().unwrap_or_default();
        ensure!(misses < MAX_MISSES, "JE: no valid case could be made: {why}");
        let mut flows = items.into_iter().map(&mut keep);
        flows.find(|flow| !matches!(flow, Ok(ControlFlow::Continue(())))).unwrap_or(break_if(false))
    };
    // No more are begun than could be wanted, since one huge case may take long.
    let mut first = 0;
    let mut has_enough = wanted == 0;
    while !has_enough {
        let end = first + wanted.next_multiple_of(chunk as u64);
        ordered::for_each((first..end).step_by(chunk), StopToken::INTERRUPT, make, |made| {
            absorb(made).inspect(|flow| has_enough = flow.is_break())
        })?;
        first = end;
    }
    Ok(())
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
    if problem.file_limits().origin != LimitSource::Batching {
        out.write_all(&file::write(problem, &limited_file(setup, options, count)?))?;
        return Ok(out.flush()?);
    }
    let campaign = campaign(setup, options)?;
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let mut text = Vec::new();
    framing.write_opening(count, &mut text);
    out.write_all(&text)?;
    let write_first = |cases: Vec<Case>| {
        let mut text = Vec::new();
        problem.write_case(&cases[0], &mut text);
        Ok(text)
    };
    let mut left = count;
    draw(&campaign, count, write_first, |case| {
        out.write_all(&case)?;
        left -= 1;
        break_if(left == 0)
    })?;
    text.clear();
    framing.write_closing(&mut text);
    out.write_all(&text)?;
    Ok(out.flush()?)
}

/// `count` cases that fit one file together, for a problem whose files are limited.
fn limited_file(setup: &Setup, options: &Options, count: u64) -> Result<Vec<Case>> {
    let problem = &**setup.problem();
    let limits = problem.file_limits();
    let too_many =
        || format!("{count} such cases of {} do not fit one file; give --out DIR", problem.name());
    ensure!(count <= limits.cases as u64, "{} (a file has at most {})", too_many(), limits.cases);
    let count = count as usize;
    let share = if count == 1 { usize::MAX } else { limits.cells / count };
    let campaign = campaign(setup, &Options { max_cells: Some(share), ..options.clone() })?;
    let mut filling = Filling::new(problem, &limits);
    let mut cases = Vec::new();
    let mut skipped = 0;
    draw(&campaign, count as u64, Ok, |drawn| {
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
    })?;
    match campaign.jury.objection_to_file(&cases, StopToken::INTERRUPT)? {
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
    let campaign = campaign(setup, options)?;
    let prefix = format!("{}-", files::safe_name(setup.problem().name()));
    let digits = count.to_string().len().max(3);
    refuse_to_overwrite(folder, &prefix, digits, count)?;
    let stage = Stage::of_search(setup.observer, "gen", Some(count), None);
    let jury = &campaign.jury;
    let answered = |cases: Vec<Case>| {
        let input = file::write(&*jury.problem, &cases);
        let answers = jury.oracle.as_ref().map(|_| jury.solve(&input)).transpose()?;
        Ok((input, answers))
    };
    let mut written = 0;
    draw(&campaign, count, answered, |(input, answers)| {
        written += 1;
        let path = |extension: &str| folder.join(format!("{prefix}{written:0digits$}.{extension}"));
        // The answer goes first, so that an interruption leaves no input without one.
        if let Some(answers) = answers {
            files::write(&path("ans"), Existing::Keep, &answers.text)?;
        }
        files::write(&path("in"), Existing::Keep, &input)?;
        stage.step();
        break_if(written == count)
    })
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
