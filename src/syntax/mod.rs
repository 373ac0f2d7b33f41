//! Text into trees whose every node knows where it was written.

mod text;

pub(crate) use text::{File, Span, Text};
