"""Safe writes, decoding, one cache, downloads and progress."""
