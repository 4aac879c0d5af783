//! Caps on one file.

pub use vestibule_protocol::files::{MAX_FILE_BYTES, MAX_TEXT_BYTES};

const MIB: usize = 1024 * 1024;

/// Bytes that are unpacked from an Office file, for all its parts together.
pub const MAX_UNPACKED_BYTES: u64 = 256 * MIB as u64;
/// Elements, attributes and texts that are read of one XML part.
pub const MAX_XML_NODES: usize = 3_000_000;
pub const MAX_XML_DEPTH: usize = 200;
/// Columns of a table that are read. Excel has 16,384.
pub const MAX_COLUMNS: usize = 1024;
