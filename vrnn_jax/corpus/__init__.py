"""Reading, writing, finding and splitting corpora."""
