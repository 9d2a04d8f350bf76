"""Holds what REST and GraphQL share about joining and owning a blog: who may write, what they may send, and how often.

Each API takes a write through the same steps: `access` admits the caller, `bodies` checks what they sent, `access`
counts the write, and a function in `blogs`, `claims` or `posts` carries it out.
"""
