"""report.html: one self-contained file with the result, its evidence and a script. It makes no requests."""
