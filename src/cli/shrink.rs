//! `shrink`: minimise a failing input that the user already has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use super::context::{Context, Source, located};
use super::options::{LimitOptions, ShrinkOptions, command_line};
use super::show::illustrate;
use super::{Status, console, signals};
use crate::exec::CompileError;
use crate::harness::shrink::Witness;
use crate::harness::stress::{Caught, Outside, Subject, shrink_and_save};
use crate::problems::registry::{Recognised, with_puzzle};
use crate::puzzle::Rules;
use crate::puzzle::reader::{is_judge_format, write_file};
use crate::report::render::svg;
use crate::report::{Body, Failure, Shrink};
use crate::system::files::FailureFolder;
use crate::system::interrupt;
use crate::testset::Entry;
use crate::text::Input;

#[derive(Args)]
pub(super) struct Options {
    /// An input on which the program fails
    file: PathBuf,
    /// A command line, or one .cpp, .c, .rs, .py or .java file
    #[arg(long, value_name = "CMD")]
    exec: String,
    /// Accept the right words in another layout
    #[arg(long)]
    lenient: bool,
    /// Print a report in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    shrinking: ShrinkOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let entry = Entry::named(&options.file);
    let original = entry.load()?;
    let mut input = Input::from_file(&original).recording();
    let recognised = Recognised::new(&mut input, context.puzzle)
        .map_err(|error| anyhow::anyhow!(located(&entry.name, &error)))?;
    let source = Source { name: &entry.name, input, recognised };
    let failure =
        with_puzzle!(recognised.kind, P => shrink::<P>(options, source.cases::<P>()?, &original))?;
    console::conclude(
        Body::Shrink(Shrink {
            puzzle: recognised.kind.name().to_owned(),
            file: entry.name,
            failure,
        }),
        options.json,
    )
}

fn shrink<P: Rules>(
    options: &Options,
    cases: Vec<P::Case>,
    original: &[u8],
) -> Result<Option<Failure>> {
    let subject = match options.limits.prepare(&options.exec)? {
        Ok(program) => Outside::new(options.exec.clone(), Arc::new(program), options.lenient),
        Err(CompileError(said)) => return Ok(Some(Failure::of_compiling(&options.exec, said))),
    };
    if !is_judge_format::<P>(&write_file::<P>(&cases)) {
        console::warn(
            "the input is outside the judge's limits, so a right program may fail on it; see `mazebench validate`",
        );
    }
    signals::sum_up_on_interrupt();
    let Some(symptom) = subject.try_in_full::<P>(&cases, &interrupt::requested)? else {
        return Ok(None);
    };
    let caught = Caught::<P> {
        index: symptom.suspect as u64,
        replay_cases: 0,
        hung: false,
        witness: Witness { cases, symptom },
    };
    let failure =
        save(caught, original, &subject, &options.shrinking, &format!("{}-shrunk", P::NAME))?;
    let minimal = Path::new(&failure.folder).join("minimal.in").display().to_string();
    let words =
        ["judge".to_owned(), minimal, "--exec".to_owned(), options.exec.clone()].into_iter();
    let replay = command_line(
        words.chain(options.limits.words()).chain(options.lenient.then(|| "--lenient".to_owned())),
    );
    Ok(Some(Failure { replay, ..failure }))
}

/// Shrinks a failure into a new folder, with its picture.
pub(super) fn save<P: Rules>(
    caught: Caught<P>,
    original: &[u8],
    subject: &dyn Subject<P>,
    options: &ShrinkOptions,
    name: &str,
) -> Result<Failure> {
    let folder = FailureFolder::create(&options.failures, name)?;
    let bar = console::search_bar("shrinking", "cells tried", None, Some(options.shrink_time));
    let failure =
        shrink_and_save(caught, original, subject, options.shrink_time, &folder, &|cells| {
            bar(cells as u64)
        })?;
    if let Some(scene) = illustrate(P::NAME, &failure.evidence) {
        folder.save("minimal.svg", svg::document(&scene).as_bytes())?;
    }
    Ok(failure)
}
