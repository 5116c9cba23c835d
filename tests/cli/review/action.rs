//! The Action's scripts, in a checkout laid out as `actions/checkout` leaves it.

use std::fs;

use super::*;
use crate::support::{Run, binaries};

fn script(job: &TestRepo, name: &str) -> Run {
    job.run("bash", [format!("{}/scripts/{name}", env!("CARGO_MANIFEST_DIR"))], b"")
}

/// A job on a detached `commit`, with no local branch and no `origin/HEAD`.
fn job(repo: &TestRepo, commit: &str, depth: &[&str]) -> TestRepo {
    let job = repo.at(repo.sibling(&format!("job-{commit}")));
    repo.git(["init", "--quiet", job.root.to_str().unwrap()]);
    job.git(["remote", "add", "origin", &format!("file://{}", repo.root.display())]);
    job.git(
        ["fetch", "--quiet", "origin", "+refs/heads/*:refs/remotes/origin/*", commit]
            .iter()
            .chain(depth),
    );
    job.git(["checkout", "--quiet", "--detach", commit]);
    job.with_var("GITHUB_STEP_SUMMARY", repo.sibling("summary.md"))
        .with_var("DEFAULT_BRANCH", "main")
}

/// The job of a pull request, which runs on a merge of `branch` into `base`.
fn pull_request(repo: &TestRepo, branch: &str, base: &str, depth: &[&str]) -> TestRepo {
    repo.git(["switch", "--quiet", "--detach", base]);
    repo.git(["merge", "--quiet", "--no-ff", "-m", "Merge", branch]);
    let merge = repo.git(["rev-parse", "HEAD"]);
    job(repo, &merge, depth).with_var("GITHUB_BASE_REF", base)
}

/// Main has the reversal; `work` has changed `LOGIN` without it.
fn with_unaware_branch() -> (TestRepo, String) {
    let (repo, new) = reversed();
    repo.git(["switch", "--quiet", "-c", "work", "HEAD~1"]);
    repo.as_author("Lee").commit(LOGIN, "one\njwt\nthree\nfour\nfive\n");
    (repo, new)
}

#[test]
fn a_merge_commit_does_not_clear_the_pull_requests_flags_or_add_those_of_main() {
    let (repo, _) = with_unaware_branch();
    let job = pull_request(&repo, "work", "main", &[]);
    let run = script(&job.with_var("INPUT_SARIF", "flags.sarif"), "action-check.sh").exits(1);
    assert_says(&run.stdout, &["::error file=src/auth/login.ts,line=2,endLine=2,"]);
    assert_never_says(&run.stdout, &[&format!("file={SESSION}")]);
    assert_says(&fs::read_to_string(repo.sibling("summary.md")).unwrap(), &[LOGIN, NEW_RULE]);
    assert_says(&job.read("flags.sarif"), &[LOGIN]);
    assert_says(
        &script(&job.with_var("INPUT_ALL", "true"), "action-check.sh").exits(1).stdout,
        &[SESSION],
    );
}

#[test]
fn a_validation_on_the_branch_passes_and_one_on_main_does_not() {
    let (repo, new) = with_unaware_branch();
    for (branch, status) in [("main", 1), ("work", 0)] {
        repo.git(["switch", "--quiet", branch]);
        repo.forewarn(["validate", &new, LOGIN]).exits(0);
        repo.commit_all("Validate");
        script(&pull_request(&repo, "work", "main", &[]), "action-check.sh").exits(status);
    }
}

#[test]
fn under_a_strict_guard_a_pull_request_that_reverses_answers_for_every_file() {
    let (repo, old) = governed();
    repo.commit(".trailstone/forewarn.yml", "guard: all\n");
    repo.git(["switch", "--quiet", "-c", "work"]);
    reverse_and_commit(&repo, &old);
    let run = script(&pull_request(&repo, "work", "main", &[]), "action-check.sh").exits(1);
    assert_says(&run.stdout, &[LOGIN, SESSION]);
}

#[test]
fn a_pull_request_to_a_release_branch_is_judged_by_that_branchs_rules() {
    let (repo, _) = with_unaware_branch();
    repo.git(["branch", "release/1", "work~1"]);
    script(&pull_request(&repo, "work", "release/1", &[]), "action-check.sh").exits(0);
}

#[test]
fn a_pushed_branch_is_judged_against_a_default_branch_of_any_name() {
    let (repo, _) = with_unaware_branch();
    repo.git(["branch", "--move", "main", "stable"]);
    let job =
        job(&repo, &repo.git(["rev-parse", "work"]), &[]).with_var("DEFAULT_BRANCH", "stable");
    let job = job.with_var("GITHUB_REF_TYPE", "branch").with_var("GITHUB_REF_NAME", "work");
    let run = script(&job, "action-check.sh").exits(1);
    assert_says(&run.stdout, &[LOGIN]);
    assert_never_says(&run.stdout, &[&format!("file={SESSION}")]);
}

