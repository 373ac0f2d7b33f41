//! Loads one entrance, and follows it into the scripts that it runs and the files that it imports.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::discover::{Entrance, Key};
use super::run::{Origin, Run};
use crate::effects::{self, Code, Files, Language, Launch, Source};
use crate::finding::Step;
use crate::model::{Action, Config, Kind, Occasion, Problem, Transport};
use crate::prose::{Document, Snippet};
use crate::source::{Snapshot, Unreadable, paths};
use crate::syntax::data::Defect;
use crate::syntax::{File, Span, Text};

/// Claude Code follows imports four hops deep; older clients, five.
const MAX_IMPORT_HOPS: usize = 5;

/// An entrance, with all that it leads to.
pub(crate) struct Unit {
    pub(crate) config: Config,
    pub(crate) documents: Vec<Loaded>,
    pub(crate) runs: Vec<Run>,
    /// The other files that it loads, and what sort each is.
    pub(crate) reached: Vec<(Arc<File>, &'static str)>,
    /// Every path that was looked for, found or not.
    pub(super) consulted: BTreeSet<String>,
    /// Whether it was loaded only because it merges with a file that is being audited.
    pub(crate) is_context: bool,
}

pub(crate) struct Loaded {
    pub(crate) document: Document,
    /// The imports through which it is loaded.
    pub(crate) chain: Vec<Step>,
}

impl Unit {
    /// Its own path, and those of all that it leads to.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.config.file.path()).chain(self.consulted.iter().map(String::as_str))
    }

    /// Fails, with the reason, for a file that holds nothing to audit.
    pub(super) fn load(snapshot: &Snapshot, key: &Key, entrance: &Entrance) -> Result<Self, String> {
        Ok(Self::follow(snapshot, open(snapshot, key, entrance)?, entrance))
    }

    /// Loads the entrance unless a glance shows that it cannot lead to any of `paths`.
    pub(super) fn load_if_it_refers(
        snapshot: &Snapshot,
        key: &Key,
        entrance: &Entrance,
        paths: &[String],
    ) -> Option<Self> {
        let (path, role) = key;
        if role.kind == Kind::Bundled && Language::named(paths::extension(path)).is_none() {
            return None;
        }
        let config = open(snapshot, key, entrance).ok()?;
        let text = config.file.text();
        let may_refer = match role.kind {
            Kind::Bundled | Kind::HookScript => {
                paths.iter().any(|path| text.contains(paths::name(path).split('.').next().unwrap_or_default()))
            }
            Kind::Instructions => text.contains('@'),
            Kind::Agent | Kind::Command | Kind::Skill => {
                text.contains('@')
                    || text.contains("!`")
                    || text.contains("```!")
                    || !config.hooks.is_empty()
                    || !config.servers.is_empty()
            }
            Kind::Settings | Kind::Hooks | Kind::Mcp | Kind::Manifest => true,
            Kind::Workspace => false,
        };
        may_refer.then(|| Self::follow(snapshot, config, entrance))
    }

    fn follow(snapshot: &Snapshot, mut config: Config, entrance: &Entrance) -> Self {
        let own = [&config.role.root, paths::parent(config.file.path()), paths::parent(&entrance.loaded_as), ""];
        let folders = own.into_iter().map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect();
        let follower = Follower { snapshot, folders, state: RefCell::default() };
        let mut runs = follower.commands(&config);
        let documents = follower.documents(&config);
        for Loaded { document, chain } in &documents {
            let preambles = document.preambles.iter().filter(|_| config.skill.is_some() && chain.is_empty());
            runs.extend(
                preambles
                    .map(|code| follower.run(Origin::Preamble, code.span(), Code::Text(code, Language::Shell), None)),
            );
            runs.extend(document.snippets.iter().filter_map(|snippet| snippet_run(snippet, chain)));
        }
        let State { opened, mut consulted, problems } = follower.state.into_inner();
        consulted.extend(super::links::note_denied(snapshot, &mut config));
        config.problems.extend(problems);
        let is_import = |file: &File| {
            documents.iter().any(|loaded| loaded.chain.last().is_some_and(|step| step.label.ends_with(file.path())))
        };
        let reached = opened
            .into_values()
            .flatten()
            .map(|file| (Arc::clone(&file), if is_import(&file) { "instructions" } else { "scripts" }));
        Self { reached: reached.collect(), config, documents, runs, consulted, is_context: false }
    }
}

