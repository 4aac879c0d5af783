//! Caps on one message. Past any of them, what could be read is given and a problem says so.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// Bytes of a raw message. Gmail accepts 50 MB.
pub const MAX_MESSAGE_BYTES: usize = 64 * MIB;
/// Bytes of base64 and quoted-printable that are decoded. Those of an enclosed message may count
/// again.
pub const MAX_DECODED_BYTES: usize = 2 * MAX_MESSAGE_BYTES;
/// MIME parts, at all levels together.
pub const MAX_PARTS: usize = 1000;
/// Levels of multiparts and enclosed messages.
pub const MAX_PART_DEPTH: usize = 20;
/// Bytes of one header block, and of all the header fields that are decoded in a message.
pub const MAX_HEADER_BYTES: usize = 512 * KIB;
/// Bytes of one header field.
pub const MAX_FIELD_BYTES: usize = 64 * KIB;
/// RFC 2047 encoded words in one field.
pub const MAX_ENCODED_WORDS: usize = 1000;
/// Parameters and RFC 2231 sections in one field.
pub const MAX_PARAMETERS: usize = 100;
/// Bytes of plain text and HTML that are turned into text, for all parts together.
pub const MAX_TEXT_BYTES: usize = 4 * MIB;
/// HTML nodes and end tags, for all parts together.
pub const MAX_HTML_NODES: usize = 300_000;
/// Lines of text from HTML, for all parts together. A list item counts twice.
pub const MAX_HTML_LINES: usize = 50_000;
/// HTML elements open at once. A formatting element such as `<b>` counts twice.
pub const MAX_HTML_DEPTH: usize = 512;
/// Attributes of one HTML element.
pub const MAX_ATTRIBUTES: usize = 200;
/// Levels of quotes and lists that are shown as such. Deeper ones keep their text.
pub const MAX_INDENT: usize = 12;
/// Columns that one table cell spans, and columns in which row spans are followed.
pub const MAX_SPAN: usize = 20;
/// Bytes of one CSS selector.
pub const MAX_SELECTOR_BYTES: usize = 512;
/// Steps spent matching style rules to elements and applying them, for all parts together.
pub const MAX_STYLE_STEPS: usize = 100_000_000;
/// Message ids in a draft's References: the first and the newest.
pub const MAX_REFERENCES: usize = 50;
/// Bytes in a recipient's name. A hundred of the longest recipients still fit in one field.
pub const MAX_NAME_BYTES: usize = 200;
/// Words in one HTML tag or comment.
pub const MAX_TAG_WORDS: usize = 20_000;
/// Levels of brackets and at-rules in CSS.
pub const MAX_CSS_DEPTH: u8 = 12;
/// Selectors in one HTML part.
pub const MAX_SELECTORS: usize = 20_000;
/// Tokens in the value of one CSS declaration or media query.
pub const MAX_CSS_TOKENS: usize = 256;
/// Events, alarms and time zones in one calendar invitation.
pub const MAX_CALENDAR_COMPONENTS: usize = 100;
/// Events of one invitation that are shown. The others are counted.
pub const MAX_INVITED_EVENTS: usize = 10;
