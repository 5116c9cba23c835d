//! Rows in files of their own.

use forewarn_core::format::Answer;
use forewarn_core::ledger::ROW_FOLDER;
use forewarn_core::settings::{Guard, PATH as SETTINGS};

use super::*;

impl TestRepo {
    fn row_files(&self) -> usize {
        std::fs::read_dir(self.root.join(ROW_FOLDER)).map_or(0, Iterator::count)
    }

    /// Commits `branch`, and squashes it here as a forge does, which knows no merge driver.
    #[track_caller]
    fn squash(&self, branch: &TestRepo) {
        self.write(".git/info/attributes", "* merge=text\n");
        self.git(["merge", "--quiet", "--squash", &branch.commit_all("Work")]);
        self.commit_all("Merge a request");
    }

    fn reject(&self, id: &str) {
        let Decision { source, id, .. } = self.get(id);
        ops::answer(&self.checkout(), source, &id, Answer::Reject, Approval::OfTheCaller).unwrap();
    }
}

#[test]
fn only_a_new_ledger_gets_them_unasked() {
    assert!(governed().0.checkout().settings().row_files);
    for existing in [LEDGER, SETTINGS] {
        let repo = TestRepo::new();
        repo.commit(existing, "# Ours\n");
        repo.init();
        let branch = repo.worktree("feature");
        branch.decide(OLD, LOGIN);
        assert!(branch.read(LEDGER).contains(OLD) && !repo.checkout().settings().row_files);
    }
}

#[test]
fn requests_that_record_anything_merge_and_folding_changes_no_answer() {
    let (repo, cookies) = reversed();
    let proposal = repo.record(&[], Draft { proposed: true, ..draft("Maybe") });
    repo.commit_all("Propose");
    let ledger = repo.read(LEDGER);
    let [one, two] = ["one", "two"].map(|name| repo.worktree(name));
    one.validate(&cookies, LOGIN);
    one.ratify(&proposal);
    two.ratify(&proposal);
    two.amend(&two.decide("Typo", "README.md"), "Docs are short");
    ops::set_goal(&two.checkout(), "An API", false).unwrap();
    repo.squash(&one);
    repo.squash(&two);
    assert_eq!((repo.read(LEDGER), repo.row_files()), (ledger, 6));

    for is_folded in [false, true] {
        if is_folded {
            assert_eq!(ops::fold(&repo.checkout()).unwrap().len(), 6);
            repo.commit_all("Fold");
        }
        assert_eq!(repo.in_force(), [NEW, "Maybe", "Docs are short"]);
        assert_eq!((repo.flagged(), repo.problems()), (vec![SESSION.to_owned()], String::new()));
        assert_eq!(repo.checkout().decision_set().unwrap().goal().unwrap().text, "An API");
        assert_eq!((one.flagged(), one.problems()), (vec![SESSION.to_owned()], String::new()));
    }
    assert_eq!((repo.row_files(), repo.read(LEDGER).matches("Maybe").count()), (0, 1));
}

#[test]
fn who_knew_of_a_reversal_in_a_row_file_stays_known_once_it_is_folded() {
    let (repo, jwt) = governed();
    let [reversing, unaware] = ["reversing", "unaware"].map(|name| repo.worktree(name));
    reversing.reverse(&jwt, NEW);
    repo.git(["merge", "--quiet", "--no-edit", &reversing.commit_all("Reverse")]);
    repo.as_author("Sam").commit(LOGIN, "login(cookie)\n");
    let tip = unaware.as_author("Kim").commit(SESSION, "more(jwt)\n");
    Agent::new(&unaware).edits(SESSION).interrupts(NEW);
    repo.git(["merge", "--quiet", "--no-edit", &tip]);
    assert_eq!(repo.flagged(), [SESSION]);

    ops::fold(&repo.checkout()).unwrap();
    assert_eq!(repo.flagged(), [SESSION]);
    repo.commit_all("Fold");
    assert_eq!(repo.flagged(), [SESSION]);
    let checkout = unaware.checkout();
    let verdict =
        forewarn_core::ops::judge_push(&checkout, checkout.tip().unwrap(), "unaware", Guard::All)
            .unwrap();
    assert_eq!(paths_of(&verdict.report.flags), [SESSION]);
}

