use serde_json::Value;

use super::*;
use crate::support::each;

fn subjects(answer: &Value) -> Vec<&str> {
    let commits = answer["commits"].as_array().unwrap().iter();
    commits.map(|one| one["commit"]["subject"].as_str().unwrap()).collect()
}

fn with_a_past() -> (TestRepo, String) {
    let (repo, new) = reversed();
    repo.commit_saying(LOGIN, "cookie\n", &format!("Use cookies\n\nHonors: {new}"));
    repo.commit("README.md", "unrelated\n");
    repo.decide("Unrelated", "README.md");
    repo.forewarn(["validate", &new, SESSION, "--note", "Holds no token"]).exits(0);
    repo.record(&["reverse", &new, "Sessions use passkeys", "--proposed"]);
    (repo, new)
}

#[test]
fn any_decision_of_a_line_gives_the_whole_line_in_order() {
    let (repo, new) = with_a_past();
    let answer = repo.forewarn(["history", &new, "--json"]).exits(0).json();
    assert_eq!(each(&answer["decisions"], "text"), [OLD_RULE, NEW_RULE, "Sessions use passkeys"]);
    assert_eq!(each(&answer["validations"], "note"), ["Holds no token"]);
    assert_eq!(subjects(&answer), ["Start", "Use cookies"]);
    assert_eq!(answer["commits"][1]["honors"][0], new);
    assert_eq!(answer["recorded_in"][&new], repo.git(["rev-parse", "HEAD~2"]));
    assert_eq!(answer["recorded_in"].as_object().unwrap().len(), 2, "the rest is uncommitted");
    assert_eq!(repo.forewarn(["history", "JWT", "--json"]).json(), answer);

    let text = repo.forewarn(["history", &new]).exits(0).stdout;
    let places = [OLD_RULE, "Start", NEW_RULE, "Use cookies", "Holds no token", "passkeys"]
        .map(|part| text.find(part).unwrap());
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn a_path_gives_only_what_bears_on_it() {
    let (repo, _) = with_a_past();
    let of = |path: &str| {
        repo.in_folder("src/auth").forewarn(["history", path, "--json"]).exits(0).json()
    };
    assert_eq!(each(&of("login.ts")["validations"], "id").len(), 0);
    assert_eq!(each(&of("session.ts")["validations"], "id").len(), 1);
    assert_eq!(subjects(&of("session.ts")), ["Start"]);
    assert_eq!(each(&of("..")["decisions"], "id").len(), 3);
}

#[test]
fn a_folder_has_the_past_of_a_glob_that_reaches_into_it() {
    let (repo, _) = governed();
    repo.decide("Typed", "**/*.ts");
    let answer = repo.forewarn(["history", "src/auth", "--json"]).exits(0).json();
    assert_eq!(each(&answer["decisions"], "text"), [OLD_RULE, "Typed"]);
}

#[test]
fn a_moved_or_deleted_file_keeps_its_past() {
    let (repo, _) = reversed();
    repo.git(["mv", LOGIN, "login.ts"]);
    repo.commit_all("Move");
    for path in ["login.ts", LOGIN] {
        let answer = repo.forewarn(["history", path, "--json"]).exits(0).json();
        assert_eq!(each(&answer["decisions"], "text"), [OLD_RULE, NEW_RULE]);
        assert_eq!(subjects(&answer), ["Start", "Move"]);
    }
}

#[test]
fn the_limit_keeps_the_newest_commits_and_says_so() {
    let (repo, new) = with_a_past();
    let text = repo.forewarn(["history", &new, "--commits", "1"]).exits(0).stdout;
    assert_says(&text, &["Use cookies", "--commits"]);
    assert_never_says(&text, &["Start"]);
}

#[test]
fn what_is_neither_a_decision_nor_a_path_is_an_error() {
    let (repo, _) = reversed();
    assert_says(&repo.forewarn(["history", "d_00000000"]).exits(2).stderr, &["d_00000000"]);
    assert_says(&repo.forewarn(["history", "README.md"]).exits(0).stdout, &["No decision"]);
}

#[test]
fn a_reversal_and_a_change_of_scope_are_told_apart() {
    let (repo, new) = reversed();
    let narrowed = repo.record(&["reverse", &new, "--scope", LOGIN]);
    let text = repo.forewarn(["history", &new]).exits(0).stdout;
    assert_says(&text, &[&format!("reversed   {new}"), &format!("re-scoped  {narrowed}")]);
    assert_eq!(text.matches("decided").count(), 1, "{text}");
}
