//! One hook call, and the parts of an event that every host builds in the same way.

use std::path::{Path, PathBuf};

use forewarn_core::git::work_tree_of;
use forewarn_core::hooks::{Action, Change, Edit, SideEffects, ToolCall};
use forewarn_core::{Checkout, Environment, View};

use crate::shell::{self, Language};
use crate::{Json, patch, tools};

/// Arguments that a model words afresh when it repeats a call.
const REMARKS: &[&str] =
    &["description", "explanation", "goal", "instruction", "justification", "timeout"];
pub(crate) const COMMAND: &[&str] = &["command", "command_line"];
const IN_BACKGROUND: [&str; 4] = ["run_in_background", "is_background", "isBackground", "detach"];

/// All that a shim was started with.
pub struct Call<'a> {
    pub payload: Json<'a>,
    /// The first argument, for a host whose payloads do not name their event.
    pub argument: Option<&'a str>,
    pub environment: &'a Environment,
}

/// A payload is not what its host always sends.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("the payload has no {0}")]
    Missing(&'static str),
    #[error("{0}")]
    Invalid(String),
}

/// The kinds of tool that matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool<'a> {
    /// Shows one file.
    Read,
    /// Creates or edits files.
    Write,
    /// Deletes one file.
    Remove,
    /// Moves one file.
    Move,
    /// Applies a `*** Begin Patch` text.
    Patch,
    /// Runs a command in this system's usual shell, which on Windows is PowerShell.
    Shell,
    /// Runs a command in bash, on any system.
    Bash,
    /// Runs a command in PowerShell, on any system.
    PowerShell,
    /// An MCP server's tool of this name, which may or may not work on files.
    Mcp(&'a str),
}

impl Call<'_> {
    /// A string that the payload must have.
    pub fn required(&self, key: &'static str) -> Result<String, DecodeError> {
        self.payload.text(key).ok_or(DecodeError::Missing(key))
    }

    /// The folder that the host names, or else the one that it started us in.
    pub fn folder(&self, named: Option<&str>) -> PathBuf {
        let cwd = &self.environment.cwd;
        named.map_or_else(|| cwd.clone(), |named| cwd.join(native(named)))
    }

    /// The folder that a tool runs in, which its input may give under `key`, and the session's.
    pub fn tool_folders(&self, key: &str) -> [PathBuf; 2] {
        let started_in = self.folder(self.payload.text("cwd").as_deref());
        let own = self.payload.get("tool_input").text(key);
        [own.map_or_else(|| started_in.clone(), |own| started_in.join(own)), started_in]
    }

    /// What `tool` does with `input` in `folder`. The payload has the call's id under `id_key`.
    pub fn tool_call(
        &self,
        tool: Tool<'_>,
        input: &Json<'_>,
        folder: &Path,
        id_key: &str,
    ) -> Result<ToolCall, DecodeError> {
        let (no_path, home) = (DecodeError::Missing("file path"), self.environment.home());
        let in_shell = |language| {
            let command = input.first_text(COMMAND).unwrap_or_default();
            let mut action = shell::action(&command, language, folder, home);
            let lasts = IN_BACKGROUND.iter().any(|key| input.is(key))
                || input.text("mode").as_deref() == Some("async");
            if lasts && action.side_effects != SideEffects::None {
                action.side_effects = SideEffects::Lasting;
            }
            action
        };
        let action = match tool {
            Tool::Read => Action {
                reads: vec![tools::path(input, home).ok_or(no_path)?],
                ..Action::default()
            },
            Tool::Write => tools::action_of(
                Some(tools::edits(input, home)).filter(|all| !all.is_empty()).ok_or(no_path)?,
            ),
            Tool::Remove => tools::action_of([Edit {
                path: tools::path(input, home).ok_or(no_path)?,
                change: Change::Remove,
            }]),
            Tool::Move => {
                let ends = tools::ends(input, home);
                let [from, path] = ends.ok_or(DecodeError::Missing("`source` or `destination`"))?;
                tools::action_of([Edit { path, change: Change::MoveFrom(from) }])
            }
            Tool::Patch => tools::action_of(input.strings().flat_map(|text| patch::edits(&text))),
            Tool::Shell if cfg!(windows) => in_shell(Language::PowerShell),
            Tool::Shell | Tool::Bash => in_shell(Language::Bash),
            Tool::PowerShell => in_shell(Language::PowerShell),
            Tool::Mcp(name) => tools::mcp_action(name, input, folder, home),
        };
        let fingerprint = input.fingerprint(REMARKS);
        Ok(ToolCall { id: self.payload.id(id_key), fingerprint, action })
    }

    /// The one tracked file below `folder` that ends in `path`, if `path` itself is not there.
    pub fn file_ending_in(&self, path: &Path, folder: &Path) -> Option<PathBuf> {
        let root =
            work_tree_of(folder).filter(|_| path.is_relative() && !folder.join(path).exists())?;
        let checkout = Checkout::discover(root, self.environment, View::HOOK).ok()?;
        let tracked = Some(checkout).filter(Checkout::is_opted_in)?.repo().tracked().ok()?;
        let files = tracked.iter().map(|file| root.join(file.as_str()));
        let mut found = files.filter(|file| file.starts_with(folder) && file.ends_with(path));
        found.next().filter(|_| found.next().is_none())
    }
}

/// A host's spelling of a path, as this system takes it.
pub(crate) fn native(path: &str) -> PathBuf {
    PathBuf::from(if cfg!(windows) { without_slash_before_drive(path) } else { path })
}

/// Editors on Windows spell `C:\dev` as `/c:/dev`.
fn without_slash_before_drive(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => &path[1..],
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_editors_windows_path_loses_its_leading_slash() {
        assert_eq!(without_slash_before_drive("/c:/dev/shop"), "c:/dev/shop");
        assert_eq!(without_slash_before_drive("/code/shop"), "/code/shop");
    }
}
