"""Parses the XML feed formats: RSS, Atom and RDF."""
