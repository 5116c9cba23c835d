//! One argument of a tool, and its place on the command line.

use clap::ArgAction;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Count,
    List,
    Switch,
}

pub struct Parameter {
    pub name: String,
    /// The option that carries it. Without one it is positional.
    pub option: Option<String>,
    kind: Kind,
    pub required: bool,
    /// What stands for it where a call leaves it out.
    pub default: Option<Value>,
    choices: Vec<String>,
    help: String,
}

impl Parameter {
    /// An optional one, carried by the option of the same name.
    pub fn new(name: &str, kind: Kind, help: &str) -> Self {
        let (option, help) = (Some(name.replace('_', "-")), help.to_owned());
        Self {
            name: name.to_owned(),
            option,
            kind,
            required: false,
            default: None,
            choices: Vec::new(),
            help,
        }
    }

    pub fn positional(name: &str, help: &str) -> Self {
        Self { option: None, ..Self::new(name, Kind::Text, help) }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn or(self, default: Value) -> Self {
        Self { default: Some(default), ..self }
    }

    pub fn of(argument: &clap::Arg) -> Self {
        let kind = match argument.get_action() {
            ArgAction::Append => Kind::List,
            ArgAction::Set => Kind::Text,
            _ => Kind::Switch,
        };
        let choices = argument.get_possible_values().into_iter().filter(|_| kind != Kind::Switch);
        Self {
            name: argument.get_long().unwrap_or(argument.get_id().as_str()).replace('-', "_"),
            option: argument.get_long().map(str::to_owned),
            kind,
            default: None,
            required: argument.is_required_set(),
            choices: choices.map(|choice| choice.get_name().to_owned()).collect(),
            help: argument.get_help().map(ToString::to_string).unwrap_or_default(),
        }
    }

    pub fn schema(&self) -> Value {
        let mut text = json!({"type": "string"});
        if !self.choices.is_empty() {
            text["enum"] = json!(self.choices);
        }
        let mut schema = match self.kind {
            Kind::Text => text,
            Kind::Count => json!({"type": "integer", "minimum": 0}),
            Kind::List => json!({"type": "array", "items": text}),
            Kind::Switch => json!({"type": "boolean"}),
        };
        schema["description"] = json!(self.help);
        if let Some(default) = &self.default {
            schema["default"] = default.clone();
        }
        schema
    }

    /// The words for `value`. An option is joined to its text, which thus cannot pass as another.
    pub fn words(&self, value: &Value) -> Result<Vec<String>, String> {
        let word = |value: &Value| {
            let text = value
                .as_str()
                .map(str::to_owned)
                .or_else(|| Some(value.as_number()?.to_string()))?;
            Some(
                self.option
                    .as_ref()
                    .map_or_else(|| text.clone(), |option| format!("--{option}={text}")),
            )
        };
        let (words, expected) = match (self.kind, value) {
            (Kind::Switch, _) => {
                let flag = self.option.iter().map(|option| format!("--{option}"));
                (value.as_bool().map(|is_on| flag.filter(|_| is_on).collect()), "true or false")
            }
            (Kind::List, Value::Array(items)) => {
                (items.iter().map(word).collect(), "a list of strings")
            }
            (Kind::List, _) => (word(value).map(|word| vec![word]), "a list of strings"),
            (Kind::Count, _) => (word(value).map(|word| vec![word]), "a whole number"),
            (Kind::Text, _) => (word(value).map(|word| vec![word]), "a string"),
        };
        words.ok_or_else(|| format!("`{}` must be {expected}", self.name))
    }
}
