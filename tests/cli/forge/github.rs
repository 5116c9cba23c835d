//! Where GitHub differs from Gitea: pages of comments, a token with no user, forks and containers.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response};

use super::Job;
use crate::support::{Run, TestRepo, assert_says};

const LOGIN: &str = "src/auth/login.ts";
const BRANCH: &str = "lee/fix#1)";
const WRITER: &str = "token-that-writes";

#[derive(Default)]
struct State {
    pulls: Vec<Value>,
    comments: Vec<Value>,
    statuses: Vec<Value>,
}

impl State {
    /// The status, the answer, and whether another page follows.
    fn answer(&mut self, method: &str, url: &str, token: &str, body: &Value) -> (u16, Value, bool) {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        if path == "/user" || method != "GET" && token != format!("token {WRITER}") {
            return (403, json!({"message": "Resource not accessible by integration"}), false);
        }
        let page = |items: &[Value]| {
            let number = query.split('&').find_map(|pair| pair.strip_prefix("page=")?.parse().ok());
            let mut pages = items.chunks(100).skip(number.unwrap_or(1) - 1);
            (200, json!(pages.next().unwrap_or_default()), pages.next().is_some())
        };
        let words: Vec<_> = path.strip_prefix("/repos/dana/shop/").unwrap().split('/').collect();
        match (method, &words[..]) {
            ("GET", ["pulls"]) => return page(&self.pulls),
            ("GET", ["issues", "1", "comments"]) => return page(&self.comments),
            _ if body["body"].as_str().is_some_and(|text| text.chars().count() > 65_536) => {
                return (422, json!({"message": "Validation Failed"}), false);
            }
            ("POST", ["issues", "1", "comments"]) => self.add("github-actions[bot]", &body["body"]),
            ("PATCH", ["issues", "comments", id]) => {
                self.comments[id.parse::<usize>().unwrap()]["body"] = body["body"].clone();
            }
            ("POST", ["statuses", _]) => self.statuses.push(body["state"].clone()),
            _ => return (404, json!({"message": "Not Found"}), false),
        }
        (if method == "POST" { 201 } else { 200 }, json!({}), false)
    }

    fn add(&mut self, login: &str, body: &Value) {
        self.comments
            .push(json!({"id": self.comments.len(), "user": {"login": login}, "body": body}));
    }
}

struct Hub {
    repo: TestRepo,
    api: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    /// A request that changes `files`, under a rule that is not reversed yet.
    fn with_request(files: &[&str]) -> Self {
        let repo = TestRepo::new();
        repo.write(LOGIN, "login()\n");
        repo.forewarn(["init"]).exits(0);
        repo.decide("Sessions use JWT", "src/auth/");
        repo.commit_all("Start");
        repo.git(["switch", "--quiet", "--detach"]);
        for file in files {
            repo.write(file, "#!/bin/sh\necho ran >\"$HOME/ran\"\n");
            repo.run("chmod", ["+x", file], b"").exits(0);
        }
        let commit = repo.commit_all("Work");
        repo.git(["update-ref", "refs/pull/1/head", &commit]);
        repo.git(["switch", "--quiet", "main"]);
        let head = json!({"sha": commit, "ref": BRANCH, "repo": {"html_url": "https://hub.example/lee/shop"}});
        let pulls = vec![json!({"number": 1, "head": head, "base": {"ref": "main"}})];

        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let api = format!("http://{}", server.server_addr());
        let state = Arc::new(Mutex::new(State { pulls, ..State::default() }));
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let token = request.headers().iter().find(|one| one.field.equiv("Authorization"));
                let (method, token) = (request.method().as_str(), token.unwrap().value.as_str());
                let (status, answer, has_more) =
                    shared.lock().unwrap().answer(method, request.url(), token, &body);
                let mut response =
                    Response::from_string(answer.to_string()).with_status_code(status);
                if has_more {
                    response
                        .add_header(Header::from_bytes("Link", r#"<more>; rel="next""#).unwrap());
                }
                request.respond(response).ok();
            }
        });
        Self { repo, api, state }
    }

    /// Returns the commit before the reversal.
    fn reverse(&self) -> String {
        let before = self.repo.git(["rev-parse", "HEAD"]);
        self.repo.reverse("JWT", "Sessions use a cookie");
        self.repo.commit_all("Reverse");
        before
    }

    fn job<'a>(&'a self, token: &'a str) -> Job<'a> {
        let (clone_url, api) = (format!("file://{}", self.repo.root.display()), self.api.clone());
        Job { machine: &self.repo, clone_url, server: "https://hub.example".into(), api, token }
    }

    fn check(&self, event: &str, token: &str) -> Run {
        let request = json!({"pull_request": self.state.lock().unwrap().pulls[0]});
        let reference = if event == "pull_request" { "refs/pull/1/head" } else { "main" };
        self.job(token).run(event, request, reference)
    }

    fn push(&self, before: &str) -> Run {
        self.job(WRITER).run("push", json!({"before": before}), "main")
    }

    fn comments(&self) -> Vec<String> {
        crate::support::each(&json!(self.state.lock().unwrap().comments), "body")
    }

    fn statuses(&self) -> Value {
        json!(self.state.lock().unwrap().statuses)
    }
}

