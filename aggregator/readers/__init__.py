"""What an anonymous reader keeps: read marks and saved lists."""
