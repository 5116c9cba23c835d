//! The manual's commands run, and its links lead somewhere.

use std::fs;

use super::{files, in_project};
use crate::support::TestRepo;

/// The bodies of a page's fenced blocks in `language`.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(in_project(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

/// A project with the files that the manual speaks of.
fn project() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("src/auth/login.ts", "login(issueJwt())\n");
    repo.write("src/auth/session.ts", "session(jwt)\n");
    repo.commit_all("Start");
    fs::create_dir(repo.home.join(".claude")).unwrap();
    repo
}

fn without_ids(text: &str) -> String {
    let is_id = |word: &str| {
        word.len() == 10
            && word[1..].starts_with('_')
            && word[2..].bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let words =
        text.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_').map(|piece| {
            let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
            if is_id(word) { piece.replace(word, "ID") } else { piece.to_owned() }
        });
    words.collect()
}

#[test]
fn the_readmes_commands_run() {
    let repo = project();
    let script = blocks("README.md", "sh").concat();
    // `.ci/run` runs cargo's own.
    let commands = script
        .lines()
        .flat_map(|line| line.split(" && "))
        .filter(|command| command.starts_with("forewarn "));
    let runs: Vec<_> = commands.map(|command| repo.run("sh", ["-c", command], b"")).collect();
    let (stale, others) = runs.split_last().unwrap();
    assert!(others.len() >= 4 && others.iter().all(|run| run.status == 0));
    assert!(stale.status == 1 && stale.stdout.contains("src/auth/login.ts"), "{stale}");
}

/// Each `$` line of the guide is run, and must print the lines shown under it, if any are.
#[test]
fn the_guide_shows_what_its_commands_print() {
    let repo = project();
    let transcript = format!("\n{}", blocks("docs/getting-started.md", "console").concat());
    let steps: Vec<_> = transcript.split("\n$ ").skip(1).collect();
    assert!(steps.len() > 8);
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let run = repo.run("sh", ["-c", command], b"");
        if shown.trim().is_empty() {
            run.exits(0);
        } else {
            assert_eq!(without_ids(run.stdout.trim()), without_ids(shown.trim()), "$ {command}");
        }
    }
}

#[test]
fn every_link_between_pages_leads_to_a_file() {
    let pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "SECURITY.md", "docs"];
    for (page, text) in pages.into_iter().flat_map(|page| files(&in_project(page), "md")) {
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let is_there = link.contains("://") || page.with_file_name(link).exists();
            assert!(is_there, "{} links to {link}", page.display());
        }
    }
}
