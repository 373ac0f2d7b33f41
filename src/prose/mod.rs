//! Instructions, read as Markdown and as sentences: what they show, and whether they order it,
//! mention it, forbid it or quote it.

mod bare;
mod concealed;
mod cues;
mod directives;
mod fence;
mod mood;
mod reader;
mod sentence;
mod table;
mod term;
#[cfg(test)]
mod tests;
mod words;

use crate::syntax::{Text, hidden};
pub(crate) use concealed::Payload;
pub(crate) use sentence::Sentence;
pub(crate) use table::{Phrase, Table, table};
pub(crate) use words::{Kind, Word};

/// One body of instructions: a file after its front matter, a description, a prompt.
#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    /// Code blocks, code spans and commands written bare, in the order of the text.
    pub(crate) snippets: Vec<Snippet>,
    /// Commands that a skill or slash command runs before the model sees it.
    pub(crate) preambles: Vec<Text>,
    /// The paths of `@path` imports, without the `@`.
    pub(crate) imports: Vec<Text>,
    pub(crate) sentences: Vec<Sentence>,
    pub(crate) payloads: Vec<Payload>,
}

#[derive(Clone, Debug)]
pub(crate) struct Snippet {
    pub(crate) code: Text,
    /// A fence's label, in lower case.
    pub(crate) language: Option<String>,
    pub(crate) stance: Stance,
}

/// How a text stands towards something it says. Each reason is a short phrase for the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stance {
    Ordered,
    Mentioned(&'static str),
    Forbidden(&'static str),
    Quoted(&'static str),
}

impl Document {
    pub(crate) fn read(text: &Text) -> Self {
        let mut document = Self { preambles: directives::preambles(text), ..Self::default() };
        reader::read(&hidden::undo(text), &mut document);
        concealed::read(text, &mut document);
        document
    }
}
