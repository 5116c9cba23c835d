//! Finding the team's branch in clones of every kind.

use super::agent::*;
use crate::support::TestRepo;

/// A bare repository, as a forge keeps it, with a checkout that pushes to it.
struct Team {
    work: TestRepo,
    forge: TestRepo,
    decision: String,
}

impl Team {
    fn new() -> Self {
        let (work, decision) = governed();
        work.git(["branch", "feature"]);
        Self { forge: work.cloned("forge.git", &["--bare"]), work, decision }
    }

    fn reverses_on(&self, branch: &str) {
        self.work.reverse(&self.decision, NEW);
        self.work.commit_all("Reverse");
        self.work.git(["push", "--quiet", url(&self.forge), &format!("HEAD:refs/heads/{branch}")]);
    }

    /// The fork, and a clone of it that has the team's repository as `upstream`.
    fn fork(&self) -> (TestRepo, TestRepo) {
        let fork = self.forge.cloned("fork.git", &["--bare"]);
        let clone = fork.cloned("clone", &[]);
        clone.git(["remote", "add", "upstream", url(&self.forge)]);
        (fork, clone)
    }
}

fn url(repo: &TestRepo) -> &str {
    repo.root.to_str().unwrap()
}

fn agent_in(clone: &TestRepo) -> Agent {
    Agent::new(&clone.with_var("FOREWARN_FETCH", "1"))
}

#[test]
fn a_clone_of_one_feature_branch_finds_the_default_branch() {
    for (options, name) in [("--depth=1", "main"), ("--single-branch", "develop")] {
        let team = Team::new();
        team.reverses_on(name);
        team.forge.git(["symbolic-ref", "HEAD", &format!("refs/heads/{name}")]);
        let clone = team.forge.cloned("clone", &[options, "--branch=feature"]);
        agent_in(&clone).edits(LOGIN).interrupts(&format!("origin/{name}"));
        assert_eq!(clone.git(["branch", "--remotes"]), "origin/feature");
    }
}

#[test]
fn a_checkout_of_one_commit_finds_it_even_where_the_remotes_head_leads_nowhere() {
    let team = Team::new();
    team.reverses_on("main");
    team.forge.git(["symbolic-ref", "HEAD", "refs/heads/unborn"]);
    team.work.git(["init", "--quiet", "../job"]);
    let job = team.work.at(team.work.sibling("job"));
    job.git(["remote", "add", "origin", url(&team.forge)]);
    job.git(["fetch", "--quiet", "--depth=1", "--refmap=", "origin", "feature"]);
    job.git(["checkout", "--quiet", "--detach", "FETCH_HEAD"]);
    agent_in(&job).edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_renamed_default_branch_is_followed_whether_or_not_the_old_name_stays() {
    for how in ["--move", "--copy"] {
        let team = Team::new();
        let clone = team.forge.cloned("clone", &[]);
        team.forge.git(["branch", how, "main", "stable"]);
        team.forge.git(["symbolic-ref", "HEAD", "refs/heads/stable"]);
        team.reverses_on("stable");
        agent_in(&clone).edits(LOGIN).interrupts("origin/stable");
    }
}

#[test]
fn the_branch_that_a_remote_work_tree_happens_to_be_on_is_not_the_default() {
    let team = Team::new();
    let clone = team.work.cloned("clone", &[]);
    team.work.git(["switch", "--quiet", "feature"]);
    team.reverses_on("feature");
    agent_in(&clone).edits(LOGIN).informs(OLD);
}

#[test]
fn a_fork_that_is_merely_behind_goes_by_its_upstream() {
    let team = Team::new();
    let (_, clone) = team.fork();
    team.reverses_on("main");
    agent_in(&clone).edits(LOGIN).interrupts("upstream/main");
}

#[test]
fn a_fork_that_has_gone_its_own_way_keeps_its_own_rules_unless_it_tracks_its_upstream() {
    let team = Team::new();
    let (_, clone) = team.fork();
    clone.commit("OWN.md", "ours\n");
    clone.git(["push", "--quiet"]);
    team.reverses_on("main");
    clone.git(["fetch", "--quiet", "upstream"]);
    let agent = Agent::new(&clone);
    agent.edits(LOGIN).informs(OLD);
    clone.git(["branch", "--quiet", "--set-upstream-to=upstream/main"]);
    agent.edits(SESSION).interrupts(NEW);
}

#[test]
fn a_history_that_cannot_be_read_holds_the_write_once() {
    let damage = |repo: &TestRepo, revision: &str| {
        let id = repo.git(["rev-parse", revision]);
        let file = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
        std::fs::remove_file(repo.root.join(&file)).unwrap();
        repo.write(&file, "damaged");
        repo.clone()
    };
    let overwrite = |repo: &TestRepo, file: &str| {
        repo.write(file, "nonsense\n");
        repo.clone()
    };
    let faults: [&dyn Fn(&TestRepo) -> TestRepo; 8] = [
        &|repo| repo.cloned("clone", &["--depth=1"]),
        &|repo| repo.cloned("clone", &["--filter=blob:none"]),
        &|repo| repo.with_var("FOREWARN_DEADLINE_MS", "0"),
        &|repo| damage(repo, "HEAD"),
        &|repo| damage(repo, "HEAD~"),
        &|repo| damage(repo, "HEAD:src"),
        &|repo| overwrite(repo, ".git/refs/heads/main"),
        &|repo| overwrite(repo, ".git/shallow"),
    ];
    for (number, fault) in faults.into_iter().enumerate() {
        eprintln!("fault {number}");
        let (repo, _) = reversed();
        repo.git(["config", "uploadpack.allowFilter", "true"]);
        repo.commit(".trailstone/forewarn.yml", "sources: [trailers, adr]\n");
        std::fs::remove_dir_all(repo.root.join(".git/forewarn")).ok();
        let agent = Agent::new(&fault(&repo));
        agent.edits(LOGIN).interrupts(NEW);
        agent.edits(LOGIN).is_silent();
        agent.with("session_id", "two").runs("rm -r src/auth").interrupts(NEW);
    }
}

#[test]
fn a_jj_folder_that_came_with_a_clone_chooses_no_repository() {
    let (repo, _) = reversed();
    repo.git(["init", "--quiet", "--bare", "src/auth/planted"]);
    repo.write("src/auth/.jj/repo/store/git_target", "../../../planted");
    Agent::new(&repo).edits(LOGIN).interrupts(NEW);
}

#[test]
#[ignore = "needs jj"]
fn a_jj_workspace_is_judged_by_its_own_commit() {
    let (repo, _) = reversed();
    let repo = repo.with_var("JJ_USER", "Dana").with_var("JJ_EMAIL", "dana@example.com");
    repo.run("jj", ["git", "init", "--colocate"], b"").exits(0);
    repo.run("jj", ["workspace", "add", "../second"], b"").exits(0);
    repo.commit(LOGIN, "cookie\n");
    let second = repo.at(repo.sibling("second"));
    Agent::new(&second).edits(SESSION).interrupts(NEW);
    Agent::new(&second).with("session_id", "two").reads(LOGIN).informs("Behind");
    let agent = Agent::new(&second).with("session_id", "three");
    agent.runs("sync").is_silent();
    let notice = agent.runs("echo src/auth/new.ts | xargs touch").informs(NEW);
    assert!(notice.contains("src/auth/new.ts") && !notice.contains(LOGIN), "{notice}");
}
