"""Reads and writes lists of blogs, in every format that planets and feed readers use. This package is pure."""
