//! Free text that says what a record is about, parts of which may be paths.

use forewarn_core::Scope;

/// The comma-separated parts of `subject` that could be paths or globs.
pub(crate) fn possible_paths(subject: &str) -> Scope {
    let parts = Scope::split_list(unquoted(subject)).map(unquoted);
    Scope::new(parts.filter(|part| Scope::fault_in(part).is_none()).take(Scope::MAX_ENTRIES))
}

/// Without enclosing backticks, quotes or bold. Other emphasis stays: `__tests__` is a folder.
pub(super) fn unquoted(text: &str) -> &str {
    ["**", "`", "\""].into_iter().fold(text.trim(), |text, mark| {
        let inner = text.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
        let is_glob = |inner: &str| mark == "**" && inner.starts_with('/');
        inner.filter(|inner| !inner.contains(mark) && !is_glob(inner)).unwrap_or(text).trim()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_come_off_a_path_but_wildcards_and_underscores_stay() {
        let paths = |subject| possible_paths(subject).to_string();
        assert_eq!(paths("`a`, **b/**, **`c`**, \"d e\""), "a, b/, c, d e");
        for subject in ["__tests__", "*.rs, src/*", "**/gen/**"] {
            assert_eq!(paths(subject), subject);
        }
    }
}
