//! The words that every format for people uses for the outcome.

use std::fmt;

use super::{Gate, Place, Report, Reported, Subject};
use crate::finding::{Severity, Status};

impl Report {
    pub(super) fn is_diff(&self) -> bool {
        self.subject != Subject::Tree
    }

    /// Whether `finding` counts towards the grade.
    pub(crate) fn judges(&self, finding: &Reported) -> bool {
        finding.status == Status::New || finding.status == Status::Existing && self.gate == Gate::All
    }

    /// What the grade is of, when that is not the whole tree.
    pub(super) fn graded(&self) -> Option<&'static str> {
        self.is_diff().then_some(if self.gate == Gate::All { "the changed files" } else { "the change" })
    }

    /// What to say in place of a grade when there was nothing to audit.
    pub(super) fn nothing_audited(&self) -> Option<&'static str> {
        let words = if self.is_diff() { "No agent configuration changed" } else { "No agent configuration found" };
        (self.files.is_empty() && self.findings.is_empty()).then_some(words)
    }

    pub(super) fn verdict(&self) -> &'static str {
        if self.passed { "passed" } else { "failed" }
    }

    /// The grade and the counts, on one line.
    pub(super) fn outcome(&self) -> String {
        let skipped = match self.skipped.len() {
            0 => String::new(),
            count => format!(" Skipped {}.", counted(count, "path")),
        };
        if let Some(words) = self.nothing_audited() {
            return format!("{words}.{skipped}");
        }
        let of = self.graded().map(|graded| format!(" of {graded}:")).unwrap_or_default();
        let needed = if self.passed { String::new() } else { format!(", below {}", self.min_grade) };
        format!("Grade{of} {} ({}/100){needed}. {}{skipped}", self.grade(), self.score, self.counts())
    }

    /// "1 critical, 2 high in 3 files. Already there: 1 low."
    pub(super) fn counts(&self) -> String {
        let none = if self.is_diff() && self.gate == Gate::New { "Nothing new" } else { "No findings" };
        let judged = tally(self.findings.iter().filter(|finding| self.judges(finding)));
        let judged = judged.map_or(none.to_owned(), |tally| format!("Found {tally}"));
        let mut counts = format!("{judged} in {}.", counted(self.files.len(), "file"));
        for (status, label) in [(Status::Existing, "Already there"), (Status::Suppressed, "Accepted")] {
            let others = self.findings.iter().filter(|finding| finding.status == status && !self.judges(finding));
            counts.extend(tally(others).map(|tally| format!(" {label}: {tally}.")));
        }
        counts
    }
}

impl Reported {
    /// How to mark a finding that is not new.
    pub(super) fn standing(&self) -> Option<&'static str> {
        match self.status {
            Status::New => None,
            Status::Existing => Some("already there"),
            Status::Suppressed => Some("accepted"),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

fn tally<'a>(findings: impl Iterator<Item = &'a Reported> + Clone) -> Option<String> {
    let parts = Severity::WORST_FIRST.into_iter().filter_map(|severity| {
        let count = findings.clone().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| format!("{count} {severity}"))
    });
    parts.reduce(|list, part| format!("{list}, {part}"))
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
