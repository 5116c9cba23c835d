//! Choosing what to tell an agent now, and remembering what it was told.
//!
//! [`respond`] is the way in. It finds the checkouts that an [`Event`] concerns, and visits each:
//! a visit gathers topics, drops those that the agent has heard, and words the rest.

mod breaches;
mod budget;
mod context;
mod departures;
mod event;
mod fetch;
mod listener;
mod memory;
mod places;
mod prompt;
mod related;
mod rewrites;
mod scripts;
mod start;
mod stashes;
mod symbols;
mod tool_calls;
mod topics;
mod touches;
mod turn_end;
mod wording;

use std::io;
use std::path::Path;
use std::time::Instant;

pub use crate::git::fetch::{FetchOutcome, LastFetch};
pub use event::{Action, Batches, Capabilities, Channel, Event, EventKind, Response};
pub use event::{Change, Edit, Hunk, SideEffects, ToolCall};
pub use fetch::OutdatedView;

use crate::git::work_tree_of;
use crate::{Environment, Result};
use budget::Budget;
use context::HookContext;
use places::TouchedCheckout;

/// Answers one hook call. It never fails: a fault is logged for `doctor`, and says nothing.
///
/// What the answer says counts as told at once. A hook program should use [`respond_via`].
pub fn respond(event: &Event, environment: &Environment) -> Response {
    respond_via(event, environment, |_| Ok(()))
}

/// As [`respond`], but what the answer says counts as told only once `send` has written it out.
pub fn respond_via(
    event: &Event,
    environment: &Environment,
    send: impl FnOnce(&Response) -> io::Result<()>,
) -> Response {
    let budget = Budget::new(event.capabilities.max_bytes, environment);
    let mut response = Response::Silent;
    let places = places::concerned(event, environment, budget.deadline());
    for (index, place) in places.iter().enumerate() {
        place.checkout.note_fired(event.host);
        let context = HookContext::new(event, &place.checkout, &budget);
        match answer(&context, place, index == 0) {
            Ok(answer) => response = response.and(answer),
            Err(error) => context.note_failure(&error),
        }
        budget.hold(response.text().unwrap_or_default());
    }
    let response = response.within(event.capabilities.max_bytes);
    if send(&response).is_ok() {
        for session in budget.unsent.take().into_values() {
            session.save().ok();
        }
    }
    response
}

/// Logs why a hook call that never reached [`respond`] failed, if `folder` has opted in.
pub fn note_failure(host: &str, folder: &Path, environment: &Environment, cause: &str) {
    if let Some(checkout) =
        work_tree_of(folder).and_then(|root| places::open(root, environment, Instant::now()))
    {
        checkout.note_hook_failure(host, cause);
    }
}

fn answer(context: &HookContext<'_>, place: &TouchedCheckout, is_first: bool) -> Result<Response> {
    let kind = &context.event.kind;
    // These fetch for themselves.
    if !matches!(
        kind,
        EventKind::Start | EventKind::Restart | EventKind::Before(_) | EventKind::TurnEnd
    ) {
        context.checkout.fetch_in_background();
    }
    if matches!(kind, EventKind::Start | EventKind::Prompt(_) | EventKind::TurnEnd) {
        context.checkout.carry_over_from_linked_worktrees();
    }
    if !(place.reads.is_empty() && place.writes.is_empty()) || place.runs_commands {
        places::remember(context.event, context.checkout);
    }
    match kind {
        EventKind::Start | EventKind::Restart => context.start(is_first),
        EventKind::Forget => Ok(context.silently(memory::Agent::forget)),
        EventKind::BatchEnd => Ok(context.silently(memory::Agent::end_batch_at_mark)),
        EventKind::Prompt(prompt) => context.prompt(prompt, &place.reads, is_first),
        EventKind::Before(call) => context.before_with_a_fresh_view(call, place),
        EventKind::After(call) => context.after(call, place),
        EventKind::TurnEnd => context.turn_end(),
    }
}
