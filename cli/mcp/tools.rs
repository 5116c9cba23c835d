//! The tools, and the command behind each. None of them ratifies anything.

use std::sync::Arc;

use clap::CommandFactory;
use forewarn_core::Source;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::Schema;
use serde_json::{Value, json};

use super::parameter::Kind::{Count, List, Switch, Text};
use super::parameter::Parameter;
use crate::Cli;

pub const REPO: &str = "repo";
/// Fifty rows of ordinary length stay within the 50,000 characters that Claude Code shows.
const PAGE: usize = 50;

/// For each format, its command and the subcommands that an agent needs.
const FORMAT_TOOLS: [(Source, &str, &str); 3] = [
    (forewarn_formats::memory::SOURCE, "memory", "propose start log handoff"),
    (
        forewarn_formats::drift::SOURCE,
        "drift",
        "list add propose accept reject classify refine branch replace keep import promote",
    ),
    (forewarn_formats::journal::SOURCE, "journal", "new history"),
];

/// What the names of the tools for `source` start with, if it has its own.
pub fn prefix_of(source: Source) -> Option<&'static str> {
    FORMAT_TOOLS.iter().find(|(its, ..)| *its == source).map(|(_, prefix, _)| *prefix)
}

pub struct Tool {
    pub name: String,
    pub source: Source,
    command: Vec<&'static str>,
    description: String,
    parameters: Vec<Parameter>,
}

pub fn all() -> Vec<Tool> {
    let mut tools = reading_tools();
    tools.extend(recording_tools());
    let cli = Cli::command();
    for (source, prefix, names) in FORMAT_TOOLS {
        tools.extend(names.split(' ').filter_map(|name| {
            let parent = cli.find_subcommand(prefix)?;
            let command = parent.find_subcommand(name)?;
            // The server outlives a session, so its environment cannot stand in for `--session`.
            let shared = parent.get_arguments().map(Parameter::of).map(Parameter::required);
            // The server runs outside the agent's sandbox, so it reads no file on its behalf.
            let names_a_file =
                |one: &clap::Arg| one.get_value_names().is_some_and(|names| names == ["FILE"]);
            let own =
                command.get_arguments().filter(|one| !one.is_hide_set() && !names_a_file(one));
            Some(Tool {
                name: format!("{prefix}_{name}"),
                source,
                command: vec![prefix, name],
                description: command.get_long_about().or(command.get_about())?.to_string(),
                parameters: own.map(Parameter::of).chain(shared).collect(),
            })
        }));
    }
    tools
}

/// Where trailstone's server has such a tool, its name and arguments are the same.
fn tool(name: &str, command: &'static str, description: &str, parameters: Vec<Parameter>) -> Tool {
    let (name, description) = (name.to_owned(), description.to_owned());
    Tool { name, source: Source::Ledger, command: vec![command], description, parameters }
}

fn file() -> Parameter {
    Parameter::positional("file", "Absolute, or from the repository root").required()
}

fn limit() -> Parameter {
    Parameter::new("limit", Count, "List at most this many").or(json!(PAGE))
}

fn skip() -> Parameter {
    Parameter::new("skip", Count, "Leave out this many, to get the next page")
}

fn reading_tools() -> Vec<Tool> {
    let paging = || vec![limit(), skip()];
    vec![
        tool(
            "list_decisions",
            "list",
            "List the decisions in force, a page at a time. For one file, `governing` is shorter.",
            paging(),
        ),
        tool(
            "governing",
            "governing",
            "Before you edit, create or delete a file: the decisions that govern it, and the reversals that it predates.",
            vec![file()],
        ),
        tool(
            "search",
            "search",
            "Find decisions by words anywhere in their text, best first. Ask before you choose something that the team may have decided.",
            [Parameter::positional("words", "What to look for").required()]
                .into_iter()
                .chain(paging())
                .collect(),
        ),
        tool(
            "stale",
            "stale",
            "List the files that hold forbidden lines, or were last changed without knowledge of a reversal. One of the latter may well be fine: check it against the decision in force, then fix it or call `validate`.",
            paging(),
        ),
    ]
}

fn forbid(name: &str) -> Parameter {
    let help = match name {
        "forbid_regex" => "The same as Rust regexes, tried on each line",
        "forbid_code" => "The same as ast-grep patterns, such as `jwt.verify($$$)`",
        _ => "Whole words or texts that its files may not hold. Only exact ones: they block writes",
    };
    Parameter::new(name, List, help)
}

