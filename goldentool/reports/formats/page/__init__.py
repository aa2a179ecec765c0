"""The parts of the HTML report: its template, style and scripts, and the data that they draw."""
