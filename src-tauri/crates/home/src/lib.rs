//! The files of a home, by which a body and its local callers find each other.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use url::Url;
use vestibule_envelope::{Identity, keyed_hash};
use vestibule_protocol::{Code, Entered, Problem, Result, check_agent_name};
use vestibule_system::HERE;
use zeroize::Zeroizing;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(PathBuf);

/// `body.json`: the operator's way in, new at each start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BearerFile {
    pub url: String,
    pub bearer: Entered,
}

/// Where the body shows, to a caller that sends no secret yet, that it is the one that wrote
/// `body.json`.
pub const PROOF_PATH: &str = "/v1/proof";

impl BearerFile {
    /// After a crash the file stays, and any program may have taken its port. Only the body can
    /// give this.
    pub fn proof(&self, challenge: &str) -> String {
        hex::encode(keyed_hash(
            self.bearer.expose().as_bytes(),
            format!("vestibule proof {challenge}").as_bytes(),
        ))
    }
}

/// `envelope.json`: where local agents connect. It holds no secret, so agents need not read
/// `body.json`.
#[derive(Debug, Serialize, Deserialize)]
pub struct EnvelopeFile {
    pub url: Url,
}

impl Home {
    pub fn at(path: &Path) -> Result<Self> {
        std::path::absolute(path)
            .map(Self)
            .map_err(|_| Code::BadRequest.saying("No home folder is known. Pass --home DIR."))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn bearer_file(&self) -> PathBuf {
        self.0.join("body.json")
    }

    pub fn envelope_file(&self) -> PathBuf {
        self.0.join("envelope.json")
    }

    /// The desktop app's own choices.
    pub fn preferences_file(&self) -> PathBuf {
        self.path().join("preferences.json")
    }

    pub fn agents_folder(&self) -> PathBuf {
        self.0.join("agents")
    }

    pub fn agent_file(&self, name: &str) -> Result<PathBuf> {
        check_agent_name(name)?;
        if (HERE.is_device_name)(name) {
            return Err(Code::BadRequest
                .saying("This system keeps that name for a device. Choose another."));
        }
        Ok(self.agents_folder().join(format!("{name}.json")))
    }

    pub fn create(&self) -> Result<()> {
        create_private_folder(&self.0).map_err(|error| storage_failed(&self.0, &error))
    }

    pub fn read_bearer_file(&self) -> Result<BearerFile> {
        read_json(&self.bearer_file(), Code::NotRunning)
    }

    pub fn read_envelope_file(&self) -> Result<EnvelopeFile> {
        read_json(&self.envelope_file(), Code::NotRunning)
    }

    pub fn load_agent(&self, name: &str) -> Result<Identity> {
        read_json(&self.agent_file(name)?, Code::UnknownAgent)
    }

    pub fn save_agent(&self, name: &str, identity: &Identity) -> Result<()> {
        let json = Zeroizing::new(serde_json::to_vec_pretty(identity).map_err(|_| Code::Internal)?);
        // The mark belongs to an earlier key, if there is one.
        let _ = std::fs::remove_file(self.started_file(name)?);
        write_private(&self.agent_file(name)?, &json)
    }

    /// The copy of an agent's grants, by which its tools are listed without a body. It allows
    /// nothing, and `None` means that there is no copy.
    pub fn load_grants(&self, name: &str) -> Option<Vec<String>> {
        read_json(&self.grants_file(name).ok()?, Code::UnknownAgent).ok()
    }

    /// A copy that cannot be written only leaves the list of tools out of date.
    pub fn note_grants(&self, name: &str, grants: impl IntoIterator<Item = impl ToString>) {
        let grants: Vec<_> = grants.into_iter().map(|grant| grant.to_string()).collect();
        if let Ok(file) = self.grants_file(name)
            && self.load_grants(name).as_ref() != Some(&grants)
        {
            let _ = write_private(&file, serde_json::json!(grants).to_string().as_bytes());
        }
    }

    /// An empty file, there once a client has started this agent and its body has heard of that.
    pub fn started_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.agent_file(name)?.with_extension("started"))
    }

    fn grants_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.agent_file(name)?.with_extension("grants"))
    }

    pub fn forget_agent(&self, name: &str) -> Result<()> {
        for path in [
            self.agent_file(name)?,
            self.grants_file(name)?,
            self.started_file(name)?,
        ] {
            match std::fs::remove_file(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(storage_failed(&path, &error));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn read_json<T: DeserializeOwned>(path: &Path, missing: Code) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => missing.into(),
        _ => storage_failed(path, &error),
    })?;
    let damaged = |_| {
        missing.saying(format!(
            "{} is damaged. {}",
            path.display(),
            missing.advice()
        ))
    };
    serde_json::from_slice(&Zeroizing::new(bytes)).map_err(damaged)
}

/// Replaces a file all at once, synced, and readable by this user alone.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let path = std::path::absolute(path)?;
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        let mut tries_left = HERE.replace_tries;
        while let Err(refused) = file.persist(&path) {
            tries_left -= 1;
            if tries_left == 0 {
                return Err(refused.error);
            }
            std::thread::sleep(Duration::from_millis(50));
            file = refused.file;
        }
        #[cfg(unix)]
        std::fs::File::open(folder)?.sync_all()?;
        io::Result::Ok(())
    };
    write().map_err(|error| storage_failed(path, &error))
}

fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

fn storage_failed(path: &Path, error: &io::Error) -> Problem {
    Code::StorageFailed.saying(format!(
        "{}: {}. {}",
        path.display(),
        error.kind(),
        Code::StorageFailed.advice()
    ))
}
