"""Keeps an anonymous reader's read marks, bookmarks, follows, mutes, saved lists and devices."""
