//! Where configs live: in one project, or in the user's home folder.

use std::path::{Path, PathBuf};

use forewarn_core::{Checkout, Environment, Error, RepoPath, View, files, text};
use forewarn_shims::{HookFile, HostSpec};

use super::hook_entries::HookEntries;
use super::mcp_entry::{InJson, InToml};
use super::plan::{BYTE_ORDER_MARK, Part, Plan};
use super::targets::Hooks;
use super::{json, programs, toml};
use crate::failure::Failure;

#[derive(Clone, Copy)]
pub enum Site<'a> {
    /// Its files are committed, so they hold no path of this machine.
    Project(&'a Checkout),
    /// Its files hold absolute paths, because desktop editors lack the shell's PATH.
    User { home: &'a Path, environment: &'a Environment },
}

impl<'a> Site<'a> {
    pub fn user(environment: &'a Environment) -> Result<Self, Failure> {
        let home = environment.home().filter(|home| home.is_absolute());
        let home =
            home.ok_or_else(|| Failure::new("there is no home folder").with_hint("set HOME"))?;
        Ok(Self::User { home, environment })
    }

    /// The checkout around the current directory, if there is one.
    pub fn project_around(environment: &Environment) -> Result<Option<Checkout>, Failure> {
        match Checkout::discover(&environment.cwd, environment, View::COMMAND) {
            Err(Error::NoRepository(_)) => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    pub fn checkout(self) -> Option<&'a Checkout> {
        match self {
            Self::Project(checkout) => Some(checkout),
            Self::User { .. } => None,
        }
    }

    pub fn environment(self) -> &'a Environment {
        match self {
            Self::Project(checkout) => checkout.environment(),
            Self::User { environment, .. } => environment,
        }
    }

    pub fn plan(self) -> Plan {
        match self {
            Self::Project(checkout) => Plan::for_project(checkout),
            Self::User { home, environment } => Plan::for_user(home, environment),
        }
    }

    /// The command that sets up `name` here.
    pub fn install_command(self, name: &str) -> String {
        let level = if self.checkout().is_some() { "" } else { " --user" };
        format!("`forewarn install{level} {name}`")
    }

    /// Where a file of `host` really is. In a project, a link may not lead outside.
    pub fn file(self, host: &HostSpec, path: &str) -> Result<PathBuf, Failure> {
        let (home, environment) = match self {
            Self::Project(checkout) => return Ok(checkout.file(&RepoPath::new(path))?),
            Self::User { home, environment } => (home, environment),
        };
        let moved_by = host.moved_by.filter(|(_, usual)| path.starts_with(usual));
        let moved = moved_by.and_then(|(variable, usual)| {
            let below = Path::new(path).strip_prefix(usual).unwrap_or(Path::new(path));
            Some(environment.cwd.join(environment.var(variable)?).join(below))
        });
        Ok(files::real_path(&moved.unwrap_or_else(|| home.join(path))))
    }

    pub fn hook_file(self, hooks: Hooks) -> HookFile {
        if self.checkout().is_some() { hooks.dialect.project } else { hooks.dialect.user }
    }

    /// The config of `hooks`, and our part of it.
    pub fn hook_config(self, hooks: Hooks) -> Result<(PathBuf, HookEntries), Failure> {
        let (binary, file) = (hooks.host.binary, self.hook_file(hooks));
        let entries =
            HookEntries { binary, dialect: hooks.dialect, file, program: self.program(binary) };
        Ok((self.file(hooks.host, file.path)?, entries))
    }

    /// The MCP config of `host`, and our part of it.
    pub fn mcp_config(self, host: &HostSpec) -> Result<(PathBuf, Box<dyn Part>), Failure> {
        let mcp =
            host.mcp.ok_or_else(|| Failure::new(format!("{} has no MCP config", host.title)))?;
        let path = if self.checkout().is_some() { mcp.project } else { mcp.user };
        let file = self.file(host, path)?;
        let command = self.server_command();
        if toml::is_named(path) {
            return Ok((file, Box::new(InToml { command })));
        }
        Ok((file, Box::new(InJson { command, names_transport: mcp.names_transport })))
    }

    /// Claude Desktop's config, which only a user has, and our part of it.
    pub fn desktop_config(environment: &Environment) -> Result<(PathBuf, InJson), Failure> {
        let site = Site::user(environment)?;
        let (variable, usual) = match std::env::consts::OS {
            "windows" => (Some("APPDATA"), "AppData/Roaming"),
            "macos" => (None, "Library/Application Support"),
            _ => (Some("XDG_CONFIG_HOME"), ".config"),
        };
        let moved = variable.and_then(|name| environment.var(name)).map(PathBuf::from);
        let folder = moved.or_else(|| Some(environment.home()?.join(usual))).unwrap_or_default();
        let file = files::real_path(&folder.join("Claude/claude_desktop_config.json"));
        Ok((file, InJson { command: site.server_command(), names_transport: false }))
    }

    fn server_command(self) -> String {
        self.program("forewarn").unwrap_or_else(|| "forewarn".to_owned())
    }

    fn program(self, name: &str) -> Option<String> {
        let Self::User { environment, .. } = self else { return None };
        let path = programs::lasting(name, environment)?.to_string_lossy().into_owned();
        Some(if cfg!(windows) { path.replace('\\', "/") } else { path })
    }

    /// Whether `host` is on this machine, or has left its files here.
    pub fn uses(self, host: &HostSpec) -> bool {
        let sites = [Some(self), Site::user(self.environment()).ok()];
        let is_folder = |trace| {
            host.dialects.iter().any(|one| Path::new(one.project.path).parent() == Some(trace))
        };
        let has = |site: &Site<'_>, trace: &'static str| {
            let is_there = if is_folder(Path::new(trace)) { Path::is_dir } else { Path::exists };
            site.file(host, trace).is_ok_and(|file| is_there(&file))
        };
        sites.iter().flatten().any(|site| host.traces.iter().any(|trace| has(site, trace)))
            || host
                .programs
                .iter()
                .any(|name| programs::on_path(name, self.environment()).is_some())
    }
}

/// Why the host would skip a config that we can read, such as one with a comment.
pub fn objection(file: HookFile, bytes: &[u8]) -> Option<String> {
    if file.is_plugin() {
        return None;
    }
    let is_marked = !file.allows_byte_order_mark && bytes.starts_with(BYTE_ORDER_MARK.as_bytes());
    json::objection(&text::decode(bytes), file.allows_comments)
        .or_else(|| is_marked.then(|| "It starts with a byte order mark".to_owned()))
}
