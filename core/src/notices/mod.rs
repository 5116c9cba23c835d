//! Choosing what to tell an agent now, and remembering what it was told.
//!
//! [`respond`] is the way in. It finds the checkouts that an [`Event`] concerns, and visits each:
//! a visit gathers topics, drops those that the agent has heard, and words the rest.

mod budget;
mod event;
mod fetch;
mod memory;
mod places;
mod prompt;
mod scripts;
mod start;
mod tool_calls;
mod topics;
mod touches;
mod turn_end;
mod visit;
mod wording;

use std::path::Path;

pub use crate::git::fetch::{FetchOutcome, LastFetch};
pub use event::{Action, Batches, Capabilities, Channel, Event, Moment, Response};
pub use event::{SideEffects, ToolCall};

use crate::git::work_tree_of;
use crate::{Environment, Result};
use budget::Budget;
use places::Place;
use visit::Visit;

/// Answers one hook call. It never fails: a fault is logged for `doctor`, and says nothing.
pub fn respond(event: &Event, environment: &Environment) -> Response {
    let budget = Budget::new(event.capabilities.max_bytes, environment);
    let mut response = Response::Silent;
    for (index, place) in places::concerned(event, environment).iter().enumerate() {
        place.checkout.note_fired(event.host);
        let visit = Visit::new(event, &place.checkout, &budget);
        match answer(&visit, place, index == 0) {
            Ok(answer) => response = response.and(answer),
            Err(error) => visit.note_failure(&error),
        }
        budget.hold(response.text().unwrap_or_default());
    }
    response.within(event.capabilities.max_bytes)
}

/// Logs why a hook call that never reached [`respond`] failed, if `folder` has opted in.
pub fn note_failure(host: &str, folder: &Path, environment: &Environment, cause: &str) {
    if let Some(checkout) = work_tree_of(folder).and_then(|root| places::open(root, environment)) {
        checkout.note_hook_failure(host, cause);
    }
}

fn answer(visit: &Visit<'_>, place: &Place, is_first: bool) -> Result<Response> {
    let moment = &visit.event.moment;
    // These fetch for themselves.
    if !matches!(moment, Moment::Start | Moment::Restart | Moment::TurnEnd) {
        visit.checkout.fetch_in_background();
    }
    if !(place.reads.is_empty() && place.writes.is_empty()) || place.runs_commands {
        places::remember(visit.event, visit.checkout);
    }
    match moment {
        Moment::Start | Moment::Restart => visit.start(is_first),
        Moment::Forget => Ok(visit.silently(memory::Agent::forget)),
        Moment::BatchEnd => Ok(visit.silently(memory::Agent::end_batch)),
        Moment::Prompt(prompt) => visit.prompt(prompt, &place.reads, is_first),
        Moment::Before(call) => visit.before(call, place),
        Moment::After(call) => visit.after(call, place),
        Moment::TurnEnd => visit.turn_end(),
    }
}
