//! What a rule file applies to, as its host reads it.
//!
//! Cursor and Windsurf write `globs: **/*.ts`, which is not YAML, so each key is read by itself.

use forewarn_core::Scope;
use serde_yaml::Value;

use super::place::Dialect;

pub(super) enum Applies {
    Always,
    /// From the folder that the file speaks for.
    To(Vec<String>),
    /// Only when the user or the model asks for it.
    OnRequest,
}

/// The lines between the fences at the top, and the text after them. `Err` if they are not closed.
pub(super) fn split(text: &str) -> Result<(Vec<&str>, &str), String> {
    let text = text.trim_start();
    let mut lines = text.split_inclusive('\n');
    let Some(first) = lines.next().filter(|line| line.trim_end() == "---") else {
        return Ok((Vec::new(), text));
    };
    let (mut keys, mut length) = (Vec::new(), first.len());
    for line in lines {
        length += line.len();
        if line.trim() == "---" {
            return Ok((keys, &text[length..]));
        }
        keys.push(line.trim_end());
    }
    Err("no `---` closes its front matter".to_owned())
}

pub(super) fn applies(dialect: Dialect, lines: &[&str]) -> Result<Applies, String> {
    let says = |key, word: &str| {
        values(lines, key).is_ok_and(|all| all.iter().any(|one| one.eq_ignore_ascii_case(word)))
    };
    let (key, otherwise) = match dialect {
        Dialect::Plain => return Ok(Applies::Always),
        Dialect::Cursor if says("alwaysApply", "true") => return Ok(Applies::Always),
        Dialect::Windsurf if says("trigger", "always_on") => return Ok(Applies::Always),
        Dialect::Windsurf if says("trigger", "manual") || says("trigger", "model_decision") => {
            return Ok(Applies::OnRequest);
        }
        // Such a file is for Copilot's code review alone.
        Dialect::Copilot
            if says("excludeAgent", "coding-agent") || says("excludeAgent", "cloud-agent") =>
        {
            return Ok(Applies::OnRequest);
        }
        Dialect::Claude => ("paths", Applies::Always),
        Dialect::Copilot => ("applyTo", Applies::OnRequest),
        Dialect::Cursor | Dialect::Windsurf => ("globs", Applies::OnRequest),
    };
    let mut globs = values(lines, key)?;
    if let Some((glob, fault)) = globs.iter().find_map(|one| Some((one, Scope::fault_in(one)?))) {
        return Err(format!("cannot use `{}`: {fault}", forewarn_core::text::clipped(glob, 60)));
    }
    // Claude Code and Copilot match `*.js` at any depth, whatever their documentation says.
    let is_a_name = |glob: &&mut String| !glob.contains('/') && *glob != "**";
    for glob in globs.iter_mut().filter(is_a_name).filter(|_| dialect != Dialect::Cursor) {
        glob.insert_str(usize::from(glob.starts_with('!')), "**/");
    }
    Ok(match globs.as_slice() {
        [] => otherwise,
        [all] if ["**", "**/*"].contains(&all.as_str()) => Applies::Always,
        _ => Applies::To(globs),
    })
}

/// The items under `key`: a list in either of YAML's spellings, or a text with commas.
fn values(lines: &[&str], key: &str) -> Result<Vec<String>, String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let top = lines.iter().filter(|line| !line.is_empty()).map(|line| indent(line)).min();
    let is_within =
        |line: &&&str| Some(indent(line)) != top || line.trim_start().starts_with(['-', '#', ']']);
    let found = lines.iter().enumerate().find_map(|(at, line)| {
        let (name, value) = line.split_once(':').filter(|_| Some(indent(line)) == top)?;
        name.trim()
            .trim_matches(['"', '\''])
            .eq_ignore_ascii_case(key)
            .then_some((at, value.trim()))
    });
    let Some((at, value)) = found else { return Ok(Vec::new()) };
    let rest: Vec<_> = lines[at + 1..]
        .iter()
        .take_while(|line| line.is_empty() || is_within(line))
        .copied()
        .collect();
    let yaml = format!("key: {value}\n{}", rest.join("\n"));
    let read =
        forewarn_core::yaml::read::<Value>(&yaml).ok().and_then(|read| texts_in(&read["key"]));
    let texts = match read {
        Some(texts) => texts,
        None => vec![
            loose_list([value].into_iter().chain(rest))
                .ok_or_else(|| format!("no `]` closes the list of `{key}`"))?,
        ],
    };
    let items = texts.iter().flat_map(|text| text.lines()).flat_map(Scope::split_list);
    let items = items.map(|item| item.trim_matches(['"', '\'', '“', '”', ' ']).to_owned());
    Ok(items.filter(|item| !item.is_empty()).collect())
}

/// A list that is not YAML, with commas between its items. `None` if its bracket stays open.
fn loose_list<'a>(lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let items = lines.map(str::trim_start).filter(|line| !line.starts_with('#'));
    let items = items.filter_map(|line| line.strip_prefix("- ").unwrap_or(line).split(" #").next());
    let list = items.collect::<Vec<_>>().join(",");
    let list = list.trim_matches([',', ' ']);
    let inner = list.strip_prefix('[').and_then(|inner| inner.strip_suffix(']'));
    (!list.starts_with('[') || list.contains(']')).then(|| inner.unwrap_or(list).to_owned())
}

/// `None` where YAML has taken a glob for something else, as it does `{a,b}` and `!old/**`.
fn texts_in(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::Bool(word) => Some(vec![word.to_string()]),
        Value::String(text) => Some(vec![text.clone()]),
        Value::Sequence(items) => {
            Some(items.iter().map(texts_in).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}
