//! The MCP server's entry in a client's config.

use std::ops::Range;
use std::path::Path;

use forewarn_core::files::line_end;
use jsonc_parser::cst::{CstInputValue, CstObjectProp};
use toml_edit::{Document, Item, Table};

use super::plan::Part;
use super::{json, marked, toml};

const NAME: &str = "forewarn";
const JSON_KEY: &str = "mcpServers";
const TOML_KEY: &str = "mcp_servers";

/// An entry with any other command, such as a wrapper, is the user's own and is left alone.
fn is_our_binary(command: &str) -> bool {
    Path::new(command).file_stem().is_some_and(|name| name == NAME)
}

/// Whether an entry's command is an older place of our binary.
fn has_moved(old: &str, new: &str) -> bool {
    old != new && is_our_binary(old)
}

/// An entry under `mcpServers`. Arguments and variables that the user added to it are kept.
pub struct InJson {
    pub command: String,
    pub names_transport: bool,
}

impl Part for InJson {
    fn add(&self, text: &str) -> Result<String, String> {
        let document = json::Document::parse(text)?;
        let entry = json::object_at(&json::object_at(&document.top, JSON_KEY)?, NAME)?;
        let command = CstInputValue::from(self.command.as_str());
        if entry.properties().is_empty() {
            if self.names_transport {
                entry.append("type", "stdio".into());
            }
            entry.append("command", command);
            entry.append("args", CstInputValue::Array(vec!["mcp".into()]));
        } else if let Some(old) = entry.get("command") {
            let old_command = old.value().as_ref().and_then(json::string).unwrap_or_default();
            if has_moved(&old_command, &self.command) {
                old.set_value(command);
            }
        }
        Ok(document.text())
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        if !text.contains(NAME) {
            return Ok(text.to_owned());
        }
        json::without(text, &[], |top| {
            let Some(servers) = json::property(top, JSON_KEY)? else { return Ok(false) };
            let entry = servers.object_value().and_then(|all| all.get(NAME));
            let is_ours = |entry: &CstObjectProp| {
                let command = entry.object_value().and_then(|one| one.get("command")?.value());
                command.as_ref().and_then(json::string).is_some_and(|one| is_our_binary(&one))
            };
            let Some(entry) = entry.filter(is_ours) else { return Ok(false) };
            entry.remove();
            json::remove_if_hollow(servers);
            Ok(true)
        })
    }
}

/// The table `[mcp_servers.forewarn]`. It is edited as text, because writing a parsed document
/// back changes line ends and the order of dotted keys.
pub struct InToml {
    pub command: String,
}

fn entry_in<'a>(document: &'a Document<&str>) -> Option<&'a Item> {
    document.get(TOML_KEY)?.get(NAME)
}

impl Part for InToml {
    fn add(&self, text: &str) -> Result<String, String> {
        let command = toml_edit::Value::from(self.command.as_str()).to_string();
        if let Some(entry) = entry_in(&toml::parse(text)?) {
            let moved = |old: &&Item| old.as_str().is_some_and(|old| has_moved(old, &self.command));
            let span = entry.get("command").filter(moved).and_then(Item::span);
            return Ok(
                span.map_or_else(|| text.into(), |span| marked::spliced(text, span, &command))
            );
        }
        let table = format!("[{TOML_KEY}.{NAME}]\ncommand = {command}\nargs = [\"mcp\"]\n");
        let new = marked::appended(text, &table.replace('\n', line_end(text.as_bytes())));
        toml::parse(&new).map_err(|_| format!("its {TOML_KEY} is not written as a [table]"))?;
        Ok(new)
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        if !text.contains(NAME) {
            return Ok(text.to_owned());
        }
        let document = toml::parse(text)?;
        let is_ours =
            |entry: &&Item| entry.get("command").and_then(Item::as_str).is_some_and(is_our_binary);
        let mut sections = entry_in(&document)
            .filter(is_ours)
            .and_then(Item::as_table)
            .map_or_else(Vec::new, sections);
        sections.sort_by_key(|section| section.start);
        let whole_lines = |section: &Range<usize>| {
            let start = text[..section.start].rfind('\n').map_or(0, |at| at + 1);
            start..text[section.end..].find('\n').map_or(text.len(), |at| section.end + at + 1)
        };
        let lines = sections.iter().rev().map(whole_lines);
        Ok(lines.fold(text.to_owned(), |rest, lines| marked::cut(&rest, lines)))
    }
}

/// From its header to its last value, for `table` and each table below it.
fn sections(table: &Table) -> Vec<Range<usize>> {
    let has_header = !table.is_dotted() && !table.is_implicit();
    let own = table.span().filter(|_| has_header).map(|header| {
        let ends = table.get_values().into_iter().filter_map(|(_, value)| Some(value.span()?.end));
        header.start..ends.max().unwrap_or(header.end)
    });
    let below = table.iter().filter_map(|(_, item)| item.as_table()).flat_map(sections);
    own.into_iter().chain(below).collect()
}
