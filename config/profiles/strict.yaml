# Marks every task that is not wholly complete for review.
extends: thorough
review:
  below_completeness: 1.0
