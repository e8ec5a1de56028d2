//! Puts saved reports together.

use anyhow::{Result, bail, ensure};

use super::{Body, Report, Stress};

/// Shards become one report, and so do runs of `fuzz`, and of `judge` on one program. Others stay
/// as they are. Each comes with the name of its file, for messages.
pub(crate) fn merge(reports: Vec<(String, Report)>) -> Result<Vec<Report>> {
    let is_shard =
        |report: &Report| matches!(&report.body, Body::Stress(stress) if stress.shard.is_some());
    let has_shards = reports.iter().any(|(_, report)| is_shard(report));
    let mut merged: Vec<Report> = Vec::new();
    let mut first_shard: Option<(String, Report)> = None;
    let mut shards = Vec::new();
    for (name, report) in reports {
        if let (true, Body::Stress(stress)) = (has_shards, &report.body) {
            ensure!(!report.interrupted, "{name} is from an interrupted run; run that shard again");
            let (first_name, first) =
                first_shard.get_or_insert_with(|| (name.clone(), report.clone()));
            let mismatch = format!("{name} does not match {first_name}");
            ensure!(
                first.mazebench == report.mazebench,
                "{mismatch}: they come from different releases"
            );
            ensure!(
                first.problem == report.problem,
                "{mismatch}: the shards differ in their description, reference or other programs"
            );
            shards.push((name, stress.clone()));
        } else if !merged.iter_mut().any(|earlier| absorb(earlier, &report)) {
            merged.push(report);
        }
    }
    if let Some((_, first)) = first_shard {
        merged.insert(0, Report { body: Body::Stress(merge_shards(shards)?), ..first });
    }
    Ok(merged)
}

fn absorb(into: &mut Report, other: &Report) -> bool {
    if into.problem != other.problem {
        return false;
    }
    match (&mut into.body, other.body.clone()) {
        (Body::Judge(into), Body::Judge(other))
            if into.exec == other.exec && into.programs.is_none() && other.programs.is_none() =>
        {
            into.files.extend(other.files);
            into.unpaired.extend(other.unpaired);
        }
        (Body::Fuzz(into), Body::Fuzz(other))
            if into.exec == other.exec && into.skipped == other.skipped =>
        {
            into.inputs = into.inputs.saturating_add(other.inputs);
            into.rejected = into.rejected.saturating_add(other.rejected);
            into.findings = into.findings.saturating_add(other.findings);
            into.puzzles.extend(other.puzzles);
        }
        _ => return false,
    }
    into.interrupted |= other.interrupted;
    true
}

/// What differs between two shards that must not.
fn mismatch(a: &Stress, b: &Stress) -> Option<&'static str> {
    let names = |stress: &Stress| {
        stress.puzzles.iter().map(|puzzle| puzzle.puzzle.clone()).collect::<Vec<_>>()
    };
    let differences = [
        ("number of shards", a.shard.map(|shard| shard.count) != b.shard.map(|shard| shard.count)),
        ("--seed", a.seed != b.seed),
        ("--cases", a.planned_cases != b.planned_cases),
        ("--puzzle", names(a) != names(b)),
        ("--family", a.family != b.family),
        ("--max-size", a.max_size != b.max_size),
        ("--loose", a.loose != b.loose),
        ("--exec", a.exec != b.exec),
        ("limits, solver or reference", a.options != b.options),
    ];
    differences.into_iter().find(|&(_, differs)| differs).map(|(what, _)| what)
}

fn pace(stress: &Stress) -> Option<&str> {
    stress.puzzles.first()?.pace.as_deref()
}

fn merge_shards(mut shards: Vec<(String, Stress)>) -> Result<Stress> {
    let index = |stress: &Stress| stress.shard.map_or(0, |shard| shard.index);
    shards.sort_by_key(|(_, stress)| index(stress));
    let (first_name, first) = &shards[0];
    let count = first.shard.map_or(0, |shard| shard.count);
    for (name, stress) in &shards {
        if let Some(what) = mismatch(first, stress) {
            bail!("{name} does not match {first_name}: the shards differ in {what}");
        }
        if pace(stress) != pace(first)
            && let (Some(one), Some(other)) = (pace(first), pace(stress))
        {
            bail!(
                "{name} does not match {first_name}: they measured the paces {other} and {one}; give every shard `--pace {one}`"
            );
        }
        ensure!(
            (1..=count).contains(&index(stress)),
            "{name} is shard {}/{count}, which cannot be",
            index(stress)
        );
    }
    if let Some([(a, stress), (b, _)]) =
        shards.windows(2).find(|pair| index(&pair[0].1) == index(&pair[1].1))
    {
        bail!("shard {}/{count} is repeated: {a} and {b}", index(stress));
    }
    if let Some(missing) =
        (1..=count).find(|&wanted| shards.iter().all(|(_, stress)| index(stress) != wanted))
    {
        bail!("shard {missing}/{count} is missing ({} of {count} given)", shards.len());
    }

    let mut whole = Stress { shard: None, ..shards.remove(0).1 };
    for (_, stress) in shards {
        whole.puzzles.iter_mut().zip(stress.puzzles).for_each(|(whole, part)| whole.absorb(part));
    }
    // A shard stops at a failure, and only then may it fall short.
    let planned =
        whole.planned_cases.filter(|_| whole.puzzles.iter().all(|puzzle| puzzle.failure.is_none()));
    if let Some(planned) = planned
        && let Some(short) = whole.puzzles.iter().find(|puzzle| puzzle.drawn != planned)
    {
        bail!(
            "the shards ran {} of {planned} cases: --time cut one short, so cases are missing",
            short.drawn
        );
    }
    Ok(whole)
}
