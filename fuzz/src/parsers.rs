//! Patches, shell commands, commit messages and scopes.

use std::path::Path;

use forewarn_core::trailers;
use forewarn_core::{RepoPath, Scope};
use forewarn_shims::{patch, shell};

pub fn patch(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    for edit in patch::edits(&text).iter().chain(&patch::diff_edits(&text)) {
        assert!(!edit.path.to_string_lossy().contains('\n'));
    }
}

pub fn shell(data: &[u8]) {
    for language in [shell::Language::Bash, shell::Language::PowerShell] {
        let (folder, home) = (Path::new("/repo"), Path::new("/home"));
        shell::action(&String::from_utf8_lossy(data), language, folder, Some(home));
    }
}

pub fn trailers(data: &[u8]) {
    trailers::honors(data);
    let text = String::from_utf8_lossy(data);
    let records = trailers::records_of(&crate::parts(&text).collect::<Vec<_>>());
    assert!(records.decisions.iter().all(|decision| !decision.id.as_str().is_empty()));
}

/// The first line is a path, and the rest a comma-separated scope.
pub fn scope(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let Some((path, list)) = text.split_once('\n') else { return };
    let Some(path) = RepoPath::default().join(path) else { return };
    let entries = || Scope::split_list(list);
    entries().for_each(|entry| drop(Scope::fault_in(entry)));
    for brackets_name_a_path in [false, true] {
        let mut scope = Scope::new(entries());
        scope.resolve_brackets(|_| brackets_name_a_path);
        let is_covered = scope.covers(&path);
        assert_eq!(is_covered, scope.parts().any(|part| part.covers(&path)));
        // Searches start at the roots, so they would miss a covered file that lies elsewhere.
        assert!(!is_covered || scope.roots().any(|root| path.is_within(root)));
    }
    assert!(!Scope::new(entries()).excluding(entries()).covers(&path));
}
