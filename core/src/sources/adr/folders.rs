//! Where records are kept. The tree is never searched for folders called `adr`: fixtures and
//! demos have them too.

use serde::Deserialize;

use super::name::Name;
use crate::sources::{Search, SourceFile};
use crate::{Error, Problem, ProblemKind, RepoPath, Result, Source, text};

const ADR_DIR: &str = ".adr-dir";
const LOG4BRAINS: &str = ".log4brains.yml";

/// Each customary place, and the folders that it may hold.
const CUSTOMARY: [(&str, &[&str]); 5] = [
    ("", &["adr", "adrs", "architecture-decision-record", "architecture-decision-records"]),
    ("doc", IN_DOCS),
    ("docs", IN_DOCS),
    (".ank", &["adr", "entities"]),
    (".archgate", &["adrs"]),
];
const IN_DOCS: &[&str] = &[
    "adr",
    "adrs",
    "decisions",
    "architecture-decisions",
    "architecture/adr",
    "architecture/adrs",
    "architecture/decisions",
];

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
    let config: Option<Log4brains> = crate::yaml::read(&text::decode(bytes))?;
    Ok(config.unwrap_or_default().project)
}

fn folder(typed: &str) -> Option<RepoPath> {
    let typed = Some(typed.trim()).filter(|typed| !typed.is_empty())?;
    RepoPath::default().join(&typed.replace('\\', "/"))
}

/// The records, and the configuration that names their packages.
pub(super) fn find(search: &Search<'_>) -> Result<Vec<RepoPath>> {
    let mut found = Vec::new();
    let mut named = search.settings.adr_folders.clone();
    // What cannot be read is returned, so that the caller names it and the rest still counts.
    let adr_dir = search.tree.read(&RepoPath::new(ADR_DIR));
    found.extend(adr_dir.is_err().then(|| RepoPath::new(ADR_DIR)));
    if let Ok(Some(bytes)) = adr_dir {
        named.extend(text::decode(&bytes).trim().lines().next().map(str::to_owned));
    }
    found.push(RepoPath::new(LOG4BRAINS));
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
    let mut folders: Vec<RepoPath> = named.iter().filter_map(|typed| folder(typed)).collect();
    folders.sort();
    folders.dedup();
    for folder in &folders {
        // Records at the root do not make every numbered page below it one.
        let is_in_reach = |file: &RepoPath| !folder.as_str().is_empty() || file.parent() == *folder;
        match search.tree.list(folder) {
            Err(Error::UnsafeLink(link)) => found.push(link),
            files => found.extend(
                files?.into_iter().filter(|file| is_in_reach(file) && Name::of(file).is_some()),
            ),
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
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
        let problem = Problem::new(Source::Adr, ProblemKind::Unreadable, cause);
        let line = error.location().map(|at| at.line());
        problems.push(problem.at(LOG4BRAINS, line).fix("correct the YAML"));
        Project::default()
    });
    let packages = project.packages.into_iter().flatten();
    packages.filter_map(|package| Some((package.name, folder(&package.adr_folder?)?))).collect()
}
