//! Where records are kept. The tree is never searched for folders called `adr`: fixtures and
//! demos have them too.

use std::collections::{BTreeSet, HashSet};

use forewarn_core::format::{Search, SourceFile};
use forewarn_core::{Error, Problem, ProblemKind, RepoPath, Result, text};
use serde::Deserialize;

use super::SOURCE;
use super::name::Name;

const ADR_DIR: &str = ".adr-dir";
const LOG4BRAINS: &str = ".log4brains.yml";

/// Each customary place, and the folders that it may hold.
const CUSTOMARY: [(&str, &[&str]); 5] = [
    ("", USUAL_NAMES),
    ("doc", USUAL_NAMES),
    ("docs", USUAL_NAMES),
    (".ank", &["adr", "entities"]),
    (".archgate", &["adrs"]),
];
const USUAL_NAMES: &[&str] = &[
    "adr",
    "adrs",
    "ADR",
    "ADRs",
    "decisions",
    "architecture-decisions",
    "architecture-decision-record",
    "architecture-decision-records",
    "architecture/adr",
    "architecture/adrs",
    "architecture/decisions",
];
/// These hold numbered chapters too, so a record has to have `ADR` in its name.
const MIXED: [&str; 2] = ["doc/architecture", "docs/architecture"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Log4brains {
    project: Project,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Project {
    name: String,
    adr_folder: Option<String>,
    packages: Option<Vec<Project>>,
}

fn log4brains(bytes: &[u8]) -> serde_yaml::Result<Project> {
    let config: Option<Log4brains> = forewarn_core::yaml::read(&text::decode(bytes))?;
    Ok(config.unwrap_or_default().project)
}

fn folder(typed: &str) -> Option<RepoPath> {
    let typed = Some(typed.trim()).filter(|typed| !typed.is_empty())?;
    RepoPath::default().join(&typed.replace('\\', "/"))
}

/// The records, and the configuration that names their packages. A file or link that cannot be
/// read is among them, so that the caller names it and the rest still counts.
pub(super) fn find(search: &Search<'_>) -> Result<Vec<RepoPath>> {
    let mut found = vec![RepoPath::new(LOG4BRAINS)];
    let mut named = search.settings.adr_folders.clone();
    match search.tree.read(&RepoPath::new(ADR_DIR)) {
        Ok(bytes) => {
            let bytes = bytes.unwrap_or_default();
            named.extend(text::decode(&bytes).trim().lines().next().map(str::to_owned));
        }
        Err(_) => found.push(RepoPath::new(ADR_DIR)),
    }
    if let Ok(Some(bytes)) = search.tree.read(&RepoPath::new(LOG4BRAINS)) {
        let project = log4brains(&bytes).unwrap_or_default();
        named.extend(project.adr_folder);
        named.extend(project.packages.into_iter().flatten().filter_map(|one| one.adr_folder));
    }
    for (place, names) in CUSTOMARY {
        if place.is_empty() || search.tree.exists(&RepoPath::new(place)) {
            named.extend(names.iter().map(|name| format!("{place}/{name}")));
        }
    }
    let mut listed = BTreeSet::new();
    for folder in named.iter().filter_map(|typed| folder(typed)) {
        // Records at the root do not make every numbered page below it one.
        let is_in_reach = |file: &RepoPath| !folder.as_str().is_empty() || file.parent() == folder;
        if listed.insert(folder.clone()) {
            found.extend(records_in(search, &folder, |file, _| is_in_reach(file))?);
        }
    }
    for folder in MIXED.map(RepoPath::new) {
        found.extend(records_in(search, &folder, |_, name| name.is_labelled_adr())?);
    }
    // Folders nest, and on macOS and Windows `adr` and `ADR` are one.
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.as_str().to_lowercase()));
    found.sort();
    Ok(found)
}

fn records_in(
    search: &Search<'_>,
    folder: &RepoPath,
    counts: impl Fn(&RepoPath, Name<'_>) -> bool,
) -> Result<Vec<RepoPath>> {
    let is_record = |file: &RepoPath| Name::of(file).is_some_and(|name| counts(file, name));
    match search.tree.list(folder) {
        Err(Error::UnsafeLink(link)) => Ok(vec![link]),
        files => Ok(files?.into_iter().filter(is_record).collect()),
    }
}

/// The name and folder of each log4brains package.
pub(super) fn packages(
    files: &[SourceFile],
    problems: &mut Vec<Problem>,
) -> Vec<(String, RepoPath)> {
    let Some(config) = files.iter().find(|file| file.path.as_str() == LOG4BRAINS) else {
        return Vec::new();
    };
    let project = log4brains(&config.bytes).unwrap_or_else(|error| {
        let cause = format!("the ADR folders that it names are not read: {error}");
        let problem = Problem::new(SOURCE, ProblemKind::Unreadable, cause);
        let line = error.location().map(|at| at.line());
        problems.push(problem.at(LOG4BRAINS, line).fix("correct the YAML"));
        Project::default()
    });
    let packages = project.packages.into_iter().flatten();
    packages.filter_map(|package| Some((package.name, folder(&package.adr_folder?)?))).collect()
}
