//! Flags that need the command line or another format. The rule is tested in `core/tests`.

mod scopes;

use forewarn_core::ledger::PATH as LEDGER;

use crate::support::TestRepo;

const LOGIN: &str = "src/auth/login.ts";
const SESSION: &str = "src/auth/session.ts";
const BOTH: [&str; 2] = [LOGIN, SESSION];

/// Two committed files under a committed decision. Returns the decision's id too.
fn governed() -> (TestRepo, String) {
    let repo = TestRepo::new();
    let jwt = govern(&repo);
    (repo, jwt)
}

fn govern(repo: &TestRepo) -> String {
    repo.write(LOGIN, "login(jwt)\n");
    repo.write(SESSION, "session(jwt)\n");
    repo.write("README.md", "An API\n");
    repo.commit_all("Start");
    repo.forewarn(["init"]).exits(0);
    let jwt = repo.decide("Sessions use JWT", "src/auth/");
    repo.commit_all("Decide");
    jwt
}

/// Reverses the decision and commits that. Returns the reversal's id.
fn reverse_and_commit(repo: &TestRepo, id: &str) -> String {
    let cookies = repo.reverse(id, "Sessions use cookies");
    repo.commit_all("Reverse");
    cookies
}

#[test]
fn an_adr_that_is_filed_away_does_not_date_its_reversal_anew() {
    let (repo, _) = governed();
    repo.commit("docs/adr/0001-jwt.md", "---\nscope: [src/auth/]\n---\n# JWT\n");
    repo.commit("docs/adr/0002-cookies.md", "---\nsupersedes: [\"0001\"]\n---\n# Cookies\n");
    repo.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    assert_eq!(repo.flagged(), [SESSION]);
    repo.git(["mv", "docs/adr", "docs/decisions"]);
    repo.commit_all("Rename the folder");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn commits_in_the_second_before_an_adr_or_a_trailer_reverses_did_not_know() {
    let instant = "2026-06-01T00:00:00Z";
    let trailers = |slug| format!("Rule {slug}\n\nDecision: {slug}\nScope: src/auth/");
    for is_adr in [true, false] {
        let repo = TestRepo::new()
            .with_var("GIT_AUTHOR_DATE", instant)
            .with_var("GIT_COMMITTER_DATE", instant);
        let record = |path, text, message: &str| {
            repo.commit_saying(
                if is_adr { path } else { "notes" },
                text,
                if is_adr { "Decide" } else { message },
            )
        };
        for path in [LOGIN, SESSION, "src/auth/leaves.ts"] {
            repo.commit(path, path);
        }
        record("docs/adr/0001-jwt.md", "---\nscope: [src/auth/]\n---\n# JWT\n", &trailers("jwt"));
        repo.git(["mv", "src/auth/leaves.ts", "left.ts"]);
        repo.commit_all("Move");
        let reversal = format!("{}\nSupersedes: jwt", trailers("cookies"));
        record("docs/adr/0002-cookies.md", "---\nsupersedes: [1]\n---\n# Cookies\n", &reversal);
        assert_eq!(repo.flagged(), BOTH);
        repo.commit(LOGIN, "login(cookie)\n");
        assert_eq!(repo.flagged(), [SESSION]);
    }
}

#[cfg(unix)]
#[test]
fn adrs_behind_a_link_are_found_in_commits_too() {
    let (repo, _) = governed();
    repo.write("records/0001-jwt.md", "---\nscope: [src/auth/]\n---\n# JWT\n");
    repo.write("records/0002-cookies.md", "---\nsupersedes: [1]\n---\n# Cookies\n");
    std::os::unix::fs::symlink("records", repo.root.join("adr")).unwrap();
    repo.commit_all("Reverse");
    repo.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_flagged_submodule_can_be_explained() {
    let (repo, jwt) = governed();
    let library = TestRepo::new();
    library.commit("lib.rs", "fn one() {}\n");
    repo.git(["submodule", "--quiet", "add", library.root.to_str().unwrap(), "src/auth/lib"]);
    repo.commit_all("Add a library");
    reverse_and_commit(&repo, &jwt);
    assert_eq!(repo.forewarn(["why", "src/auth/lib", "--json"]).json()["verdict"], "flagged");
}

#[cfg(unix)]
#[test]
fn validating_a_file_whose_name_is_a_glob_settles_no_other() {
    let (repo, jwt) = governed();
    repo.commit("src/auth/*", "odd\n");
    let cookies = reverse_and_commit(&repo, &jwt);
    repo.forewarn(["validate", &cookies, "src/auth/*"]).exits(0);
    assert_eq!(repo.flagged(), BOTH);
}

#[cfg(unix)]
#[test]
fn a_ledger_that_links_out_of_the_repository_is_not_read_or_written() {
    let (repo, _) = governed();
    let outside = repo.sibling("outside.yml");
    std::fs::rename(repo.root.join(LEDGER), &outside).unwrap();
    std::os::unix::fs::symlink(&outside, repo.root.join(LEDGER)).unwrap();
    let before = std::fs::read(&outside).unwrap();
    assert!(repo.forewarn(["list"]).exits(2).stderr.contains("leads out of the repository"));
    repo.forewarn(["decide", "Anything"]).exits(2);
    assert_eq!(std::fs::read(&outside).unwrap(), before);
}

#[test]
fn a_fix_on_top_of_an_adr_stays_one_after_a_restack_and_in_a_fresh_clone() {
    let (repo, _) = governed();
    repo.commit("docs/adr/0001-jwt.md", "---\nscope: [src/auth/]\n---\n# JWT\n");
    let child = repo.worktree("child");
    let adr = child.commit("docs/adr/0002-cookies.md", "---\nsupersedes: [1]\n---\n# Cookies\n");
    child.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    repo.git(["update-ref", "refs/pull/1/head", &adr]);
    repo.git(["merge", "--quiet", "--squash", &adr]);
    repo.commit_all("Use cookies (#1)");
    child.git(["rebase", "--quiet", "--onto", "main", &adr]);
    assert_eq!(child.flagged(), [SESSION]);
    let job = repo.cloned("job", &["--branch", "child"]).with_var("FOREWARN_FETCH", "1");
    assert_eq!(job.flagged(), [SESSION]);
}

#[test]
fn why_says_what_it_assumed_of_a_squash() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.commit_saying(LOGIN, "login(jwt, refresh)\n", "Refresh tokens (#5)");
    let why = repo.forewarn(["why", LOGIN]).exits(0).stdout;
    assert!(
        why.contains("assumed") && why.contains("request 5") && !why.contains("It knew"),
        "{why}"
    );
}
