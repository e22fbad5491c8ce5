"""Starts the peers, pairs them with the Rust and judges what they report."""
