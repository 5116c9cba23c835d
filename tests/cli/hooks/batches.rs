//! Which calls count as written before the model could read a notice.

use std::cell::Cell;
use std::time::Duration;

use serde_json::{Value, json};

use super::agent::*;
use crate::support::TestRepo;

/// A session in which an hour passes between any two hook calls.
struct SlowSession {
    shim: &'static str,
    repo: TestRepo,
    hours: Cell<u64>,
}

impl SlowSession {
    fn on(shim: &'static str) -> Self {
        Self { shim, repo: reversed().0, hours: Cell::new(0) }
    }

    fn send(&self, event: &str, mut fields: Value) -> String {
        let hours = self.hours.replace(self.hours.get() + 1);
        fields["tool_use_id"] = hours.to_string().into();
        let now = self.repo.environment().now() + Duration::from_hours(hours);
        let payload = Agent::new(&self.repo).payload(event, fields);
        let repo = self.repo.with_var("FOREWARN_NOW", now.to_string());
        repo.run(self.shim, [""; 0], &payload).exits(0).stdout
    }

    fn holds(&self, file: &str, text: &str) -> bool {
        let input = json!({"command": format!("echo {text} > {file}")});
        self.send("PreToolUse", json!({"tool_name": "Bash", "tool_input": input})).contains("deny")
    }

    fn asks_the_model(&self, kind: &str, thread: &str) {
        self.send("PreModelRequest", json!({"kind": kind, "thread_id": thread}));
    }
}

#[test]
fn only_the_mark_ends_a_marked_batch() {
    let session = SlowSession::on("forewarn-claude-code");
    assert!(["a", "b", "c", "d"].iter().all(|text| session.holds(LOGIN, text)));
    session.send("PostToolBatch", json!({}));
    assert!(!session.holds(LOGIN, "e"));
}

#[test]
fn a_repeat_or_a_prompt_ends_a_batch_whose_mark_never_comes() {
    for shim in ["forewarn-claude-code", "forewarn-codex"] {
        let session = SlowSession::on(shim);
        assert!(session.holds(LOGIN, "a") && !session.holds(LOGIN, "a"));
        assert!(!session.holds(SESSION, "b"));

        let session = SlowSession::on(shim);
        assert!(session.holds(LOGIN, "a"));
        session.send("UserPromptSubmit", json!({"prompt": "Go on"}));
        assert!(!session.holds(SESSION, "b"));
    }
}

#[test]
fn a_codex_that_has_sent_its_mark_is_trusted_to_send_the_next() {
    let session = SlowSession::on("forewarn-codex");
    session.asks_the_model("sampling", "one");
    assert!(["a", "b", "c"].iter().all(|text| session.holds(LOGIN, text)));
    session.asks_the_model("sampling", "a subagent's");
    session.asks_the_model("compaction", "one");
    assert!(session.holds(LOGIN, "d"));
    session.asks_the_model("sampling", "one");
    assert!(!session.holds(LOGIN, "e"));
}

#[test]
fn without_a_mark_each_file_is_held_twice_for_each_reversal() {
    let session = SlowSession::on("forewarn-codex");
    let held = |file| ["a", "b", "c"].map(|text| session.holds(file, text));
    assert_eq!([held(LOGIN), held(SESSION)], [[true, true, false]; 2]);
    session.repo.reverse(NEW, "Sessions use a passkey");
    assert_eq!(["d", "e", "f"].map(|text| session.holds(LOGIN, text)), [true, true, false]);
}

#[test]
fn repeating_a_call_of_an_earlier_batch_does_not_end_this_one() {
    let session = SlowSession::on("forewarn-claude-code");
    assert!(session.holds(LOGIN, "a"));
    session.send("PostToolBatch", json!({}));
    let old = session.repo.decide("The readme is short", "README.md");
    session.repo.reverse(&old, "The readme is long");
    assert!(session.holds("README.md", "a") && !session.holds(LOGIN, "a"));
    assert!(session.holds("README.md", "b"));
}
