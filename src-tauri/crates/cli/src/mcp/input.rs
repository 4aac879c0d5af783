//! The client's lines on their way to `rmcp`, which gives no answer to a line that it cannot read.
//! Such a request is rewritten here into one that it does answer.

use rmcp::model::ClientJsonRpcMessage;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader, DuplexStream};
use vestibule_envelope::MAX_REQUEST_BYTES;
use vestibule_protocol::tools::UNREADABLE;

/// The method that a request gets when nothing but its id can be read.
pub const UNREADABLE_METHOD: &str = "vestibule/unreadable";
/// Leaves room for a client that escapes every character of the largest request that the body
/// takes.
pub const MAX_LINE_BYTES: usize = 4 * MAX_REQUEST_BYTES;
const MAX_OUTLINE_BYTES: usize = 4096;
const PIPE_BYTES: usize = 64 * 1024;

/// An object whose values have not been parsed, so that one bad value does not spoil the others.
type Unparsed<'a> = BTreeMap<String, &'a RawValue>;

/// Ends when `input` does.
pub fn readable_lines(input: impl AsyncRead + Send + Unpin + 'static) -> DuplexStream {
    let (mut sink, lines) = tokio::io::duplex(PIPE_BYTES);
    tokio::spawn(async move {
        let mut input = BufReader::new(input);
        while let Some(line) = Line::read(&mut input).await {
            if let Some(readable) = line.into_readable() {
                sink.write_all(&readable).await?;
            }
        }
        std::io::Result::Ok(())
    });
    lines
}

#[derive(Default)]
struct Line {
    /// Stops growing once it is past the limit.
    bytes: Vec<u8>,
    outline: Outline,
}

impl Line {
    async fn read(input: &mut BufReader<impl AsyncRead + Unpin>) -> Option<Self> {
        let mut line = Self::default();
        loop {
            let piece = input
                .fill_buf()
                .await
                .ok()?
                .split_inclusive(|byte| *byte == b'\n')
                .next()?;
            let (length, is_last) = (piece.len(), piece.ends_with(b"\n"));
            line.outline.extend(piece);
            if line.bytes.len() <= MAX_LINE_BYTES {
                line.bytes.extend_from_slice(piece);
            }
            input.consume(length);
            if is_last {
                return Some(line);
            }
        }
    }

    /// `None` for a line that is no request, and so is owed no answer.
    fn into_readable(self) -> Option<Vec<u8>> {
        let fits = self.bytes.len() <= MAX_LINE_BYTES;
        let text = String::from_utf8_lossy(&self.bytes);
        let text = text.trim_start_matches('\u{feff}');
        let message = fits
            .then(|| tool_call(text).or_else(|| serde_json::from_str(text).ok()))
            .flatten();
        let line = |message: Value| format!("{message}\n");
        let readable = match message.map(line) {
            Some(line) if serde_json::from_str::<ClientJsonRpcMessage>(&line).is_ok() => Some(line),
            // Without an id, `rmcp` refuses what is at least JSON.
            other => self.outline.as_unreadable_request().map(line).or(other),
        };
        readable.map(String::into_bytes)
    }
}

/// A call of a tool, with a mark in place of each argument that cannot be read.
fn tool_call(text: &str) -> Option<Value> {
    let mut message: Unparsed = serde_json::from_str(text).ok()?;
    let mut params: Unparsed = serde_json::from_str(message.remove("params")?.get()).ok()?;
    let arguments = params.remove("arguments")?.get();
    // Some clients pass on the model's arguments as a text.
    let unquoted: Option<String> = serde_json::from_str(arguments).ok();
    let arguments: Unparsed = match unquoted.as_deref().unwrap_or(arguments).trim() {
        "" | "[]" => Unparsed::new(),
        object => serde_json::from_str(object).ok()?,
    };
    let mark = || json!({UNREADABLE: true});
    let arguments: Map<_, _> = arguments
        .into_iter()
        .map(|(name, it)| (name, value(it).unwrap_or_else(mark)))
        .collect();

    let parsed = |object: Unparsed| {
        object
            .into_iter()
            .filter_map(|(name, it)| Some((name, value(it)?)))
            .collect()
    };
    let mut message: Value = parsed(message);
    message["params"] = parsed(params);
    message["params"]["arguments"] = arguments.into();
    Some(message)
}

fn value(raw: &RawValue) -> Option<Value> {
    serde_json::from_str(raw.get()).ok()
}

/// A line's outermost object with all nested values emptied. It has the id, however long or broken
/// the rest is.
#[derive(Default)]
struct Outline {
    bytes: Vec<u8>,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Outline {
    fn as_unreadable_request(&self) -> Option<Value> {
        let outline = String::from_utf8_lossy(&self.bytes);
        // The outline need not be valid JSON either, so only the value after the id's name is
        // parsed.
        let after_name = outline
            .split("\"id\"")
            .skip(1)
            .find_map(|rest| rest.trim_start().strip_prefix(':'))?;
        let id = serde_json::Deserializer::from_str(after_name)
            .into_iter::<Value>()
            .next()?
            .ok()?;
        outline
            .contains("\"method\"")
            .then(|| json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE_METHOD}))
    }

    fn extend(&mut self, piece: &[u8]) {
        for &byte in piece {
            let depth_before = self.depth;
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.in_string => self.is_escaped = true,
                b'"' => self.in_string = !self.in_string,
                b'{' | b'[' if !self.in_string => self.depth += 1,
                b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if depth_before.max(self.depth) > 0
                && depth_before.min(self.depth) <= 1
                && self.bytes.len() < MAX_OUTLINE_BYTES
            {
                self.bytes.push(byte);
            }
        }
    }
}
