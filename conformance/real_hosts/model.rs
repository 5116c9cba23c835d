//! Plays a script, one step per request, and keeps what it was sent.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::hosts::{Answer, Body, Host};
use crate::script::{Action, Step};

const SUBAGENT_MARK: &str = "[[subagent]]";
const NEARLY_A_FULL_WINDOW: u32 = 990_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asker {
    Agent,
    Subagent,
    /// The host itself, for a title, a token count or a summary.
    Host,
}

/// One request to the model. It holds the whole conversation so far.
pub struct Request {
    pub asker: Asker,
    pub body: String,
    /// The files in `src/auth/` at the moment when the request arrived.
    pub files: BTreeMap<String, String>,
}

pub struct Model<'a> {
    host: &'a dyn Host,
    root: &'a Path,
    agent_steps: VecDeque<Step>,
    subagent_steps: VecDeque<Step>,
    pub requests: Vec<Request>,
}

impl<'a> Model<'a> {
    pub fn new(host: &'a dyn Host, root: &'a Path, steps: Vec<Step>) -> Self {
        let (agent_steps, subagent_steps) = (steps.into(), VecDeque::new());
        Self { host, root, agent_steps, subagent_steps, requests: Vec::new() }
    }

    pub fn unplayed(&self) -> usize {
        self.agent_steps.len() + self.subagent_steps.len()
    }

    pub fn answer(&mut self, url: &str, request: &Value) -> Body {
        let asker = match self.host.task_text(url, request) {
            Some(task) if task.contains(SUBAGENT_MARK) => Asker::Subagent,
            Some(_) => Asker::Agent,
            None => Asker::Host,
        };
        self.requests.push(Request { asker, body: request.to_string(), files: self.files() });
        let (actions, input_tokens) = self.play(asker);
        let (mut calls, mut next_pause) = (Vec::new(), Duration::ZERO);
        for action in &actions {
            if let Action::Pause(pause) = action {
                next_pause = *pause;
                continue;
            }
            for mut call in self.host.calls(action, self.root) {
                call.pause = std::mem::take(&mut next_pause);
                calls.push(call);
            }
        }
        let text = if asker == Asker::Host { "<summary>At work.</summary>" } else { "Done." };
        let answer = Answer { number: self.requests.len(), calls, text, input_tokens };
        self.host.encode(url, request, &answer)
    }

    /// The next answer's actions, and the size of the context that it reports.
    fn play(&mut self, asker: Asker) -> (Vec<Action>, u32) {
        let step = match asker {
            Asker::Agent => self.agent_steps.pop_front(),
            Asker::Subagent => self.subagent_steps.pop_front(),
            Asker::Host => None,
        };
        match step.unwrap_or(Step::Finish) {
            Step::Calls(actions) => (actions, 10),
            Step::Finish => (Vec::new(), 10),
            Step::FillContext => (vec![Action::Shell("true".into())], NEARLY_A_FULL_WINDOW),
            Step::Spawn(steps) => {
                self.subagent_steps = steps.into();
                (vec![Action::Delegate(format!("Do the subtask. {SUBAGENT_MARK}"))], 10)
            }
            Step::Meanwhile(happen) => {
                happen();
                self.play(asker)
            }
        }
    }

    fn files(&self) -> BTreeMap<String, String> {
        let read = |file: fs::DirEntry| {
            let path = format!("src/auth/{}", file.file_name().display());
            (path, fs::read_to_string(file.path()).unwrap_or_default())
        };
        fs::read_dir(self.root.join("src/auth")).unwrap().flatten().map(read).collect()
    }
}
