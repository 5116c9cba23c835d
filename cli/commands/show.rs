use forewarn_core::text::counted;
use forewarn_core::{Decision, Status, Validation, ops};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::ui::{BOLD, Lines, Render};

/// Show one decision in full
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn show d_6d0bf686
  forewarn show signed cookie
  forewarn show adr:0007")]
pub struct Args {
    /// Its id, or a piece of its text
    #[arg(value_name = "REF", required = true, add = crate::records::decision_ids())]
    words: Vec<String>,
}

/// One decision, and the records that name it.
#[derive(Serialize, JsonSchema)]
pub struct Shown {
    decision: Decision,
    /// How many files its scope covers.
    covered: usize,
    /// The decisions that it replaces.
    replaces: Vec<Decision>,
    /// All that has replaced it since, oldest first.
    replaced_by: Vec<Decision>,
    /// The rows that amend or retire it, oldest first.
    revisions: Vec<Decision>,
    /// The validations that name it.
    validations: Vec<Validation>,
}

impl Render for Shown {
    fn render(&self, out: &mut Lines) {
        records::render_decision(out, &self.decision);
        out.line(format!("  covers: {}", counted(self.covered, "file")));
        if let Some(location) = &self.decision.location {
            out.line(format!("  written in: {location}"));
        }
        for (name, value) in &self.decision.details {
            out.line(format!("  {name}: {value}"));
        }
        let summaries = |decisions: &[Decision]| decisions.iter().map(records::summary).collect();
        let sections: [(&str, Vec<String>); 4] = [
            ("Replaces", summaries(&self.replaces)),
            ("Replaced by", summaries(&self.replaced_by)),
            ("Revisions", self.revisions.iter().map(revised).collect()),
            ("Validations", self.validations.iter().map(described).collect()),
        ];
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            out.blank();
            out.styled(BOLD, title);
            for line in lines {
                out.line(format!("  {line}"));
            }
        }
    }
}

fn revised(row: &Decision) -> String {
    let what = row.revision.as_ref().map(ToString::to_string).unwrap_or_default();
    let byline = records::byline(row.at, row.by.as_deref()).unwrap_or_default();
    let why = row.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
    let status =
        if row.status == Status::Note { String::new() } else { format!(" [{}]", row.status) };
    format!("{}  {what}{status} ({byline}){why}", row.id)
}

fn described(validation: &Validation) -> String {
    let Validation { id, at, by, wrong, note, .. } = validation;
    let files = records::checked_files(validation);
    let verdict = if *wrong { "false flag" } else { "holds" };
    let byline = records::byline(Some(*at), by.as_deref()).unwrap_or_default();
    let note = note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    format!("{id}  {files}: {verdict} ({byline}){note}")
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout_with_records()?;
    let decision_set = checkout.decision_set()?;
    let decision = records::resolve_in_force(decision_set, &args.words.join(" "))?;
    let names_it = |one: &&Validation| {
        one.decision == decision.id && one.decision_source.id_space() == decision.source.id_space()
    };
    let shown = Shown {
        decision: decision.clone(),
        covered: ops::coverage(&checkout, &decision.scope)?.files.len(),
        replaces: decision_set.replaced_by(decision).cloned().collect(),
        replaced_by: decision_set
            .supersession_chain(decision)
            .into_iter()
            .skip(1)
            .cloned()
            .collect(),
        revisions: decision_set.revisions_of(&[decision]),
        validations: decision_set.validations.iter().filter(names_it).cloned().collect(),
    };
    Warned::new(&checkout, shown, Vec::new())?.show(context.ui)
}
