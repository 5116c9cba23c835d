mod ledger;

use forewarn_core::settings::Settings;
use schemars::transform::{RestrictFormats, Transform};
use schemars::{JsonSchema, Schema};
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{Lines, Render};

/// Print the JSON Schema of the ledger, the settings or a command's --json output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn schema                 list the names
  forewarn schema ledger > .trailstone/ledger.schema.json
  forewarn schema stale")]
pub struct Args {
    /// `ledger`, `settings`, or a command [default: list the names]
    name: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Names {
    schemas: Vec<String>,
}

impl Render for Names {
    fn render(&self, out: &mut Lines) {
        for name in &self.schemas {
            out.line(name);
        }
    }
}

/// The schema of each `--json` output, under a name that is one word, such as `memory-propose`.
pub fn outputs() -> Vec<(String, Schema)> {
    super::output_schemas().into_iter().map(portable).collect()
}

fn all() -> Vec<(String, Schema)> {
    let files = [("ledger", ledger::schema()), ("settings", schemars::schema_for!(Settings))];
    files.into_iter().map(portable).chain(outputs()).collect()
}

/// Drops formats such as `uint32`, which other validators do not know and complain of.
fn portable((name, mut schema): (&str, Schema)) -> (String, Schema) {
    RestrictFormats::default().transform(&mut schema);
    (one_word(name), schema)
}

fn one_word(name: &str) -> String {
    name.split([' ', '-']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let (all, wanted) = (all(), one_word(&args.name.join(" ")));
    if args.name.is_empty() {
        context.ui.show(&Names { schemas: all.into_iter().map(|(name, _)| name).collect() })?;
        return Ok(Outcome::Done);
    }
    let (_, schema) = all.iter().find(|(name, _)| *name == wanted).ok_or_else(|| {
        Failure::new(format!("no schema is named {wanted}"))
            .with_hint("`forewarn schema` lists the names")
    })?;
    context.ui.show_json(schema)?;
    Ok(Outcome::Done)
}
