//! What an agent is given, whichever harness gives it, with the place where each part is written.

mod agent;
mod contents;
mod coverage;
mod dependency;
mod hook;
pub(crate) mod host;
mod launch;
mod lock;
mod permission;
mod server;
mod setting;
pub(crate) mod wildcard;

use std::sync::Arc;

use crate::source::paths;
use crate::syntax::data::Defect;
use crate::syntax::{File, Span, Text};
pub(crate) use agent::{Agent, Plugin, Skill};
pub(crate) use contents::{Link, Opaque};
pub(crate) use coverage::Coverage;
pub(crate) use dependency::Dependency;
pub(crate) use hook::{Action, Command, Hook, Occasion};
pub(crate) use launch::{Package, Registry, program_name};
pub(crate) use lock::Lock;
pub(crate) use permission::{Decision, Grant, Permission, Scope};
pub(crate) use server::{Controls, Guide, GuideKey, Observed, Server, Tool, Transport};
pub(crate) use setting::{Guard, Marketplace, Mode, Sandbox, Setting, State, Switch, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Instructions,
    Settings,
    Hooks,
    Mcp,
    Agent,
    Command,
    Skill,
    Manifest,
    /// Code kept in a hooks folder.
    HookScript,
    /// Any other file that comes with a skill.
    Bundled,
    /// Not an agent's file, but one that the tools it calls obey.
    Workspace,
}

impl Kind {
    pub(crate) fn plural(self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::Settings => "settings",
            Self::Hooks | Self::HookScript => "hooks",
            Self::Mcp => "MCP servers",
            Self::Agent => "agents",
            Self::Command => "commands",
            Self::Skill | Self::Bundled => "skills",
            Self::Manifest => "plugins",
            Self::Workspace => "workspace files",
        }
    }
}

/// The part that a file plays, which follows from where it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Role {
    pub(crate) harness: &'static str,
    /// The project or plugin that it configures; for a bundled file, the skill's folder.
    pub(crate) root: String,
    pub(crate) kind: Kind,
}

impl Role {
    /// The folder of the skill or plugin that the file at `path` is the head of.
    pub(crate) fn package<'a>(&self, path: &'a str) -> Option<&'a str> {
        match self.kind {
            Kind::Skill => Some(paths::parent(path)),
            Kind::Manifest if !paths::name(path).starts_with("marketplace") => path.get(..self.root.len()),
            _ => None,
        }
    }

    /// Sorts before every other.
    pub(crate) const FIRST: Self = Self { harness: "", root: String::new(), kind: Kind::Instructions };

    pub(crate) const CLAUDE: &str = "Claude Code";

    pub(crate) const HERMES: &str = "Hermes";

    pub(crate) fn is_hermes(&self) -> bool {
        self.harness == Self::HERMES
    }

    pub(crate) fn is_claude(&self) -> bool {
        self.harness == Self::CLAUDE
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Problem {
    /// The file, or a part of it, could not be read.
    Unreadable { defect: Defect, identity: String },
    /// It could be read, but its harness would refuse it.
    Rejected(Defect),
    /// A line that the harness accepts and then ignores.
    Ignored { at: Span, cause: String, fix: String },
}

/// Everything that one file gives an agent.
#[derive(Debug)]
pub(crate) struct Config {
    pub(crate) file: Arc<File>,
    pub(crate) role: Role,
    pub(crate) tracked: bool,
    pub(crate) grants: Vec<Grant>,
    pub(crate) switches: Vec<Switch>,
    pub(crate) hooks: Vec<Hook>,
    pub(crate) servers: Vec<Server>,
    pub(crate) agent: Option<Agent>,
    pub(crate) skill: Option<Skill>,
    pub(crate) plugin: Option<Plugin>,
    pub(crate) dependencies: Vec<(Dependency, Span)>,
    pub(crate) opaque: Option<Opaque>,
    /// The link by which a package holds this file, if that leads out of the package.
    pub(crate) link: Option<Link>,
    /// Markdown that the model reads.
    pub(crate) prose: Vec<Text>,
    pub(crate) problems: Vec<Problem>,
}

impl Config {
    /// What its hooks and servers start.
    pub(crate) fn commands(&self) -> impl Iterator<Item = &Command> {
        let hooks = self.hooks.iter().filter_map(|hook| match &hook.action {
            Action::Run(command) => Some(command),
            _ => None,
        });
        hooks.chain(self.servers.iter().filter_map(|server| match &server.transport {
            Transport::Stdio(command) => Some(command),
            Transport::Remote(_) => None,
        }))
    }

    pub(crate) fn new(file: Arc<File>, role: Role, tracked: bool) -> Self {
        Self {
            file,
            role,
            tracked,
            grants: Vec::new(),
            switches: Vec::new(),
            hooks: Vec::new(),
            servers: Vec::new(),
            agent: None,
            skill: None,
            plugin: None,
            dependencies: Vec::new(),
            opaque: None,
            link: None,
            prose: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub(crate) fn unreadable(&mut self, defect: Defect) {
        self.problems.push(Problem::Unreadable { defect, identity: self.file.text().to_owned() });
    }

    pub(crate) fn ignored(&mut self, at: &Span, cause: impl Into<String>, fix: impl Into<String>) {
        self.problems.push(Problem::Ignored { at: at.clone(), cause: cause.into(), fix: fix.into() });
    }

    pub(crate) fn switch(&mut self, at: &Span, setting: Setting) {
        self.switches.push(Switch { setting, at: at.clone() });
    }
}
