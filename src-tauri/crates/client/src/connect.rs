//! Finding the home, and reaching a body with a paired key.

use std::path::PathBuf;
use vestibule_envelope::{Client, Events, Identity, Wire};
use vestibule_home::Home;
use vestibule_protocol::Call;
use vestibule_protocol::{Code, Result};

/// `chosen`, or the platform's data folder.
pub fn locate_home(chosen: Option<PathBuf>) -> Result<Home> {
    Home::at(
        &chosen
            .or_else(|| {
                Some(
                    vestibule_system::HERE
                        .default_home(&dirs::data_local_dir()?, std::path::Path::exists),
                )
            })
            .unwrap_or_default(),
    )
}

/// An identity without an address opens the body that runs on `home`.
pub async fn connect(identity: &Identity, home: &Home) -> Result<(Client, Events)> {
    let wire = match &identity.url {
        Some(url) => Wire::dial(url).await?,
        None => Wire::dial(&home.read_envelope_file()?.url)
            .await
            .map_err(|_| Code::NotRunning)?,
    };
    Client::connect(wire, identity).await
}

/// The way to the body on which a sign-in runs.
pub trait BodyConnection {
    fn call<C: Call + Send>(&self, call: C) -> impl Future<Output = Result<C::Reply>> + Send;
}