#[test]
fn a_branchs_rows_and_answers_move_out_and_leave_the_ledger_as_it_was() {
    let (repo, jwt) = governed();
    let proposal = repo.record(&[], Draft { proposed: true, ..draft("Maybe") });
    repo.commit(SETTINGS, "row_files: false\n");
    repo.commit_all("Propose");
    let (branch, ledger) = (repo.worktree("feature"), repo.read(LEDGER));
    branch.validate(&branch.reverse(&jwt, NEW), LOGIN);
    branch.commit_all("Reverse");
    branch.ratify(&proposal);
    assert!(matches!(ops::unfold(&branch.checkout()), Err(RecordError::NoRowFiles)));
    branch.write(SETTINGS, "row_files: true\n");

    assert_eq!(ops::unfold(&branch.checkout()).unwrap().len(), 3);

    assert_eq!(branch.read(LEDGER), ledger);
    branch.commit_all("Move out");
    assert_eq!(branch.in_force(), ["Maybe", NEW]);
    assert_eq!((branch.flagged(), branch.problems()), (vec![SESSION.to_owned()], String::new()));

    // What a request folds for a protected branch is not its own.
    repo.squash(&branch);
    let folding = repo.worktree("fold");
    ops::fold(&folding.checkout()).unwrap();
    assert_eq!(ops::unfold(&folding.checkout()).unwrap(), []);
}

#[test]
fn opposite_answers_leave_a_proposal_open_until_it_is_answered_again() {
    for status in [Status::Active, Status::Rejected] {
        let (repo, _) = governed();
        let proposal = repo.record(&[], Draft { proposed: true, ..draft("Maybe") });
        repo.commit_all("Propose");
        let [yes, no] = ["yes", "no"].map(|name| repo.worktree(name));
        yes.ratify(&proposal);
        no.reject(&proposal);
        repo.squash(&yes);
        repo.squash(&no);
        assert_eq!(repo.get(&proposal).status, Status::Proposed);
        let refusal = ops::fold(&repo.checkout()).unwrap_err().to_string();
        assert!(refusal.contains("ratified on one branch and rejected on another"), "{refusal}");

        if status == Status::Active {
            repo.ratify(&proposal);
        } else {
            repo.reject(&proposal);
        }

        ops::fold(&repo.checkout()).unwrap();
        assert_eq!((repo.get(&proposal).status, repo.problems()), (status, String::new()));
    }
}

#[test]
fn a_file_that_a_web_editor_saves_is_read_repaired_and_folded() {
    let (repo, cookies) = reversed();
    let checkout = repo.checkout();
    let (now, check) =
        (find(&checkout, &cookies), Check { scope: scope(LOGIN), ..Check::default() });
    let validation = ops::validation_file(&checkout, &now, &check).unwrap().unwrap();
    let replacement = Draft { supersedes: vec![now], proposed: true, ..draft("TEXT") };
    let proposal = ops::plan(&checkout, &replacement).unwrap().row_file();
    assert_eq!(repo.git(["status", "--porcelain"]), "");
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    repo.commit(validation.path.as_str(), &saved(&validation.text));
    repo.commit(&format!("{ROW_FOLDER}/README.md"), "These are: [rows");
    assert_eq!(repo.flagged(), [SESSION]);

    repo.write(
        proposal.path.as_str(),
        saved(&proposal.text.replace("TEXT", "Rule: on the server")),
    );
    assert!(repo.problems().starts_with(&format!("{}:2", proposal.path)), "{}", repo.problems());
    ops::repair(&repo.checkout(), ops::Mode::Write).unwrap();
    repo.ratify("on the server");

    ops::fold(&repo.checkout()).unwrap();
    assert_eq!((repo.in_force(), repo.row_files()), (vec!["Rule: on the server".to_owned()], 1));
    assert!(!repo.read(LEDGER).contains(['\r', '\u{feff}']));
}

#[test]
fn a_hook_sees_one_of_many_row_files_edited_in_place() {
    let (repo, _) = governed();
    let branch = repo.worktree("feature");
    let file = format!("{ROW_FOLDER}/{}.yml", branch.decide("Docs are short", "README.md"));
    for number in 0..400 {
        branch.write(
            &format!("{ROW_FOLDER}/{number}.yml"),
            format!("- id: {number}\n  decision: Other\n"),
        );
    }
    // Only then does a stat vouch for a file.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    Agent::new(&branch).reads("README.md").informs("short");
    branch.write(&file, branch.read(&file).replace("short", "brief"));
    Agent::new(&branch).in_session("next").reads("README.md").informs("brief");
}

