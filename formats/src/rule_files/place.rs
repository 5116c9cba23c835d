//! Where rule files are kept.

use forewarn_core::RepoPath;
use forewarn_core::format::Tree;

/// A file or a folder of rules, which any folder of a repository may have.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// As hosts name it when they declare what they load.
    pub path: &'static str,
    pub dialect: Dialect,
}

/// How a file says what it applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// It does not, and applies to all of its folder.
    Plain,
    Claude,
    Copilot,
    Cursor,
    Windsurf,
}

/// The first that fits a path is its place.
const PLACES: [(&str, Dialect); 12] = [
    (".claude/rules", Dialect::Claude),
    (".cursor/rules", Dialect::Cursor),
    (".github/instructions", Dialect::Copilot),
    (".windsurf/rules", Dialect::Windsurf),
    (".devin/rules", Dialect::Windsurf),
    ("AGENTS.md", Dialect::Plain),
    (".claude/CLAUDE.md", Dialect::Plain),
    ("CLAUDE.md", Dialect::Plain),
    ("GEMINI.md", Dialect::Plain),
    (".github/copilot-instructions.md", Dialect::Plain),
    (".cursorrules", Dialect::Plain),
    (".windsurfrules", Dialect::Plain),
];

/// What lies in these was written by strangers, and is not the team's.
const VENDORED: [&str; 6] =
    ["node_modules", "site-packages", "third-party", "third_party", "vendor", "vendored"];

impl Dialect {
    fn takes(self, file: &RepoPath) -> bool {
        let ends_with = |end| file.name().ends_with(end);
        match self {
            Self::Plain => true,
            Self::Claude | Self::Windsurf => ends_with(".md"),
            Self::Copilot => ends_with(".instructions.md"),
            Self::Cursor => ends_with(".mdc") || file.name() == "RULE.md",
        }
    }
}

/// If `path` is a rule file, the folder that it speaks for, and its place there.
pub(super) fn locate(path: &RepoPath) -> Option<(RepoPath, Place)> {
    // This is asked of every file in a commit.
    if !["md", "mdc", "rules"].iter().any(|end| path.as_str().ends_with(end)) {
        return None;
    }
    let rooted = format!("/{path}");
    let found = PLACES.into_iter().find_map(|(place, dialect)| {
        let folder = match dialect {
            Dialect::Plain => rooted.strip_suffix(place)?.strip_suffix('/')?,
            _ => rooted.split_once(&format!("/{place}/"))?.0,
        };
        let folder = RepoPath::new(folder.trim_start_matches('/'));
        dialect.takes(path).then_some((folder, Place { path: place, dialect }))
    });
    found.filter(|(folder, _)| !folder.as_str().split('/').any(|name| VENDORED.contains(&name)))
}

/// The rule files that speak for `folder`.
pub(super) fn files_for(tree: &dyn Tree, folder: &RepoPath) -> Vec<RepoPath> {
    let mut files = Vec::new();
    for (place, dialect) in PLACES {
        let Some(path) = folder.join(place).filter(|path| tree.exists(path)) else { continue };
        match dialect {
            Dialect::Plain => files.push(path),
            _ => files.extend(tree.list(&path).unwrap_or_default()),
        }
    }
    files.retain(|file| locate(file).is_some_and(|(its, _)| its == *folder));
    files
}

/// For git, so that it lists little else.
pub(super) fn pathspecs() -> impl Iterator<Item = String> {
    PLACES.into_iter().map(|(place, dialect)| match dialect {
        Dialect::Plain => format!("*{place}"),
        _ => format!("*{place}/*"),
    })
}
