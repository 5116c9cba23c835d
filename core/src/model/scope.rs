//! The files that a record governs.

use std::borrow::Cow;
use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::RepoPath;
use super::glob::{self, Glob};

/// Files, folders and globs, from the repository root. An entry that starts with `!` excludes,
/// and one such as `cart.py#Cart.total` takes in only that symbol. In JSON, a list of strings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope(Vec<ScopeEntry>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct ScopeEntry {
    text: String,
    excludes: bool,
    /// Where the path ends: at the `#` of a symbol, or with the text.
    path_length: usize,
    /// This many leading bytes name a real path, so their brackets are no character class.
    literal_length: usize,
    #[serde(skip)]
    glob: OnceLock<Box<Glob>>,
}

impl PartialEq for ScopeEntry {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.excludes) == (&other.text, other.excludes)
    }
}

impl ScopeEntry {
    fn new(mut text: String, excludes: bool) -> Self {
        let has_extension =
            |file: &str| file.rsplit('/').next().is_some_and(|name| name.contains('.'));
        let mut path_length = text.len();
        if let Some((file, symbol)) = Scope::split_symbol(&text)
            && !excludes
            && has_extension(file)
        {
            path_length = file.len();
            text = format!("{file}#{}", symbol.replace("::", "."));
        }
        Self { text, excludes, path_length, literal_length: 0, glob: OnceLock::new() }
    }

    fn written(text: String) -> Self {
        match text.strip_prefix('!').filter(|excluded| !excluded.is_empty()) {
            Some(excluded) => Self::new(excluded.to_owned(), true),
            None => Self::new(text, false),
        }
    }

    fn path(&self) -> &str {
        self.text[..self.path_length].trim_start_matches("./")
    }

    fn symbol(&self) -> Option<&str> {
        self.text.get(self.path_length + 1..)
    }

    /// The text without the `./` and the closing `/` that people type.
    fn pattern(&self) -> &str {
        let pattern = self.path().trim_end_matches('/');
        if pattern == "." { "" } else { pattern }
    }

    /// The names ahead of the first wildcard, and the glob that is left, with any closing `/`.
    fn split(&self) -> (&str, &str) {
        let pattern = self.pattern();
        let Some(wildcard) = glob::first_wildcard(&pattern[self.literal_length..]) else {
            return (pattern, "");
        };
        let fixed = &pattern[..self.literal_length + wildcard];
        let whole = self.path();
        fixed.rfind('/').map_or(("", whole), |slash| (&whole[..slash], &whole[slash + 1..]))
    }

    /// How closely the entry fits `path`, if at all. A larger number is more specific.
    fn fit(&self, path: &RepoPath) -> Option<usize> {
        let depth = |folder: &str| folder.split('/').filter(|name| !name.is_empty()).count();
        let pattern = self.pattern();
        if path.as_str() == pattern {
            return Some(usize::MAX);
        }
        if path.is_within(pattern) {
            return Some(depth(pattern) * 2 + 1);
        }
        let (folder, wildcards) = self.split();
        if wildcards.is_empty() || !path.is_within(folder) {
            return None;
        }
        let below = path.as_str()[folder.len()..].trim_start_matches('/');
        let glob = self.glob.get_or_init(|| Box::new(Glob::new(wildcards)));
        glob.matches(below).then(|| depth(folder) * 2)
    }
}

impl Scope {
    /// The most entries that a scope may have.
    pub const MAX_ENTRIES: usize = 10_000;
    /// The most bytes that one entry may have.
    pub const MAX_ENTRY_BYTES: usize = 4096;

    /// A scope of these entries. Blank ones are dropped.
    pub fn new<S: Into<String>>(entries: impl IntoIterator<Item = S>) -> Self {
        let texts = entries.into_iter().map(Into::into).filter(|text| !text.trim().is_empty());
        Self(texts.map(ScopeEntry::written).collect())
    }

    /// Takes the files that match `entries` out of the scope.
    pub fn excluding<S: Into<String>>(mut self, entries: impl IntoIterator<Item = S>) -> Self {
        let texts = entries.into_iter().map(Into::into).filter(|text| !text.trim().is_empty());
        self.0.extend(texts.map(|text| ScopeEntry::new(text, true)));
        self
    }

    /// The scope of all that any of `scopes` takes in. An exclusion stays unless another of them
    /// has files there.
    pub fn union(scopes: &[&Self]) -> Self {
        let is_wanted = |entry: &ScopeEntry| {
            let root = RepoPath::new(entry.split().0);
            let overrules = |other: &Self| {
                !other.0.contains(entry)
                    && other.roots().any(|own| {
                        root.is_within(own) || RepoPath::new(own).is_within(root.as_str())
                    })
            };
            !entry.excludes || !scopes.iter().copied().any(overrules)
        };
        let mut seen = std::collections::HashSet::new();
        let all = scopes.iter().flat_map(|scope| &scope.0);
        Self(
            all.filter(|entry| seen.insert((&entry.text, entry.excludes)) && is_wanted(entry))
                .cloned()
                .collect(),
        )
    }

