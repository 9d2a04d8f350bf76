"""Bytes in, clean entries out. Nothing here touches Django, the network or the clock."""
