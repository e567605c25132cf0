"""What a reader is told in words: the answer, the findings and the notices."""
