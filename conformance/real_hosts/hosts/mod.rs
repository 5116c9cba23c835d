//! How each host is started, and how its model's API is spelled.

mod claude_code;
mod codex;
mod copilot;
mod gemini;
mod responses_api;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub use self::claude_code::ClaudeCode;
pub use self::codex::Codex;
pub use self::copilot::Copilot;
pub use self::gemini::Gemini;
use crate::script::Action;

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

    /// Text that holds the asking agent's task. `None` for a request of the host's own.
    fn task_text(&self, url: &str, request: &Value) -> Option<String>;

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
}

impl Call {
    fn new(name: &'static str, input: Value) -> Self {
        Self { name, namespace: None, input }
    }
}

/// Tool calls or, if there are none, the text that ends the turn.
pub struct Answer {
    pub number: usize,
    pub calls: Vec<Call>,
    pub text: &'static str,
    pub input_tokens: u32,
}

pub struct Body {
    pub content_type: &'static str,
    pub text: String,
}

impl Body {
    fn json(value: &Value) -> Self {
        Self { content_type: "application/json", text: value.to_string() }
    }

    /// Server-sent events, each named after its `type` if it has one.
    fn events(events: &[Value]) -> Self {
        let chunk = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        Self { content_type: "text/event-stream", text: events.iter().map(chunk).collect() }
    }
}

fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
