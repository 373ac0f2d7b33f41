//! What a rule reports.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::syntax::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Info,
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub(crate) const WORST_FIRST: [Self; 5] = [Self::Critical, Self::High, Self::Medium, Self::Low, Self::Info];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    New,
    /// Found on the base side of a diff too.
    Existing,
    /// Accepted by the policy.
    Suppressed,
}

/// A place on the way to a finding: a link of the chain that loads it, or where its data enters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) at: Span,
    pub(crate) label: String,
}

/// A finding as a rule makes it. Its strings may hold secrets and be of any length: rules never
/// shorten audited text, because half a secret could no longer be recognised and redacted.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) rule: Cow<'static, str>,
    pub(crate) severity: Severity,
    pub(crate) status: Status,
    pub(crate) at: Span,
    /// What is wrong, in a few words and without a full stop.
    pub(crate) message: String,
    /// Why it can be exploited, as a sentence.
    pub(crate) why: Cow<'static, str>,
    /// Exactly what to do, as a sentence.
    pub(crate) fix: Cow<'static, str>,
    pub(crate) evidence: String,
    /// What makes it this finding and no other of its rule, free of layout and position.
    pub(crate) substance: String,
    pub(crate) steps: Vec<Step>,
    /// Why its context made it less severe than its rule.
    pub(crate) lowered: Option<String>,
    /// The host that it is about, where trusting that host answers it. Never set for a stolen credential.
    pub(crate) host: Option<String>,
    /// Why it is suppressed, in the team's words.
    pub(crate) accepted: Option<String>,
}

impl Finding {
    pub(crate) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn why(self, why: impl Into<Cow<'static, str>>) -> Self {
        Self { why: why.into(), ..self }
    }

    pub(crate) fn fix(self, fix: impl Into<Cow<'static, str>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// Replaces the evidence, which starts as the text at the finding.
    pub(crate) fn evidence(self, evidence: impl Into<String>) -> Self {
        Self { evidence: evidence.into(), ..self }
    }

    /// Replaces the substance, which starts as the text at the finding. White space does not count.
    pub(crate) fn substance(self, substance: impl AsRef<str>) -> Self {
        Self { substance: substance.as_ref().split_whitespace().collect::<Vec<_>>().join(" "), ..self }
    }

    pub(crate) fn steps(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self
    }

    pub(crate) fn host(self, host: impl Into<Option<String>>) -> Self {
        Self { host: host.into(), ..self }
    }

    pub(crate) fn suppress(&mut self, reason: &str) {
        self.status = Status::Suppressed;
        self.accepted = Some(reason.to_owned());
    }

    /// Lowers the finding to `ceiling`, if it stands above it, and records `reason`.
    pub(crate) fn at_most(self, ceiling: Severity, reason: impl Into<String>) -> Self {
        if self.severity <= ceiling { self } else { Self { severity: ceiling, lowered: Some(reason.into()), ..self } }
    }
}
