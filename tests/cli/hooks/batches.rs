//! Codex's mark for the end of a batch. The rules of batches are tested in `core/tests`.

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