fn open(snapshot: &Snapshot, (path, role): &Key, entrance: &Entrance) -> Result<Config, String> {
    let entry = snapshot.get(path).ok_or("it is not there")?;
    // Images and sounds sit beside scripts, and no harness reads them as text.
    let may_be_asset = matches!(role.kind, Kind::Bundled | Kind::HookScript) && !is_meant_as_text(path);
    match entrance.blocked.clone().map_or_else(|| snapshot.read(entry), Err) {
        // A program is judged by being there, and its bytes by nobody.
        _ if role.kind == Kind::Workspace && paths::extension(path).eq_ignore_ascii_case("exe") => {
            let mut config = Config::new(File::new(path, ""), role.clone(), entry.tracked);
            (entrance.read)(&mut config);
            Ok(config)
        }
        Ok(bytes) => {
            let mut config = Config::new(File::decode(path, &bytes), role.clone(), entry.tracked);
            match config.file.text().contains('\0') {
                true if may_be_asset && !bytes.starts_with(b"#!") => return Err("it is not text".into()),
                true => config.unreadable(Defect {
                    at: config.file.span(0..0),
                    cause: "it holds NUL bytes, so it is not text".into(),
                }),
                false => {}
            }
            (entrance.read)(&mut config);
            Ok(config)
        }
        Err(cause @ Unreadable::TooLarge { .. }) if may_be_asset => Err(cause.to_string()),
        Err(cause) => {
            let mut config = Config::new(File::new(path, ""), role.clone(), entry.tracked);
            config.problems.push(unreadable(path, &cause));
            Ok(config)
        }
    }
}

fn is_meant_as_text(path: &str) -> bool {
    let extension = paths::extension(path).to_ascii_lowercase();
    extension == "md" || Language::named(&extension).is_some()
}

fn unreadable(path: &str, cause: &Unreadable) -> Problem {
    Problem::Unreadable {
        defect: Defect { at: File::new(path, "").whole(), cause: cause.to_string() },
        identity: format!("{cause:?}"),
    }
}

/// What a command in prose names is application code, which is not followed.
fn snippet_run(snippet: &Snippet, chain: &[Step]) -> Option<Run> {
    struct Nothing;
    impl Files for Nothing {
        fn open(&self, _: &str) -> Option<Arc<File>> {
            None
        }
    }
    let language = effects::worth_reading(&snippet.code, snippet.language.as_deref())?;
    let effects = effects::analyse(
        Launch { code: Code::Text(&snippet.code, language), input: None, folders: Vec::new() },
        &Nothing,
    );
    Some(Run {
        origin: Origin::Snippet(snippet.stance),
        at: snippet.code.span().clone(),
        chain: chain.to_vec(),
        effects,
    })
}

/// Opens what one entrance refers to, and remembers it.
struct Follower<'a> {
    snapshot: &'a Snapshot,
    folders: Vec<String>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// By real path; `None` for a file that could not be read.
    opened: BTreeMap<String, Option<Arc<File>>>,
    consulted: BTreeSet<String>,
    problems: Vec<Problem>,
}

