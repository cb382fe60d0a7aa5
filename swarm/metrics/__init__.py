"""Prometheus metrics. They watch live events from outside the core, and every series starts at zero."""
