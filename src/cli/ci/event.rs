//! What a GitHub Actions event asks to have audited.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Event {
    PullRequest {
        base: String,
        head: String,
    },
    MergeGroup {
        base: String,
        head: String,
    },
    Push {
        /// `None` for a new branch or tag.
        before: Option<String>,
        after: String,
        /// What to compare with when `before` is no help; `None` if the push is to that very branch.
        default_branch: Option<String>,
    },
    /// A schedule, a manual run, a deleted branch: no change to speak of.
    Other,
}

impl Event {
    /// Reads the event called `name` from the file that holds its payload.
    pub(super) fn read(name: &str, file: Option<&Path>) -> Result<Self> {
        let parse = match name {
            "pull_request" | "pull_request_target" | "pull_request_review" | "pull_request_review_comment" => {
                Self::pull_request
            }
            "merge_group" => Self::merge_group,
            "push" => Self::push,
            _ => return Ok(Self::Other),
        };
        let file = file.with_context(|| format!("GITHUB_EVENT_PATH must name the payload of the {name} event"))?;
        let event = || parse(&serde_json::from_slice(&std::fs::read(file)?)?);
        event().with_context(|| format!("cannot read the {name} event in {}", file.display()))
    }

    fn pull_request(payload: &Value) -> Result<Self> {
        let (base, head) = (text(payload, "/pull_request/base/sha")?, text(payload, "/pull_request/head/sha")?);
        Ok(Self::PullRequest { base, head })
    }

    fn merge_group(payload: &Value) -> Result<Self> {
        let (base, head) = (text(payload, "/merge_group/base_sha")?, text(payload, "/merge_group/head_sha")?);
        Ok(Self::MergeGroup { base, head })
    }

    fn push(payload: &Value) -> Result<Self> {
        // A hash of zeros stands for a ref that does not exist.
        let commit = |pointer| text(payload, pointer).map(|id| id.contains(|digit| digit != '0').then_some(id));
        let Some(after) = commit("/after")? else { return Ok(Self::Other) };
        let default_branch = text(payload, "/repository/default_branch").ok().map(|name| format!("refs/heads/{name}"));
        let default_branch = default_branch.filter(|branch| payload["ref"] != **branch);
        Ok(Self::Push { before: commit("/before")?, after, default_branch })
    }
}

fn text(payload: &Value, pointer: &str) -> Result<String> {
    let value = payload.pointer(pointer).and_then(Value::as_str);
    value.map(str::to_owned).with_context(|| format!("it has no `{}`", pointer[1..].replace('/', ".")))
}
