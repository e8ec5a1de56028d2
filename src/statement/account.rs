//! Accounts for the sentences of a page: which are about the input, and whose bounds count.

use super::bounds::Bound;
use super::facts::{Fact, Reading, legend_of};
use super::sections::Topic;
use super::{phrases, prose};

/// A longer sentence is not read.
const MAX_SENTENCE_BYTES: usize = 2000;
/// Any more than so many are taken as one unread sentence.
const MAX_SENTENCES: usize = 500;

#[derive(Clone, Debug)]
pub(crate) struct Sentence {
    pub text: String,
    /// It is about the input, so it is unread unless all of its `facts` are used.
    pub is_binding: bool,
    pub facts: Vec<Fact>,
    /// These may be of use, and nothing is lost if they are not.
    pub asides: Vec<Fact>,
    /// It may restrict the input in a way that is none of its facts.
    pub says_more: bool,
}

/// Says how far a sentence's bounds are to be believed. A later one overrules an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Authority {
    Subtask,
    Remark,
    Binding,
}

pub(super) fn of_passages(passages: &[(Topic, String)]) -> Vec<Sentence> {
    let mut sentences: Vec<(Authority, Sentence)> = Vec::new();
    for (topic, paragraph) in passages
        .iter()
        .flat_map(|(topic, text)| prose::paragraphs(text).into_iter().map(|each| (*topic, each)))
    {
        let legend = legend_of(&paragraph);
        for (authority, sentence) in
            prose::sentences(&paragraph).into_iter().filter_map(|text| read(text, topic, &legend))
        {
            match sentences.iter().position(|(_, other)| other.text == sentence.text) {
                // A page may have its input twice, and the same words after two symbols.
                Some(place) if sentences[place].0 < authority => {
                    sentences[place] = (authority, sentence)
                }
                Some(place) if sentences[place].1.facts == sentence.facts => {}
                _ if sentences.len() < MAX_SENTENCES => sentences.push((authority, sentence)),
                _ => {
                    sentences[MAX_SENTENCES - 1] =
                        (authority, Sentence { says_more: true, is_binding: true, ..sentence })
                }
            }
        }
    }
    without_overruled_bounds(sentences)
}

fn read(text: &str, topic: Topic, legend: &[String]) -> Option<(Authority, Sentence)> {
    let authority = match topic {
        _ if topic == Topic::Subtasks || phrases::SUBTASK.is_in(text) => Authority::Subtask,
        Topic::Input | Topic::Constraints => Authority::Binding,
        _ if phrases::PROMISE.is_in(text) => Authority::Binding,
        Topic::Output => return None,
        _ => Authority::Remark,
    };
    let is_binding = authority == Authority::Binding;
    let is_too_long = text.len() > MAX_SENTENCE_BYTES;
    let text = &text
        [..(0..=text.len().min(MAX_SENTENCE_BYTES)).rfind(|&end| text.is_char_boundary(end))?];
    let mut reading = Reading::of(text, legend);
    let says_more = is_binding && (is_too_long || reading.says_more(text, topic));
    reading.asides.extend((says_more && phrases::LINKED.is_in(text)).then_some(Fact::Linked));
    let Reading { mut facts, mut asides, .. } = reading;
    // A story speaks of what a player may do far more often than of what the input holds.
    let is_credible = |fact: &Fact| match fact {
        Fact::Range { .. } => is_binding,
        Fact::Count { least, most, .. } => {
            is_binding || Some(*least) == *most || phrases::PRESENCE.is_in(text)
        }
        _ => true,
    };
    facts.retain(is_credible);
    asides.retain(is_credible);
    // What is said about a sample holds for that sample.
    if topic == Topic::Notes && !is_binding {
        facts.retain(|fact| fact.bound().is_some());
        asides.clear();
    }
    let is_of_use = says_more || !facts.is_empty() || !asides.is_empty();
    is_of_use.then(|| {
        (authority, Sentence { text: prose::shown(text), is_binding, facts, asides, says_more })
    })
}

/// Of the bounds on one term from one side, those of the highest authority count. Among subtasks
/// that is the widest, and a bound of a subtask by another name counts for nothing.
fn without_overruled_bounds(mut sentences: Vec<(Authority, Sentence)>) -> Vec<Sentence> {
    let own_bounds = |(authority, sentence): &(Authority, Sentence)| -> Vec<(Authority, Bound)> {
        sentence
            .facts
            .iter()
            .filter_map(Fact::bound)
            .map(|bound| (*authority, bound.clone()))
            .collect()
    };
    let all: Vec<(Authority, Bound)> =
        sentences.iter().flat_map(own_bounds).take(MAX_SENTENCES).collect();
    for (authority, sentence) in
        sentences.iter_mut().filter(|(authority, _)| *authority != Authority::Binding)
    {
        let is_overruled = |bound: &Bound| {
            let Some((term, is_upper, number)) = bound.by_number() else { return true };
            all.iter().any(|(theirs, other)| {
                let is_rival = *(if is_upper { &other.left } else { &other.right }) == *term;
                let is_wider = other
                    .by_number()
                    .is_some_and(|(.., own)| if is_upper { own > number } else { own < number });
                is_rival
                    && (theirs > authority
                        || *theirs == Authority::Subtask && theirs == authority && is_wider)
            })
        };
        sentence.facts.retain(|fact| fact.bound().is_none_or(|bound| !is_overruled(bound)));
    }
    sentences.into_iter().map(|(_, sentence)| sentence).collect()
}
