"""Two figures that a model takes for the same thing agree, and so does a share with the part and base that it picks.

The model only pairs them, and code compares the values. Such a finding is at most a warning.
"""

from swarm.roles.rules.rule import Rule

RULE = Rule(examples=())  # The aligner makes these checks from a model's reply.
