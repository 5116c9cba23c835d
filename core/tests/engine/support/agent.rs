//! An agent on a host that has every channel.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use forewarn_core::hooks::{self, Action, Batches, Capabilities, Channel, Event, EventKind};
use forewarn_core::hooks::{Response, SideEffects, ToolCall};

use super::TestRepo;

pub static EVERY_CHANNEL: Capabilities = Capabilities {
    channels: &[
        Channel::Start,
        Channel::SubagentStart,
        Channel::Prompt,
        Channel::BeforeTool,
        Channel::AfterTool,
        Channel::Interrupt,
        Channel::Ask,
        Channel::TurnEnd,
    ],
    batches: Batches::Marked,
    loads: &[],
    max_bytes: 10_000,
};

/// Its calls belong to one model answer, at one instant, until it [thinks](Self::thinks).
#[derive(Clone)]
pub struct Agent {
    pub repo: TestRepo,
    /// What each of its events is made from.
    pub event: Event,
    now: String,
}

impl Agent {
    pub fn new(repo: &TestRepo) -> Self {
        let event = Event {
            host: "claude-code",
            capabilities: &EVERY_CHANNEL,
            session: "one".into(),
            agent: None,
            folders: vec![repo.root.clone()],
            kind: EventKind::Start,
        };
        Self { repo: repo.clone(), event, now: repo.environment().now().to_string() }
    }

    pub fn in_session(mut self, session: &str) -> Self {
        self.event.session = session.into();
        self
    }

    pub fn subagent(&self, name: &str) -> Self {
        Self { event: Event { agent: Some(name.into()), ..self.event.clone() }, ..self.clone() }
    }

    pub fn send(&self, kind: EventKind) -> Response {
        let environment = self.repo.environment().with("FOREWARN_NOW", &self.now);
        hooks::respond(&Event { kind, ..self.event.clone() }, &environment)
    }

    pub fn thinks(&mut self) {
        self.send(EventKind::BatchEnd);
        self.now = self.repo.environment().now().to_string();
    }

    pub fn starts(&self) -> Response {
        self.send(EventKind::Start)
    }

    pub fn is_asked(&self, prompt: &str) -> Response {
        self.send(EventKind::Prompt(prompt.into()))
    }

    pub fn stops(&self) -> Response {
        self.send(EventKind::TurnEnd)
    }

    pub fn reads(&self, path: &str) -> Response {
        let action = Action { reads: self.files(path), ..Action::default() };
        self.send(EventKind::Before(call(action, "")))
    }

    pub fn edits(&self, path: &str) -> Response {
        self.writes(path, "cookie\n")
    }

    /// The write lands unless it is refused.
    pub fn writes(&self, path: &str, content: &str) -> Response {
        self.uses(self.write_call(path, content), || self.repo.write(path, content))
    }

    pub fn write_call(&self, path: &str, content: &str) -> ToolCall {
        call(Action { writes: self.files(path), ..Action::default() }, content)
    }

    /// Runs a program whose work the host cannot tell, and which has this `effect`.
    pub fn runs_script(&self, effect: impl FnOnce()) -> Response {
        let (script_folders, side_effects) = (vec![self.repo.root.clone()], SideEffects::Unknown);
        self.uses(call(Action { script_folders, side_effects, ..Action::default() }, ""), effect)
    }

    /// What is said before the call, or else after it. A refused call has no `effect`.
    pub fn uses(&self, call: ToolCall, effect: impl FnOnce()) -> Response {
        let before = self.send(EventKind::Before(call.clone()));
        if matches!(before, Response::Interrupt(_) | Response::Ask(_)) {
            return before;
        }
        effect();
        let after = self.send(EventKind::After(call));
        assert!(before == Response::Silent || after == Response::Silent, "{before:?} {after:?}");
        if before == Response::Silent { after } else { before }
    }

    pub fn files(&self, path: &str) -> Vec<PathBuf> {
        vec![self.repo.root.join(path)]
    }
}

/// A call with an id of its own. One with the same `action` and `input` is its repeat.
pub fn call(action: Action, input: &str) -> ToolCall {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let fingerprint = hasher.hash_one((format!("{action:?}"), input));
    ToolCall { id: Some(fastrand::u64(..).to_string()), fingerprint, action }
}