    /// What stands before and after the `#` of `entry`, if the latter is spelt as a symbol is.
    /// That may be `Cart::total`, or `login()`, which loses its parentheses.
    pub fn split_symbol(entry: &str) -> Option<(&str, &str)> {
        let name_start = entry.rfind('/').map_or(0, |slash| slash + 1);
        let (file, symbol) = entry.split_at(name_start + entry[name_start..].find('#')?);
        let is_name = |level: &str| {
            level.starts_with(|c: char| !c.is_ascii_digit())
                && level.chars().all(|c| c.is_alphanumeric() || "_$*#?!=~-".contains(c))
        };
        let symbol = symbol[1..].strip_suffix("()").unwrap_or(&symbol[1..]);
        symbol.split("::").flat_map(|part| part.split('.')).all(is_name).then_some((file, symbol))
    }

    /// The symbols of `path` that `scopes` take in, if they take in some of it and not all.
    pub fn symbols_in<'a>(
        scopes: impl IntoIterator<Item = &'a Self> + Clone,
        path: &RepoPath,
    ) -> Option<Vec<&'a str>> {
        scopes.clone().into_iter().flat_map(|scope| &scope.0).find_map(ScopeEntry::symbol)?;
        let entries =
            scopes.into_iter().filter(|scope| scope.covers(path)).flat_map(|scope| &scope.0);
        let fitting = entries.filter(|entry| !entry.excludes && entry.fit(path).is_some());
        let mut symbols: Vec<_> = fitting.map(ScopeEntry::symbol).collect::<Option<_>>()?;
        symbols.sort_unstable();
        symbols.dedup();
        (!symbols.is_empty()).then_some(symbols)
    }

    /// Whether it takes in, of `path`, all that `other` does of `theirs`. Both must cover them.
    pub(crate) fn has_symbols_of(&self, path: &RepoPath, other: &Self, theirs: &RepoPath) -> bool {
        let Some(own) = Self::symbols_in([self], path) else { return true };
        let is_own = |name: &&str| own.iter().any(|symbol| forewarn_syntax::names(symbol, name));
        Self::symbols_in([other], theirs).is_some_and(|names| names.iter().all(is_own))
    }

    /// The entries that name a symbol, each as its files and that symbol.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|entry| Some((&entry.text[..entry.path_length], entry.symbol()?)))
    }

    /// Splits a comma-separated list, leaving the commas of `{a,b}` alone.
    pub fn split_list(list: &str) -> impl Iterator<Item = &str> {
        glob::split_outside_braces(list).into_iter().map(str::trim).filter(|part| !part.is_empty())
    }

    /// The entry that covers one existing path and no other, although its name has wildcards.
    pub fn entry_for(path: &str) -> String {
        if path.starts_with('!') {
            return Self::entry_for(&format!("./{path}"));
        }
        // These stay as they are for trailstone; see `resolve_brackets`.
        if !Self::is_glob(&path.replace(['[', '{'], "_")) {
            return path.to_owned();
        }
        let escaped = |c: char| if "*?[{}(".contains(c) { format!("[{c}]") } else { c.into() };
        path.chars().map(escaped).collect()
    }

    /// The path that `entry` is the [`entry_for`](Self::entry_for), if any.
    pub(crate) fn path_of(entry: &str) -> Option<RepoPath> {
        let unescaped = |path: String, c| path.replace(&format!("[{c}]"), &String::from(c));
        let path = entry.trim_start_matches("./");
        let paths = ["*?{}([".chars().fold(path.to_owned(), unescaped), path.to_owned()];
        paths.into_iter().find(|path| Self::entry_for(path) == entry).map(RepoPath::new)
    }

    /// Every pattern that the braces of `entry` spell, in order. `None` past the limit.
    pub fn without_braces(entry: &str) -> Option<Vec<String>> {
        Some(glob::expand_braces(entry)?.into_iter().rev().collect())
    }

    /// Whether `entry` has wildcards.
    pub fn is_glob(entry: &str) -> bool {
        glob::first_wildcard(entry).is_some()
    }

    /// Why `entry` is past a limit or no valid glob, if it is.
    pub fn fault_in(entry: &str) -> Option<String> {
        if entry.len() > Self::MAX_ENTRY_BYTES {
            return Some(format!("it is longer than {} bytes", Self::MAX_ENTRY_BYTES));
        }
        glob::fault_in(entry)
    }

    /// Whether it has no entry that takes files in.
    pub fn is_empty(&self) -> bool {
        self.entries().next().is_none()
    }

    /// The entries that take files in, as they were written.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|entry| !entry.excludes).map(|entry| entry.text.as_str())
    }

    /// The entries that take files out, each with its `!`.
    pub fn exclusions(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|entry| entry.excludes).map(|entry| format!("!{}", entry.text))
    }

    /// Each entry that takes files in, as a scope of its own.
    pub fn parts(&self) -> impl Iterator<Item = Self> {
        self.0.iter().filter(|entry| !entry.excludes).map(|entry| Self(vec![entry.clone()]))
    }

    /// Whether `path` is in the scope.
    pub fn covers(&self, path: &RepoPath) -> bool {
        self.specificity(path).is_some()
    }

    /// How closely the best entry fits `path`: an exact path most, then the deepest directory.
    pub fn specificity(&self, path: &RepoPath) -> Option<usize> {
        let fits = |excludes| {
            let entries = self.0.iter().filter(move |entry| entry.excludes == excludes);
            entries.filter_map(|entry| entry.fit(path))
        };
        fits(false).max().filter(|_| fits(true).next().is_none())
    }

    /// Paths that everything in the scope lies within, so that a search can start there.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|entry| !entry.excludes).map(|entry| entry.split().0)
    }

    /// The names and the bytes that matching each of its globs takes.
    pub(crate) fn glob_sizes(&self) -> impl Iterator<Item = (usize, usize)> {
        let globs = self.0.iter().map(|entry| entry.split().1).filter(|glob| !glob.is_empty());
        globs.map(glob::size_of)
    }

    /// Keeps the entries for which `keep(text, root)` holds; see [`roots`](Self::roots).
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&str, &str) -> bool) {
        self.0.retain(|entry| keep(&entry.text, entry.split().0));
    }

    /// Each entry, for a matcher elsewhere: whether it excludes, the literal path that it starts
    /// with, and the glob below that path.
    pub fn patterns(&self) -> impl Iterator<Item = (bool, &str, &str)> {
        self.0.iter().map(|entry| (entry.excludes, entry.split().0, entry.split().1))
    }

    /// Makes brackets, or a `#`, literal where they name a path that `exists`, as in `app/[id]/**`.
    pub fn resolve_brackets(&mut self, mut exists: impl FnMut(&RepoPath) -> bool) {
        for entry in self.0.iter_mut().filter(|entry| entry.text.contains(['[', '{', '#'])) {
            if entry.symbol().is_some()
                && exists(&RepoPath::new(entry.text.trim_start_matches("./")))
            {
                entry.path_length = entry.text.len();
            }
            let pattern = entry.pattern();
            let ends = pattern.match_indices('/').map(|(end, _)| end).chain([pattern.len()]);
            let names_a_path = |&end: &usize| {
                let start = &pattern[..end];
                !start.contains(['*', '?'])
                    && (!Self::is_glob(start) || exists(&RepoPath::new(start)))
            };
            entry.literal_length = ends.take_while(names_a_path).last().unwrap_or(0);
            entry.glob = OnceLock::new();
        }
    }

    /// Every entry, as [`new`](Self::new) takes it.
    pub fn shown(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .map(|entry| format!("{}{}", if entry.excludes { "!" } else { "" }, entry.text))
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.shown().collect::<Vec<_>>().join(", "))
    }
}

