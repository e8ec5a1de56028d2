//! A puzzle's checker and picture, applied to whole files. Only two cases are in memory at once.

use super::Typed;
use crate::problem::JudgeError;
use crate::problem::answering::{AnswerChecker, Excerpt, Picture, ProperLayout, TestText};
use crate::problem::reader::Reader;
use crate::problem::{Checker, Flaw, Puzzle, Rejection, Verdict};
use crate::text::{Input, Line, Tokens};

/// Steps through the cases of a test, with the right answer to each.
struct Walk<'a, P: Puzzle> {
    puzzle: &'a Typed<P>,
    reader: Reader<'a>,
    expected: Tokens<'a>,
    case: Option<P::Case>,
    next: Option<P::Case>,
    /// Cases visited, the present one included.
    visited: usize,
}

impl<'a, P: Puzzle> Walk<'a, P> {
    const CHECKER: Checker<P> = match P::CHECKER {
        Some(checker) => checker,
        None => Checker::new(|_, _, _| Err(Flaw::new(String::new())), |_, _, _| Ok(())),
    };

    fn new(puzzle: &'a Typed<P>, test: TestText<'a>) -> Result<Self, Rejection> {
        let reader = Reader::new(&*puzzle.format, Input::from_text(test.input));
        let expected = Tokens::exact(test.expected);
        let mut walk = Self { puzzle, reader, expected, case: None, next: None, visited: 0 };
        walk.read_next()?;
        Ok(walk)
    }

    fn read_next(&mut self) -> Result<(), Rejection> {
        let read_into = self.puzzle.read_into;
        let has_next = self.reader.next(&mut |input| read_into(input, &mut self.next));
        if !has_next
            .map_err(|error| Rejection::from(JudgeError::new(format!("bad input: {error}"))))?
        {
            self.next = None;
        }
        Ok(())
    }

    /// Goes on to the next case, and gives its right answer.
    fn advance(&mut self) -> Result<Option<P::Answer>, Rejection> {
        if self.next.is_none() {
            return Ok(None);
        }
        std::mem::swap(&mut self.case, &mut self.next);
        self.read_next()?;
        self.visited += 1;
        let mut expected = self.expected;
        let best = self.read_answer(&mut expected).map_err(|flaw| {
            self.reject(
                Verdict::JudgeError,
                &format!("the jury's answer is wrong: {}", flaw.reason),
            )
        })?;
        self.expected = expected;
        Ok(Some(best))
    }

    fn case(&self) -> &P::Case {
        self.case.as_ref().expect("the walk has advanced")
    }

    fn read_answer(&self, tokens: &mut Tokens) -> Result<P::Answer, Box<Flaw>> {
        (Self::CHECKER.read)(self.case(), self.next.as_ref(), tokens)
    }

    fn read_right_answer(
        &self,
        tokens: &mut Tokens,
        best: &P::Answer,
    ) -> Result<P::Answer, Box<Flaw>> {
        let claimed = self.read_answer(tokens)?;
        (Self::CHECKER.check)(self.case(), &claimed, best)?;
        Ok(claimed)
    }

    fn reject(&self, verdict: Verdict, reason: &str) -> Rejection {
        let is_alone = self.visited == 1 && self.next.is_none();
        let place = if is_alone { String::new() } else { format!("case {}: ", self.visited) };
        Rejection::new(verdict, place + reason).at_case(self.visited - 1)
    }

    fn reject_for(&self, flaw: &Flaw) -> Rejection {
        if flaw.refutes_best {
            self.reject(
                Verdict::JudgeError,
                &format!("the jury's answer is wrong: {}", flaw.reason),
            )
        } else {
            self.reject(Verdict::WrongAnswer, &flaw.reason)
        }
    }
}

impl<P: Puzzle> AnswerChecker for Typed<P> {
    fn check(&self, test: TestText, mut output: Tokens) -> Result<Option<ProperLayout>, Rejection> {
        let mut walk = Walk::new(self, test)?;
        let mut layout = ProperLayout::default();
        while let Some(best) = walk.advance()? {
            let claimed = walk.read_right_answer(&mut output, &best);
            let claimed = claimed.map_err(|flaw| walk.reject_for(&flaw))?;
            P::write_answer(walk.case(), &claimed, &mut layout.text);
            layout.ends.push(layout.text.len());
        }
        if output.peek().is_some() {
            let reason = output.expected("nothing after the last answer");
            let last = walk.visited.saturating_sub(1);
            return Err(Rejection::new(Verdict::WrongAnswer, reason).at_case(last));
        }
        Ok(Some(layout))
    }

    fn excerpt(&self, test: TestText, index: usize) -> Option<Excerpt> {
        let mut walk = Walk::new(self, test).ok()?;
        let mut best = walk.advance().ok()??;
        while walk.visited <= index {
            best = walk.advance().ok()??;
        }
        let mut case = Vec::new();
        P::write_case(walk.case(), &mut case);
        let mut expected = Vec::new();
        P::write_answer(walk.case(), &best, &mut expected);
        Some(Excerpt { input: P::FRAMING.frame(1, &case), expected })
    }

    fn is_answer_phrase(&self, line: Line) -> bool {
        (self.is_answer_phrase)(line)
    }
}

impl<P: Puzzle> Typed<P> {
    pub(super) fn draw_case(
        &self,
        test: TestText,
        index: usize,
        output: Option<&[u8]>,
    ) -> Option<Picture> {
        let draw = self.draw?;
        let mut walk = Walk::new(self, test).ok()?;
        let mut tokens = Tokens::exact(output.unwrap_or(test.expected));
        let mut lost_at = None;
        let mut best = walk.advance().ok()??;
        while walk.visited <= index {
            if lost_at.is_none()
                && let Err(flaw) = walk.read_answer(&mut tokens)
            {
                let reason =
                    format!("it cannot be read past case {}: {}", walk.visited, flaw.reason);
                lost_at = Some(Flaw::new(reason));
            }
            best = walk.advance().ok()??;
        }
        let claimed = match lost_at {
            Some(flaw) => Err(flaw),
            None => walk.read_right_answer(&mut tokens, &best),
        };
        Some(match claimed {
            Ok(answer) => Picture { scene: draw(walk.case(), &answer, None), flaw: None },
            Err(flaw) => {
                Picture { scene: draw(walk.case(), &best, Some(&flaw)), flaw: Some(flaw.reason) }
            }
        })
    }
}
