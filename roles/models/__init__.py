"""Model calls. `prompts` and `replies` are pure, and `client` makes the call through one of the two APIs."""
