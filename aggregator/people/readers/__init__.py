"""What an anonymous reader keeps: read marks, bookmarks, follows, mutes, saved lists and devices."""