#[test]
fn a_container_job_reads_a_checkout_that_another_user_owns() {
    let (repo, _) = with_unaware_branch();
    let job =
        pull_request(&repo, "work", "main", &[]).with_var("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert_says(&job.run("git", ["status"], b"").exits(128).stderr, &["dubious ownership"]);
    assert_says(&script(&job.in_folder("src"), "action-check.sh").exits(1).stdout, &[LOGIN]);
}

#[test]
fn a_shallow_checkout_fails_with_the_fix() {
    let (repo, _) = with_unaware_branch();
    let run =
        script(&pull_request(&repo, "work", "main", &["--depth=1"]), "action-check.sh").exits(2);
    assert_says(&run.stdout, &["::error", "fetch-depth: 0"]);
}

#[test]
fn another_error_is_not_blamed_on_the_checkouts_depth() {
    let (repo, _) = with_unaware_branch();
    let job = pull_request(&repo, "work", "main", &[]).with_var("INPUT_BASE", "mian");
    let run = script(&job, "action-check.sh").exits(2);
    assert_says(&run.stdout, &["::error", "Nothing was checked"]);
    assert_never_says(&run.to_string(), &["fetch-depth"]);
}

#[test]
fn release_notes_name_the_repository_that_makes_the_release() {
    let job = TestRepo::new()
        .with_var("GITHUB_SERVER_URL", "https://git.example")
        .with_var("GITHUB_REPOSITORY", "team/fork")
        .with_var("GITHUB_REF_NAME", "v1.2.3");
    let notes = script(&job, "release-notes.sh").exits(0).stdout;
    let archive =
        "https://git.example/team/fork/releases/download/v1.2.3/forewarn-1.2.3-{ target }.tar.gz";
    assert_says(&notes, &[archive, "uses: team/fork@v1.2.3"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_release_is_installed_only_if_its_checksum_fits() {
    let (repo, version) = (TestRepo::new(), env!("CARGO_PKG_VERSION"));
    let name = format!("forewarn-{version}-x86_64-unknown-linux-gnu");
    let release = format!("owner/forewarn/releases/download/v{version}");
    repo.write(&format!("{release}/{name}/forewarn"), "the binary");
    let pack =
        format!("tar -czf {name}.tar.gz {name} && sha256sum {name}.tar.gz >{name}.tar.gz.sha256");
    repo.in_folder(&release).run("sh", ["-c", &pack], b"").exits(0);

    let environment = repo.environment();
    let others = std::env::split_paths(environment.var("PATH").unwrap())
        .filter(|folder| folder != binaries() && !folder.join("forewarn").exists());
    let job = (repo.with_var("PATH", std::env::join_paths(others).unwrap()))
        .with_var("GITHUB_SERVER_URL", format!("file://{}", repo.root.display()))
        .with_var("ACTION_REPOSITORY", "owner/forewarn")
        .with_var("ACTION_REF", format!("v{version}"))
        .with_var("RUNNER_OS", "Linux")
        .with_var("RUNNER_ARCH", "X64")
        .with_var("RUNNER_TEMP", repo.sibling("temp"))
        .with_var("GITHUB_PATH", repo.root.join("path"));
    script(&job, "action-install.sh").exits(0);
    assert_eq!(repo.read(&format!("{}/forewarn", repo.read("path").trim())), "the binary");

    repo.write(&format!("{release}/{name}.tar.gz"), "damaged");
    assert_says(&script(&job, "action-install.sh").exits(1).stdout, &["FAILED"]);

    // As in a container without Rust, at a ref that is no release.
    let tools: Vec<_> = std::env::split_paths(environment.var("PATH").unwrap()).collect();
    for name in ["bash", "dirname", "sed", "head", "mkdir"] {
        let found = tools.iter().map(|folder| folder.join(name)).find(|file| file.exists());
        std::os::unix::fs::symlink(found.unwrap(), repo.root.join(name)).unwrap();
    }
    let job = job.with_var("PATH", &repo.root).with_var("ACTION_REF", "main");
    assert_says(&script(&job, "action-install.sh").exits(2).stdout, &["::error", "no cargo"]);
}

#[test]
fn the_gitlab_job_in_the_manual_reports_and_fails() {
    let (_, job_text) = include_str!("../../../docs/ci.md").split_once("## GitLab").unwrap();
    let yaml = job_text.split("```").nth(1).unwrap().trim_start_matches("yaml");
    let config: serde_json::Value = serde_yaml::from_str(yaml).unwrap();
    let steps =
        config["forewarn"]["script"].as_array().unwrap().iter().map(|step| step.as_str().unwrap());
    let steps: Vec<&str> = steps.filter(|step| !step.starts_with("cargo install")).collect();

    let (repo, _) = with_unaware_branch();
    let job_on = |branch| {
        job(&repo, &repo.git(["rev-parse", branch]), &[]).with_var("CI_DEFAULT_BRANCH", "main")
    };
    let job = job_on("work").with_var("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main");
    assert_says(&job.run("sh", ["-ec", &steps.join("\n")], b"").exits(1).stdout, &[LOGIN]);
    assert_says(&job.read("forewarn.json"), &[LOGIN]);

    // GitLab shows a request's report only beside one of its target branch.
    assert_says(
        &config["forewarn"]["rules"].to_string(),
        &["$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"],
    );
    repo.git(["switch", "--quiet", "main"]);
    repo.commit("README.md", "more\n");
    let job = job_on("main");
    job.run("sh", ["-ec", &steps.join("\n")], b"").exits(0);
    assert_eq!(job.read("forewarn.json").trim(), "[]");

    let before = repo.git(["rev-parse", "HEAD"]);
    repo.git(["merge", "--quiet", "--no-ff", "-m", "Merge", "work"]);
    let job = job_on("main").with_var("CI_COMMIT_BEFORE_SHA", before);
    assert_says(&job.run("sh", ["-ec", &steps.join("\n")], b"").exits(1).stdout, &[LOGIN]);
}
