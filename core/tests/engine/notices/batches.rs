//! Which calls count as written before the model could read a notice.

use forewarn_core::hooks::{self, Batches, Capabilities, Event, EventKind, Response};

use crate::support::*;

/// A session in which an hour passes between any two hook calls.
struct SlowSession(Agent);

impl SlowSession {
    fn with(batches: Batches) -> Self {
        let mut agent = Agent::new(&reversed().0);
        agent.event.capabilities =
            Box::leak(Box::new(Capabilities { batches, ..EVERY_CHANNEL.clone() }));
        Self(agent)
    }

    fn send(&self, kind: EventKind) -> Response {
        // Each environment is ten seconds later than the last.
        let environment = std::iter::repeat_with(|| self.0.repo.environment()).nth(360).unwrap();
        hooks::respond(&Event { kind, ..self.0.event.clone() }, &environment)
    }

    fn holds(&self, file: &str, text: &str) -> bool {
        matches!(
            self.send(EventKind::Before(self.0.write_call(file, text))),
            Response::Interrupt(_)
        )
    }
}

#[test]
fn only_the_mark_ends_a_marked_batch() {
    let session = SlowSession::with(Batches::Marked);
    assert!(["a", "b", "c", "d"].iter().all(|text| session.holds(LOGIN, text)));
    session.send(EventKind::BatchEnd);
    assert!(!session.holds(LOGIN, "e"));
}

#[test]
fn a_repeat_or_a_prompt_ends_a_batch_whose_mark_never_comes() {
    for batches in [Batches::Marked, Batches::MarkedIfSent] {
        let session = SlowSession::with(batches);
        assert!(session.holds(LOGIN, "a") && !session.holds(LOGIN, "a"));
        assert!(!session.holds(SESSION, "b"));

        let session = SlowSession::with(batches);
        assert!(session.holds(LOGIN, "a"));
        session.send(EventKind::Prompt("Go on".into()));
        assert!(!session.holds(SESSION, "b"));
    }
}

#[test]
fn without_a_mark_each_file_is_held_twice_for_each_reversal() {
    let session = SlowSession::with(Batches::MarkedIfSent);
    let held = |file| ["a", "b", "c"].map(|text| session.holds(file, text));
    assert_eq!([held(LOGIN), held(SESSION)], [[true, true, false]; 2]);
    session.0.repo.reverse(NEW, "Sessions use a passkey");
    assert_eq!(["d", "e", "f"].map(|text| session.holds(LOGIN, text)), [true, true, false]);
}

#[test]
fn repeating_a_call_of_an_earlier_batch_does_not_end_this_one() {
    let session = SlowSession::with(Batches::Marked);
    assert!(session.holds(LOGIN, "a"));
    session.send(EventKind::BatchEnd);
    let old = session.0.repo.decide("The readme is short", "README.md");
    session.0.repo.reverse(&old, "The readme is long");
    assert!(session.holds("README.md", "a") && !session.holds(LOGIN, "a"));
    assert!(session.holds("README.md", "b"));
}
