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

/// Runs each `$` line of a guide. It must print the lines shown under it, where `…` stands for the
/// rest, or else succeed.
#[track_caller]
fn follow(guide: &str, repo: &TestRepo) {
    let transcript = format!("\n{}", blocks(guide, "console").concat()).replace("\\\n", "");
    let steps: Vec<_> = transcript.split("\n$ ").skip(1).collect();
    assert!(steps.len() > 2);
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let run = repo.run("sh", ["-c", command], b"");
        let (printed, shown) = (without_ids(run.stdout.trim()), without_ids(shown.trim()));
        if shown.is_empty() {
            run.exits(0);
        } else if let Some(start) = shown.strip_suffix('…') {
            assert!(printed.starts_with(start), "$ {command}\n{printed}");
        } else {
            assert_eq!(printed, shown, "$ {command}");
        }
    }
}

fn project_with(files: &[(&str, &str)]) -> TestRepo {
    let repo = project();
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.commit_all("Grow");
    repo.forewarn(["install"]).exits(0);
    repo
}

#[test]
fn getting_started_shows_what_its_commands_print() {
    follow("docs/getting-started.md", &project());
}

#[test]
fn the_migration_guide_shows_what_its_commands_print() {
    follow(
        "docs/migration.md",
        &project_with(&[("src/dates.ts", "import moment from \"moment\"\n")]),
    );
}

#[test]
fn the_guide_to_adrs_runs() {
    let repo = project_with(&[
        ("docs/adr/0003-no-https.md", "# 3. No HTTPS\n\nStatus: Accepted\n"),
        ("worker/queue.py", "# see ADR-0003\n"),
    ]);
    follow("docs/existing-records.md", &repo);
    assert!(repo.forewarn(["governing", "worker/new.py"]).stdout.contains("No HTTPS"));
}

#[test]
fn the_guide_to_formats_shows_what_its_commands_print() {
    let files = ["billing/money.rs", "app/mail/send.py", "src/export/csv.rs", "src/thumbs/mod.rs"];
    follow("docs/formats.md", &project_with(&files.map(|path| (path, "\n"))));
}

/// The anchors that a forge gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let prose: String = page.split("```").step_by(2).collect();
    let headings = prose.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    let is_kept = |c: &char| c.is_alphanumeric() || "-_".contains(*c);
    headings
        .map(|(_, title)| title.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect())
        .collect()
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "SECURITY.md", "docs"];
    for (page, text) in pages.into_iter().flat_map(|page| files(&in_project(page), "md")) {
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|one| one == anchor);
            let is_there = target.exists() && (anchor.is_empty() || has_anchor());
            assert!(is_there, "{} links to {link}", page.display());
        }
    }
}
