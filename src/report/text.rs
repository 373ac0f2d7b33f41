//! The report for a terminal: annotated snippets, worst first, and the outcome on the last line.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Padding, Renderer, Snippet};
use anstyle::AnsiColor;

use super::summary::counted;
use super::{Place, Report, Reported, Style};
use crate::finding::Severity;

pub(super) const BOLD: anstyle::Style = anstyle::Style::new().bold();
const DIM: anstyle::Style = anstyle::Style::new().dimmed();

pub(super) fn render(report: &Report, style: Style) -> String {
    let is_major = |finding: &Reported| finding.severity >= Severity::Medium;
    let has_news = report.findings.iter().any(|finding| report.judges(finding) && is_major(finding));
    // A failure always shows its cause, however minor.
    let is_cause = |finding: &Reported| !report.passed && !has_news && finding.severity == Severity::Low;
    let (full, rest): (Vec<_>, Vec<_>) = report
        .findings
        .iter()
        .partition(|finding| style.verbose || report.judges(finding) && (is_major(finding) || is_cause(finding)));
    let brief: Vec<_> = rest.iter().filter(|finding| !full.is_empty() && is_major(finding)).collect();

    let mut blocks: Vec<_> = full.iter().map(|finding| annotated(finding)).collect();
    blocks.push(brief.iter().map(|finding| one_line(finding)).collect());
    if style.verbose {
        let audited = report.files.iter().map(|file| format!("{DIM}audited{DIM:#} {}\n", file.shown_path()));
        let skipped = report.skipped.iter().map(|it| format!("{DIM}skipped{DIM:#} {}: {}\n", it.path, it.reason));
        blocks.push(audited.chain(skipped).collect());
    }
    blocks.push(last_line(report, rest.len() - brief.len()));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

pub(super) fn colour(severity: Severity) -> anstyle::Style {
    let colour = match severity {
        Severity::Critical => AnsiColor::BrightMagenta,
        Severity::High => AnsiColor::BrightRed,
        Severity::Medium => AnsiColor::Yellow,
        Severity::Low => AnsiColor::Cyan,
        Severity::Info => AnsiColor::Green,
    };
    colour.on_default().bold()
}

fn annotated(finding: &Reported) -> String {
    let at = &finding.at;
    let (beside, elsewhere): (Vec<_>, Vec<_>) = finding
        .steps
        .iter()
        .partition(|(step, _)| (&step.path, step.line, &step.excerpt) == (&at.path, at.line, &at.excerpt));
    let primary = AnnotationKind::Primary.span(at.mark.clone()).label(finding.standing());
    let marks = beside.into_iter().map(|(step, label)| context(step, label)).chain([primary]);
    let title = Level::ERROR.with_name(finding.severity.name()).primary_title(&finding.message).id(&finding.rule);

    let mut groups = vec![title.element(snippet(at).annotations(marks))];
    groups.extend(elsewhere.iter().map(|(step, label)| {
        Group::with_level(Level::NOTE).element(snippet(step).annotation(context(step, label))).element(Padding)
    }));
    let notes = [("why", Some(&finding.why)), ("lowered", finding.lowered.as_ref()), ("fix", Some(&finding.fix))];
    let notes = notes.into_iter().filter_map(|(name, note)| Some(Level::NOTE.with_name(name).message(note?)));
    let last = groups.pop().map(|group| group.elements(notes));
    groups.extend(last);
    let rendered = Renderer::styled().error(colour(finding.severity)).render(&groups);
    with_true_columns(&rendered, [at].into_iter().chain(elsewhere.iter().map(|(step, _)| step)))
}

/// The renderer counts columns in the excerpt, which has been cut and redacted.
fn with_true_columns<'a>(rendered: &str, mut places: impl Iterator<Item = &'a Place>) -> String {
    let lines = rendered.lines().map(|line| {
        let is_origin = anstream::adapter::strip_str(line).to_string().trim_start().starts_with("--> ");
        match line.rsplit_once(':').zip(if is_origin { places.next() } else { None }) {
            Some(((path_and_line, _), place)) => format!("{path_and_line}:{}\n", place.column),
            None => format!("{line}\n"),
        }
    });
    lines.collect()
}

fn snippet(place: &Place) -> Snippet<'_, Annotation<'_>> {
    Snippet::source(&place.excerpt).path(&place.path).line_start(place.line).fold(false)
}

fn context<'a>(place: &Place, label: &'a str) -> Annotation<'a> {
    AnnotationKind::Context.span(place.mark.clone()).label(label)
}

fn one_line(finding: &Reported) -> String {
    let Reported { severity, rule, at, message, .. } = finding;
    let (colour, standing) = (colour(*severity), finding.standing().unwrap_or_default());
    format!("{DIM}{standing}:{DIM:#} {colour}{severity}[{rule}]{colour:#} {at}: {message}\n")
}

fn last_line(report: &Report, hidden: usize) -> String {
    let colour = if report.passed { AnsiColor::Green } else { AnsiColor::BrightRed }.on_default().bold();
    let hint = match hidden {
        0 => String::new(),
        _ => format!(" {DIM}(--verbose shows {}){DIM:#}", counted(hidden, "hidden finding")),
    };
    format!("{colour}tackcheck {}.{colour:#} {}{hint}\n", report.verdict(), report.outcome())
}
