//! Text into trees whose every node knows where it was written.

pub(crate) mod data;
pub(crate) mod escapes;
mod grammar;
pub(crate) mod hidden;
pub(crate) mod markdown;
mod memo;
pub(crate) mod script;
pub(crate) mod shell;
mod text;
mod visible;

pub(crate) use grammar::Limit;
pub(crate) use text::{File, Span, Text};
pub(crate) use visible::visible;
