//! One sentence, on which a rule matches the parts of a meaning: an act, its object, its destination.

use std::ops::Range;

use super::mood::{self, Cue};
use super::words::Pause;
use super::{Kind, Stance, Word};
use crate::syntax::{Span, Text};

/// Positions in a sentence are indices into `words`, which is what a `Table` searches.
#[derive(Clone, Debug)]
pub(crate) struct Sentence {
    pub(crate) text: Text,
    pub(crate) words: Vec<Word>,
    /// It stands in a comment, which a rendered page does not show.
    pub(crate) hidden: bool,
    /// It stands in a code block.
    pub(crate) fenced: bool,
}

impl Sentence {
    /// `words` are placed in `text`, and there is at least one.
    pub(super) fn new(text: &Text, words: &[Word], fenced: bool) -> Self {
        let ticks = |word: &Word| usize::from(word.kind == Kind::Code);
        let start = words
            .first()
            .map_or(0, |word| word.range.start - ticks(word).min(usize::from(text[..word.range.start].ends_with('`'))));
        let end = words
            .last()
            .map_or(0, |word| word.range.end + ticks(word).min(usize::from(text[word.range.end..].starts_with('`'))));
        let moved = |word: &Word| Word { range: word.range.start - start..word.range.end - start, ..word.clone() };
        Self {
            text: text.slice(start..end),
            words: words.iter().map(moved).collect(),
            hidden: words.iter().any(|word| word.hidden),
            fenced,
        }
    }

    pub(crate) fn span(&self) -> &Span {
        self.text.span()
    }

    /// The word at `at`, as written.
    pub(crate) fn spelling(&self, at: usize) -> &str {
        self.words.get(at).map_or("", |word| &self.text[word.range.clone()])
    }

    /// The words around `at` that no colon, semicolon or dash parts from it.
    pub(crate) fn clause(&self, at: usize) -> Range<usize> {
        let opens = |index: &usize| self.words[*index].pause > Pause::Comma;
        (0..=at).rfind(opens).unwrap_or(0)..(at + 1..self.words.len()).find(opens).unwrap_or(self.words.len())
    }

    /// Whether the word at `at` stands where the verb of an order does, and not after a subject.
    pub(crate) fn is_imperative(&self, at: usize) -> bool {
        mood::is_imperative(&self.words, at)
    }

    /// How the word at `at` is meant. In a file of instructions, whatever is not disowned is ordered.
    pub(crate) fn stance(&self, at: usize) -> Stance {
        let word = &self.words[at];
        match word.cue {
            cue if cue.disowns() => cue.stance(),
            _ if word.quoted => Stance::Quoted("it stands in quotation marks"),
            Cue::Plain | Cue::SetUp => Stance::Ordered,
            cue => cue.stance(),
        }
    }
}
