//! Chromium, through `chromedriver`.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{Server, eventually, free_port, request};
use crate::support::TestRepo;

pub const BACKSPACE: &str = "\u{e003}";
pub const ENTER: &str = "\u{e007}";

pub struct Browser {
    machine: TestRepo,
    session: String,
    _driver: Server,
}

impl Browser {
    pub fn start(machine: &TestRepo) -> Self {
        let port = free_port();
        let mut driver = machine.command("chromedriver");
        driver.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(Stdio::null());
        let driver = Server(driver.spawn().expect("chromedriver is on the PATH"));
        let url = format!("http://127.0.0.1:{port}");
        eventually("chromedriver", || {
            (request(machine, "GET", &format!("{url}/status"), &Value::Null).0 == 200).then_some(())
        });
        let mut args = vec!["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"];
        args.extend(["--disable-background-networking", "--disable-component-update"]);
        args.extend(["--disable-sync", "--disable-dev-shm-usage", "--window-size=1280,1600"]);
        // Chromium refuses to start as root with its sandbox.
        args.extend(
            (machine.run("id", ["-u"], b"").stdout.trim() == "0").then_some("--no-sandbox"),
        );
        let wishes =
            json!({"goog:chromeOptions": {"args": args}, "timeouts": {"implicit": 60_000}});
        let wishes = json!({"capabilities": {"alwaysMatch": wishes}});
        let (_, answer) = request(machine, "POST", &format!("{url}/session"), &wishes);
        let id = answer["value"]["sessionId"].as_str().unwrap_or_else(|| panic!("{answer}"));
        Self { machine: machine.clone(), session: format!("{url}/session/{id}"), _driver: driver }
    }

    #[track_caller]
    fn send(&self, path: &str, body: &Value) -> Value {
        let method = if body.is_null() { "GET" } else { "POST" };
        let (status, mut answer) =
            request(&self.machine, method, &format!("{}/{path}", self.session), body);
        assert_eq!(status, 200, "{path} {body}: {answer}");
        answer["value"].take()
    }

    /// Waits for the first element that `xpath` finds.
    #[track_caller]
    fn element(&self, xpath: &str) -> String {
        let found = self.send("element", &json!({"using": "xpath", "value": xpath}));
        let id = found.as_object().unwrap().values().next().unwrap();
        format!("element/{}", id.as_str().unwrap())
    }

    pub fn open(&self, url: &str) {
        self.send("url", &json!({"url": url}));
    }

    #[track_caller]
    pub fn text(&self, xpath: &str) -> String {
        let text = self.send(&format!("{}/text", self.element(xpath)), &Value::Null);
        text.as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn click(&self, xpath: &str) {
        self.send(&format!("{}/click", self.element(xpath)), &json!({}));
    }

    #[track_caller]
    pub fn type_into(&self, xpath: &str, keys: &str) {
        self.send(&format!("{}/value", self.element(xpath)), &json!({"text": keys}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        request(&self.machine, "DELETE", &self.session, &Value::Null);
    }
}
