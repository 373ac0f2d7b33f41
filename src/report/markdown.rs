//! The report for a job summary or a comment.

use std::collections::BTreeMap;

use super::{Report, Reported};
use crate::finding::Severity;

const SECTIONS: [(&str, &[Severity]); 3] = [
    ("Critical Findings", &[Severity::Critical]),
    ("High Findings", &[Severity::High]),
    ("Medium / Info", &[Severity::Medium, Severity::Low, Severity::Info]),
];

/// Bytes of one list. GitHub drops a whole job summary that is larger than 1 MiB.
const LONGEST_LIST: usize = 240_000;

pub(super) fn render(report: &Report) -> String {
    let mut blocks = vec![format!("## Grade: {} ({}/100)", report.grade(), report.score)];
    let scope = report.graded().map(|graded| format!("This is the grade of {graded}. ")).unwrap_or_default();
    blocks.push(format!("{scope}The check {}: it needs {} or better.", report.verdict(), report.min_grade));

    for (title, severities) in SECTIONS {
        let findings = report.findings.iter().filter(|finding| severities.contains(&finding.severity));
        let (judged, others): (Vec<_>, Vec<_>) = findings.partition(|finding| report.judges(finding));
        blocks.extend([format!("## {title}"), list(judged.into_iter().chain(others).map(item))]);
    }

    let mut kinds = BTreeMap::<_, usize>::new();
    for file in &report.files {
        *kinds.entry(file.kind).or_default() += 1;
    }
    let kinds: Vec<_> = kinds.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
    let summary = match report.nothing_audited() {
        Some(words) => vec![format!("{words}.")],
        None => vec![report.counts(), format!("Checked: {}.", kinds.join(", "))],
    };
    let skipped = report.skipped.iter().map(|it| format!("Skipped {}: {}", inline(&it.path), inline(&it.reason)));
    blocks.extend(["## Summary".to_owned(), list(summary.into_iter().chain(skipped))]);
    blocks.join("\n\n") + "\n"
}

fn list(mut items: impl Iterator<Item = String>) -> String {
    let mut list = String::new();
    while let Some(item) = items.next() {
        if list.len() + item.len() > LONGEST_LIST {
            return format!("{list}- And {} more, which the JSON report lists.", items.count() + 1);
        }
        list.extend(["- ", &item, "\n"]);
    }
    list.strip_suffix('\n').unwrap_or("None.").to_owned()
}

fn item(finding: &Reported) -> String {
    let mut tags = vec![inline(&finding.rule)];
    tags.extend((finding.severity < Severity::High).then(|| finding.severity.to_string()));
    tags.extend(finding.standing().map(str::to_owned));
    tags.extend(finding.lowered.iter().map(|reason| format!("lowered: {}", inline(reason))));
    let [at, message, why, fix] =
        [&finding.at.to_string(), &finding.message, &finding.why, &finding.fix].map(|text| inline(text));
    format!("[{at}] {message} ({}) — {why} — {fix}", tags.join(", "))
}

/// One line of untrusted text as Markdown that has code spans and no other markup. GitHub finds
/// links and mentions after it has undone escapes, so those become code too.
pub(super) fn inline(text: &str) -> String {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((prose, quoted)) = rest.split_once('`') {
        pieces.extend(words(prose));
        rest = match quoted.split_once('`').filter(|(code, _)| !code.is_empty()) {
            Some((code, after)) => {
                pieces.push((code, true));
                after
            }
            None => {
                pieces.push(("`", false));
                quoted
            }
        };
    }
    pieces.extend(words(rest));
    pieces.retain(|(piece, _)| !piece.is_empty());
    // Two code spans side by side would read as one with a double backtick in it.
    let runs = pieces.chunk_by(|(_, a), (_, b)| a == b).map(|run| {
        let text: String = run.iter().map(|(piece, _)| *piece).collect();
        if run[0].1 { format!("`{text}`") } else { escape(&text) }
    });
    runs.collect()
}

/// Each word and space of `prose`, and whether it must be code.
fn words(prose: &str) -> impl Iterator<Item = (&str, bool)> {
    prose.split(' ').flat_map(|word| [(" ", false), (word, would_link(word))]).skip(1)
}

fn would_link(word: &str) -> bool {
    word.contains(['@', '#']) || word.contains("://") || word.to_ascii_lowercase().contains("www.")
}

fn escape(prose: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in prose.char_indices() {
        let inside_word =
            || prose[..at].ends_with(char::is_alphanumeric) && prose[at + 1..].starts_with(char::is_alphanumeric);
        if r"\`*[]<>&~|$".contains(character) || character == '_' && !inside_word() {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
