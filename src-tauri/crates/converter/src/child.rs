//! The child's side.

use crate::FLAG;
use std::io::{self, BufRead, Read, Write};
use vestibule_protocol::files::{Declared, Document, MAX_FILE_BYTES, Unreadable};

/// Only a program's `main` names the parsers, so no part of the body can run one in its process.
type Parse = fn(Vec<u8>, &Declared) -> Result<Document, Unreadable>;

/// A program that hosts a body calls this before anything else. In a child it does not return.
pub fn convert_instead_if_asked(parse: Parse) {
    if std::env::args_os().skip(1).eq([FLAG]) {
        std::process::exit(confine().and_then(|()| convert(parse)).is_err().into());
    }
}

/// After this the process can open no file or socket, and leaves no dump of its memory.
#[cfg(unix)]
fn confine() -> io::Result<()> {
    use rlimit::Resource;
    let limits = [
        (Resource::DATA, crate::MEMORY_LIMIT),
        // For a child whose body has been killed, and so cannot end it.
        (Resource::CPU, 2 * crate::TIME_LIMIT.as_secs()),
        (Resource::CORE, 0),
        (Resource::NOFILE, 0),
    ];
    // macOS refuses a cap on memory.
    let is_possible = |it: &(Resource, u64)| it.0 != Resource::DATA || !cfg!(target_os = "macos");
    limits
        .into_iter()
        .filter(is_possible)
        .try_for_each(|(resource, limit)| {
            let limit = limit.min(resource.get_hard()?);
            resource.set(limit, limit)
        })
}

#[cfg(not(unix))]
fn confine() -> io::Result<()> {
    Ok(())
}

fn convert(parse: Parse) -> io::Result<()> {
    let (mut input, mut heading, mut file) = (io::stdin().lock(), String::new(), Vec::new());
    input.read_line(&mut heading)?;
    input
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut file)?;
    let outcome = parse(file, &serde_json::from_str(&heading)?);
    let mut output = io::stdout();
    output.write_all(&serde_json::to_vec(&outcome)?)?;
    output.flush()
}
