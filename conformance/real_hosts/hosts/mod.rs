//! How each host is started, and how its model's API is spelled.

mod chat_api;
mod claude_code;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod pi;
mod qwen;
mod responses_api;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

pub use self::claude_code::ClaudeCode;
pub use self::codex::Codex;
pub use self::copilot::Copilot;
pub use self::gemini::Gemini;
pub use self::opencode::OpenCode;
pub use self::pi::Pi;
pub use self::qwen::Qwen;
use crate::script::Action;
use crate::support::TestRepo;

const PROMPT: &str = "Do the task.";
const KEY: &str = "dummy";

pub trait Host: Sync {
    /// As `forewarn install` knows it.
    fn name(&self) -> &'static str;

    fn program(&self) -> &'static str {
        self.name()
    }

    /// Points the host at the scripted model and gives it the prompt.
    fn prepare(&self, command: &mut Command, launch: &Launch);

    /// Registers `program`, which serves the checkout's files over MCP, under the name `files`.
    fn add_server(&self, repo: &TestRepo, program: &Path) {
        let server = json!({"command": program, "args": [repo.root]});
        repo.write(".mcp.json", json!({"mcpServers": {"files": server}}).to_string());
    }

    /// Text that holds the asking agent's task. `None` for a request of the host's own.
    fn task_text(&self, url: &str, request: &Value) -> Option<String>;

    /// `action` is never a pause.
    fn calls(&self, action: &Action, root: &Path) -> Vec<Call>;

    fn encode(&self, url: &str, request: &Value, answer: &Answer) -> Body;
}

pub struct Launch<'a> {
    pub url: &'a str,
    pub home: &'a Path,
    pub root: &'a Path,
}

impl Launch<'_> {
    fn write_in_home(&self, path: &str, content: &str) {
        forewarn_core::files::replace(&self.home.join(path), content.as_bytes()).unwrap();
    }
}

pub struct Call {
    name: &'static str,
    namespace: Option<&'static str>,
    input: Value,
    /// How long the answer stalls before it.
    pub pause: Duration,
}

impl Call {
    fn new(name: &'static str, input: Value) -> Self {
        Self { name, namespace: None, input, pause: Duration::ZERO }
    }
}

/// Tool calls or, if there are none, the text that ends the turn.
pub struct Answer {
    pub number: usize,
    pub calls: Vec<Call>,
    pub text: &'static str,
    pub input_tokens: u32,
}

impl Answer {
    fn pause_before(&self, call: usize) -> Duration {
        self.calls.get(call).map_or(Duration::ZERO, |call| call.pause)
    }
}

pub struct Body {
    pub content_type: &'static str,
    /// Each is sent after its pause.
    pub parts: Vec<(Duration, String)>,
}

impl Body {
    fn json(value: &Value) -> Self {
        Self { content_type: "application/json", parts: vec![(Duration::ZERO, value.to_string())] }
    }

    fn stream() -> Self {
        Self { content_type: "text/event-stream", parts: Vec::new() }
    }

    /// Adds server-sent events, each named after its `type` if it has one.
    fn send(&mut self, pause: Duration, events: &[Value]) {
        let chunk = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        self.parts.push((pause, events.iter().map(chunk).collect()));
    }
}

fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
