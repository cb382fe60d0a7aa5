"""Parses the arithmetic that a sentence or a passage states.

A reading of the words is either sure or not. A sure one is checked both ways. One that is not can only pass, since
numbers that fit bear the reading out, while numbers that do not may just mean that it was wrong.
"""
