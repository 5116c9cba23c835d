//! Paths in the commands that we suggest, which take them from the current folder.

use forewarn_core::RepoPath;
use forewarn_core::text::shell_word;

/// `entry`, which starts at the repository root, as one shell word for a command run in `here`.
pub fn path_argument(entry: &str, here: &RepoPath) -> String {
    let (sign, entry) = entry.strip_prefix('!').map_or(("", entry), |excluded| ("!", excluded));
    let (mut folder, mut climb) = (here.clone(), String::new());
    while !RepoPath::new(entry).is_within(folder.as_str()) {
        (folder, climb) = (folder.parent(), climb + "../");
    }
    let path = climb + entry[folder.as_str().len()..].trim_start_matches('/');
    let start = if path.is_empty() || path.starts_with('-') { "./" } else { "" };
    shell_word(&format!("{sign}{start}{path}")).into_owned()
}

/// `entries` as a list of such words.
pub fn path_arguments<'a>(entries: impl Iterator<Item = &'a str>, here: &RepoPath) -> String {
    entries.map(|entry| path_argument(entry, here)).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_spelt_from_the_current_folder_and_never_as_an_option() {
        let from = |here, entry| path_argument(entry, &RepoPath::new(here));
        assert_eq!(from("src/auth", "src/db/"), "../db/");
        assert_eq!(from("src/auth", "src/auth/"), "./");
        assert_eq!(from("src", "src-old/*.ts"), "'../src-old/*.ts'");
        assert_eq!(from("", "--all"), "./--all");
    }
}
