//! A host's hook entries, merged into a config that holds other things too.

mod plugin;

use std::path::Path;

use forewarn_shims::{Dialect, HookEntry, HookFile, command_at};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject};
use serde_json::Value;

use super::json::{self, Document};
use super::plan::Part;

/// The keys of an entry that hold a command line.
const COMMAND_KEYS: [&str; 3] = ["command", "bash", "powershell"];
/// Words of commands that version 0.1.0 wrote, and that PowerShell cannot run.
const POSIX_ONLY: [&str; 4] = ["sh", "-c", "$0", "2>/dev/null"];

pub struct HookEntries {
    pub binary: &'static str,
    pub dialect: &'static Dialect,
    pub file: HookFile,
    /// The shim's absolute path, for a config that stays on this machine.
    pub program: Option<String>,
}

impl HookEntries {
    /// Our entries in the config `text`.
    pub fn installed(&self, text: &str) -> Vec<HookEntry> {
        if self.file.is_plugin() {
            let event = self.dialect.sample_edit.0.to_owned();
            let entry = |command| HookEntry { event, position: (0, 0), command };
            return Vec::from_iter(plugin::command_in(text).map(entry));
        }
        let config = json::read(text).unwrap_or_default();
        let events = self.file.key.map_or(&config, |key| &config[key]);
        let is_ours = self.recogniser();
        let mut found = handlers(events);
        found.retain(|one| is_ours(&one.command));
        found
    }

    /// The events whose entries an install would add or change.
    pub fn outdated(&self, text: &str) -> Vec<String> {
        let [old, new] = [text, &self.add(text).unwrap_or_default()].map(|text| {
            let config = json::read(text).unwrap_or_default();
            self.file.key.map_or(&config, |key| &config[key]).clone()
        });
        let events = new.as_object().into_iter().flatten();
        events
            .filter(|(event, entries)| old[event] != **entries)
            .map(|(event, _)| event.clone())
            .collect()
    }

    /// The shim that `command` starts: a bare name or a path.
    pub fn program_in(&self, command: &str) -> Option<String> {
        words(command).into_iter().find(|word| self.is_shim(word))
    }

    fn is_shim(&self, word: &str) -> bool {
        Path::new(word).file_stem().is_some_and(|name| name == self.binary)
    }

    /// The commands of the config that projects commit.
    pub fn commands(&self) -> Vec<String> {
        if self.file.is_plugin() {
            return Vec::from_iter(plugin::command_in(self.dialect.config));
        }
        let config = json::read(self.dialect.config).unwrap_or_default();
        let events = self.dialect.project.key.map_or(&config, |key| &config[key]);
        handlers(events).into_iter().map(|one| one.command).collect()
    }

    /// Tells our commands from the user's, even from one that also calls the shim.
    fn recogniser(&self) -> impl Fn(&str) -> bool {
        let commands = self.commands();
        let known = commands.iter().flat_map(|command| words(command));
        let known: Vec<_> = known.chain(POSIX_ONLY.map(str::to_owned)).collect();
        move |command| {
            let (shims, rest): (Vec<_>, Vec<_>) =
                words(command).into_iter().partition(|word| self.is_shim(word));
            !shims.is_empty() && rest.iter().all(|word| known.contains(word))
        }
    }

    /// The config's other keys, such as `version`, and its events.
    fn template(&self) -> Result<(Vec<(String, CstInputValue)>, Document), String> {
        let template = Document::parse(self.dialect.config)?;
        let Some(key) = self.dialect.project.key else { return Ok((Vec::new(), template)) };
        let others = json::entries(&template.top).filter(|(name, _)| name != key);
        let others = others.map(|(name, value)| (name, self.copy(&value))).collect();
        Ok((others, template))
    }

    fn copy(&self, node: &CstNode) -> CstInputValue {
        json::copy(node, "", &|key, text| match &self.program {
            Some(program) if COMMAND_KEYS.contains(&key) => command_at(text, self.binary, program),
            _ => text.to_owned(),
        })
    }

    /// An entry that is right stays untouched, and a new one goes last: Codex ties its trust to
    /// an entry's content and position.
    fn merge(&self, list: &CstArray, wanted: &[CstInputValue]) {
        let is_ours = self.recogniser();
        let mut ours = list.elements();
        ours.retain(|entry| entry.to_serde_value().is_some_and(|one| is_all(&one, &is_ours)));
        let found = ours.iter().map(|entry| entry.to_serde_value().map(unquoted));
        if found.eq(wanted.iter().map(|entry| json::value_of(entry).map(unquoted))) {
            return;
        }
        let position = ours.first().and_then(CstNode::element_index);
        prune_list(list, &is_ours);
        let length = list.elements().len();
        for (offset, entry) in wanted.iter().enumerate() {
            list.insert(position.unwrap_or(length).min(length) + offset, entry.clone());
        }
    }
}

