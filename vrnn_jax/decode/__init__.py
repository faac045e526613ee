"""From probabilities to links, chunks and trees."""
