"""Finds submissions that are alike: tokens, then features, then ranked pairs, then a page."""
