//! What a shell command plainly reads and writes.
//!
//! Nothing is run. What cannot be told from the text, such as the work of a script, is left to the
//! engine's look at the work tree after the command.

pub(crate) mod documents;
mod programs;
mod syntax;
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
/// The parser backtracks, so some short commands would take it for ever.
const PATIENCE: Duration = Duration::from_secs(2);

/// What `command` does when it is run in `folder`.
pub fn action(command: &str, folder: &Path, home: Option<&Path>) -> Action {
    let (script, mut walk) = (command.to_owned(), Walk::new(folder, home));
    let (sender, receiver) = mpsc::channel();
    let parse = move || {
        walk.script(&script);
        sender.send(walk.action).ok();
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(parse).ok();
    let unknown = |_| Action { side_effects: SideEffects::Unknown, ..Action::default() };
    let mut action = receiver.recv_timeout(PATIENCE).unwrap_or_else(unknown);
    if action.commands.is_empty() {
        let start = &command[..command.floor_char_boundary(UNPARSED_BYTES)];
        action.commands.push(start.split_whitespace().map(str::to_owned).collect());
    }
    action
}

#[cfg(test)]
mod tests;
