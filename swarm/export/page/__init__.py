"""report.html: one file with the result, its evidence and the script that shows them. It asks for nothing else."""
