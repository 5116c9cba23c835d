//! A real Gitea on loopback, with the repository `dana/shop`.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{Job, Server, eventually, free_port, request};
use crate::support::{Run, TestRepo};

pub const PASSWORD: &str = "only-for-this-test";

pub struct Gitea {
    machine: TestRepo,
    host: String,
    /// Of the account that the jobs run as.
    pub token: String,
    _server: Server,
}

impl Gitea {
    /// `dana` owns the repository; `lee`, `kim` and `ci` may write to it.
    pub fn start(machine: &TestRepo) -> Self {
        let port = free_port();
        let (host, server) = (format!("127.0.0.1:{port}"), machine.at(machine.sibling("gitea")));
        let config = format!(
            "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\nWORK_PATH = {}\n\
             [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = http://{host}/\n\
             DISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 30000\n\
             [security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1\n\
             [cron.update_checker]\nENABLED = false\n",
            server.root.display()
        );
        server.write("app.ini", config);
        let config = server.root.join("app.ini");
        let server = server.with_var("USER", machine.run("id", ["-un"], b"").stdout.trim());
        let gitea = |args: &str| {
            let args = ["--config", config.to_str().unwrap()].into_iter().chain(args.split(' '));
            server.run("gitea", args, b"").exits(0)
        };
        gitea("migrate");
        for name in ["dana", "lee", "kim", "ci"] {
            gitea(&format!(
                "admin user create --username {name} --email {name}@example.com \
                 --password {PASSWORD} --must-change-password=false"
            ));
        }
        let mut web = server.command("gitea");
        web.arg("--config").arg(&config).arg("web").stdout(Stdio::null()).stderr(Stdio::null());
        let server = Server(web.spawn().unwrap());
        let mut this =
            Self { machine: machine.clone(), host, token: String::new(), _server: server };
        eventually("Gitea", || {
            (this.call("dana", "GET", "user", &Value::Null).0 == 200).then_some(())
        });

        this.ask("dana", "POST", "user/repos", &json!({"name": "shop", "default_branch": "main"}));
        for name in ["lee", "kim", "ci"] {
            let path = format!("repos/dana/shop/collaborators/{name}");
            this.ask("dana", "PUT", &path, &json!({"permission": "write"}));
        }
        this.token = this.new_token("write");
        this
    }

    /// `access` is `read` or `write`.
    pub fn new_token(&self, access: &str) -> String {
        let scopes =
            [format!("{access}:repository"), format!("{access}:issue"), "read:user".into()];
        let token =
            self.ask("ci", "POST", "users/ci/tokens", &json!({"name": access, "scopes": scopes}));
        token["sha1"].as_str().unwrap().to_owned()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    pub fn url_for(&self, user: &str, path: &str) -> String {
        format!("http://{user}:{PASSWORD}@{}{path}", self.host)
    }

    fn call(&self, user: &str, method: &str, path: &str, body: &Value) -> (u16, Value) {
        request(&self.machine, method, &self.url_for(user, &format!("/api/v1/{path}")), body)
    }

    #[track_caller]
    pub fn ask(&self, user: &str, method: &str, path: &str, body: &Value) -> Value {
        let (status, answer) = self.call(user, method, path, body);
        assert!(status / 100 == 2, "{method} {path}: {status} {answer}");
        answer
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        self.ask("dana", "GET", &format!("repos/dana/shop/{path}"), &Value::Null)
    }

    /// The request, once Gitea has taken in the last push to it.
    pub fn pull_request(&self, number: u64) -> Value {
        eventually("the request's ref", || {
            let request = self.get(&format!("pulls/{number}"));
            let head = &request["head"];
            let tip = |repository: &str, name: &str| {
                let url = self.url(&format!("/{repository}.git"));
                self.machine.git(["ls-remote", &url, name]).split('\t').next().map(str::to_owned)
            };
            let branch = tip(head["repo"]["full_name"].as_str()?, head["ref"].as_str()?)?;
            let copy = tip("dana/shop", &format!("refs/pull/{number}/head"))?;
            (head["sha"] == branch && copy == branch).then_some(request)
        })
    }

    fn job<'a>(&'a self, token: &'a str) -> Job<'a> {
        let (clone_url, server, api) =
            (self.url("/dana/shop.git"), self.url(""), self.url("/api/v1"));
        Job { machine: &self.machine, clone_url, server, api, token }
    }

    /// Runs the job that a push to the request starts.
    pub fn check(&self, number: u64, token: &str) -> Run {
        let event = json!({"pull_request": self.pull_request(number)});
        self.job(token).run("pull_request", event, &format!("refs/pull/{number}/head"))
    }

    /// Presses a merge button, and returns the job that the push to `main` starts. With
    /// `overrule`, the owner merges although the check has failed.
    pub fn merge(&self, number: u64, button: &str, overrule: bool) -> Run {
        let before = self.get("branches/main")["commit"]["id"].take();
        // While Gitea looks for conflicts, it refuses every merge. A conflict makes that last.
        eventually("a merge without conflict", || {
            (self.try_merge(number, button, overrule).0 == 200).then_some(())
        });
        eventually("main to move", || {
            (self.get("branches/main")["commit"]["id"] != before).then_some(())
        });
        self.job(&self.token).run("push", json!({"before": before}), "refs/heads/main")
    }

    fn try_merge(&self, number: u64, button: &str, overrule: bool) -> (u16, Value) {
        let wish =
            json!({"Do": button, "force_merge": overrule, "delete_branch_after_merge": true});
        self.call("dana", "POST", &format!("repos/dana/shop/pulls/{number}/merge"), &wish)
    }

    pub fn assert_blocked(&self, number: u64) {
        eventually("a refusal for the failed check", || {
            let (status, answer) = self.try_merge(number, "merge", false);
            assert_eq!(status, 405, "{answer}");
            answer["message"].as_str()?.contains("status checks").then_some(())
        });
    }

    /// The id and the text of each comment.
    pub fn comments(&self, number: u64) -> Vec<(u64, String)> {
        let comments = self.get(&format!("issues/{number}/comments"));
        let pair =
            |one: &Value| (one["id"].as_u64().unwrap(), one["body"].as_str().unwrap().into());
        comments.as_array().unwrap().iter().map(pair).collect()
    }

    /// The state of the request's checks.
    pub fn mark(&self, number: u64) -> Value {
        let commit = self.pull_request(number)["head"]["sha"].take();
        self.get(&format!("commits/{}/status", commit.as_str().unwrap()))["state"].take()
    }
}
