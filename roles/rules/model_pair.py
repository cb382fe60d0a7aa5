"""A number in a sentence agrees with the figure that a model takes it to repeat, or with what follows from several.

That is their difference, growth, share, sum or ratio. The model only makes the link. Code works out the value, and
weighs a miss by its usual witnesses. Such a finding is at most a warning, and changes none that code made.
"""

from swarm.roles.rules.rule import Rule

RULE = Rule(examples=())  # The aligner makes these checks from a model's reply.