impl Part for HookEntries {
    fn add(&self, text: &str) -> Result<String, String> {
        if self.file.is_plugin() {
            return plugin::updated(text, self.dialect.config, self.program.as_deref());
        }
        let events_of = |document: &Document, key: Option<&str>| {
            key.map_or_else(|| Ok(document.top.clone()), |key| json::object_at(&document.top, key))
        };
        let (others, template) = self.template()?;
        let wanted = events_of(&template, self.dialect.project.key)?;
        let document = Document::parse(text)?;
        for (name, value) in others {
            if document.top.get(&name).is_none() {
                document.top.append(&name, value);
            }
        }
        let events = events_of(&document, self.file.key)?;
        for (event, entries) in json::entries(&wanted) {
            json::property(&events, &event)?;
            let list = events.array_value_or_create(&event);
            let list = list.ok_or_else(|| format!("its \"{event}\" is not a list"))?;
            let entries = entries.children_exclude_trivia_and_tokens();
            self.merge(&list, &entries.iter().map(|one| self.copy(one)).collect::<Vec<_>>());
        }
        prune_events(&events, &self.recogniser(), &|event| wanted.get(event).is_none());
        Ok(document.text())
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        if self.file.is_plugin() {
            return Ok(if plugin::command_in(text).is_some() {
                String::new()
            } else {
                text.to_owned()
            });
        }
        if !text.contains(self.binary) {
            return Ok(text.to_owned());
        }
        let others: Vec<_> = self.template()?.0.into_iter().map(|(name, _)| name).collect();
        without(text, self.file.key, &self.recogniser(), &others)
    }
}

/// The config `text` without the commands that are `unwanted`, nor the containers they leave empty.
pub fn without(
    text: &str,
    key: Option<&str>,
    unwanted: &dyn Fn(&str) -> bool,
    leftovers: &[String],
) -> Result<String, String> {
    json::without(text, leftovers, |top| {
        let Some(key) = key else { return Ok(prune_events(top, unwanted, &|_| true)) };
        let Some(holder) = json::property(top, key)? else { return Ok(false) };
        let pruned =
            holder.object_value().is_some_and(|events| prune_events(&events, unwanted, &|_| true));
        json::remove_if_hollow(holder);
        Ok(pruned)
    })
}

fn prune_events(
    events: &CstObject,
    unwanted: &dyn Fn(&str) -> bool,
    chosen: &dyn Fn(&str) -> bool,
) -> bool {
    let mut pruned = false;
    for event in events.properties() {
        let is_chosen = event.decoded_name().is_some_and(|name| chosen(&name));
        if is_chosen && event.array_value().is_some_and(|list| prune_list(&list, unwanted)) {
            pruned = true;
            json::remove_if_hollow(event);
        }
    }
    pruned
}

fn prune_list(list: &CstArray, unwanted: &dyn Fn(&str) -> bool) -> bool {
    let mut pruned = false;
    for entry in list.elements() {
        if entry.to_serde_value().is_some_and(|one| is_all(&one, unwanted)) {
            entry.remove();
            pruned = true;
        } else if let Some(group) = entry.as_object().and_then(|one| one.array_value("hooks")) {
            pruned |= prune_list(&group, unwanted);
        }
    }
    pruned
}

/// Whether `command` is one of ours that fails where hooks run in PowerShell.
pub fn is_posix_only(command: &str) -> bool {
    words(command).iter().any(|word| POSIX_ONLY.contains(&word.as_str()))
}

/// `entry` with each command as its words. Only PowerShell cares how a path is quoted.
fn unquoted(mut entry: Value) -> Value {
    for (key, value) in entry.as_object_mut().into_iter().flatten() {
        match value {
            Value::String(command) if COMMAND_KEYS.contains(&key.as_str()) && !cfg!(windows) => {
                *value = shell_words::split(command).unwrap_or_default().into();
            }
            Value::Array(group) => group.iter_mut().for_each(|one| *one = unquoted(one.take())),
            _ => {}
        }
    }
    entry
}

/// The handlers of a group, or a flat entry itself.
fn members(entry: &Value) -> &[Value] {
    entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice)
}

fn command_of(handler: &Value) -> Option<&str> {
    COMMAND_KEYS.iter().find_map(|key| handler[key].as_str())
}

fn is_all(entry: &Value, test: &dyn Fn(&str) -> bool) -> bool {
    let members = members(entry);
    !members.is_empty() && members.iter().all(|one| command_of(one).is_some_and(test))
}

fn handlers(events: &Value) -> Vec<HookEntry> {
    let mut found = Vec::new();
    for (event, list) in events.as_object().into_iter().flatten() {
        for (group, entry) in list.as_array().into_iter().flatten().enumerate() {
            let commands = members(entry).iter().enumerate();
            found.extend(commands.filter_map(|(index, handler)| {
                let command = command_of(handler)?.to_owned();
                Some(HookEntry { event: event.clone(), position: (group, index), command })
            }));
        }
    }
    found
}

/// The words of a command, and of the script that it hands to `sh -c`.
fn words(command: &str) -> Vec<String> {
    let split = |line: &str| shell_words::split(line).unwrap_or_default();
    let mut words = split(command);
    if words.get(1).is_some_and(|word| word == "-c") && words.len() > 2 {
        let script = split(&words[2]);
        words.splice(2..3, script);
    }
    words.iter().map(|word| word.trim_end_matches(';').to_owned()).collect()
}
