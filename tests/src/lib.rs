//! What the end-to-end tests share, and the manual's code blocks as doctests.
