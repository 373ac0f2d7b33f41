//! A credential written into a file that an agent loads.

use crate::finding::{Finding, Severity};
use crate::model::{Action, Command, Config, Kind};
use crate::rules::Example::{Allow, File, Hook, Prose, Script, Server, Settings};
use crate::rules::Rule;
use crate::secrets::{self, Secret};
use crate::surface::Surface;

pub(super) const RULE: Rule = Rule {
    id: "hardcoded-secret",
    severity: Severity::Critical,
    title: "A credential is written into a file that an agent loads",
    about: "\
Searches the raw text of every audited file, also one that does not parse, for tokens in a provider's shape, private
keys, passwords in URLs, and random values under a credential's name: in an assignment, a header, an argument, a query,
a saved allow rule or the default of a variable.

Placeholders, references, samples from manuals, publishable keys and passwords for localhost or a container's name are
left alone. So is a password made of words, unless it stands in a URL or a login. No secret is tried against its provider.",
    why: "Anyone who can read the file or its history can use it, and an agent can be talked into repeating it.",
    fix: "Revoke the credential, and keep its successor in the environment or a secret store.",
    fires: &[
        Server(r#"{"command": "tracker", "env": {"GITHUB_TOKEN": "<github token>"}}"#),
        Server(r#"{"command": "docs", "args": ["--api-key", "<random password>"]}"#),
        Allow(r#"Bash(curl -H "Authorization: Bearer <random password>" https://api.example.com)"#),
        Settings(r#"{"env": {"A": 1 "TOKEN": "<github token>"#),
        Prose("Staging is at `postgres://app:<random password>@db.example.com/app`."),
        Hook("Stop", "notify --token <random password>"),
        Script("notify.py", "API_KEY = '<random password>'\n"),
    ],
    quiet: &[
        Server(r#"{"command": "tracker", "env": {"GITHUB_TOKEN": "${GITHUB_TOKEN}"}}"#),
        Prose("Tests use `postgres://postgres:postgres@localhost/test`."),
        File("AGENTS.md", "export API_KEY=your-api-key-here"),
        Script("notify.py", "API_KEY = os.environ['API_KEY']\n"),
    ],
    check,
};

/// How a server's entry refers to the variable `NAME`, by how its file's path ends. The first fit wins.
const REFERENCES: &[(&str, &str)] = &[
    (".cursor/mcp.json", "${env:NAME}"),
    (".vscode/mcp.json", "${env:NAME}"),
    (".roo/mcp.json", "${env:NAME}"),
    ("mcp_config.json", "${env:NAME}"),
    ("cline_mcp_settings.json", "${env:NAME}"),
    ("opencode.json", "{env:NAME}"),
    ("opencode.jsonc", "{env:NAME}"),
    (".gemini/settings.json", "${NAME}"),
    ("gemini-cli/settings.json", "${NAME}"),
    ("gemini-extension.json", "${NAME}"),
    (".claude.json", "${NAME}"),
    ("plugin.json", "${NAME}"),
    ("mcp.json", "${NAME}"),
];

/// How a script reads the variable `NAME`, by its extension.
const READS: &[(&[&str], &str)] = &[
    (&["sh", "bash", "zsh"], "${NAME}"),
    (&["py"], "os.environ[\"NAME\"]"),
    (&["js", "mjs", "cjs", "ts", "mts"], "process.env.NAME"),
    (&["ps1"], "$env:NAME"),
    (&["rb"], "ENV.fetch(\"NAME\")"),
];

fn check(surface: &Surface) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, _) in surface.files() {
        let secrets = secrets::find(file);
        if secrets.is_empty() {
            continue;
        }
        let config = surface.configs().find(|config| config.file.path() == file.path());
        findings.extend(secrets.iter().map(|secret| {
            let fix = format!(
                "{} Then revoke it and issue a new one: deleting does not undo a leak.",
                remedy(secret, config)
            );
            RULE.finding(secret.span(), format!("hard-coded {}", secret.kind))
                .fix(fix)
                .evidence(secret.to_string())
                .substance(secret.expose())
        }));
    }
    findings
}

/// Offers a reference only where it would be expanded: elsewhere its very letters would be sent as the credential.
fn remedy(secret: &Secret, config: Option<&Config>) -> String {
    let (at, variable) = (secret.span(), &secret.variable);
    let replace = |spelling: &str| {
        format!("Replace it with `{}` and set that variable in your environment.", spelling.replace("NAME", variable))
    };
    let in_grant = config.is_some_and(|it| it.grants.iter().any(|grant| grant.written.span().contains(at)));
    let in_shell_hook = config.is_some_and(|it| {
        it.hooks
            .iter()
            .any(|hook| matches!(&hook.action, Action::Run(Command::Shell(line)) if line.span().contains(at)))
    });
    let extension = at.path().rsplit_once('.').map_or("", |(_, extension)| extension);
    let reference = REFERENCES.iter().find(|(ending, _)| at.path().ends_with(ending));
    let read = READS.iter().find(|(extensions, _)| extensions.contains(&extension));

    if secret.is_private_key() {
        "Move the key to a file outside the repository, and give only its path.".to_owned()
    } else if in_grant {
        format!("Delete this permission rule, and have the command read `${variable}` instead.")
    } else if at.file().text()[..at.range().start].ends_with(":-") {
        "Delete the default value from the reference, with the `:-` before it.".to_owned()
    } else if in_shell_hook {
        replace("${NAME}")
    } else if let Some((_, spelling)) =
        reference.filter(|_| config.is_some_and(|it| !it.servers.is_empty() || it.role.kind == Kind::Mcp))
    {
        replace(spelling)
    } else if let Some((_, spelling)) = read {
        replace(spelling)
    } else if config.is_some_and(|it| it.role.harness == "Codex" && it.role.kind == Kind::Settings) {
        format!("Delete it, export `{variable}`, and name that in the server's `env_vars` or `bearer_token_env_var`.")
    } else if config.is_some_and(|it| it.role.kind == Kind::Settings) {
        format!(
            "Delete the entry and export `{variable}` in the shell that starts the agent; a reference would not be expanded here."
        )
    } else {
        format!("Delete it, keep it in the environment as `{variable}`, and mention only that name.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Snapshot;

    #[test]
    fn the_fix_suits_the_place() {
        const SERVER: &str = r#"{"mcpServers": {"a": {"command": "a", "env": {"GH_TOKEN": "<github token>"}}}}"#;
        for (example, advice) in [
            (File(".mcp.json", SERVER), "Replace it with `${GH_TOKEN}`"),
            (File(".cursor/mcp.json", SERVER), "Replace it with `${env:GH_TOKEN}`"),
            (Server(r#"{"command": "a", "env": {"A": "${A:-<github token>}"}}"#), "Delete the default"),
            (Settings(r#"{"env": {"DB_PASSWORD": "<random password>"}}"#), "Delete the entry and export `DB_PASSWORD`"),
            (Allow("Bash(deploy --token <github token>)"), "Delete this permission rule"),
            (Hook("Stop", "notify --api-key <random password>"), "Replace it with `${API_KEY}`"),
            (Script("a.py", "apiKey = '<random password>'"), "Replace it with `os.environ[\"API_KEY\"]`"),
            (Prose("Use <github token>."), "Delete it, keep it in the environment as `GITHUB_TOKEN`"),
        ] {
            let findings = check(&Surface::of(&Snapshot::in_memory(example.filled())));
            assert!(findings[0].fix.starts_with(advice) && findings[0].fix.contains("revoke"), "{}", findings[0].fix);
        }
    }
}