fn recording_tools() -> Vec<Tool> {
    let reference = || {
        Parameter::positional("decision_ref", "A decision's id, or a phrase that only its text has")
            .required()
    };
    let why = || Parameter::new("why", Text, "The reason");
    let scope = |help| Parameter::new("scope", List, help);
    let proposed = || {
        Parameter::new(
            "proposed",
            Switch,
            "Only propose it. Set this unless your user asked for the decision",
        )
    };
    let private = || Parameter::new("private", Switch, "Keep it on this machine, out of git");
    let approved = || {
        Parameter::new(
            "user_approved",
            Switch,
            "Set this only if your user has agreed to this very call",
        )
    };
    vec![
        tool(
            "decide",
            "decide",
            "Record a decision. It binds at once unless it is proposed. To change one in force, call `reverse`.",
            vec![
                Parameter::positional("decision", "The rule, best as \"X, not Y\"").required(),
                why(),
                scope(
                    "The fewest files, folders, globs or symbols (FILE#NAME) that it governs, from the repository root. `!` excludes",
                ),
                forbid("forbid"),
                forbid("forbid_regex"),
                forbid("forbid_code"),
                proposed(),
                private(),
            ],
        ),
        tool(
            "reverse",
            "reverse",
            "Replace a decision in force, and list the files that were written under the old one. For a person's decision it is a proposal, unless your user has approved.",
            vec![
                reference(),
                Parameter::positional(
                    "decision",
                    "The new rule. Leave it out to change only the scope",
                ),
                why(),
                scope(
                    "What it governs, from the repository root; by default, what the old one did",
                ),
                forbid("forbid"),
                forbid("forbid_regex"),
                forbid("forbid_code"),
                proposed(),
                private(),
                approved(),
                limit(),
                skip(),
            ],
        ),
        tool(
            "amend",
            "amend",
            "Correct a decision's wording, where the rule stays the same. For a person's decision it is a proposal, unless your user has approved.",
            vec![
                reference(),
                Parameter::positional("decision", "The new wording").required(),
                why(),
                proposed(),
                approved(),
            ],
        ),
        tool(
            "retire",
            "retire",
            "End a decision with no successor. For a person's decision it is a proposal, unless your user has approved.",
            vec![reference(), why(), proposed(), approved()],
        ),
        tool(
            "validate",
            "validate",
            "Clear a file's flag, once you have checked that the file holds under the decision in force. A folder or a glob needs your user's approval.",
            vec![
                reference(),
                file(),
                Parameter::new("wrong", Switch, "The reversal has nothing to do with this file"),
                Parameter::new("note", Text, "What you checked"),
                approved(),
            ],
        ),
    ]
}

impl Tool {
    fn is_read_only(&self) -> bool {
        matches!(self.command.last(), Some(&("list" | "search" | "governing" | "stale")))
    }

    /// `outputs` holds the schema of each command's answer.
    pub fn definition(&self, outputs: &[(String, Schema)]) -> rmcp::model::Tool {
        let repo = Parameter::new(
            REPO,
            Text,
            "The repository's folder, if it is not the one that the server started in",
        );
        let parameters = self.parameters.iter().chain([&repo]);
        let properties: JsonObject =
            parameters.map(|one| (one.name.clone(), one.schema())).collect();
        let required: Vec<_> =
            self.parameters.iter().filter(|one| one.required).map(|one| &one.name).collect();
        let input = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        let hints = ToolAnnotations::new()
            .read_only(self.is_read_only())
            .destructive(false)
            .open_world(false);
        let mut tool =
            rmcp::model::Tool::new(self.name.clone(), self.description.clone(), object(input))
                .with_annotations(hints);
        let output = outputs.iter().find(|(name, _)| *name == self.command.join("-"));
        tool.output_schema = output.map(|(_, schema)| {
            let mut schema = schema.as_value().clone();
            schema["type"] = json!("object");
            object(schema)
        });
        tool
    }

    /// The command line for a call. A misspelt argument is refused: it may have been `private`.
    pub fn command_line(&self, arguments: &JsonObject) -> Result<Vec<String>, String> {
        let names: Vec<_> =
            self.parameters.iter().map(|one| one.name.as_str()).chain([REPO]).collect();
        if let Some(unknown) = arguments.keys().find(|name| !names.contains(&name.as_str())) {
            return Err(format!(
                "{} has no argument `{unknown}`; it takes {}",
                self.name,
                names.join(", ")
            ));
        }
        let mut options: Vec<_> = self.command.iter().map(|&word| word.to_owned()).collect();
        let mut positionals = vec!["--".to_owned()];
        for parameter in &self.parameters {
            let words = if parameter.option.is_some() { &mut options } else { &mut positionals };
            let given =
                arguments.get(&parameter.name).filter(|value| !value.is_null() && *value != "");
            match given.or(parameter.default.as_ref()) {
                Some(value) => words.extend(parameter.words(value)?),
                None if parameter.required => {
                    return Err(format!("{} needs `{}`", self.name, parameter.name));
                }
                None => {}
            }
        }
        Ok([options, positionals].concat())
    }
}

fn object(value: Value) -> Arc<JsonObject> {
    Arc::new(if let Value::Object(object) = value { object } else { JsonObject::new() })
}
