"""report.html: one self-contained file with the result, its evidence and a script. As a file it makes no requests."""