impl Files for Follower<'_> {
    fn open(&self, path: &str) -> Option<Arc<File>> {
        let State { opened, consulted, problems } = &mut *self.state.borrow_mut();
        let entry =
            self.snapshot.get(&self.snapshot.resolve(path, |step| _ = consulted.insert(step.to_owned())).ok()?)?;
        let read = || {
            let cause = match self.snapshot.read(entry).map(|bytes| File::decode(&entry.path, &bytes)) {
                Ok(file) if !file.text().contains('\0') || Language::of(&file).is_some() => return Some(file),
                Ok(file) if file.text().starts_with(['\x7f', 'M']) || paths::extension(path).is_empty() => {
                    let defect =
                        Defect { at: File::new(&entry.path, "").whole(), cause: "it is a compiled program".into() };
                    Some(Problem::Unreadable { defect, identity: file.text().to_owned() })
                }
                Ok(_) => None,
                Err(cause) => Some(unreadable(&entry.path, &cause)),
            };
            // What git does not track was built here, from sources that are application code.
            problems.extend(cause.filter(|_| entry.tracked || is_meant_as_text(path)));
            None
        };
        opened.entry(entry.path.clone()).or_insert_with(read).clone()
    }
}

impl Follower<'_> {
    fn run(&self, origin: Origin, at: &Span, code: Code<'_>, input: Option<Source>) -> Run {
        let effects = effects::analyse(Launch { code, input, folders: self.folders.clone() }, self);
        Run { origin, at: at.clone(), chain: Vec::new(), effects }
    }

    /// The hooks and servers that the file declares, or the file itself if it is a script.
    fn commands(&self, config: &Config) -> Vec<Run> {
        let mut runs = Vec::new();
        for hook in &config.hooks {
            if let Action::Run(command) = &hook.action {
                let input = (hook.occasion != Occasion::Helper).then_some(Source::Event);
                runs.push(self.run(Origin::Hook(Box::new(hook.clone())), &command.at(), Code::Command(command), input));
            }
        }
        for server in &config.servers {
            if let Transport::Stdio(command) = &server.transport {
                runs.push(self.run(
                    Origin::Server(server.name.clone()),
                    &command.at(),
                    Code::Command(command),
                    Some(Source::Client),
                ));
            }
        }
        let script = match config.role.kind {
            Kind::HookScript => Some((Origin::HookScript, Some(Source::Event))),
            Kind::Bundled => Some((Origin::Bundled, None)),
            _ => None,
        };
        if let Some(((origin, input), language)) = script.zip(Language::of(&config.file)) {
            runs.push(self.run(origin, &config.file.first_line(), Code::File(&config.file, language), input));
        }
        runs
    }

    /// The file's prose, and that of the files it imports, breadth first.
    fn documents(&self, config: &Config) -> Vec<Loaded> {
        let mut loaded: Vec<_> =
            config.prose.iter().map(|text| Loaded { document: Document::read(text), chain: Vec::new() }).collect();
        let mut seen = BTreeSet::from([config.file.path().to_owned()]);
        let mut next = if config.role.kind == Kind::Bundled { loaded.len() } else { 0 };
        while let Some(Loaded { document, chain }) =
            loaded.get(next).filter(|importer| importer.chain.len() < MAX_IMPORT_HOPS)
        {
            let imported = document.imports.iter().filter_map(|import| {
                let file = self.import(import).filter(|file| seen.insert(file.path().to_owned()))?;
                let step = Step { at: import.span().clone(), label: format!("imports {}", file.path()) };
                // Source code is imported for reference, and is searched for secrets only.
                let document = if Language::of(&file).is_some() {
                    Document::default()
                } else {
                    Document::read(&Text::verbatim(file.whole()))
                };
                Some(Loaded { document, chain: chain.iter().cloned().chain([step]).collect() })
            });
            let imported: Vec<_> = imported.collect();
            loaded.extend(imported);
            next += 1;
        }
        loaded
    }

    fn import(&self, import: &Text) -> Option<Arc<File>> {
        let folders =
            std::iter::once(paths::parent(import.span().path())).chain(self.folders.iter().map(String::as_str));
        folders
            .filter_map(|folder| paths::join(folder, import.trim_start_matches("~/")))
            .find_map(|path| self.open(&path))
    }
}
