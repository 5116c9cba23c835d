//! Scopes as people write them in a record.

use crate::Scope;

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
