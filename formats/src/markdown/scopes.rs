//! Scopes as people write them in a record.

use forewarn_core::Scope;

/// The scope of `entries`, where `!` excludes and a leading `/` is the repository's root.
/// Fails with the cause if one is past a limit, since the rest alone might govern too much.
pub(crate) fn scope_of(entries: &[String]) -> Result<Scope, String> {
    if entries.len() > Scope::MAX_ENTRIES {
        return Err(format!("its scope has more than {} entries", Scope::MAX_ENTRIES));
    }
    if let Some(fault) = entries.iter().find_map(|entry| Scope::fault_in(entry)) {
        return Err(format!("an entry of its scope cannot be used: {fault}"));
    }
    let excluded = |entry: &'_ str| entry.starts_with('!') && !entry.starts_with("!(");
    let path = |entry: &str| entry.replace('\\', "/").trim_start_matches('/').to_owned();
    let (out, within): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| excluded(entry));
    Ok(Scope::new(within.iter().map(|entry| path(entry)))
        .excluding(out.iter().map(|entry| path(&entry[1..]))))
}

/// The paths of a list: those in backticks, and those between commas outside them.
pub(crate) fn paths_in(list: &str) -> Vec<String> {
    if matches!(list.trim(), "." | "./") {
        return vec![".".to_owned()];
    }
    let mut paths = Vec::new();
    for (index, part) in list.split('`').enumerate() {
        if index % 2 == 1 {
            paths.push(part.to_owned());
            continue;
        }
        // Beside paths in backticks, words are remarks.
        let is_path = |entry: &&str| {
            !list.contains('`') || (entry.contains(['/', '.']) && !entry.contains(' '))
        };
        // Formatters escape what would be emphasis.
        let part = part.replace("\\*", "*").replace("\\_", "_").replace("\\[", "[");
        let entries = Scope::split_list(&part).filter(is_path).filter(|entry| !is_filler(entry));
        paths.extend(entries.map(|entry| entry.trim_matches('"').to_owned()));
    }
    paths
}

/// What people write for "nothing", and the full stop after a list.
fn is_filler(entry: &str) -> bool {
    !entry.contains(|c: char| c.is_alphanumeric() || c == '*')
        || ["none", "(none)", "n/a"].iter().any(|word| entry.eq_ignore_ascii_case(word))
}

/// A list from which [`paths_in`] reads `paths`, provided that none holds a backtick.
pub(crate) fn written_paths(paths: &[String]) -> String {
    let is_plain = |path: &String| {
        !is_filler(path) && path.chars().all(|c| c.is_alphanumeric() || "./-".contains(c))
    };
    if paths.iter().all(is_plain) { paths.join(", ") } else { format!("`{}`", paths.join("`, `")) }
}
