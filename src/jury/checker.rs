//! Has a user's checker judge an output, by testlib's conventions or by Kattis's.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::exec::{Job, Program, Run, Tool, machine};
use crate::problem::JudgeError;
use crate::problem::answering::TestText;
use crate::problem::{Rejection, Verdict};
use crate::report::Points;
use crate::system::interrupt::StopToken;
use crate::system::temporary::Temporary;
use crate::text::printable;

const MAX_MESSAGE: usize = 500;
const FEEDBACK_FOLDER: &str = "feedback";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    /// `INPUT OUTPUT ANSWER`, with the reason on stderr.
    Testlib,
    /// `INPUT ANSWER FEEDBACK_DIR`, with the output on stdin.
    Kattis,
}

#[derive(Clone)]
pub(crate) struct CheckerProgram {
    pub tool: Arc<Tool>,
    pub protocol: Protocol,
    /// They follow the paths.
    pub flags: Vec<String>,
    pub takes_group: bool,
}

#[derive(Default)]
pub(crate) struct Feedback {
    pub points: Option<Points>,
    pub message: Option<String>,
}

/// What a checker makes of an output.
enum Grade {
    Right(Feedback),
    /// With the checker's message.
    Points(f64, String),
    Rejected(Rejection),
}

impl CheckerProgram {
    pub(super) fn feedback(
        &self,
        test: TestText,
        output: &[u8],
        stop: StopToken,
    ) -> Result<Feedback> {
        Ok(match self.grade(test, output, stop)? {
            Grade::Right(feedback) => feedback,
            Grade::Points(points, _) => {
                Feedback { points: Some(Points::Absolute(points)), message: None }
            }
            Grade::Rejected(_) => Feedback::default(),
        })
    }

    pub(super) fn check(
        &self,
        test: TestText,
        output: &[u8],
        stop: StopToken,
    ) -> Result<Option<Rejection>> {
        Ok(match self.grade(test, output, stop)? {
            Grade::Right(_) => None,
            Grade::Rejected(rejection) => Some(rejection),
            // The most points are not stated, so they are taken to be the expected answer's.
            Grade::Points(points, said) => match self.grade(test, test.expected, stop)? {
                Grade::Points(most, _) if points > 0.0 && points >= most => None,
                _ => Some(Rejection::new(Verdict::WrongAnswer, said)),
            },
        })
    }

    fn grade(&self, test: TestText, output: &[u8], stop: StopToken) -> Result<Grade> {
        let program = self.tool.program()?;
        let (folder, paths) =
            machine::beside_others(|| self.save_files(program, test, output), |_| false)?;
        let feedback = folder.path().join(FEEDBACK_FOLDER);
        let arguments: Vec<OsString> =
            paths.into_iter().chain(self.flags.iter().map(OsString::from)).collect();
        let is_kattis = self.protocol == Protocol::Kattis;
        let stdin = if is_kattis { output } else { &[] };
        let run = program.run(Job {
            arguments: &arguments,
            feedback_folder: is_kattis.then_some(&feedback),
            ..self.tool.job(stdin, stop)
        })?;
        Ok(self.read_grade(run, &feedback))
    }

    /// Makes a folder with the files of one check, and gives the paths that the checker is told.
    fn save_files(
        &self,
        program: &Program,
        test: TestText,
        output: &[u8],
    ) -> Result<(Temporary, [OsString; 3])> {
        let folder = program.new_shared_folder()?;
        let saved = |name: &str, bytes: &[u8]| -> Result<OsString> {
            let path = folder.path().join(name);
            fs::write(&path, bytes).context("cannot write a file for the checker")?;
            Ok(path.into())
        };
        let input = saved("test.in", test.input)?;
        let answer = saved("test.ans", test.expected)?;
        let paths = match self.protocol {
            Protocol::Testlib => [input, saved("program.out", output)?, answer],
            Protocol::Kattis => {
                // The format promises a separator at the end of the folder's name.
                let feedback = folder.path().join(FEEDBACK_FOLDER).join("");
                fs::create_dir(&feedback).context("cannot make a folder for the checker")?;
                [input, answer, feedback.into()]
            }
        };
        Ok((folder, paths))
    }

    fn read_grade(&self, run: Run, feedback: &Path) -> Grade {
        let written = |name: &str| fs::read(feedback.join(name)).unwrap_or_default();
        let said = || {
            let messages = [written("judgemessage.txt"), written("teammessage.txt")];
            let messages = messages.iter().chain([&run.stderr.text, &run.output]);
            let first = messages.map(|text| text.trim_ascii()).find(|text| !text.is_empty());
            first.map_or("the checker rejects it, and gives no reason".to_owned(), one_line)
        };
        let rejected = |verdict: Verdict| Grade::Rejected(Rejection::new(verdict, said()));
        // An uncaught exception exits with a status that would otherwise be a verdict.
        let status = run.status.filter(|&status| status == 0 || !run.has_thrown());
        if self.protocol == Protocol::Testlib
            && let Some(points) = status.and_then(|status| testlib_points(status, &run.stderr.text))
        {
            return Grade::Points(points, said());
        }
        match (self.protocol, status) {
            (Protocol::Testlib, Some(0)) | (Protocol::Kattis, Some(42)) => {
                let number = |name: &str| {
                    String::from_utf8_lossy(&written(name))
                        .trim()
                        .parse()
                        .ok()
                        .filter(|number: &f64| number.is_finite())
                };
                let share = || number("score_multiplier.txt").map(Points::Share);
                let message = Some(one_line(&written("judgemessage.txt")));
                Grade::Right(Feedback {
                    points: number("score.txt").map(Points::Absolute).or_else(share),
                    message,
                })
            }
            (Protocol::Testlib, Some(1 | 7)) | (Protocol::Kattis, Some(43)) => {
                rejected(Verdict::WrongAnswer)
            }
            // A wrong format, words after the answer, and an output that ends too soon.
            (Protocol::Testlib, Some(2 | 4 | 8)) => rejected(Verdict::Presentation),
            _ => {
                let why = match (written("judgeerror.txt").trim_ascii(), &run.rejection) {
                    (own @ [_, ..], _) => one_line(own),
                    (_, Some(rejection)) => rejection.reason.clone(),
                    (_, None) => "it exited with status 0, and not with 42 or 43".to_owned(),
                };
                let title = self.tool.title();
                Grade::Rejected(Rejection::from(JudgeError::new(format!("{title} failed: {why}"))))
            }
        }
    }
}

/// `quitp` exits with 7. `_pc(n)` exits with `n`, which may be 0, so only its message tells.
fn testlib_points(status: i32, stderr: &[u8]) -> Option<f64> {
    let opening = if status == 7 { "points " } else { "partially correct (" };
    let stderr = String::from_utf8_lossy(stderr);
    let rest = stderr.lines().find_map(|line| line.strip_prefix(opening))?;
    rest.split([' ', ')']).next()?.parse().ok()
}

pub(super) fn one_line(message: &[u8]) -> String {
    let lines = message[..message.len().min(MAX_MESSAGE)].split(|&byte| byte == b'\n');
    let lines: Vec<String> = lines.map(|line| printable(line.trim_ascii())).collect();
    lines.join(" ")
}
