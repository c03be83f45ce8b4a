//! Bytes to text, for every reader.

use std::borrow::Cow;

/// UTF-8, or UTF-16 after its byte order mark. What cannot be decoded becomes U+FFFD, which does no harm in a comment.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The same, for formats whose parsers would skip what they cannot read.
pub fn decode_checked(bytes: &[u8]) -> Result<Cow<'_, str>, &'static str> {
    let text = decode(bytes);
    if text.trim_end_matches('\0').contains('\0') { Err(NOT_TEXT) } else { Ok(text) }
}

pub const NOT_TEXT: &str = "this is not UTF-8 text; save the file as UTF-8";
