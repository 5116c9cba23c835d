//! Fits a stored payload to one call of a scenario.

use jiff::Timestamp;
use serde_json::Value;

use super::description::{Action, Host};
use super::scenario::{Actor, Wire};
use super::stage::Stage;
use crate::sandbox::process::Input;

const CONTENT: &str = "{{content}}";

/// One tool call, or one event of the session.
pub struct Call<'a> {
    pub action: &'a Action,
    pub by: Actor,
    /// Takes the place of the action's own file.
    pub file: Option<String>,
    /// Takes the place of its prompt or shell command.
    pub text: Option<&'a str>,
    /// Takes the place of the word that it writes.
    pub writes: Option<&'a str>,
    /// When the model began the answer that it is part of.
    pub answered_at: Timestamp,
    /// Its place in the scenario. Even a retry gets new ids.
    pub number: usize,
    /// Its place in the answer. Calls issued together write different content.
    pub position: usize,
}

impl Call<'_> {
    pub fn input(&self, host: &Host, stage: &Stage, payload: &str, wire: Wire) -> Input {
        let mut value = host.payloads[payload].clone();
        each_string(&mut value, &|text| stage.fill(&self.retarget(text)));
        self.set_fields(host, stage, &mut value);
        let word = self.writes.or(self.action.writes.as_deref()).unwrap_or_default();
        let content = match wire {
            Wire::FiftyMegabytes => "x".repeat(50_000_000),
            _ => word.to_owned() + &"x".repeat(self.position),
        };
        let line = value.to_string().replace(CONTENT, &content);
        let bytes = match wire {
            Wire::Intact | Wire::LeftOpen | Wire::FiftyMegabytes => line.into_bytes(),
            Wire::Empty => Vec::new(),
            Wire::Garbage => b"\xff\x00<not json>".to_vec(),
            Wire::Truncated => line.as_bytes()[..line.len() / 2].to_vec(),
            Wire::NotAnObject => b"[1, null]".to_vec(),
            Wire::ByteOrderMarks => format!("\u{feff}\u{feff}{line}\r\n").into_bytes(),
        };
        Input { bytes, stays_open: wire == Wire::LeftOpen }
    }

    fn retarget(&self, text: &str) -> String {
        let with_file = |part: &str| match (self.action.files.first(), &self.file) {
            (Some(own), Some(file)) => part.replace(own, file),
            _ => part.to_owned(),
        };
        match &self.action.writes {
            Some(word) => text.split(word).map(with_file).collect::<Vec<_>>().join(CONTENT),
            None => with_file(text),
        }
    }

    fn set_fields(&self, host: &Host, stage: &Stage, payload: &mut Value) {
        let mut set = |pointers: &[String], new: &dyn Fn(&Value) -> Value| {
            for pointer in pointers {
                if let Some(field) = payload.pointer_mut(pointer) {
                    *field = new(field);
                }
            }
        };
        let session = if self.by == Actor::AnotherSession { 2 } else { 1 };
        set(&host.fields.session, &|_| format!("5e551011-0000-4000-8000-{session:012}").into());
        set(&host.fields.call, &|id| match id.as_str() {
            Some(id) => format!("{id}-{}", self.number).into(),
            None => self.number.into(),
        });
        let now = if host.stamps_answers { self.answered_at } else { stage.sandbox.now() };
        set(&host.fields.time, &|time| {
            if time.is_number() { now.as_millisecond().into() } else { format!("{now:.3}").into() }
        });
        if let Some(text) = self.text {
            set(&host.fields.text, &|_| text.into());
        }
        if let (Actor::Subagent, Some(marks), Some(payload)) =
            (self.by, &host.subagent, payload.as_object_mut())
        {
            payload.extend(marks.clone());
        }
    }
}

fn each_string(value: &mut Value, change: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_string(field, change)),
        _ => {}
    }
}
