//! The paths of both programs, as MCP clients and the login entry will keep them.

use std::path::PathBuf;
use vestibule_protocol::{Code, Result};

pub fn own() -> Result<PathBuf> {
    let own = std::env::current_exe().map_err(|_| Code::Internal)?;
    if (vestibule_system::HERE.is_passing_place)(&own.to_string_lossy()) {
        return Err(
            Code::NotFound.saying("Move Vestibule to Applications, and start it from there.")
        );
    }
    Ok(own)
}

/// `vestibule`, beside this program or else on the `PATH`.
pub fn locate() -> Result<PathBuf> {
    let name = format!("vestibule{}", std::env::consts::EXE_SUFFIX);
    let beside = own()?.with_file_name(&name);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&path).map(|folder| folder.join(&name));
    std::iter::once(beside)
        .chain(on_path)
        .find(|program| program.is_absolute() && program.is_file())
        .ok_or_else(|| {
            Code::NotFound.saying(
                "Agents need the `vestibule` program. Install it beside this app or on the PATH.",
            )
        })
}
