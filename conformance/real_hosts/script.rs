//! What the scripted model does, in no host's words.

use std::time::Duration;

/// One answer of the model, or something that happens between two answers.
pub enum Step {
    /// Calls issued together, in one answer.
    Calls(Vec<Action>),
    /// A subagent plays these steps while its parent waits.
    Spawn(Vec<Step>),
    /// A call whose answer reports a full context window, so that the host compacts.
    FillContext,
    /// Ends the turn. Later steps are played only if a hook keeps the turn going.
    Finish,
    /// Runs while the host waits for the next answer.
    Meanwhile(Box<dyn FnOnce() + Send>),
}

/// Paths are relative to the checkout.
pub enum Action {
    Read(&'static str),
    /// Replaces one whole line.
    Edit {
        path: &'static str,
        old: &'static str,
        new: &'static str,
    },
    Create {
        path: &'static str,
        line: &'static str,
    },
    /// Replaces the file, through the MCP server `files`.
    McpWrite {
        path: &'static str,
        line: &'static str,
    },
    Shell(String),
    /// Starts a subagent with this task.
    Delegate(String),
    /// No call: the answer stalls, as when the model writes a long call.
    Pause(Duration),
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self::Calls(vec![action])
    }
}

pub fn shell(command: &str) -> Step {
    Action::Shell(command.to_owned()).into()
}

pub fn meanwhile(happen: impl FnOnce() + Send + 'static) -> Step {
    Step::Meanwhile(Box::new(happen))
}
