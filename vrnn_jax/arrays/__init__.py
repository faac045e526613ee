"""From sentences to padded arrays."""
