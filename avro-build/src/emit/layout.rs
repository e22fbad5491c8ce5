//! From tokens to text.

use proc_macro2::{Literal, TokenStream};

/// Formats a file, with the blank lines between items that prettyplease leaves out.
pub(super) fn format(tokens: TokenStream) -> String {
    let code = prettyplease::unparse(&syn::parse2(tokens).expect("generated code is valid Rust"));
    let mut spaced = String::with_capacity(code.len() * 9 / 8);
    let mut previous = "";
    // No literal spans lines, so each line's start and end are code.
    for line in code.lines() {
        let current = line.trim_start();
        let ends_item = !previous.starts_with("//") && previous.ends_with(['}', ';']);
        let starts_item =
            ["///", "#[", "impl", "pub ", "fn ", "type ", "static "].iter().any(|start| current.starts_with(start));
        let continues_list = previous.starts_with("type ") && current.starts_with("type ");
        if ends_item && starts_item && !continues_list {
            spaced.push('\n');
        }
        spaced.extend([line, "\n"]);
        previous = current;
    }
    spaced
}

/// Puts `parts` into the empty module that `head` ends with.
pub(super) fn fill(head: &str, parts: impl IntoIterator<Item = String>) -> String {
    let mut code = head.trim_end().trim_end_matches('}').to_owned();
    for part in parts {
        code.push('\n');
        part.lines().for_each(|line| code.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]));
    }
    code + "}\n"
}

/// A string literal for one line of JSON: raw, unless the text has something that only an escape shows safely.
pub(super) fn json_literal(json: &str) -> Literal {
    let is_plain = |letter: char| matches!(letter, '"' | '\'' | '\\') || letter.escape_debug().len() == 1;
    if json.chars().all(is_plain) && !json.contains("\"#") {
        format!("r#\"{json}\"#").parse().expect("the text cannot end the literal")
    } else {
        Literal::string(json)
    }
}
