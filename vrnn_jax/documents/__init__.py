"""Every format as one kind of document: blocks, their context, and what a reader sees in them."""
