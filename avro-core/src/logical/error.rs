use std::fmt;

/// Why text or another crate's value is not a value of a logical type, or the reverse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogicalError(Box<str>);

impl LogicalError {
    #[cold]
    pub(super) fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().into())
    }

    #[cold]
    pub(super) fn syntax(expected: &str, text: &str) -> Self {
        const SHOWN: usize = 64;
        let shown = &text[..text.floor_char_boundary(SHOWN)];
        let ellipsis = if text.len() > SHOWN { "..." } else { "" };
        Self::new(format_args!("expected {expected}, found {shown:?}{ellipsis}"))
    }

    #[cold]
    pub(super) fn out_of_range(target: &str) -> Self {
        Self::new(format_args!("the value is outside the range of {target}"))
    }
}

impl fmt::Display for LogicalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LogicalError {}
