//! Three clones, a protected branch and a reversal, as `docs/teams.md` tells it.

use serde_json::json;

use super::browser::{BACKSPACE, Browser, ENTER};
use super::eventually;
use super::gitea::{Gitea, PASSWORD};
use crate::support::{TestRepo, assert_says};

const OLD_RULE: &str = "Sessions use a JWT header";
const NEW_RULE: &str = "Sessions use a cookie <img src=x> [here](/x) | \"signed\" \\ @lee";
const FILES: [&str; 6] = ["fixed", "holds", "merge", "rebase", "squash", "untouched"];

fn file(name: &str) -> String {
    format!("src/auth/{name}.ts")
}

struct Person<'a> {
    name: &'static str,
    repo: TestRepo,
    gitea: &'a Gitea,
}

impl<'a> Person<'a> {
    fn joins(name: &'static str, machine: &TestRepo, gitea: &'a Gitea) -> Self {
        let root = machine.sibling(name);
        machine.git([
            "clone",
            "--quiet",
            &gitea.url_for(name, "/dana/shop.git"),
            root.to_str().unwrap(),
        ]);
        let repo = machine.at(root).as_author(name).with_var("FOREWARN_FETCH", "1");
        repo.forewarn(["install", "git"]).exits(0);
        Self { name, repo, gitea }
    }

    fn pulls(&self) {
        self.repo.git(["switch", "--quiet", "main"]);
        self.repo.git(["pull", "--quiet", "--ff-only", "--prune"]);
    }

    /// Pushes a new branch through the guard, and opens a request whose check passes.
    fn proposes(&self, branch: &str, work: impl FnOnce(&TestRepo)) -> u64 {
        self.repo.git(["switch", "--quiet", "-c", branch, "main"]);
        work(&self.repo);
        self.repo.commit_all(&format!("Work on {branch}"));
        self.repo.git(["push", "--quiet", "origin", branch]);
        let wish = json!({"title": format!("Work on {branch}"), "head": branch, "base": "main"});
        let request = self.gitea.ask(self.name, "POST", "repos/dana/shop/pulls", &wish);
        let number = request["number"].as_u64().unwrap();
        self.gitea.check(number, &self.gitea.token).exits(0);
        number
    }

    fn edits(&self, name: &str) -> u64 {
        self.proposes(&format!("edit/{name}"), |repo| {
            repo.write(&file(name), format!("{name}(jwt, refresh)\n"));
        })
    }
}

/// Dana sets the repository up, and protects `main`.
fn start(machine: &TestRepo, gitea: &Gitea) {
    for name in FILES {
        machine.write(&file(name), format!("{name}(jwt)\n"));
    }
    machine.forewarn(["init"]).exits(0);
    machine.decide(OLD_RULE, "src/auth/");
    machine.commit_all("Start");
    machine.git(["push", "--quiet", &gitea.url_for("dana", "/dana/shop.git"), "main"]);
    let rule = json!({"rule_name": "main", "enable_status_check": true, "status_check_contexts": ["forewarn"]});
    gitea.ask("dana", "POST", "repos/dana/shop/branch_protections", &rule);
}

fn signed_in_as_lee(machine: &TestRepo, gitea: &Gitea) -> Browser {
    let browser = Browser::start(machine);
    browser.open(&gitea.url("/user/login"));
    browser.type_into("//input[@name='user_name']", "lee");
    browser.type_into("//input[@name='password']", &format!("{PASSWORD}{ENTER}"));
    browser.text("//*[contains(@class, 'dashboard')]");
    browser
}

/// Follows a link of the request's comment, and commits what the editor shows.
fn follow(browser: &Browser, gitea: &Gitea, number: u64, title: &str) {
    let before = gitea.pull_request(number)["head"]["sha"].take();
    browser.open(&gitea.url(&format!("/dana/shop/pulls/{number}")));
    browser.click(&format!("//table//a[text()='{title}']"));
    assert_says(&browser.text("//*[contains(@class, 'view-line')][contains(., 'id:')]"), &["id:"]);
    browser.type_into("//input[@id='file-name']", BACKSPACE);
    browser.click("//button[@id='commit-button'][not(@disabled)]");
    eventually("the editor's commit", || {
        (gitea.pull_request(number)["head"]["sha"] != before).then_some(())
    });
}

