//! `FOREWARN_RECORD`: saving payloads as fixtures that are fit to share.
//!
//! A string is kept only under a key that is known to hold a name, an id or a path, so a field
//! that a host adds later is blanked too.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use forewarn_core::git::work_tree_of;
use forewarn_core::hooks::{Event, EventKind};
use serde_json::Value;

use crate::shell::documents::documents_in;
use crate::{Call, patch};

const REMOVED: &str = "[removed]";
/// How the keys of names and ids end, in lower case and without `_`.
const NAME_KEYS: [&str; 12] = [
    "id",
    "eventname",
    "actionname",
    "toolname",
    "type",
    "mode",
    "model",
    "source",
    "status",
    "trigger",
    "timestamp",
    "version",
];
/// The keys of the names in an event for `forewarn hook`.
const NEUTRAL_KEYS: [&str; 9] =
    ["agent", "batches", "channels", "event", "host", "kind", "on", "places", "session"];
const PATH_KEYS: [&str; 7] = ["path", "cwd", "dir", "directory", "roots", "files", "filename"];

/// Writes `EVENT.TOOL.N.json` into `folder`.
pub(crate) fn save(
    folder: &str,
    bytes: &[u8],
    call: &Call<'_>,
    event: Option<&Event>,
) -> io::Result<()> {
    let mut payload: Value = serde_json::from_slice(bytes)?;
    Scrubber::new(call, event).scrub("", &mut payload);
    let name = |named: Option<String>| {
        let named = named.unwrap_or_else(|| "none".into());
        named
            .chars()
            .filter(|&c| c.is_ascii_alphanumeric() || "_-".contains(c))
            .take(60)
            .collect::<String>()
    };
    let event = call.payload.first_text(&["hook_event_name", "agent_action_name", "event"]);
    let event = name(event.or(call.argument.map(str::to_owned)));
    let tool = call.payload.first_text(&["tool_name", "toolName"]);
    let tool = name(tool.or_else(|| call.payload.get("tool").text("name")));

    fs::create_dir_all(folder)?;
    let create = |n| File::create_new(Path::new(folder).join(format!("{event}.{tool}.{n}.json")));
    let is_taken = |file: &io::Result<File>| {
        file.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
    };
    let file = (1..u32::MAX).map(create).find(|file| !is_taken(file));
    writeln!(file.ok_or(ErrorKind::AlreadyExists)??, "{payload:#}")
}

/// Folders and their placeholders, the longest first.
struct Scrubber(Vec<(String, &'static str)>);

impl Scrubber {
    fn new(call: &Call<'_>, event: Option<&Event>) -> Self {
        let mut paths = vec![call.folder(call.payload.text("cwd").as_deref())];
        paths.extend(event.iter().flat_map(|event| event.folders.clone()));
        if let Some(EventKind::Before(tool) | EventKind::After(tool)) =
            event.map(|event| &event.kind)
        {
            paths.extend(tool.action.reads.iter().chain(&tool.action.writes).cloned());
        }
        let roots =
            paths.iter().filter_map(|path| work_tree_of(path)).map(|root| (root, "{{repo}}"));
        let folders = roots.chain(call.environment.home().map(|home| (home, "{{home}}")));
        let mut folders: Vec<_> = (folders.filter(|(folder, _)| folder.parent().is_some()))
            .map(|(folder, placeholder)| (folder.to_string_lossy().into_owned(), placeholder))
            .collect();
        folders.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        Self(folders)
    }

    fn scrub(&self, key: &str, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                for (key, value) in fields {
                    self.scrub(&key.to_lowercase().replace('_', ""), value);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub(key, item)),
            Value::String(text) if !text.is_empty() => *text = self.scrubbed(key, text),
            _ => {}
        }
    }

    fn scrubbed(&self, key: &str, text: &str) -> String {
        let kept = if key.ends_with("transcriptpath") {
            // Hosts spell the project's whole path into this one.
            "{{home}}/transcript".to_owned()
        } else if text.trim_start().starts_with("*** Begin Patch") {
            patch::frame(text)
        } else if matches!(key, "command" | "commandline") {
            without_documents(text).map_or(REMOVED.to_owned(), |code| without_quoted_prose(&code))
        } else if NEUTRAL_KEYS.contains(&key)
            || NAME_KEYS.iter().chain(&PATH_KEYS).any(|ending| key.ends_with(ending))
        {
            text.to_owned()
        } else {
            REMOVED.to_owned()
        };
        let placed = self.0.iter().fold(kept, |text, (folder, name)| text.replace(folder, name));
        without_addresses(&placed)
    }
}

/// `command` with each here-document reduced to the frame of any patch in it.
fn without_documents(command: &str) -> Option<String> {
    let (mut kept, mut kept_from) = (String::new(), 0);
    for document in documents_in(command)? {
        kept.extend([
            &command[kept_from..document.text.start],
            &patch::frame(&command[document.text.clone()]),
        ]);
        kept_from = document.text.end;
    }
    Some(kept + &command[kept_from..])
}

/// What a command has in quotes is file content or a message if it is more than one word.
fn without_quoted_prose(command: &str) -> String {
    let (mut kept, mut rest) = (String::new(), command);
    while let Some(open) = rest.find(['\'', '"']) {
        let (quote, inner) = rest[open..].split_at(1);
        let mut is_escaped = false;
        let is_end = |c: char| {
            let ends = !is_escaped && quote.starts_with(c);
            is_escaped = !is_escaped && c == '\\' && quote == "\"";
            ends
        };
        let (quoted, after) = inner.split_once(is_end).unwrap_or((inner, ""));
        let quoted = if quoted.contains(char::is_whitespace) { REMOVED } else { quoted };
        kept.extend([&rest[..open], quote, quoted, quote]);
        rest = after;
    }
    kept + rest
}

/// Removes mail addresses and URLs.
fn without_addresses(text: &str) -> String {
    let is_break = |c: char| c.is_whitespace() || "'\"<>=".contains(c);
    let parts = text.split_inclusive(is_break).flat_map(|part| {
        let word = part.trim_end_matches(is_break);
        let is_mail = |(name, host): (&str, &str)| !name.ends_with('/') && host.contains('.');
        let is_address = word.contains("://") || word.split_once('@').is_some_and(is_mail);
        [if is_address { REMOVED } else { word }, &part[word.len()..]]
    });
    parts.collect()
}
