//! The things that `install` and `uninstall` can be asked for by name.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use forewarn_shims::{Dialect, HOSTS, HostSpec};

/// One dialect of one host.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub host: &'static HostSpec,
    pub dialect: &'static Dialect,
}

impl Hooks {
    pub fn all() -> impl Iterator<Item = Self> {
        let hosts = HOSTS.iter().map(|host| host.spec());
        hosts.flat_map(|host| host.dialects.iter().map(move |dialect| Self { host, dialect }))
    }

    pub fn is_default(self) -> bool {
        self.host.dialects.first().is_some_and(|first| first.name == self.dialect.name)
    }

    /// Whether it runs the entries of its host's first dialect.
    pub fn is_guest(self) -> bool {
        !self.is_default() && self.host.dialects[0].project.path == self.dialect.project.path
    }

    /// As it is typed after `install`.
    pub fn name(self) -> &'static str {
        if self.is_default() { self.host.name } else { self.dialect.name }
    }

    pub fn title(self) -> String {
        let HostSpec { title, .. } = self.host;
        if self.is_default() {
            (*title).to_owned()
        } else {
            format!("{title}, {}", self.dialect.name)
        }
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    Hooks(Hooks),
    /// It has no hooks, only MCP.
    ClaudeDesktop,
    /// The push guard alone.
    Git,
}

impl Target {
    pub fn all() -> impl Iterator<Item = Self> {
        Hooks::all().map(Self::Hooks).chain([Self::ClaudeDesktop, Self::Git])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Hooks(hooks) => hooks.name(),
            Self::ClaudeDesktop => "claude-desktop",
            Self::Git => "git",
        }
    }

    /// The named hosts, each once.
    pub fn hooks_among(targets: &[Self]) -> Vec<Hooks> {
        Hooks::all().filter(|hooks| targets.iter().any(|one| one.name() == hooks.name())).collect()
    }

    /// Whether only things that no project can hold are named.
    pub fn are_all_the_users(targets: &[Self]) -> bool {
        !targets.is_empty() && targets.iter().all(|one| matches!(one, Self::ClaudeDesktop))
    }

    /// A host also answers to the names of its programs, such as `claude`.
    fn possible_value(self) -> PossibleValue {
        let aliases = match self {
            Self::Hooks(hooks) if hooks.is_default() => hooks.host.programs,
            _ => &[],
        };
        PossibleValue::new(self.name()).aliases(aliases)
    }

    pub fn parser() -> impl TypedValueParser<Value = Self> {
        PossibleValuesParser::new(Self::all().map(Self::possible_value)).try_map(|typed| {
            Self::all().find(|one| one.possible_value().matches(&typed, true)).ok_or("unknown host")
        })
    }
}
