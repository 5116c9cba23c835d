//! Where a link to a file of the repository leads.

use std::fmt::Write;
use std::path::{Component, Path};

use forewarn_core::Checkout;

/// The start of every link to a file.
pub struct Links(String);

impl Links {
    /// For a page that stays on this machine.
    pub fn local(checkout: &Checkout) -> Self {
        let root = checkout.root().to_string_lossy().replace('\\', "/");
        Self(format!("file:///{}/", encoded(root.trim_start_matches('/')).replace("%3A", ":")))
    }

    /// For a page that is shared: the forge, or else the way from the page's `folder`. Neither
    /// tells where the checkout is.
    pub fn shared(checkout: &Checkout, folder: &Path) -> Self {
        let on_the_forge = || {
            let branch = checkout.default_branch()?;
            let url = checkout.repo().config(&format!("remote.{}.url", branch.remote.as_ref()?))?;
            Some(format!("{}/blob/{}/", web_address(&url)?, encoded(&branch.name)))
        };
        let below = folder.strip_prefix(checkout.root()).into_iter().flat_map(Path::components);
        let depth = below.filter(|step| matches!(step, Component::Normal(_))).count();
        Self(on_the_forge().unwrap_or_else(|| format!("./{}", "../".repeat(depth))))
    }

    pub fn to(&self, path: &str) -> String {
        format!("{}{}", self.0, encoded(path))
    }
}

/// The web page of a remote, without its user or token. A path on disk has none.
fn web_address(remote: &str) -> Option<String> {
    let (scheme, rest) = remote.split_once("://").unwrap_or(("", remote));
    let (authority, path) = rest.split_once(if scheme.is_empty() { ':' } else { '/' })?;
    let host = authority.rsplit('@').next()?;
    let (scheme, host) = match scheme {
        "http" | "https" => (scheme, host),
        _ => ("https", host.split(':').next()?),
    };
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    (host.contains('.') && !host.contains('/'))
        .then(|| format!("{scheme}://{host}/{}", path.trim_end_matches(".git")))
}

fn encoded(path: &str) -> String {
    path.bytes().fold(String::new(), |mut url, byte| {
        if byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte) {
            url.push(char::from(byte));
        } else {
            write!(url, "%{byte:02X}").ok();
        }
        url
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_gives_its_web_page_and_no_secret() {
        for remote in [
            "git@a.example:b/c.git",
            "ssh://git@a.example:22/b/c",
            "https://me:token@a.example/b/c.git/",
        ] {
            assert_eq!(web_address(remote).unwrap(), "https://a.example/b/c");
        }
        for remote in ["/srv/c.git", "file:///srv/a.b/c.git", "C:/git/c", "../a.b"] {
            assert_eq!(web_address(remote), None);
        }
    }
}
