//! Everything that an agent loads, and through what.

use crate::source::Snapshot;

pub(crate) struct Surface {}

impl Surface {
    pub(crate) fn load(_snapshot: &Snapshot, _wanted: &dyn Fn(&str) -> bool) -> Self {
        Self {}
    }
}
