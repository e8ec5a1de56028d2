//! The verdict on one test: on its answer file, and on a program if there is one.

use anyhow::{Result, anyhow};

use super::ruling::{Objection, Solved};
use crate::exec::{Program, Run, Timing};
use crate::puzzle::Rules;
use crate::puzzle::reader::{clean_copy, is_judge_format};
use crate::report::{Evidence, JudgedFile, Verdict};
use crate::system::interrupt;
use crate::testset::{Entry, Test};

/// Inputs up to this size are kept in the report when they fail, for a picture.
const MAX_EVIDENCE: usize = 2000;

pub(crate) fn rule_on_run<P: Rules>(
    solved: &Solved<P>,
    run: &Run,
    program: &Program,
    lenient: bool,
) -> Result<(), Objection> {
    let ruling = match &run.mishap {
        Some(mishap) => Err(Objection {
            verdict: mishap.verdict,
            reason: mishap.reason.clone(),
            case: solved.cases.len().saturating_sub(1),
        }),
        None => solved.judge_output(&run.output, lenient),
    };
    ruling.map_err(|mut objection| {
        if run.output.is_empty() && run.mishap.is_none() && program.limits.file_io.is_none() {
            objection.reason +=
                " (it printed nothing; if it opens files, name them with --file-io)";
        }
        objection
    })
}

/// An error is the jury's fault: the file cannot be read, or is wrong.
pub(crate) fn check_answer_file<P: Rules>(
    solved: &Solved<P>,
    answer: &Entry,
    warn: &dyn Fn(String),
) -> Result<()> {
    let ignored = solved.judge_answer_file(&answer.load()?).map_err(|objection| {
        anyhow!("the answer file {} is wrong: {}", answer.name, objection.reason)
    })?;
    ignored.iter().for_each(|line| warn(format!("{}: ignored the line {line}", answer.name)));
    Ok(())
}

impl JudgedFile {
    pub fn new(test: &Test, verdict: Verdict, reason: Option<String>) -> Self {
        let (name, answer_file_missing) = (test.input.name.clone(), test.answer.is_none());
        Self {
            name,
            verdict,
            puzzle: None,
            reason,
            cpu_ms: None,
            memory_kib: None,
            answer_file_missing,
            evidence: None,
        }
    }
}

/// Judges a test whose input holds `solved`. None if Ctrl-C came first.
pub(crate) fn judge<P: Rules>(
    test: &Test,
    solved: &Solved<P>,
    program: Option<&Program>,
    lenient: bool,
    warn: &dyn Fn(String),
) -> Result<Option<JudgedFile>> {
    let ruled = |verdict: Verdict, reason: Option<String>| JudgedFile {
        puzzle: Some(P::NAME.to_owned()),
        ..JudgedFile::new(test, verdict, reason)
    };
    let jury_fault = match &test.answer {
        None => program.is_none().then(|| "its answer file is missing".to_owned()),
        Some(answer) => {
            check_answer_file(solved, answer, warn).err().map(|error| format!("{error:#}"))
        }
    };
    let (None, Some(program)) = (&jury_fault, program) else {
        return Ok(Some(ruled(
            if jury_fault.is_some() { Verdict::JudgeError } else { Verdict::Accepted },
            jury_fault,
        )));
    };

    // A right program owes nothing to a file in UTF-16 or with a title, so it gets the clean form.
    let input = clean_copy::<P>(test.input.source.open()?.input())?;
    let Some(run) = program.run(&input, Timing::Fair, &interrupt::requested)? else {
        return Ok(None);
    };
    let file = match rule_on_run(solved, &run, program, lenient) {
        Ok(()) => ruled(Verdict::Accepted, None),
        Err(Objection { verdict, reason, .. }) => {
            let excuse = if is_judge_format::<P>(&input) {
                ""
            } else {
                " (the input is outside the judge's limits: see `validate`)"
            };
            let evidence = (input.len() <= MAX_EVIDENCE).then(|| {
                Evidence::new(
                    &input,
                    &solved.expected(),
                    &run.output[..run.output.len().min(4 * MAX_EVIDENCE)],
                )
            });
            JudgedFile { evidence, ..ruled(verdict, Some(reason + excuse)) }
        }
    };
    Ok(Some(JudgedFile {
        cpu_ms: Some(run.cpu.as_micros() as f64 / 1e3),
        memory_kib: Some(run.memory >> 10),
        ..file
    }))
}
