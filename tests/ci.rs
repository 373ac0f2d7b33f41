//! `tackcheck ci` and the Action's audit step, on shallow checkouts with the events that GitHub sends.

#![cfg(unix)]

pub mod common;

use std::path::Path;

use common::{ANY_SHELL, BINARY, HARMLESS, Repo, Run, SETTINGS, leak};
use serde_json::{Value, json};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// `main` holds an old leak. `topic` opens the shell and then adds `later` commits, while `main` gains another leak.
fn origin(later: usize) -> Repo {
    let repo = Repo::init();
    repo.write(SETTINGS, HARMLESS).write("CLAUDE.md", leak("old")).commit();
    repo.git("switch -c topic").write(SETTINGS, ANY_SHELL).commit();
    for _ in 0..later {
        repo.git("commit --allow-empty -m later");
    }
    repo.git("switch main").write("app/AGENTS.md", leak("main")).commit();
    repo
}

/// A job that checked out `branch` at depth 1 for this event.
fn job(origin: &Repo, branch: &str, event: &str, payload: &Value) -> Repo {
    let checkout = origin.cloned("checkout", &format!("--depth 1 --branch {branch}"));
    let temp = checkout.home();
    temp.write("event.json", payload.to_string());
    let checkout = checkout.with("GITHUB_EVENT_NAME", event).with("GITHUB_EVENT_PATH", temp.path("event.json"));
    checkout.with("GITHUB_OUTPUT", temp.path("outputs")).with("GITHUB_STEP_SUMMARY", temp.path("summary"))
}

fn pull_request(origin: &Repo, base: &str) -> Value {
    json!({"pull_request": {"base": {"sha": origin.id(base)}, "head": {"sha": origin.id("topic")}}})
}

fn push(origin: &Repo, branch: &str, before: &str) -> Repo {
    let payload = json!({
        "ref": format!("refs/heads/{branch}"), "before": before, "after": origin.id(branch),
        "repository": {"default_branch": "main"},
    });
    job(origin, branch, "push", &payload)
}

/// The job of a pull request from `topic`, on GitHub's test merge. The payload's base is out of date, as it can be.
fn test_merge() -> Repo {
    let origin = origin(1);
    origin.git("switch -c merge").git("merge --no-edit topic");
    job(&origin, "merge", "pull_request", &pull_request(&origin, "main~1"))
}

fn ci(job: &Repo, arguments: &str) -> Run {
    job.tackcheck(&format!("ci --format json {arguments}"))
}

#[test]
fn a_pull_request_gets_annotations_outputs_and_a_summary() {
    let job = test_merge();
    let run = job.tackcheck("ci");
    assert!(run.exits(1).stdout.starts_with("::error file=.claude/settings.json,line=3,"), "{}", run.stdout);
    assert!(!run.stdout.contains(".md"), "{}", run.stdout);
    assert!(job.home().read("summary").starts_with("## Grade"));

    let outputs = job.home().read("outputs");
    let report = ci(&job, "").json();
    let (score, findings) = (&report["score"], report["findings"].as_array().unwrap().len());
    assert_eq!(outputs, format!("grade=F\nscore={score}\nfindings={findings}\ncritical=1\nsarif-file=\n"));
}

#[test]
fn the_lowest_grade_decides_the_status() {
    test_merge().tackcheck("ci --min-grade F").passes();
}

#[test]
fn a_checkout_is_deepened_until_it_holds_the_merge_base() {
    let origin = origin(20);
    ci(&job(&origin, "topic", "pull_request", &pull_request(&origin, "main")), "").blocks(&[SETTINGS]);
}

#[test]
fn a_pull_request_that_is_not_checked_out_is_fetched() {
    let origin = origin(1);
    let job = job(&origin, "main", "pull_request_target", &pull_request(&origin, "main"));
    ci(&job, "").blocks(&[SETTINGS]);
    assert_eq!(job.read(SETTINGS), HARMLESS);
}

