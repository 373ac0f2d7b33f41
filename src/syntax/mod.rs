//! Text into trees whose every node knows where it was written.

pub(crate) mod markdown;
mod text;

pub(crate) use text::{File, Span, Text};
