"""Figures that a model has paired agree: two for one thing are equal, and a share is its part over its base.

The model only pairs them, and code compares the values. Such a finding is at most a warning.
"""

from swarm.roles.rules.rule import Rule

RULE = Rule(examples=())  # The aligner makes these checks from a model's reply.
