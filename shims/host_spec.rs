//! What a host says of itself. The installer, `doctor` and the docs work from this alone.

use forewarn_core::hooks::Capabilities;

use crate::{HostConfigReader, Installation, TrustStatus};

/// All that is known of one host without running it.
#[derive(Debug)]
pub struct HostSpec {
    /// As typed in `forewarn install NAME`.
    pub name: &'static str,
    /// As its makers write it.
    pub title: &'static str,
    /// The shim, or `forewarn` if a plugin calls `forewarn hook`.
    pub binary: &'static str,
    /// Programs whose presence on the `PATH` shows that the host is installed.
    pub programs: &'static [&'static str],
    /// Files or folders, in a project or in the home folder, that show that it is in use.
    pub traces: &'static [&'static str],
    /// A variable that moves a folder of the user's files, and that folder's usual name.
    /// An empty name stands for the home folder itself.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// The first is installed by default, the others when they are named.
    pub dialects: &'static [Dialect],
    /// Where it looks for MCP servers, if that is in a form that we can write.
    pub mcp: Option<Mcp>,
    /// The file of standing instructions that it reads in a project.
    pub rules_file: RulesFile,
    /// Variables that are set only in the shell that it gives an agent.
    pub shell_marks: &'static [&'static str],
    /// The variable in that shell with the session's id, as its hooks get it.
    pub session_variable: Option<&'static str>,
    /// What the user still has to do after an install in a project, as sentences.
    pub after_install: &'static [&'static str],
    /// The same, after an install for the user.
    pub after_user_install: &'static [&'static str],
    /// Reads from its settings whether it would run the hooks. Nothing, if they do not tell.
    pub trust: fn(&dyn HostConfigReader, &Installation) -> Vec<TrustStatus>,
    /// The name of our plugin, if its settings enable one.
    pub enabled_plugin: fn(&dyn HostConfigReader) -> Option<String>,
}

/// One hook protocol of a host, with its config.
#[derive(Debug)]
pub struct Dialect {
    /// The host's name, unless it has several dialects.
    pub name: &'static str,
    /// What it can deliver.
    pub capabilities: &'static Capabilities,
    /// The project's config, whole, from `hook-configs/`.
    pub config: &'static str,
    /// The config's place, from the repository root.
    pub project: HookFile,
    /// The config's place, from the home folder.
    pub user: HookFile,
    /// An event of the config, and a payload for it that edits a file under `{{repo}}/src/`.
    pub sample_edit: (&'static str, &'static str),
    /// How its behaviour is known.
    pub evidence: Evidence,
}

/// Where a host finds standing instructions.
#[derive(Clone, Copy, Debug)]
pub enum RulesFile {
    /// In `AGENTS.md`.
    Shared,
    /// In this file if there is one, and only otherwise in `AGENTS.md`.
    Preferred(&'static str),
    /// In this file alone.
    Own(&'static str),
}

/// A JSON file that holds hooks, or a plugin that is ours as a whole.
#[derive(Clone, Copy, Debug)]
pub struct HookFile {
    /// With `/` between names.
    pub path: &'static str,
    /// The key that holds the map of events. `None` if the map is the whole file.
    pub key: Option<&'static str>,
    /// Whether the host accepts comments in it.
    pub allows_comments: bool,
    /// Whether the host accepts a byte order mark in it.
    pub allows_byte_order_mark: bool,
}

impl HookFile {
    /// Strict JSON with the events under `hooks`.
    pub const fn at(path: &'static str) -> Self {
        Self { path, key: Some("hooks"), allows_comments: false, allows_byte_order_mark: true }
    }

    /// Whether it is a plugin, which names the program in a line `const PROGRAM = "forewarn";`.
    pub fn is_plugin(&self) -> bool {
        std::path::Path::new(self.path).extension().is_some_and(|end| end != "json")
    }

    /// The same, for a host that accepts comments.
    pub const fn with_comments(self) -> Self {
        Self { allows_comments: true, ..self }
    }

    /// The same, for a host that rejects a byte order mark.
    pub const fn without_mark(self) -> Self {
        Self { allows_byte_order_mark: false, ..self }
    }
}

/// The files that register MCP servers: JSON with `mcpServers`, or, if the name ends in `.toml`,
/// TOML with `mcp_servers`.
#[derive(Clone, Copy, Debug)]
pub struct Mcp {
    /// From the repository root.
    pub project: &'static str,
    /// From the home folder.
    pub user: &'static str,
    /// Whether an entry says `"type": "stdio"`.
    pub names_transport: bool,
}

/// How a host's behaviour is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// This version was run, and its payloads are recordings.
    Run(&'static str),
    /// It was not run. Its payloads follow published shapes.
    Read,
}

/// A `command` from a host's config, changed to start the shim at the absolute `path`.
///
/// PowerShell takes a command that starts with a quote for a string. Quotes that open after the
/// first slash mean the same to it as to `sh`.
pub fn command_at(command: &str, binary: &str, path: &str) -> String {
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+:".contains(c));
    let (root, rest) = path.split_at(path.find('/').map_or(0, |slash| slash + 1));
    let program = match rest {
        _ if is_plain => path.to_owned(),
        _ if rest.contains(['$', '`', '"', '\\']) => {
            format!("{root}'{}'", rest.replace('\'', "'\"'\"'"))
        }
        _ => format!("{root}\"{rest}\""),
    };
    command.replacen(binary, &program, 1)
}
