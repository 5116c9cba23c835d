//! What the page holds, and where it is written.

use std::io::{BufRead, BufReader, Lines};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};

use super::{FLOATS, bet, resolve, say};
use crate::support::{TestRepo, assert_says};

/// The exported page, without its style and script.
fn exported(repo: &TestRepo) -> String {
    let page = repo.forewarn(["page", "--out", "-"]).exits(0).stdout;
    page[page.find("<body").unwrap()..page.find("<script").unwrap()].to_owned()
}

/// A running `page watch`.
pub struct Watch {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Watch {
    pub fn start(repo: &TestRepo) -> Self {
        let mut command = repo.command("forewarn");
        command.args(["page", "watch", "--no-open"]).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    /// Waits for the next build.
    pub fn built(&mut self) -> PathBuf {
        self.output.next().unwrap().unwrap().strip_prefix("Wrote ").unwrap().into()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

#[test]
fn private_decisions_stay_out_of_an_exported_page() {
    let repo = TestRepo::new();
    repo.commit("src/a.rs", "");
    repo.forewarn(["init"]).exits(0);
    let public = repo.decide("Everyone may know", "src/");
    repo.record(&["reverse", &public, "Only I know", "--private"]);

    repo.forewarn(["trail", "--out", "page.html"]).exits(0);
    let page = repo.read("page.html");
    assert!(page.contains("Everyone may know") && !page.contains("Only I know"));
    let own = repo.forewarn(["trail", "--json"]).exits(0).json();
    assert!(repo.read(own["file"].as_str().unwrap()).contains("Only I know"));
}

#[test]
fn untracked_files_and_uncommitted_lines_stay_out_of_an_exported_page() {
    let repo = TestRepo::new();
    repo.commit("AGENTS.md", "For the team\n");
    repo.commit("src/a.rs", "moment(shared)\n");
    repo.record(&["decide", "No moment", "--scope", "src/", "--forbid", "moment"]);
    repo.write("src/AGENTS.md", "For myself\n");
    repo.write("src/a.rs", "key(myself)\nmoment(shared)\n");
    repo.write("src/scratch.rs", "moment(myself)\n");
    let page = repo.forewarn(["page", "--out", "-"]).exits(0).stdout;
    assert_says(&page, &["For the team", "moment(shared)"]);
    assert!(!page.contains("myself") && !page.contains("scratch.rs"));
}

#[test]
fn a_proposal_to_retire_or_reword_a_rule_is_not_shown_as_that_rule() {
    let repo = TestRepo::new();
    let id = repo.decide("Be strict", "src/");
    repo.forewarn(["retire", &id, "--proposed"]).exits(0);
    repo.forewarn(["amend", &id, "Be exact", "--proposed"]).exits(0);
    let page = exported(&repo);
    let (awaiting, graph) = page.split_once("Decision graph").unwrap();
    assert_says(awaiting, &["Retire: Be strict", "Reword as: Be exact", "applies to"]);
    assert_eq!(graph.matches("a proposal would change it").count(), 2);
}

#[test]
fn watch_rebuilds_when_a_rule_file_is_edited() {
    let repo = TestRepo::new();
    repo.commit("AGENTS.md", "Before\n");
    let mut watch = Watch::start(&repo);
    watch.built();
    repo.write("AGENTS.md", "Edited since\n");
    assert_says(&std::fs::read_to_string(watch.built()).unwrap(), &["Edited since"]);
}

#[test]
fn a_hypothesis_is_stuck_by_its_age_once_three_are_resolved() {
    let repo = TestRepo::new();
    let on = |day: u32| {
        let date = format!("2026-03-{day:02}T00:00:00Z");
        repo.with_var("GIT_AUTHOR_DATE", &date).with_var("FOREWARN_NOW", &date)
    };
    say(&on(1), "Aim\n\nGoal: Halve the latency");
    for slug in ["slow", "a", "b", "c"] {
        bet(&on(1), slug);
    }
    resolve(&on(2), "a", "confirmed");
    resolve(&on(3), "b", "refuted");
    assert!(!exported(&on(30)).contains("stuck"));

    resolve(&on(6), "c", "abandoned");
    assert!(!exported(&on(7)).contains("stuck"));
    let page = exported(&on(8));
    assert!(page.contains("⚠ stuck") && page.contains("3 of 4 hypotheses resolved"), "{page}");
}

#[test]
fn the_page_of_a_shallow_clone_says_that_it_cannot_tell() {
    let repo = TestRepo::new();
    say(&repo, FLOATS);
    repo.commit("README", "");
    let page = exported(&repo.cloned("shallow", &["--depth=1"]));
    assert!(page.contains("Cannot tell") && !page.contains("No decisions yet"), "{page}");
}

#[test]
fn open_needs_a_page_that_was_built() {
    let repo = TestRepo::new().with_var("BROWSER", "true --new-window");
    repo.forewarn(["trail", "open"]).exits(2);
    let built = repo.forewarn(["trail", "--json"]).exits(0).json();
    assert_eq!(built["opened"], true);

    say(&repo, FLOATS);
    assert_eq!(repo.forewarn(["trail", "open", "--json"]).exits(0).json(), built);
    assert!(!repo.read(built["file"].as_str().unwrap()).contains("float-prices"));
}

#[test]
fn the_page_goes_to_the_users_cache_if_gits_folder_cannot_take_it() {
    let repo = TestRepo::new().with_var("BROWSER", "true");
    repo.write(".git/forewarn", "a file, so that no folder can be made");
    let built = repo.forewarn(["trail", "--json"]).exits(0).json();
    assert!(PathBuf::from(built["file"].as_str().unwrap()).starts_with(repo.home.join(".cache")));
    assert_eq!(repo.forewarn(["trail", "open", "--json"]).json(), built);
}

#[cfg(unix)]
#[test]
fn a_cloned_link_does_not_lead_the_page_out_of_the_repository() {
    let repo = TestRepo::new();
    repo.write("../victim", "mine");
    std::os::unix::fs::symlink("../victim", repo.root.join("page.html")).unwrap();
    std::os::unix::fs::symlink("..", repo.root.join("docs")).unwrap();
    for out in ["page.html", "../repo/page.html", "docs/victim"] {
        repo.forewarn(["trail", "--out", out]).exits(2);
    }
    assert_eq!(repo.read("../victim"), "mine");
}

#[cfg(unix)]
#[test]
fn a_file_behind_standard_output_is_not_replaced() {
    let repo = TestRepo::new();
    repo.write("log", "earlier\n");
    repo.run("sh", ["-c", "forewarn trail --out /dev/stdout >> log"], b"").exits(0);
    assert!(repo.read("log").starts_with("earlier\n<!DOCTYPE html>"));
}

#[test]
fn watch_rebuilds_after_a_commit_and_ends_well_on_an_interrupt() {
    let repo = TestRepo::new();
    let mut watch = Watch::start(&repo);
    let file = watch.built();
    say(&repo, FLOATS);
    watch.built();
    assert!(std::fs::read_to_string(file).unwrap().contains("float-prices"));

    repo.run("sh", ["-c", &format!("kill -INT {}", watch.process.id())], b"").exits(0);
    assert!(watch.process.wait().unwrap().success());
}

/// The page's text, as a reader sees it.
fn reads(repo: &TestRepo) -> String {
    let page = exported(repo);
    page.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect()
}

#[test]
fn flags_rescopes_and_proposals_say_what_changed_and_what_to_do() {
    let repo = TestRepo::new();
    repo.commit("a/x.ts", "");
    repo.commit("b/y.ts", "");
    let old = repo.decide("Use JWT", "a/");
    repo.commit_all("Decide on JWT");
    let wider = repo.record(&["reverse", &old, "--scope", "a/", "b/"]);
    let proposal = repo.record(&["reverse", &wider, "Use cookies", "--proposed"]);
    let lost = repo.decide("Use tabs", "gone/");
    repo.commit_all("Widen");
    repo.commit_saying("a/x.ts", "x", &format!("Sign tokens\n\nHonors: {wider}"));
    repo.write("b/y.ts", "being edited");
    assert_says(
        &reads(&repo),
        &[
            "1 file came under it when its scope changed from a/ to a/, b/b/y.ts",
            &format!("For one that holds: forewarn validate {wider} PATH"),
            "changed only the scope, from a/ to a/, b/",
            "would replace Use JWT",
            &format!("To accept it: forewarn ratify {proposal}"),
            &format!("gone/ matches no fileTo give it files: forewarn reverse {lost} --scope PATH"),
            "records it: Decide on JWT",
            "honors it: Sign tokens",
        ],
    );
    assert!(!exported(&repo).contains("<s>"));
}

#[test]
fn an_adr_has_its_whole_text_its_commits_and_a_link_and_rule_files_are_listed() {
    let repo = TestRepo::new();
    let adr = |body| format!("# 1. Poll\n\n## Status\n\nAccepted\n\n## Decision\n\n{body}\n");
    repo.commit_saying("docs/adr/0001-poll.md", &adr("Poll."), "Add the ADR");
    repo.commit_saying(
        "docs/adr/0001-poll.md",
        &adr("- **often**, see [b](../b.md)"),
        "Say how often",
    );
    repo.commit("web/AGENTS.md", "Use `pnpm`.\n");
    assert_says(
        &reads(&repo),
        &["records it: Add the ADR", "edits it: Say how often", "web/AGENTS.md", "Use pnpm."],
    );
    assert_says(
        &exported(&repo),
        &["<strong>often</strong>", "href=\"./docs/b.md\"", "href=\"./docs/adr/0001-poll.md\""],
    );

    repo.git(["remote", "add", "origin", "https://me:secret@forge.example/team/shop.git"]);
    repo.git(["update-ref", "refs/remotes/origin/main", "HEAD"]);
    let page = repo.forewarn(["page", "--out", "-"]).stdout;
    assert!(page.contains("https://forge.example/team/shop/blob/main/docs/adr/0001-poll.md"));
    assert!(!page.contains("secret") && !page.contains(repo.root.to_str().unwrap()));
}

#[test]
fn a_migration_shows_its_lines_and_its_progress() {
    let repo = TestRepo::new();
    repo.write("src/a.ts", "moment()\nmoment(1)\n");
    repo.commit("src/b.ts", "ok\nmoment(<b>)\n");
    repo.commit_all("Start");
    repo.record(&["decide", "No moment", "--scope", "src/", "--forbid", "moment"]);
    repo.commit_all("Decide");
    repo.commit("src/a.ts", "new Date()\n");
    assert_says(
        &reads(&repo),
        &["1 line left in 1 file", "2  moment(&lt;b&gt;)", "3 lines on 2026-01-01"],
    );
    assert!(exported(&repo).contains("<polyline points=\"0,0 900,0 900,667 1000,667\""));
}

#[test]
fn an_exported_page_names_a_branch_that_a_reversal_hits_only_once_it_is_pushed() {
    let repo = TestRepo::new();
    let old = repo.decide("Use JWT", "src/");
    repo.commit_all("Decide");
    let side = repo.worktree("secret");
    let tip = side.commit("src/login.ts", "jwt");
    repo.reverse(&old, "Use cookies");
    repo.commit_all("Reverse");
    assert!(![exported(&repo), exported(&side)].concat().contains("secret"));
    let own = repo.forewarn(["page", "--json"]).exits(0).json();
    assert!(std::fs::read_to_string(own["file"].as_str().unwrap()).unwrap().contains("secret"));

    repo.git(["update-ref", "refs/remotes/origin/login", &tip]);
    assert_says(
        &reads(&repo),
        &["hits 1origin/loginby Dana", "changes 1 file under Use cookiessrc/login.ts"],
    );
    assert!(!exported(&repo).contains(side.root.to_str().unwrap()));
}
