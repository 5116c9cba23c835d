//! What a writing subcommand answers with.

use forewarn_core::text::counted;
use forewarn_formats::drift::{Effect, Gate, Record, SessionUpdate, StaleWork};
use schemars::JsonSchema;
use serde::Serialize;

use crate::records::by_folder;
use crate::ui::{BOLD, Lines, NOTABLE, PLAIN, Render};

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    pub change: SessionUpdate,
    #[serde(flatten)]
    pub work: StaleWork,
}

impl Answer {
    fn render_replacement(&self, old: &Record, out: &mut Lines) {
        out.line(format!("  was: {} ({})", old.approach, old.id));
        let StaleWork { stale, older } = &self.work;
        if !stale.is_empty() {
            let which =
                if old.notes.contains_key("at") { "Written under" } else { "In the scope of" };
            out.styled(NOTABLE, format!("{which} {}, and stale until checked:", old.id));
            for line in by_folder(stale) {
                out.line(format!("  {line}"));
            }
        }
        if !older.is_empty() {
            let files = counted(older.len(), "file");
            out.line(format!(
                "Also flagged: {files} from before {}. See `forewarn stale`.",
                old.id
            ));
        }
        out.line(
            "Redo the plan, the tests and pending calls against the new record, label earlier",
        );
        out.line("advice as stale, and tell the user in one sentence what now holds.");
    }
}

pub fn render_gates(gates: &[Gate], session: &str, out: &mut Lines) {
    for line in gates.iter().flat_map(|gate| gate.lines(session)) {
        out.line(line);
    }
}

impl Render for Answer {
    fn render(&self, out: &mut Lines) {
        let SessionUpdate { session, effect, records, replaced, gates, .. } = &self.change;
        let verb = match effect {
            Effect::Unchanged => "Already recorded as",
            Effect::Added | Effect::Paused => "Added",
            Effect::Proposed => "Proposed",
            Effect::Accepted => "Accepted",
            Effect::Rejected => "Rejected",
            Effect::Refined => "Refined",
            Effect::Replaced => "Now in force:",
            Effect::Kept => "Kept",
            Effect::Imported => "Imported",
            Effect::Promoted => "Promoted",
            Effect::Unclear => "Ask the user exactly one question, to place the statement against",
        };
        for Record { id, scope, approach, .. } in records {
            out.spans(&[
                (PLAIN, verb),
                (BOLD, &format!(" {id}")),
                (PLAIN, &format!(" ({scope}): {approach}")),
            ]);
        }
        if records.is_empty() && gates.is_empty() {
            out.line("That session has no active record that this one lacks.");
        }
        if let Some(old) = replaced {
            self.render_replacement(old, out);
        }
        if let Some(shared) = replaced.iter().chain(records).find_map(Record::promoted_as) {
            out.line(match (effect, records.first()) {
                (Effect::Replaced, Some(new)) => format!(
                    "The shared ledger still has {shared}. To reverse it there: forewarn drift promote {} --session={session}",
                    new.id
                ),
                _ => format!("In the shared ledger it is {shared}."),
            });
        }
        render_gates(gates, session, out);
    }
}
