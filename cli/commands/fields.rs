use std::io;

use forewarn_core::text::printable;
use serde_json::Value;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

/// Unlike a tab, this is not white space to a shell, so `read` keeps empty fields in their places.
const SEPARATOR: &str = "\u{1f}";

/// Print fields of the JSON on standard input, for the Action's scripts: a container may lack jq
#[derive(clap::Args)]
#[command(hide = true)]
#[command(after_help = "\
Each item gives one line, with the unit separator between its fields.

Example:
  forewarn list --json | forewarn fields --of /decisions /id /status")]
pub struct Args {
    /// The JSON pointer of the item, or of a list of items
    #[arg(long, value_name = "POINTER", default_value = "")]
    of: String,
    /// JSON pointers from an item; one that leads nowhere gives an empty field
    #[arg(value_name = "POINTER", required = true)]
    fields: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let document: Value = serde_json::from_reader(io::stdin().lock())
        .map_err(|error| Failure::new(format!("standard input is not JSON: {error}")))?;
    let items = match document.pointer(&args.of) {
        Some(Value::Array(items)) => items.as_slice(),
        item => item.map(std::slice::from_ref).unwrap_or_default(),
    };
    let line = |item: &Value| {
        let field = |pointer: &String| match item.pointer(pointer) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => printable(text).into_owned(),
            Some(other) => other.to_string(),
        };
        args.fields.iter().map(field).collect::<Vec<_>>().join(SEPARATOR) + "\n"
    };
    context.ui.print_document(&items.iter().map(line).collect::<String>())?;
    Ok(Outcome::Done)
}
