//! How code cites a record.

use forewarn_core::{Decision, RepoPath};

use super::name::{Name, words};
use super::place::{Kind, Place};

pub(super) fn spellings(decision: &Decision) -> Vec<String> {
    let path = file_of(decision);
    let Some(name) = Name::of(&path) else { return Vec::new() };
    let folder = name.folder(&path);
    let place = Place::of(&folder);
    let (usual, own) = (place.label(), words(name.label).last());
    let token = name.number.unwrap_or(&name.id[name.label.len()..]);
    let mut found = Vec::new();
    // `API 2` is no citation of API-002.
    if own.as_ref().is_none_or(|own| *own == usual) {
        found.extend([format!("{usual}-{token}"), format!("{usual} {token}")]);
    }
    found.extend(own.map(|own| format!("{own}-{token}")));
    if let Some(folder) = words(folder.name()).last() {
        found.push(format!("{folder}/{}", name.stem));
    }
    if let (Some(number), true) = (name.number, place.kind != Kind::Elsewhere) {
        found.extend(
            words(place.collection.name())
                .last()
                .map(|collection| format!("{collection}/{number}")),
        );
    }
    // Front matter may give another id than the file's name does.
    let id = decision.id.as_str();
    if id.starts_with(char::is_alphabetic) && id != name.stem && !id.contains(['/', '+']) {
        found.extend(
            Name::numbered(id)
                .and_then(|id| Some(format!("{}-{}", words(id.label).last()?, id.number?))),
        );
    }
    found
}

pub(super) fn package(decision: &Decision) -> RepoPath {
    let path = file_of(decision);
    Name::of(&path).map(|name| Place::of(&name.folder(&path)).package).unwrap_or_default()
}

pub(super) fn file_of(decision: &Decision) -> RepoPath {
    RepoPath::new(decision.location.as_ref().map_or("", |location| &location.file))
}
