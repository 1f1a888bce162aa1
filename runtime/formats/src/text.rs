//! Text files, however they were saved.
//!
//! Every reader sees the same text: UTF-8 with `\n` line ends, and with each line where the user's editor shows it.

/// What a web page or a chat leaves in text that is pasted from it.
const NO_BREAK_SPACE: char = '\u{a0}';

/// The bytes are not text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not text in UTF-8, or in UTF-16 with a byte-order mark: it holds the control character {code:#04x}")]
pub struct NotText {
    /// Where the first such character is, from 1.
    pub line: usize,
    pub code: u32,
}

/// Decodes UTF-8, or the UTF-16 that a byte-order mark announces. A stray byte becomes U+FFFD.
///
/// The result has plain line ends and spaces, and has lost any Markdown fence that was pasted round it.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if let Some(at) = text.bytes().position(|byte| byte < b' ' && !byte.is_ascii_whitespace()) {
        return Err(NotText { line: place(&text, at)[0], code: text.as_bytes()[at].into() });
    }
    if text.contains(NO_BREAK_SPACE) {
        text = with_plain_spaces(&text);
    }
    Ok(unfenced(&text).unwrap_or(text))
}

/// The line and the column of an offset, from 1.
pub fn place(text: &str, offset: usize) -> [usize; 2] {
    let before = &text[..text.floor_char_boundary(offset)];
    [before.matches('\n').count() + 1, before.len() - before.rfind('\n').map_or(0, |at| at + 1) + 1]
}

/// Replaces no-break spaces. One between two digits stays, as it may set off thousands.
fn with_plain_spaces(text: &str) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_space = |at: usize, c: char| {
        c == NO_BREAK_SPACE && !(text[..at].ends_with(is_digit) && text[at + c.len_utf8()..].starts_with(is_digit))
    };
    text.char_indices().map(|(at, c)| if is_space(at, c) { ' ' } else { c }).collect()
}

/// The text inside a code fence. The fence's own line stays, empty, so that line numbers hold.
fn unfenced(text: &str) -> Option<String> {
    let opened = text.trim_start();
    let (_language, body) = opened.strip_prefix("```")?.split_once('\n')?;
    let body = body.trim_end().strip_suffix("```")?;
    Some(format!("{}\n{body}", &text[..text.len() - opened.len()]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let saved = "x é\r\ny\rz\n";
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let marked = format!("\u{feff}{saved}");
        for bytes in [
            saved.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            wide(&marked, u16::to_le_bytes),
            wide(&marked, u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes).unwrap(), "x é\ny\nz\n");
        }
    }

    #[test]
    fn a_stray_byte_is_replaced_and_the_rest_is_kept() {
        assert_eq!(decode(b"\xe9 \xc3\xa9").unwrap(), "\u{fffd} é");
    }

    #[test]
    fn a_fence_is_dropped_and_lines_keep_their_numbers() {
        assert_eq!(decode(b"\n```csv\nx,y\n```\n").unwrap(), "\n\nx,y\n");
    }

    #[test]
    fn pasted_spaces_are_plain_but_within_a_number() {
        assert_eq!(decode("a\u{a0}=\u{a0}1\u{a0}000".as_bytes()).unwrap(), "a = 1\u{a0}000");
    }

    #[test]
    fn binary_data_is_refused_by_line() {
        assert_eq!(decode(b"one\ntwo\0"), Err(NotText { line: 2, code: 0 }));
    }
}
