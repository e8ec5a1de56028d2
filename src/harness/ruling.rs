//! Verdicts on the text of an answer.

use super::lineup::{second_opinion, solve_all};
use crate::puzzle::{Flaw, Rules, Solver};
use crate::report::Verdict;
use crate::text::frame::{MAX_TITLES, may_be_title};
use crate::text::{Line, Tokens, decoded, first_layout_difference, quoted};

/// Why an output is not accepted.
#[derive(Clone, Debug)]
pub(crate) struct Objection {
    pub verdict: Verdict,
    pub reason: String,
    /// The first case that is wrong, counted from 0.
    pub case: usize,
}

/// The cases of one file, with our answers.
pub(crate) struct Solved<'a, P: Rules> {
    pub cases: &'a [P::Case],
    pub answers: std::borrow::Cow<'a, [P::Answer]>,
}

impl<'a, P: Rules> Solved<'a, P> {
    pub fn new(cases: &'a [P::Case]) -> Self {
        Self::by(&mut *P::solver(), cases)
    }

    pub fn by(solver: &mut dyn Solver<P>, cases: &'a [P::Case]) -> Self {
        Self { cases, answers: solve_all(solver, cases).into() }
    }

    pub fn with_answers(cases: &'a [P::Case], answers: &'a [P::Answer]) -> Self {
        Self { cases, answers: answers.into() }
    }

    pub fn expected(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.cases
            .iter()
            .zip(&*self.answers)
            .for_each(|(case, answer)| P::write_answer(case, answer, &mut text));
        text
    }

    /// Judges a program's output as a judge would. `lenient` forgives the layout.
    pub fn judge_output(&self, output: &[u8], lenient: bool) -> Result<(), Objection> {
        if output == self.expected() { Ok(()) } else { self.replay_output(output, lenient) }
    }

    /// The same, checking every answer even if it is ours.
    pub fn replay_output(&self, output: &[u8], lenient: bool) -> Result<(), Objection> {
        let (mut proper, mut ends) =
            (Vec::with_capacity(output.len()), Vec::with_capacity(self.cases.len()));
        self.check_tokens(Tokens::exact(output), |case, answer| {
            P::write_answer(case, answer, &mut proper);
            ends.push(proper.len());
        })?;
        if lenient || output == proper {
            return Ok(());
        }
        let Some((line, difference)) = first_layout_difference(output, &proper) else {
            return Ok(());
        };
        let offset = memchr::memchr_iter(b'\n', &proper).nth(line).unwrap_or(0);
        let case = ends.partition_point(|&end| end <= offset);
        Err(Objection {
            verdict: Verdict::Presentation,
            reason: format!("the words are right, but {difference}"),
            case,
        })
    }

    /// Judges an answer file, which a person may have saved, by its words alone. Gives the lines
    /// of prose above and below the answers that it passed over.
    pub fn judge_answer_file(&self, file: &[u8]) -> Result<Vec<String>, Objection> {
        let text = decoded(file);
        let text = text.trim_ascii_end();
        let text = text.strip_suffix(b"\x1A").unwrap_or(text);
        let check = |text: &[u8]| self.check_tokens(Tokens::forgiving(text), |_, _| {});
        let Err(objection) = check(text) else { return Ok(Vec::new()) };

        let lines = text.split(|byte| b"\r\n".contains(byte)).map(|text| Line { number: 0, text });
        let lines = lines.filter(|line| !line.is_blank());
        let above: Vec<Line> =
            lines.clone().take(MAX_TITLES).take_while(|&line| is_prose::<P>(line)).collect();
        let below: Vec<Line> =
            lines.rev().take(MAX_TITLES).take_while(|&line| is_prose::<P>(line)).collect();
        let offset = |line: &Line| line.text.as_ptr().addr() - text.as_ptr().addr();
        for (titles, trailers) in
            (0..=above.len()).flat_map(|a| (0..=below.len()).map(move |b| (a, b))).skip(1)
        {
            let (above, below) = (&above[..titles], &below[..trailers]);
            let start = above.last().map_or(0, |line| offset(line) + line.text.len());
            if text
                .get(start..below.last().map_or(text.len(), offset))
                .is_some_and(|rest| check(rest).is_ok())
            {
                return Ok(above
                    .iter()
                    .chain(below)
                    .map(|line| quoted(line.trimmed().text))
                    .collect());
            }
        }
        Err(objection)
    }

    fn check_tokens(
        &self,
        mut tokens: Tokens,
        mut accepted: impl FnMut(&P::Case, &P::Answer),
    ) -> Result<(), Objection> {
        for (index, (case, best)) in self.cases.iter().zip(&*self.answers).enumerate() {
            let claimed = P::read_answer(case, self.cases.get(index + 1), &mut tokens);
            match claimed.and_then(|claimed| P::check(case, &claimed, best).map(|()| claimed)) {
                Ok(claimed) => accepted(case, &claimed),
                Err(flaw) => return Err(self.object(index, &flaw)),
            }
        }
        if tokens.peek().is_none() {
            return Ok(());
        }
        let reason = tokens.expected("nothing after the last answer");
        Err(Objection {
            verdict: Verdict::WrongAnswer,
            reason,
            case: self.cases.len().saturating_sub(1),
        })
    }

    /// Nobody is accused on one solver's word.
    fn object(&self, case: usize, flaw: &Flaw) -> Objection {
        let place =
            if self.cases.len() > 1 { format!("case {}: ", case + 1) } else { String::new() };
        let (verdict, reason) = if flaw.refutes_best {
            (
                Verdict::JudgeError,
                format!("{place}mazebench's own solver is wrong: {}", flaw.reason),
            )
        } else if P::check(
            &self.cases[case],
            &self.answers[case],
            &second_opinion::<P>(&self.cases[case]),
        )
        .is_err()
        {
            (Verdict::JudgeError, format!("{place}mazebench's own solvers disagree"))
        } else {
            (Verdict::WrongAnswer, format!("{place}{}", flaw.reason))
        };
        Objection { verdict, reason, case }
    }
}

fn is_prose<P: Rules>(line: Line) -> bool {
    let has_words = line.text.iter().any(|byte| byte.is_ascii_alphabetic())
        || line.words().any(|word| !word.text.is_ascii());
    has_words && may_be_title(line) && !P::is_answer_phrase(line)
}
