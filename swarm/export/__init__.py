"""Writes a result for people: the output folder, report.html, the workbook and the decisions file."""
