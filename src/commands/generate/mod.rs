//! `gen`: valid cases, as one file or as pairs of files.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use crate::config::Setup;
use crate::jury::Jury;
use crate::problem::file::{Filling, Origin};
use crate::problem::generator::Options;
use crate::problem::{Case, file};
use crate::runner::campaign::{Campaign, Discards, Drawing};
use crate::system::files::{self, Existing};
use crate::system::interrupt::StopToken;
use crate::system::observer::Stage;
use crate::text::Name;

/// About how many cells are generated between two writes.
const ROUND_CELLS: usize = 4 << 20;
const MAX_ROUND: usize = 1 << 13;
/// Threads take this many small cases at a time.
const CHUNKS_PER_THREAD: usize = 8;
/// After this many in a row are discarded, no more are tried.
const MAX_MISSES: usize = 300;

fn campaign(setup: &Setup, options: &Options) -> Result<Campaign> {
    let options = Options { one_per_file: true, ..options.clone() };
    Campaign::new(Arc::new(setup.jury(setup.problem())?), &options, setup.generator.clone())
}

/// The cases of a campaign in order, made on every core. Each item is one of the problem's own
/// cases, or the cases of one generated file.
struct Stream<'a> {
    campaign: &'a Campaign,
    next: u64,
    misses: usize,
    discards: Discards,
}

impl<'a> Stream<'a> {
    fn new(campaign: &'a Campaign) -> Self {
        Self { campaign, next: 0, misses: 0, discards: Discards::default() }
    }

    /// At most `wanted` items, each passed through `finish` on the thread that made it.
    fn next_round<T: Send>(
        &mut self,
        wanted: u64,
        finish: &(dyn Fn(Vec<Case>) -> T + Sync),
    ) -> Result<Vec<T>> {
        let threads = rayon::current_num_threads();
        let most = (ROUND_CELLS / self.campaign.largest().area().max(1)).clamp(threads, MAX_ROUND);
        let count = wanted.min(most as u64) as usize;
        let chunk = count.div_ceil(threads * CHUNKS_PER_THREAD);
        let chunks = (0..count.div_ceil(chunk))
            .into_par_iter()
            .with_max_len(1)
            .map(|number| -> Result<_> {
                let mut drawing = Drawing::new(StopToken::INTERRUPT);
                let mut items = Vec::with_capacity(chunk);
                for offset in number * chunk..count.min((number + 1) * chunk) {
                    let index = self.next + offset as u64;
                    let cases = self.campaign.draw(index, index, &mut drawing)?;
                    items.extend((!cases.is_empty()).then(|| finish(cases)));
                }
                Ok((items, drawing.discards))
            })
            .collect::<Vec<_>>();
        self.next += count as u64;
        let mut round = Vec::with_capacity(count);
        for chunk in chunks {
            let (items, discards) = chunk?;
            round.extend(items);
            self.discards.absorb(discards);
        }
        self.misses = if round.is_empty() { self.misses + count } else { 0 };
        if self.misses >= MAX_MISSES {
            bail!("JE: no valid case could be made: {}", self.discards.why().unwrap_or_default());
        }
        Ok(round)
    }
}

/// Writes one file of `count` cases.
pub(crate) fn write_file(
    setup: &Setup,
    options: &Options,
    count: u64,
    out: &mut dyn Write,
) -> Result<()> {
    let problem = &**setup.problem();
    let framing = problem.framing();
    ensure!(
        framing.holds_many() || count == 1,
        "a {} file holds one case, so --count {count} needs --out DIR",
        problem.name()
    );
    if problem.file_limits().origin != Origin::Batching {
        out.write_all(&file::write(problem, &limited_file(setup, options, count)?))?;
        return Ok(out.flush()?);
    }
    let campaign = campaign(setup, options)?;
    let mut stream = Stream::new(&campaign);
    let mut text = Vec::new();
    framing.write_opening(count, &mut text);
    let mut left = count;
    while left > 0 {
        let write_first = |cases: Vec<Case>| {
            let mut text = Vec::new();
            problem.write_case(&cases[0], &mut text);
            text
        };
        for case in stream.next_round(left, &write_first)? {
            text.extend(case);
            left -= 1;
        }
        out.write_all(&text)?;
        text.clear();
    }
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
    let mut stream = Stream::new(&campaign);
    let mut filling = Filling::new(problem, &limits);
    let mut cases = Vec::new();
    let mut skipped = 0;
    while cases.len() < count {
        ensure!(skipped < MAX_MISSES + count, too_many());
        for case in
            stream.next_round((count - cases.len()) as u64, &|cases| cases)?.into_iter().flatten()
        {
            // A long list could leave no room for the cases after it.
            let is_modest =
                case.cells() <= share.max(2 * case.size().area()) || skipped >= MAX_MISSES / 2;
            if cases.len() < count && is_modest && filling.admit(&case) {
                cases.push(case);
            } else {
                skipped += 1;
            }
        }
    }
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
    let mut stream = Stream::new(&campaign);
    let mut written = 0;
    while written < count {
        let round = stream.next_round(count - written, &|cases| cases)?;
        let outcomes = (0..round.len())
            .into_par_iter()
            .with_max_len(1)
            .map(|offset| {
                let number = written + offset as u64 + 1;
                write_pair(
                    &campaign.jury,
                    folder,
                    &format!("{prefix}{number:0digits$}"),
                    &round[offset],
                )?;
                stage.step();
                anyhow::Ok(())
            })
            .collect::<Vec<_>>();
        outcomes.into_iter().collect::<Result<()>>()?;
        written += round.len() as u64;
    }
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

/// The answer goes first, so that an interruption leaves no input without one.
fn write_pair(jury: &Jury, folder: &Path, stem: &str, cases: &[Case]) -> Result<()> {
    let input = file::write(&*jury.problem, cases);
    if jury.oracle.is_some() {
        files::write(
            &folder.join(format!("{stem}.ans")),
            Existing::Keep,
            &jury.solve(&input)?.text,
        )?;
    }
    files::write(&folder.join(format!("{stem}.in")), Existing::Keep, &input)
}
