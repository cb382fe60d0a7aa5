"""The research playbook, which runs ahead of the aligner when a task has a question and a model.

Researchers move in step. All take a turn, then all their tool calls run, then what those brought is read, extracted
and verified, and then each is told what it got. Everything is decided between two such waves and in the order of the
sub-questions, so source ids and prompts do not depend on which reply came first. A researcher whose write waits for
approval sits the waves out.
"""
