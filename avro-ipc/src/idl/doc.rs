//! Doc comments.

use avro_core::syntax::is_unprintable;

/// The documentation in a comment, given what is between `/**` and `*/`. Margins are removed as Java removes them.
pub(super) fn read(comment: &str) -> String {
    let lines: Vec<&str> = comment.trim_matches(|character| character <= ' ').lines().collect();
    let Some((first, rest)) = lines.split_first() else {
        return String::new();
    };
    for stars in ["**", "*"] {
        let bare = lines.iter().map(|line| line.trim_start_matches(is_blank).strip_prefix(stars));
        let bare = bare.map(|line| line.map(|line| line.strip_prefix(is_blank).unwrap_or(line)));
        if let Some(bare) = bare.collect::<Option<Vec<_>>>() {
            return bare.join("\n");
        }
    }
    let margins = rest.iter().map(|line| &line[..line.len() - line.trim_start_matches(is_blank).len()]);
    let margin = margins.reduce(common_prefix).map_or(0, str::len);
    rest.iter().fold(String::from(*first), |doc, line| doc + "\n" + &line[margin..])
}

/// A comment that holds exactly `doc`, with `indent` before its later lines. Not every text has one.
pub(super) fn comment(doc: &str, indent: &str) -> Option<String> {
    if doc.contains("*/") || doc.contains(|character| character != '\n' && is_unprintable(character)) {
        return None;
    }
    let starred = || {
        let lines = doc.split('\n').map(|line| format!("\n{indent} *{}{line}", if line.is_empty() { "" } else { " " }));
        format!("{}\n{indent} ", lines.collect::<String>())
    };
    let on_one_line = (!doc.contains('\n')).then(|| format!(" {doc} "));
    let inside = on_one_line.into_iter().chain(std::iter::once_with(starred)).find(|inside| read(inside) == doc)?;
    Some(format!("/**{inside}*/"))
}

fn is_blank(character: char) -> bool {
    character == '\t' || (character.is_whitespace() && !is_unprintable(character))
}

fn common_prefix<'a>(a: &'a str, b: &str) -> &'a str {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b);
    &a[..shared.map(|(character, _)| character.len_utf8()).sum()]
}
