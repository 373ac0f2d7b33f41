//! Where each harness keeps what a user has installed. What is not named here is never opened.

use Holds::{Configuration, Packages, PluginIndex, Profiles, Skills, State};

pub(super) struct Folder {
    /// Where it is mounted: its usual path from the home folder.
    pub(super) usual: &'static str,
    /// Variables that move it, each with the path from there. The first that is set wins.
    pub(super) moved_by: &'static [(&'static str, &'static str)],
    /// Where it is on macOS or Windows, from the home folder.
    pub(super) otherwise: &'static [&'static str],
    /// What it holds, as paths divided by spaces.
    pub(super) holds: &'static [(Holds, &'static str)],
}

#[derive(Clone, Copy)]
pub(super) enum Holds {
    /// A file, or a folder of them.
    Configuration,
    /// Configuration that shares its file with a login.
    State,
    /// Skills, which may be grouped in folders.
    Skills,
    /// One package in each folder.
    Packages,
    /// Claude Code's list of installed plugins.
    PluginIndex,
    /// Folders that are each laid out like this one.
    Profiles,
}

const fn folder(usual: &'static str, holds: &'static [(Holds, &'static str)]) -> Folder {
    Folder { usual, moved_by: &[], otherwise: &[], holds }
}

impl Folder {
    const fn moved_by(self, moved_by: &'static [(&'static str, &'static str)]) -> Self {
        Self { moved_by, ..self }
    }

    const fn otherwise(self, otherwise: &'static [&'static str]) -> Self {
        Self { otherwise, ..self }
    }
}

const VS_CODE: &[(Holds, &str)] = &[
    (Configuration, "settings.json mcp.json prompts"),
    (Configuration, "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
    (Configuration, "globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"),
];

pub(super) const FOLDERS: &[Folder] = &[
    folder(".agents", &[(Skills, "skills")]),
    folder(
        ".claude",
        &[
            (Configuration, "settings.json settings.local.json CLAUDE.md hooks workflows"),
            (Configuration, "agents commands rules output-styles agent-memory"),
            (Skills, "skills"),
            (PluginIndex, "plugins/installed_plugins.json"),
        ],
    )
    .moved_by(&[("CLAUDE_CONFIG_DIR", "")]),
    folder("", &[(State, ".claude.json")]).moved_by(&[("CLAUDE_CONFIG_DIR", "")]),
    folder(".config/Claude", &[(Configuration, "claude_desktop_config.json")])
        .moved_by(&[("APPDATA", "Claude"), ("XDG_CONFIG_HOME", "Claude")])
        .otherwise(&["Library/Application Support/Claude"]),
    folder(
        ".cursor",
        &[
            (Configuration, "mcp.json permissions.json sandbox.json cli-config.json hooks.json"),
            (Configuration, "hooks rules agents commands"),
            (Skills, "skills skills-cursor"),
            (Packages, "plugins/local"),
        ],
    ),
    folder(
        ".codex",
        &[
            (Configuration, "config.toml hooks.json AGENTS.md AGENTS.override.md hooks rules prompts"),
            (Skills, "skills plugins/cache"),
        ],
    )
    .moved_by(&[("CODEX_HOME", "")]),
    folder(
        ".gemini",
        &[
            (Configuration, "settings.json GEMINI.md hooks agents commands policies"),
            (Skills, "skills"),
            (Packages, "extensions"),
        ],
    )
    .moved_by(&[("GEMINI_CLI_HOME", ".gemini")]),
    folder(".copilot", &[(Configuration, "mcp-config.json copilot-instructions.md hooks agents"), (Skills, "skills")])
        .moved_by(&[("COPILOT_HOME", "")]),
    // Mounted as a workspace's folder, whose files have the same names and shapes.
    folder(".vscode", VS_CODE)
        .moved_by(&[("APPDATA", "Code/User"), ("XDG_CONFIG_HOME", "Code/User")])
        .otherwise(&["Library/Application Support/Code/User", ".config/Code/User"]),
    folder(
        ".codeium/windsurf",
        &[(Configuration, "mcp_config.json hooks.json memories/global_rules.md"), (Skills, "skills")],
    ),
    folder(".config/devin", &[(Configuration, "mcp_config.json"), (Skills, "skills")])
        .moved_by(&[("XDG_CONFIG_HOME", "devin")]),
    folder(
        ".cline",
        &[(Configuration, "mcp.json data/settings/cline_mcp_settings.json rules hooks agents"), (Skills, "skills")],
    )
    .moved_by(&[("CLINE_DIR", "")]),
    folder(".roo", &[(Configuration, "rules commands"), (Skills, "skills")]),
    folder(
        ".config/opencode",
        &[
            (Configuration, "opencode.json opencode.jsonc AGENTS.md"),
            (Configuration, "agent agents command commands plugin plugins tool tools"),
            (Skills, "skill skills"),
        ],
    )
    .moved_by(&[("XDG_CONFIG_HOME", "opencode")]),
    folder(".kiro", &[(Configuration, "settings/mcp.json steering agents hooks"), (Skills, "skills")]),
    folder(".hermes", &[(Configuration, "config.yaml"), (Skills, "skills"), (Profiles, "profiles")])
        .moved_by(&[("HERMES_HOME", ""), ("LOCALAPPDATA", "hermes")]),
];

/// A folder that holds one of these is a package.
pub(super) const PACKAGE_MARKERS: &[&str] = &["SKILL.md", "skill.md", ".claude-plugin", ".codex-plugin"];

/// Files in which harnesses keep their logins. No link from configuration is followed to one.
pub(super) const LOGIN_STORES: &[&str] =
    &[".claude.json", ".credentials.json", ".env", "auth.json", "oauth_creds.json", "secrets.json"];

/// Version control, bytecode, and Hermes's download cache and quarantine.
pub(super) const CACHES: &[&str] = &[".git", "__pycache__", ".hub"];

pub(super) const DEPENDENCIES: &[&str] = &["node_modules", ".venv", "site-packages"];

pub(super) const SCRIPT_EXTENSIONS: &[&str] = &["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "ps1", "rb"];
