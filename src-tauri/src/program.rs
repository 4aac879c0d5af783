//! Finding the command line program, which MCP clients start.

use std::path::PathBuf;
use vestibule_protocol::{Code, Result};

/// `vestibule`, beside this program or else on the `PATH`.
pub fn locate() -> Result<PathBuf> {
    let name = format!("vestibule{}", std::env::consts::EXE_SUFFIX);
    let beside = std::env::current_exe()
        .ok()
        .map(|own| own.with_file_name(&name));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&path).map(|folder| folder.join(&name));
    beside
        .into_iter()
        .chain(on_path)
        .find(|program| program.is_absolute() && program.is_file())
        .ok_or_else(|| {
            Code::NotFound.saying(
                "Agents need the `vestibule` program. Install it beside this app or on the PATH.",
            )
        })
}