#[test]
fn a_merge_group_is_compared_with_its_base() {
    let origin = origin(1);
    origin.git("switch -c queue").git("merge --no-edit topic");
    let payload = json!({"merge_group": {"base_sha": origin.id("main"), "head_sha": origin.id("queue")}});
    ci(&job(&origin, "queue", "merge_group", &payload), "").blocks(&[SETTINGS]);
}

#[test]
fn a_push_answers_for_all_its_commits_and_no_others() {
    let both = origin(1);
    ci(&push(&both, "topic", &both.id("topic~2")), "").blocks(&[SETTINGS]);
    let last = origin(1);
    ci(&push(&last, "topic", &last.id("topic~1")), "").passes();
}

#[test]
fn a_new_branch_or_a_lost_tip_is_compared_with_the_default_branch() {
    for before in [NO_COMMIT, &"1".repeat(40)] {
        ci(&push(&origin(1), "topic", before), "").blocks(&[SETTINGS]);
    }
}

#[test]
fn the_first_push_of_the_default_branch_is_all_new() {
    ci(&push(&origin(0), "main", NO_COMMIT), "").blocks(&["CLAUDE.md", "app/AGENTS.md"]);
}

#[test]
fn a_schedule_or_no_event_audits_the_whole_tree() {
    let origin = origin(0);
    ci(&job(&origin, "main", "schedule", &json!({})), "").blocks(&["CLAUDE.md", "app/AGENTS.md"]);
    ci(&origin, "app").blocks(&["app/AGENTS.md"]);
}

#[test]
fn a_given_base_overrides_the_event_and_is_fetched() {
    for base in ["main", "origin/main", "HEAD~2"] {
        ci(&job(&origin(1), "topic", "schedule", &json!({})), &format!("--base {base}")).blocks(&[SETTINGS]);
    }
}

#[test]
fn a_complete_clone_stays_complete() {
    let clone = origin(1).cloned("complete", "--single-branch --branch topic");
    ci(&clone, "--base main").blocks(&[SETTINGS]);
    assert!(!clone.path(".git/shallow").exists());
}

#[test]
fn a_path_narrows_the_change() {
    let job = push(&origin(0), "main", NO_COMMIT);
    ci(&job, "app").blocks(&["app/AGENTS.md"]);
    ci(&job, "CLAUDE.md").blocks(&["CLAUDE.md"]);
    ci(&job.home(), "../checkout/.claude").passes();
    ci(&job, "mistyped").refuses("mistyped");
}

#[test]
fn history_that_cannot_be_fetched_is_an_error() {
    ci(test_merge().git("remote set-url origin ../gone"), "").refuses("fetch-depth: 0");
}

#[test]
fn a_base_is_never_taken_for_an_option_or_a_refspec() {
    let job = test_merge();
    job.script("program", "touch started");
    ci(&job, "--base=--upload-pack=./program").refuses("cannot fetch");
    ci(&job, "--base=main:refs/heads/made").refuses("cannot fetch");
    assert!(!job.path("started").exists());
    job.try_git("rev-parse --verify made").exits(128);
}

#[test]
fn a_damaged_payload_is_an_error() {
    ci(&job(&origin(0), "main", "pull_request", &json!({})), "").refuses("pull_request.base.sha");
}

#[test]
fn the_actions_audit_step_writes_sarif_of_the_whole_tree_although_the_gate_fails() {
    let action: Value = serde_yaml::from_str(include_str!("../action.yml")).unwrap();
    let step = action["runs"]["steps"].as_array().unwrap().iter().find(|step| step["id"] == "audit").unwrap();
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let job = test_merge().with("PATH", path).with("TARGET", ".claude").with("UPLOAD_SARIF", "true");
    let job = job.with("RUNNER_TEMP", job.home().path("with space"));
    Run::of(job.command("bash").args(["-eo", "pipefail", "-c", step["run"].as_str().unwrap()])).exits(1);

    let outputs = job.home().read("outputs");
    let sarif = job.read(outputs.lines().find_map(|line| line.strip_prefix("sarif-file=")).unwrap());
    for path in [SETTINGS, "CLAUDE.md", "app/AGENTS.md"] {
        assert!(sarif.contains(&format!("\"{path}\"")), "{path} is not in {sarif}");
    }
}
