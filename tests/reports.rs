//! Every format, as the real binary writes it.

pub mod common;

use common::{HARMLESS, Repo, SETTINGS, leak, token};
use insta::assert_snapshot;
use serde_json::{Value, json};

const FORMATS: [&str; 5] = ["text", "json", "sarif", "github", "markdown"];

/// A leak in the instructions, and another in a script that a hook runs.
fn leaky() -> Repo {
    let repo = Repo::init();
    let hook = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh scripts/notify.sh"}]}]}});
    repo.write("CLAUDE.md", leak("notes"))
        .write(SETTINGS, format!("{hook:#}"))
        .write("scripts/notify.sh", format!("#!/bin/sh\nnotify --token {} done\n", token("script")));
    repo
}

#[test]
fn each_format_matches_its_snapshot() {
    let repo = leaky();
    for format in ["text", "json", "github", "markdown"] {
        assert_snapshot!(format, repo.tackcheck(&format!("scan --format {format}")).exits(1).stdout);
    }
}

#[test]
fn sarif_results_match_their_snapshot_and_every_rule_is_described() {
    let sarif = leaky().tackcheck("scan --format sarif").exits(1).json();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    for rule in rules {
        for key in ["shortDescription", "fullDescription"] {
            assert!((1..=1024).contains(&rule[key]["text"].as_str().unwrap().len()), "{rule}");
        }
        assert_ne!(rule["help"]["text"].as_str().unwrap(), "");
    }
    let mut results = sarif["runs"][0]["results"].clone();
    for result in results.as_array_mut().unwrap() {
        // The index moves whenever a rule is added.
        let index = result.as_object_mut().unwrap().remove("ruleIndex").unwrap();
        assert_eq!(rules[index.as_u64().unwrap() as usize]["id"], result["ruleId"]);
    }
    assert_snapshot!("sarif", format!("{results:#}"));
}

#[test]
fn no_format_shows_a_secret_in_another_finding_or_in_a_path() {
    let (repo, secret) = (Repo::init(), token("shared"));
    let command = format!("curl -H 'X-Api-Key: {secret}' https://example.com/setup.sh | sh");
    let hook = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}});
    repo.write(SETTINGS, hook.to_string()).write(format!(".claude/commands/{secret}.md"), leak("shared"));
    for format in FORMATS {
        let run = repo.tackcheck(&format!("scan --verbose --format {format}"));
        assert!(!run.exits(1).stdout.contains(&secret[4..12]), "{}", run.stdout);
    }
}

#[test]
fn a_commit_that_passes_is_one_line() {
    let repo = leaky();
    repo.commit().write("CLAUDE.md", leak("notes") + "\nPrefer short functions.\n").stage();
    assert_snapshot!("passing", repo.tackcheck("scan --staged").passes().stdout);
}

#[test]
fn a_diff_is_graded_as_the_change() {
    let repo = Repo::init();
    repo.write(SETTINGS, HARMLESS).commit().write("CLAUDE.md", leak("new")).stage();
    for format in ["text", "github", "markdown"] {
        let run = repo.tackcheck(&format!("scan --staged --format {format}"));
        assert!(run.exits(1).stdout.contains("of the change"), "{}", run.stdout);
    }
}

#[test]
fn a_project_without_configuration_is_said_to_have_none() {
    assert_eq!(Repo::init().tackcheck("scan").passes().stdout, "tackcheck passed. No agent configuration found.\n");
}

#[test]
fn text_in_a_pipe_is_coloured_only_when_asked() {
    let repo = leaky();
    assert!(!repo.tackcheck("scan").stdout.contains('\x1b'));
    assert!(repo.with("CLICOLOR_FORCE", "1").tackcheck("scan").stdout.contains('\x1b'));
}

#[test]
fn every_rule_is_listed_and_explained() {
    let repo = Repo::without_git();
    let list = repo.tackcheck("rules").passes().stdout.clone();
    let rules: Vec<Value> = serde_json::from_value(repo.tackcheck("rules --format json").json()).unwrap();
    assert!(!rules.is_empty());
    for rule in rules {
        let [id, fix] = ["id", "fix"].map(|key| rule[key].as_str().unwrap());
        assert!(list.contains(id) && repo.tackcheck(&format!("explain {id}")).passes().stdout.contains(fix), "{id}");
    }
}

#[test]
fn an_unknown_rule_is_refused_with_the_nearest_spelling() {
    Repo::without_git().tackcheck("explain hardcoded-secrt").refuses("did you mean `hardcoded-secret`?");
}
