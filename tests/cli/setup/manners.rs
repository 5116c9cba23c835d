//! Completions, man pages and the version.

use super::generated::help_pages;
use super::project;
use crate::support::TestRepo;

/// What bash offers for the last word of `line`, through the script that we print.
fn offered(repo: &TestRepo, line: &str) -> Vec<String> {
    let script = r#"source <(forewarn completions bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _clap_complete_forewarn forewarn "${!#}"; printf '%s\n' "${COMPREPLY[@]}""#;
    let run = repo.run("bash", ["-c", script, "bash"].into_iter().chain(line.split(' ')), b"");
    run.exits(0).stdout.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_hosts_and_the_ids_that_fit() {
    let repo = TestRepo::new();
    repo.commit("a.rs", "a\n");
    let old = repo.decide("Use a", "a.rs");
    let new = repo.reverse(&old, "Use b");
    let proposal = repo.record(&["decide", "Use c", "--proposed"]);
    let ledger = ".trailstone/decisions.yml";
    repo.write(ledger, repo.read(ledger) + "- id: d_$(false)\n  decision: Odd\n  at: 2026-01-01\n");

    assert_eq!(offered(&repo, "forewarn unin"), ["uninstall"]);
    assert_eq!(offered(&repo, "forewarn install cod"), ["codex"]);
    assert_eq!(offered(&repo, "forewarn reverse d_"), [&*new]);
    assert_eq!(offered(&repo, "forewarn ratify d_"), [&*proposal]);
    assert_eq!(offered(&repo, "forewarn show d_"), [&*old, &*new, &*proposal]);
    let outside = repo.at(&repo.home);
    assert_eq!(offered(&outside, "forewarn show d_"), [""; 0]);
    assert_eq!(offered(&outside, "forewarn -C ../repo reverse d_"), [&*new]);
}

#[test]
fn every_command_has_a_man_page() {
    let repo = project();
    repo.forewarn(["man", "--out", "man"]).exits(0);
    for (words, _) in help_pages() {
        assert!(repo.read(&format!("man/{}.1", words.join("-"))).contains(".SH SYNOPSIS"));
    }
    assert_eq!(
        repo.forewarn(["man", "install"]).exits(0).stdout,
        repo.read("man/forewarn-install.1")
    );
    assert!(repo.forewarn(["man", "instal"]).exits(2).stderr.contains("no command `instal`"));
}

#[test]
fn every_top_level_command_has_an_example() {
    let pages = help_pages().into_iter();
    let lacking = pages.filter(|(words, help)| words.len() <= 2 && !help.contains("Example"));
    assert_eq!(lacking.map(|(words, _)| words.join(" ")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_version_is_a_bare_number_anywhere() {
    let repo = TestRepo::new();
    let run = repo.at(&repo.home).forewarn(["version"]).exits(0);
    assert_eq!(run.stdout.trim(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_file_in_the_place_of_a_hosts_folder_is_named_and_is_no_sign_of_the_host() {
    let repo = super::project();
    repo.commit(".codex", "");
    repo.write(".claude/settings.json", "{}");
    let run = repo.forewarn(["install", "codex", "--no-guard", "--no-rules"]).exits(2);
    assert!(run.stderr.contains(".codex is a file, where a folder is needed"), "{run}");
    assert!(!run.stdout.contains("Codex"), "{run}");
    assert_eq!(
        repo.forewarn(["install", "--json"]).exits(0).json()["hosts"].to_string(),
        r#"["claude-code"]"#
    );
}

#[test]
fn doctor_names_the_rule_by_which_git_ignores_the_ledger_or_its_new_files() {
    let repo = super::without_hosts();
    repo.commit(".gitignore", "/target\n.trailstone\n");
    let ignored = || {
        let findings = repo.forewarn(["doctor", "--json"]).json()["findings"].take();
        let is_ignored = |one: &&serde_json::Value| {
            one["health"] == "dead" && one["fix"].as_str().unwrap().contains(".gitignore:2")
        };
        let found = findings.as_array().unwrap().iter().find(is_ignored);
        found.map(|one| one["message"].as_str().unwrap().to_owned())
    };
    repo.write(".trailstone/decisions.yml", "# Decisions\n");
    assert_eq!(ignored().unwrap(), "git ignores .trailstone/decisions.yml, so no clone gets it");
    repo.git(["add", "--force", ".trailstone"]);
    assert_eq!(ignored(), None);
    repo.write(".trailstone/decisions.d/one.yml", "");
    assert!(ignored().unwrap().contains("decisions.d/one.yml"));
}
