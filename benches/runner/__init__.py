"""Builds the contenders, times them in turns and reports the ratios."""
