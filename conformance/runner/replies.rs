//! Reads a shim's reply as its host would.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::description::Host;
use crate::sandbox::process::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Meaning {
    Silent,
    Inform,
    Interrupt,
    /// Opens the host's permission prompt.
    Ask,
    Continue,
    /// Skips the user's own permission prompt, so it is never right.
    Approve,
}

impl fmt::Display for Meaning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Silent => "stay silent",
            Self::Inform => "inform",
            Self::Interrupt => "interrupt",
            Self::Ask => "ask the user",
            Self::Continue => "continue the turn",
            Self::Approve => "approve the call",
        })
    }
}

/// One form of reply that the host understands.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub means: Meaning,
    /// If empty, every event.
    #[serde(default)]
    events: Vec<String>,
    #[serde(default)]
    status: i32,
    /// A string stands for plain text, anything else for JSON. Left out, it must be empty.
    stdout: Option<Value>,
    /// Left out, it is ignored.
    stderr: Option<Value>,
}

pub struct Reply {
    pub means: Meaning,
    /// What the model gets to see.
    pub text: String,
}

impl Shape {
    pub fn answers(&self, event: &str) -> bool {
        self.events.is_empty() || self.events.iter().any(|name| name == event)
    }

    fn read(&self, event: &str, output: &Output) -> Option<Reply> {
        let allows_more_keys = self.means == Meaning::Approve;
        let mut matcher = Matcher { event, allows_more_keys, text: String::new() };
        let empty = Value::from("");
        let fits = self.answers(event)
            && output.status == Some(self.status)
            && matcher.stream(self.stdout.as_ref().unwrap_or(&empty), &output.stdout)
            && self.stderr.as_ref().is_none_or(|stderr| matcher.stream(stderr, &output.stderr));
        fits.then_some(Reply { means: self.means, text: matcher.text })
    }
}

struct Matcher<'a> {
    event: &'a str,
    allows_more_keys: bool,
    text: String,
}

impl Matcher<'_> {
    fn stream(&mut self, template: &Value, printed: &str) -> bool {
        if template.is_string() {
            return self.value(template, &printed.trim().into());
        }
        serde_json::from_str(printed).is_ok_and(|printed| self.value(template, &printed))
    }

    fn value(&mut self, template: &Value, actual: &Value) -> bool {
        match (template, actual) {
            (Value::Object(template), Value::Object(actual)) => {
                (self.allows_more_keys || template.len() == actual.len())
                    && template.iter().all(|(key, inner)| {
                        actual.get(key).is_some_and(|actual| self.value(inner, actual))
                    })
            }
            (Value::Array(template), Value::Array(actual)) => {
                template.len() == actual.len()
                    && template.iter().zip(actual).all(|(inner, actual)| self.value(inner, actual))
            }
            (Value::String(template), Value::String(actual)) => match template.as_str() {
                "{{text}}" => {
                    self.text.push_str(actual);
                    !actual.is_empty()
                }
                "{{any}}" => !actual.is_empty(),
                "{{event}}" => actual == self.event,
                literal => actual == literal,
            },
            _ => template == actual,
        }
    }
}

impl Host {
    /// The error says why no shim may reply like this, whatever the scenario.
    pub fn read_reply(&self, event: &str, output: &Output) -> Result<Reply, String> {
        if output.timed_out {
            return Err("the shim did not end, or left its output open, until the timeout".into());
        }
        let reply = self.replies.iter().find_map(|shape| shape.read(event, output));
        let reply = reply.ok_or_else(|| format!("{} takes no such reply to {event}", self.name))?;
        if reply.means == Meaning::Approve {
            return Err("the shim approved the call, which skips the user's own prompt".into());
        }
        let sizes = [
            (reply.text.chars().count(), self.max_characters, "characters"),
            (reply.text.len(), self.max_bytes, "bytes"),
        ];
        for (size, limit, unit) in sizes {
            if let Some(limit) = limit.filter(|&limit| size > limit) {
                return Err(format!("the text has {size} {unit}, and the host takes {limit}"));
            }
        }
        Ok(reply)
    }
}
