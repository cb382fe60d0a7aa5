"""Monitoring: Prometheus metrics, health checks, the process log and the list of live processes.

Metrics observe live events from outside the core, and every series starts at zero.
"""
