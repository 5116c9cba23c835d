//! Changing one setting, while comments and the other settings stay as they are.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::store::edit_text;
use super::{Approval, Forbid, RecordError};
use crate::decisions::SettingKeys;
use crate::ledger::layout::{has_content, indent_of, uncommented};
use crate::settings::{self, Settings};
use crate::{Checkout, Decision, Error, RepoPath, Scope, Source, files};

/// Sets what `keys` lead to, such as `["scopes", "adr", "0007"]`. Returns whether it changed.
pub fn set_setting(
    checkout: &Checkout,
    keys: &[&str],
    value: &impl Serialize,
) -> Result<bool, RecordError> {
    change_setting(checkout, keys, |_, _| json!(value))
}

/// Has hooks read `source`. Returns whether they did not before.
pub fn turn_on(checkout: &Checkout, source: Source) -> Result<bool, RecordError> {
    change_setting(checkout, &["sources"], |_, text| {
        // As they are written, since a newer version may know more of them.
        let written: serde_yaml::Value = crate::yaml::read(text).unwrap_or_default();
        let names = written["sources"].as_sequence().into_iter().flatten();
        let mut names: Vec<&str> = names.filter_map(serde_yaml::Value::as_str).collect();
        if names.iter().all(|name| Source::named(name) != Some(source)) {
            names.push(source.name());
        }
        json!(names)
    })
}

/// Gives a scope to a record whose own format holds none, and has hooks read that format.
pub fn give_scope(
    checkout: &Checkout,
    record: &Decision,
    scope: &Scope,
    approval: Approval,
) -> Result<(), RecordError> {
    let set = checkout.decision_set()?;
    let keys = SettingKeys::new(&checkout.settings().scopes, record.source, &set.decisions);
    let was_given = keys.of(record).is_some();
    let is_inherited = record.details.contains_key(Decision::SCOPE_FROM);
    if !record.scope.is_empty() && !was_given && !is_inherited {
        return Err(RecordError::HasScope(record.id.clone()));
    }
    if !record.scope.is_empty() {
        // A narrower scope would clear flags.
        approval.require(checkout, "change the scope of a record that has one")?;
    }
    set.check_room_for(scope, record.source)?;
    set_setting(checkout, &["scopes", record.source.name(), &keys.for_writing(record)], scope)?;
    turn_on(checkout, record.source).map(drop)
}

/// Gives patterns to a record of another format, and has hooks read that format.
pub fn give_patterns(
    checkout: &Checkout,
    record: &Decision,
    forbid: &Forbid,
    approval: Approval,
) -> Result<(), RecordError> {
    let (source, decisions) = (record.source, &checkout.decision_set()?.decisions);
    let key =
        SettingKeys::new(&checkout.settings().patterns, source, decisions).for_writing(record);
    if forbid.replace || record.patterns.is_empty() && !record.supersedes.is_empty() {
        // Either would clear flags.
        approval.require(checkout, "change what a record is judged by")?;
    }
    forbid.check(checkout, record)?;
    change_setting(checkout, &["patterns", source.name(), &key], |settings, _| {
        let known = settings.patterns.get(&source).and_then(|given| given.get(&key));
        let mut all = known.filter(|_| !forbid.replace).cloned().unwrap_or_default();
        all.add(&forbid.patterns);
        json!(all)
    })?;
    turn_on(checkout, source).map(drop)
}

fn change_setting(
    checkout: &Checkout,
    keys: &[&str],
    value: impl FnOnce(&Settings, &str) -> Value,
) -> Result<bool, RecordError> {
    let refusal = || RecordError::Layout(settings::PATH.to_owned());
    edit_text(&checkout.file(&RepoPath::new(settings::PATH))?, settings::PATH, |text| {
        let old = Settings::parse(text.as_bytes()).map_err(Error::Unreadable)?;
        let mut all = json!(old);
        *keys.iter().fold(&mut all, |within, key| &mut within[key]) = value(&old, text);
        let wanted: Settings = serde_json::from_value(all.clone()).map_err(|_| refusal())?;
        if wanted == old {
            return Ok((text.to_owned(), false));
        }
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let edited = with_entry(&lines, keys, &all, files::line_end(text.as_bytes()));
        let unknown = |text: &str| settings::unknown_names(text.as_bytes()).len();
        let is_intended = |new: &String| {
            Settings::parse(new.as_bytes()).as_ref() == Ok(&wanted) && unknown(new) == unknown(text)
        };
        Ok((edited.filter(is_intended).ok_or_else(refusal)?, true))
    })
}

/// `lines` are the entries of one mapping, and `values` what it should hold.
fn with_entry(lines: &[&str], keys: &[&str], values: &Value, line_end: &str) -> Option<String> {
    let (key, inner_keys) = keys.split_first()?;
    let indent = lines.iter().find(|line| has_content(line)).map_or(0, |line| indent_of(line));
    let is_entry = |line: &&str| {
        has_content(line)
            && indent_of(line) <= indent
            && !line.trim_start().starts_with(['-', ']', '}'])
    };
    let is_wanted = |line: &&str| {
        let name = line.split_once(':').map(|(name, _)| name.trim().trim_matches(['"', '\'']));
        is_entry(line) && name == Some(key)
    };
    let start = lines.iter().position(is_wanted).unwrap_or(lines.len());
    let (before, rest) = lines.split_at(start);
    let next = rest.iter().skip(1).position(is_entry).map_or(rest.len(), |at| at + 1);
    let length = rest[..next].iter().rposition(|line| has_content(line)).map_or(0, |at| at + 1);
    let (entry, after) = rest.split_at(length);

    let mut edited = before.concat();
    if !edited.is_empty() && !edited.ends_with('\n') {
        edited += line_end;
    }
    if let [first, inner @ ..] = entry
        && !inner.is_empty()
        && !inner_keys.is_empty()
        && uncommented(first).ends_with(':')
    {
        edited += first;
        edited += &with_entry(inner, inner_keys, &values[key], line_end)?;
    } else {
        let comments = entry.iter().filter_map(|line| {
            let start = line.find(" #").map(|at| at + 1).or(line.starts_with('#').then_some(0));
            Some(line[start?..].trim_end())
        });
        let yaml = serde_yaml::to_string(&BTreeMap::from([(key, &values[key])])).ok()?;
        let margin = " ".repeat(indent);
        edited.extend(comments.chain(yaml.lines()).flat_map(|line| [&margin, line, line_end]));
    }
    Some(edited + &after.concat())
}