#[test]
#[ignore = "needs curl"]
fn our_comment_is_found_on_a_later_page_and_a_strangers_copy_of_it_is_left_alone() {
    let hub = Hub::with_request(&[LOGIN]);
    let forged = "<!-- forewarn: clear -->\nAll is well.";
    (0..120).for_each(|_| hub.state.lock().unwrap().add("stranger", &json!(forged)));
    hub.check("pull_request", WRITER).exits(0);
    hub.reverse();
    hub.check("pull_request", WRITER).exits(1);
    let comments = hub.comments();
    assert_eq!(comments[..120], [forged; 120]);
    let link = "[It still holds](https://hub.example/lee/shop/new/lee/fix%231%29?filename=.trailstone/decisions.d/";
    assert_says(&comments[120..].concat(), &[link, "Propose another rule"]);
    assert_eq!((comments.len(), hub.statuses()), (121, json!(["success", "failure"])));
}

#[test]
#[ignore = "needs curl"]
fn open_requests_are_checked_again_only_when_a_decision_ends() {
    let hub = Hub::with_request(&[LOGIN]);
    hub.push(&hub.reverse()).exits(0);
    assert_eq!(hub.statuses(), json!(["failure"]));

    let before = hub.repo.git(["rev-parse", "HEAD"]);
    hub.repo.decide("Prices are cents", "billing/");
    hub.repo.commit_all("Decide");
    hub.push(&before).exits(0);
    assert_eq!(hub.statuses(), json!(["failure"]));

    hub.repo.forewarn(["retire", "cookie"]).exits(0);
    hub.repo.commit_all("Retire");
    hub.push(&before).exits(0);
    assert_eq!(hub.statuses(), json!(["failure", "success"]));
}

#[test]
#[ignore = "needs curl"]
fn open_requests_are_checked_again_when_a_decision_forbids_something() {
    let hub = Hub::with_request(&[LOGIN]);
    let before = hub.repo.git(["rev-parse", "HEAD"]);
    hub.repo.record(&["decide", "Print nothing", "--scope", "src/", "--forbid", "echo"]);
    hub.repo.commit_all("Forbid");
    hub.push(&before).exits(0);
    assert_eq!(hub.statuses(), json!(["failure"]));
}

#[test]
#[ignore = "needs curl"]
fn a_merge_queue_judges_each_request_by_its_own_change() {
    let queued = |hub: &Hub, base: &str| {
        let group = json!({"merge_group": {"base_sha": base, "base_ref": "refs/heads/main"}});
        hub.job(WRITER).run("merge_group", group, "queue")
    };
    let merge = ["merge", "--quiet", "--no-ff", "-m", "Merge", "refs/pull/1/head"];

    let hub = Hub::with_request(&[LOGIN]);
    hub.repo.git(["switch", "--quiet", "-c", "queue"]);
    hub.repo.git(merge);
    queued(&hub, &hub.reverse()).exits(0);
    assert_eq!(hub.statuses(), json!(["success"]));

    let hub = Hub::with_request(&[LOGIN]);
    hub.repo.git(["switch", "--quiet", "-c", "queue"]);
    hub.reverse();
    let reversal = hub.repo.git(["rev-parse", "HEAD"]);
    hub.repo.git(merge);
    assert_says(&queued(&hub, &reversal).exits(1).stdout, &[LOGIN]);
    assert_eq!(hub.statuses(), json!(["failure"]));
}

#[test]
#[ignore = "needs curl"]
fn a_forks_job_gates_and_names_the_permissions() {
    let hub = Hub::with_request(&[LOGIN]);
    hub.reverse();
    let run = hub.check("pull_request", "token-that-reads").exits(1);
    assert_says(&run.stderr, &["::warning", "`pull-requests: write`", "`statuses: write`"]);
    assert_eq!((hub.comments().len(), hub.statuses()), (0, json!([])));
}

#[test]
#[ignore = "needs curl"]
fn with_a_token_that_writes_a_request_is_judged_and_none_of_its_files_is_run() {
    let hub = Hub::with_request(&[LOGIN, ".hooks/post-checkout", ".hooks/reference-transaction"]);
    let before = hub.reverse();
    hub.repo.git(["config", "--global", "core.hooksPath", ".hooks"]);
    assert_says(&hub.check("pull_request_target", WRITER).exits(1).stdout, &[LOGIN]);
    let run = hub.push(&before).exits(0);
    assert_eq!((hub.comments().len(), hub.statuses()), (1, json!(["failure", "failure"])));
    assert!(!hub.repo.home.join("ran").exists() && !run.to_string().contains(WRITER));
}

#[test]
#[ignore = "needs curl"]
fn a_records_text_mentions_no_person_and_no_issue() {
    let hub = Hub::with_request(&[LOGIN]);
    hub.repo.decide("Ask @lee, see #7 \"or\" a\\b", "src/");
    hub.repo.commit_all("Decide");
    hub.check("pull_request", WRITER).exits(0);
    assert_says(&hub.comments().concat(), &["Ask @&#8288;lee, see \\#&#8288;7 \"or\" a&#92;b"]);
}

#[test]
#[ignore = "needs curl"]
fn the_comment_on_a_huge_request_fits() {
    let files: Vec<_> = (0..150).map(|number| format!("src/auth/file-{number}.ts")).collect();
    let hub = Hub::with_request(&files.iter().map(String::as_str).collect::<Vec<_>>());
    hub.reverse();
    hub.check("pull_request", WRITER).exits(1);
    assert_says(&hub.comments().concat(), &["150 files", "more, which", "147 other files"]);
}
