//! What a shell command plainly reads and writes.
//!
//! Nothing is run. What cannot be told from the text, such as the work of a script, is left to the
//! engine's look at the work tree after the command.

mod programs;
mod walk;
mod words;

use std::cell::Cell;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use forewarn_core::notices::{Action, SideEffects};

use crate::patch;
use walk::Walk;

const MAX_BYTES: usize = 1 << 20;
/// Past this size, here-documents are emptied before the parser sees them.
const LONG_BYTES: usize = 16 << 10;
const MAX_DOCUMENTS: usize = 100;
/// Enough for the deepest nesting that the limits in `walk` and `words` let through.
const STACK_BYTES: usize = 64 << 20;
/// The parser backtracks, so some short commands would take it for ever.
const PATIENCE: Duration = Duration::from_secs(2);

thread_local! {
    /// On the parser's thread, where its answer goes.
    static ANSWER: Cell<Option<mpsc::Sender<Action>>> = const { Cell::new(None) };
}

/// For a panic hook. The parser panics on a few odd commands, and a release build cannot unwind,
/// so its thread hangs up and stops here for good, and the caller goes on without an answer.
pub(crate) fn stall_if_parsing() {
    if ANSWER.take().is_some() {
        loop {
            std::thread::park();
        }
    }
}

/// What `command` does when it is run in `folder`.
pub fn action(command: &str, folder: &Path, home: Option<&Path>) -> Action {
    let script =
        if command.len() > LONG_BYTES { without_documents(command) } else { command.into() };
    let mut walk = Walk::new(folder, home);
    let (sender, receiver) = mpsc::channel();
    if script.len() <= MAX_BYTES {
        let parse = move || {
            ANSWER.set(Some(sender));
            walk.script(&script);
            ANSWER.take().map(|sender| sender.send(walk.action))
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(parse).ok();
    } else {
        drop(sender);
    }
    let unknown = |_| Action { side_effects: SideEffects::Unknown, ..Action::default() };
    let mut action = receiver.recv_timeout(PATIENCE).unwrap_or_else(unknown);
    if action.commands.is_empty() {
        let start = &command[..command.floor_char_boundary(LONG_BYTES)];
        action.commands.push(start.split_whitespace().map(str::to_owned).collect());
    }
    action
}

/// `command` with each here-document reduced to the headers of any patch in it.
pub(crate) fn without_documents(command: &str) -> String {
    let (mut kept, mut lines) = (Vec::new(), command.lines());
    let mut documents = 0;
    while let Some(line) = lines.next() {
        kept.push(line);
        let Some(end) = document_end(line).filter(|_| documents < MAX_DOCUMENTS) else { continue };
        documents += 1;
        if let Some(length) = lines.clone().position(|line| line.trim() == end) {
            kept.extend(lines.by_ref().take(length).filter(|line| patch::is_frame(line)));
        }
    }
    kept.join("\n")
}

/// The word that closes the here-document which `line` opens.
fn document_end(line: &str) -> Option<&str> {
    let (_, after) = line.split_once("<<")?;
    let after = after.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    after
        .split(|c: char| c.is_whitespace() || "'\"<>|;&)".contains(c))
        .next()
        .filter(|end| !end.is_empty())
}

#[cfg(test)]
mod tests;
