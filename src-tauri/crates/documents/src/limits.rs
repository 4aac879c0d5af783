//! Caps on one file.

const MIB: usize = 1024 * 1024;

/// Gmail takes attachments of 25 MB.
pub const MAX_FILE_BYTES: usize = 32 * MIB;
/// Bytes of text that are given. A note says that there was more.
pub const MAX_TEXT_BYTES: usize = 4 * MIB;
/// Bytes that are unpacked from an Office file, for all its parts together.
pub const MAX_UNPACKED_BYTES: u64 = 256 * MIB as u64;
/// Elements, attributes and texts that are read of one XML part.
pub const MAX_XML_NODES: usize = 3_000_000;
pub const MAX_XML_DEPTH: usize = 200;
/// Columns of a table that are read. Excel has 16,384.
pub const MAX_COLUMNS: usize = 1024;
