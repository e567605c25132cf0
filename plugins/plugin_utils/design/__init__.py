"""From a matrix to what each host does in each cell."""
