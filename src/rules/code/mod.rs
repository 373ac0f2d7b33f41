//! What code does, wherever it stands.

mod remote_code;
mod unpinned_package;

use super::Family;

pub(super) const FAMILY: Family = Family { title: "Code", rules: &[&remote_code::RULE, &unpinned_package::RULE] };