#[test]
#[ignore = "needs Gitea, Chromium, chromedriver and curl"]
fn a_team_gets_a_reversal_through_a_protected_branch() {
    let machine = TestRepo::new().on_the_real_clock();
    let gitea = Gitea::start(&machine);
    start(&machine, &gitea);
    let [dana, lee, kim] = ["dana", "lee", "kim"].map(|name| Person::joins(name, &machine, &gitea));
    let direct = ["push", "origin", "HEAD:main"];
    lee.repo.git(["switch", "--quiet", "--detach"]);
    lee.repo.commit("NOTES", "direct\n");
    assert_says(&lee.repo.run("git", direct, b"").exits(1).stderr, &["protected"]);

    // Requests that each record a decision do not conflict, under any button.
    let buttons = ["merge", "rebase", "squash"];
    let recorded = [(&dana, "docs/"), (&lee, "db/"), (&kim, "web/")].map(|(person, folder)| {
        person.proposes(person.name, |repo| {
            repo.write(&format!("{folder}index"), "one\n");
            repo.decide(&format!("A rule for {folder}"), folder);
        })
    });
    for (number, button) in recorded.into_iter().zip(buttons) {
        gitea.merge(number, button, false).exits(0);
    }

    // Work under the old rule is open when the reversal lands, with none of its flags settled.
    let (holds, fixed) = (lee.edits("holds"), kim.edits("fixed"));
    let unaware = [lee.edits("merge"), kim.edits("rebase"), lee.edits("squash")];
    let elsewhere = kim.proposes("readme", |repo| repo.write("README.md", "hello\n"));
    let [(comment, text)] = &gitea.comments(holds)[..] else { panic!("not one comment") };
    assert_says(text, &[OLD_RULE, &file("holds"), "No file is flagged"]);
    let reversal = dana.proposes("cookies", |repo| drop(repo.reverse("JWT", NEW_RULE)));
    let backlog = format!("backlog: {} ", file("untouched"));
    assert_says(&gitea.merge(reversal, "squash", false).exits(0).stdout, &[&backlog]);
    for number in [holds, fixed].into_iter().chain(unaware) {
        assert_eq!(gitea.mark(number), "failure");
        gitea.assert_blocked(number);
    }
    assert_eq!((gitea.mark(elsewhere), gitea.comments(elsewhere)), (json!("success"), vec![]));

    // Lee finds that the file still holds, and says so without leaving the browser.
    let browser = signed_in_as_lee(&machine, &gitea);
    browser.open(&gitea.url(&format!("/dana/shop/pulls/{holds}")));
    let shown =
        browser.text(&format!("//*[@id='issuecomment-{comment}']//li[starts-with(., 'Now:')]"));
    assert_says(&shown.replace('\u{2060}', ""), &[NEW_RULE]);
    follow(&browser, &gitea, holds, "It still holds");
    gitea.check(holds, &gitea.token).exits(0);
    let [(same, text)] = &gitea.comments(holds)[..] else { panic!("not one comment") };
    assert_eq!(same, comment);
    assert_says(text, &["No file that this change touches is flagged", "Sessions use a cookie"]);
    gitea.merge(holds, "squash", false).exits(0);

    // A proposal settles nothing.
    follow(&browser, &gitea, unaware[0], "Propose another rule");
    gitea.check(unaware[0], &gitea.token).exits(1);

    // Kim takes in the reversal and fixes her file.
    kim.repo.git(["switch", "--quiet", "edit/fixed"]);
    kim.repo.git(["pull", "--quiet", "--rebase", "origin", "main"]);
    kim.repo.run("git", ["push", "--force", "origin", "edit/fixed"], b"").exits(1);
    kim.repo.commit(&file("fixed"), "fixed(cookie)\n");
    kim.repo.git(["push", "--quiet", "--force", "origin", "edit/fixed"]);
    gitea.check(fixed, &gitea.token).exits(0);
    gitea.merge(fixed, "rebase", false).exits(0);

    // A job that may not write, as for a fork, still gates.
    let comments = gitea.comments(unaware[1]);
    let run = gitea.check(unaware[1], &gitea.new_token("read")).exits(1);
    assert_says(&run.stderr, &["pull-requests: write", "statuses: write"]);
    assert_eq!(gitea.comments(unaware[1]), comments);

    // The owner overrules the check. No button makes the work look aware, in any clone.
    for (number, button) in unaware.into_iter().zip(buttons) {
        assert_says(&gitea.merge(number, button, true).exits(1).stdout, &[&file(button)]);
    }
    let newcomer = Person::joins("ci", &machine, &gitea);
    for person in [&dana, &lee, &kim, &newcomer] {
        person.pulls();
        let expected = ["merge", "rebase", "squash", "untouched"].map(file);
        assert_eq!(person.repo.flagged(), expected, "for {}", person.name);
    }
    let listed = dana.repo.forewarn(["list"]).exits(0).stdout;
    assert_says(&listed, &["A rule for docs/", "A rule for db/", "A rule for web/"]);
    assert_says(&dana.repo.forewarn(["proposed"]).stdout, &["THE NEW RULE"]);
}
