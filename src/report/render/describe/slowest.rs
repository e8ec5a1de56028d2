//! A report of `stress --slowest` in words.

use super::{failure, line};
use crate::report::render::document::{Block, Illustrate, Tone, duration, grouped, memory, share};
use crate::report::{SlowestInput, Stress};
use crate::text::counted;

pub(super) fn describe(stress: &Stress, is_guessed: bool, illustrate: Illustrate) -> Vec<Block> {
    let exec = stress.exec.as_deref().unwrap_or_default();
    let mut blocks =
        vec![Block::Heading(format!("slowest input for {exec}, seed {}", stress.seed))];
    for each in &stress.puzzles {
        if let Some(found) = &each.failure {
            blocks.extend(failure::describe(&each.puzzle, found, is_guessed, illustrate));
        }
        if let Some(slowest) = &each.slowest_input {
            let lines = of_input(slowest, each.cases, stress.time_limit_ms.unwrap_or_default());
            if each.failure.is_some() {
                blocks.push(Block::Aside(lines))
            } else {
                blocks.extend(lines)
            }
        }
    }
    blocks
}

fn of_input(slowest: &SlowestInput, tried: u64, time_limit_ms: f64) -> Vec<Block> {
    let mut lines = vec![origin(slowest, tried)];
    if let Some((ms, kib)) = slowest.cpu_ms.zip(slowest.memory_kib) {
        let (time, time_limit) = (duration(ms * 1e6), duration(time_limit_ms * 1e6));
        let limit = slowest.memory_limit_kib;
        lines.push(format!("CPU time: {time}, or {} of {time_limit}.", share(ms, time_limit_ms)));
        let used = share(kib as f64, limit as f64);
        lines.push(format!("Memory: {}, or {used} of {}.", memory(kib), memory(limit)));
        if let Some(generated_ms) = slowest.generated_ms {
            let time = duration(generated_ms * 1e6);
            lines.push(format!("The slowest input that a family gave takes {time}."));
        }
        if !slowest.checked {
            lines.push("No reference checked the program's answer to it.".to_owned());
        }
    }
    let mut blocks: Vec<Block> = lines.into_iter().map(|text| line(text, Tone::Plain)).collect();
    let listing = Block::Listings(vec![("slowest.in", slowest.input.clone())]);
    blocks.push(Block::Folded("the input".to_owned(), vec![listing]));
    for (label, text) in [("saved in", &slowest.folder), ("time it again", &slowest.replay)] {
        blocks.extend((!text.is_empty()).then(|| Block::Command(label, text.clone())));
    }
    blocks
}

fn origin(slowest: &SlowestInput, tried: u64) -> String {
    let size = slowest.size.as_ref().map(|size| format!(" of {size}")).unwrap_or_default();
    let changes = match slowest.mutations {
        0 => String::new(),
        count => format!(" by {}", counted(count, "change")),
    };
    format!(
        "The slowest of {} has {}{size}, and came from the family `{}`{changes}.",
        counted(grouped(tried), "input"),
        counted(slowest.cases, "case"),
        slowest.family
    )
}
