"""Parsers for Word, Excel and PowerPoint files."""
