"""A spec's `signatures`: reading them, checking them, and having rustc hold a program to them."""
