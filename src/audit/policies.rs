//! Whose policy judges a change, so that a change cannot excuse itself.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::change::{self, Change};
use crate::finding::Finding;
use crate::policy::{Comments, PATH, Policy, Trust, today};
use crate::rules;
use crate::source::Diff;
use crate::syntax::File;

/// The policies of the two sides of a diff.
pub(super) struct Policies {
    base: Arc<Policy>,
    head: Arc<Policy>,
    trusted: Trust,
}

impl Policies {
    /// A `supplied` policy stands for both sides, unless it is the file `supplied_at` and the change edits that.
    pub(super) fn of(
        diff: &Diff,
        trusted: Trust,
        supplied: Option<&Arc<Policy>>,
        supplied_at: Option<&str>,
    ) -> Result<Self> {
        let is_changed = |path: &str| diff.changed.binary_search_by(|it| it.as_str().cmp(path)).is_ok();
        let path = match (supplied, supplied_at) {
            (None, _) => PATH,
            (Some(_), Some(path)) if is_changed(path) && diff.base.get(path).is_some() => path,
            (Some(policy), _) => return Ok(Self { base: policy.clone(), head: policy.clone(), trusted }),
        };
        let known = rules::ids();
        let head = Arc::new(Policy::at(&diff.head, path, &known)?);
        let base = match trusted {
            _ if !is_changed(path) => head.clone(),
            // The change that repairs a policy must be able to land.
            Trust::Head => Arc::new(Policy::at(&diff.base, path, &known).unwrap_or_default()),
            Trust::Base => Arc::new(
                Policy::at(&diff.base, path, &known)
                    .context("the base's policy is broken, so only `--policy head` can judge this change")?,
            ),
        };
        Ok(Self { base, head, trusted })
    }

    pub(super) fn judge(&self) -> &Arc<Policy> {
        match self.trusted {
            Trust::Base => &self.base,
            Trust::Head => &self.head,
        }
    }

    /// The inline comments that count, given the base's findings.
    pub(super) fn comments(&self, old: &[Finding]) -> Comments {
        match self.trusted {
            Trust::Base => Comments::standing(old),
            Trust::Head => Comments::All,
        }
    }

    /// What the change does to the policy, and to the inline comments over the `old` and `new` findings.
    pub(super) fn changes(&self, old: &[Finding], new: &[Finding]) -> Vec<Change> {
        let mut changes = change::comments(old, new);
        if !Arc::ptr_eq(&self.base, &self.head) {
            changes.extend(change::policies(&self.base, &self.head, today()));
        }
        changes
    }

    /// The files that [`Self::changes`] may quote.
    pub(super) fn files(&self) -> Vec<Arc<File>> {
        self.base.file.iter().chain(&self.head.file).cloned().collect()
    }
}
