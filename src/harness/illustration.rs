//! Picks the case and the answer to draw.

use anyhow::{Result, ensure};

use super::ruling::Solved;
use crate::puzzle::scene::{MAX_DRAWN_SIDE, Scene};
use crate::puzzle::{Flaw, Rules};
use crate::report::Verdict;
use crate::text::{Tokens, counted};

pub(crate) struct Illustration {
    pub scene: Scene,
    pub is_wrong: bool,
}

/// Draws case `index`; by default the first that `output` gets wrong, or else the first.
pub(crate) fn draw<P: Rules>(
    solved: &Solved<P>,
    index: Option<usize>,
    output: Option<&[u8]>,
) -> Result<Illustration> {
    let objection = output.and_then(|output| solved.judge_output(output, false).err());
    let index = index.or(objection.as_ref().map(|objection| objection.case)).unwrap_or(0);
    ensure!(
        index < solved.cases.len(),
        "there is no case {}: the file has {}",
        index + 1,
        counted(solved.cases.len(), "puzzle")
    );
    let (case, best) = (&solved.cases[index], &solved.answers[index]);
    let size = P::size(case);
    ensure!(
        size.longer_side() <= MAX_DRAWN_SIDE,
        "a {size} grid is too large to draw: the limit is {MAX_DRAWN_SIDE} a side (`shrink` makes a failing input small)"
    );

    let claimed = output.map(|output| claimed_answer(solved, index, output));
    let (mut scene, remark) = match &claimed {
        None => (P::draw(case, best, None), None),
        Some(Err(flaw)) => (
            P::draw(case, best, Some(flaw)),
            Some(Err(format!("The output is wrong: {}.", flaw.reason))),
        ),
        Some(Ok(answer)) => {
            // What is left to object to is the layout, or text after the last answer.
            let remark = objection.filter(|objection| objection.case == index).map_or(
                Ok("The output is right.".to_owned()),
                |objection| {
                    let lead = if objection.verdict == Verdict::Presentation {
                        "The layout is wrong"
                    } else {
                        "The output is wrong"
                    };
                    Err(format!("{lead}: {}.", objection.reason))
                },
            );
            (P::draw(case, answer, None), Some(remark))
        }
    };
    let is_wrong = matches!(remark, Some(Err(_)));
    scene.captions.extend(remark.map(|(Ok(text) | Err(text))| text));
    if solved.cases.len() > 1 {
        scene.title = format!("{} (case {} of {})", scene.title, index + 1, solved.cases.len());
    }
    Ok(Illustration { scene, is_wrong })
}

fn claimed_answer<P: Rules>(
    solved: &Solved<P>,
    index: usize,
    output: &[u8],
) -> Result<P::Answer, Box<Flaw>> {
    let mut tokens = Tokens::exact(output);
    let mut read = |index: usize| {
        P::read_answer(&solved.cases[index], solved.cases.get(index + 1), &mut tokens)
    };
    for earlier in 0..index {
        read(earlier).map_err(|flaw| {
            Flaw::new(format!("it cannot be read past case {}: {}", earlier + 1, flaw.reason))
        })?;
    }
    let answer = read(index)?;
    P::check(&solved.cases[index], &answer, &solved.answers[index]).map(|()| answer)
}
