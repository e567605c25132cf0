"""What is computed from the trials of a cell, and between cells. None of it knows of tables or of the report."""
