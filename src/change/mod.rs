//! What differs between the two sides of a change.

mod findings;

pub(crate) use findings::mark_existing;
