"""From the raw files that the hosts recorded to a judged trial. Imports without pandas."""
