//! A schema's docs as rustdoc comments that stay text: no doctest, no HTML and no link to resolve.
//!
//! Paragraphs, lists, emphasis, inline code and web addresses keep their meaning. Code blocks become `text` blocks.

use avro_core::syntax::is_unprintable;
use proc_macro2::TokenStream;
use quote::quote;

/// Indentation that starts a code block in Markdown.
const CODE_INDENT: &str = "    ";

/// Doc attributes for text from a schema.
pub(crate) fn from_schema(doc: Option<&str>) -> TokenStream {
    let lines = markdown(doc.unwrap_or_default());
    lines.iter().map(|line| from_generator(line)).collect()
}

/// A doc attribute for one line of our own Markdown.
pub(crate) fn from_generator(line: &str) -> TokenStream {
    let line = if line.is_empty() { String::new() } else { format!(" {line}") };
    quote!(#[doc = #line])
}

fn markdown(doc: &str) -> Vec<String> {
    let text = printable(doc);
    let lines = unindented(&text);
    let mut output: Vec<String> = Vec::new();
    let mut rest = lines.as_slice();
    while let [line, following @ ..] = rest {
        let starts_paragraph = output.last().is_none_or(String::is_empty);
        if let Some(fence) = opening_fence(line) {
            let length = following.iter().take_while(|line| !line.trim_start().starts_with(fence)).count();
            push_text_block(&following[..length], &mut output);
            rest = following.get(length + 1..).unwrap_or_default();
        } else if starts_paragraph && line.starts_with(CODE_INDENT) {
            let length = rest.iter().take_while(|line| line.is_empty() || line.starts_with(CODE_INDENT)).count();
            let code: Vec<_> = rest[..length].iter().map(|line| line.strip_prefix(CODE_INDENT).unwrap_or("")).collect();
            push_text_block(&code, &mut output);
            rest = &rest[length..];
        } else {
            if !(starts_paragraph && line.is_empty()) {
                output.push(prose(line));
            }
            rest = following;
        }
    }
    output.pop_if(|line| line.is_empty());
    output
}

/// Drops what rustc refuses in a comment, and what could disguise the code around it.
fn printable(doc: &str) -> String {
    let is_hidden = |letter| letter != '\n' && is_unprintable(letter);
    doc.replace("\r\n", "\n").replace('\r', "\n").replace('\t', CODE_INDENT).replace(is_hidden, "")
}

/// The lines, less the margin that a comment's place in its file gave to all but the first.
fn unindented(text: &str) -> Vec<&str> {
    let lines: Vec<_> = text.trim().lines().map(str::trim_end).collect();
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = lines.iter().skip(1).filter(|line| !line.is_empty()).map(|line| indent(line)).min().unwrap_or(0);
    lines.iter().map(|line| &line[margin.min(indent(line))..]).collect()
}

fn opening_fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let language = line.trim_start_matches(if line.starts_with('~') { '~' } else { '`' });
    let fence = &line[..line.len() - language.len()];
    (fence.len() >= 3 && !language.contains(['`', ' '])).then_some(fence)
}

fn push_text_block(code: &[&str], output: &mut Vec<String>) {
    let Some(last) = code.iter().rposition(|line| !line.is_empty()) else { return };
    let backtick_runs = code.iter().flat_map(|line| line.split(|letter| letter != '`'));
    let fence = "`".repeat(backtick_runs.map(str::len).fold(2, usize::max) + 1);
    if output.last().is_some_and(|line| !line.is_empty()) {
        output.push(String::new());
    }
    output.push(format!("{fence}text"));
    output.extend(code[..=last].iter().map(|&line| line.to_owned()));
    output.extend([fence, String::new()]);
}

/// One line with single spaces only, so that not even a list item can start an indented block.
fn prose(line: &str) -> String {
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut output, mut rest) = (String::new(), line.as_str());
    while let Some(letter) = rest.chars().next() {
        let length = if let Some(code) = inline_code(rest) {
            output.push_str(code);
            code.len()
        } else if let Some(address) = web_address(rest) {
            output.extend(["<", address, ">"]);
            address.len()
        } else {
            let is_markup = matches!(letter, '\\' | '`' | '~' | '<' | '[' | ']');
            output.extend(is_markup.then_some('\\'));
            output.push(letter);
            letter.len_utf8()
        };
        rest = &rest[length..];
    }
    output
}

/// The span between single backticks that `text` starts with. A table would cut one in two at a `|`.
fn inline_code(text: &str) -> Option<&str> {
    let (code, after) = text.strip_prefix('`')?.split_once('`')?;
    (!code.is_empty() && !code.contains('|') && !after.starts_with('`')).then(|| &text[..code.len() + 2])
}

fn web_address(text: &str) -> Option<&str> {
    if !text.starts_with("http://") && !text.starts_with("https://") {
        return None;
    }
    let address = text.split([' ', '<', '>', '"', '`', '|', '\\', '[', ']', '{', '}']).next()?;
    Some(address.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\'']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(doc: &str) -> String {
        markdown(doc).join("\n")
    }

    #[test]
    fn code_blocks_become_text() {
        assert_eq!(converted("Use:\n```rust\npanic!()\n```\nDone."), "Use:\n\n```text\npanic!()\n```\n\nDone.");
        assert_eq!(converted("Use:\n\n    panic!()\n\nDone."), "Use:\n\n```text\npanic!()\n```\n\nDone.");
        assert_eq!(converted("~~~\n```\npanic!()"), "````text\n```\npanic!()\n````");
    }

    #[test]
    fn no_block_starts_inside_a_list_or_a_quote() {
        assert_eq!(converted("-     panic!()\n> ```\n1. ~~~"), "- panic!()\n> \\`\\`\\`\n1. \\~\\~\\~");
    }

    #[test]
    fn markup_is_escaped_outside_inline_code() {
        assert_eq!(converted("`a<b>[0]` is a<b>[0]"), "`a<b>[0]` is a\\<b>\\[0\\]");
        assert_eq!(converted("See https://example.com/a_b."), "See <https://example.com/a_b>.");
    }

    #[test]
    fn a_comments_margin_and_line_ends_do_not_matter() {
        assert_eq!(converted("One.\r\n\r\n\t  Two,\r\n\t  three.\u{202e}\r\n"), "One.\n\nTwo,\nthree.");
    }
}
