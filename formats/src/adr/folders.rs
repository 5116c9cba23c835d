//! Where records are kept: in folders that are named or customary, and beside the committed
//! records that the engine has come upon.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use forewarn_core::format::{Search, SourceFile};
use forewarn_core::{Error, Problem, ProblemKind, RepoPath, Result, text};
use serde::Deserialize;

use super::SOURCE;
use super::markup;
use super::name::Name;
use super::place::{self, Kind, Place};
use super::recognise::{Evidence, shows};
use crate::markdown::is_listed;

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

/// `0001-x.ja.md` beside `0001-x.md` is the same record.
const LANGUAGES: &str = "cn de en es fr it ja jp ko kr nl pl pt ru zh";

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

fn customary() -> impl Iterator<Item = RepoPath> {
    CUSTOMARY.into_iter().flat_map(|(place, names)| {
        names.iter().filter_map(move |name| folder(&format!("{place}/{name}")))
    })
}

/// The folders that the setting `adr_folders` and the tools' files name.
fn named(setting: &[String], read: impl Fn(&str) -> Option<Vec<u8>>) -> Vec<RepoPath> {
    let mut named = setting.to_vec();
    let adr_dir = read(ADR_DIR).unwrap_or_default();
    named.extend(text::decode(&adr_dir).trim().lines().next().map(str::to_owned));
    let project = log4brains(&read(LOG4BRAINS).unwrap_or_default()).unwrap_or_default();
    named.extend(project.adr_folder);
    named.extend(project.packages.into_iter().flatten().filter_map(|one| one.adr_folder));
    named.iter().filter_map(|typed| folder(typed)).collect()
}

/// The named and the customary folders, whose records have the first claim on an id.
pub(super) fn established(files: &[SourceFile], setting: &[String]) -> Vec<RepoPath> {
    let read =
        |name: &str| Some(files.iter().find(|file| file.path.as_str() == name)?.bytes.clone());
    named(setting, read).into_iter().chain(customary()).chain(MIXED.map(RepoPath::new)).collect()
}

/// Which of a folder's numbered pages are records, whatever they hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trust {
    /// All, in subfolders too. Pages without a number may be records as well.
    Home,
    /// Those with `ADR` in their name, in subfolders too.
    Mixed,
    /// All that lie in it.
    Proposals,
    /// Those with `ADR` in their name that lie in it.
    Labelled,
}

/// The records, and the configuration that names their folders. A file or link that cannot be
/// read is among them, so that the caller names it and the rest still counts.
pub(super) fn find(search: &Search<'_>) -> Result<Vec<RepoPath>> {
    let tree = search.tree;
    let mut found: Vec<_> = [ADR_DIR, LOG4BRAINS].map(RepoPath::new).into();
    found.retain(|file| tree.exists(file));
    let read =
        |name: &str| tree.read(found.iter().find(|file| file.as_str() == name)?).ok().flatten();
    let homes = named(&search.settings.adr_folders, read).into_iter().chain(customary());
    let mut folders: BTreeSet<_> = homes.map(|home| (Trust::Home, home)).collect();
    folders.extend(MIXED.map(|folder| (Trust::Mixed, RepoPath::new(folder))));
    let mut by_folder = BTreeMap::new();
    for path in search.landmarks {
        by_folder.extend(Name::of(path).map(|name| (name.folder(path), name.is_folder)));
    }
    for (folder, has_folder_each) in by_folder {
        let place = Place::of(&folder);
        folders.insert(match place.kind {
            Kind::Home => (Trust::Home, place.collection),
            // Listing those folders would be listing a part of the code.
            _ if has_folder_each => continue,
            Kind::Proposals { .. } => (Trust::Proposals, folder),
            Kind::Elsewhere => (Trust::Labelled, folder),
        });
    }

    let (mut pages, mut listed) = (BTreeMap::new(), Vec::<RepoPath>::new());
    for (trust, folder) in folders {
        let is_listed = |home: &RepoPath| folder.is_within(home.as_str());
        if trust != Trust::Home && listed.iter().any(is_listed) || !tree.exists(&folder) {
            continue;
        }
        // Records at the root do not make every numbered page below it one.
        let is_deep = trust <= Trust::Mixed && !folder.as_str().is_empty();
        let files = match if is_deep { tree.list(&folder) } else { tree.files_in(&folder) } {
            Err(Error::UnsafeLink(link)) => {
                found.push(link);
                continue;
            }
            files => files?,
        };
        for file in files {
            if !place::is_aside(&file.parent().as_str()[folder.as_str().len()..]) {
                pages.entry(file).or_insert(trust);
            }
        }
        listed.extend((is_deep && trust == Trust::Home).then_some(folder));
    }
    for path in
        search.landmarks.iter().filter(|path| !pages.contains_key(*path)).collect::<Vec<_>>()
    {
        pages.insert(path.clone(), Trust::Labelled);
    }
    // Such a page is part of the record beside it.
    let texts: Vec<_> = pages.keys().filter_map(markup::page_beside).collect();
    for page in &texts {
        pages.remove(page);
    }
    found.extend(records_among(&pages, search));
    found.extend(texts);
    // On macOS and Windows `adr` and `ADR` are one.
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.as_str().to_lowercase()));
    found.sort();
    Ok(found)
}

fn records_among(pages: &BTreeMap<RepoPath, Trust>, search: &Search<'_>) -> Vec<RepoPath> {
    let named = pages.iter().filter_map(|(path, trust)| Some((path, Name::of(path)?, *trust)));
    let mut named: Vec<_> = named.collect();
    // `01-web/README.md` is an index if numbered pages lie beside it. Otherwise it is a record,
    // and what lies beside it belongs to it.
    let numbered = named.iter().filter(|(_, name, _)| name.is_numbered && !name.is_folder);
    let topics: HashSet<_> = numbered.map(|(path, ..)| path.parent()).collect();
    named.retain(|(path, name, _)| {
        !name.is_folder || !name.slug.is_empty() && !topics.contains(&path.parent())
    });
    let mut folders = HashSet::new();
    named.retain(|(path, name, _)| {
        !(name.is_folder && name.is_numbered) || folders.insert(path.parent())
    });
    let stems: HashSet<_> =
        named.iter().map(|(path, name, _)| (path.parent(), name.stem)).collect();

    let is_record = |(path, name, trust): &&(&RepoPath, Name<'_>, Trust)| {
        let folder = name.folder(path);
        let is_translation =
            name.stem.rsplit_once(['.', '-', '_']).is_some_and(|(stem, language)| {
                is_listed(LANGUAGES, &language.to_lowercase())
                    && stems.contains(&(path.parent(), stem))
            });
        if is_translation || folder.and_parents().any(|above| folders.contains(&above)) {
            return false;
        }
        let evidence = match trust {
            _ if search.landmarks.binary_search(path).is_ok() => return true,
            Trust::Home | Trust::Proposals if name.is_numbered => return true,
            Trust::Home => Evidence::AnySign,
            _ if name.is_labelled_adr() && *trust == Trust::Mixed => return true,
            Trust::Labelled if name.is_labelled_adr() => Evidence::AnySign,
            Trust::Labelled if name.number.is_some() && name.label.is_empty() => Evidence::Strong,
            _ => return false,
        };
        let bytes = search.tree.read(path).ok().flatten();
        bytes.is_some_and(|bytes| shows(evidence, path, *name, &bytes))
    };
    named.iter().filter(is_record).map(|(path, ..)| (*path).clone()).collect()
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
