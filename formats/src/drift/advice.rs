//! What the hooks tell an agent of its session's ledger.

use forewarn_core::advice::{Advice, Force, Occasion, Step};
use forewarn_core::{Checkout, Result, digest};

use super::{Class, Contents, Gate, Record, SOURCE, Session, quoted};

/// Words that are a reason to look, and never a verdict.
const CUES: [&str; 8] = [
    "actually",
    "instead",
    "forget that",
    "on second thought",
    "on second thoughts",
    "scratch that",
    "never mind",
    "changed my mind",
];
const MAX_RECORDS: usize = 20;
const MAX_RECORD_BYTES: usize = 3000;
const MAX_GATES: usize = 2;
const INTRODUCED: &str = "drift-session";

pub(super) fn advise(checkout: &Checkout, occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
    let may_speak = match occasion.step {
        Step::Start | Step::Prompt(_) => true,
        Step::BeforeChange { paths, .. } => !paths.is_empty(),
        Step::Touch { .. } | Step::AfterChange { .. } | Step::TurnEnd(_) => false,
    };
    if !may_speak || !checkout.settings().sources.contains(&SOURCE) {
        return Ok(Vec::new());
    }
    let session = Session::new(checkout, occasion.session);
    let Contents { mut records, gates, .. } = session.read()?;
    records.retain(Record::is_active);
    let name = session.name();
    let is_edit = matches!(occasion.step, Step::BeforeChange { .. });
    let mut advice: Vec<Advice> =
        gates.iter().take(MAX_GATES).map(|gate| reminder(gate, name, is_edit)).collect();
    if matches!(occasion.step, Step::Prompt(prompt) if !records.is_empty() && has_cue(prompt)) {
        advice.push(Advice::always(reason_to_look(&records, name)));
    } else if (!is_edit || !records.is_empty()) && !occasion.agent.has_read(INTRODUCED) {
        // A compaction forgets the key, so the records come back at the first chance after it.
        let text = introduction(&records, name, checkout.recording_source() == SOURCE);
        advice.extend(text.map(|text| Advice::once(INTRODUCED, text)));
    }
    Ok(advice)
}

fn reminder(gate: &Gate, session: &str, is_edit: bool) -> Advice {
    let text = gate.lines(session).join("\n");
    if !is_edit {
        let text = format!(
            "A drift gate is still open. If the user has now answered, run that answer's command.\n{text}"
        );
        return Advice::always(text);
    }
    let key = digest(&(gate.record, gate.stage, &gate.new, gate.opened));
    let text = format!("A drift gate is open: the user has yet to answer.\n{text}");
    Advice { key: Some(format!("drift-gate-{key:x}")), text, force: Force::Interrupt }
}

/// An agent is told of one way to record a decision, so of this one only if it `is_the_way`.
fn introduction(records: &[Record], session: &str, is_the_way: bool) -> Option<String> {
    if !is_the_way {
        let text = || format!("Your drift session is {session}.\n{}", listed(records, session));
        return (!records.is_empty()).then(text);
    }
    let how = format!(
        "Your drift session is {session}. Record each decision that the user accepts with \
         `forewarn drift add --session={session} SCOPE APPROACH`."
    );
    Some(if records.is_empty() { how } else { format!("{how}\n{}", listed(records, session)) })
}

fn reason_to_look(records: &[Record], session: &str) -> String {
    let classes = Class::ALL
        .iter()
        .map(|class| format!("  {}: {}", class.name(), class.meaning()))
        .collect::<Vec<_>>();
    format!(
        "This prompt has words that often change a decision; they prove nothing.\n{}\n\
         Before you plan or edit, compare it by meaning with the record of the same scope, if any:\n{}\n\
         Then run `forewarn drift classify --session={session} ID CLASS STATEMENT`.",
        listed(records, session),
        classes.join("\n"),
    )
}

/// The newest records that fit.
fn listed(records: &[Record], session: &str) -> String {
    let line =
        |one: &Record| format!("  {} {}: {}", one.id, quoted(&one.scope), quoted(&one.approach));
    let mut bytes = 0;
    let newest = records.iter().rev().take(MAX_RECORDS).map(line).take_while(|line| {
        bytes += line.len();
        bytes <= MAX_RECORD_BYTES
    });
    let mut lines: Vec<String> = newest.collect();
    lines.reverse();
    let left_out = records.len() - lines.len();
    if left_out > 0 {
        lines.push(format!("  and {left_out} more: `forewarn drift list --session={session}`"));
    }
    format!("In this session the user has accepted:\n{}", lines.join("\n"))
}

fn has_cue(prompt: &str) -> bool {
    let words: Vec<&str> =
        prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    CUES.iter().any(|cue| {
        let cue: Vec<&str> = cue.split(' ').collect();
        words
            .windows(cue.len())
            .any(|run| run.iter().zip(&cue).all(|(word, cue)| word.eq_ignore_ascii_case(cue)))
    })
}

#[cfg(test)]
mod tests {
    use super::has_cue;

    #[test]
    fn a_cue_is_whole_words_in_any_case() {
        assert!(has_cue("Hm. ACTUALLY, use Parquet"));
        assert!(has_cue("on second\nthought: no"));
        assert!(!has_cue("factually right; don't forget the tests"));
    }
}
