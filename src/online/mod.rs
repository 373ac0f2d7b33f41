//! What reaches the network, which happens only when the user asks for it.

mod clone;
mod link;
mod scratch;

pub(crate) use clone::Download;
pub(crate) use link::Link;
