//! The files in which a host keeps the user's consent, read on its behalf.

use forewarn_core::{Checkout, Environment, files, text};
use forewarn_shims::{HostConfigReader, HostSpec};
use serde_json::Value;

use crate::setup::site::Site;
use crate::setup::{json, toml};

pub struct HostSettings<'a> {
    pub host: &'static HostSpec,
    /// The project, or outside one the user.
    pub nearest: Site<'a>,
}

impl HostSettings<'_> {
    fn read(&self, site: Site<'_>, path: &str) -> Result<Value, String> {
        let file = site.file(self.host, path).map_err(|failure| failure.cause)?;
        let Some(bytes) = files::read(&file).map_err(|error| error.to_string())? else {
            return Ok(Value::Null);
        };
        let text = text::decode(&bytes);
        if toml::is_named(path) {
            return toml::read(&text);
        }
        json::read(&text).ok_or_else(|| "it is not valid JSON".to_owned())
    }
}

impl HostConfigReader for HostSettings<'_> {
    fn environment(&self) -> &Environment {
        self.nearest.environment()
    }

    fn checkout(&self) -> Option<&Checkout> {
        self.nearest.checkout()
    }

    fn project_config(&self, path: &str) -> Value {
        let project = self.checkout().map(Site::Project);
        project.and_then(|site| self.read(site, path).ok()).unwrap_or_default()
    }

    fn user_config(&self, path: &str) -> Result<Value, String> {
        Site::user(self.environment()).map_or(Ok(Value::Null), |site| self.read(site, path))
    }
}
