//! Rust identifiers for Avro names.

use std::collections::{HashMap, HashSet};

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};
use unicode_normalization::UnicodeNormalization;

/// The keywords of editions 2021 and 2024 that `r#` turns into identifiers.
const KEYWORDS: [&str; 48] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "else", "enum",
    "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move",
    "mut", "override", "priv", "pub", "ref", "return", "static", "struct", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

const KEYWORDS_WITH_NO_RAW_FORM: [&str; 4] = ["Self", "crate", "self", "super"];

/// How Rust spells a kind of name.
#[derive(Clone, Copy)]
pub(crate) enum Case {
    /// Modules, fields, methods and parameters.
    Snake,
    /// Types and variants.
    Camel,
    /// Statics.
    Screaming,
}

impl Case {
    pub(crate) fn spell(self, name: &str) -> String {
        let words = name.replace(|letter| !unicode_ident::is_xid_continue(letter), "_");
        let has_words = words.contains(char::is_alphanumeric);
        let words = if has_words { &words } else { "underscore" };
        let spelled = match self {
            Self::Snake => words.to_snake_case(),
            Self::Camel => words.to_upper_camel_case(),
            Self::Screaming => words.to_shouty_snake_case(),
        };
        // Rust compares identifiers in this form.
        let spelled: String = spelled.nfc().collect();
        if spelled.starts_with(unicode_ident::is_xid_start) { spelled } else { format!("_{spelled}") }
    }

    fn number(self, name: &str, number: usize) -> String {
        match self {
            Self::Snake | Self::Screaming => format!("{}_{number}", name.trim_end_matches('_')),
            Self::Camel => format!("{}{number}", name.trim_end_matches('_')),
        }
    }
}

/// Hands out the distinct identifiers of one Rust scope.
#[derive(Default)]
pub(crate) struct Names {
    reserved: &'static [&'static str],
    taken: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl Names {
    /// A scope in which generated code needs `reserved` for itself.
    pub(crate) fn reserving(reserved: &'static [&'static str]) -> Self {
        Self { reserved, ..Self::default() }
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// An identifier for `name`, numbered if an earlier one has its spelling.
    pub(crate) fn claim(&mut self, name: &str, case: Case) -> Ident {
        self.claim_spelling(self.spell(name, case), case)
    }

    /// An identifier for each of `names`. Of those that share a spelling, one that is already spelled so keeps it.
    pub(crate) fn claim_all(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>, case: Case) -> Vec<Ident> {
        let spell = |name: &str| {
            let spelling = self.spell(name, case);
            (spelling != name, spelling, None)
        };
        let mut claims: Vec<_> = names.into_iter().map(|name| spell(name.as_ref())).collect();
        // Numbers come last, so that `a_2` is never given to another name than `a_2`.
        for respelled in [false, true] {
            for (_, spelling, claimed) in claims.iter_mut().filter(|claim| claim.0 == respelled) {
                *claimed = self.taken.insert(spelling.clone()).then(|| identifier(spelling));
            }
        }
        let settle =
            |(_, spelling, claimed): (_, _, Option<_>)| claimed.unwrap_or_else(|| self.claim_spelling(spelling, case));
        claims.into_iter().map(settle).collect()
    }

    fn spell(&self, name: &str, case: Case) -> String {
        let mut spelling = case.spell(name);
        if KEYWORDS_WITH_NO_RAW_FORM.iter().chain(self.reserved).any(|word| *word == spelling) {
            spelling.push('_');
        }
        spelling
    }

    /// As [`claim`](Self::claim), for what is already an identifier in this case.
    pub(crate) fn claim_spelling(&mut self, spelling: String, case: Case) -> Ident {
        let mut candidate = spelling.clone();
        while !self.taken.insert(candidate.clone()) {
            let number = self.last_numbers.entry(spelling.clone()).or_insert(1);
            *number += 1;
            candidate = case.number(&spelling, *number);
        }
        identifier(&candidate)
    }
}

fn identifier(spelling: &str) -> Ident {
    let new = if KEYWORDS.contains(&spelling) { Ident::new_raw } else { Ident::new };
    new(spelling, Span::call_site())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claimed(names: &[&str], case: Case) -> Vec<String> {
        Names::reserving(&["new"]).claim_all(names, case).iter().map(Ident::to_string).collect()
    }

    #[test]
    fn keywords_and_reserved_words_are_escaped() {
        let names = ["type", "gen", "self", "crate", "_", "new", "_1"];
        assert_eq!(claimed(&names, Case::Snake), ["r#type", "r#gen", "self_", "crate_", "underscore", "new_", "_1"]);
        assert_eq!(claimed(&["self", "my-service", "注文"], Case::Camel), ["Self_", "MyService", "注文"]);
    }

    #[test]
    fn a_name_in_rusts_own_spelling_keeps_it() {
        let names = ["userId", "UserID", "user_id", "user_id_2"];
        assert_eq!(claimed(&names, Case::Snake), ["user_id_3", "user_id_4", "user_id", "user_id_2"]);
        assert_eq!(claimed(&["RED", "red", "Red"], Case::Camel), ["Red2", "Red3", "Red"]);
        assert_eq!(claimed(&["self", "Self", "self_"], Case::Snake), ["self_2", "self_3", "self_"]);
    }

    #[test]
    fn every_letter_and_digit_gives_an_identifier() {
        for letter in ('\0'..'\u{3400}').filter(|letter| letter.is_alphanumeric()) {
            for case in [Case::Snake, Case::Camel, Case::Screaming] {
                let ident = Names::default().claim(&format!("{letter}{letter}"), case);
                assert!(syn::parse_str::<Ident>(&ident.to_string()).is_ok(), "{letter}");
            }
        }
    }

    #[test]
    fn names_that_rust_takes_for_one_are_told_apart() {
        assert_eq!(claimed(&["\u{f900}", "\u{8c48}"], Case::Snake), ["\u{8c48}_2", "\u{8c48}"]);
    }
}
