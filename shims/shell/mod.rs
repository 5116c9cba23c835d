//! What a shell command plainly reads and writes.
//!
//! Nothing is run. What cannot be told from the text, such as the work of a script, is left to the
//! engine's look at the work tree after the command.

pub(crate) mod documents;
mod powershell;
mod programs;
mod syntax;
mod text;
mod walk;
mod words;

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use forewarn_core::hooks::{Action, SideEffects};

use walk::Walk;

/// Of a command that cannot be parsed, this much is split into words.
const UNPARSED_BYTES: usize = 16 << 10;
/// Enough for the deepest nesting that the limits in `syntax` and `words` let through.
const STACK_BYTES: usize = 64 << 20;
/// The parser backtracks, so some short commands would take it for ever. A long one gets as much
/// again for each of its first two megabytes.
const PATIENCE: Duration = Duration::from_secs(1);

/// What a command is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Bash,
    PowerShell,
}

/// What `command` does when it is run in `folder`.
pub fn action(command: &str, language: Language, folder: &Path, home: Option<&Path>) -> Action {
    let (script, mut walk) = (command.to_owned(), Walk::new(folder, home));
    let (sender, receiver) = mpsc::channel();
    let parse = move || {
        match language {
            Language::Bash => walk.script(&script),
            Language::PowerShell => walk.powershell(&script),
        }
        sender.send(walk.action).ok();
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(parse).ok();
    let unknown = |_| Action { side_effects: SideEffects::Unknown, ..Action::default() };
    let patience = PATIENCE * u32::try_from(1 + (command.len() >> 20).min(2)).unwrap_or(1);
    let mut action = receiver.recv_timeout(patience).unwrap_or_else(unknown);
    if action.commands.is_empty() {
        let start = &command[..command.floor_char_boundary(UNPARSED_BYTES)];
        action.commands.push(start.split_whitespace().map(str::to_owned).collect());
    }
    action
}

#[cfg(test)]
mod tests;
