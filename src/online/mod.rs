//! What reaches the network, which happens only when the user asks for it.

mod clone;
mod link;
#[cfg(feature = "online")]
mod probe;
mod scratch;

pub(crate) use clone::Download;
pub(crate) use link::Link;
#[cfg(feature = "online")]
pub(crate) use probe::probe;
