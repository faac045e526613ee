"""The zoo: each entry is an (init, apply) pair built from `nn`."""
