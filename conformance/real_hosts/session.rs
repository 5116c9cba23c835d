//! One headless run of a host, and what its model received.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use forewarn_core::Environment;
use tiny_http::{Response, Server};

use crate::hosts::{Body, Host, Launch};
use crate::model::{Asker, Model, Request};
use crate::script::Step;
use crate::support::{TestRepo, binaries};
use crate::{namespace, npm};

/// How long a host may go without asking the model anything.
const PATIENCE: Duration = Duration::from_mins(3);

pub struct Session {
    pub requests: Vec<Request>,
    /// Steps that the host never asked for.
    pub unplayed: usize,
}

impl Session {
    /// Runs `host` in the checkout until it exits, which it must do with status 0.
    pub fn run(host: &dyn Host, repo: &TestRepo, steps: Vec<Step>) -> Self {
        Self::run_with_path(host, repo, &[binaries()], steps)
    }

    /// The same, with no forewarn program on the host's `PATH`.
    pub fn run_with_a_bare_path(host: &dyn Host, repo: &TestRepo, steps: Vec<Step>) -> Self {
        Self::run_with_path(host, repo, &[], steps)
    }

    fn run_with_path(host: &dyn Host, repo: &TestRepo, path: &[&Path], steps: Vec<Step>) -> Self {
        namespace::assert_only_loopback();
        let server = Server::http("127.0.0.1:0").unwrap();
        let home = home_of(host, repo);
        let (temp, log) = (home.with_file_name("tmp"), home.with_file_name("output.txt"));
        for folder in [&home, &temp] {
            fs::create_dir_all(folder).unwrap();
        }
        fs::copy(repo.home.join(".gitconfig"), home.join(".gitconfig")).unwrap();

        // Codex refuses a home inside the temporary folder, so that folder is moved beside it.
        let environment = Environment::empty(&repo.root)
            .with("PATH", search_path(path))
            .with("HOME", &home)
            .with("TMPDIR", temp)
            .with("LANG", "C.UTF-8");
        let mut command = environment.command(npm::program(host.program()));
        let url = format!("http://{}", server.server_addr());
        host.prepare(&mut command, &Launch { url: &url, home: &home, root: &repo.root });
        let output = File::create(&log).unwrap();
        command.stdin(Stdio::null()).stdout(output.try_clone().unwrap()).stderr(output);

        let mut model = Model::new(host, &repo.root, steps);
        let succeeded = serve(&server, &mut model, &mut Running(command.spawn().unwrap()));
        assert!(succeeded, "{} failed:\n{}", host.name(), fs::read_to_string(log).unwrap());
        Self { unplayed: model.unplayed(), requests: model.requests }
    }

    pub fn of(&self, asker: Asker) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(move |request| request.asker == asker)
    }

    /// The agent's request that followed its first `answers` answers.
    #[track_caller]
    pub fn after(&self, answers: usize) -> &Request {
        self.of(Asker::Agent).nth(answers).expect("the turn ended early")
    }
}

/// Each host has a home of its own for each checkout.
pub fn home_of(host: &dyn Host, repo: &TestRepo) -> PathBuf {
    let checkout = repo.root.file_name().unwrap().display();
    repo.sibling(&format!("{checkout}-{}", host.name())).join("home")
}

/// Ends the host if a test fails while it runs.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Answers requests until the host exits. Returns whether it did so in time and with status 0.
fn serve(server: &Server, model: &mut Model, host: &mut Running) -> bool {
    let mut last_heard = Instant::now();
    while last_heard.elapsed() < PATIENCE {
        let Some(mut request) = server.recv_timeout(Duration::from_millis(50)).unwrap() else {
            match host.0.try_wait().unwrap() {
                Some(status) => return status.success(),
                None => continue,
            }
        };
        match serde_json::from_reader(request.as_reader()) {
            Ok(body) => {
                let answer = model.answer(request.url(), &body);
                std::thread::spawn(move || stream(&answer, request.into_writer()).ok());
            }
            Err(_) => drop(request.respond(Response::empty(404))),
        }
        last_heard = Instant::now();
    }
    false
}

/// Written by hand, because the server's own responses are buffered.
fn stream(body: &Body, mut wire: impl Write) -> io::Result<()> {
    let kind = body.content_type;
    write!(wire, "HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nTransfer-Encoding: chunked\r\n\r\n")?;
    for (pause, text) in &body.parts {
        std::thread::sleep(*pause);
        write!(wire, "{:x}\r\n{text}\r\n", text.len())?;
        wire.flush()?;
    }
    wire.write_all(b"0\r\n\r\n")?;
    wire.flush()
}

/// `first`, the folder that holds node, and the system's folders.
fn search_path(first: &[&Path]) -> std::ffi::OsString {
    let outer = Environment::of_process();
    let node = std::env::split_paths(outer.var("PATH").unwrap())
        .find(|folder| folder.join("node").is_file())
        .expect("these tests need node");
    std::env::join_paths([first, &[&node, "/usr/bin".as_ref(), "/bin".as_ref()]].concat()).unwrap()
}
