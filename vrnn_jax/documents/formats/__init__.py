"""A reader for each format. Text formats are read in place, and the others give drafts."""