#[test]
fn a_new_one_goes_through_a_stash_and_a_rebase_and_into_commit_all() {
    let (repo, cookies) = reversed();
    let proposal = repo.record(&[], Draft { proposed: true, ..draft("Maybe") });
    repo.commit_all("Propose");
    let branch = repo.worktree("feature");
    repo.commit("NEWS.md", "Meanwhile\n");
    branch.decide("Docs are short", "README.md");
    branch.validate(&cookies, LOGIN);
    branch.ratify(&proposal);
    ops::set_goal(&branch.checkout(), "An API", false).unwrap();

    branch.git(["stash", "--quiet"]);
    assert_eq!(branch.row_files(), 0);
    branch.git(["stash", "pop", "--quiet"]);
    branch.git(["rebase", "--quiet", "--autostash", "main"]);
    branch.git(["commit", "--quiet", "--all", "--message", "Work"]);

    assert_eq!(branch.git(["ls-tree", "-r", "HEAD", ROW_FOLDER]).lines().count(), 4);
    assert_eq!(branch.git(["status", "--porcelain"]), "");
}

#[test]
fn no_ignore_rule_keeps_a_row_of_a_shared_ledger_out_of_git() {
    for (rule, is_locked) in
        [("*.d", false), ("*.d", true), (".trailstone", false), ("*.yml", false)]
    {
        let (repo, _) = governed();
        repo.commit(".gitignore", rule);
        repo.git(["switch", "--quiet", "--create", "feature"]);
        repo.write(&format!("{ROW_FOLDER}/notes.txt"), "Mine");
        if is_locked {
            repo.write(".git/index.lock", "held");
        }
        let file = format!("{ROW_FOLDER}/{}.yml", repo.decide("Docs are short", "README.md"));
        if is_locked {
            assert_eq!(ops::untracked_rows(&repo.checkout()).unwrap()[0].as_str(), file);
        } else {
            assert_eq!(repo.git(["diff", "--cached", "--name-only"]), file, "{rule}");
        }
    }
}

#[test]
fn init_lifts_such_a_rule_for_the_team_and_an_ignored_ledger_stays_out_of_git() {
    let repo = TestRepo::new();
    repo.commit(".gitignore", "*.d\n");
    repo.init();
    assert!(repo.read(".gitignore").contains("\n!/.trailstone/decisions.d/\n"));
    assert_eq!(ops::init(&repo.checkout()).unwrap(), []);

    repo.write(".gitignore", ".trailstone\n");
    repo.git(["switch", "--quiet", "--create", "feature"]);
    repo.decide("Only here", "README.md");
    assert!(repo.read(LEDGER).contains("Only here"));
    assert_eq!(repo.git(["ls-files", ".trailstone"]), "");
}

#[test]
fn a_row_outlasts_a_stash_that_has_already_listed_the_changed_files() {
    for branch in ["main", "feature"] {
        let (repo, _) = governed();
        repo.git(["checkout", "--quiet", "-B", branch]);
        repo.write(".git/info/attributes", "README.md filter=slow\n");
        let slow = "case $GIT_INDEX_FILE in *stash*) touch ../storing; sleep 1;; esac; cat";
        repo.git(["config", "filter.slow.clean", slow]);
        repo.write("README.md", "A change of another length\n");
        let mut stash = repo.command("git").args(["stash", "--quiet"]).spawn().unwrap();
        while !repo.sibling("storing").exists() {
            assert_eq!(stash.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        repo.decide("Docs are short", "README.md");
        assert!(stash.wait().unwrap().success());
        assert_eq!(repo.in_force(), [OLD, "Docs are short"], "{branch}");
    }
}

#[test]
fn two_requests_that_rescope_one_rule_are_no_dispute_and_end_together() {
    let (repo, jwt) = governed();
    let [one, two] = ["one", "two"].map(|name| repo.worktree(name));
    let wider = one.rescope(&jwt, "src/auth/,README.md");
    two.rescope(&jwt, LOGIN);
    repo.squash(&one);
    repo.squash(&two);
    assert_eq!(repo.problems(), "");

    repo.git(["mv", "README.md", "GUIDE.md"]);
    ops::follow_moves(&repo.checkout()).unwrap();
    let mended = repo.checkout().decision_set().unwrap().successors(&repo.get(&wider))[0].clone();
    assert_eq!(mended.scope.to_string(), "GUIDE.md, src/auth/, src/auth/login.ts");
    assert_eq!(repo.in_force(), [OLD]);
}
