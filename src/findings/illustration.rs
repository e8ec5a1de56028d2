//! `show`, and the pictures in reports: picks the case and the answer to draw.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::config::Setup;
use crate::config::outputs::Output;
use crate::jury::{Answers, Jury};
use crate::problem::answering::{Picture, TestText};
use crate::problem::scene::{MAX_DRAWN_SIDE, Scene};
use crate::problem::{Problem, Rejection, Verdict};
use crate::report::Evidence;
use crate::report::render::svg;
use crate::system::files::{self, Existing};
use crate::testset::Entry;
use crate::text::{Input, counted};

pub(crate) struct Illustration {
    scene: Scene,
    /// What is said of the output, if one was drawn.
    verdict: Option<String>,
    pub is_wrong: bool,
}

impl Illustration {
    pub fn with_verdict(&self) -> Scene {
        let mut scene = self.scene.clone();
        scene.captions.extend(self.verdict.clone());
        scene
    }

    fn without_verdict(self) -> Scene {
        self.scene
    }
}

pub(crate) struct Request<'a> {
    pub input: &'a Path,
    /// By default the first case that `output` gets wrong, or else the first.
    pub index: Option<usize>,
    pub output: Option<&'a Path>,
    pub svg: Option<&'a Path>,
}

pub(crate) fn show(setup: &Setup, request: &Request) -> Result<Illustration> {
    let output = request.output.map(|path| Entry::named(path).load()).transpose()?;
    let loaded = setup.load_input(&Entry::named(request.input))?;
    let jury = setup.jury(&loaded.problem)?;
    let input = loaded.into_text_for(&jury)?;
    // Only a problem that can read an answer draws one.
    let needs_answer =
        output.is_some() || jury.problem.checker().is_some() && jury.oracle.is_some();
    let answers = if needs_answer { jury.solve(&input)? } else { Answers::default() };
    let test = TestText { input: &input, expected: &answers.text };
    let rejection = match &output {
        Some(output) => jury.judge_output(&input, &answers, output)?,
        None => None,
    };
    let illustration = draw(&*jury.problem, test, request.index, output.as_deref(), rejection)?;
    if let Some(path) = request.svg {
        let reads: Vec<&Path> = request.output.into_iter().chain([request.input]).collect();
        Output::Markup.ensure_may_replace(path, &reads, &setup.registry)?;
        files::write(
            path,
            Existing::Replace,
            svg::document(&illustration.with_verdict()).as_bytes(),
        )?;
    }
    Ok(illustration)
}

/// The picture of a failure that a report holds, if the report holds all of its input.
pub(crate) fn of_evidence(problem: &Arc<dyn Problem>, evidence: &Evidence) -> Option<Scene> {
    let input = Evidence::whole(&evidence.input)?;
    let jury = Jury::plain(problem);
    let expected = match jury.oracle {
        Some(_) => jury.solve(input).ok()?.text,
        None => evidence.expected.clone().into_bytes(),
    };
    let test = TestText { input, expected: &expected };
    // An output that is missing or cut short says nothing about where it went wrong.
    let output = Evidence::whole(&evidence.actual);
    let last = count_cases(&**problem, input, None).ok()?.checked_sub(1)?;
    if jury.oracle.is_none() {
        // The report's reason says what is wrong, by rules that are not all in the description.
        let index = evidence.case.unwrap_or(last).min(last);
        return Some(draw(&**problem, test, Some(index), output, None).ok()?.without_verdict());
    }
    let rejection = output.and_then(|output| jury.replay(test, output, false).err());
    let index = rejection.as_ref().and_then(|rejection| rejection.case).unwrap_or(last);
    Some(draw(&**problem, test, Some(index), output, rejection).ok()?.with_verdict())
}

/// An error if the case at `drawn` is too large to draw.
fn count_cases(problem: &dyn Problem, input: &[u8], drawn: Option<usize>) -> Result<usize> {
    let mut count = 0;
    let mut drawn_size = None;
    problem.read(Input::from_text(input), &mut |case| {
        if drawn == Some(count) {
            drawn_size = Some(case.size());
        }
        count += 1;
    })?;
    if let Some(size) =
        drawn_size.filter(|size| problem.largest().is_some() && size.longer_side() > MAX_DRAWN_SIDE)
    {
        bail!(
            "a {size} grid is too large to draw: the limit is {MAX_DRAWN_SIDE} a side (`shrink` makes a failing input small)"
        );
    }
    Ok(count)
}

fn draw(
    problem: &dyn Problem,
    test: TestText,
    index: Option<usize>,
    output: Option<&[u8]>,
    rejection: Option<Rejection>,
) -> Result<Illustration> {
    let index = index.or(rejection.as_ref().and_then(|rejection| rejection.case)).unwrap_or(0);
    let count = count_cases(problem, test.input, Some(index))?;
    ensure!(
        index < count,
        "there is no case {}: the file has {}",
        index + 1,
        counted(count, "case")
    );
    let drawing = problem.answering().and_then(|answering| answering.draw(test, index, output));
    let Picture { mut scene, flaw } =
        drawing.with_context(|| format!("there is no picture for {}", problem.name()))?;

    // Without a flaw in this case, what is left is the layout, or text after the last answer.
    let rejection = rejection.filter(|rejection| rejection.case.is_none_or(|case| case == index));
    let complaint = match (flaw, rejection) {
        (Some(flaw), _) => Some(format!("The output is wrong: {flaw}.")),
        (None, Some(Rejection { verdict: Verdict::Presentation, reason, .. })) => {
            Some(format!("The layout is wrong: {reason}."))
        }
        (None, Some(Rejection { reason, .. })) => Some(format!("The output is wrong: {reason}.")),
        (None, None) => None,
    };
    let is_wrong = complaint.is_some();
    let verdict = output.map(|_| complaint.unwrap_or_else(|| "The output is right.".to_owned()));
    if count > 1 {
        scene.title = format!("{} (case {} of {count})", scene.title, index + 1);
    }
    Ok(Illustration { scene, verdict, is_wrong })
}
