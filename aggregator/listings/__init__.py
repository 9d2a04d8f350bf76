"""The one query layer: visibility, filters, order, cursors, search, ranking and stats."""
