//! What the jury is asked: a test, what to check on it, and how much effort to spend.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::{AnswerSource, Relation};
use crate::problem::Case;
use crate::problem::file::Written;
use crate::problem::steering::Corpus;
use crate::system::budget::Budget;
use crate::system::interrupt::StopToken;
use crate::system::watchdog::Heartbeat;
use crate::text::WhitespaceVariant;

/// One input file, with what is known of it.
#[derive(Clone, Copy)]
pub(crate) struct Test<'a> {
    /// This is the file as a judge would write it.
    pub input: &'a [u8],
    /// A file that the user gave need not have been read, and then has none here.
    pub cases: &'a [Case],
    /// This has the text of each case, if the caller has that at hand.
    pub written: Option<&'a Written>,
    /// The subject gets these bytes, which are `input` in this `form`.
    pub bytes: &'a [u8],
    pub form: Form,
    pub legality: Legality,
    pub check: Check<'a>,
    /// The jury has accepted this output already, and need not run a checker on it again.
    pub accepted: Option<&'a [u8]>,
    pub arguments: &'a [OsString],
    /// These are put in the program's folder.
    pub files: &'a [(PathBuf, Vec<u8>)],
}

/// Says how the bytes that a subject gets differ from a judge's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Clean,
    /// They are the user's own, as `--raw` asks.
    AsSaved,
    Variant(WhitespaceVariant),
    Damaged,
}

/// Says who vouches for an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Legality {
    /// The user gave it, so it is never discarded and breaks no guess.
    Given,
    /// We made it. It meets the rules that we know, which may be guesses.
    Generated,
    /// We made it of more cases than a judge need send at once, so passing a limit is no fault.
    Overfull,
}

/// Says what a run must show. Passing a limit or ending badly fails every check but the last.
#[derive(Clone, Copy)]
pub(crate) enum Check<'a> {
    /// The output must be as right as the reference's, for which this may shorten the time limit.
    Reference(Option<Duration>),
    /// The same holds, but only for an output of a kind that the corpus lacks, and for a few others.
    ReferenceIfNovel(&'a Corpus),
    /// The output must be as right as this one.
    Answer(&'a [u8], AnswerSource),
    /// The output must agree with that of the named program, though neither is known to be right.
    Rival(&'a str, &'a [u8]),
    /// The outputs for this input and for related ones must agree.
    Relations(&'a [Relation]),
    /// The output is not read. If the run fails, the reference is asked whether the input is legal.
    Ending,
    /// The output is not read, and the reference is never asked.
    EndingAlone,
    /// No file may crash the subject, and only a damaged one may be refused. A variant must give the
    /// words of its clean file, whose output this is if it is known.
    Robustness(Option<&'a [u8]>),
}

/// Says how a run is made, and how much is spent on making sure of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// The run gets this much time, and may start warm. A failure is only a suspicion.
    Screen(Duration),
    /// The same holds, in a new process.
    ScreenAfresh(Duration),
    /// The run gets its whole limit, and may start warm. A failure is confirmed.
    Search,
    /// The same holds, in a new process.
    Judge,
    /// The same holds, in a new process that has the machine to itself.
    Confirm,
}

/// An evaluation's link to whoever waits for it.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    /// Once this is due, the result is of no interest.
    pub stop: StopToken<'a>,
    /// Once this is spent, the reference is waited for only if the subject has failed.
    pub budget: Budget,
    /// A caller that watches its own threads for a solver that hangs gives this.
    pub heartbeat: Option<&'a Heartbeat>,
}

impl<'a> From<StopToken<'a>> for Watch<'a> {
    fn from(stop: StopToken<'a>) -> Self {
        Self { stop, budget: Budget::UNLIMITED, heartbeat: None }
    }
}

impl<'a> Test<'a> {
    pub fn generated(input: &'a [u8], cases: &'a [Case], check: Check<'a>) -> Self {
        Self {
            input,
            cases,
            written: None,
            bytes: input,
            form: Form::Clean,
            legality: Legality::Generated,
            check,
            accepted: None,
            arguments: &[],
            files: &[],
        }
    }

    pub fn given(input: &'a [u8], cases: &'a [Case], check: Check<'a>) -> Self {
        Self { legality: Legality::Given, ..Self::generated(input, cases, check) }
    }

    pub fn damaged(bytes: &'a [u8]) -> Self {
        Self::given(&[], &[], Check::Robustness(None)).in_form(Form::Damaged, bytes)
    }

    pub fn in_form(self, form: Form, bytes: &'a [u8]) -> Self {
        Self { form, bytes, ..self }
    }

    /// Gives the subject the bytes as they were `saved`, if there are any.
    pub fn as_saved(self, saved: Option<&'a [u8]>) -> Self {
        saved.map_or(self, |bytes| self.in_form(Form::AsSaved, bytes))
    }
}

impl Effort {
    /// Gives the time of a run whose failure is only a suspicion, and None for any other.
    pub(super) fn screening_time(self) -> Option<Duration> {
        match self {
            Self::Screen(time) | Self::ScreenAfresh(time) => Some(time),
            Self::Search | Self::Judge | Self::Confirm => None,
        }
    }

    pub(super) fn confirms(self) -> bool {
        self.screening_time().is_none()
    }

    pub(super) fn may_start_warm(self) -> bool {
        matches!(self, Self::Screen(_) | Self::Search)
    }
}