impl Serialize for Scope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_seq(self.shown())
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Scope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Vec::deserialize(deserializer).map(Self);
        }
        Vec::<String>::deserialize(deserializer).map(Self::new)
    }
}

impl JsonSchema for Scope {
    fn schema_name() -> Cow<'static, str> {
        "Scope".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<String>::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Decision, Source};

    fn covered<'a>(entry: &str, paths: &[&'a str]) -> Vec<&'a str> {
        let scope = Scope::new([entry]);
        paths.iter().copied().filter(|path| scope.covers(&RepoPath::new(*path))).collect()
    }

    #[test]
    fn a_glob_that_ends_in_a_slash_means_those_folders() {
        let paths @ [readme, manifest, code, hidden, _, top] =
            ["p/README", "p/api/a.json", "p/api/src/x/a.ts", "p/api/src/.env", "p/.git/a", "src/a"];
        assert_eq!(covered("p/*/", &paths), [manifest, code, hidden]);
        assert_eq!(covered("./p/*/src/", &paths), [code, hidden]);
        assert_eq!(covered("**/src/", &paths), [code, hidden, top]);
        assert_eq!(covered("{p/api,src}/", &paths), [manifest, code, hidden, top]);
        assert_eq!(covered("{p/README,src/}", &paths), [readme, top]);
        assert_eq!(covered("p/api/**/", &paths), [manifest, code, hidden]);
        assert_eq!(covered("p/READ*/", &paths), [""; 0]);
    }

    #[test]
    fn the_entry_for_an_odd_name_covers_that_name_alone() {
        let odd = ["x[1]*.ts", "{a,b}*.ts", "+(a|b).ts", "d?r/[id]/a", "é*}", ".h*", "a* "];
        let plain = ["x1.ts", "x1*.ts", "a.ts", "a*.ts", "dir/i/a", "d?r/i/a", ".ha"];
        for name in odd {
            assert_eq!(covered(&Scope::entry_for(name), &[odd, plain].concat()), [name]);
        }
    }

    #[test]
    fn a_decision_reads_its_own_json() {
        let scope = Scope::new(["src/", "*.{ts,tsx}"]).excluding(["src/old/"]);
        let decision = Decision { scope, ..Decision::new(Source::Ledger, "d_1", "A rule") };
        let json = serde_json::to_string(&decision).unwrap();
        assert_eq!(serde_json::from_str::<Decision>(&json).unwrap(), decision);
    }
}
